//! Prints a model as dataclasses, and a subclass of `Custom` for each kind.

use serde_json::json;

use super::model::{Field, HEADER, Model, Resource, Type, comment};
use super::names::{Scope, pascal_case};

pub const RESERVED_TYPES: &[&str] = &["Annotated", "Any", "False", "None", "True"];

/// With the names that annotations use, which a field would hide from the rest of its class.
const KEYWORDS: &str = "and as assert async await break class continue def del elif else except finally for from \
    global if import in is lambda nonlocal not or pass raise return try while with yield \
    bool dict float hs int list self str";

pub fn print(model: &Model) -> String {
    let mut scope = model.scope.clone();
    let mut blocks: Vec<String> = model.records.iter().map(|it| dataclass(&it.name, &it.fields)).collect();
    blocks.extend(model.resources.iter().map(|it| resource(it, &mut scope)));
    format!(
        "# {HEADER}\n# ruff: noqa\n\nfrom dataclasses import dataclass\nfrom typing import Annotated, Any\n\n\
         import homeostat as hs\n\n\n{}",
        blocks.join("\n\n")
    )
}

fn resource(resource: &Resource, scope: &mut Scope) -> String {
    let Resource { name, kind, doc, .. } = resource;
    let mut options = format!("api_version={:?}, kind={:?}", kind.api_version, kind.kind);
    if !resource.is_namespaced {
        options += ", namespaced=False";
    }
    let (before, spec) = match resource.lone_spec() {
        Some(spec @ (Type::Record(_) | Type::Map(_))) => (String::new(), hint(spec)),
        _ => {
            options += ", inline_spec=True";
            let spec = scope.claim(&format!("{name}Fields"), "");
            (dataclass(&spec, resource.fields.iter().filter(|field| field.key != "status")) + "\n\n", spec)
        }
    };
    let status = resource.field("status").map_or("None".into(), hint);
    format!("{before}class {name}(hs.Custom[{spec}, {status}], {options}):\n{}", or_pass(docstring(doc)))
}

fn dataclass<'a>(name: &str, fields: impl IntoIterator<Item = &'a Field>) -> String {
    let (mut scope, mut body) = (Scope::default(), String::new());
    for Field { key, ty, doc, .. } in fields {
        let name = scope.claim_snake(key, KEYWORDS);
        let mut hint = if *ty == Type::Any { hint(ty) } else { format!("{} | None", hint(ty)) };
        if key_of(&name) != *key {
            hint = format!("Annotated[{hint}, hs.Schema(name={})]", json!(key));
        }
        body += &format!("    {name}: {hint} = None\n{}", docstring(doc));
    }
    format!("@dataclass(kw_only=True)\nclass {name}:\n{}", or_pass(body))
}

/// The key that the SDK gives a field of this name.
fn key_of(name: &str) -> String {
    format!("{}{}", &name[..1], &pascal_case(name)[1..])
}

fn hint(ty: &Type) -> String {
    match ty {
        Type::String => "str".into(),
        Type::Int32 | Type::Int64 => "int".into(),
        Type::Number => "float".into(),
        Type::Boolean => "bool".into(),
        Type::IntOrString => "int | str".into(),
        Type::Any => "Any".into(),
        Type::List(item) => format!("list[{}]", hint(item)),
        Type::Map(item) => format!("dict[str, {}]", hint(item)),
        Type::Nullable(item) => format!("{} | None", hint(item)),
        Type::Record(name) => name.clone(),
    }
}

fn docstring(doc: &[String]) -> String {
    let escape = |line: &String| line.replace('\\', r"\\").replace(r#"""""#, r#"\"\"\""#);
    match &doc.iter().map(escape).collect::<Vec<_>>()[..] {
        [] => String::new(),
        [only] if !only.ends_with('"') => format!("    \"\"\"{only}\"\"\"\n"),
        [first, rest @ ..] => format!("    \"\"\"{first}\n{}    \"\"\"\n", comment("    ", rest)),
    }
}

fn or_pass(body: String) -> String {
    if body.is_empty() { "    pass\n".into() } else { body }
}
