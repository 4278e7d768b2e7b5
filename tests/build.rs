//! `homeostat build`.

use std::{
    fs,
    path::Path,
    process::{Command, Output},
};

use crate::support::*;

fn project(source: &str) -> Scratch {
    let folder = Scratch::new().unwrap();
    let manifest = "[package]\nname = 'tiny'\nedition = '2024'\n[workspace]\n";
    fs::write(folder.path().join("Cargo.toml"), manifest).unwrap();
    fs::create_dir(folder.path().join("src")).unwrap();
    fs::write(folder.path().join("src/lib.rs"), source).unwrap();
    folder
}

fn build(dir: &Path, output: &Path) -> Command {
    let mut command = homeostat();
    command.arg("build").arg(dir).arg("-o").arg(output);
    command
}

#[track_caller]
fn complaint(command: &mut Command) -> String {
    let Output { status, stderr, .. } = command.output().unwrap();
    let said = String::from_utf8(stderr).unwrap();
    assert_eq!(status.code(), Some(1), "{said}");
    said
}

#[test]
fn a_project_that_is_no_plugin_is_told_why_and_the_old_file_stays() {
    let scratch = Scratch::new().unwrap();
    let output = scratch.path().join("plugin.wasm");
    fs::write(&output, "old").unwrap();
    let (broken, plain) = (project("fn broken() { nonsense }"), project(""));
    for (dir, why) in [
        (scratch.path().join("absent"), "is not a folder"),
        (scratch.path().to_owned(), "has no Cargo.toml"),
        (repository(""), "Name the folder of one plugin"),
        (broken.path().to_owned(), "cannot find value `nonsense`"),
        (plain.path().to_owned(), "exports no plugin"),
    ] {
        let said = complaint(&mut build(&dir, &output));
        assert!(said.contains(why), "{said}");
    }
    let said = complaint(build(plain.path(), &output).env("PATH", scratch.path()));
    assert!(said.contains("cargo is not on PATH. Install Rust"), "{said}");
    assert_eq!(fs::read(output).unwrap(), b"old");
}

#[test]
fn a_missing_target_is_added_with_rustup() {
    let (project, tools) = (project(""), Scratch::new().unwrap());
    // A rustc without the target, and a rustup that cannot get it.
    let make = r#"
        printf '#!/bin/sh\necho /nonexistent\n' > rustc
        printf '#!/bin/sh\necho "rustup was asked to $*" >&2; exit 1\n' > rustup
        chmod +x rustc rustup
        ln -s "$0" cargo
    "#;
    assert!(
        Command::new("sh")
            .args(["-c", make, env!("CARGO")])
            .current_dir(tools.path())
            .status()
            .unwrap()
            .success()
    );
    let said = complaint(build(project.path(), &project.path().join("a.wasm")).env("PATH", tools.path()));
    assert!(said.contains("rustup was asked to target add wasm32-wasip2"), "{said}");
    assert!(said.contains("Add it with `rustup target add wasm32-wasip2`"), "{said}");
}
