//! Matches the pairs of two partitions by key.

use std::iter;

use itertools::Either;
use serde::{Deserialize, Serialize};

use super::aggregate::{self, Aggregation, append, in_place_order, push};
use super::sort::holding;
use crate::record::chunked;
use crate::{Chunks, Data, Key, Records, Result, TaskContext};

pub type Groups<V, W> = (Vec<V>, Vec<W>);

#[derive(Clone, Serialize, Deserialize)]
enum Side<V, W> {
    Left(V),
    Right(W),
}

/// Each key of either side, with its values on the left and on the right.
pub fn cogroup<K: Key, V: Data, W: Data>(
    task: &TaskContext,
    left: impl Iterator<Item = (K, V)> + 'static,
    right: impl Iterator<Item = (K, W)> + 'static,
) -> Result<Chunks<(K, Groups<V, W>)>> {
    let sides = left
        .map(|(key, value)| (key, Side::Left(value)))
        .chain(right.map(|(key, value)| (key, Side::Right(value))));
    let add = |(lefts, rights): Groups<V, W>, side| match side {
        Side::Left(value) => (push(lefts, value), rights),
        Side::Right(value) => (lefts, push(rights, value)),
    };
    let combine = |a: Groups<V, W>, b: Groups<V, W>| (append(a.0, b.0), append(a.1, b.1));
    aggregate::fully(task, chunked(sides), |side| add(Groups::default(), side), add, combine)
}

/// Calls `pair` for each left value in order: with each of its matches, or once with none.
pub fn join<K: Key, V: Data, W: Data, U: Data>(
    task: &TaskContext,
    left: impl FnOnce() -> Result<Chunks<(K, V)>>,
    mut right: Chunks<(K, W)>,
    pair: impl Fn(V, Option<W>) -> Option<U> + Copy + 'static,
) -> Result<Chunks<(K, U)>> {
    let (Aggregation { table, grant, .. }, fits) =
        Aggregation::fill(task, &mut right, |value| vec![value], push)?;
    let left = Records::new(left()?);
    if fits {
        let (mut left, mut current) = (left, None::<((K, V), usize)>);
        // `current` is a record that has further matches, with the index of the next.
        let joined = iter::from_fn(move || {
            let (record, index) = current.take().or_else(|| Some((left.next()?, 0)))?;
            let matches = table.get(&record.0).map_or(&[][..], Vec::as_slice);
            if index + 1 < matches.len() {
                current = Some((record.clone(), index + 1));
            }
            Some(pair(record.1, matches.get(index).cloned()).map(|value| (record.0, value)))
        });
        return Ok(holding(grant, chunked(joined.flatten())));
    }

    // What was read goes first, so that its memory is free before the left side needs it.
    let read = table
        .into_pairs()
        .flat_map(|(key, values)| values.into_iter().map(move |value| (key.clone(), value)));
    let right = Records::new(holding(grant, chunked(read))).chain(Records::new(right));
    let groups = cogroup(task, right, left.zip(0u64..).map(|((key, value), place)| (key, (place, value))))?;
    let joined = Records::new(groups).flat_map(move |(key, (rights, lefts))| {
        let pairs = itertools::iproduct!(lefts, or_none(rights));
        pairs.filter_map(move |((place, value), other)| Some((place, (key.clone(), pair(value, other)?))))
    });
    in_place_order(task, joined)
}

/// A side of an outer join: each of its values, or one `None` if it has none.
pub fn or_none<T: Clone>(values: Vec<T>) -> impl Iterator<Item = Option<T>> + Clone {
    if values.is_empty() {
        Either::Left(iter::once(None))
    } else {
        Either::Right(values.into_iter().map(Some))
    }
}
