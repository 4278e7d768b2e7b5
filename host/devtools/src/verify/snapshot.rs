//! The objects that a scenario concerns, and what Kubernetes itself has yet to do to them.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use homeostat_core::model::json::items;
use homeostat_core::model::kind::Kind;
use homeostat_core::model::object::Object;
use homeostat_lab::SimulatedNode;
use serde_json::Value;

/// For a kind, those of which Kubernetes makes objects for it. An entry may add to a later one.
const MADE_FOR: [(&str, &[(&str, &str)]); 7] = [
    ("Namespace", &[("v1", "ServiceAccount")]),
    ("Deployment", &[("apps/v1", "ReplicaSet")]),
    ("ReplicaSet", &[("v1", "Pod")]),
    ("StatefulSet", &[("v1", "Pod"), ("v1", "PersistentVolumeClaim"), ("apps/v1", "ControllerRevision")]),
    ("DaemonSet", &[("v1", "Pod"), ("apps/v1", "ControllerRevision")]),
    ("CronJob", &[("batch/v1", "Job")]),
    ("Job", &[("v1", "Pod")]),
];

/// These kinds once each, and those that follow from them.
pub fn kinds(named: impl Iterator<Item = Kind>) -> Vec<Kind> {
    let mut kinds: Vec<Kind> = named.collect();
    for (maker, made) in MADE_FOR {
        if kinds.iter().any(|kind| built_in(kind) == maker) {
            kinds.extend(made.iter().map(|(api_version, kind)| Kind::new(api_version, kind)));
        }
    }
    let mut known = HashSet::new();
    kinds.retain(|kind| known.insert((kind.group().to_owned(), kind.kind.clone())));
    kinds
}

/// Empty for a custom kind, whatever it is called.
pub fn built_in(kind: &Kind) -> &str {
    if kind.group().contains('.') { "" } else { &kind.kind }
}

pub fn is_crd(kind: &Kind) -> bool {
    (kind.group(), kind.kind.as_str()) == ("apiextensions.k8s.io", "CustomResourceDefinition")
}

#[derive(Default)]
pub struct Snapshot(pub BTreeMap<Kind, Vec<Arc<Object>>>);

impl Snapshot {
    pub fn all(&self) -> impl Iterator<Item = (&Kind, &Arc<Object>)> {
        self.0.iter().flat_map(|(kind, objects)| objects.iter().map(move |object| (kind, object)))
    }

    pub fn has(&self, uid: &str) -> bool {
        self.all().any(|(_, object)| object.uid() == uid)
    }

    /// Differs once anything has changed.
    pub fn stamp(&self) -> (usize, u64) {
        self.all().fold((0, 0), |(count, sum), (_, object)| (count + 1, sum.wrapping_add(object.version())))
    }

    /// Something that the controller manager or the node is still at work on.
    pub fn unfinished(&self) -> Option<String> {
        self.all().find_map(|(kind, object)| {
            Some(format!("{} {} {}", kind.kind, object.name(), self.work_on(kind, object)?))
        })
    }

    fn work_on(&self, kind: &Kind, object: &Object) -> Option<&'static str> {
        if object.is_deleting() {
            let is_built_in = |name: &String| name.contains("kubernetes.io/") || !name.contains('/');
            return object.finalizers().iter().all(is_built_in).then_some("is being deleted");
        }
        let is_abandoned = object.controller().is_some_and(|owner| {
            self.0.keys().any(|kind| *kind.kind == *owner.kind) && !self.has(&owner.uid)
        });
        if is_abandoned {
            return Some("awaits the garbage collector");
        }
        let (is_done, work) = match built_in(kind) {
            "Namespace" => (self.has_account(object.name()), "has no default ServiceAccount"),
            "Pod" => (has_started(&object.value()), "has not started"),
            "Job" => (has_ended(&object.value()), "has not ended"),
            "ResourceQuota" => {
                let quota = object.value();
                (quota["spec"]["hard"] == quota["status"]["hard"], "has not been counted")
            }
            name @ ("Deployment" | "ReplicaSet" | "StatefulSet" | "DaemonSet" | "PodDisruptionBudget") => {
                (is_rolled_out(name, &object.value(), self.pods_of(object)), "is not rolled out")
            }
            _ => return None,
        };
        (!is_done).then_some(work)
    }

    fn has_account(&self, namespace: &str) -> bool {
        self.all().any(|(kind, account)| {
            (built_in(kind), account.namespace(), account.name())
                == ("ServiceAccount", Some(namespace), "default")
        })
    }

    fn pods_of(&self, workload: &Object) -> i64 {
        let is_its = |pod: &Object| pod.controller().is_some_and(|owner| &*owner.uid == workload.uid());
        self.all().filter(|(kind, pod)| built_in(kind) == "Pod" && is_its(pod)).count() as i64
    }
}

fn has_started(pod: &Value) -> bool {
    let (spec, status) = (&pod["spec"], &pod["status"]);
    let images = |list: &Value| items(list).iter().map(|entry| entry["image"].clone()).collect::<Vec<_>>();
    let is_elsewhere = spec["nodeName"].as_str().is_some_and(|node| node != SimulatedNode::NAME);
    match status["phase"].as_str() {
        Some("Running") => images(&status["containerStatuses"]) == images(&spec["containers"]),
        Some("Pending") => is_elsewhere || !spec["schedulingGates"].is_null(),
        _ => true,
    }
}

fn has_ended(job: &Value) -> bool {
    let holds = |wanted: &str| {
        let conditions = items(&job["status"]["conditions"]);
        conditions.iter().any(|condition| condition["type"] == wanted && condition["status"] == "True")
    };
    holds("Complete") || holds("Failed") || (job["spec"]["suspend"] == true && holds("Suspended"))
}

/// A status may be older than the loss of a Pod, so the `pods` that exist count too.
fn is_rolled_out(kind: &str, workload: &Value, pods: i64) -> bool {
    let (spec, status) = (&workload["spec"], &workload["status"]);
    let count = |field: &str| status[field].as_i64().unwrap_or(0);
    let wanted = spec["replicas"].as_i64().unwrap_or_else(|| count("desiredNumberScheduled"));
    let has_all = |fields: &[&str]| fields.iter().all(|field| count(field) == wanted);
    let strategy = &spec["updateStrategy"];
    let rolls_all = strategy["type"] == "RollingUpdate"
        && strategy["rollingUpdate"]["partition"].as_i64().unwrap_or(0) == 0;
    status["observedGeneration"] == workload["metadata"]["generation"]
        && match kind {
            "Deployment" => {
                spec["paused"] == true || has_all(&["replicas", "updatedReplicas", "availableReplicas"])
            }
            "ReplicaSet" => pods >= wanted && has_all(&["replicas", "availableReplicas"]),
            "StatefulSet" => {
                pods == wanted
                    && has_all(&["replicas", "availableReplicas"])
                    && (!rolls_all || status["currentRevision"] == status["updateRevision"])
            }
            "DaemonSet" => {
                pods == wanted
                    && has_all(&["numberAvailable"])
                    && (!rolls_all || has_all(&["updatedNumberScheduled"]))
            }
            _ => true,
        }
}

#[cfg(test)]
pub mod tests {
    use serde_json::json;

    use super::*;

    pub fn snapshot(objects: &[Value]) -> Snapshot {
        let mut snapshot = Snapshot::default();
        for object in objects {
            let kind = Kind::new(object["apiVersion"].as_str().unwrap(), object["kind"].as_str().unwrap());
            let object = Arc::new(Object::parse(&object.to_string(), &kind).unwrap());
            snapshot.0.entry(kind).or_default().push(object);
        }
        snapshot
    }

    #[test]
    fn a_workload_is_unfinished_while_its_status_is_behind_its_spec_or_its_pods() {
        let set = |generation: u8| {
            json!({
                "apiVersion": "apps/v1", "kind": "StatefulSet",
                "metadata": {"name": "db", "uid": "u", "generation": generation},
                "spec": {"replicas": 1},
                "status": {"observedGeneration": 1, "replicas": 1, "availableReplicas": 1},
            })
        };
        let pod = |owner: &str| {
            let owners = json!([{"kind": "StatefulSet", "uid": owner, "controller": true}]);
            json!({
                "apiVersion": "v1", "kind": "Pod",
                "metadata": {"name": "db-0", "ownerReferences": owners}, "status": {"phase": "Running"},
            })
        };
        assert_eq!(snapshot(&[set(1), pod("u")]).unfinished(), None);
        for behind in [snapshot(&[set(2), pod("u")]), snapshot(&[set(1)])] {
            assert_eq!(behind.unfinished().unwrap(), "StatefulSet db is not rolled out");
        }
        let abandoned = snapshot(&[set(1), pod("u"), pod("gone")]);
        assert_eq!(abandoned.unfinished().unwrap(), "Pod db-0 awaits the garbage collector");
    }
}
