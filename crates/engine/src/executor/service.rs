//! The block transfer service: an executor as its peers see it.

use std::sync::Arc;

use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status};

use super::{Executor, panics};
use crate::Error;
use crate::codec::Batch;
use crate::rpc::messages::{Fetch, Segment, Slice, SliceId};
use crate::rpc::{Blocks, blocking};

pub struct BlockService(pub Arc<Executor>);

type Stream<T> = ReceiverStream<Result<T, Status>>;

#[tonic::async_trait]
impl Blocks for BlockService {
    type FetchStream = Stream<Segment>;
    type BorrowStream = Stream<Slice>;

    async fn fetch(&self, request: Request<Fetch>) -> Result<Response<Stream<Segment>>, Status> {
        let encode =
            |segment: Segment| Ok(Segment { batch: Batch::Encoded(segment.batch.encoded()?), ..segment });
        Ok(stream(
            self.0.map_outputs.read(request.get_ref()).map_err(lost)?.map(move |segment| encode(segment?)),
        ))
    }

    async fn borrow(&self, request: Request<SliceId>) -> Result<Response<Stream<Slice>>, Status> {
        let executor = self.0.clone();
        let block = blocking(move || executor.cache.lend(request.into_inner())).await?;
        Ok(stream(block.ok_or_else(|| Status::not_found("the block is not here"))?.frames().map_err(lost)?))
    }
}

/// A thread is taken only to read. One that also waited for a slow peer would be kept from the others.
fn stream<T: Send + 'static>(
    mut items: impl Iterator<Item = crate::Result<T>> + Send + 'static,
) -> Response<Stream<T>> {
    let (sender, stream) = mpsc::channel(4);
    tokio::spawn(async move {
        loop {
            // Serialising a block runs the application's code. Its panic must not read as the end.
            let read = move || (panics::catch(|| items.next().transpose()).transpose(), items);
            let item;
            (item, items) = match blocking(read).await {
                Ok((Some(item), rest)) => (item, rest),
                Ok((None, _)) => return,
                Err(status) => return drop(sender.send(Err(status)).await),
            };
            if sender.send(item.map_err(lost)).await.is_err() {
                return;
            }
        }
    });
    Response::new(ReceiverStream::new(stream))
}

fn lost(error: Error) -> Status {
    Status::data_loss(error.to_string())
}
