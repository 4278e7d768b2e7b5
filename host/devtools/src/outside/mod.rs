//! The server that stands in for the world outside the cluster under `dev` and `verify`.

mod definition;
mod expansion;
mod server;

pub use self::definition::{OUTSIDE, Outside};
pub use self::expansion::{Expansion, PLACEHOLDER};
pub use self::server::Server;
