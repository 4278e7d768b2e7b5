//! Turns a WASI preview 1 module, as Go and clang make, into a component of the largest world whose
//! exports it has.
//!
//! All of such a component but the module is the same for every plugin. So the build script makes that part
//! once, and wrapping is a copy. No `cabi_post_*` function is called: an instance lives for one pass.

/// The parts of a component around its module, and the names that the module must export.
struct Template {
    before: &'static [u8],
    after: &'static [u8],
    exports: &'static str,
}

macro_rules! template {
    ($name:literal) => {
        Template {
            before: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, "/before")),
            after: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, "/after")),
            exports: include_str!(concat!(env!("OUT_DIR"), "/", $name, "/exports")),
        }
    };
}

const PLUGIN: Template = template!("plugin");
const LARGER: [Template; 2] = [template!("plugin-with-actions"), template!("plugin-with-webhooks")];

const MODULE_HEADER: &[u8] = b"\0asm\x01\0\0\0";
const IMPORT_SECTION: u8 = 2;
const EXPORT_SECTION: u8 = 7;
const FUNCTION_IMPORT: u8 = 0;
/// Of a component.
const MODULE_SECTION: u8 = 1;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("the compiler's output is not a WebAssembly module that imports only functions")]
    NotAModule,
    #[error("it compiles, but does not export {0}. Register the plugin with its SDK")]
    MissingExport(&'static str),
}

/// `module` is a reactor: it has `_initialize`, and no `_start`.
pub fn component(module: &[u8]) -> Result<Vec<u8>, Error> {
    let mut rest = module.strip_prefix(MODULE_HEADER).ok_or(Error::NotAModule)?;
    let (mut module, mut exports) = (MODULE_HEADER.to_vec(), &[][..]);
    while let Some(&id) = rest.split_off_first() {
        let section = take_sized(&mut rest).ok_or(Error::NotAModule)?;
        module.push(id);
        match id {
            IMPORT_SECTION => put_sized(&mut module, &distinct_imports(section).ok_or(Error::NotAModule)?),
            _ => put_sized(&mut module, section),
        }
        if id == EXPORT_SECTION {
            exports = section;
        }
    }
    let lacks = |name: &&str| !exports.windows(name.len()).any(|window| window == name.as_bytes());
    if let Some(name) = PLUGIN.exports.lines().rev().find(lacks) {
        return Err(Error::MissingExport(name));
    }
    let fits = |world: &Template| !world.exports.lines().any(|name| lacks(&name));
    let template = LARGER.into_iter().find(fits).unwrap_or(PLUGIN);
    let mut component = [template.before, &[MODULE_SECTION]].concat();
    put_sized(&mut component, &module);
    component.extend(template.after);
    Ok(component)
}

/// A module in a component may not import one name twice, and Go's runtime and its package syscall do.
fn distinct_imports(mut section: &[u8]) -> Option<Vec<u8>> {
    let (mut distinct, mut seen) = (Vec::new(), Vec::new());
    let count = take_number(&mut section)?;
    put_number(&mut distinct, count);
    for _ in 0..count {
        let (module, name) = (take_sized(&mut section)?, take_sized(&mut section)?);
        let suffix = if seen.contains(&(module, name)) { " [v2]" } else { "" };
        seen.push((module, name));
        put_sized(&mut distinct, module);
        put_sized(&mut distinct, &[name, suffix.as_bytes()].concat());
        distinct.push(*section.split_off_first().filter(|kind| **kind == FUNCTION_IMPORT)?);
        put_number(&mut distinct, take_number(&mut section)?);
    }
    Some(distinct)
}

fn take_number(bytes: &mut &[u8]) -> Option<usize> {
    let last = bytes.iter().take(5).position(|byte| *byte < 0x80)?;
    let digits = bytes.split_off(..last + 1)?;
    Some(digits.iter().rev().fold(0, |number, digit| number << 7 | usize::from(digit & 0x7f)))
}

fn take_sized<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let size = take_number(bytes)?;
    bytes.split_off(..size)
}

fn put_number(bytes: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

pub(super) fn put_sized(bytes: &mut Vec<u8>, contents: &[u8]) {
    put_number(bytes, contents.len());
    bytes.extend(contents);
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
    fn a_second_import_of_a_function_gets_the_name_under_which_the_component_offers_it() {
        let renamed = distinct_imports(b"\x02\x01m\x08fd_write\0\x05\x01m\x08fd_write\0\x05").unwrap();
        assert_eq!(renamed, b"\x02\x01m\x08fd_write\0\x05\x01m\x0dfd_write [v2]\0\x05");
        assert!(PLUGIN.after.windows(13).any(|window| window == b"fd_write [v2]"));
    }

    #[test]
    fn text_a_component_and_a_module_that_is_cut_short_are_refused() {
        for bytes in [b"package main", PLUGIN.before, &[MODULE_HEADER, &[EXPORT_SECTION, 9, 0]].concat()] {
            assert_eq!(component(bytes), Err(Error::NotAModule));
        }
    }
}
