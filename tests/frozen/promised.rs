//! Lists of what has been released, one fact a line. A list only grows.

use std::{collections::BTreeSet, env, fs};

use crate::support::*;

/// Whether `today` has every line of `promised/LIST.txt`. With `HOMEOSTAT_FREEZE` set, the list gains the others.
pub fn is_kept(list: &str, today: impl IntoIterator<Item = String>) -> Result<(), String> {
    let file = repository(&format!("tests/frozen/promised/{list}.txt"));
    let today = BTreeSet::from_iter(today);
    let text = fs::read_to_string(&file).unwrap_or_default();
    let promised: BTreeSet<_> = text.lines().map(String::from).collect();
    let broken = Vec::from_iter(promised.difference(&today));
    if !broken.is_empty() {
        return Err(format!("released, and now gone or changed: {broken:#?}"));
    }
    if env::var_os("HOMEOSTAT_FREEZE").is_some() {
        fs::write(file, String::from_iter(today.iter().map(|line| format!("{line}\n")))).unwrap();
    } else {
        assert!(!promised.is_empty(), "{} is missing", file.display());
    }
    Ok(())
}

/// The path and the type of each member of a JSON value, down to `depth` names.
pub fn members(path: &str, value: &Value, depth: usize) -> Vec<String> {
    let (kind, inner) = match value {
        Value::Null => return Vec::new(),
        Value::Bool(_) => ("boolean", Vec::new()),
        Value::Number(_) => ("number", Vec::new()),
        Value::String(_) => ("string", Vec::new()),
        Value::Array(items) => {
            ("array", items.iter().flat_map(|item| members(&format!("{path}[]"), item, depth)).collect())
        }
        Value::Object(_) if depth == 0 => ("object", Vec::new()),
        Value::Object(all) => {
            let inner = all.iter().flat_map(|(key, it)| members(&format!("{path}.{key}"), it, depth - 1));
            ("object", inner.collect())
        }
    };
    [vec![format!("{path}: {kind}")], inner].concat()
}

/// Each key that a JSON Schema allows, with its choices and its default, and whether it may be left out.
pub fn keys(path: &str, schema: &Value, root: &Value) -> Vec<String> {
    let list = |key: &str| schema[key].as_array().into_iter().flatten();
    let mut found = Vec::new();
    if let Some(pointer) = schema["$ref"].as_str() {
        found.extend(keys(path, root.pointer(&pointer[1..]).unwrap(), root));
    }
    found.extend(list("anyOf").chain(list("oneOf")).flat_map(|choice| keys(path, choice, root)));
    found.extend(list("enum").chain(schema.get("const")).map(|choice| format!("{path} may be {choice}")));
    found.extend(schema.get("items").into_iter().flat_map(|item| keys(&format!("{path}[]"), item, root)));
    if let Some(default) = schema.get("default").filter(|it| !it.is_object() && !it.is_null()) {
        found.push(format!("{path} is {default} by default"));
    }
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let path = format!("{path}.{name}");
        if !list("required").any(|required| required == name) {
            found.push(format!("{path} is optional"));
        }
        found.extend(keys(&path, property, root));
        found.push(path);
    }
    found
}

#[test]
fn a_line_that_has_gone_breaks_the_promise() {
    let broken = is_kept("commands", ["homeostat run".to_owned()]).unwrap_err();
    assert!(broken.contains("\"homeostat push\"") && !broken.contains("\"homeostat run\""), "{broken}");
}
