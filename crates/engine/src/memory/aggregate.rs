//! Folds each key's values into one. Keys come out in the order in which they first went in.

use std::iter;

use super::Grant;
use super::sort::{Runs, holding, sort};
use super::table::Table;
use crate::hash::stable_hash;
use crate::record::{chunked, deferring_error};
use crate::weight::weigh;
use crate::{Chunks, Data, Key, Records, Result, TaskContext};

/// A table, and the memory that it is allowed.
pub struct Aggregation<K, C> {
    pub table: Table<K, C>,
    pub grant: Grant,
    /// At least the weight of the keys and values, supposing that no value was merged away since
    /// they were last weighed.
    at_most: usize,
}

impl<K: Key, C: Data> Aggregation<K, C> {
    /// Takes in `input` until it ends, which gives true, or the memory does.
    pub fn fill<V: Data>(
        task: &TaskContext,
        input: &mut Chunks<(K, V)>,
        create: impl Fn(V) -> C,
        merge: impl Fn(C, V) -> C,
    ) -> Result<(Self, bool)> {
        let mut aggregation = Self { table: Table::default(), grant: task.grant(), at_most: 0 };
        for chunk in input {
            let chunk = chunk?;
            aggregation.at_most += weigh(&chunk);
            aggregation.table.add(chunk, &create, &merge)?;
            if !aggregation.fits() {
                return Ok((aggregation, false));
            }
        }
        Ok((aggregation, true))
    }

    /// Weighing takes a pass over the table, so it is done only on a refusal, and must then find
    /// room enough to last a while.
    fn fits(&mut self) -> bool {
        if self.grant.covers(self.table.overhead() + self.at_most) {
            return true;
        }
        self.at_most = self.table.weight();
        self.grant.covers((self.table.overhead() + self.at_most) * 5 / 4)
    }

    fn into_chunks(self) -> Chunks<(K, C)> {
        holding(self.grant, chunked(self.table.into_pairs()))
    }
}

/// Aggregates as much at a time as fits, so a key may come out more than once. That is enough before a shuffle.
pub fn partially<K: Key, V: Data, C: Data>(
    task: &TaskContext,
    input: Chunks<(K, V)>,
    create: impl Fn(V) -> C + 'static,
    merge: impl Fn(C, V) -> C + 'static,
) -> Chunks<(K, C)> {
    let (task, mut input) = (task.clone(), Some(input));
    let batches = iter::from_fn(move || {
        let filled = Aggregation::fill(&task, input.as_mut()?, &create, &merge);
        input.take_if(|_| !matches!(filled, Ok((_, false))));
        Some(deferring_error(filled.map(|(batch, _)| batch.into_chunks())))
    });
    Box::new(batches.flatten())
}

/// A key's aggregate over part of the input: its hash, the place of its first appearance, and the pair.
type Partial<K, C> = (u64, u64, (K, C));

/// Gives each key once. `combine` joins the aggregates of an earlier and a later part of the input.
pub fn fully<K: Key, V: Data, C: Data>(
    task: &TaskContext,
    mut input: Chunks<(K, V)>,
    create: impl Fn(V) -> C,
    merge: impl Fn(C, V) -> C,
    combine: impl Fn(C, C) -> C + 'static,
) -> Result<Chunks<(K, C)>> {
    let (mut runs, mut places) = (Runs::new(task, |a: &Partial<K, C>, b: &Partial<K, C>| a.0.cmp(&b.0)), 0..);
    loop {
        let (aggregation, is_last) = Aggregation::fill(task, &mut input, &create, &merge)?;
        if is_last && runs.is_empty() {
            return Ok(aggregation.into_chunks());
        }
        let pairs = aggregation.table.into_pairs().zip(&mut places);
        runs.add(pairs.map(|(pair, place)| (stable_hash(0, &pair.0), place, pair)).collect())?;
        if is_last {
            break;
        }
    }
    let mut partials = Records::new(runs.merge()).peekable();
    let combined = iter::from_fn(move || {
        let (hash, place, pair) = partials.next()?;
        // Nearly always one key, but different keys can share a hash.
        let mut keys = vec![(place, pair)];
        while let Some((_, place, (key, later))) = partials.next_if(|next| next.0 == hash) {
            let merged = match keys.iter().position(|(_, (known, _))| *known == key) {
                Some(index) => {
                    let (first, (key, earlier)) = keys.swap_remove(index);
                    (first, (key, combine(earlier, later)))
                }
                None => (place, (key, later)),
            };
            keys.push(merged);
        }
        Some(keys)
    });
    in_place_order(task, combined.flatten())
}

/// Sorts records by the number that each comes with, and drops that.
pub fn in_place_order<T: Data>(
    task: &TaskContext,
    records: impl Iterator<Item = (u64, T)> + 'static,
) -> Result<Chunks<T>> {
    let sorted = sort(task, chunked(records), |a: &(u64, T), b: &(u64, T)| a.0.cmp(&b.0))?;
    Ok(Box::new(sorted.map(|chunk| Ok(chunk?.into_iter().map(|(_, record)| record).collect()))))
}

pub fn push<V>(mut values: Vec<V>, value: V) -> Vec<V> {
    values.push(value);
    values
}

pub fn append<V>(mut earlier: Vec<V>, mut later: Vec<V>) -> Vec<V> {
    earlier.append(&mut later);
    earlier
}
