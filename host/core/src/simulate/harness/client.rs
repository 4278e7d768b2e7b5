//! The test's process as a [`Plugin`]: calls go out to its native code, and its reads come back in.

use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::model::contract::{
    Action, Change, Child, Context, Failure, HostError, Json, ObjectRef, Plan, Query, Reply, Request,
    Verdict, reason,
};
use crate::model::json::same;
use crate::plugin::code::{Exports, Instance, Observe, Plugin, Usage};
use crate::plugin::limits::Limits;
use crate::recording::result;

/// Writes one line, and reads the next unless the client has gone.
type RoundTrip = dyn Fn(&str) -> Option<String> + Send + Sync;

#[derive(Clone)]
pub(super) struct Client(pub Arc<RoundTrip>);

#[derive(Deserialize)]
#[serde(tag = "call", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Read {
    Get { target: ObjectRef },
    Find(Query),
    Children { api_version: String, kind: String },
    Probe { request: Request },
    Outcomes,
    Random { count: u32 },
}

fn broken(why: impl std::fmt::Display) -> HostError {
    HostError::new(reason::INVALID, format!("the test's harness does not follow the protocol: {why}"))
}

impl Client {
    fn exchange(&self, message: &Value) -> Result<Value, HostError> {
        serde_json::from_str(&self.0(&message.to_string()).ok_or_else(|| broken("it has gone"))?)
            .map_err(broken)
    }
}

/// What a message says that a call has returned. The outer error is a breach of the protocol.
fn returned<T: DeserializeOwned, E: DeserializeOwned>(message: &Value) -> Result<Result<T, E>, HostError> {
    match message.get("error") {
        Some(error) => serde_path_to_error::deserialize(error).map(Err).map_err(broken),
        None => serde_path_to_error::deserialize(&message["ok"]).map(Ok).map_err(broken),
    }
}

async fn read(call: Value, observer: Option<&dyn Observe>) -> Result<Value, HostError> {
    let observer =
        observer.ok_or_else(|| HostError::new(reason::DENIED, "nothing but config can be read here"))?;
    let list = |objects: Vec<Json>| objects.iter().map(|object| result::embed(object)).collect();
    Ok(match serde_json::from_value(call).map_err(broken)? {
        Read::Get { target } => json!(observer.get(target).await?.as_deref().map(result::embed)),
        Read::Find(query) => list(observer.find(query).await?),
        Read::Children { api_version, kind } => list(observer.children(api_version, kind).await?),
        Read::Probe { request } => json!(observer.probe(request).await?),
        Read::Outcomes => json!(observer.last_outcomes()),
        Read::Random { count } => {
            let mut bytes = vec![0; count as usize];
            observer.fill_random(&mut bytes);
            hex::encode(bytes).into()
        }
    })
}

/// A state that `reconcile` is shown in place of the true one.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Forced {
    target: ObjectRef,
    state: String,
    /// The other members of a change.
    #[serde(flatten)]
    details: Map<String, Value>,
}

impl Forced {
    fn show(&self, change: &mut Value) {
        let mut shown = match self.state.as_str() {
            "drifted" => json!({"drift": []}),
            "foreign" => json!({"whose": "the test says so"}),
            "blocked" => json!({"error": HostError::new(reason::NOT_SYNCED, "the test has blocked it")}),
            _ => json!({}),
        };
        let kept = ["target", "outdated", "options"].map(|key| (key, &change[key]));
        let given = self.details.iter().map(|(key, value)| (key.as_str(), value));
        for (key, value) in kept.into_iter().chain(given).filter(|(_, value)| !value.is_null()) {
            shown[key] = value.clone();
        }
        shown["state"] = self.state.as_str().into();
        *change = shown;
    }
}

/// What one call of the client's has set up for the plugin's code, and what that code has done.
#[derive(Default)]
pub(super) struct Notes {
    pub forced: Vec<Forced>,
    /// The parent's namespace, for the forced states that name none.
    pub home: Option<String>,
    /// The states to show for children that are desired with these very bodies.
    pub recorded_diff: Vec<(Value, Forced)>,
    /// The plugin's own, as against a refusal by the host.
    pub failure: Option<Failure>,
    /// The first question that a recording had no answer to. It fails the pass even if the plugin swallows it.
    pub unrecorded: Option<HostError>,
    /// A call has been sent, or an action has run.
    pub has_called: bool,
    plan: Plan,
}

#[derive(Clone)]
pub(super) struct NativePlugin {
    pub client: Client,
    pub manifest: Json,
    pub notes: Arc<Mutex<Notes>>,
}

impl NativePlugin {
    /// Serves the plugin's reads until the call returns.
    async fn run<T: DeserializeOwned>(
        &self,
        call: Value,
        observer: Option<&dyn Observe>,
    ) -> Result<T, Failure> {
        let mut received = self.client.exchange(&call)?;
        while received.get("call").is_some() {
            received = self.client.exchange(&match read(received, observer).await {
                Ok(value) => json!({"ok": value}),
                Err(error) => json!({"error": error}),
            })?;
        }
        let mut notes = self.notes.lock();
        notes.unrecorded.clone().map_or(Ok(()), Err)?;
        returned::<T, Failure>(&received)?.inspect_err(|failure| notes.failure = Some(failure.clone()))
    }

    /// The test's answer to the probe that is open, if it has set one.
    pub fn answer_probe(&self) -> Result<Option<Reply>, HostError> {
        returned(&self.client.exchange(&json!({"call": "send"}))?)?
    }

    /// The same, for one of the plan's calls.
    pub fn answer_call(&self, request: &Request) -> Result<Option<Reply>, HostError> {
        let mut notes = self.notes.lock();
        notes.has_called = true;
        let step = notes
            .plan
            .steps
            .iter()
            .position(|step| matches!(&step.action, Action::Call(it) if it == request));
        returned(&self.client.exchange(&json!({"call": "send", "step": step}))?)?
    }

    /// In the protocol's form.
    pub fn report(&self, failure: &Failure) -> Value {
        let notes = self.notes.lock();
        let by_plugin = notes.failure.as_ref().is_some_and(|own| own.reason == failure.reason);
        json!({"reason": failure.reason, "message": failure.message, "byPlugin": by_plugin})
    }
}

#[async_trait]
impl Plugin for NativePlugin {
    async fn describe(&self, _: &str, _: &Limits) -> Result<Json, Failure> {
        Ok(self.manifest.clone())
    }

    async fn instantiate(
        &self,
        observer: Arc<dyn Observe>,
        _: &Limits,
    ) -> Result<Box<dyn Instance>, Failure> {
        Ok(Box::new(NativeInstance { plugin: self.clone(), observer, desired: Vec::new() }))
    }

    fn exports(&self) -> Exports {
        Exports { admission: true, conversion: true, actions: true }
    }

    async fn act(
        &self,
        observer: Arc<dyn Observe>,
        _: &Limits,
        name: &str,
        context: &str,
    ) -> Result<Json, Failure> {
        self.notes.lock().has_called = true;
        let call = json!({"call": "act", "name": name, "context": result::embed(context)});
        Ok(self.run::<Value>(call, Some(&*observer)).await?.to_string())
    }

    async fn admit(
        &self,
        observer: Arc<dyn Observe>,
        _: &Limits,
        webhook: &str,
        request: &str,
    ) -> Result<Verdict, Failure> {
        self.run(
            json!({"call": "admit", "webhook": webhook, "request": result::embed(request)}),
            Some(&*observer),
        )
        .await
    }

    async fn convert(
        &self,
        _: &str,
        _: &Limits,
        objects: &[&str],
        api_version: &str,
    ) -> Result<Vec<Result<Json, Failure>>, Failure> {
        let mut converted = Vec::new();
        for object in objects {
            let call = json!({"call": "convert", "object": result::embed(object), "apiVersion": api_version});
            converted.push(self.run::<Value>(call, None).await.map(|object| object.to_string()));
        }
        Ok(converted)
    }
}

struct NativeInstance {
    plugin: NativePlugin,
    observer: Arc<dyn Observe>,
    desired: Vec<Child>,
}

fn with_context(call: &str, Context { controller, parent, phase, .. }: &Context) -> Value {
    json!({"call": call, "controller": controller, "parent": result::embed(parent), "phase": phase})
}

impl NativeInstance {
    fn shown(&self, diff: &[Change]) -> Value {
        let notes = self.plugin.notes.lock();
        let mut shown: Vec<Value> = diff.iter().map(result::change).collect();
        for (change, child) in shown.iter_mut().zip(&self.desired) {
            let then = notes.recorded_diff.iter().find(|(body, _)| same(body, &result::embed(&child.body)));
            then.into_iter().for_each(|(_, forced)| forced.show(change));
        }
        for forced in &notes.forced {
            let ObjectRef { api_version, kind, namespace, name } = &forced.target;
            let same_name = diff.iter().zip(&mut shown).filter(|(Change { target, .. }, _)| {
                (&target.api_version, &target.kind, &target.name) == (api_version, kind, name)
                    && (namespace.is_none() || target.namespace.is_none() || target.namespace == *namespace)
            });
            let nearest = same_name.min_by_key(|(change, _)| change.target.namespace != notes.home);
            nearest.into_iter().for_each(|(_, change)| forced.show(change));
        }
        shown.into()
    }
}

#[async_trait]
impl Instance for NativeInstance {
    async fn desire(&mut self, context: &Context) -> Result<Vec<Child>, Failure> {
        self.desired = self.plugin.run(with_context("desire", context), Some(&*self.observer)).await?;
        Ok(self.desired.clone())
    }

    async fn reconcile(&mut self, context: &Context, diff: &[Change]) -> Result<Plan, Failure> {
        let mut call = with_context("reconcile", context);
        call["diff"] = self.shown(diff);
        let plan: Plan = self.plugin.run(call, Some(&*self.observer)).await?;
        self.plugin.notes.lock().plan = plan.clone();
        Ok(plan)
    }

    fn usage(&self) -> Usage {
        Usage::default()
    }
}
