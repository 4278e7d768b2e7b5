//! Puts an object's health, and what has changed in it, into a few words.

use std::collections::BTreeSet;

use serde_json::Value;

const MOST_CHANGES: usize = 8;
const VALUE_CHARS: usize = 60;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Health {
    /// The object has no status that says.
    Unknown,
    /// Its status speaks of an earlier spec.
    Stale,
    Waiting(String),
    Ready(String),
    Failing(String),
}

pub(crate) fn health(object: &Value) -> Health {
    let (metadata, status) = (&object["metadata"], &object["status"]);
    let conditions = || status["conditions"].as_array().into_iter().flatten();
    let condition = |kind: &str| conditions().find(|condition| condition["type"] == kind);
    let of_host = |condition: &&Value| text(&condition["type"]).ends_with(".homeostat.dev/Reconciled");
    if let Some(failed) = conditions().filter(of_host).find(|condition| condition["status"] == "False") {
        return Health::Failing(why(failed));
    }
    if !metadata["deletionTimestamp"].is_null() {
        return Health::Waiting("being deleted".into());
    }
    if status["observedGeneration"].is_u64() && status["observedGeneration"] != metadata["generation"] {
        return Health::Stale;
    }
    if let Some(ready) = condition("Ready") {
        return if ready["status"] == "True" {
            Health::Ready(String::new())
        } else {
            Health::Waiting(why(ready))
        };
    }
    if let Some(wanted) =
        object["spec"]["replicas"].as_u64().filter(|_| status["observedGeneration"].is_u64())
    {
        let count = |field: &str| status[field].as_u64().unwrap_or(0);
        // What has only one template counts its replicas under the second name.
        let ready = count("readyReplicas").min(count("updatedReplicas").max(count("fullyLabeledReplicas")));
        let words = format!("{ready} of {wanted} replicas");
        return if ready == wanted { Health::Ready(words) } else { Health::Waiting(words) };
    }
    match ["Complete", "Failed"].map(|kind| condition(kind).filter(|found| found["status"] == "True")) {
        [_, Some(failed)] => Health::Failing(why(failed)),
        [Some(_), _] => Health::Ready("complete".into()),
        _ => Health::Unknown,
    }
}

fn why(condition: &Value) -> String {
    let parts = [text(&condition["reason"]), text(&condition["message"])];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
}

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

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_object_is_ready_only_by_a_current_status_and_a_pass_that_did_not_fail() {
        let ready = json!({"type": "Ready", "status": "True"});
        let failed = json!({"type": "a.b.homeostat.dev/Reconciled", "status": "False", "reason": "Trap", "message": "x"});
        let replicas =
            |updated: u8| json!({"observedGeneration": 2, "readyReplicas": 2, "updatedReplicas": updated});
        for (status, expected) in [
            (json!({}), Health::Unknown),
            (json!({"observedGeneration": 2, "conditions": [ready]}), Health::Ready(String::new())),
            (json!({"observedGeneration": 1, "conditions": [ready]}), Health::Stale),
            (json!({"conditions": [ready, failed]}), Health::Failing("Trap: x".into())),
            (replicas(1), Health::Waiting("1 of 2 replicas".into())),
            (replicas(2), Health::Ready("2 of 2 replicas".into())),
        ] {
            let object = json!({"metadata": {"generation": 2}, "spec": {"replicas": 2}, "status": status});
            assert_eq!(health(&object), expected);
        }
    }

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
