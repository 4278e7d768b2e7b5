//! A new version of `webapp` with the same dependencies: how soon it is live after `push`, and what it adds to Git.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::Instant,
};

use super::{
    measure::Measure,
    results::{Language, Run},
    setup::{Setup, measured_binary, stopped_host},
};
use crate::support::{languages::webapp_in, *};

pub fn run(setup: &Setup, language: Language, run: &mut Run) {
    let scratch = Scratch::new().unwrap();
    let [old, new] = versions(language, scratch.path());
    // The host and `push` each have a cache of their own, as on two machines. Both keep the old version from
    // one round to the next, and neither has seen the new one.
    let caches = Path::new(env!("CARGO_TARGET_TMPDIR")).join("new-version");
    let world = World::private(setup.options());
    let mut host = stopped_host(&world, []);
    host.env.push(("HOMEOSTAT_CACHE_DIR".into(), caches.join("host").display().to_string()));
    host.start();
    let push = |file: &Path| {
        let mut command = measured_binary();
        command.env("HOMEOSTAT_CACHE_DIR", caches.join("push")).arg("push").arg(file);
        command.args(["--namespace", &world.host_namespace]).arg("--kubeconfig").arg(&world.kubeconfig);
        command
    };
    succeed(&mut push(&old));
    world.apply(webapp("web", json!({"image": "nginx"})));
    world.wait_until_present(DEPLOYMENT, "web");
    host.settle();

    let began = Instant::now();
    succeed(&mut push(&new));
    world.wait_for(DEPLOYMENT, "web", |it| {
        it["spec"]["template"]["spec"]["containers"][0]["workingDir"].is_string()
    });
    run.set(Measure::PushToLive, began.elapsed().as_secs_f64());

    let [old, new] = [old, new].map(|file| -> HashSet<String> {
        let list = Ran::of(push(&file).args(["--dry-run", "-o", "json"])).report(0);
        items(&list["items"]).iter().map(Value::to_string).collect()
    });
    let added: usize = new.difference(&old).map(String::len).sum();
    run.set(Measure::NewChunks, added as f64 / f64::from(1 << 20));
}

/// The files of the plugin as it is, and with one line changed as it never was before.
fn versions(language: Language, folder: &Path) -> [PathBuf; 2] {
    let mark = rand::random::<u64>();
    let (dir, file, line, added) = match language {
        Language::Python => {
            (webapp_in("python"), "plugin.py", r#""name": "web","#, format!(r#""workingDir": "/{mark}","#))
        }
        Language::TypeScript => {
            (webapp_in("typescript"), "src/index.ts", r#"name: "web","#, format!(r#"workingDir: "/{mark}","#))
        }
    };
    let [old, new] = ["old", "new"].map(|version| {
        fs::create_dir(folder.join(version)).unwrap();
        folder.join(version).join("webapp.wasm")
    });
    fs::write(&old, component(&dir)).unwrap();
    let project = Editable(folder.join("webapp"));
    succeed(Command::new("cp").arg("-R").arg(repository(&dir)).arg(&project.0));
    if language == Language::TypeScript {
        project.edit("package.json", "../../sdk", &repository("sdk").display().to_string());
    }
    project.edit(file, line, &format!("{line} {added}"));
    build_project(&project.0, &new).or_fail("build the edited webapp");
    [old, new]
}
