//! `homeostat install`: fetches a plugin, shows what it may touch, asks, and pushes it.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use homeostat_cluster::Cluster;
use homeostat_core::model::shell;
use homeostat_core::model::text::printable;
use homeostat_core::plugin::permissions::Permissions;
use homeostat_core::plugin::settings::{Oci, Settings};
use homeostat_devtools::catalog::{Code, Entry, Location, Wanted, is_downgrade};
use homeostat_devtools::cli::compilation::Compilation;
use homeostat_devtools::cli::output;
use homeostat_runtime::delivery::oci::Reference;
use homeostat_runtime::delivery::signature::TrustedKeys;
use homeostat_runtime::resources::Resources;
use homeostat_runtime::rollout::Loaded;
use homeostat_sandbox::Sandbox;

use crate::delivery::{Delivery, DeliveryFlags, read_to_deliver};
use crate::flags::catalog::CatalogFlags;
use crate::flags::connection::Connection;
use crate::flags::consent::ConsentFlag;
use crate::flags::values;
use crate::inspect;
use crate::install::settings;
use crate::install::summary::Summary;
use crate::installed::destination::Destination;
use crate::installed::plugin_status;
use crate::loaded::LoadedPlugin;

/// Install or upgrade a plugin from a catalogue or a registry. Shows what it may touch, and asks first
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("printing").args(["dry_run"])))]
pub struct Args {
    /// NAME or NAME@VERSION in the catalogue, or REGISTRY/REPOSITORY:TAG
    #[arg(value_name = "PLUGIN")]
    wanted: Wanted,
    /// Its settings [default: those that it has in the cluster, or else the catalogue's]
    #[arg(long, value_name = "FILE.yaml")]
    settings: Option<PathBuf>,
    #[command(flatten)]
    consent: ConsentFlag,
    /// Print the objects for GitOps. Reaches no cluster
    #[arg(long)]
    dry_run: bool,
    /// The Secret in the host's namespace that the host pulls with
    #[arg(long, value_name = "NAME", value_parser = values::subdomain)]
    pull_secret: Option<String>,
    /// Copy the code into ConfigMaps, so that the host need not reach the registry
    #[arg(long, conflicts_with = "pull_secret")]
    copy: bool,
    #[command(flatten)]
    delivery: DeliveryFlags,
    #[command(flatten)]
    source: CatalogFlags,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    compilation: Compilation,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let given = args.settings.as_deref().map(read_to_deliver).transpose()?;
    let access = args.source.access()?;
    let choice = args.source.choose(&args.wanted, &access).await?;
    // Before a build, which may take minutes.
    let cluster = if args.dry_run { None } else { Some(args.connection.open().await?) };
    let (code, sandbox) = (choice.fetch(&access).await?, args.compilation.sandbox()?.unoptimized()?);
    let loaded = settings::load(&sandbox, &code, choice.entry(), given, cluster.as_ref()).await?;
    let manifest = &loaded.program.manifest;
    // Before the question, so that an edit of the settings meanwhile is a conflict and is not overwritten.
    let destination = match &cluster {
        Some(cluster) => Destination::find(cluster, &manifest.name).await?,
        None => Destination::new(&manifest.name),
    };
    let oci = artifact(&args, &code, &loaded, &destination);
    ensure!(
        oci.is_some() || args.pull_secret.is_none(),
        "{} is in no registry, so leave out --pull-secret",
        code.location
    );
    let signature = if oci.is_none() { code.signature(&access).await? } else { None };
    let delivery = Delivery::new(&loaded, oci.as_ref(), signature)?;

    let Some(cluster) = cluster else {
        let resources = &Resources::guess(manifest);
        show(&args, &Summary { loaded: &loaded, resources, code: &code, entry: choice.entry(), live: None })?;
        return delivery.print(&args.delivery, &args.connection.namespace);
    };
    let live = live(&args, &cluster, &sandbox, &loaded).await?;
    let resources = &Resources::find(&cluster, manifest).await?;
    show(
        &args,
        &Summary { loaded: &loaded, resources, code: &code, entry: choice.entry(), live: live.as_ref() },
    )?;
    ensure!(args.consent.is_given()?, "nothing was installed. Answer yes, or pass --yes");

    // The host can write the settings in the cluster. Whoever has answered has seen them, and a script has not.
    let are_confirmed = args.settings.is_some()
        || !args.consent.yes
        || choice.entry().is_some_and(|entry| settings::are_within(&loaded.revision.settings, entry));
    let outcome = delivery.push(&args.delivery, &cluster, &sandbox, &destination, are_confirmed).await?;
    if let Some(entry) = choice.entry().filter(|_| outcome == ExitCode::SUCCESS && live.is_none()) {
        suggest_example(entry, &args.source);
    }
    Ok(outcome)
}

/// Where the host is to pull the code from, unless it is copied.
fn artifact(args: &Args, code: &Code, loaded: &LoadedPlugin, destination: &Destination) -> Option<Oci> {
    let Location::Registry(pinned) = &code.location else { return None };
    let stored = || Settings::parse(destination.settings().ok()??.as_bytes()).ok()?.oci;
    let is_same_registry =
        |oci: &Oci| oci.reference.parse().is_ok_and(|it: Reference| it.registry == pinned.registry);
    let earlier = loaded.revision.settings.oci.clone().or_else(stored).filter(is_same_registry);
    let pull_secret = args.pull_secret.clone().or(earlier.and_then(|oci| oci.pull_secret));
    (!args.copy).then(|| Oci {
        reference: pinned.to_string(),
        pull_secret,
        plain_http: args.source.plain_http,
    })
}

/// The version that serves. It is an error if that is a later one, and the user has named none.
async fn live(
    args: &Args,
    cluster: &Cluster,
    sandbox: &Sandbox,
    loaded: &LoadedPlugin,
) -> Result<Option<(Loaded, Resources)>> {
    let (name, offered) = (&loaded.program.manifest.name, &loaded.program.manifest.version);
    let status = plugin_status::find(cluster, name).await?;
    let Some(label) = status.and_then(|status| status.rollout.live).map(|live| live.label) else {
        return Ok(None);
    };
    if matches!(args.wanted, Wanted::Listed { version: None, .. }) && is_downgrade(&label.version, offered) {
        bail!(
            "plugin {name} {} is live, which is later than the catalogue's {offered}. To go back, install {name}@{offered}",
            label.version
        );
    }
    match Loaded::from_copy(cluster, sandbox, name, label.digest, &TrustedKeys::default()).await {
        Ok(live) => Ok(Some((live.clone(), Resources::find(cluster, &live.program.manifest).await?))),
        Err(error) => {
            eprintln!(
                "warning: {}",
                printable(&format!("it replaces version {label}, and cannot be compared with it: {error}"))
            );
            Ok(None)
        }
    }
}

/// It is an error if a host would refuse the version.
fn show(args: &Args, summary: &Summary) -> Result<()> {
    let Summary { loaded, resources, .. } = summary;
    let (manifest, is_namespaced) = (&loaded.program.manifest, |kind: &_| resources.of(kind).namespaced);
    let permissions = Permissions::new(manifest, &loaded.program.terms.grant, &args.connection.namespace);
    let refusal = permissions.check_manifest(manifest, is_namespaced).err().map(|error| error.to_string());
    let asked =
        inspect::text(loaded, resources, &permissions.lacking(manifest, is_namespaced), refusal.as_deref())?;
    let text = if refusal.is_some() { asked } else { format!("{asked}\n{}", summary.text()) };
    match args.delivery.is_text() && !args.dry_run {
        true => output::print(&text)?,
        false => eprintln!("{text}"),
    }
    ensure!(
        refusal.is_none(),
        "nothing was installed, since a host would refuse it. Give its settings with --settings"
    );
    Ok(())
}

fn suggest_example(entry: &Entry, source: &CatalogFlags) {
    if !entry.listing.example.is_empty() {
        let catalog = source.catalog.as_ref().map(|it| format!(" --catalog {}", shell::quote(it)));
        let plain_http = if source.plain_http { " --plain-http" } else { "" };
        let (name, catalog) = (&entry.name, catalog.unwrap_or_default());
        eprintln!("For an example to apply: homeostat search {name}{catalog}{plain_http} --print example");
    }
}
