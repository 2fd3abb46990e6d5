//! Runs tasks on a thread for each core, and keeps what they cache and shuffle.

mod adoption;
mod blocks;
mod grpc;
mod metrics;
pub mod panics;
mod remote;
mod runner;
mod service;
mod task;
mod totals;

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bytes::Bytes;
use firesteel_contract::conf::{Memory, keys};
use parking_lot::Mutex;

use crate::files::added::Catalog;
use crate::files::records::Frames;
use crate::ids::{BlockId, Epoch, ExecutorId, ShuffleId, StageId, TaskId};
use crate::lineage::Resource;
use crate::memory::{Pool, limit};
use crate::process::Process;
use crate::rpc::messages::{
    Command, ExecutorInfo, Fetch, FilePiece, Holders, Holdings, Located, Segment, SliceId, Standing, Update,
};
use crate::shared::Broadcasts;
use crate::storage::{Budget, Cache, MapOutputStore};
use crate::{Error, Result};
use metrics::Metrics;
use runner::{Assignment, Runner, Stage};

pub use remote::{Departure, serve};
pub use task::{Compute, TaskContext};
pub use totals::TaskTotals;

pub type Segments = Box<dyn Iterator<Item = Result<Segment>>>;

/// How an executor reaches the rest of the application. Task threads call it, and it may block them.
pub trait Transport: Send + Sync {
    fn report(&self, update: Update);

    fn locate(&self, shuffle: ShuffleId) -> Result<Located>;

    fn slice(&self, id: SliceId) -> Result<Bytes>;

    fn file(&self, piece: FilePiece) -> Result<Bytes>;

    /// The executors that have a cached partition.
    fn holders(&self, block: BlockId) -> Result<Holders>;

    /// Starts to fetch shuffle output from another executor.
    fn fetch(&self, peer: &ExecutorInfo, _: Fetch) -> Result<Segments> {
        Err(unreachable(peer))
    }

    /// Starts to fetch a cached partition from another executor.
    fn block(&self, peer: &ExecutorInfo, _: BlockId) -> Result<Frames> {
        Err(unreachable(peer))
    }
}

fn unreachable(peer: &ExecutorInfo) -> Error {
    Error::Peer(format!("executor {} cannot be reached from here", peer.id))
}

pub struct Executor {
    id: ExecutorId,
    process: Arc<Process>,
    pub transport: Box<dyn Transport>,
    cache: Cache,
    pool: Arc<Pool>,
    pub broadcasts: Broadcasts,
    pub map_outputs: Arc<MapOutputStore>,
    runner: Runner,
    metrics: Metrics,
    stages: Mutex<HashMap<StageId, Arc<Stage>>>,
    /// A flag for each running task, which is raised to kill it.
    kill_flags: Mutex<HashMap<TaskId, Arc<AtomicBool>>>,
    locations: Mutex<HashMap<ShuffleId, (Epoch, Holdings)>>,
    /// Held while the driver is asked. `locations` must not be, for a driver in this process locks that to release.
    locating: Mutex<()>,
    /// What a task must find in the folder of added files.
    files: Mutex<Catalog>,
    services: Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
}

impl Executor {
    pub fn start(
        info: &ExecutorInfo,
        memory: Memory,
        process: &Arc<Process>,
        transport: Box<dyn Transport>,
    ) -> Result<Arc<Self>> {
        let conf = &process.conf;
        let managed = limit::usable(memory.0).0 as f64 * conf.get(keys::MEMORY_FRACTION)?.0;
        let storage = managed * conf.get(keys::STORAGE_FRACTION)?.0;
        let budget = Budget::new(storage as u64);
        let pool = Pool::new((managed - storage) as usize, conf.get(keys::SPILL_THRESHOLD)?.0 as usize);
        let map_outputs = Arc::new(MapOutputStore::new(budget.clone(), process.scratch.clone()));
        let metrics =
            Metrics::register(&process.metrics, &budget, &pool, &map_outputs).map_err(Error::application)?;
        Ok(Arc::new(Self {
            id: info.id,
            process: process.clone(),
            transport,
            cache: Cache::new(
                budget,
                process.scratch.clone(),
                map_outputs.clone(),
                metrics.evictions.clone(),
            ),
            metrics,
            pool,
            broadcasts: Broadcasts::default(),
            map_outputs,
            runner: Runner::start(info.cores.max(1))?,
            stages: Mutex::default(),
            kill_flags: Mutex::default(),
            locations: Mutex::default(),
            locating: Mutex::default(),
            files: Mutex::default(),
            services: Mutex::default(),
        }))
    }

    /// Acts on one of the driver's commands, without waiting for any task.
    pub fn handle(self: &Arc<Self>, command: Command) {
        match command {
            Command::Prepare(id, plan) => drop(self.stages.lock().insert(id, Arc::new(Stage::new(plan)))),
            Command::Launch(spec) => {
                let killed = self.kill_flags.lock().entry(spec.id).or_default().clone();
                let stage = self.stages.lock().get(&spec.stage).cloned();
                self.runner.run(Assignment { executor: self.clone(), spec, stage, killed });
            }
            Command::Kill(task) => {
                self.kill_flags.lock().get(&task).iter().for_each(|flag| flag.store(true, Relaxed))
            }
            Command::Forget(stage) => drop(self.stages.lock().remove(&stage)),
            Command::Release(Resource::Cache(rdd)) => self.cache.remove(rdd),
            Command::Release(Resource::Shuffle(shuffle)) => {
                self.map_outputs.remove(shuffle);
                self.locations.lock().remove(&shuffle);
            }
            Command::Release(Resource::Slices(id)) => self.broadcasts.remove(id),
            Command::Copy { block, level, from } => self.clone().copy(block, level, from),
            Command::Adopt(handover, from) => self.clone().adopt(handover, from),
            // It shares the driver's files and stores.
            Command::Take(_) if !self.has_peers() => {}
            Command::Take(Standing::Files(files)) => *self.files.lock() = files,
            Command::Take(Standing::Stores(conf)) => drop(self.process.stores.configure(conf)),
            Command::Stop => self.kill_flags.lock().values().for_each(|flag| flag.store(true, Relaxed)),
        }
    }

    pub fn has_peers(&self) -> bool {
        self.id != ExecutorId::DRIVER
    }

    fn fetch_files(&self) -> Result<()> {
        let wanted = self.files.lock().clone();
        self.process.added.update(&wanted, |piece| self.transport.file(piece))
    }

    /// Where a shuffle's outputs are. The driver is asked once in each epoch.
    pub fn locate(&self, shuffle: ShuffleId, epoch: Epoch) -> Result<Holdings> {
        let known = || self.locations.lock().get(&shuffle).filter(|(asked, _)| *asked >= epoch).cloned();
        let _turn = known().is_none().then(|| self.locating.lock());
        if let Some((_, holdings)) = known() {
            return Ok(holdings);
        }
        let lost = || Error::Fetch { executor: None, cause: format!("part of shuffle {shuffle} was lost") };
        let holdings = self.transport.locate(shuffle)?.ok_or_else(lost)?;
        self.locations.lock().insert(shuffle, (epoch, holdings.clone()));
        Ok(holdings)
    }

    pub fn fetch(&self, holder: &ExecutorInfo, fetch: Fetch) -> Result<Segments> {
        if holder.id == self.id {
            return Ok(Box::new(self.map_outputs.read(&fetch)?));
        }
        self.transport.fetch(holder, fetch)
    }
}
