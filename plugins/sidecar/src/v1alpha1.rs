//! The simpler version of SidecarSet, and its conversion.

use homeostat_sdk::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::{self, Expression, Labels, Mode, Selector, Sidecar, SidecarSet, SidecarSetSpec, name};

/// Holds a [`Rest`], so that a client of this version loses nothing by writing an object back.
const REST: &str = "sidecar.examples.homeostat.dev/v1-fields";

/// Containers that are added to each Pod that is made in this namespace with matching labels.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct AlphaSpec {
    /// The labels that a Pod must have.
    selector: Labels,
    /// Containers as in a Pod.
    #[schemars(schema_with = "api::named_list")]
    containers: Vec<Value>,
    /// Add them all as native sidecars, and not as ordinary containers.
    #[serde(default)]
    native: bool,
    /// Volumes as in a Pod.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(schema_with = "api::named_list")]
    volumes: Vec<Value>,
}

impl Spec for AlphaSpec {
    const API_VERSION: &str = "examples.homeostat.dev/v1alpha1";
    const KIND: &str = "SidecarSet";
    type Status = api::Status;
}

/// What v1 can say and this version cannot.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Rest {
    match_expressions: Vec<Expression>,
    /// The native containers, where only some are.
    native: Vec<String>,
    image_pull_secrets: Vec<Value>,
}

pub fn version() -> Version {
    Version::new(to_v1, from_v1)
}

fn to_v1(Custom { mut metadata, spec, status, .. }: Custom<AlphaSpec>) -> Result<SidecarSet> {
    // Failing on an annotation that someone has spoiled would make the object unreadable.
    let rest: Rest = metadata
        .annotations
        .remove(REST)
        .and_then(|text| serde_json::from_str(&text).ok())
        .unwrap_or_default();
    let sidecar = |container: Value| {
        let is_native = spec.native || rest.native.iter().any(|native| native == name(&container));
        Sidecar { mode: if is_native { Mode::Native } else { Mode::Plain }, container }
    };
    let spec = SidecarSetSpec {
        sidecars: spec.containers.into_iter().map(sidecar).collect(),
        selector: Selector { match_labels: spec.selector, match_expressions: rest.match_expressions },
        volumes: spec.volumes,
        image_pull_secrets: rest.image_pull_secrets,
    };
    Ok(Custom::new(metadata, spec, status))
}

fn from_v1(Custom { mut metadata, spec, status, .. }: SidecarSet) -> Result<Custom<AlphaSpec>> {
    let native = spec.sidecars.iter().all(|sidecar| sidecar.mode == Mode::Native);
    let some = spec.sidecars.iter().filter(|sidecar| !native && sidecar.mode == Mode::Native);
    let rest = Rest {
        match_expressions: spec.selector.match_expressions,
        native: some.map(|sidecar| name(&sidecar.container).to_owned()).collect(),
        image_pull_secrets: spec.image_pull_secrets,
    };
    metadata.annotations.remove(REST);
    if json!(rest) != json!(Rest::default()) {
        metadata.annotations.insert(REST.into(), json!(rest).to_string());
    }
    let containers = spec.sidecars.into_iter().map(|sidecar| sidecar.container).collect();
    let spec = AlphaSpec { selector: spec.selector.match_labels, containers, native, volumes: spec.volumes };
    Ok(Custom::new(metadata, spec, status))
}
