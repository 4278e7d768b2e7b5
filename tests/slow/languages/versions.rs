//! What a new version of an interpreted plugin costs: no compilation, and few chunks.

use std::collections::BTreeMap;
use std::fs;

use homeostat_sandbox::{Compiler, Options, Sandbox};

use crate::support::languages::Project;
use crate::support::*;

/// Builds the project, and gives its component and the size in base64 of each chunk for GitOps.
fn version(project: &Project) -> (Vec<u8>, BTreeMap<String, usize>) {
    let file = project.dir.with_extension("wasm");
    let code = build_project(&project.dir, &file).unwrap();
    let mut push = homeostat();
    push.arg("push").arg(&file).args(["--dry-run", "--no-rbac", "-o", "json"]);
    let printed: Value = serde_json::from_str(&Ran::of(&mut push).expect(0, "ConfigMap").out).unwrap();
    let chunks = printed["items"].as_array().unwrap().iter().filter_map(|object| {
        Some((object["metadata"]["name"].to_string(), object["binaryData"]["chunk"].as_str()?.len()))
    });
    (code, chunks.collect())
}

/// Edits the plugin's version, and gives the manifest that it then has.
fn edit(project: &Project) -> Value {
    let (code, before) = version(project);
    compile(&code).unwrap();
    project.replace("0.1.0", "0.1.0-edited");
    let (code, after) = version(project);
    let new: usize = after.iter().filter(|(name, _)| !before.contains_key(*name)).map(|(_, size)| size).sum();
    assert!((1..1 << 20).contains(&(new / 4 * 3)), "{new} bytes of base64 are new");

    let compiler = Compiler::Child { program: "false".into(), args: Vec::new() };
    let sandbox = Sandbox::new(Options { cache_dir: Some(code_cache()), compiler, ..Options::default() });
    let plugin = block_on(sandbox.unwrap().load(code.into(), &limits())).or_fail("load without a compiler");
    serde_json::from_str(&block_on(plugin.describe("{}", &limits())).unwrap()).unwrap()
}

#[test]
fn an_edit_in_typescript_needs_no_compilation_and_little_delivery() {
    assert_eq!(edit(&Project::new("typescript"))["version"], "0.1.0-edited");
}

#[test]
fn an_edit_in_python_needs_no_compilation_and_little_delivery() {
    let project = Project::new("python");
    // The build loads the standard library's `calendar` first, and the project's must hide it.
    fs::write(project.dir.join("calendar.py"), "VERSION = \"0.1.0\"\n").unwrap();
    let main = project.dir.join("plugin.py");
    let text = fs::read_to_string(&main).unwrap().replace("\"0.1.0\"", "calendar.VERSION");
    // No other test imports `colorsys`, so none writes this project's base meanwhile.
    fs::write(main, format!("import calendar\nimport colorsys\n{text}")).unwrap();
    assert_eq!(edit(&project)["version"], "0.1.0-edited");
}
