//! A linked component, and the pool of slots for its instances.

use std::sync::Arc;

use homeostat_core::budget::{Account, Kept, MemoryBudget};
use homeostat_core::plugin::code::Exports;
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use crate::bindings::PluginPre;
use crate::blocking::blocking;
use crate::engine::{Compiled, PoolLimits, keep_resident};
use crate::error::Error;
use crate::imports::HostState;
use crate::link::{link, optional_exports};
use crate::memory::quota;

pub struct Pool {
    pub limits: PoolLimits,
    pub passes: Account,
    /// Separate, so that passes which use up their memory do not delay a webhook.
    pub webhooks: Account,
    budget: MemoryBudget,
    /// Code on the heap is not kept a second time, but copied out of `pooled` when it is needed.
    mapped: Option<Arc<Compiled>>,
    pooled: Linked,
    slots: Arc<Mutex<Slots>>,
    /// For when every slot is taken: a pass that waits for a probe gives up its worker, but keeps its instance.
    unpooled: OnceCell<Linked>,
}

struct Linked {
    component: PluginPre<HostState>,
    _memory: Kept,
}

impl Linked {
    /// Without `keep_resident` there is no pool.
    fn new(
        compiled: &Compiled,
        limits: PoolLimits,
        keep_resident: Option<usize>,
        budget: &MemoryBudget,
    ) -> Result<Self, Error> {
        let mut memory = budget.keep(0);
        memory.try_resize(compiled.loaded_bytes()).map_err(Error::NoMemoryToLoad)?;
        Ok(Self { component: link(&compiled.load(limits, keep_resident)?)?, _memory: memory })
    }
}

/// A slot keeps some of its last instance's memory for the next.
struct Slots {
    count: usize,
    taken: usize,
    most_taken: usize,
    keep_resident: usize,
    most_growth: usize,
    resident: Kept,
}

/// To be held for as long as its instance lives.
pub struct Slot(Arc<Mutex<Slots>>);

impl Slot {
    pub fn record_growth(&self, bytes: usize) {
        let slots = &mut *self.0.lock();
        slots.most_growth = slots.most_growth.max(bytes);
        slots.resident.resize(slots.most_taken * slots.most_growth.min(slots.keep_resident));
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.0.lock().taken -= 1;
    }
}

impl Pool {
    pub fn new(compiled: &Arc<Compiled>, limits: PoolLimits, budget: &MemoryBudget) -> Result<Self, Error> {
        let keep_resident = keep_resident(budget.totals().limit);
        let (count, resident) = (limits.slots() as usize, budget.keep(0));
        let slots = Slots { count, taken: 0, most_taken: 0, keep_resident, most_growth: 0, resident };
        Ok(Self {
            limits,
            passes: budget.account(quota(limits)),
            webhooks: budget.account(quota(limits)),
            budget: budget.clone(),
            mapped: compiled.is_mapped().then(|| compiled.clone()),
            pooled: Linked::new(compiled, limits, Some(keep_resident), budget)?,
            slots: Arc::new(Mutex::new(slots)),
            unpooled: OnceCell::new(),
        })
    }

    pub fn exports(&self) -> Exports {
        optional_exports(self.pooled.component.instance_pre())
    }

    /// The same code under other limits.
    pub async fn with_limits(&self, limits: PoolLimits) -> Result<Self, Error> {
        self.with_code(move |compiled, budget| Self::new(compiled, limits, budget)).await
    }

    /// What to instantiate, and its slot.
    pub async fn acquire(&self) -> Result<(PluginPre<HostState>, Option<Slot>), Error> {
        if let Some(slot) = self.take_slot() {
            return Ok((self.pooled.component.clone(), Some(slot)));
        }
        let limits = self.limits;
        let load = || self.with_code(move |compiled, budget| Linked::new(compiled, limits, None, budget));
        Ok((self.unpooled.get_or_try_init(load).await?.component.clone(), None))
    }

    fn take_slot(&self) -> Option<Slot> {
        let slots = &mut *self.slots.lock();
        (slots.taken < slots.count).then(|| {
            slots.taken += 1;
            slots.most_taken = slots.most_taken.max(slots.taken);
            Slot(self.slots.clone())
        })
    }

    async fn with_code<T: Send + 'static>(
        &self,
        make: impl FnOnce(&Arc<Compiled>, &MemoryBudget) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let (component, budget) =
            (self.pooled.component.instance_pre().component().clone(), self.budget.clone());
        let mapped = self.mapped.clone();
        blocking(move || make(&mapped.map_or_else(|| Compiled::of(&component).map(Arc::new), Ok)?, &budget))
            .await?
    }
}
