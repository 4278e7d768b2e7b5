//! Turns the JSON Schema of a Rust type into the structural schema that the API server demands.
//!
//! A structural schema has one type at each place, and names every field outside of `oneOf` and `anyOf`.
//! Where a type cannot be said that way, the schema accepts more than the type does.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

use crate::custom::Spec;
use crate::json::{Fields, items, text};

const PRESERVE: &str = "x-kubernetes-preserve-unknown-fields";
const INT_OR_STRING: &str = "x-kubernetes-int-or-string";

/// Keywords that mean the same to the API server.
const KEPT: [&str; 15] = [
    "default",
    "description",
    "enum",
    "format",
    "maxItems",
    "maxLength",
    "maxProperties",
    "maximum",
    "minItems",
    "minLength",
    "minProperties",
    "minimum",
    "multipleOf",
    "pattern",
    "required",
];

pub(crate) fn of_resource<S: Spec>() -> Value {
    resource(generate::<S>(), generate::<S::Status>())
}

fn generate<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().subschema_for::<T>().to_value()
}

fn resource(spec: Value, status: Value) -> Value {
    let (mut root, mut spec) = (Fields::default().with("type", "object"), structural(&spec));
    if let Some(description) = spec.0.get("description") {
        root.set("description", description.clone());
    }
    // Either way a stored object has a spec, with all its defaults.
    if ["required", "oneOf", "anyOf", "allOf", "x-kubernetes-validations"]
        .iter()
        .any(|key| spec.0.contains_key(*key))
    {
        root.push("required", "spec");
    } else {
        spec.set("default", Fields::default());
    }
    let mut properties = Fields::default().with("spec", spec);
    if status["type"] != "null" {
        let mut status = structural(&status);
        // The server would fill these in on every read, and the status would never be as the plan has it.
        without_defaults(&mut status.0);
        properties.set("status", status);
    }
    root.with("properties", properties).into()
}

fn without_defaults(schema: &mut serde_json::Map<String, Value>) {
    schema.remove("default");
    for (key, value) in schema.iter_mut().filter_map(|(key, value)| Some((key, value.as_object_mut()?))) {
        match key.as_str() {
            "properties" => value.values_mut().filter_map(Value::as_object_mut).for_each(without_defaults),
            "items" | "additionalProperties" => without_defaults(value),
            _ => {}
        }
    }
}

fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}

fn fields(schema: &Value) -> Fields {
    Fields(schema.as_object().cloned().unwrap_or_default())
}

fn structural(schema: &Value) -> Fields {
    let mut out = shape(schema);
    // The server never finds null in an enum. Where null is not allowed, it drops the field instead.
    if let Some(Value::Array(values)) = out.0.get_mut("enum") {
        values.retain(|value| !value.is_null());
        out.0.remove("nullable");
    }
    let is_object = out.get("type") == "object";
    let has = |key: &str| out.0.contains_key(key);
    // What is left open holds anything: a `Value`, a type within itself, a struct with a flattened map.
    let open = if is_object { has("properties") == has("additionalProperties") } else { !has("type") };
    if open && !has(INT_OR_STRING) {
        out.0.remove("additionalProperties");
        out.set(PRESERVE, true);
        if !is_object {
            out.set("nullable", true);
        }
    }
    out
}

/// The schema with its alternatives folded in.
fn shape(schema: &Value) -> Fields {
    let mut out = keywords(schema);
    let types = if schema["type"].is_array() {
        items(&schema["type"])
    } else {
        std::slice::from_ref(&schema["type"])
    };
    let is = |name: &str| types.iter().any(|type_| type_ == name);
    match types.iter().filter(|type_| *type_ != "null").collect::<Vec<_>>()[..] {
        [Value::String(only)] => out.set("type", &**only),
        [_, _] if is("integer") && is("string") => out.set(INT_OR_STRING, true),
        _ => {}
    }
    if is("null") {
        out.set("nullable", true);
    }
    match text(out.get("type")) {
        "object" => object(schema, &mut out),
        "array" => array(schema, &mut out),
        "integer" => integer(&mut out),
        _ => {}
    }
    for keyword in ["oneOf", "anyOf"].into_iter().filter(|keyword| schema[keyword].is_array()) {
        fold_in(&mut out, alternatives(items(&schema[keyword]), keyword));
    }
    items(&schema["allOf"]).iter().for_each(|part| fold_in(&mut out, shape(part)));
    out
}

fn keywords(schema: &Value) -> Fields {
    let mut out = Fields::default();
    for (key, value) in entries(schema).filter(|(_, value)| !value.is_null()) {
        match key.as_str() {
            "const" => out.push("enum", value.clone()),
            "examples" => out.set("example", value[0].clone()),
            "exclusiveMinimum" => out = out.with(key, true).with("minimum", value.clone()),
            "exclusiveMaximum" => out = out.with(key, true).with("maximum", value.clone()),
            key if KEPT.contains(&key) || key.starts_with("x-kubernetes-") => out.set(key, value.clone()),
            _ => {}
        }
    }
    out
}

fn object(schema: &Value, out: &mut Fields) {
    if entries(&schema["properties"]).next().is_some() {
        let each = entries(&schema["properties"]);
        out.set(
            "properties",
            each.fold(Fields::default(), |all, (name, one)| all.with(name, structural(one))),
        );
    }
    // Keys that are numbers come as a pattern.
    let patterned = entries(&schema["patternProperties"]).next().map(|(_, values)| values);
    let rest = patterned.or(schema.get("additionalProperties")).or(schema.get("unevaluatedProperties"));
    match rest {
        Some(Value::Bool(true)) => out.set(PRESERVE, true),
        Some(values @ Value::Object(_)) => out.set("additionalProperties", structural(values)),
        _ => {}
    }
}

fn array(schema: &Value, out: &mut Fields) {
    let item = match items(&schema["prefixItems"]) {
        [] => structural(&schema["items"]),
        tuple => tuple.iter().map(structural).reduce(either).unwrap_or_default(),
    };
    let is_scalar = matches!(text(item.get("type")), "string" | "integer" | "number" | "boolean");
    if schema["uniqueItems"] == true && is_scalar && item.get("nullable").is_null() {
        out.0.entry("x-kubernetes-list-type").or_insert("set".into());
    }
    out.set("items", item);
}

/// The server knows two formats, both signed. The narrower types come with their bounds, but for this one.
fn integer(out: &mut Fields) {
    let format = match text(out.get("format")) {
        "int8" | "uint8" | "int16" | "uint16" | "int32" => "int32",
        "uint32" => {
            out.0.entry("maximum").or_insert(u32::MAX.into());
            "int64"
        }
        _ => "int64",
    };
    out.set("format", format);
}

/// Adds what a flattened field, or the alternatives of an enum, say to what is said beside them.
fn fold_in(out: &mut Fields, part: Fields) {
    for (key, value) in part.0 {
        match (key.as_str(), out.0.get_mut(&key), value) {
            (_, None, value) => out.set(&key, value),
            ("properties", Some(Value::Object(mine)), Value::Object(more)) => mine.extend(more),
            ("required" | "allOf", Some(Value::Array(mine)), Value::Array(more)) => mine.extend(more),
            ("oneOf" | "anyOf", _, value) => out.push("allOf", Fields::default().with(&key, value)),
            _ => {}
        }
    }
}

/// One schema for the variants of an enum, or for an `Option`.
fn alternatives(variants: &[Value], keyword: &str) -> Fields {
    let is_null = |variant: &&Value| variant["type"] == "null";
    let each: Vec<_> = variants.iter().filter(|variant| !is_null(variant)).map(structural).collect();
    let rules: Vec<_> = each.iter().map(rule).collect();
    let mut out = each.into_iter().reduce(either).unwrap_or_default();
    if rules.len() > 1
        && out.get("type") == "object"
        && rules.iter().all(|rule| rule.get("required").is_some())
    {
        out.set(keyword, rules);
    }
    if variants.iter().any(|variant| is_null(&variant)) {
        out.set("nullable", true);
    }
    out
}

/// What tells a variant from the others: the fields that it needs, and the value of its tag.
fn rule(variant: &Fields) -> Value {
    let mut rule = Value::from(Fields::default());
    for name in items(variant.get("required")) {
        rule["required"] = variant.get("required").clone();
        if let [tag] = items(&variant.get("properties")[text(name)]["enum"]) {
            rule["properties"][text(name)]["enum"] = vec![tag.clone()].into();
        }
    }
    rule
}

/// A schema that accepts all that either of two does.
fn either(a: Fields, b: Fields) -> Fields {
    let mut out = Fields(a.0.clone());
    out.0.retain(|key, value| b.get(key) == value);
    if a == b {
        return out;
    }
    let one_has = |key: &str| a.get(key) == true || b.get(key) == true;
    let both_are = |types: [&str; 2]| {
        [&a, &b].iter().all(|one| types.contains(&text(one.get("type"))) || one.0.contains_key(INT_OR_STRING))
    };
    match text(out.get("type")) {
        "object" => either_object(&a, &b, &mut out),
        "array" => out.set("items", either(fields(a.get("items")), fields(b.get("items")))),
        "" if both_are(["integer", "string"]) => out = Fields::default().with(INT_OR_STRING, true),
        "" if both_are(["integer", "number"]) && !one_has(INT_OR_STRING) => out.set("type", "number"),
        "" => out = Fields::default().with(PRESERVE, true).with("nullable", true),
        _ if a.get("enum").is_array() && b.get("enum").is_array() => {
            let more = items(b.get("enum")).iter().filter(|value| !items(a.get("enum")).contains(value));
            out.set("enum", items(a.get("enum")).iter().chain(more).cloned().collect::<Value>());
        }
        _ => {}
    }
    for flag in ["exclusiveMinimum", "exclusiveMaximum"] {
        out.0.remove(flag);
    }
    if one_has("nullable") {
        out.set("nullable", true);
    }
    out
}

fn either_object(a: &Fields, b: &Fields, out: &mut Fields) {
    let is_open = |one: &Fields| !one.0.contains_key("properties") || one.get(PRESERVE) == true;
    let mut properties = Fields::default();
    for (one, other) in [(a, b), (b, a)] {
        for (name, schema) in entries(one.get("properties")) {
            match other.get("properties").get(name) {
                Some(_) if properties.0.contains_key(name) => {}
                Some(theirs) => properties.set(name, either(fields(schema), fields(theirs))),
                // The other may hold anything under that name.
                None if is_open(other) => {}
                None => {
                    // The server would give this default to the other variant too.
                    let mut schema = fields(schema);
                    schema.0.remove("default");
                    properties.set(name, schema);
                }
            }
        }
    }
    if is_open(a) || is_open(b) {
        out.0.remove("additionalProperties");
        out.set(PRESERVE, true);
    }
    if !properties.0.is_empty() {
        out.set("properties", properties);
    }
    out.0.remove("required");
    for name in items(a.get("required")).iter().filter(|name| items(b.get("required")).contains(name)) {
        out.push("required", name.clone());
    }
}
