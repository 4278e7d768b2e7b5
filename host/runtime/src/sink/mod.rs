//! Sends changes of readiness and of rollouts to a CloudEvents sink. Start at `publisher`.

mod delivery;
mod event;
mod outbox;
mod publisher;

pub use delivery::SinkConfig;
pub use publisher::Sink;
