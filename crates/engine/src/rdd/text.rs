//! Text files, in and out.

use std::fmt::Display;
use std::io::Write;
use std::iter;
use std::path::Path;

use firesteel_contract::conf::keys;

use super::{Rdd, Shape, recipe};
use crate::error::During;
use crate::files::lines::LineReader;
use crate::files::splits;
use crate::files::staging::{Staging, write_part};
use crate::{Data, Result, SparkContext};

impl SparkContext {
    /// The lines of UTF-8 text files. `path` is a file, a folder, a glob, or several joined by commas,
    /// and every executor must see the same files there. Names that start with `_` or `.` are passed over.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.text_file("Cargo.toml")?.first()?.as_deref(), Some("[package]"));
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn text_file(&self, path: impl AsRef<Path>) -> Result<Rdd<String>> {
        self.text_file_in(path, self.default_parallelism())
    }

    /// As [`text_file`](Self::text_file), in about `min_partitions` partitions or more.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.text_file_in("Cargo.toml", 3)?.num_partitions(), 3);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn text_file_in(&self, path: impl AsRef<Path>, min_partitions: usize) -> Result<Rdd<String>> {
        let splits =
            splits::plan(path.as_ref(), min_partitions, self.conf().get(keys::MAX_PARTITION_BYTES)?.0)?;
        let shape = Shape::new("text_file", splits.len());
        let recipe = recipe(Vec::new(), splits, |splits, task, partition| {
            let (split, task) = (splits[partition].clone(), task.clone());
            let mut reader = LineReader::open(&split).on_path("read", &split.path)?;
            let mut next = move || {
                let (lines, bytes) = reader.read_block().on_path("read", &split.path)?;
                task.measure(|metrics| metrics.input_bytes += bytes);
                Ok((!lines.is_empty()).then_some(lines))
            };
            Ok(Box::new(iter::from_fn(move || next().transpose())))
        });
        Ok(Rdd::define(self, shape, recipe))
    }
}

impl<T: Data + Display> Rdd<T> {
    /// Writes each record as a line, into a new folder with a file for each partition and `_SUCCESS`.
    ///
    /// The folder appears only once it is complete. A path that exists is an error.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(1)?;
    /// let folder = spark.temporary_dir().join("numbers");
    /// spark.parallelize(1..=3, 2)?.save_as_text_file(&folder)?;
    /// assert_eq!(spark.text_file(&folder)?.collect()?, ["1", "2", "3"]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn save_as_text_file(&self, path: impl AsRef<Path>) -> Result<()> {
        let staging = Staging::create(&self.spark, path.as_ref())?;
        let parts = self.run_job(
            "save_as_text_file",
            self.all_partitions(),
            staging.folder(),
            |folder, task, chunks| {
                write_part(task, folder, |file, path| {
                    for chunk in chunks {
                        chunk?
                            .iter()
                            .try_for_each(|record| writeln!(file, "{record}"))
                            .on_path("write", path)?;
                    }
                    Ok(())
                })
            },
        )?;
        staging.commit(&parts, "_SUCCESS", &[]).map(drop)
    }
}
