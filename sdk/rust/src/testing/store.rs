//! The harness's objects: how they differ from what is desired, and what steps do to them.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::child::Update;
use crate::controller::Reported;
use crate::diff::{Drift, State};
use crate::json::Fields;
use crate::kind::ObjectRef;

#[derive(Clone, Default)]
pub(super) struct Store(pub BTreeMap<ObjectRef, Entry>);

#[derive(Clone)]
pub(super) struct Entry {
    pub object: Value,
    /// Set for a child.
    pub applied: Option<Wanted>,
}

/// A child that `desire` asked for, with its namespace and its kind's options filled in.
#[derive(Clone)]
pub(super) struct Wanted {
    pub controller: String,
    pub target: ObjectRef,
    /// Null for a recorded child, of which only the live object is known.
    pub body: Value,
    pub options: Fields,
}

impl Wanted {
    fn update(&self) -> Update {
        Update::from_name(self.options.get("update"))
    }

    fn ignores(&self, path: &str) -> bool {
        let below = |ignored: &Value| Some(path.strip_prefix(ignored.as_str()?)?.chars().next());
        (crate::json::items(self.options.get("ignore")).iter())
            .any(|ignored| matches!(below(ignored), Some(None | Some('.' | '['))))
    }
}

impl Store {
    pub fn children<'a>(&'a self, controller: &'a str) -> impl Iterator<Item = (&'a Wanted, &'a Value)> {
        let all = self.0.values().filter_map(|entry| Some((entry.applied.as_ref()?, &entry.object)));
        all.filter(move |(applied, _)| applied.controller == controller)
    }

    pub fn diff(&self, controller: &str, wanted: &[Wanted]) -> Vec<Reported> {
        let is_surplus = |applied: &Wanted| wanted.iter().all(|child| child.target != applied.target);
        let surplus = self.children(controller).filter(|(applied, _)| is_surplus(applied));
        let surplus = surplus.map(|(applied, object)| Reported {
            target: applied.target.clone(),
            state: if is_deleting(object) { State::Terminating } else { State::Surplus },
            outdated: false,
            update: applied.update(),
        });
        wanted.iter().map(|child| self.compare(child)).chain(surplus).collect()
    }

    fn compare(&self, child: &Wanted) -> Reported {
        let (state, outdated) = match self.0.get(&child.target) {
            None => (State::Missing, false),
            Some(Entry { object, .. }) if is_deleting(object) => (State::Terminating, false),
            Some(Entry { object, applied: None }) if child.options.get("adopt") == true => {
                (State::Drifted(drift(child, &Value::Null, object)), true)
            }
            Some(Entry { applied: None, .. }) => (State::Foreign("it has no controller".into()), false),
            Some(Entry { applied: Some(other), .. }) if other.controller != child.controller => {
                (State::Foreign(format!("it belongs to the controller {}", other.controller)), false)
            }
            Some(Entry { object, applied: Some(Wanted { body: Value::Null, .. }) }) => {
                let mut fields = drift(child, &Value::Null, object);
                let null = &Value::Null;
                fields.retain(|one| {
                    !covers(one.actual.as_ref().unwrap_or(null), one.desired.as_ref().unwrap_or(null))
                });
                let is_kept = fields.is_empty() || child.update() == Update::CreateOnly;
                if is_kept { (State::InSync, false) } else { (State::Drifted(fields), true) }
            }
            Some(Entry { object, applied: Some(applied) }) => match drift(child, &applied.body, object) {
                fields if fields.is_empty() || child.update() == Update::CreateOnly => (State::InSync, false),
                fields => (State::Drifted(fields), !drift(child, &applied.body, &applied.body).is_empty()),
            },
        };
        Reported { target: child.target.clone(), state, outdated, update: child.update() }
    }

    pub fn apply(&mut self, child: &Wanted) {
        let is_replaced = child.update() == Update::Recreate && self.compare(child).outdated;
        let old = self.0.remove(&child.target).filter(|_| !is_replaced);
        let object = match old {
            None => {
                let mut object = child.body.clone();
                object["metadata"]["generation"] = 1.into();
                object
            }
            Some(Entry { object, .. }) if child.update() == Update::CreateOnly => object,
            Some(Entry { object: old, applied }) => {
                let mut object = old.clone();
                let before = applied.map(|applied| applied.body).unwrap_or_default();
                write(child, "", &child.body, &before, &mut object);
                if object["spec"] != old["spec"] {
                    object["metadata"]["generation"] =
                        (old["metadata"]["generation"].as_i64().unwrap_or(0) + 1).into();
                }
                object
            }
        };
        self.0.insert(child.target.clone(), Entry { object, applied: Some(child.clone()) });
    }

    pub fn release(&mut self, target: &ObjectRef) {
        if let Some(entry) = self.0.get_mut(target) {
            entry.applied = None;
        }
    }

    /// A kept child is released instead, once `desire` no longer names it.
    pub fn delete(&mut self, target: &ObjectRef, is_surplus: bool) {
        let applied = self.0.get(target).and_then(|entry| entry.applied.as_ref());
        if is_surplus && applied.is_some_and(|applied| applied.options.get("keep") == true) {
            self.release(target);
        } else {
            self.0.remove(target);
        }
    }
}

/// Whether `actual` is `desired` but for what an API server adds and leaves out.
fn covers(actual: &Value, desired: &Value) -> bool {
    match desired {
        Value::Null => true,
        Value::Object(fields) => fields.iter().all(|(key, field)| covers(&actual[key], field)),
        Value::Array(list) => {
            let actual = crate::json::items(actual);
            list.len() == actual.len() && actual.iter().zip(list).all(|(actual, item)| covers(actual, item))
        }
        _ => actual == desired || actual.is_null() && (desired == false || desired == 0 || desired == ""),
    }
}

fn is_deleting(object: &Value) -> bool {
    !object["metadata"]["deletionTimestamp"].is_null()
}

/// The keys that are asked for now, or were before.
fn keys<'a>(desired: &'a Value, before: &'a Value) -> impl Iterator<Item = &'a String> {
    let keys = |map: &'a Value| map.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    keys(desired).chain(keys(before).filter(|(key, _)| desired[key].is_null())).map(|(key, _)| key)
}

fn drift(child: &Wanted, before: &Value, actual: &Value) -> Vec<Drift> {
    let mut found = Vec::new();
    let mut places = vec![(String::new(), &child.body, before, actual)];
    while let Some((path, desired, before, actual)) = places.pop() {
        if child.ignores(&path) {
            continue;
        }
        if actual.is_object() && (desired.is_object() || desired.is_null() && before.is_object()) {
            let inner = |key: &String| (format!("{path}.{key}"), &desired[key], &before[key], &actual[key]);
            places.extend(keys(desired, before).map(inner));
        } else if desired != actual {
            let [desired, actual] = [desired, actual].map(|value| (!value.is_null()).then(|| value.clone()));
            found.push(Drift { path, desired, actual, manager: None });
        }
    }
    found.sort_by(|a, b| a.path.cmp(&b.path));
    found
}

/// As server-side apply does for maps. A list is replaced whole.
fn write(child: &Wanted, path: &str, desired: &Value, before: &Value, actual: &mut Value) {
    let is_map = desired.is_object() || desired.is_null() && before.is_object();
    let Some(fields) = actual.as_object_mut().filter(|_| is_map) else {
        *actual = desired.clone();
        return;
    };
    for key in keys(desired, before) {
        let path = format!("{path}.{key}");
        if child.ignores(&path) {
            continue;
        }
        let field = fields.entry(key).or_insert(Value::Null);
        write(child, &path, &desired[key], &before[key], field);
        if field.is_null() || desired[key].is_null() && *field == json!({}) {
            fields.remove(key);
        }
    }
}

/// The status that the object's own controller would write once all is well.
pub(super) fn healthy_status(object: &Value) -> Value {
    let (generation, replicas) =
        (&object["metadata"]["generation"], object["spec"]["replicas"].as_i64().unwrap_or(1));
    let holds = |type_: &str| json!([{"type": type_, "status": "True"}]);
    match crate::json::text(&object["kind"]) {
        "Deployment" | "StatefulSet" | "ReplicaSet" | "ReplicationController" => json!({
            "observedGeneration": generation, "replicas": replicas, "updatedReplicas": replicas,
            "readyReplicas": replicas, "availableReplicas": replicas,
        }),
        "DaemonSet" => json!({
            "observedGeneration": generation, "desiredNumberScheduled": 1, "currentNumberScheduled": 1,
            "updatedNumberScheduled": 1, "numberReady": 1, "numberAvailable": 1, "numberMisscheduled": 0,
        }),
        "Pod" => json!({"phase": "Running", "conditions": holds("Ready")}),
        "Job" => json!({"succeeded": 1, "conditions": holds("Complete")}),
        "Service" => json!({"loadBalancer": {"ingress": [{"hostname": "balancer.invalid"}]}}),
        "PersistentVolumeClaim" => json!({"phase": "Bound"}),
        "CustomResourceDefinition" => json!({"conditions": holds("Established")}),
        "APIService" => json!({"conditions": holds("Available")}),
        _ => json!({"observedGeneration": generation, "conditions": holds("Ready")}),
    }
}
