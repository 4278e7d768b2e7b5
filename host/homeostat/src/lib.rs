//! Runs Kubernetes operators that are WebAssembly components.

mod build;
#[doc(hidden)]
pub mod cli;
mod logging;
