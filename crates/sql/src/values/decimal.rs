//! A decimal is an integer, and a scale that its type holds.

use std::cmp::Ordering;
use std::fmt::{LowerExp, Write};

use arrow::datatypes::{ArrowNativeTypeOp, i256};

use super::number::trim;
use crate::types::MAX_PRECISION;

/// More digits than these cannot change a rounded value, and would not fit in 256 bits.
const KEPT_DIGITS: usize = 76;

const POWERS: [i128; 39] = {
    let (mut powers, mut exponent) = ([1; 39], 1);
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

#[derive(Clone, Copy, PartialEq)]
pub enum Rounding {
    HalfUp,
    HalfEven,
    Floor,
    Ceiling,
}

#[inline]
pub fn power(exponent: u8) -> i128 {
    POWERS[usize::from(exponent)]
}

pub fn wide_power(exponent: u32) -> Option<i256> {
    POWERS
        .get(exponent as usize)
        .map_or_else(|| i256::from_i128(10).checked_pow(exponent), |power| Some(i256::from_i128(*power)))
}

#[inline]
pub fn fit(value: i128, precision: u8) -> Option<i128> {
    (value.unsigned_abs() < power(precision).cast_unsigned()).then_some(value)
}

/// The divisor must not be zero.
pub fn divide<T: ArrowNativeTypeOp>(dividend: T, divisor: T, rounding: Rounding) -> T {
    let (quotient, remainder) = (dividend.div_wrapping(divisor), dividend.mod_wrapping(divisor));
    let magnitude = |value: T| if value.is_lt(T::ZERO) { value.neg_wrapping() } else { value };
    let is_negative = dividend.is_lt(T::ZERO) != divisor.is_lt(T::ZERO);
    let goes_outward =
        match (rounding, magnitude(remainder).compare(magnitude(divisor).sub_wrapping(magnitude(remainder))))
        {
            _ if remainder.is_zero() => false,
            (Rounding::Floor, _) => is_negative,
            (Rounding::Ceiling, _) => !is_negative,
            (Rounding::HalfEven, Ordering::Equal) => {
                !quotient.mod_wrapping(T::ONE.add_wrapping(T::ONE)).is_zero()
            }
            (_, to_half) => to_half.is_ge(),
        };
    match (goes_outward, is_negative) {
        (false, _) => quotient,
        (true, true) => quotient.sub_wrapping(T::ONE),
        (true, false) => quotient.add_wrapping(T::ONE),
    }
}

/// `value` times ten to the `shift`, unless that is over 128 bits.
#[inline]
pub fn shift(value: i128, shift: i32, rounding: Rounding) -> Option<i128> {
    match POWERS.get(shift.unsigned_abs() as usize) {
        Some(1) => Some(value),
        Some(power) if shift > 0 => value.checked_mul(*power),
        Some(power) => Some(divide(value, *power, rounding)),
        None => shift_wide(i256::from_i128(value), shift, rounding),
    }
}

pub fn shift_wide(value: i256, shift: i32, rounding: Rounding) -> Option<i128> {
    match wide_power(shift.unsigned_abs()) {
        _ if value == i256::ZERO => Some(0),
        power if shift >= 0 => value.checked_mul(power?)?.to_i128(),
        power => divide(value, power.unwrap_or(i256::MAX), rounding).to_i128(),
    }
}

/// The digits of a number such as `-1.5e3` as an integer, and its scale.
pub fn parse(text: &str) -> Option<(i256, i32)> {
    let text = trim(text);
    let (whole, rest) = leading_digits(text.strip_prefix(['-', '+']).unwrap_or(text));
    let (fraction, rest) = rest.strip_prefix('.').map_or(("", rest), leading_digits);
    let exponent: i32 = if rest.is_empty() { 0 } else { rest.strip_prefix(['e', 'E'])?.parse().ok()? };
    let digits = whole.bytes().chain(fraction.bytes()).map(|digit| digit - b'0');
    let (value, dropped) = match whole.len() + fraction.len() {
        0 => return None,
        1..=18 => (i256::from(digits.fold(0, |sum, digit| sum * 10 + i64::from(digit))), 0),
        _ => {
            let mut digits = digits.skip_while(|digit| *digit == 0);
            let kept = digits.by_ref().take(KEPT_DIGITS).map(|digit| i256::from(i64::from(digit)));
            (kept.fold(i256::ZERO, |sum, digit| sum * i256::from(10) + digit), digits.count())
        }
    };
    let scale = i32::try_from(fraction.len() as i64 - dropped as i64 - i64::from(exponent)).ok()?;
    Some((if text.starts_with('-') { -value } else { value }, scale))
}

#[inline]
fn leading_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// A number of that scale, rounded to this precision and scale, if it fits.
pub fn convert((value, from): (i256, i32), precision: u8, scale: u8) -> Option<i128> {
    let by = i32::from(scale).saturating_sub(from);
    fit(
        value.to_i128().map_or_else(
            || shift_wide(value, by, Rounding::HalfUp),
            |value| shift(value, by, Rounding::HalfUp),
        )?,
        precision,
    )
}

/// The value, precision and scale of a literal.
pub fn parse_exactly(text: &str) -> Option<(i128, u8, u8)> {
    let (value, from) = parse(text)?;
    let scale = u8::try_from(from.max(0)).ok().filter(|scale| *scale <= MAX_PRECISION)?;
    let value = convert((value, from), MAX_PRECISION, scale)?;
    Some((value, digits(value).max(scale), scale))
}

pub fn digits(value: i128) -> u8 {
    1 + value.unsigned_abs().checked_ilog10().unwrap_or(0) as u8
}

/// The shortest decimal that reads back as this float.
pub fn of_float(value: impl LowerExp) -> Option<(i256, i32)> {
    parse(&format!("{value:e}"))
}

#[inline]
pub fn to_double(value: i128, scale: i32) -> f64 {
    // Both are then exact, so their quotient is the nearest double.
    if value.unsigned_abs() < 1 << 53 && (0..=18).contains(&scale) {
        return value as i64 as f64 / POWERS[scale as usize] as i64 as f64;
    }
    if scale == 0 {
        return value as f64;
    }
    format!("{value}e{}", -scale).parse().unwrap_or(f64::NAN)
}

pub fn write(out: &mut String, value: i128, scale: u8) {
    let (sign, width) = (if value < 0 { "-" } else { "" }, usize::from(scale) + 1);
    let _ = write!(out, "{sign}{:0width$}", value.unsigned_abs());
    if scale > 0 {
        out.insert(out.len() - usize::from(scale), '.');
    }
}

/// As Java's `BigDecimal` prints it: a tiny value has an exponent.
pub fn write_scientific(out: &mut String, value: i128, scale: u8) {
    match i32::from(digits(value)) - 1 - i32::from(scale) {
        -6.. => write(out, value, scale),
        exponent => {
            write(out, value, digits(value) - 1);
            let _ = write!(out, "E{exponent}");
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn what_is_printed_reads_back(value in 1 - power(38)..power(38), cut in 0u8..38, scale in 0u8..=38) {
            let value = value / power(cut);
            for write in [write, write_scientific] {
                let mut text = String::new();
                write(&mut text, value, scale);
                prop_assert_eq!(parse(&text).and_then(|parsed| convert(parsed, 38, scale)), Some(value));
                prop_assert_eq!(text.parse::<f64>().unwrap(), to_double(value, scale.into()));
            }
        }
    }
}
