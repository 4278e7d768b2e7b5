//! What must hold in every language, where that takes builds beyond the conformance plugins.

mod metacontroller;
mod new;
mod recorded;
mod types;
mod typescript_builds;
mod versions;
mod webapps;
