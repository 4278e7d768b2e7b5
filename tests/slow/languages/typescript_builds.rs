//! What is particular to TypeScript: its builds and its drafts.

use std::fs;

use homeostat_lab::Process;

use crate::support::server::{Server, reply};
use crate::support::*;

/// A project with this main module, and a CommonJS package called `twice`.
fn project(main: &str) -> Scratch {
    let scratch = Scratch::new().unwrap();
    let sdk = format!("file:{}", repository("sdk/typescript").display());
    let package = json!({"name": "@team/trial", "dependencies": {"homeostat-sdk": sdk, "twice": "1"}});
    let twice = "module.exports = (text) => text.repeat(2);";
    for (name, text) in [
        ("package.json", &*package.to_string()),
        ("src/index.ts", main),
        ("node_modules/twice/index.js", twice),
    ] {
        let path = scratch.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    scratch
}

fn versioned(version: &str) -> String {
    format!(
        "import {{ plugin }} from 'homeostat-sdk';\nimport twice from 'twice';\ninterface Erased {{\n}}\n\
         export default plugin({{ name: 'trial', version: {version}, controllers: [] }});"
    )
}

#[test]
fn a_project_that_cannot_be_built_is_told_why_in_its_own_terms() {
    let cases = [
        (versioned("twice(null)"), "at src/index.ts:5"),
        (versioned("crypto.randomUUID()"), "Move that into desire or reconcile"),
        (versioned("await fetch('http://localhost/')"), "fetch works only in desire"),
        (versioned("await new Promise(() => {})"), "never settles"),
        (versioned("(1"), "src/index.ts:5"),
        ("import fs from 'node:fs';\nexport default fs;".into(), "is part of Node"),
        ("export default {};".into(), "exports no plugin"),
    ];
    for (main, words) in cases {
        let project = project(&main);
        let output = homeostat().args(["build", "."]).current_dir(project.path()).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && said.contains(words), "{main}\n{said}");
        assert!(!said.contains("file://"), "the build's own backtrace shows: {said}");
    }
}

#[test]
fn the_same_source_gives_the_same_component_in_any_folder() {
    let [one, other] = [(); 2].map(|()| {
        let project = project(&versioned("twice(`${Math.random()} ${Date.now()}`)"));
        succeed(homeostat().args(["build", "."]).current_dir(project.path()));
        fs::read(project.path().join("trial.wasm")).unwrap()
    });
    assert!(one == other);
}

#[test]
fn a_draft_runs_its_packages_and_names_the_line_that_throws() {
    let (world, project) = (World::private(Options::default()), project(&versioned("twice(null)")));
    let log = project.path().join("dev.log");
    let mut dev = homeostat();
    dev.arg("dev").arg(project.path()).arg("--kubeconfig").arg(&world.kubeconfig);
    let _dev = Process::start(&mut dev, &log).unwrap();
    let says = |words: &str| until(words, || fs::read_to_string(&log).unwrap(), |said| said.contains(words));
    // The first draft may have tools to fetch and the engine to compile.
    eventually_within(PATIENCE * 10, "an error", || fs::read_to_string(&log).unwrap().contains("Error"));
    says("at src/index.ts:5");
    says("node_modules/twice/index.js:1");

    fs::write(project.path().join("src/index.ts"), versioned("\nawait Promise.reject(Error(twice('é')))"))
        .unwrap();
    says("Error: éé at src/index.ts:6");
}

#[test]
fn a_draft_fetches_and_runs_actions() {
    let web = Server::http(|heard| reply(200, &format!("{} {}", heard.method, heard.body)));
    let main = r#"
        import { action, controller, generatedSecret, plugin } from "homeostat-sdk";
        import { ConfigMap, Secret } from "homeostat-sdk/kinds";
        const ask = async (init) => (await fetch("URL", init)).text();
        const order = action({ name: "order", run: async (body) => ({ key: await ask({ method: "POST", body }) }) });
        const main = controller({
          name: "main", parent: { ...ConfigMap, selector: "errand" }, owns: [Secret],
          desire(_, pass) {
            const secret = generatedSecret(pass, "key");
            return secret.fill(pass.result(order)) ? [secret.child] : [];
          },
          reconcile: async (_, diff) => diff.changes.length ? diff.converge() : diff.converge().step(order.step(await ask())),
        });
        const web = [{ protocol: "http", to: ["127.0.0.1"] }];
        export default plugin({ name: "trial", version: "1", controllers: [main], actions: [order], probes: web, calls: web });
    "#;
    let (world, project) = (World::private(Options::default()), project(&main.replace("URL", &web.url("/"))));
    let endpoints = json!([{"protocol": "http", "to": ["127.0.0.1"]}]);
    let rules = json!([{"kind": "ConfigMap", "verbs": ["parent"]}]);
    let settings = json!({"grant": {"rules": rules, "probes": endpoints, "calls": endpoints}});
    fs::write(project.path().join("settings.yaml"), settings.to_string()).unwrap();
    world.apply(object(CONFIG_MAP, "errand", json!({"metadata": {"labels": {"errand": ""}}})));
    let log = project.path().join("dev.log");
    let mut dev = homeostat();
    dev.arg("dev").arg(project.path()).arg("--kubeconfig").arg(&world.kubeconfig);
    let _dev = Process::start(&mut dev, &log).unwrap();
    // The first draft may have tools to fetch and the engine to compile.
    eventually_within(PATIENCE * 10, "a pass", || web.connections() > 0);
    assert_eq!(secret_value(&world.wait_until_present(SECRET, "key"), "key"), "POST GET ");
}
