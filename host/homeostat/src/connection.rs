//! The flags that say which cluster, and which host in it.

use std::path::PathBuf;

use homeostat_cluster::{Cluster, Options};
use homeostat_core::names;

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
        self.open_with(Options::default()).await
    }

    pub async fn open_with(&self, options: Options) -> anyhow::Result<Cluster> {
        let options =
            Options { kubeconfig: self.kubeconfig.clone(), namespace: self.namespace.clone(), ..options };
        Cluster::connect(options).await.map_err(anyhow::Error::msg)
    }
}
