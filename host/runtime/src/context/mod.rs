//! What every part of a running host shares.

pub mod meter;
pub mod received_events;
pub mod status_registry;

use std::sync::Arc;

use homeostat_cluster::Cluster;
use homeostat_cluster::lease::Liveness;
use homeostat_cluster::webhooks::Webhooks;
use homeostat_sandbox::Sandbox;
use status_registry::StatusRegistry;
use tokio_util::sync::CancellationToken;

use crate::delivery::signature::TrustedKeys;
use crate::log_buffer::LogBuffer;
use crate::plugin_object::Replica;
use crate::sink::Sink;

#[derive(Clone)]
pub struct HostContext {
    pub cluster: Cluster,
    pub sandbox: Sandbox,
    pub trusted_keys: TrustedKeys,
    pub webhooks: Webhooks,
    pub sink: Option<Sink>,
    pub logs: Option<LogBuffer>,
    pub statuses: StatusRegistry,
    pub liveness: Liveness,
    pub replica: Arc<Replica>,
    pub omits_directory: bool,
    pub stopping: CancellationToken,
}
