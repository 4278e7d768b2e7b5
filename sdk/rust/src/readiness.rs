//! Whether an object is at work, judged from its status.

use serde_json::Value;

use crate::json::{items, text};
use crate::pick::Field::{self, Part, Whole};

/// Whether an object is at work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Readiness {
    /// It does what its spec asks.
    Ready,
    /// It does not yet, and the text says what is missing.
    Waiting(String),
    /// It is unlikely to without help, and the text says why.
    Failed(String),
}

impl Readiness {
    /// All that [`Self::of`] looks at.
    pub(crate) const FIELDS: &[Field] = &[
        Whole("apiVersion"),
        Whole("kind"),
        Part("metadata", &[Whole("deletionTimestamp"), Whole("generation")]),
        Part("spec", &[Whole("replicas"), Whole("type"), Whole("updateStrategy")]),
        Whole("status"),
    ];

    /// Judges an object in API form.
    ///
    /// | kind | ready when |
    /// |---|---|
    /// | Deployment, StatefulSet, DaemonSet, ReplicaSet | its rollout is over and all its Pods are available |
    /// | Pod | it is Ready, or has succeeded |
    /// | Job | it is Complete |
    /// | Service | it exists, and has an address if it is a LoadBalancer |
    /// | PersistentVolumeClaim | it is not Lost: many claims bind only once a Pod uses them |
    /// | CustomResourceDefinition, APIService | it is Established, or Available |
    /// | any other | its `observedGeneration` is current and its `Ready` condition true, as far as it has them |
    pub fn of(object: &Value) -> Self {
        let (metadata, spec, status) = (&object["metadata"], &object["spec"], &object["status"]);
        if !metadata["deletionTimestamp"].is_null() {
            return Self::waiting("it is being deleted");
        }
        let group = text(&object["apiVersion"]).rsplit_once('/').map_or("", |(group, _)| group);
        let kind = text(&object["kind"]);
        let is_workload =
            group == "apps" && kind != "ControllerRevision" || (group, kind) == ("", "ReplicationController");
        let observed = status["observedGeneration"].as_i64().or(is_workload.then_some(0));
        if observed.is_some_and(|observed| observed < count(&metadata["generation"]).max(is_workload.into()))
        {
            return Self::waiting("its controller has not seen the latest spec");
        }
        let replicas = spec["replicas"].as_i64().unwrap_or(1);
        match (group, kind) {
            ("apps", "Deployment") => deployment(replicas, status),
            ("apps", "StatefulSet") => stateful_set(replicas, spec, status),
            ("apps", "DaemonSet") => daemon_set(spec, status),
            _ if is_workload => enough(&status["availableReplicas"], replicas, "available"),
            ("batch", "Job") => job(status),
            ("", "Pod") => pod(status),
            ("", "Service")
                if spec["type"] == "LoadBalancer" && items(&status["loadBalancer"]["ingress"]).is_empty() =>
            {
                Self::waiting("its load balancer has no address")
            }
            ("", "PersistentVolumeClaim") if status["phase"] == "Lost" => {
                Self::Failed("its volume is lost".into())
            }
            ("apiextensions.k8s.io", "CustomResourceDefinition") => needs(status, "Established"),
            ("apiregistration.k8s.io", "APIService") => needs(status, "Available"),
            _ => custom(count(&metadata["generation"]), status),
        }
    }

    /// True for [`Self::Ready`].
    pub fn is_ready(&self) -> bool {
        *self == Self::Ready
    }

    pub(crate) fn waiting(why: &str) -> Self {
        Self::Waiting(why.to_owned())
    }

    fn and(self, next: Self) -> Self {
        if self.is_ready() { next } else { self }
    }
}

fn count(value: &Value) -> i64 {
    value.as_i64().unwrap_or_default()
}

fn condition<'a>(status: &'a Value, type_: &str) -> &'a Value {
    items(&status["conditions"]).iter().find(|condition| condition["type"] == type_).unwrap_or(&Value::Null)
}

/// What a condition or a container's state says for itself.
fn words(of: &Value, otherwise: &str) -> String {
    let said = [text(&of["message"]), text(&of["reason"])];
    said.into_iter().find(|words| !words.is_empty()).unwrap_or(otherwise).to_owned()
}

fn needs(status: &Value, type_: &str) -> Readiness {
    match condition(status, type_) {
        condition if condition["status"] == "True" => Readiness::Ready,
        condition => Readiness::Waiting(words(condition, &format!("it is not {type_}"))),
    }
}

fn enough(have: &Value, want: i64, what: &str) -> Readiness {
    match count(have) {
        have if have < want => Readiness::Waiting(format!("{have} of {want} Pods are {what}")),
        _ => Readiness::Ready,
    }
}

fn no_more_than(replicas: i64, status: &Value) -> Readiness {
    if count(&status["replicas"]) > replicas {
        Readiness::waiting("old Pods remain")
    } else {
        Readiness::Ready
    }
}

fn deployment(replicas: i64, status: &Value) -> Readiness {
    let progress = condition(status, "Progressing");
    if progress["reason"] == "ProgressDeadlineExceeded" {
        return Readiness::Failed(words(progress, ""));
    }
    // A quota or an admission policy refuses its Pods, which the counts alone would not tell.
    let refusal = condition(status, "ReplicaFailure");
    if refusal["status"] == "True" {
        return Readiness::Waiting(words(refusal, "its Pods cannot be made"));
    }
    enough(&status["updatedReplicas"], replicas, "updated").and(no_more_than(replicas, status)).and(enough(
        &status["availableReplicas"],
        replicas,
        "available",
    ))
}

fn stateful_set(replicas: i64, spec: &Value, status: &Value) -> Readiness {
    let strategy = &spec["updateStrategy"];
    let held = if strategy["type"] == "OnDelete" {
        replicas
    } else {
        count(&strategy["rollingUpdate"]["partition"])
    };
    enough(&status["updatedReplicas"], replicas - held, "updated")
        .and(no_more_than(replicas, status))
        .and(enough(&status["availableReplicas"], replicas, "available"))
}

fn daemon_set(spec: &Value, status: &Value) -> Readiness {
    let nodes = count(&status["desiredNumberScheduled"]);
    let to_update = if spec["updateStrategy"]["type"] == "OnDelete" { 0 } else { nodes };
    enough(&status["updatedNumberScheduled"], to_update, "updated").and(enough(
        &status["numberAvailable"],
        nodes,
        "available",
    ))
}

fn job(status: &Value) -> Readiness {
    match condition(status, "Failed") {
        failed if failed["status"] == "True" => Readiness::Failed(words(failed, "it has failed")),
        _ => needs(status, "Complete"),
    }
}

fn pod(status: &Value) -> Readiness {
    match text(&status["phase"]) {
        "Succeeded" => Readiness::Ready,
        "Failed" => Readiness::Failed(words(status, "it has failed")),
        _ => needs(status, "Ready"),
    }
}

fn custom(generation: i64, status: &Value) -> Readiness {
    let (ready, stalled) = (condition(status, "Ready"), condition(status, "Stalled"));
    if stalled["status"] == "True" {
        Readiness::Failed(words(stalled, "it is Stalled"))
    } else if ready.is_null() {
        Readiness::Ready
    } else if ready["observedGeneration"].as_i64().is_some_and(|observed| observed < generation) {
        Readiness::waiting("its controller has not seen the latest spec")
    } else {
        needs(status, "Ready")
    }
}
