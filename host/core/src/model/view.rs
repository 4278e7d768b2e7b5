//! The boundary between a pass and the cluster: what it can look at, and the requests that it can ask for.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;

use crate::model::contract::{HostError, Level, ObjectRef, PatchFormat, Reply, Request};
use crate::model::kind::{Kind, Resource};
use crate::model::object::Object;
use crate::model::selector::Selector;

pub type Found = Result<Option<Arc<Object>>, HostError>;
pub type Objects = Result<Vec<Arc<Object>>, HostError>;

/// The cluster as one pass sees it. Each look is a dependency of the parent. Nothing here checks the grant.
#[async_trait]
pub trait View: Send + Sync {
    fn resource(&self, kind: &Kind) -> Result<Resource, HostError>;

    /// From the cache of a kind that the plugin reads, or has as a parent.
    fn get(&self, target: &ObjectRef) -> Found;

    /// Sorted by namespace, then name.
    fn find(&self, kind: &Kind, namespace: Option<&str>, selector: &Selector) -> Objects;

    /// The objects of an owned kind that carry this parent's label, or the mark of an earlier one of its name. Sorted.
    /// Under a grant that takes over field managers, also all others that have this parent as their controller.
    fn labelled(&self, kind: &Kind) -> Objects;

    /// An object of an owned kind that carries any parent's label.
    fn get_labelled(&self, target: &ObjectRef) -> Found;

    /// From the API server.
    async fn fetch(&self, target: &ObjectRef) -> Found;

    /// Asks the API server what a write would give.
    async fn dry_run(&self, target: &ObjectRef, patch: &ApiPatch) -> Result<Object, HostError>;

    async fn probe(&self, request: &Request, children: &[(Kind, Arc<Object>)]) -> Result<Reply, HostError>;

    /// Asks the API server whether an autoscaler names this workload. True where that cannot be told.
    async fn may_be_autoscaled(&self, _workload: &ObjectRef) -> bool {
        false
    }

    fn log(&self, level: Level, message: &str);

    /// True once the pass has seen something that no watch covers.
    fn must_poll(&self) -> bool {
        false
    }
}

/// One request about one object. Each carries a UID or a resource version as its fence.
#[derive(Clone)]
pub enum ApiRequest {
    Patch(ApiPatch),
    /// With its DeleteOptions.
    Delete(Value),
    /// With its DeleteOptions.
    Evict(Value),
    /// Fails if this body could not be created once the name is free. Changes nothing.
    CheckCreate(Value),
}

#[derive(Clone)]
pub struct ApiPatch {
    pub format: PatchFormat,
    pub body: Value,
    pub manager: String,
    pub subresource: Option<String>,
    pub force: bool,
}

impl ApiPatch {
    pub fn apply(body: Value, manager: String, force: bool) -> Self {
        Self { format: PatchFormat::Apply, body, manager, subresource: None, force }
    }

    pub fn merge(body: Value, manager: String) -> Self {
        Self { format: PatchFormat::Merge, body, manager, subresource: None, force: false }
    }
}
