//! `CAST`, between any two types that `coercion::can_cast` allows.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, StringViewBuilder, new_null_array};
use arrow::compute::cast as widen;
use arrow::datatypes::{ArrowNativeType, DataType, i256};

use super::kernel::Mode;
use super::rows::{Output, Sink};
use super::{Function, bind, kernel, sql};
use crate::analysis::Typed;
use crate::error::bad_value;
use crate::types::{Field, Type};
use crate::values::arrays::{Lists, member, natives, of_members, of_natives};
use crate::values::decimal::{self, Rounding};
use crate::values::text::{self, Style};
use crate::values::time::{self, SECOND, Zone};
use crate::values::{interval, number};
use crate::{Error, Result};

pub const FUNCTIONS: &[Function] = &[
    kernel("_cast(any)", |args| {
        Cast { from: &args.call.args[0], to: &args.call.returns, mode: args.call.mode, zone: &args.call.zone }
            .of(&args.array(0)?)
    }),
    sql("boolean(any)", "cast($1 as boolean)"),
    sql("tinyint(any)", "cast($1 as tinyint)"),
    sql("smallint(any)", "cast($1 as smallint)"),
    sql("int(any)", "cast($1 as int)"),
    sql("bigint(any)", "cast($1 as bigint)"),
    sql("float(any)", "cast($1 as float)"),
    sql("double(any)", "cast($1 as double)"),
    sql("decimal(any)", "cast($1 as decimal)"),
    sql("string(any)", "cast($1 as string)"),
    sql("binary(any)", "cast($1 as binary)"),
    sql("date(any)", "cast($1 as date)"),
    sql("timestamp(any)", "cast($1 as timestamp)"),
    bind("typeof(any)", |_, args| Ok(Typed::string(args[0].ty.to_string()))),
    bind("_cast_like(any, any)", |binder, args| binder.cast(args[0].clone(), &args[1].ty)),
];

#[derive(Clone, Copy)]
pub struct Cast<'a> {
    pub from: &'a Type,
    pub to: &'a Type,
    pub mode: Mode,
    pub zone: &'a Zone,
}

impl Cast<'_> {
    pub fn of(self, array: &ArrayRef) -> Result<ArrayRef> {
        use Type::*;
        let inner =
            |array: &ArrayRef, from, to| Cast { from, to, mode: self.mode, zone: self.zone }.of(array);
        match (self.from, self.to) {
            (from, to) if from == to => Ok(array.clone()),
            (Null, to) => Ok(new_null_array(&to.arrow(), array.len())),
            (_, String) => self.printed(array),
            (String, _) => self.parsed(array),
            (Struct(from), Struct(to)) => {
                let cast = |(index, (from, to)): (_, (&Field, &Field))| {
                    Cast { from: &from.ty, to: &to.ty, mode: self.mode, zone: self.zone }
                        .of(&member(array, index)?)
                };
                let members = from.iter().zip(to).enumerate().map(cast).collect::<Result<_>>()?;
                of_members(to, members, array.nulls().cloned(), array.len())
            }
            _ if let Some((from, to)) = self.from.element().zip(self.to.element()) => {
                let lists = Lists::new(array)?;
                lists.with_elements(
                    Cast { from: &from, to: &to, mode: self.mode, zone: self.zone }.of(&lists.elements)?,
                )
            }
            (from, to) if from.is_datetime() && to.is_datetime() => self.between_times(array),
            (Date, to) => Ok(new_null_array(&to.arrow(), array.len())),
            (Boolean, Timestamp) => {
                of_natives(natives::<i64>(&widen(array, &DataType::Int64)?), array.nulls().cloned(), self.to)
            }
            (Boolean, to) => inner(&widen(array, &DataType::Int64)?, &Long, to),
            (from, Double) if from.is_integral() => Ok(widen(array, &DataType::Float64)?),
            (Float | Double, _) => self.of_floats(array),
            (Decimal(_, scale), _) => self.of_exact(array, &natives::<i128>(array), *scale),
            (Timestamp, to) if to.is_integral() => {
                self.of_exact(array, &map(array, |micros: i64| micros.div_euclid(SECOND)), 0)
            }
            (Timestamp, _) => self.of_exact(array, &natives::<i64>(array), 6),
            (YearMonth(..) | DayTime(..), _) => self.of_intervals(array),
            _ => self.of_exact(array, &natives::<i64>(&widen(array, &DataType::Int64)?), 0),
        }
    }

    /// `convert` is given each row that has a value, and gives none if that is at fault.
    fn each<R: Output>(self, array: &ArrayRef, convert: impl Fn(usize) -> Option<R>) -> Result<ArrayRef> {
        let (mut sink, nulls) = (R::Sink::new(array.len()), array.nulls());
        for row in 0..array.len() {
            match nulls.is_none_or(|nulls| nulls.is_valid(row)).then(|| convert(row)) {
                Some(None) if self.mode == Mode::Ansi => return Err(self.fault(array, row)),
                value => value.flatten().push(&mut sink),
            }
        }
        sink.finish(self.to)
    }

    #[cold]
    fn fault(self, array: &ArrayRef, row: usize) -> Error {
        let value =
            text::all(&array.slice(row, 1), self.from, self.zone, Style::Cast).unwrap_or_default().concat();
        let (value, from, to) = (String::from_iter(value.chars().take(200)), self.from.sql(), self.to.sql());
        match self.from {
            Type::String => {
                bad_value!(CAST_INVALID_INPUT, "'{value}' cannot be cast to {to}; try_cast would give NULL")
            }
            _ => {
                bad_value!(CAST_OVERFLOW, "the {from} {value} does not fit in {to}; try_cast would give NULL")
            }
        }
    }

    fn printed(self, array: &ArrayRef) -> Result<ArrayRef> {
        let write = text::writer(
            array,
            self.from,
            self.zone,
            if self.mode == Mode::Legacy { Style::LegacyCast } else { Style::Cast },
        )?;
        strings(array, &write)
    }

    fn parsed(self, array: &ArrayRef) -> Result<ArrayRef> {
        let texts = array.as_string_view();
        let text = |row| texts.value(row);
        match self.to {
            Type::Boolean => self.each(array, |row| number::parse_boolean(text(row))),
            Type::Float => self.each(array, |row| number::parse_float::<f32>(text(row))),
            Type::Double => self.each(array, |row| number::parse_float::<f64>(text(row))),
            Type::Decimal(precision, scale) => {
                self.each(array, |row| decimal::convert(decimal::parse(text(row))?, *precision, *scale))
            }
            Type::Binary => Ok(Arc::new(texts.clone().to_binary_view())),
            Type::Date => self.each(array, |row| time::parse_date(text(row))),
            Type::Timestamp => self.each(array, |row| time::parse_instant(text(row), self.zone)),
            Type::TimestampNtz => self.each(array, |row| Some(time::parse_timestamp(text(row), || None)?.0)),
            Type::CalendarInterval => self.each(array, |row| {
                interval::parse_units(text(row)).and_then(interval::Quantities::calendar).ok()
            }),
            to if to.is_interval() => {
                self.integers(array, false, |row| interval::parse_fields(text(row), to).map(i128::from))
            }
            _ => self.integers(array, false, |row| {
                number::parse_integer(text(row), self.mode == Mode::Legacy).map(i128::from)
            }),
        }
    }

    /// Narrows to the integer that holds the target type.
    fn integers(
        self,
        array: &ArrayRef,
        wraps: bool,
        value: impl Fn(usize) -> Option<i128>,
    ) -> Result<ArrayRef> {
        macro_rules! narrow {
            ($type:ty) => {
                self.each(array, |row| {
                    value(row).and_then(|value| {
                        if wraps { Some(value as $type) } else { <$type>::try_from(value).ok() }
                    })
                })
            };
        }
        match self.to {
            Type::Byte => narrow!(i8),
            Type::Short => narrow!(i16),
            Type::Int | Type::YearMonth(..) => narrow!(i32),
            _ => narrow!(i64),
        }
    }

    /// From integers that have `scale` digits after the point.
    fn of_exact<T: ArrowNativeType + Into<i128>>(
        self,
        array: &ArrayRef,
        values: &[T],
        scale: u8,
    ) -> Result<ArrayRef> {
        let (value, wraps) = (|row: usize| -> i128 { values[row].into() }, self.mode == Mode::Legacy);
        match *self.to {
            Type::Boolean => self.each(array, |row| Some(value(row) != 0)),
            Type::Float if scale == 0 => self.each(array, |row| Some(value(row) as f32)),
            Type::Float => self.each(array, |row| Some(decimal::to_double(value(row), scale.into()) as f32)),
            Type::Double => {
                let doubles = Vec::from_iter(
                    values.iter().map(|value| decimal::to_double((*value).into(), scale.into())),
                );
                of_natives(doubles, array.nulls().cloned(), self.to)
            }
            Type::Decimal(precision, to) => {
                let by = i32::from(to) - i32::from(scale);
                self.each(array, |row| {
                    decimal::fit(decimal::shift(value(row), by, Rounding::HalfUp)?, precision)
                })
            }
            Type::Binary => {
                let width = self.from.arrow().primitive_width().unwrap_or(8);
                self.each(array, |row| Some(value(row).to_be_bytes()[16 - width..].to_vec()))
            }
            Type::Timestamp => self.each(array, |row| {
                let micros =
                    i256::from_i128(value(row)) * i256::from(SECOND) / i256::from_i128(decimal::power(scale));
                Some(micros.to_i128()?.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
            }),
            Type::YearMonth(_, last) | Type::DayTime(_, last) => self.integers(array, false, |row| {
                decimal::shift(
                    value(row).checked_mul(last.length().into())?,
                    -i32::from(scale),
                    Rounding::HalfUp,
                )
            }),
            _ if scale == 0 => {
                self.integers(array, wraps && *self.from != Type::Timestamp, |row| Some(value(row)))
            }
            _ => self.integers(array, wraps, |row| Some(value(row) / decimal::power(scale))),
        }
    }

    fn of_floats(self, array: &ArrayRef) -> Result<ArrayRef> {
        let values = natives::<f64>(&widen(array, &DataType::Float64)?);
        match *self.to {
            Type::Boolean => self.each(array, |row| Some(values[row] != 0.0)),
            Type::Float | Type::Double => Ok(widen(array, &self.to.arrow())?),
            Type::Decimal(precision, scale) => self.each(array, |row| match decimal::of_float(values[row]) {
                Some(exact) => decimal::convert(exact, precision, scale).map(Some),
                None => Some(None),
            }),
            Type::Timestamp => self.integers(array, false, |row| match values[row] * 1e6 {
                _ if !values[row].is_finite() => None,
                micros if self.mode == Mode::Legacy => Some((micros as i64).into()),
                micros => Some(micros as i128),
            }),
            Type::Long if self.mode == Mode::Legacy => self.each(array, |row| Some(values[row] as i64)),
            _ if self.mode == Mode::Legacy => {
                self.integers(array, true, |row| Some((values[row] as i32).into()))
            }
            // 2^63 passes for the largest BIGINT, which has no double of its own.
            _ => self.integers(array, false, |row| {
                (values[row].abs() <= i64::MAX as f64).then(|| (values[row] as i64).into())
            }),
        }
    }

    fn of_intervals(self, array: &ArrayRef) -> Result<ArrayRef> {
        let (values, unit) = match self.from {
            Type::YearMonth(_, last) => (map(array, |months: i32| i64::from(months)), last.length()),
            Type::DayTime(_, last) => (natives::<i64>(array).to_vec(), last.length()),
            _ => (Vec::new(), 1),
        };
        match self.to {
            to if to.is_interval() => self.integers(array, false, |row| {
                Some((values[row] - values[row] % interval::precision(to)).into())
            }),
            Type::Decimal(..) if unit == SECOND => self.of_exact(array, &values, 6),
            _ => Self { mode: if self.mode == Mode::Try { Mode::Try } else { Mode::Ansi }, ..self }.of_exact(
                array,
                &Vec::from_iter(values.iter().map(|value| value / unit)),
                0,
            ),
        }
    }

    fn between_times(self, array: &ArrayRef) -> Result<ArrayRef> {
        let locals = match self.from {
            Type::Date => map(array, |date: i32| time::join(date, 0).ok()),
            Type::Timestamp => map(array, |instant| Some(self.zone.local(instant))),
            _ => map(array, Some::<i64>),
        };
        match self.to {
            Type::Date => self.each(array, |row| Some(time::split(locals[row]?).0)),
            Type::Timestamp => self.each(array, |row| Some(self.zone.instant(locals[row]?))),
            _ => self.each(array, |row| locals[row]),
        }
    }
}

fn map<T: ArrowNativeType, R>(array: &ArrayRef, convert: impl Fn(T) -> R) -> Vec<R> {
    natives::<T>(array).iter().copied().map(convert).collect()
}

/// What `write` writes for each row that has a value.
pub fn strings(array: &dyn Array, write: &text::Writer) -> Result<ArrayRef> {
    let (mut strings, mut text, nulls) =
        (StringViewBuilder::with_capacity(array.len()), String::new(), array.logical_nulls());
    for row in 0..array.len() {
        text.clear();
        let is_valid = nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row));
        strings.append_option(is_valid.then(|| write(&mut text, row)).transpose()?.map(|()| &text));
    }
    Ok(Arc::new(StringViewBuilder::finish(&mut strings)))
}
