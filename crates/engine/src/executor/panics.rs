//! Turns a panic in the application's code into an error with its message and place.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::{Error, Result};

thread_local! {
    /// Only the panic hook is told where a panic happened, so it leaves that here.
    static PLACE: Cell<Option<String>> = const { Cell::new(None) };
}

pub fn catch<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            PLACE.set(info.location().map(|place| format!(" at {place}")));
            let text = info.to_string();
            match firesteel_telemetry::secrets::redacted(&text) {
                shown if shown == text => previous(info),
                shown => eprintln!("{shown}"),
            }
        }));
    });
    panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|payload| {
        // `Records` unwinds with the error of its input.
        let payload = match payload.downcast::<Error>() {
            Ok(error) => return Err(*error),
            Err(payload) => payload,
        };
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let message = text.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Err(Error::application(format!("panicked{}: {message}", PLACE.take().unwrap_or_default())))
    })
}
