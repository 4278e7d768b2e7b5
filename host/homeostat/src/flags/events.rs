//! The flags of `run` for CloudEvents, in and out.

use std::net::{IpAddr, SocketAddr};

use homeostat_runtime::{ReceiverConfig, SinkConfig};
use url::Url;

use super::values;

const HEADING: &str = "Events";

#[derive(clap::Args)]
#[group(skip)]
pub struct EventFlags {
    /// Take CloudEvents there, which wake the parents that they name
    #[arg(long, value_name = "ADDR", help_heading = HEADING)]
    #[arg(requires = "events_secret", value_parser = values::listen_address)]
    events_listen: Option<SocketAddr>,
    /// The Secret in the host's namespace that has each plugin's token under the plugin's name
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    #[arg(requires = "events_listen", value_parser = values::subdomain)]
    events_secret: Option<String>,
    /// Where other replicas pass events on to this one [default: that of --events-listen, if it has one]
    #[arg(long, value_name = "IP", help_heading = HEADING, requires = "events_listen")]
    pod_ip: Option<IpAddr>,
    /// Send changes of readiness and of rollouts to this URL, as CloudEvents
    #[arg(long, value_name = "URL", help_heading = HEADING, value_parser = values::sink_url)]
    events_sink: Option<Url>,
    /// The Secret in the host's namespace whose key `token` is the sink's bearer token
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    #[arg(requires = "events_sink", value_parser = values::subdomain)]
    events_sink_secret: Option<String>,
}

impl EventFlags {
    pub fn receiver(&self) -> Option<ReceiverConfig> {
        Some(ReceiverConfig {
            listen: self.events_listen?,
            secret: self.events_secret.clone()?,
            pod_ip: self.pod_ip,
        })
    }

    pub fn sink(&self) -> Option<SinkConfig> {
        Some(SinkConfig { url: self.events_sink.clone()?, secret: self.events_sink_secret.clone() })
    }
}
