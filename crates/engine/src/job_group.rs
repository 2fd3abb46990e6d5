use std::cell::RefCell;
use std::collections::HashSet;
use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;

use crate::driver::Driver;
use crate::ids::JobId;
use crate::scheduler::Job;
use crate::{Error, Result, SparkContext};

thread_local! {
    /// The groups whose `run` this thread is inside.
    static ENTERED: RefCell<Vec<JobGroup>> = const { RefCell::new(Vec::new()) };
}

/// Jobs that can be cancelled together, from any thread. Their actions then fail with [`Error::Stopped`].
///
/// ```
/// # let spark = firesteel_engine::SparkContext::local(2)?;
/// let (group, endless) = (spark.job_group(), spark.parallelize([0u64], 1)?.flat_map(|start| start..));
/// let outcome = std::thread::scope(|scope| {
///     scope.spawn(|| group.cancel());
///     group.run(|| endless.count())
/// });
/// assert!(matches!(outcome, Err(firesteel_engine::Error::Stopped)));
/// # Ok::<(), firesteel_engine::Error>(())
/// ```
#[derive(Clone)]
pub struct JobGroup {
    driver: Driver,
    /// The jobs that are running, until the group is cancelled.
    jobs: Arc<Mutex<Option<HashSet<JobId>>>>,
}

impl SparkContext {
    /// Makes an empty [`JobGroup`].
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// assert_eq!(spark.job_group().run(|| spark.parallelize([1], 1)?.count())?, 1);
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn job_group(&self) -> JobGroup {
        JobGroup { driver: self.driver().clone(), jobs: Arc::new(Mutex::new(Some(HashSet::new()))) }
    }
}

impl JobGroup {
    /// Calls `body`. Every job that it starts on this thread belongs to the group.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let group = spark.job_group();
    /// assert_eq!(group.run(|| spark.parallelize([4], 1)?.first())?, Some(4));
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn run<T>(&self, body: impl FnOnce() -> T) -> T {
        struct Leave;
        impl Drop for Leave {
            fn drop(&mut self) {
                ENTERED.with_borrow_mut(Vec::pop);
            }
        }
        ENTERED.with_borrow_mut(|entered| entered.push(self.clone()));
        let _leave = Leave;
        body()
    }

    /// Stops the group's jobs, and refuses those that it starts later. Tasks stop at their next chunk.
    ///
    /// ```
    /// # let spark = firesteel_engine::SparkContext::local(2)?;
    /// let group = spark.job_group();
    /// group.cancel();
    /// assert!(group.run(|| spark.parallelize([1], 1)?.count()).is_err());
    /// # Ok::<(), firesteel_engine::Error>(())
    /// ```
    pub fn cancel(&self) {
        self.jobs.lock().take().into_iter().flatten().for_each(|job| self.driver.cancel(job));
    }
}

/// Runs a job within the groups that this thread has entered.
pub fn run(driver: &Driver, job: Job, on_result: impl FnMut(usize, Bytes)) -> Result<()> {
    let (id, mut groups) = (job.id, ENTERED.with_borrow(Vec::clone));
    groups.retain(|group| group.driver.is(driver));
    if groups.iter().any(|group| group.jobs.lock().is_none()) {
        return Err(Error::Stopped);
    }
    let running = driver.submit(job);
    // A group that was cancelled a moment ago has not seen this job.
    if !groups.iter().all(|group| group.jobs.lock().as_mut().is_some_and(|jobs| jobs.insert(id))) {
        driver.cancel(id);
    }
    let outcome = running.wait(on_result);
    groups.iter().for_each(|group| group.jobs.lock().iter_mut().for_each(|jobs| _ = jobs.remove(&id)));
    outcome
}
