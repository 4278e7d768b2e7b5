//! Opens a connection. A name is resolved once, and only an address that has passed the check is dialled.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use bytes::Bytes;
use homeostat_core::model::contract::HostError;
use homeostat_core::plugin::endpoint::{Permit, Route, ServiceName};
use http::header::{HOST, PROXY_AUTHORIZATION};
use http_body_util::Empty;
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio_util::task::AbortOnDropHandle;
use url::Host;

use super::connection::{Connection, Peer};
use super::context::{RequestContext, SIMULATED, invalid, unavailable};
use super::secrets::Secret;
use super::shared::EgressPolicy;
use super::{own, tls};

/// How long one address may take while there are others to try.
const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(2);

/// With TLS where the request begins it.
pub async fn connect(
    context: &RequestContext<'_>,
    permit: &Permit<'_>,
) -> Result<(Connection, Peer), HostError> {
    let peers = peers(context, permit).await?;
    let client = tls::Client::new(context, permit).await?;
    open(context, permit, &peers, client).await
}

/// For a connection that another request has opened, perhaps under another entry of the manifest.
pub async fn check(context: &RequestContext<'_>, permit: &Permit<'_>, peer: &Peer) -> Result<(), HostError> {
    let is_allowed = match peer {
        Peer::Direct(address) => {
            permit.admits(address.ip()) || own::has_address(context, permit, address.ip()).await?
        }
        Peer::Tunnel { to, .. } => {
            permit.allows_name() || to.parse().is_ok_and(|to: SocketAddr| permit.admits(to.ip()))
        }
    };
    let refusal =
        || permit.target.denied("the entry that allows its `tls` does not allow the connection's address");
    is_allowed.then_some(()).ok_or_else(refusal)
}

/// The ways that the request may take. There is at least one.
pub async fn peers(context: &RequestContext<'_>, permit: &Permit<'_>) -> Result<Vec<Peer>, HostError> {
    let (host, port) = permit.target.host_and_port().ok_or_else(|| invalid(permit, "it has no address"))?;
    if context.shared.policy == EgressPolicy::ExternalOnly && is_in_cluster(context, permit, host).await? {
        return Err(unavailable(permit, SIMULATED));
    }
    let direct = |address| Peer::Direct(SocketAddr::new(address, port));
    let proxy = context.route(permit).and_then(Route::proxy);
    let allowed = match permit.target.address() {
        Some(address) if permit.admits(address) => vec![address],
        Some(address) if own::has_address(context, permit, address).await? => {
            return Ok(vec![direct(address)]);
        }
        Some(_) => return Err(permit.target.denied(own::NOT_OWN)),
        None => match own::resolve(context, permit, host).await? {
            Some(address) => return Ok(vec![direct(address)]),
            None => look_up(permit, host, port, proxy.is_some()).await?,
        },
    };
    Ok(match proxy {
        None => allowed.into_iter().map(direct).collect(),
        Some(proxy) if permit.allows_name() => vec![Peer::Tunnel { proxy, to: format!("{host}:{port}") }],
        Some(proxy) => {
            let through = |address| Peer::Tunnel {
                proxy: proxy.clone(),
                to: SocketAddr::new(address, port).to_string(),
            };
            allowed.into_iter().map(through).collect()
        }
    })
}

async fn is_in_cluster(
    context: &RequestContext<'_>,
    permit: &Permit<'_>,
    host: &Host,
) -> Result<bool, HostError> {
    match permit.target.address() {
        Some(address) => own::has_address(context, permit, address).await,
        None => Ok(ServiceName::of(host).is_some()),
    }
}

/// Empty only for a name that is left to the proxy to resolve.
async fn look_up(
    permit: &Permit<'_>,
    host: &Host,
    port: u16,
    has_proxy: bool,
) -> Result<Vec<IpAddr>, HostError> {
    if !permit.goes_beyond_own() {
        return Err(permit.target.denied(own::NOT_OWN));
    }
    let found = match tokio::net::lookup_host((host.to_string(), port)).await {
        Err(_) if has_proxy && permit.allows_name() => return Ok(Vec::new()),
        found => found.map_err(|error| unavailable(permit, error))?,
    };
    let (allowed, refused): (Vec<_>, Vec<_>) =
        found.map(|found| found.ip()).partition(|ip| permit.admits(*ip));
    match (allowed.is_empty(), refused.first()) {
        (false, _) => Ok(allowed),
        (true, None) => Err(unavailable(permit, "the name has no address")),
        (true, Some(address)) => Err(permit
            .target
            .denied(&format!("{host} resolves to {address}, which the manifest does not ask for"))),
    }
}

/// Connects to the first of `peers` that answers, and says which that was.
pub async fn open(
    context: &RequestContext<'_>,
    permit: &Permit<'_>,
    peers: &[Peer],
    client: Option<tls::Client>,
) -> Result<(Connection, Peer), HostError> {
    let mut opened = Err(unavailable(permit, "the name has no address"));
    for (position, peer) in peers.iter().enumerate() {
        let patience = if position + 1 < peers.len() { ATTEMPT_TIMEOUT } else { Duration::MAX };
        if let Ok(attempt) = tokio::time::timeout(patience, reach(context, permit, peer)).await {
            opened = attempt.map(|stream| (stream, peer.clone()));
        }
        if opened.is_ok() {
            break;
        }
    }
    let (stream, peer) = opened?;
    match client {
        Some(client) => Ok((client.handshake(permit, stream).await?.0, peer)),
        None => Ok((stream, peer)),
    }
}

async fn reach(
    context: &RequestContext<'_>,
    permit: &Permit<'_>,
    peer: &Peer,
) -> Result<Connection, HostError> {
    let at_once = |stream: TcpStream| stream.set_nodelay(true).map(|()| stream);
    match peer {
        Peer::Direct(address) => match TcpStream::connect(address).await.and_then(at_once) {
            Ok(stream) => Ok(Box::new(stream)),
            Err(error) => Err(unavailable(permit, error)),
        },
        Peer::Tunnel { proxy, to } => {
            let mut request = http::Request::connect(to).header(HOST, to);
            if let Some(name) = context.route(permit).and_then(|route| route.proxy_secret.as_ref()) {
                let secret = Secret::fetch_in_host_namespace(context, permit, name).await?;
                request = request.header(PROXY_AUTHORIZATION, format!("Basic {}", secret.basic("password")?));
            }
            let opening = async { tunnel(TcpStream::connect(proxy).await.and_then(at_once)?, request).await };
            opening.await.map_err(|error| unavailable(permit, format_args!("the proxy {proxy}: {error}")))
        }
    }
}

async fn tunnel(stream: TcpStream, request: http::request::Builder) -> io::Result<Connection> {
    let (mut sender, connection) =
        hyper::client::conn::http1::handshake(TokioIo::new(stream)).await.map_err(io::Error::other)?;
    let _connection = AbortOnDropHandle::new(tokio::spawn(connection.with_upgrades()));
    let request = request.body(Empty::<Bytes>::new()).map_err(io::Error::other)?;
    let response = sender.send_request(request).await.map_err(io::Error::other)?;
    if !response.status().is_success() {
        return Err(io::Error::other(format!("it answered CONNECT with {}", response.status())));
    }
    Ok(Box::new(TokioIo::new(hyper::upgrade::on(response).await.map_err(io::Error::other)?)))
}
