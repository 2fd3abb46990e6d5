//! What an application tells its context about files.

use std::path::Path;

use firesteel_contract::Conf;
use firesteel_contract::conf::keys;

use super::location;
use crate::rpc::messages::Standing;
use crate::{Result, SparkContext};

impl SparkContext {
    /// Copies a file or a folder, from here or from S3, to every process, as `--files` does. It is then in
    /// [`files_dir`](Self::files_dir), and for tasks in [`TaskContext::files_dir`](crate::TaskContext::files_dir).
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// spark.add_file("Cargo.toml")?;
    /// let found = spark.range(0..1, 1).run_job("look", [0], (), |(), task, _| Ok(task.files_dir().join("Cargo.toml").exists()))?;
    /// assert!(found[0] && spark.files_dir().join("Cargo.toml").exists());
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn add_file(&self, path: impl AsRef<Path>) -> Result<()> {
        let (process, path) = (self.process(), location::resolve(path.as_ref())?);
        process.added.add(&process.stores, &path, |files| self.driver().announce(Standing::Files(files)))
    }

    /// Where this process has the added files. [`add_file`](Self::add_file) has an example.
    pub fn files_dir(&self) -> &Path {
        self.process().added.root()
    }

    /// Lets other files be added by the names of those that have been. The files of `spark.files` stay.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// spark.add_file("src/rdd/mod.rs")?;
    /// assert!(spark.add_file("src/files/mod.rs").is_err());
    /// spark.clear_files()?;
    /// spark.add_file("src/files/mod.rs")?;
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn clear_files(&self) -> Result<()> {
        self.process().added.forget(|files| self.driver().announce(Standing::Files(files)));
        self.conf().get(keys::FILES)?.iter().try_for_each(|path| self.add_file(path))
    }

    /// Changes how the driver and the executors reach S3, by the `spark.hadoop.fs.s3a` keys among `settings`.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let endpoint = ("spark.hadoop.fs.s3a.bucket.logs.endpoint", "http://127.0.0.1:9000");
    /// spark.configure_s3(firesteel_engine::Conf::from_iter([endpoint]))?;
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn configure_s3(&self, settings: Conf) -> Result<()> {
        settings.check()?;
        self.driver().announce(Standing::Stores(self.process().stores.configure(settings)));
        Ok(())
    }
}
