//! The settings that the spec asks for, and that the roster records for each member.

use std::collections::BTreeMap;

use homeostat_sdk::Storage;
use k8s_openapi::api::core::v1::{ResourceRequirements, Toleration};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a member is made with. A change to it replaces the members, one at a time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Setup {
    /// Each member's claim. Where the spec leaves it out, 8Gi of the default class.
    pub storage: Option<Storage>,
    /// For the etcd container.
    pub resources: Option<ResourceRequirements>,
    /// For the members' Pods.
    pub node_selector: Option<BTreeMap<String, String>>,
    /// For the members' Pods.
    pub tolerations: Option<Vec<Toleration>>,
    /// The size at which the database refuses writes: etcd's --quota-backend-bytes.
    #[schemars(range(min = 1))]
    pub quota_bytes: Option<u64>,
    /// How much history is kept, such as 30m or 2h: etcd's --auto-compaction-retention. Without it, all.
    #[schemars(pattern(r"^[1-9][0-9]{0,4}[smh]$"))]
    pub compact_after: Option<String>,
}
