//! `SparkPi [PARTITIONS]` estimates pi from the area of a quarter circle, in 100,000 strips a partition.

use firesteel_engine::{AppResult, SparkContext};

const STRIPS: usize = 100_000;

pub fn run(spark: &SparkContext, arguments: &[String]) -> AppResult {
    let partitions = match arguments {
        [] => 2,
        [partitions] => super::count(partitions)?,
        _ => return Err("SparkPi takes the argument [PARTITIONS]".into()),
    };
    let width = 1.0 / (partitions * STRIPS) as f64;
    let middles =
        spark.parallelize(0..partitions, partitions)?.flat_map(|part| part * STRIPS..(part + 1) * STRIPS);
    let areas =
        middles.map_with(width, |width, strip| width * (1.0 - ((strip as f64 + 0.5) * width).powi(2)).sqrt());
    println!("Pi is roughly {:.6}", 4.0 * areas.reduce(|a, b| a + b)?.unwrap_or_default());
    Ok(())
}
