//! Random rows. With a seed, and the same rows in the same partitions, Spark picks the same, except with replacement.

use super::{Column, DataFrame, call, col, lambda, lit, when};
use crate::{Error, Result, Type};

/// Each draw is compared with about this many thresholds.
const MAX_MEAN_COPIES: f64 = 1000.0;

impl DataFrame {
    /// Keeps each row with this probability.
    pub fn sample(&self, fraction: f64, seed: Option<i64>) -> Result<Self> {
        self.derive(|binder, input| binder.sample(input, fraction, seed))
    }

    /// Gives each row a number of times, which has a Poisson distribution with this mean.
    pub fn sample_with_replacement(&self, mean: f64, seed: Option<i64>) -> Result<Self> {
        if !(0.0..=MAX_MEAN_COPIES).contains(&mean) {
            return Err(Error::other(format!(
                "a row is drawn from 0 to {MAX_MEAN_COPIES} times on average, and not {mean}"
            )));
        }
        // For each count, the chance of no more than that. Logarithms keep the first terms from vanishing.
        let chances =
            (1..(20.0 + mean + 10.0 * mean.sqrt()) as u32).scan((-mean, 0.0), |(log, total), next| {
                *total += log.exp();
                *log += (mean / f64::from(next)).ln();
                Some(lit(*total))
            });
        let (drawn, draw) = self.with_draw(seed)?;
        let copies = call("filter", [call("array", chances), lambda(["chance"], col("chance").le(draw))]);
        let repeated = drawn.select(self.columns().into_iter().chain([call("explode", [copies])]))?;
        repeated.select(self.columns())
    }

    /// Keeps each row with the probability that its key has, or else 0.
    pub fn sample_by(&self, key: Column, fractions: Vec<(Column, f64)>, seed: Option<i64>) -> Result<Self> {
        if let Some((_, fraction)) = fractions.iter().find(|(_, fraction)| !(0.0..=1.0).contains(fraction)) {
            return Err(Error::other(format!("a sample is a fraction from 0 to 1, and not {fraction}")));
        }
        let cases =
            fractions.into_iter().map(|(value, fraction)| (key.clone().eq_null_safe(value), lit(fraction)));
        self.filter(
            call("rand", seed.map(lit))
                .lt(when([(lit(false), lit(0.0))].into_iter().chain(cases), Some(lit(0.0)))),
        )
    }

    /// Puts each row in one of several DataFrames, with chances in the proportion of the weights.
    pub fn random_split(&self, weights: &[f64], seed: Option<i64>) -> Result<Vec<Self>> {
        let total: f64 = weights.iter().sum();
        if !(total.is_finite() && total > 0.0) || weights.iter().any(|weight| *weight < 0.0) {
            return Err(Error::other("weights cannot be negative, and one must be above 0"));
        }
        // Each part draws for itself, so all must meet the rows in one order.
        let has_order =
            |(_, field): &(Column, crate::Field)| !field.ty.holds(&|ty| matches!(ty, Type::Map(..)));
        let keys = self.columns().into_iter().zip(self.schema()).filter(has_order).map(|(key, _)| key);
        let ((drawn, draw), mut end) = (self.sort_within_partitions(keys)?.with_draw(seed)?, 0.0);
        let part = |weight: &f64| {
            let start = end;
            end += weight / total;
            drawn.filter(draw.clone().ge(lit(start)) & draw.clone().lt(lit(end)))?.select(self.columns())
        };
        weights.iter().map(part).collect()
    }

    /// Adds a number from 0 to 1 to each row, and returns its column too.
    fn with_draw(&self, seed: Option<i64>) -> Result<(Self, Column)> {
        let drawn = self.select([col("*"), call("rand", seed.map(lit))])?;
        let draw = drawn.columns().remove(self.schema().len());
        Ok((drawn, draw))
    }
}
