//! Files, for libraries that bring formats of their own.

use std::io::{Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::staging::{Staging, TEXT_MARKER, write_part};
use super::store::{Entry, Part, Site, Stores};
use super::{Compression, Output, listing, location, splits};
use crate::error::During;
use crate::{Result, SparkContext, TaskContext};

/// The disks and buckets that a process reaches.
///
/// ```
/// # let spark = firesteel_engine::SparkContext::local(2)?;
/// let files = spark.files();
/// assert_eq!(files.read(&files.expand("Cargo.tom?".as_ref())?[0], 1..8)?, "package");
/// # Ok::<(), firesteel_engine::Error>(())
/// ```
#[derive(Clone)]
pub struct Files(Arc<Stores>);

impl SparkContext {
    /// The driver's [`Files`], which has an example.
    pub fn files(&self) -> Files {
        Files(self.process().stores.clone())
    }

    /// Starts a [`Publication`], which has an example.
    pub fn publication(&self, path: &Path, placement: Placement) -> Result<Publication> {
        let output = Output { overwrites: placement == Placement::Replace, ..path.into() };
        let staging = match placement {
            Placement::New | Placement::Replace => Staging::create(self, &output)?,
            Placement::Add => Staging::beside(self, &output)?,
        };
        Ok(Publication { staging, placement })
    }
}

impl TaskContext {
    /// The executor's [`Files`], which has an example.
    pub fn files(&self) -> Files {
        Files(self.process().stores.clone())
    }
}

impl Files {
    /// The form of a path that every process reads alike.
    pub fn resolve(&self, path: &Path) -> Result<PathBuf> {
        location::resolve(path)
    }

    /// What lies at exactly this path.
    pub fn find(&self, path: &Path) -> Result<Option<Entry>> {
        self.0.find(&location::resolve(path)?)
    }

    /// The files and folders that a path or a glob names. None is an error.
    pub fn expand(&self, pattern: &Path) -> Result<Vec<Entry>> {
        listing::expand(&self.0, pattern)
    }

    /// All that lies directly in a folder, by name.
    pub fn children(&self, folder: &Path) -> Result<Vec<Entry>> {
        listing::children(&self.0, folder)
    }

    /// Some of a file's bytes.
    pub fn read(&self, file: &Entry, range: Range<u64>) -> Result<Bytes> {
        if range.start > range.end || range.end > file.len {
            return Err(crate::Error::path(
                &file.path,
                "the file is damaged: it refers to bytes past its end",
            ));
        }
        self.0.of(&file.path)?.read(file, range).on_path("read", &file.path)
    }

    /// A file's bytes from `offset`, decompressed as its name says. A compressed file has only the offset 0.
    pub fn open_text(&self, file: &Entry, offset: u64) -> Result<Box<dyn Read>> {
        splits::open_text(&self.0, file, offset)
    }

    /// Removes a file.
    pub fn remove_file(&self, file: &Path) -> Result<()> {
        self.0.of(file)?.remove_file(file).on_path("remove", file)
    }

    /// Removes a folder and all in it, if it is there.
    pub fn remove(&self, folder: &Path) -> Result<()> {
        self.0.of(folder)?.remove(folder).on_path("remove", folder)
    }
}

/// How new files relate to what their folder holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// The folder must hold nothing.
    New,
    /// They replace an earlier job's output, in one step.
    Replace,
    /// They are added to it, one at a time.
    Add,
}

/// Files that tasks write, and that no reader sees until they are committed. Dropping it removes them.
///
/// ```
/// # let spark = firesteel_engine::SparkContext::local(2)?;
/// # let folder = spark.temporary_dir().join("greetings");
/// let publication = spark.publication(&folder, firesteel_engine::files::Placement::Add)?;
/// let written = spark.range(0..1, 1).run_job("greet", [0], publication.drafts(), |drafts, task, _| {
///     drafts.write(task, "en/hello", None, |file| file.write_all(b"hi").map_err(firesteel_engine::Error::application))
/// })?;
/// publication.commit(written)?;
/// assert_eq!(spark.text_file(folder.join("en"))?.collect()?, ["hi"]);
/// # Ok::<(), firesteel_engine::Error>(())
/// ```
pub struct Publication {
    staging: Staging,
    placement: Placement,
}

/// Where the tasks of a [`Publication`] write.
#[derive(Clone, Serialize, Deserialize)]
pub struct Drafts(Site);

/// A file of a [`Publication`] that a task has finished.
#[derive(Clone, Serialize, Deserialize)]
pub struct Written(Part);

impl Publication {
    /// What its tasks must capture.
    pub fn drafts(&self) -> Drafts {
        Drafts(self.staging.site.clone())
    }

    /// Publishes the files of the tasks that succeeded, and `_SUCCESS`.
    pub fn commit(self, files: impl IntoIterator<Item = Written>) -> Result<()> {
        let parts = Vec::from_iter(files.into_iter().map(|Written(part)| part));
        match self.placement {
            Placement::New | Placement::Replace => self.staging.commit(&parts, TEXT_MARKER, &[]).map(drop),
            Placement::Add => self.staging.add(&parts),
        }
    }
}

impl Drafts {
    /// Writes this task's attempt at the file `name`, which may lie in folders. `compression` adds its suffix.
    pub fn write(
        &self,
        task: &TaskContext,
        name: &str,
        compression: Option<Compression>,
        write: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<Written> {
        let name = name.to_owned() + compression.map_or("", Compression::suffix);
        let part = write_part(task, &self.0, &name, |file, path| match compression {
            Some(compression) => compression.encode(file, path, write),
            None => write(file),
        });
        part.map(Written)
    }
}
