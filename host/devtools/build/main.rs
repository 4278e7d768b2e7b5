//! Makes what `src/embedded.rs`, `src/build/wrap.rs` and `src/catalog/carried.rs` build into the binary.

mod engines;
mod plugins;
mod sdks;
mod worlds;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    engines::list();
    plugins::list();
    sdks::list();
    worlds::write()
}
