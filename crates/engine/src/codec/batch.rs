use std::any::Any;
use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::{decode_batch, encode_batch};
use crate::{Data, Result};

/// Records of a type that is not known here.
#[derive(Clone, Serialize, Deserialize)]
pub enum Batch {
    Encoded(Bytes),
    /// These are encoded before they leave their process.
    #[serde(skip)]
    Plain(Arc<dyn Plain>),
}

pub trait Plain: Any + Send + Sync {
    fn bytes(&self) -> usize;

    fn encode(&self) -> Result<Vec<u8>>;
}

impl<T: Data> Plain for Vec<T> {
    fn bytes(&self) -> usize {
        size_of_val(&self[..])
    }

    fn encode(&self) -> Result<Vec<u8>> {
        encode_batch(self)
    }
}

impl Batch {
    /// The memory that it takes.
    pub fn len(&self) -> usize {
        match self {
            Self::Encoded(bytes) => bytes.len(),
            Self::Plain(records) => records.bytes(),
        }
    }

    pub fn encoded(&self) -> Result<Bytes> {
        match self {
            Self::Encoded(bytes) => Ok(bytes.clone()),
            Self::Plain(records) => records.encode().map(Bytes::from),
        }
    }

    pub fn decode<T: Data>(&self) -> Result<Vec<T>> {
        match self {
            Self::Plain(plain) if let Some(records) = (&**plain as &dyn Any).downcast_ref::<Vec<T>>() => {
                Ok(records.clone())
            }
            _ => decode_batch(&self.encoded()?),
        }
    }
}
