//! How much memory it takes to compile or load a component, from measurements of Rust, Go, Python and TypeScript.

use homeostat_core::budget::MIB;

use crate::format::code_bytes;

const THREAD_BYTES: usize = 12 * MIB;

/// Compiled code is about twice the size of its component.
pub fn compiled(component: &[u8]) -> usize {
    2 * component.len()
}

/// Where it cannot be mapped, the code is read, checked in a copy, and loaded into another.
pub fn loading(component: &[u8]) -> usize {
    MIB + 4 * compiled(component)
}

/// The compiler, and the host's copy of its output.
pub fn compiling(component: &[u8], threads: usize) -> usize {
    8 * MIB + 34 * code_bytes(component) + 8 * component.len() + threads * THREAD_BYTES + compiled(component)
}

/// A compiler's threads may cost a sixteenth of the room.
pub fn threads(cores: usize, room: usize) -> usize {
    (room / 16 / THREAD_BYTES).min(cores).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_are_bounded_by_memory_as_well_as_by_cores() {
        let counts =
            [(64, 100), (64, 760), (2, 760), (64, 100_000)].map(|(cores, mib)| threads(cores, mib * MIB));
        assert_eq!(counts, [1, 3, 2, 64]);
    }
}
