//! Prints a model as interfaces, and a `Kind` for each kind.

use serde_json::json;

use super::model::{Field, HEADER, Model, Record, Resource, Type, comment};

pub fn print(model: &Model) -> String {
    let blocks: Vec<String> =
        model.resources.iter().map(resource).chain(model.records.iter().map(record)).collect();
    format!("// {HEADER}\n\nimport type * as hs from \"homeostat-sdk\";\n\n{}", blocks.join("\n"))
}

fn resource(Resource { name, kind, is_namespaced, doc, fields }: &Resource) -> String {
    let (api_version, kind, doc, members) = (&kind.api_version, &kind.kind, jsdoc("", doc), members(fields));
    let scope = if *is_namespaced { "" } else { ", namespaced: false" };
    format!(
        "{doc}export interface {name} {{
  apiVersion: {api_version:?};
  kind: {kind:?};
  metadata: hs.Metadata;
{members}}}

export const {name}: hs.Kind<{name}> = {{ apiVersion: {api_version:?}, kind: {kind:?}{scope} }};
"
    )
}

fn record(Record { name, fields }: &Record) -> String {
    format!("export interface {name} {{\n{}}}\n", members(fields))
}

/// Nothing is decoded in TypeScript, so a required field can be required without making a read fail.
fn members(fields: &[Field]) -> String {
    let member = |Field { key, ty, is_required, doc }: &Field| {
        let is_bare = key.starts_with(char::is_alphabetic) && key.chars().all(|c| c.is_ascii_alphanumeric());
        let key = if is_bare { key.clone() } else { json!(key).to_string() };
        format!("{}  {key}{}: {};\n", jsdoc("  ", doc), if *is_required { "" } else { "?" }, type_name(ty))
    };
    fields.iter().map(member).collect()
}

/// It names no global such as `Record` or `Array`, since a kind may have that name.
fn type_name(ty: &Type) -> String {
    match ty {
        Type::String => "string".into(),
        Type::Int32 | Type::Number => "number".into(),
        Type::Int64 => "number | bigint".into(),
        Type::Boolean => "boolean".into(),
        Type::IntOrString => "number | string".into(),
        Type::Any => "unknown".into(),
        Type::List(item) => match **item {
            Type::Int64 | Type::IntOrString | Type::Nullable(_) => format!("({})[]", type_name(item)),
            _ => format!("{}[]", type_name(item)),
        },
        Type::Map(item) => format!("{{ [key: string]: {} }}", type_name(item)),
        Type::Nullable(item) => format!("{} | null", type_name(item)),
        Type::Record(name) => name.clone(),
    }
}

fn jsdoc(indent: &str, doc: &[String]) -> String {
    let lines = comment(&format!("{indent} * "), doc).replace("*/", r"*\/");
    if doc.is_empty() { lines } else { format!("{indent}/**\n{lines}{indent} */\n") }
}
