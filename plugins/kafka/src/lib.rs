//! Apache Kafka in KRaft mode, with safe rolling restarts, and its topics.

mod actions;
mod admin;
mod cluster;
#[cfg(test)]
mod fake;
mod topic;

use homeostat_sdk::{Endpoint, PodUser, prelude::*};

homeostat_sdk::export!(plugin);

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Config {
    /// The image without its tag, for a mirror.
    repository: Option<String>,
    /// The range of cluster IPs, for a host that cannot look up Services by name.
    service_network: Option<String>,
}

fn plugin(config: Config) -> Result<Plugin> {
    // A topic owns no Pod, so it goes through its cluster's Service.
    let services = config.service_network.as_deref().unwrap_or("*.svc");
    let brokers = Endpoint::tcp("own/pods").to(services).port(admin::PORT);
    let repository = config.repository.unwrap_or_else(|| "docker.io/apache/kafka".to_owned());
    Ok(Plugin::new("kafka", env!("CARGO_PKG_VERSION"))
        .crd(cluster::api::crd())
        .crd(topic::api::crd())
        .controller(cluster::controller(repository, config.service_network.is_some()))
        .controller(topic::controller())
        .action::<actions::CreateTopic>()
        .action::<actions::AddPartitions>()
        .action::<actions::ConfigureTopic>()
        .action::<actions::DeleteTopic>()
        .action::<actions::UnregisterBroker>()
        .reads_with(PodUser::reads())
        .probes(brokers.clone())
        .calls(brokers))
}
