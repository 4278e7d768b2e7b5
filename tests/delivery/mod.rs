//! How plugins reach the host, and how one version follows another.

mod charts;
mod config_maps;
mod crds;
mod directory;
mod holds;
mod hosts;
mod image;
mod lifecycle;
mod oci;
mod reload;
mod removal;
mod repairs;
mod rollout;
mod signatures;

use crate::support::demo::*;
use crate::support::*;

fn offered(status: &Value) -> &str {
    text(&status["offered"])
}

/// Adds a custom section of `size` bytes, which compress to about a third, as an interpreter's do.
pub fn padded(mut plugin: Plugin, size: usize, seed: u64) -> Plugin {
    use rand::{Rng, SeedableRng};
    let length = size + 2;
    plugin.code.push(0);
    plugin.code.extend((0..5).map(|at| (length >> (7 * at)) as u8 & 0x7f | if at < 4 { 0x80 } else { 0 }));
    plugin.code.extend(b"\x01p");
    let start = plugin.code.len();
    plugin.code.resize(start + size, 0);
    rand::rngs::StdRng::seed_from_u64(seed).fill_bytes(&mut plugin.code[start..start + size / 3]);
    plugin
}
