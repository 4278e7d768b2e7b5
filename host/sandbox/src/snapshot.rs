//! The large image of its memory with which an interpreter starts.
//!
//! It holds the program, so it is all that differs between two versions of a Python or TypeScript plugin. The compiler
//! only copies it. So the component is compiled with a blank in its place, which each version then fills.

use std::ops::Range;

use bytes::Bytes;
use homeostat_core::budget::MIB;
use sha2::{Digest, Sha256};
use wasmparser::{
    BinaryReader, DataKind, DataSectionReader, ImportSectionReader, MemorySectionReader, Operator, TypeRef,
};

use crate::engine::SPARSE_IMAGE_BYTES;
use crate::format::{MODULE, Section, is_whole, push_number, push_section, sections};

/// Of a component.
const CORE_MODULE: u8 = 1;
/// Of a core module.
const IMPORTS: u8 = 2;
const MEMORIES: u8 = 5;
const DATA: u8 = 11;
const DATA_COUNT: u8 = 12;

const PAGE_BYTES: usize = 64 << 10;
/// Less is a compiled language's constants, which change along with its code.
const LEAST_BYTES: usize = MIB;
/// Wasmtime refuses a module with more.
const MOST_SEGMENTS: u32 = 100_000;

pub struct Snapshot {
    component: Bytes,
    /// Where the module's section is in the component.
    place: Range<usize>,
    module: Bytes,
    /// The whole pages that the segments touch.
    pages: Range<usize>,
    /// Each with its address.
    segments: Vec<(usize, Bytes)>,
    /// Names the component with the blank. It covers every other byte of it, so no other byte can imitate it.
    pub key: [u8; 32],
}

impl Snapshot {
    /// None unless a module's data is large, and one run of pages would leave its memory just the same.
    pub fn find(component: &Bytes) -> Option<Self> {
        let modules = sections(component).filter(|section| section.kind == CORE_MODULE);
        let data_bytes = |module: &Section| only(module.contents, DATA).map_or(0, <[u8]>::len);
        let module = modules.max_by_key(data_bytes).filter(|module| data_bytes(module) >= LEAST_BYTES)?;
        let segments = segments(module.contents)?;
        let start = segments.iter().map(|(address, _)| *address).min()? / PAGE_BYTES * PAGE_BYTES;
        let end = segments.iter().map(|(address, bytes)| address + bytes.len()).max()?;
        let pages = start..end.next_multiple_of(PAGE_BYTES);
        let is_dense = pages.len() < SPARSE_IMAGE_BYTES.max(2 * data_bytes(&module));
        if pages.is_empty() || !is_dense || pages.end > own_memory_bytes(module.contents)? {
            return None;
        }
        let mut snapshot = Self {
            component: component.clone(),
            place: module.place,
            module: component.slice_ref(module.contents),
            pages,
            segments: segments.into_iter().map(|(at, bytes)| (at, component.slice_ref(bytes))).collect(),
            key: [0; 32],
        };
        // No component starts like this, so none has the same key.
        let hasher = Sha256::new_with_prefix("snapshot");
        snapshot.key = hasher.chain_update(snapshot.with_image(&[])).finalize().into();
        Some(snapshot)
    }

    /// Tells this version from the others that have its key.
    pub fn digest(&self) -> [u8; 32] {
        let data = only(&self.module, DATA).unwrap_or_default();
        Sha256::new_with_prefix(self.key).chain_update(data).finalize().into()
    }

    /// The component to compile.
    pub fn blank(&self) -> Vec<u8> {
        let (mut image, mark) = (vec![0; self.pages.len()], self.mark());
        image[..mark.len()].copy_from_slice(&mark);
        image[self.pages.len() - mark.len()..].copy_from_slice(&mark);
        self.with_image(&image)
    }

    /// Writes the image over the blank in `code`, which is what [`Self::blank`] compiled to. None if it has no blank.
    pub fn fill(&self, code: &mut [u8]) -> Option<()> {
        let mark = self.mark();
        let marks: Vec<usize> = memchr::memmem::find_iter(code, &mark).collect();
        let &[first, last] = &marks[..] else { return None };
        let image = Some(&mut code[first..last + mark.len()]).filter(|it| it.len() == self.pages.len())?;
        image[..mark.len()].fill(0);
        image[last - first..].fill(0);
        for (address, bytes) in &self.segments {
            image[address - self.pages.start..][..bytes.len()].copy_from_slice(bytes);
        }
        Some(())
    }

    /// At each end of the blank. Wasmtime would trim zeros there.
    fn mark(&self) -> Vec<u8> {
        [&[1], &self.key[..], &[1]].concat()
    }

    /// The component with one segment for all of the pages, which has these bytes.
    fn with_image(&self, image: &[u8]) -> Vec<u8> {
        // One active segment, at an `i32.const`.
        let mut data = vec![1, 0, 0x41];
        let address = i64::from(self.pages.start as i32);
        data.extend((0..5).map(|digit| (address >> (7 * digit)) as u8 & 0x7f | u8::from(digit < 4) << 7));
        data.push(0x0b);
        push_number(&mut data, self.pages.len());
        let mut module = MODULE.to_vec();
        for Section { kind, contents, .. } in sections(&self.module) {
            match kind {
                DATA => push_section(&mut module, kind, &[&data, image]),
                DATA_COUNT => push_section(&mut module, kind, &[&[1]]),
                _ => push_section(&mut module, kind, &[contents]),
            }
        }
        let mut component = self.component[..self.place.start].to_vec();
        push_section(&mut component, CORE_MODULE, &[&module]);
        component.extend_from_slice(&self.component[self.place.end..]);
        component
    }
}

/// The contents of the section of that kind. None for a binary that is no whole module, or has two.
fn only(module: &[u8], kind: u8) -> Option<&[u8]> {
    let is_whole = module.starts_with(MODULE) && is_whole(module);
    let mut found = sections(module).filter(|section| section.kind == kind);
    found.next().filter(|_| is_whole && found.next().is_none()).map(|section| section.contents)
}

/// None unless each goes to a constant address in the first memory.
fn segments(module: &[u8]) -> Option<Vec<(usize, &[u8])>> {
    let data = DataSectionReader::new(BinaryReader::new(only(module, DATA)?, 0)).ok()?;
    let is_miscounted = sections(module).filter(|section| section.kind == DATA_COUNT).any(|section| {
        let mut reader = BinaryReader::new(section.contents, 0);
        reader.read_var_u32().ok() != Some(data.count()) || !reader.eof()
    });
    if is_miscounted || data.count() > MOST_SEGMENTS {
        return None;
    }
    let segments = data.into_iter().map(|segment| {
        let segment = segment.ok()?;
        let DataKind::Active { memory_index: 0, offset_expr } = segment.kind else { return None };
        let mut operators = offset_expr.get_operators_reader();
        match (operators.read().ok()?, operators.read().ok()?) {
            (Operator::I32Const { value }, Operator::End) => Some((value as u32 as usize, segment.data)),
            _ => None,
        }
    });
    segments.collect()
}

/// The size with which the first memory starts. None if it is imported, and so may not be zero between the segments.
fn own_memory_bytes(module: &[u8]) -> Option<usize> {
    for section in sections(module).filter(|section| section.kind == IMPORTS) {
        for import in ImportSectionReader::new(BinaryReader::new(section.contents, 0)).ok()?.into_imports() {
            if matches!(import.ok()?.ty, TypeRef::Memory(_)) {
                return None;
            }
        }
    }
    let memories = MemorySectionReader::new(BinaryReader::new(only(module, MEMORIES)?, 0)).ok()?;
    usize::try_from(memories.into_iter().next()?.ok()?.initial).ok()?.checked_mul(PAGE_BYTES)
}
