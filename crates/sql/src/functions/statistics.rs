//! The last steps of aggregates: what is computed from a group's total, or from all its values.

use super::conditions::comparator;
use super::rows::{Input, build, rows};
use super::{Function, kernel, sql};
use crate::Result;
use crate::error::{bad_value, invalid};
use crate::types::MAX_PRECISION;
use crate::values::arrays::{natives, take};
use crate::values::decimal::fit;

pub const FUNCTIONS: &[Function] = &[
    rows!("_checked_sum(D) -> D", |total: i128| fit(total, MAX_PRECISION)
        .ok_or_else(|| bad_value!(ARITHMETIC_OVERFLOW, "a sum has more than 38 digits"))?),
    rows!("_ordered_bits(double) -> bigint", |x: f64| flip(
        if x.is_nan() { f64::NAN } else { x }.to_bits().cast_signed()
    )),
    rows!("_of_ordered_bits(bigint) -> double", |bits: i64| f64::from_bits(flip(bits).cast_unsigned())),
    // The analyser replaces it.
    kernel("_grouping(any...)", |_| {
        Err(invalid!(UNSUPPORTED_GROUPING_EXPRESSION, "grouping needs GROUPING SETS, CUBE or ROLLUP"))
    }),
    kernel("_moment(array<double>, int) -> double", |args| {
        let (lists, order) = (args.lists(0)?, natives::<i32>(&args.arrays[1])[0]);
        let values = natives::<f64>(&lists.elements);
        build(args, |row| Ok(lists.get(row).and_then(|range| standard_moment(&values[range], order))))
    }),
    kernel("_product(array<double>) -> double", |args| {
        let lists = args.lists(0)?;
        let values = natives::<f64>(&lists.elements);
        build(args, |row| {
            Ok(lists.get(row).and_then(|range| values[range].iter().copied().reduce(|a, b| a * b)))
        })
    }),
    kernel("_interpolate(array<double>, double) -> double", |args| {
        let (lists, mut fractions) = (args.lists(0)?, f64::column(args, &mut 1));
        let values = natives::<f64>(&lists.elements);
        build(args, |row| {
            let sorted = &values[lists.get(row).unwrap_or_default()];
            let position = fraction(f64::read(&mut fractions, row)?)? * (sorted.len() as f64 - 1.0);
            let neighbours = sorted.get(position.floor() as usize).zip(sorted.get(position.ceil() as usize));
            let (below, above) = (position.ceil() - position, position - position.floor());
            Ok(neighbours.map(
                |(low, high)| if above == 0.0 || low == high { *low } else { below * low + above * high },
            ))
        })
    }),
    sql("_percentiles(array<double>, double)", "_interpolate($1, $2)"),
    sql(
        "_percentiles(array<double>, array<double>)",
        "if(array_size($1) = 0, null, transform($2, p -> _interpolate($1, p)))",
    ),
    sql("_as_months(double)", "_months(bigint($1))"),
    sql("_as_months(array<double>)", "transform($1, x -> _as_months(x))"),
    sql("_as_micros(double)", "_micros(bigint($1))"),
    sql("_as_micros(array<double>)", "transform($1, x -> _as_micros(x))"),
    kernel("_at_rank(array<T>, double) -> T", |args| {
        let (lists, mut fractions) = (args.lists(0)?, f64::column(args, &mut 1));
        let find = |row| {
            let mut range = lists.get(row).unwrap_or_default();
            let rank = (fraction(f64::read(&mut fractions, row)?)? * range.len() as f64).ceil() as usize;
            Ok(range.nth(rank.saturating_sub(1)))
        };
        take(&lists.elements, (0..args.rows).map(find).collect::<Result<Vec<_>>>()?)
    }),
    kernel("_most_frequent(array<T>) -> T", |args| {
        let lists = args.lists(0)?;
        let compare = comparator(&lists.elements, &lists.elements, &args.call.returns)?;
        let find = |row| {
            Vec::from_iter(lists.get(row)?)
                .chunk_by(|a, b| compare(*a, *b).is_eq())
                .rev()
                .max_by_key(|run| run.len())
                .map(|run| run[0])
        };
        take(&lists.elements, (0..args.rows).map(find))
    }),
];

/// Negative floats count down as their bits count up.
fn flip(bits: i64) -> i64 {
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

fn fraction(value: Option<f64>) -> Result<f64> {
    value
        .filter(|value| (0.0..=1.0).contains(value))
        .ok_or_else(|| invalid!(DATATYPE_MISMATCH, "a percentile is from 0 to 1"))
}

fn standard_moment(values: &[f64], order: i32) -> Option<f64> {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let moment = |order| values.iter().map(|value| (value - mean).powi(order)).sum::<f64>();
    let is_spread = values.iter().any(|value| *value != values[0]) || !mean.is_finite() && count > 0.0;
    is_spread.then(|| count.sqrt().powi(order - 2) * moment(order) / moment(2).powi(order).sqrt())
}
