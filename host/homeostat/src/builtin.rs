//! Kinds that are known without discovery.

use homeostat_core::kind::{Kind, Resource};
use serde_json::{Value, json};

fn core(kind: &str, plural: &str, namespaced: bool) -> Resource {
    Resource { kind: Kind::new("v1", kind), plural: plural.into(), namespaced, has_status: false }
}

pub fn config_maps() -> Resource {
    core("ConfigMap", "configmaps", true)
}

pub fn secrets() -> Resource {
    core("Secret", "secrets", true)
}

pub fn namespaces() -> Resource {
    core("Namespace", "namespaces", false)
}

pub fn namespace(name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
}

/// A guess for when there is no cluster to ask. It is right for the kinds of Kubernetes itself.
pub fn by_convention(kind: &Kind) -> Resource {
    let name = kind.kind.to_lowercase();
    let plural = match name.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u'])) {
        Some(stem) => format!("{stem}ies"),
        None if name == "endpoints" => name,
        None if name.ends_with(['s', 'x']) => format!("{name}es"),
        None => format!("{name}s"),
    };
    let namespaced = match (kind.group().strip_suffix(".k8s.io").unwrap_or(kind.group()), kind.kind.as_str())
    {
        ("", "Namespace" | "Node" | "PersistentVolume" | "ComponentStatus")
        | (
            "admissionregistration" | "apiextensions" | "apiregistration" | "flowcontrol.apiserver" | "node",
            _,
        )
        | ("scheduling", "PriorityClass")
        | ("certificates", "CertificateSigningRequest" | "ClusterTrustBundle")
        | ("networking", "IngressClass" | "IPAddress" | "ServiceCIDR")
        | ("rbac.authorization", "ClusterRole" | "ClusterRoleBinding")
        | ("resource", "DeviceClass" | "ResourceSlice") => false,
        ("storage", name) => name == "CSIStorageCapacity",
        _ => true,
    };
    Resource { kind: kind.clone(), plural, namespaced, has_status: false }
}
