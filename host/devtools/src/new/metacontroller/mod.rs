//! Makes a Python or JavaScript project of Metacontroller's files, with the hooks' scripts as they are.

mod command;
mod javascript;
mod kinds;
mod model;
mod pod;
mod project;
mod python;
mod reads;
mod server;
mod sources;
#[cfg(test)]
mod tests;
mod tokens;
mod webhook;

use std::path::Path;

use anyhow::Result;

use self::model::Model;

pub(super) fn recognises(from: &Path) -> bool {
    sources::mentions_metacontroller(from)
}

pub(super) async fn write(from: &Path, dir: &Path, name: &str) -> Result<()> {
    let model = Model::of(&sources::read(from).await?, from)?;
    project::write(&model, from, dir, name)
}
