use std::collections::HashMap;
use std::mem::{self, Discriminant};
use std::sync::mpsc::RecvTimeoutError;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use bytes::Bytes;
use firesteel_contract::conf::keys;
use firesteel_contract::{Conf, Master};
use tokio::sync::oneshot;

use super::log::Log;
use crate::Result;
use crate::error::During;
use crate::ids::{BlockId, ExecutorId, JobId, ShuffleId};
use crate::monitor::Monitor;
use crate::process::Process;
use crate::rpc::messages::{Command, ExecutorInfo, Holders, Located, Standing};
use crate::scheduler::{Action, Elasticity, Input, Job, Policy, Scheduler, Speculation};
use crate::shared::Inbox;
use firesteel_telemetry::event::Event;

/// Passes a command to one executor without waiting for it.
pub type Outbox = Box<dyn Fn(Command) + Send>;

pub enum Message {
    Submit(Job, mpsc::Sender<Progress>),
    Cancel(JobId),
    Attach(ExecutorInfo, Outbox),
    Detach(ExecutorId, String),
    Announce(Standing),
    Input(Input),
    Locate(ShuffleId, oneshot::Sender<Located>),
    Holders(BlockId, oneshot::Sender<Holders>),
    Demand(oneshot::Sender<firesteel_contract::Demand>),
    Emit(Event),
    /// The sender is dropped once the loop has ended.
    Stop(mpsc::Sender<()>),
}

pub enum Progress {
    Result(usize, Bytes),
    Finished(Result<(), String>),
}

struct EventLoop {
    scheduler: Scheduler,
    jobs: HashMap<JobId, mpsc::Sender<Progress>>,
    outboxes: HashMap<ExecutorId, Outbox>,
    standing: HashMap<Discriminant<Standing>, Standing>,
    accumulators: Arc<Inbox>,
    log: Log,
    monitor: Option<Arc<Monitor>>,
}

pub fn spawn(process: &Process, accumulators: Arc<Inbox>) -> Result<mpsc::Sender<Message>> {
    let event_loop = EventLoop {
        scheduler: Scheduler::new(policy(&process.conf)?),
        jobs: HashMap::new(),
        outboxes: HashMap::new(),
        standing: HashMap::new(),
        accumulators,
        log: Log::default(),
        monitor: process.monitor.get().cloned(),
    };
    let (sender, inbox) = mpsc::channel();
    let thread = thread::Builder::new().name("scheduler".into());
    thread.spawn(move || event_loop.run(&inbox)).trying_to("start the scheduler")?;
    Ok(sender)
}

fn policy(conf: &Conf) -> Result<Policy> {
    let is_local = matches!(conf.get(keys::MASTER)?, Master::Local { .. });
    let speculation = Speculation {
        quantile: conf.get(keys::SPECULATION_QUANTILE)?.0,
        multiplier: conf.get(keys::SPECULATION_MULTIPLIER)?,
        least_runtime: conf.get(keys::SPECULATION_LEAST_RUNTIME)?,
    };
    Ok(Policy {
        task_failures: conf.get(keys::TASK_MAX_FAILURES)?.map_or(if is_local { 1 } else { 4 }, u32::from),
        stage_attempts: conf.get(keys::STAGE_MAX_ATTEMPTS)?.get(),
        result_bytes: Some(conf.get(keys::MAX_RESULT_SIZE)?.0).filter(|limit| *limit > 0).unwrap_or(u64::MAX),
        locality_wait: conf.get(keys::LOCALITY_WAIT)?,
        speculation: conf.get(keys::SPECULATION)?.then_some(speculation),
        elasticity: Elasticity {
            cores: conf.get(keys::EXECUTOR_CORES)?.get() as usize,
            initial: conf.initial_executors()? as usize,
            backlog: conf.get(keys::BACKLOG_TIMEOUT)?,
            idle: conf.get(keys::IDLE_TIMEOUT)?,
            idle_with_cache: conf.get(keys::CACHED_IDLE_TIMEOUT)?,
        },
    })
}

impl EventLoop {
    fn run(mut self, inbox: &mpsc::Receiver<Message>) {
        let start = Instant::now();
        loop {
            let patience =
                self.scheduler.alarm().map_or(Duration::MAX, |alarm| alarm.saturating_sub(start.elapsed()));
            let message = match inbox.recv_timeout(patience) {
                Ok(message) => message,
                Err(RecvTimeoutError::Timeout) => Message::Input(Input::Alarm),
                Err(RecvTimeoutError::Disconnected) => break,
            };
            let input = match message {
                Message::Submit(job, progress) => {
                    self.jobs.insert(job.id, progress);
                    Input::Submit(job)
                }
                Message::Cancel(job) => {
                    self.jobs.remove(&job);
                    Input::Cancel(job)
                }
                Message::Attach(executor, outbox) => {
                    self.standing.values().for_each(|standing| outbox(Command::Take(standing.clone())));
                    self.outboxes.insert(executor.id, outbox);
                    Input::ExecutorAdded(executor)
                }
                Message::Detach(executor, reason) => {
                    self.outboxes.remove(&executor);
                    Input::ExecutorLost(executor, reason)
                }
                Message::Announce(standing) => {
                    self.outboxes.values().for_each(|outbox| outbox(Command::Take(standing.clone())));
                    self.standing.insert(mem::discriminant(&standing), standing);
                    continue;
                }
                Message::Input(input) => input,
                Message::Locate(shuffle, reply) => {
                    let _ = reply.send(self.scheduler.locate(shuffle));
                    continue;
                }
                Message::Holders(block, reply) => {
                    let _ = reply.send(self.scheduler.holders(block));
                    continue;
                }
                Message::Demand(reply) => {
                    let _ = reply.send(self.scheduler.demand(start.elapsed()));
                    continue;
                }
                Message::Emit(event) => {
                    self.perform(Action::Emit(event));
                    continue;
                }
                Message::Stop(_alive) => break,
            };
            self.scheduler.handle(start.elapsed(), input).into_iter().for_each(|action| self.perform(action));
        }
        self.outboxes.values().for_each(|outbox| outbox(Command::Stop));
    }

    fn perform(&mut self, action: Action) {
        match action {
            Action::Send(executor, command) => {
                if let Some(outbox) = self.outboxes.get(&executor) {
                    outbox(command);
                }
            }
            Action::Deliver { job, partition, result } => {
                if let Some(progress) = self.jobs.get(&job) {
                    let _ = progress.send(Progress::Result(partition, result));
                }
            }
            Action::Accumulate(addition) => self.accumulators.deliver(addition),
            Action::Finish(job, outcome) => {
                if let Some(progress) = self.jobs.remove(&job) {
                    let _ = progress.send(Progress::Finished(outcome));
                }
            }
            Action::Emit(event) => {
                self.log.observe(&event, || self.monitor.iter().for_each(|monitor| monitor.hide_bar()));
                if let Some(monitor) = &self.monitor {
                    monitor.record(event);
                }
            }
        }
    }
}
