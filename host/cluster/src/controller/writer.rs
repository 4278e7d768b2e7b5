//! The API server as the executor's writer. It keeps the caches up with each write.

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use homeostat_core::model::contract::{Event, HostError, ObjectRef, Reply, Request, reason};
use homeostat_core::model::hash::hash;
use homeostat_core::model::json::digest;
use homeostat_core::model::kind::Kind;
use homeostat_core::model::object::Object;
use homeostat_core::model::text::{cut, printable};
use homeostat_core::model::view::{ApiPatch, Found};
use homeostat_core::plugin::endpoint::Purpose;
use homeostat_core::reconcile::events::Notice;
use homeostat_core::reconcile::results::{Results, Stored};
use homeostat_core::reconcile::writer::{Applied, Outside, Writer};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio_util::task::task_tracker::TaskTrackerToken;

use super::cache_view::CacheView;
use super::events;
use super::plugin_log::indented;
use super::queue::{GONE, Stamp};
use super::result_store::ResultStore;
use super::workers::{WorkerPermit, stamp};
use crate::client::fence::Fence;
use crate::egress::Streams;

/// Between tries to store a result.
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// For one pass.
pub struct ApiWriter<'a> {
    view: &'a Arc<CacheView>,
    permit: &'a WorkerPermit,
    results: Option<&'a ResultStore>,
    written: Mutex<Vec<Stamp>>,
}

struct StepEgress {
    view: Arc<CacheView>,
    streams: Streams,
    _handover: Option<TaskTrackerToken>,
}

#[async_trait]
impl Outside for StepEgress {
    async fn send(
        &self,
        purpose: Purpose,
        request: &Request,
        children: &[(Kind, Arc<Object>)],
    ) -> Result<Reply, HostError> {
        self.view.send(request, children, purpose, &self.streams).await
    }
}

impl<'a> ApiWriter<'a> {
    pub fn new(view: &'a Arc<CacheView>, permit: &'a WorkerPermit, results: Option<&'a ResultStore>) -> Self {
        Self { view, permit, results, written: Mutex::default() }
    }

    /// The versions of objects that the pass itself made.
    pub fn into_written(self) -> Vec<Stamp> {
        self.written.into_inner()
    }

    fn learn(&self, target: &ObjectRef, object: Object) -> Arc<Object> {
        self.written.lock().push(stamp(&object));
        self.view.version.cluster.learn(&Kind::of(target), object)
    }
}

#[async_trait]
impl Writer for ApiWriter<'_> {
    async fn patch(&self, target: &ObjectRef, patch: &ApiPatch) -> Found {
        let reply = match self.view.version.api.patch(&self.view.address(target)?, &patch.into()).await {
            // Only an apply can create, so for any other patch this is the fence holding.
            Err(error) if error.is(reason::NOT_FOUND) && patch.body["metadata"]["resourceVersion"] != "1" => {
                return Err(match self.refresh(target).await? {
                    Some(_) => error,
                    None => HostError::new(reason::CONFLICT, "it is gone"),
                });
            }
            reply => reply?,
        };
        // The reply is no object of this kind, or the object may have gone with its last finalizer.
        if patch.subresource.as_deref().is_some_and(|name| name != "status")
            || (reply.is_deleting() && reply.finalizers().is_empty())
        {
            let object = self.refresh(target).await?;
            self.written.lock().push(object.as_deref().map_or((hash(reply.uid()), GONE), stamp));
            return Ok(object);
        }
        if patch.body["metadata"]["resourceVersion"] == reply.resource_version() {
            // It changed nothing, so there is nothing new for a pass to see.
            return Ok(Some(Arc::new(reply)));
        }
        Ok(Some(self.learn(target, reply)))
    }

    async fn delete(&self, target: &ObjectRef, uid: &str, options: &Value) -> Found {
        match self.view.version.api.start_deleting(&self.view.address(target)?, options).await {
            Ok(Some(terminating)) => Ok(Some(self.learn(target, terminating))),
            Err(error) if !error.is(reason::NOT_FOUND) => Err(error),
            _ => {
                self.written.lock().push((hash(uid), GONE));
                self.view.version.cluster.learn_gone(target, uid);
                Ok(None)
            }
        }
    }

    async fn evict(&self, target: &ObjectRef, options: &Value) -> Found {
        let eviction = json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": target.name}, "deleteOptions": options});
        match self.view.version.api.evict(&self.view.address(target)?, &eviction).await {
            Err(error) if !error.is(reason::NOT_FOUND) => Err(error),
            _ => self.refresh(target).await,
        }
    }

    async fn check_create(&self, target: &ObjectRef, body: &Value) -> Result<(), HostError> {
        let resource = self.view.version.resource(&Kind::of(target))?;
        self.view.version.api.dry_run_create(&resource, target.namespace.as_deref(), body).await
    }

    async fn refresh(&self, target: &ObjectRef) -> Found {
        self.view.refresh(target).await
    }

    fn outside(&self, has_result: bool) -> Result<Option<Arc<dyn Outside>>, HostError> {
        let fence = self.view.version.api.transport.fence.as_ref().filter(|_| has_result);
        let _handover = fence.map(Fence::expect_result).transpose()?;
        Ok(Some(Arc::new(StepEgress { view: self.view.clone(), streams: Streams::default(), _handover })))
    }

    async fn load(&self, results: &mut Results) -> Result<(), HostError> {
        if let Some(store) = self.results {
            *results = store.load(&self.view.version, &self.permit.id, self.view.owner.parent.uid()).await?;
        }
        Ok(())
    }

    async fn store(&self, stored: &Stored) -> Result<(), HostError> {
        let none = || HostError::new(reason::INVALID, "the manifest has no actions or calls");
        self.results.ok_or_else(none)?.store(&self.permit.id, self.view.owner.parent.uid(), stored).await
    }

    async fn store_without_fail(&self, stored: &Stored) {
        let (owner, mut pause) = (&self.view.owner, FIRST_PAUSE);
        while let Err(error) = self.store(stored).await {
            if pause == FIRST_PAUSE {
                self.permit.release_worker();
                let label = printable(&cut(&stored.slot.label, 100));
                let message =
                    format!("the result {label} cannot be stored, and no pass runs until it is: {error}");
                tracing::warn!(plugin = owner.plugin, parent = %owner.parent_ref(), "{}", indented(&message));
                let event =
                    Event { warning: true, reason: "ResultNotStored".into(), message: cut(&message, 1024) };
                self.emit(Notice {
                    key: digest(&json!([owner.parent.uid(), event.message])),
                    event,
                    count: 1,
                })
                .await;
            }
            tokio::time::sleep(pause).await;
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    async fn emit(&self, notice: Notice) {
        events::send(&notice, &self.view.version.api, &self.view.owner).await;
    }

    fn note(&self, applied: Applied) {
        let what = match applied {
            Applied::Write { write, .. } => write.to_string(),
            Applied::Call(request) => format!("call {request}"),
            Applied::Act(act) => format!("run {act}"),
            Applied::Event(_) | Applied::Parent { .. } => return,
        };
        let owner = &self.view.owner;
        tracing::info!(plugin = owner.plugin, parent = %owner.parent_ref(), "{}", indented(&what));
    }

    fn is_triggered_beyond(&self, uids: &[&str]) -> bool {
        self.permit.is_triggered_beyond(&uids.iter().map(|uid| hash(*uid)).collect())
    }

    fn now(&self) -> Instant {
        Instant::now()
    }

    fn prune_delay(&self) -> Duration {
        self.view.version.cluster.options().prune_delay
    }

    fn is_simulated(&self) -> bool {
        false
    }
}
