//! Idle HTTP connections, kept for a while for the plugin that opened them.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use homeostat_core::model::sha256::Sha256;
use http_body_util::Full;
use hyper::client::conn::http1::SendRequest;
use parking_lot::Mutex;
use tokio_util::task::AbortOnDropHandle;

use super::dial::Peer;

const IDLE_TIME: Duration = Duration::from_secs(30);

/// Dropping it closes it.
pub struct HttpConnection {
    pub sender: SendRequest<Full<Bytes>>,
    pub peer: Peer,
    pub _driver: AbortOnDropHandle<hyper::Result<()>>,
}

/// All that two requests must share, beside the peer, to share a connection.
#[derive(Clone, PartialEq)]
pub struct Origin {
    pub plugin: String,
    pub host: String,
    pub tls: Option<Sha256>,
}

struct Idle {
    origin: Origin,
    connection: HttpConnection,
    since: tokio::time::Instant,
    _expiry: AbortOnDropHandle<()>,
}

pub struct Pool {
    /// The oldest first.
    idle: Arc<Mutex<VecDeque<Idle>>>,
    capacity: usize,
}

impl Pool {
    pub fn new(capacity: usize) -> Self {
        Self { idle: Arc::default(), capacity }
    }

    /// The one that was used last, of those to an address that this request has been allowed.
    pub fn take(&self, origin: &Origin, peers: &[Peer]) -> Option<HttpConnection> {
        let mut idle = self.idle.lock();
        idle.retain(|idle| !idle.connection.sender.is_closed());
        let position =
            idle.iter().rposition(|it| it.origin == *origin && peers.contains(&it.connection.peer))?;
        Some(idle.remove(position)?.connection)
    }

    pub fn keep(&self, origin: Origin, connection: HttpConnection) {
        let (pool, since) = (Arc::downgrade(&self.idle), tokio::time::Instant::now());
        let expiry = async move {
            tokio::time::sleep_until(since + IDLE_TIME).await;
            pool.upgrade().iter().for_each(|pool| pool.lock().retain(|idle| idle.since > since));
        };
        let mut idle = self.idle.lock();
        idle.push_back(Idle {
            origin,
            connection,
            since,
            _expiry: AbortOnDropHandle::new(tokio::spawn(expiry)),
        });
        if idle.len() > self.capacity {
            idle.pop_front();
        }
    }
}
