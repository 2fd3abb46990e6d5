//! R's values as columns of given types. A value is taken if it fits with no loss, and refused otherwise.

use std::sync::Arc;

use firesteel_sql::arrow::array::{
    ArrayRef, BinaryViewBuilder, Decimal128Builder, Float64Builder, Int64Builder, ListArray, MapArray,
    NullBufferBuilder, RecordBatch, StringViewBuilder, StructArray,
};
use firesteel_sql::arrow::buffer::OffsetBuffer;
use firesteel_sql::arrow::compute::cast;
use firesteel_sql::arrow::datatypes::{self, DataType, TimeUnit};
use firesteel_sql::{Field, Type};

use super::number::{Number, micros};
use super::read::{Data, Object};
use super::{Manner, NA_DOUBLE, NA_INTEGER};
use crate::{Error, Result};

/// The rows in a packed list of rows or of data frames. Each column is named by its position.
pub fn batch_of(packed: &[u8], fields: &[Field], manner: Manner) -> Result<RecordBatch> {
    let (packed, mut columns) =
        (Object::read(packed)?, Vec::from_iter(fields.iter().map(|field| Column::new(&field.ty, manner))));
    let has_frames = packed.class == b"frames";
    // A frame with no rows fits any schema.
    for item in
        packed.items().iter().filter(|item| !has_frames || item.items().iter().any(|column| column.len() > 0))
    {
        let (values, rows) = (item.items(), item.items().first().map_or(0, Object::len));
        if let Some(field) = fields.get(values.len()) {
            return Err(Error::Misfit(
                field.clone(),
                format!("nothing, as R has given only {} columns", values.len()),
            ));
        }
        if values.len() > fields.len() {
            return Err(Error::BadCall(format!(
                "the schema has {} columns, and R has given a column {} too",
                fields.len(),
                fields.len() + 1
            )));
        }
        for ((column, value), field) in columns.iter_mut().zip(values).zip(fields) {
            let outcome = match has_frames {
                true if value.len() != rows => Err(format!("{} values for {rows} rows", value.len())),
                true => column.extend(value),
                false => column.push(value),
            };
            outcome.map_err(|what| Error::Misfit(field.clone(), what))?;
        }
    }
    let arrays = columns.into_iter().map(Column::finish).collect::<Result<Vec<_>>>()?;
    Ok(RecordBatch::try_from_iter(
        arrays.into_iter().enumerate().map(|(position, array)| (position.to_string(), array)),
    )?)
}

/// An error says what does not fit.
type Fit<T = ()> = std::result::Result<T, String>;

struct Column<'a> {
    ty: &'a Type,
    manner: Manner,
    values: Values<'a>,
}

enum Values<'a> {
    /// Booleans, dates and times too.
    Whole(Int64Builder),
    Double(Float64Builder),
    Decimal(Decimal128Builder),
    Text(StringViewBuilder),
    Binary(BinaryViewBuilder),
    /// The elements, the keys and the values, or the members; and how many each row has added.
    Nested(Vec<Column<'a>>, Vec<usize>, NullBufferBuilder),
}

impl<'a> Column<'a> {
    fn new(ty: &'a Type, manner: Manner) -> Self {
        let nested = |types: Vec<&'a Type>| {
            Values::Nested(
                types.into_iter().map(|ty| Self::new(ty, manner)).collect(),
                Vec::new(),
                NullBufferBuilder::new(0),
            )
        };
        let values = match ty {
            Type::Float | Type::Double => Values::Double(Float64Builder::new()),
            Type::Decimal(..) => Values::Decimal(Decimal128Builder::new()),
            Type::String => Values::Text(StringViewBuilder::new()),
            Type::Binary => Values::Binary(BinaryViewBuilder::new()),
            Type::Array(element) => nested(vec![element]),
            Type::Map(key, value) => nested(vec![key, value]),
            Type::Struct(fields) => nested(fields.iter().map(|field| &field.ty).collect()),
            _ => Values::Whole(Int64Builder::new()),
        };
        Self { ty, manner, values }
    }

    fn push_null(&mut self) {
        match &mut self.values {
            Values::Whole(values) => values.append_null(),
            Values::Double(values) => values.append_null(),
            Values::Decimal(values) => values.append_null(),
            Values::Text(values) => values.append_null(),
            Values::Binary(values) => values.append_null(),
            Values::Nested(parts, lengths, nulls) => {
                parts.iter_mut().filter(|_| matches!(self.ty, Type::Struct(_))).for_each(Self::push_null);
                lengths.push(0);
                nulls.append_null();
            }
        }
    }

    /// Adds one row.
    fn push(&mut self, value: &Object) -> Fit {
        let is_missing = match &value.data {
            Data::Null => true,
            Data::Logical([only]) | Data::Integer([only]) => i32::from_ne_bytes(*only) == NA_INTEGER,
            Data::Double([only]) => value.class != b"integer64" && is_na(f64::from_ne_bytes(*only)),
            Data::Text(texts) => texts[..] == [None],
            _ => false,
        };
        match (&mut self.values, self.ty, &value.data, value.class) {
            _ if is_missing => self.push_null(),
            (Values::Binary(values), _, Data::Raw(bytes), _) => values.append_value(bytes),
            (Values::Nested(parts, lengths, nulls), ty, _, class) => {
                let len = match (ty, value.items(), class) {
                    (Type::Map(..), vectors @ [keys, _], b"map") => parts
                        .iter_mut()
                        .zip(vectors)
                        .try_for_each(|(part, vector)| part.extend(vector))
                        .map(|()| keys.len()),
                    (Type::Struct(_), members, b"") if members.len() == parts.len() => parts
                        .iter_mut()
                        .zip(members)
                        .try_for_each(|(part, member)| part.push(member))
                        .map(|()| 1),
                    (Type::Array(_), ..) if class != b"map" => parts[0].extend(value).map(|()| value.len()),
                    _ => Err(described(value)),
                };
                lengths.push(len?);
                nulls.append_non_null();
            }
            _ if value.len() == 1 => self.extend(value)?,
            _ => return Err(described(value)),
        }
        Ok(())
    }

    /// Adds a row for each element.
    fn extend(&mut self, vector: &Object) -> Fit {
        let is_meant = match vector.class {
            b"Date" => *self.ty == Type::Date,
            b"POSIXct" => matches!(self.ty, Type::Timestamp | Type::TimestampNtz),
            b"integer64" => self.ty.is_numeric(),
            class => {
                class.is_empty() && (*self.ty != Type::Boolean || matches!(vector.data, Data::Logical(_)))
            }
        };
        let is_timed = matches!(vector.class, b"Date" | b"POSIXct");
        let mut add = |number: Option<Number>| match number {
            None => self.push(&Object { data: Data::Null, class: &[] }),
            Some(_) if !is_meant => Err(format!("{} values", vector.kind())),
            Some(number) => {
                self.push_number(number, is_timed).ok_or_else(|| format!("the {} {number}", vector.kind()))
            }
        };
        match &vector.data {
            Data::Logical(values) | Data::Integer(values) => values
                .iter()
                .map(|bytes| i32::from_ne_bytes(*bytes))
                .try_for_each(|value| add((value != NA_INTEGER).then_some(Number::Whole(value.into())))),
            Data::Double(values) if vector.class == b"integer64" => values
                .iter()
                .map(|bytes| i64::from_ne_bytes(*bytes))
                .try_for_each(|value| add((value != i64::MIN).then_some(Number::Whole(value)))),
            Data::Double(values) => values
                .iter()
                .map(|bytes| f64::from_ne_bytes(*bytes))
                .try_for_each(|value| add((!is_na(value)).then_some(Number::Double(value)))),
            Data::Text(texts) => texts.iter().try_for_each(|text| self.push_text(*text)),
            Data::List(items) if vector.class.is_empty() => items.iter().try_for_each(|item| self.push(item)),
            _ => Err(format!("{} values", vector.kind())),
        }
    }

    fn push_text(&mut self, text: Option<&[u8]>) -> Fit {
        match (&mut self.values, text.map(String::from_utf8_lossy)) {
            (_, None) => self.push_null(),
            (Values::Text(values), Some(text)) => values.append_value(text),
            (_, Some(text)) => return Err(format!("the character \"{text:.40}\"")),
        }
        Ok(())
    }

    /// With `is_timed`, it is a date or a time, whose fraction SparkR would cut.
    fn push_number(&mut self, number: Number, is_timed: bool) -> Option<()> {
        let double = number.to_double();
        match (&mut self.values, self.ty) {
            (Values::Double(values), _) if self.manner == Manner::Arrow || !double?.is_nan() => {
                values.append_value(double?)
            }
            _ if double.is_some_and(f64::is_nan) => self.push_null(),
            (Values::Decimal(values), Type::Decimal(precision, scale)) => {
                values.append_value(number.to_decimal(*precision, *scale)?)
            }
            (Values::Whole(values), Type::Timestamp | Type::TimestampNtz) => {
                let is_cut = is_timed && self.manner == Manner::Rows;
                values.append_value(if is_cut {
                    micros(double?)
                } else {
                    Number::Double((double? * 1e6).round()).to_whole()
                }?);
            }
            (Values::Whole(values), ty) => {
                let whole = if is_timed { Number::Double(double?.floor()) } else { number }.to_whole()?;
                let bits = match ty {
                    Type::Byte => 8,
                    Type::Boolean | Type::Short => 16,
                    Type::Int | Type::Date => 32,
                    Type::Long => 64,
                    _ => return None,
                };
                values.append_value(matches!(whole >> (bits - 1), 0 | -1).then_some(whole)?);
            }
            _ => return None,
        }
        Some(())
    }

    fn finish(self) -> Result<ArrayRef> {
        let field = |name: &str, array: &ArrayRef, is_nullable| {
            Arc::new(datatypes::Field::new(name, array.data_type().clone(), is_nullable))
        };
        Ok(match (self.values, self.ty) {
            (Values::Whole(mut values), ty) => {
                let steps: &[DataType] = match ty {
                    Type::Boolean => &[DataType::Boolean],
                    Type::Byte | Type::Short | Type::Int => &[DataType::Int32],
                    Type::Date => &[DataType::Int32, DataType::Date32],
                    Type::Timestamp | Type::TimestampNtz => {
                        &[DataType::Timestamp(TimeUnit::Microsecond, None)]
                    }
                    Type::Long => &[],
                    _ => {
                        return Ok(Arc::new(firesteel_sql::arrow::array::NullArray::new(
                            values.finish().len(),
                        )));
                    }
                };
                steps.iter().try_fold(Arc::new(values.finish()) as ArrayRef, |array, ty| cast(&array, ty))?
            }
            (Values::Double(mut values), Type::Float) => cast(&values.finish(), &DataType::Float32)?,
            (Values::Double(mut values), _) => Arc::new(values.finish()),
            (Values::Decimal(mut values), ty) => {
                let (precision, scale) =
                    if let Type::Decimal(precision, scale) = ty { (*precision, *scale) } else { (38, 0) };
                Arc::new(values.finish().with_precision_and_scale(precision, scale.cast_signed())?)
            }
            (Values::Text(mut values), _) => Arc::new(values.finish()),
            (Values::Binary(mut values), _) => Arc::new(values.finish()),
            (Values::Nested(parts, lengths, mut nulls), ty) => {
                let (mut parts, nulls) =
                    (parts.into_iter().map(Self::finish).collect::<Result<Vec<_>>>()?, nulls.finish());
                let offsets =
                    OffsetBuffer::try_from_lengths(lengths.iter().copied()).map_err(|_| Error::TooLarge)?;
                match ty {
                    Type::Struct(fields) => {
                        let fields = fields
                            .iter()
                            .zip(&parts)
                            .map(|(own, array)| field(&own.name, array, true))
                            .collect();
                        Arc::new(StructArray::try_new_with_length(fields, parts, nulls, lengths.len())?)
                    }
                    Type::Map(..) => {
                        let pair = vec![field("key", &parts[0], false), field("value", &parts[1], true)];
                        let entries = StructArray::try_new(pair.into(), parts, None)?;
                        let entry = field("entries", &(Arc::new(entries.clone()) as ArrayRef), false);
                        Arc::new(MapArray::try_new(entry, offsets, entries, nulls, false)?)
                    }
                    _ => Arc::new(ListArray::try_new(
                        field("element", &parts[0], true),
                        offsets,
                        parts.remove(0),
                        nulls,
                    )?),
                }
            }
        })
    }
}

fn described(value: &Object) -> String {
    format!("a {} of length {}", value.kind(), value.len())
}

/// Arithmetic changes the high word of NA, and R goes by the low one.
fn is_na(value: f64) -> bool {
    value.is_nan() && value.to_bits() as u32 == NA_DOUBLE.to_bits() as u32
}
