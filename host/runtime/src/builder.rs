//! A host's settings, and its life from the start to the shutdown. `homeostat run` and embedding share this.

use std::fmt;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use futures::future::OptionFuture;
use homeostat_cluster::lease::{Identity, LeaderElectionConfig, Liveness};
use homeostat_cluster::webhooks::Reach;
use homeostat_cluster::{Cluster, OpenFiles, Options};
use homeostat_core::budget::{MIB, MemoryBudget};
use homeostat_core::model::names;
use homeostat_core::plugin::manifest::check_plugin_name;
use homeostat_sandbox::Sandbox;
use tokio_util::sync::CancellationToken;

use crate::context::HostContext;
use crate::context::status_registry::StatusRegistry;
use crate::delivery::PluginFiles;
use crate::delivery::signature::TrustedKeys;
use crate::log_buffer::LogBuffer;
use crate::plugin_object::Replica;
use crate::server::events::ReceiverConfig;
use crate::server::history::HistoryConfig;
use crate::server::webhooks::WebhookConfig;
use crate::server::{health, webhooks};
use crate::sink::{Sink, SinkConfig};
use crate::sources::{Offer, Offers, directory};
use crate::{capacity, supervisor};

/// Under the 30 seconds that Kubernetes gives a Pod by default.
const STOP_TIME: Duration = Duration::from_secs(28);

const LABEL_RULE: &str = "use at most 63 lower-case letters, digits and dashes";

/// Why a host could not start, or could not go on.
#[derive(Debug)]
pub struct Error(anyhow::Error);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source()
    }
}

/// Sets up a host and runs it on the caller's Tokio runtime.
///
/// What is not set is as for `homeostat run`, except that plugins are compiled in this process, nothing is
/// cached on disk, and no port is opened.
#[derive(Default)]
#[must_use = "nothing runs until `run` is awaited"]
pub struct HostBuilder {
    config: Config,
    built_in: Offers,
    /// In PEM. They are read when the host starts, which is where an error can be given.
    trusted_keys: Vec<String>,
}

/// All of a host's settings, of which [`HostBuilder`] has methods for some.
#[derive(Default)]
pub struct Config {
    pub cluster: Options,
    pub sandbox: homeostat_sandbox::Options,
    pub plugins_dir: Option<PathBuf>,
    pub trusted_keys: TrustedKeys,
    /// Statuses do not mention the plugin directory. Under `dev` it is a temporary one that the author never sees.
    pub omits_directory: bool,
    pub listen: Option<SocketAddr>,
    pub history: Option<HistoryConfig>,
    /// A layer of the process's log, which the history port serves.
    pub logs: Option<LogBuffer>,
    pub webhooks: Option<WebhookConfig>,
    pub receiver: Option<ReceiverConfig>,
    pub sink: Option<SinkConfig>,
    pub pod_name: Option<String>,
    pub lease: LeaderElectionConfig,
    /// In bytes. Without it, the container's limit.
    pub memory_limit: Option<usize>,
}

impl Config {
    /// Gives the cluster and the sandbox one budget, and the cluster its open files.
    fn share_capacity(&mut self, bytes: Option<usize>, files: Option<usize>) -> MemoryBudget {
        let memory = bytes.map(MemoryBudget::new).unwrap_or_default();
        (self.cluster.memory, self.sandbox.memory) = (memory.clone(), memory.clone());
        self.cluster.open_files = files.map(OpenFiles::new).unwrap_or_default();
        memory
    }
}

impl From<Config> for HostBuilder {
    fn from(config: Config) -> Self {
        Self { config, ..Self::default() }
    }
}

impl HostBuilder {
    pub fn new() -> Self {
        Self::default()
    }

    /// Without it, `KUBECONFIG`, `~/.kube/config` and the Pod's service account are tried.
    pub fn kubeconfig(mut self, file: impl Into<PathBuf>) -> Self {
        self.config.cluster.kubeconfig = Some(file.into());
        self
    }

    /// Where the host keeps its Plugin objects and Leases. Hosts with one namespace are replicas of each other.
    pub fn namespace(mut self, namespace: impl Into<String>) -> Self {
        self.config.cluster.namespace = namespace.into();
        self
    }

    /// Offers a plugin from memory: what `NAME.wasm` and `NAME.yaml` would hold. The settings may be empty.
    pub fn plugin(self, name: &str, component: impl Into<Vec<u8>>, settings: &str) -> Self {
        self.offer(name, component.into(), settings, None)
    }

    /// As [`Self::plugin`], with what `NAME.wasm.sigstore.json` would hold.
    pub fn signed_plugin(
        self,
        name: &str,
        component: impl Into<Vec<u8>>,
        settings: &str,
        signature: &str,
    ) -> Self {
        self.offer(name, component.into(), settings, Some(signature))
    }

    fn offer(mut self, name: &str, component: Vec<u8>, settings: &str, signature: Option<&str>) -> Self {
        let file = |text: &str| text.to_owned().into();
        let files = PluginFiles {
            code: Some(component.into()),
            settings: Some(file(settings)),
            signature: signature.map(file),
        };
        self.built_in
            .insert(name.into(), vec![Offer { source: "program".into(), files: Ok(files), push: None }]);
        self
    }

    /// Adds cosign's public keys, in PEM. The host then runs only plugins that one of them has signed, from any source.
    pub fn trusted_key(mut self, pem: impl Into<String>) -> Self {
        self.trusted_keys.push(pem.into());
        self
    }

    /// A folder of `NAME.wasm` and `NAME.yaml` files, which is watched. Labelled ConfigMaps are read in any case.
    pub fn plugins_dir(mut self, dir: impl Into<PathBuf>) -> Self {
        self.config.plugins_dir = Some(dir.into());
        self
    }

    /// Keeps compiled code between runs, and lets a standby compile ahead.
    pub fn cache_dir(mut self, dir: impl Into<PathBuf>) -> Self {
        self.config.sandbox.cache_dir = Some(dir.into());
        self
    }

    /// The memory that the host and its plugins may use. Without it, all that the container has.
    pub fn memory_limit(mut self, bytes: usize) -> Self {
        self.config.memory_limit = Some(bytes);
        self
    }

    /// Serves `/healthz`, `/readyz` and `/metrics` there.
    pub fn listen(mut self, address: SocketAddr) -> Self {
        self.config.listen = Some(address);
        self
    }

    /// Answers `homeostat explain` and `record` on this port of 127.0.0.1. With 0 it takes any free one.
    pub fn history_port(mut self, port: u16) -> Self {
        self.config.history = Some(HistoryConfig { port, record_secrets: false });
        self
    }

    /// Serves webhooks at `listen`, which the API server reaches through this Service in the host's namespace.
    pub fn webhook_service(mut self, name: impl Into<String>, listen: SocketAddr) -> Self {
        self.config.webhooks =
            Some(WebhookConfig { reach: Reach::Service(name.into()), listen: Some(listen) });
        self
    }

    /// The Pod that this process runs in, as Leases and Plugin objects are to name it.
    pub fn pod_name(mut self, name: impl Into<String>) -> Self {
        self.config.pod_name = Some(name.into());
        self
    }

    /// Runs until `shutdown` is ready, and then hands its plugins over. Dropping the future stops it at once.
    ///
    /// An error means that it could not start, or has a bug. It waits for an API server that is away, and what is wrong with a
    /// plugin goes to its Plugin object and the log.
    pub async fn run(self, shutdown: impl Future<Output = ()>) -> Result<(), Error> {
        self.run_until(shutdown).await.map_err(Error)
    }

    async fn run_until(mut self, shutdown: impl Future<Output = ()>) -> anyhow::Result<()> {
        self.check()?;
        let keys = self.trusted_keys.iter().map(|pem| TrustedKeys::parse(pem.as_bytes()));
        let keys = keys.chain([Ok(self.config.trusted_keys.clone())]);
        let trusted_keys = keys.collect::<Result<TrustedKeys, _>>().context("cannot use a trusted key")?;
        let (bytes, files) =
            (self.config.memory_limit.or_else(capacity::memory_limit), capacity::open_files());
        let memory = self.config.share_capacity(bytes, files);
        let directory = match &self.config.plugins_dir {
            Some(path) => Some(directory::watch(path, memory).await?),
            None => None,
        };
        let identity = Identity::new(&self.config.pod_name.clone().unwrap_or_else(machine_name));
        let cluster = Cluster::connect(self.config.cluster).await?;
        tracing::info!(memory_mib = bytes.map(|bytes| bytes / MIB), open_files = files, "the host's limits");
        if !trusted_keys.is_empty() {
            tracing::info!(keys = trusted_keys.len(), "only plugins that a trusted key has signed will run");
        }
        let history = match self.config.history {
            Some(options) => Some(options.bind().await?),
            None => None,
        };
        let events = match self.config.receiver {
            Some(config) => Some(config.bind().await?),
            None => None,
        };
        let sink = self.config.sink.map(|config| Sink::new(&cluster, config));
        let host = HostContext {
            sink: sink.transpose().context("cannot make a client for the sink")?,
            logs: self.config.logs,
            webhooks: webhooks::start(&cluster, self.config.webhooks).await?,
            cluster,
            sandbox: Sandbox::new(self.config.sandbox).context("cannot start the sandbox")?,
            trusted_keys,
            statuses: StatusRegistry::default(),
            liveness: Liveness::default(),
            replica: Arc::new(Replica {
                identity: identity.text.clone(),
                pod: self.config.pod_name,
                history_port: history.as_ref().map(|listener| listener.port),
                events_address: events.as_ref().and_then(|port| port.address),
            }),
            omits_directory: self.config.omits_directory,
            stopping: CancellationToken::new(),
        };
        let _history = history.map(|listener| listener.start(&host));
        let _events = events.map(|port| port.start(&host)).transpose()?;
        let _server = match self.config.listen {
            Some(address) => Some(health::start(address, host.clone()).await?),
            None => None,
        };

        let sources = supervisor::Sources { built_in: self.built_in, directory };
        let mut supervising =
            std::pin::pin!(supervisor::run(host.clone(), sources, identity, self.config.lease));
        tokio::select! {
            outcome = &mut supervising => return outcome,
            () = shutdown => {}
        }
        tracing::info!("stopping once the passes in flight have finished");
        host.stopping.cancel();
        let outcome = tokio::time::timeout(STOP_TIME, supervising).await;
        tokio::join!(host.webhooks.stop(), OptionFuture::from(host.sink.as_ref().map(Sink::drain)));
        outcome.unwrap_or_else(|_| {
            tracing::warn!("some writes were never answered, so their plugins' leases are left to expire");
            Ok(())
        })
    }

    fn check(&self) -> anyhow::Result<()> {
        let namespace = &self.config.cluster.namespace;
        ensure!(names::is_label(namespace), "the namespace {namespace:?}: {LABEL_RULE}");
        self.built_in.keys().try_for_each(|name| check_plugin_name(name))?;
        if let Some(WebhookConfig { reach: Reach::Service(name), .. }) = &self.config.webhooks {
            ensure!(names::is_label(name), "the webhooks' Service {name:?}: {LABEL_RULE}");
        }
        if let Some(name) = &self.config.pod_name {
            ensure!(
                names::is_subdomain(name),
                "no Pod could be named {name:?}; give the Pod's metadata.name"
            );
        }
        Ok(self.config.lease.check()?)
    }
}

fn machine_name() -> String {
    let name =
        std::fs::read_to_string("/proc/sys/kernel/hostname").ok().or_else(|| std::env::var("HOSTNAME").ok());
    name.map_or_else(|| "host".into(), |name| name.trim().into())
}
