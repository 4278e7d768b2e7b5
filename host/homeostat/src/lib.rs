//! Runs Kubernetes operators that are WebAssembly components. [`HostBuilder`] embeds the host in another program.

mod argocd;
mod backup;
mod changes;
#[doc(hidden)]
pub mod cli;
mod commands;
mod delivery;
mod explain;
mod flags;
#[doc(hidden)]
pub mod image;
mod inspect;
mod install;
mod installed;
mod loaded;
mod plan;
mod preflight;
mod replay;
mod status;
mod uninstall;

pub use homeostat_runtime::{Error, HostBuilder};
