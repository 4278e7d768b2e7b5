//! The integration tests that take too long for `cargo test`. `.ci/full` runs them, as does `cargo test --test slow`.

#[path = "../support/mod.rs"]
pub mod support;

mod capacity;
mod catalog;
mod certificates;
mod engines;
mod etcd;
mod frozen;
mod how_tos;
mod kafka;
mod languages;
mod olm;
mod packages;
mod postgres;
mod prometheus;
#[path = "../series/mod.rs"]
mod series;
mod signatures;
mod verify;

const IS_SLOW_SUITE: bool = true;
