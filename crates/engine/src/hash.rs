use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Hashes `value` alike in every process and on every platform.
#[inline]
pub(crate) fn stable_hash<T: Hash + ?Sized>(seed: u64, value: &T) -> u64 {
    let mut hasher = StableHasher(seed);
    value.hash(&mut hasher);
    hasher.finish()
}

/// Which of `partitions` holds `key` after a hash shuffle.
#[inline]
pub(crate) fn partition_of<K: Hash>(key: &K, partitions: usize) -> usize {
    ((u128::from(stable_hash(PARTITION_SEED, key)) * partitions as u128) >> 64) as usize
}

/// Has a seed of its own, so that the keys of one partition still spread over a whole table.
#[inline]
pub(crate) fn table_hash<K: Hash>(key: &K) -> u32 {
    (stable_hash(0, key) >> 32) as u32
}

const PARTITION_SEED: u64 = u64::MAX;

struct StableHasher(u64);

/// Multiplies and folds the high half of the product onto the low one.
#[inline]
fn mix(value: u64, factor: u64) -> u64 {
    let product = u128::from(value) * u128::from(factor);
    (product as u64) ^ (product >> 64) as u64
}

/// Integers are hashed by value, so neither byte order nor the width of `usize` shows.
macro_rules! by_value {
    ($($method:ident: $type:ty),*) => {$(
        #[inline]
        fn $method(&mut self, value: $type) {
            self.write_u64(value as u64);
        }
    )*};
}

impl Hasher for StableHasher {
    by_value!(write_u8: u8, write_u16: u16, write_u32: u32, write_usize: usize, write_isize: isize);

    #[inline]
    fn write_u64(&mut self, value: u64) {
        self.0 = mix(self.0 ^ value ^ 0x243f_6a88_85a3_08d3, 0x9e37_79b9_7f4a_7c15);
    }

    #[inline]
    fn write_u128(&mut self, value: u128) {
        self.write_u64(value as u64);
        self.write_u64((value >> 64) as u64);
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0 = xxh3_64_with_seed(bytes, self.0);
    }

    #[inline]
    fn finish(&self) -> u64 {
        mix(self.0, 0xd6e8_feb8_6659_fd93)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn regular_keys_spread_evenly() {
        for stride in [1u64, 2, 1000, 1 << 20, 1 << 40] {
            let mut sizes = [0; 16];
            (0..16_000).for_each(|i| sizes[partition_of(&(i * stride), 16)] += 1);
            assert!(sizes.iter().all(|size| (850..1150).contains(size)), "stride {stride}: {sizes:?}");
        }
    }

    #[test]
    fn the_width_of_an_unsigned_key_does_not_matter() {
        assert_eq!(stable_hash(1, &7usize), stable_hash(1, &7u32));
    }
}
