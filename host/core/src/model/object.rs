//! An object as the caches hold it: its JSON text, and the few fields that the host looks at often.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::model::hash::hash;
use crate::model::invalid::{Invalid, invalid};
use crate::model::kind::Kind;
pub use crate::model::labels::Labels;
pub use crate::model::packing::Packer;
use crate::model::packing::Text;

/// Well within the 128 levels that serde_json parses. The API server stores far more.
const SAFE_DEPTH: usize = 32;

#[derive(Clone)]
pub struct Object {
    text: Text,
    meta: Meta,
}

#[derive(Deserialize)]
struct Header {
    kind: Option<IgnoredAny>,
    metadata: Meta,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Meta {
    namespace: Option<Box<str>>,
    name: Box<str>,
    uid: Box<str>,
    resource_version: Box<str>,
    generation: Option<i64>,
    deletion_timestamp: Option<IgnoredAny>,
    labels: Labels,
    #[serde(deserialize_with = "Labels::own")]
    annotations: Labels,
    finalizers: Box<[String]>,
    #[serde(rename = "ownerReferences", deserialize_with = "controller")]
    controller: Option<Box<OwnerReference>>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct OwnerReference {
    pub kind: Box<str>,
    pub name: Box<str>,
    pub uid: Box<str>,
    controller: Option<bool>,
    /// Its hash takes less memory, and it is only ever compared.
    #[serde(rename = "apiVersion", deserialize_with = "hashed")]
    api_version: u64,
}

impl OwnerReference {
    pub fn is_in(&self, api_version: &str) -> bool {
        self.api_version == hash(api_version)
    }
}

fn hashed<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    Ok(hash(String::deserialize(deserializer)?))
}

fn controller<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Box<OwnerReference>>, D::Error> {
    let owners = Option::<Vec<OwnerReference>>::deserialize(deserializer)?;
    Ok(owners.into_iter().flatten().find(|owner| owner.controller == Some(true)).map(Box::new))
}

/// Without its status, an object would seem to need a new one after every pass.
fn upper_levels(text: &str, levels: usize) -> Value {
    let below = |raw: &RawValue| upper_levels(raw.get(), levels - 1);
    match text.as_bytes().first() {
        Some(b'{' | b'[') if levels == 0 => Ok(Value::Object(Default::default())),
        Some(b'{') => serde_json::from_str::<BTreeMap<String, &RawValue>>(text)
            .map(|fields| fields.into_iter().map(|(key, raw)| (key, below(raw))).collect()),
        Some(b'[') => {
            serde_json::from_str::<Vec<&RawValue>>(text).map(|items| items.into_iter().map(below).collect())
        }
        _ => serde_json::from_str(text),
    }
    .unwrap_or_default()
}

/// Reads an object or its metadata, but for one field.
struct Without(&'static str);

impl<'de> DeserializeSeed<'de> for Without {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Without {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let mut fields = serde_json::Map::new();
        while let Some(name) = map.next_key::<String>()? {
            match name.as_str() {
                "metadata" => drop(fields.insert(name, map.next_value_seed(Self("managedFields"))?)),
                found if found == self.0 => _ = map.next_value::<IgnoredAny>()?,
                _ => drop(fields.insert(name, map.next_value()?)),
            }
        }
        Ok(fields.into())
    }
}

impl Object {
    /// Adds `apiVersion` and `kind` where they are missing, as in the items of a list.
    /// The error quotes none of the text, which may be a Secret's.
    pub fn parse(text: &str, kind: &Kind) -> Result<Self, Invalid> {
        let text = text.trim();
        let unreadable =
            |column| invalid!("the API server sent a {kind} that is unreadable at byte {column}");
        let header: Header = serde_json::from_str(text).map_err(|error| unreadable(error.column()))?;
        let fields = text.strip_prefix('{').ok_or_else(|| unreadable(0))?;
        let json = match header.kind {
            Some(_) => text.into(),
            None => {
                format!(r#"{{"apiVersion":{:?},"kind":{:?},{fields}"#, kind.api_version, kind.kind).into()
            }
        };
        Ok(Self { text: Text::Plain(json), meta: header.metadata })
    }

    /// The same object in less memory, where there is any to save.
    pub fn packed(&self, packer: &mut Packer) -> Option<Self> {
        Some(Self { text: packer.pack(&self.text)?, meta: self.meta.clone() })
    }

    pub fn json(&self) -> Cow<'_, str> {
        self.text.read()
    }

    /// About how much memory it takes in a cache.
    pub fn held_bytes(&self) -> usize {
        /// Its names, its key and its entries in indexes.
        const FILING: usize = 400;
        let Meta { labels, annotations, .. } = &self.meta;
        size_of::<Self>() + FILING + self.text.held_bytes() + labels.held_bytes() + annotations.held_bytes()
    }

    /// The length of its JSON.
    pub fn size(&self) -> usize {
        self.text.size()
    }

    /// Parses the whole text. Of an object nested too deep for that, the deepest levels are left out.
    pub fn value(&self) -> Value {
        let json = self.json();
        serde_json::from_str(&json).unwrap_or_else(|_| upper_levels(&json, SAFE_DEPTH))
    }

    /// As [`Self::value`] without `status` and `managedFields`, which are most of the cost of parsing.
    pub(crate) fn written_value(&self) -> Value {
        let parsed = Without("status").deserialize(&mut serde_json::Deserializer::from_str(&self.json()));
        parsed.unwrap_or_else(|_| self.value())
    }

    /// Also without `managedFields`, which a write of the status changes.
    pub(crate) fn json_without_status(&self) -> String {
        self.written_value().to_string()
    }

    pub fn namespace(&self) -> Option<&str> {
        self.meta.namespace.as_deref()
    }

    pub fn name(&self) -> &str {
        &self.meta.name
    }

    pub fn uid(&self) -> &str {
        &self.meta.uid
    }

    pub fn resource_version(&self) -> &str {
        &self.meta.resource_version
    }

    /// The resource version as a number that grows with each write; 0 where the server's isn't one.
    pub fn version(&self) -> u64 {
        self.meta.resource_version.parse().unwrap_or(0)
    }

    pub fn generation(&self) -> Option<i64> {
        self.meta.generation
    }

    pub fn is_deleting(&self) -> bool {
        self.meta.deletion_timestamp.is_some()
    }

    pub fn labels(&self) -> &Labels {
        &self.meta.labels
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.meta.labels.get(key)
    }

    /// An annotation under `homeostat.dev/`. The others are only in [`Self::value`].
    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.meta.annotations.get(key)
    }

    pub fn finalizers(&self) -> &[String] {
        &self.meta.finalizers
    }

    pub fn has_finalizer(&self, name: &str) -> bool {
        self.finalizers().iter().any(|finalizer| finalizer == name)
    }

    pub fn controller(&self) -> Option<&OwnerReference> {
        self.meta.controller.as_deref()
    }
}

/// Leaves the body out, so that no log can hold a Secret's data.
impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}@{}", self.namespace().unwrap_or_default(), self.name(), self.resource_version())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_object_nested_too_deep_to_parse_keeps_its_other_fields() {
        let deep = format!("{}1{}", r#"{"a": ["#.repeat(500), "]}".repeat(500));
        let text =
            format!(r#"{{"metadata": {{"name": "a"}}, "spec": {deep}, "status": {{"list": [1, "b"]}}}}"#);
        let value = Object::parse(&text, &Kind::new("v1", "Toy")).unwrap().value();
        assert_eq!(value["status"], serde_json::json!({"list": [1, "b"]}));
        assert!(value["spec"]["a"][0]["a"].is_array());
    }
}
