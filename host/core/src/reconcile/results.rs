//! The stored results of a parent's actions and labelled calls, and the keys of those actions.
//! `docs/actions.md` has the rules.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::act::Act;
use crate::model::contract::{Outcome, Reply};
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
    pub(super) fn of(act: &Act) -> Self {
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

    pub(super) fn is_null(&self) -> bool {
        self.reply.as_ref().is_some_and(|reply| reply.body == b"null")
    }

    pub(super) fn after_acknowledgement(&self) -> Self {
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

impl Results {
    pub(super) fn get(&self, slot: &Slot) -> Option<&Stored> {
        self.0.get(slot)
    }

    /// The slots that have a result.
    pub(super) fn held(&self) -> impl Iterator<Item = &Stored> {
        self.0.values().filter(|stored| stored.reply.is_some())
    }

    pub fn outcomes(&self) -> impl Iterator<Item = Outcome> {
        self.held().map(|stored| Outcome {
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

    /// The slot that a run of `act` is to fill, and whether it is stored just so.
    pub(super) fn slot_for(&self, act: &Act) -> (Stored, bool) {
        match self.0.get(&Slot::of(act)) {
            Some(stored) => (stored.after_acknowledgement(), stored.reply.is_none()),
            None => (Stored { slot: Slot::of(act), acknowledged: 0, asked: None, reply: None }, false),
        }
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
        let act = Act {
            name: "order".into(),
            input: serde_json::from_str(input).unwrap(),
            label: label.into(),
            repeat: false,
        };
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
