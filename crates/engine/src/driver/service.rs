//! The driver as executors in other processes see it.

use std::collections::HashSet;
use std::fs;

use firesteel_contract::conf::keys;
use firesteel_contract::launch;
use futures::StreamExt;
use futures::stream::BoxStream;
use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::service::Routes;
use tonic::{Request, Response, Status, Streaming};

use super::{Driver, Message};
use crate::error::During;
use crate::executor::Transport;
use crate::ids::ExecutorId;
use crate::process::Process;
use crate::rpc::messages::{Command, FilePiece, Holders, Locate, Located, Slice, SliceId, Update};
use crate::rpc::{self, DriverServer, MAX_MESSAGE_BYTES};
use crate::{Result, closure};

/// Accepts executors in the background.
pub async fn serve(driver: Driver, process: &Process) -> Result<()> {
    let (listener, address) = process.listen(keys::DRIVER_PORT).await?;
    if !process.in_pod() {
        let folder = process.launch_folder()?;
        let (draft, path) = (folder.join("draft"), folder.join(launch::DRIVER_ADDRESS_FILE));
        fs::write(&draft, address.to_string())
            .and_then(|()| fs::rename(draft, &path))
            .on_path("write", &path)?;
    }
    let service = Service { driver, fingerprint: closure::fingerprint()?, seen: Mutex::default() };
    let server = DriverServer::new(service).max_decoding_message_size(MAX_MESSAGE_BYTES);
    process.network()?.serve(listener, Routes::new(server))
}

struct Service {
    driver: Driver,
    fingerprint: u128,
    /// An id is never used twice, so what a lost executor held cannot be mistaken for another's.
    seen: Mutex<HashSet<ExecutorId>>,
}

#[tonic::async_trait]
impl rpc::Driver for Service {
    type AttachStream = BoxStream<'static, Result<Command, Status>>;

    async fn attach(
        &self,
        request: Request<Streaming<Update>>,
    ) -> Result<Response<Self::AttachStream>, Status> {
        let mut updates = request.into_inner();
        let Some(Update::Hello { executor, fingerprint }) = updates.message().await? else {
            return Err(Status::failed_precondition("an executor must introduce itself first"));
        };
        if fingerprint != self.fingerprint {
            return Err(Status::failed_precondition(
                "the driver runs a different executable; give both roles the same image, by a tag that does not move",
            ));
        }
        if !self.seen.lock().insert(executor.id) {
            return Err(Status::failed_precondition(format!(
                "executor {} has registered before",
                executor.id
            )));
        }
        let (outbox, commands) = mpsc::unbounded_channel();
        let driver = self.driver.clone();
        let id = executor.id;
        driver.attach(executor, Box::new(move |command| drop(outbox.send(command))));
        driver.count_connection(1);
        tokio::spawn(async move {
            let reason = loop {
                match updates.message().await {
                    Ok(Some(update)) => driver.report(update),
                    Ok(None) => break "its connection closed".to_owned(),
                    Err(status) => break rpc::describe_status(&status),
                }
            };
            driver.detach(id, reason);
            driver.count_connection(-1);
        });
        Ok(Response::new(UnboundedReceiverStream::new(commands).map(Ok).boxed()))
    }

    async fn locate(&self, request: Request<Locate>) -> Result<Response<Located>, Status> {
        respond(self.driver.ask(|reply| Message::Locate(request.into_inner(), reply)).await)
    }

    async fn holders(&self, request: Request<SliceId>) -> Result<Response<Holders>, Status> {
        respond(self.driver.ask(|reply| Message::Holders(request.into_inner(), reply)).await)
    }

    async fn file(&self, request: Request<FilePiece>) -> Result<Response<Slice>, Status> {
        let driver = self.driver.clone();
        respond(rpc::blocking(move || driver.file(request.into_inner())).await?)
    }

    async fn slice(&self, request: Request<SliceId>) -> Result<Response<Slice>, Status> {
        respond(self.driver.slice(request.into_inner()))
    }
}

fn respond<T>(answer: Result<T>) -> Result<Response<T>, Status> {
    answer.map(Response::new).map_err(|error| Status::not_found(error.to_string()))
}
