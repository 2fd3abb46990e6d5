//! Dates.

use std::rc::Rc;

use chrono::{Datelike, NaiveDate};

use super::rows::{Here, Reading, rows};
use super::{Function, sql, trying};
use crate::Result;
use crate::error::bad_value;
use crate::values::pattern::{MONTHS, WEEKDAYS};
use crate::values::time::{self, add_months, civil, date_of};

pub const FUNCTIONS: &[Function] = &[
    rows!("year(date) -> int", |date: i32| civil(date)?.year()),
    rows!("quarter(date) -> int", |date: i32| civil(date)?.quarter().cast_signed()),
    rows!("month(date) -> int", |date: i32| civil(date)?.month().cast_signed()),
    rows!("day dayofmonth(date) -> int", |date: i32| civil(date)?.day().cast_signed()),
    rows!("dayofyear(date) -> int", |date: i32| civil(date)?.ordinal().cast_signed()),
    rows!("weekofyear(date) -> int", |date: i32| civil(date)?.iso_week().week().cast_signed()),
    rows!("_year_of_week(date) -> int", |date: i32| civil(date)?.iso_week().year()),
    rows!("weekday(date) -> int", |date: i32| weekday(date)),
    rows!("dayofweek(date) -> int", |date: i32| (weekday(date) + 1) % 7 + 1),
    rows!("dayname(date) -> string", |date: i32| &WEEKDAYS[weekday(date) as usize][..3]),
    rows!("monthname(date) -> string", |date: i32| &MONTHS[civil(date)?.month0() as usize][..3]),
    rows!("unix_date(date) -> int", |date: i32| date),
    rows!("date_from_unix_date(int) -> date", |days: i32| days),
    rows!("make_date(int, int, int) -> date", |year: i32, month: i32, day: i32| {
        date_of(year.into(), month.into(), day.into())
            .ok_or_else(|| bad_value!(DATETIME_FIELD_OUT_OF_BOUNDS, "{year}-{month}-{day} is no date"))?
    }),
    rows!("date_add dateadd(date, int) -> date", |date: i32, days: i32| date.wrapping_add(days)),
    rows!("date_sub(date, int) -> date", |date: i32, days: i32| date.wrapping_sub(days)),
    rows!("datediff date_diff(date, date) -> int", |end: i32, start: i32| end.wrapping_sub(start)),
    rows!("add_months(date, int) -> date", |date: i32, months: i32| add_months(date, months.into())?),
    rows!("last_day(date) -> date", |date: i32| civil(date).map(|civil| date + days_left(civil))?),
    rows!("next_day(date, string) -> date", |date: i32, name: &str| {
        let is_named =
            |day: &&str| [&day[..2], &day[..3], day].iter().any(|form| form.eq_ignore_ascii_case(name));
        let day = WEEKDAYS
            .iter()
            .position(is_named)
            .ok_or_else(|| bad_value!(ILLEGAL_DAY_OF_WEEK, "'{name}' is no day of the week"))?;
        date + 1 + (day as i32 - weekday(date) - 1).rem_euclid(7)
    }),
    rows!("trunc(date, string) -> date", |date: i32, unit: &str| truncate(date, unit)?),
    rows!(
        "months_between(timestamp, timestamp, boolean = true) -> double",
        |zone: Here, end: i64, start: i64, rounds: bool| {
            let months = months_between(&zone, end, start)?;
            if rounds { (months * 1e8 + 0.5).floor() / 1e8 } else { months }
        }
    ),
    sql("to_date(any)", "date($1)"),
    sql("to_date(any, string)", "date(to_timestamp($1, $2))"),
    trying("try_to_date(any, string...)", "to_date"),
    rows!("_read_local(string, string) -> timestamp_ntz", |text: &str, pattern: Rc<Reading>| {
        pattern.0.read(text).ok_or_else(|| super::timestamps::unreadable(text))?.0
    }),
];

/// From 0, for Monday.
fn weekday(date: i32) -> i32 {
    (i64::from(date) + 3).rem_euclid(7) as i32
}

fn days_left(date: NaiveDate) -> i32 {
    i32::from(date.num_days_in_month()) - date.day().cast_signed()
}

/// The first day of the year, quarter, month or week.
pub fn truncate(date: i32, unit: &str) -> Result<Option<i32>> {
    let civil = civil(date)?;
    let first_of = |month: u32| date_of(civil.year().into(), month.into(), 1);
    let is = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(unit));
    Ok(match () {
        () if is(&["year", "yyyy", "yy"]) => first_of(1),
        () if is(&["quarter"]) => first_of(civil.quarter() * 3 - 2),
        () if is(&["month", "mon", "mm"]) => first_of(civil.month()),
        () if is(&["week"]) => Some(date - weekday(date)),
        () => None,
    })
}

/// A month that is not whole counts as 31 days. The time of day is what has passed since midnight, whatever
/// the clocks have done.
fn months_between(zone: &time::Zone, end: i64, start: i64) -> Result<f64> {
    let split = |instant| {
        let (date, _) = time::split(zone.local(instant));
        time::join(date, 0).map(|midnight| (date, instant - zone.instant(midnight)))
    };
    let ((end, end_time), (start, start_time)) = (split(end)?, split(start)?);
    let (end, start) = (civil(end)?, civil(start)?);
    let months =
        f64::from((end.year() - start.year()) * 12 + end.month().cast_signed() - start.month().cast_signed());
    if end.day() == start.day() || days_left(end) == 0 && days_left(start) == 0 {
        return Ok(months);
    }
    let seconds = (i64::from(end.day()) - i64::from(start.day())) * 86_400 + end_time / time::SECOND
        - start_time / time::SECOND;
    Ok(months + seconds as f64 / (31.0 * 86_400.0))
}
