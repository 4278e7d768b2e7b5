//! One instance of a plugin, which lives for one pass: core's `Instance`.

use std::sync::Arc;

use async_trait::async_trait;
use homeostat_core::contract::{Change, Child, Context, Failure, Json, Plan, reason};
use homeostat_core::limits::Limits;
use homeostat_core::plugin::{Instance, Observe, Usage};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use wasmtime::component::Component;
use wasmtime::{Engine, Store, UpdateDeadline};

use crate::bindings::{Plugin, PluginPre, reconciler as wit};
use crate::engine::{Compiled, Shape};
use crate::error::{Error, cut};
use crate::imports::{MAX_HANDLES, State};
use crate::lanes::Share;
use crate::meter::{Allocations, Meter};
use crate::output::Output;
use crate::{link, trap};

/// A linked component, and the room that there is for its instances.
pub struct Pool {
    shape: Shape,
    linked: PluginPre<State>,
    slots: Arc<Semaphore>,
    /// Leave to grow large, which only a quarter of the plugin's workers have at once.
    large_slots: Arc<Semaphore>,
}

impl Pool {
    pub fn new(compiled: &Compiled, shape: Shape) -> Result<Self, Error> {
        let linked = link::link(&compiled.place(shape)?)?;
        let [slots, large_slots] =
            [shape.slots(), shape.workers.div_ceil(4)].map(|count| Arc::new(Semaphore::new(count as usize)));
        Ok(Self { shape, linked, slots, large_slots })
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    pub fn component(&self) -> &Component {
        self.linked.instance_pre().component()
    }
}

/// The store comes first, so that it has left its slot by the time that the next one is let in.
struct Seat {
    store: Store<State>,
    _slot: OwnedSemaphorePermit,
}

pub struct Guest {
    engine: Engine,
    share: Arc<Share>,
    meter: Arc<Meter>,
    output: Arc<Output>,
    /// A call takes this along, because it may move to another thread. One that fails does not give it back.
    idle: Option<(Seat, Plugin)>,
}

impl Guest {
    pub async fn start(
        pool: &Pool,
        share: Arc<Share>,
        world: Arc<dyn Observe>,
        limits: &Limits,
    ) -> Result<Self, Failure> {
        let slot = pool.slots.clone().acquire_owned().await;
        let slot = slot.map_err(|error| Failure::new(reason::UNAVAILABLE, error.to_string()))?;
        let meter = Arc::new(Meter::new(limits));
        let output = Arc::new(Output::new(world.clone(), limits));
        let allocations = Allocations::new(meter.clone(), pool.large_slots.clone());
        let engine = pool.linked.engine().clone();
        let store = new_store(&engine, State::new(world, meter.clone(), output.clone(), allocations));

        let (mut seat, linked) = (Seat { store, _slot: slot }, pool.linked.clone());
        let mut guest = Self { engine, share, meter, output, idle: None };
        let starting = async move {
            let exports = linked.instantiate_async(&mut seat.store).await?;
            seat.store.data_mut().allocations.mark_started();
            Ok(((seat, exports), ()))
        };
        guest.run(starting).await?;
        Ok(guest)
    }

    pub async fn describe(&mut self) -> Result<Json, Failure> {
        let (mut seat, exports) = self.take()?;
        let call = async move {
            let answer = exports.homeostat_plugin_reconciler().call_describe(&mut seat.store).await?;
            Ok(((seat, exports), answer))
        };
        self.run(call).await?.map_err(|message| Failure::new(reason::INVALID, cut(&message, 4096)))
    }

    fn take(&mut self) -> Result<(Seat, Plugin), Failure> {
        self.idle.take().ok_or_else(|| Failure::new(reason::TRAPPED, "the instance has already been stopped"))
    }

    async fn run<T: Send + 'static>(
        &mut self,
        call: impl Future<Output = wasmtime::Result<((Seat, Plugin), T)>> + Send + 'static,
    ) -> Result<T, Failure> {
        let ended = self.share.run(&self.engine, &self.meter, call).await;
        self.output.flush();
        let (idle, answer) =
            ended.map_err(|error| trap::explain(&error, self.meter.limits(), &self.output))?;
        self.idle = Some(idle);
        Ok(answer)
    }
}

fn new_store(engine: &Engine, state: State) -> Store<State> {
    let returned_bytes = state.meter.returned_bytes();
    let mut store = Store::new(engine, state);
    store.limiter_async(|state| &mut state.allocations);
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
        let ((mut seat, exports), context) = (self.take()?, wit::Context::from(context.clone()));
        let call = async move {
            let answer = exports.homeostat_plugin_reconciler().call_desire(&mut seat.store, &context).await?;
            Ok(((seat, exports), answer))
        };
        Ok(self.run(call).await??.into_iter().map(Into::into).collect())
    }

    async fn reconcile(&mut self, context: &Context, diff: &[Change]) -> Result<Plan, Failure> {
        let ((mut seat, exports), context) = (self.take()?, wit::Context::from(context.clone()));
        let diff: Vec<wit::Change> = diff.iter().cloned().map(Into::into).collect();
        let call = async move {
            let reconciler = exports.homeostat_plugin_reconciler();
            let answer = reconciler.call_reconcile(&mut seat.store, &context, &diff).await?;
            Ok(((seat, exports), answer))
        };
        Ok(self.run(call).await??.into())
    }

    fn usage(&self) -> Usage {
        self.meter.usage()
    }
}

impl Drop for Guest {
    fn drop(&mut self) {
        self.share.retire(&self.meter, self.idle.take());
    }
}
