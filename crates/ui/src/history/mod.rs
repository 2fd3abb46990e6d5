//! An application's state, folded from its events. Old detail is dropped, so its size is bounded.

mod parts;

use std::collections::{BTreeMap, HashMap, VecDeque};

use firesteel_contract::Progress;
use firesteel_telemetry::event::{
    Block, Entry, Event, Header, Micros, Outcome, QueryInfo, StageInfo, TaskInfo, TaskMetrics,
};

pub use parts::{Cached, Checkpoint, Ending, Executor, Failure, Job, Stage, Sums, Task, block_bytes};

const KEPT_JOBS: usize = 1000;
/// Beyond this, the oldest stages keep only their sums.
const KEPT_TASKS: usize = 200_000;
/// Of queries, failures, checkpoints, freed datasets and lost executors.
const KEPT_OTHERS: usize = 200;

/// All that is known about one attempt of an application.
#[derive(Default)]
pub struct History {
    /// The first line of its log.
    pub header: Header,
    /// The time of the last event, or of the clock while the driver lives.
    pub(crate) now: Micros,
    pub(crate) is_live: bool,
    pub(crate) ending: Option<Ending>,
    pub(crate) jobs: BTreeMap<u64, Job>,
    pub(crate) stages: BTreeMap<u64, Stage>,
    /// The stage that last wrote each shuffle.
    pub(crate) writers: HashMap<u64, u64>,
    pub(crate) executors: BTreeMap<u64, Executor>,
    /// By RDD, then by partition and executor.
    pub(crate) blocks: BTreeMap<u64, HashMap<(usize, u64), Block>>,
    /// Datasets as they were when they were freed.
    pub(crate) released: VecDeque<Cached>,
    pub(crate) failures: VecDeque<Failure>,
    pub(crate) checkpoints: VecDeque<Checkpoint>,
    /// Each with its number.
    pub(crate) queries: VecDeque<(u64, QueryInfo)>,
    sums: Sums,
    progress: Progress,
    kept_tasks: usize,
    /// The stages that have finished tasks, oldest first.
    detailed: VecDeque<u64>,
}

impl History {
    /// An application in which nothing has happened yet.
    pub fn new(header: Header) -> Self {
        Self { header, ..Self::default() }
    }

    /// Tells that the driver is still running at this time.
    pub fn advance(&mut self, now: Micros) {
        (self.now, self.is_live) = (now, self.ending.is_none());
    }

    /// Takes in the next event.
    pub fn apply(&mut self, Entry { at, event }: Entry) {
        self.now = self.now.max(at);
        match event {
            Event::JobStarted { job, name } => {
                self.jobs.insert(job, Job { name, started: at, ending: None, stages: Vec::new() });
                self.drop_old_job();
            }
            Event::JobEnded { job, error } => {
                error.iter().for_each(|error| self.note_failure(at, format!("Job {job}"), None, error));
                self.jobs.entry(job).and_modify(|job| job.ending = Some(Ending { at, error }));
            }
            Event::StageAdded(info) => self.add_stage(*info),
            Event::OutputLost { stage } => {
                self.stages.entry(stage).and_modify(|stage| stage.info.tasks += 1);
                self.progress.tasks += 1;
            }
            Event::StageEnded { stage, succeeded } => self.end_stage(at, stage, succeeded),
            Event::TaskStarted { task, is_speculative } => self.start_task(at, task, is_speculative),
            Event::TaskEnded { task, outcome, metrics } => self.end_task(at, task, &outcome, metrics),
            Event::ExecutorAdded { executor, cores, node, address } => {
                let place = Vec::from_iter(node.into_iter().chain(address)).join(", ");
                self.executors.insert(executor, Executor { cores, place, end: None, sums: Sums::default() });
            }
            Event::ExecutorLost { executor, reason, has_left } => {
                self.lose_executor(at, executor, &reason, has_left)
            }
            Event::BlockChanged { executor, rdd, partition, block } => {
                let blocks = self.blocks.entry(rdd).or_default();
                blocks.remove(&(partition, executor));
                blocks.extend(block.map(|block| ((partition, executor), block)));
            }
            Event::CacheReleased { rdd } => {
                let cached = self.blocks.remove(&rdd).and_then(|blocks| Cached::of(rdd, &blocks));
                cached.into_iter().for_each(|cached| push_bounded(&mut self.released, cached));
            }
            Event::Checkpoint { rdd, path, bytes, took, outcome } => {
                push_bounded(&mut self.checkpoints, Checkpoint { rdd, path, bytes, took, outcome });
            }
            Event::Query(query) => {
                let number = self.queries.front().map_or(0, |(last, _)| last + 1);
                push_bounded(&mut self.queries, (number, *query));
            }
            Event::Ended { error } => (self.ending, self.is_live) = (Some(Ending { at, error }), false),
        }
    }

    /// How many stages and tasks are done, of those that are known so far.
    pub fn progress(&self) -> Progress {
        self.progress
    }

    /// All tasks, taken together.
    pub fn sums(&self) -> Sums {
        self.sums
    }

    /// The bytes of cached partitions, in memory or else on disk.
    pub fn cached_bytes(&self, in_memory: bool) -> u64 {
        block_bytes(self.blocks.values().flat_map(HashMap::values), in_memory)
    }

    /// Each stage that has started and not ended, oldest first: what it is, for how long it has run, and its tasks.
    pub fn running_stages(&self) -> impl Iterator<Item = (&StageInfo, Micros, Sums)> {
        let running = self.stages.values().filter(|stage| stage.ended.is_none());
        running.filter_map(|stage| Some((&stage.info, self.now.saturating_sub(stage.started?), stage.sums)))
    }

    fn add_stage(&mut self, info: StageInfo) {
        self.progress.stages += 1;
        self.progress.tasks += info.tasks as i64;
        self.writers.extend(info.writes.map(|shuffle| (shuffle, info.stage)));
        self.jobs.entry(info.job).and_modify(|job| job.stages.push(info.stage));
        let (running, finished) = Default::default();
        self.stages.insert(
            info.stage,
            Stage { info, started: None, ended: None, sums: Sums::default(), running, finished },
        );
    }

    fn end_stage(&mut self, at: Micros, id: u64, succeeded: bool) {
        let Some(stage) = self.stages.get_mut(&id) else { return };
        stage.ended = Some((at, succeeded));
        if succeeded {
            self.progress.stages_done += 1;
        }
    }

    fn start_task(&mut self, at: Micros, info: TaskInfo, is_speculative: bool) {
        self.each_sum(info, |sums| sums.running += 1);
        if let Some(stage) = self.stages.get_mut(&info.stage) {
            stage.started.get_or_insert(at);
            let metrics = TaskMetrics::default();
            stage.running.insert(
                info.id,
                Task { info, started: at, ended: None, state: "running", is_speculative, metrics },
            );
        }
    }

    fn end_task(&mut self, at: Micros, info: TaskInfo, outcome: &Outcome, metrics: TaskMetrics) {
        let (succeeded, failed) = (*outcome == Outcome::Succeeded, matches!(outcome, Outcome::Failed(_)));
        self.each_sum(info, |sums| {
            sums.running = sums.running.saturating_sub(1);
            sums.succeeded += usize::from(succeeded);
            sums.failed += usize::from(failed);
            sums.metrics += metrics;
        });
        self.progress.tasks_done += i64::from(succeeded);
        if let Outcome::Failed(error) = outcome {
            let what =
                format!("Task {} of stage {}, on executor {}", info.partition, info.stage, info.executor);
            self.note_failure(at, what, Some(info.stage), error);
        }
        while self.kept_tasks == KEPT_TASKS
            && let Some(old) = self.detailed.pop_front_if(|old| *old != info.stage)
        {
            self.kept_tasks -=
                self.stages.get_mut(&old).map_or(0, |stage| std::mem::take(&mut stage.finished).len());
        }
        if let Some(stage) = self.stages.get_mut(&info.stage)
            && let Some(task) = stage.running.remove(&info.id).filter(|_| self.kept_tasks < KEPT_TASKS)
        {
            self.detailed.extend(stage.finished.is_empty().then_some(info.stage));
            stage.finished.push(Task { ended: Some(at), state: outcome.name(), metrics, ..task });
            self.kept_tasks += 1;
        }
    }

    fn each_sum(&mut self, task: TaskInfo, change: impl Fn(&mut Sums)) {
        let stage = self.stages.get_mut(&task.stage).map(|stage| &mut stage.sums);
        let executor = self.executors.get_mut(&task.executor).map(|executor| &mut executor.sums);
        [Some(&mut self.sums), stage, executor].into_iter().flatten().for_each(change);
    }

    fn lose_executor(&mut self, at: Micros, id: u64, reason: &str, has_left: bool) {
        if !has_left {
            self.note_failure(at, format!("Executor {id}"), None, reason);
        }
        self.blocks.values_mut().for_each(|blocks| blocks.retain(|(_, holder), _| *holder != id));
        self.executors
            .entry(id)
            .and_modify(|executor| executor.end = Some(if has_left { "left" } else { "lost" }));
        let oldest =
            self.executors.iter().rev().filter(|(_, executor)| executor.end.is_some()).nth(KEPT_OTHERS);
        if let Some((&oldest, _)) = oldest {
            self.executors.remove(&oldest);
        }
    }

    fn note_failure(&mut self, at: Micros, what: String, stage: Option<u64>, message: &str) {
        push_bounded(&mut self.failures, Failure { at, what, stage, message: message.to_owned() });
    }

    fn drop_old_job(&mut self) {
        if self.jobs.len() <= KEPT_JOBS {
            return;
        }
        let Some((_, job)) = self.jobs.extract_if(.., |_, job| job.ending.is_some()).next() else { return };
        self.detailed.retain(|stage| !job.stages.contains(stage));
        for stage in job.stages.iter().filter_map(|id| self.stages.remove(id)) {
            self.kept_tasks -= stage.finished.len();
            if let Some(shuffle) =
                stage.info.writes.filter(|shuffle| self.writers.get(shuffle) == Some(&stage.info.stage))
            {
                self.writers.remove(&shuffle);
            }
        }
    }

    /// The word for something that has not ended.
    pub(crate) fn unfinished(&self) -> &'static str {
        if self.is_live { "running" } else { "unfinished" }
    }

    pub(crate) fn state(&self, ending: Option<&Ending>) -> &'static str {
        ending.map_or(self.unfinished(), |ending| if ending.error.is_some() { "failed" } else { "succeeded" })
    }
}

fn push_bounded<T>(latest: &mut VecDeque<T>, item: T) {
    latest.push_front(item);
    latest.truncate(KEPT_OTHERS);
}
