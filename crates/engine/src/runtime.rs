//! What all connections of a process share: the threads that move bytes, and the cryptography. Tasks have threads of
//! their own.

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

/// Sets the process's default for TLS, unless the application has. X25519 comes first, for P-384 is slow.
#[allow(deprecated, reason = "every other connection uses ring, and rustls takes one default")]
pub fn choose_cryptography() {
    let mut provider = rustls::crypto::ring::default_provider();
    provider.kx_groups.sort_by_key(|group| group.name() != rustls::NamedGroup::X25519);
    let _ = provider.install_default();
}
