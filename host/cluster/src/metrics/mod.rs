//! Metrics. Each part counts for itself and fills in a [`MetricSet`] when asked, so a series disappears with its owner.

mod outside;
mod own;
mod passes;
mod requests;
mod set;

pub(crate) use outside::OutsideMetrics;
pub(crate) use own::OwnMetrics;
pub(crate) use passes::{FinishedPass, PassMetrics};
pub use prometheus_client::metrics::histogram::Histogram;
pub(crate) use requests::RequestMetrics;
pub use set::{CONTENT_TYPE, Labels, MetricSet, seconds};
