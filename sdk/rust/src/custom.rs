//! Custom resources, from a typed spec and status.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::de::{DeserializeOwned, Error as _};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::json::{decode, encode};
use crate::kind::Resource;

/// The `spec` of a custom resource. [`Crd::of`](crate::Crd::of) derives the CRD from it.
pub trait Spec: DeserializeOwned + JsonSchema {
    /// The group and the version, such as `example.com/v1`.
    const API_VERSION: &str;
    /// Such as `WebApp`.
    const KIND: &str;
    /// False for a cluster-scoped kind.
    const NAMESPACED: bool = true;
    /// A struct, or `()` where conditions are all that there is to say.
    /// The host adds `conditions` and `observedGeneration` to its schema.
    type Status: Default + Serialize + DeserializeOwned + JsonSchema;
}

/// An object of the kind that `S` defines.
#[derive(Deserialize)]
#[serde(bound = "")]
#[non_exhaustive]
pub struct Custom<S: Spec> {
    /// Its name, labels and so on.
    pub metadata: Metadata,
    /// What the user asks for.
    pub spec: S,
    /// What an earlier pass wrote. A field that none has written yet is as in the status's `Default`.
    #[serde(default, deserialize_with = "over_default")]
    pub status: S::Status,
}

impl<S: Spec> Custom<S> {
    /// An object from its parts, as a conversion gives one.
    pub fn new(metadata: Metadata, spec: S, status: S::Status) -> Self {
        Self { metadata, spec, status }
    }
}

impl<S: Spec + Serialize> Serialize for Custom<S> {
    fn serialize<T: Serializer>(&self, serializer: T) -> Result<T::Ok, T::Error> {
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("apiVersion", S::API_VERSION)?;
        object.serialize_entry("kind", S::KIND)?;
        object.serialize_entry("metadata", &self.metadata)?;
        object.serialize_entry("spec", &self.spec)?;
        object.serialize_entry("status", &self.status)?;
        object.end()
    }
}

impl<S: Spec> Resource for Custom<S> {
    const API_VERSION: &str = S::API_VERSION;
    const KIND: &str = S::KIND;
    const NAMESPACED: bool = S::NAMESPACED;
}

/// The host writes its own part of a status first, so any field of the plugin's may be absent.
fn over_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Default + Serialize + DeserializeOwned,
{
    let (Value::Object(stored), Value::Object(mut fields)) =
        (Value::deserialize(deserializer)?, encode(T::default()))
    else {
        return Ok(T::default());
    };
    fields.extend(stored);
    decode(fields.into()).map_err(D::Error::custom)
}

/// The part of an object's metadata that a plugin has use for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Metadata {
    /// The object's own name.
    pub name: String,
    /// None for a cluster-scoped object.
    pub namespace: Option<String>,
    /// Tells this object from an earlier one of the same name.
    pub uid: String,
    /// Rises with each change to the spec.
    pub generation: i64,
    /// Empty where there are none.
    pub labels: BTreeMap<String, String>,
    /// Empty where there are none.
    pub annotations: BTreeMap<String, String>,
    /// In RFC 3339 form.
    pub creation_timestamp: String,
    /// In RFC 3339 form, once deletion has been asked for.
    pub deletion_timestamp: Option<String>,
}
