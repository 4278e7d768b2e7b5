//! Tests that are in both suites: short in `cargo test`, and at full length among the slow tests.

mod crashes;
mod data;
mod reloads;
mod scale;
