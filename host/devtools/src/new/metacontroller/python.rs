//! The files that make a Python plugin of the scripts. Text goes in as JSON, whose strings Python and TOML read too.

use homeostat_core::model::kind::Resource;
use serde_json::json;

use super::model::{Hook, Model};
use super::server::{Python, Server};
use super::sources::name_of;

pub(super) fn files(model: &Model, name: &str) -> [(&'static str, String); 2] {
    [("pyproject.toml", pyproject(model, name)), ("plugin.py", module(model, name))]
}

fn pyproject(model: &Model, name: &str) -> String {
    let mut included = vec!["controller.json".to_owned()];
    let mut dependencies: Vec<&String> = Vec::new();
    for server in &model.servers {
        included.extend(server.files.keys().map(|file| server.path(file)));
        dependencies.extend(server.python.iter().flat_map(|python| &python.requirements));
    }
    let (included, dependencies) = (json!(included), json!(dependencies));
    format!(
        r#"[project]
name = "{name}"
version = "0.1.0"
requires-python = ">=3.11"
# Pure-Python packages that the scripts import. `homeostat build` installs them.
dependencies = {dependencies}

[tool.homeostat]
include = {included}

[tool.pytest.ini_options]
pythonpath = [".", ".homeostat-sdk"]
"#
    )
}

fn module(model: &Model, name: &str) -> String {
    let scripts = model.servers.iter().filter_map(|server| Some(script(server, server.python.as_ref()?)));
    let scripts: String = scripts.collect();
    let mut hooks = String::new();
    for controller in &model.controllers {
        let entries: String = controller.hooks.iter().map(|one| hook(model, one)).collect();
        hooks += &format!("        {}: {{\n{entries}        }},\n", json!(name_of(&controller.object)));
    }
    let (mut reads, mut kinds) = (String::new(), String::new());
    for read in model.reads.values() {
        reads +=
            &format!("        hs.Reads({}, namespaces={}),\n", kind(&read.resource), json!(read.namespaces));
    }
    for (plural, resource) in &model.kinds {
        kinds += &format!("        {}: {},\n", json!(plural), kind(resource));
    }
    format!(
        r#""""Runs the scripts in hooks/ for the controllers in controller.json."""

import json
from pathlib import Path

import homeostat as hs
from homeostat import metacontroller
from homeostat.metacontroller.script import Script

HERE = Path(__file__).parent

{scripts}
plugin: hs.Plugin = metacontroller.plugin(
    json.loads((HERE / "controller.json").read_bytes()),
    name="{name}",
    version="0.1.0",
    hooks={{
{hooks}    }},
    # What `customize` may ask for.
    reads=[
{reads}    ],
    # The resources that are neither built in nor defined in controller.json.
    kinds={{
{kinds}    }},
)
"#
    )
}

fn script(server: &Server, python: &Python) -> String {
    let mut files = Vec::new();
    for (path, file) in &python.mounted {
        files.push(format!("{}: (HERE / {}).read_bytes()", json!(path), json!(server.path(file))));
    }
    for (path, stand_in) in &python.tokens {
        files.push(format!("{}: {}.encode()", json!(path), json!(stand_in)));
    }
    let mut arguments = vec![format!("HERE / {}", json!(server.path(&python.script)))];
    arguments.extend((!python.args.is_empty()).then(|| format!("args={}", json!(python.args))));
    arguments.extend((!server.environment.is_empty()).then(|| format!("env={}", json!(server.environment))));
    arguments.extend((!files.is_empty()).then(|| format!("files={{{}}}", files.join(", "))));
    format!("{} = Script(\n    {},\n)\n", server.variable(), arguments.join(",\n    "))
}

fn hook(model: &Model, hook: &Hook) -> String {
    let headers = hook.webhook.token.as_ref().map(|token| {
        let value = format!("{} {}", token.scheme, token.stand_in());
        format!(", headers={}", json!({"Authorization": value}))
    });
    let (server, path) = (model.servers[hook.server].variable(), json!(hook.webhook.path));
    format!("            \"{}\": {server}.hook({path}{}),\n", hook.name, headers.unwrap_or_default())
}

fn kind(resource: &Resource) -> String {
    let scope = if resource.namespaced { "" } else { ", namespaced=False" };
    format!("hs.Kind({}, {}{scope})", json!(resource.kind.api_version), json!(resource.kind.kind))
}
