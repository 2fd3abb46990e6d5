//! An executor in a process of its own: finds its driver, obeys it, and talks to it and its peers over gRPC.

use std::collections::HashMap;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, iter};

use bytes::Bytes;
use firesteel_contract::conf::keys;
use firesteel_contract::launch;
use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::service::Routes;
use tonic::transport::Channel;
use tonic::{Response, Status, Streaming};

use super::service::BlockService;
use super::{Executor, Segments, Transport};
use crate::error::During;
use crate::files::records::Frames;
use crate::ids::{BlockId, ExecutorId, ShuffleId};
use crate::process::{Process, variable};
use crate::rpc::messages::{Command, ExecutorInfo, Fetch, FilePiece, Holders, Located, SliceId, Update};
use crate::rpc::{self, BlocksClient, BlocksServer, DriverClient, MAX_MESSAGE_BYTES, Network};
use crate::runtime::{RUNTIME, block_on};
use crate::{Error, Result, closure};

/// A connection made before the driver's Service is routed gets no answer, so a try must be short.
const DRIVER_CONNECT_TIMEOUT: Duration = Duration::from_secs(1);
const LONGEST_RETRY_PAUSE: Duration = Duration::from_millis(250);
const PEER_CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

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
        DriverClient::new(connect(process, &network).await).max_decoding_message_size(MAX_MESSAGE_BYTES);
    let transport = Grpc {
        network: network.clone(),
        driver: driver.clone(),
        updates: updates.clone(),
        peers: Mutex::default(),
    };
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
async fn connect(process: &Process, network: &Network) -> Channel {
    let (mut pause, mut last_warning) = (Duration::from_millis(1), Instant::now());
    loop {
        match try_connect(process, network).await {
            Ok(channel) => return channel,
            Err(error) if last_warning.elapsed() > Duration::from_secs(15) => {
                tracing::warn!("still waiting for the driver: {error}");
                last_warning = Instant::now();
            }
            Err(_) => {}
        }
        sleep(pause).await;
        pause = LONGEST_RETRY_PAUSE.min(pause * 3 / 2);
    }
}

async fn try_connect(process: &Process, network: &Network) -> Result<Channel> {
    let address = match process.conf.get(keys::DRIVER_PORT)? {
        Some(port) if process.in_pod() => format!("{}:{port}", process.conf.get(keys::DRIVER_HOST)?),
        _ => {
            let path = process.launch_folder()?.join(launch::DRIVER_ADDRESS_FILE);
            fs::read_to_string(&path).on_path("read", &path)?
        }
    };
    let connected = network.endpoint(&address)?.connect_timeout(DRIVER_CONNECT_TIMEOUT).connect().await;
    connected.map_err(|error| Error::Peer(format!("cannot connect to {address}: {}", rpc::describe(&error))))
}

fn failure(what: &str) -> impl Fn(Status) -> Error {
    move |status| Error::Peer(format!("{what}: {}", rpc::describe_status(&status)))
}

struct Grpc {
    network: Network,
    driver: DriverClient<Channel>,
    updates: mpsc::UnboundedSender<Update>,
    peers: Mutex<HashMap<ExecutorId, BlocksClient<Channel>>>,
}

impl Grpc {
    fn peer(&self, &ExecutorInfo { id, address, .. }: &ExecutorInfo) -> Result<BlocksClient<Channel>> {
        let mut peers = self.peers.lock();
        if let Some(client) = peers.get(&id) {
            return Ok(client.clone());
        }
        let _context = RUNTIME.enter();
        let channel = self
            .network
            .endpoint(&address.ok_or(Error::Stopped)?.to_string())?
            .connect_timeout(PEER_CONNECT_TIMEOUT)
            .connect_lazy();
        Ok(peers
            .entry(id)
            .or_insert(BlocksClient::new(channel).max_decoding_message_size(MAX_MESSAGE_BYTES))
            .clone())
    }
}

impl Transport for Grpc {
    fn report(&self, update: Update) {
        let _ = self.updates.send(update);
    }

    fn locate(&self, shuffle: ShuffleId) -> Result<Located> {
        let reply = block_on(self.driver.clone().locate(shuffle));
        Ok(reply.map_err(failure("cannot ask the driver for shuffle locations"))?.into_inner())
    }

    fn file(&self, piece: FilePiece) -> Result<Bytes> {
        let reply = block_on(self.driver.clone().file(piece));
        Ok(reply.map_err(failure("cannot fetch a file from the driver"))?.into_inner())
    }

    fn slice(&self, id: SliceId) -> Result<Bytes> {
        let reply = block_on(self.driver.clone().slice(id));
        Ok(reply.map_err(failure("cannot fetch a partition from the driver"))?.into_inner())
    }

    fn holders(&self, block: BlockId) -> Result<Holders> {
        let reply = block_on(self.driver.clone().holders(block));
        Ok(reply.map_err(failure("cannot ask the driver for a cached partition"))?.into_inner())
    }

    fn fetch(&self, peer: &ExecutorInfo, fetch: Fetch) -> Result<Segments> {
        let mut client = self.peer(peer)?;
        Ok(Box::new(receive(async move { client.fetch(fetch).await })))
    }

    fn block(&self, peer: &ExecutorInfo, block: BlockId) -> Result<Frames> {
        let mut client = self.peer(peer)?;
        Ok(Box::new(receive(async move { client.borrow(block).await })))
    }
}

/// Starts a call, and runs a few messages ahead of its reader.
fn receive<T: Send + 'static>(
    call: impl Future<Output = Result<Response<Streaming<T>>, Status>> + Send + 'static,
) -> impl Iterator<Item = Result<T>> + Send {
    let (sender, mut messages) = mpsc::channel(4);
    RUNTIME.spawn(async move {
        let transfer = async {
            let mut stream = call.await?.into_inner();
            while let Some(message) = stream.message().await?
                && sender.send(Ok(Some(message))).await.is_ok()
            {}
            Ok(None)
        };
        let _ = sender.send(transfer.await.map_err(failure("the transfer failed"))).await;
    });
    // The end is a message of its own, so a transfer that is cut off never reads as complete.
    iter::from_fn(move || messages.blocking_recv().unwrap_or(Err(Error::Stopped)).transpose()).fuse()
}
