use std::any::Any;
use std::sync::Arc;

use crate::closure::Shipped;
use crate::{Data, Portable};

/// Code for executors, with the values that it captured.
pub struct Code<R> {
    /// Operators cannot fail, so the first job that needs the code reports why it could not be packed.
    pub shipped: Result<Shipped<R>, String>,
    /// A broadcast or an accumulator among them must last as long as the code can run.
    _captured: Arc<dyn Any + Send + Sync>,
}

impl<R> Clone for Code<R> {
    fn clone(&self) -> Self {
        Self { shipped: self.shipped.clone(), _captured: self._captured.clone() }
    }
}

impl<R> Code<R> {
    pub fn new<S: Data>(state: S, build: impl Fn(S) -> R + Portable) -> Self {
        Self {
            shipped: Shipped::new(&state, build).map_err(|error| error.to_string()),
            _captured: Arc::new(state),
        }
    }
}
