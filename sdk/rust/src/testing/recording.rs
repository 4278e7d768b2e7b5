//! A pass that a host recorded: what it knew, and so what a test may ask of it.

use std::collections::BTreeSet;

use k8s_openapi::ByteString;
use serde_json::Value;

use super::selector;
use crate::controller::Reported;
use crate::diff::{Drift, State};
use crate::failure::{Failure, HostError, Result};
use crate::json::{decode, items, parse, text};
use crate::kind::{Kind, ObjectRef};
use crate::pass::{Phase, Query};
use crate::request::{Exchange, Outcome, Reply, Request};

const FORMAT: &str = "homeostat.dev/recording/v1";

pub(super) struct Recording {
    pub file: Value,
    /// Objects that the harness has held, so that it knows when one is gone.
    pub seen: BTreeSet<ObjectRef>,
    /// Kinds of which the test says that the harness holds every object.
    pub complete: BTreeSet<Kind>,
    /// The first question of this pass that had no answer. The plugin may have swallowed the error.
    pub missed: Option<HostError>,
    used_probes: BTreeSet<usize>,
}

impl Recording {
    pub fn read(source: &str) -> Result<Self> {
        let refuse = |message: String| Err(Failure::new("BadRecording", message));
        let file = match parse(source.trim_start_matches('\u{feff}')) {
            Ok(file) => file,
            Err(cause) => return refuse(format!("the recording is not JSON: {cause}")),
        };
        if file["format"] != FORMAT {
            let advice = "Record it with the homeostat that this SDK came with, or update the SDK";
            return refuse(format!(
                "the recording's format is {}, and not {FORMAT}. {advice}",
                file["format"]
            ));
        }
        let needed = ["controller", "phase", "parent", "nowMs", "config"];
        if let Some(key) = needed.iter().find(|key| file[key].is_null()) {
            return refuse(format!("the recording has no {key}. Record the pass again"));
        }
        let (seen, complete, used_probes) = Default::default();
        Ok(Self { file, seen, complete, missed: None, used_probes })
    }

    pub fn phase(&self) -> Phase {
        match text(&self.file["phase"]) {
            "deleting" => Phase::Deleting,
            "deselected" => Phase::Deselected,
            _ => Phase::Active,
        }
    }

    pub fn outcomes(&self) -> Vec<Outcome> {
        let outcome = |entry: &Value| Outcome {
            label: text(&entry["label"]).to_owned(),
            reply: reply(&entry["reply"]),
            error: error(&entry["error"]),
        };
        items(&self.file["outcomes"]).iter().map(outcome).collect()
    }

    /// Fails unless it is known whether an object that the harness does not hold exists.
    pub fn check_get(&mut self, kind: &Kind, target: &ObjectRef) -> Result<(), HostError> {
        let asked = |read: &&Value| reference(&read["get"]) == *target;
        if self.seen.contains(target) || self.complete.contains(kind) {
            return Ok(());
        }
        let all = Query { namespace: target.namespace.clone(), ..Query::new(kind.clone()) };
        let found = items(&self.file["reads"]).iter().find(asked).or_else(|| self.covering(&all));
        match found {
            Some(read) => error(&read["error"]).map_or(Ok(()), Err),
            None => Err(self.miss(&format!("read {target}. Give it with insert, or call assume_complete"))),
        }
    }

    /// Fails unless the harness holds all that the query would find.
    pub fn check_find(&mut self, query: &Query) -> Result<(), HostError> {
        if self.complete.contains(&query.kind) {
            return Ok(());
        }
        if let Some(read) = self.covering(query) {
            return error(&read["error"]).map_or(Ok(()), Err);
        }
        let (kind, labels) = (&query.kind, query.labels.as_deref().unwrap_or_default());
        Err(self.miss(&format!(
            "look for {kind} with the labels {labels:?}. Insert them, and call assume_complete"
        )))
    }

    /// A recorded `find` that was at least as wide.
    fn covering(&self, query: &Query) -> Option<&Value> {
        let terms = selector::normal_terms(query.labels.as_deref().unwrap_or_default());
        items(&self.file["reads"]).iter().find(|read| {
            let find = &read["find"];
            Kind::new(text(&find["apiVersion"]), text(&find["kind"])) == query.kind
                && find["namespace"].as_str().is_none_or(|place| Some(place) == query.namespace.as_deref())
                && selector::normal_terms(text(&find["labels"])).is_subset(&terms)
        })
    }

    /// The answers to a request come in their order, and the last one repeats.
    pub fn probe(&mut self, request: &Request) -> Option<Result<Reply, HostError>> {
        let probes = items(&self.file["probes"]);
        let same: Vec<_> = (0..probes.len()).filter(|&at| is_same(&probes[at]["request"], request)).collect();
        let at = *same.iter().find(|at| !self.used_probes.contains(at)).or(same.last())?;
        self.used_probes.insert(at);
        error(&probes[at]["error"]).map(Err).or_else(|| reply(&probes[at]["reply"]).map(Ok))
    }

    pub fn miss_probe(&mut self, request: &Request) -> HostError {
        let what = match &request.exchange {
            Exchange::Http { method, url, .. } => format!("{method} {url}"),
            Exchange::Tcp { host, port, .. } => format!("{host}:{port}"),
            Exchange::Exec { pod, .. } => pod.to_string(),
            Exchange::Extension { name, .. } => name.clone(),
        };
        self.miss(&format!("send this probe ({what}). Give its reply with answer"))
    }

    fn miss(&mut self, what: &str) -> HostError {
        let error = HostError::new("NotRecorded", format!("the recorded pass did not {what}"));
        self.missed.get_or_insert(error).clone()
    }

    /// Gives a child the state that the host saw, if `desire` asks for what it did then. Only once.
    pub fn restore(&mut self, diff: &mut [Reported], bodies: &[&Value]) {
        let result = self.file["result"].take();
        let recorded: Vec<_> = items(&result["desired"]).iter().zip(items(&result["diff"])).collect();
        for (change, body) in diff.iter_mut().zip(bodies) {
            let Some((_, then)) = recorded.iter().find(|(child, _)| child["body"] == **body) else {
                continue;
            };
            if let Some(state) = state(then) {
                (change.state, change.outdated) = (state, then["outdated"] == true);
            }
        }
    }
}

fn state(change: &Value) -> Option<State> {
    let drift = |field: &Value| Drift {
        path: text(&field["path"]).to_owned(),
        desired: field.get("desired").cloned(),
        actual: field.get("actual").cloned(),
        manager: field["manager"].as_str().map(str::to_owned),
    };
    Some(match text(&change["state"]) {
        "inSync" => State::InSync,
        "missing" => State::Missing,
        "drifted" => State::Drifted(items(&change["drift"]).iter().map(drift).collect()),
        "terminating" => State::Terminating,
        "foreign" => State::Foreign(text(&change["whose"]).to_owned()),
        "blocked" => State::Blocked(error(&change["error"])?),
        _ => return None,
    })
}

/// Headers and options may differ, since a fix often changes a timeout.
fn is_same(recorded: &Value, request: &Request) -> bool {
    let (http, tcp, exec) = (&recorded["http"], &recorded["tcp"], &recorded["exec"]);
    match &request.exchange {
        Exchange::Http { method, url, body, .. } => {
            http["method"] == *method && http["url"] == *url && bytes(&http["body"]) == *body
        }
        Exchange::Tcp { host, port, send } => {
            tcp["host"] == *host && tcp["port"] == *port && bytes(&tcp["send"]) == *send
        }
        Exchange::Exec { pod, container, command, stdin } => {
            reference(&exec["pod"]) == *pod
                && exec["container"].as_str() == container.as_deref()
                && items(&exec["command"]) == command
                && bytes(&exec["stdin"]) == *stdin
        }
        Exchange::Extension { .. } => false,
    }
}

fn reference(value: &Value) -> ObjectRef {
    let kind = Kind::new(text(&value["apiVersion"]), text(&value["kind"]));
    ObjectRef::new(kind, value["namespace"].as_str(), text(&value["name"]))
}

fn bytes(value: &Value) -> Vec<u8> {
    match value {
        Value::String(text) => text.clone().into(),
        _ => decode::<ByteString>(value["base64"].clone()).unwrap_or_default().0,
    }
}

fn reply(value: &Value) -> Option<Reply> {
    let header = |header: &Value| (text(&header["name"]).to_owned(), text(&header["value"]).to_owned());
    Some(Reply {
        code: value["code"].as_u64()?.try_into().ok()?,
        headers: items(&value["headers"]).iter().map(header).collect(),
        body: bytes(&value["body"]),
        error_output: bytes(&value["errorOutput"]),
    })
}

fn error(value: &Value) -> Option<HostError> {
    let error = HostError::new(value["reason"].as_str()?, text(&value["message"]));
    Some(HostError { maybe_applied: value["maybeApplied"] == true, ..error })
}
