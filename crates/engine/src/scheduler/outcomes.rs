//! What follows from a task's end or an executor's loss.

use firesteel_contract::ByteSize;
use firesteel_contract::conf::keys;

use super::stage::{Output, Stage};
use super::{Action, Event, Running, Scheduler, Venue};
use crate::ids::ExecutorId;
use crate::rpc::messages::{Command, TaskEnd, TaskFailure, TaskMetrics, TaskSpec, TaskSuccess, summarize};

impl Scheduler {
    pub(super) fn task_ended(&mut self, end: TaskEnd) {
        // A task that is not running belongs to an executor that has been given up.
        let Some(running @ Running { task, executor, started, twin, has_lost }) =
            self.running.remove(&end.task)
        else {
            return;
        };
        if let Some(holder) = self.executors.get_mut(&executor) {
            (holder.busy_cores, holder.last_used) = (holder.busy_cores - 1, self.now);
            let has_room = holder.busy_cores < holder.info.cores && !self.leavers.contains_key(&executor);
            self.available.extend(has_room.then_some(executor));
        }
        self.note_new_holding(executor);
        let outcome = if has_lost { Err(TaskFailure::Killed) } else { end.outcome };
        self.emit(Event::TaskEnded {
            task: running.info(),
            outcome: summarize(&outcome),
            metrics: end.metrics,
        });
        self.note_blocks(task.stage, executor, end.blocks);
        let Some(stage) = self.stages.get_mut(&task.stage).filter(|_| !has_lost) else { return };
        match (twin.and_then(|twin| self.running.get_mut(&twin)), outcome.is_ok()) {
            (Some(twin), true) => {
                twin.has_lost = true;
                self.actions.push(Action::Send(twin.executor, Command::Kill(twin.task.id)));
            }
            (None, false) => stage.unplaced.push(task.partition),
            (Some(_), false) | (None, true) => {}
        }
        match outcome {
            Ok(success) => {
                stage.durations.push(self.now - started);
                self.task_succeeded(task, executor, success);
            }
            Err(TaskFailure::Error(cause)) => self.task_failed(task, executor, &cause),
            Err(TaskFailure::Fetch { executor: Some(source), cause }) => {
                self.fetch_failed(task, source, &cause)
            }
            Err(TaskFailure::Fetch { executor: None, .. } | TaskFailure::Killed) => {}
        }
        if let Some(Stage { output: Output::Job { venue: Venue::Driver, .. }, .. }) =
            self.stages.get(&task.stage)
        {
            self.run_on_driver(task.stage);
        }
    }

    fn task_succeeded(
        &mut self,
        task: TaskSpec,
        executor: ExecutorId,
        TaskSuccess { result, additions }: TaskSuccess,
    ) {
        let Some(stage) = self.stages.get_mut(&task.stage) else { return };
        let additions = additions.into_iter().map(Action::Accumulate);
        match &mut stage.output {
            Output::Shuffle(shuffle) => {
                if self.map_outputs.add(shuffle.id, task.partition, executor) {
                    self.actions.extend(additions);
                }
            }
            Output::Job { id, result_bytes, .. } => {
                *result_bytes += result.len() as u64;
                if *result_bytes > self.policy.result_bytes {
                    let (key, limit) = (keys::MAX_RESULT_SIZE.name, ByteSize(self.policy.result_bytes));
                    let error = format!("the results of {} exceed {key} ({limit})", stage.name);
                    return self.fail_stage(task.stage, &error);
                }
                self.actions.extend(additions);
                self.actions.push(Action::Deliver { job: *id, partition: task.partition, result });
            }
        }
        stage.fetch_failures.clear();
        stage.unfinished -= 1;
        self.complete_if_done(task.stage);
    }

    fn task_failed(&mut self, task: TaskSpec, executor: ExecutorId, cause: &str) {
        let Some(stage) = self.stages.get_mut(&task.stage) else { return };
        let failures = stage.task_failures.get(&task.partition).map_or(1, |(count, _)| count + 1);
        stage.task_failures.insert(task.partition, (failures, executor));
        if failures >= self.policy.task_failures {
            let times = if failures == 1 { String::new() } else { format!(" {failures} times, last") };
            let error = format!(
                "task {} of stage {} ({}) failed{times} on executor {executor}: {cause}",
                task.partition, task.stage, stage.name
            );
            self.fail_stage(task.stage, &error);
        }
    }

    fn fetch_failed(&mut self, task: TaskSpec, source: ExecutorId, cause: &str) {
        if self.map_outputs.is_old_news(source, task.epoch) {
            return;
        }
        self.discard_outputs(source);
        self.blocks.discard(source);
        let Some(stage) = self.stages.get_mut(&task.stage) else { return };
        stage.fetch_failures.insert(task.epoch);
        let attempts = stage.fetch_failures.len();
        if attempts >= self.policy.stage_attempts as usize {
            let error = format!(
                "stage {} ({}) could not fetch its input in {attempts} attempts, last from executor {source}: {cause}",
                task.stage, stage.name
            );
            self.fail_stage(task.stage, &error);
        }
    }

    /// Takes an executor out of all that tasks are placed by.
    pub(super) fn withhold(&mut self, executor: ExecutorId) {
        self.available.remove(&executor);
        for host in self.executors[&executor].info.hosts() {
            if self.hosts.get_mut(&host).is_some_and(|there| there.remove(&executor) && there.is_empty()) {
                self.hosts.remove(&host);
            }
        }
        self.stages.values_mut().for_each(|stage| stage.unplaced.extend(stage.queue.withdraw()));
    }

    /// With no `loss`, it has left in good order. A loss is not the fault of its tasks, so it does not count against them.
    pub(super) fn remove_executor(&mut self, executor: ExecutorId, loss: Option<String>) {
        if !self.executors.contains_key(&executor) {
            return;
        }
        self.withhold(executor);
        self.executors.remove(&executor);
        self.lost.extend(loss.is_some().then_some((executor, self.now)));
        self.lost.drain(..self.lost.len().saturating_sub(super::demand::MOST_NAMED));
        let (has_left, reason) =
            (loss.is_none(), loss.unwrap_or("it was stopped, and has handed over".into()));
        self.emit(Event::ExecutorLost { executor: executor.0, reason, has_left });
        self.redirect_handovers(executor);
        self.discard_outputs(executor);
        self.replace_copies(executor);
        let orphans = self
            .running
            .values()
            .filter(|running| running.executor == executor)
            .map(|running| running.task.id);
        for task in orphans.collect::<Vec<_>>() {
            let outcome = Err(TaskFailure::Killed);
            self.task_ended(TaskEnd { task, outcome, metrics: TaskMetrics::default(), blocks: Vec::new() });
        }
    }

    /// A shuffle that is being written takes its lost maps back. A finished one is repaired only
    /// when a stage next needs it.
    fn discard_outputs(&mut self, executor: ExecutorId) {
        for (shuffle, map) in self.map_outputs.discard(executor) {
            if let Some(&id) = self.writers.get(&shuffle)
                && let Some(stage) = self.stages.get_mut(&id)
            {
                stage.unplaced.push(map);
                stage.unfinished += 1;
                self.emit(Event::OutputLost { stage: id.0 });
            }
        }
    }
}
