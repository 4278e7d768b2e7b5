//! The host's ports: health and metrics, history, webhooks and events.

pub(crate) mod events;
pub(crate) mod health;
pub(crate) mod history;
pub mod history_protocol;
mod listener;
mod scrape;
pub(crate) mod webhooks;
