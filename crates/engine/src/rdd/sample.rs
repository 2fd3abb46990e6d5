//! Random samples. The same seed gives the same sample of the same dataset, also when a task runs again.

use std::iter;
use std::ops::Range;

use fastrand::Rng;

use super::Rdd;
use crate::hash::stable_hash;
use crate::{Data, Error, Result};

fn generator(seed: u64, partition: usize) -> Rng {
    Rng::with_seed(stable_hash(seed, &partition))
}

impl<T: Data> Rdd<T> {
    /// Keeps each record with the probability `fraction`.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let kept = spark.parallelize(0..10_000, 2)?.sample(0.1, 42)?.count()?;
    /// assert!((900..1100).contains(&kept));
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn sample(&self, fraction: f64, seed: u64) -> Result<Self> {
        require((0.0..=1.0).contains(&fraction), "a fraction from 0 to 1")?;
        Ok(self.keep_draws_in(0.0..fraction, seed))
    }

    /// Repeats each record a random number of times, which is `mean` on average.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let drawn = spark.parallelize(0..1000, 2)?.sample_with_replacement(2.5, 42)?.count()?;
    /// assert!((2300..2700).contains(&drawn));
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn sample_with_replacement(&self, mean: f64, seed: u64) -> Result<Self> {
        require(mean >= 0.0 && mean.is_finite(), "a mean of 0 or more")?;
        Ok(self.map_partitions_with((mean, seed), |&(mean, seed), partition, records| {
            let mut random = generator(seed, partition);
            // The arrivals of a Poisson process within `mean`.
            let mut times = move || {
                iter::successors(Some(0.0), |time| Some(time - (1.0 - random.f64()).ln()))
                    .skip(1)
                    .take_while(|time| *time < mean)
                    .count()
            };
            records.flat_map(move |record| iter::repeat_n(record, times()))
        }))
    }

    /// Puts each record in exactly one of several datasets, whose sizes are in proportion to `weights`.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let parts = spark.parallelize(0..1000, 2)?.random_split(&[4.0, 1.0], 42)?;
    /// assert_eq!(parts[0].count()? + parts[1].count()?, 1000);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn random_split(&self, weights: &[f64], seed: u64) -> Result<Vec<Self>> {
        let total: f64 = weights.iter().sum();
        require(
            weights.iter().all(|weight| *weight >= 0.0) && total > 0.0 && total.is_finite(),
            "weights of 0 or more, not all 0",
        )?;
        let edge = |index: usize| weights[..index].iter().sum::<f64>() / total;
        Ok((0..weights.len()).map(|index| self.keep_draws_in(edge(index)..edge(index + 1), seed)).collect())
    }

    /// Exactly `count` records, or all if there are fewer, each equally likely and in random order.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize(0..100, 4)?.take_sample(5, 42)?.len(), 5);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn take_sample(&self, count: usize, seed: u64) -> Result<Vec<T>> {
        let drawn = self.map_partitions_with(seed, |seed, partition, records| {
            let mut random = generator(*seed, partition);
            records.map(move |record| (random.u64(..), record))
        });
        Ok(drawn
            .take_ordered_by(count, |a, b| a.0.cmp(&b.0))?
            .into_iter()
            .map(|(_, record)| record)
            .collect())
    }

    fn keep_draws_in(&self, range: Range<f64>, seed: u64) -> Self {
        self.map_partitions_with((range, seed), |(range, seed), partition, records| {
            let (range, mut random) = (range.clone(), generator(*seed, partition));
            records.filter(move |_| range.contains(&random.f64()))
        })
    }
}

fn require(holds: bool, what: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::application(format!("a sample needs {what}"))) }
}
