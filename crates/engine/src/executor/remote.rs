//! An executor in a process of its own: finds its driver, obeys it, and departs.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, iter};

use backon::{ExponentialBuilder, Retryable};
use firesteel_contract::conf::keys;
use firesteel_contract::launch;
use tokio::sync::mpsc;
use tokio::time::Instant;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::service::Routes;
use tonic::transport::Channel;

use super::Executor;
use super::grpc::{Grpc, failure};
use super::service::BlockService;
use crate::error::During;
use crate::ids::ExecutorId;
use crate::process::{Process, variable};
use crate::rpc::messages::{Command, ExecutorInfo, Update};
use crate::rpc::{self, BlocksServer, DriverClient, MAX_MESSAGE_BYTES, Network};
use crate::runtime::choose_cryptography;
use crate::{Error, Result, closure};

/// A connection made before the driver's Service is routed gets no answer, so a try must be short. The first are
/// shorter still, for the route usually comes within two seconds.
const FIRST_TRIES: (usize, Duration) = (40, Duration::from_millis(100));
const LATER_TRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY_PAUSE: Duration = Duration::from_millis(250);

/// Lets an executor that is told to stop hand over first.
#[derive(Default)]
pub struct Departure {
    asked: tokio::sync::Notify,
    /// Locked for as long as the driver may need this executor.
    serving: tokio::sync::Mutex<()>,
}

impl Departure {
    /// Returns at once in any other process.
    pub async fn prepare(&self) {
        self.asked.notify_one();
        drop(self.serving.lock().await);
    }
}

/// Runs tasks until the driver says stop, or is lost.
pub async fn serve(id: ExecutorId, process: &Arc<Process>) -> Result<()> {
    choose_cryptography();
    let (conf, network) = (&process.conf, process.network()?);
    let (listener, address) = process.listen(keys::BLOCK_MANAGER_PORT).await?;
    let info = ExecutorInfo {
        id,
        cores: conf.get(keys::EXECUTOR_CORES)?.get() as usize,
        node: variable(launch::NODE_VARIABLE)?,
        address: Some(address),
    };
    let (updates, outgoing) = mpsc::unbounded_channel();
    let _ = updates.send(Update::Hello { executor: info.clone(), fingerprint: closure::fingerprint()? });

    let mut driver =
        DriverClient::new(connect(process, &network).await?).max_decoding_message_size(MAX_MESSAGE_BYTES);
    let transport = Grpc::new(network.clone(), driver.clone(), updates.clone());
    let executor = Executor::start(&info, conf.get(keys::EXECUTOR_MEMORY)?, process, Box::new(transport))?;
    network.serve(listener, Routes::new(BlocksServer::new(BlockService(executor.clone()))))?;

    let attached = driver.attach(UnboundedReceiverStream::new(outgoing)).await;
    let mut commands = attached.map_err(failure("cannot register with the driver"))?.into_inner();
    tracing::info!("executor {id} is registered");
    let mut obey = pin!(async {
        loop {
            match commands.message().await.map_err(failure("lost the driver"))? {
                Some(Command::Stop) | None => return Ok(()),
                Some(command) => executor.handle(command),
            }
        }
    });
    let serving = process.departure.serving.lock().await;
    tokio::select! {
        ending = &mut obey => return ending,
        () = process.departure.asked.notified() => {}
    }
    tracing::info!("executor {id} is asked to stop, and hands over to its peers");
    let _ = updates.send(Update::Leaving(id));
    let _ = obey.await;
    // Whoever heard the signal ends the process.
    drop(serving);
    std::future::pending().await
}

/// Executors start at the same moment as their driver, which may wait long for a node or an image.
/// So this tries for as long as it takes; the launcher ends executors whose driver has ended.
async fn connect(process: &Process, network: &Network) -> Result<Channel> {
    let pauses = ExponentialBuilder::new()
        .with_min_delay(Duration::from_millis(1))
        .with_factor(1.25)
        .with_max_delay(LONGEST_RETRY_PAUSE)
        .without_max_times();
    let mut last_warning = Instant::now();
    let warn = |error: &Error, _| {
        if last_warning.elapsed() > Duration::from_secs(15) {
            tracing::warn!("still waiting for the driver: {error}");
            last_warning = Instant::now();
        }
    };
    let mut timeouts = iter::repeat_n(FIRST_TRIES.1, FIRST_TRIES.0);
    (|| try_connect(process, network, timeouts.next().unwrap_or(LATER_TRY))).retry(pauses).notify(warn).await
}

async fn try_connect(process: &Process, network: &Network, timeout: Duration) -> Result<Channel> {
    let address = match process.conf.get(keys::DRIVER_PORT)? {
        Some(port) if process.in_pod() => format!("{}:{port}", process.conf.get(keys::DRIVER_HOST)?),
        _ => {
            let path = process.launch_folder()?.join(launch::DRIVER_ADDRESS_FILE);
            fs::read_to_string(&path).on_path("read", &path)?
        }
    };
    let connected = network.endpoint(&address)?.connect_timeout(timeout).connect().await;
    connected.map_err(|error| Error::Peer(format!("cannot connect to {address}: {}", rpc::describe(&error))))
}
