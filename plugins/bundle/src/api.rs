//! The Bundle resource.

use homeostat_sdk::prelude::*;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

pub type Bundle = Custom<BundleSpec>;

/// Objects that are kept as they are written here, and removed together.
#[derive(Deserialize, JsonSchema)]
pub struct BundleSpec {
    /// Objects in API form. The annotation homeostat.dev/wave orders them: each wave waits until
    /// those with lower numbers are ready.
    #[serde(default)]
    #[schemars(schema_with = "objects")]
    pub objects: Vec<Value>,
}

/// Any fields, so long as each object can be named.
fn objects(_: &mut SchemaGenerator) -> Schema {
    let text = json!({"type": "string", "minLength": 1});
    let metadata = json!({"type": "object", "required": ["name"], "properties": {"name": text}, "additionalProperties": true});
    json_schema!({"type": "array", "items": {
        "type": "object",
        "required": ["apiVersion", "kind", "metadata"],
        "properties": {"apiVersion": text, "kind": text, "metadata": metadata},
        "additionalProperties": true,
    }})
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BundleStatus {
    /// How many objects the Bundle lists.
    pub objects: usize,
    /// How many of them are as listed, and ready.
    pub ready_objects: usize,
}

impl Spec for BundleSpec {
    const API_VERSION: &str = "examples.homeostat.dev/v1";
    const KIND: &str = "Bundle";
    type Status = BundleStatus;
}

pub fn crd() -> Crd {
    Crd::of::<BundleSpec>()
        .column(Column::condition("Ready"))
        .column(Column::integer("Objects", ".status.objects"))
        .column(Column::integer("Available", ".status.readyObjects"))
        .column(Column::string("Message", r#".status.conditions[?(@.type=="Ready")].message"#).wide())
}
