//! The objects of one cluster.

use homeostat_sdk::{ChildOptions, GeneratedSecret, Update, prelude::*};
use k8s_openapi::api::{
    core::v1::{Pod, Service},
    policy::v1::PodDisruptionBudget,
};

use crate::server::PORT;

/// On each Pod, its own name. The primary's Service selects by it, so that it never leads to two Pods.
pub const POD_LABEL: &str = "cache.example.com/pod";
/// On each Pod, the [`Template`] that it was made from.
const TEMPLATE_ANNOTATION: &str = "cache.example.com/template";
const CLUSTER_LABEL: &str = "cache.example.com/cluster";
/// The official image's user.
const USER: u32 = 999;

/// What a Pod is replaced for, when it changes.
pub struct Template<'a> {
    pub image: String,
    pub resources: Option<&'a Value>,
}

impl Template<'_> {
    /// Pods carry this, so a change to its shape replaces them all.
    fn record(&self) -> Value {
        json!({"v": 1, "image": self.image, "resources": self.resources})
    }

    /// Compares values, since another build may print the same ones differently.
    pub fn made(&self, pod: &Value) -> bool {
        let text = pod["metadata"]["annotations"][TEMPLATE_ANNOTATION].as_str().unwrap_or_default();
        text.parse::<Value>().is_ok_and(|record| record == self.record())
    }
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

/// Immutable, since running servers would not learn of a change.
pub fn secret(cluster: &str, pass: &Pass) -> Result<Child> {
    let mut secret = GeneratedSecret::load(pass, &secret_name(cluster))?;
    secret.value("password", || pass.random_text(32));
    let mut body = secret.into_child().body().clone();
    body["immutable"] = true.into();
    body["metadata"]["labels"] = labels(cluster);
    Ok(Child::new(body).options(ChildOptions::new().update(Update::CreateOnly)))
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

/// A drain takes one Pod at a time, since each holds its copy of the data and nothing else does.
pub fn budget(cluster: &str, replicas: u32) -> Child {
    // A number of Pods that may be unavailable would be counted against the Pods that exist at the moment.
    let spec = json!({"minAvailable": replicas.saturating_sub(1), "selector": {"matchLabels": {CLUSTER_LABEL: cluster}}});
    Child::of::<PodDisruptionBudget>(cluster, json!({"metadata": {"labels": labels(cluster)}, "spec": spec}))
}

/// A Pod is never changed: an outdated one is replaced by one of another name.
pub fn pod(cluster: &str, name: &str, template: &Template) -> Child {
    let flags = [
        "--bind $(POD_IP) 127.0.0.1",
        "--dir /data",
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
    let spec = json!({
        "containers": [container],
        "volumes": [{"name": "data", "emptyDir": {}}],
        "affinity": {"podAntiAffinity": {
            "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 100, "podAffinityTerm": apart}],
        }},
        "automountServiceAccountToken": false,
        "enableServiceLinks": false,
        "securityContext": {
            "runAsNonRoot": true,
            "runAsUser": USER,
            "runAsGroup": USER,
            "fsGroup": USER,
            "seccompProfile": {"type": "RuntimeDefault"},
        },
    });
    let annotations = json!({TEMPLATE_ANNOTATION: template.record().to_string()});
    let mut metadata = json!({"labels": labels(cluster), "annotations": annotations});
    metadata["labels"][POD_LABEL] = name.into();
    Child::of::<Pod>(name, json!({"metadata": metadata, "spec": spec}))
        .options(ChildOptions::new().update(Update::CreateOnly))
}
