//! The hash table behind aggregations and joins.
//!
//! A large table misses the processor's cache twice for each look-up, and each branch that is guessed wrong
//! makes it wait for those misses in turn. This one takes a chunk at a time, and first guesses each key's
//! entry in loops with no branches, whose misses overlap.

use std::hint::{black_box, select_unpredictable};

use crate::hash::table_hash;
use crate::weight::weigh;
use crate::{Data, Error, Key, Result};

/// Below this many keys the table stays in the cache, and touching it first would only cost time.
const CACHED_KEYS: usize = 1 << 13;

/// How many slots a guess looks at. About one key in a hundred lies further from its home.
const WINDOW: usize = 4;

/// Keys come out in the order in which they first went in, so a task that runs again gives the same sequence.
pub struct Table<K, C> {
    /// A value is absent only while it is being merged.
    entries: Vec<(K, Option<C>)>,
    /// Probed linearly from the top bits of the hash. Its length is a power of two, and it is at most half full.
    slots: Vec<Slot>,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    hash: u32,
    /// The entry's index plus one, or 0 in a free slot.
    entry: u32,
}

impl<K, C> Default for Table<K, C> {
    fn default() -> Self {
        Self { entries: Vec::new(), slots: vec![Slot::default(); 2] }
    }
}

impl<K: Key, C: Data> Table<K, C> {
    /// Folds each value into its key's `C`.
    pub fn add<V>(
        &mut self,
        chunk: Vec<(K, V)>,
        create: impl Fn(V) -> C,
        merge: impl Fn(C, V) -> C,
    ) -> Result<()> {
        self.reserve(chunk.len())?;
        let guesses = self.guess(&chunk);
        for ((key, value), guess) in chunk.into_iter().zip(guesses) {
            match self.find(guess, &key) {
                Ok(index) => {
                    let combined = &mut self.entries[index].1;
                    *combined = combined.take().map(|old| merge(old, value));
                }
                Err(free) => {
                    self.entries.push((key, Some(create(value))));
                    self.slots[free] = Slot { entry: self.entries.len() as u32, ..guess };
                }
            }
        }
        Ok(())
    }

    /// The memory of the keys and values, found by a pass over all of them.
    pub fn weight(&self) -> usize {
        weigh(&self.entries)
    }

    /// The memory of the slots, and the room for the entries to double into.
    pub fn overhead(&self) -> usize {
        size_of_val(&self.slots[..]) + size_of_val(&self.entries[..])
    }

    /// For each key of a chunk, the index of its entry.
    pub fn look_up<V>(&self, chunk: &[(K, V)]) -> Vec<Option<u32>> {
        let find = |(guess, (key, _)): (Slot, &(K, V))| self.find(guess, key).ok().map(|index| index as u32);
        self.guess(chunk).into_iter().zip(chunk).map(find).collect()
    }

    #[inline]
    pub fn value(&self, index: u32) -> Option<&C> {
        self.entries[index as usize].1.as_ref()
    }

    pub fn into_pairs(self) -> impl Iterator<Item = (K, C)> {
        self.entries.into_iter().filter_map(|(key, combined)| Some((key, combined?)))
    }

    /// Each key's hash, with an entry near its home that has the same. That entry is brought into the cache.
    fn guess<V>(&self, chunk: &[(K, V)]) -> Vec<Slot> {
        let mut guesses: Vec<_> =
            chunk.iter().map(|(key, _)| Slot { hash: table_hash(key), entry: 0 }).collect();
        for guess in &mut guesses {
            if let Some(window) = self.slots[self.home(guess.hash)..].first_chunk::<WINDOW>() {
                // Anything more than a choice, such as `max`, is compiled to branches.
                let pick =
                    |found, slot: &Slot| select_unpredictable(slot.hash == guess.hash, slot.entry, found);
                guess.entry = window.iter().fold(0, pick);
            }
        }
        if self.entries.len() > CACHED_KEYS {
            let touch = |guess: &Slot| {
                usize::from(self.entries[(guess.entry as usize).saturating_sub(1)].1.is_some())
            };
            black_box(guesses.iter().map(touch).sum::<usize>());
        }
        guesses
    }

    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    /// The index of the key's entry, or else of the free slot where it belongs.
    #[inline]
    fn find(&self, Slot { hash, entry }: Slot, key: &K) -> Result<usize, usize> {
        let guessed = (entry as usize).wrapping_sub(1);
        if self.entries.get(guessed).is_some_and(|(known, _)| known == key) {
            return Ok(guessed);
        }
        let mut position = self.home(hash);
        loop {
            let slot = self.slots[position];
            let Some(index) = (slot.entry as usize).checked_sub(1) else { return Err(position) };
            if slot.hash == hash && self.entries[index].0 == *key {
                return Ok(index);
            }
            position = (position + 1) & (self.slots.len() - 1);
        }
    }

    /// Slots lie in the order of their hashes, so growing is one sequential pass that reads no key.
    fn reserve(&mut self, more: usize) -> Result<()> {
        let len = (2 * (self.entries.len() + more)).next_power_of_two();
        if len <= self.slots.len() {
            return Ok(());
        }
        if len as u64 > 1 << 32 {
            return Err(Error::application("a partition has over two billion keys; use more partitions"));
        }
        for slot in std::mem::replace(&mut self.slots, vec![Slot::default(); len]) {
            if slot.entry != 0 {
                let mut position = self.home(slot.hash);
                while self.slots[position].entry != 0 {
                    position = (position + 1) & (len - 1);
                }
                self.slots[position] = slot;
            }
        }
        Ok(())
    }
}
