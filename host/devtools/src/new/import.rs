//! `new --from`: tells what a path holds, and makes a whole project of it or none.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use homeostat_core::model::text;
use homeostat_core::plugin::program::Program;
use homeostat_sandbox::Sandbox;

use super::chart::Chart;
use super::example::Fields;
use super::{engine_project, example, grant, metacontroller};
use crate::build::{EXAMPLES, MAX_CHART_BYTES, Project, SETTINGS};
use crate::embedded;
use crate::files::read::read_input;

const GZIP: &[u8] = b"\x1f\x8b";

pub(super) enum Source {
    Chart(Chart),
    /// The file of a ResourceGraphDefinition.
    Graph(Vec<u8>),
    Metacontroller(PathBuf),
}

impl Source {
    pub async fn open(from: &Path, plain_http: bool) -> Result<Self> {
        if let Some(reference) = from.to_str().filter(|text| text.starts_with("oci://")) {
            return Chart::pull(reference, plain_http).await.map(Self::Chart);
        }
        ensure!(
            from.exists(),
            "there is no such file or folder. For a chart in a Helm repository, fetch its archive with `helm pull`"
        );
        if Chart::is_in(from) {
            return Chart::read(from).map(Self::Chart);
        }
        let contents: Vec<u8> =
            if from.is_dir() { Vec::new() } else { read_input(from, MAX_CHART_BYTES)?.into() };
        // By its words alone, since the engine can say best what is wrong with a graph.
        let text = text::decode(&contents).unwrap_or_default();
        let has = |words: &str| text.contains(words);
        if contents.starts_with(GZIP) {
            Chart::unpack(&contents).map(Self::Chart)
        } else if has("kro.run/") && (has("ResourceGraphDefinition") || has("kind: Graph")) {
            Ok(Self::Graph(text.into_bytes()))
        } else if metacontroller::recognises(from) {
            Ok(Self::Metacontroller(from.to_owned()))
        } else {
            bail!(
                "it is not a Helm chart (a folder with a Chart.yaml, or a .tgz), the file of a kro \
                 ResourceGraphDefinition, or Metacontroller's files"
            )
        }
    }

    /// Returns the kinds of the plugin's parents. After a failure `dir` is as it was, so the command can be repeated.
    pub async fn import(&self, dir: &Path, name: &str, sandbox: &Sandbox) -> Result<Vec<String>> {
        let is_new = !dir.exists();
        let import = async {
            let unwritable = || format!("cannot write {}", dir.display());
            fs::create_dir_all(dir).with_context(unwritable)?;
            let draft = tempfile::Builder::new().prefix(".draft").tempdir_in(dir).with_context(unwritable)?;
            let kinds = self.write(draft.path(), name, sandbox).await?;
            for entry in fs::read_dir(&draft)?.collect::<Result<Vec<_>, _>>()? {
                fs::rename(entry.path(), dir.join(entry.file_name())).with_context(unwritable)?;
            }
            anyhow::Ok(kinds)
        };
        let outcome = tokio::select! {
            outcome = import => outcome,
            Ok(()) = tokio::signal::ctrl_c() => Err(anyhow!("interrupted")),
        };
        if outcome.is_err() && is_new {
            fs::remove_dir(dir).ok();
        }
        outcome
    }

    async fn write(&self, dir: &Path, name: &str, sandbox: &Sandbox) -> Result<Vec<String>> {
        match self {
            Self::Chart(chart) => engine_project::write_chart(chart, dir, name)?,
            Self::Graph(graph) => engine_project::write_graph(graph, dir, name)?,
            Self::Metacontroller(from) => metacontroller::write(from, dir, name).await?,
        }
        let project = Project::open(dir)?;
        let settings = project.settings()?;
        // What `dev` will run, so that it finds the compiled code in the cache.
        let code = sandbox.load(project.draft().await?.component.into(), &settings.limits).await?;
        let manifest = Program::load(None, code.clone(), settings.terms()).await?.manifest;

        // A graph that uses a field waits until it is set, whereas a chart has values of its own.
        let fields = if matches!(self, Self::Graph(_)) { Fields::WithoutDefault } else { Fields::Required };
        let examples = dir.join(EXAMPLES);
        if !examples.exists() {
            match example::text(&manifest, fields)? {
                Some(text) => embedded::write(&examples.join(example::FILE), text.as_bytes())?,
                None => {
                    eprintln!("note: the plugin has no CRD to make an example from. Put one in {EXAMPLES}/")
                }
            }
        }
        if !dir.join(SETTINGS).exists()
            && let Some(text) = grant::settings(&manifest, code, &examples).await?
        {
            embedded::write(&dir.join(SETTINGS), text.as_bytes())?;
            eprintln!(
                "note: the plugin needs more than the default grant. Read {SETTINGS} before you push it"
            );
        }
        let mut kinds = Vec::from_iter(manifest.controllers.into_iter().map(|it| it.parent.kind));
        kinds.sort();
        kinds.dedup();
        Ok(kinds)
    }
}
