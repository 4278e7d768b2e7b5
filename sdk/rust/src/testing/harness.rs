//! Runs passes over one parent.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};

use super::server::Server;
use super::session::Session;
use super::wire;
use crate::diff::State;
use crate::failure::{HostError, Result};
use crate::host::Level;
use crate::json::{encode, items};
use crate::kind::{Kind, ObjectRef, Resource};
use crate::pass::Phase;
use crate::plan::Plan;
use crate::plugin::PluginFn;
use crate::request::{Reply, Request};

/// One plugin and one parent. Objects with no namespace go in the parent's, which is `default` unless given.
///
/// Where several namespaces have an object of one name, that name stands for the one beside the parent, and
/// `NAMESPACE/NAME` for any other.
pub struct Harness {
    session: Session,
}

impl Harness {
    /// Uses the first controller for the parent's kind. A parent without a `kind` is of the first controller's.
    #[track_caller]
    pub fn new<A>(plugin: impl PluginFn<A>, parent: impl Serialize) -> Self {
        Self::with_config(plugin, json!({}), parent).expect("the plugin should load with an empty config")
    }

    /// The same, with the administrator's `config`. It fails where the host would refuse the plugin.
    #[track_caller]
    pub fn with_config<A>(plugin: impl PluginFn<A>, config: Value, parent: impl Serialize) -> Result<Self> {
        let state = json!({"config": config, "parent": encode(parent)});
        Ok(Self { session: Session::new(Server::start(), plugin, state)? })
    }

    /// Starts where a pass that `homeostat record` saved did: `from_recording(plugin, include_str!("a.json"))`.
    ///
    /// A pass that asks for something which the recorded one did not fails with `NotRecorded`. Give it with
    /// [`Self::insert`], [`Self::assume_complete`] or [`Self::answer`].
    #[track_caller]
    pub fn from_recording<A>(plugin: impl PluginFn<A>, recording: &str) -> Result<Self> {
        let server = Server::start();
        let mut loaded = server.ask(json!({"call": "load", "recording": recording}))?;
        let mut state = loaded["state"].take();
        for key in ["config", "controller", "phase", "nowMs"] {
            state[key] = loaded[key].take();
        }
        Ok(Self { session: Session::new(server, plugin, state)? })
    }

    /// After [`Self::from_recording`]: the harness holds every object of this kind, and any other is absent.
    pub fn assume_complete<K: Resource>(&mut self) {
        let complete = &mut self.session.state["complete"];
        *complete = items(complete).iter().cloned().chain([Kind::of::<K>().fields().into()]).collect();
    }

    /// Runs one pass, takes its steps and writes its status. The plan is the one that `reconcile` returned.
    ///
    /// Where an action fails, the other steps are taken as on a host, and this gives the action's failure.
    pub fn pass(&mut self) -> Result<Plan> {
        self.session.update(json!({"call": "pass"})).map(|(_, plan)| plan)
    }

    /// Runs passes until one changes no object, sends no call, runs no action and has no new outcome for the next,
    /// and returns that one's plan. It panics after 100.
    #[track_caller]
    pub fn settle(&mut self) -> Result<Plan> {
        let mut last = Plan::new();
        for _ in 0..100 {
            match self.session.update(json!({"call": "pass"}))? {
                (result, plan) if result["atRest"] == true => return Ok(plan),
                (_, plan) => last = plan,
            }
        }
        panic!("the plugin still takes steps or changes the status after 100 passes: {last:#?}");
    }

    /// The parent, with the status that was last written.
    pub fn parent(&self) -> &Value {
        &self.session.state["parent"]
    }

    /// The parent, to edit.
    pub fn parent_mut(&mut self) -> &mut Value {
        &mut self.session.state["parent"]
    }

    /// The parent's condition of this type, or null.
    pub fn condition(&self, type_: &str) -> &Value {
        let conditions = items(&self.parent()["status"]["conditions"]);
        conditions.iter().find(|condition| condition["type"] == type_).unwrap_or(&Value::Null)
    }

    /// Every object but the parent, sorted.
    pub fn objects(&self) -> impl Iterator<Item = &Value> {
        items(&self.session.state["objects"]).iter()
    }

    /// The object of this kind and name in any namespace, or null.
    pub fn object<K: Resource>(&self, name: &str) -> &Value {
        self.position::<K>(name).map_or(&Value::Null, |at| &self.session.state["objects"][at])
    }

    /// An object, to edit as someone else would, or to give a status. It panics if there is none.
    #[track_caller]
    pub fn object_mut<K: Resource>(&mut self, name: &str) -> &mut Value {
        let Some(at) = self.position::<K>(name) else { panic!("there is no {} named {name}", K::KIND) };
        &mut self.session.state["objects"][at]
    }

    /// Adds or replaces an object that is nobody's child.
    #[track_caller]
    pub fn insert(&mut self, object: impl Serialize) {
        self.session.edit(json!({"call": "insert", "object": encode(object)}));
    }

    /// Removes an object, as someone else would.
    pub fn remove<K: Resource>(&mut self, name: &str) {
        if let (Some(at), Value::Array(objects)) =
            (self.position::<K>(name), &mut self.session.state["objects"])
        {
            objects.remove(at);
        }
    }

    /// Gives an object the status that its own controller would write once all is well.
    #[track_caller]
    pub fn make_ready<K: Resource>(&mut self, name: &str) {
        let target = wire::target(&ObjectRef::of(self.object_mut::<K>(name)));
        self.session.edit(json!({"call": "makeReady", "target": target}));
    }

    /// Shows a child in this state in the next pass, whatever it is in.
    pub fn force_state<K: Resource>(&mut self, name: &str, state: State) {
        let (kind, name, parent) = (Kind::of::<K>(), name.to_owned(), ObjectRef::of(self.parent()));
        self.session.forced.get_mut().push(Box::new(move |diff| {
            let all = diff.iter_mut().map(|change| (&change.target, &mut change.state));
            if let Some(shown) = ObjectRef::pick(all, &kind, &name, parent.home()) {
                *shown = state;
            }
        }));
    }

    /// Uses another of the plugin's controllers from now on. The parent takes that controller's kind.
    pub fn set_controller(&mut self, name: &str) {
        self.session.state["controller"] = name.into();
        self.parent_mut()["kind"] = Value::Null;
    }

    /// Runs passes in this phase from now on.
    pub fn set_phase(&mut self, phase: Phase) {
        self.session.state["phase"] = phase.name().into();
    }

    /// Answers probes and calls from now on, and so each request of an [`HttpClient`](crate::HttpClient) and each
    /// turn of a [`Stream`](crate::Stream). Nothing is sent to a real server.
    pub fn answer(&mut self, answer: impl FnMut(&Request) -> Result<Reply, HostError> + 'static) {
        self.session.answer = Some(Rc::new(RefCell::new(answer)));
    }

    /// Moves the clock, which starts at 1,700,000,000 seconds after the Unix epoch.
    pub fn advance(&mut self, by: Duration) {
        let now = &mut self.session.state["nowMs"];
        *now = (now.as_u64().unwrap_or_default() + by.as_millis() as u64).into();
    }

    /// All that passes have written with [`Pass::log`](crate::Pass::log).
    pub fn log(&self) -> Vec<(Level, String)> {
        self.session.log.borrow().clone()
    }

    fn position<K: Resource>(&self, name: &str) -> Option<usize> {
        let targets: Vec<_> = self.objects().map(ObjectRef::of).collect();
        ObjectRef::pick(targets.iter().zip(0..), &Kind::of::<K>(), name, ObjectRef::of(self.parent()).home())
    }
}
