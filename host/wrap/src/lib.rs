//! Turns a WASI preview 1 module, as Go and clang make, into a component of the world `plugin`.
//!
//! All of such a component but the module is the same for every plugin. So the build script makes that part
//! once, and wrapping is a copy. No `cabi_post_*` function is called: an instance lives for one pass.

const BEFORE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/before"));
const AFTER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/after"));
const EXPORTS: &str = include_str!(concat!(env!("OUT_DIR"), "/exports"));

const MODULE_HEADER: &[u8] = b"\0asm\x01\0\0\0";
/// Of a module.
const EXPORT_SECTION: u8 = 7;
/// Of a component.
const MODULE_SECTION: u8 = 1;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("the compiler's output is not a WebAssembly module")]
    NotAModule,
    #[error("it compiles, but does not export {0}. Register the plugin with its SDK")]
    MissingExport(&'static str),
}

/// `module` is a reactor: it has `_initialize`, and no `_start`.
pub fn component(module: &[u8]) -> Result<Vec<u8>, Error> {
    let exports = export_section(module).ok_or(Error::NotAModule)?;
    let lacks = |name: &&str| !exports.windows(name.len()).any(|window| window == name.as_bytes());
    if let Some(name) = EXPORTS.lines().rev().find(lacks) {
        return Err(Error::MissingExport(name));
    }
    let mut header = vec![MODULE_SECTION];
    let mut size = module.len();
    while size >= 0x80 {
        header.push(size as u8 | 0x80);
        size >>= 7;
    }
    header.push(size as u8);
    Ok([BEFORE, &header, module, AFTER].concat())
}

/// Empty where the module exports nothing.
fn export_section(module: &[u8]) -> Option<&[u8]> {
    let mut rest = module.strip_prefix(MODULE_HEADER)?;
    while let Some((&id, tail)) = rest.split_first() {
        let (digits, tail) = tail.split_at(tail.iter().take(5).position(|byte| *byte < 0x80)? + 1);
        let size = digits.iter().rev().fold(0, |size, digit| size << 7 | usize::from(digit & 0x7f));
        let (section, tail) = tail.split_at_checked(size)?;
        if id == EXPORT_SECTION {
            return Some(section);
        }
        rest = tail;
    }
    Some(&[])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_that_registers_no_plugin_is_refused_with_what_it_lacks() {
        let lacking = Error::MissingExport("homeostat:plugin/reconciler@1.0.0#reconcile");
        assert_eq!(component(MODULE_HEADER), Err(lacking));
    }

    #[test]
    fn text_a_component_and_a_module_that_is_cut_short_are_refused() {
        for bytes in [b"package main", BEFORE, &[MODULE_HEADER, &[EXPORT_SECTION, 9, 0]].concat()] {
            assert_eq!(component(bytes), Err(Error::NotAModule));
        }
    }
}
