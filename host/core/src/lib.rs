//! The decisions of the homeostat host: objects, manifests, grants, the diff and plans.
//!
//! Nothing here does I/O. A pass reaches the cluster and the plugin through traits.

pub mod ask;
pub mod changes;
mod clash;
mod compare;
pub mod contract;
pub mod crd;
mod desired;
mod diff;
pub mod emptying;
pub mod ending;
pub mod endpoint;
mod evident;
pub mod fields;
pub mod finalizer;
#[cfg(test)]
mod fuzz;
pub mod governor;
pub mod grant;
pub mod hash;
pub mod json;
pub mod kind;
mod labels;
pub mod limits;
pub mod manifest;
pub mod marks;
pub mod memory;
pub mod names;
pub mod object;
pub mod options;
pub mod pacing;
mod packing;
pub mod pass;
mod patch;
pub mod path;
pub mod permissions;
mod plan;
pub mod plugin;
pub mod portable;
pub mod program;
pub mod rbac;
mod reading;
pub mod recording;
pub mod redact;
pub mod rollout;
pub mod selector;
pub mod settings;
pub mod sha256;
pub mod sketch;
pub mod status;
pub mod strict;
pub mod task;
#[cfg(test)]
mod testing;
pub mod text;
pub mod view;
pub mod webhook;
mod world;
mod writes;
