//! Runs a plugin's controllers against the caches and the API server. Start at `dispatcher`.

mod cache_view;
pub mod dispatcher;
pub mod events;
mod handover;
pub mod history;
pub mod operator;
mod pass_log;
pub mod plugin_log;
mod queue;
pub mod readiness;
pub mod result_store;
pub mod shadow;
pub mod simulation;
pub mod version;
pub mod versions;
mod workers;
mod writer;
