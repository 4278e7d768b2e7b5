//! 200 kills of the host around actions. `.ci/full` runs this, as does `cargo test --test kills`.
//!
//! It is apart from the slow tests, which keep every core busy. Its boto3 runs in the host's slow lane, whose low
//! priority would get it next to no time beside them.

pub mod support;

#[path = "outside/kills.rs"]
mod kills;

const IS_SLOW_SUITE: bool = true;
