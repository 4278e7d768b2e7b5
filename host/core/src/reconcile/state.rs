//! What the host keeps for one parent between its passes. A parent that is recreated under the same name gets fresh state.

use super::events::EventRecorder;
use super::inputs::Inputs;
use super::memory::Memory;
use super::replacement::Replacements;
use super::retention::Holdings;
use super::retry::Schedule;
use super::status::Health;
use crate::model::contract::ObjectRef;

#[derive(Default)]
pub struct ParentState {
    pub memory: Memory,
    pub schedule: Schedule,
    /// As it was last reported.
    pub health: Option<Health>,
    pub holdings: Holdings,
    /// The plugin failed, as against a step.
    pub failed_in_plugin: bool,
    pub(super) events: EventRecorder,
    pub(super) inputs: Inputs,
    pub(super) replacements: Replacements,
    /// A hash of the last status that was written, and of the parent as that left it.
    pub(super) reported: u64,
}

impl ParentState {
    /// For a parent that another host left at rest with these children.
    pub fn at_rest(children: Vec<ObjectRef>) -> Self {
        let names = children.into_iter().map(|child| (child, None)).collect();
        Self { memory: Memory { names, ..Memory::default() }, health: Some(Health::Fine), ..Self::default() }
    }
}
