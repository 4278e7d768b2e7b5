//! What only the Go SDK needs tested.

use std::process::Command;

use homeostat_core::model::contract::{Exchange, State};

use crate::support::fixed_pass::{FixedPass, change, target};
use crate::support::languages::Project;
use crate::support::*;

#[test]
fn the_native_tests_pass_in_the_sdk_the_webapp_and_a_new_project() {
    let project = Project::new("go");
    for folder in [repository("sdk/go"), repository("plugins/webapp-go"), project.dir.clone()] {
        // With -trimpath, the standard library is compiled once for this and sdk/go/check.
        // Go would reuse a result whatever has changed in the binary that the harness runs.
        let arguments = ["test", "-trimpath", "-count=1", "./..."];
        let said = succeed(Command::new("go").args(arguments).current_dir(&folder));
        assert!(said.lines().any(|line| line.starts_with("ok")), "{} has no tests", folder.display());
    }
}

/// The host allocates in the guest, and must not be called meanwhile. Go's collector would read the clock.
#[test]
fn input_that_is_large_enough_to_start_the_collector_arrives_whole() {
    let plugin = load("tests/plugins/conformance/go");
    let parent =
        json!({"apiVersion": "conformance.homeostat.dev/v1", "kind": "Trial", "spec": {"case": "diff"}});
    let mut fixed = FixedPass::new("trial", parent);
    let owner = |number: usize| format!("{number:04}").repeat(1000);
    let foreign = |number| change(target("ConfigMap", "a"), State::Foreign(owner(number)));
    fixed.diff = (0..2000).map(foreign).collect();

    let status: Value = serde_json::from_str(&fixed.play(&*plugin).unwrap().plan.status.unwrap()).unwrap();
    assert!((0..2000).all(|number| status["report"]["changes"][number]["detail"] == owner(number)));
}

#[test]
fn a_transport_that_a_library_makes_reaches_the_host_or_is_told_how_to() {
    let plugin = load("tests/plugins/conformance/go");
    let spec = json!({"case": "transports"});
    let parent = json!({"apiVersion": "conformance.homeostat.dev/v1", "kind": "Trial", "spec": spec});
    let played = FixedPass::new("trial", parent).play(&*plugin).unwrap();

    let status: Value = serde_json::from_str(&played.plan.status.unwrap()).unwrap();
    let said = |name: &str| status["report"][name].as_str().unwrap();
    assert!(said("cloned").starts_with("404 é ") && said("attached") == said("cloned"), "{status}");
    assert!(said("own").contains("hosthttp.Attach"), "{status}");
    let probes = played.fixed.probes.lock();
    assert_eq!(probes.len(), 2);
    for probe in probes.iter() {
        let Exchange::Http { url, body, .. } = &probe.exchange else { panic!("{probe:?}") };
        assert_eq!((url.as_str(), body.as_slice()), ("https://web.test/ask", b"one".as_slice()));
    }
}

/// Every pass would pay for their initialisation.
#[test]
fn a_plugin_links_only_the_network_packages_that_it_imports() {
    for (package, unwanted) in [(".", "net"), ("./hostnet", "net/http"), ("./hostnet", "crypto/tls")] {
        let mut list = Command::new("go");
        list.args(["list", "-deps", package]).envs([("GOOS", "wasip1"), ("GOARCH", "wasm")]);
        let linked = succeed(list.current_dir(repository("sdk/go")));
        let links = |name| linked.lines().any(|line| line == name);
        assert!(links("homeostat") && !links(unwanted), "{package} links {linked}");
    }
}

#[test]
fn a_project_may_have_the_name_of_a_standard_package() {
    let scratch = Scratch::new().unwrap();
    let dir = scratch.path().join("sync");
    succeed(homeostat().arg("new").arg(&dir).args(["--lang", "go"]));
    succeed(Command::new("go").args(["list", "-deps"]).current_dir(&dir));
}

#[test]
fn without_go_a_build_names_the_command_that_installs_it() {
    let output =
        homeostat().arg("build").arg(repository("plugins/webapp-go")).env("PATH", "").output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && said.contains("install go"), "{said}");
}
