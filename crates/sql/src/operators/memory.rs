//! The engine's pool of memory, as DataFusion's operators ask for it.

use std::fmt;

use datafusion_common::{Result, resources_err};
use datafusion_execution::memory_pool::{MemoryPool, MemoryReservation};
use firesteel_engine::{Grant, TaskContext};
use parking_lot::Mutex;

/// What an operator is never refused, so that it does not spill a batch at a time, or fail for want of one.
const LEAST_BYTES: usize = 8 << 20;

/// One operator's part of its task's share. Only what can spill is ever refused: the planner keeps the rest small.
pub struct Share {
    may_spill: bool,
    /// With the bytes in use.
    grant: Mutex<(Grant, usize)>,
}

impl Share {
    pub fn new(task: &TaskContext, may_spill: bool) -> Self {
        Self { may_spill, grant: Mutex::new((task.grant(), 0)) }
    }

    fn take(&self, bytes: usize, is_needed: bool) -> bool {
        let (grant, used) = &mut *self.grant.lock();
        let is_taken = grant.covers(*used + bytes) || is_needed;
        *used += if is_taken { bytes } else { 0 };
        is_taken
    }
}

impl MemoryPool for Share {
    fn name(&self) -> &str {
        "the task's share of memory"
    }

    fn grow(&self, _: &MemoryReservation, bytes: usize) {
        self.take(bytes, true);
    }

    fn try_grow(&self, reservation: &MemoryReservation, bytes: usize) -> Result<()> {
        let can_do_without = self.may_spill
            && reservation.consumer().can_spill()
            && reservation.size() > 0
            && reservation.size() + bytes > LEAST_BYTES;
        if self.take(bytes, !can_do_without) {
            Ok(())
        } else {
            resources_err!("{} needs more memory; raise spark.executor.memory", reservation.consumer().name())
        }
    }

    fn shrink(&self, _: &MemoryReservation, bytes: usize) {
        let (grant, used) = &mut *self.grant.lock();
        *used -= bytes;
        grant.shrink_to(*used);
    }

    fn reserved(&self) -> usize {
        self.grant.lock().1
    }
}

impl fmt::Debug for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
