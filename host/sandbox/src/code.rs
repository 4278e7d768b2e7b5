//! A loaded component: core's `Plugin`.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use async_trait::async_trait;
use bytes::Bytes;
use homeostat_core::model::contract::{
    Failure, HostError, Json, Level, ObjectRef, Outcome, Query, Reply, Request, Verdict, reason,
};
use homeostat_core::model::redact::Redactor;
use homeostat_core::plugin::code::{Exports, Instance, Observe, Plugin};
use homeostat_core::plugin::limits::Limits;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use crate::engine::PoolLimits;
use crate::error::Error;
use crate::instance::{Guest, GuestExports};
use crate::pool::Pool;
use crate::scheduler::{Scheduler, SchedulerHandle, UsageCallback};

/// Enough for the stable version, the one before it, and a candidate or two with other limits.
const POOLS_KEPT: usize = 4;

pub struct WasmPlugin {
    pass_scheduler: Arc<SchedulerHandle>,
    /// Webhooks are scheduled separately, so that no request queues behind a pass.
    webhook_scheduler: Arc<SchedulerHandle>,
    exports: Exports,
    stdin: Bytes,
    /// Never empty. There is more than one only after the same code has been run under other limits.
    pools: Mutex<Vec<Arc<Pool>>>,
}

/// Whose processor time and memory an instance uses. An action is part of its pass.
enum Workload {
    Passes,
    Webhooks,
}

impl WasmPlugin {
    pub fn new(pool: Pool, stdin: Bytes, scheduler: Arc<Scheduler>, on_usage: Option<UsageCallback>) -> Self {
        let [pass_scheduler, webhook_scheduler] =
            [(); 2].map(|()| Arc::new(SchedulerHandle::new(scheduler.clone(), on_usage.clone())));
        Self {
            pass_scheduler,
            webhook_scheduler,
            exports: pool.exports(),
            stdin,
            pools: Mutex::new(vec![Arc::new(pool)]),
        }
    }

    async fn pool(&self, limits: PoolLimits) -> Result<Arc<Pool>, Error> {
        let nearest = {
            let pools = self.pools.lock();
            pools.iter().find(|pool| pool.limits == limits).unwrap_or(&pools[0]).clone()
        };
        if nearest.limits == limits {
            return Ok(nearest);
        }
        let made = nearest.with_limits(limits).await?;
        let mut pools = self.pools.lock();
        if let Some(existing) = pools.iter().find(|pool| pool.limits == limits) {
            return Ok(existing.clone());
        }
        pools.insert(0, Arc::new(made));
        pools.truncate(POOLS_KEPT);
        Ok(pools[0].clone())
    }

    async fn start<R: GuestExports>(
        &self,
        workload: Workload,
        observer: Arc<dyn Observe>,
        limits: &Limits,
    ) -> Result<Guest<R>, Failure> {
        let pool = self.pool(PoolLimits::of(limits)).await?;
        let (account, scheduler) = match workload {
            Workload::Passes => (&pool.passes, &self.pass_scheduler),
            Workload::Webhooks => (&pool.webhooks, &self.webhook_scheduler),
        };
        Guest::start(&pool, account, scheduler.clone(), self.stdin.clone(), observer, limits).await
    }
}

#[async_trait]
impl Plugin for WasmPlugin {
    async fn describe(&self, config: &str, limits: &Limits) -> Result<Json, Failure> {
        self.start(Workload::Passes, OnlyConfig::of("describe", config), limits).await?.describe().await
    }

    async fn instantiate(
        &self,
        observer: Arc<dyn Observe>,
        limits: &Limits,
    ) -> Result<Box<dyn Instance>, Failure> {
        let guest: Guest = self.start(Workload::Passes, observer, limits).await?;
        Ok(Box::new(guest))
    }

    fn exports(&self) -> Exports {
        self.exports
    }

    async fn act(
        &self,
        observer: Arc<dyn Observe>,
        limits: &Limits,
        name: &str,
        context: &str,
    ) -> Result<Json, Failure> {
        self.start(Workload::Passes, observer, limits).await?.act(name, context).await
    }

    async fn admit(
        &self,
        observer: Arc<dyn Observe>,
        limits: &Limits,
        webhook: &str,
        request: &str,
    ) -> Result<Verdict, Failure> {
        self.start(Workload::Webhooks, observer, limits).await?.admit(webhook, request).await
    }

    async fn convert(
        &self,
        config: &str,
        limits: &Limits,
        objects: &[&str],
        api_version: &str,
    ) -> Result<Vec<Result<Json, Failure>>, Failure> {
        let observer = OnlyConfig::of("convert", config);
        objects.iter().for_each(|object| observer.redactor.lock().watch_for_json(object));
        let mut guest = self.start(Workload::Webhooks, observer, limits).await?;
        let mut answers = Vec::new();
        for object in objects {
            answers.push(guest.convert(object, api_version).await?);
        }
        Ok(answers)
    }
}

/// What `describe` and `convert` see. The clock and the randomness are fixed, so that their answers repeat.
struct OnlyConfig {
    function: &'static str,
    config: Json,
    blocks_drawn: AtomicU64,
    redactor: Mutex<Redactor>,
}

impl OnlyConfig {
    fn of(function: &'static str, config: &str) -> Arc<Self> {
        Arc::new(Self {
            function,
            config: config.into(),
            blocks_drawn: AtomicU64::new(0),
            redactor: Mutex::default(),
        })
    }

    fn denied<T>(&self) -> Result<T, HostError> {
        Err(HostError::new(reason::DENIED, format!("`{}` may read nothing but `config`", self.function)))
    }
}

#[async_trait]
impl Observe for OnlyConfig {
    fn config(&self) -> Json {
        self.config.clone()
    }

    async fn get(&self, _: ObjectRef) -> Result<Option<Json>, HostError> {
        self.denied()
    }

    async fn find(&self, _: Query) -> Result<Vec<Json>, HostError> {
        self.denied()
    }

    async fn children(&self, _: String, _: String) -> Result<Vec<Json>, HostError> {
        self.denied()
    }

    async fn probe(&self, _: Request) -> Result<Reply, HostError> {
        self.denied()
    }

    fn last_outcomes(&self) -> Vec<Outcome> {
        Vec::new()
    }

    fn now_ms(&self) -> u64 {
        0
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        for chunk in bytes.chunks_mut(32) {
            let block = Sha256::digest(self.blocks_drawn.fetch_add(1, Ordering::Relaxed).to_le_bytes());
            chunk.copy_from_slice(&block[..chunk.len()]);
        }
    }

    fn log(&self, level: Level, message: &str) {
        let message = self.redactor.lock().apply(message);
        match level {
            Level::Debug | Level::Info => tracing::debug!("a plugin's `{}` says {message:?}", self.function),
            Level::Warn | Level::Error => tracing::warn!("a plugin's `{}` says {message:?}", self.function),
        }
    }
}
