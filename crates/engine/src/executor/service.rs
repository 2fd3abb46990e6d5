//! The block transfer service: an executor as its peers see it.

use std::sync::Arc;

use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status};

use super::Executor;
use crate::Error;
use crate::rpc::Blocks;
use crate::rpc::messages::{Fetch, Segment};

pub struct BlockService(pub Arc<Executor>);

#[tonic::async_trait]
impl Blocks for BlockService {
    type FetchStream = ReceiverStream<Result<Segment, Status>>;

    async fn fetch(&self, request: Request<Fetch>) -> Result<Response<Self::FetchStream>, Status> {
        let lost = |error: Error| Status::data_loss(error.to_string());
        let mut segments = self.0.map_outputs.read(request.get_ref()).map_err(lost)?;
        let (sender, stream) = mpsc::channel(4);
        // A thread is taken only to read. One that also waited for a slow peer would be kept from the others.
        tokio::spawn(async move {
            while let Some(segment) = tokio::task::block_in_place(|| segments.next()) {
                if sender.send(segment.map_err(lost)).await.is_err() {
                    break;
                }
            }
        });
        Ok(Response::new(ReceiverStream::new(stream)))
    }
}
