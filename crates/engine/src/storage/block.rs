//! One cached partition, in memory or on disk.

use std::any::Any;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use tempfile::{NamedTempFile, TempPath};

use super::{Reservation, StorageLevel};
use crate::error::During;
use crate::files::records;
use crate::weight::weigh;
use crate::{Chunks, Data, Result};

/// A block whose record type is not known here.
pub trait AnyBlock: Any + Send + Sync {
    fn is_in_memory(&self) -> bool;

    /// What is left of the block once it has given up its memory.
    fn evict(self: Arc<Self>, folder: &Path) -> Result<Option<Arc<dyn AnyBlock>>>;
}

pub enum Block<T> {
    Memory { pieces: Vec<Piece<T>>, level: StorageLevel, _memory: Reservation },
    Disk(TempPath),
}

/// One chunk of a block in memory.
pub enum Piece<T> {
    Records(Vec<T>),
    Frame(Vec<u8>),
}

impl<T: Data> Piece<T> {
    /// The piece, and its weight.
    pub fn new(mut chunk: Vec<T>, level: StorageLevel) -> Result<(Self, usize)> {
        if level.is_serialized() {
            let mut frame = records::pack(&chunk)?;
            frame.shrink_to_fit();
            let weight = frame.len();
            return Ok((Self::Frame(frame), weight));
        }
        chunk.shrink_to_fit();
        let weight = weigh(&chunk);
        Ok((Self::Records(chunk), weight))
    }

    pub fn into_records(self) -> Result<Vec<T>> {
        match self {
            Self::Records(records) => Ok(records),
            Self::Frame(frame) => records::unpack(&frame),
        }
    }

    fn to_records(&self) -> Result<Vec<T>> {
        match self {
            Self::Records(records) => Ok(records.clone()),
            Self::Frame(frame) => records::unpack(frame),
        }
    }
}

impl<T: Data> Block<T> {
    pub fn write(chunks: Chunks<T>, folder: &Path) -> Result<Self> {
        let file = NamedTempFile::with_prefix_in("block-", folder).on_path("write to", folder)?;
        let mut writer = BufWriter::new(file.as_file());
        records::write(&mut writer, file.path(), chunks)?;
        writer.flush().on_path("write", file.path())?;
        drop(writer);
        Ok(Self::Disk(file.into_temp_path()))
    }

    pub fn read(self: Arc<Self>) -> Result<Chunks<T>> {
        if let Self::Disk(path) = &*self {
            return records::read(File::open(path).on_path("open", path)?, path.to_path_buf(), drop);
        }
        Ok(Box::new((0..).map_while(move |index| match &*self {
            Self::Memory { pieces, .. } => pieces.get(index).map(Piece::to_records),
            Self::Disk(_) => None,
        })))
    }
}

impl<T: Data> AnyBlock for Block<T> {
    fn is_in_memory(&self) -> bool {
        matches!(self, Self::Memory { .. })
    }

    fn evict(self: Arc<Self>, folder: &Path) -> Result<Option<Arc<dyn AnyBlock>>> {
        match &*self {
            Self::Memory { level, .. } if level.uses_disk() => {
                Ok(Some(Arc::new(Self::write(self.read()?, folder)?)))
            }
            _ => Ok(None),
        }
    }
}
