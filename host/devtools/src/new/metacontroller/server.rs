//! The program that serves some hooks, as a plugin can run it. It refuses any that cannot be.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use homeostat_core::model::json::text;
use serde_json::Value;

use super::command::PythonCommand;
use super::pod::{Pod, Texts};
use super::webhook::Token;

/// Where Metacontroller's Node server looks for modules.
const NODE_HOOKS: &str = "/node/hooks/";
const FRAMEWORKS: [&str; 7] = ["aiohttp", "bottle", "django", "fastapi", "flask", "starlette", "tornado"];
const BY_HAND: &str = "Write its hooks as Python or JavaScript functions, as docs/metacontroller.md shows";

pub(super) struct Server {
    /// Of its folder in the project: lower-case letters, digits and hyphens.
    pub name: String,
    /// By their paths in that folder.
    pub files: Texts,
    pub environment: Texts,
    /// None for Metacontroller's Node server.
    pub python: Option<Python>,
}

pub(super) struct Python {
    pub script: String,
    pub args: Vec<String>,
    pub requirements: Vec<String>,
    /// For each path at which the script may open a file, that file's path in the server's folder.
    pub mounted: Texts,
    /// The stand-in at each path that held a token.
    pub tokens: Texts,
}

impl Server {
    pub fn of(pod: &Pod<'_>, name: String, tokens: &[Token], is_tls: bool, beside: &Path) -> Result<Self> {
        let is_node = |container: &Value| text(&container["image"]).contains("nodejs-server");
        let containers = pod.containers();
        let known = containers.iter().find(|it| is_node(it) || PythonCommand::of(it).is_some());
        let container = known.or(containers.first()).context("its Pod has no container")?;
        let (image, mounted) = (text(&container["image"]), pod.files(container, beside)?);
        let has = |ending: &str| mounted.keys().any(|path| path.ends_with(ending));
        let (files, python) = if let Some(command) = PythonCommand::of(container) {
            let (files, python) = python(&command, container, &mounted)?;
            (files, Some(Python { tokens: pod.token_files(container, tokens, is_tls)?, ..python }))
        } else if image.contains("jsonnet") || has(".jsonnet") {
            bail!("it is written in jsonnet, which a plugin cannot run. {BY_HAND}")
        } else if mounted.keys().any(|path| path.starts_with(NODE_HOOKS)) {
            let modules =
                mounted.iter().filter_map(|(path, code)| Some((path.strip_prefix(NODE_HOOKS)?, code)));
            (modules.map(|(name, code)| (name.to_owned(), code.clone())).collect::<Texts>(), None)
        } else if has(".js") {
            bail!(
                "it starts a Node server of its own, and only modules for nodejs-server can be run. {BY_HAND}"
            )
        } else if has(".py") {
            bail!("its command starts no script, and only one that uses http.server can be run. {BY_HAND}")
        } else {
            bail!("its code is in the image {image}, and not in a ConfigMap. {BY_HAND}")
        };
        let is_plain = |part: &str| {
            !matches!(part, "" | "." | "..")
                && part.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
        };
        if let Some(path) = files.keys().find(|path| !path.split('/').all(is_plain)) {
            bail!("{path:?} cannot be the path of a file in the project");
        }
        let mut server = Self { name, files, environment: Texts::new(), python };
        server.environment = pod.environment(container, tokens, &server.code())?;
        Ok(server)
    }

    /// All of its scripts and modules, as one text.
    pub fn code(&self) -> String {
        let ending = if self.python.is_some() { ".py" } else { ".js" };
        let scripts = self.files.iter().filter(|(path, _)| path.ends_with(ending));
        Vec::from_iter(scripts.map(|(_, code)| code.as_str())).join("\n")
    }

    /// The path of one of its files in the project.
    pub fn path(&self, file: &str) -> String {
        format!("hooks/{}/{file}", self.name)
    }

    /// What generated code calls it.
    pub fn variable(&self) -> String {
        format!("server_{}", self.name.replace('-', "_"))
    }
}

fn python(command: &PythonCommand<'_>, container: &Value, mounted: &Texts) -> Result<(Texts, Python)> {
    let script = locate(command.script, container, mounted)?;
    let (folder, name) = script.split_at(script.rfind('/').map_or(0, |at| at + 1));
    let working_dir = format!("{}/", text(&container["workingDir"]).trim_end_matches('/'));
    let (mut files, mut paths) = (Texts::new(), Texts::new());
    for (path, contents) in mounted {
        let file = path.strip_prefix(folder).map_or_else(|| format!("mounted{path}"), str::to_owned);
        if !path.ends_with(".py") {
            paths.insert(path.clone(), file.clone());
            let relative = path.strip_prefix(working_dir.as_str()).filter(|_| working_dir != "/");
            paths.extend(relative.map(|relative| (relative.to_owned(), file.clone())));
        }
        files.insert(file, contents.clone());
    }
    check_python(name, &files)?;
    let mut requirements = Vec::new();
    for word in &command.installs {
        let lines =
            if word.ends_with(".txt") { mounted[locate(word, container, mounted)?].as_str() } else { *word };
        let lines = lines.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
        requirements.extend(lines.filter(|line| line.starts_with(char::is_alphanumeric)).map(str::to_owned));
    }
    let args = command.args.iter().copied().map(str::to_owned).collect();
    Ok((files, Python { script: name.to_owned(), args, requirements, mounted: paths, tokens: Texts::new() }))
}

/// The whole path of a file that the command names.
fn locate<'a>(named: &str, container: &Value, mounted: &'a Texts) -> Result<&'a str> {
    let found = mounted.keys().find(|path| Path::new(path).ends_with(named.trim_start_matches("./")));
    found.map(String::as_str).with_context(|| {
        format!("{named} is in the image {}, and not in a ConfigMap. {BY_HAND}", text(&container["image"]))
    })
}

fn check_python(script: &str, files: &Texts) -> Result<()> {
    let modules = || files.iter().filter(|(path, _)| path.ends_with(".py")).map(|(_, code)| code);
    let imports = |module: &str| {
        modules().flat_map(|code| code.lines()).any(|line| {
            let mut words = line.trim_start().split([' ', '.', ',']);
            matches!(words.next(), Some("import" | "from")) && words.next() == Some(module)
        })
    };
    if !modules().any(|code| code.contains("HTTPRequestHandler")) {
        let used = FRAMEWORKS.into_iter().find(|&name| imports(name)).unwrap_or("no BaseHTTPRequestHandler");
        bail!("{script} uses {used}, and only a script that uses http.server can be run. {BY_HAND}");
    }
    ensure!(!imports("subprocess"), "{script} imports subprocess, and a plugin can start no program");
    ensure!(
        !imports("kubernetes"),
        "{script} imports kubernetes, and a plugin has no API client. Have `customize` ask for what it reads"
    );
    Ok(())
}
