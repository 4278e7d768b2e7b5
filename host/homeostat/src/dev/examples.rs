//! Applies the sample objects in a project's `examples/`.

use std::{
    collections::BTreeMap,
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use homeostat_lab::Client;
use serde_json::{Value, json};

use super::say::{self, Tone, say};

pub(super) const FOLDER: &str = "examples";

const MANAGER: &str = "homeostat-dev";

/// A CRD that was installed a moment ago takes a little longer to be served.
const KIND_PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct Examples {
    folder: PathBuf,
    client: Client,
    /// Whether an object that leaves the examples is deleted.
    prunes: bool,
    /// By URL path. An object that is as it was is not applied again, which would undo a `kubectl edit`.
    applied: BTreeMap<String, Value>,
}

impl Examples {
    pub fn new(project: &Path, client: Client, prunes: bool) -> Self {
        Self { folder: project.join(FOLDER), client, prunes, applied: BTreeMap::new() }
    }

    /// Says what it applied and what it could not. One bad object does not hold back the others.
    pub async fn apply(&mut self) {
        let files = match files_in(&self.folder) {
            Ok(files) => files,
            Err(error) => return say::error(&error),
        };
        let deadline = Instant::now() + KIND_PATIENCE;
        let (mut wanted, mut all_well) = (Vec::new(), true);
        for file in &files {
            let name = format!("{FOLDER}/{}", file.file_name().unwrap_or_default().display());
            let mut failed = |error: anyhow::Error| {
                say::error(&error.context(name.clone()));
                all_well = false;
            };
            let mut is_new = false;
            for object in read(file).map_err(&mut failed).unwrap_or_default() {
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
        if all_well {
            self.forget_all_but(&wanted).await;
        }
        if files.is_empty() {
            let hint = format!("there is no YAML file in {}. Add one, or use kubectl", self.folder.display());
            say(Tone::Plain, "Note", hint);
        }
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
        self.client.apply(&object, namespace, MANAGER).await?;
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

/// In the order of their names.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.with_context(|| format!("cannot read {}", folder.display()))?,
    };
    let is_manifest = |name: &str| {
        !name.starts_with('.') && [".yaml", ".yml", ".json"].iter().any(|ending| name.ends_with(ending))
    };
    let entries = entries.flatten().filter(|entry| is_manifest(&entry.file_name().to_string_lossy()));
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    files.sort();
    Ok(files)
}

fn read(file: &Path) -> Result<Vec<Value>> {
    parse(&fs::read_to_string(file)?)
}

/// Reads what `kubectl apply -f` would: several documents, empty ones, and lists.
fn parse(text: &str) -> Result<Vec<Value>> {
    let mut objects = Vec::new();
    let (text, options) =
        (text.trim_start_matches('\u{feff}'), serde_saphyr::options! { legacy_octal_numbers: true });
    for mut document in serde_saphyr::from_multiple_with_options::<Value>(text, options)? {
        match &mut document {
            Value::Null => {}
            Value::Object(fields) if fields.get("kind").is_some_and(|kind| kind == "List") => {
                objects.extend(fields.get("items").and_then(Value::as_array).into_iter().flatten().cloned());
            }
            Value::Object(_) => objects.push(document),
            _ => bail!("a document is not a Kubernetes object. Each needs an apiVersion, a kind and a name"),
        }
    }
    Ok(objects)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn examples_are_read_as_kubectl_reads_them() {
        let text = "\u{feff}# first\r\n---\r\nkind: A\r\nmode: 0644\r\n---\r\n---\r\nkind: List\r\nitems: [{\"kind\": \"B\"}]\r\n";
        assert_eq!(parse(text).unwrap(), [json!({"kind": "A", "mode": 420}), json!({"kind": "B"})]);
        assert!(parse("just text").unwrap_err().to_string().contains("not a Kubernetes object"));
    }
}
