//! Applies the sample objects in a project's `examples/`, and those that its server has made up.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use homeostat_core::model::redact::Redactor;
use homeostat_lab::Client;
use serde_json::{Value, json};

use super::file_watcher::{Stamps, stamps};
use super::say::{self, Tone, say};
use crate::build::EXAMPLES;
use crate::files::documents;
use crate::outside::Expansion;

const MANAGER: &str = "homeostat-dev";

/// A CRD that was installed a moment ago takes a little longer to be served.
const DISCOVERY_TIMEOUT: Duration = Duration::from_secs(5);
const SAVE_TIME: Duration = Duration::from_secs(1);

pub(super) struct Examples {
    folder: PathBuf,
    /// The server's file.
    made_up: Option<PathBuf>,
    expansion: Expansion,
    client: Client,
    /// Whether an object that leaves the examples is deleted.
    prunes: bool,
    /// By URL path. An object that is as it was is not applied again, which would undo a `kubectl edit`.
    applied: BTreeMap<String, Value>,
    redactor: Redactor,
}

impl Examples {
    pub fn new(
        project: &Path,
        made_up: Option<PathBuf>,
        expansion: Expansion,
        client: Client,
        prunes: bool,
    ) -> Self {
        Self {
            folder: project.join(EXAMPLES),
            made_up,
            expansion,
            client,
            prunes,
            applied: BTreeMap::new(),
            redactor: Redactor::default(),
        }
    }

    /// Says what it applied and what it could not. One bad object does not hold back the others.
    pub async fn apply(&mut self) {
        let files = match documents::files_in(&self.folder, 0) {
            Ok(files) => files,
            Err(_) if !self.folder.exists() => Vec::new(),
            Err(error) => return say::error(&error),
        };
        let (deadline, as_read) = (Instant::now() + DISCOVERY_TIMEOUT, stamps(&files));
        let (mut wanted, mut all_applied) = (Vec::new(), true);
        let made_up =
            self.made_up.clone().map(|file| (file, "the server's objects.yaml".into(), Expansion::Off));
        let name = |file: &Path| format!("{EXAMPLES}/{}", file.file_name().unwrap_or_default().display());
        let expansion = self.expansion;
        let written = files.iter().map(|file| (file.clone(), name(file), expansion));
        for (file, name, expansion) in made_up.into_iter().chain(written) {
            let mut failed = |error: anyhow::Error| {
                say::error(&error.context(name.clone()));
                all_applied = false;
            };
            let mut is_new = false;
            for object in expansion.objects(&file).map_err(&mut failed).unwrap_or_default() {
                match self.apply_one(object, deadline).await {
                    Ok((path, sent)) => {
                        wanted.push(path);
                        is_new |= sent;
                    }
                    Err(error) => failed(error),
                }
            }
            if is_new {
                say(Tone::Good, "Applied", name);
            }
        }
        // A file that is half typed must not delete what it held.
        let has_lost_some = self.applied.keys().any(|path| !wanted.contains(path));
        if all_applied && has_lost_some && self.is_unchanged(&as_read).await {
            self.forget_all_but(&wanted).await;
        }
        if files.is_empty() {
            let hint = format!("there is no YAML file in {}. Add one, or use kubectl", self.folder.display());
            say(Tone::Plain, "Note", hint);
        }
    }

    /// False if a save was under way, which empties or removes a file for a moment. Finishing it triggers another apply.
    async fn is_unchanged(&self, as_read: &Stamps) -> bool {
        tokio::time::sleep(SAVE_TIME).await;
        stamps(&documents::files_in(&self.folder, 0).unwrap_or_default()) == *as_read
    }

    /// The object's path, and whether it had to be sent.
    async fn apply_one(&mut self, object: Value, deadline: Instant) -> Result<(String, bool)> {
        let namespace = self.client.default_namespace();
        let path = loop {
            match self.client.path_of(&object, namespace).await {
                Err(error) if error.is_not_found() && Instant::now() < deadline => {
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
                outcome => break outcome?,
            }
        };
        if self.applied.get(&path) == Some(&object) {
            return Ok((path, false));
        }
        self.redactor.learn(&object);
        let applied = self.client.apply(&object, namespace, MANAGER).await;
        applied.map_err(|error| anyhow!(self.redactor.apply(&format!("{:#}", anyhow!(error)))))?;
        self.applied.insert(path.clone(), object);
        Ok((path, true))
    }

    async fn forget_all_but(&mut self, wanted: &[String]) {
        let gone: Vec<_> = self.applied.extract_if(.., |path, _| !wanted.contains(path)).collect();
        for (path, _) in gone.into_iter().filter(|_| self.prunes) {
            match self.client.delete(&path, &json!({"propagationPolicy": "Background"})).await {
                Err(error) if !error.is_not_found() => {
                    say(Tone::Bad, "Error", format!("cannot delete {path}: {error}"))
                }
                _ => {}
            }
        }
    }
}
