//! What a pass gave, in a recording's form. The harness protocol spells the contract's types the same way.

use serde_json::{Value, json};

use crate::model::bytes;
use crate::model::contract::{
    Action, Change, Child, Exchange, Extension, Failure, Json, Level, Patch, Plan, Request, State, Step,
};
use crate::model::json::depth;
use crate::model::kind::Kind;
use crate::model::redact::{HIDDEN, Redactor};
use crate::model::secret;
use crate::model::sha256::Sha256;
use crate::reconcile::action::ActionRun;
use crate::reconcile::trace::Trace;

/// Leaves room for the recording's own levels within the 128 that serde_json parses.
const DEEPEST: usize = 100;

/// What cannot stand in a recording as JSON stays text.
pub fn embed(text: &str) -> Value {
    serde_json::from_str(text).ok().filter(|value| depth(value) <= DEEPEST).unwrap_or_else(|| json!(text))
}

fn optional(text: &Option<Json>) -> Option<Value> {
    text.as_deref().map(embed)
}

/// Without the members that are null.
fn sparse(mut value: Value) -> Value {
    value.as_object_mut().into_iter().for_each(|map| map.retain(|_, member| !member.is_null()));
    value
}

fn extension(Extension { name, arguments }: &Extension) -> Value {
    json!({"name": name, "arguments": embed(arguments)})
}

pub fn request(Request { exchange, options }: &Request) -> Value {
    let (name, what) = match exchange {
        Exchange::Http { method, url, headers, body } => {
            ("http", json!({"method": method, "url": url, "headers": headers, "body": bytes::value(body)}))
        }
        Exchange::Tcp { host, port, send } => {
            ("tcp", json!({"host": host, "port": port, "send": bytes::value(send)}))
        }
        Exchange::Exec { pod, container, command, stdin } => (
            "exec",
            json!({"pod": pod, "container": container, "command": command, "stdin": bytes::value(stdin)}),
        ),
        Exchange::Extension(it) => ("extension", extension(it)),
    };
    sparse(json!({name: sparse(what), "options": optional(options)}))
}

fn child(Child { body, options }: &Child) -> Value {
    sparse(json!({"body": embed(body), "options": optional(options)}))
}

pub fn change(Change { target, state, outdated, options }: &Change) -> Value {
    let (state, key, detail) = match state {
        State::InSync => ("inSync", "", Value::Null),
        State::Missing => ("missing", "", Value::Null),
        State::Surplus => ("surplus", "", Value::Null),
        State::Terminating => ("terminating", "", Value::Null),
        State::Foreign(whose) => ("foreign", "whose", json!(whose)),
        State::Blocked(error) => ("blocked", "error", json!(error)),
        State::Drifted(drift) => {
            let drift = drift.iter().map(|it| {
                let (desired, actual) = (optional(&it.desired), optional(&it.actual));
                sparse(json!({"path": it.path, "desired": desired, "actual": actual, "manager": it.manager}))
            });
            ("drifted", "drift", drift.collect())
        }
    };
    sparse(
        json!({"target": target, "state": state, "outdated": outdated, "options": optional(options), key: detail}),
    )
}

fn step(Step { action, after, options }: &Step) -> Value {
    let (name, what) = match action {
        Action::Apply(target) => ("apply", json!(target)),
        Action::Adopt(target) => ("adopt", json!(target)),
        Action::Release(target) => ("release", json!(target)),
        Action::Delete(target) => ("delete", json!(target)),
        Action::Evict(target) => ("evict", json!(target)),
        Action::Patch(Patch { target, subresource, format, body }) => (
            "patch",
            sparse(
                json!({"target": target, "subresource": subresource, "format": format, "body": embed(body)}),
            ),
        ),
        Action::Call(call) => ("call", request(call)),
        Action::Emit(event) => ("emit", json!(event)),
        Action::Extension(it) => ("extension", extension(it)),
    };
    sparse(json!({name: what, "after": (!after.is_empty()).then_some(after), "options": optional(options)}))
}

fn plan(Plan { steps, status, again_in_ms, finished, options }: &Plan) -> Value {
    sparse(json!({
        "steps": steps.iter().map(step).collect::<Value>(),
        "status": optional(status), "againInMs": again_in_ms, "finished": finished, "options": optional(options),
    }))
}

fn failure(Failure { reason, message, retry, status, options }: &Failure) -> Value {
    sparse(json!({
        "reason": reason, "message": message, "retry": retry, "status": optional(status), "options": optional(options),
    }))
}

fn action(ActionRun { act, returned, .. }: &ActionRun) -> Value {
    match returned {
        Ok(result) => json!({"label": act.label, "result": embed(result)}),
        Err(failed) => json!({"label": act.label, "failure": failure(failed)}),
    }
}

/// With all that the plugin said, Secrets' values too.
pub fn bare(Trace { transcript, failure: failed, actions, .. }: &Trace) -> Value {
    sparse(json!({
        "desired": transcript.desired.as_ref().map(|children| children.iter().map(child).collect::<Value>()),
        "diff": transcript.diff.as_ref().map(|changes| changes.iter().map(change).collect::<Value>()),
        "plan": transcript.plan.as_ref().map(plan),
        "failure": failed.as_ref().map(failure),
        "actions": (!actions.is_empty()).then(|| actions.iter().map(action).collect::<Value>()),
    }))
}

/// Covers the plugin's very text, whose spacing and order of keys [`bare`] loses.
pub fn digest(trace: &Trace) -> Sha256 {
    let bodies = trace.transcript.desired.iter().flatten().map(|child| &child.body);
    let patches =
        trace.transcript.plan.iter().flat_map(|plan| &plan.steps).filter_map(|step| match &step.action {
            Action::Patch(patch) => Some(&patch.body),
            _ => None,
        });
    let statuses =
        [trace.transcript.plan.as_ref().map(|it| &it.status), trace.failure.as_ref().map(|it| &it.status)];
    let texts: Vec<&Json> = bodies.chain(patches).chain(statuses.into_iter().flatten().flatten()).collect();
    Sha256::of_json(json!([bare(trace), texts]))
}

pub fn is_secret(object: &Value) -> bool {
    let text = |key: &str| object[key].as_str().unwrap_or_default();
    Kind::new(text("apiVersion"), text("kind")).is_secret()
}

/// The bodies of the Secrets that a result desires or patches.
pub fn secrets(result: &mut Value) -> Vec<&mut Value> {
    let mut found = Vec::new();
    for (key, part) in result.as_object_mut().into_iter().flatten() {
        let list = if key == "plan" { part.get_mut("steps") } else { Some(part) };
        for item in list.and_then(Value::as_array_mut).into_iter().flatten() {
            if is_secret(&item["body"]) {
                found.push(&mut item["body"]);
            } else if is_secret(&item["patch"]["target"]) {
                found.push(&mut item["patch"]["body"]);
            }
        }
    }
    found
}

/// Changes each string but those that say what kind something is.
pub fn rewrite(value: &mut Value, change: &mut dyn FnMut(&str) -> String) {
    match value {
        Value::String(text) => *text = change(text),
        Value::Array(list) => list.iter_mut().for_each(|item| rewrite(item, change)),
        Value::Object(map) => map
            .iter_mut()
            .filter(|(key, _)| *key != "apiVersion" && *key != "kind")
            .for_each(|(_, member)| rewrite(member, change)),
        _ => {}
    }
}

/// The `result` of a recording. No Secret's value is in it, and its digest covers them all the same.
pub fn shown(trace: &Trace, redactor: &mut Redactor) -> Value {
    let mut result = bare(trace);
    let line = |(level, message): &(Level, String)| json!({"level": level, "message": message});
    result["log"] = trace.log.iter().map(line).collect();
    for body in secrets(&mut result) {
        secret::values(body, &mut |value, _| {
            *value = if value.is_null() { Value::Null } else { HIDDEN.into() }
        });
    }
    let actions = result.get_mut("actions").and_then(Value::as_array_mut).into_iter().flatten();
    actions.filter_map(|action| action.get_mut("result")).for_each(|it| rewrite(it, &mut |_| HIDDEN.into()));
    rewrite(&mut result, &mut |text| redactor.apply(text));
    result["digest"] = json!(digest(trace));
    result
}

/// How a pass with this `result` ended, as in `failed in desire with Trapped: …`.
pub fn ending(result: &Value) -> String {
    let text = |key: &str| result["failure"][key].as_str().unwrap_or_default();
    let has = |key: &str| !result[key].is_null();
    let place = match (has("desired"), has("diff"), has("plan")) {
        _ if !has("failure") => {
            let steps = result["plan"]["steps"].as_array().map_or(0, Vec::len);
            return format!("gave a plan of {steps} step{}", if steps == 1 { "" } else { "s" });
        }
        (_, _, true) => "had its plan refused",
        (_, true, _) => "failed in reconcile",
        (true, _, _) => "had its children refused",
        _ => "failed in desire",
    };
    format!("{place} with {}: {}", text("reason"), text("message"))
}
