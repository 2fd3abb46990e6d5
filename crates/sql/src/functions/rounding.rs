//! Rounding to a number of places, which may be negative.

use arrow::array::ArrayRef;

use super::cast::Cast;
use super::kernel::{Args, Call};
use super::rows::{each, rows};
use super::{Function, bind, sql, typed};
use crate::Result;
use crate::analysis::Typed;
use crate::error::bad_value;
use crate::types::{MAX_PRECISION, Type};
use crate::values::arrays::natives;
use crate::values::decimal::{self, Rounding};

pub const FUNCTIONS: &[Function] = &[
    typed("round(N, const int = 0)", rounded_type, |args| round(args, Rounding::HalfUp)),
    typed("bround(N, const int = 0)", rounded_type, |args| round(args, Rounding::HalfEven)),
    rows!("floor(double) -> bigint", |x: f64| x.floor() as i64),
    rows!("ceil ceiling(double) -> bigint", |x: f64| x.ceil() as i64),
    sql("floor ceil ceiling(I)", "bigint($1)"),
    bind("floor(D)", |binder, args| {
        binder.expand(if has_fraction(&args[0]) { "floor($1, 0)" } else { "$1" }, &args)
    }),
    bind("ceil ceiling(D)", |binder, args| {
        binder.expand(if has_fraction(&args[0]) { "ceil($1, 0)" } else { "$1" }, &args)
    }),
    typed("floor(D, const int)", rounded_type, |args| round(args, Rounding::Floor)),
    typed("ceil ceiling(D, const int)", rounded_type, |args| round(args, Rounding::Ceiling)),
    sql("floor(double, const int)", "floor(cast($1 as decimal(30, 15)), $2)"),
    sql("ceil ceiling(double, const int)", "ceil(cast($1 as decimal(30, 15)), $2)"),
];

fn has_fraction(value: &Typed) -> bool {
    matches!(value.ty, Type::Decimal(_, 1..))
}

fn rounded_type(args: &[Typed]) -> Result<Type> {
    let Type::Decimal(precision, scale) = args[0].ty else { return Ok(args[0].ty.clone()) };
    let (whole, places) = (
        precision - scale + 1,
        args[1].as_integer().unwrap_or(0).clamp(-i64::from(MAX_PRECISION), scale.into()),
    );
    Ok(match u8::try_from(places) {
        Ok(places) => Type::bounded_decimal(whole + places, places),
        Err(_) => Type::bounded_decimal(whole.max(places.unsigned_abs() as u8 + 1), 0),
    })
}

fn round(args: &Args, rounding: Rounding) -> Result<ArrayRef> {
    match args.call.args[0] {
        Type::Float => each!(|x: f32, places: i32| float(x.into(), places, rounding) as f32)(args),
        Type::Double => each!(|x: f64, places: i32| float(x, places, rounding))(args),
        Type::Decimal(_, scale) => each!(|call: &Call, value: i128, places: i32| {
            let (precision, _) = call.returns.digits().unwrap_or_default();
            exact(value, scale, places, rounding)
                .and_then(|value| decimal::fit(value, precision))
                .ok_or_else(|| {
                    bad_value!(
                        NUMERIC_VALUE_OUT_OF_RANGE,
                        "the rounded value does not fit in {}",
                        call.returns.sql()
                    )
                    .always()
                })?
        })(args),
        _ => {
            let Call { returns, mode, zone, .. } = args.call;
            let (wide, places) = (&Type::Decimal(MAX_PRECISION, 0), natives::<i32>(&args.arrays[1])[0]);
            let values = Cast { from: returns, to: wide, mode: *mode, zone }.of(&args.array(0)?)?;
            let rounded = Vec::from_iter(
                natives::<i128>(&values).iter().map(|value| exact(*value, 0, places, rounding).unwrap_or(0)),
            );
            let nulls = arrow::buffer::NullBuffer::union(values.nulls(), args.array(1)?.nulls());
            Cast { from: wide, to: returns, mode: *mode, zone }
                .of(&crate::values::arrays::of_natives(rounded, nulls, wide)?)
        }
    }
}

/// The result has as many places as are kept, and none if they are negative.
fn exact(value: i128, scale: u8, places: i32, rounding: Rounding) -> Option<i128> {
    let places = places.clamp(-100, scale.into());
    decimal::shift(decimal::shift(value, places - i32::from(scale), rounding)?, (-places).max(0), rounding)
}

/// What is rounded is the decimal that the float prints as, so 0.285 goes up.
fn float(x: f64, places: i32, rounding: Rounding) -> f64 {
    if let Ok(places @ 0..=15) = u8::try_from(places) {
        let unit = decimal::power(places) as i64 as f64;
        let scaled = x * unit;
        // Far from a half, the error of the product cannot matter.
        if scaled.abs() < 1e12 && (scaled.fract().abs() - 0.5).abs() > 1e-3 {
            return scaled.round() / unit + 0.0;
        }
    }
    match decimal::of_float(x).filter(|(_, scale)| *scale > places) {
        Some((digits, scale)) => decimal::shift_wide(digits, places.saturating_sub(scale), rounding)
            .map_or(x, |kept| decimal::to_double(kept, places)),
        None => x + 0.0,
    }
}
