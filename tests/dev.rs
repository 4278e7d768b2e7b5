//! `homeostat dev`, from a project's source to a running WebApp and back to nothing.

use std::{fs, process::Command};

use homeostat_lab::Port;

use crate::support::*;

struct Dev {
    running: Running,
    /// Its temporary folder.
    folder: Scratch,
}

impl Dev {
    fn start(command: &mut Command) -> Self {
        let folder = Scratch::new().unwrap();
        let mut running =
            Running::start(command.env("CARGO_TARGET_DIR", target_dir()).env("TMPDIR", folder.path()));
        running.builds_may_fail = true;
        Self { running, folder }
    }

    #[track_caller]
    fn says(&mut self, text: &str) -> String {
        self.running.says(text)
    }

    /// The id and the command line of each process that `dev` has started, directly or not.
    fn descendants(&self) -> Vec<(u32, String)> {
        let (all, mut found) = (processes(), vec![(self.running.process.id(), String::new())]);
        for index in 0.. {
            let Some(&(id, _)) = found.get(index) else { break };
            found.extend(
                all.iter().filter(|(_, parent, _)| *parent == id).map(|(id, _, line)| (*id, line.clone())),
            );
        }
        found.split_off(1)
    }

    #[track_caller]
    fn id_of(&self, program: &str) -> u32 {
        self.descendants().into_iter().find(|(_, line)| line.contains(program)).expect(program).0
    }

    /// Signals `dev` alone, and checks that its processes and its files all go.
    #[track_caller]
    fn end_with(&mut self, signal: Signal) -> Option<i32> {
        let started = self.descendants();
        self.running.process.signal(signal);
        let status = eventually("dev to exit", || self.running.process.exit_status());
        let left = || {
            processes().into_iter().filter(|(id, _, line)| started.contains(&(*id, line.clone()))).collect()
        };
        until("its processes to go", left, Vec::is_empty);
        let names = || fs::read_dir(self.folder.path()).unwrap().map(|entry| entry.unwrap().file_name());
        until(
            "its folders to go",
            || names().filter(|name| name.to_string_lossy().starts_with("homeostat")).collect(),
            Vec::is_empty,
        );
        status.code()
    }
}

/// Each one's id, its parent's id and its command line.
fn processes() -> Vec<(u32, u32, String)> {
    let process = |entry: fs::DirEntry| {
        let read = |name: &str| fs::read_to_string(entry.path().join(name)).ok();
        let id = entry.file_name().to_str()?.parse().ok()?;
        let parent =
            read("status")?.lines().find_map(|line| line.strip_prefix("PPid:")?.trim().parse().ok())?;
        Some((id, parent, read("cmdline")?.trim_end_matches('\0').replace('\0', " ")))
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(process).collect()
}

#[test]
fn dev_reaches_ready_puts_each_save_live_and_leaves_nothing_behind() {
    let project = Editable::copy_of_webapp("edited-webapp");
    let objects = object(CONFIG_MAP, "made-up", json!({}));
    let server = format!(
        "trap 'echo > .stopped; exit' TERM; echo '{objects}' > $SCRATCH/objects.yaml; echo $PORT > .port; \
         while :; do sleep 1; done"
    );
    project
        .write("outside.yaml", &json!({"start": ["sh", "-c", server], "list": ["cat", ".port"]}).to_string());
    let address = object(CONFIG_MAP, "address", json!({"data": {"port": "${PORT}"}}));
    project.write("examples/address.yaml", &address.to_string());
    let world = World::shared();
    let own_cluster = proxy_to(&world.admin);
    let mut dev =
        Dev::start(homeostat().arg("dev").arg(&project.0).env("KUBECONFIG", own_cluster.kubeconfig()));
    dev.says("nothing runs");
    let api = dev.running.cluster();
    dev.says("Ready WebApp default/web");
    api.kubectl(&["wait", "webapp/web", "--for=condition=Ready", "--timeout=0"]);
    api.within("homeostat-system").wait_until_present(SECRET, "homeostat-webhook-tls");
    api.wait_until_present(CONFIG_MAP, "made-up");
    let port = fs::read_to_string(project.0.join(".port")).unwrap();
    assert_eq!(api.get(CONFIG_MAP, "address")["data"]["port"], port.trim());
    let host = dev.id_of("homeostat run");
    assert_eq!(dev.id_of("--simulated-pods"), host);

    project.edit("src/lib.rs", "fn desire", "fn desire oops");
    dev.says("still serves");
    project.edit("src/lib.rs", "fn desire oops", "fn desire");
    project.edit("src/lib.rs", "diff: &Diff, _: &Pass", "diff: &Diff, pass: &Pass");
    project.edit(
        "src/lib.rs",
        "let ready_replicas",
        r#"pass.log(homeostat_sdk::Level::Debug, "from the plugin"); let ready_replicas"#,
    );
    dev.says("Log from the plugin");
    project.edit("src/lib.rs", r#""name": "http", "containerPort""#, r#""name": "edited", "containerPort""#);
    dev.says(r#"].name: "http" -> "edited""#);
    let pod = &api.get(DEPLOYMENT, "web")["spec"]["template"]["spec"];
    assert_eq!(pod["containers"][0]["ports"][0]["name"], "edited");

    project.write("settings.yaml", "pause: true");
    assert!(dev.says("settings.yaml").contains("paused"));
    project.write("settings.yaml", "limits: {workers: 2, waitMs: ${PORT}}");
    dev.says("Live webapp");

    project
        .write("examples/web.yaml", &webapp("web", json!({"image": "nginx:1", "replicaz": 2})).to_string());
    assert!(dev.says("Error examples/web.yaml").contains("replicaz"));
    project.write("examples/web.yaml", &webapp("second", json!({"image": "nginx:1"})).to_string());
    dev.says("Gone WebApp default/web");
    api.wait_for_condition(WEBAPP, "second", "Ready", "True");

    assert_eq!(dev.id_of("homeostat run"), host);
    for program in ["etcd", "kube-apiserver", "kube-controller-manager"] {
        dev.id_of(program);
    }
    assert_eq!(dev.end_with(Signal::INT), Some(0));
    assert!(project.0.join(".stopped").exists());
    let touched = own_cluster.requests(&Match::any());
    assert!(touched.is_empty(), "{touched:?}");
}

#[test]
fn under_dev_a_plugin_binds_only_the_roles_that_the_charts_account_could() {
    let project = Editable::copy_of_webapp("binding-webapp");
    let (kind, body) = ("k8s_openapi::api::rbac::v1::RoleBinding", binding("web", "ClusterRole", "view"));
    project.edit("src/lib.rs", ".owns::<Service>()", &format!(".owns::<Service>().owns::<{kind}>()"));
    project.edit("src/lib.rs", "Ok(vec![", &format!("Ok(vec![Child::of::<{kind}>(name, json!({body})), "));
    let mut grant =
        json!({"rules": [{"group": "rbac.authorization.k8s.io", "kind": "RoleBinding", "verbs": ["own"]}]});
    project.write("settings.yaml", &json!({"grant": grant}).to_string());
    let mut dev = Dev::start(homeostat().arg("dev").arg(&project.0));
    let api = dev.running.cluster();
    dev.says("grant.roles.bind");
    dev.says("under grant.roles.bind");

    grant["roles"] = json!({"unchecked": true});
    project.write("settings.yaml", &json!({"grant": grant}).to_string());
    dev.says("RBAC permissions not currently held");

    grant["roles"] = json!({"bind": [{"kind": "ClusterRole", "name": "view"}]});
    project.write("settings.yaml", &json!({"grant": grant}).to_string());
    api.wait_until_present(ROLE_BINDING, "web");
}

#[test]
fn dev_on_a_given_cluster_starts_none_deletes_nothing_and_leaves_no_process_even_when_killed() {
    let project = Editable::copy_of_webapp("given-webapp");
    let world = World::private(Options::default());
    let api = world.within("default");
    let mut config: Value = serde_json::from_slice(&fs::read(&world.kubeconfig).unwrap()).unwrap();
    (config["contexts"][0]["name"], config["current-context"]) = ("other".into(), "absent".into());
    project.write(".kubeconfig", &config.to_string());
    project.write("outside.yaml", "{start: [touch, .started], list: ['true']}");
    let flags = ["dev", "--kubeconfig", ".kubeconfig", "--context", "other"];
    let mut dev = Dev::start(homeostat().args(flags).current_dir(&project.0));
    dev.says("Child Deployment default/web");
    assert!(dev.descendants().iter().all(|(_, line)| !line.contains("kube-apiserver")));

    project.write("examples/web.yaml", &webapp("second", json!({"image": "nginx:1"})).to_string());
    dev.says("Child Deployment default/second");
    assert_eq!(dev.end_with(Signal::KILL), None);
    assert_eq!(api.names(WEBAPP), ["second", "web"]);
    assert!(!project.0.join(".started").exists());
}

#[test]
fn dev_does_not_go_around_the_proxy_that_a_kubeconfig_names() {
    let (project, world) = (Editable::copy_of_webapp("proxied-webapp"), World::shared());
    let (server, closed) = (proxy_to(&world.admin), Port::reserve().unwrap());
    let mut config: Value = serde_json::from_slice(&fs::read(server.kubeconfig()).unwrap()).unwrap();
    config["clusters"][0]["cluster"]["proxy-url"] = format!("http://{}", closed.address()).into();
    project.write(".kubeconfig", &config.to_string());
    let mut dev =
        Dev::start(homeostat().args(["dev", "--kubeconfig", ".kubeconfig"]).current_dir(&project.0));
    dev.says("cannot use the cluster");
    let touched = server.requests(&Match::any());
    assert!(touched.is_empty(), "{touched:?}");
}

#[test]
fn bare_dev_needs_no_project_and_takes_a_push() {
    let folder = Scratch::new().unwrap();
    fs::write(folder.path().join("webapp.wasm"), component("plugins/webapp")).unwrap();
    let mut dev = Dev::start(homeostat().args(["dev", "--bare"]).current_dir(folder.path()));
    let kubeconfig = dev.says("export KUBECONFIG=");
    let mut push = homeostat();
    push.args(["push", "webapp.wasm", "--kubeconfig", kubeconfig.trim_matches('\'')]);
    Ran::of(push.current_dir(folder.path())).expect(0, "webapp: Live");
    assert_eq!(dev.end_with(Signal::INT), Some(0));
}

#[test]
fn ctrl_c_during_the_first_build_stops_the_compiler_and_the_control_plane() {
    let folder = Scratch::new().unwrap();
    let project = Editable(folder.path().to_owned());
    project.write(
        "Cargo.toml",
        "[package]\nname = 'endless'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n[workspace]",
    );
    project.write("lib.rs", "");
    project.write("build.rs", "fn main() { std::thread::sleep(std::time::Duration::from_secs(600)) }");
    let mut dev = Dev::start(
        homeostat().arg("dev").arg(&project.0).env("CARGO_BUILD_BUILD_DIR", folder.path().join("target")),
    );
    for program in ["kube-apiserver", "build-script-build"] {
        eventually(program, || dev.descendants().iter().any(|(_, line)| line.contains(program)));
    }
    assert_eq!(dev.end_with(Signal::INT), Some(0));
}
