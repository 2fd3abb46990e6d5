//! The external block store: cached partitions as files that every executor can read.

use std::path::{Path, PathBuf};

use firesteel_contract::conf::keys;

use crate::error::During;
use crate::files::scratch::PARTIAL;
use crate::files::store::Site;
use crate::files::{location, records, staging};
use crate::ids::{BlockId, RddId};
use crate::process::Process;
use crate::record::forgetting_on_error;
use crate::{Chunks, Data, Error, Result, TaskContext};

const FILE: &str = "records";

/// This attempt's folder, if there is a store. Its name lets a launcher sweep it after a driver is killed.
pub fn folder(process: &Process) -> Result<Option<PathBuf>> {
    let name = format!("{}.{PARTIAL}", process.app_id);
    process
        .conf
        .get(keys::EXTERNAL_STORE)?
        .map(|store| location::for_output(process, &store.join(name)))
        .transpose()
}

pub fn get_or_compute<T: Data>(
    task: &TaskContext,
    id: BlockId,
    compute: impl FnOnce() -> Result<Chunks<T>>,
) -> Result<Chunks<T>> {
    let unset =
        || Error::application(format!("the storage level External needs {}", keys::EXTERNAL_STORE.name));
    let site = site(&folder(task.process())?.ok_or_else(unset)?, id);
    let (stores, path) = (&task.process().stores, site.files.join(FILE));
    let store = stores.of(&path)?;
    let file = match stores.find(&path)? {
        Some(file) => file,
        None => {
            store.prepare(&site).on_path("create", &site.files)?;
            let part =
                staging::write_part(task, &site, FILE, |file, path| records::write(file, path, compute()?))?;
            store.place(&part).on_path("write", &path)?;
            stores.find(&path)?.ok_or(Error::Stopped)?
        }
    };
    task.measure(|metrics| metrics.input_bytes += file.len);
    Ok(forgetting_on_error(records::read(stores.open(&file, 0)?, path), move || {
        drop(store.remove(&site.files))
    }))
}

/// Removes one dataset's blocks, or all.
pub fn remove(process: &Process, rdd: Option<RddId>) {
    let Ok(Some(folder)) = folder(process) else { return };
    let doomed = rdd.map_or(folder.clone(), |rdd| folder.join(format!("rdd-{rdd}")));
    let removed = process.stores.of(&folder).and_then(|store| {
        if rdd.is_none() {
            store.discard(&Site { drafts: folder.join("drafts"), files: folder });
        }
        store.remove(&doomed).on_path("remove", &doomed)
    });
    removed.unwrap_or_else(|error| tracing::warn!("{error}"));
}

fn site(folder: &Path, BlockId { rdd, partition }: BlockId) -> Site {
    Site {
        drafts: folder.join(format!("drafts/rdd-{rdd}-{partition}")),
        files: folder.join(format!("rdd-{rdd}/{partition}")),
    }
}
