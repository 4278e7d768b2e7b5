//! The sections of a binary. Tells a whole component from what is mistaken for one, before any time goes into compiling.

use std::ops::Range;

use homeostat_core::plugin::limits::Limits;

use crate::error::Error;

const COMPONENT: &[u8] = b"\0asm\x0d\0\x01\0";
pub const MODULE: &[u8] = b"\0asm\x01\0\0\0";

pub fn check(bytes: &[u8], limits: &Limits) -> Result<(), Error> {
    let (length, mib) = (bytes.len(), limits.component_mib.get());
    if length as u64 > u64::from(mib) << 20 {
        return Err(Error::TooLarge(format!(
            "the component has {length} bytes, more than {mib} MiB: make it smaller, or raise limits.componentMib"
        )));
    }
    match bytes.strip_prefix(COMPONENT) {
        Some(_) if is_whole(bytes) => Ok(()),
        Some(_) => Err(Error::Truncated { length }),
        None if COMPONENT.starts_with(bytes) => Err(Error::Truncated { length }),
        None if bytes.starts_with(MODULE) => Err(Error::CoreModule),
        None if bytes.starts_with(b"\x7fELF") => Err(Error::Precompiled),
        None if bytes.trim_ascii_start().starts_with(b"AGFzb") => Err(Error::Base64),
        None => Err(Error::NotWasm { start: bytes[..length.min(16)].escape_ascii().to_string() }),
    }
}

/// Whether the last section ends where the binary does.
pub fn is_whole(binary: &[u8]) -> bool {
    sections(binary).last().map_or(MODULE.len(), |section| section.place.end) == binary.len()
}

/// One byte for its kind, its size in LEB128, and that many bytes.
pub struct Section<'a> {
    pub kind: u8,
    pub contents: &'a [u8],
    /// Of all three, in the binary.
    pub place: Range<usize>,
}

/// Of a component or a module, up to the first that is cut short.
pub fn sections(binary: &[u8]) -> impl Iterator<Item = Section<'_>> {
    let at = |start: usize| {
        let (&kind, bytes) = binary.get(start..)?.split_first()?;
        let digits = bytes.iter().take(5).position(|byte| byte & 0x80 == 0)? + 1;
        let size = bytes[..digits].iter().rev().fold(0, |size, byte| size << 7 | usize::from(byte & 0x7f));
        let contents = bytes[digits..].get(..size)?;
        Some(Section { kind, contents, place: start..start + 1 + digits + size })
    };
    std::iter::successors(at(MODULE.len()), move |last| at(last.place.end))
}

pub fn push_section(binary: &mut Vec<u8>, kind: u8, contents: &[&[u8]]) {
    binary.push(kind);
    push_number(binary, contents.iter().map(|part| part.len()).sum());
    contents.iter().for_each(|part| binary.extend_from_slice(part));
}

pub fn push_number(binary: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        binary.push(number as u8 | 0x80);
        number >>= 7;
    }
    binary.push(number as u8);
}

/// The size of the functions in all of a component's core modules.
pub fn code_bytes(component: &[u8]) -> usize {
    const NESTED: [u8; 2] = [1, 4];
    const CODE: u8 = 10;
    let (mut total, mut binaries) = (0, vec![component]);
    while let Some(binary) = binaries.pop() {
        let is_module = binary.starts_with(MODULE);
        for Section { kind, contents, .. } in sections(binary) {
            if is_module && kind == CODE {
                total += contents.len();
            } else if !is_module && NESTED.contains(&kind) {
                binaries.push(contents);
            }
        }
    }
    total
}
