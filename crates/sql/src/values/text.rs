//! Any value as text, as a cast to a string and `show` give it.

use std::fmt::Write;

use arrow::array::{Array, AsArray};
use arrow::datatypes::{ArrowNativeType, IntervalMonthDayNano};
use itertools::Itertools;

use super::arrays::{Lists, natives};
use super::time::{self, Zone};
use super::{decimal, interval, number};
use crate::Result;
use crate::types::Type;

/// Adds the text of one row's value.
pub type Writer = Box<dyn Fn(&mut String, usize) -> Result<()>>;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Cast,
    /// A tiny decimal has an exponent.
    LegacyCast,
    Show,
}

/// A writer that is given each value.
pub fn each<T: ArrowNativeType>(
    array: &dyn Array,
    write: impl Fn(&mut String, T) -> Result<()> + 'static,
) -> Writer {
    let values = natives::<T>(array);
    Box::new(move |out, row| write(out, values[row]))
}

fn plain<T: ArrowNativeType>(array: &dyn Array, write: impl Fn(&mut String, T) + 'static) -> Writer {
    each(array, move |out, value| {
        write(out, value);
        Ok(())
    })
}

pub fn by_row(write: impl Fn(&mut String, usize) + 'static) -> Writer {
    Box::new(move |out, row| {
        write(out, row);
        Ok(())
    })
}

fn integer(out: &mut String, value: impl std::fmt::Display) {
    let _ = write!(out, "{value}");
}

/// Writes `null` where the array has no value.
pub fn or_null(array: &dyn Array, null: impl Into<String>, write: Writer) -> Writer {
    let Some(nulls) = array.logical_nulls() else { return write };
    let null = null.into();
    Box::new(move |out, row| {
        if nulls.is_valid(row) {
            return write(out, row);
        }
        out.push_str(&null);
        Ok(())
    })
}

pub fn writer(array: &dyn Array, ty: &Type, zone: &Zone, style: Style) -> Result<Writer> {
    let inner = |array: &dyn Array, ty| writer(array, ty, zone, style);
    let (own_type, own_zone) = (ty.clone(), zone.clone());
    let write: Writer = match *ty {
        Type::Null => by_row(|_, _| ()),
        Type::Boolean => {
            let values = array.as_boolean().values().clone();
            by_row(move |out, row| integer(out, values.value(row)))
        }
        Type::Byte => plain::<i8>(array, integer),
        Type::Short => plain::<i16>(array, integer),
        Type::Int => plain::<i32>(array, integer),
        Type::Long => plain::<i64>(array, integer),
        Type::Float => plain::<f32>(array, number::write_float),
        Type::Double => plain::<f64>(array, number::write_float),
        Type::Decimal(_, scale) if style == Style::LegacyCast => {
            plain(array, move |out, value| decimal::write_scientific(out, value, scale))
        }
        Type::Decimal(_, scale) => plain(array, move |out, value| decimal::write(out, value, scale)),
        Type::String => {
            let strings = array.as_string_view().clone();
            by_row(move |out, row| out.push_str(strings.value(row)))
        }
        Type::Binary => {
            let values = array.as_binary_view().clone();
            by_row(move |out, row| match style {
                Style::Show => _ = write!(out, "[{:02X}]", values.value(row).iter().format(" ")),
                _ => out.push_str(&String::from_utf8_lossy(values.value(row))),
            })
        }
        Type::Date => each(array, time::write_date),
        Type::Timestamp => {
            each(array, move |out, instant| time::write_timestamp(out, own_zone.local(instant)))
        }
        Type::TimestampNtz => each(array, time::write_timestamp),
        Type::YearMonth(..) => {
            plain(array, move |out, months: i32| interval::write(out, months.into(), &own_type))
        }
        Type::DayTime(..) => plain(array, move |out, micros| interval::write(out, micros, &own_type)),
        Type::CalendarInterval => plain::<IntervalMonthDayNano>(array, interval::write_calendar),
        Type::Array(ref element) => {
            let lists = Lists::new(array)?;
            let element = inner(&lists.elements, element)?;
            list(lists, ["[", ", ", "]"], element)
        }
        Type::Map(ref key, ref value) => {
            let lists = Lists::new(array)?;
            let entry = joined(
                ["", " -> ", ""],
                vec![inner(&lists.member(0), key)?, inner(&lists.member(1), value)?],
            );
            list(lists, ["{", ", ", "}"], entry)
        }
        Type::Struct(ref fields) => {
            let members = array
                .as_struct()
                .columns()
                .iter()
                .zip(fields)
                .map(|(member, field)| inner(member, &field.ty));
            joined(["{", ", ", "}"], members.collect::<Result<_>>()?)
        }
    };
    Ok(or_null(array, if style == Style::Show { "NULL" } else { "null" }, write))
}

/// What comes before, between and after some parts.
type Marks = [&'static str; 3];

fn enclose<T>(
    out: &mut String,
    marks: Marks,
    parts: impl Iterator<Item = T>,
    write: impl Fn(&mut String, T) -> Result<()>,
) -> Result<()> {
    out.push_str(marks[0]);
    for (index, part) in parts.enumerate() {
        out.push_str(if index > 0 { marks[1] } else { "" });
        write(out, part)?;
    }
    out.push_str(marks[2]);
    Ok(())
}

pub fn list(lists: Lists, marks: Marks, element: Writer) -> Writer {
    Box::new(move |out, row| enclose(out, marks, lists.get(row).unwrap_or_default(), &element))
}

pub fn joined(marks: Marks, members: Vec<Writer>) -> Writer {
    Box::new(move |out, row| enclose(out, marks, members.iter(), |out, member| member(out, row)))
}

/// The text of each row.
pub fn all(array: &dyn Array, ty: &Type, zone: &Zone, style: Style) -> Result<Vec<String>> {
    let write = writer(array, ty, zone, style)?;
    let text = |row| {
        let mut out = String::new();
        write(&mut out, row).map(|()| out)
    };
    (0..array.len()).map(text).collect()
}
