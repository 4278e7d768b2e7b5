//! The server that a project's `outside.yaml` names, started as `verify` starts it.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use homeostat_lab::{Port, Process, Programs};

use super::*;

const MOTO: &str = "moto[server]==5.2.1";
const POSTGRESQL: &str = "17";

pub struct OutsideServer {
    process: Option<Process>,
    project: &'static str,
    env: Vec<(&'static str, OsString)>,
    port: Port,
    scratch: Scratch,
}

/// The variables with which the tests' projects find moto and PostgreSQL. What the machine lacks is installed.
pub fn outside_env() -> &'static [(&'static str, OsString)] {
    static ENV: LazyLock<Vec<(&str, OsString)>> = LazyLock::new(|| {
        let shell = |script: &str| {
            let mut command = Command::new("sh");
            command.args(["-c", script]).env("PATH", path_with_toolchains());
            command
        };
        let mut folders = Vec::from_iter(env::split_paths(path_with_toolchains()));
        if Ran::of(&mut shell(
            "command -v openssl && { command -v initdb || ls /usr/lib/postgresql/*/bin/initdb; }",
        ))
        .code
            != 0
        {
            folders.push(
                block_on(Programs::from_env().package("postgresql", POSTGRESQL)).or_fail("get PostgreSQL"),
            );
        }
        let packages = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("moto");
        let has_moto =
            "import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, ['moto', 'flask_cors'])))";
        let script = format!(
            "python3 -c \"{has_moto}\" || python3 -m pip install -q --target \"$PYTHONPATH\" '{MOTO}'"
        );
        succeed(shell(&script).env("PYTHONPATH", &packages));
        vec![("PATH", env::join_paths(folders).unwrap()), ("PYTHONPATH", packages.into())]
    });
    &ENV
}

impl OutsideServer {
    /// Waits until it is ready, and applies the objects that it has made up.
    #[track_caller]
    pub fn start(project: &'static str, api: &Api) -> Self {
        Self::start_with(project, api, outside_env().to_vec())
    }

    /// The same, with these variables in place of [`outside_env`].
    #[track_caller]
    pub fn start_with(project: &'static str, api: &Api, env: Vec<(&'static str, OsString)>) -> Self {
        let (port, scratch) = (Port::reserve().unwrap(), Scratch::new().unwrap());
        let mut server = Self { process: None, project, env, port, scratch };
        let process = Process::start(&mut server.command("start", &[]), &server.scratch.path().join("log"));
        server.process = Some(process.or_fail("start the server"));
        let objects = server.scratch.path().join("objects.yaml");
        eventually("the server", || {
            server.process.as_mut().unwrap().check().or_fail("start the server");
            objects.exists() && Ran::of(&mut server.command("list", &[])).code == 0
        });
        api.apply_yaml(&fs::read_to_string(objects).unwrap());
        server
    }

    /// `start` or `list`, with further arguments.
    pub fn command(&self, name: &str, more: &[&str]) -> Command {
        let folder = repository(self.project);
        let words = yaml(&fs::read_to_string(folder.join("outside.yaml")).unwrap())[name].take();
        let mut command = self.program(text(&words[0]));
        command.args(items(&words)[1..].iter().map(text)).args(more);
        command
    }

    /// One that finds the server as its own commands do.
    pub fn program(&self, name: &str) -> Command {
        let folder = repository(self.project);
        let mut command = Command::new(if name.contains('/') { folder.join(name) } else { name.into() });
        command.current_dir(folder).envs(self.env.iter().cloned());
        command.env("PORT", self.port.address().port().to_string()).env("SCRATCH", self.scratch.path());
        command
    }

    /// Sorted.
    #[track_caller]
    pub fn list(&self, more: &[&str]) -> Vec<String> {
        let mut lines = Vec::from_iter(succeed(&mut self.command("list", more)).lines().map(String::from));
        lines.sort();
        lines
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.scratch.path().join("log")).unwrap()
    }

    /// The project's plugin, with its settings for this server.
    pub fn plugin(&self, name: &str) -> Plugin {
        let settings = fs::read_to_string(repository(self.project).join("settings.yaml")).unwrap();
        let settings = yaml(&settings.replace("${PORT}", &self.port.address().port().to_string()));
        Plugin::built(name, self.project).with(settings).with(json!({"limits": {"timeMs": 60_000}}))
    }
}
