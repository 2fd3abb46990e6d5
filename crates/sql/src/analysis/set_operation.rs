//! `UNION`, `INTERSECT` and `EXCEPT`. In all of them, NULL equals NULL.

use datafusion_expr::{Expr, LogicalPlan, Projection, Union};

use super::{Attribute, Binder, Relation, Typed};
use crate::Result;
use crate::error::invalid;
use crate::syntax::tree::{JoinKind, SetOperator};

impl Binder<'_> {
    pub fn set_operation(
        &self,
        operator: SetOperator,
        is_all: bool,
        inputs: Vec<Relation>,
    ) -> Result<Relation> {
        let mut inputs = self.aligned(inputs)?;
        if operator == SetOperator::Union {
            let union = self.union(inputs)?;
            return if is_all { Ok(union) } else { self.deduplicate(union) };
        }
        let (mut right, mut left) = (self.copy(inputs.remove(1))?, inputs.remove(0));
        let width = left.columns.len();
        if is_all {
            (left, right) = (self.numbered(left)?, self.numbered(right)?);
        } else {
            left = self.deduplicate(left)?;
        }
        let pairs = left
            .columns
            .iter()
            .zip(&right.columns)
            .map(|(a, b)| Ok(self.call("<=>", vec![a.value.clone(), b.value.clone()])?.expr));
        let test = pairs.collect::<Result<Vec<_>>>()?.into_iter().reduce(Expr::and);
        let joined = self.join_on(
            left,
            right,
            if operator == SetOperator::Intersect { JoinKind::Semi } else { JoinKind::Anti },
            test,
        )?;
        let columns = joined.columns[..width].to_vec();
        self.project(joined, columns)
    }

    /// Gives each column one type in all the inputs.
    fn aligned(&self, inputs: Vec<Relation>) -> Result<Vec<Relation>> {
        let columns = Vec::from_iter(inputs.iter().map(|input| Vec::from_iter(input.visible().cloned())));
        let width = columns[0].len();
        if let Some(other) = columns.iter().find(|columns| columns.len() != width) {
            return Err(invalid!(
                NUM_COLUMNS_MISMATCH,
                "one input has {width} columns, and another {}",
                other.len()
            ));
        }
        let common = |index: usize| {
            let values = Vec::from_iter(columns.iter().map(|columns| columns[index].value.clone()));
            self.common_type(&format!("the column `{}`", columns[0][index].name), &values)
        };
        let types = (0..width).map(common).collect::<Result<Vec<_>>>()?;
        let convert = |(column, ty): (Attribute, _)| {
            Ok(Attribute { value: self.convert(column.value.clone(), ty)?, ..column })
        };
        inputs
            .into_iter()
            .zip(columns)
            .map(|(input, own)| {
                self.project(input, own.into_iter().zip(&types).map(convert).collect::<Result<_>>()?)
            })
            .collect()
    }

    fn union(&self, inputs: Vec<Relation>) -> Result<Relation> {
        let ids = Vec::from_iter(inputs[0].columns.iter().map(|column| self.fresh(&column.name)));
        let renamed = |(column, id): (&Attribute, &String)| Attribute {
            value: Typed::column(id, column.value.ty.clone()),
            identity: column.first_id().map(str::to_owned),
            ..column.clone()
        };
        let columns = inputs[0].columns.iter().zip(&ids).map(renamed).collect();
        let branch = |input: Relation| {
            let exprs =
                input.columns.into_iter().zip(&ids).map(|(column, id)| column.value.expr.alias(id)).collect();
            Ok(LogicalPlan::Projection(Projection::try_new(exprs, input.plan)?).into())
        };
        Ok(Relation::new(
            LogicalPlan::Union(Union::try_new(inputs.into_iter().map(branch).collect::<Result<_>>()?)?),
            columns,
        ))
    }

    /// Adds a column that tells equal rows apart.
    fn numbered(&self, input: Relation) -> Result<Relation> {
        let input = self.normalized(input)?;
        let mut number =
            self.occurrence(input.columns.iter().map(|column| column.value.expr.clone()).collect())?;
        let input = self.compute_windows(input, &mut [&mut number.expr])?;
        let columns = [&input.columns[..], &[Attribute::new("occurrence", number)]].concat();
        self.project(input, columns)
    }
}
