//! What lies below a test's objects: no others, the test's answers to probes, and perhaps a recording.

use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;

use super::client::NativePlugin;
use super::recorded::{Recorded, not_recorded};
use crate::model::contract::{HostError, Level, ObjectRef, Reply, Request, reason};
use crate::model::kind::{Kind, Resource};
use crate::model::object::Object;
use crate::model::selector::Selector;
use crate::model::view::{ApiPatch, Found, Objects, View};
use crate::plugin::endpoint::Purpose;
use crate::reconcile::writer::Outside;
use crate::recording::NOT_RECORDED;

pub(super) struct Surroundings {
    pub plugin: NativePlugin,
    pub recorded: Mutex<Option<Recorded>>,
}

fn unanswered() -> HostError {
    HostError::new(reason::UNAVAILABLE, "the test has set no answer")
}

impl Surroundings {
    /// Where there is a recording, it must know the answer.
    fn check(&self, check: impl FnOnce(&Recorded) -> Result<(), HostError>) -> Result<(), HostError> {
        let checked = self.recorded.lock().as_ref().map_or(Ok(()), check);
        if let Some(error) = checked.as_ref().err().filter(|error| error.is(NOT_RECORDED)) {
            self.plugin.notes.lock().unrecorded.get_or_insert(error.clone());
        }
        checked
    }
}

#[async_trait]
impl Outside for Surroundings {
    async fn send(
        &self,
        purpose: Purpose,
        request: &Request,
        children: &[(Kind, Arc<Object>)],
    ) -> Result<Reply, HostError> {
        match purpose {
            Purpose::Call => self.plugin.answer_call(request)?.ok_or_else(unanswered),
            Purpose::Probe | Purpose::Action => self.probe(request, children).await,
        }
    }
}

#[async_trait]
impl View for Surroundings {
    fn resource(&self, kind: &Kind) -> Result<Resource, HostError> {
        Err(HostError::new(reason::DENIED, format!("the plugin's manifest does not name {kind}")))
    }

    fn get(&self, target: &ObjectRef) -> Found {
        self.check(|recorded| recorded.check_get(target))?;
        Ok(None)
    }

    fn find(&self, kind: &Kind, namespace: Option<&str>, labels: &Selector) -> Objects {
        self.check(|recorded| recorded.check_find(kind, namespace, labels))?;
        Ok(Vec::new())
    }

    fn labelled(&self, _: &Kind) -> Objects {
        Ok(Vec::new())
    }

    fn get_labelled(&self, _: &ObjectRef) -> Found {
        Ok(None)
    }

    async fn fetch(&self, _: &ObjectRef) -> Found {
        Ok(None)
    }

    async fn dry_run(&self, target: &ObjectRef, _: &ApiPatch) -> Result<Object, HostError> {
        Err(HostError::new(reason::NOT_FOUND, format!("there is no {target}")))
    }

    async fn probe(&self, request: &Request, _: &[(Kind, Arc<Object>)]) -> Result<Reply, HostError> {
        let recorded = self.recorded.lock().as_mut().and_then(|recorded| recorded.probe(request));
        if let Some(answer) = recorded {
            return answer;
        }
        if let Some(reply) = self.plugin.answer_probe()? {
            return Ok(reply);
        }
        self.check(|_| Err(not_recorded(&format!("send this probe ({request}). Set an answer for it"))))?;
        Err(unanswered())
    }

    /// The client keeps the plugin's log itself.
    fn log(&self, _: Level, _: &str) {}
}
