//! Runs Kubernetes operators that are WebAssembly components. [`HostBuilder`] embeds the host in another program.

mod approve;
mod build;
mod builtin;
mod carried;
#[doc(hidden)]
pub mod cli;
mod compile;
mod connection;
mod delivery;
mod dev;
mod duration;
mod inspect;
mod local;
mod logging;
mod new;
mod outcome;
mod preflight;
mod push;
mod rbac;
mod record;
mod release;
mod roles;
mod rollback;
mod rollout;
mod run;
mod sources;
mod status;

pub use run::HostBuilder;
