//! Which partition each key lies in. Two datasets with equal partitioners can be joined with no shuffle.

use std::any::{Any, TypeId};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::closure::Shipped;
use crate::codec::encode;
use crate::hash::partition_of;
use crate::lineage::Code;
use crate::{Data, Error, Key, Result};

/// Gives each key a partition. Two partitioners are equal if they have the same type and serialise alike.
///
/// ```
/// # let spark = firesteel_engine::SparkContext::local(2)?;
/// use firesteel_engine::Partitioner;
///
/// #[derive(Clone, serde::Serialize, serde::Deserialize)]
/// struct BySign;
///
/// impl Partitioner<i32> for BySign {
///     fn partitions(&self) -> usize { 2 }
///     fn partition(&self, key: &i32) -> usize { usize::from(*key >= 0) }
/// }
///
/// let pairs = spark.parallelize([(4, 'a'), (-1, 'b')], 1)?.partition_by(BySign);
/// assert_eq!(pairs.values().glom().collect()?, [['b'], ['a']]);
/// # Ok::<(), firesteel_engine::Error>(())
/// ```
pub trait Partitioner<K>: Data {
    /// How many partitions there are: at least one.
    fn partitions(&self) -> usize;

    /// The key's partition, which must be the same in every process.
    fn partition(&self, key: &K) -> usize;
}

/// Spreads keys evenly over this many partitions, by a hash that is the same on every machine.
///
/// ```
/// # let spark = firesteel_engine::SparkContext::local(2)?;
/// let pairs = spark.parallelize([('a', 1)], 1)?.partition_by(firesteel_engine::HashPartitioner(8));
/// assert_eq!(pairs.group_by_key().num_partitions(), 8);
/// # Ok::<(), firesteel_engine::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct HashPartitioner(pub usize);

impl<K: Key> Partitioner<K> for HashPartitioner {
    fn partitions(&self) -> usize {
        self.0.max(1)
    }

    fn partition(&self, key: &K) -> usize {
        partition_of(key, self.0)
    }
}

/// Puts rising ranges of keys in rising partitions. It holds the greatest key of each but the last, in order.
/// [`Rdd::range_partitioner`](crate::Rdd::range_partitioner) makes one from a sample.
///
/// ```
/// # let spark = firesteel_engine::SparkContext::local(2)?;
/// let pairs = spark.parallelize([(25, ()), (10, ())], 1)?.partition_by(firesteel_engine::RangePartitioner(vec![10]));
/// assert_eq!(pairs.keys().glom().collect()?, [[10], [25]]);
/// # Ok::<(), firesteel_engine::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RangePartitioner<K>(pub Vec<K>);

impl<K: Data + Ord> Partitioner<K> for RangePartitioner<K> {
    fn partitions(&self) -> usize {
        self.0.len() + 1
    }

    fn partition(&self, key: &K) -> usize {
        self.0.partition_point(|bound| bound < key)
    }
}

/// A partitioner with its types erased, as the lineage holds it.
#[derive(Clone)]
pub(crate) struct Partitioning(Arc<Erased>);

struct Erased {
    partitions: usize,
    identity: (TypeId, Option<Vec<u8>>),
    router: Code<Box<dyn Any>>,
}

type Route<K> = Box<dyn Fn(&K) -> usize>;

/// What executors route keys with.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Router(Result<Shipped<Box<dyn Any>>, String>);

impl Partitioning {
    pub fn new<K: 'static, P: Partitioner<K>>(partitioner: P) -> Self {
        let (partitions, identity) =
            (partitioner.partitions().max(1), (TypeId::of::<P>(), encode(&partitioner).ok()));
        let router = Code::new(partitioner, |partitioner: P| {
            let route: Route<K> = Box::new(move |key| partitioner.partition(key));
            Box::new(route) as Box<dyn Any>
        });
        Self(Arc::new(Erased { partitions, identity, router }))
    }

    pub fn partitions(&self) -> usize {
        self.0.partitions
    }

    pub fn router(&self) -> Router {
        Router(self.0.router.shipped.clone())
    }
}

impl PartialEq for Partitioning {
    fn eq(&self, other: &Self) -> bool {
        self.0.identity == other.0.identity
    }
}

impl Router {
    pub fn open<K: 'static>(&self) -> Result<Route<K>> {
        let route = self.0.as_ref().map_err(|error| Error::application(&**error))?.open()?;
        route
            .downcast()
            .map(|route| *route)
            .map_err(|_| Error::application("a partitioner met keys of another type"))
    }
}
