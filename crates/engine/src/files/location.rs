//! Turns the paths that users write into ones that every process reads alike.

use std::path::{self, Path, PathBuf};

use firesteel_contract::conf::keys;
use firesteel_contract::s3_object;

use crate::error::During;
use crate::process::Process;
use crate::{Error, Result};

/// The absolute form of a path or a `file:` URL. An S3 URL stays as it is.
pub fn resolve(path: &Path) -> Result<PathBuf> {
    let text = path.to_str().ok_or_else(|| Error::path(path, "the name is not UTF-8"))?;
    if s3_object(text).is_some() {
        return Ok(path.to_owned());
    }
    let local = firesteel_contract::local_path(text).map_err(|problem| Error::path(path, problem))?;
    path::absolute(local).during(|| format!("use the path {text:?}"))
}

/// As [`resolve`], for a place to write to. In a pod it must outlive the pod.
pub fn for_output(process: &Process, path: &Path) -> Result<PathBuf> {
    let path = resolve(path)?;
    let is_on_disk = path.is_absolute();
    if is_on_disk && process.in_pod() && !is_within(&path, &process.conf.get(keys::SHARED_PATHS)?) {
        return Err(Error::path(
            path,
            "this is on a pod's own disk, which goes with the pod; write to S3, or to a persistent volume that the \
             driver and the executors mount at the same path",
        ));
    }
    Ok(path)
}

/// Follows links as far as the path exists. What does not exist yet may not climb out again.
fn is_within(path: &Path, folders: &[String]) -> bool {
    let Some((existing, real)) = path.ancestors().find_map(|part| Some((part, part.canonicalize().ok()?)))
    else {
        return false;
    };
    let climbs =
        path.components().skip(existing.components().count()).any(|part| part == path::Component::ParentDir);
    !climbs
        && folders
            .iter()
            .filter_map(|folder| Path::new(folder).canonicalize().ok())
            .any(|folder| real.starts_with(folder))
}

#[cfg(test)]
mod tests {
    use std::{fs, os::unix::fs::symlink};

    use super::*;

    #[test]
    fn a_path_cannot_leave_a_shared_folder_by_a_link_or_by_dots() {
        let root = tempfile::tempdir().unwrap();
        let at = |name: &str| root.path().join(name);
        ["shared", "shared-not", "private"].iter().for_each(|name| fs::create_dir(at(name)).unwrap());
        symlink(at("private"), at("shared/link")).unwrap();
        let shared = [at("shared").display().to_string()];
        assert!(is_within(&at("shared/new/out"), &shared));
        for outside in ["shared-not/out", "shared/link/out", "shared/../private/out", "shared/new/../../out"]
        {
            assert!(!is_within(&at(outside), &shared), "{outside}");
        }
    }
}
