//! Opens the port for events, and bounds what its connections can take, whoever makes them.

use std::convert::Infallible;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use homeostat_cluster::WatchedSecret;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{MissedTickBehavior, interval, sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use super::receiver::Receiver;
use crate::context::HostContext;
use crate::server::listener;

const MAX_CONNECTIONS: usize = 128;
/// A connection carries one request, so this also bounds the work that senders without a token can cause.
const CONNECTION_EVERY: Duration = Duration::from_millis(2);
const CONNECTION_TIME: Duration = Duration::from_secs(10);
const MAX_HEAD: usize = 64 << 10;
const AFTER_ERROR: Duration = Duration::from_millis(100);

pub struct ReceiverConfig {
    pub listen: SocketAddr,
    /// In the host's namespace. Each key is the name of a plugin, and holds its tokens.
    pub secret: String,
    /// Where other replicas reach this one, if `listen` does not say.
    pub pod_ip: Option<IpAddr>,
}

pub struct Port {
    socket: TcpListener,
    secret: String,
    /// For other replicas.
    pub address: Option<SocketAddr>,
}

impl ReceiverConfig {
    pub async fn bind(self) -> anyhow::Result<Port> {
        let socket = listener::bind(self.listen).await.with_context(|| {
            format!("cannot take events at {}; choose another with --events-listen", self.listen)
        })?;
        let bound = socket.local_addr()?;
        tracing::info!("taking events at {bound}");
        let ip = self.pod_ip.or(Some(bound.ip()).filter(|ip| !ip.is_unspecified()));
        Ok(Port { socket, secret: self.secret, address: ip.map(|ip| SocketAddr::new(ip, bound.port())) })
    }
}

impl Port {
    /// Dropping the handle closes the port and its connections.
    pub(crate) fn start(self, host: &HostContext) -> anyhow::Result<AbortOnDropHandle<()>> {
        let receiver = Arc::new(Receiver::new(host).context("cannot make a client for other replicas")?);
        let secret = WatchedSecret::new(&host.cluster, &self.secret);
        Ok(AbortOnDropHandle::new(tokio::spawn(async move {
            tokio::join!(receiver.tokens.follow(secret), accept(self.socket, &receiver));
        })))
    }
}

async fn accept(socket: TcpListener, receiver: &Arc<Receiver>) {
    let (mut connections, mut pace) = (JoinSet::new(), interval(CONNECTION_EVERY));
    pace.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        // Those that have ended count until they are joined, which then takes no time.
        if connections.len() == MAX_CONNECTIONS {
            connections.join_next().await;
        }
        pace.tick().await;
        match socket.accept().await {
            Ok((stream, _)) => _ = connections.spawn(serve(stream, receiver.clone())),
            Err(error) => {
                tracing::warn!("cannot take a connection for events: {error}");
                sleep(AFTER_ERROR).await;
            }
        }
    }
}

async fn serve(stream: TcpStream, receiver: Arc<Receiver>) {
    let service = service_fn(|request| {
        let receiver = receiver.clone();
        async move { Ok::<_, Infallible>(receiver.respond(request).await) }
    });
    let mut http = http1::Builder::new();
    http.keep_alive(false).max_buf_size(MAX_HEAD);
    let _ = timeout(CONNECTION_TIME, http.serve_connection(TokioIo::new(stream), service)).await;
}
