//! Between the Arrow types that files and programs use, and the one for each Spark type that queries do.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, ListArray, MapArray, RecordBatch, StructArray, new_null_array};
use arrow::compute::{CastOptions, cast_with_options};
use arrow::datatypes::{self as arrow_types, DataType, IntervalUnit, Schema, TimeUnit};

use crate::error::invalid;
use crate::operators::{assemble, batch_of};
use crate::types::coercion::common;
use crate::types::{Field, Type, same_name};
use crate::values::arrays::{Lists, natives, of_members, of_natives};
use crate::{Error, Result};

pub fn fields_of(fields: &arrow_types::Fields) -> Result<Vec<Field>> {
    fields.iter().map(|field| Ok(Field::new(field.name(), type_of(field.data_type())?))).collect()
}

pub fn type_of(ty: &DataType) -> Result<Type> {
    use DataType::*;
    Ok(match ty {
        Null => Type::Null,
        Boolean => Type::Boolean,
        Int8 => Type::Byte,
        Int16 | UInt8 => Type::Short,
        Int32 | UInt16 => Type::Int,
        Int64 | UInt32 => Type::Long,
        UInt64 => Type::Decimal(20, 0),
        Float32 => Type::Float,
        Float64 => Type::Double,
        Decimal32(precision, scale @ 0..)
        | Decimal64(precision, scale @ 0..)
        | Decimal128(precision, scale @ 0..) => Type::Decimal(*precision, scale.cast_unsigned()),
        Utf8 | LargeUtf8 | Utf8View => Type::String,
        Binary | LargeBinary | BinaryView | FixedSizeBinary(_) => Type::Binary,
        Date32 => Type::Date,
        Timestamp(_, Some(_)) => Type::Timestamp,
        Timestamp(_, None) => Type::TimestampNtz,
        Interval(IntervalUnit::YearMonth) => Type::YEAR_TO_MONTH,
        Duration(TimeUnit::Microsecond) => Type::DAY_TO_SECOND,
        Interval(IntervalUnit::MonthDayNano) => Type::CalendarInterval,
        Dictionary(_, values) => type_of(values)?,
        List(element) | LargeList(element) | FixedSizeList(element, _) => {
            Type::array(type_of(element.data_type())?)
        }
        Struct(fields) => Type::Struct(fields_of(fields)?),
        Map(entries, _) if let Struct(pair) = entries.data_type() => {
            Type::map(type_of(pair[0].data_type())?, type_of(pair[1].data_type())?)
        }
        other => return Err(Error::unsupported(format!("the Arrow type {other}"))),
    })
}

/// The columns of these names and types. One that the batch lacks is NULL.
pub fn import_batch(batch: &RecordBatch, fields: &[Field]) -> Result<RecordBatch> {
    batch_of(
        import_members(batch.schema_ref().fields(), batch.columns(), fields, batch.num_rows())?,
        batch.num_rows(),
    )
}

pub fn find(stored: &arrow_types::Fields, name: &str) -> Option<usize> {
    stored
        .iter()
        .position(|own| own.name() == name)
        .or_else(|| stored.iter().position(|own| same_name(own.name(), name)))
}

fn import_members(
    stored: &arrow_types::Fields,
    arrays: &[ArrayRef],
    fields: &[Field],
    rows: usize,
) -> Result<Vec<ArrayRef>> {
    let member = |field: &Field| {
        find(stored, &field.name).map_or_else(
            || Ok(new_null_array(&field.ty.arrow(), rows)),
            |index| import(&arrays[index], field),
        )
    };
    fields.iter().map(member).collect()
}

/// Converts only where nothing is lost.
pub fn import(array: &ArrayRef, Field { name, ty }: &Field) -> Result<ArrayRef> {
    let exact = |array: &ArrayRef, ty: &DataType| {
        cast_with_options(array, ty, &CastOptions { safe: false, ..CastOptions::default() })
    };
    let part = |array: &ArrayRef, ty: &Type| import(array, &Field::new(name, ty.clone()));
    match (array.data_type(), ty) {
        (own, _) if !ty.is_nested() && *own == ty.arrow() => Ok(array.clone()),
        (DataType::Dictionary(_, values), _) => part(&exact(array, values)?, ty),
        (DataType::LargeList(element) | DataType::FixedSizeList(element, _), _) => {
            part(&exact(array, &DataType::List(element.clone()))?, ty)
        }
        (DataType::Struct(stored), Type::Struct(fields)) => of_members(
            fields,
            import_members(stored, array.as_struct().columns(), fields, array.len())?,
            array.nulls().cloned(),
            array.len(),
        ),
        (DataType::List(_), Type::Array(element)) => {
            let lists = Lists::new(array)?;
            lists.with_elements(part(&lists.elements, element)?)
        }
        (DataType::Map(entries, _), Type::Map(..)) if let Some(Type::Struct(pair)) = ty.element() => {
            let maps = array.as_map();
            let lists = Lists::new(&ListArray::try_new(
                entries.clone(),
                maps.offsets().clone(),
                Arc::new(maps.entries().clone()),
                maps.nulls().cloned(),
            )?)?;
            lists.with_elements(of_members(
                &pair,
                vec![part(&lists.member(0), &pair[0].ty)?, part(&lists.member(1), &pair[1].ty)?],
                None,
                lists.elements.len(),
            )?)
        }
        (DataType::Timestamp(unit, _), Type::Timestamp | Type::TimestampNtz) => {
            let micros = |count: &i64| match unit {
                TimeUnit::Nanosecond => count.div_euclid(1000),
                _ => count.saturating_mul([1_000_000, 1000, 1][*unit as usize]),
            };
            of_natives(Vec::from_iter(natives::<i64>(array).iter().map(micros)), array.nulls().cloned(), ty)
        }
        (own, _) => match type_of(own)? {
            Type::Null => Ok(new_null_array(&ty.arrow(), array.len())),
            own if is_widening(&own, ty) => Ok(exact(array, &ty.arrow())?),
            own => Err(invalid!(
                SCHEMA_MISMATCH,
                "the column `{name}` is stored as {}, and cannot be read as {}",
                own.sql(),
                ty.sql()
            )),
        },
    }
}

fn is_widening(from: &Type, to: &Type) -> bool {
    match (from, to) {
        (Type::String | Type::Binary, Type::String | Type::Binary)
        | (Type::Int, Type::Byte | Type::Short) => true,
        (Type::Long | Type::Decimal(..), Type::Double) => false,
        _ => {
            from == to || from.is_numeric() && to.is_numeric() && common(from, to, true).as_ref() == Some(to)
        }
    }
}

/// The rows with their names, with Arrow's own maps, and with the zone UTC on instants.
pub fn export_batch(batch: &RecordBatch, fields: &[Field]) -> Result<RecordBatch> {
    let (fields, columns) = export_members(batch.columns(), fields)?;
    Ok(assemble(Arc::new(Schema::new(fields)), columns, batch.num_rows())?)
}

fn export_members(arrays: &[ArrayRef], fields: &[Field]) -> Result<(Vec<arrow_types::Field>, Vec<ArrayRef>)> {
    let arrays = arrays
        .iter()
        .zip(fields)
        .map(|(array, field)| export(array, &field.ty))
        .collect::<Result<Vec<_>>>()?;
    Ok((
        arrays
            .iter()
            .zip(fields)
            .map(|(array, field)| arrow_types::Field::new(&field.name, array.data_type().clone(), true))
            .collect(),
        arrays,
    ))
}

fn export(array: &ArrayRef, ty: &Type) -> Result<ArrayRef> {
    Ok(match (ty, ty.element()) {
        (Type::Timestamp, _) => Arc::new(
            array.as_primitive::<arrow_types::TimestampMicrosecondType>().clone().with_timezone("UTC"),
        ),
        (Type::Struct(fields), _) => {
            let (fields, members) = export_members(array.as_struct().columns(), fields)?;
            Arc::new(StructArray::try_new_with_length(
                fields.into(),
                members,
                array.nulls().cloned(),
                array.len(),
            )?)
        }
        (_, Some(element)) => {
            let lists = Lists::new(array)?;
            let (_, offsets, elements, nulls) = lists
                .with_elements(export(&lists.elements, &element)?)?
                .as_list::<i32>()
                .clone()
                .into_parts();
            if matches!(ty, Type::Array(_)) {
                return Ok(Arc::new(ListArray::try_new(
                    arrow_types::Field::new("element", elements.data_type().clone(), true).into(),
                    offsets,
                    elements,
                    nulls,
                )?));
            }
            let (pair, members, _) = elements.as_struct().clone().into_parts();
            let entries = StructArray::try_new(
                vec![(*pair[0]).clone().with_nullable(false), (*pair[1]).clone()].into(),
                members,
                None,
            )?;
            Arc::new(MapArray::try_new(
                arrow_types::Field::new("key_value", entries.data_type().clone(), false).into(),
                offsets,
                entries,
                nulls,
                false,
            )?)
        }
        _ => array.clone(),
    })
}
