//! Where a child must go before its successor can be made: deletes it only if that will help, and puts it back if the
//! successor is refused after all.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::pass::Decision;
use super::steps;
use super::task::{Effect, Task, TaskResult, Wait, Work, Write};
use super::writer::{Applied, Writer};
use crate::diff::entries::Entry;
use crate::diff::writes;
use crate::model::contract::{HostError, ObjectRef, State, reason};
use crate::model::json::Digest;
use crate::model::kind::Kind;
use crate::model::marks::Owner;
use crate::model::object::Object;
use crate::model::view::ApiRequest;
use crate::model::{contention, workload};

/// A quota's usage follows a deletion only once the quota controller has seen it.
const QUOTA_LAG: Duration = Duration::from_secs(10);

type Old = (ObjectRef, Arc<Object>);

/// By successor.
#[derive(Default)]
pub(super) struct Replacements(HashMap<ObjectRef, Replacement>);

enum Replacement {
    /// These have been deleted for it.
    Begun { old: Vec<Old>, refused_since: Option<Instant> },
    /// This body was refused with the way clear, so nothing is deleted for it again.
    Undone { asked: Digest, error: HostError },
}

fn is_there(decision: &Decision, (_, old): &Old) -> bool {
    decision.children.iter().any(|(_, child)| child.uid() == old.uid())
}

fn waiting_for(old: &[Old]) -> HostError {
    let names = Vec::from_iter(old.iter().map(|(target, _)| target.to_string())).join(", ");
    HostError::new(reason::TERMINATING, format!("it waits for {names} to go"))
}

impl Replacements {
    /// Before the tasks run. Makes a recreation that has been undone fail as it did then.
    pub fn hold_back(&mut self, decision: &mut Decision) {
        self.0.retain(|target, replacement| {
            let mut writes = decision.tasks.iter().filter_map(Task::write);
            match (writes.find(|write| write.target == *target), replacement) {
                (write, Replacement::Undone { asked, .. }) => write.is_some_and(|it| it.asked == *asked),
                (write, Replacement::Begun { old, .. }) => {
                    write.is_some() || old.iter().any(|it| is_there(decision, it))
                }
            }
        });
        for task in &mut decision.tasks {
            let recreated = task.write().filter(|write| write.effect == Effect::Recreate);
            if let Some(Replacement::Undone { error, .. }) = recreated.and_then(|it| self.0.get(&it.target)) {
                task.work = Work::Fail(error.clone());
            }
        }
    }

    /// After the tasks have run. Returns the writes that were made besides those of tasks that succeeded.
    pub async fn follow_up(
        &mut self,
        owner: &Owner,
        writer: &dyn Writer,
        decision: &Decision,
        results: &mut [TaskResult],
    ) -> Vec<Write> {
        let mut done = Vec::new();
        for (position, task) in decision.tasks.iter().enumerate() {
            let Some(write) = task.write().filter(|write| write.effect.is_apply()) else { continue };
            let Some(mut error) = results[position].error.clone() else {
                self.0.remove(&write.target);
                continue;
            };
            let deleted = results[position].deleted.take();
            let has_just_deleted = deleted.is_some();
            if let Some(old) = deleted {
                let deletion = Write { effect: Effect::Delete, ..write.clone() };
                writer.note(Applied::Write { write: &deletion, after: None });
                done.push(deletion);
                let old = vec![(write.target.clone(), old)];
                self.0.insert(write.target.clone(), Replacement::Begun { old, refused_since: None });
            }
            if !error.is(reason::INVALID) && !error.is(reason::FORBIDDEN) {
                continue;
            }
            match self.0.get_mut(&write.target) {
                None if write.effect != Effect::Recreate => {
                    let old = make_room(writer, decision, write, &mut error, results).await;
                    if !old.is_empty() {
                        error = waiting_for(&old);
                        self.0.insert(write.target.clone(), Replacement::Begun { old, refused_since: None });
                    }
                }
                None | Some(Replacement::Undone { .. }) => {}
                Some(Replacement::Begun { old, .. })
                    if !has_just_deleted && old.iter().any(|it| is_there(decision, it)) =>
                {
                    error = waiting_for(old);
                }
                Some(Replacement::Begun { old, refused_since }) => {
                    let refused_for = writer.now() - *refused_since.get_or_insert(writer.now());
                    if (refused_for >= QUOTA_LAG || !contention::is_over_quota(&error.message))
                        && put_back(owner, writer, old, &mut error, &mut done).await
                    {
                        let undone = Replacement::Undone { asked: write.asked, error: error.clone() };
                        self.0.insert(write.target.clone(), undone);
                    }
                }
            }
            results[position].error = Some(error);
        }
        done
    }
}

/// Deletes the surplus children that have what a refused write needs, if the plan has their deletions. Returns them.
async fn make_room(
    writer: &dyn Writer,
    decision: &Decision,
    write: &Write,
    refusal: &mut HostError,
    results: &mut [TaskResult],
) -> Vec<Old> {
    let Some(ApiRequest::Patch(patch)) = write.requests.last() else { return Vec::new() };
    let may_run = |position: usize, task: &Task| {
        let mut own = task.after.iter().filter(|earlier| **earlier < position);
        task.wait.as_ref().is_some_and(|wait| !matches!(wait, Wait::Input(_)))
            && results[position].error.as_ref().is_some_and(|error| error.is(reason::SKIPPED))
            && own.all(|earlier| results[*earlier].error.is_none())
    };
    let tasks = decision.tasks.iter().enumerate().filter(|(position, task)| may_run(*position, task));
    let deletions: HashMap<&ObjectRef, (usize, &Write)> = tasks
        .filter_map(|(position, task)| {
            task.write().filter(|it| it.effect == Effect::Delete).map(|it| (&it.target, (position, it)))
        })
        .collect();
    let is_rival = |entry: &&Entry| {
        entry.change.state == State::Surplus && Kind::of(&write.target).is_of(&entry.change.target)
    };
    let rivals = decision.entries.iter().filter(is_rival);
    let mut rivals: Vec<Old> =
        rivals.filter_map(|entry| Some((entry.change.target.clone(), entry.child()?.clone()))).collect();
    rivals.sort_by_key(|(target, _)| !deletions.contains_key(target));
    let holders = in_the_way(writer, &write.target, &patch.body, refusal, rivals).await;

    if let Some((target, _)) = holders.iter().find(|(target, _)| !deletions.contains_key(target)) {
        refusal.message += &format!(". {target} is surplus and in the way, but this pass does not delete it");
        return Vec::new();
    }
    let mut deleted = Vec::new();
    for old in holders {
        let (position, deletion) = deletions[&old.0];
        results[position] = steps::write(writer, deletion, &decision.children).await;
        deleted.extend(results[position].error.is_none().then_some(old));
    }
    deleted
}

/// Those of `rivals` without which `body` would be accepted.
async fn in_the_way(
    writer: &dyn Writer,
    target: &ObjectRef,
    body: &Value,
    refusal: &HostError,
    rivals: Vec<Old>,
) -> Vec<Old> {
    let (mut body, mut refusal) = (writes::as_new(body.clone()), Some(refusal.clone()));
    let rivals = rivals.into_iter().map(|old| (old.1.value(), old));
    let (mut holders, mut others): (Vec<_>, Vec<_>) =
        rivals.partition(|(rival, _)| contention::give_up_shared(&mut body, rival));
    if !holders.is_empty() {
        // The server allocates before it validates, so its refusal says nothing of the rest of the body.
        refusal = writer.check_create(target, &body).await.err().filter(|error| !error.is(reason::CONFLICT));
    }
    if let Some(HostError { message, .. }) = refusal {
        let sharing = holders.len();
        others.retain(|(_, (other, _))| other.namespace == target.namespace);
        holders.extend(others);
        let all: Vec<&Value> = holders.iter().map(|(rival, _)| rival).collect();
        match contention::to_free_quota(&message, &all) {
            Some(count) => holders.truncate(count.max(sharing)),
            None => holders.retain(|(rival, _)| sharing == 0 && contention::is_named_in(&message, rival)),
        }
    }
    holders.into_iter().map(|(_, old)| old).collect()
}

/// Says in `refusal` what became of each. Returns whether none is left to try again.
async fn put_back(
    owner: &Owner,
    writer: &dyn Writer,
    old: &mut Vec<Old>,
    refusal: &mut HostError,
    done: &mut Vec<Write>,
) -> bool {
    for (target, object) in std::mem::take(old) {
        // It would run again.
        if workload::is_finished(&Kind::of(&target), &object.value()) {
            continue;
        }
        let requests = vec![ApiRequest::Patch(writes::put_back(owner, &target, &object))];
        let (asked, drift) = Default::default();
        let write =
            Write { effect: Effect::Create, target: target.clone(), uid: None, requests, asked, drift };
        match steps::write(writer, &write, &[]).await.error {
            None => {
                refusal.message +=
                    &format!(". The earlier {target} was deleted for it, and has been put back");
                done.push(write);
            }
            Some(error) if error.is(reason::CONFLICT) => {}
            Some(error) => {
                refusal.message +=
                    &format!(". The earlier one was deleted for it, and is not back yet: {error}");
                old.push((target, object));
            }
        }
    }
    old.is_empty()
}
