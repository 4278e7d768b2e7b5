//! The contract's types as the JSON that a script sees.

use serde_json::{Value, json};

use crate::bindings::exports::homeostat::plugin::reconciler::{Change, Drift, State};
use crate::bindings::homeostat::plugin::observe::Outcome;
use crate::bindings::homeostat::plugin::types::{HostError, ObjectRef, Reply};
use crate::json::parse;

pub fn error(error: &HostError) -> Value {
    json!({"reason": error.reason, "message": error.message, "maybeApplied": error.maybe_applied})
}

pub fn reply(reply: &Reply) -> Value {
    without_nulls(json!({
        "code": reply.code,
        "json": serde_json::from_slice::<Value>(&reply.body).ok(),
        "headers": reply.headers.iter().map(|header| (&*header.name, &*header.value)).collect::<Value>(),
        "body": String::from_utf8_lossy(&reply.body),
        "errorOutput": String::from_utf8_lossy(&reply.error_output),
    }))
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
