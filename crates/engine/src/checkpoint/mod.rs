//! Where an application's checkpoints lie, and which of an earlier attempt's this one may use.
//!
//! The attempts since the last success lie side by side in one folder. A checkpoint among them is used only
//! if its fingerprint is the one that the RDD has now: that of its lineage, with the `surroundings`.

mod surroundings;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use firesteel_contract::conf::keys;
use parking_lot::Mutex;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::files::store::Kind;
use crate::files::{listing, location};
use crate::lineage::Fingerprint;
use crate::process::Process;
use crate::{Error, Result, SparkContext};

pub struct Checkpoints {
    process: Arc<Process>,
    place: Mutex<Option<Place>>,
    surroundings: OnceLock<u128>,
    /// A hash of what the application has said that it depends on.
    declared: Mutex<Xxh3>,
}

struct Place {
    root: PathBuf,
    /// Listed when first needed.
    earlier: Option<Vec<PathBuf>>,
}

impl SparkContext {
    /// Sets where [`Rdd::checkpoint`](crate::Rdd::checkpoint) writes, in place of `spec.checkpoint`.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// spark.set_checkpoint_dir(spark.temporary_dir().join("saved"))?;
    /// assert_eq!(spark.range(0..9, 2).checkpoint()?.count()?, 9);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn set_checkpoint_dir(&self, folder: impl AsRef<Path>) -> Result<()> {
        self.checkpoints().set_root(folder.as_ref())
    }

    /// Declares something that results depend on and that the engine cannot see, such as a file that a closure
    /// opens. A later checkpoint is resumed only by an attempt that has declared the same.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// spark.depend_on(std::fs::read("Cargo.toml").unwrap());
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn depend_on(&self, version: impl AsRef<[u8]>) {
        self.checkpoints().declare(version.as_ref());
    }
}

impl Checkpoints {
    pub fn new(process: &Arc<Process>) -> Result<Self> {
        let place = process.conf.get(keys::CHECKPOINT_DIR)?.map(|root| Place { root, earlier: None });
        Ok(Self {
            process: process.clone(),
            place: Mutex::new(place),
            surroundings: OnceLock::new(),
            declared: Mutex::default(),
        })
    }

    fn set_root(&self, root: &Path) -> Result<()> {
        *self.place.lock() = Some(Place { root: location::for_output(&self.process, root)?, earlier: None });
        Ok(())
    }

    fn declare(&self, version: &[u8]) {
        self.declared.lock().update(&xxh3_128(version).to_le_bytes());
    }

    /// This attempt's folder.
    pub fn folder(&self) -> Result<PathBuf> {
        let nowhere = || {
            Error::application(
                "there is no place for checkpoints; set spec.checkpoint or spark.checkpoint.dir",
            )
        };
        let (process, root) = (&self.process, self.place.lock().as_ref().ok_or_else(nowhere)?.root.clone());
        let run = format!("run-{}", process.conf.get(keys::APP_SUCCESSES)?);
        location::for_output(process, &root.join(&process.app_uid).join(run).join(&process.app_id))
    }

    /// The folders of the attempts that this one may resume.
    pub fn earlier(&self) -> Result<Vec<PathBuf>> {
        let (own, stores) = (self.folder()?, &self.process.stores);
        let mut place = self.place.lock();
        let Some(Place { earlier, .. }) = &mut *place else { return Ok(Vec::new()) };
        if earlier.is_none() {
            let run = own.parent().map(|run| stores.find(run)).transpose()?.flatten();
            let attempts =
                run.map(|run| listing::children(stores, &run.path)).transpose()?.unwrap_or_default();
            let others =
                attempts.into_iter().filter(|attempt| attempt.kind == Kind::Folder && attempt.path != own);
            *earlier = Some(others.map(|attempt| attempt.path).collect());
        }
        Ok(earlier.clone().unwrap_or_default())
    }

    /// What a checkpoint of this lineage is known by, or why no attempt could trust one.
    pub fn fingerprint(&self, lineage: Fingerprint) -> Result<Result<String, &'static str>> {
        let surroundings = match self.surroundings.get() {
            Some(known) => *known,
            None => surroundings::fingerprint(&self.process.conf)
                .map(|found| *self.surroundings.get_or_init(|| found))?,
        };
        let others = [surroundings, self.process.added.fingerprint(), self.declared.lock().digest128()];
        Ok(lineage.map(|lineage| {
            let parts = Vec::from_iter(others.into_iter().chain([lineage]).flat_map(u128::to_le_bytes));
            format!("{:032x}", xxh3_128(&parts))
        }))
    }
}
