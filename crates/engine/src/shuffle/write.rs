use crate::ids::ShuffleId;
use crate::record::codec_error;
use crate::storage::MapOutputWriter;
use crate::{Chunks, Data, Error, Result, TaskContext};

/// What a task may hold in unfinished segments, over all reduce partitions.
const BUFFER_BYTES: usize = 16 << 20;

/// A segment is read back as one chunk, so it is limited in records too: they may have no bytes at all.
const SEGMENT_RECORDS: usize = 8192;

#[derive(Clone, Default)]
struct Bucket {
    records: usize,
    bytes: Vec<u8>,
}

/// Stores the task's records, each for the reduce partition that `route` gives it.
pub fn write<T: Data>(
    task: &TaskContext,
    shuffle: ShuffleId,
    partitions: usize,
    input: Chunks<T>,
    route: impl Fn(&T) -> usize,
) -> Result<()> {
    let segment_bytes = (BUFFER_BYTES / partitions).clamp(1 << 10, 1 << 18);
    let mut output = task.executor().map_outputs.writer();
    let mut buckets = vec![Bucket::default(); partitions];
    for chunk in input {
        for record in chunk? {
            let reduce = route(&record);
            let bucket = buckets.get_mut(reduce).ok_or_else(|| out_of_range(reduce, partitions))?;
            postcard::to_io(&record, &mut bucket.bytes).map_err(codec_error::<T>)?;
            bucket.records += 1;
            if bucket.bytes.len() >= segment_bytes || bucket.records == SEGMENT_RECORDS {
                bucket.flush(reduce, &mut output, task)?;
            }
        }
    }
    for (reduce, bucket) in buckets.iter_mut().enumerate().filter(|(_, bucket)| bucket.records > 0) {
        bucket.flush(reduce, &mut output, task)?;
    }
    output.commit(shuffle, task.partition());
    Ok(())
}

impl Bucket {
    fn flush(&mut self, reduce: usize, output: &mut MapOutputWriter, task: &TaskContext) -> Result<()> {
        output.append(reduce, self.records, &self.bytes)?;
        task.measure(|metrics| metrics.shuffle_write_bytes += self.bytes.len() as u64);
        self.records = 0;
        self.bytes.clear();
        Ok(())
    }
}

#[cold]
fn out_of_range(partition: usize, partitions: usize) -> Error {
    Error::application(format!(
        "a record was routed to partition {partition}, but there are only {partitions}"
    ))
}
