//! A plugin author's commands: `new`, `build`, `dev` and `verify`, the SDKs and engines that they embed, and catalogues.

mod accounts;
pub mod build;
pub mod catalog;
pub mod cli;
pub mod dev;
pub mod embedded;
pub mod files;
pub mod health;
pub mod new;
mod outside;
pub mod types;
pub mod verify;
