use super::Rdd;
use super::narrow::ON_GROUPS;
use crate::memory::sort::sort;
use crate::{Chunks, Data, Portable, RangePartitioner, Records, Result};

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
        Ok(self.partition_by(self.range_partitioner(self.shuffle_partitions())?).sort_within_partitions())
    }

    /// Sorts each partition by key, and moves nothing between them. Equal keys keep their order.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let pairs = spark.parallelize([(9, ()), (8, ()), (2, ()), (1, ())], 2)?;
    /// assert_eq!(pairs.sort_within_partitions().keys().collect()?, [8, 9, 1, 2]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn sort_within_partitions(&self) -> Self {
        self.narrow("sort_by_key", ON_GROUPS, (), |_, task, _, chunks| {
            sort(task, chunks, |a: &(K, V), b: &(K, V)| a.0.cmp(&b.0))
        })
    }

    /// Up to `partitions` ranges of keys that hold about equally many pairs. This runs a job, to sample the keys.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let pairs = spark.range(0..4, 1).key_by(|n| *n);
    /// assert_eq!(pairs.range_partitioner(2)?.0, [1]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn range_partitioner(&self, partitions: usize) -> Result<RangePartitioner<K>> {
        if partitions <= 1 {
            return Ok(RangePartitioner(Vec::new()));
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
        Ok(RangePartitioner(bounds))
    }
}

impl<T: Data> Rdd<T> {
    /// Sorts by what `key` gives, as [`sort_by_key`](Self::sort_by_key) does.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.range(0..3, 2).sort_by(|n| std::cmp::Reverse(*n))?.collect()?, [2, 1, 0]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn sort_by<K: Data + Ord>(&self, key: impl Fn(&T) -> K + Portable) -> Result<Self> {
        Ok(self.key_by(key).sort_by_key()?.values())
    }
}

/// Evenly spaced keys, from `size` to twice as many, and how many records each stands for.
fn sample<K, V>(chunks: Chunks<(K, V)>, size: usize) -> (Vec<K>, usize) {
    let (mut keys, mut stride) = (Vec::new(), 1);
    let mut records = Records::new(chunks);
    let mut next = records.next();
    while let Some((key, _)) = next {
        keys.push(key);
        next = records.nth(stride - 1);
        if keys.len() == 2 * size {
            keys = keys.into_iter().step_by(2).collect();
            stride *= 2;
        }
    }
    (keys, stride)
}
