//! Follows each how-to page from its first command to its last, on the cluster of `homeostat dev`.

use std::{collections::VecDeque, fs, process::Command};

use crate::support::helm::with_helm;
use crate::support::manual::*;
use crate::support::outside::outside_env;
use crate::support::*;

/// Someone who follows a page, in an empty folder.
struct Reader {
    page: String,
    commands: VecDeque<String>,
    /// Stops before its folder is deleted.
    dev: Option<(Running, Api)>,
    folder: Scratch,
}

impl Reader {
    fn of(path: &str) -> Self {
        let page = page(path);
        Self { commands: commands(&page).into(), page, dev: None, folder: Scratch::new().unwrap() }
    }

    /// With the cluster of `dev --bare`, as the pages advise.
    fn with_cluster(path: &str) -> (Self, Api) {
        let mut reader = Self::of(path);
        let api = reader.start_dev(homeostat().args(["dev", "--bare"]).env("RUST_LOG", "info"));
        (reader, api)
    }

    fn start_dev(&mut self, command: &mut Command) -> Api {
        let mut dev = Running::start(command);
        let api = dev.cluster();
        self.dev = Some((dev, api.clone()));
        api
    }

    fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        fs::write(self.folder.path().join(file), content).unwrap();
    }

    fn project(&self, name: &str) -> Editable {
        Editable(self.folder.path().join(name))
    }

    /// The page's next line, which must start with these words.
    #[track_caller]
    fn line(&mut self, start: &str) -> String {
        let line = self.commands.pop_front().unwrap_or_default();
        assert!(line.starts_with(start), "the page has {line:?} in place of {start:?}");
        line
    }

    fn shell(&self, line: &str) -> Command {
        let mut shell = shell(line, self.folder.path());
        if let Some((_, api)) = &self.dev {
            shell.env("KUBECONFIG", &api.kubeconfig);
        }
        shell
    }

    #[track_caller]
    fn run(&mut self, start: &str) -> String {
        let line = self.line(start);
        succeed(&mut self.shell(&line))
    }

    /// For a command that only looks, at something that follows a moment later.
    #[track_caller]
    fn repeat_until(&mut self, start: &str, code: i32, says: &str) {
        let line = self.line(start);
        until(&line, || Ran::of(&mut self.shell(&line)), |ran| ran.code == code && ran.out.contains(says));
    }

    #[track_caller]
    fn build_and_push(&mut self) {
        self.run("homeostat build");
        assert_says(&self.run("homeostat push"), &["Live"]);
    }

    #[track_caller]
    fn finish(self) {
        assert!(self.commands.is_empty(), "not run: {:#?}", self.commands);
    }
}

#[test]
fn a_chart_is_wrapped_and_a_release_gets_its_values() {
    let (mut reader, api) = Reader::with_cluster("docs/helm.md");
    let (line, folder) = (reader.line("helm create"), reader.folder.path());
    succeed(with_helm("sh", folder).args(["-c", &line]).current_dir(folder));
    reader.run("homeostat new");
    reader.run("homeostat build");
    assert_says(&reader.run("homeostat inspect"), &["own Deployment"]);
    reader.write("release.yaml", &blocks(&reader.page, "yaml")[0]);
    reader.run("homeostat push");
    reader.run("kubectl apply");
    reader.run("kubectl wait");
    assert_eq!(api.get(DEPLOYMENT, "main-shop")["spec"]["replicas"], 2);
    reader.finish();
}

#[test]
fn a_bucket_is_provisioned_against_the_mock_and_survives_crashes() {
    const EXAMPLE: &str = "tests/plugins/bucket";
    let mut reader = Reader::of("docs/outside-service.md");
    reader.run("homeostat new");
    let project = reader.project("bucket");
    project.edit("pyproject.toml", "dependencies = []", r#"dependencies = ["boto3==1.43.11"]"#);
    project.write("plugin.py", &blocks(&reader.page, "python").join("\n"));
    for file in ["test_plugin.py", "examples/hello.yaml"] {
        fs::remove_file(project.0.join(file)).unwrap();
    }
    fs::create_dir(project.0.join("tests")).unwrap();
    for file in ["outside.yaml", "settings.yaml", "examples/photos.yaml", "tests/aws.py"] {
        project.write(file, &page(&format!("{EXAMPLE}/{file}")));
    }
    let moto = || outside_env().iter().filter(|(name, _)| *name == "PYTHONPATH").cloned();

    let line = reader.line("homeostat dev");
    let mut dev = reader.shell(&line);
    let api = reader.start_dev(dev.envs(moto()));
    reader.dev.as_mut().unwrap().0.says("Ready Bucket default/photos");
    assert!(!secret_value(&api.get(SECRET, "photos"), "AWS_ACCESS_KEY_ID").is_empty());
    reader.repeat_until("homeostat explain", 0, "Secret photos");
    reader.dev = None;

    // A sample, with the build that other tests share: each scenario starts moto anew.
    reader.write("bucket.wasm", component(EXAMPLE));
    let line = reader.line("homeostat verify") + " --plugin bucket.wasm --check outside --scenarios 2";
    assert_says(&succeed(reader.shell(&line).envs(moto())), &["outside"]);
    reader.finish();
}

#[test]
fn claims_and_a_password_outlast_an_edit_an_uninstall_and_a_restore() {
    const STORE: Kind = ("store.example.com/v1", "Store");
    let (mut reader, api) = Reader::with_cluster("docs/keep-data-safe.md");
    reader.run("homeostat new");
    let project = reader.project("store");
    share_dependencies(&project.0);
    project.write("src/lib.rs", &blocks(&reader.page, "rust")[0]);
    project.write("examples/hello.yaml", &blocks(&reader.page, "yaml")[0]);
    reader.build_and_push();
    reader.run("kubectl apply");
    let data = || {
        let password = secret_value(&api.wait_until_present(SECRET, "orders"), "password");
        api.wait_until_present(CLAIM, "orders-data");
        api.wait_until_present(CLAIM, "orders-logs");
        (password, living(&api, CLAIM, "orders-data"), living(&api, CLAIM, "orders-logs"))
    };
    let before = data();

    reader.run("kubectl patch");
    reader.repeat_until("kubectl describe", 0, "kubectl delete");
    reader.run("homeostat backup");
    reader.run("homeostat uninstall");
    assert!(api.get(CRD, "stores.store.example.com").is_null());
    reader.run("homeostat restore");
    let parent = living(&api, STORE, "orders");
    api.wait_for(CLAIM, "orders-data", |claim| claim["metadata"]["ownerReferences"][0]["uid"] == parent);
    assert_eq!(data(), before);
    reader.finish();
}

#[test]
fn printed_objects_bring_a_plugin_live() {
    let (mut reader, api) = Reader::with_cluster("docs/gitops.md");
    reader.write("webapp.wasm", component("plugins/webapp"));
    reader.write("webapp.yaml", &blocks(&reader.page, "yaml")[0]);
    reader.run("homeostat push");
    reader.run("kubectl apply");
    reader.repeat_until("homeostat status", 0, "Live");
    api.apply(webapp("hello", json!({"image": "nginx:1"})));
    api.wait_until_present(DEPLOYMENT, "hello");

    reader.run("homeostat push");
    succeed(&mut reader.shell("kubectl apply -f next.yaml"));

    // `deploy::argocd` plays the sync itself.
    api.apply(object(NAMESPACE, "argocd", json!({})));
    api.within("argocd").apply(object(CONFIG_MAP, "argocd-cm", json!({})));
    reader.run("homeostat push");
    reader.run("homeostat inspect");
    reader.run("kubectl -n argocd patch");
    let checks = api.within("argocd").get(CONFIG_MAP, "argocd-cm");
    assert!(checks["data"]["resource.customizations.health.homeostat.dev_Plugin"].is_string(), "{checks:#}");
    reader.finish();
}

#[test]
fn a_field_is_renamed_in_a_new_version_and_the_old_one_is_retired() {
    let (mut reader, api) = Reader::with_cluster("docs/crd-versions.md");
    reader.run("homeostat new");
    let project = reader.project("postcard");
    share_dependencies(&project.0);
    reader.build_and_push();
    reader.run("kubectl apply");
    api.wait_for_condition(("postcard.example.com/v1", "Postcard"), "hello", "Ready", "True");
    let child = living(&api, CONFIG_MAP, "hello");

    let both = blocks(&reader.page, "rust").remove(0);
    project.write("src/lib.rs", &both);
    reader.build_and_push();
    reader.repeat_until("kubectl get postcards.v1", 0, "who: world");
    reader.repeat_until("kubectl get postcards.v2", 0, "recipient: world");

    let only_v2 = Vec::from_iter(both.split("\n\n").filter(|item| !item.contains("V1")));
    project.write("src/lib.rs", &only_v2.join("\n\n"));
    project.edit("src/lib.rs", r#".version(Version::new(up, down).deprecated("use v2"))"#, "");
    reader.build_and_push();
    reader.repeat_until("kubectl get crd", 0, r#"["v2"]"#);
    assert_eq!(api.get(("postcard.example.com/v2", "Postcard"), "hello")["spec"]["recipient"], "world");
    assert_eq!(living(&api, CONFIG_MAP, "hello"), child);
    reader.finish();
}

#[test]
fn the_commands_lead_to_the_service_that_is_in_the_way() {
    let (mut reader, api) = Reader::with_cluster("docs/debugging.md");
    reader.write("webapp.wasm", component("plugins/webapp"));
    succeed(&mut reader.shell("homeostat push webapp.wasm"));
    api.apply(object(SERVICE, "hello", json!({"spec": {"ports": [{"port": 80}]}})));
    api.apply(webapp("hello", json!({"image": "nginx:1"})));
    api.wait_for_condition(WEBAPP, "hello", &reconciled("webapp", "webapp"), "False");

    reader.repeat_until("homeostat status", 1, "webapp");
    reader.repeat_until("homeostat explain", 0, "Foreign");
    reader.repeat_until("homeostat logs", 0, "WebApp default/hello");
    reader.run("homeostat record");
    reader.run("homeostat replay");
    reader.run("homeostat replay");
    reader.run("kubectl delete service");
    reader.run("kubectl wait");
    reader.finish();
}
