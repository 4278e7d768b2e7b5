//! Runs homeostat plugins as WebAssembly components, within limits.
//!
//! A component is compiled once and cached on disk, linked once for each load, and instantiated for each pass.

mod bindings;
mod blocking;
mod cache;
mod code;
mod compiler;
mod engine;
mod error;
mod estimate;
mod format;
mod imports;
mod instance;
mod link;
mod memory;
mod meter;
mod output;
mod pool;
mod scheduler;
mod stdin;
mod ticker;
mod trap;
mod wasi;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use homeostat_core::budget::{Account, Claim, MemoryBudget, Quota, Request, Shortage};
use homeostat_core::plugin::code::Plugin;
use homeostat_core::plugin::limits::Limits;
use tokio::sync::Semaphore;

use crate::blocking::blocking;
use crate::cache::Cache;
use crate::code::WasmPlugin;
use crate::compiler::Job;
pub use crate::compiler::{Compiler, compile_as_child};
use crate::engine::{Compiled, PoolLimits};
pub use crate::error::Error;
use crate::pool::Pool;
use crate::scheduler::Scheduler;
pub use crate::scheduler::UsageCallback;
pub use crate::stdin::with_stdin;

/// However much memory there is. More would only make each miss its time limit.
const COMPILATIONS_AT_ONCE: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Where compiled code is kept between runs. It may be deleted at any time.
    pub cache_dir: Option<PathBuf>,
    pub compiler: Compiler,
    /// Lets a compilation pass `limits.compileSeconds`. A host tries again where the machine was only busy, but a
    /// command would give up.
    pub no_compile_deadline: bool,
    pub memory: MemoryBudget,
}

#[derive(Clone)]
pub struct Sandbox {
    /// Compiles, and reads compiled code. Plugins run on engines of their own.
    engine: wasmtime::Engine,
    cache: Option<Arc<Cache>>,
    /// An unoptimized sandbox prefers optimized code that is already cached.
    optimized_cache: Option<Arc<Cache>>,
    compiler: Compiler,
    no_compile_deadline: bool,
    compilations: Arc<Semaphore>,
    memory: MemoryBudget,
    /// All compiling and loading takes one turn among the plugins.
    loads: Account,
    scheduler: Arc<Scheduler>,
    on_usage: Option<UsageCallback>,
}

impl Sandbox {
    /// A cache directory that cannot be used is a warning, not an error.
    pub fn new(options: Options) -> Result<Self, Error> {
        let engine = engine::optimizing()?;
        let cache = options.cache_dir.and_then(|dir| {
            Cache::open(&dir, &engine)
                .inspect_err(|error| {
                    tracing::warn!("compiled code will not be cached in {}: {error}", dir.display())
                })
                .ok()
        });
        Ok(Self {
            engine,
            cache: cache.map(Arc::new),
            optimized_cache: None,
            compiler: options.compiler,
            no_compile_deadline: options.no_compile_deadline,
            compilations: Arc::new(Semaphore::new(COMPILATIONS_AT_ONCE)),
            loads: options.memory.account(Quota { small_bytes: usize::MAX, large_claims: usize::MAX }),
            memory: options.memory,
            scheduler: Arc::new(Scheduler::start().map_err(Error::host)?),
            on_usage: None,
        })
    }

    /// The same sandbox, which reports the usage of every instance of the plugins that it loads.
    pub fn with_usage_callback(&self, on_usage: UsageCallback) -> Self {
        Self { on_usage: Some(on_usage), ..self.clone() }
    }

    /// The same sandbox, for a command that runs little but `describe`: it compiles without optimization,
    /// which is faster, and caches that code separately.
    pub fn unoptimized(self) -> Result<Self, Error> {
        let engine = engine::unoptimized()?;
        let cache = self.cache.as_ref().map(|cache| Arc::new(cache.for_engine(&engine)));
        Ok(Self { engine, cache, optimized_cache: self.cache, ..self })
    }

    /// Checks, compiles and links a component. None of its code runs yet.
    pub async fn load(&self, bytes: Bytes, limits: &Limits) -> Result<Arc<dyn Plugin>, Error> {
        format::check(&bytes, limits)?;
        let (bytes, stdin) = stdin::split(bytes);
        let (compiled, claim) = match self.cached(bytes.clone()).await? {
            Some(found) => found,
            None => self.compile(bytes, limits).await?,
        };
        let (memory, limits) = (self.memory.clone(), PoolLimits::of(limits));
        let pool = blocking(move || {
            let pool = Pool::new(&compiled, limits, &memory);
            drop((compiled, claim));
            pool
        });
        Ok(Arc::new(WasmPlugin::new(pool.await??, stdin, self.scheduler.clone(), self.on_usage.clone())))
    }

    /// The code, and the memory in which to load it.
    async fn cached(&self, bytes: Bytes) -> Result<Option<(Compiled, Arc<Claim>)>, Error> {
        let caches: Vec<_> = self.optimized_cache.iter().chain(&self.cache).cloned().collect();
        let (asked, component) = (caches.clone(), bytes.clone());
        if !blocking(move || asked.iter().any(|cache| cache.has(&component))).await? {
            return Ok(None);
        }
        let (claim, needs, engine) = (self.loads.claim(), estimate::loading(&bytes), self.engine.clone());
        let request = Request { bytes: needs, most: needs, may_be_small: true };
        claim.grow(request).await.map_err(Error::NoMemoryToLoad)?;
        blocking(move || {
            let code = caches.iter().find_map(|cache| cache.get(&bytes))?;
            Some((Compiled::new(&engine, code).ok()?, Arc::new(claim)))
        })
        .await
    }

    async fn compile(&self, bytes: Bytes, limits: &Limits) -> Result<(Compiled, Arc<Claim>), Error> {
        let _permit = self.compilations.acquire().await.map_err(Error::host)?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = estimate::threads(cores, self.memory.room());
        let (code, claim) = match self
            .run_compiler(&bytes, threads, estimate::compiling(&bytes, threads), limits)
            .await
        {
            // The estimate is only that, so the component gets one try with all that there is.
            Err(Error::NoMemoryToCompile(Shortage::TooLarge { room, .. })) if room < self.memory.room() => {
                self.run_compiler(&bytes, 1, usize::MAX, limits).await?
            }
            ended => ended?,
        };
        let (engine, cache) = (self.engine.clone(), self.cache.clone());
        blocking(move || {
            if let Some(Err(error)) = cache.map(|cache| cache.put(&bytes, &code)) {
                tracing::warn!("compiled code could not be cached: {error}");
            }
            Ok((Compiled::new(&engine, code)?, claim))
        })
        .await?
    }

    /// Waits for `most` bytes of memory. A child may try with less, since it can be stopped.
    async fn run_compiler(
        &self,
        bytes: &Bytes,
        threads: usize,
        most: usize,
        limits: &Limits,
    ) -> Result<(Vec<u8>, Arc<Claim>), Error> {
        let (claim, estimate) = (self.loads.claim(), estimate::compiling(bytes, threads));
        let least = if matches!(self.compiler, Compiler::InProcess) { estimate } else { estimate / 2 };
        let granted = claim.grow(Request { bytes: least, most, may_be_small: false }).await;
        let limit = self.memory.totals().limit;
        let too_large = |room: usize| {
            Error::NoMemoryToCompile(Shortage::TooLarge { needs: estimate.max(room + 1), room, limit })
        };
        let room = granted.map_err(|_| too_large(self.memory.room()))?.bytes;
        let claim = Arc::new(claim);
        let seconds = if self.no_compile_deadline { u32::MAX } else { limits.compile_seconds.get() };
        let memory_bytes = room.saturating_sub(estimate::compiled(bytes));
        let job = Job { component: bytes.clone(), threads, memory_bytes, claim: claim.clone() };
        let code = tokio::time::timeout(
            Duration::from_secs(seconds.into()),
            self.compiler.compile(&self.engine, job),
        )
        .await
        .map_err(|_| Error::SlowToCompile { seconds })??;
        Ok((code.ok_or_else(|| too_large(room))?, claim))
    }
}
