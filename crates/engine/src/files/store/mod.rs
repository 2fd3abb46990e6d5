//! The places that hold files. A path says which: `s3://` and `s3a://` a bucket, and any other a disk.
//!
//! They differ most in how output is committed. A disk renames a folder, and S3 has neither.

mod disk;
mod s3;
mod s3_client;
mod s3_upload;

use std::collections::HashMap;
use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use firesteel_contract::{Conf, s3_object};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::staging::Staging;
use crate::Result;
use crate::error::During;

pub trait Store: Send + Sync {
    fn find(&self, path: &Path) -> io::Result<Option<Entry>>;

    /// What lies directly in a folder, in any order.
    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>>;

    fn open(&self, file: &Entry, offset: u64) -> io::Result<Box<dyn Read>>;

    fn read(&self, file: &Entry, range: Range<u64>) -> io::Result<Bytes>;

    /// Writes or replaces a small file, in one step.
    fn put(&self, file: &Path, content: &[u8]) -> io::Result<()>;

    /// Removes a folder and all in it, if it is there.
    fn remove(&self, folder: &Path) -> io::Result<()>;

    fn remove_file(&self, file: &Path) -> io::Result<()>;

    /// Where the output for `target` is gathered. `name` is for a hidden folder.
    fn site(&self, target: &Path, name: &str) -> Site;

    /// Makes a site ready for drafts.
    fn prepare(&self, site: &Site) -> io::Result<()>;

    /// Starts a file that no reader sees until it is placed.
    fn draft(&self, part: Part) -> io::Result<Box<dyn Draft>>;

    /// Makes a finished draft its file, in one step.
    fn place(&self, part: &Part) -> io::Result<()>;

    /// Returns once the placed parts, which lie beneath `top`, would survive a crash.
    fn settle(&self, _top: &Path, _parts: &[Part]) -> io::Result<()> {
        Ok(())
    }

    /// Makes the parts, and a marker file with its content, the whole of the target.
    fn publish(&self, staging: &Staging, parts: &[Part], marker: (&str, &[u8])) -> Result<()>;

    /// Removes the drafts that were not placed. Tasks may still be writing some.
    fn discard(&self, site: &Site);
}

/// A file or a folder, as it was when it was found.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Entry {
    /// Absolute, or a URL.
    pub path: PathBuf,
    /// What it is.
    pub kind: Kind,
    /// In bytes.
    pub len: u64,
    /// Changes when the file does: its ETag, or its time of modification.
    pub version: String,
}

/// What an [`Entry`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    /// A regular file, or an object.
    File,
    /// A folder, or what the keys of some objects start with.
    Folder,
    /// A device, a pipe or a broken link.
    Other,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Site {
    /// Holds what stands for each unfinished file.
    pub drafts: PathBuf,
    /// Where the files are placed.
    pub files: PathBuf,
}

/// One attempt at one file.
#[derive(Clone, Serialize, Deserialize)]
pub struct Part {
    pub draft: PathBuf,
    pub file: PathBuf,
    pub len: u64,
    pub checksum: u64,
    /// What else the store needs to place it.
    pub receipt: Vec<String>,
}

pub trait Draft: Write {
    /// Returns once all that was written would survive a crash.
    fn finish(self: Box<Self>) -> io::Result<Part>;
}

impl Entry {
    /// The last part of its path.
    pub fn name(&self) -> std::borrow::Cow<'_, str> {
        self.path.file_name().unwrap_or_default().to_string_lossy()
    }
}

impl Site {
    pub fn part(&self, draft: &str, file: &str) -> Part {
        Part {
            draft: self.drafts.join(draft),
            file: self.files.join(file),
            len: 0,
            checksum: 0,
            receipt: Vec::new(),
        }
    }
}

/// A process's stores. A bucket's client is made when it is first needed.
pub struct Stores(Mutex<(Conf, Buckets)>);

type Buckets = HashMap<String, Arc<dyn Store>>;

impl Stores {
    pub fn new(conf: Conf) -> Self {
        Self(Mutex::new((conf, HashMap::new())))
    }

    /// Adds to the settings, and returns all of them.
    pub fn configure(&self, settings: Conf) -> Conf {
        let _ = firesteel_telemetry::secrets::learn(&settings);
        let (conf, buckets) = &mut *self.0.lock();
        conf.0.extend(settings.0);
        buckets.clear();
        conf.clone()
    }

    pub fn of(&self, path: &Path) -> Result<Arc<dyn Store>> {
        let Some((name, _)) = path.to_str().and_then(s3_object) else { return Ok(Arc::new(disk::Disk)) };
        let (conf, buckets) = &mut *self.0.lock();
        if let Some(bucket) = buckets.get(name) {
            return Ok(bucket.clone());
        }
        let bucket = s3::Bucket(s3_client::connect(conf, name)?);
        Ok(buckets.entry(name.to_owned()).or_insert(Arc::new(bucket)).clone())
    }

    pub fn find(&self, path: &Path) -> Result<Option<Entry>> {
        self.of(path)?.find(path).on_path("read", path)
    }

    pub fn open(&self, file: &Entry, offset: u64) -> Result<Box<dyn Read>> {
        self.of(&file.path)?.open(file, offset).on_path("read", &file.path)
    }

    pub fn read(&self, file: &Entry) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open(file, 0)?.read_to_end(&mut bytes).on_path("read", &file.path)?;
        Ok(bytes)
    }
}
