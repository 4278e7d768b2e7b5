//! Wraps a plugin's code. It notes what each parent's last pass asked for, tells of its actions and calls, and can
//! set the plugin's clock ahead.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use homeostat_cluster::ParentId;
use homeostat_core::model::contract::{
    Action, Change, Child, Context, Failure, HostError, Json, Level, ObjectRef, Outcome, Plan, Query, Reply,
    Request, Retry, reason,
};
use homeostat_core::model::json::text;
use homeostat_core::model::options::ChildOptions;
use homeostat_core::model::strict;
use homeostat_core::plugin::code::{Exports, Instance, Observe, Plugin, Usage};
use homeostat_core::plugin::limits::Limits;
use parking_lot::Mutex;
use serde_json::Value;

use super::confinement::Confinement;
use super::crash::EffectId;
use super::side_effects::{Owner, SideEffects};
use super::step_order::CRASH_ACTION;

const HELD_BACK: &str = "verify sends requests and logins only to the server of outside.yaml";

#[derive(Clone, Default)]
pub struct LastPass {
    /// Says which request of it, or of one of its actions, was not sent, and why.
    pub unsent: Option<String>,
    /// After how long it, or an action that failed, asked to run again.
    pub timer: Option<Duration>,
    /// The diff, with the options that `desire` gave each child.
    pub children: Vec<(Change, ChildOptions)>,
}

#[derive(Default)]
pub struct Instruments {
    pub passes: Mutex<BTreeMap<ParentId, LastPass>>,
    pub clock_ahead_ms: AtomicU64,
    pub effects: Mutex<SideEffects>,
    /// None where the project has no server, and the host sends nothing at all.
    pub confinement: Option<Confinement>,
}

impl Instruments {
    /// None where the request is sent.
    fn why_unsent(&self, request: &Request) -> Option<String> {
        match &self.confinement {
            None => Some(format!("{request}, and without an outside.yaml verify sends no requests")),
            Some(confinement) => {
                confinement.holds_back(request).then(|| format!("{request}, and {HELD_BACK}"))
            }
        }
    }

    /// Code that runs in a host which has crashed gets no further.
    async fn halt_if_down(&self) {
        if self.effects.lock().is_down {
            std::future::pending::<()>().await;
        }
    }
}

pub struct InstrumentedPlugin {
    pub code: Arc<dyn Plugin>,
    pub instruments: Arc<Instruments>,
}

struct InstrumentedInstance {
    instance: Box<dyn Instance>,
    observer: Arc<InstrumentedObserver>,
    options: Vec<ChildOptions>,
}

struct InstrumentedObserver {
    real: Arc<dyn Observe>,
    instruments: Arc<Instruments>,
    /// None in a pass.
    action: Option<EffectId>,
    unsent: Mutex<Option<String>>,
}

fn timer_of(failure: &Failure) -> Option<Duration> {
    if let Retry::AfterMs(ms) = failure.retry { Some(Duration::from_millis(ms)) } else { None }
}

fn owner_of(context: &Context) -> Owner {
    Owner::new(&context.controller, &serde_json::from_str(&context.parent).unwrap_or_default())
}

impl InstrumentedPlugin {
    fn observer(&self, real: Arc<dyn Observe>, action: Option<EffectId>) -> Arc<InstrumentedObserver> {
        Arc::new(InstrumentedObserver {
            real,
            instruments: self.instruments.clone(),
            action,
            unsent: Mutex::default(),
        })
    }
}

#[async_trait]
impl Plugin for InstrumentedPlugin {
    async fn describe(&self, config: &str, limits: &Limits) -> Result<Json, Failure> {
        self.code.describe(config, limits).await
    }

    fn exports(&self) -> Exports {
        self.code.exports()
    }

    async fn instantiate(
        &self,
        real: Arc<dyn Observe>,
        limits: &Limits,
    ) -> Result<Box<dyn Instance>, Failure> {
        let observer = self.observer(real, None);
        let instance = self.code.instantiate(observer.clone(), limits).await?;
        Ok(Box::new(InstrumentedInstance { instance, observer, options: Vec::new() }))
    }

    async fn act(
        &self,
        real: Arc<dyn Observe>,
        limits: &Limits,
        name: &str,
        context: &str,
    ) -> Result<Json, Failure> {
        let instruments = &self.instruments;
        instruments.effects.lock().is_down |= name == CRASH_ACTION;
        instruments.halt_if_down().await;
        let given: Value = serde_json::from_str(context).unwrap_or_default();
        let owner = Owner::new(text(&given["controller"]), &given["parent"]);
        let id = instruments.effects.lock().action_begins(&owner, name, &given["input"]);
        instruments.halt_if_down().await;

        let observer = self.observer(real, Some(id.clone()));
        let result = self.code.act(observer.clone(), limits, name, context).await;
        if let Some(pass) = instruments.passes.lock().get_mut(&owner.id) {
            pass.unsent = pass.unsent.take().or(observer.unsent.lock().take());
            pass.timer = pass.timer.into_iter().chain(result.as_ref().err().and_then(timer_of)).min();
        }
        instruments.effects.lock().action_ends(&id);
        instruments.halt_if_down().await;
        result
    }
}

impl InstrumentedInstance {
    fn note(&mut self, parent: ParentId, diff: &[Change], result: Result<&Plan, &Failure>) {
        let options = self.options.drain(..).chain(std::iter::repeat_with(ChildOptions::default));
        let pass = LastPass {
            unsent: self.observer.unsent.lock().clone(),
            timer: result.map_or_else(timer_of, |plan| plan.again_in_ms.map(Duration::from_millis)),
            children: diff.iter().cloned().zip(options).collect(),
        };
        self.observer.instruments.passes.lock().insert(parent, pass);
    }

    fn review(&self, owner: &Owner, mut plan: Plan) -> Result<Plan, Failure> {
        for step in &plan.steps {
            if let Action::Call(request) = &step.action {
                self.observer.admit(request)?;
            }
        }
        self.observer.instruments.effects.lock().planned(owner, &mut plan, &self.observer.last_outcomes());
        Ok(plan)
    }
}

impl InstrumentedObserver {
    /// Without a server it is the host that refuses, after its own checks.
    fn admit(&self, request: &Request) -> Result<(), HostError> {
        let Some(why) = self.instruments.why_unsent(request) else { return Ok(()) };
        self.unsent.lock().get_or_insert(why);
        match self.instruments.confinement {
            Some(_) => Err(HostError::new(reason::UNAVAILABLE, format!("{request} failed: {HELD_BACK}"))),
            None => Ok(()),
        }
    }
}

#[async_trait]
impl Instance for InstrumentedInstance {
    async fn desire(&mut self, context: &Context) -> Result<Vec<Child>, Failure> {
        let desired = self.instance.desire(context).await;
        match &desired {
            Ok(children) => {
                let options = |child: &Child| strict::options(child.options.as_deref()).unwrap_or_default();
                self.options = children.iter().map(options).collect();
            }
            Err(failure) => self.note(owner_of(context).id, &[], Err(failure)),
        }
        desired
    }

    async fn reconcile(&mut self, context: &Context, diff: &[Change]) -> Result<Plan, Failure> {
        let (plan, owner) = (self.instance.reconcile(context, diff).await, owner_of(context));
        self.observer.instruments.halt_if_down().await;
        let plan = plan.and_then(|plan| self.review(&owner, plan));
        self.note(owner.id, diff, plan.as_ref());
        plan
    }

    fn usage(&self) -> Usage {
        self.instance.usage()
    }
}

#[async_trait]
impl Observe for InstrumentedObserver {
    fn config(&self) -> Json {
        self.real.config()
    }

    async fn get(&self, target: ObjectRef) -> Result<Option<Json>, HostError> {
        self.real.get(target).await
    }

    async fn find(&self, query: Query) -> Result<Vec<Json>, HostError> {
        self.real.find(query).await
    }

    async fn children(&self, api_version: String, kind: String) -> Result<Vec<Json>, HostError> {
        self.real.children(api_version, kind).await
    }

    async fn probe(&self, request: Request) -> Result<Reply, HostError> {
        self.admit(&request)?;
        if let Some(action) = &self.action {
            self.instruments.effects.lock().action_sends(action, &request);
        }
        self.instruments.halt_if_down().await;
        self.real.probe(request).await
    }

    fn last_outcomes(&self) -> Vec<Outcome> {
        self.real.last_outcomes()
    }

    fn now_ms(&self) -> u64 {
        self.real.now_ms() + self.instruments.clock_ahead_ms.load(Ordering::Relaxed)
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        self.real.fill_random(bytes);
    }

    fn log(&self, level: Level, message: &str) {
        self.real.log(level, message);
    }
}
