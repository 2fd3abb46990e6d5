use super::narrow::Keys;
use super::{Rdd, Shape};
use crate::record::chunked;
use crate::{Chunks, Data, Records, Result};

/// Keys sampled for each output partition, over all input partitions.
const SAMPLES_PER_PARTITION: usize = 100;

impl<K: Data + Ord, V: Data> Rdd<(K, V)> {
    /// Sorts by key, across partitions; equal keys keep their order. Wrap keys in
    /// [`Reverse`](std::cmp::Reverse) for a falling order.
    ///
    /// As in Spark, this runs a job at once, to choose the partitions' ranges from a sample.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(1)?;
    /// let pairs = spark.parallelize([(3, 'c'), (1, 'a'), (2, 'b')], 2)?;
    /// assert_eq!(pairs.sort_by_key()?.values().collect()?, ['a', 'b', 'c']);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn sort_by_key(&self) -> Result<Self> {
        let bounds = self.range_bounds(self.shuffle_partitions())?;
        let shape = Shape { name: "sort_by_key", partitions: bounds.len() + 1, hash_partitioned: false };
        let ranges =
            self.shuffle(shape, bounds, |bounds, (key, _)| bounds.partition_point(|bound| bound < key));
        Ok(ranges.narrow("sort_by_key", Keys::Changed, (), |_, _, _, chunks| {
            let mut pairs: Vec<_> = Records::new(chunks).collect();
            pairs.sort_by(|(a, _), (b, _)| a.cmp(b));
            Ok(chunked(pairs))
        }))
    }

    /// The greatest key of each partition but the last, chosen so that the partitions are about equal.
    fn range_bounds(&self, partitions: usize) -> Result<Vec<K>> {
        if partitions == 1 {
            return Ok(Vec::new());
        }
        let size = (SAMPLES_PER_PARTITION * partitions).div_ceil(self.num_partitions().max(1));
        let samples =
            self.run_job("sample", self.all_partitions(), size, |size, _, chunks| Ok(sample(chunks, *size)))?;
        let weigh = |(keys, weight): (Vec<K>, usize)| keys.into_iter().map(move |key| (key, weight));
        let mut candidates: Vec<_> = samples.into_iter().flat_map(weigh).collect();
        candidates.sort_by(|(a, _), (b, _)| a.cmp(b));

        let total: usize = candidates.iter().map(|(_, weight)| weight).sum();
        let (mut bounds, mut seen) = (Vec::new(), 0);
        for (key, weight) in candidates {
            seen += weight;
            let is_due = bounds.len() + 1 < partitions && seen * partitions >= total * (bounds.len() + 1);
            if is_due && bounds.last() != Some(&key) {
                bounds.push(key);
            }
        }
        Ok(bounds)
    }
}

/// Evenly spaced keys, from `size` to twice as many, and how many records each stands for.
fn sample<K, V>(chunks: Chunks<(K, V)>, size: usize) -> (Vec<K>, usize) {
    let (mut keys, mut stride) = (Vec::new(), 1);
    for (index, (key, _)) in Records::new(chunks).enumerate() {
        if index & (stride - 1) == 0 {
            keys.push(key);
            if keys.len() == 2 * size {
                keys = keys.into_iter().step_by(2).collect();
                stride *= 2;
            }
        }
    }
    (keys, stride)
}
