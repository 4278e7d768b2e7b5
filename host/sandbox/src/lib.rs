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
mod input;
mod instance;
mod link;
mod memory;
mod meter;
mod output;
mod pool;
mod scheduler;
mod shared;
mod snapshot;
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
use tokio::sync::{Mutex, Semaphore};

use crate::blocking::blocking;
use crate::cache::Cache;
use crate::code::WasmPlugin;
use crate::compiler::Job;
pub use crate::compiler::{Compiler, compile_as_child};
use crate::engine::{Compiled, PoolLimits};
pub use crate::error::Error;
use crate::input::Input;
use crate::pool::Pool;
use crate::scheduler::Scheduler;
pub use crate::scheduler::UsageCallback;
use crate::shared::Shared;
pub use crate::stdin::with_stdin;

/// However much memory there is. More would only make each miss its time limit.
const COMPILATIONS_AT_ONCE: usize = 4;
const CACHE_READS_AT_ONCE: usize = 2;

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
    /// By digest, the code that some plugin has mapped. All plugins of one engine have the same.
    mapped: Arc<Shared<Compiled>>,
    /// By key. Loads that need the same compilation take turns, so the later ones find it cached.
    turns: Arc<Shared<Mutex<()>>>,
    compiler: Compiler,
    no_compile_deadline: bool,
    compilations: Arc<Semaphore>,
    /// Each holds a whole entry of the cache on the heap, and a host starts all of its plugins at once.
    cache_reads: Arc<Semaphore>,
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
            mapped: Shared::new(),
            turns: Shared::new(),
            compiler: options.compiler,
            no_compile_deadline: options.no_compile_deadline,
            compilations: Arc::new(Semaphore::new(COMPILATIONS_AT_ONCE)),
            cache_reads: Arc::new(Semaphore::new(CACHE_READS_AT_ONCE)),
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
        Ok(Self { engine, cache, optimized_cache: self.cache, mapped: Shared::new(), ..self })
    }

    /// Checks, compiles and links a component. None of its code runs yet.
    pub async fn load(&self, bytes: Bytes, limits: &Limits) -> Result<Arc<dyn Plugin>, Error> {
        format::check(&bytes, limits)?;
        let (bytes, stdin) = stdin::split(bytes);
        let input = Arc::new(blocking(move || Input::new(bytes)).await?);
        let (compiled, claim) = match self.compiled(&input, limits).await {
            // Its code may name a data segment, which the blank lacks. If not, the error needs the file's own offsets.
            Err(Error::Invalid(_)) if !input.is_whole() => {
                self.compiled(&blocking(move || Input::whole(input.component.clone()).into()).await?, limits)
                    .await?
            }
            ended => ended?,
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
    async fn compiled(
        &self,
        input: &Arc<Input>,
        limits: &Limits,
    ) -> Result<(Arc<Compiled>, Arc<Claim>), Error> {
        let turns = self.cache.as_ref().map(|_| self.turns.get_or_insert(input.key, Mutex::new(())));
        let _turn = match turns {
            Some(turns) => Some(turns.lock_owned().await),
            None => None,
        };
        if let Some(compiled) = self.mapped.get(&input.digest) {
            return Ok((compiled, self.loads.claim().into()));
        }
        let (compiled, claim) = match self.cached(input.clone()).await? {
            Some(found) => found,
            None => self.compile(input.clone(), limits).await?,
        };
        let shared = if compiled.is_mapped() {
            self.mapped.get_or_insert(input.digest, compiled)
        } else {
            compiled.into()
        };
        Ok((shared, claim))
    }

    async fn cached(&self, input: Arc<Input>) -> Result<Option<(Compiled, Arc<Claim>)>, Error> {
        let caches: Vec<_> = self.optimized_cache.iter().chain(&self.cache).cloned().collect();
        let (asked, key) = (caches.clone(), input.key);
        if !blocking(move || asked.iter().any(|cache| cache.has(&key))).await? {
            return Ok(None);
        }
        let (claim, needs, sandbox) = (self.loads.claim(), estimate::loading(&input.component), self.clone());
        let request = Request { bytes: needs, most: needs, may_be_small: true };
        claim.grow(request).await.map_err(Error::NoMemoryToLoad)?;
        let _permit = self.cache_reads.acquire().await.map_err(Error::host)?;
        blocking(move || {
            let code = caches.iter().find_map(|cache| cache.get(&key))?;
            Some((sandbox.complete(&input, code).ok()?, Arc::new(claim)))
        })
        .await
    }

    async fn compile(&self, input: Arc<Input>, limits: &Limits) -> Result<(Compiled, Arc<Claim>), Error> {
        let _permit = self.compilations.acquire().await.map_err(Error::host)?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = estimate::threads(cores, self.memory.room());
        let most = estimate::compiling(&input.component, threads);
        let (code, claim) = match self.run_compiler(&input, threads, most, limits).await {
            // The estimate is only that, so the component gets one try with all that there is.
            Err(Error::NoMemoryToCompile(Shortage::TooLarge { room, .. })) if room < self.memory.room() => {
                self.run_compiler(&input, 1, usize::MAX, limits).await?
            }
            ended => ended?,
        };
        let sandbox = self.clone();
        blocking(move || {
            if let Some(Err(error)) = sandbox.cache.as_ref().map(|cache| cache.put(&input.key, &code)) {
                tracing::warn!("compiled code could not be cached: {error}");
            }
            Ok((sandbox.complete(&input, code)?, claim))
        })
        .await?
    }

    /// From the compiler's output. Where the cache's volume is full or read-only, the code stays on the heap.
    fn complete(&self, input: &Input, mut code: Vec<u8>) -> Result<Compiled, Error> {
        input.complete(&mut code)?;
        let copy = self.cache.as_ref().and_then(|cache| cache.private_copy(&code).ok());
        Compiled::new(&self.engine, code, copy)
    }

    /// Waits for `most` bytes of memory. A child may try with less, since it can be stopped.
    async fn run_compiler(
        &self,
        input: &Arc<Input>,
        threads: usize,
        most: usize,
        limits: &Limits,
    ) -> Result<(Vec<u8>, Arc<Claim>), Error> {
        let (claim, estimate) = (self.loads.claim(), estimate::compiling(&input.component, threads));
        let least = if matches!(self.compiler, Compiler::InProcess) { estimate } else { estimate / 2 };
        let granted = claim.grow(Request { bytes: least, most, may_be_small: false }).await;
        let limit = self.memory.totals().limit;
        let too_large = |room: usize| {
            Error::NoMemoryToCompile(Shortage::TooLarge { needs: estimate.max(room + 1), room, limit })
        };
        let room = granted.map_err(|_| too_large(self.memory.room()))?.bytes;
        let claim = Arc::new(claim);
        let seconds = if self.no_compile_deadline { u32::MAX } else { limits.compile_seconds.get() };
        let memory_bytes = room.saturating_sub(estimate::compiled(&input.component));
        let input = input.clone();
        let component = blocking(move || input.to_compile()).await?;
        let job = Job { component, threads, memory_bytes, claim: claim.clone() };
        let code = tokio::time::timeout(
            Duration::from_secs(seconds.into()),
            self.compiler.compile(&self.engine, job),
        )
        .await
        .map_err(|_| Error::SlowToCompile { seconds })??;
        Ok((code.ok_or_else(|| too_large(room))?, claim))
    }
}
