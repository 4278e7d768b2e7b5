//! Plugins for tests, each built once a run by `homeostat build`.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::{Arc, OnceLock},
};

use homeostat_lab::Scratch;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::OrFail;

/// A path from the root of the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().join(path)
}

/// The real binary. It shares one cache of compiled code, and finds no cluster unless it is given one.
pub fn homeostat() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_homeostat"));
    command
        .env("HOMEOSTAT_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("compiled"))
        .env("KUBECONFIG", "/nonexistent/kubeconfig")
        .env_remove("KUBERNETES_SERVICE_HOST")
        .env("PATH", super::path_with_toolchains())
        .env("NO_COLOR", "1");
    command
}

/// The component of the project at `dir`, from the root of the repository.
#[track_caller]
pub fn component(dir: &str) -> Vec<u8> {
    type Build = OnceLock<Result<Vec<u8>, String>>;
    static BUILDS: Mutex<BTreeMap<String, Arc<Build>>> = Mutex::new(BTreeMap::new());
    let build = BUILDS.lock().entry(dir.to_owned()).or_default().clone();
    let outcome = build.get_or_init(|| {
        let scratch = Scratch::new().unwrap();
        let file = scratch.path().join("plugin.wasm");
        let output = homeostat().arg("build").arg(repository(dir)).arg("-o").arg(&file).output().unwrap();
        fs::read(file).map_err(|_| String::from_utf8_lossy(&output.stderr).into_owned())
    });
    outcome.clone().or_fail(&format!("build {dir}"))
}

/// `NAME.wasm` and `NAME.yaml`.
#[derive(Clone)]
pub struct Plugin {
    pub name: String,
    pub code: Vec<u8>,
    pub settings: Value,
}

impl Plugin {
    /// The project at `dir`, from the root of the repository, with no settings.
    #[track_caller]
    pub fn built(name: &str, dir: &str) -> Self {
        Self { name: name.to_owned(), code: component(dir), settings: json!({}) }
    }

    #[track_caller]
    pub fn webapp() -> Self {
        Self::built("webapp", "plugins/webapp")
    }

    #[track_caller]
    pub fn bundle() -> Self {
        Self::built("bundle", "plugins/bundle")
    }

    /// The plugin that has this manifest and does what each parent's spec says. See `World::manifest`.
    #[track_caller]
    pub fn puppet(manifest: Value) -> Self {
        let name = manifest["name"].as_str().expect("the manifest has no name");
        Self::built(name, "tests/plugins/puppet").with(json!({"config": {"manifest": manifest}}))
    }

    /// Merges `settings` in, as a merge patch does.
    pub fn with(mut self, settings: Value) -> Self {
        json_patch::merge(&mut self.settings, &settings);
        self
    }

    /// The same logic in different bytes: a custom section that holds `mark` is added.
    pub fn rebuilt(mut self, mark: &str) -> Self {
        let length = u8::try_from(mark.len()).ok().filter(|length| *length < 127).expect("a short mark");
        self.code.extend([0, length + 1, length]);
        self.code.extend(mark.bytes());
        self
    }
}
