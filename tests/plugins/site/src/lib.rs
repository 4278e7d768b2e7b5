use homeostat_sdk::prelude::*;
use k8s_openapi::api::{apps::v1::Deployment, core::v1::ConfigMap};

/// A web site of one page.
#[derive(serde::Deserialize, schemars::JsonSchema)]
struct SiteSpec {
    /// The page, in HTML.
    page: String,
    /// How many servers to run. The default is one.
    replicas: Option<u16>,
}

impl Spec for SiteSpec {
    const API_VERSION: &str = "tutorial.example.com/v1";
    const KIND: &str = "Site";
    type Status = ();
}

type Site = Custom<SiteSpec>;

fn desire(site: &Site, _: &Pass) -> Result<Vec<Child>> {
    let name = &site.metadata.name;
    let labels = json!({"site": name});
    let mount = json!({"name": "page", "mountPath": "/usr/share/nginx/html"});
    let pod = json!({
        "containers": [{"name": "web", "image": "nginx:1.27", "volumeMounts": [mount]}],
        "volumes": [{"name": "page", "configMap": {"name": name}}],
    });
    Ok(vec![
        Child::of::<ConfigMap>(name, json!({"data": {"index.html": site.spec.page}})),
        Child::of::<Deployment>(
            name,
            json!({"spec": {
                "replicas": site.spec.replicas.unwrap_or(1),
                "selector": {"matchLabels": labels},
                "template": {"metadata": {"labels": labels}, "spec": pod},
            }}),
        ),
    ])
}

fn reconcile(_: &Site, diff: &Diff, _: &Pass) -> Result<Plan> {
    Ok(diff.converge().condition(diff.ready()))
}

fn plugin() -> Plugin {
    let controller = Controller::new("site", desire).reconcile(reconcile);
    Plugin::new("site", env!("CARGO_PKG_VERSION"))
        .crd(Crd::of::<SiteSpec>().column(Column::condition("Ready")))
        .controller(controller.owns::<ConfigMap>().owns::<Deployment>())
}

homeostat_sdk::export!(plugin);

#[test]
fn a_site_is_ready_once_its_deployment_is() {
    let site = json!({"metadata": {"name": "hello"}, "spec": {"page": "Hi"}});
    let mut harness = homeostat_sdk::testing::Harness::new(plugin, site);
    harness.settle().unwrap();
    assert_eq!(harness.object::<ConfigMap>("hello")["data"]["index.html"], "Hi");
    assert_eq!(harness.condition("Ready")["status"], "False");

    harness.make_ready::<Deployment>("hello");
    harness.settle().unwrap();
    assert_eq!(harness.condition("Ready")["status"], "True");
}
