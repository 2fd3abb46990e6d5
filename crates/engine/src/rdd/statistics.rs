use serde::{Deserialize, Serialize};

use super::Rdd;
use crate::{Error, Result};

/// A summary of numbers, made in one pass. With none, all but the count are NaN.
///
/// ```
/// # let spark = firesteel_engine::SparkContext::local(2)?;
/// let stats = spark.parallelize([1.0, 2.0, 6.0], 2)?.stats()?;
/// assert_eq!((stats.count, stats.mean, stats.min, stats.max, stats.sample_variance()), (3, 3.0, 1.0, 6.0, 7.0));
/// # Ok::<(), firesteel_engine::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stats {
    /// How many numbers there are.
    pub count: u64,
    /// Their mean.
    pub mean: f64,
    /// The least.
    pub min: f64,
    /// The greatest.
    pub max: f64,
    /// The sum of the squares of their distances from the mean.
    squares: f64,
}

impl Stats {
    const NONE: Self = Self { count: 0, mean: f64::NAN, min: f64::NAN, max: f64::NAN, squares: f64::NAN };

    /// The variance, taking the numbers as the whole population.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize([1.0, 3.0], 2)?.stats()?.variance(), 1.0);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn variance(&self) -> f64 {
        self.squares / self.count as f64
    }

    /// The variance of the population that the numbers are a sample of.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize([1.0, 3.0], 2)?.stats()?.sample_variance(), 2.0);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn sample_variance(&self) -> f64 {
        self.squares / (self.count as f64 - 1.0)
    }

    /// Works from the distance between the means, which stays accurate for numbers far from zero.
    fn merge(self, other: Self) -> Self {
        let count = self.count + other.count;
        let (gap, share) = (other.mean - self.mean, other.count as f64 / count as f64);
        let squares = self.squares + other.squares + gap * gap * share * self.count as f64;
        Self {
            count,
            mean: self.mean + gap * share,
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            squares,
        }
    }
}

impl Rdd<f64> {
    /// The count, mean, extremes and variance. [`Stats`] has an example.
    pub fn stats(&self) -> Result<Stats> {
        let each = self.map(|x| Stats { count: 1, mean: x, min: x, max: x, squares: 0.0 });
        Ok(each.reduce(Stats::merge)?.unwrap_or(Stats::NONE))
    }

    /// How many numbers lie between each of the rising `edges` and the next. A bucket has its lower
    /// edge, and the last its upper one too. Other numbers are not counted.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize([0.0, 1.0, 2.0, 9.0], 2)?.histogram(&[0.0, 1.0, 2.0])?, [1, 2]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn histogram(&self, edges: &[f64]) -> Result<Vec<u64>> {
        if edges.len() < 2 || !edges.is_sorted_by(|a, b| a < b) {
            return Err(Error::application("a histogram needs two or more rising edges"));
        }
        let buckets = self.flat_map_with(edges.to_vec(), |edges, x| {
            let (last, inner) = edges.split_last()?;
            inner.partition_point(|edge| *edge <= x).checked_sub(1).filter(|_| x <= *last)
        });
        let count = |mut counts: Vec<u64>, bucket: usize| {
            counts[bucket] += 1;
            counts
        };
        buckets
            .aggregate(vec![0; edges.len() - 1], count, |a, b| a.iter().zip(b).map(|(a, b)| a + b).collect())
    }
}
