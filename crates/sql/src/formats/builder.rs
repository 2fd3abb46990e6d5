//! Makes columns of the values in text, for CSV and JSON.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, LargeBinaryArray, NullArray, RecordBatch};
use arrow::buffer::{NullBuffer, OffsetBuffer};

use super::times::Times;
use crate::Result;
use crate::operators::batch_of;
use crate::types::Type;
use crate::values::arrays::{Shape, of_members, of_natives};
use crate::values::{decimal, interval, number};

/// A column that can take back its last rows, as it must when a record turns out to be damaged.
pub struct Builder {
    pub ty: Type,
    valid: Vec<bool>,
    /// Each value's bits, or where it ends among the bytes or the elements.
    words: Vec<i64>,
    decimals: Vec<i128>,
    bytes: Vec<u8>,
    /// The members, or the elements.
    pub parts: Vec<Builder>,
}

impl Builder {
    pub fn new(ty: &Type) -> Self {
        let parts = match ty {
            Type::Struct(fields) => fields.iter().map(|field| Self::new(&field.ty)).collect(),
            _ => Vec::from_iter(ty.element().as_ref().map(Self::new)),
        };
        Self {
            ty: ty.clone(),
            valid: Vec::new(),
            words: Vec::new(),
            decimals: Vec::new(),
            bytes: Vec::new(),
            parts,
        }
    }

    pub fn len(&self) -> usize {
        self.valid.len()
    }

    pub fn is_null(&self, row: usize) -> bool {
        !self.valid[row]
    }

    /// Ends a row whose bytes, elements or members have been added. Members that it lacks are NULL.
    #[inline]
    pub fn close(&mut self, is_valid: bool) {
        self.valid.push(is_valid);
        match self.ty {
            Type::Struct(_) => self
                .parts
                .iter_mut()
                .filter(|part| part.len() < self.valid.len())
                .for_each(|part| part.close(false)),
            Type::Decimal(..) => self.decimals.push(0),
            _ => self.words.push(self.parts.first().map_or(self.bytes.len(), Self::len) as i64),
        }
    }

    #[inline]
    pub fn push_bytes(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        self.close(true);
    }

    #[inline]
    pub fn push_word(&mut self, word: i64) {
        self.valid.push(true);
        self.words.push(word);
    }

    /// Adds nothing, if the text is not of its type.
    #[inline]
    pub fn push_text(&mut self, text: &str, times: &Times) -> Option<()> {
        let word = match self.ty {
            Type::String | Type::Binary => {
                self.push_bytes(text.as_bytes());
                return Some(());
            }
            Type::Decimal(precision, scale) => {
                self.decimals.push(decimal::convert(decimal::parse(text)?, precision, scale)?);
                self.valid.push(true);
                return Some(());
            }
            Type::Boolean => {
                ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(text))? as i64
            }
            Type::Byte => text.parse::<i8>().ok()?.into(),
            Type::Short => text.parse::<i16>().ok()?.into(),
            Type::Int => text.parse::<i32>().ok()?.into(),
            Type::Long => text.parse().ok()?,
            Type::Float => number::parse_float::<f32>(text)?.to_bits().into(),
            Type::Double => number::parse_float::<f64>(text)?.to_bits().cast_signed(),
            Type::Date => times.date(text)?.into(),
            Type::Timestamp => times.instant(text)?,
            Type::TimestampNtz => times.local(text)?,
            Type::YearMonth(..) | Type::DayTime(..) => interval::parse_fields(text, &self.ty)?,
            _ => return None,
        };
        self.push_word(word);
        Some(())
    }

    pub fn truncate(&mut self, rows: usize) {
        self.valid.truncate(rows);
        self.words.truncate(rows);
        self.decimals.truncate(rows);
        let end = if matches!(self.ty, Type::Struct(_)) {
            rows
        } else {
            self.words.last().map_or(0, |end| *end as usize)
        };
        self.bytes.truncate(end);
        self.parts.iter_mut().for_each(|part| part.truncate(end));
    }

    /// Leaves it empty.
    pub fn finish(&mut self) -> Result<ArrayRef> {
        let (valid, words, ty) = (std::mem::take(&mut self.valid), std::mem::take(&mut self.words), &self.ty);
        let (rows, nulls) = (valid.len(), valid.contains(&false).then(|| NullBuffer::from(&valid[..])));
        self.valid.reserve(rows);
        self.words.reserve(words.len());
        let mut parts = self.parts.iter_mut().map(Self::finish).collect::<Result<Vec<_>>>()?;
        match ty {
            Type::Null => Ok(Arc::new(NullArray::new(rows))),
            Type::Boolean => {
                Ok(Arc::new(BooleanArray::new(words.iter().map(|word| *word != 0).collect(), nulls)))
            }
            Type::Byte => of_natives(Vec::from_iter(words.iter().map(|word| *word as i8)), nulls, ty),
            Type::Short => of_natives(Vec::from_iter(words.iter().map(|word| *word as i16)), nulls, ty),
            Type::Int | Type::Float | Type::Date | Type::YearMonth(..) => {
                of_natives(Vec::from_iter(words.iter().map(|word| *word as i32)), nulls, ty)
            }
            Type::Decimal(..) => {
                of_natives(std::mem::replace(&mut self.decimals, Vec::with_capacity(rows)), nulls, ty)
            }
            Type::String | Type::Binary => {
                let (offsets, capacity) =
                    (OffsetBuffer::new([0].into_iter().chain(words).collect()), self.bytes.len());
                let bytes = LargeBinaryArray::try_new(
                    offsets,
                    std::mem::replace(&mut self.bytes, Vec::with_capacity(capacity)).into(),
                    nulls,
                )?;
                let plain: ArrayRef = if *ty == Type::String {
                    Arc::new(arrow::array::LargeStringArray::try_from_binary(bytes)?)
                } else {
                    Arc::new(bytes)
                };
                Ok(arrow::compute::cast(&plain, &ty.arrow())?)
            }
            Type::Struct(fields) => of_members(fields, parts, nulls, rows),
            Type::Array(_) | Type::Map(..) => {
                let mut shape = Shape::new();
                words.into_iter().zip(valid).for_each(|(end, is_valid)| shape.push(end as usize, is_valid));
                shape.finish(parts.remove(0))
            }
            _ => of_natives(words, nulls, ty),
        }
    }
}

/// What an error says of a value that is not of its column's type.
pub fn misfit(column: &str, text: &str, ty: &Type) -> String {
    let hint = match ty {
        Type::Date => "name its pattern with the option dateFormat, or ",
        Type::Timestamp | Type::TimestampNtz => "name its pattern with the option timestampFormat, or ",
        _ => "",
    };
    format!(
        "column `{column}`: {:?} is no {}; {hint}set the option mode to PERMISSIVE to read it as NULL",
        String::from_iter(text.chars().take(80)),
        ty.sql()
    )
}

/// The rows that a builder of structs holds, if any.
pub fn rows_of(rows: &mut Builder) -> Result<Option<RecordBatch>> {
    let structs = rows.finish()?;
    (!structs.is_empty()).then(|| batch_of(structs.as_struct().columns().to_vec(), structs.len())).transpose()
}
