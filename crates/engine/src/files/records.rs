//! Files of records: checkpoints, objects, cached blocks and spills. `docs/checkpoints.md` describes the format.
//! Users keep checkpoints, so a change needs a new version, and the old ones must stay readable.

use std::io::{BufReader, BufWriter, Read, Write};
use std::iter;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use xxhash_rust::xxh3::xxh3_64;

use crate::codec::{decode_batch, encode_batch};
use crate::error::During;
use crate::{Chunks, Data, Error, Result};

const MAGIC: &[u8; 4] = b"FSCK";
pub const VERSION: u32 = 1;
/// A frame that claims to hold more is damaged, and must not get the memory.
const LZ4_BEST_RATIO: usize = 255;

/// Chunks as they are stored, and as they travel between executors.
pub type Frames = Box<dyn Iterator<Item = Result<Bytes>> + Send>;

/// Serialises and compresses a chunk.
pub fn pack<T: Data>(chunk: &[T]) -> Result<Bytes> {
    let plain = encode_batch(chunk)?;
    u32::try_from(plain.len()).map_err(|_| Error::application("a chunk of records exceeds 4 GiB"))?;
    Ok(lz4_flex::block::compress_prepend_size(&plain).into())
}

pub fn unpack_each<T: Data>(frames: impl Iterator<Item = Result<Bytes>> + 'static) -> Chunks<T> {
    Box::new(frames.map(|frame| unpack(&frame?)))
}

fn unpack<T: Data>(frame: &[u8]) -> Result<Vec<T>> {
    let (len, packed) = lz4_flex::block::uncompressed_size(frame).map_err(Error::application)?;
    let plain = lz4_flex::block::decompress(packed, len.min(packed.len().saturating_mul(LZ4_BEST_RATIO)));
    decode_batch(&plain.map_err(Error::application)?)
}

pub fn write<T: Data>(file: &mut dyn Write, path: &Path, chunks: Chunks<T>) -> Result<()> {
    write_frames(file, path, chunks.map(|chunk| pack(&chunk?)))
}

pub fn write_frames(
    file: &mut dyn Write,
    path: &Path,
    frames: impl Iterator<Item = Result<Bytes>>,
) -> Result<()> {
    let mut file = BufWriter::with_capacity(1 << 18, file);
    let mut put =
        |parts: &[&[u8]]| parts.iter().try_for_each(|part| file.write_all(part)).on_path("write", path);
    put(&[MAGIC, &VERSION.to_le_bytes()])?;
    for frame in frames.chain([Ok(Bytes::new())]) {
        let frame = frame?;
        put(&[&(frame.len() as u64).to_le_bytes(), &xxh3_64(&frame).to_le_bytes(), &frame])?;
    }
    file.flush().on_path("write", path)
}

/// Reads a file, which `path` names in errors.
pub fn read<T: Data>(file: impl Read + 'static, path: PathBuf) -> Result<Chunks<T>> {
    read_frames(file, path).map(unpack_each)
}

pub fn read_frames<R: Read>(file: R, path: PathBuf) -> Result<impl Iterator<Item = Result<Bytes>> + use<R>> {
    let mut reader = Reader { file: BufReader::new(file), path };
    if reader.array()? != *MAGIC {
        return Err(reader.damaged());
    }
    let version = u32::from_le_bytes(reader.array()?);
    if version != VERSION {
        let problem = format!("the file has format version {version}, and this release reads {VERSION}");
        return Err(Error::path(reader.path, problem));
    }
    Ok(iter::from_fn(move || {
        reader.frame().map(|frame| (!frame.is_empty()).then(|| frame.into())).transpose()
    })
    .fuse())
}

struct Reader<R> {
    file: BufReader<R>,
    path: PathBuf,
}

impl<R: Read> Reader<R> {
    /// Allocates little ahead of the bytes, so a damaged length costs no more memory than the file has.
    fn bytes(&mut self, len: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(len.min(1 << 20) as usize);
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
    use std::collections::BTreeMap;

    use proptest::prelude::*;
    use proptest::sample::Index;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// A file that format version 1 wrote. It must open in every release.
    const VERSION_1: &[u8] = include_bytes!("../../tests/checkpoint-v1.bin");

    fn read_all(bytes: &[u8]) -> Result<Vec<(String, f64)>> {
        Ok(read(std::io::Cursor::new(bytes.to_vec()), PathBuf::new())?.collect::<Result<Vec<_>>>()?.concat())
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

    /// Reads a chunk after `edits`, with no checksum to notice them: packed as in a checkpoint, and plain as in a shuffle.
    fn bytes_to_read_damaged<T: Data>(chunk: &[T], edits: &[(Index, u8)]) -> u64 {
        let mut forms = [pack(chunk).unwrap().to_vec(), encode_batch(chunk).unwrap()];
        forms.iter_mut().for_each(|form| edits.iter().for_each(|(place, byte)| *place.get_mut(form) = *byte));
        allocation_counter::measure(|| drop((unpack::<T>(&forms[0]), decode_batch::<T>(&forms[1])))).bytes_max
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), cases: 3000, ..Default::default() })]

        #[test]
        fn damage_costs_no_panic_and_little_memory(
            edits in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), Just(0xff), Just(0xdd)]), 1..9),
        ) {
            let record = ("word".to_owned(), vec![1.5, 2.5], BTreeMap::from([(7u64, Some(vec![vec![1u8]]))]));
            prop_assert!(bytes_to_read_damaged(&[record.clone(), record], &edits) < 4 << 20);
            let tree = serde_json::json!({"a": [1, {"b": "text"}], "c": null});
            prop_assert!(bytes_to_read_damaged(&[tree], &edits) < 4 << 20);
        }
    }
}
