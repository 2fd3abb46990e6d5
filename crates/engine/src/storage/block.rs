//! One cached partition, in memory or on disk. Its record type is not known here, so that it can be
//! evicted and copied by code that does not know it either.

use std::any::Any;
use std::fs::File;
use std::io::Seek;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use tempfile::{NamedTempFile, TempPath};

use super::{Reservation, StorageLevel};
use crate::error::During;
use crate::files::records::{self, Frames};
use crate::rpc::messages::BlockStatus;
use crate::weight::weigh;
use crate::{Chunks, Data, Result};

pub struct Block {
    pub status: BlockStatus,
    content: Content,
}

enum Content {
    Memory { pieces: Box<dyn Pieces>, _memory: Reservation },
    Disk(TempPath),
}

/// One chunk of a block: its records, or a frame of them.
pub trait Piece: Send + Sync + 'static {
    /// Gives back any room that it has to spare, and tells its weight.
    fn settle(&mut self) -> usize;

    fn frame(&self) -> Result<Bytes>;
}

impl<T: Data> Piece for Vec<T> {
    fn settle(&mut self) -> usize {
        self.shrink_to_fit();
        weigh(self)
    }

    fn frame(&self) -> Result<Bytes> {
        records::pack(self)
    }
}

impl Piece for Bytes {
    fn settle(&mut self) -> usize {
        *self = Self::copy_from_slice(self);
        self.len()
    }

    fn frame(&self) -> Result<Bytes> {
        Ok(self.clone())
    }
}

trait Pieces: Any + Send + Sync {
    fn frame(&self, index: usize) -> Option<Result<Bytes>>;
}

impl<P: Piece> Pieces for Box<[P]> {
    fn frame(&self, index: usize) -> Option<Result<Bytes>> {
        self.get(index).map(P::frame)
    }
}

impl Block {
    pub fn in_memory<P: Piece>(pieces: Vec<P>, level: StorageLevel, memory: Reservation) -> Self {
        let status = BlockStatus { level, is_in_memory: true, bytes: memory.bytes() };
        Self {
            status,
            content: Content::Memory { pieces: Box::new(pieces.into_boxed_slice()), _memory: memory },
        }
    }

    pub fn on_disk(
        frames: impl Iterator<Item = Result<Bytes>>,
        level: StorageLevel,
        folder: &Path,
    ) -> Result<Self> {
        let (mut file, path) =
            NamedTempFile::with_prefix_in("block-", folder).on_path("write to", folder)?.into_parts();
        records::write_frames(&mut file, &path, frames)?;
        let bytes = file.stream_position().on_path("write", &path)?;
        Ok(Self { status: BlockStatus { level, is_in_memory: false, bytes }, content: Content::Disk(path) })
    }

    pub fn frames(self: Arc<Self>) -> Result<Frames> {
        if let Content::Disk(path) = &self.content {
            return Ok(Box::new(records::read_frames(
                File::open(path).on_path("open", path)?,
                path.to_path_buf(),
            )?));
        }
        Ok(Box::new((0..).map_while(move |index| match &self.content {
            Content::Memory { pieces, .. } => pieces.frame(index),
            Content::Disk(_) => None,
        })))
    }

    pub fn read<T: Data>(self: Arc<Self>) -> Result<Chunks<T>> {
        if self.records::<T>().is_none() {
            return Ok(records::unpack_each(self.frames()?));
        }
        Ok(Box::new((0..).map_while(move |index| self.records()?.get(index).cloned().map(Ok))))
    }

    fn records<T: Data>(&self) -> Option<&[Vec<T>]> {
        let Content::Memory { pieces, .. } = &self.content else { return None };
        (&**pieces as &dyn Any).downcast_ref::<Box<[Vec<T>]>>().map(|chunks| &**chunks)
    }
}
