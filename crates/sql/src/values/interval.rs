//! Intervals as text. One of years and months counts months, and one of days and times counts microseconds.

use std::fmt::Write;

use arrow::datatypes::IntervalMonthDayNano;
use datafusion_common::ScalarValue;
use itertools::Itertools;

use super::decimal;
use super::time::{DAY, SECOND, skip, take_fraction, take_number, write_fraction};
use crate::error::{bad_value, invalid};
use crate::types::{Type, Unit};
use crate::{Error, Result};

/// What is written before each unit, unless it comes first.
const SEPARATORS: [char; 6] = [' ', '-', ' ', ' ', ':', ':'];

/// A sum of quantities, such as `1 day 2 hours`.
#[derive(Default)]
pub struct Quantities {
    months: i128,
    days: i128,
    micros: i128,
    units: Vec<Unit>,
}

/// The unit that a word counts as, and how many months, days or microseconds one is.
fn unit(word: &str) -> Option<(Unit, i64)> {
    let word = word.to_lowercase();
    Some(match word.strip_suffix('s').unwrap_or(&word) {
        "week" => (Unit::Day, 7),
        "day" => (Unit::Day, 1),
        "millisecond" => (Unit::Second, 1000),
        "microsecond" => (Unit::Second, 1),
        word => Unit::ALL.into_iter().find(|unit| unit.name() == word).map(|unit| (unit, unit.length()))?,
    })
}

pub fn is_unit(word: &str) -> bool {
    unit(word).is_some()
}

pub fn overflow() -> Error {
    invalid!(INTERVAL_ARITHMETIC_OVERFLOW, "an interval is out of range")
}

pub fn parse_units(text: &str) -> Result<Quantities> {
    let read = || {
        let mut sum = Quantities::default();
        let mut words = text.split_whitespace().skip_while(|word| word.eq_ignore_ascii_case("interval"));
        while let Some(quantity) = words.next() {
            let (quantity, (unit, length)) = (decimal::parse(quantity)?, unit(words.next()?)?);
            let amount = match length {
                SECOND => decimal::convert(quantity, 30, 6)?,
                _ => decimal::convert(quantity, 20, 0).filter(|_| quantity.1 <= 0)? * i128::from(length),
            };
            *match unit {
                Unit::Year | Unit::Month => &mut sum.months,
                Unit::Day => &mut sum.days,
                _ => &mut sum.micros,
            } += amount;
            sum.units.push(unit);
        }
        Some(sum).filter(|sum| !sum.units.is_empty())
    };
    read().ok_or_else(|| {
        bad_value!(INVALID_INTERVAL_FORMAT, "'{text}' is no interval; write one such as '1 day 2 hours'")
    })
}

impl Quantities {
    pub fn ansi(self) -> Result<(i64, Type)> {
        let ty = self.units.iter().minmax().into_option().and_then(|(first, last)| first.to(*last));
        let ty = ty.ok_or_else(|| {
            invalid!(INVALID_INTERVAL_FORMAT, "an interval cannot mix years or months with days or times")
        })?;
        Ok((
            (self.months + self.days * i128::from(DAY) + self.micros).try_into().map_err(|_| overflow())?,
            ty,
        ))
    }

    pub fn calendar(self) -> Result<IntervalMonthDayNano> {
        calendar(self.months, self.days, self.micros).ok_or_else(overflow)
    }
}

pub fn calendar(months: i128, days: i128, micros: i128) -> Option<IntervalMonthDayNano> {
    Some(IntervalMonthDayNano::new(
        months.try_into().ok()?,
        days.try_into().ok()?,
        micros.checked_mul(1000)?.try_into().ok()?,
    ))
}

fn units(ty: &Type) -> &'static [Unit] {
    let (Type::YearMonth(first, last) | Type::DayTime(first, last)) = ty else { return &[] };
    &Unit::ALL[*first as usize..=*last as usize]
}

/// The length of the last unit that a type is written in. Seconds have fractions.
pub fn precision(ty: &Type) -> i64 {
    units(ty).last().filter(|last| **last != Unit::Second).map_or(1, |last| last.length())
}

/// Reads `1-2` or `-1 02:03:04.5`, as the type says, or what [`write`] writes.
pub fn parse_fields(text: &str, ty: &Type) -> Option<i64> {
    let text = &mut text
        .split('\'')
        .nth(1)
        .filter(|_| text.to_uppercase().ends_with(&ty.sql()[9..]))
        .unwrap_or(text)
        .trim();
    let sign = if text.starts_with('-') { -1 } else { 1 };
    skip(text, &['-', '+']);
    let (mut sum, mut limit) = (0i128, None);
    for unit in units(ty) {
        let has_separator = limit.is_none() || skip(text, &[SEPARATORS[*unit as usize]]);
        let amount =
            i128::from(take_number(text, 1, 18).filter(|_| has_separator)?) * i128::from(unit.length());
        sum +=
            limit.replace(i128::from(unit.length())).is_none_or(|limit| amount < limit).then_some(amount)?;
    }
    if units(ty).ends_with(&[Unit::Second]) && skip(text, &['.']) {
        sum += i128::from(take_fraction(text, 9));
    }
    (sign * sum).try_into().ok().filter(|_| text.is_empty())
}

pub fn scalar(value: i64, ty: &Type) -> Result<ScalarValue> {
    Ok(match ty {
        Type::YearMonth(..) => {
            ScalarValue::IntervalYearMonth(Some(value.try_into().map_err(|_| overflow())?))
        }
        _ => ScalarValue::DurationMicrosecond(Some(value)),
    })
}

/// Such as `INTERVAL '1 02:03' DAY TO MINUTE`.
pub fn write(out: &mut String, value: i64, ty: &Type) {
    out.push_str(if value < 0 { "INTERVAL '-" } else { "INTERVAL '" });
    let mut rest = value.unsigned_abs();
    for (index, unit) in units(ty).iter().enumerate() {
        out.extend((index > 0).then_some(SEPARATORS[*unit as usize]));
        let (width, length) = (if *unit >= Unit::Hour { 2 } else { 1 }, unit.length().cast_unsigned());
        let _ = write!(out, "{:0width$}", rest / length);
        rest %= length;
        if *unit == Unit::Second {
            write_fraction(out, rest.cast_signed());
        }
    }
    let _ = write!(out, "' {}", &ty.sql()["INTERVAL ".len()..]);
}

/// Such as `1 years 2 days 3.5 seconds`.
pub fn write_calendar(out: &mut String, value: IntervalMonthDayNano) {
    let (months, micros) = (i64::from(value.months), value.nanoseconds / 1000);
    let whole =
        [months / 12, months % 12, value.days.into(), micros / (3600 * SECOND), micros / (60 * SECOND) % 60];
    let named = whole.into_iter().zip(Unit::ALL).filter(|(count, _)| *count != 0);
    let mut parts = Vec::from_iter(named.map(|(count, unit)| format!("{count} {}s", unit.name())));
    let rest = micros % (60 * SECOND);
    if rest != 0 || parts.is_empty() {
        let mut seconds = format!("{}{}", if rest < 0 { "-" } else { "" }, rest.abs() / SECOND);
        write_fraction(&mut seconds, rest.abs() % SECOND);
        parts.push(seconds + " seconds");
    }
    out.push_str(&parts.join(" "));
}
