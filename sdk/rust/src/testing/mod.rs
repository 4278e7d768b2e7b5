//! Runs a plugin's passes and webhooks natively, with no Wasm and no cluster.
//!
//! The harness keeps objects in memory, diffs them field by field and takes a plan's steps. It refuses a kind,
//! a namespace or a name that the manifest does not ask for. It is no API server: it fills in no defaults, validates nothing and knows no
//! grants, and patches and Events are only in the plan that it returns.

mod recording;
mod selector;
mod store;
mod webhooks;
mod world;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use recording::Recording;
use serde::Serialize;
use serde_json::{Value, json};
use store::{Entry, Wanted};
pub use webhooks::{Admitted, WebhookHarness};
use world::{World, denied, kind_of};

use crate::child::Child;
use crate::diff::State;
use crate::failure::{Failure, HostError, Result};
use crate::json::{Fields, encode, items, text};
use crate::kind::{Kind, ObjectRef, Resource};
use crate::pass::{Level, Phase};
use crate::plan::{Action, Plan, Step};
use crate::plugin::{Plugin, PluginFn};
use crate::request::{Exchange, Outcome, Reply, Request};

/// One plugin and one parent. Objects with no namespace go in the parent's, which is `default` unless given.
///
/// Where several namespaces have an object of one name, that name stands for the one beside the parent, and
/// `NAMESPACE/NAME` for any other.
pub struct Harness {
    plugin: Plugin,
    world: World,
    phase: Phase,
    forced: Vec<(ObjectRef, State)>,
}

impl Harness {
    /// Uses the first controller for the parent's kind. A parent without a `kind` is of the first controller's.
    #[track_caller]
    pub fn new<A>(plugin: impl PluginFn<A>, parent: impl Serialize) -> Self {
        match Self::with_config(plugin, json!({}), parent) {
            Ok(harness) => harness,
            Err(failure) => panic!("the plugin refuses an empty config: {failure}"),
        }
    }

    /// The same, with the administrator's `config`. It fails where the host would refuse the plugin for it.
    #[track_caller]
    pub fn with_config<A>(plugin: impl PluginFn<A>, config: Value, parent: impl Serialize) -> Result<Self> {
        let plugin = plugin.__make(&|| config.to_string())?;
        let (manifest, mut parent) = (plugin.manifest(), encode(parent));
        let suits = |entry: &&Value| parent["kind"].is_null() || entry["parent"]["kind"] == parent["kind"];
        let Some(controller) = items(&manifest["controllers"]).iter().find(suits).cloned() else {
            panic!("the plugin has no controller for the kind {}", parent["kind"]);
        };
        for key in ["apiVersion", "kind"] {
            parent[key] = controller["parent"][key].clone();
        }
        let world = World::new(manifest, config, text(&controller["name"]));
        let mut harness = Self { plugin, world, phase: Phase::Active, forced: Vec::new() };
        harness.world.parent = harness.world.placed(parent);
        Ok(harness)
    }

    /// Starts where a pass that `homeostat record` saved did: `from_recording(plugin, include_str!("a.json"))`.
    ///
    /// A pass that asks for something which the recorded one did not fails with `NotRecorded`. Give it with
    /// [`Self::insert`], [`Self::assume_complete`] or [`Self::answer`].
    pub fn from_recording<A>(plugin: impl PluginFn<A>, recording: &str) -> Result<Self> {
        let recording = Recording::read(recording)?;
        let (file, phase) = (&recording.file, recording.phase());
        let (plugin, controller) =
            (plugin.__make(&|| file["config"].to_string())?, text(&file["controller"]));
        plugin.named(controller)?;
        let mut world = World::new(plugin.manifest(), file["config"].clone(), controller);
        world.parent = file["parent"].clone();
        world.now_ms = file["nowMs"].as_u64().unwrap_or_default();
        world.outcomes = recording.outcomes();
        let read = items(&file["reads"]).iter().flat_map(|read| items(&read["objects"]));
        let children = items(&file["children"]).iter().map(|object| (object, true));
        for (object, is_child) in read.map(|object| (object, false)).chain(children) {
            let (target, controller) = (ObjectRef::of(object), controller.to_owned());
            let child =
                Wanted { controller, target: target.clone(), body: Value::Null, options: Fields::default() };
            world
                .store
                .0
                .insert(target, Entry { object: object.clone(), applied: is_child.then_some(child) });
        }
        world.store.0.remove(&ObjectRef::of(&world.parent));
        world.recording = Some(Rc::new(RefCell::new(recording)));
        Ok(Self { plugin, world, phase, forced: Vec::new() })
    }

    /// After [`Self::from_recording`]: the harness holds every object of this kind, and any other is absent.
    pub fn assume_complete<K: Resource>(&mut self) {
        if let Some(recording) = &self.world.recording {
            recording.borrow_mut().complete.insert(Kind::of::<K>());
        }
    }

    /// Runs one pass, takes its steps and writes its status.
    pub fn pass(&mut self) -> Result<Plan> {
        self.note_objects();
        let outcome = self.decide();
        if let Some(missed) = self.world.recording.as_ref().and_then(|one| one.borrow_mut().missed.take()) {
            return Err(missed.into());
        }
        let status = match &outcome {
            Ok((plan, _)) => plan.whole_status(),
            Err(failure) => failure.status.clone(),
        };
        if let Some(status) = status {
            self.world.parent["status"] = status;
        }
        let (plan, wanted) = outcome?;
        self.run(&plan, &wanted);
        Ok(plan)
    }

    /// Runs passes until one has no step but Events and leaves the status as it was, and returns that one's plan.
    /// It panics after 100.
    #[track_caller]
    pub fn settle(&mut self) -> Result<Plan> {
        for _ in 0..100 {
            let status = self.world.parent["status"].clone();
            let plan = self.pass()?;
            let only_tells = plan.steps().iter().all(|step| matches!(step.action, Action::Emit { .. }));
            if only_tells && self.world.parent["status"] == status {
                return Ok(plan);
            }
        }
        panic!(
            "the plugin still takes steps or changes the status after 100 passes: {:#?}",
            self.pass()?.steps()
        );
    }

    /// The parent, with the status that was last written.
    pub fn parent(&self) -> &Value {
        &self.world.parent
    }

    /// The parent, to edit.
    pub fn parent_mut(&mut self) -> &mut Value {
        &mut self.world.parent
    }

    /// The parent's condition of this type, or null.
    pub fn condition(&self, type_: &str) -> &Value {
        let conditions = items(&self.world.parent["status"]["conditions"]);
        conditions.iter().find(|condition| condition["type"] == type_).unwrap_or(&Value::Null)
    }

    /// Every object but the parent, sorted.
    pub fn objects(&self) -> impl Iterator<Item = &Value> {
        self.world.store.0.values().map(|entry| &entry.object)
    }

    /// The object of this kind and name in any namespace, or null.
    pub fn object<K: Resource>(&self, name: &str) -> &Value {
        self.target::<K>(name).map_or(&Value::Null, |target| &self.world.store.0[&target].object)
    }

    /// An object, to edit as someone else would, or to give a status. It panics if there is none.
    #[track_caller]
    pub fn object_mut<K: Resource>(&mut self, name: &str) -> &mut Value {
        match self.target::<K>(name).and_then(|target| self.world.store.0.get_mut(&target)) {
            Some(entry) => &mut entry.object,
            None => panic!("there is no {} named {name}", K::KIND),
        }
    }

    /// Adds or replaces an object that is nobody's child.
    #[track_caller]
    pub fn insert(&mut self, object: impl Serialize) {
        let object = self.world.placed(encode(object));
        self.world.store.0.insert(ObjectRef::of(&object), Entry { object, applied: None });
    }

    /// Removes an object, as someone else would.
    pub fn remove<K: Resource>(&mut self, name: &str) {
        self.note_objects();
        if let Some(target) = self.target::<K>(name) {
            self.world.store.0.remove(&target);
        }
    }

    /// Gives an object the status that its own controller would write once all is well.
    #[track_caller]
    pub fn make_ready<K: Resource>(&mut self, name: &str) {
        let object = self.object_mut::<K>(name);
        object["status"] = store::healthy_status(object);
    }

    /// Shows a child in this state in the next pass, whatever it is in.
    pub fn force_state<K: Resource>(&mut self, name: &str, state: State) {
        let (namespace, name) =
            name.split_once('/').map_or((None, name), |(place, name)| (Some(place), name));
        let metadata = json!({"namespace": namespace, "name": name});
        let object =
            self.world.placed(json!({"apiVersion": K::API_VERSION, "kind": K::KIND, "metadata": metadata}));
        self.forced.push((ObjectRef::of(&object), state));
    }

    /// Uses another of the plugin's controllers from now on.
    pub fn set_controller(&mut self, name: &str) {
        self.world.controller = name.to_owned();
    }

    /// Runs passes in this phase from now on.
    pub fn set_phase(&mut self, phase: Phase) {
        self.phase = phase;
    }

    /// Answers probes and calls from now on.
    pub fn answer(&mut self, answer: impl FnMut(&Request) -> Result<Reply, HostError> + 'static) {
        self.world.answer = Some(Rc::new(RefCell::new(answer)));
    }

    /// Moves the clock, which starts at 1,700,000,000 seconds after the Unix epoch.
    pub fn advance(&mut self, by: Duration) {
        self.world.now_ms += by.as_millis() as u64;
    }

    /// All that passes have written with [`Pass::log`](crate::Pass::log).
    pub fn log(&self) -> Vec<(Level, String)> {
        self.world.log.borrow().clone()
    }

    fn note_objects(&self) {
        if let Some(recording) = &self.world.recording {
            recording.borrow_mut().seen.extend(self.world.store.0.keys().cloned());
        }
    }

    fn target<K: Resource>(&self, name: &str) -> Option<ObjectRef> {
        let all = self.world.store.0.keys().map(|target| (target, target));
        ObjectRef::pick::<_, K>(all, name, self.world.home().as_deref()).cloned()
    }

    fn decide(&mut self) -> Result<(Plan, Vec<Wanted>)> {
        let controller = self.plugin.named(&self.world.controller)?;
        let desired =
            controller.desire(&self.world.parent.to_string(), self.phase, Rc::new(self.world.clone()))?;
        let mut wanted = Vec::new();
        for child in &desired.children {
            wanted.push(self.accept(child, &wanted)?);
        }
        let mut diff = self.world.store.diff(&self.world.controller, &wanted);
        if let Some(recording) = &self.world.recording {
            let bodies: Vec<_> = desired.children.iter().map(Child::body).collect();
            recording.borrow_mut().restore(&mut diff, &bodies);
        }
        for (target, state) in self.forced.drain(..) {
            diff.iter_mut()
                .filter(|change| change.target == target)
                .for_each(|change| change.state = state.clone());
        }
        let plan = desired.reconcile(diff)?;
        plan.steps().iter().try_for_each(|step| self.check(step, &wanted))?;
        Ok((plan, wanted))
    }

    fn accept(&self, child: &Child, earlier: &[Wanted]) -> Result<Wanted> {
        let invalid = |message: String| Err(Failure::new("InvalidChild", message));
        if text(&child.body["metadata"]["name"]).is_empty() {
            return invalid(format!("child {} has no name", earlier.len()));
        }
        let body = self.world.placed(child.body.clone());
        let target = ObjectRef::of(&body);
        if earlier.iter().any(|other| other.target == target) {
            return invalid(format!("desire names {target} twice"));
        }
        let (entry, given) =
            (self.world.owns(&kind_of(&target))?, child.body["metadata"]["namespace"].as_str());
        // Of other kinds, the harness cannot know that they have a namespace.
        let needs_one =
            target.namespace.is_some() && ["v1", "apps/v1", "batch/v1"].contains(&&*target.api_version);
        if needs_one && given.is_none() && self.world.home().is_none() {
            return invalid(format!("{target} needs a namespace, since its parent has none"));
        } else if !self.world.reaches(entry, given, Some(&target.name)) {
            return Err(denied(format!("own {target} by that name or in that namespace")).into());
        }
        let mut options = entry["options"].as_object().cloned().unwrap_or_default();
        options.extend(child.options.0.0.clone());
        Ok(Wanted { controller: self.world.controller.clone(), target, body, options: Fields(options) })
    }

    fn check(&self, step: &Step, wanted: &[Wanted]) -> Result<(), HostError> {
        let may = |verb: &str, target: &ObjectRef| {
            let is_child =
                self.world.store.children(&self.world.controller).any(|(child, _)| child.target == *target);
            let allowed = is_child || self.world.may_change(target, verb);
            allowed.then_some(()).ok_or_else(|| denied(format!("{verb} {} {}", kind_of(target), target.name)))
        };
        match &step.action {
            Action::Apply(target) | Action::Adopt(target)
                if wanted.iter().all(|child| child.target != *target) =>
            {
                Err(HostError::new(
                    "InvalidPlan",
                    format!("a step applies {target}, which desire does not name"),
                ))
            }
            Action::Delete(target) => may("delete", target),
            Action::Evict(target) => may("evict", target),
            Action::Patch { target, .. } => may("patch", target),
            Action::Call(_) if self.world.manifest["calls"].is_null() => Err(denied("send calls")),
            _ => Ok(()),
        }
    }

    fn run(&mut self, plan: &Plan, wanted: &[Wanted]) {
        let mut outcomes: Vec<Outcome> = Vec::new();
        for step in plan.steps() {
            let label = text(step.options.get("label")).to_owned();
            let succeeded =
                |at: &u32| outcomes.get(*at as usize).is_some_and(|outcome| outcome.error.is_none());
            let (reply, error) = match step.after.iter().all(succeeded) {
                true => self.take(step, wanted),
                false => (None, Some(HostError::new("Skipped", "a step that it waits for failed"))),
            };
            outcomes.push(Outcome { label, reply, error });
        }
        outcomes.retain(|outcome| !outcome.label.is_empty());
        self.world.outcomes = outcomes;
    }

    fn take(&mut self, step: &Step, wanted: &[Wanted]) -> (Option<Reply>, Option<HostError>) {
        let store = &mut self.world.store;
        match &step.action {
            Action::Apply(target) | Action::Adopt(target) => {
                wanted.iter().filter(|child| child.target == *target).for_each(|child| store.apply(child));
            }
            Action::Release(target) => store.release(target),
            Action::Delete(target) | Action::Evict(target) => {
                store.delete(target, wanted.iter().all(|child| child.target != *target));
            }
            Action::Call(request) => {
                return match self.world.send("calls", request) {
                    Ok(reply) if is_expected(request, &reply) => (Some(reply), None),
                    Ok(reply) => (
                        Some(reply),
                        Some(HostError::new("UnexpectedReply", "the call expects another code")),
                    ),
                    Err(error) => (None, Some(error)),
                };
            }
            Action::Patch { .. } | Action::Emit { .. } | Action::Extension { .. } => {}
        }
        (None, None)
    }
}

fn is_expected(request: &Request, reply: &Reply) -> bool {
    match (request.options.get("expect"), &request.exchange) {
        (Value::Array(codes), _) => codes.contains(&reply.code.into()),
        (_, Exchange::Http { .. }) => (200..300).contains(&reply.code),
        _ => reply.code == 0,
    }
}
