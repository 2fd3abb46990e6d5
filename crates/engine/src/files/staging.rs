//! Output appears whole or not at all.
//!
//! Each attempt of a task writes a file of its own in a hidden folder beside the target. The driver
//! picks the one attempt of each partition that it accepted, and one rename publishes them.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek};
use std::path::{Path, PathBuf};

use super::location;
use super::scratch::{PARTIAL, discard};
use crate::error::During;
use crate::hash::stable_hash;
use crate::{Error, Result, SparkContext, TaskContext};

/// Output that is being written. Dropping it removes whatever was not published.
pub struct Staging {
    target: PathBuf,
    folder: PathBuf,
    record: PathBuf,
}

impl Staging {
    pub fn create(spark: &SparkContext, target: &Path) -> Result<Self> {
        let target = location::for_output(spark.process(), target)?;
        if target.symlink_metadata().is_ok() {
            return Err(Error::path(target, "it already exists; remove it or choose another path"));
        }
        // Every attempt of the application gets the same name, so a retry clears what a dead driver left.
        let name = stable_hash(0, &(spark.app_uid(), target.file_name()));
        let folder = target.with_file_name(format!(".firesteel-{name:016x}.{PARTIAL}"));
        let record = match spark.process().scratch.record(&folder) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                return Err(Error::path(target, "another job is writing it"));
            }
            record => record.on_path("write to", spark.temporary_dir())?,
        };
        discard(&folder);
        let staging = Self { target, folder, record };
        fs::create_dir_all(staging.output()).on_path("create", &staging.target)?;
        Ok(staging)
    }

    /// Where tasks are to call [`write_part`].
    pub fn folder(&self) -> PathBuf {
        self.folder.clone()
    }

    fn output(&self) -> PathBuf {
        self.folder.join("output")
    }

    /// Publishes `parts`, one for each partition, and a marker file. Returns where they now are.
    pub fn commit(self, parts: &[PathBuf], marker: &str, marker_content: &[u8]) -> Result<PathBuf> {
        let output = self.output();
        let publish = || {
            for (partition, part) in parts.iter().enumerate() {
                fs::rename(part, output.join(part_name(partition)))?;
            }
            fs::write(output.join(marker), marker_content)?;
            File::open(output.join(marker))?.sync_all()?;
            File::open(&output)?.sync_all()?;
            fs::rename(&output, &self.target)?;
            self.target.parent().map_or(Ok(()), |parent| File::open(parent)?.sync_all())
        };
        publish().on_path("commit", &self.target)?;
        Ok(self.target.clone())
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        discard(&self.folder);
        let _ = fs::remove_file(&self.record);
    }
}

/// The name of a partition's file, as in Spark.
pub fn part_name(partition: usize) -> String {
    format!("part-{partition:05}")
}

/// Writes this task's file, and returns its path once it is on disk.
pub fn write_part(
    task: &TaskContext,
    folder: &Path,
    write: impl FnOnce(&mut BufWriter<File>, &Path) -> Result<()>,
) -> Result<PathBuf> {
    let path = folder.join(format!("task-{}", task.id()));
    let mut file = BufWriter::with_capacity(1 << 18, File::create_new(&path).on_path("create", &path)?);
    write(&mut file, &path)?;
    let bytes = file.stream_position().on_path("write", &path)?;
    file.get_ref().sync_all().on_path("write", &path)?;
    task.measure(|metrics| metrics.output_bytes += bytes);
    Ok(path)
}
