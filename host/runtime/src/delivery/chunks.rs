//! Code too large for one ConfigMap: chunks named after their content, and an index that stands in for
//! `NAME.wasm`. Replacing the index switches to all of the new chunks at once.

use bytes::Bytes;
use homeostat_core::model::invalid::Invalid;
use homeostat_core::model::sha256::Sha256;
use homeostat_core::model::{names, strict};
use serde::{Deserialize, Serialize};

use super::compression::frames;
use super::size::TooLarge;

const FORMAT: &str = "homeostat.dev/chunks/v1";
const MAX_CHUNKS: usize = 2000;

#[derive(Debug, thiserror::Error)]
pub enum IndexError {
    #[error("it is neither a component nor an index of chunks: {0}")]
    Unreadable(Invalid),
    #[error("its index is in the format {0:?}, and this host reads {FORMAT}; upgrade it")]
    Format(String),
    #[error("its index must list 1 to {MAX_CHUNKS} chunks")]
    ChunkCount,
    #[error("its index lists {0:?}, which cannot name a ConfigMap")]
    ChunkName(String),
    #[error("its chunks do not add up to the digest in its index; push it again")]
    WrongDigest,
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Index {
    format: String,
    /// Of the chunks joined together.
    digest: Sha256,
    pub chunks: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Entry {
    pub config_map: String,
    size: u32,
    digest: Sha256,
}

/// The chunks come in the order of the index. Each is named `PREFIX.HASH`.
///
/// Each zstd frame starts a chunk, so versions that share a frame share its chunks.
pub fn split(code: &Bytes, prefix: &str, chunk_size: usize) -> (Index, Vec<Bytes>) {
    let chunks: Vec<Bytes> =
        frames(code).flat_map(|frame| frame.chunks(chunk_size)).map(|chunk| code.slice_ref(chunk)).collect();
    let entry = |chunk: &Bytes| {
        let digest = Sha256::of(chunk);
        Entry { config_map: format!("{prefix}.{}", &digest.hex()[..32]), size: chunk.len() as u32, digest }
    };
    (
        Index { format: FORMAT.into(), digest: Sha256::of(code), chunks: chunks.iter().map(entry).collect() },
        chunks,
    )
}

impl Index {
    /// None if `code` is not JSON, as no component and no compressed file is.
    pub fn parse(code: &[u8], limit: usize) -> Result<Option<Self>, IndexError> {
        if !code.trim_ascii_start().starts_with(b"{") {
            return Ok(None);
        }
        #[derive(Deserialize)]
        struct Versioned {
            format: String,
        }
        let Versioned { format } = serde_json::from_slice(code)
            .map_err(|error| IndexError::Unreadable(Invalid::new(error.to_string())))?;
        if format != FORMAT {
            return Err(IndexError::Format(format));
        }
        let index: Self =
            strict::from_json(&String::from_utf8_lossy(code)).map_err(IndexError::Unreadable)?;
        if !(1..=MAX_CHUNKS).contains(&index.chunks.len()) {
            return Err(IndexError::ChunkCount);
        }
        if let Some(entry) = index.chunks.iter().find(|entry| !names::is_subdomain(&entry.config_map)) {
            return Err(IndexError::ChunkName(entry.config_map.clone()));
        }
        if index.chunks.iter().map(|entry| u64::from(entry.size)).sum::<u64>() > limit as u64 {
            return Err(TooLarge { limit }.into());
        }
        Ok(Some(index))
    }

    pub fn to_text(&self) -> String {
        serde_json::json!(self).to_string()
    }

    pub fn join(&self, chunks: &[Bytes]) -> Result<Bytes, IndexError> {
        let code = chunks.concat();
        if Sha256::of(&code) != self.digest {
            return Err(IndexError::WrongDigest);
        }
        Ok(code.into())
    }
}

impl Entry {
    pub fn is(&self, chunk: &[u8]) -> bool {
        chunk.len() == self.size as usize && Sha256::of(chunk) == self.digest
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::Index as At;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const LIMIT: usize = 4096;

    fn store(index: &Index, chunks: Vec<Bytes>) -> HashMap<String, Bytes> {
        index.chunks.iter().map(|entry| entry.config_map.clone()).zip(chunks).collect()
    }

    fn read(text: &[u8], store: &HashMap<String, Bytes>) -> Option<Bytes> {
        let index = Index::parse(text, LIMIT).ok()??;
        let find = |entry: &Entry| store.get(&entry.config_map).filter(|chunk| entry.is(chunk)).cloned();
        index.join(&index.chunks.iter().map(find).collect::<Option<Vec<_>>>()?).ok()
    }

    proptest! {
        #![proptest_config(Config { cases: 500, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

        #[test]
        fn what_is_split_joins_again(code in vec(0..3u8, 1..200), size in 1..80usize) {
            let code = Bytes::from(code);
            let (index, chunks) = split(&code, "a", size);
            prop_assert!(chunks.iter().all(|chunk| chunk.len() <= size));
            prop_assert_eq!(read(index.to_text().as_bytes(), &store(&index, chunks)), Some(code));
        }

        #[test]
        fn a_frame_has_the_same_chunks_whatever_comes_before_it(
            parts in [vec(any::<u8>(), 0..100), vec(any::<u8>(), 0..100)], size in 1..80usize,
        ) {
            let [first, second] = parts.map(|part| crate::delivery::compression::compress(&part).unwrap());
            let both = Bytes::from([first, second.clone()].concat());
            let (index, chunks) = split(&both, "a", size);
            prop_assert!(index.chunks.ends_with(&split(&second, "a", size).0.chunks));
            prop_assert_eq!(read(index.to_text().as_bytes(), &store(&index, chunks)), Some(both));
        }

        #[test]
        fn a_damaged_index_gives_the_right_code_or_none(
            code in vec(any::<u8>(), 1..100),
            edits in vec((any::<At>(), 0..4usize, prop_oneof![vec(any::<u8>(), 0..3), "[0-9a-f{}\\[\\],:\" -]{0,12}".prop_map(String::into_bytes)]), 1..4),
        ) {
            let code = Bytes::from(code);
            let (index, chunks) = split(&code, "a", 30);
            let mut text = index.to_text().into_bytes();
            for (at, removed, inserted) in edits {
                let at = at.index(text.len());
                text.splice(at..(at + removed).min(text.len()), inserted);
            }
            prop_assert!(read(&text, &store(&index, chunks)).is_none_or(|read| read == code));
        }

        #[test]
        fn chunks_that_are_reordered_dropped_or_of_another_version_give_no_other_code(
            code in vec(any::<u8>(), 1..100), other in vec(any::<u8>(), 1..100), picks in vec(any::<At>(), 0..6),
        ) {
            let code = Bytes::from(code);
            let ((mut index, chunks), (other, others)) = (split(&code, "a", 30), split(&other.into(), "a", 30));
            let mut both = store(&index, chunks);
            both.extend(store(&other, others));
            let entries = [index.chunks, other.chunks].concat();
            index.chunks = picks.iter().map(|pick| pick.get(&entries).clone()).collect();
            prop_assert!(read(index.to_text().as_bytes(), &both).is_none_or(|read| read == code));
        }
    }

    #[test]
    fn an_index_is_refused_before_any_chunk_is_fetched_if_it_cannot_be_right() {
        let text = split(&Bytes::from_static(b"code"), "a", 2).0.to_text();
        for (from, to, expected) in [
            ("chunks/v1", "chunks/v2", "upgrade"),
            ("\"a.", "\"../a.", "cannot name a ConfigMap"),
            ("\"size\":2", "\"size\":4294967295", "limits.componentMib"),
            ("\"format\"", "\"kind\"", "neither a component nor an index"),
        ] {
            let error = Index::parse(text.replace(from, to).as_bytes(), LIMIT).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
        assert_eq!(Index::parse(b"\0asm", LIMIT).unwrap(), None);
    }

    #[test]
    fn the_first_format_stays_readable() {
        let digest = Sha256::of(b"abc");
        let text = format!(
            r#"{{"format": "homeostat.dev/chunks/v1", "digest": "{digest}",
                "chunks": [{{"configMap": "a.1", "size": 3, "digest": "{digest}"}}]}}"#
        );
        let store = HashMap::from([("a.1".to_owned(), Bytes::from_static(b"abc"))]);
        assert_eq!(read(text.as_bytes(), &store).unwrap(), "abc");
    }
}
