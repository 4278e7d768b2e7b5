//! The Plugin object: the host's report on a plugin, its memory across restarts, and the way that
//! commands reach it. Its API version is the version of all that is stored in it.

mod api;
pub mod copies;
pub mod finalizers;
pub mod other_hosts;
mod status;
pub mod territory;

pub use api::{MANAGER, address, definition, resource};
pub use status::{
    Action, Announced, Answer, Condition, Replica, Request, State, Status, UnknownAction, UnreadableStatus,
};
