//! A column as R holds it, with the types that Spark gives it.

use std::ops::Range;

use firesteel_sql::arrow::array::{Array, ArrayRef, ArrowPrimitiveType, AsArray, StringViewArray};
use firesteel_sql::arrow::compute::cast;
use firesteel_sql::arrow::datatypes::{
    DataType, Date32Type, Float64Type, Int32Type, TimestampMicrosecondType,
};

use super::{NA_DOUBLE, NA_INTEGER};
use crate::backend::Value;
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub enum Vector {
    Logical(Vec<i32>),
    Integer(Vec<i32>),
    Double(Vec<f64>),
    /// Days.
    Date(Vec<f64>),
    /// Seconds, and R's name of the zone. A time with no zone is shown in UTC, and an instant in R's own.
    Time(Vec<f64>, &'static str),
    Text(StringViewArray),
    List(Vec<Value>),
}

impl Vector {
    pub fn new(array: &ArrayRef) -> Result<Self> {
        use DataType::*;
        let in_each = |cell: &dyn Fn(usize) -> Value| {
            Self::List(
                (0..array.len())
                    .map(|row| if array.is_valid(row) { cell(row) } else { Value::Null })
                    .collect(),
            )
        };
        Ok(match array.data_type() {
            Null => Self::List(vec![Value::Null; array.len()]),
            Boolean => {
                Self::Logical(filled::<Int32Type, _>(&cast(array, &Int32)?, NA_INTEGER, |value| value))
            }
            Int8 | Int16 | Int32 => {
                Self::Integer(filled::<Int32Type, _>(&cast(array, &Int32)?, NA_INTEGER, |value| value))
            }
            // Arrow would round the digits and then their quotient.
            Decimal128(16.., _) => Self::new(&cast(&cast(array, &Utf8)?, &Float64)?)?,
            Int64 | Float32 | Float64 | Decimal128(..) => {
                Self::Double(filled::<Float64Type, _>(&cast(array, &Float64)?, NA_DOUBLE, |value| value))
            }
            Date32 => Self::Date(filled::<Date32Type, _>(array, NA_DOUBLE, f64::from)),
            Timestamp(_, zone) => {
                let seconds = |micros: i64| {
                    micros.div_euclid(1_000_000) as f64 + micros.rem_euclid(1_000_000) as f64 / 1e6
                };
                Self::Time(
                    filled::<TimestampMicrosecondType, _>(array, NA_DOUBLE, seconds),
                    if zone.is_some() { "" } else { "UTC" },
                )
            }
            Utf8View => Self::Text(array.as_string_view().clone()),
            BinaryView => in_each(&|row| Value::Raw(array.as_binary_view().value(row).to_vec().into())),
            List(_) => {
                let (lists, elements) = (array.as_list::<i32>(), Self::new(array.as_list::<i32>().values())?);
                in_each(&|row| Value::List(elements.cells(span(lists.value_offsets(), row)).collect()))
            }
            Map(..) => {
                let maps = array.as_map();
                let (keys, values) = (cast(maps.keys(), &Utf8View)?, Self::new(maps.values())?);
                let entry = |at| (keys.as_string_view().value(at).to_owned(), values.cell(at));
                in_each(&|row| Value::Map(span(maps.value_offsets(), row).map(entry).collect()))
            }
            Struct(fields) => {
                let members =
                    array.as_struct().columns().iter().map(Self::new).collect::<Result<Vec<_>>>()?;
                let names = || fields.iter().map(|field| field.name().clone());
                in_each(&|row| {
                    Value::Struct(names().zip(members.iter().map(|member| member.cell(row))).collect())
                })
            }
            _ => return Err(Error::Unsupported("bringing an interval into R".into())),
        })
    }

    pub fn cell(&self, row: usize) -> Value {
        let whole = |values: &[i32], wrap: fn(i32) -> Value| {
            if values[row] == NA_INTEGER { Value::Null } else { wrap(values[row]) }
        };
        let double = |values: &[f64], wrap: &dyn Fn(f64) -> Value| {
            if values[row].to_bits() == NA_DOUBLE.to_bits() { Value::Null } else { wrap(values[row]) }
        };
        match self {
            Self::Logical(values) => whole(values, |value| Value::Bool(value != 0)),
            Self::Integer(values) => whole(values, Value::Int),
            Self::Double(values) => double(values, &Value::Double),
            Self::Date(values) => double(values, &|days| Value::Date(days as i32)),
            Self::Time(values, _) => double(values, &Value::Time),
            Self::Text(texts) if texts.is_null(row) => Value::Null,
            Self::Text(texts) => Value::Text(texts.value(row).to_owned()),
            Self::List(values) => values[row].clone(),
        }
    }

    pub fn cells(&self, rows: Range<usize>) -> impl Iterator<Item = Value> {
        rows.map(|row| self.cell(row))
    }

    /// For a SparkR without our hook. It reads numbers with no tags fastest, and takes their class from the schema.
    pub fn into_reply(self, rows: usize) -> Value {
        match self {
            Self::Integer(values) => Value::Integers(b'i', values),
            Self::Logical(values) => Value::Integers(b'b', values),
            Self::Double(values) | Self::Date(values) | Self::Time(values, "") => Value::Doubles(values),
            Self::List(values) => Value::List(values),
            _ => Value::List(self.cells(0..rows).collect()),
        }
    }
}

fn filled<T: ArrowPrimitiveType, R: Copy>(
    array: &ArrayRef,
    missing: R,
    convert: impl Fn(T::Native) -> R,
) -> Vec<R> {
    let mut values = Vec::from_iter(array.as_primitive::<T>().values().iter().map(|value| convert(*value)));
    if let Some(nulls) = array.nulls() {
        (!nulls.inner()).set_indices().for_each(|row| values[row] = missing);
    }
    values
}

fn span(offsets: &[i32], row: usize) -> Range<usize> {
    offsets[row] as usize..offsets[row + 1] as usize
}
