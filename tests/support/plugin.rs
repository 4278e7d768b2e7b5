//! A plugin as a host is given it: code and settings.

use std::fs;

use serde_json::{Value, json};

use super::{compile, component, repository, yaml};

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

    /// One of those in plugins/, with the settings that it comes with.
    #[track_caller]
    pub fn shipped(name: &str) -> Self {
        let dir = format!("plugins/{name}");
        let settings = fs::read_to_string(repository(&dir).join("settings.yaml"));
        Self::built(name, &dir).with(settings.map_or(json!({}), |text| yaml(&text)))
    }

    /// The same as release 1.0 had it: what `homeostat build` made of that release's sources, packed with `zstd`.
    #[track_caller]
    pub fn of_1_0(name: &str) -> Self {
        let packed = fs::read(repository(&format!("tests/fixtures/{name}-1.0.wasm.zst"))).unwrap();
        let code = zstd::decode_all(&*packed).unwrap();
        compile(&code).unwrap();
        Self { code, ..Self::shipped(name) }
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

/// `limits.timeMs` for a test that waits for a loop to be stopped. A loop may run at low priority, where the tests beside
/// it may leave it a hundredth of a core.
pub const LOOP_MS: u32 = 100;
