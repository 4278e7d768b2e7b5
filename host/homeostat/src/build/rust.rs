//! Builds a Rust plugin with cargo.

use std::{
    io::ErrorKind,
    path::{Path, PathBuf},
    process::Stdio,
};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use tokio::process::Command;

use super::Built;

const TARGET: &str = "wasm32-wasip2";

/// A profile of our own leaves the project's other builds, and their caches, as they are.
const PROFILE: &str = "plugin";

/// Given on the command line, so that a project needs no settings of its own. `strip` drops DWARF and
/// keeps the function names that backtraces show. There is no LTO, which would slow every rebuild.
const PROFILE_SETTINGS: [&str; 6] =
    ["inherits='release'", "opt-level='s'", "lto=false", "debug=false", "strip='debuginfo'", "panic='abort'"];

#[derive(Deserialize)]
struct Workspace {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    id: String,
    name: String,
    manifest_path: PathBuf,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Target {
    kind: Vec<String>,
}

#[derive(Deserialize)]
struct Artifact {
    package_id: String,
    filenames: Vec<PathBuf>,
}

pub(super) async fn build(dir: &Path) -> Result<Built> {
    let package = package_in(dir).await?;
    add_target_if_missing(dir).await?;

    let settings = PROFILE_SETTINGS.map(|setting| format!("--config=profile.{PROFILE}.{setting}"));
    let mut arguments = vec!["rustc", "--lib", "--crate-type=cdylib", "--package", &package.id];
    arguments.extend(["--target", TARGET, "--profile", PROFILE, "--message-format=json-render-diagnostics"]);
    arguments.extend(settings.iter().map(String::as_str));
    let messages = output_of("cargo", &arguments, dir).await?;

    let path = (messages.lines().filter_map(|line| serde_json::from_str::<Artifact>(line).ok()))
        .filter(|artifact| artifact.package_id == package.id)
        .flat_map(|artifact| artifact.filenames)
        .find(|file| file.extension().is_some_and(|extension| extension == "wasm"))
        .context("cargo made no .wasm file")?;
    let component = std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(Built { name: package.name, component })
}

async fn package_in(dir: &Path) -> Result<Package> {
    let metadata = output_of("cargo", &["metadata", "--no-deps", "--format-version=1"], dir).await?;
    let workspace: Workspace = serde_json::from_str(&metadata).context("cannot read cargo's metadata")?;
    let manifest = dir.join("Cargo.toml").canonicalize()?;
    let package = (workspace.packages.into_iter())
        .find(|package| package.manifest_path.canonicalize().is_ok_and(|path| path == manifest))
        .context("its Cargo.toml describes a workspace and no package. Name the folder of one plugin")?;
    ensure!(
        package.targets.iter().flat_map(|target| &target.kind).any(|kind| kind.ends_with("lib")),
        "the package {} has no library. A plugin's code starts in src/lib.rs",
        package.name
    );
    Ok(package)
}

async fn add_target_if_missing(dir: &Path) -> Result<()> {
    let libraries = output_of("rustc", &["--print=target-libdir", "--target", TARGET], dir).await?;
    if Path::new(libraries.trim_end()).read_dir().is_ok_and(|mut files| files.next().is_some()) {
        return Ok(());
    }
    eprintln!("Adding Rust's {TARGET} target");
    output_of("rustup", &["target", "add", TARGET], dir).await.with_context(|| {
        format!("Rust's {TARGET} target is missing. Add it with `rustup target add {TARGET}`")
    })?;
    Ok(())
}

/// Runs in `dir`, so that the project's own toolchain file and cargo settings apply.
async fn output_of(program: &str, arguments: &[&str], dir: &Path) -> Result<String> {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(dir).stdin(Stdio::null()).stdout(Stdio::piped()).kill_on_drop(true);
    let output = match command.spawn() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!("{program} is not on PATH. Install Rust from https://rustup.rs")
        }
        child => child.with_context(|| format!("cannot run {program}"))?.wait_with_output().await?,
    };
    ensure!(output.status.success(), "{program} failed, and says why above");
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
