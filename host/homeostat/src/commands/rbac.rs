//! `homeostat rbac`: the roles and bindings with which the host can run a plugin, and do no more.

use std::process::ExitCode;

use crate::flags::values;
use anyhow::Context;
use homeostat_devtools::cli::cluster_flags::{DEFAULT_HOST_NAMESPACE, HEADING};
use homeostat_devtools::cli::output;

use crate::flags::connection;
use crate::flags::local::PluginFileFlags;
use crate::flags::roles::RoleFlags;
use crate::installed::roles::warn_of_missing_roles;

/// Print the least RBAC with which the host can run a plugin
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    plugin: PluginFileFlags,
    /// The host's namespace
    #[arg(short, long, visible_alias = "host-namespace", help_heading = HEADING, value_name = "NS")]
    #[arg(env = connection::NAMESPACE_VARIABLE, default_value = DEFAULT_HOST_NAMESPACE, value_parser = values::label)]
    namespace: String,
    #[command(flatten)]
    roles: RoleFlags,
    /// Print the host's own roles too, which the chart would make
    #[arg(long)]
    with_host: bool,
    /// How to print
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value = "yaml")]
    output: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Yaml,
    Json,
    /// Values for the chart
    Helm,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let site = args.roles.site(&args.namespace)?;
    let (loaded, resources) = args.plugin.load().await?;
    let (manifest, settings) = (&loaded.program.manifest, &loaded.revision.settings);
    let plugin = &manifest.name;
    let rbac = site.rights_for(manifest, settings, |kind| resources.of(kind));
    let rbac = rbac.with_context(|| format!("no roles would do for plugin {plugin}"))?;
    if homeostat_runtime::roles::granted(&site, manifest, settings, &resources).is_err() {
        eprintln!(
            "note: these roles give more than the plugin's grant allows; `homeostat inspect` says what"
        );
    }
    warn_of_missing_roles(manifest, settings);

    let rights = rbac.host.with(args.roles.kept_rights(&site, plugin)?);
    if args.output == Format::Helm {
        if rbac.account.is_some() {
            eprintln!("note: the chart makes no role for the plugin's service account; `-o yaml` prints one");
        }
        return output::print_objects(vec![crate::flags::roles::chart_values(plugin, &rights)], false);
    }
    let mut objects = if args.with_host { site.own_roles() } else { Vec::new() };
    objects.extend(site.plugin_roles(plugin, &rights));
    if let Some((rights, account)) = rbac.account.zip(settings.grant.account()) {
        objects.extend(site.account_roles(plugin, &rights, account));
    }
    output::print_objects(objects, args.output == Format::Json)
}
