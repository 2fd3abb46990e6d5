//! Output appears whole or not at all.
//!
//! Each attempt of a task writes a draft of its own. The driver picks the one attempt of each partition
//! that it accepted, and has the store publish those.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use firesteel_contract::conf::keys;

use super::hashing::Hashing;
use super::scratch::PARTIAL;
use super::store::{Entry, Kind, Part, Site, Store};
use super::{Output, location};
use crate::error::During;
use crate::hash::stable_hash;
use crate::process::Process;
use crate::{Error, Result, SparkContext, TaskContext};

pub const TEXT_MARKER: &str = "_SUCCESS";
pub const OBJECTS_MARKER: &str = "_COMMITTED";
/// The files that say that a folder is a job's whole output.
pub const MARKERS: [&str; 2] = [TEXT_MARKER, OBJECTS_MARKER];
/// The file that says that a folder is being published. It names the writer.
pub const PENDING: &str = "_PENDING";

/// Output that is being written. Dropping it removes whatever was not published.
pub struct Staging {
    pub target: PathBuf,
    pub site: Site,
    /// The same in every attempt of the application, so a retry clears what a dead driver left.
    pub owner: String,
    overwrites: bool,
    store: Arc<dyn Store>,
    record: PathBuf,
}

impl Staging {
    pub fn create(spark: &SparkContext, output: &Output) -> Result<Self> {
        let staging = Self::claim(spark, output)?;
        staging.check_target()?;
        staging.prepared()
    }

    /// For files that are to be [added](Self::add) to what the target holds.
    pub fn beside(spark: &SparkContext, output: &Output) -> Result<Self> {
        let mut staging = Self::claim(spark, output)?;
        if staging.entries()?.iter().any(|entry| entry.path == staging.target) {
            return Err(staging.refusal("it is a file, and files can be added only to a folder"));
        }
        staging.site.files = staging.target.clone();
        staging.prepared()
    }

    fn claim(spark: &SparkContext, output: &Output) -> Result<Self> {
        let process = spark.process();
        let target = location::for_output(process, &output.path)?;
        let overwrites = output.overwrites || !spark.conf().get(keys::VALIDATE_OUTPUT)?;
        let owner = owner(process, &target);
        let store = process.stores.of(&target)?;
        let site = store.site(&target, &owner);
        let record = match process.scratch.record(&site.drafts) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                return Err(Error::path(target, "another job is writing it"));
            }
            record => record.on_path("write to", spark.temporary_dir())?,
        };
        Ok(Self { target, site, owner, overwrites, store, record })
    }

    fn prepared(self) -> Result<Self> {
        self.store.discard(&self.site);
        // On a disk, the files in there would be published with the new ones.
        if self.site.drafts.exists() {
            return Err(Error::path(
                &self.site.drafts,
                "an earlier job's drafts cannot be removed; remove the folder",
            ));
        }
        self.store.prepare(&self.site).on_path("create", &self.target)?;
        Ok(self)
    }

    /// Places `parts` among the target's files.
    pub fn add(self, parts: &[Part]) -> Result<()> {
        let placed = parts.iter().try_for_each(|part| self.store.place(part));
        let marked = placed.and_then(|()| self.store.put(&self.target.join(TEXT_MARKER), &[]));
        marked.and_then(|()| self.store.settle(&self.target, parts)).on_path("commit", &self.target)
    }

    /// Publishes `parts`, one for each partition, and a marker file. Returns where they now are.
    pub fn commit(self, parts: &[Part], marker: &str, content: &[u8]) -> Result<PathBuf> {
        self.store.publish(&self, parts, (marker, content))?;
        Ok(self.target.clone())
    }

    /// Fails unless the target may be written, and tells whether there is output to replace.
    pub fn check_target(&self) -> Result<bool> {
        let entries = self.entries()?;
        let Some(pending) = entries.iter().find(|entry| entry.name() == PENDING) else {
            return self.may_replace(&entries);
        };
        if self.store.open(pending, 0).and_then(io::read_to_string).on_path("read", &pending.path)?
            == self.owner
        {
            return Ok(true);
        }
        Err(unfinished(&self.target))
    }

    /// As [`check_target`](Self::check_target), once this job has put [`PENDING`] there.
    pub fn check_content(&self) -> Result<bool> {
        let mut entries = self.entries()?;
        entries.retain(|entry| entry.name() != PENDING);
        self.may_replace(&entries)
    }

    fn may_replace(&self, entries: &[Entry]) -> Result<bool> {
        let is_output = entries.iter().any(|entry| MARKERS.contains(&&*entry.name()));
        match (entries.is_empty(), self.overwrites, is_output) {
            (true, ..) => Ok(false),
            (false, true, true) => Ok(true),
            (false, true, false) => {
                Err(self.refusal("it is not the output of a job, so it is not overwritten"))
            }
            (false, false, _) => Err(Error::AlreadyExists(self.target.clone())),
        }
    }

    /// What the target holds, drafts apart.
    fn entries(&self) -> Result<Vec<Entry>> {
        let Some(found) = self.store.find(&self.target).on_path("read", &self.target)? else {
            return Ok(Vec::new());
        };
        if found.kind != Kind::Folder {
            return Ok(vec![found]);
        }
        if is_elsewhere(&self.target) {
            return Err(self.refusal("it is a link or the top of a volume; write to a folder inside it"));
        }
        let mut entries = self.store.list(&self.target).on_path("list", &self.target)?;
        entries.retain(|entry| entry.path.extension().is_none_or(|extension| extension != PARTIAL));
        Ok(entries)
    }

    fn refusal(&self, problem: &str) -> Error {
        Error::path(&self.target, problem)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        self.store.discard(&self.site);
        let _ = fs::remove_file(&self.record);
    }
}

fn owner(process: &Process, target: &Path) -> String {
    format!(".firesteel-{:016x}.{PARTIAL}", stable_hash(0, &(&process.app_uid, target.file_name())))
}

/// Removes what an earlier attempt, which died, had begun to write for `target`.
pub fn abandon(process: &Process, target: &Path) -> Result<()> {
    let store = process.stores.of(target)?;
    store.discard(&store.site(target, &owner(process, target)));
    Ok(())
}

/// Whether a rename could not replace this folder on a disk.
fn is_elsewhere(folder: &Path) -> bool {
    let device = |path: &Path| path.metadata().map(|found| found.dev()).ok();
    folder.is_symlink() || folder.parent().is_some_and(|parent| device(parent) != device(folder))
}

/// The error for a folder that holds [`PENDING`].
pub fn unfinished(folder: &Path) -> Error {
    Error::path(folder, "an application is publishing it, or died while it did; if so, remove the folder")
}

/// The name of a partition's file, as in Spark.
pub fn part_name(partition: usize) -> String {
    format!("part-{partition:05}")
}

/// Writes this task's attempt at the file `name`, and returns once it is durable.
pub fn write_part(
    task: &TaskContext,
    site: &Site,
    name: &str,
    write: impl FnOnce(&mut dyn Write, &Path) -> Result<()>,
) -> Result<Part> {
    let part = site.part(&format!("task-{}-{:016x}", task.id(), stable_hash(0, &name)), name);
    let path = part.file.clone();
    let mut draft = Hashing::new(task.process().stores.of(&path)?.draft(part).on_path("create", &path)?);
    write(&mut draft, &path)?;
    task.measure(|metrics| metrics.output_bytes += draft.len);
    task.check_stopped()?;
    Ok(Part {
        len: draft.len,
        checksum: draft.hash.digest(),
        ..draft.inner.finish().on_path("write", &path)?
    })
}
