//! Notices which of a project's files were saved.
//!
//! It compares sizes and times. A project is small, and unlike file events this works on every kind of
//! mount and with every editor, and takes no watch on the thousands of folders of build output.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::build::{EXAMPLES, SETTINGS};

const INTERVAL: Duration = Duration::from_millis(100);

/// Folders and endings of what builds, editors and authors write, but no build reads.
const OTHER_FOLDERS: [&str; 3] = ["target", "node_modules", "__pycache__"];
const OTHER_ENDINGS: [&str; 6] = [".wasm", ".lock", ".log", ".tmp", "~", "#"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Source,
    Settings,
    Examples,
}

pub(super) type Stamps = BTreeMap<PathBuf, (Option<SystemTime>, u64)>;

pub(super) struct FileWatcher {
    dir: PathBuf,
    included: BTreeSet<PathBuf>,
    seen: Stamps,
}

impl FileWatcher {
    /// `dir` is canonical.
    pub fn in_folder(dir: &Path) -> Self {
        let mut watcher = Self { dir: dir.to_owned(), included: BTreeSet::new(), seen: Stamps::new() };
        watcher.seen = watcher.scan();
        watcher
    }

    /// Adds the sources that a scan would miss: hidden files, and those outside the folder, such as a library's.
    pub fn include(&mut self, files: &[PathBuf]) {
        for file in files.iter().filter_map(|file| file.canonicalize().ok()) {
            let is_hidden = file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            if (is_hidden || !file.starts_with(&self.dir)) && self.included.insert(file.clone()) {
                stamp(file, &mut self.seen);
            }
        }
    }

    /// What has changed since the last call, once the files have been still for a moment.
    pub async fn next(&mut self) -> BTreeSet<Part> {
        let mut last = self.seen.clone();
        loop {
            tokio::time::sleep(INTERVAL).await;
            let now = self.scan();
            if now == last && now != self.seen {
                let before = std::mem::replace(&mut self.seen, now);
                let files = before.keys().chain(self.seen.keys());
                let changed = files.filter(|file| before.get(*file) != self.seen.get(*file));
                return changed.map(|file| self.part_of(file)).collect();
            }
            last = now;
        }
    }

    fn part_of(&self, file: &Path) -> Part {
        if file == self.dir.join(SETTINGS) {
            Part::Settings
        } else if file.starts_with(self.dir.join(EXAMPLES)) {
            Part::Examples
        } else {
            Part::Source
        }
    }

    fn scan(&self) -> Stamps {
        let mut stamps = Stamps::new();
        let mut folders = vec![self.dir.clone()];
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                let name = entry.file_name().to_string_lossy().into_owned();
                if name.starts_with('.') || OTHER_ENDINGS.iter().any(|ending| name.ends_with(ending)) {
                    continue;
                }
                // A link to a folder is not followed, since it may lead in a circle.
                if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    stamp(entry.path(), &mut stamps);
                } else if !OTHER_FOLDERS.contains(&name.as_str()) && !is_cache(&entry.path()) {
                    folders.push(entry.path());
                }
            }
        }
        self.included.iter().for_each(|file| stamp(file.clone(), &mut stamps));
        stamps
    }
}

/// Cargo's output and a Python environment are marked, whatever the folder is called.
fn is_cache(folder: &Path) -> bool {
    ["CACHEDIR.TAG", "pyvenv.cfg"].iter().any(|mark| folder.join(mark).exists())
}

pub(super) fn stamps(files: &[PathBuf]) -> Stamps {
    let mut stamps = Stamps::new();
    files.iter().for_each(|file| stamp(file.clone(), &mut stamps));
    stamps
}

fn stamp(file: PathBuf, stamps: &mut Stamps) {
    if let Some(metadata) = fs::metadata(&file).ok().filter(fs::Metadata::is_file) {
        stamps.insert(file, (metadata.modified().ok(), metadata.len()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn each_save_is_told_by_its_part_and_build_output_is_not() {
        let root = tempfile::tempdir().unwrap();
        let root = root.path().canonicalize().unwrap();
        let save = |file: &str, text: &str| {
            fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
            fs::write(root.join(file), text).unwrap();
        };
        save("plugin/src/lib.rs", "");
        save("library/lib.rs", "");
        save("plugin/chart/.helmignore", "");
        let mut watcher = FileWatcher::in_folder(&root.join("plugin"));
        watcher.include(&[root.join("plugin/../library/lib.rs"), root.join("plugin/chart/.helmignore")]);

        for noise in
            ["target/a.rs", "out/CACHEDIR.TAG", "src/.lib.rs.swp", "src/lib.rs~", "Cargo.lock", "a.wasm"]
        {
            save(&format!("plugin/{noise}"), "x");
        }
        for (file, part) in [
            ("plugin/examples/a.yaml", Part::Examples),
            ("plugin/settings.yaml", Part::Settings),
            ("plugin/src/lib.rs", Part::Source),
            ("library/lib.rs", Part::Source),
            ("plugin/chart/.helmignore", Part::Source),
        ] {
            save(file, "saved");
            assert_eq!(watcher.next().await, [part].into(), "{file}");
        }
        fs::remove_file(root.join("plugin/settings.yaml")).unwrap();
        assert_eq!(watcher.next().await, [Part::Settings].into());
    }
}
