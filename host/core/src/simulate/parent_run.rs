//! One parent's passes in a simulation, and the account of them that `homeostat plan` shows.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use serde::Serialize;
use serde_json::{Value, json};

use super::overlay::OverlayView;
use super::writer::{Entry, OverlayWriter, StepKind};
use crate::diff::changes::{self, Field};
use crate::model::contract::{ObjectRef, Phase};
use crate::model::kind::Kind;
use crate::model::redact::Redactor;
use crate::reconcile::executor::reconcile;
use crate::reconcile::pass::{NextAction, Pass};
use crate::reconcile::retention::Loss;
use crate::reconcile::state::ParentState;
use crate::reconcile::status::Health;

const MAX_PASSES: usize = 100;
/// An object that is written this often is taken never to come to rest.
const MAX_REPEATS: usize = 5;

/// What one controller would do for one parent.
#[derive(Serialize)]
pub struct PlanResult {
    pub controller: String,
    pub parent: ObjectRef,
    pub steps: Vec<PlannedStep>,
    /// What the parent's condition would report in the end.
    pub failure: Option<String>,
    pub notes: BTreeSet<String>,
}

#[derive(Serialize)]
pub struct PlannedStep {
    pub action: StepKind,
    pub target: ObjectRef,
    /// Counted from 1.
    pub pass: usize,
    /// The request of a call, the name of an action, or the message of an Event.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// What is created, or an action's input, as the plugin gave it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<Field>,
}

pub(super) struct ParentRun {
    result: PlanResult,
    state: ParentState,
    pub redactor: Arc<Mutex<Redactor>>,
    pub passes: usize,
    pub has_stopped: bool,
    /// The parent before the first write of its status and after the last, which are shown as one.
    status: Option<(Value, Value)>,
    status_writes: usize,
    /// An object that the selector passes over is no parent, unless something is left from when it was.
    is_parent: bool,
    /// What the last pass's diff called for, and the pass did not come to.
    losses: Vec<(ObjectRef, Loss)>,
}

impl ParentRun {
    pub fn new(controller: &str, parent: &ObjectRef, redactor: Redactor) -> Self {
        let (controller, parent) = (controller.into(), parent.clone());
        Self {
            result: PlanResult {
                controller,
                parent,
                steps: Vec::new(),
                failure: None,
                notes: BTreeSet::new(),
            },
            state: ParentState::default(),
            redactor: Arc::new(Mutex::new(redactor)),
            passes: 0,
            has_stopped: false,
            status: None,
            status_writes: 0,
            is_parent: false,
            losses: Vec::new(),
        }
    }

    /// Runs one more pass. Returns what it wrote.
    pub async fn run(&mut self, mut pass: Pass, view: Arc<OverlayView>) -> Vec<ObjectRef> {
        self.passes += 1;
        let action = pass.next_action();
        self.is_parent |= action != NextAction::CleanUp(Phase::Deselected);
        if !pass.permissions.serves(&pass.owner.kind, &pass.owner.parent) {
            self.note("it is outside the plugin's grant, and is left alone");
            return Vec::new();
        }
        let writer = OverlayWriter::new(view.clone(), None, Instant::now());
        let reconciled = reconcile(&mut pass, action, 0, &writer, &mut self.state).await;

        let mut written: Vec<_> = writer.into_journal().into_iter().filter_map(|it| self.add(it)).collect();
        if let NextAction::Paused(why) = action {
            self.note(&format!("paused: {why}"));
        }
        if let Some(probe) = view.withheld.lock().first() {
            self.note(&format!("it probes ({probe}), and was told that nothing answered"));
        }
        self.losses = reconciled.result.losses;
        self.losses.retain(|(target, _)| !written.contains(target));
        match reconciled.health {
            // A name was taken. The next pass looks at what holds it.
            _ if reconciled.lost_race => written.push(self.result.parent.clone()),
            Health::Failing { reason, message } => self.result.failure = Some(format!("{reason}: {message}")),
            _ => self.result.failure = None,
        }
        if self.is_restless(&written) {
            self.has_stopped = true;
            self.result.failure = Some(format!("it has not come to rest after {} passes", self.passes));
        }
        written
    }

    fn is_restless(&self, written: &[ObjectRef]) -> bool {
        let PlanResult { parent, steps, .. } = &self.result;
        let writes_to = |target: &ObjectRef| steps.iter().filter(|step| step.target == *target).count();
        written.iter().any(|target| target != parent && writes_to(target) >= MAX_REPEATS)
            || self.status_writes >= steps.len() + MAX_REPEATS
            || self.passes == MAX_PASSES
    }

    fn note(&mut self, note: &str) {
        self.result.notes.insert(self.redactor.lock().apply(note));
    }

    fn step(&mut self, action: StepKind, target: &ObjectRef) -> &mut PlannedStep {
        let (target, pass) = (target.clone(), self.passes);
        self.result.steps.push_mut(PlannedStep {
            action,
            target,
            pass,
            text: None,
            object: None,
            fields: Vec::new(),
        })
    }

    /// Returns the object that was changed, if any.
    fn add(&mut self, entry: Entry) -> Option<ObjectRef> {
        let (parent, redactor) = (self.result.parent.clone(), self.redactor.clone());
        match entry {
            Entry::Write { kind, target, body, before, after } => {
                let (step, of, redactor) =
                    (self.step(kind, &target), Kind::of(&target), &mut *redactor.lock());
                match (kind, body, before.zip(after)) {
                    (StepKind::Create | StepKind::Recreate, Some(body), _) => {
                        step.object = Some(changes::shown(&of, body, redactor));
                    }
                    (StepKind::Update | StepKind::Patch, _, Some((before, after))) => {
                        step.fields = changes::between(&of, before, after, redactor);
                    }
                    _ => {}
                }
                Some(target)
            }
            Entry::Parent { kind: StepKind::Status, before, after } => {
                (before["status"] != after["status"]).then_some(())?;
                self.status = Some((self.status.take().map_or(before, |(first, _)| first), after));
                self.status_writes += 1;
                Some(parent)
            }
            Entry::Parent { kind, .. } => Some(self.step(kind, &parent).target.clone()),
            Entry::Call(request) => {
                self.step(StepKind::Call, &parent).text = Some(redactor.lock().apply(&request.to_string()));
                self.note("what follows a call depends on its reply, and is not shown");
                self.has_stopped = true;
                None
            }
            Entry::Act(act) => {
                let mut input = act.input.clone();
                redactor.lock().apply_to_value(&mut input);
                let step = self.step(StepKind::Act, &parent);
                step.text = Some(redactor.lock().apply(&act.to_string()));
                step.object = (!input.is_null()).then(|| json!({"input": input}));
                self.note("what follows an action depends on its result, and is not shown");
                self.has_stopped = true;
                None
            }
            Entry::Event(event) => {
                let text = Some(redactor.lock().apply(&format!("{}: {}", event.reason, event.message)));
                if !self.result.steps.iter().any(|step| step.text == text) {
                    self.step(StepKind::Event, &parent).text = text;
                }
                None
            }
        }
    }

    pub fn finish(mut self) -> Option<PlanResult> {
        for (target, loss) in std::mem::take(&mut self.losses) {
            self.note(&match loss {
                Loss::Deleted => format!("{target} is surplus, so a later pass may delete it"),
                Loss::Recreated => {
                    format!("{target} is outdated, so a later pass may delete and recreate it")
                }
                Loss::Retained => format!("{target} would go, but stays because it holds data"),
            });
        }
        if let Some((before, after)) = self.status.take() {
            let [before, after] = [before, after].map(|parent| {
                json!({"status": parent["status"], "metadata": {"managedFields": parent["metadata"]["managedFields"]}})
            });
            let parent = self.result.parent.clone();
            let fields = changes::between(&Kind::of(&parent), before, after, &mut self.redactor.lock());
            self.step(StepKind::Status, &parent).fields = fields;
        }
        self.result.failure = self.result.failure.map(|message| self.redactor.lock().apply(&message));
        (self.is_parent || !self.result.steps.is_empty()).then_some(self.result)
    }
}
