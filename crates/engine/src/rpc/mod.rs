//! gRPC between the processes of one attempt. Every connection, in both directions, is authenticated
//! with the attempt's certificate: a task names code to run, so whoever can send one can run code.

pub mod codec;
pub mod messages;

use std::error::Error as _;
use std::iter;
use std::time::Duration;

use firesteel_contract::conf::keys;
use firesteel_contract::{Conf, Credentials};
use tokio::net::TcpListener;
use tonic::service::Routes;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Identity, Server, ServerTlsConfig};

use crate::{Error, Result};

#[allow(clippy::all, clippy::unwrap_used)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/firesteel.Driver.rs"));
    include!(concat!(env!("OUT_DIR"), "/firesteel.Blocks.rs"));
}

pub use generated::blocks_client::BlocksClient;
pub use generated::blocks_server::{Blocks, BlocksServer};
pub use generated::driver_client::DriverClient;
pub use generated::driver_server::{Driver, DriverServer};

/// The most that one message may hold: a task's result, a slice or a record.
pub const MAX_MESSAGE_BYTES: usize = i32::MAX as usize;

/// How far a stream runs ahead of its reader.
const STREAM_WINDOW: u32 = 2 << 20;
/// A task fetches from all executors at once, and they share this much of a lead, down to the least for each.
const FETCH_WINDOWS: u32 = 64 << 20;
const LEAST_FETCH_WINDOW: u32 = 64 << 10;

/// Tasks share connections and leave streams unread while they read others. If those could fill a
/// connection's window, two tasks could wait for each other, so it is as large as HTTP/2 allows.
const CONNECTION_WINDOW: u32 = i32::MAX as u32;

/// Opens and accepts the attempt's connections.
#[derive(Clone)]
pub struct Network {
    authority: Certificate,
    identity: Identity,
    heartbeat: Duration,
    timeout: Duration,
    /// For a stream from another executor.
    pub fetch_window: u32,
}

impl Network {
    pub fn new(credentials: &Credentials, conf: &Conf) -> Result<Self> {
        Ok(Self {
            authority: Certificate::from_pem(&credentials.authority),
            identity: Identity::from_pem(&credentials.certificate, &credentials.key),
            heartbeat: conf.get(keys::HEARTBEAT_INTERVAL)?,
            timeout: conf.get(keys::NETWORK_TIMEOUT)?,
            fetch_window: (FETCH_WINDOWS / conf.planned_executors()?.get())
                .clamp(LEAST_FETCH_WINDOW, STREAM_WINDOW),
        })
    }

    /// The peer at `address`, which is a host and a port.
    pub fn endpoint(&self, address: &str) -> Result<Endpoint> {
        let tls = ClientTlsConfig::new()
            .ca_certificate(self.authority.clone())
            .identity(self.identity.clone())
            .domain_name(Credentials::PEER_NAME)
            .timeout(self.timeout);
        let endpoint = Endpoint::from_shared(format!("https://{address}"))
            .and_then(|endpoint| endpoint.tls_config(tls))
            .map_err(|error| Error::Peer(format!("cannot connect to {address}: {}", describe(&error))))?;
        Ok(endpoint
            .http2_keep_alive_interval(self.heartbeat)
            .keep_alive_timeout(self.timeout)
            .initial_stream_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW))
    }

    /// Serves `routes` in the background. Must be called on the runtime.
    pub fn serve(&self, listener: TcpListener, routes: Routes) -> Result<()> {
        let tls = ServerTlsConfig::new()
            .identity(self.identity.clone())
            .client_ca_root(self.authority.clone())
            .timeout(self.timeout);
        let server = Server::builder()
            .tls_config(tls)
            .map_err(|error| Error::Peer(format!("cannot use the certificate: {}", describe(&error))))?
            .http2_keepalive_interval(Some(self.heartbeat))
            .http2_keepalive_timeout(Some(self.timeout))
            .initial_stream_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .add_routes(routes);
        tokio::spawn(server.serve_with_incoming(TcpIncoming::from(listener).with_nodelay(Some(true))));
        Ok(())
    }
}

/// A transport error's own text says little; the system's, at the end of its chain, names the cause.
pub fn describe(error: &(dyn std::error::Error + 'static)) -> String {
    iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error).to_string()
}

/// Does the part of a call that may block. `block_in_place` would move the runtime's work from thread to thread, and an
/// allocator keeps memory for each.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, tonic::Status> {
    tokio::task::spawn_blocking(work).await.map_err(|error| tonic::Status::internal(error.to_string()))
}

/// The cause of a failed call.
pub fn describe_status(status: &tonic::Status) -> String {
    status.source().map_or_else(|| status.message().to_owned(), describe)
}

#[cfg(test)]
mod tests {
    use futures::stream::{self, Empty};
    use tonic::{Code, Request, Response, Status};

    use super::messages::{Fetch, Segment, Slice, SliceId};
    use super::*;
    use crate::ids::ShuffleId;

    struct NoBlocks;

    #[tonic::async_trait]
    impl Blocks for NoBlocks {
        type FetchStream = Empty<Result<Segment, Status>>;

        type BorrowStream = Empty<Result<Slice, Status>>;

        async fn borrow(&self, _: Request<SliceId>) -> Result<Response<Self::BorrowStream>, Status> {
            Ok(Response::new(stream::empty()))
        }

        async fn fetch(&self, _: Request<Fetch>) -> Result<Response<Self::FetchStream>, Status> {
            Ok(Response::new(stream::empty()))
        }
    }

    async fn call(endpoint: Endpoint) -> Result<(), Code> {
        let request = Fetch { shuffle: ShuffleId(0), maps: Vec::new(), reduces: 0..1, wants_records: true };
        BlocksClient::new(endpoint.connect_lazy())
            .fetch(request)
            .await
            .map(drop)
            .map_err(|status| status.code())
    }

    #[tokio::test]
    async fn only_a_peer_with_the_attempts_certificate_is_served() {
        let (ours, theirs) = (Credentials::generate().unwrap(), Credentials::generate().unwrap());
        let network = |credentials: &Credentials| Network::new(credentials, &Conf::default()).unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap().to_string();
        network(&ours).serve(listener, Routes::new(BlocksServer::new(NoBlocks))).unwrap();
        assert_eq!(call(network(&ours).endpoint(&address).unwrap()).await, Ok(()));

        let impostor = Credentials { authority: ours.authority.clone(), ..theirs.clone() };
        let distrustful = Credentials { authority: theirs.authority, ..ours.clone() };
        let anonymous = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(&ours.authority));
        let plain = |scheme| Endpoint::from_shared(format!("{scheme}://{address}")).unwrap();
        for (who, endpoint) in [
            ("another attempt's certificate", network(&impostor).endpoint(&address).unwrap()),
            ("a client that does not know the server", network(&distrustful).endpoint(&address).unwrap()),
            (
                "no certificate",
                plain("https").tls_config(anonymous.domain_name(Credentials::PEER_NAME)).unwrap(),
            ),
            ("no TLS", plain("http")),
        ] {
            assert!(call(endpoint).await.is_err(), "{who}");
        }
    }
}
