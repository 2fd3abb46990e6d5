//! A date counts days from 1970, and a timestamp microseconds. The calendar is Gregorian for all years.

use std::fmt::Write;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use chrono::{Datelike, Months, NaiveDate};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use serde::{Deserialize, Serialize};

use super::number::trim;
use crate::error::invalid;
use crate::{Error, Result};

pub const SECOND: i64 = 1_000_000;
pub const DAY: i64 = 86_400 * SECOND;

/// Java's old names for zones.
const SHORT_NAMES: [(&str, &str); 8] = [
    ("PST", "America/Los_Angeles"),
    ("CST", "America/Chicago"),
    ("AST", "America/Anchorage"),
    ("JST", "Asia/Tokyo"),
    ("IST", "Asia/Kolkata"),
    ("CTT", "Asia/Shanghai"),
    ("ECT", "Europe/Paris"),
    ("AET", "Australia/Sydney"),
];

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Zone {
    pub name: Arc<str>,
    rules: TimeZone,
    /// In microseconds, if it never changes.
    fixed: Option<i64>,
}

impl Zone {
    pub fn utc() -> Self {
        Self { name: "UTC".into(), rules: TimeZone::UTC, fixed: Some(0) }
    }

    /// The machine's zone.
    pub fn system() -> Self {
        TimeZone::system().iana_name().and_then(|name| Self::parse(name).ok()).unwrap_or_else(Self::utc)
    }

    pub fn parse(name: &str) -> Result<Self> {
        let offset = ["UTC", "GMT", "UT", "Z", "Etc/UTC"]
            .iter()
            .find_map(|prefix| name.strip_prefix(prefix))
            .unwrap_or(name);
        let seconds = if offset.is_empty() && !name.is_empty() { Some(0) } else { parse_offset(offset) };
        let rules = match seconds {
            Some(seconds) => Offset::from_seconds(seconds).map(TimeZone::fixed),
            None => TimeZone::get(
                SHORT_NAMES.iter().find(|(short, _)| *short == name).map_or(name, |(_, long)| long),
            ),
        };
        let rules = rules.map_err(|_| {
            invalid!(INVALID_TIMEZONE, "'{name}' is no zone; write a name such as Europe/Paris, or +01:00")
        })?;
        Ok(Self { name: name.into(), rules, fixed: seconds.map(|seconds| i64::from(seconds) * SECOND) })
    }

    /// The rules end in the year 9999, and the calendar repeats every 400 years.
    fn within_rules(micros: i64) -> jiff::Timestamp {
        const CYCLE: i64 = 146_097 * 86_400;
        let second = micros.div_euclid(SECOND);
        let second = if second > 10 * CYCLE { 10 * CYCLE + second % CYCLE } else { second.max(-10 * CYCLE) };
        jiff::Timestamp::from_second(second).unwrap_or_default()
    }

    /// In microseconds.
    #[inline]
    pub fn offset(&self, instant: i64) -> i64 {
        self.fixed.unwrap_or_else(|| {
            i64::from(self.rules.to_offset(Self::within_rules(instant)).seconds()) * SECOND
        })
    }

    /// What the zone's clocks show at an instant.
    #[inline]
    pub fn local(&self, instant: i64) -> i64 {
        instant.saturating_add(self.offset(instant))
    }

    /// When the clocks show this. Around a change, the offset from before it counts.
    pub fn instant(&self, local: i64) -> i64 {
        local.saturating_sub(self.fixed.unwrap_or_else(|| {
            let civil = Offset::UTC.to_datetime(Self::within_rules(local));
            let (AmbiguousOffset::Unambiguous { offset: before }
            | AmbiguousOffset::Gap { before, .. }
            | AmbiguousOffset::Fold { before, .. }) = self.rules.to_ambiguous_timestamp(civil).offset();
            i64::from(before.seconds()) * SECOND
        }))
    }

    /// As [`instant`](Self::instant), but in an hour that repeats it keeps the offset of `origin`.
    pub fn instant_near(&self, local: i64, origin: i64) -> i64 {
        let offset = self.offset(origin);
        Some(local.saturating_sub(offset))
            .filter(|instant| self.offset(*instant) == offset)
            .unwrap_or_else(|| self.instant(local))
    }
}

impl PartialEq for Zone {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Zone {}

impl Hash for Zone {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl From<Zone> for String {
    fn from(zone: Zone) -> Self {
        zone.name.to_string()
    }
}

impl TryFrom<String> for Zone {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        Self::parse(&name)
    }
}

/// The seconds of `+1`, `-0830` or `+01:00`.
fn parse_offset(text: &str) -> Option<i32> {
    let digits = text
        .strip_prefix(['+', '-'])
        .filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b':'))?;
    let parts = match digits.len() {
        4 | 6 if !digits.contains(':') => {
            Vec::from_iter((0..digits.len()).step_by(2).map(|at| &digits[at..at + 2]))
        }
        _ => digits.splitn(3, ':').collect(),
    };
    let seconds = parts
        .iter()
        .zip([3600, 60, 1])
        .map(|(part, unit)| Some(part.parse::<i32>().ok().filter(|part| *part < 60)? * unit));
    seconds
        .sum::<Option<i32>>()
        .filter(|seconds| *seconds <= 18 * 3600)
        .map(|seconds| if text.starts_with('-') { -seconds } else { seconds })
}

#[inline]
pub fn civil(days: i32) -> Result<NaiveDate> {
    NaiveDate::from_epoch_days(days).ok_or_else(overflow)
}

pub fn overflow() -> Error {
    invalid!(DATETIME_OVERFLOW, "a date or a time is out of range")
}

pub fn date_of(year: i64, month: i64, day: i64) -> Option<i32> {
    Some(
        NaiveDate::from_ymd_opt(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?)?
            .to_epoch_days(),
    )
}

/// The date of a local time, and the microseconds since its midnight.
#[inline]
pub fn split(local: i64) -> (i32, i64) {
    (local.div_euclid(DAY) as i32, local.rem_euclid(DAY))
}

pub fn join(date: i32, time: i64) -> Result<i64> {
    i64::from(date).checked_mul(DAY).and_then(|midnight| midnight.checked_add(time)).ok_or_else(overflow)
}

pub fn time_of(hour: i64, minute: i64, second: i64, micros: i64) -> Option<i64> {
    let is_valid = (0..24).contains(&hour) && (0..60).contains(&minute) && (0..60).contains(&second);
    is_valid.then(|| ((hour * 60 + minute) * 60 + second) * SECOND + micros)
}

pub fn add_months(date: i32, months: i64) -> Result<i32> {
    let (date, count) =
        (civil(date)?, Months::new(months.unsigned_abs().try_into().map_err(|_| overflow())?));
    let moved = if months < 0 { date.checked_sub_months(count) } else { date.checked_add_months(count) };
    Ok(moved.ok_or_else(overflow)?.to_epoch_days())
}

/// Takes between `least` and `most` digits from the start of `text`.
#[inline]
pub fn take_number(text: &mut &str, least: usize, most: usize) -> Option<i64> {
    let len = text.bytes().take(most.min(18)).take_while(u8::is_ascii_digit).count();
    let number = text.bytes().take(len).fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'));
    *text = &text[len..];
    (len >= least).then_some(number)
}

#[inline]
pub fn skip(text: &mut &str, prefix: &[char]) -> bool {
    text.strip_prefix(prefix).map(|rest| *text = rest).is_some()
}

/// Takes the digits of a fraction of a second, and gives its microseconds.
pub fn take_fraction(text: &mut &str, most: usize) -> i64 {
    let len = text.bytes().take(most).take_while(u8::is_ascii_digit).count();
    let micros = take_number(&mut &text[..len], 0, 6).unwrap_or(0) * 10i64.pow(6 - len.min(6) as u32);
    *text = &text[len..];
    micros
}

/// Takes `2024`, `2024-3` or `2024-03-09`. Only the last may be followed by anything.
fn take_date(text: &mut &str) -> Option<i32> {
    let sign = if text.starts_with('-') { -1 } else { 1 };
    skip(text, &['-', '+']);
    let year = sign * take_number(text, 4, 7)?;
    let mut part =
        || if text.is_empty() { Some(1) } else { skip(text, &['-']).then(|| take_number(text, 1, 2))? };
    date_of(year, part()?, part()?)
}

pub fn parse_date(text: &str) -> Option<i32> {
    let mut text = trim(text);
    take_date(&mut text).filter(|_| text.is_empty() || text.starts_with([' ', 'T']))
}

/// The local time that the text shows, and its zone if it names one. A time alone is on the date that `today` gives.
pub fn parse_timestamp(text: &str, today: impl FnOnce() -> Option<i32>) -> Option<(i64, Option<Zone>)> {
    let text = &mut trim(text);
    let date = if skip(text, &['T']) || text.bytes().take(3).any(|byte| byte == b':') {
        today()?
    } else {
        let date = take_date(text)?;
        if text.is_empty() {
            return Some((join(date, 0).ok()?, None));
        }
        skip(text, &[' ', 'T']).then_some(date)?
    };
    let hour = take_number(text, 1, 2)?;
    let mut part =
        || if text.is_empty() { Some(0) } else { skip(text, &[':']).then(|| take_number(text, 1, 2))? };
    let (minute, second) = (part()?, part()?);
    let micros = if skip(text, &['.']) { take_fraction(text, usize::MAX) } else { 0 };
    let zone = if text.is_empty() { None } else { Some(Zone::parse(text.trim()).ok()?) };
    Some((join(date, time_of(hour, minute, second, micros)?).ok()?, zone))
}

/// The instant that the text names. With no zone of its own, it is in `zone`.
pub fn parse_instant(text: &str, zone: &Zone) -> Option<i64> {
    let (local, own) = parse_timestamp(text, || Some(split(zone.local(now())).0))?;
    Some(own.as_ref().unwrap_or(zone).instant(local))
}

pub fn now() -> i64 {
    jiff::Timestamp::now().as_microsecond()
}

pub fn write_date(out: &mut String, days: i32) -> Result<()> {
    let date = civil(days)?;
    let sign = match date.year() {
        ..0 => "-",
        10_000.. => "+",
        _ => "",
    };
    let _ = write!(out, "{sign}{:04}-{:02}-{:02}", date.year().abs(), date.month(), date.day());
    Ok(())
}

pub fn write_timestamp(out: &mut String, local: i64) -> Result<()> {
    let (date, time) = split(local);
    write_date(out, date)?;
    let second = time / SECOND;
    let _ = write!(out, " {:02}:{:02}:{:02}", second / 3600, second / 60 % 60, second % 60);
    write_fraction(out, time % SECOND);
    Ok(())
}

/// The point and as many digits as it takes, if any.
pub fn write_fraction(out: &mut String, micros: i64) {
    if micros != 0 {
        out.push_str(format!(".{micros:06}").trim_end_matches('0'));
    }
}
