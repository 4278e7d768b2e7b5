//! What only Python has: its native tests, its snapshot, and how its projects are built.

use std::{fs, process::Command};

use homeostat_core::model::contract::Retry;
use parking_lot::Mutex;
use rand::{SeedableRng, rngs::StdRng};

use crate::support::fixed_pass::FixedPass;
use crate::support::languages::Project;
use crate::support::*;

const CONFORMANCE: &str = "tests/plugins/conformance/python";

fn case(name: &str) -> FixedPass {
    FixedPass::new("trial", json!({"spec": {"case": name}}))
}

#[test]
fn the_sdk_the_template_and_the_examples_pass_their_native_tests() {
    succeed(Command::new(repository("sdk/python/check")).arg("test"));
}

#[test]
fn the_snapshot_keeps_late_imports_and_files_and_freezes_no_generator_or_clock() {
    let [mut first, second] = [1, 2].map(|seed| {
        let fixed = FixedPass { random: Mutex::new(StdRng::seed_from_u64(seed)), ..case("python-snapshot") };
        let status = fixed.play(&*load(CONFORMANCE)).map(|played| played.plan.status.unwrap()).unwrap();
        serde_json::from_str::<Value>(&status).unwrap()["report"].take()
    });
    assert_ne!(first["unseeded"].take(), second["unseeded"]);
    let expected = json!({
        "unseeded": null, "seeded": 8805, "environment": {"SET_AT_IMPORT": "kept"}, "now": "2027-01-15T08:00:00.123000Z",
        "address": "10.0.0.1", "fraction": "1/2", "encoded": "e9", "notes": ["from a file\n", "from a file\n"],
        "listed": ["late/__init__.py", "late/note.txt"], "derived": "ea6c014dc72d6f8ccd1ed92ace1d41f0d8de8957cae9313626",
    });
    assert_eq!(first, expected);
}

#[test]
fn a_value_that_the_contract_cannot_hold_is_a_failure_that_names_it() {
    let (_, failure) = case("python-wrong-type").play(&*load(CONFORMANCE)).err().unwrap();
    assert_eq!(failure.message, "ValueError: a port must be an int from 0 to 65535, and is 70000");
    assert_eq!(failure.retry, Retry::Backoff);
}

#[test]
fn a_project_that_cannot_be_built_says_why() {
    let project = Project::new("python");
    let complaint = || {
        let output = homeostat().args(["build", "."]).current_dir(&project.dir).output().unwrap();
        assert!(!output.status.success());
        String::from_utf8(output.stderr).unwrap()
    };
    let (settings, plugin) = (project.dir.join("pyproject.toml"), project.dir.join("plugin.py"));
    let good = fs::read_to_string(&settings).unwrap();
    for (more, expected) in [
        ("[", "pyproject.toml: "),
        ("[tool.homeostat]\ninclude = '*.txt'", "must be a list of strings"),
        ("[tool.homeostat]\ninclude = ['*.txt']", "'*.txt' matches no file"),
        ("[tool.homeostat]\ninclude = ['../*']", "is not a path within"),
    ] {
        fs::write(&settings, format!("{good}{more}")).unwrap();
        let said = complaint();
        assert!(said.contains(expected), "{said}");
    }
    fs::write(&settings, good).unwrap();

    // pip is on this machine, which must not be enough.
    fs::write(&plugin, "\nimport pip\n").unwrap();
    let said = complaint();
    assert!(said.contains("No module named 'pip'") && said.contains("at plugin.py:2"), "{said}");
    assert!(!said.contains("Traceback"), "{said}");
    fs::remove_file(plugin).unwrap();
    assert!(complaint().contains("it has no plugin.py"));
}
