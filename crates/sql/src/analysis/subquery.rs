//! Subqueries inside expressions. DataFusion's rules then turn those that refer to the outer row into joins.

use datafusion_expr::{Expr as Planned, LogicalPlan, exists, scalar_subquery};

use super::aggregation::Groups;
use super::scope::Layer;
use super::{Attribute, Binder, Relation, Typed};
use crate::Result;
use crate::error::invalid;
use crate::syntax::tree::{Expr, Query};

impl Binder<'_> {
    pub(super) fn subquery(&self, query: &Query) -> Result<Relation> {
        Binder { is_in_aggregate: false, modifiers: Default::default(), ..self.with(Layer::Subquery) }
            .query(query)
    }

    fn of_width(&self, query: &Query, width: usize) -> Result<Relation> {
        let rows = self.subquery(query)?;
        let columns = Vec::from_iter(rows.visible().cloned());
        if columns.len() != width {
            return Err(invalid!(
                INVALID_SUBQUERY_EXPRESSION,
                "the subquery has {} columns, and needs {width}",
                columns.len()
            ));
        }
        self.project(rows, columns)
    }

    pub(super) fn scalar_subquery(&self, query: &Query) -> Result<Typed> {
        let rows = self.of_width(query, 1)?;
        let value = rows.columns[0].value.clone();
        if is_one_row(&rows.plan) {
            return Ok(Typed { expr: scalar_subquery(rows.plan), ..value });
        }
        self.summary(rows, "if(count(1) > 1, _too_many_rows(count(1)), first($1))", &[value])
    }

    /// The subquery that gives an aggregate of the rows.
    fn summary(&self, rows: Relation, text: &str, args: &[Typed]) -> Result<Typed> {
        let mut value = self.context.binder().expand(text, args)?;
        let row = self.compute_aggregates(rows, Groups::default(), &mut [&mut value.expr])?;
        Ok(Typed {
            ty: value.ty.clone(),
            expr: scalar_subquery(self.project(row, vec![Attribute::new("value", value)])?.plan),
        })
    }

    pub(super) fn exists(&self, query: &Query) -> Result<Typed> {
        Ok(Typed::boolean(exists(self.subquery(query)?.plan)))
    }

    /// As in Spark, neither `IN` nor `NOT IN` is ever NULL: where the standard has that, both are false.
    pub(super) fn in_subquery(&self, values: &[Expr], query: &Query, is_negated: bool) -> Result<Typed> {
        let (rows, values) = (
            self.of_width(query, values.len())?,
            values.iter().map(|value| self.bind(value)).collect::<Result<Vec<_>>>()?,
        );
        let mut is_equal = Planned::Literal(true.into(), None);
        for (value, column) in values.iter().zip(&rows.columns) {
            let value = Typed { expr: self.outer_reference(value.expr.clone())?, ty: value.ty.clone() };
            is_equal = is_equal.and(self.call("=", vec![value, column.value.clone()])?.expr);
        }
        let any =
            |test: Planned| Ok::<_, crate::Error>(Typed::boolean(exists(rows.clone().filter(test)?.plan)));
        let is_in = any(is_equal.clone())?;
        if !is_negated {
            return Ok(is_in);
        }
        let is_unknown = match &values[..] {
            [value] if rows.plan.all_out_ref_exprs().is_empty() => {
                let content = self.summary(
                    rows.clone(),
                    "if(count(1) = 0, null, count(1) > count($1))",
                    &[rows.columns[0].value.clone()],
                )?;
                self.expand("$2 or $2 is not null and $1 is null", &[value.clone(), content])?
            }
            _ => any(is_equal.is_null())?,
        };
        self.expand("not $1 and not $2 <=> true", &[is_in, is_unknown])
    }
}

fn is_one_row(plan: &LogicalPlan) -> bool {
    match plan {
        LogicalPlan::Projection(projection) => is_one_row(&projection.input),
        LogicalPlan::Aggregate(aggregate) => aggregate.group_expr.is_empty(),
        _ => false,
    }
}
