//! `homeostat run`: the host.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use crate::flags::values;
use anyhow::anyhow;
use homeostat_cluster::lease::LeaderElectionConfig;
use homeostat_cluster::webhooks::Reach;
use homeostat_cluster::{EgressPolicy, Options};
use homeostat_devtools::cli::compilation::Compilation;
use homeostat_devtools::cli::duration;
use homeostat_devtools::cli::output::Format;
use homeostat_runtime::log_buffer::LogBuffer;
use homeostat_runtime::{Config, HistoryConfig, HostBuilder, WebhookConfig, capacity};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::flags::connection::Connection;
use crate::flags::events::EventFlags;
use crate::flags::keys::KeyFlags;

/// Run the host: load plugins, reconcile their objects, and reload them as they change
#[derive(clap::Args)]
pub struct Args {
    /// A folder of NAME.wasm and NAME.yaml files. Labelled ConfigMaps are read with or without it
    #[arg(long, value_name = "DIR")]
    plugins: Option<PathBuf>,
    /// Leave that folder out of status messages, as `dev` wants
    #[arg(long, hide = true)]
    omit_directory: bool,
    #[command(flatten)]
    keys: KeyFlags,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    reach: crate::flags::connection::OnlyNamespaces,
    /// Try a version only once the host has all the rights that `homeostat rbac` prints for it
    #[arg(long)]
    await_roles: bool,
    /// The cluster's Pods are only simulated, as under `dev`: send nothing to them or to Services
    #[arg(long)]
    simulated_pods: bool,
    /// Where to serve /healthz, /readyz and /metrics
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080", value_parser = values::listen_address)]
    listen: SocketAddr,
    #[command(flatten)]
    history: HistoryFlags,
    #[command(flatten)]
    webhooks: WebhookFlags,
    #[command(flatten)]
    compilation: Compilation,
    /// The memory that the host, its compilers and its plugins may use, such as 1Gi [default: the container's limit]
    #[arg(long, value_name = "SIZE", env = "HOMEOSTAT_MEMORY_LIMIT", value_parser = values::memory)]
    memory_limit: Option<usize>,
    /// How long the API server may take to answer a request [default: 30s]
    #[arg(long, value_name = "TIME", value_parser = duration::parse)]
    request_timeout: Option<Duration>,
    /// How long a watch may stay open before it is renewed, which is how a silent one is noticed [default: 1m]
    #[arg(long, value_name = "TIME", value_parser = duration::parse)]
    watch_timeout: Option<Duration>,
    /// The Pod that this replica runs in
    #[arg(long, value_name = "NAME", env = "POD_NAME")]
    pod_name: Option<String>,
    /// How long other replicas wait for one that has stopped renewing [default: 15s]
    #[arg(long, value_name = "TIME", value_parser = duration::parse)]
    lease_duration: Option<Duration>,
    /// How long after its last renewal a replica may start a write [default: 2/3 of the duration]
    #[arg(long, value_name = "TIME", value_parser = duration::parse)]
    lease_renew_deadline: Option<Duration>,
    /// The time between renewals [default: 1/5 of the renew deadline]
    #[arg(long, value_name = "TIME", value_parser = duration::parse)]
    lease_retry_period: Option<Duration>,
    /// How to write the log
    #[arg(long, value_enum, value_name = "FORMAT", env = "HOMEOSTAT_LOG_FORMAT", default_value = "text")]
    pub log_format: Format,
    #[command(flatten)]
    events: Box<EventFlags>,
    /// The log is started with this as one of its layers.
    #[arg(skip)]
    pub logs: LogBuffer,
}

#[derive(clap::Args)]
#[group(skip)]
struct HistoryFlags {
    /// The port on 127.0.0.1 where `explain`, `record` and `logs` ask [default: any free one]
    #[arg(long, value_name = "PORT")]
    history_port: Option<u16>,
    /// Let `record --with-secrets` have the values of Secrets. So can anyone who may run `explain`
    #[arg(long)]
    record_secrets: bool,
}

#[derive(clap::Args)]
#[group(skip)]
struct WebhookFlags {
    /// Serve webhooks behind this Service, which is in the host's namespace and has port 443
    #[arg(long, value_name = "NAME", group = "webhook_reach", value_parser = values::webhook_service)]
    webhook_service: Option<Reach>,
    /// Serve webhooks at this https://HOST:PORT, as the API server sees it. Port 0 is the one listened on
    #[arg(long, value_name = "URL", group = "webhook_reach", env = "HOMEOSTAT_WEBHOOK_URL", value_parser = values::webhook_url)]
    webhook_url: Option<Reach>,
    /// Where to listen for webhook requests [default: a loopback URL's own address, or :9443]
    #[arg(long, value_name = "ADDR", requires = "webhook_reach", env = "HOMEOSTAT_WEBHOOK_LISTEN", value_parser = values::listen_address)]
    webhook_listen: Option<SocketAddr>,
}

impl Args {
    fn lease(&self) -> LeaderElectionConfig {
        let duration = self.lease_duration.unwrap_or(LeaderElectionConfig::default().duration);
        let renew_deadline = self.lease_renew_deadline.unwrap_or(duration * 2 / 3);
        LeaderElectionConfig {
            duration,
            renew_deadline,
            retry_period: self.lease_retry_period.unwrap_or(renew_deadline / 5),
        }
    }

    fn into_builder(self) -> anyhow::Result<HostBuilder> {
        let only_namespaces = self.reach.only_namespaces(&self.connection.namespace)?;
        let mut options = Options { only_namespaces, awaits_roles: self.await_roles, ..Options::default() };
        if self.simulated_pods {
            options.egress = EgressPolicy::ExternalOnly;
        }
        options.request_timeout = self.request_timeout.unwrap_or(options.request_timeout);
        options.watch_timeout = self.watch_timeout.unwrap_or(options.watch_timeout);
        let webhooks = self.webhooks.webhook_service.as_ref().or(self.webhooks.webhook_url.as_ref()).cloned();
        Ok(HostBuilder::from(Config {
            cluster: self.connection.options(options),
            sandbox: self.compilation.options()?,
            lease: self.lease(),
            memory_limit: self.memory_limit,
            plugins_dir: self.plugins,
            trusted_keys: self.keys.read()?,
            omits_directory: self.omit_directory,
            listen: Some(self.listen),
            history: Some(HistoryConfig {
                port: self.history.history_port.unwrap_or(0),
                record_secrets: self.history.record_secrets,
            }),
            webhooks: webhooks.map(|reach| WebhookConfig { reach, listen: self.webhooks.webhook_listen }),
            logs: Some(self.logs),
            receiver: self.events.receiver(),
            sink: self.events.sink(),
            pod_name: self.pod_name.filter(|name| !name.is_empty()),
        }))
    }
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    if let Err(why) = args.lease().check() {
        eprintln!("error: {why}; change --lease-duration, --lease-renew-deadline or --lease-retry-period");
        return Ok(ExitCode::from(2));
    }
    let log_format = args.log_format;
    match run_until_signalled(args).await {
        Err(error) if log_format == Format::Json => {
            tracing::error!("{error:#}");
            Ok(ExitCode::FAILURE)
        }
        outcome => outcome.map(|()| ExitCode::SUCCESS),
    }
}

async fn run_until_signalled(args: Args) -> anyhow::Result<()> {
    capacity::raise_open_files();
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let mut signalled = async || tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} };
    let shutdown = CancellationToken::new();
    let signalled_twice = async {
        signalled().await;
        shutdown.cancel();
        signalled().await;
        anyhow!("stopped by a second signal; the next start repeats the passes that were cut short")
    };
    let host = args.into_builder()?;
    tokio::select! {
        outcome = host.run(shutdown.cancelled()) => Ok(outcome?),
        error = signalled_twice => Err(error),
    }
}
