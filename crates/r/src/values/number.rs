//! One of R's numbers, and the types that hold it exactly.

use std::fmt;

#[derive(Clone, Copy)]
pub enum Number {
    Whole(i64),
    Double(f64),
}

impl Number {
    pub fn to_double(self) -> Option<f64> {
        match self {
            Self::Whole(whole) => Some(whole as f64).filter(|double| *double as i128 == whole.into()),
            Self::Double(double) => Some(double),
        }
    }

    pub fn to_whole(self) -> Option<i64> {
        match self {
            Self::Whole(whole) => Some(whole),
            Self::Double(double) => {
                Some(double as i64).filter(|whole| *whole as f64 == double && double < -(i64::MIN as f64))
            }
        }
    }

    /// The digits of a decimal that reads back as this number.
    pub fn to_decimal(self, precision: u8, scale: u8) -> Option<i128> {
        let text = self.to_string();
        let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
        let zeros = "0".repeat(usize::from(scale).checked_sub(fraction.len())?);
        [whole, fraction, &zeros]
            .concat()
            .parse()
            .ok()
            .filter(|digits: &i128| digits.unsigned_abs() < 10u128.pow(precision.into()))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole(whole) => whole.fmt(f),
            Self::Double(double) => double.fmt(f),
        }
    }
}

/// A time as Spark takes it from R, cut to microseconds.
pub fn micros(seconds: f64) -> Option<i64> {
    let fraction = ((seconds - seconds.floor()) * 1e9) as i64 / 1000;
    Number::Double(seconds.floor()).to_whole()?.checked_mul(1_000_000)?.checked_add(fraction)
}
