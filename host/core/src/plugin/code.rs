//! The boundary between the host and a plugin's code. The sandbox implements it; a pass drives it.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;

use crate::model::contract::{
    Change, Child, Context, Failure, HostError, Json, Level, ObjectRef, Outcome, Plan, Query, Reply, Request,
    Verdict, reason,
};
use crate::plugin::limits::Limits;

/// A plugin's code, ready to be instantiated.
#[async_trait]
pub trait Plugin: Send + Sync {
    /// The manifest. `config` is the only thing that the plugin can read here.
    async fn describe(&self, config: &str, limits: &Limits) -> Result<Json, Failure>;

    /// A fresh instance for one pass, which sees nothing but `observer`.
    async fn instantiate(
        &self,
        observer: Arc<dyn Observe>,
        limits: &Limits,
    ) -> Result<Box<dyn Instance>, Failure>;

    fn exports(&self) -> Exports {
        Exports::default()
    }

    /// Runs `act` in a fresh instance, and returns the result.
    async fn act(
        &self,
        _observer: Arc<dyn Observe>,
        _limits: &Limits,
        _name: &str,
        _context: &str,
    ) -> Result<Json, Failure> {
        Err(Failure::new(reason::NOT_SERVED, "the plugin has no `act`"))
    }

    /// Runs `admit` in a fresh instance, which waits for no pass.
    async fn admit(
        &self,
        _observer: Arc<dyn Observe>,
        _limits: &Limits,
        _webhook: &str,
        _request: &str,
    ) -> Result<Verdict, Failure> {
        Err(Failure::new(reason::NOT_SERVED, "the plugin has no `admit`"))
    }

    /// Runs `convert` for each object, in one fresh instance that can read nothing but `config`.
    async fn convert(
        &self,
        _config: &str,
        _limits: &Limits,
        _objects: &[&str],
        _api_version: &str,
    ) -> Result<Vec<Result<Json, Failure>>, Failure> {
        Err(Failure::new(reason::NOT_SERVED, "the plugin has no `convert`"))
    }
}

/// Which of the contract's optional interfaces a plugin has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Exports {
    pub admission: bool,
    pub conversion: bool,
    pub actions: bool,
}

#[async_trait]
pub trait Instance: Send {
    async fn desire(&mut self, context: &Context) -> Result<Vec<Child>, Failure>;

    async fn reconcile(&mut self, context: &Context, diff: &[Change]) -> Result<Plan, Failure>;

    /// What the instance has used so far.
    fn usage(&self) -> Usage;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Time spent running the plugin's code, without waits.
    pub time: Duration,
    pub memory_bytes: u64,
}

/// All that a pass may look at: the contract's `observe` and `log`, and WASI's clocks and randomness.
#[async_trait]
pub trait Observe: Send + Sync {
    fn config(&self) -> Json;

    async fn get(&self, target: ObjectRef) -> Result<Option<Json>, HostError>;

    async fn find(&self, query: Query) -> Result<Vec<Json>, HostError>;

    async fn children(&self, api_version: String, kind: String) -> Result<Vec<Json>, HostError>;

    async fn probe(&self, request: Request) -> Result<Reply, HostError>;

    fn last_outcomes(&self) -> Vec<Outcome>;

    fn now_ms(&self) -> u64;

    fn fill_random(&self, bytes: &mut [u8]);

    /// `message` is as the plugin wrote it. The sandbox bounds its size, and nothing else.
    fn log(&self, level: Level, message: &str);
}
