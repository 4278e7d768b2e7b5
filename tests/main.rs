//! The integration tests: the real binary and real plugins, on a real control plane.
//! `support` says how to write one.

pub mod support;

mod build;
mod bundle;
mod capacity;
mod catalog;
mod command_line;
mod contract;
mod delivery;
mod dependencies;
mod deploy;
mod dev;
mod embedding;
mod engine_projects;
mod engines;
mod etcd;
mod events;
mod frozen;
mod history;
mod hot_reload;
mod in_cluster;
mod inspection;
mod lab;
mod languages;
mod layout;
mod lifecycle;
mod main_job;
mod manual;
mod monitoring;
mod outside;
mod plan;
mod process_node;
mod queue;
mod redis;
mod replicas;
mod restarter;
mod rust_schemas;
mod rust_sdk;
mod sandbox;
mod series;
mod verify;
mod watches;
mod webhooks;

const IS_SLOW_SUITE: bool = false;
