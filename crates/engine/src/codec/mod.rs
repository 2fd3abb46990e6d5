//! Serialises records, captured values and results, whatever their serde type.
//!
//! Postcard is fast because it writes no names or types, so it cannot read back a type that needs them:
//! an untagged enum, a flattened struct, JSON. Those travel as MessagePack. A batch says which it is in.

mod batch;
mod block;
mod probe;

use std::any::type_name;
use std::fmt::Display;
use std::{iter, slice};

use postcard::ser_flavors::Flavor;
use serde::{Deserialize, Serialize};

use crate::record::CHUNK_LEN;
use crate::weight::{has_hollow_option, is_irregular};
use crate::{Data, Error, Result};

pub use batch::Batch;
pub use block::Block;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    #[default]
    Postcard,
    MessagePack,
}

impl Format {
    /// The fastest format from which `values` come back as they were.
    pub fn of<T: Data>(values: &[T]) -> Result<Self> {
        let is_regular = !is_irregular(values);
        if is_regular && probe::is_positional::<T>() {
            Ok(Self::Postcard)
        } else if !has_hollow_option(values) {
            Ok(Self::MessagePack)
        } else if is_regular && values.iter().all(probe::reads_back) {
            Ok(Self::Postcard)
        } else {
            Err(error::<T>("a type that needs field names or tags cannot hold Some(None) or Some(())"))
        }
    }

    /// Adds one value to the body of a batch.
    #[inline]
    pub fn append<T: Data>(self, value: &T, body: &mut Vec<u8>) -> Result<()> {
        match self {
            Self::Postcard => postcard::serialize_with_flavor(value, Appender(body)).map_err(error::<T>),
            // Serde replays the inside of an untagged or flattened value as human-readable, so all of it must be.
            Self::MessagePack => value
                .serialize(&mut rmp_serde::Serializer::new(body).with_struct_map().with_human_readable())
                .map_err(error::<T>),
        }
    }

    /// What comes before the body of a batch of `len` values.
    pub fn header(self, len: usize) -> Vec<u8> {
        postcard::to_stdvec(&(self, len)).unwrap_or_default()
    }
}

/// Postcard hands over each number as a few bytes. A call to copy those costs more than the rest of a shuffle's
/// map side, so they are written as one word.
struct Appender<'a>(&'a mut Vec<u8>);

impl Flavor for Appender<'_> {
    type Output = ();

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        if bytes.len() <= size_of::<u64>() {
            let (word, end) = (
                bytes.iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte)),
                self.0.len() + bytes.len(),
            );
            self.0.extend_from_slice(&word.to_le_bytes());
            self.0.truncate(end);
        } else {
            self.0.extend_from_slice(bytes);
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

pub fn encode_batch<T: Data>(values: &[T]) -> Result<Vec<u8>> {
    let format = Format::of(values)?;
    let mut batch = format.header(values.len());
    values.iter().try_for_each(|value| format.append(value, &mut batch))?;
    Ok(batch)
}

pub fn decode_batch<T: Data>(batch: &[u8]) -> Result<Vec<T>> {
    let ((format, len), body): ((Format, usize), _) = postcard::take_from_bytes(batch).map_err(error::<T>)?;
    let mut values = Vec::with_capacity(len.min(body.len() + CHUNK_LEN));
    match format {
        Format::Postcard => {
            let mut body = postcard::Deserializer::from_bytes(body);
            for _ in 0..len {
                values.push(T::deserialize(&mut body).map_err(error::<T>)?);
            }
        }
        Format::MessagePack => {
            let mut body = rmp_serde::Deserializer::from_read_ref(body).with_human_readable();
            for value in iter::repeat_with(|| T::deserialize(&mut body)).take(len) {
                values.push(value.map_err(error::<T>)?);
            }
        }
    }
    Ok(values)
}

pub fn encode<T: Data>(value: &T) -> Result<Vec<u8>> {
    encode_batch(slice::from_ref(value))
}

pub fn decode<T: Data>(batch: &[u8]) -> Result<T> {
    decode_batch(batch)?.pop().ok_or_else(|| error::<T>("there is no value"))
}

#[cold]
fn error<T>(cause: impl Display) -> Error {
    Error::Codec { name: type_name::<T>(), cause: cause.to_string() }
}
