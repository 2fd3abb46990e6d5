//! Timestamps.

use std::rc::Rc;

use super::rows::{Here, Reading, rows};
use super::{Function, bind, dates, sql, trying};
use crate::analysis::{Binder, Typed};
use crate::error::{bad_value, invalid};
use crate::types::Type;
use crate::values::pattern::Pattern;
use crate::values::time::{self, DAY, SECOND, Zone, overflow};
use crate::{Error, Result};

/// The names of a field, and what it is of a date or a timestamp, of days and times, and of years and months.
const FIELDS: [(&str, [&str; 3]); 12] = [
    ("year y years yr yrs", ["year($1)", "", "int(cast($1 as interval year))"]),
    ("yearofweek", ["_year_of_week($1)", "", ""]),
    ("quarter qtr", ["quarter($1)", "", ""]),
    ("month mon mons months", ["month($1)", "", "tinyint(int(cast($1 as interval month)) % 12)"]),
    ("week w weeks", ["weekofyear($1)", "", ""]),
    ("day d days", ["day($1)", "int(cast($1 as interval day))", ""]),
    ("dayofweek dow", ["dayofweek($1)", "", ""]),
    ("dayofweek_iso dow_iso", ["weekday($1) + 1", "", ""]),
    ("doy", ["dayofyear($1)", "", ""]),
    ("hour h hours hr hrs", ["hour($1)", "tinyint(bigint(cast($1 as interval hour)) % 24)", ""]),
    ("minute m min mins minutes", ["minute($1)", "tinyint(bigint(cast($1 as interval minute)) % 60)", ""]),
    (
        "second s sec seconds secs",
        [
            "_seconds($1)",
            "cast(cast(cast($1 as interval second) as decimal(19, 6)) % 60 as decimal(8, 6))",
            "",
        ],
    ),
];

pub const FUNCTIONS: &[Function] = &[
    rows!("hour(S) -> int", |zone: Here, at: i64| (time_of_day(&zone, at) / (3600 * SECOND)) as i32),
    rows!("minute(S) -> int", |zone: Here, at: i64| (time_of_day(&zone, at) / (60 * SECOND) % 60) as i32),
    rows!("second(S) -> int", |zone: Here, at: i64| (time_of_day(&zone, at) / SECOND % 60) as i32),
    rows!("_seconds(S) -> decimal(8, 6)", |zone: Here, at: i64| i128::from(
        time_of_day(&zone, at) % (60 * SECOND)
    )),
    bind("extract date_part datepart(const string, any)", extract),
    rows!("date_trunc(string, timestamp) -> timestamp", |zone: Here, unit: &str, at: i64| truncate(
        &zone, unit, at
    )?),
    rows!("date_format(timestamp, string) -> string", |zone: Here, at: i64, pattern: Rc<Pattern>| {
        let mut text = String::new();
        pattern.write(&mut text, at, &zone).map(|()| text)?
    }),
    sql("from_unixtime(bigint, string = 'yyyy-MM-dd HH:mm:ss')", "date_format(timestamp_seconds($1), $2)"),
    sql("to_timestamp to_timestamp_ltz(any)", "timestamp($1)"),
    rows!(
        "to_timestamp to_timestamp_ltz(string, string) -> timestamp",
        |zone: Here, text: &str, pattern: Rc<Reading>| {
            pattern.0.read_instant(text, &zone).ok_or_else(|| unreadable(text))?
        }
    ),
    sql("to_timestamp to_timestamp_ltz(timestamp, string)", "$1"),
    trying("try_to_timestamp(any, string...)", "to_timestamp"),
    sql("to_timestamp_ntz(any)", "cast($1 as timestamp_ntz)"),
    sql("to_timestamp_ntz(string, string)", "_read_local($0)"),
    sql("unix_timestamp()", "unix_seconds(now())"),
    sql(
        "unix_timestamp to_unix_timestamp(any, string = 'yyyy-MM-dd HH:mm:ss')",
        "unix_micros(to_timestamp($1, $2)) div 1000000",
    ),
    rows!("unix_seconds(timestamp) -> bigint", |at: i64| at.div_euclid(SECOND)),
    rows!("unix_millis(timestamp) -> bigint", |at: i64| at.div_euclid(1000)),
    rows!("unix_micros(timestamp) -> bigint", |at: i64| at),
    rows!("timestamp_seconds(bigint) -> timestamp", |seconds: i64| seconds
        .checked_mul(SECOND)
        .ok_or_else(overflow)?),
    rows!("timestamp_seconds(double) -> timestamp", |seconds: f64| seconds
        .is_finite()
        .then_some((seconds * 1e6) as i64)),
    sql("timestamp_seconds(D)", "timestamp_micros(bigint($1 * 1000000))"),
    rows!("timestamp_millis(bigint) -> timestamp", |millis: i64| millis
        .checked_mul(1000)
        .ok_or_else(overflow)?),
    rows!("timestamp_micros(bigint) -> timestamp", |micros: i64| micros),
    rows!("from_utc_timestamp(timestamp, string) -> timestamp", |at: i64, zone: Rc<Zone>| zone.local(at)),
    rows!("to_utc_timestamp(timestamp, string) -> timestamp", |at: i64, zone: Rc<Zone>| zone.instant(at)),
    rows!(
        "convert_timezone(string, string, timestamp_ntz) -> timestamp_ntz",
        |from: Rc<Zone>, to: Rc<Zone>, at: i64| to.local(from.instant(at))
    ),
    sql("convert_timezone(string, timestamp_ntz)", "convert_timezone(current_timezone(), $1, $2)"),
    sql(
        "make_timestamp_ntz(int, int, int, int, int, decimal(16, 6))",
        "_at_time(make_date($1, $2, $3), $4, $5, $6)",
    ),
    rows!(
        "_at_time(date, int, int, decimal(16, 6)) -> timestamp_ntz",
        |date: i32, hour: i32, minute: i32, micros: i128| {
            let time = time::time_of(hour.into(), minute.into(), 0, micros as i64)
                .filter(|_| (0..=60 * SECOND).contains(&(micros as i64)));
            time::join(
                date,
                time.ok_or_else(|| {
                    bad_value!(DATETIME_FIELD_OUT_OF_BOUNDS, "the hour, minute or second is out of range")
                })?,
            )?
        }
    ),
    rows!("_in_zone(timestamp_ntz, string) -> timestamp", |local: i64, zone: Rc<Zone>| zone.instant(local)),
    sql(
        "make_timestamp make_timestamp_ltz(int, int, int, int, int, decimal(16, 6), string = current_timezone())",
        "_in_zone(make_timestamp_ntz($1, $2, $3, $4, $5, $6), $7)",
    ),
    trying("try_make_timestamp try_make_timestamp_ltz(any...)", "make_timestamp"),
    trying("try_make_timestamp_ntz(any...)", "make_timestamp_ntz"),
    rows!("timestampadd(const string, bigint, S) -> S", |zone: Here, unit: &str, count: i64, at: i64| {
        let (months, days, micros) = step(unit)?;
        let times = |each: i64| each.checked_mul(count).ok_or_else(overflow);
        super::calendar::moved(
            &zone,
            at,
            times(months)?,
            times(days)? + times(micros)? / DAY,
            times(micros)? % DAY,
        )?
    }),
    rows!("timestampdiff(const string, S, S) -> bigint", |zone: Here, unit: &str, start: i64, end: i64| {
        let ((months, days, micros), start, end) = (step(unit)?, zone.local(start), zone.local(end));
        if months == 0 {
            end.checked_sub(start).ok_or_else(overflow)? / (days * DAY + micros)
        } else {
            whole_months(start, end)? / months
        }
    }),
];

pub fn unreadable(text: &str) -> Error {
    bad_value!(CANNOT_PARSE_TIMESTAMP, "'{text}' does not fit the pattern; try_to_timestamp would give NULL")
}

fn time_of_day(zone: &Zone, at: i64) -> i64 {
    time::split(zone.local(at)).1
}

fn extract(binder: &Binder, args: Vec<Typed>) -> Result<Typed> {
    let Some(field) = args[0].as_string() else { return binder.expand("double(null)", &[]) };
    let kind = match args[1].ty {
        Type::DayTime(..) => 1,
        Type::YearMonth(..) => 2,
        Type::CalendarInterval => return Err(Error::unsupported("extracting from a calendar interval")),
        _ => 0,
    };
    let found =
        FIELDS.iter().find(|(names, _)| names.split(' ').any(|name| name.eq_ignore_ascii_case(field)));
    let text = found.map(|(_, texts)| texts[kind]).filter(|text| !text.is_empty());
    binder.expand(
        text.ok_or_else(|| invalid!(INVALID_EXTRACT_FIELD, "{} has no field {field}", args[1].ty.sql()))?,
        &args[1..],
    )
}

/// The months, days and microseconds of a unit.
fn step(unit: &str) -> Result<(i64, i64, i64)> {
    const UNITS: [(&str, (i64, i64, i64)); 11] = [
        ("year", (12, 0, 0)),
        ("quarter", (3, 0, 0)),
        ("month", (1, 0, 0)),
        ("week", (0, 7, 0)),
        ("day", (0, 1, 0)),
        ("dayofyear", (0, 1, 0)),
        ("hour", (0, 0, 3600 * SECOND)),
        ("minute", (0, 0, 60 * SECOND)),
        ("second", (0, 0, SECOND)),
        ("millisecond", (0, 0, 1000)),
        ("microsecond", (0, 0, 1)),
    ];
    let found = UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit));
    found.map(|(_, step)| *step).ok_or_else(|| invalid!(INVALID_PARAMETER_VALUE, "{unit} is no unit of time"))
}

fn truncate(zone: &Zone, unit: &str, at: i64) -> Result<Option<i64>> {
    let local = zone.local(at);
    let (date, _) = time::split(local);
    let date = match step(if unit.eq_ignore_ascii_case("dd") { "day" } else { unit }) {
        Ok((0, 0, length)) => return Ok(Some(zone.instant_near(local - local.rem_euclid(length), at))),
        Ok((0, 1, 0)) => Some(date),
        _ => dates::truncate(date, unit)?,
    };
    date.map(|date| Ok(zone.instant(time::join(date, 0)?))).transpose()
}

fn whole_months(start: i64, end: i64) -> Result<i64> {
    use chrono::Datelike;
    let [(start, start_time), (end, end_time)] = [start, end].map(time::split);
    let end = end - i32::from(end > start && end_time < start_time)
        + i32::from(end < start && end_time > start_time);
    let packed = |date| {
        time::civil(date)
            .map(|date| (i64::from(date.year()) * 12 + i64::from(date.month0())) * 32 + i64::from(date.day()))
    };
    Ok((packed(end)? - packed(start)?) / 32)
}
