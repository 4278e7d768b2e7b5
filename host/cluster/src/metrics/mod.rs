//! Metrics. Each part counts for itself and fills in a [`Sheet`] when asked, so a series goes with its owner.

mod passes;
mod sheet;
mod traffic;

pub(crate) use passes::{Ended, Passes};
pub use prometheus_client::metrics::histogram::Histogram;
pub use sheet::{CONTENT_TYPE, Labels, Sheet};
pub(crate) use traffic::Traffic;

/// From a pass that finds all in order to one that waits out a request.
pub fn seconds() -> Histogram {
    Histogram::new([
        0.0005, 0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 300.0,
    ])
}
