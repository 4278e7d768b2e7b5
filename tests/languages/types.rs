//! `homeostat types`. In each language a plugin reads what `objects.json` gives, and must send what it says.
//!
//! That in TypeScript runs with its SDK's native tests. The slow tests run the type checkers.

// What the command prints, kept so that it is compiled and linted with the tests.
#[rustfmt::skip]
mod crds;
mod plugin;

use std::{fs, path::Path, process::Command};

use homeostat_sdk::{Resource, testing::Harness};

use crate::support::languages::Project;
use crate::support::*;

const CRDS: &str = include_str!("types/crds.yaml");
const OBJECTS: &str = include_str!("types/objects.json");

fn types(arguments: &[&str], input: &str) -> Ran {
    Ran::fed(homeostat().args(["types", "-"]).args(arguments), input.as_bytes())
}

/// Adds the generated types, in the language that the command finds there, and the objects.
fn add_types(project: &Path, file: &str) {
    let crds = repository("tests/languages/types/crds.yaml");
    fs::write(project.join(file), succeed(homeostat().arg("types").arg(crds).current_dir(project))).unwrap();
    fs::write(project.join("objects.json"), OBJECTS).unwrap();
}

#[test]
fn in_rust_generated_types_are_read_and_sent() {
    let printed = types(&["--lang", "rust"], CRDS).out;
    assert!(printed == include_str!("types/crds.rs"), "tests/languages/types/crds.rs is stale:\n{printed}");
    const { assert!(crds::Widget::NAMESPACED && !crds::WidgetClass::NAMESPACED) };

    let objects: Value = serde_json::from_str(OBJECTS).unwrap();
    let mut harness = Harness::new(plugin::plugin, json!({"metadata": {"name": "parent"}}));
    items(&objects["given"]).iter().for_each(|given| harness.insert(given));
    harness.settle().unwrap();
    let children = harness.objects().filter(|it| it["metadata"]["labels"].is_object()).cloned();
    let with_name_alone = |mut child: Value| {
        child["metadata"] = json!({"name": child["metadata"]["name"]});
        child
    };
    assert_eq!(children.map(with_name_alone).collect::<Vec<_>>(), items(&objects["sent"]));
}

#[test]
fn in_python_generated_types_are_read_and_sent() {
    let project = Project::new("python");
    add_types(&project.dir, "crds.py");
    fs::write(project.dir.join("plugin.py"), include_str!("types/plugin.py")).unwrap();
    let mut python = Command::new("python3");
    succeed(
        python
            .args(["-B", "-W", "error", "plugin.py"])
            .current_dir(&project.dir)
            .env("PYTHONPATH", ".homeostat-sdk"),
    );
}

#[test]
fn in_go_generated_types_are_read_and_sent() {
    let project = Project::new("go");
    add_types(&project.dir, "crds.go");
    fs::write(project.dir.join("main_test.go"), include_str!("types/plugin_test.go")).unwrap();
    let go = |arguments: &[&str]| succeed(Command::new("go").args(arguments).current_dir(&project.dir));
    assert_says(&go(&["test", "-trimpath", "-vet=all", "-v"]), &["PASS: TestGeneratedTypesAreReadAndSent"]);
    assert_eq!(go(&["fmt"]), "");
}

#[test]
fn crds_that_kubectl_prints_give_the_same_types_as_their_file() {
    let world = World::shared();
    let crds = CRDS.replace("types.test.example", &format!("{}.test.example", world.namespace));
    world.apply_yaml(&crds);
    let expected = types(&["--lang", "go", "--kind", "widget", "--kind", "Record"], &crds);
    expected.says(0, &["type Widget ", "type WidgetV1beta1 ", "type Record "]);
    assert!(!expected.out.contains("WidgetClass") && !expected.out.contains("V1alpha1"), "{expected:?}");

    let [widgets, records] =
        ["widgets", "records"].map(|it| format!("{it}.{}.test.example", world.namespace));
    for format in ["yaml", "json"] {
        let listed = world.kubectl(&["get", "crd", &widgets, &records, "-o", format]);
        assert_eq!(types(&["--lang", "go"], &listed).out, expected.out);
    }
}

#[test]
fn input_that_gives_no_types_says_why_and_prints_nothing() {
    let changed = format!("{CRDS}---\n{}", CRDS.replace("default: fast", "default: slow"));
    for (arguments, input, cause) in [
        (
            &["--kind", "Gadget"][..],
            CRDS,
            "no CRD for Gadget. Its kinds are Option, Record, WidgetClass, Widget",
        ),
        (&[], "{apiVersion: v1, kind: Pod, metadata: {name: a}}", "has no CustomResourceDefinition"),
        (&[], &changed, "define widgets.types.test.example differently"),
        (&["absent.yaml"], CRDS, "cannot read absent.yaml"),
    ] {
        assert_eq!(types(&[&["--lang", "python"], arguments].concat(), input).expect(1, cause).out, "");
    }
    let in_c = Project::new("c");
    Ran::of(homeostat().args(["types", "-"]).current_dir(&in_c.dir))
        .expect(1, "Name the language with --lang");
}

#[test]
fn a_crd_that_is_given_twice_counts_once() {
    let twice = types(&["--lang", "rust"], &format!("{CRDS}---\n{CRDS}"));
    assert_eq!(twice.out, include_str!("types/crds.rs"));
}
