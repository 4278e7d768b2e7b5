//! One pass over one parent, up to the point where something would be written.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use parking_lot::Mutex;
use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::SeedableRng;
use serde_json::{Map, Value};

use crate::diff::desired::Desired;
use crate::diff::entries::{DiffOptions, Entry, diff};
use crate::model::contract::{
    Change, Child, Context, Failure, HostError, ObjectRef, Phase, Plan, Retry, State, reason,
};
use crate::model::invalid::{Invalid, invalid};
use crate::model::kind::Kind;
use crate::model::marks::{Owner, Ownership, PAUSED};
use crate::model::object::Object;
use crate::model::options::{NoOptions, PlanOptions};
use crate::model::redact::Redactor;
use crate::model::strict;
use crate::model::view::View;
use crate::plugin::endpoint::Purpose;
use crate::plugin::grant::Verb;
use crate::plugin::manifest::Controller;
use crate::plugin::metric::{self, Measurement};
use crate::plugin::observer::{Children, PassObserver, Read};
use crate::plugin::permissions::{Permissions, Subject};
use crate::plugin::program::Program;
use crate::reconcile::memory::Memory;
use crate::reconcile::plan::{Cascade, Planner, add_notices, creation_against_deletion};
use crate::reconcile::retention::{self, Holdings, Loss};
use crate::reconcile::task::{Effect, Task, Work};
use crate::reconcile::{finalizer, pruning, status};

/// The outside world sends no events, so a pass that probed it runs again after this long.
const PROBE_INTERVAL: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Pass {
    pub program: Arc<Program>,
    pub permissions: Arc<Permissions>,
    /// Its position in the manifest.
    pub controller: usize,
    pub owner: Owner,
    /// The kinds that the controller owns, or once did.
    pub owned: Arc<[Kind]>,
    pub view: Arc<dyn View>,
    pub now_ms: u64,
    pub seed: [u8; 32],
    pub redactor: Arc<Mutex<Redactor>>,
    /// Saves dry runs, and may call a child drifted that is in sync. Only for a pass that will write nothing.
    pub guesses: bool,
}

/// What there is to do for a parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NextAction {
    /// It is terminating, and the plugin has no finalizer on it.
    Nothing,
    Paused(&'static str),
    /// The plugin decides.
    Run(Phase),
    /// The host removes what is left, without the plugin.
    CleanUp(Phase),
}

pub struct Decision {
    pub tasks: Vec<Task>,
    pub status: Option<Map<String, Value>>,
    pub again: Option<Duration>,
    /// The labels of the results that the plan puts to use.
    pub acknowledge: Vec<String>,
    pub measurements: Vec<Measurement>,
    /// What is wrong whatever becomes of the tasks: children that are foreign or blocked.
    pub obstacles: Vec<HostError>,
    /// The finalizer must be on before any task runs.
    pub needs_finalizer: bool,
    /// The finalizer may go once every task has succeeded.
    pub lets_go: bool,
    /// A task restores what the garbage collector takes from a deleted parent, whose deletion we may not have seen yet.
    pub restores: bool,
    pub children: Vec<(Kind, Arc<Object>)>,
    pub holdings: Holdings,
    /// What the diff says must go, whether or not this plan has come to it.
    pub losses: Vec<(ObjectRef, Loss)>,
    pub(crate) entries: Vec<Entry>,
    pub(super) reads: Vec<Read>,
}

impl Decision {
    /// Every child is in sync, and the plan asks for nothing but a status.
    pub(super) fn is_at_rest(&self) -> bool {
        self.has_no_work()
            && self.entries.iter().all(|entry| entry.change.state == State::InSync)
            && (self.obstacles.is_empty() && self.acknowledge.is_empty() && self.measurements.is_empty())
            && self.again.is_none()
    }

    pub(super) fn has_no_work(&self) -> bool {
        self.tasks.iter().all(|task| matches!(task.work, Work::Nothing))
    }
}

/// What passed between the host and the plugin's two functions, as far as the pass came.
#[derive(Default)]
pub struct Transcript {
    pub children: Vec<Arc<Object>>,
    pub desired: Option<Vec<Child>>,
    pub diff: Option<Vec<Change>>,
    pub plan: Option<Plan>,
}

fn limit(what: &str, count: usize, key: &str, most: u32) -> Result<(), Failure> {
    if count <= most as usize {
        return Ok(());
    }
    Err(Failure::new(reason::LIMIT_EXCEEDED, format!("{what} {count} {key}, and limits.{key} is {most}")))
}

impl Pass {
    pub(crate) fn controller(&self) -> &Controller {
        &self.program.manifest.controllers[self.controller]
    }

    /// Those of a replaced operator that this controller answers for. One that finalizes goes first.
    pub fn old_finalizers(&self) -> &[String] {
        let finalizes = |other: &Controller| other.finalize && other.parent.kind() == self.owner.kind;
        let is_anothers =
            !self.controller().finalize && self.program.manifest.controllers.iter().any(finalizes);
        if is_anothers { &[] } else { &self.program.terms.grant.take_over.finalizers }
    }

    pub fn next_action(&self) -> NextAction {
        let (action, parent) = (self.unpaused_action(), &self.owner.parent);
        // A misspelt value pauses too: whoever set it meant to stop the writes.
        let mut pauses = [parent.annotation(PAUSED), parent.label(PAUSED)].into_iter().flatten();
        if action == NextAction::Nothing {
            action
        } else if pauses.any(|value| value != "false") {
            NextAction::Paused("homeostat.dev/paused is set on this object")
        } else if self.program.terms.paused {
            NextAction::Paused("the plugin is paused in its settings")
        } else {
            action
        }
    }

    /// What there is to do once no pause holds the parent.
    pub fn unpaused_action(&self) -> NextAction {
        let (controller, parent) = (self.controller(), &self.owner.parent);
        let is_held = finalizer::is_held(&self.owner, self.old_finalizers());
        let is_selected =
            controller.parent.selector.as_ref().is_none_or(|selector| selector.matches(parent.labels()));
        let phase = match (parent.is_deleting(), is_selected) {
            (true, _) if !is_held => return NextAction::Nothing,
            (true, _) => Phase::Deleting,
            (false, true) => Phase::Active,
            (false, false) => Phase::Deselected,
        };
        if phase == Phase::Active || (controller.finalize && is_held) {
            NextAction::Run(phase)
        } else {
            NextAction::CleanUp(phase)
        }
    }

    /// Called through `trace::decide`, which holds the plugin's log back until it can be redacted.
    pub(super) async fn decide(
        &self,
        phase: Phase,
        memory: &mut Memory,
        transcript: &mut Transcript,
    ) -> Result<Decision, Failure> {
        let observer = self.observer(memory, Purpose::Probe).await;
        transcript.children = observer.existing.children.values().map(|(child, _)| child.clone()).collect();
        let limits = &self.program.terms.limits;
        let context = Context {
            controller: self.owner.controller.clone(),
            parent: observer.parent.clone(),
            phase,
            options: None,
        };
        let expect_others = !self.program.terms.grant.take_over.field_managers.is_empty()
            || status::tells_of_foreign(&self.owner);

        let ran = async {
            let mut instance = self.program.code.instantiate(observer.clone(), limits).await?;
            let children = transcript.desired.insert(instance.desire(&context).await?);
            let desired = self.desired(&observer, children)?;
            let mut entries = diff(
                &observer,
                desired,
                &mut memory.names,
                DiffOptions { expect_others, guesses: self.guesses },
            )
            .await;
            if phase == Phase::Active {
                pruning::find_users(&mut entries, self.controller(), &observer.reads.lock());
            }
            let shown = entries.iter().filter(|entry| {
                phase == Phase::Deleting
                    || !(retention::is_retained(entry, self.controller()) || entry.awaited_user().is_some())
            });
            let changes = transcript.diff.insert(shown.map(|entry| entry.change.clone()).collect());
            self.redactor.lock().watch_for_drift(changes);
            let plan = transcript.plan.insert(instance.reconcile(&context, changes).await?).clone();
            Ok((entries, plan))
        };
        let ran: Result<_, Failure> = ran.await;
        let (entries, plan) =
            ran.map_err(|failure| check_failure(failure, observer.probed.load(Ordering::Relaxed)))?;
        self.decision(&observer, phase, entries, plan, memory).await
    }

    /// The decision for a parent that is terminating, of a controller that does not finalize.
    pub async fn clean_up(&self, phase: Phase, memory: &mut Memory) -> Result<Decision, Failure> {
        let observer = self.observer(memory, Purpose::Probe).await;
        let entries = diff(&observer, Vec::new(), &mut memory.names, DiffOptions::default()).await;
        self.decision(&observer, phase, entries, Plan { finished: true, ..Plan::default() }, memory).await
    }

    pub(super) async fn observer(&self, memory: &Memory, purpose: Purpose) -> Arc<PassObserver> {
        let existing = self.existing_children(memory).await;
        existing.list().iter().for_each(|(kind, child)| self.redactor.lock().watch_for(kind, child));
        for (target, child) in &existing.inherited {
            self.redactor.lock().watch_for(&Kind::of(target), child);
        }
        self.redactor.lock().watch_for(&self.owner.kind, &self.owner.parent);
        let outcomes = memory.all_outcomes();
        let results = outcomes.iter().filter(|outcome| outcome.error.is_none()).flat_map(|it| &it.reply);
        results.for_each(|reply| self.redactor.lock().watch_for_result(reply, &self.program.terms.config));
        Arc::new(PassObserver {
            program: self.program.clone(),
            permissions: self.permissions.clone(),
            owner: self.owner.clone(),
            parent: match self.controller().parent.ignore_status {
                true => self.owner.parent.json_without_status(),
                false => self.owner.parent.json().into(),
            },
            view: self.view.clone(),
            owned: self.owned.clone(),
            existing,
            outcomes,
            purpose,
            now_ms: self.now_ms,
            random: Mutex::new(ChaCha20Rng::from_seed(self.seed)),
            redactor: self.redactor.clone(),
            reads: Mutex::default(),
            probed: false.into(),
        })
    }

    async fn existing_children(&self, memory: &Memory) -> Children {
        let mut existing = Children::default();
        let old_managers = &self.program.terms.grant.take_over.field_managers;
        let sort = |existing: &mut Children, target: ObjectRef, object: Option<Arc<Object>>| match object
            .as_ref()
            .map(|object| (object, self.owner.ownership(&target, object, old_managers)))
        {
            Some((child, Ownership::Ours { keep })) => {
                drop(existing.children.insert(target, (child.clone(), keep)))
            }
            Some((child, Ownership::Inherited)) if self.owner.is_controller_of(child) => {
                existing.inherited.insert(target.clone(), child.clone());
                existing.others.insert(target, Some(child.clone()));
            }
            _ => drop(existing.others.insert(target, object)),
        };
        for kind in self.owned.iter() {
            match self.view.labelled(kind) {
                Ok(objects) => {
                    objects.into_iter().for_each(|object| {
                        sort(&mut existing, kind.object(object.namespace(), object.name()), Some(object))
                    });
                }
                Err(error) => drop(existing.blocked.insert(kind.clone(), error)),
            }
        }
        // An object leaves the cache when it is deleted, and also when it loses our label.
        for target in memory.names.keys() {
            let kind = Kind::of(target);
            let is_placed = existing.children.contains_key(target) || existing.others.contains_key(target);
            if is_placed || !self.owned.contains(&kind) || existing.blocked.contains_key(&kind) {
                continue;
            }
            let found = match self.view.get_labelled(target) {
                Ok(None) => self.view.fetch(target).await,
                found => found,
            };
            match found {
                Ok(object) => sort(&mut existing, target.clone(), object),
                Err(error) => drop(existing.blocked.insert(kind, error)),
            }
        }
        existing
    }

    fn desired(&self, observer: &PassObserver, children: &[Child]) -> Result<Vec<Desired>, Failure> {
        children.iter().for_each(|child| self.redactor.lock().watch_for_json(&child.body));
        limit("desire gave", children.len(), "children", self.program.terms.limits.children.get())?;
        let mut named = HashSet::new();
        let check = |(position, child)| {
            let refuse = |why: Invalid| {
                Failure::new(reason::INVALID_CHILD, format!("child {position} of desire: {why}"))
            };
            let desired =
                Desired::parse(child, self.controller(), |target| observer.place(target)).map_err(refuse)?;
            if !named.insert(desired.target.clone()) {
                return Err(refuse(invalid!("{} is named twice", desired.target)));
            } else if desired.target == self.owner.parent_ref() {
                return Err(refuse(invalid!("a parent cannot be its own child")));
            }
            let subject = Subject::of(&desired.kind, &desired.target);
            // Kubernetes fills such a Secret with the token of any account that it names.
            if desired.kind.is_secret() && desired.body()["type"] == "kubernetes.io/service-account-token" {
                self.permissions.check_written(observer.actor(), Verb::Own, subject)?;
            }
            self.permissions.check(observer.actor(), Verb::Own, subject)?;
            Ok(desired)
        };
        children.iter().enumerate().map(check).collect()
    }

    async fn decision(
        &self,
        observer: &PassObserver,
        phase: Phase,
        entries: Vec<Entry>,
        plan: Plan,
        memory: &mut Memory,
    ) -> Result<Decision, Failure> {
        let refuse = |why: Invalid| Failure::new(reason::INVALID_PLAN, why.to_string());
        limit("the plan has", plan.steps.len(), "steps", self.program.terms.limits.steps.get())?;
        let options: PlanOptions = strict::options(plan.options.as_deref()).map_err(refuse)?;
        let measurements =
            metric::measure(&self.program.manifest.metrics, &options.metrics).map_err(refuse)?;
        let status = status::parse(plan.status.as_deref()).map_err(refuse)?;

        let owner = &self.owner;
        let is_disowned = |entry: &Entry| {
            matches!(&entry.live, Some((child, Ownership::Ours { keep: false }))
                if owner.has_disowned(&entry.change.target, child))
        };
        let was_disowned = |(target, object): (&ObjectRef, &Option<Arc<Object>>)| {
            object.as_ref().is_some_and(|object| owner.has_let_go_of_disowned(target, object))
        };
        memory.orphaning |= phase == Phase::Deleting
            && (owner.parent.has_finalizer("orphan")
                || entries.iter().any(is_disowned)
                || observer.existing.others.iter().any(was_disowned));
        // The garbage collector takes every owner reference away before it ends an orphaning. Later children have one.
        let is_referenced = |entry: &Entry| {
            entry.child().is_some_and(|child| {
                owner.is_controller_of(child) && creation_against_deletion(child, &owner.parent).is_lt()
            })
        };
        let cascade = match memory.missed_deletion && !owner.parent.has_finalizer("foregroundDeletion") {
            _ if memory.orphaning => Cascade::Orphan,
            true if !entries.iter().any(is_referenced) => Cascade::Unknown,
            _ => Cascade::Delete,
        };
        let planner = Planner::new(observer, self.controller(), &entries, phase, cascade);
        let mut tasks = planner.tasks(plan.steps, memory).await?;
        planner.add_upkeep(&mut tasks);
        let is_done = phase != Phase::Active && plan.finished;
        if is_done {
            planner.add_clean_up(&mut tasks);
        }
        let reads = std::mem::take(&mut *observer.reads.lock());
        if phase == Phase::Active {
            pruning::put_last(&mut tasks, &entries);
        }
        add_notices(&mut tasks);

        let writes = || tasks.iter().filter_map(Task::write);
        let was_deleted = |target| matches!(observer.existing.others.get(target), Some(None));
        let restores = phase == Phase::Active
            && writes().next().is_some()
            && (entries.iter().any(is_disowned)
                || writes().any(|write| write.effect == Effect::Create && was_deleted(&write.target)));
        let needs_host = |entry: &Entry| {
            !entry.is_kept()
                && !owner.can_be_referenced_by(&entry.change.target)
                && (entry.desired.is_some() || entry.child().is_some())
        };
        let needs_finalizer = if phase == Phase::Active {
            self.controller().finalize || entries.iter().any(needs_host)
        } else {
            // A child that this very plan makes is removed by the next pass.
            !is_done
                || writes()
                    .any(|write| write.effect == Effect::Create && !owner.can_be_referenced_by(&write.target))
        };
        let obstacles = obstacles(observer, phase, &entries, &tasks);
        let loss = |entry: &Entry| {
            retention::loss(entry, self.controller()).map(|it| (entry.change.target.clone(), it))
        };
        let probed = observer.probed.load(Ordering::Relaxed).then_some(PROBE_INTERVAL);
        Ok(Decision {
            again: plan.again_in_ms.map(Duration::from_millis).or(probed),
            lets_go: !needs_finalizer && obstacles.iter().all(|obstacle| obstacle.is(reason::FOREIGN)),
            needs_finalizer: needs_finalizer && phase == Phase::Active,
            children: observer.existing.list(),
            holdings: Holdings::of(&owner.parent, &entries, self.controller()),
            losses: entries.iter().filter(|_| phase != Phase::Deleting).filter_map(loss).collect(),
            acknowledge: options.acknowledge,
            measurements,
            entries,
            reads,
            tasks,
            status,
            obstacles,
            restores,
        })
    }
}

fn check_failure(failure: Failure, probed: bool) -> Failure {
    match strict::options::<NoOptions>(failure.options.as_deref()) {
        Err(error) => {
            Failure::new(reason::INVALID_PLAN, format!("the failure \"{failure}\" has bad {error}"))
        }
        Ok(_) if probed && failure.retry == Retry::OnChange => {
            Failure { retry: Retry::AfterMs(PROBE_INTERVAL.as_millis() as u64), ..failure }
        }
        Ok(_) => failure,
    }
}

fn obstacles(observer: &PassObserver, phase: Phase, entries: &[Entry], tasks: &[Task]) -> Vec<HostError> {
    let written: HashSet<_> = tasks.iter().filter_map(Task::write).map(|write| &write.target).collect();
    let of_child = |entry: &Entry| match &entry.change.state {
        State::Foreign(whose) if !written.contains(&entry.change.target) => {
            Some(HostError::new(reason::FOREIGN, format!("{}: {whose}", entry.change.target)))
        }
        State::Blocked(error) => {
            Some(HostError::new(&error.reason, format!("{}: {error}", entry.change.target)))
        }
        _ => None,
    };
    let mut obstacles: Vec<_> =
        entries.iter().filter(|_| phase == Phase::Active).filter_map(of_child).collect();
    if obstacles.is_empty() {
        // A kind that is not served has no children. Of any other, some may be hidden from us.
        obstacles.extend(
            observer.existing.blocked.values().filter(|error| !error.is(reason::NOT_SERVED)).cloned(),
        );
    }
    obstacles
}
