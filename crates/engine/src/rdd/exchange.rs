//! A shuffle for libraries that plan as they go: its records are whole blocks, its map side runs at once, and
//! only then is it decided how to read it.

use std::iter;
use std::marker::PhantomData;
use std::ops::{AddAssign, Range};
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Rdd, Shape, recipe};
use crate::codec::Block;
use crate::lineage::{Dependency, Shuffle};
use crate::{Result, SparkContext, shuffle};

/// The output of a shuffle's map side, in buckets. What an executor loses of it is computed again.
///
/// ```
/// # let spark = firesteel_engine::SparkContext::local(2)?;
/// use firesteel_engine::{Block, Result, Size, Slice};
///
/// #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
/// struct Page(Vec<u8>);
///
/// impl Block for Page {
///     fn size(&self) -> Size { Size { rows: 1, bytes: self.0.len() as u64 } }
///     fn encode(&self) -> Result<Vec<u8>> { Ok(self.0.clone()) }
///     fn decode(bytes: bytes::Bytes) -> Result<Self> { Ok(Self(bytes.into())) }
/// }
///
/// let exchange = spark.parallelize(0..3, 3)?.map(|n| (n % 2, Page(vec![n as u8; 10]))).exchange(2)?;
/// assert_eq!(exchange.sizes()[0], Size { rows: 2, bytes: 20 });
/// assert_eq!(exchange.read(vec![Slice { buckets: 0..2, maps: 1..2 }]).collect()?, [Page(vec![1; 10])]);
/// # Ok::<(), firesteel_engine::Error>(())
/// ```
#[derive(Clone)]
pub struct Exchange<T> {
    spark: SparkContext,
    shuffle: Arc<Shuffle>,
    sizes: Arc<[Size]>,
    block: PhantomData<fn() -> T>,
}

/// How much a [`Block`] or a bucket holds. [`Exchange`] has an example.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    /// Whatever the block counts.
    pub rows: u64,
    /// In memory.
    pub bytes: u64,
}

/// What some map tasks gave some buckets, in the order of the tasks. [`Exchange`] has an example.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Slice {
    /// The buckets.
    pub buckets: Range<usize>,
    /// The map tasks.
    pub maps: Range<usize>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Sizes(Vec<Size>);

impl<T: Block> Rdd<(usize, T)> {
    /// Computes the blocks now, and keeps each in the bucket that it is paired with. [`Exchange`] has an example.
    pub fn exchange(&self, buckets: usize) -> Result<Exchange<T>> {
        let total = self.spark.metric::<Sizes>();
        let shuffle = self.map_side((buckets, total.clone()), |(buckets, total), task, id, blocks| {
            shuffle::write_blocks(task, id, *buckets, blocks).map(|sizes| total.add(Sizes(sizes)))
        });
        let exchange =
            Exchange { spark: self.spark.clone(), shuffle, sizes: Arc::default(), block: PhantomData };
        let nothing = exchange.read(vec![Slice { buckets: 0..0, maps: 0..0 }]);
        nothing.run_job("exchange", [0], (), |(), _, _| Ok(()))?;
        let mut sizes = total.value()?.0;
        sizes.resize(buckets, Size::default());
        Ok(Exchange { sizes: sizes.into(), ..exchange })
    }
}

impl<T: Block> Exchange<T> {
    /// What each bucket holds.
    pub fn sizes(&self) -> &[Size] {
        &self.sizes
    }

    /// How many map tasks wrote it.
    pub fn maps(&self) -> usize {
        self.shuffle.parent.partitions
    }

    /// A dataset with a partition for each slice.
    pub fn read(&self, slices: Vec<Slice>) -> Rdd<T> {
        let shape = Shape::new("exchange", slices.len());
        let dependencies =
            Vec::from_iter((self.maps() > 0).then(|| Dependency::Shuffle(self.shuffle.clone())));
        let recipe = recipe(dependencies, (self.shuffle.id, slices), |(id, slices), task, partition| {
            let Slice { buckets, maps } = slices[partition].clone();
            if maps.is_empty() {
                return Ok(Box::new(iter::empty()));
            }
            shuffle::read_blocks::<T>(&task.only(Some(maps)), *id, buckets)
        });
        Rdd::define(&self.spark, shape, recipe)
    }
}

impl AddAssign for Size {
    fn add_assign(&mut self, other: Self) {
        self.rows += other.rows;
        self.bytes += other.bytes;
    }
}

impl iter::Sum for Size {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        let mut total = Self::default();
        sizes.for_each(|size| total += size);
        total
    }
}

impl AddAssign for Sizes {
    fn add_assign(&mut self, other: Self) {
        let pairs = self.0.iter().copied().zip_longest(other.0);
        self.0 = pairs.map(|pair| pair.reduce(|a, b| [a, b].into_iter().sum())).collect();
    }
}
