//! A child as `desire` gave it, checked and brought into the form that is compared and applied.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::{Map, Value};

use crate::model::contract::{Child, ObjectRef};
use crate::model::invalid::{Invalid, invalid};
use crate::model::json::{self, Digest};
use crate::model::kind::Kind;
use crate::model::marks::Retention;
use crate::model::object::Object;
use crate::model::options::{ChildOptions, Update};
use crate::model::path::Path;
use crate::model::secret::LAST_APPLIED;
use crate::model::text::cut;
use crate::model::{marks, strict};
use crate::plugin::manifest::Controller;

static KUBECTLS_COPY: LazyLock<Path> = LazyLock::new(|| Path::of(&["metadata", "annotations", LAST_APPLIED]));

pub struct Desired {
    pub kind: Kind,
    pub target: ObjectRef,
    /// What must hold for the child to be in sync: the body without its identity and the ignored paths.
    pub compared: Value,
    with_ignored: Option<Value>,
    pub options: ChildOptions,
    /// For the `applied` annotation. It leaves out ignored paths, and a Secret's values.
    pub hash: String,
    /// Of all that decides whether the child is in sync. It is never put on an object, but recordings hold it.
    pub digest: Digest,
    /// A Job that was to be deleted when it has finished. It stays, as the record that this body has run.
    pub had_time_to_live: bool,
}

fn hash(digest: Digest) -> String {
    format!("1:{}", hex::encode(digest))
}

fn remove_identity(body: &mut Value) {
    let Some(fields) = body.as_object_mut() else { return };
    fields.retain(|name, value| match (name.as_str(), value) {
        ("metadata", Value::Object(metadata)) => {
            metadata.retain(|name, _| name != "name" && name != "namespace");
            !metadata.is_empty()
        }
        (name, _) => name != "apiVersion" && name != "kind",
    });
}

/// The marks are merged into these, which would replace anything but a map before the server could refuse it.
fn check_metadata(body: &Value) -> Result<(), Invalid> {
    let would_be_lost = |key: &&str| match &body["metadata"][key] {
        Value::Null | Value::Object(_) => false,
        Value::Array(items) => !items.is_empty(),
        other => other != "",
    };
    let wrong = ["labels", "annotations"].into_iter().find(would_be_lost);
    wrong.map_or(Ok(()), |key| Err(invalid!("metadata.{key} must be a map")))
}

fn without_values(mut secret: Value) -> Value {
    let data = secret.get_mut("data").and_then(Value::as_object_mut);
    data.into_iter().flatten().for_each(|(_, value)| *value = Value::Null);
    secret
}

impl Desired {
    /// `place` gives a reference its true namespace.
    pub fn parse(
        child: &Child,
        controller: &Controller,
        place: impl Fn(ObjectRef) -> Result<ObjectRef, Invalid>,
    ) -> Result<Self, Invalid> {
        let mut body: Value =
            serde_json::from_str(&child.body).map_err(|error| invalid!("it is not JSON: {error}"))?;
        json::drop_nulls(&mut body);
        let text = |path: &[&str]| {
            path.iter().fold(&body, |value, name| &value[name]).as_str().filter(|text| !text.is_empty())
        };
        let (Some(api_version), Some(kind)) = (text(&["apiVersion"]), text(&["kind"])) else {
            return Err(invalid!("it needs an apiVersion and a kind"));
        };
        let kind = Kind::new(&cut(api_version, 320), &cut(kind, 100));
        let name =
            text(&["metadata", "name"]).ok_or_else(|| invalid!("a {} has no metadata.name", kind.kind))?;
        let target = kind.object(text(&["metadata", "namespace"]), name);
        let Some(owns) = controller.owns.iter().find(|owns| owns.kind() == kind) else {
            return Err(invalid!(
                "{kind} is not among the kinds that controller {} owns in the manifest",
                controller.name
            ));
        };
        let target = place(target)?;
        let options: ChildOptions =
            strict::options(child.options.as_deref()).map_err(|error| error.at(&target))?;

        check_metadata(&body).map_err(|error| error.at(&target))?;
        KUBECTLS_COPY.remove(&mut body);
        marks::strip(&mut body);
        if kind.is_secret() {
            encode_secret(&mut body).map_err(|error| error.at(&target))?;
        }
        Ok(Self::new(kind, target, body, options.or(&owns.options)))
    }

    fn new(kind: Kind, target: ObjectRef, mut compared: Value, options: ChildOptions) -> Self {
        remove_identity(&mut compared);
        let ignored = options.ignore.as_deref().unwrap_or_default();
        let mut with_ignored = (!ignored.is_empty()).then(|| compared.clone());
        ignored.iter().for_each(|path| path.remove(&mut compared));

        let whole = json::digest(&compared);
        let hash = match options.update.unwrap_or_default() {
            Update::CreateOnly => marks::APPLIED_ONCE.into(),
            _ if kind.is_secret() => Self::hash_of(&without_values(compared.clone())),
            _ => hash(whole),
        };
        // An option that is not set adds nothing to this, so neither does one that a later release brings.
        let digest = json::digest_of(&[&whole, &*serde_json::to_vec(&options).unwrap_or_default()].concat());
        let time_to_live = Path::of(&["spec", "ttlSecondsAfterFinished"]);
        let had_time_to_live =
            (kind.group(), &*kind.kind) == ("batch", "Job") && time_to_live.get(&compared).is_some();
        if had_time_to_live {
            with_ignored.iter_mut().chain([&mut compared]).for_each(|body| time_to_live.remove(body));
        }
        Self { kind, target, compared, with_ignored, options, hash, digest, had_time_to_live }
    }

    /// Treats these paths as ignored, in all but the hash and the digest.
    pub fn leave(&mut self, paths: &[Path]) {
        for path in paths {
            self.with_ignored.get_or_insert_with(|| self.compared.clone());
            path.remove(&mut self.compared);
            self.options.ignore.get_or_insert_default().push(path.clone());
        }
    }

    pub(crate) fn hash_of(compared: &Value) -> String {
        hash(json::digest(compared))
    }

    /// The whole child, without marks.
    pub fn body(&self) -> Value {
        let mut body = self.with_ignored.as_ref().unwrap_or(&self.compared).clone();
        let ObjectRef { api_version, kind, namespace, name } = &self.target;
        body["apiVersion"] = api_version.as_str().into();
        body["kind"] = kind.as_str().into();
        body["metadata"]["name"] = name.as_str().into();
        namespace.iter().for_each(|namespace| body["metadata"]["namespace"] = namespace.as_str().into());
        body
    }

    /// The `applied` annotation that the child should be given without an apply; none where its own will do.
    pub fn hash_to_note(&self, child: &Object, is_in_sync: bool) -> Option<&str> {
        let is_once = self.update() == Update::CreateOnly;
        ((is_in_sync || is_once) && marks::is_applied_once(child) != Some(is_once)).then_some(&*self.hash)
    }

    pub fn ignored(&self) -> &[Path] {
        self.options.ignore.as_deref().unwrap_or_default()
    }

    pub fn update(&self) -> Update {
        self.options.update.unwrap_or_default()
    }

    /// For its mark. `child` is none for one that is yet to be created.
    pub fn retention(&self, child: Option<&Object>) -> Retention {
        let stops_being_create_only =
            |child| self.update() != Update::CreateOnly && marks::is_applied_once(child) == Some(true);
        let generated = self.kind.is_secret()
            && child.is_some_and(|child| Retention::of(child).generated || stops_being_create_only(child));
        Retention {
            keep: self.keep(),
            disposable: self.options.disposable,
            generated,
            ..Retention::default()
        }
    }

    pub fn keep(&self) -> bool {
        self.options.keep == Some(true)
    }
}

/// Moves `stringData` into `data`, which is the field that the server stores and others edit.
/// A bad value is refused here because the server's complaint would quote it.
pub(crate) fn encode_secret(body: &mut Value) -> Result<(), Invalid> {
    let mut data = Map::new();
    for field in ["data", "stringData"] {
        let entries = match body.as_object_mut().and_then(|body| body.remove(field)) {
            Some(Value::Object(entries)) => entries,
            Some(_) => return Err(invalid!("{field} must be a map")),
            None => continue,
        };
        for (key, value) in entries {
            let text = value.as_str().ok_or_else(|| invalid!("{field}.{key} must be a string"))?;
            let bytes = match field {
                "data" => BASE64
                    .decode(text.replace(['\r', '\n'], ""))
                    .map_err(|_| invalid!("data.{key} is not base64"))?,
                _ => text.as_bytes().to_vec(),
            };
            data.insert(key, BASE64.encode(bytes).into());
        }
    }
    if !data.is_empty() {
        body["data"] = data.into();
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn secret(fields: Value) -> Result<Desired, Invalid> {
        let kind = json!({"apiVersion": "v1", "kind": "Secret"});
        let controller =
            serde_json::from_value(json!({"name": "c", "parent": kind, "owns": [kind]})).unwrap();
        let mut body = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}});
        json_patch::merge(&mut body, &fields);
        Desired::parse(&Child { body: body.to_string(), options: None }, &controller, Ok)
    }

    #[test]
    fn the_hash_on_a_secret_does_not_depend_on_its_values() {
        let [a, b] = ["a", "b"].map(|value| secret(json!({"stringData": {"k": value}})).unwrap());
        assert_eq!(a.hash, b.hash);
        assert_ne!(a.digest, b.digest);
        assert_eq!(a.digest, secret(json!({"data": {"k": "YQ=="}})).unwrap().digest);
    }

    #[test]
    fn a_bad_value_in_a_secret_is_refused_without_being_quoted() {
        for fields in [json!({"stringData": {"k": 98765}}), json!({"data": {"k": "98765"}})] {
            let error = secret(fields).err().unwrap().to_string();
            assert!(error.contains("ata.k") && !error.contains("98765"), "{error}");
        }
    }

    #[test]
    fn labels_and_annotations_that_are_no_map_are_refused_unless_they_are_empty() {
        for key in ["labels", "annotations"] {
            let error = |value: Value| Some(secret(json!({"metadata": {key: value}})).err()?.to_string());
            for wrong in [json!("a=b"), json!([{"a": "b"}]), json!(true)] {
                assert!(error(wrong).unwrap().contains(&format!("metadata.{key} must be a map")));
            }
            assert_eq!([json!([]), json!(""), json!({"a": "b"})].map(error), [None, None, None]);
        }
    }

    #[test]
    fn the_digests_in_marks_and_recordings_never_change() {
        let options = r#"{"force": false, "adopt": false, "keep": true, "ignore": ["data[\"b.txt\"]"], "update": "hold"}"#;
        let kind = Kind::new("v1", "ConfigMap");
        let body = json!({"kind": "ConfigMap", "metadata": {"name": "c"}, "data": {"a": "1", "b.txt": "2"}});
        let desired =
            Desired::new(kind.clone(), kind.object(None, "c"), body, strict::from_json(options).unwrap());
        assert_eq!(desired.hash, "1:ea9c2ee16d7611a3e1feb262b0699b1a");
        assert_eq!(hex::encode(desired.digest), "726117f6663e9ad9314615f44abd5050");

        let metadata =
            json!({"name": "c", "uid": "u", "managedFields": [], "labels": {marks::PARENT_UID: "p"}});
        let live = json!({"metadata": metadata, "data": {"a": "1"}, "status": {"b": 2}});
        let content = crate::diff::known::content(&Object::parse(&live.to_string(), &kind).unwrap());
        assert_eq!(hex::encode(content), "b8592ab301f9bc6daabbf5b395c2556d");
    }

    #[test]
    fn a_child_is_noted_as_made_once_for_just_as_long_as_it_is_create_only() {
        let kind = Kind::new("v1", "ConfigMap");
        for (update, applied, is_in_sync, needs_note) in [
            (Update::CreateOnly, json!({}), false, true),
            (Update::CreateOnly, json!({marks::APPLIED: "1:00"}), true, true),
            (Update::CreateOnly, json!({marks::APPLIED: "1:once"}), true, false),
            (Update::Apply, json!({marks::APPLIED: "1:once"}), true, true),
            (Update::Apply, json!({marks::APPLIED: "1:00"}), true, false),
            (Update::Apply, json!({}), true, true),
            (Update::Apply, json!({}), false, false),
        ] {
            let options = ChildOptions { update: Some(update), ..ChildOptions::default() };
            let desired = Desired::new(kind.clone(), kind.object(None, "c"), json!({}), options);
            let child =
                Object::parse(&json!({"metadata": {"annotations": applied}}).to_string(), &kind).unwrap();
            assert_eq!(
                desired.hash_to_note(&child, is_in_sync).is_some(),
                needs_note,
                "{update:?} {applied}"
            );
        }
    }
}
