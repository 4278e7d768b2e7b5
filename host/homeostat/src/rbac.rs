//! `homeostat rbac`: the roles and bindings with which the host can run a plugin, and do no more.

use std::process::ExitCode;

use homeostat_core::names;
use homeostat_core::rbac::{self, Needs};

use crate::connection;
use crate::local::Local;
use crate::{outcome, record};

/// Print the least RBAC with which the host can run a plugin
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    plugin: Local,
    /// The host's namespace
    #[arg(short, long, value_name = "NS", env = "HOMEOSTAT_NAMESPACE", default_value = "homeostat-system", value_parser = connection::namespace)]
    namespace: String,
    /// The host's service account, in its namespace
    #[arg(long, value_name = "NAME", default_value = "homeostat", value_parser = account)]
    service_account: String,
    /// How to print
    #[arg(short, long, value_enum, value_name = "FORMAT", default_value = "yaml")]
    output: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Yaml,
    Json,
}

fn account(text: &str) -> Result<String, &'static str> {
    names::is_subdomain(text)
        .then(|| text.to_owned())
        .ok_or("use lower-case letters, digits, dashes and dots")
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (checked, resources) = args.plugin.load().await?;
    let (manifest, settings) = (&checked.program.manifest, &checked.revision.settings);
    let (namespace, plugin) = (args.namespace.as_str(), &manifest.name);
    let mut needs = rbac::for_plugin(manifest, &settings.grant, namespace, |kind| resources.of(kind));
    if let Some(secret) = settings.oci.as_ref().and_then(|oci| oci.pull_secret.clone()) {
        needs.host.add(Some(namespace), ("", "secrets"), &[secret], &["get"]);
    }
    if manifest
        .controllers
        .iter()
        .flat_map(|controller| &controller.owns)
        .any(|owns| owns.kind().group() == "rbac.authorization.k8s.io")
    {
        eprintln!(
            "note: Kubernetes lets the plugin hand out only rights that its writer has; give those, or bind and escalate, yourself"
        );
    }

    // Hosts in several namespaces each have their own cluster-wide roles.
    let (host, name) = ((namespace, args.service_account.as_str()), format!("homeostat:{namespace}"));
    let mut objects = own_needs(namespace).objects(&name, host);
    objects.extend(needs.host.objects(&format!("{name}:{plugin}"), host));
    if let Some((needs, account)) = needs.account.zip(settings.grant.account()) {
        objects.extend(needs.objects(&format!("{name}:{plugin}:account"), account));
    }
    outcome::print_objects(objects, args.output == Format::Json)
}

/// What the host needs whatever its plugins.
fn own_needs(namespace: &str) -> Needs {
    let (mut needs, plugins) = (Needs::default(), record::resource());
    let group = plugins.kind.group();
    needs.add_crds(&[format!("{}.{group}", plugins.plural)]);
    needs.add(Some(namespace), ("", "configmaps"), &[], &["get", "list", "watch", "create", "delete"]);
    needs.add(Some(namespace), (group, &plugins.plural), &[], &["get", "list", "watch", "create"]);
    needs.add(Some(namespace), (group, &format!("{}/status", plugins.plural)), &[], &["patch"]);
    needs
}
