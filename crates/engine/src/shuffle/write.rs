//! The ways for a map task to gather its records by reduce partition. All end in segments.

use std::mem;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use firesteel_contract::conf::keys;

use crate::codec::{Batch, Block, Format, encode_batch};
use crate::ids::ShuffleId;
use crate::storage::MapOutputWriter;
use crate::{Chunks, Data, Error, Result, Size, TaskContext};

/// What a task may hold in unfinished segments, over all reduce partitions.
const BUFFER_BYTES: usize = 16 << 20;
const SEGMENT_BYTES: usize = 256 << 10;

/// A segment is read back as one chunk, so it is limited in records too: they may have no bytes at all.
const SEGMENT_RECORDS: usize = 8192;

/// Stores the task's records, each for the reduce partition that `route` gives it.
pub fn write<T: Data>(
    task: &TaskContext,
    shuffle: ShuffleId,
    partitions: usize,
    input: Chunks<T>,
    mut route: impl FnMut(&T) -> usize,
) -> Result<()> {
    let route = |record: &T| match route(record) {
        partition if partition < partitions => Ok(partition),
        partition => Err(out_of_range(partition, partitions)),
    };
    let mut output = Output::new(task);
    let segment_bytes = (BUFFER_BYTES / partitions).min(SEGMENT_BYTES);
    if partitions > task.conf().get(keys::HASH_SHUFFLE_LIMIT)? as usize {
        drain(Sorting::default(), input, route, &mut output)?;
    } else if mem::needs_drop::<T>() || task.executor().has_peers() {
        drain(
            Hashing { buckets: vec![Bucket::default(); partitions], segment_bytes },
            input,
            route,
            &mut output,
        )?;
    } else {
        let segment_records = (segment_bytes / size_of::<T>().max(1)).clamp(1, SEGMENT_RECORDS);
        drain(Keeping { buckets: vec![Vec::new(); partitions], segment_records }, input, route, &mut output)?;
    }
    output.commit(shuffle)
}

/// Stores each block as a segment of the reduce partition that it is paired with, and tells what each partition got.
pub fn write_blocks<T: Block>(
    task: &TaskContext,
    shuffle: ShuffleId,
    partitions: usize,
    input: Chunks<(usize, T)>,
) -> Result<Vec<Size>> {
    let (mut output, mut sizes) = (Output::new(task), vec![Size::default(); partitions]);
    for chunk in input {
        for (reduce, block) in chunk? {
            let size = block.size();
            *sizes.get_mut(reduce).ok_or_else(|| out_of_range(reduce, partitions))? += size;
            output.append(reduce, Batch::of_block(block, size))?;
        }
    }
    output.commit(shuffle).map(|()| sizes)
}

fn drain<T: Data>(
    mut writer: impl Writer<T>,
    input: Chunks<T>,
    mut route: impl FnMut(&T) -> Result<usize>,
    output: &mut Output,
) -> Result<()> {
    for chunk in input {
        let chunk = chunk?;
        let format = Format::of(&chunk)?;
        if format != output.format {
            writer.flush(output)?;
            output.format = format;
        }
        chunk.into_iter().try_for_each(|record| writer.add(route(&record)?, record, output))?;
    }
    writer.flush(output)
}

trait Writer<T> {
    fn add(&mut self, reduce: usize, record: T, output: &mut Output) -> Result<()>;

    fn flush(&mut self, output: &mut Output) -> Result<()>;
}

/// A buffer for each partition: the faster way while there are few.
struct Hashing {
    buckets: Vec<Bucket>,
    segment_bytes: usize,
}

impl<T: Data> Writer<T> for Hashing {
    #[inline]
    fn add(&mut self, reduce: usize, record: T, output: &mut Output) -> Result<()> {
        let bucket = &mut self.buckets[reduce];
        output.format.append(&record, &mut bucket.bytes)?;
        bucket.count(reduce, self.segment_bytes, output)
    }

    fn flush(&mut self, output: &mut Output) -> Result<()> {
        self.buckets.iter_mut().enumerate().try_for_each(|(reduce, bucket)| bucket.flush(reduce, output))
    }
}

/// As [`Hashing`], for records that own no other memory and will be read in this process. To serialise
/// those takes longer than the rest of the shuffle, and about halves them, so it is done only once
/// memory counts.
struct Keeping<T> {
    buckets: Vec<Vec<T>>,
    segment_records: usize,
}

impl<T: Data> Writer<T> for Keeping<T> {
    #[inline]
    fn add(&mut self, reduce: usize, record: T, output: &mut Output) -> Result<()> {
        let bucket = &mut self.buckets[reduce];
        bucket.push(record);
        if bucket.len() < self.segment_records { Ok(()) } else { output.keep(reduce, bucket) }
    }

    fn flush(&mut self, output: &mut Output) -> Result<()> {
        let mut filled = self.buckets.iter_mut().enumerate().filter(|(_, bucket)| !bucket.is_empty());
        filled.try_for_each(|(reduce, bucket)| output.keep(reduce, bucket))
    }
}

/// One buffer, and an index that is sorted by partition. Its cost does not grow with their number.
#[derive(Default)]
struct Sorting {
    bytes: Vec<u8>,
    index: Vec<(usize, Range<usize>)>,
}

impl<T: Data> Writer<T> for Sorting {
    #[inline]
    fn add(&mut self, reduce: usize, record: T, output: &mut Output) -> Result<()> {
        let start = self.bytes.len();
        output.format.append(&record, &mut self.bytes)?;
        self.index.push((reduce, start..self.bytes.len()));
        if self.bytes.len() + size_of_val(&self.index[..]) < BUFFER_BYTES {
            Ok(())
        } else {
            Writer::<T>::flush(self, output)
        }
    }

    fn flush(&mut self, output: &mut Output) -> Result<()> {
        self.index.sort_unstable_by_key(|(reduce, place)| (*reduce, place.start));
        let mut bucket = Bucket::default();
        for records in self.index.chunk_by(|a, b| a.0 == b.0) {
            for (reduce, place) in records {
                bucket.bytes.extend_from_slice(&self.bytes[place.clone()]);
                bucket.count(*reduce, SEGMENT_BYTES, output)?;
            }
            bucket.flush(records[0].0, output)?;
        }
        self.bytes.clear();
        self.index.clear();
        Ok(())
    }
}

struct Output<'a> {
    task: &'a TaskContext,
    /// Of the records that are not yet in a segment.
    format: Format,
    writer: MapOutputWriter<'a>,
}

impl<'a> Output<'a> {
    fn new(task: &'a TaskContext) -> Self {
        Self { task, format: Format::default(), writer: task.executor().map_outputs.writer() }
    }

    fn commit(self, shuffle: ShuffleId) -> Result<()> {
        // The shuffle of a stopped task may have been released, and nothing would remove this output.
        self.task.check_stopped()?;
        self.writer.commit(shuffle, self.task.partition());
        Ok(())
    }

    fn append(&mut self, reduce: usize, batch: Batch) -> Result<()> {
        self.task.measure(|metrics| metrics.shuffle_write_bytes += batch.len() as u64);
        self.writer.append(reduce, batch)
    }

    #[inline(never)]
    fn keep<T: Data>(&mut self, reduce: usize, bucket: &mut Vec<T>) -> Result<()> {
        let batch = if self.task.executor().map_outputs.is_nearly_empty() {
            Batch::Plain(Arc::new(bucket.clone()))
        } else {
            Batch::Encoded(Bytes::copy_from_slice(&encode_batch(bucket)?))
        };
        bucket.clear();
        self.append(reduce, batch)
    }
}

/// A segment that is being filled.
#[derive(Clone, Default)]
struct Bucket {
    records: usize,
    bytes: Vec<u8>,
}

impl Bucket {
    /// Notes that a record's bytes were added.
    #[inline]
    fn count(&mut self, reduce: usize, segment_bytes: usize, output: &mut Output) -> Result<()> {
        self.records += 1;
        if self.bytes.len() < segment_bytes && self.records < SEGMENT_RECORDS {
            Ok(())
        } else {
            self.flush(reduce, output)
        }
    }

    fn flush(&mut self, reduce: usize, output: &mut Output) -> Result<()> {
        if self.records > 0 {
            let batch = [&output.format.header(self.records)[..], &self.bytes].concat();
            output.append(reduce, Batch::Encoded(batch.into()))?;
            self.records = 0;
            self.bytes.clear();
        }
        Ok(())
    }
}

#[cold]
fn out_of_range(partition: usize, partitions: usize) -> Error {
    Error::application(format!(
        "a record was routed to partition {partition}, but there are only {partitions}"
    ))
}
