use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::iter;

use crate::codec::decode_batch;
use crate::ids::{ExecutorId, ShuffleId};
use crate::rpc::messages::{Fetch, Holding, Segment};
use crate::{Chunks, Data, Error, Result, TaskContext};

/// The records of one reduce partition.
///
/// They come in the order of their map partitions, wherever those ran, so a task that runs again
/// sees the same sequence. All executors are asked at once, and each streams ahead of the reader.
pub fn read<T: Data>(task: &TaskContext, shuffle: ShuffleId, reduce: usize) -> Result<Chunks<T>> {
    let holdings = task.executor().locate(shuffle, task.epoch())?;
    let open = |holding| Source::open(task, shuffle, holding, reduce);
    let mut sources = holdings.iter().map(open).collect::<Result<Vec<_>>>()?;
    let mut heads = BinaryHeap::new();
    for (index, source) in sources.iter_mut().enumerate() {
        heads.extend(source.advance()?.map(|map| Reverse((map, index))));
    }
    let task = task.clone();
    let mut next = move || {
        let Some(Reverse((_, index))) = heads.pop() else { return Ok(None) };
        let segment = sources[index].head.take();
        heads.extend(sources[index].advance()?.map(|map| Reverse((map, index))));
        segment.map(|segment| decode_segment(&task, &segment)).transpose()
    };
    Ok(Box::new(iter::from_fn(move || next().transpose())))
}

/// The segments that one executor holds.
struct Source {
    executor: ExecutorId,
    head: Option<Segment>,
    rest: Box<dyn Iterator<Item = Result<Segment>>>,
}

impl Source {
    fn open(task: &TaskContext, shuffle: ShuffleId, holding: &Holding, reduce: usize) -> Result<Self> {
        let fetch = Fetch { shuffle, maps: holding.maps.clone(), reduce };
        let executor = holding.executor.id;
        let rest =
            task.executor().fetch(&holding.executor, fetch).map_err(|error| blame(executor, &error))?;
        Ok(Self { executor, head: None, rest })
    }

    /// Waits for the next segment, and tells which map it is from.
    fn advance(&mut self) -> Result<Option<usize>> {
        self.head = self.rest.next().transpose().map_err(|error| blame(self.executor, &error))?;
        Ok(self.head.as_ref().map(|segment| segment.map))
    }
}

fn blame(executor: ExecutorId, error: &Error) -> Error {
    Error::Fetch { executor: Some(executor.0), cause: error.to_string() }
}

fn decode_segment<T: Data>(task: &TaskContext, segment: &Segment) -> Result<Vec<T>> {
    task.measure(|metrics| metrics.shuffle_read_bytes += segment.batch.len() as u64);
    decode_batch(&segment.batch)
}
