//! The files that make a JavaScript plugin of the modules. Text goes in as JSON.

use homeostat_core::model::kind::Resource;
use serde_json::{Value, json};

use super::model::Model;
use super::sources::name_of;
use super::tokens::{Token, tokens};

/// Node's `Buffer`, for other engines. Hooks use it for base64.
const BUFFER_VERSION: &str = "6.0.3";

pub(super) fn files(model: &Model, name: &str) -> [(&'static str, String); 2] {
    let uses_buffer =
        model.servers.iter().any(|server| tokens(&server.code()).contains(&Token::Word("Buffer")));
    let mut dependencies = json!({"homeostat-sdk": "file:.homeostat-sdk"});
    if uses_buffer {
        dependencies["buffer"] = BUFFER_VERSION.into();
    }
    let package = json!({"name": name, "private": true, "type": "module", "dependencies": dependencies});
    [("package.json", format!("{package:#}\n")), ("index.js", module(model, name, uses_buffer))]
}

fn module(model: &Model, name: &str, uses_buffer: bool) -> String {
    let (import, buffer) =
        if uses_buffer { ("import { Buffer } from \"buffer\";\n", ", Buffer") } else { ("", "") };
    let (mut imports, mut servers) = (String::new(), String::new());
    for (position, server) in model.servers.iter().enumerate() {
        let mut files = Vec::new();
        for file in server.files.keys() {
            let variable = format!("text_{position}_{}", files.len());
            imports += &format!("import {variable} from \"./{}?raw\";\n", server.path(file));
            files.push(format!("{}: {variable}", json!(file)));
        }
        let (variable, files, env) = (server.variable(), files.join(", "), json!(server.environment));
        servers += &format!(
            "const {variable} = commonJs({{ {files} }}, {{ process: {{ env: {env} }}{buffer} }});\n"
        );
    }
    let (mut hooks, mut reads, mut kinds) = (String::new(), String::new(), String::new());
    for controller in &model.controllers {
        hooks += &format!("    {}: {{\n", json!(name_of(&controller.object)));
        for hook in &controller.hooks {
            let server = model.servers[hook.server].variable();
            hooks += &format!("      {}: {server}.hook({}),\n", hook.name, json!(hook.webhook.path));
        }
        hooks += "    },\n";
    }
    for read in model.reads.values() {
        let mut entry = kind(&read.resource);
        entry["namespaces"] = json!(read.namespaces);
        reads += &format!("    {entry},\n");
    }
    for (plural, resource) in &model.kinds {
        kinds += &format!("    {}: {},\n", json!(plural), kind(resource));
    }
    format!(
        r#"// Runs the modules in hooks/ for the controllers in controller.json.

{import}import {{ commonJs, metacontroller }} from "homeostat-sdk/metacontroller";

import documents from "./controller.json";
{imports}
{servers}
export default metacontroller(documents, {{
  name: "{name}",
  version: "0.1.0",
  hooks: {{
{hooks}  }},
  // What `customize` may ask for.
  reads: [
{reads}  ],
  // The resources that are neither built in nor defined in controller.json.
  kinds: {{
{kinds}  }},
}});
"#
    )
}

fn kind(resource: &Resource) -> Value {
    json!({"apiVersion": resource.kind.api_version, "kind": resource.kind.kind, "namespaced": resource.namespaced})
}
