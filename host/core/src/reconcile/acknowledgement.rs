//! What a plan does with its parent's stored results: which actions need not run, and which results may go.

use std::collections::{BTreeSet, HashSet};

use super::pass::Decision;
use super::results::{Results, Slot, Stored};
use super::task::{Task, Wait, Work};
use crate::model::contract::{HostError, State, reason};

pub(super) struct Use {
    /// The labels of its actions, whether or not they run.
    asked: BTreeSet<String>,
    seen: Vec<Stored>,
}

impl Use {
    /// Keeps an action from running where it has run, or where that would replace a result.
    pub(super) fn hold_back(results: &Results, tasks: &mut [Task], acknowledged: &[String]) -> Self {
        let mut asked = BTreeSet::new();
        for task in tasks {
            let Work::Act(act) = &task.work else { continue };
            asked.insert(act.label.clone());
            match results.get(&Slot::of(act)).filter(|stored| stored.reply.is_some()) {
                Some(stored) if stored.asked == Some(act.asked()) => {
                    (task.work, task.label) = (Work::Nothing, None)
                }
                Some(stored) if stored.is_null() => {}
                Some(_) if acknowledged.contains(&act.label) => task.wait = Some(Wait::Acknowledgement),
                Some(_) => {
                    let message = format!(
                        "{act} was not run: its result for another input is still stored, and no pass has read it"
                    );
                    task.work = Work::Fail(HostError::new(reason::UNACKNOWLEDGED, message));
                }
                None => {}
            }
        }
        Self { asked, seen: results.held().cloned().collect() }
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
                None if stored.is_null() => is_whole && (is_named || !self.asked.contains(label)),
                None => is_named && has_children && (is_whole || is_awaited(label)),
            }
        };
        self.seen.iter().filter(may_go).map(Stored::after_acknowledgement).collect()
    }
}
