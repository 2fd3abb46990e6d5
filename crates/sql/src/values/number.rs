//! Integers, floats and booleans as text.

use std::fmt::{Debug, UpperExp, Write};
use std::str::FromStr;

/// As Java does, this removes control characters too.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|letter| letter <= ' ' || letter == '\u{7f}')
}

/// With `drops_fraction`, `4.2` is 4.
pub fn parse_integer(text: &str, drops_fraction: bool) -> Option<i64> {
    text.parse().ok().or_else(|| match trim(text).split_once('.') {
        Some((whole, fraction)) if drops_fraction && fraction.bytes().all(|digit| digit.is_ascii_digit()) => {
            if matches!(whole, "" | "+" | "-") {
                Some(0)
            } else {
                whole.parse().ok()
            }
        }
        _ => trim(text).parse().ok(),
    })
}

pub fn parse_float<T: FromStr>(text: &str) -> Option<T> {
    text.parse().ok().or_else(|| {
        let text = trim(text);
        let bare = text
            .strip_suffix(['d', 'D', 'f', 'F'])
            .filter(|rest| rest.ends_with(|last: char| last.is_ascii_digit() || last == '.'));
        bare.unwrap_or(text).parse().ok()
    })
}

pub fn parse_boolean(text: &str) -> Option<bool> {
    let is_among = |words: [&str; 5]| words.iter().any(|word| trim(text).eq_ignore_ascii_case(word));
    let is_true = is_among(["true", "t", "yes", "y", "1"]);
    (is_true || is_among(["false", "f", "no", "n", "0"])).then_some(is_true)
}

/// As Java prints it: `0.001`, `1.0E7`, `Infinity`.
pub fn write_float<T: Copy + Debug + UpperExp + Into<f64>>(out: &mut String, value: T) {
    let wide: f64 = value.into();
    let _ = if wide.is_infinite() {
        out.write_str(if wide > 0.0 { "Infinity" } else { "-Infinity" })
    } else if wide.is_nan() || wide == 0.0 || (1e-3..1e7).contains(&wide.abs()) {
        write!(out, "{value:?}")
    } else {
        match format!("{value:E}") {
            shortest if shortest.contains('.') => out.write_str(&shortest),
            _ => write!(out, "{value:.1E}"),
        }
    };
}
