//! A plugin project: its layout, its language, and the builder for that language.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use homeostat_core::plugin::settings::Settings;

use super::built::Built;
use super::plugin_file::PLUGIN_FILE;
use super::{c, engine, go, python, rust, shrink, typescript};
use crate::embedded::{IN_PROJECT, Sdk};
use crate::files::read::read_settings;

/// In a project: the plugin's settings, and the folder of its sample objects.
pub const SETTINGS: &str = "settings.yaml";
pub const EXAMPLES: &str = "examples";

/// The interface that every plugin exports, without its version.
const CONTRACT: &[u8] = b"homeostat:plugin/reconciler@";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Language {
    Go,
    Python,
    Rust,
    TypeScript,
    C,
    /// A chart or a graph, which an engine runs.
    Engine,
}

impl Language {
    /// None where the folder holds no project.
    pub fn of(dir: &Path) -> Option<Self> {
        MARKERS.into_iter().find(|(marker, _)| dir.join(marker).is_file()).map(|(_, language)| language)
    }
}

/// The file that marks a project as being in a language. The first one found decides.
const MARKERS: [(&str, Language); 6] = [
    ("Cargo.toml", Language::Rust),
    ("go.mod", Language::Go),
    ("pyproject.toml", Language::Python),
    ("package.json", Language::TypeScript),
    (c::FLAGS_FILE, Language::C),
    (PLUGIN_FILE, Language::Engine),
];

/// A folder that holds a plugin's source.
pub struct Project {
    dir: PathBuf,
    language: Language,
}

impl Project {
    pub fn open(dir: &Path) -> Result<Self> {
        ensure!(dir.is_dir(), "{} is not a folder. Name the folder of a plugin project", dir.display());
        let Some(language) = Language::of(dir) else {
            let markers = MARKERS.map(|(marker, _)| marker).join(" or ");
            bail!("{} has no {markers}. Name the folder of a plugin project", dir.display());
        };
        Ok(Self { dir: dir.to_owned(), language })
    }

    pub fn language(&self) -> Language {
        self.language
    }

    /// The defaults where it has no such file.
    pub fn settings(&self) -> Result<Settings> {
        let file = self.dir.join(SETTINGS);
        let text = if file.exists() { read_settings(&file)? } else { String::new() };
        Ok(Settings::parse(text.as_bytes())?)
    }

    /// The compiler's own messages go to standard error. Dropping the future stops the build.
    pub async fn build(&self) -> Result<Built> {
        self.restore_sdk()?;
        let built = match self.language {
            Language::Go => go::build(&self.dir).await,
            Language::Python => python::build(&self.dir).await,
            Language::Rust => rust::build(&self.dir).await,
            Language::TypeScript => typescript::build(&self.dir).await,
            Language::C => c::build(&self.dir).await,
            Language::Engine => engine::build(&self.dir).await,
        };
        let built = built.with_context(|| format!("cannot build {}", self.dir.display()))?;
        ensure!(
            built.component.windows(CONTRACT.len()).any(|window| window == CONTRACT),
            "{} compiles, but exports no plugin. Register the plugin with its SDK, as a project from `homeostat new` does",
            self.dir.display()
        );
        let component = shrink::shrink(&built.component).context("the compiler's output is malformed")?;
        Ok(Built { component, ..built })
    }

    /// As [`Self::build`], but made to be ready soon after an edit, at the cost of slower passes.
    pub async fn draft(&self) -> Result<Built> {
        self.restore_sdk()?;
        let built = match self.language {
            Language::Python => python::draft(&self.dir).await,
            Language::TypeScript => typescript::draft(&self.dir).await,
            _ => return self.build().await,
        };
        built.with_context(|| format!("cannot build {}", self.dir.display()))
    }

    /// A project whose build file names the SDK's folder gets this binary's copy if it has none.
    fn restore_sdk(&self) -> Result<()> {
        let markers = MARKERS.iter().filter_map(|(marker, _)| fs::read_to_string(self.dir.join(marker)).ok());
        let is_named = markers.into_iter().any(|text| text.contains(IN_PROJECT));
        let language = format!("{:?}", self.language);
        let sdk = Sdk::all().into_iter().find(|sdk| sdk.0.eq_ignore_ascii_case(&language));
        sdk.filter(|_| is_named).map_or(Ok(()), |sdk| sdk.add_to(&self.dir))
    }
}
