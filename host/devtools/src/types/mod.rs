//! `homeostat types`: prints types for another project's CRDs. Each language is a module beside this one.

mod go;
mod model;
mod names;
mod python;
mod rust;
mod typescript;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use self::model::Model;
use crate::build;
use crate::cli::output;
use crate::files::documents::{self, Document};

/// Print types for another project's CRDs, to read its objects and to desire them as children
#[derive(Debug, clap::Args)]
pub struct Args {
    /// YAML or JSON files, folders of them, or - for standard input. Objects that are not CRDs are skipped
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The language to print [default: that of the project in the current folder]
    #[arg(long, value_enum)]
    lang: Option<Language>,
    /// Only this kind, or the CRD of this name. It can be given several times
    #[arg(long = "kind", value_name = "KIND")]
    kinds: Vec<String>,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Language {
    Go,
    Python,
    Rust,
    Typescript,
}

impl Language {
    fn of_current_folder() -> Result<Self> {
        match build::Language::of(Path::new(".")) {
            Some(build::Language::Go) => Ok(Self::Go),
            Some(build::Language::Python) => Ok(Self::Python),
            Some(build::Language::Rust) => Ok(Self::Rust),
            Some(build::Language::TypeScript) => Ok(Self::Typescript),
            Some(build::Language::C | build::Language::Engine) | None => bail!(
                "the current folder has no project in Go, Python, Rust or TypeScript. Name the language with --lang"
            ),
        }
    }

    fn print(self, crds: &[Document]) -> Result<String> {
        Ok(match self {
            Self::Go => go::print(&Model::of(crds, &[])?),
            Self::Python => python::print(&Model::of(crds, python::RESERVED_TYPES)?),
            Self::Rust => rust::print(&Model::of(crds, rust::RESERVED_TYPES)?),
            Self::Typescript => typescript::print(&Model::of(crds, &[])?),
        })
    }
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let language = args.lang.map_or_else(Language::of_current_folder, Ok)?;
    let mut found = Vec::new();
    for file in &args.files {
        found.extend(documents::read_all(file)?);
    }
    output::print(&language.print(&select(found, &args.kinds)?)?)?;
    Ok(ExitCode::SUCCESS)
}

/// The CRDs that are asked for, each once, and sorted so that the order of the files does not change the output.
fn select(mut crds: Vec<Document>, kinds: &[String]) -> Result<Vec<Document>> {
    crds.retain(|document| document.target.kind == "CustomResourceDefinition");
    ensure!(!crds.is_empty(), "the input has no CustomResourceDefinition");
    crds.sort_by(|a, b| a.target.name.cmp(&b.target.name));

    let is_named = |crd: &Document, name: &str| {
        crd.target.name == name || kind_of(&crd.object).eq_ignore_ascii_case(name)
    };
    if let Some(missing) = kinds.iter().find(|name| !crds.iter().any(|crd| is_named(crd, name))) {
        let present: Vec<&str> = crds.iter().map(|crd| kind_of(&crd.object)).collect();
        bail!("the input has no CRD for {missing}. Its kinds are {}", present.join(", "));
    }
    crds.retain(|crd| kinds.is_empty() || kinds.iter().any(|name| is_named(crd, name)));

    crds.dedup_by(|a, b| a.target.name == b.target.name && a.object["spec"] == b.object["spec"]);
    if let Some([a, b]) = crds.windows(2).find(|pair| pair[0].target.name == pair[1].target.name) {
        bail!("{} and {} define {} differently. Give only one", a.origin, b.origin, a.target.name);
    }
    Ok(crds)
}

fn kind_of(crd: &Value) -> &str {
    crd["spec"]["names"]["kind"].as_str().unwrap_or_default()
}
