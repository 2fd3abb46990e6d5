use super::{Rdd, Shape, recipe};
use crate::record::CHUNK_LEN;
use crate::{Data, Result, SparkContext, TaskContext};

/// An RDD of your own, such as one that reads a database. The value is sent to each executor.
///
/// ```
/// # let spark = firesteel_engine::SparkContext::local(2)?;
/// use firesteel_engine::{Result, Source, TaskContext};
///
/// #[derive(Clone, serde::Serialize, serde::Deserialize)]
/// struct Decades(usize);
///
/// impl Source for Decades {
///     type Record = usize;
///
///     fn partitions(&self) -> usize { self.0 }
///
///     fn compute(&self, partition: usize, _: &TaskContext) -> Result<Box<dyn Iterator<Item = Result<usize>>>> {
///         Ok(Box::new((10 * partition..10 * (partition + 1)).map(Ok)))
///     }
/// }
///
/// assert_eq!(spark.source(Decades(3)).count()?, 30);
/// # Ok::<(), firesteel_engine::Error>(())
/// ```
pub trait Source: Data {
    /// The type of its records.
    type Record: Data;

    /// How many partitions it has.
    fn partitions(&self) -> usize;

    /// Where a partition is best computed, such as beside the shard that it reads. Its task waits
    /// `spark.locality.wait` for such an executor.
    fn preferred_locations(&self, _partition: usize) -> Vec<Place> {
        Vec::new()
    }

    /// Changes whenever the records do, as a snapshot's id does. Without one, no checkpoint that is
    /// computed from this source is resumed.
    fn version(&self) -> Option<String> {
        None
    }

    /// One partition's records. They must be the same, in the same order, each time.
    fn compute(
        &self,
        partition: usize,
        task: &TaskContext,
    ) -> Result<Box<dyn Iterator<Item = Result<Self::Record>>>>;
}

/// Where a task may prefer to run.
///
/// ```
/// let places = vec![firesteel_engine::Place::Host("node-7".into())];
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// The executor whose [`TaskContext::executor_id`] this is.
    Executor(u64),
    /// Any executor on the node of this name, or at this IP address.
    Host(String),
}

impl SparkContext {
    /// The RDD that a [`Source`] describes. That trait has an example.
    pub fn source<S: Source>(&self, source: S) -> Rdd<S::Record> {
        let shape = Shape::new("source", source.partitions());
        let places = (0..shape.partitions).map(|partition| source.preferred_locations(partition)).collect();
        let version = source.version();
        let mut recipe = recipe(Vec::new(), (source, version.clone()), |(source, _), task, partition| {
            let mut records = source.compute(partition, task)?.fuse();
            let mut next = move || {
                Ok(Some(records.by_ref().take(CHUNK_LEN).collect::<Result<Vec<_>>>()?)
                    .filter(|chunk| !chunk.is_empty()))
            };
            Ok(Box::new(std::iter::from_fn(move || next().transpose())))
        });
        recipe.places = places;
        if version.is_none() {
            recipe.compute.doubt = Some("its lineage has a Source with no version");
        }
        Rdd::define(self, shape, recipe)
    }

    /// The numbers of `range` in `partitions` partitions, at least one. No task is sent any of them.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.range(1..5, 2).glom().collect()?, [[1, 2], [3, 4]]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn range(&self, range: std::ops::Range<i64>, partitions: usize) -> Rdd<i64> {
        let partitions = partitions.max(1);
        let recipe = recipe(Vec::new(), (range, partitions), |(range, partitions), _, partition| {
            let len = (i128::from(range.end) - i128::from(range.start)).max(0);
            let edge = |partition: usize| {
                (i128::from(range.start) + len * partition as i128 / *partitions as i128) as i64
            };
            Ok(crate::record::chunked(edge(partition)..edge(partition + 1)))
        });
        Rdd::define(self, Shape::new("range", partitions), recipe)
    }
}
