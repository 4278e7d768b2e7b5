//! gzip and zstd, told apart by content.
//!
//! A large component is compressed in many zstd frames, cut where its content says. An edit then changes only the
//! frames that it touches, and versions share the others. Any zstd reader takes the frames as one file.

use std::io;
use std::io::Read;

use bytes::Bytes;
use fastcdc::v2020::{AVERAGE_MAX, FastCDC};
use homeostat_core::budget::MIB;

use super::size::TooLarge;

/// Higher levels save a few percent more, and take several times as long.
const LEVEL: i32 = 9;
/// For a component that fits one ConfigMap either way, where only the wait matters.
const QUICK_LEVEL: i32 = 2;
/// For frames, where a higher level saves under 2%. A new version waits for this in `push`, and again in the host.
const FRAME_LEVEL: i32 = 6;
/// A smaller component compresses to about one ConfigMap, so frames would save little.
const FRAMED_FROM: usize = 4 * MIB;
/// On average, before compression. Smaller frames compress worse, and each takes a request.
const FRAME_BYTES: usize = 128 << 10;
/// Frames are made larger to stay at about this many, since the index of their chunks must fit one ConfigMap.
const MOST_FRAMES: usize = 256;

#[derive(Debug, thiserror::Error)]
pub enum ExpandError {
    #[error("its {format} data is truncated or damaged ({error}); deliver it again")]
    Damaged { format: &'static str, error: io::Error },
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
}

pub fn compress(component: &[u8]) -> io::Result<Bytes> {
    if component.len() < FRAMED_FROM {
        let level = if component.len() < MIB { QUICK_LEVEL } else { LEVEL };
        return zstd::bulk::compress(component, level).map(Bytes::from);
    }
    // A power of two, so that versions of about the same size agree on it.
    let average = (component.len() / MOST_FRAMES).next_power_of_two().clamp(FRAME_BYTES, AVERAGE_MAX);
    in_frames(component, average)
}

fn in_frames(component: &[u8], average: usize) -> io::Result<Bytes> {
    let (mut compressor, mut packed) = (zstd::bulk::Compressor::new(FRAME_LEVEL)?, Vec::new());
    for part in FastCDC::new(component, average / 4, average, average * 4) {
        packed.extend(compressor.compress(&component[part.offset..][..part.length])?);
    }
    Ok(packed.into())
}

/// Each zstd frame, and then whatever is left that is not one.
pub fn frames(mut packed: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let length = zstd::zstd_safe::find_frame_compressed_size(packed).unwrap_or(packed.len());
        packed.split_off(..length).filter(|frame| !frame.is_empty())
    })
}

/// Returns uncompressed input as it is. Reads no further than `limit`, whatever the input would grow to.
pub fn expand(packed: Bytes, limit: usize) -> Result<Bytes, ExpandError> {
    let read = |format: &'static str, decoder: io::Result<Box<dyn Read + '_>>| {
        let mut expanded = Vec::new();
        match decoder.and_then(|decoder| decoder.take(limit as u64 + 1).read_to_end(&mut expanded)) {
            Ok(_) => Ok(Bytes::from(expanded.into_boxed_slice())),
            Err(error) => Err(ExpandError::Damaged { format, error }),
        }
    };
    let expanded = match &packed[..] {
        [0x1f, 0x8b, ..] => read("gzip", Ok(Box::new(flate2::read::MultiGzDecoder::new(&packed[..]))))?,
        // pzstd starts with a skippable frame.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            read("zstd", zstd::Decoder::new(&packed[..]).map(|decoder| Box::new(decoder) as _))?
        }
        _ => packed.clone(),
    };
    if expanded.len() > limit { Err(TooLarge { limit }.into()) } else { Ok(expanded) }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::io::Write;

    use homeostat_core::model::sha256::Sha256;
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::Index;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn forms(plain: &[u8]) -> [(&'static str, Bytes); 2] {
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(plain).unwrap();
        [("gzip", gzip.finish().unwrap().into()), ("zstd", compress(plain).unwrap())]
    }

    /// Bytes that do not repeat.
    fn noise(seed: u32, length: usize) -> Vec<u8> {
        (0..)
            .flat_map(|block: u32| Sha256::of(&[seed, block].map(u32::to_le_bytes).concat()).0)
            .take(length)
            .collect()
    }

    proptest! {
        #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(23), failure_persistence: None, ..Config::default() })]

        #[test]
        fn an_edit_of_any_length_changes_only_the_frames_near_it(
            seed: u32, at: Index, removed in 0..2000usize, inserted in vec(any::<u8>(), 0..2000),
        ) {
            let old = noise(seed, 100_000);
            let (mut new, at) = (old.clone(), at.index(old.len()));
            new.splice(at..(at + removed).min(old.len()), inserted);
            let [before, after] = [&old, &new].map(|plain| in_frames(plain, 1024).unwrap());
            let known: HashSet<&[u8]> = frames(&before).collect();
            prop_assert!(known.len() > 50);
            prop_assert!(frames(&after).filter(|frame| !known.contains(frame)).count() < 15);
            prop_assert_eq!(expand(after, MIB).unwrap(), new);
        }

        #[test]
        fn frames_add_up_to_their_input_whatever_it_is(seed: u32, cut: Index, rest in vec(any::<u8>(), 0..20)) {
            let packed = in_frames(&noise(seed, 5000), 1024).unwrap();
            let input = [&packed[..cut.index(packed.len())], &rest].concat();
            prop_assert_eq!(frames(&input).collect::<Vec<_>>().concat(), input);
        }
    }

    #[test]
    fn only_a_large_component_is_in_frames() {
        let count = |length| frames(&compress(&vec![0; length]).unwrap()).count();
        assert_eq!([FRAMED_FROM - 1, FRAMED_FROM].map(count), [1, 8]);
    }

    #[test]
    fn each_form_expands_to_the_same_bytes_and_none_expands_when_cut_short() {
        let plain = Bytes::from(b"\0asm and some more".repeat(20));
        assert_eq!(expand(plain.clone(), MIB).unwrap(), plain);
        for (format, packed) in forms(&plain) {
            assert_eq!(expand(packed.clone(), plain.len()).unwrap(), plain);
            for length in 4..packed.len() {
                let error = expand(packed.slice(..length), MIB).unwrap_err().to_string();
                assert!(error.contains(&format!("{format} data is truncated")), "{error}");
            }
        }
    }

    #[test]
    fn a_small_file_that_grows_past_the_limit_is_refused() {
        for (_, packed) in forms(&vec![0; MIB + 1]) {
            assert!(expand(packed, MIB).unwrap_err().to_string().contains("larger than 1 MiB"));
        }
    }
}
