//! Text files, in and out.

use std::fmt::Display;
use std::io::{BufWriter, Write};
use std::iter;
use std::path::Path;

use firesteel_contract::conf::keys;

use super::{Rdd, Shape, recipe};
use crate::error::During;
use crate::files::lines::LineReader;
use crate::files::splits::Split;
use crate::files::staging::part_name;
use crate::files::{Placement, listing, splits};
use crate::{Chunks, Data, Output, Result, SparkContext};

impl SparkContext {
    /// The lines of UTF-8 text files. `path` is a file, a folder, a glob, or several joined by commas, in
    /// S3 or where every executor sees the same files. Names that start with `_` or `.` are passed over.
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
        let files = listing::files(&self.process().stores, path.as_ref())?;
        let splits = splits::plan(files, min_partitions, self.conf().get(keys::MAX_PARTITION_BYTES)?.0)?;
        let shape = Shape::new("text_file", splits.len());
        let recipe = recipe(Vec::new(), splits, |splits, task, partition| {
            let (path, task) = (splits[partition].file.path.clone(), task.clone());
            let Split { file, range } = &splits[partition];
            let mut reader = LineReader::new(range.clone(), |offset| task.files().open_text(file, offset))?;
            let mut next = move || {
                let (lines, bytes) = reader.read_block().on_path("read", &path)?;
                task.measure(|metrics| metrics.input_bytes += bytes);
                Ok((!lines.is_empty()).then_some(lines))
            };
            Ok(Box::new(iter::from_fn(move || next().transpose())))
        });
        Ok(Rdd::define(self, shape, recipe))
    }
}

impl<T: Data + Display> Rdd<T> {
    /// Writes each record as a line, into a folder with a file for each partition and `_SUCCESS`.
    ///
    /// The folder appears only once it is complete. A path that holds anything is an error, unless the
    /// [`Output`] overwrites.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let folder = spark.temporary_dir().join("numbers");
    /// spark.parallelize(1..=3, 2)?.save_as_text_file(&folder)?;
    /// assert_eq!(spark.text_file(&folder)?.collect()?, ["1", "2", "3"]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn save_as_text_file(&self, output: impl Into<Output>) -> Result<()> {
        let Output { path, overwrites, compression } = output.into();
        let publication =
            self.spark.publication(&path, if overwrites { Placement::Replace } else { Placement::New })?;
        let captured = (publication.drafts(), compression, path);
        publication.commit(self.run_job(
            "save_as_text_file",
            self.all_partitions(),
            captured,
            |(drafts, compression, path), task, chunks| {
                drafts.write(task, &part_name(task.partition()), *compression, |file| {
                    write_lines(file, path, chunks)
                })
            },
        )?)
    }
}

fn write_lines<T: Display>(file: &mut dyn Write, path: &Path, chunks: Chunks<T>) -> Result<()> {
    let mut file = BufWriter::with_capacity(1 << 18, file);
    for chunk in chunks {
        chunk?.iter().try_for_each(|record| writeln!(file, "{record}")).on_path("write", path)?;
    }
    file.flush().on_path("write", path)
}
