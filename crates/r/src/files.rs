//! `spark.addFile`: a file or folder travels as a broadcast, and each process unpacks it once.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{io, path};

use bytes::Bytes;
use firesteel_engine::{Broadcast, SparkContext};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The most that a broadcast carries.
const MAX_BYTES: u64 = 1 << 30;

#[derive(Clone, Serialize, Deserialize)]
pub struct Added {
    /// A later session may add other content by the same name.
    id: u128,
    source: PathBuf,
    name: PathBuf,
    entries: Broadcast<Vec<Entry>>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    /// Starts with the name of what was added.
    path: PathBuf,
    /// A file's mode and bytes. A folder has none.
    content: Option<(u32, Bytes)>,
}

/// Where a process with this temporary folder has the added files.
pub fn root(temporary_dir: &Path) -> PathBuf {
    temporary_dir.join("files")
}

/// Adds `source` to `added`, and gives the driver its copy. Adding a path again changes nothing.
pub fn add(added: &mut Vec<Added>, spark: &SparkContext, source: &str, may_be_folder: bool) -> Result<()> {
    let refuse = |why: &dyn ToString| Error::BadCall(format!("cannot add {source}: {}", why.to_string()));
    let source = path::absolute(firesteel_contract::local_path(source).map_err(|why| refuse(&why))?)?;
    let name = PathBuf::from(source.file_name().ok_or_else(|| refuse(&"it has no name"))?);
    match added.iter().find(|earlier| earlier.name == name) {
        Some(earlier) if earlier.source == source => return Ok(()),
        Some(earlier) => return Err(refuse(&format!("{} has the same name", earlier.source.display()))),
        None if source.is_dir() && !may_be_folder => return Err(refuse(&"a folder needs recursive = TRUE")),
        None => {}
    }
    let (mut entries, mut room) = (Vec::new(), MAX_BYTES);
    read(&source, name.clone(), &mut entries, &mut room).map_err(|why| refuse(&why))?;
    let file = Added { id: uuid::Uuid::new_v4().as_u128(), source, name, entries: spark.broadcast(entries)? };
    file.unpack(spark.temporary_dir())?;
    added.push(file);
    Ok(())
}

fn read(source: &Path, path: PathBuf, entries: &mut Vec<Entry>, room: &mut u64) -> io::Result<()> {
    let metadata = source.metadata()?;
    *room = room.checked_sub(metadata.len()).ok_or_else(|| io::Error::other("it exceeds 1 GiB"))?;
    if metadata.is_dir() {
        entries.push(Entry { path: path.clone(), content: None });
        for child in fs::read_dir(source)? {
            let child = child?;
            read(&child.path(), path.join(child.file_name()), entries, room)?;
        }
    } else {
        entries
            .push(Entry { path, content: Some((metadata.permissions().mode(), fs::read(source)?.into())) });
    }
    Ok(())
}

impl Added {
    pub fn unpack(&self, temporary_dir: &Path) -> Result<()> {
        static UNPACKED: Mutex<BTreeMap<PathBuf, u128>> = Mutex::new(BTreeMap::new());
        let (mut unpacked, target) = (UNPACKED.lock(), root(temporary_dir).join(&self.name));
        if unpacked.get(&target) == Some(&self.id) {
            return Ok(());
        }
        let write = || {
            let staging = tempfile::tempdir_in(temporary_dir)?;
            for Entry { path, content } in self.entries.iter() {
                let path = staging.path().join(path);
                match content {
                    Some((mode, bytes)) => fs::write(&path, bytes)
                        .and_then(|()| fs::set_permissions(&path, Permissions::from_mode(*mode)))?,
                    None => fs::create_dir(path)?,
                }
            }
            fs::create_dir_all(root(temporary_dir))?;
            if target.exists() {
                fs::rename(&target, staging.path().join(self.id.to_string()))?;
            }
            fs::rename(staging.path().join(&self.name), &target)
        };
        write().map_err(|why| Error::R(format!("cannot unpack {}: {why}", self.name.display())))?;
        unpacked.insert(target, self.id);
        Ok(())
    }
}
