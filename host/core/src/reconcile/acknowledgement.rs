//! What a plan does with its parent's stored results: which actions need not run, and which results may go.

use std::collections::{BTreeSet, HashSet};

use super::pass::Decision;
use super::results::{Results, Slot, Stored};
use super::task::{Task, Wait, Work};
use crate::model::contract::{HostError, ObjectRef, State, reason};

/// The stored results that a plan has seen, and which of them it still relies on.
pub(super) struct ResultUse {
    /// The labels whose results answer a step of the plan. Without them, the next such plan would run the action again.
    standing: BTreeSet<String>,
    seen: Vec<Stored>,
}

/// A child that is written only after the task at `position`.
fn applied_after(tasks: &[Task], position: usize) -> Option<&ObjectRef> {
    let mut waiting = HashSet::from([position]);
    for (later, task) in tasks.iter().enumerate().skip(position + 1) {
        waiting.extend(task.after.iter().any(|earlier| waiting.contains(earlier)).then_some(later));
    }
    let writes =
        tasks.iter().enumerate().filter(|(it, _)| waiting.contains(it)).filter_map(|(_, it)| it.write());
    writes.filter(|write| write.effect.is_apply()).map(|write| &write.target).next()
}

impl ResultUse {
    /// Keeps an action from running where it has run, or where that would replace a result.
    pub(super) fn hold_back(results: &Results, tasks: &mut [Task], acknowledged: &[String]) -> Self {
        let mut standing = BTreeSet::new();
        for position in 0..tasks.len() {
            let Work::Act(act) = &tasks[position].work else { continue };
            let Some(stored) = results.get(&Slot::of(act)).filter(|it| it.reply.is_some()) else { continue };
            let refuse = |why: String| {
                let message = format!("{act} was not run: its last result is still stored, and {why}");
                Work::Fail(HostError::new(reason::UNACKNOWLEDGED, message))
            };
            if stored.asked == Some(act.asked()) && !act.repeat {
                standing.insert(act.label.clone());
                (tasks[position].work, tasks[position].label) = (Work::Nothing, None);
            } else if stored.is_null() {
                continue;
            } else if !act.repeat && !acknowledged.contains(&act.label) {
                tasks[position].work = refuse("no pass has read it".into());
            } else if let Some(child) = applied_after(tasks, position) {
                tasks[position].work = refuse(format!(
                    "goes only once {child} is written. That write must not wait for the action"
                ));
            } else {
                tasks[position].wait = Some(Wait::Acknowledgement);
            }
        }
        Self { standing, seen: results.held().cloned().collect() }
    }

    /// What to store once the status is written too. `errors` are the tasks', and `now` has what they stored.
    pub(super) fn acknowledgements(
        self,
        decision: &Decision,
        errors: &[Option<HostError>],
        now: &Results,
    ) -> Vec<Stored> {
        if self.seen.is_empty() {
            return Vec::new();
        }
        let Decision { tasks, entries, acknowledge, .. } = decision;
        let failed = || tasks.iter().zip(errors).filter_map(|(task, error)| Some((task, error.as_ref()?)));
        if failed().any(|(_, error)| !error.is(reason::SKIPPED)) {
            return Vec::new();
        }
        // A deletion that is put off carries no result anywhere. Any other step that is skipped may.
        let is_pruning = |task: &Task| task.wait.is_some() && task.write().is_some();
        let is_whole =
            failed().all(|(task, _)| is_pruning(task) || matches!(task.work, Work::Nothing | Work::Emit(_)));
        let is_awaited = |label: &String| {
            tasks
                .iter()
                .any(|task| task.wait == Some(Wait::Acknowledgement) && task.label.as_ref() == Some(label))
        };
        // A plan that goes wave by wave may not have come to the child that is to hold the result.
        let succeeded = tasks.iter().zip(errors).filter(|(_, error)| error.is_none());
        let written: HashSet<_> = succeeded.filter_map(|(task, _)| Some(&task.write()?.target)).collect();
        let has_children = entries.iter().filter(|entry| entry.desired.is_some()).all(|entry| {
            let change = &entry.change;
            written.contains(&change.target)
                || matches!(change.state, State::InSync | State::Drifted(_)) && !change.outdated
        });
        let may_go = |stored: &&Stored| {
            let (label, is_named) = (&stored.slot.label, acknowledge.contains(&stored.slot.label));
            match stored.slot.call {
                _ if now.get(&stored.slot) != Some(*stored) => false,
                Some(_) => is_whole,
                None if self.standing.contains(label) => false,
                None if stored.is_null() => is_whole,
                None => has_children && (is_named && is_whole || is_awaited(label)),
            }
        };
        self.seen.iter().filter(may_go).map(Stored::after_acknowledgement).collect()
    }
}
