//! `dapply` and `gapply`: an R function on data frames. A worker is sent a few whole groups at a time, and answers
//! before it is sent more, so neither side holds more than those.

use std::iter;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use firesteel_engine::{Chunks, Rdd, TaskContext};
use firesteel_sql::arrow::array::RecordBatch;
use firesteel_sql::arrow::compute::{concat_batches, partition};
use firesteel_sql::{Batch, Field};
use serde::{Deserialize, Serialize};

use super::Function;
use super::protocol::Worker;
use crate::Result;
use crate::values::{Manner, Stream, Vector, batch_of};

#[derive(Clone, Serialize, Deserialize)]
pub struct FrameFunction {
    pub function: Function,
    /// Of the input's columns. Any after those are the keys, by which it is sorted.
    pub names: Vec<String>,
    /// Whether the function takes a key.
    pub is_grouped: bool,
    /// The result's columns.
    pub fields: Vec<Field>,
    pub manner: Manner,
}

impl FrameFunction {
    /// The result's columns are named by their positions.
    pub fn apply(&self, input: &Rdd<Batch>) -> Rdd<Batch> {
        input.map_chunks("R", self.clone(), |function, task, partition, input| {
            Ok(function.run(task.clone(), partition, input))
        })
    }

    fn run(self: Arc<Self>, task: TaskContext, partition: usize, input: Chunks<Batch>) -> Chunks<Batch> {
        let (mut groups, mut worker) =
            (WholeGroups { input, held: Vec::new(), width: self.names.len() }, None::<Worker>);
        let mut next = move || -> Result<Option<Vec<Batch>>> {
            let Some(batch) = groups.next()? else {
                return worker.take().map_or(Ok(None), |mut worker| {
                    worker.end().and_then(|()| worker.receive()).map(|_| None)
                });
            };
            let worker = match &mut worker {
                Some(worker) => worker,
                none => none.insert(Worker::start(&self.function, &task, partition)?),
            };
            worker.send(1, &self.arguments(batch)?)?;
            let packed = worker.receive()?.unwrap_or_default().bytes;
            Ok(Some(Batch(batch_of(&packed, &self.fields, self.manner)?).pieces()))
        };
        Box::new(iter::from_fn(move || next().map_err(Into::into).transpose()))
    }

    /// A list of the keys, if the function takes those, and a list of the data frames.
    fn arguments(&self, batch: RecordBatch) -> Result<Bytes> {
        let vectors = batch.columns().iter().map(Vector::new).collect::<Result<Vec<_>>>()?;
        let ((columns, keys), groups) =
            (vectors.split_at(self.names.len()), groups_of(&batch, self.names.len())?);
        let mut stream = Stream::new(Vec::new());
        stream.list(1 + usize::from(self.is_grouped));
        if self.is_grouped {
            stream.list(groups.len());
            for rows in &groups {
                stream.list(keys.len());
                keys.iter().for_each(|key| stream.value(&key.cell(rows.start)));
            }
        }
        stream.list(groups.len());
        groups.into_iter().for_each(|rows| stream.frame(&self.names, columns, rows, self.manner));
        Ok(stream.finish())
    }
}

/// The runs of rows that are equal in the columns from `width` on.
fn groups_of(batch: &RecordBatch, width: usize) -> Result<Vec<Range<usize>>> {
    match &batch.columns()[width..] {
        [] => Ok(iter::once(0..batch.num_rows()).collect()),
        keys => Ok(partition(keys)?.ranges()),
    }
}

struct WholeGroups {
    input: Chunks<Batch>,
    /// Rows whose last group may go on.
    held: Vec<RecordBatch>,
    width: usize,
}

impl WholeGroups {
    fn next(&mut self) -> Result<Option<RecordBatch>> {
        while let Some(chunk) = self.input.next().transpose()? {
            let first = self.held.len().saturating_sub(1);
            self.held.extend(chunk.into_iter().map(|batch| batch.0).filter(|batch| batch.num_rows() > 0));
            // Only the batches that are new, and the one before, can have the start of a group.
            if self.held.first().is_none_or(|batch| batch.num_columns() <= self.width) {
                continue;
            }
            let Some(latest) = joined(&self.held[first..])? else {
                continue;
            };
            if let [_, .., last] = &groups_of(&latest, self.width)?[..] {
                self.held.splice(first.., [latest.slice(0, last.start)]);
                return joined(&std::mem::replace(
                    &mut self.held,
                    vec![latest.slice(last.start, last.len())],
                ));
            }
        }
        joined(&std::mem::take(&mut self.held))
    }
}

fn joined(batches: &[RecordBatch]) -> Result<Option<RecordBatch>> {
    Ok(batches.first().map(|first| concat_batches(first.schema_ref(), batches)).transpose()?)
}
