//! Datasets with a record for each file.

use std::io::Read;
use std::path::Path;

use bytes::Bytes;
use firesteel_contract::conf::keys;

use super::{Rdd, Shape, recipe};
use crate::error::During;
use crate::files::store::{Entry, Stores};
use crate::files::{listing, splits};
use crate::{Data, Portable, Result, SparkContext};

impl SparkContext {
    /// The path and the text of each file that [`text_file`](Self::text_file) would read. Small files share a partition.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let (path, text) = spark.whole_text_files("*.toml")?.first()?.unwrap();
    /// assert!(path.ends_with("Cargo.toml") && text.starts_with("[package]\n"));
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn whole_text_files(&self, path: impl AsRef<Path>) -> Result<Rdd<(String, String)>> {
        self.each_file("whole_text_files", path.as_ref(), |stores, file| {
            let mut bytes = Vec::new();
            splits::open_text(stores, file, 0)?.read_to_end(&mut bytes).on_path("read", &file.path)?;
            Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
        })
    }

    /// As [`whole_text_files`](Self::whole_text_files), with each file's bytes as they are.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert!(spark.binary_files("Cargo.toml")?.values().first()?.unwrap().starts_with(b"[package]"));
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn binary_files(&self, path: impl AsRef<Path>) -> Result<Rdd<(String, Bytes)>> {
        self.each_file("binary_files", path.as_ref(), |stores, file| stores.read(file).map(Bytes::from))
    }

    fn each_file<T: Data>(
        &self,
        name: &'static str,
        path: &Path,
        read: impl Fn(&Stores, &Entry) -> Result<T> + Portable,
    ) -> Result<Rdd<(String, T)>> {
        let files = listing::files(&self.process().stores, path)?;
        let groups =
            splits::group(files, self.default_parallelism(), self.conf().get(keys::MAX_PARTITION_BYTES)?.0);
        let shape = Shape::new(name, groups.len());
        let recipe = recipe(Vec::new(), groups, move |groups, task, partition| {
            let task = task.clone();
            Ok(Box::new(groups[partition].clone().into_iter().map(move |file| {
                task.measure(|metrics| metrics.input_bytes += file.len);
                Ok(vec![(file.path.display().to_string(), read(&task.process().stores, &file)?)])
            })))
        });
        Ok(Rdd::define(self, shape, recipe))
    }
}
