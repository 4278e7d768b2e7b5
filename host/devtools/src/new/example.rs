//! Makes up a parent from the schema of a plugin's CRD.

use anyhow::Result;
use homeostat_core::model::json::{items, strings};
use homeostat_core::model::text::printable;
use homeostat_core::plugin::manifest::Manifest;
use serde_json::{Map, Value, json};

pub(super) const FILE: &str = "hello.yaml";
/// The parent's name, and the text of a field that needs some.
const WORD: &str = "hello";
/// Caps `minLength` and `minItems`.
const MOST_REPEATS: u64 = 256;

/// The fields that an example sets. The API server fills in the defaults.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fields {
    Required,
    WithoutDefault,
}

/// None where no parent kind is one of the plugin's CRDs.
pub(super) fn text(manifest: &Manifest, fields: Fields) -> Result<Option<String>> {
    let mut kinds = manifest.controllers.iter().map(|controller| controller.parent.kind());
    let Some((crd, kind)) = kinds.find_map(|kind| Some((manifest.crd_of(&kind)?.to_install(), kind))) else {
        return Ok(None);
    };
    let version = items(&crd["spec"]["versions"]).iter().find(|version| version["name"] == kind.version());
    let schema = version.map_or(&Value::Null, |version| &version["schema"]["openAPIV3Schema"]);
    let mut sampler = Sampler { fields, made_up: Vec::new() };
    let mut parent = json!({"apiVersion": kind.api_version, "kind": kind.kind, "metadata": {"name": WORD}});
    let spec = &schema["properties"]["spec"];
    if spec.is_object() || schema["x-kubernetes-preserve-unknown-fields"] == true {
        parent["spec"] = sampler.object(spec, "spec");
    }
    let comment = match sampler.made_up.join(", ") {
        paths if paths.is_empty() => paths,
        paths => format!("# These have no default, so their values are made up: {}\n", printable(&paths)),
    };
    Ok(Some(comment + &serde_saphyr::to_string(&parent)?))
}

struct Sampler {
    fields: Fields,
    /// The paths of the values for which the schema had no suggestion.
    made_up: Vec<String>,
}

impl Sampler {
    fn object(&mut self, schema: &Value, path: &str) -> Value {
        let mut names = strings(&schema["required"]);
        if self.fields == Fields::WithoutDefault {
            // An object's default of {} only makes way for those of its fields.
            let is_open = |property: &Value| property.get("default").is_none_or(|it| *it == json!({}));
            let properties = schema["properties"].as_object().into_iter().flatten();
            names.extend(properties.filter(|(_, it)| is_open(it)).map(|(name, _)| name.as_str()));
        }
        names.sort_unstable();
        names.dedup();
        let field = |name: &str| {
            (name.to_owned(), self.value(&schema["properties"][name], &format!("{path}.{name}")))
        };
        Value::Object(names.into_iter().map(field).collect::<Map<_, _>>())
    }

    fn value(&mut self, schema: &Value, path: &str) -> Value {
        let suggestions = [&schema["default"], &schema["example"], &schema["enum"][0]];
        if let Some(given) = suggestions.into_iter().find(|it| !it.is_null() && **it != json!({})) {
            return given.clone();
        }
        let least = |key: &str| schema[key].as_u64().unwrap_or(0).min(MOST_REPEATS) as usize;
        let scalar = match (schema["type"].as_str().unwrap_or_default(), schema["format"].as_str()) {
            ("object", _) => return self.object(schema, path),
            ("array", _) => {
                let item = |at| self.value(&schema["items"], &format!("{path}[{at}]"));
                return (0..least("minItems")).map(item).collect();
            }
            ("boolean", _) => false.into(),
            ("integer" | "number", _) => number(schema),
            (_, Some("date-time")) => "2030-01-01T00:00:00Z".into(),
            (_, Some("date")) => "2030-01-01".into(),
            (_, Some("duration")) => "1m".into(),
            (_, Some("byte")) => "aGVsbG8=".into(),
            (_, Some("uri")) => "https://example.com".into(),
            _ => {
                let most = schema["maxLength"].as_u64().map_or(usize::MAX, |most| most as usize);
                String::from_iter(WORD.chars().cycle().take(WORD.len().max(least("minLength")).min(most)))
                    .into()
            }
        };
        self.made_up.push(path.to_owned());
        scalar
    }
}

/// The whole number nearest to 1 that is within the bounds, or else their middle.
fn number(schema: &Value) -> Value {
    let low = schema["minimum"].as_f64().unwrap_or(f64::MIN);
    let high = schema["maximum"].as_f64().unwrap_or(f64::MAX);
    let first = if schema["exclusiveMinimum"] == true { low.floor() + 1.0 } else { low.ceil() };
    let last = if schema["exclusiveMaximum"] == true { high.ceil() - 1.0 } else { high.floor() };
    if first <= last { (1f64.clamp(first, last) as i64).into() } else { low.midpoint(high).into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(fields: Fields, schema: &Value) -> (Value, Vec<String>) {
        let mut sampler = Sampler { fields, made_up: Vec::new() };
        (sampler.value(schema, "spec"), sampler.made_up)
    }

    #[test]
    fn a_value_is_the_schemas_suggestion_or_else_within_its_bounds() {
        for (schema, expected) in [
            (json!({"type": "string", "default": "a", "enum": ["b", "a"]}), json!("a")),
            (json!({"type": "string", "enum": ["b", "a"]}), json!("b")),
            (json!({"type": "string", "minLength": 7}), json!("hellohe")),
            (json!({"type": "string", "maxLength": 2}), json!("he")),
            (json!({"type": "integer"}), json!(1)),
            (json!({"type": "integer", "minimum": 3, "exclusiveMinimum": true}), json!(4)),
            (json!({"type": "integer", "maximum": -2}), json!(-2)),
            (json!({"type": "number", "minimum": 0.25, "maximum": 0.75}), json!(0.5)),
            (json!({"type": "array", "minItems": 1, "items": {"type": "boolean"}}), json!([false])),
        ] {
            assert_eq!(sample(Fields::Required, &schema).0, expected, "{schema}");
        }
    }

    #[test]
    fn fields_with_a_default_are_left_to_the_server() {
        let (text, port) = (json!({"type": "string"}), json!({"type": "integer", "default": 80}));
        let inner = json!({"type": "object", "default": {}, "properties": {"host": text, "port": port}});
        let properties = json!({"image": text, "ingress": inner, "port": port});
        let schema = json!({"type": "object", "required": ["image"], "properties": properties});
        assert_eq!(sample(Fields::Required, &schema), (json!({"image": "hello"}), vec!["spec.image".into()]));
        let all = json!({"image": "hello", "ingress": {"host": "hello"}});
        assert_eq!(sample(Fields::WithoutDefault, &schema).0, all);
    }
}
