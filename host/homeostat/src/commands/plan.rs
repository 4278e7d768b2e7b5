//! `homeostat plan`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use crate::install::settings;
use crate::plan::inputs;
use crate::plan::report::Report;
use crate::plan::simulation::{live, offline};
use anyhow::bail;
use clap::error::ErrorKind;
use homeostat_devtools::cli::compilation::Compilation;
use homeostat_devtools::cli::output::Output;
use homeostat_devtools::files::documents;
use homeostat_devtools::files::read::read_settings;

use crate::flags::catalog::CatalogFlags;
use crate::flags::connection::ObjectConnection;

/// Show what a plugin would do, and write nothing. Exits with 1 if a parent would fail
#[derive(clap::Args)]
#[command(mut_arg("namespace", |it| {
    it.help("The namespace of the objects given with -f [default: that of the kubeconfig's context]")
}))]
pub struct Args {
    /// A component's file, NAME or NAME@VERSION in the catalogue, or REGISTRY/REPOSITORY:TAG
    #[arg(value_name = "PLUGIN")]
    file: PathBuf,
    /// Objects to plan with, in place of the cluster's: a YAML or JSON file, a folder, or - for standard input
    #[arg(short = 'f', long = "filename", value_name = "FILE")]
    objects: Vec<PathBuf>,
    /// Ask no cluster: the objects given with -f are all that there is
    #[arg(long, requires = "objects")]
    offline: bool,
    /// Its settings [default: those that it has in the cluster, or else the catalogue's]
    #[arg(long, value_name = "FILE.yaml")]
    settings: Option<PathBuf>,
    /// Send the plugin's probes from this machine. Calls are never sent
    #[arg(long, conflicts_with = "offline")]
    probe: bool,
    /// Exit with 1 if anything would be written
    #[arg(long)]
    exit_code: bool,
    #[command(flatten)]
    source: CatalogFlags,
    #[command(flatten)]
    connection: ObjectConnection,
    #[command(flatten)]
    compilation: Compilation,
    #[command(flatten)]
    output: Output,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let namespace = args.connection.namespace.as_deref();
    if namespace.is_some() && args.objects.is_empty() {
        let why =
            "here -n is the namespace of the objects given with -f; give the host's as --host-namespace\n";
        bail!(clap::Error::raw(ErrorKind::MissingRequiredArgument, why));
    }
    let mut documents = Vec::new();
    for path in &args.objects {
        documents.extend(documents::read_all(path)?);
    }
    if documents.is_empty() && !args.objects.is_empty() {
        bail!("the files given with -f hold no objects");
    }
    let access = args.source.access()?;
    let choice = args.source.choose_file_or_other(&args.file, &access).await?;
    let cluster = if args.offline { None } else { Some(args.connection.open().await?) };
    let (code, sandbox) = (choice.fetch(&access).await?, args.compilation.sandbox()?.unoptimized()?);
    let given = args.settings.as_deref().map(read_settings).transpose()?;
    let program =
        Arc::new(settings::load(&sandbox, &code, choice.entry(), given, cluster.as_ref()).await?.program);

    let mut report = Report::new(&program.manifest, args.offline);
    let simulation = match &cluster {
        Some(cluster) => live(cluster, &program, args.probe, &mut report).await?,
        None => offline(&program, &documents, &args.connection.host_namespace)?,
    };
    report.notes.extend(args.offline.then(|| inputs::caveat(&documents)).flatten());
    let given =
        inputs::insert(&simulation, &program.manifest, cluster.as_ref(), namespace, documents).await?;
    let is_parent = |target| program.manifest.controllers.iter().any(|it| it.parent.kind().is_of(target));
    // Any parent may read an object of another kind.
    let only = Some(given.as_slice()).filter(|given| !given.is_empty() && given.iter().all(is_parent));
    report.add(simulation.run(only).await);
    if simulation.has_estimated() {
        report
            .notes
            .push("you may not send dry runs, so the server's part in these writes is estimated".into());
    }

    let is_finding = report.has_failures() || (args.exit_code && report.has_changes());
    args.output.report(!is_finding, serde_json::to_value(&report)?, &report.text())
}
