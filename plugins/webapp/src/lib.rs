//! A Deployment and a Service for each WebApp.

mod api;

use api::{WebApp, WebAppStatus};
use homeostat_sdk::prelude::*;
use k8s_openapi::api::{apps::v1::Deployment, core::v1::Service};

homeostat_sdk::export!(plugin);

fn plugin() -> Plugin {
    let controller = Controller::new("webapp", desire).reconcile(reconcile).ignore_status();
    Plugin::new("webapp", env!("CARGO_PKG_VERSION"))
        .crd(api::crd())
        .controller(controller.owns::<Deployment>().owns::<Service>())
}

fn desire(app: &WebApp, _: &Pass) -> Result<Vec<Child>> {
    let (name, spec) = (&app.metadata.name, &app.spec);
    let labels = json!({"app.kubernetes.io/name": "webapp", "app.kubernetes.io/instance": name});
    let env: Value = spec.env.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
    let deployment = json!({"metadata": {"labels": labels}, "spec": {
        "replicas": spec.replicas,
        "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels}, "spec": {"containers": [{
            "name": "web",
            "image": spec.image,
            "ports": [{"name": "http", "containerPort": spec.port}],
            "env": env,
            "resources": spec.resources,
        }]}},
    }});
    let service = json!({"metadata": {"labels": labels}, "spec": {
        "selector": labels,
        "ports": [{"name": "http", "port": spec.port, "targetPort": spec.port}],
    }});
    Ok(vec![Child::of::<Deployment>(name, deployment), Child::of::<Service>(name, service)])
}

fn reconcile(app: &WebApp, diff: &Diff, _: &Pass) -> Result<Plan> {
    let deployment = diff.status_of::<Deployment>(&app.metadata.name)?;
    let ready_replicas = deployment["readyReplicas"].as_i64().unwrap_or(0);
    Ok(diff.converge().status(WebAppStatus { ready_replicas }).condition(diff.ready()))
}

#[cfg(test)]
mod tests;
