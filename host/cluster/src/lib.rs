//! The Kubernetes side of the homeostat host: caches, queues and writes.

mod access;
mod api;
mod budget;
mod caught_up;
mod cluster;
mod contents;
pub mod crds;
mod ending;
mod events;
mod execute;
mod feed;
mod fence;
mod forecast;
mod interest;
pub mod lease;
pub mod metrics;
mod operator;
mod outside;
mod plugin_log;
mod queue;
mod refusal;
mod seat;
mod shadow;
mod sight;
mod store;
mod turn;
mod version;
mod watch;

pub use api::{Address, Api, Write};
pub use cluster::{Caches, Cluster, Options};
pub use feed::Feed;
pub use fence::Fence;
pub use forecast::{Act, Action, Forecast, Outlook};
pub use operator::{Canary, Failing, Operator, Stats};
pub use shadow::Preview;
pub use version::{ParentId, Version};
