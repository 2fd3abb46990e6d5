use std::marker::PhantomData;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use firesteel_telemetry::event::{CheckpointOutcome, Event, micros};
use xxhash_rust::xxh3::xxh3_128;

use super::objects::{self, Folder};
use super::{Rdd, Shape};
use crate::files::staging::{self, Staging};
use crate::ids::RddId;
use crate::lineage::{Checkpoint, Fingerprint, Moment, Node, Recipe, Saved};
use crate::{Data, Error, Result, SparkContext};

impl<T: Data> Rdd<T> {
    /// Saves the dataset after the next job that uses it. From then on it is read from those files,
    /// and its lineage is dropped. Saving computes it once more, so [`cache`](Self::cache) it first.
    ///
    /// If an earlier attempt of the application saved the same dataset and did not succeed, that job reads
    /// its files instead, and computes nothing. `docs/checkpoints.md` says what counts as the same.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// spark.set_checkpoint_dir(spark.temporary_dir())?;
    /// let doubled = spark.parallelize(1..=3, 2)?.map(|n| n * 2).cache().checkpoint()?;
    /// assert_eq!(doubled.count()?, 3);
    /// assert!(doubled.checkpoint_path().unwrap().join("part-00001").exists());
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn checkpoint(&self) -> Result<Self> {
        self.spark.checkpoints().folder()?;
        let checkpoint = &mut self.node.state.lock().checkpoint;
        if matches!(checkpoint, Checkpoint::None) {
            *checkpoint = Checkpoint::Wanted(|spark, node, moment| match moment {
                Moment::BeforeJob => Ok(resume::<T>(spark, &Identity::Lineage(node))?.map(adopt::<T>)),
                Moment::AfterJob => {
                    let rdd = Rdd::<T> { spark: spark.clone(), node: node.clone(), record: PhantomData };
                    write(&rdd, &Identity::Lineage(node)).map(adopt::<T>).map(Some)
                }
            });
        }
        Ok(self.clone())
    }

    /// The checkpoint's folder, once it is written or resumed.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize([1], 1)?.checkpoint_path(), None);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn checkpoint_path(&self) -> Option<PathBuf> {
        match &self.node.state.lock().checkpoint {
            Checkpoint::Written(saved) => Some(saved.path.clone()),
            _ => None,
        }
    }

    /// Runs a job between the two moments at which checkpoints in its lineage are seen to.
    pub(super) fn with_checkpoints<R>(&self, job: impl FnOnce() -> Result<R>) -> Result<R> {
        self.settle_checkpoints(Moment::BeforeJob)?;
        let result = job()?;
        self.settle_checkpoints(Moment::AfterJob).map(|()| result)
    }

    /// One that fails waits for the next job.
    fn settle_checkpoints(&self, moment: Moment) -> Result<()> {
        let mut outcome = Ok(());
        for (node, settle) in self.node.claim_checkpoints() {
            let settled = settle(&self.spark, &node, moment);
            let mut state = node.state.lock();
            state.checkpoint = Checkpoint::Wanted(settle);
            match settled {
                Ok(Some((recipe, saved))) => {
                    (state.recipe, state.checkpoint) = (Arc::new(recipe), Checkpoint::Written(saved))
                }
                Ok(None) => {}
                Err(error) => outcome = Err(error),
            }
        }
        outcome
    }
}

impl SparkContext {
    /// The checkpoint of the dataset that `compute` makes, for a library that runs jobs to make one. `version`
    /// stands for its lineage: if an earlier attempt left a checkpoint of that version, `compute` is not called.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// # spark.set_checkpoint_dir(spark.temporary_dir())?;
    /// let digits = spark.checkpoint_of("digits", Ok("1"), || Ok::<_, firesteel_engine::Error>(spark.range(0..10, 2)))?;
    /// assert!(digits.count()? == 10 && digits.checkpoint_path().is_some());
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn checkpoint_of<T: Data, E: From<Error>>(
        &self,
        name: &str,
        version: Result<&str, &'static str>,
        compute: impl FnOnce() -> Result<Rdd<T>, E>,
    ) -> Result<Rdd<T>, E> {
        let id = self.next_rdd();
        let identity = Identity::Given { id, name, version: version.map(|text| xxh3_128(text.as_bytes())) };
        let folder = match resume::<T>(self, &identity)? {
            Some(folder) => folder,
            None => write(&compute()?, &identity)?,
        };
        let shape = Shape::new("checkpoint", folder.files.len());
        let (recipe, saved) = adopt::<T>(folder);
        let rdd = Rdd::define_as(id, self, shape, recipe);
        rdd.node.state.lock().checkpoint = Checkpoint::Written(saved);
        Ok(rdd)
    }
}

/// What tells a checkpoint from others, within an attempt and between attempts.
enum Identity<'a> {
    Lineage(&'a Arc<Node>),
    Given { id: RddId, name: &'a str, version: Fingerprint },
}

impl Identity<'_> {
    fn id(&self) -> RddId {
        match self {
            Self::Lineage(node) => node.id,
            Self::Given { id, .. } => *id,
        }
    }

    fn folder_name(&self) -> String {
        match self {
            Self::Lineage(node) => format!("rdd-{}", node.id),
            Self::Given { name, .. } => (*name).to_owned(),
        }
    }

    fn fingerprint(&self, spark: &SparkContext) -> Result<Result<String, &'static str>> {
        spark.checkpoints().fingerprint(match self {
            Self::Lineage(node) => node.fingerprint(),
            Self::Given { version, .. } => *version,
        })
    }

    fn fits(&self, folder: &Folder) -> bool {
        !matches!(self, Self::Lineage(node) if node.partitions != folder.files.len())
    }
}

fn write<T: Data>(rdd: &Rdd<T>, identity: &Identity) -> Result<Folder> {
    let (spark, start) = (&rdd.spark, Instant::now());
    let fingerprint = identity.fingerprint(spark)?;
    if let Err(reason) = fingerprint {
        tracing::warn!("a later attempt will not resume RDD {}, since {reason}", identity.id());
    }
    let staging = Staging::create(spark, &spark.checkpoints().folder()?.join(identity.folder_name()).into())?;
    let parts =
        rdd.run_tasks("checkpoint", rdd.all_partitions().collect(), staging.site.clone(), objects::write)?;
    let folder = Folder::open::<T>(
        &spark.process().stores,
        &objects::commit::<T>(staging, &parts, fingerprint.ok())?,
    )?;
    report(spark, identity.id(), &folder, start, CheckpointOutcome::Written);
    Ok(folder)
}

/// The lineage is given up only for files that have just been found whole.
fn resume<T: Data>(spark: &SparkContext, identity: &Identity) -> Result<Option<Folder>> {
    let (stores, mut wanted) = (&spark.process().stores, None);
    for attempt in spark.checkpoints().earlier()? {
        let (path, start) = (attempt.join(identity.folder_name()), Instant::now());
        staging::abandon(spark.process(), &path)?;
        if stores.find(&path)?.is_none() {
            continue;
        }
        let folder = match Folder::open::<T>(stores, &path) {
            Ok(folder) => folder,
            Err(error) => {
                tracing::warn!("RDD {} does not resume: {error}", identity.id());
                continue;
            }
        };
        let fingerprint = match &wanted {
            Some(known) => known,
            None => wanted.insert(identity.fingerprint(spark)?.ok()),
        };
        if fingerprint.is_none() || folder.marker.fingerprint != *fingerprint {
            tracing::info!("{} is of other code, arguments, settings or input", path.display());
        } else if folder.is_whole(spark)? && identity.fits(&folder) {
            report(spark, identity.id(), &folder, start, CheckpointOutcome::Resumed);
            return Ok(Some(folder));
        } else {
            report(spark, identity.id(), &folder, start, CheckpointOutcome::Damaged);
        }
    }
    Ok(None)
}

fn adopt<T: Data>(folder: Folder) -> (Recipe, Saved) {
    let saved = Saved { content: folder.content(), path: folder.path };
    (objects::reading::<T>(folder.files), saved)
}

fn report(spark: &SparkContext, rdd: RddId, folder: &Folder, start: Instant, outcome: CheckpointOutcome) {
    let (path, bytes) = (folder.path.display().to_string(), folder.files.iter().map(|file| file.len).sum());
    spark.driver().emit(Event::Checkpoint {
        rdd: rdd.0,
        path,
        bytes,
        took: micros(start.elapsed()),
        outcome,
    });
}
