//! The columns that a DataFrame has left out. As in Spark, a filter or an order may still use them.

use std::sync::Arc;

use datafusion_expr::{Expr, LogicalPlan, Projection};
use itertools::Itertools;

use super::DataFrame;
use crate::Result;
use crate::analysis::nodes::{Arrange, downcast};
use crate::analysis::{Attribute, Binder, Relation};

impl DataFrame {
    /// `next`, knowing what it lacks of this one's columns. Of those with one name, the latest is remembered.
    pub(super) fn followed_by(&self, next: Self) -> Self {
        let kept = std::collections::HashSet::<_>::from_iter(
            next.relation.visible().map(|own| (own.id(), &own.name)),
        );
        let lost = self.relation.visible().filter(|own| !kept.contains(&(own.id(), &own.name)));
        let lost = lost.chain(self.lost.iter()).unique_by(|column| column.name.to_lowercase());
        Self {
            lost: lost.map(|column| Attribute { is_hidden: true, ..column.clone() }).collect(),
            ..next.clone()
        }
    }

    /// As `derive`, for a step that keeps the columns as they are.
    pub(super) fn reaching_back(
        &self,
        analyse: impl Fn(&Binder, Relation) -> Result<Relation>,
    ) -> Result<Self> {
        let with_lost = |binder: &Binder, input: Relation| {
            let (plan, own) = (widened(&input.plan)?, input.columns.len());
            let is_there = |column: &&Attribute| {
                column.id().is_some_and(|id| plan.schema().has_column_with_unqualified_name(id))
            };
            let columns =
                input.columns.into_iter().chain(self.lost.iter().filter(is_there).cloned()).collect();
            let mut output = analyse(binder, Relation::new(plan, columns))?;
            output.columns.truncate(own);
            Ok(output)
        };
        let next = self.derive(&analyse).or_else(|error| self.derive(with_lost).map_err(|_| error))?;
        Ok(Self { lost: self.lost.clone(), ..next })
    }
}

/// The same rows, with every column that has come as far as the last join, aggregate or source.
fn widened(plan: &LogicalPlan) -> Result<LogicalPlan> {
    use LogicalPlan::{Filter, Limit, Sort, Window};
    if let LogicalPlan::Projection(Projection { expr, input, schema, .. }) = plan {
        let input = widened(input)?;
        let more = input.schema().columns().into_iter().filter(|column| !schema.has_column(column));
        let all = expr.iter().cloned().chain(more.map(Expr::Column)).collect();
        return Ok(LogicalPlan::Projection(Projection::try_new(all, Arc::new(input))?));
    }
    if matches!(plan, Filter(_) | Limit(_) | Sort(_) | Window(_)) || downcast::<Arrange>(plan).is_some() {
        return Ok(plan.with_new_exprs(plan.expressions(), vec![widened(plan.inputs()[0])?])?);
    }
    Ok(plan.clone())
}
