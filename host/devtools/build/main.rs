//! Makes what `src/embedded.rs` and `src/build/wrap.rs` build into the binary.

mod engines;
mod sdks;
mod worlds;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    engines::list();
    sdks::list();
    worlds::write()
}
