//! Runs Kubernetes operators that are WebAssembly components. [`HostBuilder`] embeds the host in another program.

mod approve;
mod backup;
mod build;
mod builtin;
mod carried;
mod changes;
#[doc(hidden)]
pub mod cli;
mod compile;
mod completions;
mod connection;
mod delivery;
mod dev;
mod documents;
mod duration;
mod explain;
mod footprint;
mod health;
mod history;
mod inspect;
mod local;
mod logging;
mod new;
mod outcome;
mod output;
mod plan;
mod plugin_object;
mod preflight;
mod push;
mod rbac;
mod record;
mod release;
mod replay;
mod restore;
mod roles;
mod rollback;
mod rollout;
mod run;
mod shell;
mod sources;
mod status;
mod uninstall;
mod verify;
mod whole_file;

pub use run::{Error, HostBuilder};
