//! What all of a host's requests share. It outlasts a plugin's versions.

use std::collections::HashMap;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::pool::Pool;
use super::system_roots::SystemRoots;
use super::tokens::Tokens;

/// Where probes and calls may go. Any other fails before anything is sent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EgressPolicy {
    Allow,
    /// The cluster's Pods are simulated, so a Pod's or a Service's address may be an unrelated machine's.
    ExternalOnly,
    Deny,
}

/// The time before which nothing may be sent, by the hash of a client (for `Retry-After`) or of a route (for its rate).
pub type Turns = Mutex<HashMap<u64, Instant>>;

pub struct Shared {
    pub host_namespace: String,
    pub policy: EgressPolicy,
    pub roots: SystemRoots,
    pub pool: Pool,
    pub turns: Turns,
    pub tokens: Tokens,
}
