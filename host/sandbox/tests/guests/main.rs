//! The sandbox through its public API, with guests written in WAT.

mod guest;
mod limits;
mod loading;
mod memory;
mod running;
mod snapshots;
