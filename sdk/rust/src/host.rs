//! What the SDK needs of its surroundings: the real host in a component, or the harness in a test.

use crate::failure::HostError;
use crate::kind::{Kind, ObjectRef};
use crate::pass::{Level, Query};
use crate::request::{Outcome, Reply, Request};

/// The contract's imports. Objects are JSON text.
pub(crate) trait Host {
    fn config(&self) -> String;
    fn get(&self, target: &ObjectRef) -> Result<Option<String>, HostError>;
    fn find(&self, query: &Query) -> Result<Vec<String>, HostError>;
    fn children(&self, kind: &Kind) -> Result<Vec<String>, HostError>;
    fn probe(&self, request: Request) -> Result<Reply, HostError>;
    fn last_outcomes(&self) -> Vec<Outcome>;
    fn now_ms(&self) -> u64;
    fn random_bytes(&self, count: u32) -> Vec<u8>;
    fn log(&self, level: Level, message: &str);
}
