//! Folders of serialised records, which is what object files and checkpoints both are.

use std::any::type_name;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Rdd, Shape, recipe};
use crate::error::During;
use crate::files::staging::{OBJECTS_MARKER, Staging, part_name, write_part};
use crate::files::store::{Entry, Kind, Part, Site, Stores};
use crate::files::{hashing, listing, records};
use crate::hash::stable_hash;
use crate::ids::RddId;
use crate::lineage::Recipe;
use crate::record::chunked;
use crate::{Chunks, Data, Error, Output, Result, SparkContext, TaskContext};

#[derive(Serialize, Deserialize)]
pub(super) struct Marker {
    version: u32,
    record: String,
    /// Each partition's length and checksum.
    parts: Vec<(u64, String)>,
    /// What a checkpoint was computed from, if a later attempt may use it.
    pub fingerprint: Option<String>,
}

/// A folder that has its marker and each of its files.
pub(super) struct Folder {
    pub path: PathBuf,
    pub marker: Marker,
    pub files: Vec<Entry>,
}

impl<T: Data> Rdd<T> {
    /// Writes the records into a folder, from which [`SparkContext::object_file`] reads them. It is
    /// committed as by [`save_as_text_file`](Self::save_as_text_file), and always compressed.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// # let folder = spark.temporary_dir().join("pairs");
    /// spark.parallelize([(1u8, 'a')], 1)?.save_as_object_file(&folder)?;
    /// assert!(folder.join("part-00000").exists());
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn save_as_object_file(&self, output: impl Into<Output>) -> Result<()> {
        let output = output.into();
        if output.compression.is_some() {
            return Err(Error::path(output.path, "object files have a compression of their own"));
        }
        let staging = Staging::create(&self.spark, &output)?;
        let parts =
            self.run_job("save_as_object_file", self.all_partitions(), staging.site.clone(), write)?;
        commit::<T>(staging, &parts, None).map(drop)
    }
}

impl SparkContext {
    /// The records of [`Rdd::save_as_object_file`] or of a checkpoint, in the partitions that they had.
    /// `path` is a folder, a glob, or several joined by commas. `T` must have the name of the saved type.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// # let folder = spark.temporary_dir().join("numbers");
    /// spark.range(0..3, 2).save_as_object_file(&folder)?;
    /// assert_eq!(spark.object_file::<i64>(&folder)?.collect()?, [0, 1, 2]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn object_file<T: Data>(&self, path: impl AsRef<Path>) -> Result<Rdd<T>> {
        let (stores, mut parts) = (&self.process().stores, Vec::new());
        for folder in listing::expand(stores, path.as_ref())? {
            if folder.kind != Kind::Folder {
                return Err(Error::path(folder.path, "this is no folder; name the one that was saved"));
            }
            parts.extend(Folder::open::<T>(stores, &folder.path)?.files);
        }
        Ok(Rdd::define(self, Shape::new("object_file", parts.len()), reading::<T>(parts)))
    }
}

pub(super) fn write<T: Data>(site: &Site, task: &TaskContext, chunks: Chunks<T>) -> Result<Part> {
    write_part(task, site, &part_name(task.partition()), |file, path| records::write(file, path, chunks))
}

pub(super) fn commit<T>(staging: Staging, parts: &[Part], fingerprint: Option<String>) -> Result<PathBuf> {
    let sums = parts.iter().map(|part| (part.len, hex(part.checksum))).collect();
    let marker =
        Marker { version: records::VERSION, record: type_name::<T>().into(), parts: sums, fingerprint };
    staging.commit(parts, OBJECTS_MARKER, &serde_json::to_vec(&marker).map_err(Error::application)?)
}

fn hex(checksum: u64) -> String {
    format!("{checksum:016x}")
}

impl Folder {
    pub fn open<T>(stores: &Stores, path: &Path) -> Result<Self> {
        let entries = listing::children(stores, path)?;
        let find = |name: &str, consequence: &str| {
            let index = entries.binary_search_by(|entry| entry.name().as_ref().cmp(name));
            index
                .map(|index| &entries[index])
                .map_err(|_| Error::path(path, format!("it has no {name}, so {consequence}")))
        };
        let file = find(OBJECTS_MARKER, "it is no folder of objects that Firesteel saved")?;
        let marker: Marker = serde_json::from_slice(&stores.read(file)?)
            .map_err(|error| Error::path(&file.path, format!("it is damaged: {error}")))?;
        let (saved, wanted) = (without_modules(&marker.record), without_modules(type_name::<T>()));
        if saved != wanted {
            return Err(Error::path(path, format!("it holds records of {saved}, not of {wanted}")));
        }
        let part =
            |(partition, (len, _)): (usize, &(u64, _))| match find(&part_name(partition), "it is not whole")?
            {
                file if file.len == *len => Ok(file.clone()),
                file => Err(Error::path(
                    &file.path,
                    format!("it has {} bytes, and was saved with {len}", file.len),
                )),
            };
        let files = marker.parts.iter().enumerate().map(part).collect::<Result<_>>()?;
        Ok(Self { path: path.to_owned(), marker, files })
    }

    /// Runs a job that compares each file with its checksum.
    pub fn is_whole(&self, spark: &SparkContext) -> Result<bool> {
        let partitions = self.files.len();
        // It must not use up an id, which the earlier attempt gave to the next dataset.
        let nothing = recipe(Vec::new(), (), |(), _, _| Ok(chunked::<()>([])));
        let tasks =
            Rdd::<()>::define_as(RddId::UNNUMBERED, spark, Shape::new("checkpoint", partitions), nothing);
        let found =
            tasks.run_tasks("verify", (0..partitions).collect(), self.files.clone(), |files, task, _| {
                let file = &files[task.partition()];
                task.measure(|metrics| metrics.input_bytes += file.len);
                Ok(hex(hashing::digest(task.process().stores.open(file, 0)?)
                    .on_path("read", &file.path)?
                    .digest()))
            })?;
        Ok(found.iter().eq(self.marker.parts.iter().map(|(_, checksum)| checksum)))
    }

    /// A hash of its bytes, and of what they were computed from.
    pub fn content(&self) -> u128 {
        stable_hash(0, &(&self.marker.parts, &self.marker.fingerprint)).into()
    }
}

/// A type's modules change with the compiler and with refactoring, and its encoding does not.
fn without_modules(name: &str) -> String {
    let words = name.split_inclusive(|letter: char| !letter.is_alphanumeric() && !"_:".contains(letter));
    words.filter_map(|word| word.rsplit("::").next()).collect()
}

pub(super) fn reading<T: Data>(parts: Vec<Entry>) -> Recipe {
    recipe(Vec::new(), parts, |parts, task, partition| {
        let part = &parts[partition];
        task.measure(|metrics| metrics.input_bytes += part.len);
        records::read::<T>(task.process().stores.open(part, 0)?, part.path.clone())
    })
}
