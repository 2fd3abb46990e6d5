//! As in Hadoop, a file's name tells how it is compressed.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Compression {
    Gzip,
    Zstd,
}

impl Compression {
    pub fn of(path: &Path) -> Result<Option<Self>> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("gz") => Ok(Some(Self::Gzip)),
            Some("zst") => Ok(Some(Self::Zstd)),
            // Read as text, these would give wrong answers.
            Some(format @ ("bz2" | "lz4" | "snappy" | "deflate" | "xz")) => {
                Err(Error::path(path, format!("reading .{format} files is not supported")))
            }
            _ => Ok(None),
        }
    }

    pub fn decoder(self, file: File) -> io::Result<Box<dyn Read>> {
        Ok(match self {
            Self::Gzip => Box::new(flate2::read::MultiGzDecoder::new(file)),
            Self::Zstd => Box::new(zstd::Decoder::new(file)?),
        })
    }
}
