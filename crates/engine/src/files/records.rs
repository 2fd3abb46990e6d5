//! Files of records: checkpoints, objects, cached blocks and spills. `docs/checkpoints.md` describes the format.
//! Users keep checkpoints, so a change needs a new version, and the old ones must stay readable.

use std::io::{BufReader, Read, Write};
use std::iter;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use crate::codec::{decode_batch, encode_batch};
use crate::error::During;
use crate::{Chunks, Data, Error, Result};

const MAGIC: &[u8; 4] = b"FSCK";
pub const VERSION: u32 = 1;

/// Serialises and compresses a chunk.
pub fn pack<T: Data>(chunk: &[T]) -> Result<Vec<u8>> {
    let plain = encode_batch(chunk)?;
    u32::try_from(plain.len()).map_err(|_| Error::application("a chunk of records exceeds 4 GiB"))?;
    Ok(lz4_flex::block::compress_prepend_size(&plain))
}

pub fn unpack<T: Data>(frame: &[u8]) -> Result<Vec<T>> {
    decode_batch(&lz4_flex::block::decompress_size_prepended(frame).map_err(Error::application)?)
}

pub fn write<T: Data>(file: &mut dyn Write, path: &Path, chunks: Chunks<T>) -> Result<()> {
    let mut put =
        |parts: &[&[u8]]| parts.iter().try_for_each(|part| file.write_all(part)).on_path("write", path);
    put(&[MAGIC, &VERSION.to_le_bytes()])?;
    for chunk in chunks {
        let frame = pack(&chunk?)?;
        put(&[&(frame.len() as u64).to_le_bytes(), &xxh3_64(&frame).to_le_bytes(), &frame])?;
    }
    put(&[&0u64.to_le_bytes(), &xxh3_64(&[]).to_le_bytes()])
}

/// Reads a file, which `path` names in errors, telling `on_read` the size of each frame.
pub fn read<T: Data>(
    file: impl Read + 'static,
    path: PathBuf,
    on_read: impl Fn(u64) + 'static,
) -> Result<Chunks<T>> {
    let mut reader = Reader { file: BufReader::new(Box::new(file)), path };
    if reader.array()? != *MAGIC {
        return Err(reader.damaged());
    }
    let version = u32::from_le_bytes(reader.array()?);
    if version != VERSION {
        let problem = format!("the file has format version {version}, and this release reads {VERSION}");
        return Err(Error::path(reader.path, problem));
    }
    let mut next = move || {
        let frame = reader.frame()?;
        if frame.is_empty() {
            return Ok(None);
        }
        on_read(frame.len() as u64);
        unpack(&frame).map(Some)
    };
    Ok(Box::new(iter::from_fn(move || next().transpose()).fuse()))
}

struct Reader {
    file: BufReader<Box<dyn Read>>,
    path: PathBuf,
}

impl Reader {
    /// Allocates as bytes arrive, so a damaged length costs no more memory than the file has bytes.
    fn bytes(&mut self, len: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.file.by_ref().take(len).read_to_end(&mut bytes).on_path("read", &self.path)?;
        if bytes.len() as u64 == len { Ok(bytes) } else { Err(self.damaged()) }
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.bytes(N as u64)?.try_into().map_err(|_| self.damaged())
    }

    fn frame(&mut self) -> Result<Vec<u8>> {
        let (len, checksum) = (u64::from_le_bytes(self.array()?), u64::from_le_bytes(self.array()?));
        let frame = self.bytes(len)?;
        if xxh3_64(&frame) == checksum { Ok(frame) } else { Err(self.damaged()) }
    }

    fn damaged(&self) -> Error {
        Error::path(&self.path, "the file of records is damaged or cut short")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A file that format version 1 wrote. It must open in every release.
    const VERSION_1: &[u8] = include_bytes!("../../tests/checkpoint-v1.bin");

    fn read_all(bytes: &[u8]) -> Result<Vec<(String, f64)>> {
        Ok(read(std::io::Cursor::new(bytes.to_vec()), PathBuf::new(), drop)?
            .collect::<Result<Vec<_>>>()?
            .concat())
    }

    #[test]
    fn a_version_1_file_opens() {
        assert_eq!(read_all(VERSION_1).unwrap(), [("a".into(), 0.5), ("é".into(), -1.0), ("c".into(), 3.0)]);
    }

    #[test]
    fn every_cut_and_every_changed_byte_is_noticed() {
        for index in 0..VERSION_1.len() {
            assert!(read_all(&VERSION_1[..index]).is_err(), "cut at {index}");
            let mut changed = VERSION_1.to_vec();
            changed[index] ^= 0x40;
            assert!(read_all(&changed).is_err(), "changed at {index}");
        }
    }
}
