//! What the host remembers about one parent between passes. Losing it costs requests, never correctness.

use std::collections::HashMap;

use crate::diff::known::{Comparison, Known, content};
use crate::model::contract::{HostError, Outcome, reason};
use crate::model::json::Digest;
use crate::model::object::Object;
use crate::reconcile::results::Results;
use crate::reconcile::task::{Effect, Write};
use crate::reconcile::throttle::WriteThrottle;

#[derive(Default)]
pub struct Memory {
    pub(crate) names: Known,
    /// Patches that would change nothing, each with the resource version for which that is known.
    pub(crate) idle_patches: HashMap<Digest, Box<str>>,
    /// Of the last plan's labelled steps.
    pub outcomes: Vec<Outcome>,
    /// A copy of what is stored.
    pub results: Results,
    pub throttle: WriteThrottle,
    /// The parent was seen being deleted with its dependents to be left.
    pub orphaning: bool,
    /// The parent is terminating, and the host did not see how that began.
    pub missed_deletion: bool,
}

impl Memory {
    /// For a pass that is only a question, and must leave no trace in this.
    pub fn scratch(&self) -> Self {
        Self { names: self.names.clone(), ..Self::default() }
    }

    /// What `last-outcomes` gives.
    pub fn all_outcomes(&self) -> Vec<Outcome> {
        let earlier = self.results.outcomes().filter(|stored| !self.outcomes.contains(stored));
        self.outcomes.iter().cloned().chain(earlier).collect()
    }

    /// Takes note of how a write ended, with the object that the server sent back.
    pub fn wrote(&mut self, write: &Write, result: Result<Option<&Object>, &HostError>) {
        let makes = matches!(write.effect, Effect::Create | Effect::Recreate);
        match (result, write.effect) {
            // Whatever the server made of our body is in sync with it.
            (Ok(Some(object)), Effect::Create | Effect::Recreate | Effect::Update) => {
                let comparison = Comparison {
                    asked: write.asked,
                    resource_version: object.resource_version().into(),
                    content: content(object),
                    drift: Vec::new(),
                    outdated: false,
                    intruders: Vec::new(),
                    yielded: Vec::new(),
                };
                self.names.insert(write.target.clone(), Some(comparison.into()));
            }
            (Ok(Some(object)), Effect::Patch) => {
                drop(self.idle_patches.insert(write.asked, object.resource_version().into()))
            }
            (Ok(_), Effect::Delete | Effect::Evict) => drop(self.names.remove(&write.target)),
            (Err(error), _) if makes && (error.maybe_applied || error.is(reason::CONFLICT)) => {
                self.names.insert(write.target.clone(), None);
            }
            _ => {}
        }
        if result.is_err_and(|error| !error.is(reason::CONFLICT)) {
            self.throttle.forget(&write.target.to_string());
        }
    }
}
