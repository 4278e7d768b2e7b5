//! What a pass sees in the harness.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use k8s_openapi::ByteString;
use serde_json::Value;

use super::recording::Recording;
use super::selector;
use super::store::Store;
use crate::failure::HostError;
use crate::host::Host;
use crate::json::{encode, items, text};
use crate::kind::{Kind, ObjectRef};
use crate::pass::{Level, Query};
use crate::request::{Outcome, Reply, Request};

/// The built-in kinds without a namespace that a plugin is likely to own.
const CLUSTER_SCOPED: [&str; 12] = [
    "APIService",
    "ClusterRole",
    "ClusterRoleBinding",
    "CustomResourceDefinition",
    "IngressClass",
    "MutatingWebhookConfiguration",
    "Namespace",
    "Node",
    "PersistentVolume",
    "PriorityClass",
    "StorageClass",
    "ValidatingWebhookConfiguration",
];

pub(super) type Answer = Rc<RefCell<dyn FnMut(&Request) -> Result<Reply, HostError>>>;

#[derive(Clone)]
pub(super) struct World {
    pub manifest: Value,
    pub config: Value,
    pub controller: String,
    pub parent: Value,
    /// For a webhook, which has no parent: the namespace of the request.
    pub request_home: Option<String>,
    pub store: Store,
    pub outcomes: Vec<Outcome>,
    pub now_ms: u64,
    pub answer: Option<Answer>,
    pub recording: Option<Rc<RefCell<Recording>>>,
    pub random: Rc<Cell<u64>>,
    pub log: Rc<RefCell<Vec<(Level, String)>>>,
}

pub(super) fn kind_of(target: &ObjectRef) -> Kind {
    Kind::new(&target.api_version, &target.kind)
}

fn entry_for<'a>(list: &'a Value, kind: &Kind) -> Option<&'a Value> {
    items(list).iter().find(|entry| entry["apiVersion"] == kind.api_version && entry["kind"] == kind.kind)
}

/// The API server keeps a Secret's `stringData` as `data`.
fn encode_secret(object: &mut Value) {
    let is_secret = object["apiVersion"] == "v1" && object["kind"] == "Secret";
    let plain = object.as_object_mut().filter(|_| is_secret).and_then(|fields| fields.remove("stringData"));
    for (key, value) in plain.iter().filter_map(Value::as_object).flatten() {
        object["data"][key] = encode(ByteString(text(value).into()));
    }
}

pub(super) fn denied(what: impl std::fmt::Display) -> HostError {
    HostError::new("Denied", format!("the plugin's manifest does not ask to {what}"))
}

impl World {
    pub fn new(manifest: Value, config: Value, controller: &str) -> Self {
        Self {
            manifest,
            config,
            controller: controller.to_owned(),
            parent: Value::Null,
            request_home: None,
            store: Store::default(),
            outcomes: Vec::new(),
            now_ms: 1_700_000_000_000,
            answer: None,
            recording: None,
            random: Rc::default(),
            log: Rc::default(),
        }
    }

    /// The object as it would be stored, in the namespace that it would land in.
    pub fn placed(&self, mut object: Value) -> Value {
        let kind = text(&object["kind"]);
        let is_own_cluster_kind =
            |crd: &Value| crd["spec"]["names"]["kind"] == kind && crd["spec"]["scope"] == "Cluster";
        let has_none =
            CLUSTER_SCOPED.contains(&kind) || items(&self.manifest["crds"]).iter().any(is_own_cluster_kind);
        if !has_none && object["metadata"]["namespace"].is_null() {
            let parent = &self.parent;
            let home = &parent["metadata"][if parent["kind"] == "Namespace" { "name" } else { "namespace" }];
            object["metadata"]["namespace"] = home.as_str().unwrap_or("default").into();
        }
        encode_secret(&mut object);
        object
    }

    /// The controller's `owns` entry for a kind.
    pub fn owns(&self, kind: &Kind) -> Result<&Value, HostError> {
        let controller =
            items(&self.manifest["controllers"]).iter().find(|entry| entry["name"] == self.controller);
        controller
            .and_then(|entry| entry_for(&entry["owns"], kind))
            .ok_or_else(|| denied(format!("own {kind}")))
    }

    pub fn home(&self) -> Option<String> {
        self.request_home.clone().or_else(|| ObjectRef::of(&self.parent).home().map(str::to_owned))
    }

    /// Whether the `namespaces` and `names` of an entry in the manifest take in such an object.
    pub fn reaches(&self, entry: &Value, namespace: Option<&str>, name: Option<&str>) -> bool {
        let has = |key: &str, item: &str| items(&entry[key]).iter().any(|listed| listed == item);
        let is_there = |place| {
            self.home().as_deref() == Some(place) || has("namespaces", place) || has("namespaces", "*")
        };
        namespace.is_none_or(is_there)
            && name.is_none_or(|name| entry["names"].is_null() || has("names", name))
    }

    pub fn may_change(&self, target: &ObjectRef, verb: &str) -> bool {
        let kind = kind_of(target);
        let has_verb = |entry: &&Value| items(&entry["verbs"]).iter().any(|allowed| allowed == verb);
        let implied = (verb != "evict" && self.is_own_parent(&kind)).then_some(&Value::Null);
        let mut entries = self.asked(&kind).into_iter().filter(has_verb).chain(implied);
        entries.any(|entry| self.reaches(entry, target.namespace.as_deref(), Some(&target.name)))
    }

    fn may_read(&self, kind: &Kind, namespace: Option<&str>, name: Option<&str>) -> bool {
        let implied = self.is_own_parent(kind).then_some(&Value::Null);
        self.asked(kind).into_iter().chain(implied).any(|entry| self.reaches(entry, namespace, name))
    }

    /// Whether the kind is one of the plugin's own CRDs and some controller's parent, which needs no asking.
    fn is_own_parent(&self, kind: &Kind) -> bool {
        let is_own = |crd: &Value| {
            let group = kind.api_version.split('/').next();
            crd["spec"]["names"]["kind"] == kind.kind && Some(text(&crd["spec"]["group"])) == group
        };
        let is_its_parent = |controller: &Value| {
            controller["parent"]["apiVersion"] == kind.api_version
                && controller["parent"]["kind"] == kind.kind
        };
        items(&self.manifest["crds"]).iter().any(is_own)
            && items(&self.manifest["controllers"]).iter().any(is_its_parent)
    }

    /// The entries that let a pass read this kind.
    fn asked(&self, kind: &Kind) -> Vec<&Value> {
        let entries = ["reads", "changes"].into_iter().flat_map(|list| items(&self.manifest[list]));
        entries
            .filter(|entry| entry["apiVersion"] == kind.api_version && entry["kind"] == kind.kind)
            .collect()
    }

    /// The objects of a kind that the manifest lets a pass read, sorted.
    fn readable(&self, kind: &Kind) -> Vec<&Value> {
        let may_read = |target: ObjectRef| {
            kind_of(&target) == *kind && self.may_read(kind, target.namespace.as_deref(), Some(&target.name))
        };
        let all = self.store.0.values().map(|entry| &entry.object).chain([&self.parent]);
        let mut found: Vec<_> = all.filter(|object| may_read(ObjectRef::of(object))).collect();
        found.sort_by_key(|object| ObjectRef::of(object));
        found
    }

    fn own_children(&self, kind: &Kind) -> Result<Vec<&Value>, HostError> {
        self.owns(kind)?;
        let children = self.store.children(&self.controller);
        Ok(children.filter(|(child, _)| kind_of(&child.target) == *kind).map(|(_, object)| object).collect())
    }

    pub fn send(&self, list: &str, request: &Request) -> Result<Reply, HostError> {
        if self.manifest[list].is_null() {
            return Err(denied(format!("send {list}")));
        }
        let recording = self.recording.as_ref().filter(|_| list == "probes");
        if let Some(recorded) = recording.and_then(|recording| recording.borrow_mut().probe(request)) {
            return recorded;
        }
        match (&self.answer, recording) {
            (Some(answer), _) => answer.borrow_mut()(request),
            (None, Some(recording)) => Err(recording.borrow_mut().miss_probe(request)),
            (None, None) => Err(HostError::new("Unavailable", "the test has set no answer")),
        }
    }
}

impl Host for World {
    fn config(&self) -> String {
        self.config.to_string()
    }

    fn get(&self, target: &ObjectRef) -> Result<Option<String>, HostError> {
        if *target == ObjectRef::of(&self.parent) {
            return Ok(Some(self.parent.to_string()));
        }
        let (kind, is_it) = (kind_of(target), |object: &&Value| ObjectRef::of(object) == *target);
        let child = self.own_children(&kind).map(|children| children.into_iter().find(is_it));
        let may_read = self.may_read(&kind, target.namespace.as_deref(), Some(&target.name));
        if !may_read || matches!(child, Ok(Some(_))) {
            let denial = |_| denied(format!("read {kind} {}", target.name));
            return Ok(child.map_err(denial)?.map(Value::to_string));
        }
        let found = self.readable(&kind).into_iter().find(is_it);
        if let (None, Some(recording)) = (found, &self.recording) {
            recording.borrow_mut().check_get(&kind, target)?;
        }
        Ok(found.map(Value::to_string))
    }

    fn find(&self, query: &Query) -> Result<Vec<String>, HostError> {
        let Query { kind, namespace, labels } = query;
        let mut found = if !self.may_read(kind, None, None) {
            self.own_children(kind).map_err(|_| denied(format!("read {kind}")))?
        } else if let Some(place) =
            namespace.as_deref().filter(|place| !self.may_read(kind, Some(place), None))
        {
            return Err(denied(format!("read {kind} in namespace {place}")));
        } else {
            if let Some(recording) = &self.recording {
                // To a plugin that asks for no other namespace, all of them are the parent's.
                let stays = self.asked(kind).iter().all(|entry| entry["namespaces"].is_null());
                let namespace = namespace.clone().or(self.home().filter(|_| stays));
                recording.borrow_mut().check_find(&Query { namespace, ..query.clone() })?;
            }
            self.readable(kind)
        };
        found.retain(|object| {
            namespace.as_ref().is_none_or(|namespace| object["metadata"]["namespace"] == *namespace)
                && labels
                    .as_ref()
                    .is_none_or(|labels| selector::matches(labels, &object["metadata"]["labels"]))
        });
        Ok(found.into_iter().map(Value::to_string).collect())
    }

    fn children(&self, kind: &Kind) -> Result<Vec<String>, HostError> {
        Ok(self.own_children(kind)?.into_iter().map(Value::to_string).collect())
    }

    fn probe(&self, request: Request) -> Result<Reply, HostError> {
        self.send("probes", &request)
    }

    fn last_outcomes(&self) -> Vec<Outcome> {
        self.outcomes.clone()
    }

    fn now_ms(&self) -> u64 {
        self.now_ms
    }

    /// A linear congruential generator: the same in every run of a test, and different in every pass.
    fn random_bytes(&self, count: u32) -> Vec<u8> {
        let next = |_| {
            self.random.update(|state| state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
            self.random.get().to_be_bytes()[0]
        };
        (0..count).map(next).collect()
    }

    fn log(&self, level: Level, message: &str) {
        self.log.borrow_mut().push((level, message.to_owned()));
    }
}
