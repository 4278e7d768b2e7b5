//! `homeostat build`: turns a plugin project into a component. Each language is a module beside this one.

mod built;
mod c;
pub(crate) mod cache;
mod chart_folder;
mod engine;
mod go;
mod helmignore;
mod plugin_file;
mod project;
mod python;
mod rust;
mod shrink;
mod tool;
mod typescript;
mod wrap;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::builder::{PathBufValueParser, TypedValueParser};
use homeostat_core::plugin::program::Program;

pub(crate) use self::chart_folder::{Files, MAX_CHART_BYTES, read_chart};
pub(crate) use self::helmignore::HELMIGNORE;
pub(crate) use self::plugin_file::{Engine, PLUGIN_FILE};
pub use self::project::{EXAMPLES, Language, Project, SETTINGS};
use crate::cli::compilation::Compilation;
use crate::cli::output;
use crate::files::atomic_file;

/// Build a plugin project into a .wasm file
#[derive(clap::Args)]
pub struct Args {
    /// The plugin project's folder
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Where to write the component [default: the project's name with .wasm, in the current folder]
    #[arg(short, long, value_name = "FILE.wasm", value_parser = PathBufValueParser::new().try_map(no_format))]
    output: Option<PathBuf>,
    #[command(flatten)]
    compilation: Compilation,
}

#[derive(Debug, thiserror::Error)]
#[error("here -o names the file to write, such as webapp.wasm")]
struct NotAFile;

/// Elsewhere `-o` names a format, so `-o json` is a mistake here, and must not write a file of that name.
fn no_format(path: PathBuf) -> Result<PathBuf, NotAFile> {
    match path.to_str() {
        Some("json" | "yaml" | "text") => Err(NotAFile),
        _ => Ok(path),
    }
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let project = Project::open(&args.dir)?;
    let built = project.build().await?;
    if project.language() == Language::Engine {
        let described = describe(&project, &built.component, &args.compilation).await;
        described.with_context(|| format!("cannot build {}", args.dir.display()))?;
    }
    let file = args.output.unwrap_or_else(|| format!("{}.wasm", built.name).into());
    atomic_file::write(&file, &built.component)?;
    output::print(&format!("Built {} ({} kB)", file.display(), built.component.len().div_ceil(1000)))?;
    Ok(ExitCode::SUCCESS)
}

/// No compiler has read a chart or a graph. Its engine does so in `describe`, and reports the mistakes.
async fn describe(project: &Project, component: &[u8], compilation: &Compilation) -> Result<()> {
    let (settings, sandbox) = (project.settings()?, compilation.sandbox()?.unoptimized()?);
    let code = sandbox.load(component.to_vec().into(), &settings.limits).await?;
    Program::load(None, code, settings.terms()).await?;
    Ok(())
}
