//! `homeostat push`: checks a plugin, delivers it, and waits for the host's verdict.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::installed::current_settings;
use crate::installed::destination::Destination;
use anyhow::{Context, bail};
use bytes::Bytes;
use homeostat_core::plugin::manifest::Manifest;
use homeostat_core::plugin::settings::{Oci, Settings};
use homeostat_devtools::cli::compilation::Compilation;
use homeostat_devtools::cli::output;
use homeostat_devtools::cli::output::Output;
use homeostat_devtools::files::read::{read, read_settings};
use homeostat_runtime::delivery::config_map::Capacity;
use homeostat_runtime::delivery::signature::{self, Signature, TrustedKeys};
use homeostat_runtime::delivery::{Revision, compression, oci};
use homeostat_runtime::plugin_object::{State, Status};
use homeostat_runtime::resources::Resources;
use homeostat_runtime::roles::Installation;
use homeostat_runtime::sources::directory::MAX_FILE;
use serde_json::Value;

use crate::argocd;
use crate::flags::connection::Connection;
use crate::flags::roles::RoleFlags;
use crate::flags::timeout::TimeoutFlag;
use crate::installed::plugin_status;
use crate::installed::roles::{Roles, warn_of_missing_roles};
use crate::loaded::LoadedPlugin;

/// Check a plugin, deliver it through ConfigMaps, and wait for the host's verdict
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("printing").args(["dry_run", "publish_only"])))]
// A real push asks the cluster how its host is set up.
#[command(group(
    clap::ArgGroup::new("described").args(["only_namespaces", "service_account", "keep_rights"]).multiple(true).requires("printing")
))]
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
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    compilation: Compilation,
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

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let code = read(&args.file, MAX_FILE)?;
    // To a host, empty settings are lost ones.
    let settings = args.settings.as_deref().map(read_settings).transpose()?;
    let settings = settings.map(|text| if text.is_empty() { "{}\n".into() } else { text });
    let cluster = if args.dry_run || args.publish_only { None } else { Some(args.connection.open().await?) };
    let sandbox = args.compilation.sandbox()?.unoptimized()?;
    let loaded = current_settings::load(&sandbox, &code, &args.file, settings, cluster.as_ref()).await;
    let loaded = loaded.with_context(|| format!("cannot push {}", args.file.display()))?;
    let (manifest, name) = (&loaded.program.manifest, &loaded.program.manifest.name);
    let signature = read_signature(&args.file, args.signature.as_deref(), &loaded.revision.component)?;
    let (code, settings) = files(&args, &loaded).await?;
    let delivered = Settings::parse(settings.as_bytes())?;
    warn_of_missing_roles(manifest, &delivered);

    let Some(cluster) = cluster else {
        let destination = Destination::new(name);
        let config_map_set = destination.config_map_set(
            code.as_ref(),
            &settings,
            signature.as_ref(),
            Capacity::CLIENT_SIDE_APPLY,
        )?;
        let mut objects = if args.no_rbac { Vec::new() } else { printed_roles(&args, manifest, &delivered)? };
        objects.extend(destination.objects(&config_map_set, &args.connection.namespace));
        if args.output == Some(Format::Argocd) {
            objects = argocd::application(&loaded.program, &args.connection.namespace, objects);
        }
        return output::print_objects(objects, args.output == Some(Format::Json));
    };
    let (destination, id) = (Destination::find(&cluster, name).await?, plugin_status::new_id());
    let config_map_set =
        destination.config_map_set(code.as_ref(), &settings, signature.as_ref(), Capacity::WHOLE)?;
    let installation = match Installation::find(&cluster).await {
        Err(error) if args.no_rbac && crate::flags::connection::is_forbidden(&error) => None,
        found => found?,
    };
    crate::installed::roles::check_claims(&cluster, installation.as_ref(), manifest, &delivered).await?;
    let are_ours = args.settings.is_some() || loaded.settings.is_empty();
    let roles =
        Roles::provide(&cluster, installation.filter(|_| !args.no_rbac), manifest, &delivered, are_ours)
            .await?;
    destination.write(&cluster, &config_map_set, &id).await?;

    let source = destination.source();
    let is_ignored = |status: &Status| status.ignored_sources.contains(&source);
    let format = Output {
        format: if args.output == Some(Format::Json) { output::Format::Json } else { output::Format::Text },
    };
    if args.no_wait {
        let (message, offered) = (format!("It is stored in {source}."), Some(loaded.revision.digest));
        return plugin_status::report(
            name,
            &Status { state: State::Checking, message, offered, ..Status::default() },
            format,
            true,
        );
    }
    let asked = |status: &Status| status.push.as_ref() == Some(&id) || is_ignored(status);
    let status = plugin_status::wait(&cluster, name, &args.wait, asked, |it| {
        plugin_status::is_decided(it) || is_ignored(it)
    })
    .await;
    if status.is_err() && destination.is_overwritten(&cluster, &id).await {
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
        && let Err(error) = roles.narrow(&sandbox, &status).await
    {
        eprintln!("warning: the host keeps its rights for earlier versions until the next push: {error:#}");
    }
    plugin_status::report(name, &status, format, status.state.is_accepted())
}

/// Only the host knows which keys it trusts, but a signature of other code is wrong for every host.
fn read_signature(code: &Path, named: Option<&Path>, component: &[u8]) -> anyhow::Result<Option<Signature>> {
    let beside = PathBuf::from(format!("{}{}", code.display(), signature::ENDING));
    let Some(path) = named.or(beside.exists().then_some(beside.as_path())) else { return Ok(None) };
    let signature = Signature::parse(&read(path, signature::MAX_BYTES as u64)?)
        .and_then(|it| it.check(component, &TrustedKeys::default()).map(|()| Some(it)));
    signature.with_context(|| format!("cannot push {} with {}", code.display(), path.display()))
}

fn printed_roles(args: &Args, manifest: &Manifest, settings: &Settings) -> anyhow::Result<Vec<Value>> {
    let (site, name) = (args.roles.site(&args.connection.namespace)?, &manifest.name);
    let rights = homeostat_runtime::roles::granted(&site, manifest, settings, &Resources::guess(manifest));
    let rights = rights.with_context(|| format!("a host would refuse plugin {name}, so it gets no roles"))?;
    Ok(site.plugin_roles(name, &rights.with(args.roles.kept_rights(&site, name)?)))
}

/// The code and the settings to deliver. With `--oci` the code goes to the registry instead.
async fn files(args: &Args, loaded: &LoadedPlugin) -> anyhow::Result<(Option<Bytes>, String)> {
    let (Revision { component, settings, .. }, manifest) = (&loaded.revision, &loaded.program.manifest);
    let Some(to) = &args.oci else {
        let text = if settings.oci.is_some() { settings.text_with(None) } else { loaded.settings.clone() };
        return Ok((Some(compression::compress(component)?), text));
    };
    anyhow::ensure!(to.digest.is_none(), "{to} names a digest, which only the push can tell; give a tag");
    let artifact = oci::Artifact::new(component.clone(), &manifest.name, &manifest.version)?;
    let pull_secret = args.pull_secret.clone().or_else(|| settings.oci.as_ref()?.pull_secret.clone());
    let text = settings.text_with(Some(&Oci {
        reference: artifact.pinned(to),
        pull_secret,
        plain_http: args.plain_http,
    }));
    Settings::parse(text.as_bytes())?;
    if !args.dry_run {
        oci::push(&artifact, to, args.plain_http).await?;
        eprintln!("Published {}", artifact.pinned(to));
    }
    Ok((None, text))
}
