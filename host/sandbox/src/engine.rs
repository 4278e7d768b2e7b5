//! Wasmtime's settings.
//!
//! Each plugin has an engine with a pool of its own, sized for its component and its limits. So it cannot use up
//! another's slots, and what it kept resident goes when it is unloaded.

use std::fs::File;
use std::num::NonZeroUsize;
use std::os::fd::AsRawFd;

use homeostat_core::model::text::cut;
use homeostat_core::plugin::limits::Limits;
use wasmtime::component::Component;
use wasmtime::{Config, Enabled, Engine, OptLevel, PoolingAllocationConfig, ResourcesRequired, WasmFeatures};

use crate::error::Error;

pub const BACKTRACE_FRAMES: usize = 48;
/// Interpreters come with a large, sparse snapshot of their heap, which must be mapped and not copied.
pub const SPARSE_IMAGE_BYTES: usize = 64 << 20;

/// Each memory reserves over 4 GiB of address space in every slot. Toolchains make one or two.
const MAX_MEMORIES: u32 = 8;
const MAX_TABLES: u32 = 64;
/// Python links each native library as a core instance.
const MAX_CORE_INSTANCES: u32 = 1000;
/// Beside the plugin's workers, for `describe` and shadow runs.
const SPARE_SLOTS: u32 = 4;
/// The host's functions run on the guest's stack, beyond the part that the guest may use.
const HOST_STACK_BYTES: usize = 2 << 20;

/// What a plugin may use, which may grow and never shrink. Wasmtime's own default changes with its version, and
/// with the cargo features that a program which embeds the host turns on.
const FEATURES: WasmFeatures = WasmFeatures::WASM3
    .union(WasmFeatures::COMPONENT_MODEL)
    .difference(WasmFeatures::THREADS)
    .difference(WasmFeatures::EXCEPTIONS)
    .difference(WasmFeatures::MEMORY64)
    .difference(WasmFeatures::GC_TYPES);

fn config() -> Config {
    let mut config = Config::new();
    config
        .wasm_features(WasmFeatures::all(), false)
        .wasm_features(FEATURES, true)
        .epoch_interruption(true)
        .wasm_backtrace_max_frames(NonZeroUsize::new(BACKTRACE_FRAMES))
        // A pass must give the same answer on any processor.
        .relaxed_simd_deterministic(true)
        .cranelift_nan_canonicalization(true)
        .memory_guaranteed_dense_image_size(SPARSE_IMAGE_BYTES as u64)
        // Backtraces are read by function name, so these would only make the code larger and slower to load.
        .generate_address_map(false)
        .debug_symbols(false)
        .native_unwind_info(false);
    config
}

pub fn optimizing() -> Result<Engine, Error> {
    Engine::new(&config()).map_err(Error::host)
}

/// Compiles faster, to slower code. The other engines can run that code.
pub fn unoptimized() -> Result<Engine, Error> {
    Engine::new(config().cranelift_opt_level(OptLevel::None)).map_err(Error::host)
}

pub fn is_unoptimized(engine: &Engine) -> bool {
    engine.get_cranelift_opt_level() == Some(OptLevel::None)
}

/// The limits that are built into an engine and its pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PoolLimits {
    pub workers: u32,
    pub memory_mib: u32,
    stack_kib: u32,
    table_elements: u32,
}

impl PoolLimits {
    pub fn of(limits: &Limits) -> Self {
        let (stack_kib, table_elements) = (limits.stack_kib.get(), limits.table_elements.get());
        Self { workers: limits.workers.get(), memory_mib: limits.memory_mib.get(), stack_kib, table_elements }
    }

    pub fn slots(self) -> u32 {
        self.workers.saturating_add(SPARE_SLOTS)
    }
}

/// Native code from our own compiler.
pub struct Compiled {
    code: Code,
    bytes: usize,
    needs: ResourcesRequired,
}

enum Code {
    /// Only the pages that run are resident, and the kernel may drop those. Every engine that maps it shares them.
    File(File),
    /// Every engine takes a copy, and another of the memory's image.
    Heap(Vec<u8>),
}

impl Compiled {
    /// `code` must come from the compiler, or from the cache of its output. `copy` has the same bytes, and nothing
    /// else may write to it.
    pub fn new(engine: &Engine, code: Vec<u8>, copy: Option<File>) -> Result<Self, Error> {
        let bytes = code.len();
        let open = |code| Ok(Self { needs: needs(&deserialize(engine, &code)?)?, code, bytes });
        // Mapping fails on a volume that is mounted `noexec`, and where there is no /proc.
        copy.and_then(|file| open(Code::File(file)).ok()).map_or_else(|| open(Code::Heap(code)), Ok)
    }

    pub fn of(component: &Component) -> Result<Self, Error> {
        let code = component.serialize().map_err(Error::host)?;
        Ok(Self { needs: needs(component)?, bytes: code.len(), code: Code::Heap(code) })
    }

    pub fn is_mapped(&self) -> bool {
        matches!(self.code, Code::File(_))
    }

    /// The code, and the image from which each instance's memory starts. A file counts too, as its volume may be memory.
    pub fn loaded_bytes(&self) -> usize {
        let initial = (self.needs.max_initial_memory_size.unwrap_or(0) as usize).saturating_mul(64 << 10);
        self.bytes + if self.is_mapped() { 0 } else { initial.min(self.bytes) }
    }

    /// The component, on a new engine with these limits. Without `keep_resident` that has no pool, and maps each
    /// instance's memory on demand.
    pub fn load(&self, limits: PoolLimits, keep_resident: Option<usize>) -> Result<Component, Error> {
        self.check_fits(limits)?;
        let stack = limits.stack_kib as usize * 1024;
        let mut config = config();
        config.max_wasm_stack(stack).async_stack_size(stack + HOST_STACK_BYTES);
        let pooled = keep_resident
            .map(|bytes| Engine::new(config.clone().allocation_strategy(self.pool(limits, bytes))));
        if let Some(Err(error)) = &pooled {
            tracing::warn!(
                "no address space for a pool of instances, so passes will start more slowly: {error:#}"
            );
        }
        let engine = pooled.and_then(Result::ok).map_or_else(|| Engine::new(&config), Ok);
        let component = deserialize(&engine.map_err(Error::host)?, &self.code)?;
        component.initialize_copy_on_write_image().map_err(Error::host)?;
        Ok(component)
    }

    fn check_fits(&self, limits: PoolLimits) -> Result<(), Error> {
        let ResourcesRequired { num_memories, num_tables, max_initial_table_size, .. } = self.needs;
        if num_memories > MAX_MEMORIES || num_tables > MAX_TABLES {
            return Err(Error::TooLarge(format!(
                "the component has {num_memories} memories and {num_tables} tables, \
                 and may have {MAX_MEMORIES} and {MAX_TABLES}"
            )));
        }
        match max_initial_table_size {
            Some(size) if size > limits.table_elements.into() => Err(Error::TooLarge(format!(
                "the component starts with a table of {size} elements: raise limits.tableElements from {}",
                limits.table_elements
            ))),
            _ => Ok(()),
        }
    }

    fn pool(&self, limits: PoolLimits, keep_resident: usize) -> PoolingAllocationConfig {
        let (slots, memories, tables) = (limits.slots(), self.needs.num_memories, self.needs.num_tables);
        let mut pool = PoolingAllocationConfig::new();
        pool.total_component_instances(slots)
            .total_stacks(slots)
            .total_memories(slots.saturating_mul(memories.max(1)))
            .total_tables(slots.saturating_mul(tables.max(1)))
            .total_core_instances(slots.saturating_mul(MAX_CORE_INSTANCES))
            .max_core_instances_per_component(MAX_CORE_INSTANCES)
            .max_memories_per_module(memories.max(1))
            .max_tables_per_module(tables.max(1))
            .table_elements(limits.table_elements as usize)
            .max_component_instance_size(32 << 20)
            .max_core_instance_size(16 << 20)
            .linear_memory_keep_resident(keep_resident)
            .table_keep_resident(64 << 10)
            .pagemap_scan(Enabled::Auto);
        pool
    }
}

/// A kernel that lists dirty pages lets a slot be reset by rewriting only those. On others, all that is kept
/// is rewritten after every pass.
pub fn keep_resident(memory_limit: usize) -> usize {
    let most = if PoolingAllocationConfig::is_pagemap_scan_available() { 4 << 20 } else { 128 << 10 };
    (memory_limit / 1024).next_power_of_two().clamp(128 << 10, most)
}

fn needs(component: &Component) -> Result<ResourcesRequired, Error> {
    component.resources_required().ok_or_else(|| Error::UnknownImport("a core module".into()))
}

#[allow(unsafe_code)]
fn deserialize(engine: &Engine, code: &Code) -> Result<Component, Error> {
    // SAFETY: a `Compiled` holds only wasmtime's own output, either fresh or from a cache entry that has passed
    // its checks, with at most the contents of a data segment replaced. Wasmtime itself refuses the output of another
    // version or other settings. The file has no name, and is never written again.
    let component = unsafe {
        match code {
            Code::File(file) => {
                Component::deserialize_file(engine, format!("/proc/self/fd/{}", file.as_raw_fd()))
            }
            Code::Heap(code) => Component::deserialize(engine, code),
        }
    };
    component.map_err(|error| match error.root_cause().to_string() {
        // Wasmtime has no type for a component that does not fit a pool's slots.
        cause if cause.contains("exceeds the configured maximum") => Error::TooLarge(cut(&cause, 300)),
        _ => Error::host(error),
    })
}
