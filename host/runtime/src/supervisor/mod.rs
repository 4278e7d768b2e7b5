//! Keeps each plugin serving the version that it should.
//!
//! `dispatch` starts a `leader_loop` for each plugin. That runs `standby` until this replica holds the plugin's lease,
//! and `plugin` while it does. `plugin` does the I/O for `machine`, which decides.

mod announcer;
mod backoff;
mod dispatch;
mod inbox;
mod job;
mod leader_loop;
mod machine;
mod own_objects;
mod plugin;
mod revision_store;
mod standby;
mod status_writer;
mod versions;
mod webhook_binding;

pub use dispatch::{Sources, run};
