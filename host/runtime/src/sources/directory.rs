//! A directory, which may be a mounted ConfigMap. File events trigger a read, and the contents show what changed.

use std::collections::{BTreeMap, HashSet};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io, mem};

use anyhow::Context;
use bytes::Bytes;
use homeostat_core::budget::MemoryBudget;
use homeostat_core::plugin::settings;
use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, timeout, timeout_at};

use super::offer::{Files, Offers, SourceError, plugin_of};
use crate::delivery::counted;

/// For file systems that send no events.
const POLL: Duration = Duration::from_secs(5);
/// Lets both of a plugin's files arrive.
const DEBOUNCE: Duration = Duration::from_millis(50);
/// Some file systems keep times this coarsely, so a younger file may change and keep its stamp.
const MTIME_RESOLUTION: Duration = Duration::from_secs(2);
/// A larger file is refused without being read.
pub const MAX_FILE: u64 = 1 << 30;

/// The directory's offers, kept current for as long as the receiver lives.
pub async fn watch(path: &Path, memory: MemoryBudget) -> anyhow::Result<watch::Receiver<Offers>> {
    let mut events = Events::new(path);
    let mut reader = Reader::new(path, memory);
    let first =
        reader.read().with_context(|| format!("cannot read the plugin directory {}", path.display()))?;
    let (sender, receiver) = watch::channel(first);
    tokio::spawn(async move {
        let mut failing = false;
        loop {
            tokio::select! {
                () = sender.closed() => return,
                () = events.next_change() => {}
            }
            let Ok((returned, read)) = tokio::task::spawn_blocking(move || {
                let read = reader.read();
                (reader, read)
            })
            .await
            else {
                return;
            };
            reader = returned;
            let was_failing = mem::replace(&mut failing, read.is_err());
            match read {
                // What was read while a file changed may be half of it.
                Ok(_) if !events.received.is_empty() => {}
                Ok(offers) => drop(sender.send_replace(offers)),
                Err(_) if was_failing => {}
                Err(error) => tracing::warn!(
                    "cannot read {}: {error}; its plugins stay as they are",
                    reader.path.display()
                ),
            }
        }
    });
    Ok(receiver)
}

struct Events {
    path: PathBuf,
    watcher: Option<RecommendedWatcher>,
    received: mpsc::UnboundedReceiver<Event>,
    /// Keeps `received` open when there is no watcher.
    _sender: mpsc::UnboundedSender<Event>,
}

impl Events {
    fn new(path: &Path) -> Self {
        let (sender, received) = mpsc::unbounded_channel();
        let forward = sender.clone();
        let handler = move |event: notify::Result<Event>| {
            if let Some(event) = event.ok().filter(is_relevant) {
                let _ = forward.send(event);
            }
        };
        // Without the mask, each of our own reads would be an event.
        let config =
            notify::Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let watching = RecommendedWatcher::new(handler, config)
            .and_then(|mut watcher| watcher.watch(path, RecursiveMode::NonRecursive).map(|()| watcher));
        let watcher = watching.inspect_err(|error| {
            if path.is_dir() {
                tracing::warn!("cannot watch {}: {error}; it is read every {POLL:?} instead", path.display());
            }
        });
        Self { path: path.to_owned(), watcher: watcher.ok(), received, _sender: sender }
    }

    /// Returns after a change, once its writers have closed their files, or when a poll is due.
    async fn next_change(&mut self) {
        let Ok(Some(mut event)) = timeout(POLL, self.received.recv()).await else {
            // The path may lead to another directory by now.
            let _ =
                self.watcher.as_mut().map(|watcher| watcher.watch(&self.path, RecursiveMode::NonRecursive));
            return;
        };
        let (deadline, mut open) = (Instant::now() + POLL, HashSet::new());
        loop {
            for path in event.paths {
                match event.kind {
                    // Only inotify reports the close that ends a write.
                    EventKind::Modify(ModifyKind::Data(_)) if cfg!(target_os = "linux") => open.insert(path),
                    EventKind::Modify(ModifyKind::Metadata(_)) => false,
                    _ => open.remove(&path),
                };
            }
            let until = if open.is_empty() { deadline.min(Instant::now() + DEBOUNCE) } else { deadline };
            let Ok(Some(next)) = timeout_at(until, self.received.recv()).await else { return };
            event = next;
        }
    }
}

/// The kubelet swaps a link called `..data`, and no event names the files behind it.
fn is_relevant(event: &Event) -> bool {
    let is_read =
        matches!(event.kind, EventKind::Access(kind) if kind != AccessKind::Close(AccessMode::Write));
    let names = || event.paths.iter().filter_map(|path| path.file_name()?.to_str());
    !is_read && (event.need_rescan() || names().any(|name| name == "..data" || plugin_of(name).is_some()))
}

#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    identity: (u64, u64),
    length: u64,
    changed: (i64, i64),
}

fn unreadable(file: &str, error: &io::Error) -> SourceError {
    SourceError::Io { file: file.into(), cause: error.to_string() }
}

struct Reader {
    path: PathBuf,
    /// The last contents. A file is read again only if it has no stamp here, or its stamp has changed.
    files: BTreeMap<String, (Option<Stamp>, Bytes)>,
    memory: MemoryBudget,
}

impl Reader {
    fn new(path: &Path, memory: MemoryBudget) -> Self {
        Self { path: path.to_owned(), files: BTreeMap::new(), memory }
    }

    /// The files as they were at one instant, so that an offer never mixes two versions.
    fn read(&mut self) -> io::Result<Offers> {
        let mut before = self.stamps()?;
        for _ in 0..10 {
            self.files.retain(|name, _| before.contains_key(name));
            let read = |(name, stamp): (&String, &Result<Stamp, SourceError>)| {
                let content = stamp.clone().and_then(|stamp| self.content(name, stamp));
                (name.clone(), content)
            };
            let files: Files = before.iter().map(read).collect();
            let after = self.stamps()?;
            if after == before {
                return Ok(super::offer::offers(&files, super::offer::DIRECTORY, None));
            }
            before = after;
        }
        Err(io::Error::other("its files keep changing"))
    }

    fn stamps(&self) -> io::Result<BTreeMap<String, Result<Stamp, SourceError>>> {
        let mut stamps = BTreeMap::new();
        for entry in fs::read_dir(&self.path)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if plugin_of(&name).is_none() {
                continue;
            }
            let stamp = match fs::metadata(entry.path()) {
                // The kubelet removes a key's link only after the swap.
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                Err(error) => Err(unreadable(&name, &error)),
                Ok(file) if !file.is_file() => Err(SourceError::NotRegularFile(name.clone())),
                Ok(file) if file.len() > MAX_FILE => Err(SourceError::TooLarge(name.clone())),
                Ok(file) => Ok(Stamp {
                    identity: (file.dev(), file.ino()),
                    length: file.len(),
                    changed: (file.ctime(), file.ctime_nsec()),
                }),
            };
            stamps.insert(name, stamp);
        }
        Ok(stamps)
    }

    fn content(&mut self, name: &str, stamp: Stamp) -> Result<Bytes, SourceError> {
        let last = self.files.get(name);
        if let Some((_, content)) = last.filter(|(known, _)| *known == Some(stamp)) {
            return Ok(content.clone());
        }
        let changed = SystemTime::UNIX_EPOCH + Duration::from_secs(stamp.changed.0.unsigned_abs());
        let is_settled = changed.elapsed().is_ok_and(|age| age > MTIME_RESOLUTION);
        // One byte past their limit is enough to refuse settings.
        let limit = if name.ends_with(".wasm") { MAX_FILE } else { settings::MAX_BYTES as u64 + 1 };
        let mut content = Vec::with_capacity(stamp.length.min(limit) as usize);
        let read =
            fs::File::open(self.path.join(name)).and_then(|file| file.take(limit).read_to_end(&mut content));
        read.map_err(|error| unreadable(name, &error))?;
        // Reuse the last copy where it is equal, since others still hold it.
        let same = last.map(|(_, last)| last.clone()).filter(|last| *last == content);
        let content = same.unwrap_or_else(|| counted(content.into(), &self.memory));
        self.files.insert(name.to_owned(), (is_settled.then_some(stamp), content.clone()));
        Ok(content)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn reading_the_directory_raises_no_event() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("a.wasm"), "code").unwrap();
        let mut events = Events::new(folder.path());
        let offers = Reader::new(folder.path(), MemoryBudget::default()).read().unwrap();
        assert!(offers.contains_key("a"));
        // Events keep their order, so any from the read would come before this one.
        fs::write(folder.path().join("last.wasm"), "").unwrap();
        let first = events.received.recv().await.unwrap();
        assert!(first.paths[0].ends_with("last.wasm") || !cfg!(target_os = "linux"), "{first:?}");
    }

    #[test]
    fn the_same_bytes_are_held_once_however_often_they_are_written() {
        let folder = tempfile::tempdir().unwrap();
        let mut reader = Reader::new(folder.path(), MemoryBudget::default());
        let [first, again, other] = ["code", "code", "news"].map(|code| {
            fs::write(folder.path().join("a.wasm"), code).unwrap();
            reader.read().unwrap()["a"][0].files.clone().unwrap().code.unwrap()
        });
        assert_eq!(first.as_ptr(), again.as_ptr());
        assert_eq!(other, "news");
    }

    #[test]
    fn a_directory_called_like_a_plugin_is_refused_and_a_dangling_link_is_absent() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("a.wasm")).unwrap();
        std::os::unix::fs::symlink("gone", folder.path().join("b.wasm")).unwrap();
        let offers = Reader::new(folder.path(), MemoryBudget::default()).read().unwrap();
        assert_eq!(offers.keys().collect::<Vec<_>>(), ["a"]);
        assert_eq!(offers["a"][0].files, Err(SourceError::NotRegularFile("a.wasm".into())));
    }
}
