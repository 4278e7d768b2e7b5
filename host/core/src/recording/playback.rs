//! Runs a recording again: the same [`Pass`] as a live one, over a view that answers from the file.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::Value;

use super::format::{Probe, Recording, Scope};
use super::result;
use crate::model::contract::{HostError, Level, ObjectRef, Reply, Request, State, reason};
use crate::model::invalid::{Invalid, invalid};
use crate::model::json;
use crate::model::kind::{Kind, Resource};
use crate::model::marks::PARENT_UID;
use crate::model::object::Object;
use crate::model::selector::Selector;
use crate::model::view::{ApiPatch, Found, Objects, View};
use crate::plugin::permissions::Permissions;
use crate::plugin::program::Program;
use crate::reconcile::action::{self, Invocation};
use crate::reconcile::looks::{Body, Look, Question};
use crate::reconcile::memory::Memory;
use crate::reconcile::pass::Pass;
use crate::reconcile::task::Work;
use crate::reconcile::trace;
use crate::reconcile::trace::Trace;

/// The reason of the error that a read gets which the recording cannot answer.
pub(crate) const NOT_RECORDED: &str = "NotRecorded";

pub struct Replayed {
    /// In the form of [`Recording::result`].
    pub result: Value,
    /// Reads and probes that the recording has no answer to. The plugin was given an error.
    pub unrecorded: Vec<String>,
    /// What the diff took for granted where a live one would have asked the API server.
    pub assumed: Vec<String>,
    pub(super) trace: Trace,
}

/// How probes find their answers.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Matching {
    ByRequest,
    /// For a pass whose requests may hold stand-ins.
    InOrder,
}

impl Recording {
    /// `program` is loaded with [`Self::terms`]. `is_namespaced` is for kinds that the recorded one did not name.
    pub async fn replay(
        &self,
        program: Arc<Program>,
        is_namespaced: impl Fn(&Kind) -> bool,
    ) -> Result<Replayed, Invalid> {
        let scope = |kind| Scope { namespaced: Some(is_namespaced(&kind)), kind, has_status: false };
        let scopes = program.manifest.kinds().map(scope).collect();
        self.run(program, scopes, Matching::ByRequest).await
    }

    pub(super) async fn run(
        &self,
        program: Arc<Program>,
        more_scopes: Vec<Scope>,
        matching: Matching,
    ) -> Result<Replayed, Invalid> {
        let (manifest, kind) = (&program.manifest, Kind::of(&self.parent.target()));
        if manifest.name != self.plugin.name {
            return Err(invalid!(
                "it is plugin {}, and the recording is of {}",
                manifest.name,
                self.plugin.name
            ));
        }
        let mut controllers = manifest.controllers.iter();
        let Some(controller) =
            controllers.position(|it| it.name == self.controller && it.parent.kind() == kind)
        else {
            return Err(invalid!(
                "it has no controller {} for {kind}, which the recording is of",
                self.controller
            ));
        };
        let owned = manifest.controllers[controller].owned(&self.host.owned);

        let scopes = [&self.host.scopes[..], &more_scopes].concat();
        let looks = Vec::from_iter(self.reads.iter().chain(&self.host.lookups));
        let has_label = |child: &&Body| child.0.label(PARENT_UID) == Some(self.parent.0.uid());
        let labelled =
            self.children.iter().filter(has_label).map(|it| (Kind::of(&it.target()), it.0.clone()));
        let view = Playback::of(&looks, &self.probes, &scopes, matching);
        let view = Arc::new(Playback { labelled: labelled.collect(), ..view });
        let owner = manifest.owner(controller, self.parent.0.clone());
        let mut pass = Pass {
            permissions: Arc::new(Permissions::new(manifest, &program.terms.grant, &self.host.namespace)),
            program,
            controller,
            owner,
            owned,
            view: view.clone(),
            now_ms: self.now_ms,
            seed: self.host.seed,
            redactor: Arc::default(),
            guesses: false,
        };
        // Another build may not read a Secret that the recorded one copied into a child.
        for body in self.reads.iter().flat_map(|look| &look.objects) {
            pass.redactor.lock().watch_for(&Kind::of(&body.target()), &body.0);
        }
        let mut memory = Memory {
            names: self.host.remembered.iter().map(|it| (it.target.clone(), it.verdict.clone())).collect(),
            outcomes: self.outcomes.clone(),
            orphaning: self.host.orphaning,
            missed_deletion: self.host.missed_deletion,
            ..Memory::default()
        };
        let mut trace = Trace::default();
        let decided = trace::decide(&mut pass, self.phase, &mut memory, &mut trace).await;
        let (mut unrecorded, mut assumed) = (view.unknown_probes.lock().clone(), BTreeSet::new());

        // Only those of the plan's actions that ran then have answers now.
        for task in decided.map(|decision| decision.tasks).unwrap_or_default() {
            let Work::Act(act) = task.work else { continue };
            let Some(then) = self.actions.iter().find(|action| action.label == act.label) else { continue };
            let view = Arc::new(Playback::of(&Vec::from_iter(&then.reads), &then.probes, &scopes, matching));
            let invocation = Invocation { phase: self.phase, key: then.key.clone(), now_ms: then.now_ms };
            let run = action::run(&Pass { view: view.clone(), ..pass.clone() }, &act, invocation, None).await;
            trace.add_action(&pass, run);
            unrecorded.append(&mut view.unknown_probes.lock());
            unrecorded
                .extend(view.unanswered.lock().iter().filter(|it| it.is_read()).map(ToString::to_string));
        }

        let mut redactor = pass.redactor.lock();
        for question in view.unanswered.lock().iter() {
            match assumption(question, &trace) {
                _ if question.is_read() => unrecorded.insert(question.to_string()),
                assumption => assumption.is_some_and(|it| assumed.insert(it)),
            };
        }
        Ok(Replayed {
            result: result::shown(&trace, &mut redactor),
            unrecorded: unrecorded.iter().map(|text| redactor.apply(text)).collect(),
            assumed: assumed.into_iter().collect(),
            trace,
        })
    }
}

/// None where the missing answer did not decide a state in the diff.
fn assumption(question: &Question, trace: &Trace) -> Option<String> {
    let state = |target: &ObjectRef| {
        Some(&trace.transcript.diff.as_ref()?.iter().find(|change| change.target == *target)?.state)
    };
    match question {
        Question::Labelled(kind) => Some(format!("the parent has no children of the kind {kind}")),
        Question::GetLabelled(target) | Question::Fetch(target) => {
            (*state(target)? == State::Missing).then(|| format!("nothing holds the name of {target}"))
        }
        Question::DryRun { target, .. } => matches!(state(target)?, State::Drifted(_))
            .then(|| format!("the API server would store {target} as it is written")),
        Question::Get(_) | Question::Find { .. } => None,
    }
}

struct Playback {
    /// A question that is asked more often than it was gets its last answer again.
    answers: Mutex<HashMap<Question, VecDeque<Objects>>>,
    /// Every object that was read in any way.
    known: HashMap<ObjectRef, Arc<Object>>,
    /// The children that carry the parent's label, which the recorded answers leave out.
    labelled: Vec<(Kind, Arc<Object>)>,
    scopes: Vec<Scope>,
    probes: Mutex<Vec<Probe>>,
    matching: Matching,
    unanswered: Mutex<Vec<Question>>,
    unknown_probes: Mutex<BTreeSet<String>>,
}

fn not_recorded(what: impl std::fmt::Display) -> HostError {
    HostError::new(NOT_RECORDED, format!("the recording has no answer to: {what}"))
}

impl Playback {
    fn of(looks: &[&Look], probes: &[Probe], scopes: &[Scope], matching: Matching) -> Self {
        let mut answers = HashMap::<_, VecDeque<_>>::new();
        for Look { question, objects, error } in looks {
            let objects = objects.iter().map(|body| body.0.clone()).collect();
            answers.entry(question.clone()).or_default().push_back(error.clone().map_or(Ok(objects), Err));
        }
        let read = looks.iter().filter(|look| look.question.is_read()).flat_map(|look| &look.objects);
        Self {
            answers: answers.into(),
            known: read.map(|body| (body.target(), body.0.clone())).collect(),
            labelled: Vec::new(),
            scopes: scopes.to_vec(),
            probes: probes.to_vec().into(),
            matching,
            unanswered: Mutex::default(),
            unknown_probes: Mutex::default(),
        }
    }

    fn recorded(&self, question: &Question) -> Option<Objects> {
        let mut answers = self.answers.lock();
        let left = answers.get_mut(question)?;
        if left.len() > 1 { left.pop_front() } else { left.front().cloned() }
    }

    fn answer(&self, question: Question, otherwise: impl FnOnce(&Question) -> Objects) -> Objects {
        self.recorded(&question).unwrap_or_else(|| {
            let answer = otherwise(&question);
            self.unanswered.lock().push(question);
            answer
        })
    }
}

#[async_trait]
impl View for Playback {
    fn resource(&self, kind: &Kind) -> Result<Resource, HostError> {
        let scope = self.scopes.iter().find(|scope| scope.kind == *kind);
        let namespaced = scope.and_then(|scope| scope.namespaced);
        let namespaced = namespaced.ok_or_else(|| not_recorded(format!("where {kind} is served")))?;
        let has_status = scope.is_some_and(|scope| scope.has_status);
        // A pass has no use for the plural.
        Ok(Resource { kind: kind.clone(), plural: String::new(), namespaced, has_status })
    }

    fn get(&self, target: &ObjectRef) -> Found {
        let question = Question::Get(target.clone());
        let found = self.recorded(&question).or_else(|| Some(Ok(vec![self.known.get(target)?.clone()])));
        Ok(found.unwrap_or_else(|| self.answer(question, |question| Err(not_recorded(question))))?.pop())
    }

    fn find(&self, kind: &Kind, namespace: Option<&str>, selector: &Selector) -> Objects {
        self.answer(Question::find(kind, namespace, selector), |question| Err(not_recorded(question)))
    }

    fn labelled(&self, kind: &Kind) -> Objects {
        let mut found = self.answer(Question::Labelled(kind.clone()), |_| Ok(Vec::new()))?;
        found.extend(self.labelled.iter().filter(|(of, _)| of == kind).map(|(_, child)| child.clone()));
        found.sort_by(|a, b| (a.namespace(), a.name()).cmp(&(b.namespace(), b.name())));
        Ok(found)
    }

    fn get_labelled(&self, target: &ObjectRef) -> Found {
        Ok(self.answer(Question::GetLabelled(target.clone()), |_| Ok(Vec::new()))?.pop())
    }

    async fn fetch(&self, target: &ObjectRef) -> Found {
        let known = |_: &Question| Ok(self.known.get(target).cloned().into_iter().collect());
        Ok(self.answer(Question::Fetch(target.clone()), known)?.pop())
    }

    async fn dry_run(&self, target: &ObjectRef, patch: &ApiPatch) -> Result<Object, HostError> {
        let question = Question::DryRun { target: target.clone(), body: json::digest(&patch.body) };
        // Where a dry run is forbidden, the diff compares values.
        let refusal = || HostError::new(reason::FORBIDDEN, "a replay has no API server");
        self.answer(question, |_| Err(refusal()))?.pop().map(Arc::unwrap_or_clone).ok_or_else(refusal)
    }

    async fn probe(&self, request: &Request, _: &[(Kind, Arc<Object>)]) -> Result<Reply, HostError> {
        let (asked, mut probes) = (result::request(request), self.probes.lock());
        let fits = |probe: &Probe| self.matching == Matching::InOrder || probe.request == asked;
        match probes.iter().position(fits).map(|position| probes.remove(position)) {
            Some(Probe { error: Some(error), .. }) => Err(error),
            Some(Probe { reply: Some(reply), .. }) => Ok(reply),
            _ => {
                self.unknown_probes.lock().insert(format!("probe {request}"));
                Err(not_recorded(request))
            }
        }
    }

    fn log(&self, _: Level, _: &str) {}
}
