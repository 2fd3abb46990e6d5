use std::marker::PhantomData;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Rdd, objects};
use crate::files::location;
use crate::files::staging::Staging;
use crate::lineage::{Checkpoint, Node, Recipe};
use crate::{Data, Error, Result, SparkContext};

impl<T: Data> Rdd<T> {
    /// Saves the dataset after the next job that uses it. From then on it is read from those files,
    /// and its lineage is dropped. Saving computes it once more, so [`cache`](Self::cache) it first.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(1)?;
    /// spark.set_checkpoint_dir(spark.temporary_dir())?;
    /// let doubled = spark.parallelize(1..=3, 2)?.map(|n| n * 2).cache().checkpoint()?;
    /// assert_eq!(doubled.count()?, 3);
    /// assert!(doubled.checkpoint_path().unwrap().join("part-00001").exists());
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn checkpoint(&self) -> Result<Self> {
        location::for_output(self.spark.process(), &folder(&self.spark)?)?;
        let checkpoint = &mut self.node.state.lock().checkpoint;
        if matches!(checkpoint, Checkpoint::None) {
            *checkpoint = Checkpoint::Wanted(write::<T>);
        }
        Ok(self.clone())
    }

    /// The checkpoint's folder, once it is written.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.parallelize([1], 1)?.checkpoint_path(), None);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn checkpoint_path(&self) -> Option<PathBuf> {
        match &self.node.state.lock().checkpoint {
            Checkpoint::Written(path) => Some(path.clone()),
            _ => None,
        }
    }

    /// Writes the checkpoints that wait in this dataset's lineage. One that fails waits for the next job.
    pub(super) fn write_checkpoints(&self) -> Result<()> {
        let mut outcome = Ok(());
        for (node, write) in self.node.claim_checkpoints() {
            let written = write(&self.spark, &node);
            let mut state = node.state.lock();
            match written {
                Ok((recipe, path)) => {
                    tracing::info!("checkpointed RDD {} in {}", node.id, path.display());
                    (state.recipe, state.checkpoint) = (Arc::new(recipe), Checkpoint::Written(path));
                }
                Err(error) => (state.checkpoint, outcome) = (Checkpoint::Wanted(write), Err(error)),
            }
        }
        outcome
    }
}

fn folder(spark: &SparkContext) -> Result<PathBuf> {
    spark.checkpoint_dir().ok_or_else(|| {
        Error::application("there is no place for checkpoints; set spec.checkpoint or spark.checkpoint.dir")
    })
}

fn write<T: Data>(spark: &SparkContext, node: &Arc<Node>) -> Result<(Recipe, PathBuf)> {
    let rdd = Rdd::<T> { spark: spark.clone(), node: node.clone(), record: PhantomData };
    let staging = Staging::create(spark, &folder(spark)?.join(format!("rdd-{}", node.id)).into())?;
    let parts =
        rdd.run_tasks("checkpoint", rdd.all_partitions().collect(), staging.site.clone(), objects::write)?;
    let path = objects::commit::<T>(staging, &parts)?;
    Ok((objects::reading::<T>(objects::parts_of::<T>(&spark.process().stores, &path)?), path))
}
