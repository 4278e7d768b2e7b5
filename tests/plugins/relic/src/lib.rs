//! A plugin on a copy of the contract as 1.0 released it. It uses every import and has every export.
//! Nothing in this folder may change: `tests/frozen` holds later hosts to it.
//!
//! A Relic's `spec.mood` is `lavish` for one more child, `sullen` for a failure, or `rude` for a denial.

#[allow(unsafe_code)]
mod bindings {
    wit_bindgen::generate!({path: "wit", world: "plugin-with-webhooks"});
    use crate::Relic;
    export!(Relic);
}

use bindings::exports::homeostat::plugin::reconciler::{
    self, Action, Change, Child, Context, Event, Phase, Plan, State, Step,
};
use bindings::exports::homeostat::plugin::{admission, conversion};
use bindings::homeostat::plugin::types::{Exchange, Failure, ObjectRef, Request, Retry, TcpRequest};
use bindings::homeostat::plugin::{log, observe};

struct Relic;

fn child(kind: &str, name: &str, fields: &str, options: Option<&str>) -> Child {
    let body = format!(r#"{{"apiVersion":"v1","kind":"{kind}","metadata":{{"name":"{name}"}},{fields}}}"#);
    Child { body, options: options.map(Into::into) }
}

fn step(action: Action) -> Step {
    Step { action, after: Vec::new(), options: None }
}

fn has_mood(object: &str, mood: &str) -> bool {
    object.contains(&format!(r#""spec":{{"mood":"{mood}"}}"#))
}

/// What the reads gave, in a form that stays the same from pass to pass.
fn look_around() -> String {
    let (api_version, kind, namespace) = ("v1", "ServiceAccount", Some("default".to_owned()));
    let got = observe::get(&ObjectRef {
        api_version: api_version.into(),
        kind: kind.into(),
        namespace: namespace.clone(),
        name: "keeper".into(),
    });
    let found = observe::find(&observe::Query {
        api_version: api_version.into(),
        kind: kind.into(),
        namespace,
        labels: Some("role=keeper".into()),
        options: None,
    });
    // The manifest declares no probe, so nothing is sent.
    let exchange = Exchange::Tcp(TcpRequest { host: "127.0.0.1".into(), port: 9, send: Vec::new() });
    let probed = observe::probe(&Request { exchange, options: None });
    let count = |objects: Vec<String>| objects.len().to_string();
    format!(
        "got {}, found {}, secrets {}, probe {}, outcomes {}, clock {}",
        got.map_or_else(|error| error.reason, |object| object.is_some().to_string()),
        found.map_or_else(|error| error.reason, count),
        observe::children("v1", "Secret").map_or_else(|error| error.reason, count),
        probed.map_or_else(|error| error.reason, |reply| reply.code.to_string()),
        observe::last_outcomes().len(),
        observe::now_ms() > 1_700_000_000_000,
    )
}

impl reconciler::Guest for Relic {
    fn describe() -> Result<String, String> {
        Ok(include_str!("manifest.json").into())
    }

    fn desire(context: Context) -> Result<Vec<Child>, Failure> {
        if has_mood(&context.parent, "sullen") {
            let (reason, message) = ("Sullen".into(), "it will not work".into());
            return Err(Failure { reason, message, retry: Retry::OnChange, status: None, options: None });
        }
        let random: String = observe::random_bytes(8).iter().map(|byte| format!("{byte:02x}")).collect();
        let password = format!(r#""stringData":{{"password":"{random}"}}"#);
        let mut children = vec![
            child("ConfigMap", "made", &format!(r#""data":{}"#, observe::config()), None),
            child("ConfigMap", "kept", r#""data":{"z":"größer\n","a":"<&>"}"#, Some(r#"{"keep":true}"#)),
            child("Secret", "fixed", r#""stringData":{"word":"not a secret"}"#, None),
            child("Secret", "generated", &password, Some(r#"{"update":"create-only"}"#)),
        ];
        if has_mood(&context.parent, "lavish") {
            children.push(child("ConfigMap", "extra", r#""data":{}"#, None));
        }
        Ok(children)
    }

    fn reconcile(context: Context, diff: Vec<Change>) -> Result<Plan, Failure> {
        log::write(log::Level::Info, &format!("{} has {} children", context.controller, diff.len()));
        let finished = context.phase == Phase::Deleting;
        let mut steps = Vec::new();
        for Change { target, state, .. } in diff.into_iter().filter(|_| !finished) {
            match state {
                State::Missing | State::Drifted(_) => steps.push(step(Action::Apply(target))),
                State::Surplus => steps.push(step(Action::Delete(target))),
                _ => {}
            }
        }
        if finished {
            let (reason, message) = ("Farewell".into(), "the relic goes".into());
            steps.push(step(Action::Emit(Event { warning: false, reason, message })));
        }
        let status = Some(format!(r#"{{"saw":"{}"}}"#, look_around()));
        Ok(Plan { steps, status, again_in_ms: Some(3_600_000), finished, options: None })
    }
}

impl admission::Guest for Relic {
    fn admit(webhook: String, request: String) -> Result<admission::Verdict, Failure> {
        let denial = has_mood(&request, "rude").then(|| format!("{webhook} takes no rude relic"));
        Ok(admission::Verdict { denial, patch: None, warnings: Vec::new(), options: None })
    }
}

impl conversion::Guest for Relic {
    fn convert(body: String, api_version: String) -> Result<String, Failure> {
        let v1 = [r#""apiVersion":"frozen.test.example/v1""#, r#""mood":"#];
        let beta = [r#""apiVersion":"frozen.test.example/v1beta1""#, r#""temper":"#];
        let (from, to) = if api_version.ends_with("/v1") { (beta, v1) } else { (v1, beta) };
        Ok(body.replace(from[0], to[0]).replace(from[1], to[1]))
    }
}
