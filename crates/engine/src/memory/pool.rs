use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use crate::ids::TaskId;

/// A task that holds memory may be waiting for a cache block that the waiting task is computing. So
/// after this long, a task takes its least share even though the pool is overdrawn for a while.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// The executor's memory for aggregating and sorting. With N tasks using it, each gets at least
/// 1/(2N) of it and at most 1/N.
pub struct Pool {
    size: usize,
    /// What each operator may hold without asking, so that none spills a few records at a time.
    allowance: usize,
    held: Mutex<HashMap<TaskId, usize>>,
    changed: Condvar,
}

/// One operator's part of its task's share of memory, returned when dropped.
///
/// ```
/// # let spark = firesteel_engine::SparkContext::local(2)?;
/// let answers = spark.range(0..1, 1).run_job("ask", [0], (), |(), task, _| {
///     let mut grant = task.grant();
///     Ok([grant.covers(1 << 20), grant.covers(1 << 40)])
/// })?;
/// assert_eq!(answers, [[true, false]]);
/// # Ok::<(), firesteel_engine::Error>(())
/// ```
pub struct Grant {
    pool: Arc<Pool>,
    task: TaskId,
    bytes: usize,
}

impl Pool {
    pub fn new(size: usize, allowance: usize) -> Arc<Self> {
        Arc::new(Self { size, allowance, held: Mutex::default(), changed: Condvar::new() })
    }

    pub fn grant(self: &Arc<Self>, task: TaskId) -> Grant {
        Grant { pool: self.clone(), task, bytes: 0 }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn used(&self) -> usize {
        self.held.lock().values().sum()
    }

    /// Ends a task's claim to a share.
    pub fn leave(&self, task: TaskId) {
        self.held.lock().remove(&task);
        self.changed.notify_all();
    }

    fn acquire(&self, task: TaskId, bytes: usize) -> bool {
        let (mut held, deadline) = (self.held.lock(), Instant::now() + LONGEST_WAIT);
        loop {
            let wanted = *held.entry(task).or_default() + bytes;
            let (share, is_free) =
                (self.size / held.len(), held.values().sum::<usize>() + bytes <= self.size);
            if wanted > share || !is_free && wanted > share / 2 {
                return false;
            }
            // The others are now over their share, and spill when they next ask.
            if is_free || self.changed.wait_until(&mut held, deadline).timed_out() {
                held.insert(task, wanted);
                return true;
            }
        }
    }
}

impl Grant {
    /// Tells whether the operator may hold `bytes` in all.
    pub fn covers(&mut self, bytes: usize) -> bool {
        let more = bytes.saturating_sub(self.pool.allowance + self.bytes);
        let is_granted = more == 0 || self.pool.acquire(self.task, more);
        self.bytes += if is_granted { more } else { 0 };
        is_granted
    }

    /// Returns all but what `bytes` need.
    pub fn shrink_to(&mut self, bytes: usize) {
        let spare = self.bytes.saturating_sub(bytes.saturating_sub(self.pool.allowance));
        if spare > 0 {
            self.pool.held.lock().entry(self.task).and_modify(|held| *held -= spare);
            self.bytes -= spare;
            self.pool.changed.notify_all();
        }
    }

    pub(crate) fn release(&mut self) {
        self.shrink_to(0);
    }
}

impl Drop for Grant {
    fn drop(&mut self) {
        self.release();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_share_follows_the_number_of_tasks() {
        let pool = Pool::new(1000, 0);
        let (mut first, mut second) = (pool.grant(TaskId(1)), pool.grant(TaskId(2)));
        assert!(first.covers(400) && second.covers(500));
        assert!(!first.covers(501) && !second.covers(501));
        drop(second);
        pool.leave(TaskId(2));
        assert!(first.covers(1000) && !first.covers(1001));
    }

    #[test]
    fn a_newcomer_waits_for_its_least_share_and_no_more() {
        let pool = Pool::new(1000, 0);
        let (mut first, mut second) = (pool.grant(TaskId(1)), pool.grant(TaskId(2)));
        assert!(first.covers(1000) && !second.covers(251));
        std::thread::scope(|scope| {
            let waiter = scope.spawn(|| second.covers(250));
            first.release();
            assert!(waiter.join().unwrap());
        });
        assert_eq!(pool.used(), 250);
    }
}
