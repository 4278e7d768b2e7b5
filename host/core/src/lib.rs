//! The decisions of the homeostat host: objects, manifests, grants, the diff and plans.
//!
//! Nothing here does I/O. A pass reaches the cluster and the plugin through traits.

pub mod contract;
pub mod endpoint;
pub mod kind;
pub mod limits;
pub mod plugin;
pub mod strict;
