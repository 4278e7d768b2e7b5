//! Turns each save into a new version of the plugin, or into the reason why there is none.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bytes::Bytes;
use homeostat_core::plugin::program::Program;
use homeostat_core::plugin::settings::Settings;
use homeostat_sandbox::Sandbox;
use tokio::sync::mpsc;

use super::file_watcher::{FileWatcher, Part};
use super::say::{Tone, say};
use crate::build::{Project, SETTINGS};
use crate::outside::Expansion;

pub(super) enum BuildEvent {
    Version(Box<Version>),
    Failure(anyhow::Error),
    /// A file in `examples/` has changed.
    Examples,
}

pub(super) struct Version {
    pub component: Bytes,
    pub settings: Settings,
    pub program: Program,
}

pub(super) struct Rebuilder {
    dir: PathBuf,
    project: Project,
    expansion: Expansion,
    saves: FileWatcher,
    /// It shares the host's cache, so that a component is compiled once.
    sandbox: Sandbox,
    /// None until the source as it is now has been built.
    component: Option<Bytes>,
}

impl Rebuilder {
    pub fn open(dir: &Path, expansion: Expansion, sandbox: Sandbox) -> Result<Self> {
        let project = Project::open(dir)?;
        let dir = dir.canonicalize().with_context(|| format!("cannot read {}", dir.display()))?;
        Ok(Self { saves: FileWatcher::in_folder(&dir), dir, project, expansion, sandbox, component: None })
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub async fn run(mut self, events: mpsc::UnboundedSender<BuildEvent>) -> Infallible {
        let mut saved = BTreeSet::from([Part::Source]);
        loop {
            if saved.contains(&Part::Source) {
                self.component = None;
            }
            if saved.contains(&Part::Source) || saved.contains(&Part::Settings) {
                let _ = events.send(
                    self.make()
                        .await
                        .map_or_else(BuildEvent::Failure, |made| BuildEvent::Version(made.into())),
                );
            }
            if saved.contains(&Part::Examples) {
                let _ = events.send(BuildEvent::Examples);
            }
            saved = self.saves.next().await;
        }
    }

    async fn make(&mut self) -> Result<Version> {
        let component = match &self.component {
            Some(component) => component.clone(),
            None => self.build().await?,
        };
        let file = Some(self.dir.join(SETTINGS)).filter(|file| file.exists());
        let settings = file
            .map(|file| self.expansion.settings(&file))
            .transpose()
            .context(SETTINGS)?
            .unwrap_or_default();
        let code =
            self.sandbox.load(component.clone(), &settings.limits).await.context("cannot load the plugin")?;
        let program = Program::load(None, code, settings.terms()).await;
        let program = program.context("cannot load the plugin")?;
        Ok(Version { component, settings, program })
    }

    async fn build(&mut self) -> Result<Bytes> {
        say(Tone::Good, "Building", self.dir.display());
        let built = self.project.draft().await?;
        self.saves.include(&built.sources);
        Ok(self.component.insert(built.component.into()).clone())
    }
}
