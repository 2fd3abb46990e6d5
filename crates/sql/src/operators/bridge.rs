//! Drives one of DataFusion's operators from a task's thread.
//!
//! Its inputs are ports. When it wants a batch from one, it stops, the task pulls that batch from the lineage as
//! for any RDD, and it goes on. So an input's error, and a lost shuffle above all, reaches the scheduler as it is.

use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use datafusion_common::exec_err;
use datafusion_execution::config::SessionConfig;
use datafusion_execution::runtime_env::RuntimeEnvBuilder;
use datafusion_execution::{SendableRecordBatchStream, TaskContext as Surroundings};
use datafusion_physical_plan::ExecutionPlan;
use datafusion_physical_plan::stream::RecordBatchStreamAdapter;
use datafusion_physical_plan::streaming::{PartitionStream, StreamingTableExec};
use firesteel_engine::TaskContext;
use futures::{StreamExt, stream};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::{mpsc, oneshot};

use super::batch::assemble;
use super::memory::Share;
use super::{Batches, produce};
use crate::{Error, Result};

pub type Plan = Arc<dyn ExecutionPlan>;

/// How many sorted runs are merged at once. Each holds a batch.
const MERGED_RUNS: usize = 16;

/// The port that wants a batch, and where to put it.
type Request = (usize, oneshot::Sender<RecordBatch>);

struct Requests(mpsc::UnboundedSender<Request>);

#[derive(Debug)]
struct Port {
    index: usize,
    schema: SchemaRef,
}

/// The leaf of a plan that reads the input of this index.
pub fn port(index: usize, schema: SchemaRef) -> Result<Plan> {
    leaf(Port { index, schema })
}

/// The leaf of a plan that reads these batches, as often as it is asked.
pub fn held(batches: Vec<RecordBatch>, schema: SchemaRef) -> Result<Plan> {
    leaf(Held { batches, schema })
}

fn leaf(stream: impl PartitionStream + 'static) -> Result<Plan> {
    Ok(Arc::new(StreamingTableExec::try_new(
        stream.schema().clone(),
        vec![Arc::new(stream)],
        None,
        None,
        false,
        None,
    )?))
}

fn with_schema(batch: RecordBatch, schema: &SchemaRef) -> datafusion_common::Result<RecordBatch> {
    let (_, columns, rows) = batch.into_parts();
    Ok(assemble(schema.clone(), columns, rows)?)
}

impl PartitionStream for Port {
    fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    fn execute(&self, surroundings: Arc<Surroundings>) -> SendableRecordBatchStream {
        let (index, schema, requests) =
            (self.index, self.schema.clone(), surroundings.session_config().get_extension::<Requests>());
        let batches = stream::try_unfold((requests, schema), move |(requests, schema)| async move {
            let (reply, batch) = oneshot::channel();
            if requests.as_ref().is_none_or(|requests| requests.0.send((index, reply)).is_err()) {
                return exec_err!("the task has ended");
            }
            batch.await.ok().map(|batch| Ok((with_schema(batch, &schema)?, (requests, schema)))).transpose()
        });
        Box::pin(RecordBatchStreamAdapter::new(self.schema.clone(), batches.fuse()))
    }
}

#[derive(Debug)]
struct Held {
    batches: Vec<RecordBatch>,
    schema: SchemaRef,
}

impl PartitionStream for Held {
    fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    fn execute(&self, _: Arc<Surroundings>) -> SendableRecordBatchStream {
        let batches =
            Vec::from_iter(self.batches.iter().map(|batch| with_schema(batch.clone(), &self.schema)));
        Box::pin(RecordBatchStreamAdapter::new(self.schema.clone(), stream::iter(batches)))
    }
}

thread_local! {
    /// For the operators' own tasks, which write and read spilled rows.
    static RUNTIME: std::io::Result<Runtime> = Builder::new_current_thread().build();
}

fn block_on<T>(future: impl Future<Output = Result<T>>) -> Result<T> {
    RUNTIME.with(|runtime| runtime.as_ref().map_err(Error::other)?.block_on(future))
}

/// Without `may_spill`, the plan is given all the memory that it asks for.
pub fn run(plan: Plan, task: &TaskContext, mut inputs: Vec<Batches>, may_spill: bool) -> Result<Batches> {
    enum Turn {
        Output(Option<RecordBatch>),
        Input(Request),
    }
    let (requests, mut requested) = mpsc::unbounded_channel();
    let mut config = SessionConfig::new().with_extension(Arc::new(Requests(requests)));
    config.options_mut().execution.sort_spill_reservation_bytes = 0;
    let environment = RuntimeEnvBuilder::new()
        .with_memory_pool(Arc::new(Share::new(task, may_spill)))
        .with_temp_file_path(task.temporary_dir())
        .with_max_temp_directory_size(u64::MAX)
        .with_max_spill_merge_fan_in(MERGED_RUNS);
    let surroundings = Arc::new(Surroundings::new(
        None,
        String::new(),
        config,
        Default::default(),
        Default::default(),
        Default::default(),
        Default::default(),
        environment.build_arc()?,
    ));
    let (mut output, task) = (block_on(async { Ok(plan.execute(0, surroundings)?) })?, task.clone());
    Ok(produce(move || {
        loop {
            let turn = block_on(async {
                tokio::select! {
                    biased;
                    batch = output.next() => Ok(Turn::Output(batch.transpose()?)),
                    Some(request) = requested.recv() => Ok(Turn::Input(request)),
                }
            });
            match turn? {
                Turn::Input((port, reply)) => {
                    drop(inputs[port].next().transpose()?.map(|batch| reply.send(batch)))
                }
                Turn::Output(None) => {
                    task.measure(|metrics| metrics.spilled_bytes += spilled_bytes(&plan));
                    return Ok(None);
                }
                Turn::Output(batch) => return Ok(batch),
            }
        }
    }))
}

fn spilled_bytes(plan: &Plan) -> u64 {
    let own = plan.metrics().and_then(|metrics| metrics.spilled_bytes()).unwrap_or(0) as u64;
    own + plan.children().into_iter().map(spilled_bytes).sum::<u64>()
}
