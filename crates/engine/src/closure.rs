//! Sends code to another process that runs the same executable.
//!
//! A closure that captures nothing has no bytes: its type alone says what it does. So to send one it
//! is enough to send the place of a function that was compiled for that type, as a distance from a
//! fixed symbol, which address randomisation does not change.
//!
//! This is sound on three conditions, which the rest of the engine keeps. The receiver is the very
//! same executable: the driver compares [`fingerprint`]s. The sender is trusted: every connection has
//! mutual TLS. And a [`Shipped`] is never stored.
#![allow(unsafe_code)]

use std::fs::File;
use std::marker::PhantomData;
use std::{env, mem, ptr};

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::codec::{decode, encode};
use crate::error::During;
use crate::files::hashing;
use crate::{Data, Result};

/// A closure or function that can run on an executor.
///
/// It must capture nothing. Pass the values that it needs to the operator's `_with` form, which
/// sends them along:
///
/// ```
/// # let spark = firesteel_engine::SparkContext::local(1)?;
/// let limit = 3;
/// let small = spark.parallelize(1..=10, 2)?.filter_with(limit, |limit, n| n <= limit);
/// assert_eq!(small.collect()?, [1, 2, 3]);
/// # Ok::<(), firesteel_engine::Error>(())
/// ```
///
/// `cargo build` refuses a closure that captures; `cargo check` does not get far enough to see it.
///
/// ```compile_fail,E0080
/// # let spark = firesteel_engine::SparkContext::local(1)?;
/// let limit = 3;
/// spark.parallelize(1..=10, 2)?.filter(move |n| *n <= limit);
/// # Ok::<(), firesteel_engine::Error>(())
/// ```
///
/// Statics do not travel: an executor has its own.
pub trait Portable: Copy + Send + Sync + 'static {}

impl<F: Copy + Send + Sync + 'static> Portable for F {}

/// Instructions for building an `R` in another process.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct Shipped<R> {
    offset: usize,
    state: Bytes,
    output: PhantomData<fn() -> R>,
}

type Entry<R> = fn(&[u8]) -> Result<R>;

impl<R> Shipped<R> {
    /// Packs `state`, for the receiver to hand to `build`.
    pub fn new<S: Data, F: Fn(S) -> R + Portable>(state: &S, _build: F) -> Result<Self> {
        const {
            assert!(
                size_of::<F>() == 0,
                "this closure captures variables, so it cannot be sent to an executor; pass them to the \
                 operator's `_with` form instead, as in `rdd.map_with(limit, |limit, x| ...)`"
            );
        }
        let entry: Entry<R> = enter::<S, F, R>;
        let offset = (entry as *const ()).addr().wrapping_sub(anchor().addr());
        Ok(Self { offset, state: encode(state)?.into(), output: PhantomData })
    }

    /// Equal for the same code and state in the same executable.
    pub fn fingerprint(&self) -> u128 {
        xxh3_128_with_seed(&self.state, self.offset as u64)
    }

    /// Builds the value.
    pub fn open(&self) -> Result<R> {
        // SAFETY: `new` measured the offset from the same anchor in the same executable (see the
        // module's conditions), so this is the address of an `enter::<_, _, R>`.
        let entry = unsafe { mem::transmute::<*const (), Entry<R>>(anchor().wrapping_byte_add(self.offset)) };
        entry(&self.state)
    }
}

impl<R> Clone for Shipped<R> {
    fn clone(&self) -> Self {
        Self { offset: self.offset, state: self.state.clone(), output: PhantomData }
    }
}

fn enter<S: Data, F: Fn(S) -> R + Portable, R>(state: &[u8]) -> Result<R> {
    // SAFETY: only `Shipped::new` names this function, and it held an `F` and checked that it has no
    // bytes. `F` is `Copy`, so another value of it may exist.
    let build = unsafe { ptr::dangling::<F>().read() };
    Ok(build(decode(state)?))
}

/// A function has no single address if it is inlined or copied between code units. A static has,
/// and it keeps its distance from the code because both are in one image.
fn anchor() -> *const () {
    static ANCHOR: u8 = 0;
    (&raw const ANCHOR).cast()
}

/// A hash of this process's executable.
pub(crate) fn fingerprint() -> Result<u128> {
    let path = env::current_exe().trying_to("find this executable")?;
    File::open(&path).and_then(hashing::digest).map(|hash| hash.digest128()).on_path("read", &path)
}
