use std::marker::PhantomData;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use firesteel_telemetry::event::{CheckpointOutcome, Event};

use super::Rdd;
use super::objects::{self, Folder};
use crate::files::staging::{self, Staging};
use crate::lineage::{Checkpoint, Moment, Node, Recipe, Saved};
use crate::monitor::micros;
use crate::{Data, Result, SparkContext};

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
                Moment::BeforeJob => resume::<T>(spark, node),
                Moment::AfterJob => write::<T>(spark, node).map(Some),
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

fn write<T: Data>(spark: &SparkContext, node: &Arc<Node>) -> Result<(Recipe, Saved)> {
    let (rdd, start) =
        (Rdd::<T> { spark: spark.clone(), node: node.clone(), record: PhantomData }, Instant::now());
    let fingerprint = spark.checkpoints().fingerprint(node)?;
    if let Err(reason) = fingerprint {
        tracing::warn!("a later attempt will not resume RDD {}, since {reason}", node.id);
    }
    let staging = Staging::create(spark, &spark.checkpoints().folder()?.join(name(node)).into())?;
    let parts =
        rdd.run_tasks("checkpoint", rdd.all_partitions().collect(), staging.site.clone(), objects::write)?;
    let folder = Folder::open::<T>(
        &spark.process().stores,
        &objects::commit::<T>(staging, &parts, fingerprint.ok())?,
    )?;
    report(spark, node, &folder, start, CheckpointOutcome::Written);
    Ok(adopt::<T>(folder))
}

/// The lineage is given up only for files that have just been found whole.
fn resume<T: Data>(spark: &SparkContext, node: &Arc<Node>) -> Result<Option<(Recipe, Saved)>> {
    let (stores, mut wanted) = (&spark.process().stores, None);
    for attempt in spark.checkpoints().earlier()? {
        let (path, start) = (attempt.join(name(node)), Instant::now());
        staging::abandon(spark.process(), &path)?;
        if stores.find(&path)?.is_none() {
            continue;
        }
        let folder = match Folder::open::<T>(stores, &path) {
            Ok(folder) => folder,
            Err(error) => {
                tracing::warn!("RDD {} does not resume: {error}", node.id);
                continue;
            }
        };
        let fingerprint = match &wanted {
            Some(known) => known,
            None => wanted.insert(spark.checkpoints().fingerprint(node)?.ok()),
        };
        if fingerprint.is_none() || folder.marker.fingerprint != *fingerprint {
            tracing::info!("{} is of other code, arguments, settings or input", path.display());
        } else if folder.is_whole(spark)? && folder.files.len() == node.partitions {
            report(spark, node, &folder, start, CheckpointOutcome::Resumed);
            return Ok(Some(adopt::<T>(folder)));
        } else {
            report(spark, node, &folder, start, CheckpointOutcome::Damaged);
        }
    }
    Ok(None)
}

fn name(node: &Node) -> String {
    format!("rdd-{}", node.id)
}

fn adopt<T: Data>(folder: Folder) -> (Recipe, Saved) {
    let saved = Saved { content: folder.content(), path: folder.path };
    (objects::reading::<T>(folder.files), saved)
}

fn report(spark: &SparkContext, node: &Node, folder: &Folder, start: Instant, outcome: CheckpointOutcome) {
    let (path, bytes) = (folder.path.display().to_string(), folder.files.iter().map(|file| file.len).sum());
    spark.driver().emit(Event::Checkpoint {
        rdd: node.id.0,
        path,
        bytes,
        took: micros(start.elapsed()),
        outcome,
    });
}
