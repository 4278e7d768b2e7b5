//! Compiled code on disk.
//!
//! An entry is native code that will run unchecked, so it is used only if this user wrote it and its checksum
//! ties it to the component and to the compiler. Anything else is a miss.

use std::fs::{self, DirBuilder, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use sha2::{Digest, Sha256};

/// Holds the version of the entries' format: 32 bytes of checksum, then the code.
const FOLDER: &str = "compiled-v1";
const MAX_BYTES: u64 = 1 << 30;
/// Linux caches a file in pieces as large as its writes, and a piece becomes resident as a whole.
const WRITE_BYTES: usize = 16 << 10;

pub struct Cache {
    dir: PathBuf,
    /// Differs between versions of wasmtime, its settings and processors.
    compiler: u64,
    max_bytes: u64,
}

impl Cache {
    pub fn open(dir: &Path, engine: &wasmtime::Engine) -> io::Result<Self> {
        let dir = dir.join(FOLDER);
        DirBuilder::new().recursive(true).mode(0o700).create(&dir)?;
        Ok(Self { dir, compiler: 0, max_bytes: MAX_BYTES }.for_engine(engine))
    }

    /// Another compiler's entries in the same directory.
    pub fn for_engine(&self, engine: &wasmtime::Engine) -> Self {
        let mut hasher = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut hasher);
        Self { dir: self.dir.clone(), compiler: hasher.finish(), max_bytes: self.max_bytes }
    }

    pub fn has(&self, key: &[u8]) -> bool {
        self.dir.join(self.name(key)).exists()
    }

    pub fn get(&self, key: &[u8]) -> Option<Vec<u8>> {
        let name = self.name(key);
        let path = self.dir.join(&name);
        let file = File::open(&path).ok()?;
        read(file, &name).inspect_err(|error| tracing::warn!("ignoring {}: {error}", path.display())).ok()
    }

    pub fn put(&self, key: &[u8], code: &[u8]) -> io::Result<()> {
        let name = self.name(key);
        DirBuilder::new().recursive(true).mode(0o700).create(&self.dir)?;
        // There is no fsync: an entry that a power cut damages fails its checksum.
        let mut file = tempfile::NamedTempFile::new_in(&self.dir)?;
        file.write_all(&checksum(&name, code))?;
        file.write_all(code)?;
        file.as_file().set_modified(SystemTime::now())?;
        file.persist(self.dir.join(name))?;
        self.trim()
    }

    /// A copy to map. It has no name, so it stays as it is whatever becomes of the directory and its entries.
    pub fn private_copy(&self, code: &[u8]) -> io::Result<File> {
        let mut file = tempfile::tempfile_in(&self.dir)?;
        code.chunks(WRITE_BYTES).try_for_each(|part| file.write_all(part))?;
        Ok(file)
    }

    fn name(&self, key: &[u8]) -> String {
        format!("{}-{:016x}", hex::encode(key), self.compiler)
    }

    /// Removes the entries that were used longest ago, and with them whatever a killed writer left.
    fn trim(&self) -> io::Result<()> {
        let mut entries: Vec<_> = fs::read_dir(&self.dir)?
            .flatten()
            .filter_map(|entry| {
                let metadata = entry.metadata().ok()?;
                Some((metadata.modified().ok()?, metadata.len(), entry.path()))
            })
            .collect();
        entries.sort();
        let mut total = 0;
        for (_, bytes, path) in entries.into_iter().rev() {
            total += bytes;
            if total > self.max_bytes {
                // Another host that shares the directory may have been quicker.
                _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

fn read(mut file: File, name: &str) -> io::Result<Vec<u8>> {
    let metadata = file.metadata()?;
    if metadata.uid() != rustix::process::geteuid().as_raw() || metadata.mode() & 0o002 != 0 {
        return Err(io::Error::other("another user could have written it"));
    }
    let (mut expected, mut code) = ([0; 32], Vec::new());
    file.read_exact(&mut expected)?;
    (&file).take(MAX_BYTES).read_to_end(&mut code)?;
    if checksum(name, &code) != expected {
        return Err(io::Error::other("its checksum is wrong"));
    }
    // A cache on a read-only volume is still of use.
    _ = file.set_modified(SystemTime::now());
    Ok(code)
}

fn checksum(name: &str, code: &[u8]) -> [u8; 32] {
    Sha256::new().chain_update(name).chain_update(code).finalize().into()
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    fn cache(dir: &tempfile::TempDir) -> Cache {
        Cache::open(dir.path(), &crate::engine::optimizing().unwrap()).unwrap()
    }

    #[test]
    fn an_entry_that_is_damaged_misplaced_or_open_to_all_is_a_miss() {
        let dir = tempfile::tempdir().unwrap();
        let cache = cache(&dir);
        let [mine, other] = [b"a", b"b"].map(|key| cache.dir.join(cache.name(key)));
        cache.put(b"b", b"other code").unwrap();
        let spoilers: [&dyn Fn() -> io::Result<()>; 4] = [
            &|| File::options().write(true).open(&mine)?.set_len(34),
            &|| fs::write(&mine, ""),
            &|| fs::copy(&other, &mine).map(drop),
            &|| fs::set_permissions(&mine, fs::Permissions::from_mode(0o666)),
        ];
        for spoil in spoilers {
            cache.put(b"a", b"code").unwrap();
            assert_eq!(cache.get(b"a").unwrap(), b"code");
            spoil().unwrap();
            assert_eq!(cache.get(b"a"), None);
        }
    }

    #[test]
    fn a_full_cache_drops_what_was_used_longest_ago() {
        let dir = tempfile::tempdir().unwrap();
        let cache = Cache { max_bytes: 2 * (32 + 100), ..cache(&dir) };
        cache.put(b"a", &[0; 100]).unwrap();
        cache.put(b"b", &[0; 100]).unwrap();
        cache.get(b"a").unwrap();
        cache.put(b"c", &[0; 100]).unwrap();
        assert_eq!([b"a", b"b", b"c"].map(|key| cache.get(key).is_some()), [true, false, true]);
    }
}
