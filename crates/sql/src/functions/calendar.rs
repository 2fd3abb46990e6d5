//! Intervals, and arithmetic on them and on dates and timestamps.

use arrow::datatypes::IntervalMonthDayNano as Calendar;

use super::rows::{Here, rows};
use super::{Function, bind, sql, trying};
use crate::Result;
use crate::analysis::{Binder, Typed};
use crate::error::{bad_value, invalid};
use crate::types::coercion::common;
use crate::types::{Type, Unit};
use crate::values::decimal::{self, Rounding};
use crate::values::interval::{self, overflow};
use crate::values::time::{self, DAY, SECOND, Zone};

pub const FUNCTIONS: &[Function] = &[
    bind("_add_times(any, any)", |binder, mut args| {
        if args[1].ty.is_datetime() || args[1].ty == Type::String && !args[0].ty.is_datetime() {
            args.swap(0, 1);
        }
        add(binder, args)
    }),
    bind("_subtract_times(any, any)", |binder, args| match (&args[0].ty, &args[1].ty) {
        (Type::Date | Type::String | Type::Null, Type::Date) | (Type::Date, Type::String) => {
            binder.expand("cast(datediff($1, $2) as interval day)", &args)
        }
        (from, by) if by.is_datetime() || from.is_timestamp() && *by == Type::String => {
            let ty = common(from, by, true).ok_or_else(|| binder.mismatch("-", &args, "two times"))?;
            binder.call(
                "_elapsed",
                args.into_iter().map(|arg| binder.convert(arg, &ty)).collect::<Result<_>>()?,
            )
        }
        (_, Type::Null) => add(binder, args),
        _ => add(binder, vec![args[0].clone(), binder.call("-", vec![args[1].clone()])?]),
    }),
    rows!("_elapsed(S, S) -> interval day to second", |zone: Here, end: i64, start: i64| zone
        .local(end)
        .checked_sub(zone.local(start))
        .ok_or_else(overflow)?),
    rows!("_move(S, interval year to month) -> S", |zone: Here, at: i64, months: i32| moved(
        &zone,
        at,
        months.into(),
        0,
        0
    )?),
    rows!("_move(S, interval day to second) -> S", |zone: Here, at: i64, micros: i64| moved(
        &zone,
        at,
        0,
        micros / DAY,
        micros % DAY
    )?),
    rows!("_move(S, interval) -> S", |zone: Here, at: i64, by: Calendar| moved(
        &zone,
        at,
        by.months.into(),
        by.days.into(),
        by.nanoseconds / 1000
    )?),
    rows!("_add_calendars(interval, interval) -> interval", |a: Calendar, b: Calendar| a
        .checked_add(b)
        .ok_or_else(overflow)?),
    rows!("- negative(interval) -> interval", |value: Calendar| value.checked_neg().ok_or_else(overflow)?),
    sql("- negative(interval year to month)", "_cast_like($1 * -1, $1)"),
    sql("- negative(interval day to second)", "_cast_like($1 * -1, $1)"),
    sql("+ positive(interval year to month)", "$1"),
    sql("+ positive(interval day to second)", "$1"),
    sql("abs(interval year to month)", "if(sign($1) < 0, -$1, $1)"),
    sql("abs(interval day to second)", "if(sign($1) < 0, -$1, $1)"),
    bind("_multiply_times(any, any)", |binder, mut args| {
        args.sort_by_key(|arg| !arg.ty.is_interval());
        scale(binder, "_scaled", args)
    }),
    bind("_divide_times(any, any)", |binder, args| match args[1].ty.is_interval() {
        true => binder.expand("_count($1, $2) / _count($2, $1)", &args),
        false => scale(binder, "_divided", args),
    }),
    sql("_quotient_times(any, any)", "_count($1, $2) div _count($2, $1)"),
    bind(
        "_remainder_times _pmod_times(any, any)",
        |binder, args| Err(binder.mismatch("%", &args, "numbers")),
    ),
    rows!("_count(interval year to month, interval year to month) -> bigint", |months: i32| i64::from(
        months
    )),
    rows!("_count(interval day to second, interval day to second) -> bigint", |micros: i64| micros),
    rows!("_scaled(bigint, bigint) -> bigint", |value: i64, by: i64| value
        .checked_mul(by)
        .ok_or_else(overflow)?),
    rows!("_scaled(bigint, double) -> bigint", |value: i64, by: f64| rounded(value as f64 * by)?),
    rows!("_divided(bigint, bigint) -> bigint", |value: i64, by: i64| {
        let quotient = decimal::divide(i128::from(value), nonzero(by)?.into(), Rounding::HalfUp);
        i64::try_from(quotient).map_err(|_| overflow())?
    }),
    rows!("_divided(bigint, double) -> bigint", |value: i64, by: f64| rounded(value as f64 / nonzero(by)?)?),
    rows!("_months(bigint) -> interval year to month", |months: i64| i32::try_from(months)
        .map_err(|_| overflow())?),
    rows!("_micros(bigint) -> interval day to second", |micros: i64| micros),
    sql("make_ym_interval(int = 0, int = 0)", "_months($1 * 12L + $2)"),
    rows!(
        "make_dt_interval(int = 0, int = 0, int = 0, decimal(18, 6) = 0) -> interval day to second",
        |days: i32, hours: i32, minutes: i32, micros: i128| i64::try_from(
            i128::from(days) * i128::from(DAY) + time(hours, minutes, micros)
        )
        .map_err(|_| overflow())?
    ),
    rows!(
        "make_interval(int = 0, int = 0, int = 0, int = 0, int = 0, int = 0, decimal(18, 6) = 0) -> interval",
        |years: i32, months: i32, weeks: i32, days: i32, hours: i32, minutes: i32, micros: i128| {
            let (months, days) =
                (i128::from(years) * 12 + i128::from(months), i128::from(weeks) * 7 + i128::from(days));
            interval::calendar(months, days, time(hours, minutes, micros))
                .ok_or_else(|| bad_value!(ARITHMETIC_OVERFLOW, "the interval is out of range"))?
        }
    ),
    trying("try_make_interval(any...)", "make_interval"),
];

fn add(binder: &Binder, args: Vec<Typed>) -> Result<Typed> {
    let text = match (&args[0].ty, &args[1].ty) {
        (Type::Date, Type::Byte | Type::Short | Type::Int | Type::Null) => "date_add($1, $2)",
        (Type::Date, Type::YearMonth(..)) => "add_months($1, int(cast($2 as interval month)))",
        (Type::Date, Type::DayTime(_, Unit::Day)) => "date_add($1, int($2))",
        (Type::Date, Type::CalendarInterval) => "date(_move($1, $2))",
        (Type::CalendarInterval, Type::CalendarInterval) => "_add_calendars($1, $2)",
        (a, b)
            if (a.is_interval() || b.is_interval())
                && let Some(ty) = common(a, b, true) =>
        {
            let args = args.into_iter().map(|arg| binder.convert(arg, &ty)).collect::<Result<_>>()?;
            return binder.strictly().kernel("_add", args, ty);
        }
        (a, b)
            if !b.is_interval() && !matches!(b, Type::CalendarInterval | Type::Null)
                || !a.is_datetime() && *a != Type::String =>
        {
            return Err(binder.mismatch("+", &args, "numbers, a date and days, or a time and an interval"));
        }
        (Type::String, _) => "string(_move($1, $2))",
        _ => "_move($1, $2)",
    };
    binder.expand(text, &args)
}

fn scale(binder: &Binder, name: &str, args: Vec<Typed>) -> Result<Typed> {
    let unit = match args[0].ty {
        Type::YearMonth(..) => "_months",
        Type::DayTime(..) => "_micros",
        _ => return Err(binder.mismatch("* or /", &args, "numbers, or an interval and a number")),
    };
    let factor = binder
        .convert(args[1].clone(), if args[1].ty.is_integral() { &Type::Long } else { &Type::Double })?;
    binder.expand(&format!("{unit}({name}(_count($1, $1), $2))"), &[args[0].clone(), factor])
}

/// Months and days are added to what the clocks show, and the rest to the instant.
pub fn moved(zone: &Zone, at: i64, months: i64, days: i64, micros: i64) -> Result<i64> {
    let (date, time) = time::split(zone.local(at));
    let date = i32::try_from(
        i64::from(if months == 0 { date } else { time::add_months(date, months)? }).saturating_add(days),
    );
    zone.instant_near(time::join(date.map_err(|_| time::overflow())?, time)?, at)
        .checked_add(micros)
        .ok_or_else(time::overflow)
}

fn time(hours: i32, minutes: i32, micros: i128) -> i128 {
    (i128::from(hours) * 60 + i128::from(minutes)) * 60 * i128::from(SECOND) + micros
}

fn rounded(value: f64) -> Result<i64> {
    (value.abs() < i64::MAX as f64).then(|| value.round() as i64).ok_or_else(overflow)
}

fn nonzero<T: Default + PartialEq>(divisor: T) -> Result<T> {
    Some(divisor)
        .filter(|divisor| *divisor != T::default())
        .ok_or_else(|| invalid!(INTERVAL_DIVIDED_BY_ZERO, "division by zero"))
}
