use std::ffi::OsStr;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::Result;
use crate::error::During;
use crate::hash::stable_hash;

const FOLDER_PREFIX: &str = "firesteel-";

/// Ends the name of every folder of unfinished output, and of the link that records it.
pub const PARTIAL: &str = "partial";

/// A process's private temporary folder. It also records the unfinished output that lies elsewhere,
/// so that whoever removes the folder can remove that too, even after the process was killed.
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn create() -> Result<Self> {
        use std::os::unix::fs::PermissionsExt;
        let folder = tempfile::Builder::new()
            .prefix(FOLDER_PREFIX)
            .permissions(fs::Permissions::from_mode(0o700))
            .tempdir();
        Ok(Self(folder.on_path("make a folder in", &env::temp_dir())?.keep()))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Records `partial` until the returned link is removed. Fails if it is recorded already.
    pub fn record(&self, partial: &Path) -> io::Result<PathBuf> {
        let link = self.0.join(format!("{:x}.{PARTIAL}", stable_hash(0, partial)));
        symlink(partial, &link).map(|()| link)
    }

    pub fn clear(&self) {
        sweep(&self.0);
    }
}

/// Removes a temporary folder and the unfinished output of every driver that used it.
///
/// A launcher gives its processes such a folder as `TMPDIR`, and calls this once they have ended.
///
/// ```
/// # let spark = firesteel_engine::SparkContext::local(2)?;
/// let folder = spark.temporary_dir().join("launch");
/// std::fs::create_dir(&folder).unwrap();
/// firesteel_engine::sweep(&folder);
/// assert!(!folder.exists());
/// # Ok::<(), firesteel_engine::Error>(())
/// ```
pub fn sweep(folder: &Path) {
    let is_partial = |path: &Path| path.extension() == Some(OsStr::new(PARTIAL));
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            if entry.file_name().to_string_lossy().starts_with(FOLDER_PREFIX) {
                sweep(&entry.path());
            }
        } else if let Ok(target) = fs::read_link(entry.path())
            && is_partial(&entry.path())
            && is_partial(&target)
        {
            discard(&target);
        }
    }
    discard(folder);
}

/// Removes a folder in which tasks may still be creating files. Once it is renamed they cannot.
pub fn discard(folder: &Path) {
    let doomed = folder.with_added_extension("removed");
    // A process that was killed in here has left it, and it would be in the way for ever.
    let _ = fs::remove_dir_all(&doomed);
    let removed = fs::rename(folder, &doomed).and_then(|()| fs::remove_dir_all(&doomed));
    if let Err(error) = removed
        && error.kind() != io::ErrorKind::NotFound
    {
        tracing::warn!("cannot remove {}: {error}", folder.display());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_removal_that_was_cut_short_is_finished_by_the_next() {
        let place = tempfile::tempdir().unwrap();
        ["a/new", "a.removed/old"]
            .iter()
            .for_each(|name| fs::create_dir_all(place.path().join(name)).unwrap());
        discard(&place.path().join("a"));
        assert_eq!(fs::read_dir(&place).unwrap().count(), 0);
    }
}
