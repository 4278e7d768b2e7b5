//! The flags that say which cluster, and which host in it.

use std::path::PathBuf;

use homeostat_cluster::{Cluster, Options};
use homeostat_core::names;

use crate::roles::Installation;

#[derive(clap::Args)]
pub struct Connection {
    /// The cluster to use [default: KUBECONFIG, ~/.kube/config, or the Pod's service account]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The host's namespace
    #[arg(short, long, value_name = "NS", env = "HOMEOSTAT_NAMESPACE", default_value = "homeostat-system", value_parser = namespace)]
    pub namespace: String,
}

pub fn namespace(text: &str) -> Result<String, &'static str> {
    names::is_label(text)
        .then(|| text.to_owned())
        .ok_or("use at most 63 lower-case letters, digits and dashes")
}

impl Connection {
    pub async fn open(&self) -> anyhow::Result<Cluster> {
        Cluster::connect(self.options(Options::default())).await.map_err(anyhow::Error::msg)
    }

    /// Confined to the namespaces that the host there is confined to.
    pub async fn open_as_installed(&self) -> anyhow::Result<Cluster> {
        let cluster = self.open().await?;
        let only_namespaces = Installation::find(&cluster).await?.and_then(|it| it.site.only_namespaces);
        let options = self.options(Options { only_namespaces, ..Options::default() });
        Cluster::connect(options).await.map_err(anyhow::Error::msg)
    }

    pub fn options(&self, others: Options) -> Options {
        Options { kubeconfig: self.kubeconfig.clone(), namespace: self.namespace.clone(), ..others }
    }
}
