use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::iter;
use std::ops::Range;

use crate::codec::{Batch, Block};
use crate::executor::Segments;
use crate::ids::{ExecutorId, ShuffleId};
use crate::rpc::messages::{Fetch, Holding, Segment};
use crate::{Chunks, Data, Error, Result, TaskContext};

/// The records of one reduce partition.
///
/// They come in the order of their map partitions, wherever those ran, so a task that runs again
/// sees the same sequence. All executors are asked at once, and each streams ahead of the reader.
pub fn read<T: Data>(task: &TaskContext, shuffle: ShuffleId, reduce: usize) -> Result<Chunks<T>> {
    decoded(task, shuffle, reduce..reduce + 1, Batch::decode)
}

/// As [`read`], for the blocks of several reduce partitions.
pub fn read_blocks<T: Block>(
    task: &TaskContext,
    shuffle: ShuffleId,
    reduces: Range<usize>,
) -> Result<Chunks<T>> {
    decoded(task, shuffle, reduces, |batch| Ok(vec![batch.block()?]))
}

fn decoded<T: 'static>(
    task: &TaskContext,
    shuffle: ShuffleId,
    reduces: Range<usize>,
    decode: fn(&Batch) -> Result<Vec<T>>,
) -> Result<Chunks<T>> {
    let (segments, task) = (segments(task, shuffle, reduces, true)?, task.clone());
    Ok(Box::new(segments.map(move |segment| {
        let segment = segment?;
        task.measure(|metrics| metrics.shuffle_read_bytes += segment.len);
        decode(&segment.batch)
    })))
}

/// The map task and the size of each segment of one reduce partition.
pub fn sizes(task: &TaskContext, shuffle: ShuffleId, reduce: usize) -> Result<Chunks<(usize, u64)>> {
    let segments = segments(task, shuffle, reduce..reduce + 1, false)?;
    Ok(Box::new(segments.map(|segment| segment.map(|Segment { map, len, .. }| vec![(map, len)]))))
}

fn segments(
    task: &TaskContext,
    shuffle: ShuffleId,
    reduces: Range<usize>,
    wants_records: bool,
) -> Result<Segments> {
    let mut sources = Vec::new();
    for Holding { executor, maps } in task.executor().locate(shuffle, task.epoch())?.iter() {
        let maps: Vec<_> = maps
            .iter()
            .copied()
            .filter(|map| task.maps().is_none_or(|wanted| wanted.contains(map)))
            .collect();
        if !maps.is_empty() {
            let rest = task
                .executor()
                .fetch(executor, Fetch { shuffle, maps, reduces: reduces.clone(), wants_records });
            sources.push(Source {
                executor: executor.id,
                head: None,
                rest: rest.map_err(|error| Error::fetch(executor.id, &error))?,
            });
        }
    }
    let mut heads = BinaryHeap::new();
    for (index, source) in sources.iter_mut().enumerate() {
        heads.extend(source.advance()?.map(|map| Reverse((map, index))));
    }
    let mut next = move || {
        let Some(Reverse((_, index))) = heads.pop() else { return Ok(None) };
        let segment = sources[index].head.take();
        heads.extend(sources[index].advance()?.map(|map| Reverse((map, index))));
        Ok(segment)
    };
    Ok(Box::new(iter::from_fn(move || next().transpose())))
}

/// The segments that one executor holds.
struct Source {
    executor: ExecutorId,
    head: Option<Segment>,
    rest: Segments,
}

impl Source {
    /// Waits for the next segment, and tells which map it is from.
    fn advance(&mut self) -> Result<Option<usize>> {
        self.head = self.rest.next().transpose().map_err(|error| Error::fetch(self.executor, &error))?;
        Ok(self.head.as_ref().map(|segment| segment.map))
    }
}
