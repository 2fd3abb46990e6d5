//! The operator of a join whose sides are settled, and which tasks it runs in.

use std::sync::Arc;

use arrow::datatypes::DataType;
use datafusion_common::{Column, JoinType};
use datafusion_expr::Expr;
use firesteel_engine::Slice;
use itertools::Itertools;

use super::exchange::Shuffled;
use super::rows::apply;
use super::{Demand, Planner, Rows};
use crate::Result;
use crate::operators::aggregate::{Aggregate, Phase};
use crate::operators::join::{Join, Method};
use crate::operators::{Scalar, position};

impl Planner {
    /// Joins two sides that are shuffled alike. Small buckets are merged, and a large one of the streamed side is split.
    pub(super) fn join_buckets(
        &mut self,
        mut held: Shuffled,
        mut streamed: Shuffled,
        mut output: Output,
    ) -> Result<Rows> {
        if streamed.size().bytes < held.size().bytes {
            (held, streamed, output.kind) = (streamed, held, output.kind.swap());
            output.terms.keys.iter_mut().for_each(|(own, other)| std::mem::swap(own, other));
        }
        let (held_bytes, streamed_bytes) = (held.bytes(), streamed.bytes());
        let both = Vec::from_iter(held_bytes.iter().zip(&streamed_bytes).map(|(a, b)| a + b));
        let (goal, mut slices, mut is_split, mut largest) =
            (self.goal(both.iter().sum()), Vec::new(), false, 0);
        for buckets in self.merged(&both) {
            let [own, other] =
                [&held_bytes, &streamed_bytes].map(|bytes| bytes[buckets.clone()].iter().sum::<u64>());
            let pieces = if can_broadcast(output.kind) { other / goal.max(own) } else { 1 };
            let whole = Slice { buckets: buckets.clone(), maps: 0..held.maps() };
            slices.extend(streamed.pieces(buckets, pieces as usize).map(|piece| (whole.clone(), piece)));
            (is_split, largest) = (is_split || pieces > 1, largest.max(own));
        }
        let (held_slices, streamed_slices) = slices.into_iter().unzip();
        let method = if largest > 3 * self.settings.partition_bytes { Method::Merge } else { Method::Hash };
        let keys = output
            .terms
            .keys
            .iter()
            .map(|(own, other)| if keeps_unmatched(output.kind) { own } else { other });
        let hashed_by = keys
            .map(|key| key.try_as_col().cloned())
            .collect::<Option<_>>()
            .filter(|_| !is_split && output.kind != JoinType::Full);
        let joined =
            self.join_step(held.read(held_slices), streamed.read(streamed_slices), method, output)?;
        Ok(Rows { hashed_by: hashed_by.unwrap_or_default(), ..joined })
    }

    pub(super) fn join_step(
        &mut self,
        held: Rows,
        streamed: Rows,
        method: Method,
        Output { kind, mut terms, mark, demand }: Output,
    ) -> Result<Rows> {
        // Where only the existence of a match counts, a key that repeats on both sides would be matched pair by pair.
        let mut once = |rows: Rows, keys: Vec<&mut Expr>, kind| -> Result<Rows> {
            if terms.rest.is_some() || keys.is_empty() || !tests_existence(kind) {
                return Ok(rows);
            }
            let (schema, values) = (
                rows.layout().schema(),
                keys.iter().map(|key| Scalar::new(key, &rows.columns)).collect::<Result<Vec<_>>>()?,
            );
            let types = values
                .iter()
                .map(|value| Ok(value.physical(&schema, 0)?.data_type(&schema)?))
                .collect::<Result<_>>()?;
            let columns = Vec::from_iter(keys.iter().map(|key| Column::new_unqualified(key.to_string())));
            keys.into_iter().zip(&columns).for_each(|(key, column)| *key = Expr::Column(column.clone()));
            let distinct =
                Aggregate { input: rows.layout(), keys: values, calls: Vec::new(), phase: Phase::Whole };
            Ok(Rows { columns, types, ..self.then(rows, distinct, "each key once") })
        };
        let (held_keys, streamed_keys) = terms.keys.iter_mut().map(|(own, other)| (own, other)).unzip();
        let (held, streamed) = (once(held, held_keys, kind.swap())?, once(streamed, streamed_keys, kind)?);
        let both = [&held.columns[..], &streamed.columns].concat();
        let shown =
            [(&held, kind.swap()), (&streamed, kind)].into_iter().filter(|(_, kind)| !tests_existence(*kind));
        let outputs = shown
            .flat_map(|(rows, _)| rows.columns.iter().cloned().zip(rows.types.iter().cloned()))
            .chain(mark.map(|mark| (mark, DataType::Boolean)));
        let (columns, types): (Vec<_>, Vec<_>) = outputs.unzip();
        let kept = Vec::from_iter(columns.iter().positions(|column| demand.columns.contains(column)));
        let test = |test: &Expr| -> Result<_> {
            let used = test
                .column_refs()
                .into_iter()
                .map(|column| position(&both, column))
                .collect::<Result<Vec<_>>>()?
                .into_iter()
                .sorted()
                .collect_vec();
            Ok((Scalar::new(test, &Vec::from_iter(used.iter().map(|index| both[*index].clone())))?, used))
        };
        let operator = Join {
            held: held.layout(),
            streamed: streamed.layout(),
            kind: kind.to_string(),
            keys: terms
                .keys
                .iter()
                .map(|(own, other)| {
                    Ok((Scalar::new(own, &held.columns)?, Scalar::new(other, &streamed.columns)?))
                })
                .collect::<Result<_>>()?,
            null_equals_null: terms.null_equals_null,
            test: terms.rest.as_ref().map(test).transpose()?,
            kept: kept.clone(),
            method,
            shared: Arc::default(),
        };
        let tests = terms
            .keys
            .iter()
            .map(|(own, other)| format!("{own} = {other}"))
            .chain(terms.rest.iter().map(ToString::to_string))
            .join(" AND ");
        let (step, counter) = self.step(
            "join",
            format!("{kind} by {method:?} in {} tasks: {tests}", streamed.partitions())
                .trim_end_matches(": "),
            vec![held.step, streamed.step],
        );
        let hashed_by = if can_broadcast(kind) { streamed.hashed_by } else { Vec::new() };
        Ok(Rows {
            rdd: apply(&streamed.rdd, Some(&held.rdd), operator, counter),
            columns,
            types,
            hashed_by,
            step,
        }
        .keeping(&kept))
    }
}

/// What a join gives.
pub struct Output<'a> {
    pub kind: JoinType,
    pub terms: Terms,
    pub mark: Option<Column>,
    pub demand: &'a Demand,
}

/// Whether all that counts of the right side is that it has a match.
fn tests_existence(kind: JoinType) -> bool {
    matches!(kind, JoinType::LeftSemi | JoinType::LeftAnti | JoinType::LeftMark)
}

/// Whether a row of the left side matters when nothing matches it.
pub fn keeps_unmatched(kind: JoinType) -> bool {
    matches!(kind, JoinType::Left | JoinType::Full | JoinType::LeftAnti | JoinType::LeftMark)
}

/// Whether tasks that each hold all of the left side can join parts of the right one.
pub fn can_broadcast(kind: JoinType) -> bool {
    !keeps_unmatched(kind) && kind != JoinType::LeftSemi
}

/// A join's tests, by what they are to it.
pub struct Terms {
    /// Of the held side and of the streamed one.
    pub keys: Vec<(Expr, Expr)>,
    pub null_equals_null: bool,
    pub rest: Option<Expr>,
}
