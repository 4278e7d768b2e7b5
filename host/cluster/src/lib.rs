//! The Kubernetes side of the homeostat host: caches, queues and writes.

pub mod access;
mod cache;
mod client;
mod cluster;
mod controller;
pub mod crds;
mod egress;
mod handover;
pub mod lease;
pub mod metrics;
mod open_files;
mod watched_secret;
pub mod webhooks;

pub use client::{access_review, address, discovery, port_forward};
pub use controller::events::events_about;
pub use controller::{history, result_store};

pub use cache::informer::Informer;
pub use cache::shared::CacheStats;
pub use client::address::Address;
pub use client::api::Api;
pub use client::connection::{ConnectError, tls_provider};
pub use client::fence::Fence;
pub use client::write::Write;
pub use cluster::{Cluster, Options};
pub use controller::dispatcher::{Failing, Stats};
pub use controller::operator::Operator;
pub use controller::readiness::{OnReadyChange, Ready, ReadyChange};
pub use controller::shadow::{screen, shadow};
pub use controller::simulation::simulate;
pub use controller::version::{ParentId, Version, WarmCaches};
pub use controller::versions::Canary;
pub use egress::EgressPolicy;
pub use handover::Handover;
pub use open_files::OpenFiles;
pub use watched_secret::WatchedSecret;
