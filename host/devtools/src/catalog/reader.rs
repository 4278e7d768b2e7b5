//! Opens the catalogue that a user names, and finds plugins in it.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use homeostat_core::model::text::printable;
use homeostat_runtime::delivery::oci::Scope;

use super::entry::Entry;
use super::index::{Release, preferred_first};
use super::location::Access;
use super::store::Store;
use super::{carried, projects};

const BUILT_IN: &str = "the built-in catalogue";

pub struct Catalog {
    /// What messages call it.
    pub title: String,
    /// By name. Of each name, the version that is installed by default comes first.
    pub entries: Vec<Entry>,
}

impl Catalog {
    /// `named` is a folder or a reference. Without it, the catalogue is the one that the binary carries.
    pub async fn open(named: Option<&str>, access: &Access) -> Result<Self> {
        let Some(named) = named else {
            let entries = of_projects(&carried::folder().await?, access);
            let entries = entries.with_context(|| format!("cannot read {BUILT_IN}"))?;
            return Ok(Self { title: BUILT_IN.into(), entries });
        };
        let store = match Path::new(named).is_dir() {
            true => Store::Folder(named.into()),
            false => Store::Registry(named.parse().ok().with_context(|| {
                format!(
                    "the catalogue {named:?} is neither a folder nor a reference, REGISTRY/REPOSITORY[:TAG]"
                )
            })?),
        };
        let title = format!("the catalogue {store}");
        let entries = entries(&store, access).await.with_context(|| format!("cannot read {title}"))?;
        Ok(Self { title, entries })
    }

    pub fn find(&self, name: &str, version: Option<&str>) -> Result<Entry> {
        let (title, named) = (&self.title, Vec::from_iter(self.entries.iter().filter(|it| it.name == name)));
        ensure!(
            !named.is_empty(),
            "{title} has no plugin {name}. `homeostat search` lists what it has, and --catalog names another"
        );
        let Some(version) = version else { return Ok(named[0].clone()) };
        // A project may be of any version, until it has been built.
        let found = named.iter().find(|entry| entry.version.as_deref().is_none_or(|it| it == version));
        let found = found.with_context(|| {
            let versions = Vec::from_iter(named.iter().filter_map(|entry| entry.version.as_deref()));
            format!("{title} has only these versions of plugin {name}: {}", versions.join(", "))
        })?;
        Ok(Entry { version: Some(version.into()), ..Entry::clone(found) })
    }
}

async fn entries(store: &Store, access: &Access) -> Result<Vec<Entry>> {
    let index = match (store.read(Scope::Pull, access).await?, store) {
        (Some(index), _) => index,
        (None, Store::Folder(folder)) => return of_projects(folder, access),
        (None, Store::Registry(_)) => bail!("there is no such folder, and the registry has no such tag"),
    };
    let mut entries = Vec::new();
    for (name, releases) in &index.plugins {
        for release in preferred_first(releases) {
            let location = store.location(name, &release)?;
            let Release { version, digest, listing, .. } = release;
            let (version, digest) = (Some(version), Some(digest));
            entries.push(Entry { name: name.clone(), version, digest, listing, location });
        }
    }
    Ok(entries)
}

/// A project that cannot be read is left out with a warning, so that the others can still be installed.
fn of_projects(folder: &Path, access: &Access) -> Result<Vec<Entry>> {
    ensure!(access.keys.is_empty(), "it has no index, and only a published catalogue can be signed");
    let warn =
        |error: anyhow::Error| eprintln!("warning: {}", printable(&format!("{error:#}; it is left out")));
    Ok(projects::projects(folder)?.into_values().filter_map(|entry| entry.map_err(warn).ok()).collect())
}
