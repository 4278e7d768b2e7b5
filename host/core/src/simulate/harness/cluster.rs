//! The in-memory cluster of one call: made from the client's state with the test's edits, and turned back into it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::client::{Client, NativePlugin};
use super::error::HarnessError;
use super::state::{Saved, State};
use super::surroundings::Surroundings;
use crate::diff::desired::encode_secret;
use crate::model::contract::{ObjectRef, Phase};
use crate::model::fields::Managed;
use crate::model::json::{self, items};
use crate::model::kind::{Kind, Resource};
use crate::model::marks::{self, Owner, Ownership};
use crate::model::object::Object;
use crate::plugin::access::asks;
use crate::plugin::grant::{ANY, Grant, KUBE_SYSTEM, Rule, Verb};
use crate::plugin::manifest::Manifest;
use crate::plugin::permissions::{Permissions, home};
use crate::plugin::program::{Program, Terms};
use crate::plugin::role_grant::RoleGrant;
use crate::simulate::admit::{fill_defaults, generation_after, made_up_uid};
use crate::simulate::overlay::{OverlayStore, OverlayView};
use crate::simulate::patching::note_writer;

const FIRST_NOW_MS: u64 = 1_700_000_000_000;
/// The field manager of a test's edits, and the name of a parent that is given none.
const TEST: &str = "test";

pub(super) struct Cluster {
    pub program: Arc<Program>,
    pub permissions: Arc<Permissions>,
    pub surroundings: Arc<Surroundings>,
    pub store: Arc<OverlayStore>,
    /// The position of the controller, and its claim as the call began. None in a harness for webhooks.
    pub owner: Option<(usize, Owner)>,
    pub phase: Phase,
    pub now_ms: u64,
    pub saved: Saved,
    /// The schemas of the manifest's CRDs.
    schemas: BTreeMap<Kind, Value>,
    scopes: Scopes,
}

struct Scopes {
    cluster_scoped: Vec<Kind>,
    otherwise: fn(&Kind) -> bool,
}

impl Scopes {
    fn resource(&self, manifest: &Manifest, kind: Kind) -> Resource {
        let namespaced = !self.cluster_scoped.contains(&kind) && (self.otherwise)(&kind);
        let own = manifest.crd_of(&kind).map(|crd| crd.resource(&kind));
        own.unwrap_or(Resource { kind, plural: String::new(), namespaced, has_status: true })
    }
}

/// All that a manifest asks for, and what only a pass can ask for: to adopt a child, and to hand out a right.
fn grant_for(manifest: &Manifest) -> Grant {
    let adopting = |rule: Rule| Rule { verbs: [rule.verbs, vec![Verb::Adopt]].concat(), ..rule };
    Grant {
        namespaces: vec![ANY.into(), KUBE_SYSTEM.into()],
        rules: asks(manifest).iter().map(|ask| adopting(ask.rule())).collect(),
        probes: manifest.probes.clone(),
        calls: manifest.calls.clone(),
        roles: Some(RoleGrant::UNCHECKED),
        ..Grant::default()
    }
}

fn schemas(manifest: &Manifest) -> BTreeMap<Kind, Value> {
    let mut schemas = BTreeMap::new();
    for crd in &manifest.crds {
        for version in items(&crd.to_install()["spec"]["versions"]) {
            let api_version = format!("{}/{}", crd.group(), version["name"].as_str().unwrap_or_default());
            schemas.insert(Kind::new(&api_version, crd.kind()), version["schema"]["openAPIV3Schema"].clone());
        }
    }
    schemas
}

pub(super) fn target_of(object: &Value) -> ObjectRef {
    let text = |pointer| object.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    let namespace = Some(text("/metadata/namespace")).filter(|namespace| !namespace.is_empty());
    Kind::new(text("/apiVersion"), text("/kind")).object(namespace, text("/metadata/name"))
}

/// As `kubectl get` shows it.
fn shown(mut object: Value) -> Value {
    Managed::take(&mut object);
    object
}

impl Cluster {
    pub async fn open(
        state: State,
        client: Client,
        is_namespaced: fn(&Kind) -> bool,
    ) -> Result<Self, HarnessError> {
        let mut saved: Saved =
            state.memory.as_deref().map(serde_json::from_str).transpose()?.unwrap_or_default();
        let plugin = NativePlugin { client, manifest: state.manifest.to_string(), notes: Arc::default() };
        let terms = Terms { config: state.config.unwrap_or_default(), ..Terms::default() };
        let mut program = Program::load(None, Arc::new(plugin.clone()), terms).await?;
        program.terms.grant = grant_for(&program.manifest);

        let manifest = &program.manifest;
        let scopes =
            Scopes { cluster_scoped: state.cluster_scoped.unwrap_or_default(), otherwise: is_namespaced };
        let store = OverlayStore::new(manifest.kinds().map(|kind| scopes.resource(manifest, kind)));
        store.skip_versions_before(saved.next_version);
        let mut recorded = saved.recorded.take();
        let recorded_children = recorded.as_mut().map(|recorded| {
            recorded.complete = state.complete.unwrap_or_default();
            recorded.seen.extend(saved.objects.iter().map(target_of));
            std::mem::take(&mut recorded.children)
        });
        let mut before: BTreeMap<_, _> = saved.objects.drain(..).map(|it| (target_of(&it), it)).collect();
        let mut cluster = Self {
            permissions: Arc::new(Permissions::new(manifest, &program.terms.grant, "")),
            schemas: schemas(manifest),
            program: Arc::new(program),
            surroundings: Arc::new(Surroundings { plugin, recorded: recorded.into() }),
            store: Arc::new(store),
            owner: None,
            phase: state.phase.unwrap_or(Phase::Active),
            now_ms: state.now_ms.unwrap_or(FIRST_NOW_MS),
            saved,
            scopes,
        };
        if let Some(parent) = state.parent {
            cluster.write_parent(parent, state.controller.filter(|name| !name.is_empty()), &mut before)?;
        }
        for object in state.objects.unwrap_or_default() {
            let object = cluster.admitted(object)?;
            cluster.write(before.remove(&target_of(&object)), object, None)?;
        }
        recorded_children.iter().flatten().try_for_each(|child| cluster.mark(child))?;
        Ok(cluster)
    }

    fn write_parent(
        &mut self,
        mut parent: Value,
        name: Option<String>,
        before: &mut BTreeMap<ObjectRef, Value>,
    ) -> Result<(), HarnessError> {
        let (manifest, kind) = (&self.program.manifest, target_of(&parent).kind);
        let suited = manifest.controllers.iter().enumerate().find(|(_, controller)| {
            name.as_ref().is_none_or(|name| *name == controller.name)
                && (kind.is_empty() || kind == controller.parent.kind)
        });
        let Some((position, controller)) = suited else {
            let named = name.map(|name| format!(" named {name}")).unwrap_or_default();
            let of = if kind.is_empty() { kind } else { format!(" for the kind {kind}") };
            return Err(HarnessError::NoController(named + &of));
        };
        let kind = controller.parent.kind();
        let (plugin, controller) = (manifest.name.clone(), controller.name.clone());
        json_patch::merge(&mut parent, &json!(kind));
        let mut parent = self.admitted(parent)?;
        if target_of(&parent).name.is_empty() {
            parent["metadata"]["name"] = TEST.into();
        }
        if parent["metadata"]["generation"].is_null() {
            parent["metadata"]["generation"] = 1.into();
        }
        // A test that gives the plugin's own kind a status stands in for an earlier pass.
        let status_manager = manifest.crd_of(&kind).map(|_| marks::manager(&plugin, &controller));
        let parent = self.write(before.remove(&target_of(&parent)), parent, status_manager.as_deref())?;
        self.owner = Some((position, Owner { plugin, controller, kind, parent }));
        Ok(())
    }

    /// The namespace that objects go in unless they name one.
    pub fn home(&self) -> Option<&str> {
        self.owner.as_ref().and_then(|(_, owner)| home(&owner.kind, &owner.parent))
    }

    /// An object from a test as the API server would take it in: in its namespace, and with its defaults.
    pub fn admitted(&self, mut object: Value) -> Result<Value, HarnessError> {
        object.get_mut("metadata").into_iter().for_each(json::drop_nulls);
        let target = target_of(&object);
        if target.api_version.is_empty() || target.kind.is_empty() {
            return Err(HarnessError::Object("the object needs its apiVersion and its kind".into()));
        }
        let kind = Kind::of(&target);
        if kind.is_secret() {
            encode_secret(&mut object).map_err(|why| HarnessError::Object(format!("{target}: {why}")))?;
        }
        self.schemas.get(&kind).into_iter().for_each(|schema| fill_defaults(schema, &mut object));
        let namespace = (self.scopes.resource(&self.program.manifest, kind).namespaced)
            .then(|| target.namespace.as_deref().or(self.home()).unwrap_or("default"));
        json_patch::merge(&mut object, &json!({"metadata": {"namespace": namespace}}));
        Ok(object)
    }

    /// Stores what a test has made of an object. The metadata that it sets itself is taken as it is.
    fn write(
        &self,
        before: Option<Value>,
        mut object: Value,
        status_manager: Option<&str>,
    ) -> Result<Arc<Object>, HarnessError> {
        let (target, before) = (target_of(&object), before.unwrap_or_default());
        let old = &before["metadata"];
        if let Some(managed) = old.get("managedFields") {
            object["metadata"]["managedFields"] = managed.clone();
        }
        if json::same(&before, &object) {
            return Ok(self.store.restore(&target, &object)?);
        }
        let given = object["metadata"].clone();
        if given["generation"] == old["generation"] && old["generation"].is_number() {
            object["metadata"]["generation"] = generation_after(&before, &object).into();
        }
        // The host creates an object by writing to version 1, which no stored object has.
        if [&Value::Null, &json!("1"), &old["resourceVersion"]].contains(&&given["resourceVersion"]) {
            object["metadata"]["resourceVersion"] = self.store.next_version().to_string().into();
        }
        if given["uid"].is_null() {
            object["metadata"]["uid"] = old.get("uid").cloned().unwrap_or_else(|| fresh_uid(&object));
        }
        if !before.is_null() || given["managedFields"].is_null() {
            note_writer(&Kind::of(&target), &before, &mut object, TEST, status_manager);
        }
        let stored = self.store.restore(&target, &object)?;
        if stored.is_deleting() && stored.finalizers().is_empty() && !items(&old["finalizers"]).is_empty() {
            self.store.delete(&target, None)?;
        }
        Ok(stored)
    }

    pub fn insert(&mut self, object: Value) -> Result<(), HarnessError> {
        let mut object = self.admitted(object)?;
        let replaced = self.store.get(&target_of(&object)).flatten();
        if replaced
            .is_some_and(|replaced| object["metadata"]["resourceVersion"] == replaced.resource_version())
        {
            object["metadata"]["resourceVersion"] = Value::Null;
        }
        self.write(None, object, None).map(drop)
    }

    pub fn edit(&mut self, target: &ObjectRef, edit: impl FnOnce(&mut Value)) -> Result<(), HarnessError> {
        let metadata = json!({"namespace": target.namespace, "name": target.name});
        let target = target_of(&self.admitted(
            json!({"apiVersion": target.api_version, "kind": target.kind, "metadata": metadata}),
        )?);
        let before = self.store.get(&target).flatten().ok_or(HarnessError::NotFound(target))?.value();
        let mut object = before.clone();
        edit(&mut object);
        self.write(Some(before), self.admitted(object)?, None).map(drop)
    }

    /// Makes a recorded child this parent's, whatever the plugin was called when it was recorded.
    fn mark(&self, target: &ObjectRef) -> Result<(), HarnessError> {
        let Some(((_, owner), child)) = self.owner.as_ref().zip(self.store.get(target).flatten()) else {
            return Ok(());
        };
        if !matches!(owner.ownership(target, &child, &[]), Ownership::Ours { .. }) {
            let mut object = child.value();
            let marks = owner.marks(target, Default::default(), None, owner.other_owners(&object));
            json_patch::merge(&mut object, &marks);
            self.store.restore(target, &object)?;
        }
        Ok(())
    }

    pub fn view(&self) -> OverlayView {
        OverlayView {
            store: self.store.clone(),
            below: Some(self.surroundings.clone()),
            owner: self.owner.as_ref().map(|(_, owner)| owner.clone()),
            sends_probes: true,
            withheld: Default::default(),
        }
    }

    /// Every object, with the defaults and the new UID that the API server would have given what a pass wrote.
    pub fn objects(&self) -> BTreeMap<ObjectRef, Value> {
        let finish = |(target, object): (ObjectRef, Arc<Object>)| {
            let mut value = object.value();
            self.schemas
                .get(&Kind::of(&target))
                .into_iter()
                .for_each(|schema| fill_defaults(schema, &mut value));
            if object.uid() == made_up_uid(&target) {
                value["metadata"]["uid"] = fresh_uid(&value);
            }
            (target, value)
        };
        self.store.everything().into_iter().map(finish).collect()
    }

    /// The part of the state that the server returns.
    pub fn close(mut self) -> Result<Value, HarnessError> {
        let mut objects = self.objects();
        let parent = self.owner.map(|(_, owner)| {
            // A parent that has gone stays in the harness, as it was when its last finalizer came off.
            objects.remove(&owner.parent_ref()).unwrap_or_else(|| {
                let mut parent = owner.parent.value();
                json_patch::merge(&mut parent, &json!({"metadata": {"finalizers": null}}));
                parent
            })
        });
        self.saved.objects = objects.values().chain(&parent).cloned().collect();
        self.saved.next_version = self.store.next_version();
        self.saved.recorded = self.surroundings.recorded.lock().take();
        let objects: Value = objects.into_values().map(shown).collect();
        Ok(
            json!({"parent": parent.map(shown), "objects": objects, "memory": serde_json::to_string(&self.saved)?}),
        )
    }
}

/// The same in each run of a test, and another for an object that is made again under its name.
fn fresh_uid(object: &Value) -> Value {
    made_up_uid(&(target_of(object), &object["metadata"]["resourceVersion"])).into()
}
