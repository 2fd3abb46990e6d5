//! The applications that `mainClass` picks. Each is what a user's own program would be.

mod page_rank;
mod spark_pi;
mod word_count;

use firesteel_api::Example;
use firesteel_engine::{AppResult, SparkContext};

pub fn run(example: Example, spark: &SparkContext, arguments: &[String]) -> AppResult {
    match example {
        Example::WordCount => word_count::run(spark, arguments),
        Example::PageRank => page_rank::run(spark, arguments),
        Example::SparkPi => spark_pi::run(spark, arguments),
    }
}

fn count(text: &str) -> Result<usize, String> {
    text.parse()
        .ok()
        .filter(|count| *count > 0)
        .ok_or_else(|| format!("{text:?} is not a whole number above 0"))
}
