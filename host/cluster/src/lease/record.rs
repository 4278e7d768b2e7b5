//! The Lease objects: one for each plugin, and one by which each replica shows that it is alive.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use homeostat_core::model::kind::{Kind, Resource};
use homeostat_core::model::object::Object;
use homeostat_core::model::sha256::Sha256;
use k8s_openapi::jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::assignment::Readiness;
use crate::client::address::built_in;
use crate::handover::Handover;

/// On every Lease of a host, with the value `plugin` or `replica`.
pub const LABEL: &str = "homeostat.dev/lease";
/// The format's version is in the key.
const ANNOTATION: &str = "homeostat.dev/note.v1";
const HANDOVER: &str = "homeostat.dev/handover.v1";
const PLUGIN: &str = "homeostat.plugin.";
const REPLICA: &str = "homeostat.replica.";

pub fn resource() -> Resource {
    built_in(Kind::new("coordination.k8s.io/v1", "Lease"))
}

pub fn of_plugin(plugin: &str) -> String {
    format!("{PLUGIN}{plugin}")
}

pub fn of_replica(identity: &str) -> String {
    format!("{REPLICA}{}", &Sha256::of(identity.as_bytes()).hex()[..16])
}

pub fn plugin_in(lease: &str) -> Option<&str> {
    lease.strip_prefix(PLUGIN)
}

pub fn is_of_replica(lease: &str) -> bool {
    lease.starts_with(REPLICA)
}

/// What a plugin has used since its holder took it, and what it holds now.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage {
    pub passes: u64,
    pub failures: u64,
    pub writes: u64,
    pub cpu_seconds: f64,
    /// Of its largest instance.
    pub peak_memory_bytes: u64,
    pub cache_objects: usize,
    pub cache_bytes: usize,
    pub queued: usize,
}

/// The Lease's note. It goes out with each renewal, and so costs no write of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Annotation {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
    #[serde(rename = "unfit", skip_serializing_if = "BTreeMap::is_empty")]
    pub unready: BTreeMap<String, Readiness>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LeaseRecord {
    pub version: String,
    pub holder: Option<String>,
    pub duration: Option<Duration>,
    /// By the holder's clock, as is `renewed`. Both are for people, and decide nothing.
    pub acquired: Option<Timestamp>,
    pub renewed: Option<Timestamp>,
    pub annotation: Annotation,
    /// A replacement starts from this, so that it drops nothing that others have added.
    pub(super) whole: Arc<Value>,
}

impl LeaseRecord {
    pub fn of(lease: &Object) -> Self {
        let whole = lease.value();
        let spec = &whole["spec"];
        let time = |field: &str| spec[field].as_str()?.parse().ok();
        Self {
            version: lease.resource_version().into(),
            holder: spec["holderIdentity"].as_str().filter(|holder| !holder.is_empty()).map(Into::into),
            duration: spec["leaseDurationSeconds"].as_u64().map(Duration::from_secs),
            acquired: time("acquireTime"),
            renewed: time("renewTime"),
            annotation: lease
                .annotation(ANNOTATION)
                .and_then(|annotation| serde_json::from_str(annotation).ok())
                .unwrap_or_default(),
            whole: Arc::new(whole),
        }
    }

    /// What its last holder left, if that released it.
    pub(super) fn handover(&self) -> Option<Handover> {
        let (transitions, handover): (Value, _) =
            serde_json::from_str(self.whole["metadata"]["annotations"][HANDOVER].as_str()?).ok()?;
        // A holder that does not know the annotation leaves it there.
        (self.holder.is_none() && transitions == self.whole["spec"]["leaseTransitions"]).then_some(handover)
    }

    /// Whether its resource version is the lower one. Of what is seen later, only a restore of etcd makes that true.
    pub(super) fn precedes(&self, other: &Self) -> bool {
        matches!((self.version.parse::<u64>(), other.version.parse()), (Ok(this), Ok(other)) if this < other)
    }
}

/// A request that succeeds only if the Lease is still as it was last seen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Acquire,
    Renew,
    Release,
    Delete,
}

/// Adds to the body of a release.
pub fn add_handover(body: &mut Value, handover: &Handover) {
    let text = json!([body["spec"]["leaseTransitions"], handover]).to_string();
    body["metadata"]["annotations"][HANDOVER] = text.into();
}

/// The Lease as the operation leaves it.
pub fn body(
    name: &str,
    old: Option<&LeaseRecord>,
    next: Operation,
    me: &str,
    duration: Duration,
    annotation: &Annotation,
) -> Value {
    let mut body = old.map_or_else(|| json!({"metadata": {"name": name}}), |old| Value::clone(&old.whole));
    let (kind, now) = (resource().kind, format!("{:.6}", Timestamp::now()));
    (body["apiVersion"], body["kind"]) = (json!(kind.api_version), json!(kind.kind));
    body["metadata"]["labels"][LABEL] = if is_of_replica(name) { "replica" } else { "plugin" }.into();
    body["metadata"]["annotations"][ANNOTATION] = json!(annotation).to_string().into();
    body["metadata"]["annotations"].as_object_mut().map(|annotations| annotations.remove(HANDOVER));
    let spec = &mut body["spec"];
    if next == Operation::Acquire {
        spec["acquireTime"] = now.as_str().into();
        let transitions =
            spec["leaseTransitions"].as_i64().map_or(0, |count| (count + 1).min(i32::MAX.into()));
        spec["leaseTransitions"] = transitions.into();
    }
    spec["holderIdentity"] = if next == Operation::Release { "" } else { me }.into();
    spec["leaseDurationSeconds"] = (duration.as_secs_f64().ceil() as u64).into();
    spec["renewTime"] = now.into();
    body
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_note_is_stored_as_1_0_stored_it() {
        let stored = json!({"unfit": {"a": "lacking", "b": "cold"}});
        let unready = [("a".into(), Readiness::NoSource), ("b".into(), Readiness::Cold)].into();
        let annotation = Annotation { usage: None, unready };
        assert_eq!(json!(annotation), stored);
        assert_eq!(serde_json::from_value::<Annotation>(stored).unwrap(), annotation);
    }

    #[test]
    fn the_stored_handover_opens_whole_for_the_next_holder_alone() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/frozen/1.1/handover.json");
        let read = |text: &str| LeaseRecord::of(&Object::parse(text, &resource().kind).unwrap());
        let stored = std::fs::read_to_string(path).unwrap();
        let handover = Handover::new([("0123456789abcdef".into(), 4711)].into(), &[[1; 8], [2; 8]]);
        assert_eq!(read(&stored).handover(), Some(handover));
        assert_eq!(read(&stored.replace(r#"Transitions": 3"#, r#"Transitions": 4"#)).handover(), None);

        let taken =
            body("", Some(&read(&stored)), Operation::Acquire, "me", Duration::ZERO, &Annotation::default());
        assert!(taken["metadata"]["annotations"].get(HANDOVER).is_none());
    }
}
