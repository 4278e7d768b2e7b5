//! Reads the objects that the user applies: through kustomize where there is a kustomization, and otherwise as files.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use homeostat_core::model::json::{items, text};
use homeostat_lab::{Program, Programs};
use serde_json::Value;
use tokio::process::Command;

use crate::files::documents;

pub(super) const GROUP: &str = "metacontroller.k8s.io/";
const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
/// How far folders and includes are followed. It ends a circle of either.
const DEPTH: usize = 4;

pub(super) fn mentions_metacontroller(from: &Path) -> bool {
    fn search(path: &Path, depth: usize) -> bool {
        if !path.is_dir() {
            return mentions(path, GROUP);
        }
        let files = documents::files_in(path, DEPTH).unwrap_or_default();
        files.iter().any(|file| mentions(file, GROUP))
            || (depth > 0 && included(path).iter().any(|other| search(other, depth - 1)))
    }
    search(from, DEPTH)
}

pub(super) async fn read(from: &Path) -> Result<Vec<Value>> {
    let mut parts = Vec::new();
    for root in roots(from)? {
        let objects = kustomize(&root).await?;
        parts.push((root, objects));
    }
    if parts.is_empty() {
        let files = if from.is_dir() { documents::files_in(from, DEPTH)? } else { vec![from.to_owned()] };
        for file in files.into_iter().filter(|file| mentions(file, "apiVersion")) {
            let objects = documents::read(&file).with_context(|| file.display().to_string())?;
            parts.push((file, objects));
        }
    }
    let mut all: BTreeMap<[&str; 3], (&Path, &Value)> = BTreeMap::new();
    for (origin, objects) in &parts {
        for object in objects {
            let key = [text(&object["kind"]), namespace_of(object), name_of(object)];
            let (first, same) = *all.entry(key).or_insert((origin.as_path(), object));
            ensure!(
                same == object,
                "{} and {} differ about {} {}. Name the one folder that you apply",
                first.display(),
                origin.display(),
                key[0],
                key[2]
            );
        }
    }
    Ok(all.into_values().map(|(_, object)| object.clone()).collect())
}

pub(super) fn name_of(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

/// Empty where it is left to `kubectl -n`.
pub(super) fn namespace_of(object: &Value) -> &str {
    text(&object["metadata"]["namespace"])
}

/// False only where both namespaces are known, and differ.
pub(super) fn may_be_in(object: &Value, namespace: &str) -> bool {
    namespace.is_empty() || ["", namespace].contains(&namespace_of(object))
}

pub(super) fn kustomization(folder: &Path) -> Option<PathBuf> {
    KUSTOMIZATIONS.iter().map(|name| folder.join(name)).find(|file| file.is_file())
}

fn mentions(file: &Path, word: &str) -> bool {
    fs::read(file).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(word))
}

/// The local files and folders that a folder's kustomization builds on. Kustomize itself reports one that is malformed.
fn included(folder: &Path) -> Vec<PathBuf> {
    let documents = kustomization(folder).and_then(|file| documents::read(&file).ok()).unwrap_or_default();
    let mut paths = Vec::new();
    for document in &documents {
        for key in ["resources", "bases", "components"] {
            let entries = items(&document[key]).iter();
            paths.extend(entries.filter_map(|entry| folder.join(text(entry)).canonicalize().ok()));
        }
    }
    paths
}

/// The folder if it has a kustomization, or else those below it that no other includes.
fn roots(from: &Path) -> Result<Vec<PathBuf>> {
    fn collect(folder: &Path, depth: usize, found: &mut Vec<PathBuf>) -> std::io::Result<()> {
        if kustomization(folder).is_some() {
            found.push(folder.canonicalize()?);
        } else if folder.is_dir() && depth > 0 {
            for entry in fs::read_dir(folder)? {
                let entry = entry?;
                if !entry.file_name().to_string_lossy().starts_with('.') {
                    collect(&entry.path(), depth - 1, found)?;
                }
            }
        }
        Ok(())
    }
    let mut found = Vec::new();
    collect(from, DEPTH, &mut found).with_context(|| format!("cannot read {}", from.display()))?;
    let parts: Vec<PathBuf> = found.iter().flat_map(|folder| included(folder)).collect();
    found.retain(|folder| !parts.contains(folder));
    found.sort();
    Ok(found)
}

async fn kustomize(folder: &Path) -> Result<Vec<Value>> {
    let mut kubectl = Command::new(Programs::from_env().find(Program::Kubectl).await?);
    let output = kubectl.arg("kustomize").arg(folder).kill_on_drop(true).output().await;
    let output = output.context("cannot run kubectl")?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`kubectl kustomize {}` failed: {}", folder.display(), said.trim());
    documents::parse(&String::from_utf8_lossy(&output.stdout))
}
