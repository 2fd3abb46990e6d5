use std::any::Any;
use std::cell::Cell;
use std::sync::Arc;

use super::fingerprint::Fingerprint;
use crate::closure::Shipped;
use crate::{Data, Portable};

/// Code for executors, with the values that it captured.
pub struct Code<R> {
    /// Operators cannot fail, so the first job that needs the code reports why it could not be packed.
    pub shipped: Result<Shipped<R>, String>,
    /// Why equal code and values may yet give another outcome.
    pub doubt: Option<&'static str>,
    /// A broadcast or an accumulator among them must last as long as the code can run.
    _captured: Arc<dyn Any + Send + Sync>,
}

impl<R> Clone for Code<R> {
    fn clone(&self) -> Self {
        Self { shipped: self.shipped.clone(), doubt: self.doubt, _captured: self._captured.clone() }
    }
}

impl<R> Code<R> {
    pub fn new<S: Data>(state: S, build: impl Fn(S) -> R + Portable) -> Self {
        DOUBT.take();
        let shipped = Shipped::new(&state, build).map_err(|error| error.to_string());
        Self { shipped, doubt: DOUBT.take(), _captured: Arc::new(state) }
    }

    pub fn fingerprint(&self) -> Fingerprint {
        let shipped = self.shipped.as_ref().map_err(|_| "its lineage cannot be serialised")?;
        self.doubt.map_or_else(|| Ok(shipped.fingerprint()), Err)
    }
}

thread_local! {
    static DOUBT: Cell<Option<&'static str>> = const { Cell::new(None) };
}

/// For a captured value to call while it is being serialised.
pub fn forbid_resuming(reason: &'static str) {
    DOUBT.set(Some(reason));
}
