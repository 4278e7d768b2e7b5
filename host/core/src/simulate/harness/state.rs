//! What the client holds between calls, so that the server need not.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::error::HarnessError;
use super::recorded::{File, Recorded};
use crate::diff::known::Comparison;
use crate::model::contract::{ObjectRef, Outcome, Phase};
use crate::model::kind::Kind;
use crate::reconcile::memory::Memory;
use crate::reconcile::results::Results;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct State {
    pub manifest: Value,
    pub config: Option<Value>,
    pub cluster_scoped: Option<Vec<Kind>>,
    pub controller: Option<String>,
    pub phase: Option<Phase>,
    pub now_ms: Option<u64>,
    pub complete: Option<Vec<Kind>>,
    pub parent: Option<Value>,
    pub objects: Option<Vec<Value>>,
    /// A [`Saved`], as text that no client will respell.
    pub memory: Option<String>,
}

/// The part of the state that only the server reads.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Saved {
    /// The objects as last returned, with their `managedFields`. What differs from these is the test's edit.
    pub objects: Vec<Value>,
    pub next_version: u64,
    pub passes: u64,
    pub controllers: BTreeMap<String, SavedMemory>,
    pub recorded: Option<Recorded>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct SavedMemory {
    names: Vec<(ObjectRef, Option<Box<Comparison>>)>,
    outcomes: Vec<Outcome>,
    results: Results,
    orphaning: bool,
}

impl From<Memory> for SavedMemory {
    fn from(Memory { names, outcomes, results, orphaning, .. }: Memory) -> Self {
        Self { names: names.into_iter().collect(), outcomes, results, orphaning }
    }
}

impl From<SavedMemory> for Memory {
    fn from(SavedMemory { names, outcomes, results, orphaning }: SavedMemory) -> Self {
        Self { names: names.into_iter().collect(), outcomes, results, orphaning, ..Self::default() }
    }
}

impl State {
    /// The result of the call `load`: where a recorded pass began.
    pub fn load(recording: &str) -> Result<Value, HarnessError> {
        let file = File::parse(recording)?;
        let memory = SavedMemory { outcomes: file.outcomes.clone(), ..SavedMemory::default() };
        let saved = Saved {
            controllers: [(file.controller.clone(), memory)].into(),
            recorded: Some(Recorded::of(&file)),
            ..Saved::default()
        };
        Ok(json!({
            "config": file.config, "controller": file.controller, "phase": file.phase, "nowMs": file.now_ms,
            "state": {"parent": file.parent, "objects": file.objects(), "memory": serde_json::to_string(&saved)?},
        }))
    }
}
