//! The WebApp resource. Its CRD comes from these types, and its descriptions from their comments.

use std::collections::BTreeMap;

use homeostat_sdk::prelude::*;
use k8s_openapi::api::core::v1::ResourceRequirements;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub type WebApp = Custom<WebAppSpec>;

/// A web application: one container, run by a Deployment and reached through a Service.
#[derive(Deserialize, JsonSchema)]
pub struct WebAppSpec {
    /// The container image to run.
    #[schemars(length(min = 1))]
    pub image: String,
    /// How many Pods to run.
    #[serde(default = "one")]
    #[schemars(range(min = 0))]
    pub replicas: i32,
    /// The port that the container listens on, and the Service's port.
    #[serde(default = "http")]
    #[schemars(range(min = 1))]
    pub port: u16,
    /// The container's environment variables.
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    /// The container's requests and limits.
    pub resources: Option<ResourceRequirements>,
}

fn one() -> i32 {
    1
}

fn http() -> u16 {
    80
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WebAppStatus {
    /// How many Pods are ready.
    pub ready_replicas: i64,
}

impl Spec for WebAppSpec {
    const API_VERSION: &str = "examples.homeostat.dev/v1";
    const KIND: &str = "WebApp";
    type Status = WebAppStatus;
}

pub fn crd() -> Crd {
    Crd::of::<WebAppSpec>()
        .column(Column::condition("Ready"))
        .column(Column::integer("Replicas", ".spec.replicas"))
        .column(Column::integer("Available", ".status.readyReplicas"))
        .column(Column::string("Image", ".spec.image"))
}
