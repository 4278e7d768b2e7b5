//! What a pass sees in the harness.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use serde_json::Value;

use super::recording::Recording;
use super::selector;
use super::store::Store;
use crate::failure::HostError;
use crate::host::Host;
use crate::json::{items, text};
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
            store: Store::default(),
            outcomes: Vec::new(),
            now_ms: 1_700_000_000_000,
            answer: None,
            recording: None,
            random: Rc::default(),
            log: Rc::default(),
        }
    }

    /// The object in the namespace that it would land in.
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

    pub fn changes(&self, kind: &Kind, verb: &str) -> bool {
        (items(&self.manifest["changes"]).iter())
            .filter(|entry| entry["apiVersion"] == kind.api_version && entry["kind"] == kind.kind)
            .any(|entry| items(&entry["verbs"]).iter().any(|allowed| allowed == verb))
    }

    /// Whether the kind is one of the plugin's own CRDs and some controller's parent, which needs no asking.
    pub fn is_own_parent(&self, kind: &Kind) -> bool {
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

    /// Whether a pass sees more of a kind than its own children.
    fn reads(&self, kind: &Kind) -> bool {
        !self.asked(kind, "names").is_empty() || self.is_own_parent(kind)
    }

    /// For each entry that lets a pass read this kind, its list under `key`.
    fn asked(&self, kind: &Kind, key: &str) -> Vec<&[Value]> {
        let entries = ["reads", "changes"].into_iter().flat_map(|list| items(&self.manifest[list]));
        let entries =
            entries.filter(|entry| entry["apiVersion"] == kind.api_version && entry["kind"] == kind.kind);
        entries.map(|entry| items(&entry[key])).collect()
    }

    /// Whether `names` leave a pass to see this object only if it is a child.
    fn only_as_child(&self, kind: &Kind, name: &str) -> bool {
        let lists = self.asked(kind, "names");
        let excludes = |names: &&[Value]| !names.is_empty() && names.iter().all(|other| other != name);
        self.owns(kind).is_ok() && !lists.is_empty() && lists.iter().all(excludes)
    }

    /// The recording, where it may lack objects of this kind. It has all the children.
    fn partial(&self, kind: &Kind) -> Option<&RefCell<Recording>> {
        self.recording.as_deref().filter(|_| self.reads(kind))
    }

    /// The objects of a kind that `get` and `find` can see.
    fn visible(&self, kind: &Kind) -> Result<Vec<&Value>, HostError> {
        if self.reads(kind) {
            let all = self.store.0.values().map(|entry| &entry.object).chain([&self.parent]);
            let mut found: Vec<_> = all.filter(|object| kind_of(&ObjectRef::of(object)) == *kind).collect();
            found.sort_by_key(|object| ObjectRef::of(object));
            return Ok(found);
        }
        self.own_children(kind).map_err(|_| denied(format!("read {kind}")))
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
        let kind = kind_of(target);
        let found = self.visible(&kind)?.into_iter().find(|object| ObjectRef::of(object) == *target);
        let recording = self.partial(&kind).filter(|_| !self.only_as_child(&kind, &target.name));
        if let (None, Some(recording)) = (found, recording) {
            recording.borrow_mut().check_get(&kind, target)?;
        }
        Ok(found.map(Value::to_string))
    }

    fn find(&self, query: &Query) -> Result<Vec<String>, HostError> {
        let Query { kind, namespace, labels } = query;
        if let Some(recording) = self.partial(kind) {
            // To a plugin that asks for no other namespace, all of them are the parent's.
            let stays = self.asked(kind, "namespaces").iter().all(|namespaces| namespaces.is_empty());
            let home = ObjectRef::of(&self.parent).home().filter(|_| stays).map(str::to_owned);
            recording
                .borrow_mut()
                .check_find(&Query { namespace: namespace.clone().or(home), ..query.clone() })?;
        }
        let mut found = self.visible(kind)?;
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
