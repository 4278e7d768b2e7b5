//! Writes the project: the code that wraps the scripts, the scripts, the examples and a README.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use homeostat_core::model::json::text;
use homeostat_core::model::kind::Kind;
use serde_json::{Value, json};

use super::model::{Model, is_controller};
use super::sources::{kustomization, name_of};
use super::{javascript, python};
use crate::build::EXAMPLES;
use crate::embedded::{self, Sdk};
use crate::files::documents;

pub(super) fn write(model: &Model, from: &Path, dir: &Path, name: &str) -> Result<()> {
    let put = |path: &str, contents: &str| embedded::write(&dir.join(path), contents.as_bytes());
    let (sdk, code) = if model.is_python() {
        (Sdk("python"), python::files(model, name))
    } else {
        (Sdk("typescript"), javascript::files(model, name))
    };
    for (path, contents) in &code {
        put(path, contents)?;
    }
    for server in &model.servers {
        for (file, contents) in &server.files {
            put(&server.path(file), contents)?;
        }
    }
    // As JSON, since `dev` reads it in every pass, where a YAML parser would take seconds over a large CRD.
    let documents: Vec<&Value> = model.controllers.iter().map(|it| &it.object).chain(&model.crds).collect();
    put("controller.json", &format!("{:#}\n", json!(documents)))?;
    put("README.md", &readme(model, name, code[1].0))?;
    for (path, contents) in sdk.template().filter(|(path, _)| *path == ".gitignore") {
        embedded::write(&dir.join(path), contents)?;
    }
    copy_examples(model, from, dir)?;
    sdk.add_to(dir)
}

/// The files directly in the folder that hold a parent, and no part of the controllers themselves.
fn copy_examples(model: &Model, from: &Path, dir: &Path) -> Result<()> {
    // Beside a kustomization, such a file may be a patch.
    if !from.is_dir() || kustomization(from).is_some() {
        return Ok(());
    }
    let is_parent =
        |it: &Value| model.parents.contains(&Kind::new(text(&it["apiVersion"]), text(&it["kind"])));
    let is_part = |it: &Value| is_controller(it) || model.crds.contains(it) || model.workloads.contains(it);
    for file in documents::files_in(from, 0)? {
        let objects = documents::read(&file).unwrap_or_default();
        if objects.iter().any(is_parent) && !objects.iter().any(is_part) {
            let contents = fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
            embedded::write(&dir.join(EXAMPLES).join(file.file_name().unwrap_or_default()), &contents)?;
        }
    }
    Ok(())
}

fn readme(model: &Model, name: &str, module: &str) -> String {
    let crds = json!(Vec::from_iter(model.crds.iter().map(name_of)));
    let finalizers = model.controllers.iter().map(|controller| {
        format!(
            "metacontroller.io/{}-{}",
            text(&controller.object["kind"]).to_lowercase(),
            name_of(&controller.object)
        )
    });
    let finalizers = json!(Vec::from_iter(finalizers));
    format!(
        r#"# {name}

Metacontroller's hooks as a homeostat plugin. It needs neither Metacontroller nor a server for the hooks.

```sh
homeostat dev .      # run it on a local control plane; each saved edit goes live
homeostat build .    # write {name}.wasm
```

| path | holds |
|---|---|
| `hooks/` | the scripts, as they were |
| `controller.json` | the controllers, and the CRDs of their parents |
| `{module}` | which script serves which hook, and the kinds that `customize` may ask for |
| `examples/` | objects that `homeostat dev` applies |
| `settings.yaml`, if there is one | the plugin's grant |
| `.homeostat-sdk/` | the SDK. Commit it with the rest |

## Take over from Metacontroller

1. Let rollouts finish, and stop Metacontroller. Do not `kubectl delete` the old files: with a CRD go all its objects.
2. Add this to `settings.yaml`, under any `grant` that it has, and push the plugin with those settings.
3. Once every parent is reconciled, remove it again.

```yaml
grant:
  takeOver:
    crds: {crds}
    fieldManagers: [metacontroller]
    finalizers: {finalizers}
```
"#
    )
}
