//! The cluster that `dev` works on: one that it starts, or the one that it was given.

use std::fs;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use homeostat_cluster::Cluster;
use homeostat_core::model::shell::quote;
use homeostat_lab::{Access, Client, ControlPlane, Options, Program, Programs};

use super::rebuilder::Version;
use super::say::{self, Tone, say};
use crate::accounts::{self, Accounts};
use crate::cli::cluster_flags::{ClusterFlags, DEFAULT_HOST_NAMESPACE};

pub(super) struct DevCluster {
    pub kubeconfig: PathBuf,
    pub context: Option<String>,
    /// Its namespace is the host's.
    pub cluster: Cluster,
    pub client: Client,
    /// None on a cluster that was given.
    local: Option<Local>,
}

struct Local {
    plane: ControlPlane,
    accounts: Accounts,
    kubectl: Option<PathBuf>,
    _lock: Option<File>,
}

impl DevCluster {
    pub async fn start(project: &Path) -> Result<Self> {
        let started = Instant::now();
        say(
            Tone::Good,
            "Starting",
            "a local control plane: etcd, kube-apiserver and kube-controller-manager",
        );
        let plane =
            ControlPlane::start(Options { users: vec![accounts::host_user()], ..Options::full() }).await?;
        let seconds = started.elapsed().as_secs_f32();
        say(Tone::Good, "Started", format!("the control plane in {seconds:.1}s"));
        let (kubeconfig, lock) = match link(project, &plane.kubeconfig()) {
            Some((path, lock)) => (path, Some(lock)),
            None => (plane.kubeconfig(), None),
        };
        // `dev` itself has no need of it.
        let kubectl = Programs::from_env().find(Program::Kubectl).await.ok();
        let target = Self::open(kubeconfig, None, DEFAULT_HOST_NAMESPACE).await?;
        let accounts = Accounts::new(&plane, target.cluster.clone())?;
        accounts.install_host().await?;
        Ok(Self { local: Some(Local { plane, accounts, kubectl, _lock: lock }), ..target })
    }

    pub async fn given(kubeconfig: &Path, context: Option<String>) -> Result<Self> {
        // Not the usual one, whose plugins belong to a host that may be running there.
        Self::open(std::path::absolute(kubeconfig)?, context, "homeostat-dev").await
    }

    /// Makes the host's namespace.
    async fn open(kubeconfig: PathBuf, context: Option<String>, namespace: &str) -> Result<Self> {
        let choice = ClusterFlags { kubeconfig: Some(kubeconfig.clone()), context: context.clone() };
        let cluster = choice.open(namespace).await?;
        let client = Client::new(cluster.config().clone())?;
        let made = client.apply(&homeostat_runtime::builtin::namespace(namespace), "", "homeostat-dev").await;
        made.with_context(|| format!("cannot use the cluster of {}", kubeconfig.display()))?;
        Ok(Self { kubeconfig, context, cluster, client, local: None })
    }

    /// Whether the cluster is thrown away when `dev` stops.
    pub fn is_local(&self) -> bool {
        self.local.is_some()
    }

    /// The chart's account. None on a cluster that was given, where the host acts as the kubeconfig's user.
    pub fn host_access(&self) -> Option<&Access> {
        self.local.as_ref().map(|local| &local.accounts.host)
    }

    /// Gives that account its rights for a version.
    pub async fn provide_roles(&mut self, version: &Version) -> Result<()> {
        let Some(local) = &mut self.local else { return Ok(()) };
        local.accounts.provide(&version.program.manifest, &version.settings).await
    }

    /// Says what the cluster is, and how to reach it.
    pub fn print_intro(&self) {
        let mut line = format!("export KUBECONFIG={}", quote(&self.kubeconfig.to_string_lossy()));
        match &self.local {
            None => {
                say(Tone::Warning, "Note", "this is your own cluster. What is made there stays when dev ends")
            }
            Some(local) => {
                say(
                    Tone::Plain,
                    "Note",
                    "the node is simulated: Pods are reported as running, but nothing runs",
                );
                if let Some(kubectl) = local.kubectl.as_ref().filter(|_| which::which("kubectl").is_err()) {
                    line += &format!("\nalias kubectl={}", quote(&quote(&kubectl.to_string_lossy())));
                }
            }
        }
        say::command(&line);
        let mut place = String::new();
        place.extend(self.context.iter().map(|context| format!(" --context {}", quote(context))));
        place.extend((!self.is_local()).then(|| format!(" --host-namespace {}", self.cluster.namespace())));
        say(
            Tone::Plain,
            "Note",
            format!("`homeostat explain KIND/NAME{place}` tells why an object is as it is"),
        );
    }

    /// An error if one of the control plane's programs has stopped.
    pub fn check(&mut self) -> Result<()> {
        Ok(self.local.as_mut().map_or(Ok(()), |local| local.plane.check())?)
    }
}

/// Gives the kubeconfig a path that is the same on every run, so that another terminal's `export` stays
/// good. The path is ours while the file is open. None where another `dev` has it.
fn link(project: &Path, kubeconfig: &Path) -> Option<(PathBuf, File)> {
    let folder = dirs::cache_dir()?.join("homeostat/dev").join(project.file_name()?);
    fs::create_dir_all(&folder).ok()?;
    let lock = File::create(folder.join("lock")).ok()?;
    lock.try_lock().ok()?;
    let path = folder.join("kubeconfig");
    let _ = fs::remove_file(&path);
    std::os::unix::fs::symlink(kubeconfig, &path).ok()?;
    Some((path, lock))
}
