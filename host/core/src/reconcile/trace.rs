//! What one pass asked and was told, noted as it runs. Objects are shared, and nothing is serialised.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;

use super::act::Act;
use super::looks::{Body, Look, Question, Remembered};
use crate::model::contract::{
    Exchange, Failure, HostError, Json, Level, ObjectRef, Outcome, Phase, Reply, Request, reason,
};
use crate::model::json;
use crate::model::kind::{Kind, Resource};
use crate::model::object::Object;
use crate::model::selector::Selector;
use crate::model::view::{ApiPatch, Found, Objects, View};
use crate::plugin::endpoint::Purpose;
use crate::reconcile::memory::Memory;
use crate::reconcile::pass::{Decision, Pass, Transcript};
use crate::reconcile::writer::Outside;

/// Of a pass that is told more than this, the rest is not noted, and it cannot be recorded.
pub const MAX_TRACE_BYTES: usize = 16 << 20;
/// A generous guess at a question's own size.
const PER_LOOK: usize = 384;

#[derive(Default)]
pub struct Trace {
    pub looks: Vec<Look>,
    pub probes: Vec<(Request, Result<Reply, HostError>)>,
    pub log: Vec<(Level, String)>,
    pub transcript: Transcript,
    pub failure: Option<Failure>,
    /// In the plan's order. Their lines are in `log`, and their bytes in `bytes`.
    pub actions: Vec<ActionRun>,
    /// Of the looks and the probes, with those that were not noted. The sandbox bounds the log.
    pub(crate) bytes: usize,
    /// The memory as the pass found it.
    pub(crate) remembered: Vec<Remembered>,
    pub(crate) outcomes: Vec<Outcome>,
    pub(crate) orphaning: bool,
    pub(crate) missed_deletion: bool,
}

/// One run of an action.
pub struct ActionRun {
    pub act: Act,
    pub key: String,
    pub now_ms: u64,
    pub took: Duration,
    pub returned: Result<Json, Failure>,
    /// What it read, sent and logged.
    pub trace: Trace,
}

impl ActionRun {
    /// The result, as a pass is given it.
    pub fn reply(&self) -> Option<Reply> {
        Some(Reply { body: self.returned.as_ref().ok()?.clone().into(), ..Reply::default() })
    }
}

impl Trace {
    pub fn is_whole(&self) -> bool {
        self.bytes <= MAX_TRACE_BYTES
    }

    /// Takes in a run of one of the plan's actions, and writes its log.
    pub(crate) fn add_action(&mut self, pass: &Pass, mut run: ActionRun) {
        run.trace.write_log(pass);
        self.log.append(&mut run.trace.log);
        self.bytes += run.trace.bytes + run.returned.as_ref().map_or(0, String::len);
        self.actions.push(run);
    }

    fn write_log(&mut self, pass: &Pass) {
        for (level, line) in &mut self.log {
            *line = pass.redactor.lock().apply(line);
            pass.view.log(*level, line);
        }
    }

    fn has_room(&mut self, bytes: usize) -> bool {
        self.bytes += bytes + PER_LOOK;
        self.is_whole()
    }
}

/// Runs the plugin up to its checked plan, and notes in `trace` what went on. The plugin's log is written at the
/// end, since a line may hold the value of a Secret that the plugin has yet to read or desire.
pub async fn decide(
    pass: &mut Pass,
    phase: Phase,
    memory: &mut Memory,
    trace: &mut Trace,
) -> Result<Decision, Failure> {
    let names = memory.names.iter().map(|(target, verdict)| (target.clone(), verdict.clone()));
    let begun = Trace {
        remembered: names.map(|(target, verdict)| Remembered { target, verdict }).collect(),
        outcomes: memory.all_outcomes(),
        orphaning: memory.orphaning,
        missed_deletion: memory.missed_deletion,
        ..Trace::default()
    };
    let (view, mut transcript) = (TracingView::new(pass.view.clone(), None, begun), Transcript::default());
    pass.view = view.clone();
    let decided = pass.decide(phase, memory, &mut transcript).await;
    pass.view = view.view.clone();
    let failure = decided.as_ref().err().cloned();
    *trace = Trace { transcript, failure, ..view.take() };
    trace.write_log(pass);
    decided
}

pub(super) struct TracingView {
    view: Arc<dyn View>,
    /// For an action, where its requests go in place of the view.
    outside: Option<Arc<dyn Outside>>,
    trace: Mutex<Trace>,
}

impl TracingView {
    pub fn new(view: Arc<dyn View>, outside: Option<Arc<dyn Outside>>, begun: Trace) -> Arc<Self> {
        Arc::new(Self { view, outside, trace: begun.into() })
    }

    pub fn take(&self) -> Trace {
        std::mem::take(&mut *self.trace.lock())
    }

    fn note(&self, question: Question, answer: Result<&[Arc<Object>], &HostError>) {
        let (objects, mut trace) = (answer.unwrap_or_default(), self.trace.lock());
        if trace.has_room(objects.iter().map(|object| object.size()).sum()) {
            let objects = objects.iter().cloned().map(Body).collect();
            trace.looks.push(Look { question, objects, error: answer.err().cloned() });
        }
    }

    fn one(&self, question: Question, found: Found) -> Found {
        self.note(question, found.as_ref().map(Option::as_slice));
        found
    }
}

pub(crate) fn request_size(request: &Request) -> usize {
    let exchange = match &request.exchange {
        Exchange::Http { url, headers, body, .. } => {
            url.len() + body.len() + headers.iter().map(|it| it.name.len() + it.value.len()).sum::<usize>()
        }
        Exchange::Tcp { send, .. } => send.len(),
        Exchange::Exec { command, stdin, .. } => stdin.len() + command.iter().map(String::len).sum::<usize>(),
        Exchange::Extension(extension) => extension.arguments.len(),
    };
    exchange + request.options.as_ref().map_or(0, String::len)
}

pub(crate) fn reply_size(reply: &Reply) -> usize {
    let headers: usize = reply.headers.iter().map(|header| header.name.len() + header.value.len()).sum();
    headers + reply.body.len() + reply.error_output.len()
}

#[async_trait]
impl View for TracingView {
    fn resource(&self, kind: &Kind) -> Result<Resource, HostError> {
        self.view.resource(kind)
    }

    fn get(&self, target: &ObjectRef) -> Found {
        self.one(Question::Get(target.clone()), self.view.get(target))
    }

    fn find(&self, kind: &Kind, namespace: Option<&str>, selector: &Selector) -> Objects {
        let found = self.view.find(kind, namespace, selector);
        self.note(Question::find(kind, namespace, selector), found.as_deref());
        found
    }

    fn labelled(&self, kind: &Kind) -> Objects {
        let found = self.view.labelled(kind);
        self.note(Question::Labelled(kind.clone()), found.as_deref());
        found
    }

    fn get_labelled(&self, target: &ObjectRef) -> Found {
        self.one(Question::GetLabelled(target.clone()), self.view.get_labelled(target))
    }

    async fn fetch(&self, target: &ObjectRef) -> Found {
        self.one(Question::Fetch(target.clone()), self.view.fetch(target).await)
    }

    async fn dry_run(&self, target: &ObjectRef, patch: &ApiPatch) -> Result<Object, HostError> {
        let result = self.view.dry_run(target, patch).await;
        let shared = result.clone().map(|object| [Arc::new(object)]);
        let question = Question::DryRun { target: target.clone(), body: json::digest(&patch.body) };
        self.note(question, shared.as_ref().map(|one| one.as_slice()));
        result
    }

    async fn probe(&self, request: &Request, children: &[(Kind, Arc<Object>)]) -> Result<Reply, HostError> {
        // A pass that runs out of time is dropped while it waits here.
        let unanswered = HostError::new(reason::TIMEOUT, "the pass was stopped before the answer came");
        if self.trace.lock().has_room(request_size(request)) {
            self.trace.lock().probes.push((request.clone(), Err(unanswered)));
        }
        let answer = match &self.outside {
            Some(outside) => outside.send(Purpose::Action, request, children).await,
            None => self.view.probe(request, children).await,
        };
        let mut trace = self.trace.lock();
        if trace.has_room(answer.as_ref().map_or(0, reply_size))
            && let Some((_, noted)) = trace.probes.last_mut()
        {
            noted.clone_from(&answer);
        }
        answer
    }

    async fn may_be_autoscaled(&self, workload: &ObjectRef) -> bool {
        self.view.may_be_autoscaled(workload).await
    }

    fn log(&self, level: Level, message: &str) {
        self.trace.lock().log.push((level, message.into()));
    }
}
