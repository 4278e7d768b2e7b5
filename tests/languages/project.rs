//! A project made by `homeostat new` outside the checkout, and `homeostat dev` on it.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use homeostat_lab::Process;

use crate::support::*;

/// The folder of the `webapp` plugin in a language, from the root of the repository.
pub fn webapp_in(language: &str) -> String {
    if language == "rust" { "plugins/webapp".into() } else { format!("plugins/webapp-{language}") }
}

/// The text files that an author wrote below `folder`.
pub fn sources(folder: &Path) -> Vec<(PathBuf, String)> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().to_string_lossy();
        if name.starts_with('.') || ["node_modules", "target"].contains(&&*name) {
            continue;
        }
        match fs::read_to_string(&path) {
            Ok(text) => found.push((path, text)),
            Err(_) if path.is_dir() => found.extend(sources(&path)),
            Err(_) => {}
        }
    }
    found
}

pub struct Project {
    pub dir: PathBuf,
    scratch: Scratch,
}

impl Project {
    const KIND: Kind = ("kind-words.example.com/v1", "KindWords");

    #[track_caller]
    pub fn new(language: &str) -> Self {
        let scratch = Scratch::new().unwrap();
        let dir = scratch.path().join("my plugins/kind-words");
        succeed(homeostat().arg("new").arg(&dir).args(["--lang", language]));
        let project = Self { dir, scratch };
        if language == "rust" {
            // With the versions and features of plugins/webapp, its dependencies are compiled already.
            fs::copy(repository("Cargo.lock"), project.dir.join("Cargo.lock")).unwrap();
            project.replace(r#"features = ["derive"]"#, r#"features = ["derive", "rc"]"#);
        }
        project
    }

    /// Edits and saves each source file that holds `from`.
    #[track_caller]
    pub fn replace(&self, from: &str, to: &str) {
        let mut files = sources(&self.dir);
        files.retain(|(_, text)| text.contains(from));
        assert!(!files.is_empty(), "no file holds {from:?}");
        files.iter().for_each(|(path, text)| fs::write(path, text.replace(from, to)).unwrap());
    }

    /// Starts `dev`, with a control plane of its own, and waits until the example is Ready.
    #[track_caller]
    pub fn dev(&self) -> Dev {
        let log = self.scratch.path().join("dev.log");
        let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
        let mut command = homeostat();
        command.args(["dev", "."]).current_dir(&self.dir).env("CARGO_TARGET_DIR", target);
        let mut output = Output { process: Process::start(&mut command, &log).unwrap(), log };
        let api = Api::new(Path::new(output.line_after("export KUBECONFIG=").trim_matches('\'')), "default");
        output.line_after("Ready KindWords default/hello");
        api.wait_for_condition(Self::KIND, "hello", "Ready", "True");
        Dev { api, _output: output }
    }
}

/// Dropping it ends `dev` and its control plane.
pub struct Dev {
    api: Api,
    _output: Output,
}

impl Dev {
    #[track_caller]
    pub fn wait_for_greeting(&self, greeting: &str) {
        let look = || self.api.get(CONFIG_MAP, "hello")["data"]["greeting"].take();
        eventually_within(PATIENCE * 4, greeting, || look() == greeting);
    }
}

struct Output {
    process: Process,
    log: PathBuf,
}

impl Output {
    #[track_caller]
    fn line_after(&mut self, text: &str) -> String {
        // The first build may have tools to fetch and every dependency to compile.
        eventually_within(PATIENCE * 10, text, || {
            let log = fs::read_to_string(&self.log).unwrap_or_default();
            assert!(self.process.exit_status().is_none() && !log.contains("for a fix"), "dev failed");
            Some(log.split_once(text)?.1.split_once('\n')?.0.to_owned())
        })
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("--- what dev said\n{}", fs::read_to_string(&self.log).unwrap_or_default());
        }
    }
}

/// What the command prints on standard output.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    if command.get_envs().all(|(name, _)| name != "PATH") {
        command.env("PATH", crate::support::path_with_toolchains());
    }
    let output = command.output().or_fail(&format!("run {command:?}"));
    let [out, errors] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "{command:?} failed:\n{out}{errors}");
    out
}
