use std::io::{self, Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::During;
use crate::{Error, Result};

/// How a text file is compressed. As in Hadoop, its name tells. [`Output`](crate::Output) has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Compression {
    /// `.gz`
    Gzip,
    /// `.zst`
    Zstd,
}

impl Compression {
    /// The compression that a file's name tells. One that cannot be read is an error.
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

    pub(crate) fn suffix(self) -> &'static str {
        match self {
            Self::Gzip => ".gz",
            Self::Zstd => ".zst",
        }
    }

    pub(crate) fn decoder(self, file: Box<dyn Read>) -> io::Result<Box<dyn Read>> {
        Ok(match self {
            Self::Gzip => Box::new(flate2::read::MultiGzDecoder::new(file)),
            Self::Zstd => Box::new(zstd::Decoder::new(file)?),
        })
    }

    /// Compresses what `write` writes into `file`, which `path` names in errors.
    pub(crate) fn encode(
        self,
        file: &mut dyn Write,
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        let finished = match self {
            Self::Gzip => {
                let mut encoder = flate2::write::GzEncoder::new(file, flate2::Compression::default());
                write(&mut encoder)?;
                encoder.finish()
            }
            Self::Zstd => {
                let mut encoder = zstd::Encoder::new(file, 0).on_path("write", path)?;
                write(&mut encoder)?;
                encoder.finish()
            }
        };
        finished.map(drop).on_path("write", path)
    }
}
