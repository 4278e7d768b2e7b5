//! `homeostat publish`. The index is written last, so a run that is cut short leaves the catalogue as it was.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use homeostat_core::model::text::printable;
use homeostat_core::plugin::permissions::Permissions;
use homeostat_devtools::catalog::{Access, Entry, Release, Store, projects};
use homeostat_devtools::cli::compilation::Compilation;
use homeostat_devtools::cli::output::Output;
use homeostat_runtime::delivery::oci::{Reference, Scope};
use homeostat_runtime::delivery::signature::Signature;
use homeostat_runtime::resources::Resources;
use homeostat_sandbox::Sandbox;
use serde_json::json;

use crate::flags::values;
use crate::loaded::LoadedPlugin;

/// Build a folder of projects, and add them to a catalogue in a registry or a folder
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("destination").args(["oci", "folder"]).required(true)))]
pub struct Args {
    /// The folder above the projects. Those that have a README.md are published
    dir: PathBuf,
    /// Publish at REGISTRY/REPOSITORY[:TAG]
    #[arg(long, value_name = "REFERENCE", value_parser = tagged)]
    oci: Option<Reference>,
    /// Publish in this folder
    #[arg(long, value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Only these projects
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', value_parser = values::plugin_name)]
    only: Vec<String>,
    /// Reach the registry without TLS
    #[arg(long, conflicts_with = "folder")]
    plain_http: bool,
    #[command(flatten)]
    compilation: Compilation,
    #[command(flatten)]
    output: Output,
}

fn tagged(text: &str) -> Result<Reference> {
    let reference: Reference = text.parse()?;
    ensure!(reference.digest.is_none(), "only the index's content can tell its digest; give a tag");
    Ok(reference)
}

struct Built {
    name: String,
    release: Release,
    component: Bytes,
    signature: Option<Signature>,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let (entries, store) = (chosen(&args)?, store(&args)?);
    let access = Access { plain_http: args.plain_http, ..Access::default() };
    let read =
        async || store.read(Scope::Push, &access).await.with_context(|| format!("cannot add to {store}"));
    // A wrong login shows before the builds. The index is read again after them, since they may take minutes.
    read().await?;
    let (sandbox, mut all) = (args.compilation.sandbox()?.unoptimized()?, Vec::new());
    for entry in entries {
        let name = entry.name.clone();
        all.push(build(entry, &sandbox).await.with_context(|| format!("cannot publish {name}"))?);
    }

    let (mut index, mut plugins, mut lines) = (read().await?.unwrap_or_default(), Vec::new(), Vec::new());
    for Built { name, mut release, component, signature } in all {
        let releases = index.plugins.entry(name.clone()).or_default();
        let earlier = releases.iter().find(|it| it.version == release.version).cloned();
        // The same code is written again, which mends a catalogue that has lost it.
        if earlier.as_ref().is_none_or(|it| it.digest == release.digest) {
            store.write_code(&name, &mut release, component, signature.as_ref(), &access).await?;
        }
        let state = match &earlier {
            None => "Added",
            Some(it) if (it.digest, &it.listing) == (release.digest, &release.listing) => "Unchanged",
            Some(_) => "Kept",
        };
        releases.extend(earlier.is_none().then(|| release.clone()));
        let listed = earlier.unwrap_or(release);
        let (version, location) = (&listed.version, store.location(&name, &listed)?.to_string());
        if state == "Kept" {
            let version = printable(version);
            eprintln!(
                "warning: {name} {version} was published with other content, which stays. Raise its version"
            );
        }
        lines.push(printable(&format!("{state} {name} {version}: {location}")));
        plugins.push(json!({"name": name, "version": version, "digest": listed.digest, "location": location, "state": state}));
    }
    let written = store.write_index(&index, &access).await?;
    lines.push(format!("Published {written}"));
    args.output.report(true, json!({"index": written, "plugins": plugins}), &lines.join("\n"))
}

fn chosen(args: &Args) -> Result<Vec<Entry>> {
    let mut found = projects(&args.dir)?;
    for name in &args.only {
        ensure!(found.contains_key(name), "{} has no project {name} with a README.md", args.dir.display());
    }
    found.retain(|name, _| args.only.is_empty() || args.only.contains(name));
    found.into_values().collect()
}

fn store(args: &Args) -> Result<Store> {
    let Some(folder) = &args.folder else {
        return args.oci.clone().map(Store::Registry).context("give --oci or --folder");
    };
    ensure!(
        folder.canonicalize().ok() != Some(args.dir.canonicalize()?),
        "an index in {} would hide the projects there; give --folder another",
        folder.display()
    );
    Ok(Store::Folder(folder.clone()))
}

/// What is published loads, and its grant is enough for it.
async fn build(entry: Entry, sandbox: &Sandbox) -> Result<Built> {
    let code = entry.location.fetch(&Access::default()).await?;
    let settings = entry.listing.parsed_settings()?.text_with(None);
    let loaded = LoadedPlugin::new(sandbox, &code.component, settings).await;
    let loaded = match entry.listing.needs_settings {
        true => loaded.context("with the sample settings in its README.md")?,
        false => loaded?,
    };
    let manifest = &loaded.program.manifest;
    entry.check(manifest)?;
    if !entry.listing.needs_settings {
        let (permissions, resources) =
            (Permissions::new(manifest, &loaded.program.terms.grant, ""), Resources::guess(manifest));
        permissions.check_manifest(manifest, |kind| resources.of(kind).namespaced)?;
    }
    let release = Release::new(manifest.version.clone(), loaded.revision.code, entry.listing);
    let signature = code.signature(&Access::default()).await?;
    Ok(Built { name: entry.name, release, component: code.component, signature })
}
