//! Builds a Python plugin with componentize-py, through the scripts in the SDK's `builder/`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use homeostat_core::model::sha256::Sha256;
use serde::Deserialize;

use super::built::Built;
use super::cache;
use super::tool::{Tool, read, utf8};
use crate::embedded::{IN_PROJECT, Sdk};

const PYTHON: Tool = Tool { program: "python3", install_hint: "Install Python 3.11 or later, with pip" };
const SDK: Sdk = Sdk("python");

/// What `builder/project.py` says. Projects keep their SDK, so later versions must go on reading this.
#[derive(Deserialize)]
struct Description {
    name: String,
    /// componentize-py, at the version that the SDK is written for.
    tool: String,
    dependencies: Vec<String>,
    /// Changes with anything that goes into a component but the project's own files.
    runtime: String,
}

struct Project {
    dir: PathBuf,
    sdk: PathBuf,
    /// The description with the project's files, which the component loads.
    json: String,
    description: Description,
}

/// The component has the project's modules loaded, so a pass starts at once.
pub(super) async fn build(dir: &Path) -> Result<Built> {
    let project = Project::read(dir).await?;
    let component = project.snapshot("whole").await?;
    Ok(project.built(component))
}

/// The component loads the project's modules in each pass, and is otherwise the same after every edit.
pub(super) async fn draft(dir: &Path) -> Result<Built> {
    let project = Project::read(dir).await?;
    let make = async |folder: &Path| {
        eprintln!("Preparing Python for this project. Edits will not need this step");
        Ok(fs::write(folder.join("runtime.wasm"), project.snapshot("runtime").await?)?)
    };
    let name = format!("python-runtime-{}", project.description.runtime);
    let runtime = read(&cache::folder(&name, make).await?.join("runtime.wasm"))?;
    let component = homeostat_sandbox::with_stdin(runtime, project.json.as_bytes());
    Ok(project.built(component))
}

impl Project {
    async fn read(dir: &Path) -> Result<Self> {
        let dir = dir.canonicalize()?;
        let mut sdk = dir.join(IN_PROJECT);
        if !sdk.exists() {
            let name = format!("python-sdk-{}", SDK.fingerprint());
            sdk = cache::folder(&name, async |folder: &Path| SDK.unpack(folder)).await?;
        }
        let json = PYTHON.output(&["-I", "-S", utf8(&sdk.join("builder/project.py"))?, "."], &dir).await?;
        let description = serde_json::from_str(&json)
            .with_context(|| format!("{} is not a Python SDK. Delete it to get a new one", sdk.display()))?;
        Ok(Self { dir, sdk, json, description })
    }

    async fn snapshot(&self, mode: &str) -> Result<Vec<u8>> {
        let tool = self.install(std::slice::from_ref(&self.description.tool)).await?;
        let libraries = self.install(&self.description.dependencies).await?;
        let name = format!("python-bases-{}", self.description.runtime);
        // A read-only cache is still usable.
        let bases = cache::folder(&name, async |_: &Path| Ok(())).await.ok();
        // Each change to a project's SDK or dependencies leaves a runtime, bases and packages behind.
        cache::prune("python-");
        let work = tempfile::tempdir().context("cannot make a temporary folder")?;
        fs::write(work.path().join("project.json"), &self.json)?;
        let script = self.sdk.join("builder/snapshot.py");
        let mut arguments =
            vec!["-I", "-S", utf8(&script)?, mode, utf8(work.path())?, utf8(&tool)?, utf8(&libraries)?];
        arguments.extend(bases.as_deref().map(utf8).transpose()?);
        PYTHON.output(&arguments, &self.dir).await?;
        read(&work.path().join("component.wasm"))
    }

    /// A folder with these packages and those that they need.
    async fn install(&self, requirements: &[String]) -> Result<PathBuf> {
        let install = async |folder: &Path| {
            if requirements.is_empty() {
                return Ok(());
            }
            let list = requirements.join(", ");
            eprintln!("Installing {list}");
            let mut arguments = vec!["-P", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"];
            // Its warnings are about the system's own packages, which this leaves alone.
            arguments.extend(["--no-warn-conflicts", "--root-user-action=ignore"]);
            arguments.extend(["--no-input", "--no-compile", "--no-user", "--target", utf8(folder)?, "--"]);
            arguments.extend(requirements.iter().map(String::as_str));
            let installed = PYTHON.output(&arguments, &self.dir).await;
            installed.map(drop).with_context(|| format!("cannot install {list} with `python3 -m pip`"))
        };
        let name = format!("python-packages-{}", Sha256::of(requirements.join("\n").as_bytes()).short());
        cache::folder(&name, install).await
    }

    fn built(self, component: Vec<u8>) -> Built {
        Built { name: self.description.name, component, sources: Vec::new() }
    }
}
