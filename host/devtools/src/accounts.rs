//! The users that a host and its plugin have on a local control plane, with the rights that `push` would give them.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result};
use homeostat_cluster::{Address, Cluster, access_review};
use homeostat_core::plugin::manifest::Manifest;
use homeostat_core::plugin::rbac::site::{self, Site};
use homeostat_core::plugin::rbac::{Right, Rights};
use homeostat_core::plugin::settings::Settings;
use homeostat_lab::{Access, Client, ControlPlane, User};
use homeostat_runtime::builtin;
use homeostat_runtime::resources::Resources;
use homeostat_runtime::roles::{Installation, granted};
use serde_json::json;

use crate::cli::cluster_flags::DEFAULT_HOST_NAMESPACE;

const MANAGER: &str = "homeostat-lab";
/// How long a new role may take to come into effect on a busy machine.
const RBAC_TIMEOUT: Duration = Duration::from_secs(120);

fn installation() -> Installation {
    Installation { has_guard: false, ..Installation::usual(DEFAULT_HOST_NAMESPACE, None) }
}

/// The chart's service account, for the control plane's options.
pub(crate) fn host_user() -> User {
    let Site { namespace, service_account, .. } = installation().site;
    User { name: format!("system:serviceaccount:{namespace}:{service_account}"), groups: Vec::new() }
}

pub(crate) struct Accounts {
    /// These two act as the administrator.
    cluster: Cluster,
    client: Client,
    pub host: Access,
    site: Site,
    /// By each account's namespace and name.
    given: BTreeMap<(String, String), Rights>,
}

impl Accounts {
    /// `plane` has [`host_user`] among its users.
    pub fn new(plane: &ControlPlane, cluster: Cluster) -> Result<Self> {
        let host = plane.user(&host_user().name).context("the control plane has no user for the host")?;
        let (client, site) = (plane.client().clone(), installation().site);
        Ok(Self { cluster, client, host, site, given: BTreeMap::new() })
    }

    /// Makes the chart's roles, and the ConfigMap that tells `push` to add each plugin's roles.
    pub async fn install_host(&self) -> Result<()> {
        for object in self.site.own_roles().into_iter().chain([installation().config_map()]) {
            let applied = self.client.apply(&object, &self.site.namespace, MANAGER).await;
            applied.context("cannot give the host its rights")?;
        }
        self.until_allowed(self.site.account(), &self.site.own_rights()).await
    }

    /// Adds the rights for a version. One that the host will refuse gets none.
    pub async fn provide(&mut self, manifest: &Manifest, settings: &Settings) -> Result<()> {
        let (site, resources) = (self.site.clone(), Resources::find(&self.cluster, manifest).await?);
        if granted(&site, manifest, settings, &resources).is_err() {
            return Ok(());
        }
        let rbac = site.rights_for(manifest, settings, |kind| resources.of(kind))?;
        // The code is never pulled here, and `verify` has no host that keeps objects of its own.
        let is_away = |right: &Right| right.namespace.as_ref() != Some(&site.namespace);
        self.give(site.account(), rbac.host.with(site.own_rights()).only(is_away)).await?;
        match settings.grant.account().zip(rbac.account) {
            Some((account, rights)) => self.give(account, rights).await,
            None => Ok(()),
        }
    }

    async fn give(&mut self, account: (&str, &str), rights: Rights) -> Result<()> {
        let rights = self.placed(rights).await?;
        let given = self.given.entry((account.0.into(), account.1.into())).or_default();
        let added = rights.without(given);
        if added.is_empty() {
            return Ok(());
        }
        *given = given.clone().with(rights);
        let metadata = json!({"name": format!("homeostat-lab:{}:{}", account.0, account.1)});
        let is_changed = |right: &Right| added.iter().any(|added| added.namespace == right.namespace);
        for object in site::roles(&given.only(is_changed), &metadata, account) {
            self.client.apply(&object, "", MANAGER).await.context("cannot make the plugin's roles")?;
        }
        self.until_allowed(account, &added).await
    }

    /// A namespace that an example has yet to make can hold no role, so its rights are given across the cluster. The
    /// grant still confines the plugin.
    async fn placed(&self, rights: Rights) -> Result<Rights> {
        let mut missing = Vec::new();
        for name in rights.rules().into_keys().flatten() {
            let found = self.cluster.api().get(&Address::new(&builtin::namespaces(), None, name)).await?;
            missing.extend(found.is_none_or(|namespace| namespace.is_deleting()).then_some(name));
        }
        let place = |right: &Right| right.namespace.clone().filter(|name| !missing.contains(&name.as_str()));
        Ok(rights.iter().map(|right| Right { namespace: place(right), ..right.clone() }).collect())
    }

    async fn until_allowed(&self, account: (&str, &str), rights: &Rights) -> Result<()> {
        let allowed = async {
            while !access_review::denied(self.cluster.api(), Some(account), rights).await?.is_empty() {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
            Ok(())
        };
        let allowed = tokio::time::timeout(RBAC_TIMEOUT, allowed).await;
        allowed.context("the API server does not honour new roles")?
    }
}
