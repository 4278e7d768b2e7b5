//! Builds the project of an engine: the engine, which is compiled once, with the chart or the graph as its input.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::built::Built;
use super::chart_folder::{Files, read_chart};
use super::plugin_file::{Engine, PLUGIN_FILE, PluginFile};
use super::tool::read;
use super::{cache, go, wrap};
use crate::embedded;

const MODULE: &str = "engine.wasm";

pub(super) async fn build(dir: &Path) -> Result<Built> {
    let plugin = PluginFile::parse(&read(&dir.join(PLUGIN_FILE))?).context(PLUGIN_FILE)?;
    let source = dir.join(&plugin.source);
    let files: Files = if source.is_dir() {
        let in_project = |(path, contents)| (format!("{}/{path}", plugin.source), contents);
        read_chart(&source)?.into_iter().map(in_project).collect()
    } else {
        [(plugin.source.clone(), read(&source)?)].into()
    };
    let engine = wrap::component(&module(plugin.engine).await?)?;
    let component = homeostat_sandbox::with_stdin(engine, &archive(&plugin, &files)?);
    Ok(Built { name: plugin.name, component, sources: files.keys().map(|path| dir.join(path)).collect() })
}

/// What engines/project reads. It has no times or owners, so the same files make the same plugin.
fn archive(plugin: &PluginFile, files: &Files) -> Result<Vec<u8>> {
    let mut archive = tar::Builder::new(Vec::new());
    let mut add = |path: &str, contents: &[u8]| {
        let mut header = tar::Header::new_gnu();
        header.set_entry_type(tar::EntryType::Regular);
        header.set_mode(0o644);
        header.set_size(contents.len() as u64);
        archive.append_data(&mut header, path, contents).with_context(|| format!("cannot pack {path}"))
    };
    add("plugin.json", &serde_json::to_vec(plugin)?)?;
    files.iter().try_for_each(|(path, contents)| add(path, contents))?;
    Ok(archive.into_inner()?)
}

/// The compiler's output is cached before it is wrapped, since the wrapping may change while the engine does not.
async fn module(engine: Engine) -> Result<Vec<u8>> {
    let (name, sources) = (engine.name(), embedded::engine_sources(engine.name()));
    let fingerprint =
        embedded::fingerprint(sources.iter().map(|(path, contents)| (path.as_str(), *contents)));
    let compile = async |folder: &Path| {
        eprintln!("Building the {name} engine, once");
        let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
        for (path, contents) in &sources {
            embedded::write(&scratch.path().join(path), contents)?;
        }
        let module = go::compile_engine(&scratch.path().join("engines").join(name)).await?;
        // Each release of homeostat leaves its engines behind.
        cache::prune("engine-");
        Ok(fs::write(folder.join(MODULE), module)?)
    };
    let folder = cache::folder(&format!("engine-{name}-{fingerprint}"), compile).await;
    read(&folder.with_context(|| format!("cannot build the {name} engine"))?.join(MODULE))
}
