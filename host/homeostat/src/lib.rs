//! Runs Kubernetes operators that are WebAssembly components.

#[doc(hidden)]
pub mod cli;
mod logging;
