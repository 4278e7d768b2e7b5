//! The flags that several commands take.

pub mod catalog;
pub mod connection;
pub mod consent;
pub mod events;
pub mod keys;
pub mod local;
pub mod roles;
pub mod timeout;
pub mod values;
