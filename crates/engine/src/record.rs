//! What a record is, and the two ways to pass records on: by the chunk and one at a time.

use std::hash::Hash;
use std::{iter, panic, vec};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;

/// A type that can be a record, a captured value or a result.
pub trait Data: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static> Data for T {}

/// A type that records can be grouped by.
pub trait Key: Data + Hash + Eq {}

impl<T: Data + Hash + Eq> Key for T {}

/// A partition's records, a few at a time. An operator costs one dynamic call for each chunk, and
/// its loop over the chunk is compiled for the record type.
pub type Chunks<T> = Box<dyn Iterator<Item = Result<Vec<T>>>>;

/// Large enough to hide the call, small enough that a chunk stays in the processor's cache.
pub(crate) const CHUNK_LEN: usize = 1024;

/// Gathers `records` into chunks as they are asked for.
pub(crate) fn chunked<T>(records: impl IntoIterator<Item = T, IntoIter: 'static>) -> Chunks<T> {
    chunked_by(CHUNK_LEN, records)
}

/// Chunks that could not be opened, as chunks whose first is that error.
pub(crate) fn deferring_error<T: 'static>(opened: Result<Chunks<T>>) -> Chunks<T> {
    opened.unwrap_or_else(|error| Box::new(std::iter::once(Err(error))))
}

/// A damaged file fails its task once. `forget` is then called, so that the retry computes the records anew.
pub(crate) fn forgetting_on_error<T: 'static>(
    opened: Result<Chunks<T>>,
    forget: impl Fn() + 'static,
) -> Chunks<T> {
    Box::new(deferring_error(opened).map(move |chunk| chunk.inspect_err(|_| forget())))
}

pub(crate) fn chunked_by<T>(
    len: usize,
    records: impl IntoIterator<Item = T, IntoIter: 'static>,
) -> Chunks<T> {
    let mut records = records.into_iter().fuse();
    Box::new(iter::from_fn(move || {
        let first = records.next()?;
        let mut chunk = Vec::with_capacity(len);
        chunk.push(first);
        chunk.extend(records.by_ref().take(len - 1));
        Some(Ok(chunk))
    }))
}

/// A partition's records, one at a time.
///
/// If the input fails, `next` unwinds to the task runner, which reports the error. A closure
/// therefore never mistakes part of a partition for the whole.
///
/// ```
/// # let spark = firesteel_engine::SparkContext::local(2)?;
/// assert_eq!(spark.parallelize(1..=3, 1)?.map_partitions(|_, records| records.skip(1)).collect()?, [2, 3]);
/// # Ok::<(), firesteel_engine::Error>(())
/// ```
pub struct Records<T> {
    chunk: vec::IntoIter<T>,
    rest: Chunks<T>,
}

impl<T> Records<T> {
    pub(crate) fn new(chunks: Chunks<T>) -> Self {
        Self { chunk: Vec::new().into_iter(), rest: chunks }
    }

    #[inline(never)]
    fn refill(&mut self) -> Option<()> {
        self.chunk = vec::IntoIter::default();
        self.chunk =
            self.rest.next()?.unwrap_or_else(|error| panic::resume_unwind(Box::new(error))).into_iter();
        Some(())
    }
}

impl<T> Iterator for Records<T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        loop {
            match self.chunk.next() {
                Some(record) => return Some(record),
                None => self.refill()?,
            }
        }
    }

    fn nth(&mut self, mut skipped: usize) -> Option<T> {
        while skipped >= self.chunk.len() {
            skipped -= self.chunk.len();
            self.refill()?;
        }
        self.chunk.nth(skipped)
    }

    /// A plain loop over each chunk, which the compiler can vectorise.
    #[inline]
    fn fold<A, F: FnMut(A, T) -> A>(mut self, mut folded: A, mut f: F) -> A {
        loop {
            folded = std::mem::take(&mut self.chunk).fold(folded, &mut f);
            if self.refill().is_none() {
                return folded;
            }
        }
    }
}
