use std::any::Any;
use std::collections::HashMap;
use std::ops::Deref;
use std::panic;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::CURRENT;
use crate::codec::decode;
use crate::executor::Executor;
use crate::ids::{BlockId, RddId};
use crate::lineage::Lease;
use crate::{Data, Error, Result, SparkContext};

/// A value that crosses the network once for each executor, however many tasks and stages use it.
/// It is freed when no handle, and no RDD that captured one, is left.
///
/// ```
/// # let spark = firesteel_engine::SparkContext::local(2)?;
/// let names = spark.broadcast(vec!["zero".to_owned(), "one".to_owned()])?;
/// let named = spark.parallelize([1, 0], 2)?.map_with(names, |names, n: usize| names[n].clone());
/// assert_eq!(named.collect()?, ["one", "zero"]);
/// # Ok::<(), firesteel_engine::Error>(())
/// ```
pub struct Broadcast<T> {
    id: BroadcastId,
    value: Arc<T>,
    _lease: Option<Arc<Lease>>,
}

impl SparkContext {
    /// Makes a [`Broadcast`] of `value`, which may serialise to 1 GiB.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(*spark.broadcast(7)?, 7);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn broadcast<T: Data>(&self, value: T) -> Result<Broadcast<T>> {
        let id = self.next_rdd();
        let (lease, digest) = self.driver().keep(id, [std::slice::from_ref(&value)])?;
        Ok(Broadcast { id: BroadcastId((id, digest)), value: Arc::new(value), _lease: Some(Arc::new(lease)) })
    }
}

impl<T> Deref for Broadcast<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> Clone for Broadcast<T> {
    fn clone(&self) -> Self {
        Self { id: self.id, value: self.value.clone(), _lease: self._lease.clone() }
    }
}

/// All that travels with a closure. The hash of the value puts it in a checkpoint's fingerprint.
/// `codec::probe` knows this type by its name.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct BroadcastId((RddId, u128));

impl<T> Serialize for Broadcast<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.id.serialize(serializer)
    }
}

impl<'de, T: Data> Deserialize<'de> for Broadcast<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let id = BroadcastId::deserialize(deserializer)?;
        let executor = CURRENT.with_borrow(|current| Some(current.as_ref()?.executor.clone()));
        let executor =
            executor.ok_or_else(|| serde::de::Error::custom("only a task can receive a broadcast"))?;
        // The codec would drop an error's text, so this unwinds to the task runner as `Records` does.
        let value = executor
            .broadcasts
            .get(&executor, id.0.0)
            .unwrap_or_else(|error| panic::resume_unwind(Box::new(error)));
        Ok(Self { id, value, _lease: None })
    }
}

/// The broadcasts that an executor has fetched.
#[derive(Default)]
pub struct Broadcasts(Mutex<HashMap<RddId, Arc<Slot>>>);

/// Locked during the fetch.
type Slot = Mutex<Option<Arc<dyn Any + Send + Sync>>>;

impl Broadcasts {
    fn get<T: Data>(&self, executor: &Executor, id: RddId) -> Result<Arc<T>> {
        let slot = self.0.lock().entry(id).or_default().clone();
        let value = match &mut *slot.lock() {
            Some(value) => value.clone(),
            empty => empty
                .insert(Arc::new(decode::<T>(&executor.transport.slice(BlockId { rdd: id, partition: 0 })?)?))
                .clone(),
        };
        value.downcast().map_err(|_| Error::application("a broadcast of another context was captured"))
    }

    pub fn remove(&self, id: RddId) {
        self.0.lock().remove(&id);
    }
}
