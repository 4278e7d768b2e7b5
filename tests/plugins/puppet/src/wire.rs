//! Between a script's JSON and the contract's types.

use serde_json::{Value, json};

use crate::bindings::exports::homeostat::plugin::reconciler::{
    Action, Change, Drift, Event, Patch, PatchFormat, State, Step,
};
use crate::bindings::homeostat::plugin::observe::Outcome;
use crate::bindings::homeostat::plugin::types::{
    Exchange, ExecRequest, Extension, Header, HostError, HttpRequest, ObjectRef, Reply, Request, TcpRequest,
};
use crate::scope::Scope;

pub fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap_or_else(|error| panic!("{json:?} is not JSON: {error}"))
}

/// A string as it is, and anything else as JSON.
pub fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

pub fn optional_json(value: &Value) -> Option<String> {
    (!value.is_null()).then(|| text(value))
}

pub fn text_or(value: &Value, default: &str) -> String {
    optional_json(value).unwrap_or_else(|| default.to_owned())
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The first of these keys that `value` has, with what it holds.
pub fn one_of<'a>(value: &'a Value, keys: &[&'static str]) -> (&'static str, &'a Value) {
    let found = keys.iter().find_map(|key| Some((*key, value.get(key)?)));
    found.unwrap_or_else(|| panic!("{value} has none of {keys:?}"))
}

pub fn target(target: &Value, scope: &Scope) -> ObjectRef {
    let namespace =
        optional_json(&target["namespace"]).or_else(|| optional_json(&scope.look_up("namespace")));
    ObjectRef {
        api_version: text_or(&target["apiVersion"], "v1"),
        kind: text(&target["kind"]),
        namespace: namespace.filter(|namespace| !namespace.is_empty()),
        name: text(&target["name"]),
    }
}

pub fn request(request: &Value, scope: &Scope) -> Request {
    let (name, what) = one_of(request, &["http", "tcp", "exec", "extension"]);
    let bytes = |key: &str| text_or(&what[key], "").into_bytes();
    let exchange = match name {
        "http" => Exchange::Http(HttpRequest {
            method: text_or(&what["method"], "GET"),
            url: text(&what["url"]),
            headers: (what["headers"].as_object().into_iter().flatten())
                .map(|(name, value)| Header { name: name.clone(), value: text(value) })
                .collect(),
            body: bytes("body"),
        }),
        "tcp" => Exchange::Tcp(TcpRequest {
            host: text(&what["host"]),
            port: text(&what["port"]).parse().expect("a port"),
            send: bytes("send"),
        }),
        "exec" => Exchange::Exec(ExecRequest {
            pod: ObjectRef { kind: text_or(&what["pod"]["kind"], "Pod"), ..target(&what["pod"], scope) },
            container: optional_json(&what["container"]),
            command: items(&what["command"]).iter().map(text).collect(),
            stdin: bytes("stdin"),
        }),
        _ => Exchange::Extension(extension(what)),
    };
    Request { exchange, options: optional_json(&request["options"]) }
}

fn extension(what: &Value) -> Extension {
    Extension { name: text(&what["name"]), arguments: text_or(&what["arguments"], "{}") }
}

pub fn step(step: &Value, scope: &Scope) -> Step {
    let actions = ["apply", "adopt", "release", "delete", "evict", "patch", "call", "emit", "extension"];
    let action = match one_of(step, &actions) {
        ("apply", what) => Action::Apply(target(what, scope)),
        ("adopt", what) => Action::Adopt(target(what, scope)),
        ("release", what) => Action::Release(target(what, scope)),
        ("delete", what) => Action::Delete(target(what, scope)),
        ("evict", what) => Action::Evict(target(what, scope)),
        ("patch", what) => Action::Patch(Patch {
            target: target(&what["target"], scope),
            subresource: optional_json(&what["subresource"]),
            format: match text_or(&what["format"], "merge").as_str() {
                "apply" => PatchFormat::Apply,
                "merge" => PatchFormat::Merge,
                "strategic" => PatchFormat::Strategic,
                "json-patch" => PatchFormat::JsonPatch,
                other => panic!("{other} is not a patch format"),
            },
            body: text(&what["body"]),
        }),
        ("call", what) => Action::Call(request(what, scope)),
        ("emit", what) => Action::Emit(Event {
            warning: what["warning"] == true,
            reason: text_or(&what["reason"], "Scripted"),
            message: text_or(&what["message"], ""),
        }),
        (_, what) => Action::Extension(extension(what)),
    };
    let after = items(&step["after"]).iter().map(|at| text(at).parse().expect("a position")).collect();
    Step { action, after, options: optional_json(&step["options"]) }
}

pub fn error(error: &HostError) -> Value {
    json!({"reason": error.reason, "message": error.message, "maybeApplied": error.maybe_applied})
}

pub fn reply(reply: &Reply) -> Value {
    json!({
        "code": reply.code,
        "headers": reply.headers.iter().map(|header| (&*header.name, &*header.value)).collect::<Value>(),
        "body": String::from_utf8_lossy(&reply.body),
        "errorOutput": String::from_utf8_lossy(&reply.error_output),
    })
}

pub fn outcome(outcome: &Outcome) -> Value {
    let (answer, refusal) = (outcome.reply.as_ref().map(reply), outcome.error.as_ref().map(error));
    without_nulls(json!({"label": outcome.label, "reply": answer, "error": refusal}))
}

pub fn state(state: &State) -> &'static str {
    match state {
        State::InSync => "in-sync",
        State::Missing => "missing",
        State::Drifted(_) => "drifted",
        State::Surplus => "surplus",
        State::Terminating => "terminating",
        State::Foreign(_) => "foreign",
        State::Blocked(_) => "blocked",
        State::Extension(_) => "extension",
    }
}

pub fn change(change: &Change) -> Value {
    let ObjectRef { api_version, kind, namespace, name } = &change.target;
    let mut seen = json!({
        "apiVersion": api_version, "kind": kind, "namespace": namespace, "name": name,
        "state": state(&change.state),
        "outdated": change.outdated,
        "options": change.options.as_deref().map(parse),
    });
    match &change.state {
        State::Drifted(fields) => seen["drift"] = fields.iter().map(drift).collect(),
        State::Foreign(owner) => seen["owner"] = json!(owner),
        State::Blocked(cause) => seen["error"] = error(cause),
        _ => {}
    }
    without_nulls(seen)
}

fn drift(drift: &Drift) -> Value {
    let [desired, actual] = [&drift.desired, &drift.actual].map(|value| value.as_deref().map(parse));
    without_nulls(json!({"path": drift.path, "desired": desired, "actual": actual, "manager": drift.manager}))
}

/// What goes into a status must read back the same, and the server drops nulls.
fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}
