//! What one instance has used, against its limits.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use homeostat_core::limits::Limits;
use homeostat_core::plugin::Usage;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;

/// An instance that has run for longer than this is heavy. Ordinary passes, even in Python, take less.
const LIGHT_TIME: Duration = Duration::from_millis(5);

/// The limit that an instance went past.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("over the limit: {self:?}")]
pub enum Breach {
    Time,
    Wait,
    Memory,
    Tables,
    Stack,
    Returned,
    Reads,
    Log,
}

impl Breach {
    pub fn explain(self, limits: &Limits) -> String {
        let (verb, value, unit, setting) = match self {
            Self::Time => ("ran or slept for", limits.time_ms, "ms", "timeMs"),
            Self::Wait => ("waited on probes and reads for", limits.wait_ms, "ms", "waitMs"),
            Self::Memory => ("asked for", limits.memory_mib, "MiB of memory", "memoryMib"),
            Self::Tables => ("asked for", limits.table_elements, "table elements", "tableElements"),
            Self::Stack => ("used", limits.stack_kib, "KiB of call stack", "stackKib"),
            Self::Returned => ("handed the host", limits.returned_mib, "MiB", "returnedMib"),
            Self::Reads => ("made", limits.reads, "reads and probes", "reads"),
            Self::Log => ("wrote", limits.log_kib, "KiB of log", "logKib"),
        };
        format!("the plugin {verb} more than {value} {unit} in one pass: mend it, or raise limits.{setting}")
    }
}

pub struct Meter {
    limits: Limits,
    used: Mutex<Used>,
}

#[derive(Default)]
struct Used {
    running: Duration,
    sleeping: Duration,
    waiting: Duration,
    reads: u32,
    read_bytes: usize,
    memory_bytes: usize,
    large: bool,
    overslept: bool,
}

impl Meter {
    pub fn new(limits: &Limits) -> Self {
        Self { limits: *limits, used: Mutex::default() }
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    pub fn usage(&self) -> Usage {
        let used = self.used.lock();
        Usage { time: used.running, memory_bytes: used.memory_bytes as u64 }
    }

    pub fn returned_bytes(&self) -> usize {
        (self.limits.returned_mib.get() as usize) << 20
    }

    pub fn is_heavy(&self) -> bool {
        let used = self.used.lock();
        used.large || used.running > LIGHT_TIME
    }

    pub fn add_running(&self, time: Duration) {
        self.used.lock().running += time;
    }

    pub fn check_time(&self) -> Result<(), Breach> {
        if self.time_left().is_zero() { Err(Breach::Time) } else { Ok(()) }
    }

    fn time_left(&self) -> Duration {
        let used = self.used.lock();
        Duration::from_millis(self.limits.time_ms.get().into()).saturating_sub(used.running + used.sleeping)
    }

    /// How far the instance's clocks have moved. They stand still while it runs.
    pub fn slept(&self) -> Duration {
        self.used.lock().sleeping
    }

    /// Sleeps until the clocks have moved by `until`, for a timer that was set at `set`, when they had moved by
    /// `from`. Past the time limit it never returns: a timer has no way to trap.
    pub async fn sleep(&self, (set, from): (Instant, Duration), until: Duration) {
        let allowed = self.slept() + self.time_left();
        if until > self.slept() {
            tokio::time::sleep_until(set + until.min(allowed).saturating_sub(from)).await;
        }
        if until > allowed {
            self.used.lock().overslept = true;
            std::future::pending::<()>().await;
        }
        let mut used = self.used.lock();
        used.sleeping = used.sleeping.max(until);
    }

    pub fn has_overslept(&self) -> bool {
        self.used.lock().overslept
    }

    /// Counts a read or a probe. The host keeps what was asked until the next pass, so that adds up too.
    pub async fn read<T>(&self, asked_bytes: usize, read: impl Future<Output = T>) -> Result<T, Breach> {
        let left = {
            let mut used = self.used.lock();
            used.read_bytes += asked_bytes;
            if used.reads == self.limits.reads.get() {
                return Err(Breach::Reads);
            }
            if used.read_bytes > self.returned_bytes() {
                return Err(Breach::Returned);
            }
            used.reads += 1;
            Duration::from_millis(self.limits.wait_ms.get().into()).saturating_sub(used.waiting)
        };
        let began = Instant::now();
        let answer = tokio::time::timeout(left, read).await.map_err(|_| Breach::Wait)?;
        self.used.lock().waiting += began.elapsed();
        Ok(answer)
    }
}

/// Adds up all the memories and tables of an instance. Growth past a limit traps, for a clearer message than
/// the guest's own allocator would give.
pub struct Allocations {
    meter: Arc<Meter>,
    table_elements: usize,
    /// None until the instance has started.
    initial_bytes: Option<usize>,
    large_slots: Arc<Semaphore>,
    large_slot: Option<OwnedSemaphorePermit>,
}

impl Allocations {
    pub fn new(meter: Arc<Meter>, large_slots: Arc<Semaphore>) -> Self {
        Self { meter, table_elements: 0, initial_bytes: None, large_slots, large_slot: None }
    }

    pub fn mark_started(&mut self) {
        self.initial_bytes = Some(self.meter.used.lock().memory_bytes);
    }
}

#[async_trait]
impl wasmtime::ResourceLimiterAsync for Allocations {
    async fn memory_growing(
        &mut self,
        from: usize,
        to: usize,
        maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        let limit = (self.meter.limits.memory_mib.get() as usize) << 20;
        let total = self.meter.used.lock().memory_bytes.saturating_add(to - from);
        if total > limit {
            return Err(Breach::Memory.into());
        }
        if maximum.is_some_and(|maximum| to > maximum) {
            return Ok(false);
        }
        // An interpreter's heap is shared until it is written to, so some of what it starts with is not counted.
        let shared = self.initial_bytes.unwrap_or(total).min(limit / 4);
        if self.large_slot.is_none() && total - shared > limit / 8 {
            self.meter.used.lock().large = true;
            self.large_slot = Some(self.large_slots.clone().acquire_owned().await?);
            // One instruction can fill all of it, so the instance must reach the slow lane first.
            tokio::task::yield_now().await;
        }
        self.meter.used.lock().memory_bytes = total;
        Ok(true)
    }

    async fn table_growing(
        &mut self,
        from: usize,
        to: usize,
        maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        let total = self.table_elements.saturating_add(to - from);
        if total > self.meter.limits.table_elements.get() as usize {
            return Err(Breach::Tables.into());
        }
        let fits = maximum.is_none_or(|maximum| to <= maximum);
        if fits {
            self.table_elements = total;
        }
        Ok(fits)
    }
}
