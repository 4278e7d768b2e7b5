//! The RBAC objects that give the host its rights for each plugin. Only a user ever writes them.
//!
//! Rights are added before a version is delivered. An old right is kept until no version that can still serve
//! needs it, which includes the one that a rollback returns to.

mod claims;
mod stored;

use anyhow::Context;
pub use claims::check_claims;
use homeostat_cluster::Cluster;
use homeostat_core::model::kind::Resource;
use homeostat_core::model::text::printable;
use homeostat_core::plugin::manifest::Manifest;
use homeostat_core::plugin::rbac::site::Site;
use homeostat_core::plugin::rbac::{MissingRoles, Rights, missing_roles, site};
use homeostat_core::plugin::settings::Settings;
use homeostat_runtime::plugin_object::Status;
use homeostat_runtime::resources::Resources;
use homeostat_runtime::roles::{Installation, granted};
use homeostat_runtime::rollout::Loaded;
use homeostat_sandbox::Sandbox;
pub use stored::RoleWriteError;
use stored::{Listed, Stored};

use crate::installed::plugin_status;
use crate::loaded::LoadedPlugin;

/// Gives the host its rights for a plugin, with the caller's own. A host from outside deploy/ is left alone.
pub async fn provide(cluster: &Cluster, loaded: &LoadedPlugin) -> anyhow::Result<()> {
    let (manifest, settings) = (&loaded.program.manifest, &loaded.revision.settings);
    let installation = Installation::find(cluster).await?;
    check_claims(cluster, installation.as_ref(), manifest, settings).await?;
    Roles::provide(cluster, installation, manifest, settings, true).await.map(drop)
}

pub async fn find(cluster: &Cluster, plugin: &str) -> anyhow::Result<Listed> {
    let site = Installation::find(cluster)
        .await?
        .unwrap_or_else(|| Installation::usual(cluster.namespace(), None))
        .site;
    let controllers = plugin_status::find(cluster, plugin).await?.unwrap_or_default().controllers;
    let namespaces = controllers.into_iter().flat_map(|controller| controller.namespaces).collect();
    stored::labelled(cluster, &site, plugin, namespaces).await.context("cannot list the plugin's roles")
}

/// One plugin's roles, and what a version needs in them.
pub struct Roles<'a> {
    cluster: &'a Cluster,
    site: Site,
    manifest: &'a Manifest,
    settings: &'a Settings,
    pub needed: Rights,
}

impl<'a> Roles<'a> {
    pub fn new(
        cluster: &'a Cluster,
        site: Site,
        manifest: &'a Manifest,
        settings: &'a Settings,
        needed: Rights,
    ) -> Self {
        Self { cluster, site, manifest, settings, needed }
    }

    /// Adds what the version lacks, and says what that was. None where it is to get no roles.
    pub async fn provide(
        cluster: &'a Cluster,
        installation: Option<Installation>,
        manifest: &'a Manifest,
        settings: &'a Settings,
        settings_are_from_caller: bool,
    ) -> anyhow::Result<Option<Self>> {
        let Some(Installation { site, manages_roles: true, .. }) = installation else {
            return Ok(None);
        };
        // It is delivered all the same, since `paused` in its settings counts even so.
        let Ok(needed) = granted(&site, manifest, settings, &Resources::find(cluster, manifest).await?)
        else {
            eprintln!("warning: plugin {} gets no roles, since the host will refuse it", manifest.name);
            return Ok(None);
        };
        let roles = Self::new(cluster, site, manifest, settings, needed);
        // The host can write the settings in the cluster, and must not choose its own rights that way.
        let unconfirmed =
            if settings_are_from_caller { Rights::default() } else { roles.widen(true).await? };
        anyhow::ensure!(
            unconfirmed.is_empty(),
            "with the settings that are in the cluster, this version would let the host {unconfirmed}; to confirm that, \
             give its settings with --settings"
        );
        print_rights("The host may now:", &roles.widen(false).await?);
        Ok(Some(roles))
    }

    /// Returns the rights that were added, or in a dry run would be.
    pub async fn widen(&self, dry_run: bool) -> anyhow::Result<Rights> {
        let status = plugin_status::find(self.cluster, &self.manifest.name).await?.unwrap_or_default();
        let stored = self.stored(&status).await?;
        let (holds, grant) = (stored.rights(), self.site.confine(&self.settings.grant)?);
        let former =
            site::for_former_kinds(&holds, &self.former(&status).await?, &grant, &self.site.namespace);
        let wanted = self.needed.clone().with(former);
        let added = wanted.without(&holds);
        let rights = holds.with(wanted);
        // A dry run first, so that a user who may give only some of the rights gives none.
        stored.write(&rights, true).await?;
        if !dry_run {
            stored.write(&rights, false).await?;
        }
        Ok(added)
    }

    /// For when the host has accepted the version.
    pub async fn narrow(&self, sandbox: &Sandbox, status: &Status) -> anyhow::Result<()> {
        let stored = self.stored(status).await?;
        let holds = stored.rights();
        let former = self.former(status).await?;
        let mut retired = Vec::new();
        for controller in status.controllers.iter().filter(|controller| controller.retired) {
            retired.push(Resources::one(self.cluster, &controller.parent).await?);
        }
        let mut surplus = holds.without(&self.needed).only(|right| {
            let prunes = former.iter().any(|kind| right.is_for_pruning(kind));
            let counts = right.verb == "list" && retired.iter().any(|kind| right.is_on(kind));
            !prunes && !counts
        });
        let plugin = &self.manifest.name;
        for digest in status.rollout.to_keep().into_iter().filter(|digest| Some(*digest) != status.offered) {
            if surplus.is_empty() {
                break;
            }
            let loaded = Loaded::from_copy(self.cluster, sandbox, plugin, digest, &Default::default()).await;
            let Loaded { program, revision } =
                loaded.with_context(|| format!("version {}", digest.short()))?;
            let resources = Resources::find(self.cluster, &program.manifest).await?;
            let its = self.site.rights_for(&program.manifest, &revision.settings, |kind| resources.of(kind));
            surplus = surplus.without(&its?.host);
        }
        // Another push may have come meanwhile, and count on what is there.
        if !surplus.is_empty() && plugin_status::status(self.cluster, plugin).await?.push == status.push {
            stored.write(&holds.without(&surplus), false).await?;
            print_rights("The host may no longer:", &surplus);
        }
        Ok(())
    }

    async fn stored(&self, status: &Status) -> anyhow::Result<Stored<'_>> {
        let known = status.controllers.iter().flat_map(|controller| controller.namespaces.clone());
        let namespaces =
            self.needed.iter().filter_map(|right| right.namespace.clone()).chain(known).collect();
        Stored::read(self.cluster, &self.site, &self.manifest.name, namespaces).await
    }

    /// The kinds that this version does not own, and of which an earlier one may have left children.
    async fn former(&self, status: &Status) -> anyhow::Result<Vec<Resource>> {
        let owns = || self.manifest.controllers.iter().flat_map(|controller| &controller.owns);
        let mut former = Vec::new();
        for owned in status.owned.iter().filter(|owned| !owns().any(|owns| owns.kind().is_same(&owned.kind)))
        {
            former.push(Resources::one(self.cluster, &owned.kind).await?);
        }
        Ok(former)
    }
}

/// Says what the grant lacks for the RBAC objects that the plugin writes.
pub fn warn_of_missing_roles(manifest: &Manifest, settings: &Settings) {
    if let Some(missing) = missing_roles(manifest, &settings.grant) {
        eprintln!("warning: plugin {}: {missing}. {}", manifest.name, MissingRoles::FIX);
    }
}

fn print_rights(heading: &str, rights: &Rights) {
    if !rights.is_empty() {
        eprintln!("{heading}");
        rights.lines().iter().for_each(|line| eprintln!("  {}", printable(line)));
    }
}
