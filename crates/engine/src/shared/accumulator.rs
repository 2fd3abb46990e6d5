use std::any::Any;
use std::collections::HashMap;
use std::ops::AddAssign;
use std::sync::{Arc, Weak};

use bytes::Bytes;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize, Serializer};

use super::CURRENT;
use crate::codec::{decode, encode};
use crate::{Data, Error, Result, SparkContext, lineage};

/// A sum that tasks add to and the driver reads.
///
/// Each task counts once: an attempt that fails adds nothing, nor does one that only replaces lost
/// shuffle output. A later job that computes the same records again adds again, unless they are cached.
/// A checkpoint of records that add to one is never resumed; a [`counter`](SparkContext::counter) allows that.
///
/// ```
/// # let spark = firesteel_engine::SparkContext::local(2)?;
/// let skipped = spark.accumulator::<u64>();
/// let numbers = spark.parallelize(["1", "x", "3"].map(String::from), 2)?.flat_map_with(skipped.clone(), |skipped, text| {
///     text.parse::<u8>().inspect_err(|_| skipped.add(1)).ok()
/// });
/// assert_eq!((numbers.count()?, skipped.value()?), (2, 1));
/// # Ok::<(), firesteel_engine::Error>(())
/// ```
#[derive(Clone, Deserialize)]
#[serde(transparent, bound = "")]
pub struct Accumulator<T> {
    id: u64,
    /// Only the driver's handles have it.
    #[serde(skip)]
    total: Option<Arc<Total<T>>>,
}

impl<T> Serialize for Accumulator<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.total.as_ref().is_some_and(|total| !total.is_metric) {
            lineage::forbid_resuming(
                "its lineage adds to an accumulator, which would miss the work that is skipped",
            );
        }
        self.id.serialize(serializer)
    }
}

struct Total<T> {
    /// It counts what this attempt does, and no result depends on it.
    is_metric: bool,
    sum: Mutex<T>,
    /// Adding runs the application's code, so the scheduler's thread only leaves the bytes here.
    arrived: Arc<Arrived>,
}

type Arrived = Mutex<Vec<Bytes>>;

/// What one task added to one accumulator.
#[derive(Serialize, Deserialize)]
pub struct Addition {
    pub accumulator: u64,
    pub value: Bytes,
}

/// Where the driver leaves additions, for each accumulator that still has a handle.
#[derive(Default)]
pub struct Inbox(Mutex<HashMap<u64, Weak<Arrived>>>);

impl Inbox {
    pub fn deliver(&self, addition: Addition) {
        if let Some(arrived) = self.0.lock().get(&addition.accumulator).and_then(Weak::upgrade) {
            arrived.lock().push(addition.value);
        }
    }
}

impl SparkContext {
    /// Makes an [`Accumulator`] that starts at `T`'s default.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.accumulator::<f64>().value()?, 0.0);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn accumulator<T: Data + Default + AddAssign>(&self) -> Accumulator<T> {
        self.new_accumulator(false)
    }

    /// An accumulator for figures about the work itself. Unlike another, it lets a checkpoint skip that work.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let seen = spark.metric::<u64>();
    /// spark.range(0..9, 2).for_each_with(seen.clone(), |seen, _| seen.add(1))?;
    /// assert_eq!(seen.value()?, 9);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn metric<T: Data + Default + AddAssign>(&self) -> Accumulator<T> {
        self.new_accumulator(true)
    }

    fn new_accumulator<T: Default>(&self, is_metric: bool) -> Accumulator<T> {
        let (id, arrived) = (self.next_rdd().0, Arc::default());
        let mut inbox = self.driver().accumulators().0.lock();
        inbox.retain(|_, arrived| arrived.strong_count() > 0);
        inbox.insert(id, Arc::downgrade(&arrived));
        Accumulator { id, total: Some(Arc::new(Total { is_metric, sum: Mutex::default(), arrived })) }
    }
}

impl<T: Data + Default + AddAssign> Accumulator<T> {
    /// Adds to the sum, on the driver or in a task.
    ///
    /// # Panics
    ///
    /// On a thread that a task has started, whose additions could not be counted.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let sum = spark.accumulator::<i32>();
    /// sum.add(2);
    /// spark.parallelize(1..=3, 2)?.for_each_with(sum.clone(), |sum, n| sum.add(n))?;
    /// assert_eq!(sum.value()?, 8);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn add(&self, value: T) {
        if let Some(total) = &self.total {
            return *total.sum.lock() += value;
        }
        let is_counted = CURRENT.with_borrow_mut(|current| {
            let partial = current.as_mut()?.partials.entry(self.id).or_insert_with(|| Box::new(T::default()));
            *(&mut **partial as &mut dyn Any).downcast_mut::<T>()? += value;
            Some(())
        });
        assert!(is_counted.is_some(), "an accumulator can be added to only on its task's own thread");
    }

    /// The sum over the tasks that have succeeded so far. Only the driver can read it.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.accumulator::<u8>().value()?, 0);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn value(&self) -> Result<T> {
        let total = self
            .total
            .as_ref()
            .ok_or_else(|| Error::application("only the driver can read an accumulator"))?;
        let mut sum = total.sum.lock();
        for bytes in std::mem::take(&mut *total.arrived.lock()) {
            *sum += decode(&bytes)?;
        }
        Ok(sum.clone())
    }
}

/// One task's sum so far.
pub(super) trait Partial: Any {
    fn encode(&self) -> Result<Vec<u8>>;
}

impl<T: Data> Partial for T {
    fn encode(&self) -> Result<Vec<u8>> {
        encode(self)
    }
}
