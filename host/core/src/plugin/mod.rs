//! What a plugin is and what it may do: its manifest, its settings and grant, and its code's view of the cluster.

pub mod access;
pub mod code;
pub mod crd;
pub mod endpoint;
pub mod grant;
pub mod grant_error;
pub mod limits;
pub mod manifest;
pub mod metric;
pub(crate) mod observer;
pub mod permissions;
pub mod program;
pub mod rbac;
pub mod reachability;
pub(crate) mod reading;
pub mod registration;
pub mod role_grant;
pub mod settings;
pub mod watches;
pub mod webhook;
pub(crate) mod webhook_scope;
