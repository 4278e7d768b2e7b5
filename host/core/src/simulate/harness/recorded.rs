//! A recorded pass as the start of a test: what it knew, and so what the test's passes may ask.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::client::Forced;
use super::error::HarnessError;
use crate::model::contract::{Exchange, HostError, ObjectRef, Outcome, Phase, Reply, Request};
use crate::model::json::items;
use crate::model::kind::Kind;
use crate::model::selector::Selector;
use crate::reconcile::looks::{Body, Look, Question};
use crate::recording::NOT_RECORDED;
use crate::recording::format::{self, Probe, RecordedAction};

/// The members of a recording that do not depend on the host that made it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct File {
    pub controller: String,
    pub phase: Phase,
    pub now_ms: u64,
    pub config: Value,
    pub parent: Body,
    #[serde(default)]
    children: Vec<Body>,
    #[serde(default)]
    pub outcomes: Vec<Outcome>,
    #[serde(default)]
    reads: Vec<Look>,
    #[serde(default)]
    probes: Vec<Probe>,
    #[serde(default)]
    actions: Vec<RecordedAction>,
    #[serde(default)]
    result: Value,
}

impl File {
    pub fn parse(text: &str) -> Result<Self, HarnessError> {
        let mut file: Self = format::parse(text).map_err(HarnessError::Recording)?;
        for action in &mut file.actions {
            file.reads.extend(action.reads.drain(..).filter(|look| look.question.is_read()));
            file.probes.append(&mut action.probes);
        }
        Ok(file)
    }

    /// All but the parent, each once.
    pub fn objects(&self) -> Vec<&Body> {
        let bodies = self.reads.iter().flat_map(|read| &read.objects).chain(&self.children);
        let mut objects: BTreeMap<_, _> = bodies.map(|body| (body.target(), body)).collect();
        objects.remove(&self.parent.target());
        objects.into_values().collect()
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Recorded {
    reads: Vec<(Question, Option<HostError>)>,
    probes: Vec<Probe>,
    /// The recorded children, until they have been given the marks of the plugin under test.
    pub children: Vec<ObjectRef>,
    /// Each desired body with the state that the host saw, until the first pass has used them.
    pub diff: Vec<(Value, Forced)>,
    /// The objects that the harness has held, so that it knows when one is gone.
    pub seen: BTreeSet<ObjectRef>,
    /// The kinds of which the test says that the harness holds every object.
    #[serde(skip)]
    pub complete: Vec<Kind>,
}

impl Recorded {
    pub fn of(file: &File) -> Self {
        let diff = items(&file.result["desired"]).iter().zip(items(&file.result["diff"]));
        let known =
            |(child, change): (&Value, _)| Some((child["body"].clone(), Forced::deserialize(change).ok()?));
        Self {
            reads: file.reads.iter().map(|read| (read.question.clone(), read.error.clone())).collect(),
            probes: file.probes.clone(),
            children: file.children.iter().map(Body::target).collect(),
            diff: diff.filter_map(known).collect(),
            seen: BTreeSet::new(),
            complete: Vec::new(),
        }
    }

    /// Fails unless it is known that an object which the harness does not hold is absent.
    pub fn check_get(&self, target: &ObjectRef) -> Result<(), HostError> {
        let kind = Kind::of(target);
        if self.seen.contains(target) || self.complete.contains(&kind) {
            return Ok(());
        }
        let asked = self.reads.iter().find(|(read, _)| matches!(read, Question::Get(got) if got == target));
        match asked.or_else(|| self.covering(&kind, target.namespace.as_deref(), &Selector::default())) {
            Some((_, error)) => error.clone().map_or(Ok(()), Err),
            None => {
                Err(not_recorded(&format!("read {target}. Insert it, or assume that its kind is complete")))
            }
        }
    }

    /// Fails unless the harness holds all that the query would find.
    pub fn check_find(
        &self,
        kind: &Kind,
        namespace: Option<&str>,
        labels: &Selector,
    ) -> Result<(), HostError> {
        match self.covering(kind, namespace, labels) {
            _ if self.complete.contains(kind) => Ok(()),
            Some((_, error)) => error.clone().map_or(Ok(()), Err),
            None => Err(not_recorded(&format!(
                "look for {kind} with the labels \"{labels}\". Insert them, and assume that the kind is complete"
            ))),
        }
    }

    /// A recorded `find` that was at least as wide.
    fn covering(
        &self,
        wanted: &Kind,
        place: Option<&str>,
        selector: &Selector,
    ) -> Option<&(Question, Option<HostError>)> {
        self.reads.iter().find(|(read, _)| {
            matches!(read, Question::Find { kind, namespace, labels } if kind == wanted
                && (namespace.is_none() || namespace.as_deref() == place)
                && labels.as_ref().is_none_or(|labels| labels.covers(selector)))
        })
    }

    /// The answers to a request come in their order, and the last one repeats.
    pub fn probe(&mut self, request: &Request) -> Option<Result<Reply, HostError>> {
        let wanted = without_headers(request.exchange.clone());
        let is_same = |probe: &Probe| {
            Request::deserialize(&probe.request).is_ok_and(|it| without_headers(it.exchange) == wanted)
        };
        let first = self.probes.iter().position(is_same)?;
        let is_last = !self.probes[first + 1..].iter().any(is_same);
        let Probe { reply, error, .. } =
            if is_last { self.probes[first].clone() } else { self.probes.remove(first) };
        error.map(Err).or(reply.map(Ok))
    }
}

pub(super) fn not_recorded(what: &str) -> HostError {
    HostError::new(NOT_RECORDED, format!("the recorded pass did not {what}"))
}

/// Headers and options may differ from the recorded ones, since a fix often changes a timeout.
fn without_headers(mut exchange: Exchange) -> Exchange {
    if let Exchange::Http { headers, .. } = &mut exchange {
        headers.clear();
    }
    exchange
}
