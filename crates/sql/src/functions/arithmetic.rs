//! The arithmetic operators on numbers. Those on dates and intervals are in `calendar`.

use arrow::array::{Array, ArrayRef, NullBufferBuilder, new_null_array};
use arrow::buffer::NullBuffer;
use arrow::datatypes::{ArrowNativeType, i256};

use super::kernel::{Args, Call, Mode};
use super::rows::each;
use super::{Function, bind, kernel, sql, trying};
use crate::analysis::{Binder, Typed};
use crate::error::bad_value;
use crate::types::coercion::common;
use crate::types::{MAX_PRECISION, Type};
use crate::values::arrays::{natives, of_natives};
use crate::values::decimal::{self, Rounding, fit, power};
use crate::{Error, Result};

/// A kernel over two numbers of one type. `$checked` and `$wrapping` are for integers.
macro_rules! operator {
    ($signature:literal, |$a:ident, $b:ident| $checked:expr, $wrapping:expr, $float:expr, $decimal:expr) => {
        kernel($signature, |args| {
            macro_rules! integers {
                ($type:ty) => {
                    if args.call.mode == Mode::Legacy {
                        zip(args, |$a: $type, $b: $type| $wrapping)
                    } else {
                        zip(args, |$a: $type, $b: $type| $checked)
                    }
                };
            }
            match args.call.args[0] {
                Type::Byte => integers!(i8),
                Type::Short => integers!(i16),
                Type::Int | Type::YearMonth(..) => integers!(i32),
                Type::Float => zip(args, |$a: f32, $b: f32| $float),
                Type::Double => zip(args, |$a: f64, $b: f64| $float),
                Type::Decimal(..) => $decimal(args),
                _ => integers!(i64),
            }
        })
    };
}

pub const FUNCTIONS: &[Function] = &[
    bind("+(any, any)", |binder, args| binary(binder, "_add", args)),
    bind("-(any, any)", |binder, args| binary(binder, "_subtract", args)),
    bind("*(any, any)", |binder, args| binary(binder, "_multiply", args)),
    bind("/(any, any)", |binder, args| binary(binder, "_divide", args)),
    bind("% mod(any, any)", |binder, args| binary(binder, "_remainder", args)),
    bind("pmod(any, any)", |binder, args| binary(binder, "_pmod", args)),
    bind("div(any, any)", |binder, args| binary(binder, "_quotient", args)),
    trying("try_add(any, any)", "+"),
    trying("try_subtract(any, any)", "-"),
    trying("try_multiply(any, any)", "*"),
    trying("try_divide(any, any)", "/"),
    trying("try_mod(any, any)", "%"),
    sql("+ positive(N)", "$1"),
    bind("- negative(N)", |binder, args| match args[0].ty {
        Type::Decimal(..) => {
            binder.kernel("_subtract", vec![binder.expand("0BD", &[])?, args[0].clone()], args[0].ty.clone())
        }
        _ => binder.expand("$1 * _cast_like(-1, $1)", &args),
    }),
    kernel("abs(N) -> N", abs),
    bind("_add_as(any, any, any)", |binder, args| {
        binder.kernel("_add", args[..2].to_vec(), args[2].ty.clone())
    }),
    operator!("_add(N, N)", |a, b| a.checked_add(b), Some(a.wrapping_add(b)), Some(a + b), |args| add(
        args, 1
    )),
    operator!("_subtract(N, N)", |a, b| a.checked_sub(b), Some(a.wrapping_sub(b)), Some(a - b), |args| add(
        args, -1
    )),
    operator!("_multiply(N, N)", |a, b| a.checked_mul(b), Some(a.wrapping_mul(b)), Some(a * b), multiply),
    operator!(
        "_divide(N, N)",
        |a, b| a.checked_div(b),
        (b != 0).then(|| a.wrapping_div(b)),
        (b != 0.0).then_some(a / b),
        divide
    ),
    operator!(
        "_remainder(N, N)",
        |a, b| (b != 0).then(|| a.wrapping_rem(b)),
        (b != 0).then(|| a.wrapping_rem(b)),
        (b != 0.0).then_some(a % b),
        |args| aligned(args, |a, b| a.checked_rem(b))
    ),
    kernel("_whole_quotient(D, D)", |args| {
        let (scales, wraps) = (Scales::of(args), args.call.mode == Mode::Legacy);
        zip(args, |a, b| {
            let (a, b) = scales.align(a, b);
            let quotient = a.checked_div(b)?;
            if wraps { Some(quotient.as_i128() as i64) } else { i64::try_from(quotient.to_i128()?).ok() }
        })
    }),
];

fn binary(binder: &Binder, name: &str, mut args: Vec<Typed>) -> Result<Typed> {
    if args.iter().any(|arg| !arg.ty.is_numeric() && !matches!(arg.ty, Type::String | Type::Null)) {
        return binder.call(&format!("{name}_times"), args);
    }
    let is_ansi = binder.settings().is_ansi;
    for (own, other) in [(0, 1), (1, 0)] {
        args[own] = match (&args[own].ty, &args[other].ty) {
            (Type::String, other) if is_ansi && other.is_integral() => {
                binder.convert(args[own].clone(), &Type::Long)?
            }
            (Type::String, _) | (Type::Null, Type::Null) => {
                binder.convert(args[own].clone(), &Type::Double)?
            }
            (Type::Null, other) => binder.convert(args[own].clone(), other)?,
            _ => binder.narrowed_beside(args[own].clone(), &args[other].ty)?,
        };
    }
    let ty = match common(&args[0].ty, &args[1].ty, is_ansi).unwrap_or(Type::Double) {
        Type::Decimal(..) if let Some((a, b)) = args[0].ty.digits().zip(args[1].ty.digits()) => {
            args = vec![
                binder.convert(args[0].clone(), &Type::Decimal(a.0, a.1))?,
                binder.convert(args[1].clone(), &Type::Decimal(b.0, b.1))?,
            ];
            return match name {
                "_quotient" => binder.kernel("_whole_quotient", args, Type::Long),
                _ => finish(binder, name, args, decimal_result(name, a, b)),
            };
        }
        ty if name == "_quotient" && ty.is_floating() => {
            return Err(binder.mismatch("div", &args, "integers or decimals"));
        }
        _ if name == "_quotient" => Type::Long,
        _ if name == "_divide" => Type::Double,
        ty => ty,
    };
    let args = args.into_iter().map(|arg| binder.convert(arg, &ty)).collect::<Result<_>>()?;
    finish(binder, if name == "_quotient" { "_divide" } else { name }, args, ty)
}

fn finish(binder: &Binder, name: &str, mut args: Vec<Typed>, ty: Type) -> Result<Typed> {
    if name != "_pmod" {
        return binder.kernel(name, args, ty);
    }
    let remainder = binder.kernel("_remainder", args.clone(), ty.clone())?;
    // The usual type of a sum of decimals could lose a digit. The sum is part of the text, so that a random argument is
    // drawn once.
    let of_sum = if let Type::Decimal(_, scale) = ty { Type::Decimal(MAX_PRECISION, scale) } else { ty };
    args[0] = remainder;
    args.push(Typed::null(of_sum));
    binder.leniently().expand("if($1 < 0, _cast_like(_add_as($1, $2, $3) % $2, $1), $1)", &args)
}

fn abs(args: &Args) -> Result<ArrayRef> {
    macro_rules! integers {
        ($type:ty) => {
            each!(|call: &Call, value: $type| match value.overflowing_abs() {
                (_, true) if call.mode != Mode::Legacy => Err(fault(args, false))?,
                (value, _) => value,
            })(args)
        };
    }
    match args.call.returns {
        Type::Byte => integers!(i8),
        Type::Short => integers!(i16),
        Type::Int => integers!(i32),
        Type::Float => each!(|value: f32| value.abs())(args),
        Type::Double => each!(|value: f64| value.abs())(args),
        Type::Decimal(..) => integers!(i128),
        _ => integers!(i64),
    }
}

/// A result of over 38 digits loses those after the point first, down to six.
fn decimal_result(name: &str, (p1, s1): (u8, u8), (p2, s2): (u8, u8)) -> Type {
    let (whole, scale) = match name {
        "_add" | "_subtract" => ((p1 - s1).max(p2 - s2) + 1, s1.max(s2)),
        "_multiply" => (p1 - s1 + p2 - s2 + 1, s1 + s2),
        "_divide" => (p1 - s1 + s2, (s1 + p2 + 1).max(6)),
        _ => ((p1 - s1).min(p2 - s2), s1.max(s2)),
    };
    Type::Decimal((whole + scale).min(MAX_PRECISION), scale.min(MAX_PRECISION.saturating_sub(whole).max(6)))
}

/// Computes every slot with no look at NULLs, so that the loop is simple. Only if one fails is there a second pass.
fn zip<T: ArrowNativeType, R: ArrowNativeType>(
    args: &Args,
    compute: impl Fn(T, T) -> Option<R>,
) -> Result<ArrayRef> {
    let (arrays, returns) = (&args.arrays, &args.call.returns);
    let is_single = |array: &ArrayRef| array.len() != args.rows;
    if arrays.iter().any(|array| is_single(array) && array.is_null(0)) {
        return Ok(new_null_array(&returns.arrow(), args.rows));
    }
    let (left, right, mut has_failed) = (natives::<T>(&arrays[0]), natives::<T>(&arrays[1]), false);
    let mut slot = |a, b| {
        let value = compute(a, b);
        has_failed |= value.is_none();
        value.unwrap_or_default()
    };
    let values: Vec<_> = match (&left[..], &right[..]) {
        (left, &[b]) => left.iter().map(|a| slot(*a, b)).collect(),
        (&[a], right) => right.iter().map(|b| slot(a, *b)).collect(),
        (left, right) => left.iter().zip(right).map(|(a, b)| slot(*a, *b)).collect(),
    };
    let [a, b] = [&arrays[0], &arrays[1]].map(|array| array.nulls().filter(|_| !is_single(array)));
    let nulls = NullBuffer::union(a, b);
    if !has_failed {
        return of_natives(values, nulls, returns);
    }
    let mut valid = NullBufferBuilder::new(args.rows);
    for row in 0..args.rows {
        let (a, b) = (left[row.min(left.len() - 1)], right[row.min(right.len() - 1)]);
        let outcome = nulls
            .as_ref()
            .is_none_or(|nulls| nulls.is_valid(row))
            .then(|| compute(a, b).ok_or_else(|| fault(args, b == T::default())));
        valid.append(args.call.mode.absorb(outcome.transpose())?.is_some());
    }
    of_natives(values, valid.finish(), returns)
}

#[cold]
fn fault(args: &Args, is_by_zero: bool) -> Error {
    let (operation, ty) = (args.call.name.trim_start_matches('_'), args.call.returns.sql());
    match operation {
        "divide" | "whole_quotient" if is_by_zero => {
            bad_value!(DIVIDE_BY_ZERO, "division by zero; try_divide would give NULL")
        }
        "remainder" => bad_value!(REMAINDER_BY_ZERO, "remainder by zero; try_mod would give NULL"),
        _ => bad_value!(ARITHMETIC_OVERFLOW, "the result of {operation} does not fit in {ty}"),
    }
}

#[derive(Clone, Copy)]
struct Scales {
    left: u8,
    right: u8,
    result: u8,
    precision: u8,
}

impl Scales {
    fn of(args: &Args) -> Self {
        let [(_, left), (_, right), (precision, result)] =
            [&args.call.args[0], &args.call.args[1], &args.call.returns]
                .map(|ty| ty.digits().unwrap_or_default());
        Self { left, right, result, precision }
    }

    fn greater(self) -> u8 {
        self.left.max(self.right)
    }

    fn align(self, a: i128, b: i128) -> (i256, i256) {
        let widen = |value, scale| {
            i256::from_i128(value).wrapping_mul(i256::from_i128(power(self.greater() - scale)))
        };
        (widen(a, self.left), widen(b, self.right))
    }

    fn finish(self, value: i256, scale: u8) -> Option<i128> {
        decimal::convert((value, scale.into()), self.precision, self.result)
    }
}

fn aligned(args: &Args, compute: impl Fn(i256, i256) -> Option<i256>) -> Result<ArrayRef> {
    let scales = Scales::of(args);
    zip(args, |a, b| {
        let (a, b) = scales.align(a, b);
        scales.finish(compute(a, b)?, scales.greater())
    })
}

fn add(args: &Args, sign: i128) -> Result<ArrayRef> {
    let scales = Scales::of(args);
    if scales.result != scales.greater() {
        return aligned(args, |a, b| a.checked_add(b * i256::from_i128(sign)));
    }
    let (left, right) = (power(scales.result - scales.left), sign * power(scales.result - scales.right));
    if scales.precision < MAX_PRECISION {
        return zip(args, |a: i128, b| Some(a.wrapping_mul(left).wrapping_add(b.wrapping_mul(right))));
    }
    zip(args, |a: i128, b| {
        let narrow = a.checked_mul(left).zip(b.checked_mul(right)).and_then(|(a, b)| a.checked_add(b));
        let wide = || {
            (i256::from_i128(a) * i256::from_i128(left) + i256::from_i128(b) * i256::from_i128(right))
                .to_i128()
        };
        fit(narrow.or_else(wide)?, MAX_PRECISION)
    })
}

fn multiply(args: &Args) -> Result<ArrayRef> {
    let scales = Scales::of(args);
    let scale = scales.left + scales.right;
    if scales.precision < MAX_PRECISION {
        return zip(args, |a: i128, b| Some(a.wrapping_mul(b)));
    }
    // The product of two such numbers has at most 38 digits.
    let is_small = |value: i128| i64::try_from(value).is_ok();
    zip(args, |a: i128, b| match is_small(a) && is_small(b) {
        true if scale == scales.result => Some(i128::from(a as i64) * i128::from(b as i64)),
        _ => scales.finish(i256::from_i128(a).wrapping_mul(i256::from_i128(b)), scale),
    })
}

fn divide(args: &Args) -> Result<ArrayRef> {
    let scales = Scales::of(args);
    let by = i32::from(scales.result) + i32::from(scales.right) - i32::from(scales.left);
    let (up, down) =
        (decimal::wide_power(by.max(0).unsigned_abs()), decimal::wide_power(by.min(0).unsigned_abs()));
    zip(args, |a: i128, b| {
        let (a, b) = (
            i256::from_i128(a).checked_mul(up?)?,
            i256::from_i128(b).checked_mul(down?).filter(|b| *b != i256::ZERO)?,
        );
        let quotient = match a.to_i128().zip(b.to_i128()) {
            Some((a, b)) => decimal::divide(a, b, Rounding::HalfUp),
            None => decimal::divide(a, b, Rounding::HalfUp).to_i128()?,
        };
        fit(quotient, scales.precision)
    })
}
