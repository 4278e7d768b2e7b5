//! Reads a folder of projects as a catalogue, and builds nothing.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use homeostat_core::model::text;
use homeostat_core::plugin::manifest::check_plugin_name;
use homeostat_core::plugin::settings::Settings;

use super::entry::Entry;
use super::index::Listing;
use super::location::Location;
use super::readme;
use crate::build::{EXAMPLES, Language, SETTINGS};
use crate::files::documents;
use crate::files::read::read_input;
use crate::outside::{OUTSIDE, PLACEHOLDER};

const README: &str = "README.md";
const MAX_TEXT: u64 = 1 << 20;

/// Each folder that has a README, and a project or a component that was built elsewhere. There is at least one.
pub fn projects(folder: &Path) -> Result<BTreeMap<String, Result<Entry>>> {
    let mut found = BTreeMap::new();
    for item in fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))? {
        let item = item?;
        let (name, dir) = (item.file_name().to_string_lossy().into_owned(), item.path());
        let prebuilt = dir.join(format!("{name}.wasm"));
        let location = match Language::of(&dir) {
            _ if name.starts_with('.') || !dir.join(README).is_file() => continue,
            // A component beside its source may be left from an earlier build.
            Some(_) => Location::Project(dir.clone()),
            None if prebuilt.is_file() => Location::File(prebuilt),
            None => continue,
        };
        let listing = check_plugin_name(&name).map_err(Into::into).and_then(|()| listing(&dir));
        let entry = listing.map(|listing| Entry {
            name: name.clone(),
            version: None,
            digest: None,
            listing,
            location,
        });
        found.insert(name, entry.with_context(|| dir.display().to_string()));
    }
    ensure!(
        !found.is_empty(),
        "no folder in {} has a plugin project and a {README}. Name the folder above the projects",
        folder.display()
    );
    Ok(found)
}

fn listing(dir: &Path) -> Result<Listing> {
    // A file with the port of the project's stand-in server is for `dev` and `verify` alone.
    let is_for_dev = |text: &str| dir.join(OUTSIDE).exists() && text.contains(PLACEHOLDER);
    let (readme, file) = (read_text(&dir.join(README))?, dir.join(SETTINGS));
    let written = if file.exists() { read_text(&file)? } else { String::new() };
    let needs_settings = is_for_dev(&written);
    let settings = match needs_settings {
        true => readme::settings(&readme).unwrap_or_default(),
        false => Settings::parse(written.as_bytes()).context(SETTINGS)?,
    };
    let folder = dir.join(EXAMPLES);
    let files = if folder.is_dir() { documents::files_in(&folder, 0)? } else { Vec::new() };
    let mut examples = files.iter().map(|file| read_text(file)).collect::<Result<Vec<_>>>()?;
    examples.retain(|example| !is_for_dev(example));
    let examples = Vec::from_iter(examples.iter().map(|example| format!("{}\n", example.trim_end())));
    Ok(Listing {
        description: readme::description(&readme),
        example: examples.join("---\n"),
        settings: serde_json::from_str(&settings.text_with(None))?,
        needs_settings,
    })
}

fn read_text(file: &Path) -> Result<String> {
    let content = read_input(file, MAX_TEXT).and_then(|content| Ok(text::decode(&content)?));
    content.with_context(|| file.file_name().unwrap_or_default().display().to_string())
}
