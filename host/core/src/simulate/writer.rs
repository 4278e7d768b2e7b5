//! The in-memory cluster as the executor's writer. It keeps a journal of what a pass did.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::Value;

use super::overlay::OverlayView;
use crate::model::contract::{Event, HostError, ObjectRef, Request};
use crate::model::object::Object;
use crate::model::view::{ApiPatch, ApiRequest, Found, View};
use crate::reconcile::action::Act;
use crate::reconcile::events::Notice;
use crate::reconcile::results::{Results, Stored};
use crate::reconcile::task::Effect;
use crate::reconcile::writer::{Applied, Outside, ParentEdit, Writer};

/// For one pass.
pub struct OverlayWriter {
    view: Arc<OverlayView>,
    /// None where calls and actions are only listed.
    outside: Option<Arc<dyn Outside>>,
    now: Instant,
    /// The objects of the write that is under way, as it found them.
    found: Mutex<HashMap<ObjectRef, Option<Arc<Object>>>>,
    journal: Mutex<Vec<Entry>>,
}

/// One thing that a pass did.
pub enum Entry {
    Write {
        kind: StepKind,
        target: ObjectRef,
        body: Option<Value>,
        before: Option<Value>,
        after: Option<Value>,
    },
    Parent {
        kind: StepKind,
        before: Value,
        after: Value,
    },
    Call(Request),
    Act(Act),
    Event(Event),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum StepKind {
    Create,
    Update,
    Recreate,
    Patch,
    Delete,
    Evict,
    Retain,
    Release,
    Mark,
    AddFinalizer,
    RemoveFinalizer,
    Status,
    Call,
    Act,
    Event,
}

impl From<Effect> for StepKind {
    fn from(effect: Effect) -> Self {
        match effect {
            Effect::Create => Self::Create,
            Effect::Update => Self::Update,
            Effect::Recreate => Self::Recreate,
            Effect::Mark => Self::Mark,
            Effect::Retain => Self::Retain,
            Effect::Release => Self::Release,
            Effect::Delete => Self::Delete,
            Effect::Evict => Self::Evict,
            Effect::Patch => Self::Patch,
        }
    }
}

impl From<ParentEdit> for StepKind {
    fn from(edit: ParentEdit) -> Self {
        match edit {
            ParentEdit::AddFinalizer => Self::AddFinalizer,
            ParentEdit::RemoveFinalizer => Self::RemoveFinalizer,
            ParentEdit::InheritStatus => Self::Mark,
            ParentEdit::Status => Self::Status,
        }
    }
}

impl OverlayWriter {
    pub fn new(view: Arc<OverlayView>, outside: Option<Arc<dyn Outside>>, now: Instant) -> Self {
        Self { view, outside, now, found: Mutex::default(), journal: Mutex::default() }
    }

    pub fn into_journal(self) -> Vec<Entry> {
        self.journal.into_inner()
    }
}

#[async_trait]
impl Writer for OverlayWriter {
    async fn patch(&self, target: &ObjectRef, patch: &ApiPatch) -> Found {
        let before = self.view.fetch(target).await?;
        let after = self.view.dry_run(target, patch).await?.value();
        self.found.lock().entry(target.clone()).or_insert(before.clone());
        match before {
            // As on a server, a write that changes nothing makes no new version.
            Some(before) if before.value() == after => Ok(Some(before)),
            _ => self.view.store.put(target, after),
        }
    }

    async fn delete(&self, target: &ObjectRef, _: &str, _: &Value) -> Found {
        let object = self.view.fetch(target).await?;
        self.view.store.delete(target, object.as_deref())
    }

    async fn evict(&self, target: &ObjectRef, options: &Value) -> Found {
        self.delete(target, "", options).await
    }

    async fn check_create(&self, _: &ObjectRef, _: &Value) -> Result<(), HostError> {
        Ok(())
    }

    async fn refresh(&self, target: &ObjectRef) -> Found {
        self.view.fetch(target).await
    }

    fn outside(&self, _: bool) -> Result<Option<Arc<dyn Outside>>, HostError> {
        Ok(self.outside.clone())
    }

    /// The parent's memory is the only store here.
    async fn load(&self, _: &mut Results) -> Result<(), HostError> {
        Ok(())
    }

    async fn store(&self, _: &Stored) -> Result<(), HostError> {
        Ok(())
    }

    async fn store_without_fail(&self, _: &Stored) {}

    async fn emit(&self, _: Notice) {}

    fn note(&self, applied: Applied) {
        let mut found = std::mem::take(&mut *self.found.lock());
        self.journal.lock().push(match applied {
            Applied::Write { write, after } => Entry::Write {
                kind: write.effect.into(),
                target: write.target.clone(),
                body: match write.requests.last() {
                    Some(ApiRequest::Patch(patch)) => Some(patch.body.clone()),
                    _ => None,
                },
                before: found.remove(&write.target).flatten().map(|before| before.value()),
                after: after.map(Object::value),
            },
            Applied::Parent { edit, before, after } => Entry::Parent {
                kind: edit.into(),
                before: before.value(),
                after: after.map(Object::value).unwrap_or_default(),
            },
            Applied::Call(request) => Entry::Call(request.clone()),
            Applied::Act(act) => Entry::Act(act.clone()),
            Applied::Event(event) => Entry::Event(event.clone()),
        });
    }

    fn is_triggered_beyond(&self, _: &[&str]) -> bool {
        false
    }

    fn now(&self) -> Instant {
        self.now
    }

    fn prune_delay(&self) -> Duration {
        Duration::ZERO
    }

    fn is_simulated(&self) -> bool {
        true
    }
}
