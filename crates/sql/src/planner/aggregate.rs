//! Aggregates and windows, which need the rows of a group in one partition.

use datafusion_common::Column;
use datafusion_expr::{Expr, LogicalPlan};
use itertools::Itertools;

use super::{Demand, Planner, Rows, plain_column};
use crate::operators::aggregate::{Aggregate, Call, Phase};
use crate::operators::shuffle::Route;
use crate::operators::sort::Sort;
use crate::operators::window::Window;
use crate::operators::{Scalar, SortKey};
use crate::{Error, Result};

impl Planner {
    pub(super) fn lower_aggregate(
        &mut self,
        plan: &LogicalPlan,
        aggregate: &datafusion_expr::Aggregate,
        demand: &Demand,
    ) -> Result<Rows> {
        let shared = match self.repeated.get(plan).cloned() {
            None => return self.aggregate(plan, aggregate, demand),
            Some(Some(shared)) => shared,
            Some(None) => {
                let rows = self.aggregate(plan, aggregate, &Demand::of_all(plan))?;
                let shared = self.hold(rows)?;
                self.repeated.insert(plan.clone(), Some(shared.clone()));
                shared
            }
        };
        self.filter(self.spread(&shared), &[], demand)
    }

    fn aggregate(
        &mut self,
        plan: &LogicalPlan,
        aggregate: &datafusion_expr::Aggregate,
        demand: &Demand,
    ) -> Result<Rows> {
        let (keys, columns) = (&aggregate.group_expr, plan.schema().columns());
        let (mut below, mut above) =
            (Demand::default().and(keys.iter().chain(&aggregate.aggr_expr)), demand.and([]));
        for (column, set) in &demand.key_sets {
            match columns
                .iter()
                .zip(keys)
                .find(|(own, _)| *own == column)
                .and_then(|(_, key)| plain_column(key))
            {
                Some(source) => below.key_sets.push((source.clone(), set.clone())),
                None => above.key_sets.push((column.clone(), set.clone())),
            }
        }
        let mut rows = self.lower(&aggregate.input, &below)?;
        let calls =
            aggregate.aggr_expr.iter().map(|call| Call::new(call, &rows.columns)).collect::<Result<_>>()?;
        let mut operator = Aggregate {
            input: rows.layout(),
            keys: Scalar::all(keys, &rows.columns)?,
            calls,
            phase: Phase::Whole,
        };
        let detail = format!("by [{}]: {}", keys.iter().join(", "), aggregate.aggr_expr.iter().join(", "));
        if !rows.is_grouped_by(&Vec::from_iter(keys.iter().filter_map(Expr::try_as_col))) {
            let partial = self.then(
                rows,
                Aggregate { phase: Phase::Partial, ..operator.clone() },
                "within each partition",
            );
            let buckets = if keys.is_empty() {
                1
            } else {
                self.buckets(2.0 * self.estimator.bytes(plan, &Demand::of_all(plan)))
            };
            let shuffled =
                self.shuffle(partial, Route::Hash((0..keys.len()).map(Scalar::column).collect()), buckets)?;
            (rows, operator.phase) = (self.grouped(&shuffled, columns[..keys.len()].to_vec()), Phase::Final);
        }
        let types = plan.schema().fields().iter().map(|field| field.data_type().clone()).collect();
        let rows = Rows { columns, types, ..self.then(rows, operator, detail.trim_end_matches(": ")) };
        self.filter(rows, &[], &above)
    }

    pub(super) fn lower_window(&mut self, window: &datafusion_expr::Window, demand: &Demand) -> Result<Rows> {
        let below = demand.and(&window.window_expr);
        let mut rows = self.narrowed(&window.input, &below)?;
        let outputs = window.schema.iter().skip(window.input.schema().fields().len());
        let calls = window.window_expr.iter().zip(outputs).map(|(expr, output)| {
            match expr.clone().unalias_nested().data {
                Expr::WindowFunction(call) => Ok((call, output)),
                other => Err(Error::unsupported(format!("{other} as a window function"))),
            }
        });
        let calls = calls.collect::<Result<Vec<_>>>()?;
        for group in calls.chunk_by(|(a, _), (b, _)| {
            (&a.params.partition_by, &a.params.order_by) == (&b.params.partition_by, &b.params.order_by)
        }) {
            let params = &group[0].0.params;
            let (partition_by, order_by) = (
                Scalar::all(&params.partition_by, &rows.columns)?,
                SortKey::all(&params.order_by, &rows.columns)?,
            );
            let columns = Vec::from_iter(params.partition_by.iter().filter_map(Expr::try_as_col));
            if !rows.is_grouped_by(&columns) {
                let buckets = if partition_by.is_empty() {
                    1
                } else {
                    self.buckets(self.estimator.bytes(&window.input, &below))
                };
                let shuffled = self.shuffle(rows, Route::Hash(partition_by.clone()), buckets)?;
                rows = self.grouped(
                    &shuffled,
                    if columns.len() == partition_by.len() {
                        columns.into_iter().cloned().collect()
                    } else {
                        Vec::new()
                    },
                );
            }
            let keys =
                Vec::from_iter(partition_by.iter().cloned().map(SortKey::ascending).chain(order_by.clone()));
            if !keys.is_empty() {
                let sort = Sort { input: rows.layout(), keys, fetch: None };
                rows = self.then(rows, sort, "for the window");
            }
            let exprs = Vec::from_iter(group.iter().map(|(call, _)| Expr::WindowFunction(call.clone())));
            let call = |(expr, (call, _)): (&Expr, &(Box<datafusion_expr::expr::WindowFunction>, _))| {
                Ok((Call::new(expr, &rows.columns)?, (&call.params.window_frame).into()))
            };
            let operator = Window {
                input: rows.layout(),
                partition_by,
                order_by,
                calls: exprs.iter().zip(group).map(call).collect::<Result<_>>()?,
            };
            rows = self.then(rows, operator, exprs.iter().join(", "));
            rows.columns.extend(group.iter().map(|(_, output)| Column::from(*output)));
            rows.types.extend(group.iter().map(|(_, (_, field))| field.data_type().clone()));
        }
        Ok(rows)
    }
}
