//! Checks a whole plan against the grant and the diff, and turns its steps into tasks.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use serde_json::json;

use crate::diff::desired::Desired;
use crate::diff::entries::Entry;
use crate::diff::{empty_maps, writes};
use crate::model::contract::{
    Action, Drift, Event, Failure, HostError, ObjectRef, Phase, State, Step, reason,
};
use crate::model::kind::Kind;
use crate::model::marks::{Mark, Ownership, Retention};
use crate::model::object::Object;
use crate::model::options::{StepOptions, Update};
use crate::model::path::Path;
use crate::model::stream::StreamRequest;
use crate::model::text::cut;
use crate::model::view::{ApiRequest, Found};
use crate::model::yielding::take_turns;
use crate::model::{json, strict};
use crate::plugin::endpoint::Purpose;
use crate::plugin::grant::Verb;
use crate::plugin::manifest::Controller;
use crate::plugin::observer::{PassObserver, Read};
use crate::plugin::permissions::Subject;
use crate::reconcile::act::Act;
use crate::reconcile::delegation::{self, Delegation};
use crate::reconcile::memory::Memory;
use crate::reconcile::results::Slot;
use crate::reconcile::task::{Effect, Task, Wait, Work, Write, invalid_plan};
use crate::reconcile::{patch, retention};

pub(crate) struct Planner<'a> {
    observer: &'a PassObserver,
    controller: &'a Controller,
    entries: &'a [Entry],
    by_target: HashMap<&'a ObjectRef, &'a Entry>,
    seen: OnceLock<HashMap<ObjectRef, Arc<Object>>>,
    phase: Phase,
    cascade: Cascade,
}

/// What the deletion of the parent is to do with its children.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cascade {
    Delete,
    Orphan,
    /// Those that hold data stay.
    Unknown,
}

fn write(effect: Effect, target: &ObjectRef, object: Option<&Object>, requests: Vec<ApiRequest>) -> Write {
    let (uid, asked) = (object.map(|object| object.uid().into()), json::digest(&json!(effect as u8)));
    Write { effect, target: target.clone(), uid, requests, asked, drift: Vec::new() }
}

/// `Greater` for a child that was made after its parent's deletion, such as a Job that cleans up. The times are in
/// whole seconds, so `Equal` tells neither way.
pub(super) fn creation_against_deletion(child: &Object, parent: &Object) -> Ordering {
    json::text(&child.value()["metadata"]["creationTimestamp"])
        .cmp(json::text(&parent.value()["metadata"]["deletionTimestamp"]))
}

/// The server would accept the apply, and change nothing.
fn is_headless(drift: &Drift) -> bool {
    drift.path == ".spec.clusterIP" && drift.desired.is_none() && drift.actual.as_deref() == Some(r#""None""#)
}

impl From<Write> for Work {
    fn from(write: Write) -> Self {
        Self::Write(Box::new(write))
    }
}

impl<'a> Planner<'a> {
    pub fn new(
        observer: &'a PassObserver,
        controller: &'a Controller,
        entries: &'a [Entry],
        phase: Phase,
        cascade: Cascade,
    ) -> Self {
        let by_target = entries.iter().map(|entry| (&entry.change.target, entry)).collect();
        Self { observer, controller, entries, by_target, seen: OnceLock::new(), phase, cascade }
    }

    /// One step that is malformed or outside the grant refuses them all.
    pub async fn tasks(&self, steps: Vec<Step>, memory: &mut Memory) -> Result<Vec<Task>, Failure> {
        let mut patches = patch::Known::new(std::mem::take(&mut memory.idle_patches));
        let (mut tasks, mut writers) = (Vec::with_capacity(steps.len()), HashMap::<ObjectRef, usize>::new());
        let mut slots = BTreeSet::new();
        for (position, step) in steps.into_iter().enumerate() {
            let refuse = |error: HostError| {
                Failure::new(&error.reason, format!("step {position} refuses the whole plan: {error}"))
            };
            let options: StepOptions =
                strict::options(step.options.as_deref()).map_err(invalid_plan).map_err(refuse)?;
            take_turns(position).await;
            let mut after: Vec<usize> = step.after.iter().map(|&earlier| earlier as usize).collect();
            if let Some(later) = after.iter().find(|&&earlier| earlier >= position) {
                return Err(refuse(invalid_plan(format!(
                    "it waits for step {later}, which does not come before it"
                ))));
            }
            if options.if_in_the_way && !matches!(step.action, Action::Delete(_)) {
                return Err(refuse(invalid_plan("only a delete can have the option ifInTheWay")));
            }
            if let Some(act) = Act::of(&step).map_err(invalid_plan).map_err(refuse)? {
                self.check_act(&act, &mut slots).map_err(refuse)?;
                tasks.push(Task {
                    label: Some(act.label.clone()),
                    work: Work::Act(act.into()),
                    after,
                    wait: None,
                });
                continue;
            }
            if options.repeat {
                return Err(refuse(invalid_plan("only an action can have the option repeat")));
            }
            let applied = match &step.action {
                Action::Apply(target) | Action::Adopt(target) => self.observer.place(target.clone()).ok(),
                _ => None,
            };
            // A child is written once, however many steps ask for that.
            let earlier = applied.as_ref().and_then(|target| writers.get(target));
            after.extend(earlier);
            let role = applied.as_ref().map_or(Ok(None), |it| self.awaited_role(it)).map_err(refuse)?;
            after.extend(role.as_ref().and_then(|role| writers.get(role)));
            let work = match (earlier, applied.as_ref().zip(role)) {
                (Some(_), _) => Work::Nothing,
                (_, Some((binding, role))) if !writers.contains_key(&role) => {
                    Work::Fail(delegation::awaits(binding, &role))
                }
                _ => self.work(step.action, &options, &mut patches, &mut slots).await.map_err(refuse)?,
            };
            writers
                .extend(applied.filter(|_| matches!(work, Work::Write(_))).map(|target| (target, position)));
            let wait = (options.if_in_the_way && self.phase == Phase::Active).then_some(Wait::Need);
            tasks.push(Task { work, after, label: options.label, wait });
        }
        memory.idle_patches = patches.into_idle();
        Ok(tasks)
    }

    /// `slots` are those of the steps before it.
    fn check_act(&self, act: &Act, slots: &mut BTreeSet<Slot>) -> Result<(), HostError> {
        if !self.observer.program.manifest.actions.contains(&act.name) {
            Err(invalid_plan(format!("the manifest's `actions` do not list {:?}", cut(&act.name, 100))))
        } else if !slots.insert(Slot { label: act.label.clone(), call: None }) {
            Err(invalid_plan(format!(
                "another action has the label {:?}; give each its own",
                cut(&act.label, 100)
            )))
        } else {
            Ok(())
        }
    }

    async fn work(
        &self,
        action: Action,
        options: &StepOptions,
        patches: &mut patch::Known,
        slots: &mut BTreeSet<Slot>,
    ) -> Result<Work, HostError> {
        let place = |target| self.observer.place(target).map_err(invalid_plan);
        match action {
            Action::Apply(target) => self.apply(&place(target)?, false, options),
            Action::Adopt(target) => self.apply(&place(target)?, true, options),
            Action::Release(target) => {
                let target = place(target)?;
                match self.entry(&target).and_then(Entry::child) {
                    Some(child) => Ok(self.release(&target, child)),
                    None => self.observer.check(Verb::Own, &target).map(|()| Work::Nothing),
                }
            }
            Action::Delete(target) => self.remove(Verb::Delete, &place(target)?, options).await,
            Action::Evict(target) if target.api_version == "v1" && target.kind == "Pod" => {
                self.remove(Verb::Evict, &place(target)?, options).await
            }
            Action::Evict(target) => {
                Err(invalid_plan(format!("only a Pod can be evicted, and not {}", place(target)?)))
            }
            Action::Patch(mut patch) => {
                patch.target = place(patch.target)?;
                let found = self.reach(Verb::Patch, &patch.target, patch.subresource.as_deref()).await?;
                patch::prepare(self.observer, self.delegation(), patch, found, options, patches).await
            }
            Action::Call(request) if StreamRequest::of(&request.exchange)?.is_some() => {
                Err(invalid_plan("a call cannot be a stream; hold the conversation in an action"))
            }
            Action::Call(request) => {
                self.observer.program.manifest.check_request(&request, Purpose::Call)?;
                let slot = options.label.as_ref().map(|label| {
                    let at = |call| Slot { label: label.clone(), call: Some(call) };
                    let last = slots.range(at(0)..=at(usize::MAX)).next_back().and_then(|slot| slot.call);
                    at(last.map_or(0, |last| last + 1))
                });
                slots.extend(slot.clone());
                Ok(Work::Call(request, slot))
            }
            Action::Emit(event) => Ok(Work::Emit(event)),
            Action::Extension(extension) => {
                Err(invalid_plan(format!("this host has no extension {:?}", cut(&extension.name, 100))))
            }
        }
    }

    fn entry(&self, target: &ObjectRef) -> Option<&'a Entry> {
        self.by_target.get(target).copied()
    }

    /// A child that an earlier pass of the parent's deletion has let go of. That pass's plan may come again, and must then
    /// neither fail nor remove it.
    fn left_behind(&self, target: &ObjectRef) -> Option<&'a Arc<Object>> {
        let object = self.observer.existing.others.get(target)?.as_ref()?;
        self.observer.owner.has_let_go_of(target, object).then_some(object)
    }

    fn delegation(&self) -> Delegation<'_> {
        Delegation { grant: self.observer.program.terms.grant.role_limits(), entries: &self.by_target }
    }

    /// Checks what a desired child hands out, and returns the role that it must wait for.
    fn awaited_role(&self, child: &ObjectRef) -> Result<Option<ObjectRef>, HostError> {
        let Some(desired) = self.entry(child).and_then(|entry| entry.desired.as_ref()) else {
            return Ok(None);
        };
        if desired.compared["rules"].is_array() {
            // An update leaves out the ignored paths, and a rule without its `resourceNames` allows more.
            self.delegation().check(child, || desired.compared.clone())?;
        }
        self.delegation().check(child, || desired.body())
    }

    fn apply(&self, target: &ObjectRef, adopts: bool, options: &StepOptions) -> Result<Work, HostError> {
        let Some((entry, desired)) =
            self.entry(target).and_then(|entry| Some((entry, entry.desired.as_ref()?)))
        else {
            return Err(invalid_plan(format!("it applies {target}, which desire did not name")));
        };
        let owner = &self.observer.owner;
        let fail = |reason, why: &str| Work::Fail(HostError::new(reason, format!("{target}: {why}")));
        let create = || writes::create(owner, desired);
        let with = |write: Write, drift: &[_]| {
            Write { asked: desired.digest, drift: drift.to_vec(), ..write }.into()
        };
        Ok(match (&entry.change.state, &entry.live) {
            (State::Blocked(error), _) => fail(&error.reason, &error.message),
            (State::Terminating, _) => fail(reason::TERMINATING, "it is being deleted"),
            _ if self.left_behind(target).is_some() => Work::Nothing,
            // What is applied would carry an owner reference that the garbage collector is busy taking away.
            _ if self.cascade == Cascade::Orphan
                && (entry.live.is_some() || owner.parent.has_finalizer("orphan")) =>
            {
                Work::Nothing
            }
            (_, None) if owner.parent.has_finalizer("foregroundDeletion") => Work::Nothing,
            (_, None) => with(write(Effect::Create, target, None, vec![ApiRequest::Patch(create())]), &[]),
            (State::Foreign(whose), Some((object, ownership))) => match ownership {
                Ownership::Orphan | Ownership::Retained(_) if adopts => self.take(desired, object),
                Ownership::Unclaimed(_) if adopts => {
                    self.observer.check(Verb::Adopt, target).map(|()| self.take(desired, object))?
                }
                _ => fail(reason::FOREIGN, whose),
            },
            (_, Some((object, _))) if entry.is_to_be_taken() => self.take(desired, object),
            (State::Drifted(drift), Some((child, _))) if entry.is_to_be_recreated() => {
                let goes_anyway = self.phase == Phase::Deleting && self.cascade == Cascade::Delete;
                if !goes_anyway && retention::is_protected(entry, self.controller) {
                    return Ok(Work::Refuse(target.clone()));
                }
                let check = ApiRequest::CheckCreate(writes::as_new(create().body));
                let delete = ApiRequest::Delete(writes::delete_options(child, options));
                let requests = vec![check, delete, ApiRequest::Patch(create())];
                with(write(Effect::Recreate, target, Some(child), requests), drift)
            }
            (State::Drifted(drift), _) if drift.iter().any(is_headless) => fail(
                reason::INVALID,
                "a headless Service cannot get an address; delete it, or give it the child option `update: recreate`",
            ),
            (State::Drifted(drift), Some((child, _))) => {
                let requests = self.update(entry, desired, child, options.if_unchanged);
                with(write(Effect::Update, target, Some(child), requests), drift)
            }
            _ => Work::Nothing,
        })
    }

    /// An apply, after whichever patch it needs to have its full effect.
    fn update(
        &self,
        entry: &Entry,
        desired: &Desired,
        child: &Object,
        if_unchanged: bool,
    ) -> Vec<ApiRequest> {
        let owner = &self.observer.owner;
        let seize = writes::seize(owner, child, &entry.intruders);
        let mut update = writes::update(owner, desired, child, if_unchanged, seize.is_some());
        // An apply without force would conflict with the patch that marked it as retained.
        let unretain = || Retention::of(child).retained.then(|| writes::mark(owner, desired, child, false));
        let first = (seize.or_else(|| writes::reclaim(owner, desired, child)))
            .or_else(|| empty_maps::before(&update, child))
            .or_else(unretain);
        if first.is_some() {
            // The first request is fenced by that version, and ends it.
            Path::of(&["metadata", "resourceVersion"]).remove(&mut update.body);
        }
        first.into_iter().chain([update]).map(ApiRequest::Patch).collect()
    }

    /// Makes an object a child, provided that nobody has changed, and so perhaps claimed, it since it was seen.
    fn take(&self, desired: &Desired, object: &Object) -> Work {
        let (owner, old) =
            (&self.observer.owner, &self.observer.program.terms.grant.take_over.field_managers);
        // An apply could not take away the owner reference to an earlier parent, if a patch has written that.
        let disown = || Mark::on(object).map(|_| writes::mark(owner, desired, object, false));
        let inherit = writes::inherit(owner, desired, object, old)
            .or_else(|| object.controller().and_then(|_| disown()));
        let (effect, patches) = match desired.update() {
            Update::Apply => {
                let update = writes::update(owner, desired, object, true, inherit.is_some());
                (Effect::Update, inherit.into_iter().chain([update]).collect())
            }
            // These are not overwritten merely because they exist. The next pass says how they stand.
            _ => (Effect::Mark, vec![inherit.unwrap_or_else(|| writes::mark(owner, desired, object, false))]),
        };
        let requests = patches.into_iter().map(ApiRequest::Patch).collect();
        Write { asked: desired.digest, ..write(effect, &desired.target, Some(object), requests) }.into()
    }

    fn release(&self, target: &ObjectRef, child: &Object) -> Work {
        write(
            Effect::Release,
            target,
            Some(child),
            vec![ApiRequest::Patch(writes::release(&self.observer.owner, child))],
        )
        .into()
    }

    /// Leaves a child that is not to be deleted. One that its parent's deletion leaves can be taken back.
    fn let_go(&self, entry: &Entry, child: &Object) -> Work {
        let target = &entry.change.target;
        if self.phase != Phase::Deleting {
            return self.release(target, child);
        }
        let patch = writes::orphan(&self.observer.owner, target, child, entry.is_kept());
        write(Effect::Release, target, Some(child), vec![ApiRequest::Patch(patch)]).into()
    }

    async fn remove(&self, verb: Verb, target: &ObjectRef, options: &StepOptions) -> Result<Work, HostError> {
        if self.left_behind(target).is_some() {
            return Ok(Work::Nothing);
        }
        let object = match self.reach(verb, target, None).await? {
            Ok(Some(object)) => object,
            Ok(None) => return Ok(Work::Nothing),
            Err(error) => return Ok(Work::Fail(error)),
        };
        let hastens = |seconds| {
            object.value()["metadata"]["deletionGracePeriodSeconds"].as_u64() > Some(u64::from(seconds))
        };
        if object.is_deleting() && !options.grace_period_seconds.is_some_and(hastens) {
            return Ok(Work::Nothing);
        }
        let instead = match self.entry(target).filter(|entry| entry.child().is_some()) {
            Some(entry) => self.instead_of_deleting(entry),
            None => retention::is_siblings_data(&self.observer.owner, target, &object)
                .then(|| Work::Refuse(target.clone())),
        };
        if let Some(work) = instead {
            return Ok(work);
        }
        let options = writes::delete_options(&object, options);
        Ok(match verb {
            Verb::Evict => write(Effect::Evict, target, Some(&object), vec![ApiRequest::Evict(options)]),
            _ => write(Effect::Delete, target, Some(&object), vec![ApiRequest::Delete(options)]),
        }
        .into())
    }

    /// While its parent lives, a kept child that holds data is retained like any other, so that it can come back.
    fn is_let_go(&self, entry: &Entry) -> bool {
        entry.is_kept() && (self.phase == Phase::Deleting || !retention::is_protected(entry, self.controller))
    }

    /// None where the child may be deleted. Every deletion of a child asks here.
    fn instead_of_deleting(&self, entry: &Entry) -> Option<Work> {
        let (target, child) = (&entry.change.target, entry.child()?);
        let is_disposable = retention::disposable(entry, self.controller) == Some(true);
        match self.phase {
            _ if entry.is_left_over => Some(Work::Nothing),
            _ if entry.desired.is_none()
                && self.is_let_go(entry)
                && !(is_disposable && self.phase == Phase::Active) =>
            {
                Some(self.let_go(entry, child))
            }
            _ if self.cascade == Cascade::Orphan
                && creation_against_deletion(child, &self.observer.owner.parent).is_le() =>
            {
                Some(self.let_go(entry, child))
            }
            _ if !retention::is_protected(entry, self.controller) => None,
            Phase::Deleting if self.cascade == Cascade::Delete => None,
            // The clean-up releases it, once the plan has stopped naming it.
            Phase::Deleting if entry.desired.is_some() => Some(Work::Nothing),
            Phase::Deleting => Some(self.let_go(entry, child)),
            Phase::Active if entry.desired.is_some() => Some(Work::Refuse(target.clone())),
            _ if Retention::of(child).retained => Some(Work::Nothing),
            _ => {
                let patch = ApiRequest::Patch(writes::retain(&self.observer.owner, target, child));
                Some(write(Effect::Retain, target, Some(child), vec![patch]).into())
            }
        }
    }

    /// The object as the pass saw it, if the plugin may do this to it. Only the outer error refuses the plan.
    async fn reach(
        &self,
        verb: Verb,
        target: &ObjectRef,
        subresource: Option<&str>,
    ) -> Result<Found, HostError> {
        let (observer, kind) = (self.observer, Kind::of(target));
        let check = |verb| {
            observer.permissions.check(
                observer.actor(),
                verb,
                Subject { subresource, ..Subject::of(&kind, target) },
            )
        };
        if let Some(child) = self.entry(target).and_then(Entry::child).or_else(|| self.left_behind(target)) {
            // A child may be removed even where the manifest no longer names its kind.
            return if verb == Verb::Patch { check(Verb::Own).or_else(|_| check(verb)) } else { Ok(()) }
                .map(|()| Ok(Some(child.clone())));
        }
        match check(verb) {
            Ok(()) if *target == observer.owner.parent_ref() => Ok(Ok(Some(observer.owner.parent.clone()))),
            Ok(()) => Ok(self
                .seen()
                .get(target)
                .map_or_else(|| observer.view.get(target), |seen| Ok(Some(seen.clone())))),
            // It may be a child that is already gone, or that this plan makes.
            Err(denied) if check(Verb::Own).is_ok() => match observer.view.fetch(target).await {
                Ok(Some(_)) => Err(HostError {
                    message: format!("{denied}, and it is not this parent's child"),
                    ..denied
                }),
                found => Ok(found),
            },
            Err(denied) => Err(denied),
        }
    }

    fn seen(&self) -> &HashMap<ObjectRef, Arc<Object>> {
        self.seen.get_or_init(|| {
            let mut first = HashMap::new();
            for Read { kind, objects, .. } in self.observer.reads.lock().iter() {
                for object in objects {
                    first
                        .entry(kind.object(object.namespace(), object.name()))
                        .or_insert_with(|| object.clone());
                }
            }
            first
        })
    }

    /// Adds what the host does by itself: it mends marks, and takes what the options say to take.
    pub fn add_upkeep(&self, tasks: &mut Vec<Task>) {
        let written: HashSet<&ObjectRef> =
            tasks.iter().filter_map(Task::write).map(|write| &write.target).collect();
        let upkeep = |entry: &Entry| {
            let (desired, (object, _)) = (entry.desired.as_ref()?, entry.live.as_ref()?);
            let owner = &self.observer.owner;
            if self.phase != Phase::Active || written.contains(&desired.target) || object.is_deleting() {
                return None;
            } else if entry.is_to_be_taken() {
                return (desired.update() == Update::Hold).then(|| self.take(desired, object));
            }
            let is_in_sync = entry.change.state == State::InSync;
            let is_applied = matches!(desired.update(), Update::Apply | Update::Recreate);
            if is_in_sync && is_applied && writes::reclaim(owner, desired, object).is_some() {
                let requests = self.update(entry, desired, object, false);
                return Some(write(Effect::Mark, &desired.target, Some(object), requests).into());
            }
            let needs_marks = desired.hash_to_note(object, is_in_sync).is_some()
                || !owner.is_fully_marked(&desired.target, object, desired.retention(Some(object)));
            let patch = (entry.child().is_some() && needs_marks)
                .then(|| writes::mark(owner, desired, object, is_in_sync))?;
            Some(write(Effect::Mark, &desired.target, Some(object), vec![ApiRequest::Patch(patch)]).into())
        };
        let upkeep_of_surplus = |entry: &Entry| {
            let (owner, target) = (&self.observer.owner, &entry.change.target);
            let child = entry
                .child()
                .filter(|_| entry.change.state == State::Surplus && !written.contains(target))?;
            let retention = match Retention::of(child) {
                // It is not pruned until `desire` has named it, which gives it new marks.
                old if entry.is_left_over => {
                    Retention { retained: true, disposable: Some(false), orphaned: false, ..old }
                }
                same if owner.has_outdated_reference(child) => same,
                _ => return None,
            };
            let patch = ApiRequest::Patch(writes::mark_surplus(owner, target, child, retention));
            (self.phase == Phase::Active)
                .then(|| write(Effect::Mark, target, Some(child), vec![patch]).into())
        };
        let works: Vec<Work> =
            self.entries.iter().filter_map(|it| upkeep(it).or_else(|| upkeep_of_surplus(it))).collect();
        tasks.extend(works.into_iter().map(|work| Task::new(work, Vec::new())));
    }

    /// Adds, after all else, the removal of the children that the garbage collector will not see to.
    pub fn add_clean_up(&self, tasks: &mut Vec<Task>) {
        let gone = |write: &&Write| write.effect.removes();
        let removed: HashSet<ObjectRef> =
            tasks.iter().filter_map(Task::write).filter(gone).map(|write| write.target.clone()).collect();
        // A create is left out because it is refused for good once the namespace is terminating.
        let is_awaited =
            |position: &usize| tasks[*position].write().is_none_or(|write| write.effect != Effect::Create);
        tasks.push(Task::new(Work::Nothing, (0..tasks.len()).filter(is_awaited).collect()));
        let after = vec![tasks.len() - 1];
        for entry in self.entries {
            let target = &entry.change.target;
            let Some(child) = entry.child().filter(|child| !child.is_deleting() && !removed.contains(target))
            else {
                continue;
            };
            let is_collected = self.phase == Phase::Deleting && self.observer.owner.is_controller_of(child);
            let is_orphaned = match self.cascade {
                Cascade::Unknown => retention::is_protected(entry, self.controller),
                cascade => cascade == Cascade::Orphan,
            };
            let work = match (self.is_let_go(entry) || is_orphaned, is_collected) {
                (true, _) => self.let_go(entry, child),
                (false, true) => continue,
                (false, false) => self.instead_of_deleting(entry).unwrap_or_else(|| {
                    let delete = ApiRequest::Delete(writes::delete_options(child, &StepOptions::default()));
                    write(Effect::Delete, target, Some(child), vec![delete]).into()
                }),
            };
            tasks.push(Task::new(work, after.clone()));
        }
    }
}

/// Adds an Event for each child that the tasks retain.
pub(super) fn add_notices(tasks: &mut Vec<Task>) {
    let notice = |(position, task): (usize, &Task)| {
        let target = &task.write().filter(|write| write.effect == Effect::Retain)?.target;
        let event =
            Event { warning: true, reason: reason::RETAINED.into(), message: retention::notice(target) };
        Some(Task::new(Work::Emit(event), vec![position]))
    };
    let notices: Vec<Task> = tasks.iter().enumerate().filter_map(notice).collect();
    tasks.extend(notices);
}
