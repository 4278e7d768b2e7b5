//! The standard input that a component may carry in its last section.
//!
//! It takes no part in compilation. So an interpreter that reads its program from there is compiled once,
//! however often the program changes.

use bytes::Bytes;

use crate::format::{push_section, sections};

const CUSTOM_SECTION: u8 = 0;
/// With its length in front, as a custom section starts.
const NAME: &[u8] = b"\x0fhomeostat:stdin";

/// The component with `input` as the standard input of each of its instances.
pub fn with_stdin(mut component: Vec<u8>, input: &[u8]) -> Vec<u8> {
    push_section(&mut component, CUSTOM_SECTION, &[NAME, input]);
    component
}

/// The component without its input, and the input.
pub fn split(bytes: Bytes) -> (Bytes, Bytes) {
    let last = sections(&bytes).last().filter(|it| it.kind == CUSTOM_SECTION && it.place.end == bytes.len());
    match last.and_then(|last| Some((last.place.start, last.contents.strip_prefix(NAME)?))) {
        // A copy, so that the plugin does not keep the whole file in memory.
        Some((start, input)) => (bytes.slice(..start), Bytes::copy_from_slice(input)),
        None => (bytes, Bytes::new()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn input_of_any_size_comes_back_whole_and_only_from_the_last_section() {
        let component = wat::parse_str("(component (core module))").unwrap();
        for size in [0, 111, 112, 16_367, 16_368, 3 << 20] {
            let input = vec![0xff; size];
            let mut joined = with_stdin(component.clone(), &input);
            assert!(split(joined.clone().into()) == (component.clone().into(), input.into()), "{size}");
            joined.extend(b"\0\x02\x01x");
            assert!(split(joined.clone().into()) == (joined.into(), Bytes::new()), "{size}");
        }
    }
}
