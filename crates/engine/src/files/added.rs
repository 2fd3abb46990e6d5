//! The file server. The driver copies each file that the application adds, and each executor fetches
//! that copy before its next task.

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::hashing::Hashing;
use super::listing;
use super::store::{Entry, Kind, Stores};
use crate::error::During;
use crate::hash::stable_hash;
use crate::rpc::messages::FilePiece;
use crate::{Error, Result};

const PIECE_BYTES: u64 = 4 << 20;

/// What has been added, by name.
pub type Catalog = Arc<BTreeMap<String, Arc<Added>>>;

/// One file, or one folder with all in it.
#[derive(Serialize, Deserialize)]
pub struct Added {
    /// Other content may later be added by the same name.
    id: u128,
    source: PathBuf,
    items: Vec<Item>,
}

#[derive(Serialize, Deserialize)]
struct Item {
    /// Starts with the name of what was added.
    path: PathBuf,
    /// A file's mode and length. A folder has none.
    file: Option<(u32, u64)>,
    checksum: u64,
}

/// One process's copies.
pub struct AddedFiles {
    root: PathBuf,
    held: Mutex<Catalog>,
}

impl AddedFiles {
    pub fn new(scratch: &Path) -> Self {
        Self { root: scratch.join("files"), held: Mutex::default() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// On the driver: copies `source`, and tells `announce` of all that is held. Adding a path again changes nothing.
    pub fn add(&self, stores: &Stores, source: &Path, announce: impl FnOnce(Catalog)) -> Result<()> {
        let found = stores.find(source)?.ok_or_else(|| Error::NotFound(source.into()))?;
        let (mut held, name) = (self.held.lock(), found.name().into_owned());
        match held.get(&name) {
            Some(earlier) if earlier.source == source => return Ok(()),
            Some(earlier) => {
                return Err(Error::path(source, format!("{} has the same name", earlier.source.display())));
            }
            None if name.is_empty() => return Err(Error::path(source, "it has no name")),
            None => {}
        }
        let mut items = Vec::new();
        self.install(&name, |folder| copy(stores, &found, folder, name.clone().into(), &mut items))?;
        let added = Added { id: Uuid::new_v4().as_u128(), source: source.to_owned(), items };
        Arc::make_mut(&mut held).insert(name, Arc::new(added));
        announce(held.clone());
        Ok(())
    }

    /// On the driver: lets the names be used for other files.
    pub fn forget(&self, announce: impl FnOnce(Catalog)) {
        let mut held = self.held.lock();
        *held = Catalog::default();
        announce(held.clone());
    }

    /// A hash of the names and the content of all that is held.
    pub fn fingerprint(&self) -> u128 {
        let held = self.held.lock();
        let items = Vec::from_iter(
            held.values().flat_map(|added| &added.items).map(|item| (&item.path, item.checksum)),
        );
        stable_hash(0, &items).into()
    }

    /// On the driver. A piece is named by its place in the catalog, so nothing else can be asked for.
    pub fn serve(&self, piece: &FilePiece) -> Result<Bytes> {
        let added = self.held.lock().values().find(|added| added.id == piece.added).cloned();
        let item = added.as_ref().and_then(|added| added.items.get(piece.item));
        let Some(Item { path, file: Some((_, len)), .. }) = item else { return Err(Error::Stopped) };
        let mut bytes = vec![0; len.saturating_sub(piece.offset).min(PIECE_BYTES) as usize];
        let path = self.root.join(path);
        File::open(&path)
            .and_then(|file| file.read_exact_at(&mut bytes, piece.offset))
            .on_path("read", &path)?;
        Ok(bytes.into())
    }

    /// On an executor: fetches what it lacks of `wanted`.
    pub fn update(&self, wanted: &Catalog, fetch: impl Fn(FilePiece) -> Result<Bytes>) -> Result<()> {
        let mut held = self.held.lock();
        for (name, added) in wanted.iter() {
            if held.get(name).is_none_or(|have| have.id != added.id) {
                self.install(name, |folder| download(added, folder, &fetch))?;
                Arc::make_mut(&mut held).insert(name.clone(), added.clone());
            }
        }
        Ok(())
    }

    /// `write` makes `name` in a folder of its own, from which it is moved into place.
    fn install(&self, name: &str, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let folder =
            fs::create_dir_all(&self.root).and_then(|()| tempfile::tempdir_in(self.root.with_file_name("")));
        let (folder, target) = (folder.on_path("write to", &self.root)?, self.root.join(name));
        write(folder.path())?;
        let _ = fs::rename(&target, folder.path().join(format!("{name}.old")));
        fs::rename(folder.path().join(name), &target).on_path("write", &target)
    }
}

fn copy(stores: &Stores, source: &Entry, folder: &Path, path: PathBuf, items: &mut Vec<Item>) -> Result<()> {
    let target = folder.join(&path);
    match source.kind {
        Kind::File => {
            let mode = source.path.metadata().map_or(0o644, |found| found.permissions().mode());
            let mut file = Hashing::new(create(&target, mode)?);
            let len = io::copy(&mut stores.open(source, 0)?, &mut file).on_path("copy", &source.path)?;
            items.push(Item { path, file: Some((mode, len)), checksum: file.hash.digest() });
            Ok(())
        }
        Kind::Folder => {
            fs::create_dir(&target).on_path("create", &target)?;
            items.push(Item { path: path.clone(), file: None, checksum: 0 });
            let children = listing::children(stores, &source.path)?;
            children
                .iter()
                .try_for_each(|child| copy(stores, child, folder, path.join(&*child.name()), items))
        }
        Kind::Other => Err(Error::path(&source.path, "this is not a regular file")),
    }
}

fn download(added: &Added, folder: &Path, fetch: impl Fn(FilePiece) -> Result<Bytes>) -> Result<()> {
    for (item, Item { path, file, .. }) in added.items.iter().enumerate() {
        let target = folder.join(path);
        let Some((mode, len)) = *file else {
            fs::create_dir(&target).on_path("create", &target)?;
            continue;
        };
        let mut file = create(&target, mode)?;
        for offset in (0..len).step_by(PIECE_BYTES as usize) {
            file.write_all(&fetch(FilePiece { added: added.id, item, offset })?).on_path("write", &target)?;
        }
    }
    Ok(())
}

fn create(path: &Path, mode: u32) -> Result<File> {
    let file = File::create_new(path)
        .and_then(|file| file.set_permissions(Permissions::from_mode(mode)).map(|()| file));
    file.on_path("create", path)
}
