//! The stored results of a parent's actions and labelled calls: when an action runs, with which key, and when a
//! result may go. `docs/actions.md` has the rules.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::action::Act;
use super::pass::Decision;
use super::task::{Task, Wait, Work};
use crate::model::contract::{HostError, Outcome, Reply, State, reason};
use crate::model::marks::Owner;
use crate::model::sha256::Sha256;

/// Leaves room in a Secret for the reply's headers.
const MAX_REPLY_BYTES: usize = 900 << 10;

/// The place of one result among a parent's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Slot {
    pub label: String,
    /// For a call, how many before it in the plan had the same label. None for an action.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stored {
    #[serde(flatten)]
    pub slot: Slot,
    /// How many of an action's results have been acknowledged or replaced.
    pub acknowledged: u64,
    /// Of the action that gave the result, as [`Act::asked`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub asked: Option<Sha256>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reply: Option<Reply>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<Stored>", into = "Vec<Stored>")]
pub struct Results(BTreeMap<Slot, Stored>);

impl Slot {
    fn of(act: &Act) -> Self {
        Self { label: act.label.clone(), call: None }
    }
}

impl Stored {
    /// None where the reply does not fit in a Secret.
    pub(super) fn of_call(slot: Slot, reply: &Reply) -> Option<Self> {
        let fits = reply.body.len() + reply.error_output.len() <= MAX_REPLY_BYTES;
        fits.then(|| Self { slot, acknowledged: 0, asked: None, reply: Some(reply.clone()) })
    }

    /// True where there is nothing to keep, not even a count.
    pub fn is_empty(&self) -> bool {
        self.slot.call.is_some() && self.reply.is_none()
    }

    fn is_null(&self) -> bool {
        self.reply.as_ref().is_some_and(|reply| reply.body == b"null")
    }

    fn after_acknowledgement(&self) -> Self {
        let acknowledged = self.acknowledged + u64::from(self.reply.is_some());
        Self { slot: self.slot.clone(), acknowledged, asked: None, reply: None }
    }

    /// The idempotency key of `act`, where this is its slot with no result. Retries in a later release must get the same.
    pub(super) fn key(&self, owner: &Owner, act: &Act) -> String {
        let named = json!([
            owner.parent.uid(),
            owner.plugin,
            owner.controller,
            act.label,
            act.asked(),
            self.acknowledged
        ]);
        let mut bytes = Sha256::of_json(named).0;
        // Some APIs take nothing but a version 4 UUID.
        (bytes[6], bytes[8]) = (bytes[6] & 0x0f | 0x40, bytes[8] & 0x3f | 0x80);
        [0..4, 4..6, 6..8, 8..10, 10..16].map(|part| hex::encode(&bytes[part])).join("-")
    }
}

impl From<Vec<Stored>> for Results {
    fn from(all: Vec<Stored>) -> Self {
        Self(all.into_iter().map(|stored| (stored.slot.clone(), stored)).collect())
    }
}

impl From<Results> for Vec<Stored> {
    fn from(results: Results) -> Self {
        results.0.into_values().collect()
    }
}

/// What a plan does with the results that its pass saw.
pub(super) struct Use {
    /// The labels of its actions, whether or not they run.
    asked: BTreeSet<String>,
    seen: Vec<Stored>,
}

impl Results {
    pub fn outcomes(&self) -> impl Iterator<Item = Outcome> {
        let held = self.0.values().filter(|stored| stored.reply.is_some());
        held.map(|stored| Outcome {
            label: stored.slot.label.clone(),
            reply: stored.reply.clone(),
            error: None,
        })
    }

    pub(super) fn set(&mut self, stored: Stored) {
        match stored.is_empty() {
            true => drop(self.0.remove(&stored.slot)),
            false => drop(self.0.insert(stored.slot.clone(), stored)),
        }
    }

    /// The slot that a run of `act` is to fill, and whether anything has been stored there before.
    pub(super) fn slot_for(&self, act: &Act) -> (Stored, bool) {
        match self.0.get(&Slot::of(act)) {
            Some(stored) => (stored.after_acknowledgement(), true),
            None => (Stored { slot: Slot::of(act), acknowledged: 0, asked: None, reply: None }, false),
        }
    }

    /// Keeps an action from running where it has run, or where that would replace a result.
    pub(super) fn hold_back(&self, tasks: &mut [Task], acknowledged: &[String]) -> Use {
        let mut asked = BTreeSet::new();
        for task in tasks {
            let Work::Act(act) = &task.work else { continue };
            asked.insert(act.label.clone());
            match self.0.get(&Slot::of(act)).filter(|stored| stored.reply.is_some()) {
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
        Use { asked, seen: self.0.values().filter(|stored| stored.reply.is_some()).cloned().collect() }
    }
}

impl Use {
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
                _ if now.0.get(&stored.slot) != Some(*stored) => false,
                Some(_) => is_whole,
                None if stored.is_null() => is_whole && (is_named || !self.asked.contains(label)),
                None => is_named && has_children && (is_whole || is_awaited(label)),
            }
        };
        self.seen.iter().filter(may_go).map(Stored::after_acknowledgement).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::model::kind::Kind;
    use crate::model::object::Object;

    fn key(uid: &str, label: &str, input: &str, acknowledged: u64) -> String {
        let kind = Kind::new("v1", "ConfigMap");
        let parent =
            Object::parse(&json!({"metadata": {"name": "a", "uid": uid}}).to_string(), &kind).unwrap();
        let owner = Owner { plugin: "p".into(), controller: "c".into(), kind, parent: Arc::new(parent) };
        let act =
            Act { name: "order".into(), input: serde_json::from_str(input).unwrap(), label: label.into() };
        Stored { acknowledged, ..Results::default().slot_for(&act).0 }.key(&owner, &act)
    }

    #[test]
    fn a_key_follows_the_parent_the_label_the_input_and_the_count_and_never_changes() {
        let first = key("1", "l", r#"{"a": 1, "b": 2}"#, 0);
        assert_eq!(first, key("1", "l", r#"{"b":2,"a":1}"#, 0));
        assert_eq!(first, "5f2605d8-d1e9-4489-8a63-4219d1e5ba0a");
        for other in [
            key("2", "l", r#"{"a": 1, "b": 2}"#, 0),
            key("1", "m", r#"{"a": 1, "b": 2}"#, 0),
            key("1", "l", r#"{"a": 1, "b": 3}"#, 0),
            key("1", "l", r#"{"a": 1, "b": 2}"#, 1),
        ] {
            assert_ne!(other, first);
        }
    }
}
