//! The keys of one side of a join, in few enough bytes to send to the scans of the other.

use arrow::array::{Array, ArrayRef, BooleanArray};
use arrow::buffer::BooleanBuffer;
use arrow::datatypes::DataType;
use bytes::Bytes;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::shuffle::hashes;
use crate::Result;
use crate::values::arrays::natives;

/// A bit for each integer from the least to the greatest is exact, and is used up to this many for each key.
const DENSE_BITS_PER_KEY: u64 = 256;
const SMALL_BITS: u64 = 1 << 23;
const MAX_BITS: u64 = 1 << 27;

/// It holds every key that it was made of, and perhaps a few more.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KeySet {
    /// The least and the greatest, if they are integers or dates.
    pub bounds: Option<(i64, i64)>,
    /// About how many differ.
    pub distinct: u64,
    is_dense: bool,
    bits: Bytes,
}

fn is_integer(ty: &DataType) -> bool {
    ty.is_integer() || *ty == DataType::Date32
}

/// Evaluates `$visit` with a number for each key. An integer is its own, so that a set holds for one of any width.
macro_rules! with_numbers {
    ($keys:expr, |$numbers:ident, $number:ident| $visit:expr) => {
        match $keys.data_type() {
            DataType::Int32 | DataType::Date32 => {
                let ($numbers, $number) = (natives::<i32>($keys), |key: i32| i64::from(key));
                $visit
            }
            ty if ty.is_integer() => {
                let ($numbers, $number) =
                    (natives::<i64>(&arrow::compute::cast($keys, &DataType::Int64)?), |key: i64| key);
                $visit
            }
            _ => {
                let ($numbers, $number) =
                    (hashes(std::slice::from_ref($keys), $keys.len())?, u64::cast_signed);
                $visit
            }
        }
    };
}

impl KeySet {
    pub fn new(arrays: impl Iterator<Item = Result<ArrayRef>>) -> Result<Self> {
        let (mut keys, mut are_integers) = (Vec::new(), true);
        for array in arrays {
            let array = &array?;
            are_integers = is_integer(array.data_type());
            with_numbers!(array, |numbers, number| match array.logical_nulls() {
                Some(nulls) => keys.extend(nulls.valid_indices().map(|row| number(numbers[row]))),
                None => keys.extend(numbers.iter().copied().map(number)),
            });
        }
        let bounds = are_integers.then(|| keys.iter().copied().minmax().into_option().unwrap_or((0, -1)));
        let affordable = (DENSE_BITS_PER_KEY * keys.len() as u64).clamp(SMALL_BITS, MAX_BITS);
        let span = bounds.map(|(least, greatest)| greatest.abs_diff(least)).filter(|span| *span < affordable);
        let words = span.map_or((keys.len() / 4).next_power_of_two(), |span| span as usize / 64 + 1);
        let (mut set, mut bits) =
            (Self { bounds, distinct: 0, is_dense: span.is_some(), bits: Bytes::new() }, vec![0u64; words]);
        for key in keys {
            let (word, mask) = set.place(key, words);
            set.distinct += u64::from(bits[word] & mask != mask);
            bits[word] |= mask;
        }
        Ok(Self { bits: bits.into_iter().flat_map(u64::to_le_bytes).collect(), ..set })
    }

    /// A key's word, and its bits there. Unless the set is dense, it is a Bloom filter that touches one word.
    #[inline(always)]
    fn place(&self, key: i64, words: usize) -> (usize, u64) {
        if self.is_dense {
            let offset = key.wrapping_sub(self.bounds.map_or(0, |(least, _)| least)).cast_unsigned();
            return ((offset / 64) as usize, 1 << (offset % 64));
        }
        let product = u128::from(key.cast_unsigned()) * 0x9e37_79b9_7f4a_7c15;
        let hash = (product >> 64) as u64 ^ product as u64;
        (
            (hash >> 18) as usize & (words - 1),
            1 << (hash % 64) | 1 << ((hash >> 6) % 64) | 1 << ((hash >> 12) % 64),
        )
    }

    /// Which keys it may hold.
    pub fn test(&self, keys: &ArrayRef) -> Result<BooleanArray> {
        let (words, _) = self.bits.as_chunks::<8>();
        let holds = |key| {
            let (word, mask) = self.place(key, words.len());
            words.get(word).is_some_and(|word| u64::from_le_bytes(*word) & mask == mask)
        };
        let found = with_numbers!(keys, |numbers, number| BooleanBuffer::collect_bool(
            numbers.len(),
            |row| holds(number(numbers[row]))
        ));
        Ok(BooleanArray::new(found, keys.logical_nulls()))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow::array::Int64Array;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn it_holds_all_its_keys_and_few_others(keys: Vec<i64>, others: Vec<i64>, shift in prop_oneof![Just(0), Just(50)]) {
            let array = |keys: &[i64]| Arc::new(Int64Array::from_iter_values(keys.iter().map(|key| key >> shift))) as ArrayRef;
            let set = KeySet::new([Ok(array(&keys))].into_iter()).unwrap();
            prop_assert_eq!(set.test(&array(&keys)).unwrap().true_count(), keys.len());
            prop_assert!(set.test(&array(&others)).unwrap().true_count() <= 2 + others.len() / 8);
        }
    }
}
