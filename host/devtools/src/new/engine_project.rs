//! Writes the project of an engine: plugin.yaml, its source and a README.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::chart::Chart;
use crate::build::{Engine, HELMIGNORE, PLUGIN_FILE, read_chart};
use crate::embedded::write;

const CHART: &str = "chart";
const GRAPH: &str = "graph.yaml";
const FIRST_VERSION: &str = "0.1.0";

pub(super) fn write_chart(chart: &Chart, dir: &Path, name: &str) -> Result<()> {
    let folder = dir.join(CHART);
    chart.files.iter().try_for_each(|(path, contents)| write(&folder.join(path), contents))?;
    // Helm takes all of an archive, so its rules must not hide a part now that it is a folder.
    if chart.files.contains_key(HELMIGNORE) && read_chart(&folder).ok().as_ref() != Some(&chart.files) {
        fs::remove_file(folder.join(HELMIGNORE))?;
    }
    write_rest(Engine::Helm, dir, name, chart.version.as_deref().unwrap_or(FIRST_VERSION))
}

pub(super) fn write_graph(graph: &[u8], dir: &Path, name: &str) -> Result<()> {
    write(&dir.join(GRAPH), graph)?;
    write_rest(Engine::Kro, dir, name, FIRST_VERSION)
}

fn write_rest(engine: Engine, dir: &Path, name: &str, version: &str) -> Result<()> {
    let (source, origin, holds) = match engine {
        Engine::Helm => (CHART, "a Helm chart", "the chart. A parent's `spec` is its values"),
        Engine::Kro => (GRAPH, "a kro graph", "the ResourceGraphDefinition"),
    };
    let engine = engine.name();
    let plugin = format!(
        "apiVersion: homeostat.dev/v1
engine: {engine}
name: {}
version: {}
source: {source}
# The engine's own keys, which docs/{engine}.md in homeostat lists.
options: {{}}
",
        json!(name),
        json!(version)
    );
    let readme = format!(
        "# {name}

A Kubernetes operator, made from {origin} as a homeostat plugin.

```sh
homeostat dev .      # run it on a local control plane; each saved edit goes live
homeostat build .    # write {name}.wasm
```

| path | holds |
|---|---|
| `{source}` | {holds} |
| `{PLUGIN_FILE}` | the plugin's name and version, and the engine's options |
| `examples/` | objects that `homeostat dev` applies |
| `settings.yaml`, if it needs one | its grant. Give it to `homeostat push` with `--settings` |
"
    );
    let files = [(PLUGIN_FILE, plugin.as_str()), ("README.md", readme.as_str()), (".gitignore", "/*.wasm\n")];
    files.iter().try_for_each(|(path, text)| write(&dir.join(path), text.as_bytes()))
}
