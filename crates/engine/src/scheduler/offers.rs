//! Gives free cores to the tasks of runnable stages, oldest stage first.
//!
//! A task waits for an executor near its input. Only when a stage has started no such task for the
//! locality wait may the others take its tasks.

use std::mem;
use std::ops::Bound::{Excluded, Unbounded};

use super::stage::Stage;
use super::{Action, Event, Running, Scheduler};
use crate::Place;
use crate::ids::{ExecutorId, StageId, TaskId};
use crate::rpc::messages::{Command, TaskSpec};

impl Scheduler {
    pub(super) fn offer_cores(&mut self) {
        let mut after = Unbounded;
        while !self.available.is_empty()
            && let Some(&id) = self.runnable.range((after, Unbounded)).next()
        {
            after = Excluded(id);
            let Some(stage) = self.stages.get(&id) else { continue };
            if stage.unplaced.is_empty() && stage.queue.is_empty() {
                continue;
            }
            if stage.cut.inputs.iter().all(|input| self.map_outputs.is_complete(input.id)) {
                self.place_tasks(id);
                self.launch_tasks(id);
            } else {
                // Stages made for the lost input have later ids, so this loop still reaches them.
                self.require_input(id);
            }
        }
    }

    /// Such a stage is never runnable, so no other executor is offered its tasks.
    pub(super) fn run_on_driver(&mut self, id: StageId) {
        let unplaced = self.stages.get_mut(&id).map(|stage| mem::take(&mut stage.unplaced));
        unplaced
            .into_iter()
            .flatten()
            .for_each(|partition| _ = self.launch(id, partition, ExecutorId::DRIVER, None));
    }

    fn place_tasks(&mut self, id: StageId) {
        let Some(stage) = self.stages.get_mut(&id).filter(|stage| !stage.unplaced.is_empty()) else { return };
        if stage.queue.is_empty() {
            stage.patient_until = self.now + self.policy.locality_wait;
        }
        let (unplaced, mut queue) = (mem::take(&mut stage.unplaced), mem::take(&mut stage.queue));
        for partition in unplaced {
            let mut near = self.preferred(&self.stages[&id], partition);
            near.retain(|executor| !self.leavers.contains_key(executor));
            queue.push(partition, &near);
        }
        self.stages.entry(id).and_modify(|stage| stage.queue = queue);
    }

    fn preferred(&self, stage: &Stage, partition: usize) -> Vec<ExecutorId> {
        if let Some(&(_, culprit)) = stage.task_failures.get(&partition) {
            // The fault may be the executor's, such as a full disk.
            return self.workers_after(culprit).take(1).collect();
        }
        let mut cached = stage.cut.useful_blocks(partition).map(|block| self.blocks.holders(block));
        if let Some(holders) = cached.find(|holders| !holders.is_empty()) {
            return holders.to_vec();
        }
        let at = |place: &Place| -> Vec<_> {
            match place {
                Place::Executor(id) => {
                    self.executors.get(&ExecutorId(*id)).map(|found| found.info.id).into_iter().collect()
                }
                Place::Host(host) => self.hosts.get(host).into_iter().flatten().copied().collect(),
            }
        };
        stage.cut.places(partition).flat_map(at).collect()
    }

    /// The other executors that take tasks, going round from `first`.
    pub(super) fn workers_after(&self, first: ExecutorId) -> impl Iterator<Item = ExecutorId> {
        let others = self.executors.range((Excluded(first), Unbounded)).chain(self.executors.range(..first));
        others.filter(|(_, executor)| self.takes_tasks(executor)).map(|(id, _)| *id)
    }

    pub(super) fn takes_tasks(&self, executor: &super::Executor) -> bool {
        executor.info.cores > 0 && !self.leavers.contains_key(&executor.info.id)
    }

    /// Hands out one task to each executor in turn, so that a small stage spreads over all of them.
    fn launch_tasks(&mut self, id: StageId) {
        for is_near in [true, false] {
            let mut takers: Vec<_> = self.available.iter().copied().collect();
            while !takers.is_empty() {
                takers
                    .retain(|on| self.launch_next(id, *on, is_near).is_some() && self.available.contains(on));
            }
        }
        if let Some(stage) =
            self.stages.get(&id).filter(|stage| !stage.queue.is_empty() && !self.available.is_empty())
        {
            self.wake_by(stage.patient_until);
        }
    }

    fn launch_next(&mut self, id: StageId, on: ExecutorId, is_near: bool) -> Option<TaskId> {
        let stage = self.stages.get_mut(&id)?;
        let partition = if is_near {
            stage
                .queue
                .pop_near(on)
                .inspect(|_| stage.patient_until = self.now + self.policy.locality_wait)?
        } else {
            stage.queue.pop_other(self.now >= stage.patient_until)?
        };
        self.launch(id, partition, on, None)
    }

    /// Starts a task, which may be the `twin` of one that is running.
    pub(super) fn launch(
        &mut self,
        id: StageId,
        partition: usize,
        on: ExecutorId,
        twin: Option<TaskId>,
    ) -> Option<TaskId> {
        let (stage, executor) = (self.stages.get_mut(&id)?, self.executors.get_mut(&on)?);
        if stage.prepared.insert(on) {
            self.actions.push(Action::Send(on, Command::Prepare(id, stage.cut.plan.clone())));
        }
        executor.busy_cores += 1;
        if executor.busy_cores >= executor.info.cores {
            self.available.remove(&on);
        }
        let task = TaskSpec {
            id: TaskId(self.next_task),
            stage: id,
            partition,
            attempt: stage.task_failures.get(&partition).map_or(0, |(count, _)| *count),
            epoch: self.map_outputs.epoch(),
        };
        self.next_task += 1;
        let running = Running { task, executor: on, started: self.now, twin, has_lost: false };
        self.running.insert(task.id, running);
        self.actions.push(Action::Send(on, Command::Launch(task)));
        self.emit(Event::TaskStarted { task: running.info(), is_speculative: twin.is_some() });
        Some(task.id)
    }
}
