//! Projects that an engine runs: `new --from`, `build` and `dev`.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::support::helm::path_with_helm;
use crate::support::imports::{greeter_archive, greeter_chart, new_from, run_in_turn};
use crate::support::*;

const GRAPH: &str = "apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: greeter
spec:
  schema:
    apiVersion: v1alpha1
    kind: Greeter
    spec:
      who: string
      word: string | default=\"Hi\"
  resources:
    - id: greeting
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: ${schema.metadata.name}
        data:
          greeting: ${schema.spec.word}, ${schema.spec.who}
";

const RBAC: &str = r#"apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ .Release.Name }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ .Release.Name }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: view
subjects:
  - kind: ServiceAccount
    name: default
"#;

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names = Vec::from_iter(entries.map(|name| name.into_string().unwrap()));
    names.sort();
    names
}

fn read_yaml(file: &Path) -> Value {
    yaml(&fs::read_to_string(file).unwrap())
}

#[track_caller]
fn wait_for_greeting(api: &Api, greeting: &str) {
    api.wait_for(CONFIG_MAP, "hello", |map| map["data"]["greeting"] == greeting);
}

#[test]
fn the_native_tests_of_each_engine_pass() {
    let helm = env::split_paths(path_with_helm()).take(1);
    let path = env::join_paths(helm.chain(env::split_paths(path_with_toolchains()))).unwrap();
    for module in names_in(&repository("engines")) {
        // Go would reuse a result whatever has changed in the binary that the harness runs.
        let mut test = Command::new("go");
        test.args(["test", "-trimpath", "-count=1", "./..."]).env("PATH", &path);
        let said = succeed(test.current_dir(repository("engines").join(&module)));
        assert!(said.lines().any(|line| line.starts_with("ok")), "{module} has no tests");
    }
}

#[test]
fn a_chart_runs_under_dev_with_the_grant_that_new_wrote_and_an_edit_goes_live() {
    let scratch = Scratch::new().unwrap();
    let (chart, project) = (greeter_chart(scratch.path()), Editable(scratch.path().join("my plugins/web")));
    fs::write(chart.join("templates/rbac.yaml"), RBAC).unwrap();
    let made = run_in_turn(&mut new_from(&project.0, &chart)).expect(0, "Read settings.yaml");
    assert!(!made.err.contains("does not work"), "{}", made.err);
    let expected = [".gitignore", "README.md", "chart", "examples", "plugin.yaml", "settings.yaml"];
    assert_eq!(names_in(&project.0), expected);
    assert!(!project.0.join("chart/production.key").exists());
    let rule = json!({"apiGroups": [""], "resources": ["pods"], "verbs": ["list"]});
    let roles = json!({"bind": [{"kind": "ClusterRole", "name": "view"}], "rules": [rule]});
    assert_eq!(read_yaml(&project.0.join("settings.yaml"))["grant"]["roles"], roles);

    let mut dev = Running::start(homeostat().arg("dev").arg(&project.0));
    let api = dev.cluster();
    dev.says("Applied examples/hello.yaml");
    wait_for_greeting(&api, "Hello, world");
    api.wait_until_present(ROLE, "hello");
    api.wait_until_present(ROLE_BINDING, "hello");

    dev.builds_may_fail = true;
    project.edit("chart/templates/greeting.yaml", "Hello,", "{{ nonsense }},");
    dev.says("greeting.yaml:6");
    project.edit("chart/templates/greeting.yaml", "{{ nonsense }},", "Welcome,");
    wait_for_greeting(&api, "Welcome, world");
}

#[test]
fn a_graph_is_copied_as_utf_8_and_its_example_gets_its_children() {
    let scratch = Scratch::new().unwrap();
    let (file, project) = (scratch.path().join("rgd.yaml"), scratch.path().join("greeter"));
    // As PowerShell saves it.
    let saved = format!("\u{feff}{}", GRAPH.replace('\n', "\r\n"));
    fs::write(&file, Vec::from_iter(saved.encode_utf16().flat_map(u16::to_le_bytes))).unwrap();
    run_in_turn(&mut new_from(&project, &file)).expect(0, "for the kind Greeter");
    assert_eq!(fs::read_to_string(project.join("graph.yaml")).unwrap(), GRAPH);
    assert_eq!(read_yaml(&project.join("examples/hello.yaml"))["spec"], json!({"who": "hello"}));

    let plugin = scratch.path().join("greeter.wasm");
    build_project(&project, &plugin).unwrap();
    let mut plan = homeostat();
    plan.arg("plan").arg(&plugin).args(["--offline", "-f", "examples"]).current_dir(&project);
    if project.join("settings.yaml").exists() {
        plan.args(["--settings", "settings.yaml"]);
    }
    Ran::of(&mut plan).expect(0, "Hi, hello");

    Editable(project.clone()).edit("graph.yaml", "schema.spec.who", "nothing.spec.who");
    let said = build_project(&project, &plugin).unwrap_err().to_string();
    assert_says(&said, &["graph.yaml:20", "nothing"]);
}

#[test]
fn a_build_needs_no_toolchain_repeats_its_bytes_and_leaves_out_what_helm_ignores() {
    let scratch = Scratch::new().unwrap();
    let (project, plugin) = (scratch.path().join("web"), scratch.path().join("web.wasm"));
    run_in_turn(&mut new_from(&project, greeter_archive(scratch.path()))).expect(0, "Wrote the plugin web");
    assert_eq!(read_yaml(&project.join("plugin.yaml"))["version"], "1.2.0+ours");
    let first = build_project(&project, &plugin).unwrap();

    fs::write(project.join("chart/staging.key"), "not for the plugin").unwrap();
    Editable(project.clone()).edit("chart/values.yaml", "world", "world");
    let mut build = homeostat();
    build.args(["build", "web"]).current_dir(scratch.path()).env("PATH", "/nonexistent");
    Ran::of(&mut build).expect(0, "Built web.wasm");
    assert!(fs::read(&plugin).unwrap() == first);
}

#[test]
fn a_source_that_cannot_work_is_refused_with_its_cause_and_leaves_nothing() {
    let scratch = Scratch::new().unwrap();
    let (chart, project) = (greeter_chart(scratch.path()), scratch.path().join("web"));
    let refused = |from: &Path, says: &[&str]| {
        run_in_turn(&mut new_from(&project, from)).says(1, says);
        assert!(!project.exists());
    };
    refused(&chart.join("absent"), &["no such file or folder"]);
    refused(&chart.join("values.yaml"), &["is not a Helm chart"]);
    let graph = scratch.path().join("graph.yaml");
    fs::write(&graph, GRAPH.replace("ResourceGraphDefinition", "Graph")).unwrap();
    refused(&graph, &["graph.yaml:2", "\"Graph\" is not supported"]);
    let editable = Editable(chart.clone());
    editable.edit("templates/greeting.yaml", ".Values.who", "nonsense");
    refused(&chart, &["greeting.yaml:6", "nonsense"]);
    editable.edit("Chart.yaml", "}", ", dependencies: [{name: db, version: 1.0.0}]}");
    refused(&chart, &["depends on db", "helm dependency update"]);
    Ran::of(new_from(&project, &chart).args(["--lang", "go"])).expect(2, "cannot be used with");
}
