//! The application's own metrics.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use prometheus::core::{Collector, Desc};
use prometheus::proto::MetricFamily;
use prometheus::{IntCounterVec, Opts, Registry};

use crate::{Accumulator, Error, Result, SparkContext};

/// Each is a series in Prometheus, so a name made from data would flood it.
const MAX_COUNTERS: usize = 1000;

#[derive(Clone)]
pub struct Counters {
    metric: IntCounterVec,
    by_name: Arc<Mutex<BTreeMap<String, Accumulator<u64>>>>,
}

impl SparkContext {
    /// The [`Accumulator`] that the driver's `/metrics` shows as `firesteel_driver_user_total{name="..."}`.
    /// A name gives the same counter each time. An application may have 1,000. It counts what this attempt does,
    /// so not the work that a resumed checkpoint saves.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// spark.range(0..9, 2).for_each_with(spark.counter("rows")?, |rows, _| rows.add(1))?;
    /// assert_eq!(spark.counter("rows")?.value()?, 9);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn counter(&self, name: &str) -> Result<Accumulator<u64>> {
        let mut counters = self.process().counters.by_name.lock();
        if counters.len() == MAX_COUNTERS && !counters.contains_key(name) {
            return Err(Error::application(format!(
                "cannot make the counter {name:?}: there are {MAX_COUNTERS} already"
            )));
        }
        Ok(counters.entry(name.to_owned()).or_insert_with(|| self.metric()).clone())
    }
}

impl Counters {
    pub fn values(&self) -> BTreeMap<String, i64> {
        let value =
            |counter: &Accumulator<u64>| counter.value().unwrap_or_default().try_into().unwrap_or(i64::MAX);
        self.by_name.lock().iter().map(|(name, counter)| (name.clone(), value(counter))).collect()
    }

    pub fn register(registry: &Registry) -> prometheus::Result<Self> {
        let metric = IntCounterVec::new(
            Opts::new("firesteel_driver_user_total", "The application's own counters."),
            &["name"],
        );
        firesteel_telemetry::register(registry, metric.map(|metric| Self { metric, by_name: Arc::default() }))
    }
}

impl Collector for Counters {
    fn desc(&self) -> Vec<&Desc> {
        self.metric.desc()
    }

    fn collect(&self) -> Vec<MetricFamily> {
        for (name, counter) in &*self.by_name.lock() {
            let series = self.metric.with_label_values(&[name]);
            series.inc_by(counter.value().unwrap_or_default().saturating_sub(series.get()));
        }
        self.metric.collect()
    }
}
