//! The README and the docs say what is so.

mod how_tos;
mod readme;
mod references;
mod tutorial;

use std::{fs, path::Path, process::Command};

use crate::support::manual::*;
use crate::support::*;

/// It would compile the binary under test once more. `.ci/install` installs for real.
const INSTALL: &str = "cargo install --locked --path host/homeostat";
