//! External merge sort.

use std::cmp::Ordering;
use std::io::Seek;
use std::{iter, mem};

use itertools::Itertools;

use super::Grant;
use crate::error::During;
use crate::files::records;
use crate::record::{CHUNK_LEN, chunked, chunked_by};
use crate::weight::weigh;
use crate::{Chunks, Data, Records, Result, TaskContext};

/// The most runs that are read at once. Each takes a file descriptor and a frame of memory.
const FAN_IN: usize = 64;
const FRAME_BYTES: usize = 128 << 10;

pub trait Order<T>: Fn(&T, &T) -> Ordering + Copy + 'static {}

impl<T, F: Fn(&T, &T) -> Ordering + Copy + 'static> Order<T> for F {}

/// Sorts stably, however many records there are.
pub fn sort<T: Data>(task: &TaskContext, input: Chunks<T>, order: impl Order<T>) -> Result<Chunks<T>> {
    let (mut runs, mut grant, mut buffer, mut bytes) = (Runs::new(task, order), task.grant(), Vec::new(), 0);
    for chunk in input {
        let mut chunk = chunk?;
        // A buffer grows by doubling, and a stable sort needs room of its own.
        bytes += weigh(&chunk) + size_of_val(&chunk[..]);
        buffer.append(&mut chunk);
        if !grant.covers(bytes) {
            runs.add(mem::take(&mut buffer))?;
            bytes = 0;
            grant.release();
        }
    }
    if runs.is_empty() {
        buffer.sort_by(order);
        return Ok(holding(grant, chunked(buffer)));
    }
    runs.add(buffer)?;
    Ok(runs.merge())
}

/// Keeps memory on the books until the last record has gone.
pub fn holding<T: 'static>(grant: Grant, chunks: Chunks<T>) -> Chunks<T> {
    let mut grant = Some(grant);
    Box::new(chunks.chain(iter::from_fn(move || grant.take().and(None))))
}

/// Sorted runs on disk, oldest first. Their files have no names, so they go when they are dropped.
pub struct Runs<T, O> {
    task: TaskContext,
    order: O,
    /// Each with how many merges it has been through.
    runs: Vec<(u32, Chunks<T>)>,
    frame_len: usize,
}

impl<T: Data, O: Order<T>> Runs<T, O> {
    pub fn new(task: &TaskContext, order: O) -> Self {
        Self { task: task.clone(), order, runs: Vec::new(), frame_len: CHUNK_LEN }
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub fn add(&mut self, mut records: Vec<T>) -> Result<()> {
        records.sort_by(self.order);
        self.frame_len = (FRAME_BYTES * records.len() / weigh(&records).max(1)).clamp(1, CHUNK_LEN);
        self.runs.push((0, self.write(records.into_iter())?));
        // Merging only runs of one level rewrites each record a logarithmic number of times.
        while let Some(start) = self.runs.len().checked_sub(FAN_IN)
            && self.runs[start].0 == self.runs[start + FAN_IN - 1].0
        {
            let (level, merged) = (self.runs[start].0 + 1, merge(self.runs.split_off(start), self.order));
            self.runs.push((level, self.write(merged)?));
        }
        Ok(())
    }

    pub fn merge(self) -> Chunks<T> {
        chunked_by(self.frame_len, merge(self.runs, self.order))
    }

    fn write(&self, sorted: impl Iterator<Item = T> + 'static) -> Result<Chunks<T>> {
        let folder = self.task.temporary_dir();
        let mut file = tempfile::tempfile_in(folder).on_path("spill to", folder)?;
        records::write(&mut file, folder, chunked_by(self.frame_len, sorted))?;
        let bytes = file.stream_position().on_path("spill to", folder)?;
        self.task.measure(|metrics| metrics.spilled_bytes += bytes);
        self.task.check_stopped()?;
        file.rewind().on_path("spill to", folder)?;
        records::read(file, folder.to_owned())
    }
}

fn merge<T: Data>(runs: Vec<(u32, Chunks<T>)>, order: impl Order<T>) -> impl Iterator<Item = T> + 'static {
    let tagged = runs
        .into_iter()
        .enumerate()
        .map(|(age, (_, run))| Records::new(run).map(move |record| (record, age)));
    tagged
        .kmerge_by(move |a: &(T, usize), b: &(T, usize)| order(&a.0, &b.0).then(a.1.cmp(&b.1)).is_lt())
        .map(|(record, _)| record)
}
