use std::collections::BTreeMap;

use super::Rdd;
use crate::codec::{decode, encode};
use crate::job_group;
use crate::lineage::{Code, Cut, Work};
use crate::scheduler::{Job, Venue};
use crate::{Chunks, Data, Error, Portable, Result, TaskContext};

impl<T: Data> Rdd<T> {
    /// Runs `f` on each of `partitions` and returns the results in that order. Every action is built
    /// on this. `name` shows in logs and errors.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(1)?;
    /// let numbers = spark.parallelize(0..10, 5)?;
    /// let firsts = numbers.run_job("firsts", [4, 1], (), |(), _, mut chunks| Ok(chunks.next().unwrap()?[0]))?;
    /// assert_eq!(firsts, [8, 2]);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn run_job<C: Data, R: Data>(
        &self,
        name: &'static str,
        partitions: impl IntoIterator<Item = usize>,
        captured: C,
        f: impl Fn(&C, &TaskContext, Chunks<T>) -> Result<R> + Portable,
    ) -> Result<Vec<R>> {
        self.with_checkpoints(|| self.run_tasks(name, partitions.into_iter().collect(), captured, f))
    }

    pub(super) fn all_partitions(&self) -> std::ops::Range<usize> {
        0..self.num_partitions()
    }

    pub(super) fn run_tasks<C: Data, R: Data>(
        &self,
        name: &'static str,
        partitions: Vec<usize>,
        captured: C,
        f: impl Fn(&C, &TaskContext, Chunks<T>) -> Result<R> + Portable,
    ) -> Result<Vec<R>> {
        self.run_tasks_on(Venue::Executors, name, partitions, captured, f)
    }

    pub(super) fn run_tasks_on<C: Data, R: Data>(
        &self,
        venue: Venue,
        name: &'static str,
        partitions: Vec<usize>,
        captured: C,
        f: impl Fn(&C, &TaskContext, Chunks<T>) -> Result<R> + Portable,
    ) -> Result<Vec<R>> {
        let mut results = BTreeMap::new();
        for partition in &partitions {
            if *partition >= self.num_partitions()
                || results.insert(*partition, Err(Error::Stopped)).is_some()
            {
                return Err(Error::application(format!(
                    "partition {partition} is named twice, or is not one of {self:?}"
                )));
            }
        }
        let work = Code::new((self.handle(), captured), move |(rdd, captured)| -> Work {
            Box::new(move |task| encode(&f(&captured, task, rdd.read(task, task.partition())?)?))
        });
        let reads_no_shuffle = || Cut::new(&self.node, &work, false).is_ok_and(|cut| cut.inputs.is_empty());
        let venue = if venue == Venue::Driver && reads_no_shuffle() { venue } else { Venue::Executors };
        if venue == Venue::Executors {
            self.spark.await_executors()?;
        }
        let job = Job {
            id: self.spark.next_job(),
            name,
            rdd: self.node.clone(),
            partitions: partitions.clone(),
            work,
            venue,
        };
        job_group::run(self.spark.driver(), job, |partition, bytes| {
            drop(results.insert(partition, decode(&bytes)))
        })?;
        partitions.iter().filter_map(|partition| results.remove(partition)).collect()
    }
}
