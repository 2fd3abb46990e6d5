//! Makes columns of the values in text, and text of the values in columns. CSV and JSON share these.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, BooleanArray, LargeBinaryArray, NullArray};
use arrow::buffer::{NullBuffer, OffsetBuffer};

use super::Options;
use crate::Result;
use crate::types::Type;
use crate::values::arrays::{Shape, of_members, of_natives};
use crate::values::pattern::Pattern;
use crate::values::text::{self, Style, Writer};
use crate::values::time::{self, Zone};
use crate::values::{decimal, interval, number};

/// How dates and times are spelled. With no pattern, they are read as a cast reads them.
pub struct Times {
    zone: Zone,
    date: Option<Pattern>,
    instant: Option<Pattern>,
    local: Option<Pattern>,
}

impl Times {
    pub fn new(Options { zone, given, .. }: &Options) -> Result<Self> {
        let pattern = |text: &Option<String>| text.as_deref().map(Pattern::new).transpose();
        Ok(Self {
            zone: zone.clone(),
            date: pattern(&given.date_pattern)?,
            instant: pattern(&given.timestamp_pattern)?,
            local: pattern(&given.local_pattern)?,
        })
    }

    pub fn date(&self, text: &str) -> Option<i32> {
        self.date
            .as_ref()
            .map_or_else(|| time::parse_date(text), |pattern| Some(time::split(pattern.read(text)?.0).0))
    }

    pub fn instant(&self, text: &str) -> Option<i64> {
        self.instant.as_ref().map_or_else(
            || time::parse_instant(text, &self.zone),
            |pattern| pattern.read_instant(text, &self.zone),
        )
    }

    fn local(&self, text: &str) -> Option<i64> {
        let (local, zone) = self
            .local
            .as_ref()
            .map_or_else(|| time::parse_timestamp(text, || None), |pattern| pattern.read(text))?;
        zone.is_none().then_some(local)
    }

    /// Spark's own patterns drop what is below a millisecond. These keep it, where there is any.
    pub fn writer(&self, array: &dyn Array, ty: &Type) -> Result<Writer> {
        let (given, offset, zone) = match ty {
            Type::Date if let Some(pattern) = self.date.clone() => {
                return Ok(text::each(array, move |out, date| {
                    pattern.write(out, time::join(date, 0)?, &Zone::utc())
                }));
            }
            Type::Timestamp => (&self.instant, "XXX", self.zone.clone()),
            Type::TimestampNtz => (&self.local, "", Zone::utc()),
            _ => return text::writer(array, ty, &self.zone, Style::Cast),
        };
        let pattern = |fraction| {
            given
                .clone()
                .map_or_else(|| Pattern::new(&format!("yyyy-MM-dd'T'HH:mm:ss.{fraction}{offset}")), Ok)
        };
        let (coarse, fine) = (pattern("SSS")?, pattern("SSSSSS")?);
        Ok(text::each(array, move |out, at: i64| {
            if at % 1000 == 0 { &coarse } else { &fine }.write(out, at, &zone)
        }))
    }
}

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
