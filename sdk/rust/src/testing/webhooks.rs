//! Sends requests through a plugin's webhooks and conversions, as the API server would.

use std::cell::RefCell;
use std::rc::Rc;

use serde::Serialize;
use serde_json::{Value, json};

use super::selector;
use super::store::Entry;
use super::world::World;
use crate::failure::{HostError, Result};
use crate::json::{Fields, encode, items, text};
use crate::kind::ObjectRef;
use crate::pass::Level;
use crate::plugin::{Plugin, PluginFn};
use crate::request::Request;
use crate::webhook::Operation;

/// Calls the webhooks that match a request: the mutating ones in order, then the validating ones.
///
/// Objects need their `apiVersion` and `kind`, and go in `default` unless they name a namespace. A failure comes
/// through whatever the webhook's policy. A namespace has the labels of the Namespace that was inserted, if any.
pub struct WebhookHarness {
    /// Put into each request, such as `userInfo`, `dryRun` or `subResource`.
    pub request: Value,
    plugin: Plugin,
    world: World,
}

/// What became of a request.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Admitted {
    /// With each webhook's edit.
    pub object: Value,
    /// The reason, where a webhook denied it.
    pub denial: Option<String>,
    /// Of all the webhooks.
    pub warnings: Vec<String>,
    /// The operations of all their JSON Patches.
    pub patch: Vec<Value>,
}

impl WebhookHarness {
    /// It panics where the plugin refuses an empty config.
    #[track_caller]
    pub fn new<A>(plugin: impl PluginFn<A>) -> Self {
        match Self::with_config(plugin, json!({})) {
            Ok(harness) => harness,
            Err(failure) => panic!("the plugin refuses an empty config: {failure}"),
        }
    }

    /// The same, with the administrator's `config`.
    pub fn with_config<A>(plugin: impl PluginFn<A>, config: Value) -> Result<Self> {
        let plugin = plugin.__make(&|| config.to_string())?;
        let mut world = World::new(plugin.manifest(), config, "");
        let refuse = |_: &Request| Err(HostError::new("Denied", "a webhook cannot send probes"));
        world.answer = Some(Rc::new(RefCell::new(refuse)));
        Ok(Self { request: json!({"userInfo": {"username": "tester"}, "dryRun": false}), plugin, world })
    }

    /// Adds or replaces an object for webhooks to read.
    #[track_caller]
    pub fn insert(&mut self, object: impl Serialize) {
        let object = self.world.placed(encode(object));
        self.world.store.0.insert(ObjectRef::of(&object), Entry { object, applied: None });
    }

    /// Asks to create an object. Nothing is stored.
    #[track_caller]
    pub fn create(&self, object: impl Serialize) -> Result<Admitted> {
        self.admit(Operation::Create, Value::Null, encode(object))
    }

    /// Asks to replace `old`.
    #[track_caller]
    pub fn update(&self, old: impl Serialize, object: impl Serialize) -> Result<Admitted> {
        self.admit(Operation::Update, self.world.placed(encode(old)), encode(object))
    }

    /// Asks to delete an object.
    #[track_caller]
    pub fn delete(&self, object: impl Serialize) -> Result<Admitted> {
        let object = self.world.placed(encode(object));
        self.admit(Operation::Delete, object.clone(), object)
    }

    /// The object in another version of its CRD, such as `example.com/v2`.
    #[track_caller]
    pub fn convert(&self, object: impl Serialize, api_version: &str) -> Result<Value> {
        self.plugin.convert(encode(object), api_version)
    }

    /// All that webhooks have written with [`Pass::log`](crate::Pass::log).
    pub fn log(&self) -> Vec<(Level, String)> {
        self.world.log.borrow().clone()
    }

    #[track_caller]
    fn admit(&self, operation: Operation, old: Value, object: Value) -> Result<Admitted> {
        let is_named = ["apiVersion", "kind"].iter().all(|key| object[key].is_string());
        assert!(is_named, "the object needs its apiVersion and its kind");
        let object = self.world.placed(object);
        let mut admitted = Admitted { object, denial: None, warnings: Vec::new(), patch: Vec::new() };
        let mut webhooks: Vec<_> = self.plugin.webhooks.iter().collect();
        webhooks.sort_by_key(|webhook| webhook.entry.get("type") != "mutating");
        for webhook in webhooks {
            let object = &admitted.object;
            if admitted.denial.is_some() || !self.matches(&webhook.entry, operation, [&old, object]) {
                continue;
            }
            let mut request = json!({
                "operation": operation.name(),
                "name": object["metadata"]["name"],
                "namespace": object["metadata"]["namespace"],
                "object": (operation != Operation::Delete).then_some(object),
                "oldObject": old,
            });
            for (key, value) in self.request.as_object().into_iter().flatten() {
                request[key] = value.clone();
            }
            let world =
                World { request_home: ObjectRef::of(object).home().map(str::to_owned), ..self.world.clone() };
            let reviewed = webhook.review(request, Rc::new(world))?;
            admitted.denial = reviewed.verdict.denial;
            admitted.warnings.extend(reviewed.verdict.warnings);
            admitted.patch.extend(reviewed.patch);
            admitted.object = reviewed.object.unwrap_or(admitted.object);
        }
        Ok(admitted)
    }

    fn matches(&self, entry: &Fields, operation: Operation, [old, object]: [&Value; 2]) -> bool {
        let selects =
            |key: &str, of: &Value| selector::matches(text(entry.get(key)), &of["metadata"]["labels"]);
        let is_for = match entry.get("operations") {
            Value::Array(operations) => operations.contains(&operation.name().into()),
            _ => operation != Operation::Delete,
        };
        let subresource = &self.request["subResource"];
        let name = &object["metadata"]["namespace"];
        let mut all = self.world.store.0.values().map(|entry| &entry.object);
        let namespace = all.find(|other| other["kind"] == "Namespace" && other["metadata"]["name"] == *name);
        let is_there = match (name, text(&object["kind"])) {
            (_, "Namespace") => selects("namespaceSelector", object),
            (Value::Null, _) => true,
            _ => selects("namespaceSelector", namespace.unwrap_or(&Value::Null)),
        };
        ["apiVersion", "kind"].iter().all(|key| *entry.get(key) == object[key])
            && is_for
            && is_there
            && (subresource.is_null() || items(entry.get("subresources")).contains(subresource))
            && (selects("selector", object) || !old.is_null() && selects("selector", old))
    }
}
