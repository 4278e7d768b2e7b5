//! Prints a model as structs. That of a kind implements `Resource`.

use super::model::{Field, HEADER, Model, Record, Resource, Type, comment};
use super::names::Scope;

pub const RESERVED_TYPES: &[&str] = &["IntOrString", "Option", "Self", "String", "Vec"];

const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else enum extern \
    false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static \
    struct super trait true try type typeof unsafe unsized use virtual where while yield";

const TRAITS: &str = "Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize";

pub fn print(model: &Model) -> String {
    let blocks: Vec<String> =
        model.resources.iter().map(resource).chain(model.records.iter().map(record)).collect();
    // k8s-openapi's IntOrString has 32 bits, which is too few for a quantity of bytes.
    format!(
        "// {HEADER}

#![allow(dead_code, clippy::all, rustdoc::all)]

{}
#[derive({TRAITS})]
#[serde(untagged)]
pub enum IntOrString {{
    Int(i64),
    String(String),
}}
",
        blocks.join("\n")
    )
}

fn resource(Resource { name, kind, is_namespaced, doc, fields }: &Resource) -> String {
    let (api_version, kind, doc) = (&kind.api_version, &kind.kind, rustdoc("/// ", doc));
    let (names, members) = members(fields, &["api_version", "kind", "metadata"]);
    let unset: String = names.iter().map(|name| format!("            {name}: None,\n")).collect();
    format!(
        r#"{doc}#[derive({TRAITS})]
pub struct {name} {{
    #[serde(rename = "apiVersion")]
    pub api_version: String,
    pub kind: String,
    pub metadata: k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta,
{members}}}

impl {name} {{
    /// An object with this name and nothing else.
    pub fn named(name: &str) -> Self {{
        let mut object = Self {{
            api_version: {api_version:?}.into(),
            kind: {kind:?}.into(),
            metadata: std::default::Default::default(),
{unset}        }};
        object.metadata.name = name.to_owned().into();
        object
    }}
}}

impl homeostat_sdk::Resource for {name} {{
    const API_VERSION: &str = {api_version:?};
    const KIND: &str = {kind:?};
    const NAMESPACED: bool = {is_namespaced};
}}
"#
    )
}

fn record(Record { name, fields }: &Record) -> String {
    format!("#[derive(Default, {TRAITS})]\npub struct {name} {{\n{}}}\n", members(fields, &[]).1)
}

/// The names of the fields, and their declarations.
fn members(fields: &[Field], reserved: &[&str]) -> (Vec<String>, String) {
    let (mut scope, mut names, mut text) = (Scope::reserving(reserved), Vec::new(), String::new());
    for Field { key, ty, doc, .. } in fields {
        let name = scope.claim_snake(key, KEYWORDS);
        let rename = if name == *key { String::new() } else { format!("rename = {key:?}, ") };
        text += &rustdoc("    /// ", doc);
        text += &format!("    #[serde({rename}skip_serializing_if = \"Option::is_none\")]\n");
        text += &format!("    pub {name}: Option<{}>,\n", type_name(ty));
        names.push(name);
    }
    (names, text)
}

/// All but the prelude's types have their paths, since a kind may have the same name.
fn type_name(ty: &Type) -> String {
    match ty {
        Type::String => "String".into(),
        // CRDs give the format int32 to unsigned numbers too.
        Type::Int32 | Type::Int64 => "i64".into(),
        Type::Number => "f64".into(),
        Type::Boolean => "bool".into(),
        Type::IntOrString => "IntOrString".into(),
        Type::Any => "homeostat_sdk::prelude::Value".into(),
        Type::List(item) => format!("Vec<{}>", type_name(item)),
        Type::Map(item) => format!("std::collections::BTreeMap<String, {}>", type_name(item)),
        Type::Nullable(item) => format!("Option<{}>", type_name(item)),
        Type::Record(name) => name.clone(),
    }
}

/// `cargo test` would compile a fenced block as Rust.
fn rustdoc(prefix: &str, doc: &[String]) -> String {
    comment(prefix, doc).replace("```", r"\`\`\`").replace("~~~", r"\~\~\~")
}
