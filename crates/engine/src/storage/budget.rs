use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The memory that an executor may spend on keeping data.
pub struct Budget {
    limit: u64,
    used: AtomicU64,
}

/// A share of the budget, returned when dropped.
pub struct Reservation {
    budget: Arc<Budget>,
    bytes: u64,
}

impl Budget {
    pub fn new(limit: u64) -> Arc<Self> {
        Arc::new(Self { limit, used: AtomicU64::new(0) })
    }

    pub fn limit(&self) -> u64 {
        self.limit
    }

    pub fn used(&self) -> u64 {
        self.used.load(Relaxed)
    }

    /// An empty reservation.
    pub fn reserve(self: &Arc<Self>) -> Reservation {
        Reservation { budget: self.clone(), bytes: 0 }
    }
}

impl Reservation {
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Adds `bytes` if the budget has them.
    pub fn try_grow(&mut self, bytes: usize) -> bool {
        let fit = |used: u64| Some(used + bytes as u64).filter(|used| *used <= self.budget.limit);
        let granted = self.budget.used.fetch_update(Relaxed, Relaxed, fit).is_ok();
        if granted {
            self.bytes += bytes as u64;
        }
        granted
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.budget.used.fetch_sub(self.bytes, Relaxed);
    }
}
