//! An executor's calls to its driver and its peers.

use std::collections::HashMap;
use std::iter;
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::mpsc;
use tonic::transport::Channel;
use tonic::{Response, Status, Streaming};

use super::{Segments, Transport};
use crate::files::records::Frames;
use crate::ids::{BlockId, ExecutorId, ShuffleId};
use crate::rpc::messages::{ExecutorInfo, Fetch, FilePiece, Holders, Located, SliceId, Update};
use crate::rpc::{self, BlocksClient, DriverClient, MAX_MESSAGE_BYTES, Network};
use crate::runtime::{RUNTIME, block_on};
use crate::{Error, Result};

const PEER_CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub fn failure(what: &str) -> impl Fn(Status) -> Error {
    move |status| Error::Peer(format!("{what}: {}", rpc::describe_status(&status)))
}

pub struct Grpc {
    network: Network,
    driver: DriverClient<Channel>,
    updates: mpsc::UnboundedSender<Update>,
    peers: Mutex<HashMap<ExecutorId, BlocksClient<Channel>>>,
}

impl Grpc {
    pub fn new(
        network: Network,
        driver: DriverClient<Channel>,
        updates: mpsc::UnboundedSender<Update>,
    ) -> Self {
        Self { network, driver, updates, peers: Mutex::default() }
    }

    fn peer(&self, &ExecutorInfo { id, address, .. }: &ExecutorInfo) -> Result<BlocksClient<Channel>> {
        let mut peers = self.peers.lock();
        if let Some(client) = peers.get(&id) {
            return Ok(client.clone());
        }
        let _context = RUNTIME.enter();
        let channel = self
            .network
            .endpoint(&address.ok_or(Error::Stopped)?.to_string())?
            .initial_stream_window_size(self.network.fetch_window)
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
