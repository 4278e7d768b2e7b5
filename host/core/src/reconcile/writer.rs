//! The boundary between the executor and what it writes to: the API server, or the in-memory cluster.

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use serde_json::Value;

use super::act::Act;
use super::events::Notice;
use super::results::{Results, Stored};
use super::task::Write;
use crate::model::contract::{Event, HostError, ObjectRef, Reply, Request};
use crate::model::kind::Kind;
use crate::model::object::Object;
use crate::model::view::{ApiPatch, Found};
use crate::plugin::endpoint::Purpose;

/// Sends one pass's requests, and decides nothing. A write returns what it leaves of the object, and the pass's view
/// shows that from then on.
#[async_trait]
pub trait Writer: Send + Sync {
    async fn patch(&self, target: &ObjectRef, patch: &ApiPatch) -> Found;

    /// Deleting what is gone succeeds.
    async fn delete(&self, target: &ObjectRef, uid: &str, options: &Value) -> Found;

    /// Evicting what is gone succeeds.
    async fn evict(&self, target: &ObjectRef, options: &Value) -> Found;

    /// Asks whether `body` could be created, and changes nothing.
    async fn check_create(&self, target: &ObjectRef, body: &Value) -> Result<(), HostError>;

    /// Reads past any cache, and brings the pass's view up to that.
    async fn refresh(&self, target: &ObjectRef) -> Found;

    /// None where calls and actions are only listed, as `homeostat plan` does. A host that is stopping starts no step
    /// that `has_result`, and waits until each such step under way has dropped its [`Outside`].
    fn outside(&self, has_result: bool) -> Result<Option<Arc<dyn Outside>>, HostError>;

    /// Brings a parent's copy of its results up to what is stored.
    async fn load(&self, results: &mut Results) -> Result<(), HostError>;

    /// One that is empty is deleted.
    async fn store(&self, stored: &Stored) -> Result<(), HostError>;

    /// The same for a result that exists nowhere else, so it tries until it succeeds.
    async fn store_without_fail(&self, stored: &Stored);

    /// An Event that cannot be written fails nothing.
    async fn emit(&self, notice: Notice);

    /// Is told of each thing that the pass has done, for a log or a report.
    fn note(&self, applied: Applied);

    /// True where anything but the objects with these UIDs woke the parent, before this pass or during it.
    fn is_triggered_beyond(&self, uids: &[&str]) -> bool;

    fn now(&self) -> Instant;

    /// For how long pruning waits after an object that the pass reads has gone.
    fn prune_delay(&self) -> Duration;

    /// In a simulation no time passes and writes are free. So steps run in their order, repeated ones are not slowed,
    /// and every pass's own status is written.
    fn is_simulated(&self) -> bool;
}

/// Sends the requests of one call or action. Its connections close when it is dropped.
#[async_trait]
pub trait Outside: Send + Sync {
    async fn send(
        &self,
        purpose: Purpose,
        request: &Request,
        children: &[(Kind, Arc<Object>)],
    ) -> Result<Reply, HostError>;
}

/// Something that succeeded.
pub enum Applied<'a> {
    Write {
        write: &'a Write,
        after: Option<&'a Object>,
    },
    Call(&'a Request),
    Act(&'a Act),
    /// One of the plugin's.
    Event(&'a Event),
    Parent {
        edit: ParentEdit,
        before: &'a Object,
        after: Option<&'a Object>,
    },
}

/// The host's own writes to a parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParentEdit {
    AddFinalizer,
    RemoveFinalizer,
    /// The status fields of a replaced operator become this controller's.
    InheritStatus,
    Status,
}
