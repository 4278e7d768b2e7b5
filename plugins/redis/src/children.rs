//! The objects of one cluster.

use homeostat_sdk::{ChildOptions, GeneratedSecret, Kind, PodUser, Storage, Update, prelude::*};
use k8s_openapi::api::{
    core::v1::{Pod, Secret, Service},
    policy::v1::PodDisruptionBudget,
};

use crate::server::PORT;
use crate::term::Term;

/// On each Pod, its own name. The primary's Service selects by it, so that it never leads to two Pods.
pub const POD_LABEL: &str = "cache.example.com/pod";
/// On each Pod, the [`Template`] that it was made from.
const TEMPLATE_ANNOTATION: &str = "cache.example.com/template";
/// On each claim, the [`Storage`] that it was made from. Its own spec has what the cluster filled in.
const STORAGE_ANNOTATION: &str = "cache.example.com/storage.v1";
const CLUSTER_LABEL: &str = "cache.example.com/cluster";
/// The official image's user.
pub const USER: u32 = 999;

/// What a Pod is replaced for, when it changes.
pub struct Template<'a> {
    pub image: String,
    pub resources: Option<&'a Value>,
}

impl Template<'_> {
    /// Pods carry this, so a change to its shape replaces them all.
    fn record(&self) -> Value {
        json!({"v": 2, "image": self.image, "resources": self.resources})
    }

    /// Compares values, since another build may print the same ones differently.
    pub fn made(&self, pod: &Value) -> bool {
        let text = pod["metadata"]["annotations"][TEMPLATE_ANNOTATION].as_str().unwrap_or_default();
        text.parse::<Value>().is_ok_and(|record| record == self.record())
    }

    /// Where writes are refused. The rest of the memory limit is for buffers, and for the fork that saves.
    fn max_memory(&self) -> Option<u64> {
        Some(bytes(&self.resources?["limits"]["memory"])? / 4 * 3)
    }
}

fn bytes(quantity: &Value) -> Option<u64> {
    let Some(text) = quantity.as_str() else { return quantity.as_u64() };
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = &text[number.len()..];
    let base: f64 = if unit.ends_with('i') { 1024.0 } else { 1000.0 };
    let power = ["m", "", "K", "M", "G", "T", "P", "E"]
        .iter()
        .position(|prefix| *prefix == unit.trim_end_matches('i').replace('k', "K"))?;
    Some((number.parse::<f64>().ok()? * base.powi(power as i32 - 1)) as u64)
}

/// What a claim was made from.
pub fn storage_of(claim: &Value) -> Option<Storage> {
    let record: Value = claim["metadata"]["annotations"][STORAGE_ANNOTATION].as_str()?.parse().ok()?;
    serde::Deserialize::deserialize(record).ok()
}

pub fn secret_name(cluster: &str) -> String {
    format!("{cluster}-auth")
}

pub fn selector(cluster: &str) -> String {
    format!("{CLUSTER_LABEL}={cluster}")
}

fn labels(cluster: &str) -> Value {
    json!({"app.kubernetes.io/name": "redis", "app.kubernetes.io/instance": cluster, CLUSTER_LABEL: cluster})
}

/// The password and a copy of it, each of which is made again from the other. They are immutable, since running
/// servers would not learn of a change.
pub fn secrets(cluster: &str, pass: &Pass) -> Result<Vec<Child>> {
    const KEY: &str = "password";
    let (name, copy_name) = (secret_name(cluster), format!("{cluster}-auth-copy"));
    let (mut secret, mut copy) =
        (GeneratedSecret::load(pass, &name)?, GeneratedSecret::load(pass, &copy_name)?);
    let password = secret.value(KEY, || copy.value(KEY, || pass.random_text(32)));
    copy.value(KEY, || password);
    let immutable = |secret: GeneratedSecret, labels: Value| {
        let mut body = secret.into_child().body().clone();
        (body["immutable"], body["metadata"]["labels"]) = (true.into(), labels);
        Child::new(body).options(ChildOptions::new().update(Update::CreateOnly))
    };
    let mut secrets = vec![immutable(secret, labels(cluster))];
    // Only a password that has been stored is copied. The copy has no labels, so a deletion by label spares it.
    if !pass.children_as::<Value>(&Kind::of::<Secret>())?.is_empty() {
        secrets.push(immutable(copy, Value::Null));
    }
    Ok(secrets)
}

/// One that leads to the primary, and one that leads to any server that is ready.
pub fn services(cluster: &str, primary: Option<&str>) -> [Child; 2] {
    let service = |name: &str, selector: Value| {
        let spec =
            json!({"selector": selector, "ports": [{"name": "redis", "port": PORT, "targetPort": PORT}]});
        Child::of::<Service>(name, json!({"metadata": {"labels": labels(cluster)}, "spec": spec}))
    };
    [
        service(cluster, json!({CLUSTER_LABEL: cluster, POD_LABEL: primary.unwrap_or_default()})),
        service(&format!("{cluster}-read"), json!({CLUSTER_LABEL: cluster})),
    ]
}

/// A drain takes one Pod at a time, and the last only where the data is on claims.
pub fn budget(cluster: &str, replicas: u32, is_on_claims: bool) -> Child {
    let least = replicas.saturating_sub(1).max(u32::from(!is_on_claims));
    // A number of Pods that may be unavailable would be counted against the Pods that exist at the moment.
    let spec = json!({"minAvailable": least, "selector": {"matchLabels": {CLUSTER_LABEL: cluster}}});
    Child::of::<PodDisruptionBudget>(cluster, json!({"metadata": {"labels": labels(cluster)}, "spec": spec}))
}

/// It has its Pod's name. Only its term changes.
pub fn claim(cluster: &str, name: &str, storage: Option<&Storage>, term: Option<Term>) -> Child {
    let mut annotations = term.map_or(json!({}), Term::annotations);
    annotations[STORAGE_ANNOTATION] = json!(storage).to_string().into();
    let metadata = json!({"labels": labels(cluster), "annotations": annotations});
    storage.cloned().unwrap_or_default().claim(name, metadata)
}

/// A Pod is never changed: an outdated one is replaced by one of another name.
pub fn pod(cluster: &str, name: &str, template: &Template, user: PodUser, has_claim: bool) -> Child {
    let max_memory = format!("--maxmemory {}", template.max_memory().unwrap_or(0));
    let flags = [
        "--bind $(POD_IP) 127.0.0.1",
        "--dir /data",
        "--appendonly yes",
        "--appendfsync always",
        &max_memory,
        "--requirepass $(REDISCLI_AUTH)",
        "--masterauth $(REDISCLI_AUTH)",
        "--replica-announce-ip $(POD_IP)",
        // Nothing listens on port 0.
        "--replicaof 127.0.0.1 0",
        // This also makes the readiness probe fail on a replica with no link.
        "--replica-serve-stale-data no",
        "--repl-diskless-sync-delay 0",
        "--repl-backlog-size 16mb",
    ];
    let password = json!({"secretKeyRef": {"name": secret_name(cluster), "key": "password"}});
    let container = json!({
        "name": "redis",
        "image": template.image,
        "args": flags.iter().flat_map(|flag| flag.split(' ')).collect::<Vec<_>>(),
        "env": [
            {"name": "POD_IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}},
            {"name": "REDISCLI_AUTH", "valueFrom": password},
        ],
        "ports": [{"name": "redis", "containerPort": PORT}],
        "readinessProbe": {
            "exec": {"command": ["redis-cli", "-h", "127.0.0.1", "-e", "dbsize"]},
            "periodSeconds": 2,
            "timeoutSeconds": 2,
            "failureThreshold": 3,
        },
        "resources": template.resources,
        "securityContext": {
            "allowPrivilegeEscalation": false,
            "readOnlyRootFilesystem": true,
            "capabilities": {"drop": ["ALL"]},
        },
        "volumeMounts": [{"name": "data", "mountPath": "/data"}],
    });
    let apart = json!({
        "topologyKey": "kubernetes.io/hostname",
        "labelSelector": {"matchLabels": {CLUSTER_LABEL: cluster}},
    });
    let volume = match has_claim {
        true => json!({"name": "data", "persistentVolumeClaim": {"claimName": name}}),
        false => json!({"name": "data", "emptyDir": {}}),
    };
    let spec = json!({
        "containers": [container],
        "volumes": [volume],
        "affinity": {"podAntiAffinity": {
            "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 100, "podAffinityTerm": apart}],
        }},
        "automountServiceAccountToken": false,
        "enableServiceLinks": false,
        "securityContext": user.security_context(),
    });
    let annotations = json!({TEMPLATE_ANNOTATION: template.record().to_string()});
    let mut metadata = json!({"labels": labels(cluster), "annotations": annotations});
    metadata["labels"][POD_LABEL] = name.into();
    Child::of::<Pod>(name, json!({"metadata": metadata, "spec": spec}))
        .options(ChildOptions::new().update(Update::CreateOnly))
}
