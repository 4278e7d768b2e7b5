//! Open connections, and what holds them.

use std::collections::HashMap;
use std::net::SocketAddr;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{Mutex, OwnedSemaphorePermit};

pub trait Duplex: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Duplex for T {}

pub type Connection = Box<dyn Duplex>;

/// One way to a request's destination.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Peer {
    Direct(SocketAddr),
    /// Each is a host and a port.
    Tunnel {
        proxy: String,
        to: String,
    },
}

/// The right to hold one connection: from the plugin's part of the open files, and from the host's.
pub type FileSlot = [OwnedSemaphorePermit; 2];

pub(super) struct Open {
    pub connection: Connection,
    pub peer: Peer,
    pub _slot: Option<FileSlot>,
}

/// The conversations of one instance. By ID, host and port, so that an operation is checked for the place where it really goes.
#[derive(Default)]
pub struct Streams(pub(super) Mutex<HashMap<(u32, String, u16), Open>>);

impl Streams {
    pub async fn close_all(&self) {
        self.0.lock().await.clear();
    }
}
