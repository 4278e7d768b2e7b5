//! Puts what has changed in an object into a few words.

use std::collections::BTreeSet;

use serde_json::Value;

const MOST_CHANGES: usize = 8;
const VALUE_CHARS: usize = 60;

/// One line for each field that differs, but for the status and the machinery in the metadata.
pub(super) fn changes(before: &Value, after: &Value, is_secret: bool) -> Vec<String> {
    let mut found = Vec::new();
    compare("", &substance(before), &substance(after), &mut found);
    let more = found.len().saturating_sub(MOST_CHANGES);
    let line = |(path, before, after): (String, String, String)| match is_secret {
        true => format!("{path} (not shown)"),
        false => format!("{path}: {before} -> {after}"),
    };
    let lines = found.into_iter().take(MOST_CHANGES).map(line);
    lines.chain((more > 0).then(|| format!("and {more} more"))).collect()
}

fn substance(object: &Value) -> Value {
    let mut fields = object.as_object().cloned().unwrap_or_default();
    fields.remove("status");
    let metadata = fields.remove("metadata").unwrap_or_default();
    let by_people = |part: &str| -> Value {
        let is_machinery = |key: &str| {
            ["homeostat.dev/", "kubectl.kubernetes.io/", "deployment.kubernetes.io/"]
                .iter()
                .any(|p| key.starts_with(p))
        };
        let entries = metadata[part].as_object().into_iter().flatten();
        entries
            .filter(|(key, _)| !is_machinery(key))
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect()
    };
    let metadata = ["labels", "annotations"].into_iter().map(|part| (part, by_people(part))).collect();
    fields.insert("metadata".into(), metadata);
    fields.into()
}

fn compare(path: &str, before: &Value, after: &Value, found: &mut Vec<(String, String, String)>) {
    match (before, after) {
        _ if before == after => {}
        (Value::Object(old), Value::Object(new)) => {
            for key in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
                compare(&format!("{path}.{key}"), &before[key], &after[key], found);
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            for index in 0..old.len().max(new.len()) {
                compare(&format!("{path}[{index}]"), &before[index], &after[index], found);
            }
        }
        _ => found.push((path.to_owned(), short(before), short(after))),
    }
}

fn short(value: &Value) -> String {
    let text = if value.is_null() { "none".to_owned() } else { value.to_string() };
    match text.char_indices().nth(VALUE_CHARS) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn changes_name_fields_and_never_show_a_secret() {
        let object = |value: &str| {
            let annotations = json!({"kubectl.kubernetes.io/last-applied-configuration": value});
            let metadata = json!({"resourceVersion": value, "annotations": annotations});
            json!({"metadata": metadata, "data": {"list": ["same", value]}, "status": {"a": value}})
        };
        assert_eq!(changes(&object("a"), &object("b"), false), [r#".data.list[1]: "a" -> "b""#]);
        assert_eq!(changes(&object("a"), &object("b"), true), [".data.list[1] (not shown)"]);
    }
}
