//! The threads that move bytes. Tasks have threads of their own.

use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};

#[allow(clippy::expect_used, reason = "a process that cannot start two threads can do nothing else")]
pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    Builder::new_multi_thread().worker_threads(2).enable_all().build().expect("cannot start threads")
});

/// Waits for `future`. Unlike Tokio's own, this may be called inside an application's async code.
pub fn block_on<F: Future>(future: F) -> F::Output {
    let _context = RUNTIME.enter();
    futures::executor::block_on(tokio::task::unconstrained(future))
}
