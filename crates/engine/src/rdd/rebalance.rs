//! Cuts a shuffled dataset anew, by what its partitions turned out to hold.

use std::ops::Range;

use firesteel_contract::conf::keys;
use serde::{Deserialize, Serialize};

use super::{Rdd, Shape, recipe};
use crate::ids::ShuffleId;
use crate::record::chunked;
use crate::{Data, Error, Records, Result, shuffle};

/// One partition of the new dataset.
#[derive(Clone, Serialize, Deserialize)]
enum Cut {
    Merged(Range<usize>),
    /// What some of the map tasks gave one partition.
    Split(usize, Range<usize>),
}

impl<T: Data> Rdd<T> {
    /// The same records in the same order, in partitions of about `spark.firesteel.rebalance.partitionBytes`
    /// of shuffle input. This runs the shuffles that the dataset reads, and adds none.
    ///
    /// Tiny neighbours are merged. A large partition is split, even within one key, if every operator since
    /// the shuffle takes one record at a time: maps, filters, and the left side of a join. So put the skewed
    /// side of a join on the left, and rebalance the result.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let visits = spark.range(0..100_000, 8).key_by(|n| if n % 100 == 0 { n + 1 } else { 0 });
    /// let joined = visits.join(&spark.parallelize([(0, 'a')], 1)?);
    /// let sizes = joined.rebalance()?.map_partitions(|_, pairs| [pairs.count()]).collect()?;
    /// assert!(sizes.iter().all(|size| *size < 70_000) && sizes.iter().sum::<usize>() == 99_000);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn rebalance(&self) -> Result<Self> {
        let (shuffles, is_divisible) = (self.node.aligned_shuffles(), self.node.is_divisible());
        if shuffles.is_empty() {
            return Err(Error::application(
                "rebalance needs a dataset that reads a shuffle; use repartition",
            ));
        }
        // The first of the sizes is that of the shuffle that can be split.
        let sizes = self.measure(&shuffles, self.all_partitions().collect(), |by_map| {
            by_map.map(|(_, bytes)| bytes).sum::<u64>()
        })?;
        let each_core = sizes.iter().flatten().sum::<u64>() / self.spark.default_parallelism() as u64;
        let goal = self.spark.conf().get(keys::REBALANCE_BYTES)?.0.min(each_core).max(1);
        // Every piece of a join reads the whole of the other side.
        let piece_bytes = |partition: usize| goal.max(sizes[partition][1..].iter().sum());
        let is_large =
            |partition: &usize| is_divisible && sizes[*partition][0] > piece_bytes(*partition) * 3 / 2;
        let large: Vec<_> = self.all_partitions().filter(is_large).collect();
        let mut by_map =
            self.measure(&shuffles[..1], large, |by_map| by_map.collect::<Vec<_>>())?.into_iter().flatten();

        let (mut cuts, mut filled) = (Vec::new(), 0);
        for partition in self.all_partitions() {
            let bytes: u64 = sizes[partition].iter().sum();
            match cuts.last_mut() {
                _ if is_large(&partition) => {
                    let pieces = split(by_map.next().unwrap_or_default(), piece_bytes(partition));
                    cuts.extend(pieces.map(|maps| Cut::Split(partition, maps)));
                }
                Some(Cut::Merged(partitions)) if filled + bytes <= goal => {
                    (partitions.end, filled) = (partition + 1, filled + bytes);
                }
                _ => {
                    cuts.push(Cut::Merged(partition..partition + 1));
                    filled = bytes;
                }
            }
        }
        Ok(self.recut(cuts))
    }

    /// What `summarize` makes of the sizes of the segments, for each of `partitions` and each shuffle.
    fn measure<R: Data>(
        &self,
        shuffles: &[ShuffleId],
        partitions: Vec<usize>,
        summarize: impl Fn(Records<(usize, u64)>) -> R + crate::Portable,
    ) -> Result<Vec<Vec<R>>> {
        let recipe = recipe(vec![self.one_to_one()], shuffles.to_vec(), move |shuffles, task, partition| {
            let of =
                |shuffle: &ShuffleId| Ok(summarize(Records::new(shuffle::sizes(task, *shuffle, partition)?)));
            Ok(chunked(shuffles.iter().map(of).collect::<Result<Vec<_>>>()?))
        });
        let sizes = Rdd::<R>::define(&self.spark, Shape::new("sizes", self.num_partitions()), recipe);
        sizes.run_tasks("rebalance", partitions, (), |(), _, chunks| Ok(Records::new(chunks).collect()))
    }

    fn recut(&self, cuts: Vec<Cut>) -> Self {
        let shape = Shape::new("rebalance", cuts.len());
        let recipe = recipe(vec![self.whole()], (self.handle(), cuts), |(parent, cuts), task, index| {
            match cuts[index].clone() {
                Cut::Split(partition, maps) => parent.read(&task.only(Some(maps)), partition),
                Cut::Merged(partitions) => Ok(parent.read_each(task, partitions)),
            }
        });
        Self::define(&self.spark, shape, recipe)
    }
}

/// Ranges that cover every map task, each with about `goal` bytes.
fn split(segments: Vec<(usize, u64)>, goal: u64) -> impl Iterator<Item = Range<usize>> {
    let (mut edges, mut filled) = (vec![0], 0);
    for of_map in segments.chunk_by(|a, b| a.0 == b.0) {
        let bytes: u64 = of_map.iter().map(|(_, bytes)| bytes).sum();
        if filled > 0 && filled + bytes / 2 > goal {
            edges.push(of_map[0].0);
            filled = 0;
        }
        filled += bytes;
    }
    edges.push(usize::MAX);
    itertools::Itertools::tuple_windows(edges.into_iter()).map(|(start, end)| start..end)
}
