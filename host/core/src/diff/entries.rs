//! The diff: how each desired child stands against the cluster.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::json;

use crate::diff::child::Comparer;
use crate::diff::desired::Desired;
use crate::diff::known::{Comparison, Known};
use crate::model::contract::{Change, Drift, HostError, ObjectRef, State};
use crate::model::field_conflict::Place;
use crate::model::kind::Kind;
use crate::model::marks::{Mark, NO_STATUS, OWNER, Ownership};
use crate::model::object::Object;
use crate::model::options::Update;
use crate::model::path::Path;
use crate::model::view::Found;
use crate::model::workload;
use crate::model::yielding::take_turns;
use crate::plugin::grant::Verb;
use crate::plugin::observer::PassObserver;

/// How often a child is read again when it changes under a dry run.
const LOOKS: usize = 3;

/// One line of the diff, with what the plan's steps will need to know.
pub(crate) struct Entry {
    pub change: Change,
    /// None for a child that `desire` does not name.
    pub desired: Option<Desired>,
    pub live: Option<(Arc<Object>, Ownership)>,
    pub intruders: Vec<Place>,
    /// It was a child of an earlier parent of the same name, and `desire` has not named it since.
    pub is_left_over: bool,
    /// For a surplus child, a workload that still needs it.
    pub user: Option<User>,
}

pub(crate) struct User {
    pub target: ObjectRef,
    /// A plan has yet to change or delete it.
    pub is_due: bool,
}

impl Entry {
    pub fn child(&self) -> Option<&Arc<Object>> {
        self.live
            .as_ref()
            .filter(|(_, ownership)| matches!(ownership, Ownership::Ours { .. }))
            .map(|(child, _)| child)
    }

    pub fn is_kept(&self) -> bool {
        let marked = matches!(self.live, Some((_, Ownership::Ours { keep: true })));
        self.desired.as_ref().map_or(marked, Desired::keep)
    }

    /// The workload that a plan must change or delete before this child can go. Until then the plugin's diff leaves the
    /// child out, or a plan that takes one child at a time could pick it for ever.
    pub fn awaited_user(&self) -> Option<&ObjectRef> {
        self.user.as_ref().filter(|user| user.is_due).map(|user| &user.target)
    }

    /// Labels and annotations can always be changed in place.
    pub fn is_to_be_recreated(&self) -> bool {
        let is_in_metadata = |drift: &Drift| {
            [".metadata.labels", ".metadata.annotations"].iter().any(|it| drift.path.starts_with(it))
        };
        // Without the host, its time to live would have deleted this Job, and freed its name for the new body.
        let has_expired = |desired: &Desired| {
            desired.had_time_to_live
                && desired.update() == Update::Apply
                && self
                    .child()
                    .is_some_and(|job| workload::is_finished(&Kind::of(&self.change.target), &job.value()))
        };
        self.change.outdated
            && self
                .desired
                .as_ref()
                .is_some_and(|desired| desired.update() == Update::Recreate || has_expired(desired))
            && matches!(&self.change.state, State::Drifted(drift) if !drift.iter().all(is_in_metadata))
    }

    /// Not ours yet, and to be taken without a step that says so.
    pub fn is_to_be_taken(&self) -> bool {
        self.child().is_none() && matches!(self.change.state, State::Drifted(_))
    }
}

/// How much the diff asks the server.
#[derive(Clone, Copy, Default)]
pub(crate) struct DiffOptions {
    /// A name that no cache knows is looked up before it is called missing.
    pub expect_others: bool,
    /// A new body whose values differ from the child's is called drifted without a dry run.
    pub guesses: bool,
}

pub(crate) async fn diff(
    observer: &PassObserver,
    desired: Vec<Desired>,
    known: &mut Known,
    mut how: DiffOptions,
) -> Vec<Entry> {
    let named: HashSet<ObjectRef> = desired.iter().map(|desired| desired.target.clone()).collect();
    // A plan may put off pruning until all else is in sync, which a wrong guess would hide.
    how.guesses &= observer.existing.children.keys().all(|child| named.contains(child));
    let mut remembered = std::mem::take(known);
    let mut entries = Vec::with_capacity(desired.len());
    let autoscalers = desired.iter().filter(|it| it.compared["spec"]["scaleTargetRef"].is_object());
    let autoscalers: Vec<_> =
        autoscalers.map(|it| (it.target.namespace.clone(), it.compared.clone())).collect();
    let comparer = Comparer { observer, autoscalers: &autoscalers, guesses: how.guesses };
    for mut desired in desired {
        take_turns(entries.len()).await;
        let mut comparison = remembered.remove(&desired.target).flatten();
        let (state, outdated, live) =
            match assess(comparer, &mut desired, &mut comparison, how.expect_others).await {
                Ok(assessed) => assessed,
                Err(error) => {
                    let child = observer.existing.children.get(&desired.target);
                    (
                        State::Blocked(error),
                        false,
                        child.map(|(child, keep)| (child.clone(), Ownership::Ours { keep: *keep })),
                    )
                }
            };
        let intruders =
            comparison.as_ref().map(|comparison| comparison.intruders.clone()).unwrap_or_default();
        if live.is_some() {
            known.insert(desired.target.clone(), comparison);
        }
        let update = (desired.update() != Update::Apply).then(|| ("update", json!(desired.update())));
        let awaits = live.as_ref().filter(|(child, _)| awaits_status(observer, &desired.kind, child));
        let options = Vec::from_iter(update.into_iter().chain(awaits.map(|_| ("awaitsStatus", json!(true)))));
        let options = (!options.is_empty()).then(|| serde_json::Value::from_iter(options).to_string());
        entries.push(Entry {
            change: Change { target: desired.target.clone(), state, outdated, options },
            desired: Some(desired),
            live,
            intruders,
            is_left_over: false,
            user: None,
        });
    }
    for (target, (child, keep)) in
        observer.existing.children.iter().filter(|(target, _)| !named.contains(target))
    {
        known.insert(target.clone(), None);
        let state = if child.is_deleting() { State::Terminating } else { State::Surplus };
        let change = Change { target: target.clone(), state, outdated: false, options: None };
        entries.push(Entry {
            change,
            desired: None,
            live: Some((child.clone(), Ownership::Ours { keep: *keep })),
            intruders: Vec::new(),
            is_left_over: Mark::on(child).is_some_and(|mark| mark.uid != observer.owner.parent.uid()),
            user: None,
        });
    }
    entries
}

/// True for a custom resource whose controller has yet to say anything, which a plugin cannot tell from one that has none.
fn awaits_status(observer: &PassObserver, kind: &Kind, child: &Object) -> bool {
    let manifest = &observer.program.manifest;
    let is_custom = !kind.is_built_in()
        || ["gateway.networking.k8s.io", "snapshot.storage.k8s.io"].contains(&kind.group());
    let has_controller =
        || manifest.crd_of(kind).is_none() || manifest.controllers.iter().any(|it| it.parent.kind() == *kind);
    is_custom
        && child.annotation(NO_STATUS) != Some("true")
        && has_controller()
        && observer.view.resource(kind).is_ok_and(|resource| resource.has_status)
        && child.value()["status"].as_object().is_none_or(|status| status.is_empty())
}

async fn look_up(observer: &PassObserver, desired: &Desired, expect_others: bool) -> Found {
    let (existing, target) = (&observer.existing, &desired.target);
    if let Some(error) = existing.blocked.get(&desired.kind) {
        return Err(error.clone());
    } else if let Some((child, _)) = existing.children.get(target) {
        return Ok(Some(child.clone()));
    } else if let Some(other) = existing.others.get(target) {
        return Ok(other.clone());
    }
    match observer.view.get_labelled(target)? {
        None if expect_others || desired.options.adopt == Some(true) => observer.view.fetch(target).await,
        found => Ok(found),
    }
}

fn ownership(observer: &PassObserver, target: &ObjectRef, object: &Object) -> Ownership {
    match observer.owner.ownership(target, object, &observer.program.terms.grant.take_over.field_managers) {
        Ownership::Marked(mark) => {
            let (namespace, name) = mark.parent();
            match observer.view.get(&observer.owner.kind.object(namespace, name)) {
                Ok(parent) if parent.as_ref().is_none_or(|parent| parent.uid() != mark.uid) => {
                    Ownership::Orphan
                }
                _ => Ownership::Theirs(observer.owner.whose(&mark)),
            }
        }
        ownership => ownership,
    }
}

type Assessed = (State, bool, Option<(Arc<Object>, Ownership)>);

async fn assess(
    comparer: Comparer<'_>,
    desired: &mut Desired,
    comparison: &mut Option<Box<Comparison>>,
    expect_others: bool,
) -> Result<Assessed, HostError> {
    let observer = comparer.observer;
    let mut found = look_up(observer, desired, expect_others).await?;
    let mut looks = 0;
    loop {
        let Some(live) = found else { return Ok((State::Missing, false, None)) };
        let ownership = ownership(observer, &desired.target, &live);
        let state = match &ownership {
            _ if live.is_deleting() => State::Terminating,
            Ownership::Ours { .. } if desired.update() == Update::CreateOnly => State::InSync,
            Ownership::Ours { .. } => {
                looks += 1;
                let Some(compared) =
                    comparer.compare(desired, &live, comparison.as_deref(), looks == LOOKS).await?
                else {
                    found = observer.view.fetch(&desired.target).await?;
                    continue;
                };
                let (drift, outdated) = (compared.drift.clone(), compared.outdated);
                *comparison = Some(Box::new(compared));
                let state = if drift.is_empty() { State::InSync } else { State::Drifted(drift) };
                return Ok((state, outdated, Some((live, ownership))));
            }
            _ => state_of_foreign(observer, desired, &ownership),
        };
        return Ok((state, false, Some((live, ownership))));
    }
}

/// The state of an object that is not this parent's child. One that may be taken lacks our mark, as a drift.
fn state_of_foreign(observer: &PassObserver, desired: &Desired, ownership: &Ownership) -> State {
    let adopts = desired.options.adopt == Some(true);
    let unmarked = || {
        let path = Path::of(&["metadata", "annotations", OWNER]).to_string();
        State::Drifted(vec![Drift {
            path,
            desired: Some(json!(observer.owner.parent_ref().to_string()).to_string()),
            actual: None,
            manager: None,
        }])
    };
    match ownership {
        Ownership::Orphan if !adopts => State::Foreign(
            "it was left by a parent that is gone; the child option `adopt` would take it".into(),
        ),
        Ownership::Retained(whose) if !adopts => {
            State::Foreign(format!("{whose}, which retains it; the child option `adopt` would take it"))
        }
        Ownership::Unclaimed(maker) if adopts => match observer.check(Verb::Adopt, &desired.target) {
            Ok(()) => unmarked(),
            Err(denied) => State::Foreign(format!("{maker}, and {denied}")),
        },
        Ownership::Unclaimed(whose) | Ownership::Theirs(whose) => State::Foreign(whose.clone()),
        _ => unmarked(),
    }
}
