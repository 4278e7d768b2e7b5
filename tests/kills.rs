//! 200 kills of the host around actions. `.ci/full` runs this, as does `cargo test --test kills`.
//!
//! It is apart from the slow tests, which keep every core busy: each of its restarts and passes needs much of one.

pub mod support;

#[path = "outside/kills.rs"]
mod kills;

const IS_SLOW_SUITE: bool = true;
