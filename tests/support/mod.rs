//! What integration tests are written with. They are plain, blocking `#[test]` functions:
//!
//! ```text
//! use crate::support::*;
//!
//! let world = World::shared();
//! let host = world.host([Plugin::webapp()]);
//! world.apply(webapp("web", json!({"image": "nginx"})));
//! world.wait_for_condition(WEBAPP, "web", "Ready", "True");
//! host.assert_at_rest();
//! ```
//!
//! Run some with `cargo test --test integration WORD`.
//! A test that fails prints the log and the last requests of each of its hosts.

mod api;
mod binary;
pub mod catalog;
mod components;
pub mod cosign;
pub mod demo;
pub mod etcd;
pub mod fixed_pass;
pub mod frozen;
mod gate;
pub mod helm;
mod host;
pub mod imports;
pub mod key_service;
pub mod languages;
pub mod manual;
pub mod metrics;
mod node;
pub mod openshift;
pub mod outside;
pub mod planted;
mod plugin;
mod plugin_folder;
pub mod programs;
mod project;
pub mod prometheus;
mod ran;
pub mod recorded;
pub mod registry;
mod running;
pub mod server;
mod token_server;
mod toolchains;
pub mod verify;
mod wait;
mod world;

use std::sync::LazyLock;

pub use api::*;
pub use binary::*;
pub use components::*;
pub use gate::*;
pub use homeostat_lab::{
    Options, Patch, Proxy, Scratch, Signal, SimulatedNode, User,
    proxy::{Fault, Match, Request, Rule, Verb},
};
pub use host::*;
pub use node::*;
pub use plugin::*;
pub use plugin_folder::*;
pub use project::*;
pub use ran::*;
pub use running::*;
pub use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};
pub use toolchains::*;
pub use wait::*;
pub use world::*;

/// True in the suite whose Pods run in an emulated guest. Their addresses lead there, and all takes far longer.
pub const HAS_REAL_NODE: bool = matches!(env!("CARGO_CRATE_NAME").as_bytes(), b"node");

/// Runs a future on the runtime that also carries every proxy and simulated node.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    static RUNTIME: LazyLock<Runtime> =
        LazyLock::new(|| Builder::new_multi_thread().worker_threads(2).enable_all().build().unwrap());
    RUNTIME.block_on(future)
}
