//! The kinds of Kubernetes that the host itself uses. They need no discovery.

use homeostat_core::kind::{Kind, Resource};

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
