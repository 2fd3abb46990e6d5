//! Folders of serialised records, which is what object files and checkpoints both are.

use std::any::type_name;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Rdd, Shape, recipe};
use crate::files::staging::{OBJECTS_MARKER, Staging, part_name, write_part};
use crate::files::store::{Entry, Kind, Part, Site, Stores};
use crate::files::{listing, records};
use crate::lineage::Recipe;
use crate::{Chunks, Data, Error, Output, Result, SparkContext, TaskContext};

#[derive(Serialize, Deserialize)]
struct Marker {
    version: u32,
    partitions: usize,
    record: String,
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
        commit::<T>(staging, &parts).map(drop)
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
            parts.extend(parts_of::<T>(stores, &folder.path)?);
        }
        Ok(Rdd::define(self, Shape::new("object_file", parts.len()), reading::<T>(parts)))
    }
}

pub(super) fn write<T: Data>(site: &Site, task: &TaskContext, chunks: Chunks<T>) -> Result<Part> {
    write_part(task, site, &part_name(task.partition()), |file, path| records::write(file, path, chunks))
}

pub(super) fn commit<T>(staging: Staging, parts: &[Part]) -> Result<PathBuf> {
    let marker =
        Marker { version: records::VERSION, partitions: parts.len(), record: type_name::<T>().into() };
    staging.commit(parts, OBJECTS_MARKER, &serde_json::to_vec(&marker).map_err(Error::application)?)
}

/// The files of a whole folder of `T`.
pub(super) fn parts_of<T>(stores: &Stores, folder: &Path) -> Result<Vec<Entry>> {
    let entries = listing::children(stores, folder)?;
    let find = |name: &str, consequence: &str| {
        let index = entries.binary_search_by(|entry| entry.name().as_ref().cmp(name));
        index
            .map(|index| &entries[index])
            .map_err(|_| Error::path(folder, format!("it has no {name}, so {consequence}")))
    };
    let marker = find(OBJECTS_MARKER, "it is no folder of objects that Firesteel saved")?;
    let Marker { partitions, record, .. } = serde_json::from_slice(&stores.read(marker)?)
        .map_err(|error| Error::path(&marker.path, error.to_string()))?;
    let (saved, wanted) = (without_modules(&record), without_modules(type_name::<T>()));
    if saved != wanted {
        return Err(Error::path(folder, format!("it holds records of {saved}, not of {wanted}")));
    }
    (0..partitions).map(|partition| find(&part_name(partition), "it is not whole").cloned()).collect()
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
