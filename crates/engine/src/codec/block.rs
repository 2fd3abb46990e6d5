use std::any::Any;
use std::sync::Arc;

use bytes::Bytes;

use super::batch::{Batch, Plain};
use crate::{Data, Result, Size};

/// A record that holds many rows, and has a format of its own. It is encoded only to leave its process or to go
/// to a disk. [`Exchange`](crate::Exchange) has an example.
pub trait Block: Data {
    /// What it holds.
    fn size(&self) -> Size;

    /// Its bytes.
    fn encode(&self) -> Result<Vec<u8>>;

    /// The block that gave these bytes.
    fn decode(bytes: Bytes) -> Result<Self>;
}

struct Kept<T> {
    block: T,
    bytes: usize,
}

impl<T: Block> Plain for Kept<T> {
    fn bytes(&self) -> usize {
        self.bytes
    }

    fn encode(&self) -> Result<Vec<u8>> {
        self.block.encode()
    }
}

impl Batch {
    pub fn of_block(block: impl Block, size: Size) -> Self {
        Self::Plain(Arc::new(Kept { block, bytes: size.bytes as usize }))
    }

    pub fn block<T: Block>(&self) -> Result<T> {
        match self {
            Self::Plain(plain) if let Some(kept) = (&**plain as &dyn Any).downcast_ref::<Kept<T>>() => {
                Ok(kept.block.clone())
            }
            _ => T::decode(self.encoded()?),
        }
    }
}
