//! Prints a model as structs, and a `Kind` for each kind.

use super::model::{Field, HEADER, Model, Resource, Type, comment};
use super::names::{Scope, pascal_case};

pub fn print(model: &Model) -> String {
    let mut scope = model.scope.clone();
    let mut blocks: Vec<String> = model.resources.iter().map(|it| resource(it, &mut scope)).collect();
    blocks.extend(model.records.iter().map(|it| structure(&it.name, &it.fields, false)));
    format!("// {HEADER}\n\npackage main\n\nimport \"homeostat\"\n\n{}", blocks.join("\n"))
}

fn resource(resource: &Resource, scope: &mut Scope) -> String {
    let Resource { name, kind, doc, fields, .. } = resource;
    let declaration = match resource.lone_spec() {
        Some(Type::Record(spec)) => {
            let status = resource.field("status").map_or("struct{}".into(), type_name);
            format!("type {name} = homeostat.Custom[{spec}, {status}]\n")
        }
        _ => structure(name, fields, true),
    };
    format!(
        "{}{declaration}\nvar {} = homeostat.Kind{{APIVersion: {:?}, Kind: {:?}{}}}\n",
        go_comment("// ", doc),
        scope.claim(&format!("{name}Kind"), ""),
        kind.api_version,
        kind.kind,
        if resource.is_namespaced { "" } else { ", ClusterScoped: true" },
    )
}

/// Blank lines between the fields leave gofmt nothing to align.
fn structure(name: &str, fields: &[Field], is_resource: bool) -> String {
    if !fields.iter().all(|field| fits_tag(&field.key)) {
        return format!("// {name} has a key that no struct tag can hold.\ntype {name} = homeostat.Object\n");
    }
    let (mut scope, mut members) = (Scope::default(), Vec::new());
    if is_resource {
        members.push(format!("\thomeostat.{} `json:\"metadata\"`\n", scope.claim("Metadata", "")));
    }
    for Field { key, ty, doc, .. } in fields {
        // A status is never sent, so it need not be told from an empty one, as in `Custom`.
        let ty = if is_resource && key == "status" { type_name(ty) } else { nilable(ty) };
        let (doc, name) = (go_comment("\t// ", doc), scope.claim(&pascal_case(key), ""));
        members.push(format!("{doc}\t{name} {ty} `json:\"{key},omitzero\"`\n"));
    }
    format!("type {name} struct {{\n{}}}\n", members.join("\n"))
}

/// By the rule of encoding/json, which would otherwise use the field's own name.
fn fits_tag(key: &str) -> bool {
    const NOT_LETTERS: &str = "0123456789!#$%&()*+-./:;<=>?@[]^_{|}~ ";
    !key.is_empty() && key.chars().all(|c| c.is_lowercase() || c.is_uppercase() || NOT_LETTERS.contains(c))
}

/// Only nil is left out, so false, 0, "" and an empty list can be sent.
fn nilable(ty: &Type) -> String {
    match ty {
        Type::Any | Type::List(_) | Type::Map(_) => type_name(ty),
        _ => format!("*{}", type_name(ty)),
    }
}

fn type_name(ty: &Type) -> String {
    match ty {
        Type::String => "string".into(),
        // CRDs give the format int32 to unsigned numbers too.
        Type::Int32 | Type::Int64 => "int64".into(),
        Type::Number => "float64".into(),
        Type::Boolean => "bool".into(),
        Type::IntOrString => "homeostat.IntOrString".into(),
        Type::Any => "any".into(),
        Type::List(item) => format!("[]{}", type_name(item)),
        Type::Map(item) if **item == Type::Any => "homeostat.Object".into(),
        Type::Map(item) => format!("map[string]{}", type_name(item)),
        Type::Nullable(item) => nilable(item),
        Type::Record(name) => name.clone(),
    }
}

/// gofmt would make a build constraint of a line that starts with `+build`.
fn go_comment(prefix: &str, doc: &[String]) -> String {
    comment(prefix, doc).replace("// +build", "// + build")
}
