//! Keeps the tools that builds fetch, and what is slow to make from them, in the user's cache folder.

use std::fs;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};

/// Marks a folder as whole. Its time is that of the folder's last use.
const COMPLETE: &str = ".complete";
const KEPT_UNUSED: Duration = Duration::from_secs(14 * 24 * 60 * 60);

/// The folder called `name`, which `fill` fills the first time. The name holds every version that matters.
///
/// Other builds wait meanwhile. It is filled in place, since tools write their own path into what they
/// install, and what an interrupted attempt left is removed first.
pub(crate) async fn folder(name: &str, fill: impl AsyncFnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    folder_in(&root()?, name, fill).await
}

/// Removes the folders whose names start with `prefix` and that no build has asked for lately.
/// What cannot be removed is left for the next time.
pub(crate) fn prune(prefix: &str) {
    if let Ok(root) = root() {
        prune_in(&root, prefix);
    }
}

fn root() -> Result<PathBuf> {
    let cache = dirs::cache_dir().context("there is no cache folder for tools. Set XDG_CACHE_HOME")?;
    Ok(cache.join("homeostat/tools"))
}

fn prune_in(root: &Path, prefix: &str) {
    let remove_if_unused = |name: &str| -> std::io::Result<()> {
        let done = root.join(name).join(COMPLETE);
        if done.metadata()?.modified()?.elapsed().is_ok_and(|unused| unused > KEPT_UNUSED) {
            // The mark goes first, under the lock, so that no build uses a half-removed folder.
            let lock = lock_file(root, name)?;
            lock.try_lock()?;
            fs::remove_file(done)?;
            fs::remove_dir_all(root.join(name))?;
        }
        Ok(())
    };
    for entry in fs::read_dir(root).into_iter().flatten().flatten() {
        if let Some(name) = entry.file_name().to_str().filter(|name| name.starts_with(prefix)) {
            remove_if_unused(name).ok();
        }
    }
}

async fn folder_in(root: &Path, name: &str, fill: impl AsyncFnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let folder = root.join(name);
    let done = folder.join(COMPLETE);
    if let Ok(mark) = File::open(&done) {
        // A read-only cache is still usable.
        mark.set_modified(SystemTime::now()).ok();
        return Ok(folder);
    }
    let unwritable = || format!("cannot write {}. Set XDG_CACHE_HOME to use another cache", folder.display());
    let _lock = lock(root, name).await.with_context(unwritable)?;
    if !done.exists() {
        let clear = if folder.exists() { fs::remove_dir_all(&folder) } else { Ok(()) };
        clear.and_then(|()| fs::create_dir(&folder)).with_context(unwritable)?;
        fill(&folder).await?;
        fs::write(done, "").with_context(unwritable)?;
    }
    Ok(folder)
}

fn lock_file(root: &Path, name: &str) -> std::io::Result<File> {
    fs::create_dir_all(root)?;
    File::create(root.join(format!("{name}.lock")))
}

async fn lock(root: &Path, name: &str) -> std::io::Result<File> {
    let file = lock_file(root, name)?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => tokio::time::sleep(Duration::from_millis(50)).await,
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
}

#[cfg(test)]
mod tests {
    use anyhow::bail;

    use super::*;

    #[tokio::test]
    async fn a_folder_is_filled_once_and_afresh_after_a_failure() {
        let root = tempfile::tempdir().unwrap();
        let failed = folder_in(root.path(), "tool", async |folder: &Path| {
            fs::write(folder.join("half"), "")?;
            bail!("the download broke")
        });
        assert!(failed.await.is_err());

        let fill = async |folder: &Path| {
            File::create_new(root.path().join("only-once"))?;
            tokio::task::yield_now().await;
            Ok(fs::write(folder.join("whole"), "")?)
        };
        let (one, other) =
            tokio::join!(folder_in(root.path(), "tool", fill), folder_in(root.path(), "tool", fill));
        let folder = one.unwrap();
        assert_eq!(folder, other.unwrap());
        assert!(folder.join("whole").exists() && !folder.join("half").exists());
    }

    #[tokio::test]
    async fn only_the_unused_folders_of_one_family_are_pruned() {
        let root = tempfile::tempdir().unwrap();
        let ask = async |name: &str| folder_in(root.path(), name, async |_: &Path| Ok(())).await.unwrap();
        let names = ["ours-unused", "ours-used", "theirs-unused"];
        for name in names {
            let mark = File::open(ask(name).await.join(COMPLETE)).unwrap();
            mark.set_modified(SystemTime::now() - 2 * KEPT_UNUSED).unwrap();
        }
        ask("ours-used").await;
        prune_in(root.path(), "ours-");
        assert_eq!(names.map(|name| root.path().join(name).exists()), [false, true, true]);
    }
}
