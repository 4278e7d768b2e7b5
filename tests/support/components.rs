//! The repository's plugin projects, each built and compiled to machine code once, before any test waits for it.

use std::{
    collections::BTreeMap,
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    num::NonZeroU32,
    path::Path,
    sync::{Arc, LazyLock, OnceLock},
};

use anyhow::{Result, ensure};
use homeostat_core::plugin::{code::Plugin, limits::Limits};
use homeostat_sandbox::{Options, Sandbox};
use parking_lot::Mutex;

use super::{OrFail, Ran, block_on, code_cache, homeostat, repository, sources, target_dir};

/// What goes into a component beside its project's own files.
const BUILD_INPUTS: [&str; 4] = ["sdk", "wit", "host/devtools/build", "host/devtools/src/build"];

struct Prepared {
    code: Vec<u8>,
    loaded: Arc<dyn Plugin>,
}

/// The component of the project at `dir`, from the root of the repository. Its machine code is in [`code_cache`].
#[track_caller]
pub fn component(dir: &str) -> Vec<u8> {
    prepared(dir).code.clone()
}

/// The same component, in a sandbox in this process.
#[track_caller]
pub fn load(dir: &str) -> Arc<dyn Plugin> {
    prepared(dir).loaded.clone()
}

#[track_caller]
fn prepared(dir: &str) -> &'static Prepared {
    type Slot = &'static OnceLock<Result<Prepared>>;
    static SLOTS: Mutex<BTreeMap<String, Slot>> = Mutex::new(BTreeMap::new());
    let slot: Slot = SLOTS.lock().entry(dir.to_owned()).or_insert_with(|| Box::leak(Box::default()));
    let outcome = slot.get_or_init(|| {
        let code = build_if_stale(dir)?;
        Ok(Prepared { loaded: compile(&code)?, code })
    });
    outcome.as_ref().or_fail(&format!("build {dir}"))
}

/// Only cargo knows when a build is up to date. The other toolchains would take seconds in every run, and Python's
/// would give new bytes to compile.
fn build_if_stale(dir: &str) -> Result<Vec<u8>> {
    static SHARED_INPUTS: LazyLock<u64> = LazyLock::new(|| fingerprint(&BUILD_INPUTS));
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("components").join(dir);
    let inputs = if repository(dir).join("plugin.yaml").exists() { vec![dir, "engines"] } else { vec![dir] };
    let file = folder.join(format!("{:x}-{:x}.wasm", *SHARED_INPUTS, fingerprint(&inputs)));
    if file.exists() && !repository(dir).join("Cargo.toml").exists() {
        return Ok(fs::read(file)?);
    }
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder)?;
    build_project(&repository(dir), &file)
}

fn fingerprint(folders: &[&str]) -> u64 {
    let mut hasher = DefaultHasher::new();
    folders.iter().for_each(|folder| sources(&repository(folder)).hash(&mut hasher));
    hasher.finish()
}

/// `homeostat build`, in the repository's target folder, where a Rust project's dependencies are built already.
pub fn build_project(project: &Path, output: &Path) -> Result<Vec<u8>> {
    let mut command = homeostat();
    let ran = Ran::of(
        command.arg("build").arg(project).arg("-o").arg(output).env("CARGO_TARGET_DIR", target_dir()),
    );
    ensure!(ran.code == 0, ran.err);
    Ok(fs::read(output)?)
}

/// Compiles a component as a host does, into [`code_cache`].
pub fn compile(code: &[u8]) -> Result<Arc<dyn Plugin>> {
    static SANDBOX: LazyLock<Sandbox> = LazyLock::new(|| {
        Sandbox::new(Options { cache_dir: Some(code_cache()), ..Options::default() }).unwrap()
    });
    Ok(block_on(SANDBOX.load(code.to_vec().into(), &limits()))?)
}

/// The defaults, with time to spare on a loaded machine.
pub fn limits() -> Limits {
    let long = NonZeroU32::new(60_000).unwrap();
    Limits { time_ms: long, compile_seconds: long, ..Limits::default() }
}
