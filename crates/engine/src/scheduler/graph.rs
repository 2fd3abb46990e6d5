//! Creates stages as they are needed, and removes them when they end or nothing needs them.

use std::sync::Arc;

use firesteel_telemetry::event::StageInfo;

use super::stage::{Output, Stage};
use super::{Action, Event, Job, Scheduler, Venue};
use crate::ids::{JobId, StageId};
use crate::lineage::{Cut, Shuffle};
use crate::rpc::messages::Command;

impl Scheduler {
    pub(super) fn submit(&mut self, job: Job) {
        self.emit(Event::JobStarted { job: job.id.0, name: job.name.into() });
        match Cut::new(&job.rdd, &job.work, job.venue == Venue::Executors) {
            Ok(_) if job.partitions.is_empty() => self.finish_job(job.id, Ok(())),
            Ok(cut) => {
                let output = Output::Job { id: job.id, result_bytes: 0, venue: job.venue };
                let stage = self.add_stage(Stage::new(job.name, job.id, output, cut, job.partitions));
                match job.venue {
                    Venue::Executors => self.require_input(stage),
                    Venue::Driver => self.run_on_driver(stage),
                }
            }
            Err(error) => self.finish_job(job.id, Err(error)),
        }
    }

    pub(super) fn cancel(&mut self, job: JobId) {
        let is_last = |stage: &Stage| matches!(stage.output, Output::Job { id, .. } if id == job);
        if let Some((&id, _)) = self.stages.iter().find(|(_, stage)| is_last(stage)) {
            self.fail_stage(id, "the job was cancelled");
        }
    }

    /// Makes `stage` runnable if its input is complete, and otherwise has it wait for stages that
    /// produce the rest, of which the same is then required.
    pub(super) fn require_input(&mut self, stage: StageId) {
        let mut unchecked = vec![stage];
        while let Some(child) = unchecked.pop() {
            let Some(stage) = self.stages.get(&child) else { continue };
            let incomplete = stage.cut.inputs.iter().filter(|input| !self.map_outputs.is_complete(input.id));
            let (incomplete, job): (Vec<_>, _) = (incomplete.cloned().collect(), stage.job);
            if incomplete.is_empty() {
                self.runnable.insert(child);
                continue;
            }
            self.runnable.remove(&child);
            for shuffle in incomplete {
                match self.writer_of(shuffle, job, &mut unchecked) {
                    Ok(parent) => self.link(parent, child),
                    Err(error) => {
                        self.fail_stage(child, &error);
                        break;
                    }
                }
            }
        }
    }

    fn writer_of(
        &mut self,
        shuffle: Arc<Shuffle>,
        job: JobId,
        created: &mut Vec<StageId>,
    ) -> Result<StageId, String> {
        if let Some(stage) = self.writers.get(&shuffle.id) {
            return Ok(*stage);
        }
        let (id, name) = (shuffle.id, shuffle.parent.name);
        let cut = Cut::new(&shuffle.parent, &shuffle.write, true)?;
        let missing = self.map_outputs.missing(id, shuffle.parent.partitions);
        let stage = self.add_stage(Stage::new(name, job, Output::Shuffle(shuffle), cut, missing));
        self.writers.insert(id, stage);
        created.push(stage);
        Ok(stage)
    }

    fn add_stage(&mut self, stage: Stage) -> StageId {
        let id = StageId(self.next_stage);
        self.next_stage += 1;
        self.emit(Event::StageAdded(Box::new(StageInfo {
            stage: id.0,
            job: stage.job.0,
            name: stage.name.into(),
            tasks: stage.unfinished,
            operators: stage.cut.operators(),
            reads: stage.cut.inputs.iter().map(|shuffle| shuffle.id.0).collect(),
            writes: if let Output::Shuffle(shuffle) = &stage.output { Some(shuffle.id.0) } else { None },
        })));
        self.stages.insert(id, stage);
        id
    }

    fn link(&mut self, parent: StageId, child: StageId) {
        if let [Some(producer), Some(consumer)] = self.stages.get_disjoint_mut([&parent, &child]) {
            producer.needed_by.insert(child);
            consumer.waiting_for.insert(parent);
        }
    }

    /// Ends a stage once all its tasks have succeeded and its replicas are made.
    pub(super) fn complete_if_done(&mut self, id: StageId) {
        if self.stages.get(&id).is_none_or(|stage| stage.unfinished + stage.copies > 0) {
            return;
        }
        let Some(stage) = self.remove_stage(id, true) else { return };
        if let Output::Job { id: job, .. } = stage.output {
            self.finish_job(job, Ok(()));
        }
        for child in stage.needed_by {
            let Some(waiter) = self.stages.get_mut(&child) else { continue };
            waiter.waiting_for.remove(&id);
            if waiter.waiting_for.is_empty() {
                self.require_input(child);
            }
        }
    }

    /// Fails a stage and every job that needs it.
    pub(super) fn fail_stage(&mut self, id: StageId, error: &str) {
        let mut doomed = vec![id];
        while let Some(id) = doomed.pop() {
            let Some(stage) = self.remove_stage(id, false) else { continue };
            if let Output::Job { id: job, .. } = stage.output {
                self.finish_job(job, Err(error.to_owned()));
            }
            doomed.extend(stage.needed_by);
        }
    }

    /// Removes a stage, and with it the ancestors that no other stage waits for.
    fn remove_stage(&mut self, id: StageId, succeeded: bool) -> Option<Stage> {
        let stage = self.retire(id, succeeded)?;
        let mut edges: Vec<_> = stage.waiting_for.iter().map(|parent| (*parent, id)).collect();
        while let Some((parent, child)) = edges.pop() {
            let Some(producer) = self.stages.get_mut(&parent) else { continue };
            producer.needed_by.remove(&child);
            if producer.needed_by.is_empty()
                && let Some(unneeded) = self.retire(parent, false)
            {
                edges.extend(unneeded.waiting_for.iter().map(|grandparent| (*grandparent, parent)));
            }
        }
        Some(stage)
    }

    /// Takes one stage off the books and stops its tasks. Their cores stay busy until they report.
    fn retire(&mut self, id: StageId, succeeded: bool) -> Option<Stage> {
        let stage = self.stages.remove(&id)?;
        self.runnable.remove(&id);
        if let Output::Shuffle(shuffle) = &stage.output {
            self.writers.remove(&shuffle.id);
        }
        let tasks = self.running.values().filter(|running| running.task.stage == id && !running.has_lost);
        self.actions
            .extend(tasks.map(|running| Action::Send(running.executor, Command::Kill(running.task.id))));
        self.actions
            .extend(stage.prepared.iter().map(|executor| Action::Send(*executor, Command::Forget(id))));
        self.emit(Event::StageEnded { stage: id.0, succeeded });
        Some(stage)
    }

    fn finish_job(&mut self, job: JobId, outcome: Result<(), String>) {
        self.emit(Event::JobEnded { job: job.0, error: outcome.clone().err() });
        self.actions.push(Action::Finish(job, outcome));
    }
}
