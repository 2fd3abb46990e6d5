use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use bytes::Bytes;
use parking_lot::RwLock;
use tempfile::{NamedTempFile, TempPath};
use xxhash_rust::xxh3::xxh3_64;

use super::{Budget, Reservation};
use crate::codec::Batch;
use crate::error::During;
use crate::files::scratch::Scratch;
use crate::ids::ShuffleId;
use crate::rpc::messages::{Fetch, Segment};
use crate::{Error, Result};

/// The shuffle output of this executor's map tasks: in memory while the budget lasts, then on disk.
pub struct MapOutputStore {
    budget: Arc<Budget>,
    scratch: Arc<Scratch>,
    shuffles: RwLock<BTreeMap<ShuffleId, HashMap<usize, Arc<MapOutput>>>>,
}

struct MapOutput {
    /// Ordered by reduce partition. An empty partition has none.
    segments: Vec<StoredSegment>,
    file: Option<TempPath>,
    file_len: u64,
    memory: Reservation,
}

struct StoredSegment {
    reduce: usize,
    place: Place,
}

enum Place {
    Memory(Batch),
    Disk { offset: u64, len: usize, checksum: u64 },
}

/// Collects one map task's output. Dropping it discards what was written.
pub struct MapOutputWriter<'a> {
    store: &'a MapOutputStore,
    segments: Vec<StoredSegment>,
    memory: Reservation,
    file: Option<NamedTempFile>,
    file_len: u64,
}

impl MapOutputStore {
    pub fn new(budget: Arc<Budget>, scratch: Arc<Scratch>) -> Self {
        Self { budget, scratch, shuffles: RwLock::default() }
    }

    pub fn writer(&self) -> MapOutputWriter<'_> {
        MapOutputWriter {
            store: self,
            segments: Vec::new(),
            memory: self.budget.reserve(),
            file: None,
            file_len: 0,
        }
    }

    /// The requested segments, in the order of the request's maps. Disk is read as they are asked for.
    pub fn read(&self, fetch: &Fetch) -> Result<impl Iterator<Item = Result<Segment>> + Send + use<>> {
        let (shuffles, reduces, wants_records) =
            (self.shuffles.read(), fetch.reduces.clone(), fetch.wants_records);
        let find = |map: &usize| match shuffles.get(&fetch.shuffle).and_then(|outputs| outputs.get(map)) {
            Some(output) => Ok((*map, output.clone())),
            None => Err(Error::Peer(format!("output {map} of shuffle {} is gone", fetch.shuffle))),
        };
        let outputs = fetch.maps.iter().map(find).collect::<Result<Vec<_>>>()?;
        Ok(outputs.into_iter().flat_map(move |(map, output)| {
            let start = output.segments.partition_point(|segment| segment.reduce < reduces.start);
            let end = output.segments.partition_point(|segment| segment.reduce < reduces.end);
            (start..end).map(move |index| {
                let StoredSegment { reduce, place } = &output.segments[index];
                let batch = if wants_records { output.load(place)? } else { Batch::Encoded(Bytes::new()) };
                Ok(Segment { map, reduce: *reduce, len: place.len() as u64, batch })
            })
        }))
    }

    /// Moves a map task's output of the oldest shuffle from memory to disk. Tells whether there was any.
    pub fn spill_one(&self) -> Result<bool> {
        let found = self.shuffles.read().iter().find_map(|(shuffle, outputs)| {
            outputs
                .iter()
                .find(|(_, output)| output.memory.bytes() > 0)
                .map(|(map, output)| (*shuffle, *map, output.clone()))
        });
        let Some((shuffle, map, output)) = found else { return Ok(false) };
        let mut writer = self.writer();
        for StoredSegment { reduce, place } in &output.segments {
            let place = writer.spill(&output.load(place)?)?;
            writer.segments.push(StoredSegment { reduce: *reduce, place });
        }
        // The shuffle may have been released meanwhile.
        self.shuffles.write().entry(shuffle).and_modify(|outputs| drop(outputs.insert(map, writer.finish())));
        Ok(true)
    }

    /// Whether the executor holds so little that to save memory is not worth any time.
    pub fn is_nearly_empty(&self) -> bool {
        self.budget.used() < 48 << 20
    }

    pub fn disk_bytes(&self) -> u64 {
        self.shuffles.read().values().flat_map(HashMap::values).map(|output| output.file_len).sum()
    }

    pub fn remove(&self, shuffle: ShuffleId) {
        self.shuffles.write().remove(&shuffle);
    }
}

impl Place {
    fn len(&self) -> usize {
        match self {
            Self::Memory(batch) => batch.len(),
            Self::Disk { len, .. } => *len,
        }
    }
}

impl MapOutput {
    fn load(&self, place: &Place) -> Result<Batch> {
        match (place, &self.file) {
            (Place::Memory(batch), _) => Ok(batch.clone()),
            (Place::Disk { offset, len, checksum }, Some(path)) => {
                let mut bytes = vec![0; *len];
                File::open(path)
                    .and_then(|file| file.read_exact_at(&mut bytes, *offset))
                    .on_path("read", path)?;
                if xxh3_64(&bytes) != *checksum {
                    return Err(Error::path(&**path, "the shuffle file is corrupt"));
                }
                Ok(Batch::Encoded(bytes.into()))
            }
            (Place::Disk { .. }, None) => unreachable!("a segment goes to disk only once there is a file"),
        }
    }
}

impl MapOutputWriter<'_> {
    pub fn append(&mut self, reduce: usize, batch: Batch) -> Result<()> {
        let place = if self.memory.try_grow(batch.len() + size_of::<StoredSegment>()) {
            Place::Memory(batch)
        } else {
            self.spill(&batch)?
        };
        self.segments.push(StoredSegment { reduce, place });
        Ok(())
    }

    fn spill(&mut self, batch: &Batch) -> Result<Place> {
        let (bytes, folder) = (&batch.encoded()?, self.store.scratch.path());
        let file = match &mut self.file {
            Some(file) => file,
            none => {
                none.insert(NamedTempFile::with_prefix_in("shuffle-", folder).on_path("write to", folder)?)
            }
        };
        file.write_all(bytes).on_path("write shuffle output to", folder)?;
        let offset = self.file_len;
        self.file_len += bytes.len() as u64;
        Ok(Place::Disk { offset, len: bytes.len(), checksum: xxh3_64(bytes) })
    }

    pub fn commit(self, shuffle: ShuffleId, map: usize) {
        let (store, output) = (self.store, self.finish());
        store.shuffles.write().entry(shuffle).or_default().insert(map, output);
    }

    fn finish(mut self) -> Arc<MapOutput> {
        self.segments.sort_by_key(|segment| segment.reduce);
        Arc::new(MapOutput {
            segments: self.segments,
            file_len: self.file_len,
            file: self.file.map(NamedTempFile::into_temp_path),
            memory: self.memory,
        })
    }
}
