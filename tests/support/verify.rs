//! Runs `homeostat verify`, and reads its report.

use std::{fs, process::Command};

use super::{Editable, Ran, Scratch, Value, component, homeostat, json, repository};

pub const FLAWED: &str = "tests/plugins/flawed";

/// All but `outside`.
pub const CHECKS: [&str; 10] =
    ["converge", "rest", "repair", "change", "fields", "cleanup", "crash", "lost-reply", "missed", "inputs"];

/// A test that fails shows the whole report.
pub fn said(command: &mut Command) -> Ran {
    let ran = Ran::of(command);
    println!("{}{}", ran.out, ran.err);
    ran
}

/// Verifies the project at `dir`, as the tests have built it, with `settings` merged into its own.
pub fn command(dir: &str, settings: Value, scratch: &Scratch) -> Command {
    let (plugin, file) = (scratch.path().join("plugin.wasm"), scratch.path().join("settings.yaml"));
    let own = fs::read_to_string(repository(dir).join("settings.yaml")).unwrap_or("{}".into());
    let mut merged: Value = serde_saphyr::from_str(&own).unwrap();
    json_patch::merge(&mut merged, &settings);
    fs::write(&plugin, component(dir)).unwrap();
    fs::write(&file, merged.to_string()).unwrap();
    let mut command = homeostat();
    command.arg("verify").arg(repository(dir)).arg("--plugin").arg(plugin).arg("--settings").arg(file);
    command
}

/// A copy of the project in which the flawed plugin works with a shop.
pub struct Orders(pub Scratch);

impl Orders {
    /// `shop` is merged into that part of its config.
    pub fn new(shop: Value) -> Self {
        let (project, original) = (Self(Scratch::new().unwrap()), repository(FLAWED).join("orders"));
        fs::create_dir(project.0.path().join("examples")).unwrap();
        for file in ["outside.yaml", "settings.yaml", "shop.py", "examples/tea.yaml"] {
            fs::copy(original.join(file), project.0.path().join(file)).unwrap();
        }
        let members = shop.as_object().unwrap().iter().map(|(key, value)| format!("\n    {key}: {value}"));
        project.edit("settings.yaml", "  shop:", &format!("  shop:{}", members.collect::<String>()));
        fs::write(project.0.path().join("plugin.wasm"), component(FLAWED)).unwrap();
        project
    }

    #[track_caller]
    pub fn edit(&self, file: &str, from: &str, to: &str) {
        Editable(self.0.path().into()).edit(file, from, to);
    }

    pub fn command(&self) -> Command {
        let mut command = homeostat();
        command.arg("verify").arg(self.0.path()).arg("--plugin").arg(self.0.path().join("plugin.wasm"));
        command
    }

    pub fn report(&self, flags: &str) -> Report {
        Report::from(&mut self.command(), flags)
    }

    /// The last step and the details of the finding of `check`, which alone must fail when `outside` is asked for.
    #[track_caller]
    pub fn caught_by(&self, check: &str) -> (String, Value) {
        let report = self.report("--check outside --variations 0");
        assert_eq!((report.that("failed"), &report.0["ok"]), (vec![check], &json!(false)));
        let finding = &report.check(check)["finding"];
        let last = finding["steps"].as_array().unwrap().last().unwrap();
        (last.as_str().unwrap().into(), finding["details"].clone())
    }
}

pub struct Report(pub Value);

impl Report {
    pub fn of(dir: &str, settings: Value, flags: &str) -> Self {
        let scratch = Scratch::new().unwrap();
        Self::from(&mut command(dir, settings, &scratch), flags)
    }

    pub fn from(command: &mut Command, flags: &str) -> Self {
        let said = said(command.args(["-o", "json"]).args(flags.split_whitespace()));
        let report: Value = serde_json::from_str(&said.out).expect("a report");
        assert_eq!(said.code, if report["ok"] == true { 0 } else { 1 });
        Self(report)
    }

    pub fn check(&self, name: &str) -> &Value {
        self.0["checks"].as_array().unwrap().iter().find(|check| check["check"] == name).expect(name)
    }

    /// The names of the checks with this result.
    pub fn that(&self, result: &str) -> Vec<&str> {
        let checks = self.0["checks"].as_array().unwrap().iter().filter(|check| check["result"] == result);
        checks.map(|check| check["check"].as_str().unwrap()).collect()
    }
}

/// The finding of `check`, which must be the only one of `checks` to fail, and must say `symptom`.
#[track_caller]
pub fn caught(bug: &str, checks: &str, check: &str, symptom: &str) -> Value {
    let flags = format!("--check {checks} --variations 3");
    let report = Report::of(FLAWED, json!({"config": {"bug": bug}}), &flags);
    assert_eq!((report.that("failed"), &report.0["ok"]), (vec![check], &json!(false)));
    let finding = report.check(check)["finding"].clone();
    assert!(finding["details"][0].as_str().unwrap().contains(symptom), "{finding:#}");
    finding
}
