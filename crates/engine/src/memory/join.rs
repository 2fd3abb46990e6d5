//! Matches the pairs of two partitions by key.

use std::{iter, vec};

use itertools::Either;
use serde::{Deserialize, Serialize};

use super::aggregate::{self, Aggregation, append, in_place_order, push};
use super::sort::holding;
use super::table::Table;
use crate::record::{CHUNK_LEN, chunked};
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
        Aggregation::fill(task, &mut right, Matches::One, Matches::and)?;
    if fits {
        let mut probe = Probe {
            table,
            left: left()?,
            looked_up: Vec::new().into_iter().zip(Vec::new()),
            unfinished: None,
        };
        return Ok(holding(grant, Box::new(iter::from_fn(move || probe.next_chunk(pair).transpose()))));
    }

    // What was read goes first, so that its memory is free before the left side needs it.
    let read = table
        .into_pairs()
        .flat_map(|(key, matches)| matches.into_vec().into_iter().map(move |value| (key.clone(), value)));
    let right = Records::new(holding(grant, chunked(read))).chain(Records::new(right));
    let groups = cogroup(
        task,
        right,
        Records::new(left()?).zip(0u64..).map(|((key, value), place)| (key, (place, value))),
    )?;
    let joined = Records::new(groups).flat_map(move |(key, (rights, lefts))| {
        let pairs = itertools::iproduct!(lefts, or_none(rights));
        pairs.filter_map(move |((place, value), other)| Some((place, (key.clone(), pair(value, other)?))))
    });
    in_place_order(task, joined)
}

/// A key's values on the right. Most keys have one, which lies in the table itself.
#[derive(Clone, Serialize, Deserialize)]
enum Matches<W> {
    One(W),
    #[allow(clippy::box_collection, reason = "the smaller the table, the more of it stays in the cache")]
    Many(Box<Vec<W>>),
}

impl<W> Matches<W> {
    fn and(self, value: W) -> Self {
        match self {
            Self::One(first) => Self::Many(Box::new(vec![first, value])),
            Self::Many(mut values) => {
                values.push(value);
                Self::Many(values)
            }
        }
    }

    fn into_vec(self) -> Vec<W> {
        match self {
            Self::One(value) => vec![value],
            Self::Many(values) => *values,
        }
    }
}

/// Streams the left side past a table of the right.
struct Probe<K, V, W> {
    table: Table<K, Matches<W>>,
    left: Chunks<(K, V)>,
    /// The rest of a chunk, with each record's entry.
    looked_up: iter::Zip<vec::IntoIter<(K, V)>, vec::IntoIter<Option<u32>>>,
    /// A record with many matches, its entry, and how many of those it has had.
    unfinished: Option<((K, V), u32, usize)>,
}

impl<K: Key, V: Data, W: Data> Probe<K, V, W> {
    fn next_chunk<U>(&mut self, pair: impl Fn(V, Option<W>) -> Option<U>) -> Result<Option<Vec<(K, U)>>> {
        let mut joined = Vec::with_capacity(CHUNK_LEN);
        while joined.len() < CHUNK_LEN {
            if self.unfinished.is_some() {
                self.go_on(&pair, &mut joined);
            } else if let Some(((key, value), entry)) = self.looked_up.next() {
                let only = match entry.and_then(|entry| Some((entry, self.table.value(entry)?))) {
                    Some((entry, Matches::Many(_))) => {
                        self.unfinished = Some(((key, value), entry, 0));
                        continue;
                    }
                    Some((_, Matches::One(only))) => Some(only.clone()),
                    None => None,
                };
                if let Some(paired) = pair(value, only) {
                    joined.push((key, paired));
                }
            } else if let Some(chunk) = self.left.next().transpose()? {
                let entries = self.table.look_up(&chunk);
                self.looked_up = chunk.into_iter().zip(entries);
            } else {
                self.left = Box::new(iter::empty());
                break;
            }
        }
        Ok((!joined.is_empty()).then_some(joined))
    }

    /// Pairs the unfinished record with as many matches as the chunk has room for.
    fn go_on<U>(&mut self, pair: impl Fn(V, Option<W>) -> Option<U>, joined: &mut Vec<(K, U)>) {
        let Some(((key, value), entry, start)) = self.unfinished.take() else { return };
        let Some(Matches::Many(matches)) = self.table.value(entry) else { return };
        let end = matches.len().min(start + CHUNK_LEN - joined.len());
        let paired = matches[start..end].iter().filter_map(|other| pair(value.clone(), Some(other.clone())));
        joined.extend(paired.map(|paired| (key.clone(), paired)));
        self.unfinished = (end < matches.len()).then_some(((key, value), entry, end));
    }
}

/// A side of an outer join: each of its values, or one `None` if it has none.
pub fn or_none<T: Clone>(values: Vec<T>) -> impl Iterator<Item = Option<T>> + Clone {
    if values.is_empty() {
        Either::Left(iter::once(None))
    } else {
        Either::Right(values.into_iter().map(Some))
    }
}
