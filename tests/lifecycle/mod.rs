//! `backup`, `restore` and `uninstall`.

mod backup;
mod uninstall;

use std::process::Command;

use crate::support::*;

fn command(world: &World, arguments: &[&str]) -> Command {
    let mut command = homeostat();
    command.args(arguments).args(["-n", &world.host_namespace]).arg("--kubeconfig").arg(&world.kubeconfig);
    command
}

fn run(world: &World, arguments: &[&str]) -> Ran {
    Ran::of(&mut command(world, arguments))
}

#[track_caller]
fn push(world: &World, plugin: &Plugin) {
    let folder = Scratch::new().unwrap();
    std::fs::write(folder.path().join("a.wasm"), &plugin.code).unwrap();
    std::fs::write(folder.path().join("a.yaml"), format!("# as written\n{}", plugin.settings)).unwrap();
    Ran::of(command(world, &["push", "a.wasm", "--settings", "a.yaml"]).current_dir(folder.path()))
        .expect(0, "Live");
}

fn child(kind: Kind, name: &str, mut fields: Value, options: Value) -> Value {
    fields["options"] = options;
    object(kind, name, fields)
}

#[track_caller]
fn succeeds(api: &Api, kind: Kind, name: &str) -> Value {
    api.wait_for_condition(kind, name, &reconciled("lodger", "main"), "True")
}
