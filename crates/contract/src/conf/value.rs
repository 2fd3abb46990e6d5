use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use crate::{ByteSize, Master};

/// A type that a setting can have.
pub trait Value: Sized {
    /// What the manual calls the type.
    const KIND: &str;

    /// Reads a value, or says what is wrong with the text.
    fn parse(text: &str) -> Result<Self, String>;
}

/// An amount of memory. Unlike in other sizes, a bare number counts mebibytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory(pub ByteSize);

/// A size, of which -1 means that nothing is small enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Threshold(pub Option<ByteSize>);

/// A number from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fraction(pub f64);

macro_rules! values {
    ($($type:ty, $kind:literal, $parse:expr;)*) => {$(
        impl Value for $type {
            const KIND: &str = $kind;

            fn parse(text: &str) -> Result<Self, String> {
                let parse: fn(&str) -> Result<Self, String> = $parse;
                parse(text)
            }
        }
    )*};
}

values! {
    String, "text", |text| Ok(text.to_owned());
    PathBuf, "path", |text| Ok(text.into());
    Vec<String>, "list", |text| {
        Ok(text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect())
    };
    bool, "boolean", |text| text.to_ascii_lowercase().parse().map_err(|_| is_not(text, "true or false"));
    u16, "port", |text| text.parse().map_err(|_| is_not(text, "a port from 0 to 65535"));
    u32, "count", |text| text.parse().map_err(|_| is_not(text, "a whole number"));
    NonZeroU32, "count", |text| text.parse().map_err(|_| is_not(text, "a whole number above 0"));
    NonZeroUsize, "count", |text| text.parse().map_err(|_| is_not(text, "a whole number above 0"));
    f64, "number", |text| number(text, f64::MAX).ok_or_else(|| is_not(text, "a number of 0 or more"));
    Fraction, "fraction", |text| number(text, 1.0).map(Fraction).ok_or_else(|| is_not(text, "a number from 0 to 1"));
    ByteSize, "size", str::parse;
    Memory, "memory", |text| ByteSize::parse_in(text, ByteSize::MIB).map(Memory);
    Threshold, "size or -1", |text| (!text.starts_with('-')).then(|| text.parse()).transpose().map(Threshold);
    Duration, "time", |text| duration(text).ok_or_else(|| is_not(text, "a time; write 500ms, 30s, 5min or 2h"));
    Master, "master", str::parse;
}

impl<T: Value> Value for Option<T> {
    const KIND: &str = T::KIND;

    fn parse(text: &str) -> Result<Self, String> {
        (!text.is_empty()).then(|| T::parse(text)).transpose()
    }
}

fn is_not(text: &str, expected: &str) -> String {
    format!("{text:?} is not {expected}")
}

fn number(text: &str, most: f64) -> Option<f64> {
    text.parse().ok().filter(|number| (0.0..=most).contains(number))
}

/// Spark's notation: a whole number and a unit, which is seconds if left out.
fn duration(text: &str) -> Option<Duration> {
    let (count, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let unit = match unit.trim().to_ascii_lowercase().as_str() {
        "us" => Duration::from_micros(1),
        "ms" => Duration::from_millis(1),
        "" | "s" => Duration::from_secs(1),
        "m" | "min" => Duration::from_mins(1),
        "h" => Duration::from_hours(1),
        "d" => Duration::from_hours(24),
        _ => return None,
    };
    unit.checked_mul(count.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_as_spark_reads_them() {
        for text in ["120", "120s", "2m", "2MIN", "120000ms"] {
            assert_eq!(Duration::parse(text), Ok(Duration::from_secs(120)), "{text}");
        }
        assert!(Duration::parse("1.5h").is_err());
    }
}
