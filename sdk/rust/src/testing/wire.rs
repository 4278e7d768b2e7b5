//! The SDK's types as the harness protocol spells them. A function named `to_…` reads one, and the others write one.

use k8s_openapi::ByteString;
use serde_json::{Value, json};

use crate::child::Child;
use crate::component::millis;
use crate::controller::Reported;
use crate::diff::{Drift, State};
use crate::failure::{Failure, HostError, Retry};
use crate::json::{Fields, decode, items, text};
use crate::kind::{Kind, ObjectRef};
use crate::plan::{Action, PatchFormat, Plan, Step};
use crate::request::{Exchange, Outcome, Reply, Request};

pub(super) fn target(ObjectRef { api_version, kind, namespace, name }: &ObjectRef) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "namespace": namespace, "name": name})
}

pub(super) fn child(child: &Child) -> Value {
    with_options(json!({"body": child.body}), &child.options.0)
}

pub(super) fn to_change(change: &Value) -> Reported {
    let drift = |field: &Value| Drift {
        path: text(&field["path"]).to_owned(),
        desired: present(&field["desired"]).cloned(),
        actual: present(&field["actual"]).cloned(),
        manager: field["manager"].as_str().map(str::to_owned),
    };
    let state = match text(&change["state"]) {
        "inSync" => State::InSync,
        "missing" => State::Missing,
        "drifted" => State::Drifted(items(&change["drift"]).iter().map(drift).collect()),
        "surplus" => State::Surplus,
        "terminating" => State::Terminating,
        "foreign" => State::Foreign(text(&change["whose"]).to_owned()),
        "blocked" => State::Blocked(to_error(&change["error"]).expect("a blocked change has an error")),
        name => State::Extension { name: name.to_owned(), arguments: change["arguments"].clone() },
    };
    let target = &change["target"];
    let kind = Kind::new(text(&target["apiVersion"]), text(&target["kind"]));
    Reported {
        target: ObjectRef::new(kind, target["namespace"].as_str(), text(&target["name"])),
        state,
        outdated: change["outdated"] == true,
        options: change["options"].clone(),
    }
}

pub(super) fn plan(plan: &Plan) -> Value {
    let (steps, delay) = (Value::from_iter(plan.steps().iter().map(step)), plan.delay().map(millis));
    let (status, finished) = (plan.whole_status(), plan.is_finished());
    with_options(
        json!({"steps": steps, "status": status, "againInMs": delay, "finished": finished}),
        &plan.options(),
    )
}

fn step(Step { action, after, options, .. }: &Step) -> Value {
    let mut step = match action {
        Action::Apply(child) => json!({"apply": target(child)}),
        Action::Adopt(child) => json!({"adopt": target(child)}),
        Action::Release(child) => json!({"release": target(child)}),
        Action::Delete(object) => json!({"delete": target(object)}),
        Action::Evict(pod) => json!({"evict": target(pod)}),
        Action::Patch { target: object, subresource, format, body } => {
            let format = match format {
                PatchFormat::Apply => "apply",
                PatchFormat::Merge => "merge",
                PatchFormat::Strategic => "strategic",
                PatchFormat::JsonPatch => "jsonPatch",
            };
            json!({"patch": {"target": target(object), "subresource": subresource, "format": format, "body": body}})
        }
        Action::Call(call) => json!({"call": request(call)}),
        Action::Act { name, input } => {
            json!({"extension": {"name": "act", "arguments": {"name": name, "input": input}}})
        }
        Action::Emit { warning, reason, message } => {
            json!({"emit": {"warning": warning, "reason": reason, "message": message}})
        }
        Action::Extension { name, arguments } => json!({"extension": {"name": name, "arguments": arguments}}),
    };
    step["after"] = json!(after);
    with_options(step, options)
}

pub(super) fn request(Request { exchange, options }: &Request) -> Value {
    let request = match exchange {
        Exchange::Http { method, url, headers: pairs, body } => {
            json!({"http": {"method": method, "url": url, "headers": headers(pairs), "body": bytes(body)}})
        }
        Exchange::Tcp { host, port, send } => {
            json!({"tcp": {"host": host, "port": port, "send": bytes(send)}})
        }
        Exchange::Exec { pod, container, command, stdin } => {
            json!({"exec": {"pod": target(pod), "container": container, "command": command, "stdin": bytes(stdin)}})
        }
        Exchange::Stream { id, host, port, op } => {
            json!({"extension": {"name": "stream", "arguments": op.arguments(*id, host, *port)}})
        }
        Exchange::Extension { name, arguments } => {
            json!({"extension": {"name": name, "arguments": arguments}})
        }
    };
    with_options(request, options)
}

pub(super) fn reply(Reply { code, headers: pairs, body, error_output }: Reply) -> Value {
    json!({"code": code, "headers": headers(&pairs), "body": bytes(&body), "errorOutput": bytes(&error_output)})
}

pub(super) fn to_reply(reply: &Value) -> Reply {
    let header = |header: &Value| (text(&header["name"]).to_owned(), text(&header["value"]).to_owned());
    Reply {
        code: reply["code"].as_u64().unwrap_or_default() as u32,
        headers: items(&reply["headers"]).iter().map(header).collect(),
        body: to_bytes(&reply["body"]),
        error_output: to_bytes(&reply["errorOutput"]),
    }
}

pub(super) fn to_outcome(outcome: &Value) -> Outcome {
    let (reply, error) = (present(&outcome["reply"]).map(to_reply), to_error(&outcome["error"]));
    Outcome { label: text(&outcome["label"]).to_owned(), reply, error }
}

pub(super) fn error(HostError { reason, message, maybe_applied }: HostError) -> Value {
    json!({"reason": reason, "message": message, "maybeApplied": maybe_applied})
}

pub(super) fn to_error(error: &Value) -> Option<HostError> {
    let plain = HostError::new(error["reason"].as_str()?, text(&error["message"]));
    Some(HostError { maybe_applied: error["maybeApplied"] == true, ..plain })
}

pub(super) fn failure(Failure { reason, message, retry, status }: &Failure) -> Value {
    let retry = match retry {
        Retry::Backoff => json!("backoff"),
        Retry::After(delay) => json!({"afterMs": millis(*delay)}),
        Retry::OnChange => json!("onChange"),
    };
    json!({"reason": reason, "message": message, "retry": retry, "status": status})
}

fn headers(pairs: &[(String, String)]) -> Value {
    pairs.iter().map(|(name, value)| json!({"name": name, "value": value})).collect()
}

fn bytes(bytes: &[u8]) -> Value {
    json!({"base64": ByteString(bytes.to_vec())})
}

fn to_bytes(bytes: &Value) -> Vec<u8> {
    match bytes {
        Value::String(text) => text.clone().into(),
        _ => decode::<ByteString>(bytes["base64"].clone()).unwrap_or_default().0,
    }
}

fn with_options(mut shape: Value, options: &Fields) -> Value {
    shape["options"] = json!((!options.0.is_empty()).then_some(&options.0));
    shape
}

fn present(value: &Value) -> Option<&Value> {
    (!value.is_null()).then_some(value)
}
