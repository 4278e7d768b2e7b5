//! The SDKs, their templates, the engines and the contract, embedded in the binary so that a project needs no registry.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use homeostat_core::model::sha256::Sha256;

/// The folder in which a project keeps its copy of the SDK.
pub const IN_PROJECT: &str = ".homeostat-sdk";

/// By their paths below sdk/.
const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/sdk.rs"));
/// By their paths below engines/.
const ENGINE_FILES: &[File] = include!(concat!(env!("OUT_DIR"), "/engines.rs"));

const CONTRACT: File = ("wit/plugin.wit", include_bytes!("../wit/plugin.wit"));
const LICENSE: File = ("LICENSE", include_bytes!("../LICENSE"));
const TEMPLATE: &str = "template/";

/// A relative path and its contents.
pub type File = (&'static str, &'static [u8]);

/// What the binary has of one folder of sdk/.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sdk(pub &'static str);

impl Sdk {
    pub fn all() -> Vec<Self> {
        let names = FILES.iter().filter_map(|(path, _)| path.split_once('/'));
        let mut all: Vec<_> =
            names.filter(|(_, rest)| rest.starts_with(TEMPLATE)).map(|(name, _)| Self(name)).collect();
        all.dedup();
        all
    }

    pub fn template(self) -> impl Iterator<Item = File> {
        self.folder().filter_map(|(path, contents)| Some((path.strip_prefix(TEMPLATE)?, contents)))
    }

    /// The SDK itself, its licence, and the contract as `wit/plugin.wit`.
    pub fn files(self) -> impl Iterator<Item = File> {
        self.folder().filter(|(path, _)| !path.starts_with(TEMPLATE)).chain([CONTRACT, LICENSE])
    }

    /// Changes with any of [`Self::files`]. It names what is built from them.
    pub fn fingerprint(self) -> String {
        fingerprint(self.files())
    }

    /// Writes [`Self::files`] into `folder`.
    pub fn unpack(self, folder: &Path) -> Result<()> {
        self.files().try_for_each(|(path, contents)| write(&folder.join(path), contents))
    }

    /// Copies the SDK into a project, atomically. An existing copy is left alone, since the project is written against it.
    pub fn add_to(self, project: &Path) -> Result<()> {
        let folder = project.join(IN_PROJECT);
        if folder.exists() {
            return Ok(());
        }
        let add = || {
            let draft = tempfile::tempdir_in(project)?;
            self.unpack(&draft.path().join(IN_PROJECT))?;
            anyhow::Ok(fs::rename(draft.path().join(IN_PROJECT), &folder)?)
        };
        add().with_context(|| format!("cannot write {}", folder.display()))
    }

    fn folder(self) -> impl Iterator<Item = File> {
        (FILES.iter()).filter_map(move |(path, contents)| {
            Some((path.strip_prefix(self.0)?.strip_prefix('/')?, *contents))
        })
    }
}

/// What an engine is built from, by the paths that its go.mod expects: itself, engines/project and the Go SDK.
pub fn engine_sources(engine: &str) -> Vec<(String, &'static [u8])> {
    let is_needed = |path: &str| [engine, "project"].iter().any(|folder| Path::new(path).starts_with(folder));
    let own = ENGINE_FILES.iter().filter(|(path, _)| is_needed(path));
    let own = own.map(|(path, contents)| (format!("engines/{path}"), *contents));
    own.chain(Sdk("go").files().map(|(path, contents)| (format!("sdk/go/{path}"), contents))).collect()
}

/// Changes with the path or the contents of any of these files.
pub fn fingerprint<'a>(files: impl Iterator<Item = (&'a str, &'static [u8])>) -> String {
    let digests = files.flat_map(|(path, contents)| [path.as_bytes(), contents].map(Sha256::of));
    Sha256::of(&digests.flat_map(|digest| digest.0).collect::<Vec<_>>()).short()
}

/// The WIT package with its version, as in `homeostat:plugin@1.0.0`.
pub fn contract_name() -> &'static str {
    let mut lines = str::from_utf8(CONTRACT.1).unwrap_or_default().lines();
    lines.find_map(|line| line.strip_prefix("package ")?.strip_suffix(';')).unwrap_or_default()
}

pub fn write(path: &Path, contents: &[u8]) -> Result<()> {
    let write = || path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, contents));
    write().with_context(|| format!("cannot write {}", path.display()))
}
