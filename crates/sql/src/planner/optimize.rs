//! The rules of DataFusion's that keep Spark's answers, and the subqueries that are computed before them.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use datafusion_common::ScalarValue;
use datafusion_common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion_expr::{Expr, LogicalPlan, lit};
use datafusion_optimizer::{self as rules, Optimizer, OptimizerContext};

use super::Planner;
use crate::Result;

/// Left out are the rules that bring in DataFusion's own functions or types, and those that order joins, which
/// is better done with sizes in hand.
static OPTIMIZER: LazyLock<Optimizer> = LazyLock::new(|| {
    Optimizer::with_rules(vec![
        Arc::new(rules::optimize_unions::OptimizeUnions::new()),
        // Before subqueries, so that what they share with the outer query is not hidden inside an OR.
        Arc::new(rules::simplify_expressions::SimplifyExpressions::new()),
        Arc::new(rules::decorrelate_predicate_subquery::DecorrelatePredicateSubquery::new()),
        Arc::new(rules::scalar_subquery_to_join::ScalarSubqueryToJoin::new()),
        Arc::new(rules::decorrelate_lateral_join::DecorrelateLateralJoin::new()),
        // Before filters move, so that one on a key is copied to the other side.
        Arc::new(rules::extract_equijoin_predicate::ExtractEquijoinPredicate::new()),
        Arc::new(rules::eliminate_filter::EliminateFilter::new()),
        Arc::new(rules::eliminate_limit::EliminateLimit::new()),
        Arc::new(rules::eliminate_outer_join::EliminateOuterJoin::new()),
        // Before filters, which cannot pass a limit.
        Arc::new(rules::push_down_limit::PushDownLimit::new()),
        Arc::new(rules::push_down_filter::PushDownFilter::new()),
        Arc::new(rules::common_subexpr_eliminate::CommonSubexprEliminate::new()),
        Arc::new(rules::optimize_projections::OptimizeProjections::new()),
    ])
});

pub fn optimize(plan: LogicalPlan) -> Result<LogicalPlan> {
    Ok(OPTIMIZER.optimize(
        plan,
        &OptimizerContext::new_with_config_options(crate::operators::OPTIONS.clone()),
        |_, _| (),
    )?)
}

/// The outermost aggregates that the plan has more than once, as it does where it names one `WITH` table twice.
pub fn repeated_aggregates(plan: &LogicalPlan) -> Result<impl Iterator<Item = LogicalPlan> + use<>> {
    let mut counts = HashMap::<LogicalPlan, usize>::new();
    plan.apply(|node| {
        let LogicalPlan::Aggregate(_) = node else { return Ok(TreeNodeRecursion::Continue) };
        let count = counts.entry(node.clone()).or_default();
        *count += 1;
        Ok(if *count > 1 { TreeNodeRecursion::Jump } else { TreeNodeRecursion::Continue })
    })?;
    Ok(counts.into_iter().filter(|(_, count)| *count > 1).map(|(aggregate, _)| aggregate))
}

impl Planner {
    /// Puts its value in the place of each scalar subquery that does not depend on the outer row.
    pub(super) fn with_subqueries_computed(&mut self, plan: LogicalPlan) -> Result<LogicalPlan> {
        let mut known = HashMap::new();
        let mut replace = |expr| match expr {
            Expr::ScalarSubquery(query) if query.outer_ref_columns.is_empty() => {
                if !known.contains_key(&query.subquery) {
                    known.insert(query.subquery.clone(), self.value_of(&query.subquery)?);
                }
                Ok(Transformed::yes(lit(known[&query.subquery].clone())))
            }
            _ => Ok(Transformed::no(expr)),
        };
        Ok(plan
            .transform_down_with_subqueries(|node| {
                node.map_expressions(|expr| expr.transform_up(&mut replace))
            })?
            .data)
    }

    /// The plan has one row.
    fn value_of(&mut self, plan: &LogicalPlan) -> Result<ScalarValue> {
        let batches = self.plan(plan, &plan.schema().columns())?.rdd.collect()?;
        let row = batches.first().ok_or_else(|| crate::Error::other("a subquery gave no row"))?;
        Ok(ScalarValue::try_from_array(row.0.column(0), 0)?)
    }
}
