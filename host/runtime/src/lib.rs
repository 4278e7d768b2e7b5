//! The homeostat host as a daemon: it finds plugins in their sources, rolls them out and keeps them serving.
//!
//! Start at `builder.rs`, and then `supervisor/`. A program that embeds the host uses the crate `homeostat`.

mod builder;
pub mod builtin;
pub mod capacity;
mod context;
pub mod delivery;
pub mod log_buffer;
pub mod plugin_object;
pub mod resources;
pub mod roles;
pub mod rollout;
pub mod server;
mod sink;
pub mod sources;
mod supervisor;

pub use builder::{Config, Error, HostBuilder};
pub use server::events::ReceiverConfig;
pub use server::history::HistoryConfig;
pub use server::webhooks::WebhookConfig;
pub use sink::SinkConfig;
