//! A host with nothing between it and the API server.

use crate::support::*;

/// A host that has not started. Its proxy, which would keep every request, sees none.
pub fn stopped_host(world: &World, plugins: impl IntoIterator<Item = Plugin>) -> Host {
    let mut host = world.stopped_host(plugins);
    host.kubeconfig = world.kubeconfig.clone();
    host
}

/// Whether the host's condition has this status for the parent's latest spec. The plugin's one controller has its name.
pub fn is_reconciled(parent: &Value, plugin: &str, status: &str) -> bool {
    let condition = condition(parent, &reconciled(plugin, plugin));
    condition["status"] == status && condition["observedGeneration"] == parent["metadata"]["generation"]
}
