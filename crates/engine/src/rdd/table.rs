use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use crate::hash::stable_hash;
use crate::record::chunked;
use crate::{Chunks, Key, Result};

/// The hash table behind aggregations and joins. Its order depends only on its seed and its input, so
/// a task that runs again gives the same sequence.
pub struct Table<K, C> {
    entries: HashTable<(K, C)>,
    /// Differs between operators: filling one table in another's order would crowd its slots.
    seed: u64,
}

impl<K: Key, C: 'static> Table<K, C> {
    /// Folds each key's values into one `C`.
    pub fn build<V>(
        seed: u64,
        chunks: Chunks<(K, V)>,
        create: impl Fn(V) -> C,
        merge: impl Fn(C, V) -> C,
    ) -> Result<Self> {
        let (mut entries, mut hashes) = (HashTable::<(K, C)>::new(), Vec::new());
        for chunk in chunks {
            let chunk = chunk?;
            // With the hashes ready, the processor overlaps the cache misses of several look-ups.
            hashes.clear();
            hashes.extend(chunk.iter().map(|(key, _)| stable_hash(seed, key)));
            for ((key, value), hash) in chunk.into_iter().zip(&hashes) {
                match entries.entry(*hash, |(known, _)| *known == key, |(known, _)| stable_hash(seed, known))
                {
                    Entry::Occupied(entry) => {
                        entry.replace_entry_with(|(key, old)| Some((key, merge(old, value))));
                    }
                    Entry::Vacant(entry) => _ = entry.insert((key, create(value))),
                }
            }
        }
        Ok(Self { entries, seed })
    }

    pub fn get(&self, key: &K) -> Option<&C> {
        self.entries.find(stable_hash(self.seed, key), |(known, _)| known == key).map(|(_, value)| value)
    }

    pub fn into_chunks(self) -> Chunks<(K, C)> {
        chunked(self.entries)
    }
}

impl<K: Key, V: 'static> Table<K, Vec<V>> {
    /// Gathers each key's values, in order.
    pub fn group(seed: u64, chunks: Chunks<(K, V)>) -> Result<Self> {
        let push = |mut values: Vec<V>, value| {
            values.push(value);
            values
        };
        Self::build(seed, chunks, |value| vec![value], push)
    }
}
