//! How one task went.

use std::sync::Arc;

use super::results::Stored;
use super::trace::ActionRun;
use crate::model::contract::{HostError, Reply};
use crate::model::object::Object;

#[derive(Default)]
pub struct TaskResult {
    /// As a write left it.
    pub object: Option<Arc<Object>>,
    pub reply: Option<Reply>,
    pub error: Option<HostError>,
    /// The child that a recreation had deleted before it failed.
    pub deleted: Option<Arc<Object>>,
    /// What a call or an action has had stored.
    pub stored: Option<Stored>,
    pub run: Option<Box<ActionRun>>,
}

impl From<HostError> for TaskResult {
    fn from(error: HostError) -> Self {
        Self { error: Some(error), ..Self::default() }
    }
}
