//! Spark's types, how Arrow holds each, and which convert to which (`coercion`).

pub mod coercion;

use std::fmt::{self, Display};
use std::sync::Arc;

use arrow::datatypes::{self as arrow_types, DataType, IntervalUnit, Schema, SchemaRef, TimeUnit};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// The most digits that a decimal has.
pub const MAX_PRECISION: u8 = 38;

/// The type of a column. It prints, and parses, as Spark spells it: `array<decimal(10,2)>`. Any value may be NULL.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the variants are Spark's types, by Spark's names")]
pub enum Type {
    Null,
    Boolean,
    Byte,
    Short,
    Int,
    Long,
    Float,
    Double,
    /// With its precision and scale.
    Decimal(u8, u8),
    String,
    Binary,
    Date,
    /// An instant, which is shown in the session's time zone.
    Timestamp,
    /// A date and a time of day, in no zone.
    TimestampNtz,
    /// A number of months, with the first and last unit that it is written in.
    YearMonth(Unit, Unit),
    /// A number of microseconds, likewise.
    DayTime(Unit, Unit),
    /// Months, days and microseconds.
    CalendarInterval,
    Array(Box<Type>),
    Map(Box<Type>, Box<Type>),
    Struct(Vec<Field>),
}

/// A column, or a member of a struct.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Field {
    /// Looked up without regard to case.
    pub name: String,
    /// Its type.
    pub ty: Type,
}

/// A unit of an interval.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Unit {
    Year,
    Month,
    Day,
    Hour,
    Minute,
    Second,
}

impl Field {
    /// A field of this name and type.
    pub fn new(name: impl Into<String>, ty: Type) -> Self {
        Self { name: name.into(), ty }
    }
}

/// Whether two names mean the same column, table or field.
pub fn same_name(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b) || !a.is_ascii() && a.to_lowercase() == b.to_lowercase()
}

impl Type {
    pub(crate) const YEAR_TO_MONTH: Self = Self::YearMonth(Unit::Year, Unit::Month);
    pub(crate) const DAY_TO_SECOND: Self = Self::DayTime(Unit::Day, Unit::Second);

    pub(crate) fn array(element: Self) -> Self {
        Self::Array(Box::new(element))
    }

    pub(crate) fn map(key: Self, value: Self) -> Self {
        Self::Map(Box::new(key), Box::new(value))
    }

    pub(crate) fn is_integral(&self) -> bool {
        matches!(self, Self::Byte | Self::Short | Self::Int | Self::Long)
    }

    pub(crate) fn is_floating(&self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    /// Whether it is an integer, a floating-point number or a decimal.
    pub fn is_numeric(&self) -> bool {
        self.is_integral() || self.is_floating() || matches!(self, Self::Decimal(..))
    }

    pub(crate) fn is_timestamp(&self) -> bool {
        matches!(self, Self::Timestamp | Self::TimestampNtz)
    }

    pub(crate) fn is_datetime(&self) -> bool {
        self.is_timestamp() || *self == Self::Date
    }

    pub(crate) fn is_interval(&self) -> bool {
        matches!(self, Self::YearMonth(..) | Self::DayTime(..))
    }

    pub(crate) fn is_nested(&self) -> bool {
        matches!(self, Self::Array(_) | Self::Map(..) | Self::Struct(_))
    }

    /// Whether this type, or one inside it, passes `test`.
    pub(crate) fn holds(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Array(element) => element.holds(test),
                Self::Map(key, value) => key.holds(test) || value.holds(test),
                Self::Struct(fields) => fields.iter().any(|field| field.ty.holds(test)),
                _ => false,
            }
    }

    /// What an array holds, or a map, which is kept as an array of its entries.
    pub(crate) fn element(&self) -> Option<Self> {
        match self {
            Self::Array(element) => Some((**element).clone()),
            Self::Map(key, value) => Some(Self::Struct(vec![
                Field::new("key", (**key).clone()),
                Field::new("value", (**value).clone()),
            ])),
            _ => None,
        }
    }

    /// The precision and scale of the decimal that holds every value of this type.
    pub(crate) fn digits(&self) -> Option<(u8, u8)> {
        Some(match self {
            Self::Byte => (3, 0),
            Self::Short => (5, 0),
            Self::Int => (10, 0),
            Self::Long => (20, 0),
            Self::Decimal(precision, scale) => (*precision, *scale),
            _ => return None,
        })
    }

    pub(crate) fn bounded_decimal(precision: u8, scale: u8) -> Self {
        Self::Decimal(precision.min(MAX_PRECISION), scale.min(MAX_PRECISION))
    }

    /// How Arrow holds it inside a query. `formats::conform` converts for the world outside.
    pub(crate) fn arrow(&self) -> DataType {
        match self {
            Self::Null => DataType::Null,
            Self::Boolean => DataType::Boolean,
            Self::Byte => DataType::Int8,
            Self::Short => DataType::Int16,
            Self::Int => DataType::Int32,
            Self::Long => DataType::Int64,
            Self::Float => DataType::Float32,
            Self::Double => DataType::Float64,
            Self::Decimal(precision, scale) => DataType::Decimal128(*precision, scale.cast_signed()),
            Self::String => DataType::Utf8View,
            Self::Binary => DataType::BinaryView,
            Self::Date => DataType::Date32,
            Self::Timestamp | Self::TimestampNtz => DataType::Timestamp(TimeUnit::Microsecond, None),
            Self::YearMonth(..) => DataType::Interval(IntervalUnit::YearMonth),
            Self::DayTime(..) => DataType::Duration(TimeUnit::Microsecond),
            Self::CalendarInterval => DataType::Interval(IntervalUnit::MonthDayNano),
            Self::Array(_) | Self::Map(..) => {
                DataType::new_list(self.element().map_or(DataType::Null, |element| element.arrow()), true)
            }
            Self::Struct(fields) => DataType::Struct(arrow_schema(fields).fields().clone()),
        }
    }

    /// As statements, error messages and the names of columns spell it.
    pub fn sql(&self) -> String {
        match self {
            Self::Array(element) => format!("ARRAY<{}>", element.sql()),
            Self::Map(key, value) => format!("MAP<{}, {}>", key.sql(), value.sql()),
            Self::Struct(fields) => {
                let member = |field: &Field| format!("{}: {}", quote_name(&field.name), field.ty.sql());
                format!("STRUCT<{}>", fields.iter().map(member).join(", "))
            }
            _ => self.to_string().to_uppercase(),
        }
    }
}

/// A name as a statement must spell it.
pub fn quote_name(name: &str) -> String {
    let is_plain = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if is_plain { name.to_owned() } else { format!("`{}`", name.replace('`', "``")) }
}

pub fn arrow_schema(fields: &[Field]) -> SchemaRef {
    let fields = fields.iter().map(|field| arrow_types::Field::new(&field.name, field.ty.arrow(), true));
    Arc::new(Schema::new(Vec::from_iter(fields)))
}

impl Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Null => "void",
            Self::Boolean => "boolean",
            Self::Byte => "tinyint",
            Self::Short => "smallint",
            Self::Int => "int",
            Self::Long => "bigint",
            Self::Float => "float",
            Self::Double => "double",
            Self::String => "string",
            Self::Binary => "binary",
            Self::Date => "date",
            Self::Timestamp => "timestamp",
            Self::TimestampNtz => "timestamp_ntz",
            Self::CalendarInterval => "interval",
            Self::Decimal(precision, scale) => return write!(f, "decimal({precision},{scale})"),
            Self::YearMonth(first, last) | Self::DayTime(first, last) => {
                let units = [first, last].into_iter().dedup().map(|unit| unit.name());
                return write!(f, "interval {}", units.format(" to "));
            }
            Self::Array(element) => return write!(f, "array<{element}>"),
            Self::Map(key, value) => return write!(f, "map<{key},{value}>"),
            Self::Struct(fields) => {
                let members = fields.iter().map(|field| format!("{}:{}", field.name, field.ty));
                return write!(f, "struct<{}>", members.format(","));
            }
        })
    }
}

impl Unit {
    pub(crate) const ALL: [Self; 6] =
        [Self::Year, Self::Month, Self::Day, Self::Hour, Self::Minute, Self::Second];

    pub(crate) fn name(self) -> &'static str {
        ["year", "month", "day", "hour", "minute", "second"][self as usize]
    }

    /// In months or in microseconds.
    pub(crate) fn length(self) -> i64 {
        [12, 1, 86_400_000_000, 3_600_000_000, 60_000_000, 1_000_000][self as usize]
    }

    /// The type of the intervals that are written from this unit to `last`.
    pub(crate) fn to(self, last: Self) -> Option<Type> {
        match (self <= last, last <= Self::Month, self >= Self::Day) {
            (true, true, _) => Some(Type::YearMonth(self, last)),
            (true, _, true) => Some(Type::DayTime(self, last)),
            _ => None,
        }
    }
}
