//! What all commands have in common.

use crate::support::*;

#[test]
fn the_version_names_the_contract_too() {
    let expected = format!("homeostat {} (contract homeostat:plugin@1.", env!("CARGO_PKG_VERSION"));
    Ran::of(homeostat().arg("--version")).expect(0, &expected);
}

#[test]
fn a_context_is_chosen_from_a_given_kubeconfig_or_from_the_usual_one() {
    let (world, folder) = (World::shared(), Scratch::new().unwrap());
    let mut config: Value = serde_json::from_slice(&std::fs::read(&world.kubeconfig).unwrap()).unwrap();
    (config["contexts"][0]["name"], config["current-context"]) = ("other".into(), "absent".into());
    let file = folder.path().join("kubeconfig");
    std::fs::write(&file, config.to_string()).unwrap();
    let status = |context: &str| {
        let mut command = homeostat();
        command.args(["status", "-n", &world.host_namespace, "--context", context]);
        command
    };
    Ran::of(status("other").arg("--kubeconfig").arg(&file)).expect(1, "no host");
    Ran::of(status("other").env("KUBECONFIG", &file)).expect(1, "no host");
    Ran::of(status("misspelt").env("KUBECONFIG", &file)).expect(1, "misspelt");
}

#[test]
fn build_takes_no_format_for_the_name_of_its_file() {
    Ran::of(homeostat().args(["build", "-o", "json"])).expect(2, "names the file");
}
