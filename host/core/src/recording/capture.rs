//! A pass that the host holds on to, and its way into a recording.

use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::Mutex;

use super::format::{FORMAT, Identity, Omitted, Probe, RecordedAction, Recording, Scope, Surroundings};
use super::playback::{Matching, NOT_RECORDED, Replayed};
use super::result;
use super::stand_ins::StandIns;
use crate::model::contract::{Action, Change, HostError, Phase, State, Step};
use crate::model::invalid::Invalid;
use crate::model::kind::Kind;
use crate::model::marks::Owner;
use crate::model::redact::Redactor;
use crate::plugin::grant::Verb;
use crate::plugin::permissions::{Actor, Permissions, Subject, home};
use crate::plugin::program::{LoadError, Program};
use crate::reconcile::looks::{Body, Look, Question};
use crate::reconcile::pass::Pass;
use crate::reconcile::trace::{ActionRun, MAX_TRACE_BYTES, Trace, reply_size, request_size};

/// A generous guess at the fixed part of a child, a step or a line of the diff.
const PER_ITEM: usize = 512;

/// Why there is no recording of a pass.
#[derive(Clone, Debug, thiserror::Error)]
pub enum CaptureError {
    #[error("the pass read more than {} MiB, the most that is recorded", MAX_TRACE_BYTES >> 20)]
    TooLarge,
    #[error("the plugin does not run for it: {0}")]
    Paused(&'static str),
    #[error("it is terminating, and the plugin has no finalizer on it")]
    Terminating,
    #[error("no pass of it has failed since the host started, or later failures have taken its place")]
    NoFailure,
    #[error("the plugin stopped before the pass ended")]
    Stopped,
    #[error("its config holds a Secret's value, and without that {0}")]
    ConfigHoldsSecret(LoadError),
    #[error(transparent)]
    Replay(Invalid),
}

/// It keeps its version's code in memory, and none of its caches or watches.
pub struct Capture {
    program: Arc<Program>,
    permissions: Arc<Permissions>,
    owner: Owner,
    owned: Arc<[Kind]>,
    scopes: Vec<Scope>,
    redactor: Arc<Mutex<Redactor>>,
    phase: Phase,
    now_ms: u64,
    seed: [u8; 32],
    trace: Trace,
    errors: Vec<HostError>,
}

fn probes(trace: &Trace) -> Vec<Probe> {
    let answered =
        trace.probes.iter().filter(|(_, answer)| !answer.as_ref().is_err_and(|it| it.is(NOT_RECORDED)));
    answered
        .map(|(request, answer)| Probe {
            request: result::request(request),
            reply: answer.clone().ok(),
            error: answer.clone().err(),
        })
        .collect()
}

impl Capture {
    /// `errors` are what went wrong after the plan was accepted.
    pub fn new(
        pass: &Pass,
        phase: Phase,
        trace: Trace,
        errors: Vec<HostError>,
    ) -> Result<Self, CaptureError> {
        if !trace.is_whole() {
            return Err(CaptureError::TooLarge);
        }
        let scope = |kind| {
            let served = pass.view.resource(&kind).ok();
            let has_status = served.as_ref().is_some_and(|it| it.has_status);
            Scope { kind, namespaced: served.map(|it| it.namespaced), has_status }
        };
        let mut kinds: Vec<Kind> = pass.program.manifest.kinds().chain(pass.owned.iter().cloned()).collect();
        kinds.sort();
        kinds.dedup();
        Ok(Self {
            program: pass.program.clone(),
            permissions: pass.permissions.clone(),
            owner: pass.owner.clone(),
            owned: pass.owned.clone(),
            scopes: kinds.into_iter().map(scope).collect(),
            redactor: pass.redactor.clone(),
            phase,
            now_ms: pass.now_ms,
            seed: pass.seed,
            trace,
            errors,
        })
    }

    /// About how much it would hold if the caches shared none of it.
    pub fn bytes(&self) -> usize {
        let Trace { transcript, log, failure, outcomes, remembered, bytes, .. } = &self.trace;
        let length = |text: &Option<String>| text.as_ref().map_or(0, String::len);
        let of_change = |change: &Change| match &change.state {
            State::Drifted(drift) => {
                drift.iter().map(|it| PER_ITEM + length(&it.desired) + length(&it.actual)).sum()
            }
            _ => 0,
        };
        let of_step = |step: &Step| match &step.action {
            Action::Patch(patch) => patch.body.len(),
            Action::Call(request) => request_size(request),
            Action::Emit(event) => event.message.len(),
            Action::Extension(extension) => extension.arguments.len(),
            _ => 0,
        };
        let items =
            (transcript.desired.iter().flatten().map(|child| child.body.len() + length(&child.options)))
                .chain(transcript.diff.iter().flatten().map(of_change))
                .chain(
                    transcript
                        .plan
                        .iter()
                        .flat_map(|plan| plan.steps.iter().map(of_step).chain([length(&plan.status)])),
                )
                .chain(failure.iter().map(|failure| failure.message.len() + length(&failure.status)))
                .chain(log.iter().map(|(_, line)| line.len()))
                .chain(outcomes.iter().map(|outcome| outcome.reply.as_ref().map_or(0, reply_size)))
                .chain(self.errors.iter().map(|error| error.message.len()))
                .chain([self.owner.parent.size(), remembered.len() * PER_ITEM]);
        bytes + items.map(|bytes| bytes + PER_ITEM).sum::<usize>()
    }

    /// Without the objects that the plugin may not read, or that `children` has already.
    fn narrowed(&self, look: &Look, children: &HashSet<&str>) -> Look {
        let Owner { controller, kind, parent, .. } = &self.owner;
        let (actor, mut look) = (Actor { controller, home: home(kind, parent) }, look.clone());
        match &look.question {
            Question::Find { kind, .. } => look.objects.retain(|Body(object)| {
                let (namespace, name) = (object.namespace(), Some(object.name()));
                self.permissions
                    .check(actor, Verb::Read, Subject { kind, namespace, name, subresource: None })
                    .is_ok()
            }),
            Question::Labelled(_) => look.objects.retain(|Body(object)| !children.contains(object.uid())),
            _ => {}
        }
        look
    }

    fn actions(&self, trace: &Trace) -> Vec<RecordedAction> {
        let recorded = |run: &ActionRun| RecordedAction {
            label: run.act.label.clone(),
            key: run.key.clone(),
            now_ms: run.now_ms,
            reads: run.trace.looks.iter().map(|look| self.narrowed(look, &HashSet::new())).collect(),
            probes: probes(&run.trace),
        };
        trace.actions.iter().map(recorded).collect()
    }

    /// All that the pass saw, with the values of Secrets and the seed of its random bytes.
    pub fn with_secrets(&self, host_namespace: &str) -> Recording {
        let (Program { manifest, terms, digest, .. }, trace) = (&*self.program, &self.trace);
        let children: HashSet<&str> = trace.transcript.children.iter().map(|child| child.uid()).collect();
        let looks = trace.looks.iter().map(|look| self.narrowed(look, &children));
        let (reads, lookups) = looks.partition(|look| look.question.is_read());
        let mut remembered = trace.remembered.clone();
        remembered.sort_by(|a, b| a.target.cmp(&b.target));
        let mut redactor = self.redactor.lock();
        let shown =
            |error: &HostError| HostError { message: redactor.apply(&error.message), ..error.clone() };
        let errors = self.errors.iter().map(shown).collect();
        Recording {
            format: FORMAT.into(),
            plugin: Identity {
                name: manifest.name.clone(),
                version: manifest.version.clone(),
                code: *digest,
            },
            controller: self.owner.controller.clone(),
            phase: self.phase,
            now_ms: self.now_ms,
            config: if terms.config.is_null() { serde_json::json!({}) } else { terms.config.clone() },
            parent: Body(self.owner.parent.clone()),
            children: trace.transcript.children.iter().cloned().map(Body).collect(),
            outcomes: trace.outcomes.clone(),
            reads,
            probes: probes(trace),
            actions: self.actions(trace),
            result: result::shown(trace, &mut redactor),
            errors,
            omitted: None,
            host: Surroundings {
                namespace: host_namespace.into(),
                grant: terms.grant.clone(),
                limits: terms.limits,
                seed: self.seed,
                owned: self.owned.to_vec(),
                scopes: self.scopes.clone(),
                orphaning: trace.orphaning,
                missed_deletion: trace.missed_deletion,
                remembered,
                lookups,
            },
        }
    }

    /// Puts stand-ins for the Secrets' values and the seed, and runs the pass again on those. So whatever the
    /// plugin makes of them in this pass, a hash for instance, is made of the stand-ins in the recording.
    pub async fn without_secrets(&self, host_namespace: &str) -> Result<Recording, CaptureError> {
        let mut real = self.with_secrets(host_namespace);
        let mut gave = result::bare(&self.trace);
        let redactor = self.redactor.lock().clone();
        let results = Vec::from_iter(self.trace.actions.iter().filter_map(ActionRun::reply));
        let mut stand_ins = StandIns::of(&mut real, &mut gave, &results, redactor);
        let (mut recording, mut again) = self.run_on(&stand_ins, &real).await?;
        // Earlier passes have stored what this one derived, in children and in the status.
        if stand_ins.learn_derived(&gave, &result::bare(&again.trace)) {
            (recording, again) = self.run_on(&stand_ins, &real).await?;
        }
        let exact = result::digest(&again.trace) == result::digest(&self.trace);
        let live = (!exact).then(|| stand_ins.text(&result::ending(&real.result)));
        Ok(Recording {
            probes: probes(&again.trace),
            actions: self.actions(&again.trace),
            result: again.result,
            omitted: Some(Omitted { secrets: stand_ins.secrets(), exact, live }),
            ..recording
        })
    }

    async fn run_on(
        &self,
        stand_ins: &StandIns,
        real: &Recording,
    ) -> Result<(Recording, Replayed), CaptureError> {
        let recording = stand_ins.cover(real.clone());
        let program = match recording.config == real.config {
            true => self.program.clone(),
            false => Program::load(None, self.program.code.clone(), recording.terms())
                .await
                .map(Arc::new)
                .map_err(CaptureError::ConfigHoldsSecret)?,
        };
        let again =
            recording.run(program, Vec::new(), Matching::InOrder).await.map_err(CaptureError::Replay)?;
        Ok((recording, again))
    }
}
