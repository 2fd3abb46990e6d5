//! Reads what `pack` in `R/values.R` writes.

use super::{HAS_ATTRIBUTES, HEADER_BYTES, kind};
use crate::backend::MAX_NESTING;
use crate::{Error, Result};

pub struct Object<'a> {
    pub data: Data<'a>,
    /// Empty if it has none.
    pub class: &'a [u8],
}

pub enum Data<'a> {
    Null,
    Logical(&'a [[u8; 4]]),
    Integer(&'a [[u8; 4]]),
    Double(&'a [[u8; 8]]),
    Complex(usize),
    Text(Vec<Option<&'a [u8]>>),
    Raw(&'a [u8]),
    List(Vec<Object<'a>>),
}

impl<'a> Object<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        Input(bytes.get(HEADER_BYTES..).filter(|_| bytes.starts_with(b"B\n")).ok_or_else(malformed)?)
            .object(0)
    }

    pub fn len(&self) -> usize {
        match &self.data {
            Data::Null => 0,
            Data::Logical(values) | Data::Integer(values) => values.len(),
            Data::Double(values) => values.len(),
            Data::Complex(len) => *len,
            Data::Text(values) => values.len(),
            Data::Raw(values) => values.len(),
            Data::List(values) => values.len(),
        }
    }

    /// None, unless it is a list.
    pub fn items(&self) -> &[Self] {
        if let Data::List(items) = &self.data { items } else { &[] }
    }

    /// As R would call it.
    pub fn kind(&self) -> String {
        let name = match self.data {
            _ if !self.class.is_empty() => return String::from_utf8_lossy(self.class).into_owned(),
            Data::Null => "NULL",
            Data::Logical(_) => "logical",
            Data::Integer(_) => "integer",
            Data::Double(_) => "numeric",
            Data::Complex(_) => "complex",
            Data::Text(_) => "character",
            Data::Raw(_) => "raw",
            Data::List(_) => "list",
        };
        name.into()
    }
}

fn malformed() -> Error {
    Error::BadCall("these are not the rows or the columns of a data frame".into())
}

struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn take<const N: usize>(&mut self, count: usize) -> Result<&'a [[u8; N]]> {
        Ok(self.0.split_off(..count.saturating_mul(N)).ok_or_else(malformed)?.as_chunks().0)
    }

    fn word(&mut self) -> Result<u32> {
        Ok(u32::from_ne_bytes(self.take(1)?[0]))
    }

    fn len(&mut self) -> Result<usize> {
        Some(self.word()? as usize).filter(|len| *len <= self.0.len()).ok_or_else(malformed)
    }

    /// What follows a string's flags. NA has a length of -1.
    fn string(&mut self) -> Result<Option<&'a [u8]>> {
        let len = self.word()?;
        (len != u32::MAX).then(|| Ok(self.take::<1>(len as usize)?.as_flattened())).transpose()
    }

    fn object(&mut self, depth: usize) -> Result<Object<'a>> {
        if depth > MAX_NESTING {
            return Err(Error::BadCall(format!("a value is nested more than {MAX_NESTING} deep")));
        }
        let flags = self.word()?;
        let len = if flags == kind::NULL { 0 } else { self.len()? };
        let data = match flags & 0xff {
            kind::NULL => Data::Null,
            kind::LOGICAL => Data::Logical(self.take(len)?),
            kind::INTEGER => Data::Integer(self.take(len)?),
            kind::DOUBLE => Data::Double(self.take(len)?),
            kind::COMPLEX => Data::Complex(self.take::<16>(len)?.len()),
            kind::RAW => Data::Raw(self.take::<1>(len)?.as_flattened()),
            kind::TEXT => {
                Data::Text((0..len).map(|_| self.word().and_then(|_| self.string())).collect::<Result<_>>()?)
            }
            kind::LIST => Data::List((0..len).map(|_| self.object(depth + 1)).collect::<Result<_>>()?),
            _ => return Err(malformed()),
        };
        Ok(Object { data, class: if flags & HAS_ATTRIBUTES == 0 { &[] } else { self.class(depth)? } })
    }

    /// A list of one attribute. Its name is spelled out only the first time.
    fn class(&mut self, depth: usize) -> Result<&'a [u8]> {
        self.word()?;
        if self.word()? & 0xff != kind::REFERENCE {
            self.word().and_then(|_| self.string())?;
        }
        match (self.object(depth + 1)?.data, self.word()?) {
            (Data::Text(classes), kind::NULL) => classes.first().copied().flatten().ok_or_else(malformed),
            _ => Err(malformed()),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), cases: 2000, ..Default::default() })]

        #[test]
        fn no_object_is_longer_than_its_stream(
            words in prop::collection::vec(prop::sample::select(vec![0, 1, 2, 9, 13, 14, 16, 19, 531, 254, 255, 1 << 30, u32::MAX]), 0..12),
        ) {
            let bytes = Vec::from_iter(b"B\n............".iter().copied().chain(words.iter().flat_map(|word| word.to_ne_bytes())));
            prop_assert!(Object::read(&bytes).map_or(0, |object| object.len()) <= words.len());
            prop_assert!(allocation_counter::measure(|| drop(Object::read(&bytes))).bytes_max < 1 << 16);
        }
    }
}
