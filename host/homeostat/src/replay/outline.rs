//! A recording's `result` in words, and how two of them differ.

use std::collections::{BTreeMap, BTreeSet};

use homeostat_core::diff::changes;
use homeostat_core::diff::changes::Field;
use homeostat_core::model::contract::ObjectRef;
use homeostat_core::model::json::items;
use homeostat_core::model::kind::Kind;
use homeostat_core::model::redact::Redactor;
use homeostat_core::model::text::cut;
use serde_json::{Value, json};
use similar::{Algorithm, ChangeTag, capture_diff_slices};

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn target(value: &Value) -> Option<String> {
    serde_json::from_value::<ObjectRef>(value.clone()).ok().map(|target| target.to_string())
}

/// The namespace is there only where the plugin gave one.
fn child_name(body: &Value) -> String {
    let namespace = body["metadata"]["namespace"].as_str().map(|it| format!("{it}/")).unwrap_or_default();
    format!("{} {namespace}{}", text(&body["kind"]), text(&body["metadata"]["name"]))
}

fn step(step: &Value) -> String {
    let is_action = |key: &str| key != "after" && key != "options";
    let mut members: Vec<_> = step.as_object().into_iter().flatten().collect();
    members.sort_by_key(|(key, _)| !is_action(key));
    let words =
        members.iter().map(|(key, what)| format!("{key} {}", target(what).unwrap_or_else(|| text(what))));
    Vec::from_iter(words).join(", ")
}

fn action(action: &Value) -> String {
    let (label, failure) = (text(&action["label"]), &action["failure"]);
    match failure.is_null() {
        true => format!("{label} returned {}", action["result"]),
        false => format!("{label} failed with {}: {}", text(&failure["reason"]), text(&failure["message"])),
    }
}

fn state(change: &Value) -> String {
    let state = text(&change["state"]).replace("inSync", "in sync");
    format!("{} is {state}", target(&change["target"]).unwrap_or_default())
}

/// With a line for each field that has drifted.
fn state_in_full(change: &Value) -> String {
    let value = |value: &Value| if value.is_null() { "absent".into() } else { cut(&value.to_string(), 80) };
    let line = |drift: &Value| {
        format!("\n  {}: {} -> {}", text(&drift["path"]), value(&drift["actual"]), value(&drift["desired"]))
    };
    state(change) + &items(&change["drift"]).iter().map(line).collect::<String>()
}

fn each(list: &Value, word: fn(&Value) -> String) -> Vec<String> {
    items(list).iter().map(word).collect()
}

fn status(result: &Value) -> &Value {
    &result[if result["plan"].is_null() { "failure" } else { "plan" }]["status"]
}

/// Labels, each with its lines. Unless it is to be `whole`, only what [`differences`] leaves out.
pub fn sections(result: &Value, whole: bool) -> Vec<(&'static str, String)> {
    let mut sections =
        vec![("Log", each(&result["log"], |it| format!("{}: {}", text(&it["level"]), text(&it["message"]))))];
    if whole {
        let status = Some(status(result)).filter(|status| !status.is_null()).map(Value::to_string);
        sections.extend([
            ("Diff", each(&result["diff"], state_in_full)),
            ("Steps", each(&result["plan"]["steps"], step)),
            ("Actions", each(&result["actions"], action)),
            ("Status", Vec::from_iter(status)),
        ]);
    }
    sections.into_iter().map(|(label, lines)| (label, lines.join("\n"))).collect()
}

fn field(path: &str, before: Option<Value>, after: Option<Value>) -> Option<Field> {
    let [before, after] = [before, after].map(|value| value.filter(|value| !value.is_null()));
    (before != after).then(|| Field { path: path.into(), before, after })
}

/// The lines that are in only one of two lists, or have moved.
fn listed(path: &str, before: &[String], after: &[String]) -> Vec<Field> {
    let operations = capture_diff_slices(Algorithm::Myers, before, after);
    let changes = operations.iter().flat_map(|operation| operation.iter_changes(before, after));
    let fields = changes.filter_map(|change| match change.tag() {
        ChangeTag::Equal => None,
        ChangeTag::Delete => field(path, Some(change.value().into()), None),
        ChangeTag::Insert => field(path, None, Some(change.value().into())),
    });
    fields.collect()
}

/// Both results have their Secrets hidden already.
pub fn differences(before: &Value, after: &Value) -> Vec<Field> {
    let (mut fields, any) = (Vec::new(), Kind::new("", ""));
    let between = |prefix: &str, before: &Value, after: &Value| {
        let fields = changes::between(&any, before.clone(), after.clone(), &mut Redactor::default());
        Vec::from_iter(
            fields.into_iter().map(|field| Field { path: format!("{prefix}{}", field.path), ..field }),
        )
    };
    let [old, new] = [before, after].map(|result| {
        BTreeMap::from_iter(items(&result["desired"]).iter().map(|child| (child_name(&child["body"]), child)))
    });
    for name in BTreeSet::from_iter(old.keys().chain(new.keys())) {
        let part =
            |children: &BTreeMap<String, &Value>, key: &str| children.get(name).map(|it| it[key].clone());
        match (part(&old, "body"), part(&new, "body")) {
            (Some(before), Some(after)) if before.is_object() && after.is_object() => {
                fields.extend(between(&format!("{name} "), &before, &after));
            }
            (before, after) => {
                let shown = |body| changes::shown(&any, body, &mut Redactor::default());
                fields.extend(field(name, before.map(shown), after.map(shown)));
            }
        }
        fields.extend(field(&format!("{name} options"), part(&old, "options"), part(&new, "options")));
    }
    fields.extend(listed("diff", &each(&before["diff"], state), &each(&after["diff"], state)));
    fields.extend(listed(
        "step",
        &each(&before["plan"]["steps"], step),
        &each(&after["plan"]["steps"], step),
    ));
    fields.extend(listed("action", &each(&before["actions"], action), &each(&after["actions"], action)));
    fields.extend(between("", &json!({"status": status(before)}), &json!({"status": status(after)})));
    for (part, keys) in
        [("plan", ["againInMs", "finished", "options"]), ("failure", ["reason", "message", "retry"])]
    {
        // That a failure has come or gone is said above the list.
        if !before[part].is_null() && !after[part].is_null() {
            let of = |result: &Value, key: &str| Some(result[part][key].clone());
            fields.extend(
                keys.iter()
                    .filter_map(|key| field(&format!("{part}.{key}"), of(before, key), of(after, key))),
            );
        }
    }
    if fields.is_empty() {
        fields.extend(field("failure", Some(before["failure"].clone()), Some(after["failure"].clone())));
    }
    fields
}
