//! What the SDK's types look like in a report.

use homeostat_sdk::{Change, Drift, HostError, Outcome, Reply, prelude::*};

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn names(objects: Vec<Value>) -> Value {
    objects.iter().map(|object| object["metadata"]["name"].clone()).collect()
}

pub fn error(error: &HostError) -> Value {
    json!({"reason": error.reason, "message": error.message, "maybeApplied": error.maybe_applied})
}

pub fn reply(reply: &Reply) -> Value {
    let (body, error_output) = (hex(&reply.body), hex(&reply.error_output));
    json!({"code": reply.code, "headers": reply.headers, "body": body, "errorOutput": error_output})
}

pub fn outcome(outcome: &Outcome) -> Value {
    let (reply, error) = (outcome.reply.as_ref().map(reply), outcome.error.as_ref().map(error));
    json!({"label": outcome.label, "reply": reply, "error": error})
}

pub fn diff(diff: &Diff, pass: &Pass) -> Value {
    let phase = match pass.phase() {
        Phase::Active => "active",
        Phase::Deleting => "deleting",
        Phase::Deselected => "deselected",
    };
    json!({"phase": phase, "changes": diff.iter().map(change).collect::<Value>()})
}

fn change(Change { target, state, outdated, .. }: &Change) -> Value {
    let drift = |Drift { path, desired, actual, manager, .. }: &Drift| json!({"path": path, "desired": desired, "actual": actual, "manager": manager});
    let (state, detail) = match state {
        State::InSync => ("in-sync", Value::Null),
        State::Missing => ("missing", Value::Null),
        State::Drifted(fields) => ("drifted", fields.iter().map(drift).collect()),
        State::Surplus => ("surplus", Value::Null),
        State::Terminating => ("terminating", Value::Null),
        State::Foreign(owner) => ("foreign", json!(owner)),
        State::Blocked(cause) => ("blocked", error(cause)),
        State::Extension { name, arguments } => ("extension", json!({"name": name, "arguments": arguments})),
        _ => ("unknown", Value::Null),
    };
    let target = json!({
        "apiVersion": target.api_version, "kind": target.kind, "namespace": target.namespace, "name": target.name,
    });
    json!({"target": target, "state": state, "outdated": outdated, "detail": detail})
}
