//! `GROUP BY`, grouping sets, and aggregates of distinct values.

use std::collections::HashMap;

use arrow::array::{ArrayRef, BooleanArray};
use datafusion_common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion_expr::expr::{AggregateFunction, ScalarFunction};
use datafusion_expr::{Aggregate, Expr, LogicalPlan, lit};
use itertools::Itertools;

use super::typed::is_aggregate;
use super::{Binder, Relation, Typed};
use crate::Result;
use crate::error::invalid;
use crate::functions::kernel::Instance;
use crate::syntax::tree::JoinKind;
use crate::types::{Field, Type};

#[derive(Default)]
pub struct Groups {
    pub keys: Vec<Typed>,
    /// For each grouping set, whether it lacks each key.
    pub sets: Option<Vec<Vec<bool>>>,
}

/// A key as the statement has it, and as a column.
struct Key {
    written: Expr,
    column: Typed,
    /// With grouping sets, whether the row's set lacks it.
    is_absent: Option<Typed>,
}

impl Binder<'_> {
    /// Has the plan compute the groups and the aggregates in `exprs`, which then refer to its columns alone.
    pub(super) fn compute_aggregates(
        &self,
        input: Relation,
        groups: Groups,
        exprs: &mut [&mut Expr],
    ) -> Result<Relation> {
        let (input, groups) = self.by_all_keys_first(input, groups, exprs)?;
        let (mut input, keys, mut columns) = self.key_columns(input, groups)?;
        let (mut calls, mut ids) = (Vec::new(), HashMap::<AggregateFunction, String>::new());
        for expr in exprs {
            let is_whole = expr.as_literal().is_some();
            let replaced = std::mem::take(*expr).transform_down(|expr| {
                let column = match expr {
                    _ if (is_whole || expr.as_literal().is_none())
                        && let Some(key) = keys.iter().find(|key| key.written == expr) =>
                    {
                        key.column.expr.clone()
                    }
                    Expr::AggregateFunction(call) => {
                        let id = ids.entry(call).or_insert_with_key(|call| {
                            calls.push_mut((call.clone(), self.fresh(call.func.name()))).1.clone()
                        });
                        Typed::column(id, Type::Null).expr
                    }
                    Expr::ScalarFunction(call) if call.name() == "grouping" => self.grouping(&call, &keys)?,
                    Expr::Column(column) => {
                        let name = input
                            .columns
                            .iter()
                            .find(|known| known.id() == Some(&column.name))
                            .map_or(&column.name, |known| &known.name);
                        return Err(invalid!(
                            MISSING_AGGREGATION,
                            "`{name}` is neither grouped by nor inside an aggregate"
                        )
                        .into());
                    }
                    _ => return Ok(Transformed::no(expr)),
                };
                Ok(Transformed::new(column, true, TreeNodeRecursion::Jump))
            });
            **expr = replaced?.data;
        }
        if columns.is_empty() && calls.is_empty() {
            return Relation::unit();
        }
        columns = columns.into_iter().unique().collect();
        input = self.without_distinct(input, &columns, &mut calls)?;
        let calls = calls.into_iter().map(|(call, id)| Expr::AggregateFunction(call).alias(id)).collect();
        Ok(Relation::new(LogicalPlan::Aggregate(Aggregate::try_new(input.plan, columns, calls)?), Vec::new()))
    }

    /// Each row is copied for every grouping set. So where totals can be made of totals, the rows that are copied are
    /// those of the groups by all the keys.
    fn by_all_keys_first(
        &self,
        input: Relation,
        mut groups: Groups,
        exprs: &mut [&mut Expr],
    ) -> Result<(Relation, Groups)> {
        let mut calls = Vec::new();
        for expr in exprs.iter() {
            expr.apply(|expr| {
                calls.extend(is_aggregate(expr).then(|| expr.clone()));
                Ok(TreeNodeRecursion::Continue)
            })?;
        }
        let adds_up = |expr: &Expr| matches!(expr, Expr::AggregateFunction(call) if !call.params.distinct && ["sum", "count", "min", "max"].contains(&call.func.name()));
        let is_computed = |key: &Typed| key.expr.any_column_refs();
        if groups.sets.is_none()
            || groups.keys.is_empty()
            || !groups.keys.iter().all(is_computed)
            || !calls.iter().all(adds_up)
        {
            return Ok((input, groups));
        }
        let written = Vec::from_iter(groups.keys.iter().map(|key| key.expr.clone()).chain(calls));
        let (mut columns, names) = (written.clone(), input.columns.clone());
        let finest = Groups { keys: groups.keys.clone(), sets: None };
        let plan = self.compute_aggregates(input, finest, &mut columns.iter_mut().collect_vec())?.plan;
        for expr in exprs {
            let replaced = std::mem::take(*expr).transform_down(|expr| {
                let Some(column) =
                    written.iter().position(|own| *own == expr).map(|index| columns[index].clone())
                else {
                    return Ok(Transformed::no(expr));
                };
                let partial = vec![Typed { expr: column.clone(), ty: Type::Null }];
                let merged = match &expr {
                    Expr::AggregateFunction(call) if call.func.name() == "count" => {
                        self.cast(self.aggregate("sum", Type::Decimal(38, 0), partial)?, &Type::Long)?.expr
                    }
                    Expr::AggregateFunction(call) => {
                        self.aggregate(call.func.name(), Type::Null, partial)?.expr
                    }
                    _ => column,
                };
                Ok(Transformed::new(merged, true, TreeNodeRecursion::Jump))
            });
            **expr = replaced?.data;
        }
        groups.keys.iter_mut().zip(columns).for_each(|(key, column)| key.expr = column);
        Ok((Relation { plan, columns: names }, groups))
    }

    /// Also returns all the columns to group by. With grouping sets, each row is joined to a table of the sets.
    fn key_columns(
        &self,
        mut input: Relation,
        Groups { keys, sets }: Groups,
    ) -> Result<(Relation, Vec<Key>, Vec<Expr>)> {
        let (mut flags, mut columns, mut defined) = (Vec::new(), Vec::new(), Vec::new());
        if let Some(sets) = &sets {
            let lacking = (0..keys.len()).map(|key| {
                std::sync::Arc::new(BooleanArray::from_iter(sets.iter().map(|set| Some(set[key]))))
                    as ArrayRef
            });
            // Its number keeps a set apart from an equal one.
            let numbers =
                std::sync::Arc::new(arrow::array::Int32Array::from_iter_values(0..sets.len() as i32));
            let fields = Vec::from_iter(
                keys.iter().map(|_| Field::new("lacks", Type::Boolean)).chain([Field::new("set", Type::Int)]),
            );
            let table = self.local(&fields, lacking.chain([numbers as ArrayRef]).collect(), sets.len())?;
            flags = table.columns.iter().map(|column| column.value.clone()).collect();
            input = self.join_on(input, table, JoinKind::Inner, None)?;
        }
        let number = flags.pop();
        let mut define = |(index, written): (usize, Typed)| {
            let mut column = self.key(written.clone())?;
            if let Some(flag) = flags.get(index) {
                column = self.expand("case when not $1 then $2 end", &[flag.clone(), column])?;
            }
            if column.expr.try_as_col().is_none() {
                defined.push(self.rename("key", &mut column));
            }
            columns.push(column.expr.clone());
            // The flags are not grouped by, which would be slow. The number of the set tells them.
            let is_absent = sets.as_ref().zip(number.as_ref()).map(|(sets, number)| {
                let lacking = sets.iter().positions(|set| set[index]).map(|set| lit(set as i32));
                Typed::boolean(number.expr.clone().in_list(lacking.chain([lit(-1)]).collect(), false))
            });
            Ok(Key { written: written.expr, column, is_absent })
        };
        let keys = keys.into_iter().enumerate().map(&mut define).collect::<Result<_>>()?;
        columns.extend(number.map(|number| number.expr));
        Ok((input.extended(defined)?, keys, columns))
    }

    /// `grouping` or `grouping_id`: a bit for each key that the row's set lacks.
    fn grouping(&self, call: &ScalarFunction, keys: &[Key]) -> Result<Expr> {
        let fault = || {
            invalid!(
                UNSUPPORTED_GROUPING_EXPRESSION,
                "grouping takes the keys of GROUPING SETS, CUBE or ROLLUP"
            )
        };
        let named = call.args.iter().map(|arg| keys.iter().find(|key| key.written == *arg).ok_or_else(fault));
        let keys =
            if call.args.is_empty() { keys.iter().collect() } else { named.collect::<Result<Vec<_>>>()? };
        let add = |bits, key: &&Key| {
            self.expand("$1 * 2 + bigint($2)", &[bits, key.is_absent.clone().ok_or_else(fault)?])
        };
        let ty = call
            .func
            .inner()
            .downcast_ref::<Instance>()
            .map_or(&Type::Long, |instance| &instance.call.returns);
        Ok(self.cast(keys.iter().try_fold(Typed::int(0), add)?, ty)?.expr)
    }

    /// Removes repeated values before the aggregates that want distinct ones, in ways that can spill.
    fn without_distinct(
        &self,
        mut input: Relation,
        keys: &[Expr],
        calls: &mut [(AggregateFunction, String)],
    ) -> Result<Relation> {
        let mut params =
            Vec::from_iter(calls.iter_mut().map(|(call, _)| (call.func.name() == "count", &mut call.params)));
        if params.iter().all(|(_, call)| call.distinct && call.filter.is_none())
            && let Ok(args) = params.iter().map(|(_, call)| call.args.clone()).all_equal_value()
        {
            let mut values = Vec::from_iter(args.into_iter().map(|expr| Typed { expr, ty: Type::Null }));
            input =
                input.extended(values.iter_mut().map(|value| self.rename("distinct", value)).collect())?;
            let values = Vec::from_iter(values.into_iter().map(|value| value.expr));
            params.iter_mut().for_each(|(_, call)| (call.args, call.distinct) = (values.clone(), false));
            return Ok(Relation::new(
                LogicalPlan::Aggregate(Aggregate::try_new(input.plan, [keys, &values].concat(), Vec::new())?),
                input.columns,
            ));
        }
        let mut firsts = Vec::new();
        for (_, call) in params.into_iter().filter(|(is_count, call)| call.distinct && !is_count) {
            let filter = call.filter.take().map(|filter| *filter);
            let is_first = self
                .occurrence(keys.iter().chain(&call.args).chain(&filter).cloned().collect())?
                .expr
                .eq(lit(1i64));
            call.distinct = false;
            firsts.push(&mut **call.filter.insert(Box::new(filter.into_iter().fold(is_first, Expr::and))));
        }
        self.compute_windows(input, &mut firsts)
    }
}
