//! One instance of a plugin, which lives for one pass, as core's `Instance`, or for one action or webhook request.

use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use homeostat_core::budget::{Account, Claim};
use homeostat_core::model::contract::{Change, Child, Context, Failure, Json, Plan, Verdict, reason};
use homeostat_core::model::text::cut;
use homeostat_core::plugin::code::{Instance, Observe, Usage};
use homeostat_core::plugin::limits::Limits;
use wasmtime::component::{Instance as RawInstance, Lift};
use wasmtime::{Engine, Store, UpdateDeadline};

use crate::bindings::{
    ACT, ADMIT, AdmitResult, CONVERT, OptionalResult, Plugin, PluginPre, reconciler as wit,
};
use crate::imports::{HostState, MAX_HANDLES};
use crate::memory::Limiter;
use crate::meter::Meter;
use crate::output::Output;
use crate::pool::{Pool, Slot};
use crate::scheduler::SchedulerHandle;
use crate::trap;

/// A store, its slot in the pool and its memory. The store is dropped first, so both are free when they are released.
struct PooledStore {
    store: Store<HostState>,
    slot: Option<Slot>,
    _claim: Arc<Claim>,
}

impl Drop for PooledStore {
    fn drop(&mut self) {
        self.slot.iter().for_each(|slot| slot.record_growth(self.store.data().limiter.growth()));
    }
}

/// The exports that will be called: the reconciler's for a pass, or a raw instance for an optional one.
pub trait GuestExports: Sized + Send + 'static {
    fn instantiate(
        linked: &PluginPre<HostState>,
        store: &mut Store<HostState>,
    ) -> impl Future<Output = wasmtime::Result<Self>> + Send;
}

impl GuestExports for Plugin {
    async fn instantiate(
        linked: &PluginPre<HostState>,
        store: &mut Store<HostState>,
    ) -> wasmtime::Result<Self> {
        linked.instantiate_async(store).await
    }
}

impl GuestExports for RawInstance {
    async fn instantiate(
        linked: &PluginPre<HostState>,
        store: &mut Store<HostState>,
    ) -> wasmtime::Result<Self> {
        linked.instance_pre().instantiate_async(store).await
    }
}

pub struct Guest<E: GuestExports = Plugin> {
    engine: Engine,
    scheduler: Arc<SchedulerHandle>,
    meter: Arc<Meter>,
    output: Arc<Output>,
    /// A call takes this along, because it may move to another thread. One that fails does not give it back.
    idle: Option<(PooledStore, E)>,
}

impl<E: GuestExports> Guest<E> {
    pub async fn start(
        pool: &Pool,
        account: &Account,
        scheduler: Arc<SchedulerHandle>,
        stdin: Bytes,
        observer: Arc<dyn Observe>,
        limits: &Limits,
    ) -> Result<Self, Failure> {
        let (linked, slot) = pool.acquire().await?;
        let meter = Arc::new(Meter::new(limits));
        let output = Arc::new(Output::new(observer.clone(), limits));
        let claim = Arc::new(account.claim());
        let limiter = Limiter::new(meter.clone(), claim.clone());
        let engine = linked.engine().clone();
        let store =
            new_store(&engine, HostState::new(observer, meter.clone(), stdin, output.clone(), limiter));

        let mut pooled = PooledStore { store, slot, _claim: claim };
        let mut guest = Self { engine, scheduler, meter, output, idle: None };
        let starting = async move {
            let exports = E::instantiate(&linked, &mut pooled.store).await?;
            pooled.store.data_mut().limiter.mark_started();
            Ok(((pooled, exports), ()))
        };
        guest.run(starting).await?;
        Ok(guest)
    }

    fn take(&mut self) -> Result<(PooledStore, E), Failure> {
        self.idle.take().ok_or_else(|| Failure::new(reason::TRAPPED, "the instance has already been stopped"))
    }

    async fn run<T: Send + 'static>(
        &mut self,
        call: impl Future<Output = wasmtime::Result<((PooledStore, E), T)>> + Send + 'static,
    ) -> Result<T, Failure> {
        let ended = self.scheduler.run(&self.engine, &self.meter, call).await;
        self.output.flush();
        let (idle, answer) =
            ended.map_err(|error| trap::explain(&error, self.meter.limits(), &self.output))?;
        self.idle = Some(idle);
        Ok(answer)
    }
}

impl Guest {
    pub async fn describe(&mut self) -> Result<Json, Failure> {
        let (mut pooled, exports) = self.take()?;
        let call = async move {
            let answer = exports.homeostat_plugin_reconciler().call_describe(&mut pooled.store).await?;
            Ok(((pooled, exports), answer))
        };
        self.run(call).await?.map_err(|message| Failure::new(reason::INVALID, cut(&message, 4096)))
    }
}

impl Guest<RawInstance> {
    pub async fn admit(&mut self, webhook: &str, request: &str) -> Result<Verdict, Failure> {
        let AdmitResult { denial, patch, warnings, options } = self.call(ADMIT, webhook, request).await??;
        Ok(Verdict { denial, patch, warnings, options })
    }

    pub async fn act(&mut self, name: &str, context: &str) -> Result<Json, Failure> {
        self.call(ACT, name, context).await?
    }

    /// The outer error ends the instance; the inner one is the plugin's own.
    pub async fn convert(&mut self, body: &str, api_version: &str) -> Result<Result<Json, Failure>, Failure> {
        self.call(CONVERT, body, api_version).await
    }

    async fn call<T: Lift + Send + Sync + 'static>(
        &mut self,
        (interface, name): (&'static str, &'static str),
        first: &str,
        second: &str,
    ) -> Result<Result<T, Failure>, Failure> {
        let ((mut pooled, instance), first, second) = (self.take()?, first.to_owned(), second.to_owned());
        let call = async move {
            let store = &mut pooled.store;
            let within = instance.get_export_index(&mut *store, None, interface);
            let index = within.and_then(|within| instance.get_export_index(&mut *store, Some(&within), name));
            let index = index.ok_or_else(|| wasmtime::format_err!("it has no function `{name}`"))?;
            let function = instance.get_typed_func::<(&str, &str), OptionalResult<T>>(&mut *store, &index)?;
            let (answer,) = function.call_async(store, (&first, &second)).await?;
            Ok(((pooled, instance), answer))
        };
        Ok(self.run(call).await?.map_err(Into::into))
    }
}

fn new_store(engine: &Engine, state: HostState) -> Store<HostState> {
    let returned_bytes = state.meter.returned_bytes();
    let mut store = Store::new(engine, state);
    store.limiter_async(|state| &mut state.limiter);
    store.set_hostcall_fuel(returned_bytes);
    store.set_max_component_handles(MAX_HANDLES);
    store.set_epoch_deadline(1);
    // Failing here, and not between polls, gives the author a backtrace of where the time went.
    store.epoch_deadline_callback(|store| {
        let meter = &store.data().meter;
        meter.check_time()?;
        let ticks = if meter.is_heavy() { 4 } else { 1 };
        Ok(UpdateDeadline::YieldCustom(ticks, Box::pin(tokio::task::yield_now())))
    });
    store
}

#[async_trait]
impl Instance for Guest {
    async fn desire(&mut self, context: &Context) -> Result<Vec<Child>, Failure> {
        let ((mut pooled, exports), context) = (self.take()?, wit::Context::from(context.clone()));
        let call = async move {
            let answer =
                exports.homeostat_plugin_reconciler().call_desire(&mut pooled.store, &context).await?;
            Ok(((pooled, exports), answer))
        };
        Ok(self.run(call).await??.into_iter().map(Into::into).collect())
    }

    async fn reconcile(&mut self, context: &Context, diff: &[Change]) -> Result<Plan, Failure> {
        let ((mut pooled, exports), context) = (self.take()?, wit::Context::from(context.clone()));
        let diff: Vec<wit::Change> = diff.iter().cloned().map(Into::into).collect();
        let call = async move {
            let reconciler = exports.homeostat_plugin_reconciler();
            let answer = reconciler.call_reconcile(&mut pooled.store, &context, &diff).await?;
            Ok(((pooled, exports), answer))
        };
        Ok(self.run(call).await??.into())
    }

    fn usage(&self) -> Usage {
        self.meter.usage()
    }
}

impl<E: GuestExports> Drop for Guest<E> {
    fn drop(&mut self) {
        self.scheduler.retire(&self.meter, self.idle.take());
    }
}
