//! Helm charts as plugins, beside the real helm. The engine's native tests cover inference, `lookup` and edits.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::helm::with_helm;
use crate::support::imports::{new_from, run_in_turn};
use crate::support::*;

const STATE: &str = "homeostat.web.shop";

/// The project `web`, which `new` has made from a chart, in the world's own group.
struct Chart {
    project: Editable,
    scratch: Scratch,
}

impl Chart {
    /// One of the engine's test charts.
    fn ours(world: &World, name: &str) -> Self {
        Self::new(world, |_| repository(&format!("engines/helm/testdata/{name}")))
    }

    /// `make` gets an empty folder, and returns the chart.
    fn new(world: &World, make: impl FnOnce(&Path) -> PathBuf) -> Self {
        let scratch = Scratch::new().unwrap();
        let project = Editable(scratch.path().join("web"));
        run_in_turn(&mut new_from(&project.0, make(scratch.path()))).expect(0, "Wrote the plugin");
        let options = json!({"group": world.group, "kind": "Shop"});
        project.edit("plugin.yaml", "options: {}", &format!("options: {options}"));
        Self { project, scratch }
    }

    /// With the grant that `new` wrote, and time for an RSA key on a busy machine.
    fn plugin(&self) -> Plugin {
        let code = build_project(&self.project.0, &self.scratch.path().join("web.wasm")).unwrap();
        let settings = fs::read_to_string(self.project.0.join("settings.yaml"));
        let settings = settings.map_or(json!({}), |text| yaml(&text));
        Plugin { name: "web".to_owned(), code, settings }.with(json!({"limits": {"timeMs": 60_000}}))
    }

    /// `helm VERB NAME CHART` with these values.
    fn helm(&self, world: &World, verb: &str, name: &str, values: &Value) -> Command {
        let file = self.scratch.path().join("values.json");
        fs::write(&file, values.to_string()).unwrap();
        let mut helm = with_helm("helm", self.scratch.path());
        helm.args([verb, name]).arg(self.project.0.join("chart"));
        helm.args(["--namespace", &world.namespace, "--values"]).arg(file);
        helm
    }

    fn install(&self, world: &World, name: &str, values: &Value) {
        let mut install = self.helm(world, "install", name, values);
        Ran::of(install.env("KUBECONFIG", &world.kubeconfig)).expect(0, "deployed");
    }

    /// The server finds nothing to change for helm's output, and has no child beside that.
    #[track_caller]
    fn assert_like_helm(&self, world: &World, values: &Value) {
        let mut template = self.helm(world, "template", "shop", values);
        let rendered = Ran::of(template.args(["--kube-version=1.34.0", "--skip-tests"])).expect(0, "").out;
        let diff = world.try_kubectl(&["diff", "--server-side", "--force-conflicts", "-f", "-"], &rendered);
        assert!(diff.status.success(), "{diff:?}");

        let names = |text: String| {
            let mut names = Vec::from_iter(text.lines().filter(|it| !it.ends_with(STATE)).map(str::to_owned));
            names.sort();
            names
        };
        let kinds = "configmaps,secrets,services,serviceaccounts,deployments,ingresses,hpa";
        let children = world.kubectl(&["get", kinds, "-o", "name", "-l", "homeostat.dev/parent-uid"]);
        let mut wanted = names(world.kubectl_with_input(&["get", "-o", "name", "-f", "-"], &rendered));
        wanted.retain(|name| !name.starts_with("coupon"));
        assert_eq!(names(children), wanted);
    }
}

/// Makes or changes the parent `shop`, and waits until it is ready.
#[track_caller]
fn release(world: &World, values: &Value) {
    world.apply(object(world.kind("Shop"), "shop", json!({"spec": values})));
    world.wait_for_condition(world.kind("Shop"), "shop", "Ready", "True");
}

#[track_caller]
fn assert_rests_across_a_restart(host: &mut Host) {
    host.assert_at_rest();
    host.restart();
    host.assert_no_writes();
}

/// All that is random in the chart `ledger`.
fn secrets(world: &World) -> [Value; 2] {
    ["shop", "shop-tls"].map(|name| world.get(SECRET, name)["data"].take())
}

fn pod_template(world: &World) -> Value {
    world.get(DEPLOYMENT, "shop")["spec"]["template"].take()
}

fn adopting(plugin: Plugin) -> Plugin {
    let rules = json!([{"kind": "Secret", "verbs": ["read"]}]);
    let grant = json!({"rules": rules, "takeOver": {"fieldManagers": ["helm"]}});
    plugin.with(json!({"config": {"adopt": true}, "grant": grant}))
}

#[test]
fn the_chart_of_helm_create_gets_helms_children_and_rests_across_a_restart() {
    let world = World::shared();
    let chart = Chart::new(&world, |folder| {
        Ran::of(with_helm("helm", folder).args(["create", "site"]).current_dir(folder)).expect(0, "");
        folder.join("site")
    });
    let mut host = world.host([chart.plugin()]);
    for values in [json!({"ingress": {"enabled": true}}), json!({"replicaCount": 2})] {
        release(&world, &values);
        host.settle();
        chart.assert_like_helm(&world, &values);
    }
    let wrong = object(world.kind("Shop"), "wrong", json!({"spec": {"replicaCount": "two"}}));
    assert_says(&world.try_apply(wrong).unwrap_err().message, &["spec.replicaCount"]);
    assert_rests_across_a_restart(&mut host);
}

#[test]
fn a_chart_with_subcharts_and_crds_gets_helms_children_and_leaves_what_is_kept() {
    let world = World::shared();
    let chart = Chart::ours(&world, "storefront");
    let mut host = world.host([chart.plugin()]);
    // The null must get past the CRD, to remove its default.
    let values = json!({"tags": {"extras": true}, "resources": {"limits": {"cpu": null}}});
    let parent = object(world.kind("Shop"), "shop", json!({"spec": values})).to_string();
    eventually("the parent's kind", || world.try_kubectl(&["create", "-f", "-"], &parent).status.success());
    world.wait_for_condition(world.kind("Shop"), "shop", "Ready", "True");
    chart.assert_like_helm(&world, &values);
    assert_rests_across_a_restart(&mut host);

    world.delete(world.kind("Shop"), "shop");
    world.wait_until_gone(DEPLOYMENT, "shop");
    world.wait_until_gone(SECRET, STATE);
    living(&world, SECRET, "shop-pages");
    living(&world, CRD, "coupons.storefront.example.com");
}

#[test]
fn hooks_run_once_in_their_order_and_random_values_outlast_a_restart_and_an_upgrade() {
    let world = World::shared();
    let mut host = world.host([Chart::ours(&world, "ledger").plugin()]);
    let written = |host: &Host| {
        let is_workload = |it: &Request| ["jobs", "deployments"].contains(&it.resource.as_str());
        let writes = host.writes().into_iter().filter(is_workload);
        let mut names = Vec::from_iter(writes.map(|it| it.name));
        names.dedup();
        names
    };
    release(&world, &json!({}));
    world.wait_until_gone(JOB, "shop-announce");
    assert_eq!(written(&host), ["shop-alter", "shop", "shop-announce"]);
    let (before, first_run) = (secrets(&world), living(&world, JOB, "shop-alter"));
    assert_rests_across_a_restart(&mut host);

    release(&world, &json!({"image": "ledger:2"}));
    assert_eq!(written(&host), ["shop-backup", "shop-alter", "shop"]);
    assert_ne!(living(&world, JOB, "shop-alter"), first_run);
    assert_eq!(secrets(&world), before);

    host.assert_at_rest();
    world.delete(world.kind("Shop"), "shop");
    world.wait_until_gone(world.kind("Shop"), "shop");
    assert_eq!(written(&host)[..3], ["shop-backup", "shop", "shop-announce"]);
}

#[test]
fn a_release_of_the_real_helm_is_adopted_with_its_secrets_and_its_pods() {
    let world = World::shared();
    let (chart, values) = (Chart::ours(&world, "ledger"), json!({"users": ["cat"]}));
    chart.install(&world, "shop", &values);
    let (before, pods, hook) = (secrets(&world), pod_template(&world), living(&world, JOB, "shop-alter"));
    let refused = |says: &str| {
        world.wait_for(world.kind("Shop"), "shop", |it| {
            condition(it, &reconciled("web", "main"))["message"].as_str().is_some_and(|it| it.contains(says))
        });
        assert!(world.get(SECRET, STATE).is_null());
    };

    let mut host = world.host([chart.plugin()]);
    world.apply(object(world.kind("Shop"), "shop", json!({"spec": {}})));
    refused("config.adopt");
    host.install(&adopting(chart.plugin()));
    refused("spec.users differs");

    release(&world, &values);
    assert_rests_across_a_restart(&mut host);
    let parent = living(&world, world.kind("Shop"), "shop");
    for (kind, name) in [(DEPLOYMENT, "shop"), (SECRET, "shop"), (SECRET, "shop-tls"), (JOB, "shop-alter")] {
        assert_eq!(world.get(kind, name)["metadata"]["ownerReferences"][0]["uid"], parent);
    }
    assert_eq!((secrets(&world), pod_template(&world)), (before.clone(), pods));
    assert_eq!(living(&world, JOB, "shop-alter"), hook);

    release(&world, &json!({"users": ["cat"], "image": "ledger:2"}));
    assert_eq!(pod_template(&world)["spec"]["containers"][0]["image"], "ledger:2");
    assert_eq!(secrets(&world), before);
}

#[test]
fn a_parent_cannot_take_the_objects_of_another_release_by_naming_them() {
    let world = World::shared();
    let chart = Chart::new(&world, |folder| password_chart(folder, "{{ .Values.name }}"));
    chart.install(&world, "bank", &json!({"name": "vault"}));
    chart.install(&world, "shop", &json!({"name": "till"}));
    let before = world.get(SECRET, "vault");
    let host = world.host([adopting(chart.plugin())]);
    release(&world, &json!({"name": "till"}));

    world.patch(world.kind("Shop"), "shop", json!({"spec": {"name": "vault"}}));
    let refusal = world.wait_for_condition(world.kind("Shop"), "shop", &reconciled("web", "main"), "False");
    assert_eq!(refusal["reason"], "Foreign");
    host.settle();
    assert_eq!(world.get(SECRET, "vault"), before);
}

/// Its one object is a Secret of this name, with a user from the values and a random password.
fn password_chart(folder: &Path, name: &str) -> PathBuf {
    let chart = Editable(folder.join("login"));
    fs::create_dir_all(chart.0.join("templates")).unwrap();
    chart.write("Chart.yaml", "{apiVersion: v2, name: login, version: 1.0.0}");
    chart.write("values.yaml", "{name: login, user: ann}");
    let data = "  user: {{ .Values.user | b64enc }}\n  password: {{ randAlphaNum 16 | b64enc }}";
    let secret = format!("apiVersion: v1\nkind: Secret\nmetadata:\n  name: {name}\ndata:\n{data}\n");
    chart.write("templates/secret.yaml", &secret);
    chart.0
}

const CODE: &str = r#"package main

import (
	"crypto/rand"

	"homeostat"
)

type Shop = homeostat.Custom[map[string]any, struct{}]

var kind = homeostat.Kind{APIVersion: "GROUP/v1", Kind: "Shop"}

func desire(pass *homeostat.Pass, shop *Shop) ([]homeostat.Child, error) {
	login, err := homeostat.LoadGeneratedSecret(pass, shop.Name)
	if err != nil {
		return nil, err
	}
	login.Value("password", rand.Text)
	login.Fill(map[string]string{"user": homeostat.Object(shop.Spec).Text("user")})
	children := []homeostat.Child{login.Child()}

	state, err := homeostat.LoadGeneratedSecret(pass, "homeostat.web."+shop.Name)
	if err == nil && state.Fill(nil) {
		child := state.Child()
		child.Options.Disposable = new(false)
		children = append(children, child)
	}
	return children, err
}

func reconcile(_ *homeostat.Pass, _ *Shop, diff homeostat.Diff) (homeostat.Plan, error) {
	plan := diff.Converge()
	plan.Conditions = append(plan.Conditions, diff.Ready())
	return plan, nil
}

func init() {
	homeostat.Export(homeostat.Plugin{
		Name: "web", Version: "2.0.0-code", CRDs: []homeostat.CRD{{Kind: kind, Type: Shop{}}},
		Controllers: []homeostat.AnyController{homeostat.Controller[Shop]{
			Name: "main", Parent: kind, Desire: desire, Reconcile: reconcile,
			Owns: []homeostat.Owns{{Kind: homeostat.Kind{APIVersion: "v1", Kind: "Secret"}}},
		}},
	})
}

func main() {}
"#;

#[test]
fn code_takes_the_place_of_a_chart_with_no_write() {
    let world = World::shared();
    let chart = Chart::new(&world, |folder| password_chart(folder, "{{ .Release.Name }}"));
    let host = world.host([chart.plugin()]);
    release(&world, &json!({"user": "bob"}));
    let password = secret_value(&world.get(SECRET, "shop"), "password");
    host.assert_at_rest();

    let module =
        "module web\n\ngo 1.26\n\nrequire homeostat v1.0.0\n\nreplace homeostat => ./.homeostat-sdk\n";
    chart.project.write("go.mod", module);
    chart.project.write("main.go", &CODE.replace("GROUP", &world.group));
    host.install(&chart.plugin());
    world.within(&world.host_namespace).wait_for_plugin("web", "Live", "2.0.0-code");
    host.assert_no_writes();

    release(&world, &json!({"user": "cat"}));
    let secret = world.wait_for(SECRET, "shop", |it| secret_value(it, "user") == "cat");
    assert_eq!(secret_value(&secret, "password"), password);
}
