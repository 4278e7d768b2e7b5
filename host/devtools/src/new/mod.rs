//! `homeostat new`: writes a plugin project, from a language's template or from what a team has already.

mod chart;
mod engine_project;
mod example;
mod grant;
mod import;
mod metacontroller;
mod names;
mod trial;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::builder::PossibleValuesParser;
use homeostat_core::model::shell;

use self::import::Source;
use self::names::Names;
use crate::cli::compilation::Compilation;
use crate::cli::output;
use crate::embedded;
use crate::embedded::Sdk;

/// Write a new plugin project: a working operator with an example and a README
#[derive(clap::Args)]
pub struct Args {
    /// The project's folder, which is new or empty
    dir: PathBuf,
    /// The language to write it in
    #[arg(long, default_value = "rust", value_parser = PossibleValuesParser::new(Sdk::all().iter().map(|sdk| sdk.0)))]
    lang: String,
    /// The plugin's name, from which its kind is made too [default: the folder's name]
    #[arg(long)]
    name: Option<String>,
    /// Make it from a Helm chart (a folder, a .tgz or an oci:// reference), the file of a kro
    /// ResourceGraphDefinition, or Metacontroller's files
    #[arg(long, value_name = "PATH", conflicts_with = "lang")]
    from: Option<PathBuf>,
    /// Reach the chart's registry without TLS
    #[arg(long, requires = "from")]
    plain_http: bool,
    #[command(flatten)]
    compilation: Compilation,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let dir = &args.dir;
    let name = match args.name {
        Some(name) => name,
        None => std::path::absolute(dir)?.file_name().unwrap_or_default().to_string_lossy().into_owned(),
    };
    let names = Names::of(&name)?;
    match fs::read_dir(dir) {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        Err(error) => bail!("cannot use {} as a folder: {error}", dir.display()),
        Ok(entries) => ensure!(
            entries.flatten().all(|entry| entry.file_name() == ".git"),
            "{} is not empty. Name a new or an empty folder",
            dir.display()
        ),
    }
    let kinds = match &args.from {
        Some(from) => {
            let imported = async {
                let source = Source::open(from, args.plain_http).await?;
                source.import(dir, &name, &args.compilation.sandbox()?).await
            };
            imported.await.with_context(|| format!("cannot make a plugin from {}", from.display()))?
        }
        None => {
            write_template(&args.lang, dir, &names)?;
            vec![names.kind]
        }
    };
    let (noun, dir) = (if kinds.len() == 1 { "kind" } else { "kinds" }, dir.to_string_lossy());
    output::print(&format!(
        "Wrote the plugin {name}, for the {noun} {}, to {dir}\n\
         Run it on a local control plane with `homeostat dev {}`. Its README.md says more.",
        kinds.join(", "),
        shell::quote(&dir)
    ))?;
    Ok(ExitCode::SUCCESS)
}

fn write_template(language: &str, dir: &Path, names: &Names) -> Result<()> {
    let sdk = Sdk::all().into_iter().find(|sdk| sdk.0 == language).context("no such language")?;
    for (path, contents) in sdk.template() {
        embedded::write(&dir.join(names.fill(path)), names.fill(str::from_utf8(contents)?).as_bytes())?;
    }
    sdk.add_to(dir)
}
