//! What `push` and `install` do with a plugin that they have checked: deliver it, or print it for GitOps.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, bail};
use bytes::Bytes;
use homeostat_cluster::Cluster;
use homeostat_core::plugin::manifest::Manifest;
use homeostat_core::plugin::settings::{Oci, Settings};
use homeostat_devtools::cli::output;
use homeostat_devtools::cli::output::Output;
use homeostat_devtools::files::read::read_settings;
use homeostat_runtime::delivery::config_map::{Capacity, ConfigMapSet};
use homeostat_runtime::delivery::signature::Signature;
use homeostat_runtime::delivery::{Revision, compression};
use homeostat_runtime::plugin_object::{State, Status};
use homeostat_runtime::resources::Resources;
use homeostat_runtime::roles::Installation;
use homeostat_sandbox::Sandbox;
use serde_json::Value;

use crate::argocd;
use crate::flags::roles::RoleFlags;
use crate::flags::timeout::TimeoutFlag;
use crate::installed::destination::Destination;
use crate::installed::plugin_status;
use crate::installed::roles::Roles;
use crate::loaded::LoadedPlugin;

/// The command defines the group `printing`: its flags that print objects and deliver nothing.
#[derive(clap::Args)]
// A real push asks the cluster how its host is set up.
#[command(group(
    clap::ArgGroup::new("described").args(["only_namespaces", "service_account", "keep_rights"]).multiple(true).requires("printing")
))]
pub struct DeliveryFlags {
    /// Neither apply nor print the roles that the host needs for it
    #[arg(long)]
    no_rbac: bool,
    #[command(flatten)]
    roles: RoleFlags,
    /// Return as soon as the plugin is stored
    #[arg(long)]
    no_wait: bool,
    #[command(flatten)]
    wait: TimeoutFlag,
    /// How to report [default: text, or yaml for objects]
    #[arg(short, long, value_enum, value_name = "FORMAT", requires_ifs([("yaml", "printing"), ("argocd", "printing")]))]
    output: Option<Format>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Yaml,
    /// YAML for an Argo CD application, with the CRDs and sync waves
    Argocd,
}

impl DeliveryFlags {
    /// False where standard output is for JSON or objects.
    pub fn is_text(&self) -> bool {
        self.output.is_none_or(|format| format == Format::Text)
    }
}

/// The file of `--settings`. To a host, empty settings are lost ones.
pub fn read_to_deliver(settings: &Path) -> anyhow::Result<String> {
    read_settings(settings).map(|text| if text.is_empty() { "{}\n".into() } else { text })
}

/// A version, as its source will hold it.
pub struct Delivery<'a> {
    loaded: &'a LoadedPlugin,
    code: Option<Bytes>,
    text: String,
    settings: Settings,
    signature: Option<Signature>,
}

impl<'a> Delivery<'a> {
    /// With `oci` the settings name the code, which is not delivered.
    pub fn new(
        loaded: &'a LoadedPlugin,
        oci: Option<&Oci>,
        signature: Option<Signature>,
    ) -> anyhow::Result<Self> {
        let Revision { component, settings, .. } = &loaded.revision;
        let is_rewritten = oci.is_some() || settings.oci.is_some();
        let text = if is_rewritten { settings.text_with(oci) } else { loaded.settings.clone() };
        let code = oci.is_none().then(|| compression::compress(component)).transpose()?;
        Ok(Self { loaded, code, settings: Settings::parse(text.as_bytes())?, text, signature })
    }

    fn manifest(&self) -> &Manifest {
        &self.loaded.program.manifest
    }

    fn config_map_set(&self, destination: &Destination, capacity: Capacity) -> anyhow::Result<ConfigMapSet> {
        destination.config_map_set(self.code.as_ref(), &self.text, self.signature.as_ref(), capacity)
    }

    pub fn print(&self, flags: &DeliveryFlags, namespace: &str) -> anyhow::Result<ExitCode> {
        let destination = Destination::new(&self.manifest().name);
        let config_map_set = self.config_map_set(&destination, Capacity::CLIENT_SIDE_APPLY)?;
        let mut objects = if flags.no_rbac { Vec::new() } else { self.roles(&flags.roles, namespace)? };
        objects.extend(destination.objects(&config_map_set, namespace));
        if flags.output == Some(Format::Argocd) {
            objects = argocd::application(&self.loaded.program, namespace, objects);
        }
        output::print_objects(objects, flags.output == Some(Format::Json))
    }

    fn roles(&self, flags: &RoleFlags, namespace: &str) -> anyhow::Result<Vec<Value>> {
        let (site, manifest, name) = (flags.site(namespace)?, self.manifest(), &self.manifest().name);
        let rights =
            homeostat_runtime::roles::granted(&site, manifest, &self.settings, &Resources::guess(manifest));
        let rights =
            rights.with_context(|| format!("a host would refuse plugin {name}, so it gets no roles"))?;
        Ok(site.plugin_roles(name, &rights.with(flags.kept_rights(&site, name)?)))
    }

    /// Gives the host its rights, writes the version, and reports the host's verdict.
    pub async fn push(
        &self,
        flags: &DeliveryFlags,
        cluster: &Cluster,
        sandbox: &Sandbox,
        destination: &Destination,
        settings_are_from_caller: bool,
    ) -> anyhow::Result<ExitCode> {
        let (manifest, name, id) = (self.manifest(), &self.manifest().name, plugin_status::new_id());
        let config_map_set = self.config_map_set(destination, Capacity::WHOLE)?;
        let installation = match Installation::find(cluster).await {
            Err(error) if flags.no_rbac && crate::flags::connection::is_forbidden(&error) => None,
            found => found?,
        };
        crate::installed::roles::check_claims(cluster, installation.as_ref(), manifest, &self.settings)
            .await?;
        let are_ours = settings_are_from_caller || self.loaded.settings.is_empty();
        let installation = installation.filter(|_| !flags.no_rbac);
        let roles = Roles::provide(cluster, installation, manifest, &self.settings, are_ours).await?;
        destination.write(cluster, &config_map_set, &id).await?;

        let source = destination.source();
        let is_ignored = |status: &Status| status.ignored_sources.contains(&source);
        let format =
            Output { format: if flags.is_text() { output::Format::Text } else { output::Format::Json } };
        if flags.no_wait {
            let (message, offered) =
                (format!("It is stored in {source}."), Some(self.loaded.revision.digest));
            return plugin_status::report(
                name,
                &Status { state: State::Checking, message, offered, ..Status::default() },
                format,
                true,
            );
        }
        let asked = |status: &Status| status.push.as_ref() == Some(&id) || is_ignored(status);
        let status = plugin_status::wait(cluster, name, &flags.wait, asked, |it| {
            plugin_status::is_decided(it) || is_ignored(it)
        })
        .await;
        if status.is_err() && destination.is_overwritten(cluster, &id).await {
            bail!(
                "someone else changed {source} before the host had answered; see `kubectl describe plugin {name}`"
            );
        }
        let status = status?;
        if is_ignored(&status) {
            let first = status.source.unwrap_or_default();
            bail!(
                "plugin {name} comes from {first}, which was there first; {source} is ignored until it leaves there"
            );
        }
        if let Some(roles) = roles.filter(|_| status.state.is_accepted())
            && let Err(error) = roles.narrow(sandbox, &status).await
        {
            eprintln!(
                "warning: the host keeps its rights for earlier versions until the next push: {error:#}"
            );
        }
        plugin_status::report(name, &status, format, status.state.is_accepted())
    }
}
