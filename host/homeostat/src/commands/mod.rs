//! One module for each command, with its flags (`Args`) and a `run`. No command imports another.

pub mod approve;
pub mod backup;
pub mod compile;
pub mod completions;
pub mod explain;
pub mod harness;
pub mod image;
pub mod inspect;
pub mod install;
pub mod logs;
pub mod plan;
pub mod preflight;
pub mod publish;
pub mod push;
pub mod rbac;
pub mod record;
pub mod release;
pub mod replay;
pub mod restore;
pub mod rollback;
pub mod run;
pub mod search;
pub mod status;
pub mod uninstall;

pub use homeostat_devtools::{build, dev, new, types, verify};
