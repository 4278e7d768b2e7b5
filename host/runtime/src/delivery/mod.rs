//! The forms in which a plugin travels and is stored: compressed, signed, in chunks, in ConfigMaps, in a registry.

pub mod chunks;
pub mod compression;
pub mod config_map;
mod counted;
mod error;
pub mod oci;
mod revision;
pub mod signature;
mod size;
mod wasm_manifest;

pub use counted::counted;
pub use error::RevisionError;
pub use revision::{PluginFiles, Revision};
