//! The integration tests: the real binary and real plugins, on a real control plane.
//! `support` says how to write one.

pub mod support;

mod bundle;
mod contract;
mod delivery;
mod inspection;
mod lab;
mod languages;
mod outside;
mod rust_schemas;
mod rust_sdk;
mod sandbox;
