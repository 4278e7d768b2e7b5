//! One pass over one parent, from the plugin's plan to the parent's status. Start at `executor`.

pub mod action;
mod delegation;
pub mod events;
pub mod executor;
pub mod finalizer;
mod inputs;
pub mod looks;
pub mod memory;
mod outside_steps;
mod parent;
pub mod pass;
pub(crate) mod patch;
mod plan;
mod pruning;
mod replacement;
mod report;
pub mod result;
pub mod results;
pub mod retention;
pub mod retry;
pub mod state;
pub mod status;
mod steps;
pub mod task;
pub mod throttle;
pub mod trace;
pub mod writer;
