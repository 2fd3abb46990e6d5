//! Functions of doubles. Where Spark calls Java's `StrictMath`, `libm` has the same algorithms.

use std::f64::consts::{E, LN_2, PI};

use datafusion_spark::function::math;

use super::rows::rows;
use super::{Function, bind, kernel, sql};
use crate::Result;
use crate::analysis::Typed;
use crate::error::bad_value;
use crate::functions::kernel::{Call, Mode};

pub const FUNCTIONS: &[Function] = &[
    bind("e()", |_, _| Ok(Typed::double(E))),
    bind("pi()", |_, _| Ok(Typed::double(PI))),
    rows!("sqrt(double) -> double", |x: f64| x.sqrt()),
    rows!("cbrt(double) -> double", |x: f64| libm::cbrt(x)),
    rows!("exp(double) -> double", |x: f64| libm::exp(x)),
    rows!("expm1(double) -> double", |x: f64| libm::expm1(x)),
    rows!("pow power(double, double) -> double", |x: f64, y: f64| {
        if x.abs() == 1.0 && !y.is_finite() { f64::NAN } else { libm::pow(x, y) }
    }),
    rows!("ln log(double) -> double", |x: f64| logarithm(x, libm::log)),
    rows!("log(double, double) -> double", |base: f64, x: f64| {
        logarithm(x, libm::log).zip(logarithm(base, libm::log)).map(|(x, base)| x / base)
    }),
    rows!("log2(double) -> double", |x: f64| logarithm(x, |x| libm::log(x) / LN_2)),
    rows!("log10(double) -> double", |x: f64| logarithm(x, f64::log10)),
    rows!("log1p(double) -> double", |x: f64| logarithm(x + 1.0, |_| libm::log1p(x))),
    rows!("hypot(double, double) -> double", |x: f64, y: f64| x.hypot(y)),
    rows!("sin(double) -> double", |x: f64| x.sin()),
    rows!("cos(double) -> double", |x: f64| x.cos()),
    rows!("tan(double) -> double", |x: f64| x.tan()),
    rows!("cot(double) -> double", |x: f64| 1.0 / x.tan()),
    rows!("sec(double) -> double", |x: f64| 1.0 / x.cos()),
    rows!("csc(double) -> double", |x: f64| 1.0 / x.sin()),
    rows!("asin(double) -> double", |x: f64| libm::asin(x)),
    rows!("acos(double) -> double", |x: f64| libm::acos(x)),
    rows!("atan(double) -> double", |x: f64| libm::atan(x)),
    rows!("atan2(double, double) -> double", |y: f64, x: f64| libm::atan2(y + 0.0, x + 0.0)),
    rows!("sinh(double) -> double", |x: f64| x.sinh()),
    rows!("cosh(double) -> double", |x: f64| x.cosh()),
    rows!("tanh(double) -> double", |x: f64| x.tanh()),
    rows!("asinh(double) -> double", |x: f64| if x == f64::NEG_INFINITY {
        x
    } else {
        libm::log(x + (x * x + 1.0).sqrt())
    }),
    rows!("acosh(double) -> double", |x: f64| libm::log(x + (x * x - 1.0).sqrt())),
    rows!("atanh(double) -> double", |x: f64| 0.5 * (libm::log1p(x) - libm::log1p(-x))),
    rows!("degrees(double) -> double", |x: f64| x.to_degrees()),
    rows!("radians(double) -> double", |x: f64| x.to_radians()),
    rows!("rint(double) -> double", |x: f64| x.round_ties_even()),
    rows!("sign signum(double) -> double", |x: f64| if x == 0.0 { x } else { x.signum() }),
    sql("sign signum(interval year to month)", "sign(bigint($1))"),
    sql("sign signum(interval day to second)", "sign(cast($1 as decimal(19, 6)))"),
    rows!("factorial(int) -> bigint", |n: i32| (0..=20)
        .contains(&n)
        .then(|| (1..=i64::from(n)).product::<i64>())),
    kernel("_width_bucket(double, double, double, bigint) -> bigint", |args| {
        args.delegate(&math::width_bucket())
    }),
    sql("width_bucket(double, double, double, bigint)", "_width_bucket($0)"),
    sql(
        "width_bucket(interval year to month, interval year to month, interval year to month, bigint)",
        "_width_bucket(int($1), int($2), int($3), $4)",
    ),
    sql(
        "width_bucket(interval day to second, interval day to second, interval day to second, bigint)",
        "_width_bucket(cast($1 as decimal(19, 6)), cast($2 as decimal(19, 6)), cast($3 as decimal(19, 6)), $4)",
    ),
    rows!("conv(string, int, int) -> string", |call: &Call, digits: &str, from: i32, to: i32| convert(
        digits, from, to, call.mode
    )?),
];

fn logarithm(x: f64, of: impl FnOnce(f64) -> f64) -> Option<f64> {
    (x > 0.0 || x.is_nan()).then(|| of(x))
}

/// The number is unsigned, unless `to` is negative.
fn convert(text: &str, from: i32, to: i32, mode: Mode) -> Result<Option<String>> {
    let (text, base) = (text.trim_matches(' '), u64::from(to.unsigned_abs()));
    if !(2..=36).contains(&from) || !(2..=36).contains(&base) || text.is_empty() {
        return Ok(None);
    }
    let mut digits =
        text.strip_prefix('-').unwrap_or(text).chars().map_while(|digit| digit.to_digit(from.unsigned_abs()));
    let value =
        match digits.try_fold(0u64, |sum, digit| sum.checked_mul(from as u64)?.checked_add(digit.into())) {
            None if mode != Mode::Legacy => {
                return Err(bad_value!(ARITHMETIC_OVERFLOW, "'{text}' has more than 64 bits"));
            }
            value => value.unwrap_or(u64::MAX),
        };
    let (is_negative, is_high) = (text.starts_with('-'), value.cast_signed() < 0);
    let (sign, value) = match to > 0 {
        true if is_negative => ("", if is_high { u64::MAX } else { value.wrapping_neg() }),
        true => ("", value),
        false => (if is_negative || is_high { "-" } else { "" }, value.cast_signed().unsigned_abs()),
    };
    let places = std::iter::successors(Some(value), |rest| Some(rest / base).filter(|rest| *rest > 0));
    let digits = Vec::from_iter(places.filter_map(|rest| char::from_digit((rest % base) as u32, 36)));
    Ok(Some(sign.chars().chain(digits.into_iter().rev()).collect::<String>().to_uppercase()))
}
