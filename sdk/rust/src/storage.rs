//! The part of a spec that asks for a volume, and the claim that follows from it.

use k8s_openapi::api::core::v1::PersistentVolumeClaim;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::child::{Child, ChildOptions};

/// The size and the class of a volume.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Storage {
    /// The size of each PersistentVolumeClaim, such as 8Gi.
    pub size: Quantity,
    /// Without it, the default class.
    pub storage_class_name: Option<String>,
}

/// 8Gi of the default class.
impl Default for Storage {
    fn default() -> Self {
        Self { size: Quantity("8Gi".into()), storage_class_name: None }
    }
}

impl Storage {
    /// A claim for one Pod. Most of a claim's `spec` cannot change, so it is set only when the claim is made.
    pub fn claim(&self, name: &str, metadata: Value) -> Child {
        let spec = json!({
            "accessModes": ["ReadWriteOnce"],
            "storageClassName": self.storage_class_name,
            "resources": {"requests": {"storage": self.size}},
        });
        Child::of::<PersistentVolumeClaim>(name, json!({"metadata": metadata, "spec": spec}))
            .options(ChildOptions::new().ignore(".spec"))
    }
}
