//! Drops from a component what no host reads. Function names stay, since backtraces show them.

use anyhow::{Result, ensure};
use wasmparser::{BinaryReader, Parser};

use super::wrap::put_sized;

/// The starts of the names of custom sections: debugging data, and notes from one build tool to the next.
const UNREAD: [&str; 6] =
    [".debug_", "component-type", "external_debug_info", "producers", "sourceMappingURL", "target_features"];

const HEADER_BYTES: usize = 8;
const CUSTOM: u8 = 0;
/// The sections of a component that hold a whole module or a whole component.
const NESTED: [u8; 2] = [1, 4];
/// Far above what any toolchain makes.
const MAX_NESTING: usize = 16;

pub(super) fn shrink(component: &[u8]) -> Result<Vec<u8>> {
    rewrite(component, 0)
}

fn rewrite(binary: &[u8], depth: usize) -> Result<Vec<u8>> {
    ensure!(depth < MAX_NESTING, "its components are nested too deeply");
    let mut reader = BinaryReader::new(binary, 0);
    let mut kept = reader.read_bytes(HEADER_BYTES)?.to_vec();
    while !reader.eof() {
        let (id, size) = (reader.read_u8()?, reader.read_var_u32()?);
        let contents = reader.read_bytes(size as usize)?;
        if Parser::is_component(binary) && NESTED.contains(&id) {
            append(&mut kept, id, &rewrite(contents, depth + 1)?);
        } else if id != CUSTOM || !is_unread(BinaryReader::new(contents, 0).read_string()?) {
            append(&mut kept, id, contents);
        }
    }
    Ok(kept)
}

fn is_unread(name: &str) -> bool {
    UNREAD.iter().any(|start| name.starts_with(start))
}

fn append(binary: &mut Vec<u8>, id: u8, contents: &[u8]) {
    binary.push(id);
    put_sized(binary, contents);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn component(extra: &str) -> Vec<u8> {
        let module =
            format!(r#"(core module (func $named) (memory 1) (data "{}") {extra})"#, "x".repeat(200));
        wat::parse_str(format!(r#"(component {module} (component {module}) {extra} (@custom "mine" "1"))"#))
            .unwrap()
    }

    #[test]
    fn debugging_data_goes_at_every_depth_and_all_else_stays() {
        assert_eq!(shrink(&component(r#"(@custom ".debug_info" "dwarf")"#)).unwrap(), component(""));
    }

    #[test]
    fn a_component_that_is_cut_short_is_an_error() {
        let whole = component("");
        assert!(shrink(&whole[..whole.len() - 1]).is_err() && shrink(b"").is_err());
    }
}
