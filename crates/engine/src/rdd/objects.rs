//! Folders of serialised records, which is what object files and checkpoints both are.

use std::any::type_name;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Rdd, Shape, recipe};
use crate::error::During;
use crate::files::staging::{Staging, part_name, write_part};
use crate::files::{records, splits};
use crate::lineage::Recipe;
use crate::{Chunks, Data, Error, Result, SparkContext, TaskContext};

/// The file that says that a folder is whole.
const MARKER: &str = "_COMMITTED";

#[derive(Serialize, Deserialize)]
struct Marker {
    version: u32,
    partitions: usize,
    record: String,
}

impl<T: Data> Rdd<T> {
    /// Writes the records into a new folder, from which [`SparkContext::object_file`] reads them.
    /// The folder appears only once it is complete. A path that exists is an error.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// # let folder = spark.temporary_dir().join("pairs");
    /// spark.parallelize([(1u8, 'a')], 1)?.save_as_object_file(&folder)?;
    /// assert!(folder.join("part-00000").exists());
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn save_as_object_file(&self, path: impl AsRef<Path>) -> Result<()> {
        let staging = Staging::create(&self.spark, path.as_ref())?;
        let parts = self.run_job(
            "save_as_object_file",
            self.all_partitions(),
            staging.folder(),
            |folder, task, chunks| write(folder, task, chunks),
        )?;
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
        let mut parts = Vec::new();
        for folder in splits::expand(path.as_ref())? {
            parts.extend(parts_of::<T>(&folder)?);
        }
        Ok(Rdd::define(self, Shape::new("object_file", parts.len()), reading::<T>(parts)))
    }
}

pub(super) fn write<T: Data>(folder: &Path, task: &TaskContext, chunks: Chunks<T>) -> Result<PathBuf> {
    write_part(task, folder, |file, path| records::write(file, path, chunks))
}

pub(super) fn commit<T>(staging: Staging, parts: &[PathBuf]) -> Result<PathBuf> {
    let marker =
        Marker { version: records::VERSION, partitions: parts.len(), record: type_name::<T>().into() };
    staging.commit(parts, MARKER, &serde_json::to_vec(&marker).map_err(Error::application)?)
}

/// The files of a whole folder of `T`.
pub(super) fn parts_of<T>(folder: &Path) -> Result<Vec<PathBuf>> {
    let path = folder.join(MARKER);
    if !path.exists() {
        return Err(Error::path(
            folder,
            format!("it has no {MARKER}, so it is no folder of objects that Firesteel saved"),
        ));
    }
    let Marker { partitions, record, .. } = serde_json::from_slice(&fs::read(&path).on_path("read", &path)?)
        .map_err(|error| Error::path(&path, error.to_string()))?;
    let (saved, wanted) = (without_modules(&record), without_modules(type_name::<T>()));
    if saved != wanted {
        return Err(Error::path(folder, format!("it holds records of {saved}, not of {wanted}")));
    }
    let parts = (0..partitions).map(|partition| folder.join(part_name(partition)));
    parts.map(|part| part.metadata().on_path("find", &part).map(|_| part.clone())).collect()
}

/// A type's modules change with the compiler and with refactoring, and its encoding does not.
fn without_modules(name: &str) -> String {
    let words = name.split_inclusive(|letter: char| !letter.is_alphanumeric() && !"_:".contains(letter));
    words.filter_map(|word| word.rsplit("::").next()).collect()
}

pub(super) fn reading<T: Data>(parts: Vec<PathBuf>) -> Recipe {
    recipe(Vec::new(), parts, |parts, task, partition| {
        let (task, path) = (task.clone(), parts[partition].clone());
        let count = move |bytes| task.measure(|metrics| metrics.input_bytes += bytes);
        records::read::<T>(File::open(&path).on_path("open", &path)?, path, count)
    })
}
