//! The RBAC objects that give the host its rights for each plugin.

use homeostat_cluster::Cluster;

use crate::connection;
use crate::delivery::Setback;
use crate::rollout::Loaded;

/// The flag that chooses namespace-only mode.
#[derive(clap::Args)]
pub struct Reach {
    /// The host works in these namespaces alone, and has no cluster-wide rights
    #[arg(long, value_name = "NS,...", value_delimiter = ',', value_parser = connection::namespace)]
    only_namespaces: Option<Vec<String>>,
}

impl Reach {
    pub fn only_namespaces(&self, host: &str) -> anyhow::Result<Option<Vec<String>>> {
        anyhow::ensure!(
            !self.only_namespaces.iter().flatten().any(|name| name == host),
            "--only-namespaces names {host}, the host's own namespace, which no plugin may reach; take it out"
        );
        Ok(self.only_namespaces.clone())
    }
}

pub async fn admit(_: &Cluster, loaded: &Loaded) -> Result<(), Setback> {
    match loaded.revision.out_of_reach.first() {
        Some(name) => {
            Err(Setback::Invalid(format!("its grant names {name}, which is not in --only-namespaces")))
        }
        None => Ok(()),
    }
}
