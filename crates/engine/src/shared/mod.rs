//! Variables that the driver shares with tasks. Each is a small handle, which a closure gets as a
//! captured value, and which finds the rest through the task that is running on its thread.

mod accumulator;
mod broadcast;
mod counter;

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use crate::executor::Executor;
use accumulator::Partial;

pub use accumulator::{Accumulator, Addition, Inbox};
pub use broadcast::{Broadcast, Broadcasts};
pub use counter::Counters;

thread_local! {
    static CURRENT: RefCell<Option<Current>> = const { RefCell::new(None) };
}

struct Current {
    executor: Arc<Executor>,
    partials: HashMap<u64, Box<dyn Partial>>,
}

/// Runs a task's `body` on this thread, and returns what it added to accumulators too.
pub fn within_task<T>(
    executor: &Arc<Executor>,
    body: impl FnOnce() -> crate::Result<T>,
) -> crate::Result<(T, Vec<Addition>)> {
    CURRENT.set(Some(Current { executor: executor.clone(), partials: HashMap::new() }));
    let result = crate::executor::panics::catch(body);
    let partials = CURRENT.take().into_iter().flat_map(|current| current.partials);
    let additions =
        partials.map(|(accumulator, partial)| Ok(Addition { accumulator, value: partial.encode()?.into() }));
    Ok((result?, additions.collect::<crate::Result<_>>()?))
}
