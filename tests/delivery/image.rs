//! `homeostat image`. The tests in `tests/node` run what it makes.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::registry::{PASSWORD, Registry, USER};
use crate::support::*;

/// A small program with shared libraries stands in for the host, whose debug build takes long to pack.
fn image(folder: &Path, arguments: &[&str]) -> Ran {
    let mut command = homeostat();
    command.current_dir(folder).env("DOCKER_CONFIG", folder).arg("image").args(arguments);
    Ran::of(command.arg("--program").arg(which::which("uname").unwrap()))
}

#[test]
fn the_archive_and_the_registry_get_the_same_image_which_has_all_that_its_program_needs() {
    let (registry, scratch) = (Registry::new(), Scratch::new().unwrap());
    let (folder, name) = (scratch.path(), format!("{}/team/host", registry.address()));
    let pinned = image(folder, &[&name, "--archive", "image.tar"]).expect(0, "@sha256:").out;
    image(folder, &[&name, "--push", "--plain-http"]).expect(1, "login");
    let login = json!({"auths": {registry.address().to_string(): {"username": USER, "password": PASSWORD}}});
    fs::write(folder.join("config.json"), login.to_string()).unwrap();
    image(folder, &[&name, "--push", "--plain-http"]).expect(0, &pinned);

    let untar = |file: &Path| succeed(Command::new("tar").arg("-xf").arg(file).current_dir(folder));
    let read = |file: &Path| serde_json::from_slice::<Value>(&fs::read(file).unwrap()).unwrap();
    untar("image.tar".as_ref());
    let entry = read(&folder.join("index.json"))["manifests"][0].take();
    assert_eq!(
        entry["annotations"]["io.containerd.image.name"],
        format!("{name}:{}", env!("CARGO_PKG_VERSION"))
    );
    assert_eq!(pinned.trim(), format!("{name}@{}", text(&entry["digest"])));
    let manifest = read(&registry.file(text(&entry["digest"])));
    assert_eq!(read(&registry.file(text(&manifest["config"]["digest"])))["config"]["User"], "65532:65532");

    untar(&registry.file(text(&manifest["layers"][0]["digest"])));
    let find = |name| succeed(Command::new("find").arg(folder).args(["-name", name])).trim().to_owned();
    let (loader, libc) = (find("ld-linux*"), find("libc.so.6"));
    let mut run = Command::new(loader);
    run.arg("--library-path")
        .arg(Path::new(&libc).parent().unwrap())
        .arg(folder.join("usr/local/bin/homeostat"));
    assert_eq!(succeed(&mut run), "Linux\n");
    let roots = fs::read_to_string(folder.join("etc/ssl/certs/ca-certificates.crt")).unwrap();
    assert!(roots.matches("BEGIN CERTIFICATE").count() > 100);
}

#[test]
fn a_name_with_no_registry_or_with_a_digest_and_a_file_that_is_no_program_are_refused() {
    let scratch = Scratch::new().unwrap();
    image(scratch.path(), &["homeostat", "--push"]).expect(2, "names no registry");
    image(scratch.path(), &[&format!("localhost/a@sha256:{}", "0".repeat(64)), "--push"])
        .expect(2, "give a tag");
    image(scratch.path(), &["localhost/a"]).expect(2, "--archive");
    let archive = scratch.path().join("a.tar");
    let mut command = homeostat();
    command
        .args(["image", "localhost/a", "--archive"])
        .arg(&archive)
        .arg("--program")
        .arg(repository("README.md"));
    Ran::of(&mut command).expect(1, "is not a Linux program");
    assert!(!archive.exists());
}
