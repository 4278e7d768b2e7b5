//! `homeostat push`: checks a plugin, delivers it, and waits for the host's verdict.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use homeostat_core::plugin::settings::Oci;
use homeostat_devtools::cli::compilation::Compilation;
use homeostat_devtools::files::read::{read, read_signature, signature_file};
use homeostat_runtime::delivery::oci;
use homeostat_runtime::delivery::signature::{Signature, TrustedKeys};
use homeostat_runtime::sources::directory::MAX_FILE;

use crate::delivery::{Delivery, DeliveryFlags, read_to_deliver};
use crate::flags::connection::Connection;
use crate::installed::current_settings;
use crate::installed::destination::Destination;
use crate::installed::roles::warn_of_missing_roles;
use crate::loaded::LoadedPlugin;

/// Check a plugin, deliver it through ConfigMaps, and wait for the host's verdict
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("printing").args(["dry_run", "publish_only"])))]
pub struct Args {
    /// The component, which may be compressed with gzip or zstd
    #[arg(value_name = "FILE.wasm")]
    file: PathBuf,
    /// Its settings [default: those that it has in the cluster]
    #[arg(long, value_name = "FILE.yaml")]
    settings: Option<PathBuf>,
    /// The bundle from `cosign sign-blob` [default: FILE.wasm.sigstore.json, if it exists]
    #[arg(long, value_name = "FILE.json")]
    signature: Option<PathBuf>,
    /// Print the objects for GitOps. Reaches neither the cluster nor a registry
    #[arg(long)]
    dry_run: bool,
    /// Publish the code at REGISTRY/REPOSITORY:TAG, and deliver only settings that name it by digest
    #[arg(long, value_name = "REFERENCE")]
    oci: Option<oci::Reference>,
    /// Publish to the registry, and print the objects for GitOps
    #[arg(long, requires = "oci")]
    publish_only: bool,
    /// The Secret in the host's namespace that the host pulls with
    #[arg(long, value_name = "NAME", requires = "oci")]
    pull_secret: Option<String>,
    /// Reach the registry without TLS
    #[arg(long, requires = "oci")]
    plain_http: bool,
    #[command(flatten)]
    delivery: DeliveryFlags,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    compilation: Compilation,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let code = read(&args.file, MAX_FILE)?;
    let settings = args.settings.as_deref().map(read_to_deliver).transpose()?;
    let cluster = if args.dry_run || args.publish_only { None } else { Some(args.connection.open().await?) };
    let sandbox = args.compilation.sandbox()?.unoptimized()?;
    let loaded = current_settings::load(&sandbox, &code, &args.file, settings, cluster.as_ref()).await;
    let loaded = loaded.with_context(|| format!("cannot push {}", args.file.display()))?;
    let signature = signature(&args.file, args.signature.as_deref(), &loaded.revision.component)?;
    let delivery = match &args.oci {
        Some(to) => publish(&args, to, &loaded, signature).await?,
        None => Delivery::new(&loaded, None, signature)?,
    };
    warn_of_missing_roles(&loaded.program.manifest, &loaded.revision.settings);

    let Some(cluster) = cluster else { return delivery.print(&args.delivery, &args.connection.namespace) };
    let destination = Destination::find(&cluster, &loaded.program.manifest.name).await?;
    delivery.push(&args.delivery, &cluster, &sandbox, &destination, args.settings.is_some()).await
}

/// Only the host knows which keys it trusts, but a signature of other code is wrong for every host.
fn signature(code: &Path, named: Option<&Path>, component: &[u8]) -> anyhow::Result<Option<Signature>> {
    let beside = signature_file(code);
    let Some(path) = named.or(beside.exists().then_some(beside.as_path())) else { return Ok(None) };
    let signature = read_signature(path)?;
    let checked = signature.check(component, &TrustedKeys::default()).map(|()| Some(signature));
    checked.with_context(|| format!("cannot push {} with {}", code.display(), path.display()))
}

/// The code goes to the registry, and what is left to deliver names it by digest.
async fn publish<'a>(
    args: &Args,
    to: &oci::Reference,
    loaded: &'a LoadedPlugin,
    signature: Option<Signature>,
) -> anyhow::Result<Delivery<'a>> {
    let (revision, manifest) = (&loaded.revision, &loaded.program.manifest);
    anyhow::ensure!(to.digest.is_none(), "{to} names a digest, which only the push can tell; give a tag");
    let artifact = oci::Artifact::new(revision.component.clone(), &manifest.name, &manifest.version)?;
    let pull_secret =
        args.pull_secret.clone().or_else(|| revision.settings.oci.as_ref()?.pull_secret.clone());
    let pinned = Oci { reference: artifact.pinned(to), pull_secret, plain_http: args.plain_http };
    let delivery = Delivery::new(loaded, Some(&pinned), signature)?;
    if !args.dry_run {
        oci::push(&artifact, to, args.plain_http).await?;
        eprintln!("Published {}", pinned.reference);
    }
    Ok(delivery)
}
