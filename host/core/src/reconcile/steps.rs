//! Runs the tasks of a plan: at once where they do not wait for each other, and each failing alone.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use serde_json::Value;

use super::events::Notice;
use super::outside_steps::OutsideSteps;
use super::retention;
use super::task::{Effect, Task, TaskResult, Wait, Work, Write};
use super::writer::{Applied, Writer};
use crate::model::contention;
use crate::model::contract::{Event, HostError, ObjectRef, reason};
use crate::model::kind::Kind;
use crate::model::object::Object;
use crate::model::view::ApiRequest;

/// Of one plan, so that a large one takes turns with other parents'.
const AT_ONCE: usize = 8;

/// Gives a result for each task. `admit` gives none for an Event that is suppressed.
pub(super) async fn run(
    outside: &OutsideSteps<'_>,
    tasks: &[Task],
    children: &[(Kind, Arc<Object>)],
    mut admit: impl FnMut(&Event) -> Option<Notice>,
) -> Vec<TaskResult> {
    let writer = outside.writer;
    let at_once = if writer.is_simulated() { 1 } else { AT_ONCE };
    let mut waits: Vec<usize> = tasks.iter().map(|task| task.after.len()).collect();
    let mut followers = vec![Vec::new(); tasks.len()];
    for (position, task) in tasks.iter().enumerate() {
        task.after.iter().for_each(|earlier| followers[*earlier].push(position));
    }
    let mut results: Vec<Option<TaskResult>> = tasks.iter().map(|_| None).collect();
    let mut ready: BTreeSet<usize> = (0..tasks.len()).filter(|position| waits[*position] == 0).collect();
    let mut running = FuturesUnordered::new();
    loop {
        while let Some(position) = (running.len() < at_once).then(|| ready.pop_first()).flatten() {
            let Task { work, wait, .. } = &tasks[position];
            let notice = if let Work::Emit(event) = work { admit(event) } else { None };
            running.push(async move {
                if let Some(notice) = notice {
                    writer.note(Applied::Event(&notice.event));
                    writer.emit(notice).await;
                }
                let result = match wait {
                    None | Some(Wait::Applies) => perform(outside, work, children).await,
                    Some(wait) => HostError::new(reason::SKIPPED, format!("it {wait}")).into(),
                };
                (position, result)
            });
        }
        let Some((position, result)) = running.next().await else { break };
        for follower in followers[position].iter().filter(|_| result.error.is_none()) {
            waits[*follower] -= 1;
            ready.extend((waits[*follower] == 0).then_some(*follower));
        }
        results[position] = Some(result);
    }
    let skipped = || HostError::new(reason::SKIPPED, "a step that it waits for did not succeed").into();
    results.into_iter().map(|result| result.unwrap_or_else(skipped)).collect()
}

async fn perform(outside: &OutsideSteps<'_>, work: &Work, children: &[(Kind, Arc<Object>)]) -> TaskResult {
    match work {
        Work::Nothing | Work::Emit(_) => TaskResult::default(),
        Work::Fail(error) => error.clone().into(),
        Work::Refuse(target) => retention::refusal(target).into(),
        Work::Call(request, slot) => {
            outside.call(request, slot.as_ref(), children).await.unwrap_or_else(Into::into)
        }
        // Boxed, since every step's future would otherwise have room for an action's.
        Work::Act(act) => Box::pin(outside.act(act)).await.unwrap_or_else(Into::into),
        Work::Write(it) => write(outside.writer, it, children).await,
    }
}

pub(super) async fn write(
    writer: &dyn Writer,
    write: &Write,
    children: &[(Kind, Arc<Object>)],
) -> TaskResult {
    let mut result = TaskResult::default();
    match send(writer, write, children, &mut result).await {
        Ok(()) => writer.note(Applied::Write { write, after: result.object.as_deref() }),
        Err(error) => {
            // The next pass must not act on what this one wrongly believed, or on less than it wrote.
            if (error.maybe_applied || error.is(reason::CONFLICT)) && write.effect != Effect::Create {
                let _ = writer.refresh(&write.target).await;
            }
            (result.object, result.error) = (None, Some(write.explain(error)));
        }
    }
    result
}

async fn send(
    writer: &dyn Writer,
    write: &Write,
    children: &[(Kind, Arc<Object>)],
    result: &mut TaskResult,
) -> Result<(), HostError> {
    let (target, uid) = (&write.target, write.uid.as_deref().unwrap_or_default());
    let is_recreation = write.effect == Effect::Recreate;
    let old = children.iter().filter(|_| is_recreation).map(|(_, child)| child).find(|it| it.uid() == uid);
    for request in &write.requests {
        if is_recreation && result.object.as_ref().is_some_and(|old| old.is_deleting()) {
            return Err(HostError::new(reason::TERMINATING, "it is being deleted"));
        }
        result.object = match request {
            ApiRequest::Patch(patch) => writer.patch(target, patch).await?,
            ApiRequest::Delete(options) => {
                let left = writer.delete(target, uid, options).await?;
                result.deleted = old.cloned();
                left
            }
            ApiRequest::Evict(options) => writer.evict(target, options).await?,
            ApiRequest::CheckCreate(body) => {
                let old = old.map(|old| old.value()).unwrap_or_default();
                check_successor(writer, target, body.clone(), &old).await.map(|()| None)?
            }
        };
    }
    Ok(())
}

/// Fails unless `body` could be created once the `old` object of its name has gone.
async fn check_successor(
    writer: &dyn Writer,
    target: &ObjectRef,
    mut body: Value,
    old: &Value,
) -> Result<(), HostError> {
    contention::give_up_shared(&mut body, old);
    match writer.check_create(target, &body).await {
        Err(error)
            if error.is(reason::CONFLICT) || contention::to_free_quota(&error.message, &[old]).is_some() =>
        {
            Ok(())
        }
        checked => checked,
    }
}
