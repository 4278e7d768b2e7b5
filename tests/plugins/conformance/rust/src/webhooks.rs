//! The plugin under `webhooks: true`.

use homeostat_sdk::{Kind, prelude::*};
use k8s_openapi::api::core::v1::ConfigMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Pod {
    spec: PodSpec,
}

#[derive(Serialize, Deserialize)]
struct PodSpec {
    containers: Vec<Container>,
}

#[derive(Serialize, Deserialize)]
struct Container {
    name: String,
    image: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Coarse {
    metres: i64,
    note: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Fine {
    millimetres: i64,
    note: Option<String>,
}

impl Spec for Coarse {
    const API_VERSION: &str = "conformance.homeostat.dev/v1";
    const KIND: &str = "Gauge";
    type Status = ();
}

impl Spec for Fine {
    const API_VERSION: &str = "conformance.homeostat.dev/v2";
    const KIND: &str = "Gauge";
    type Status = ();
}

pub fn plugin(greeting: &str) -> Plugin {
    let inject = Webhook::mutating_kind("inject", &Kind::new("v1", "Pod"), inject);
    let every = [Operation::Create, Operation::Update, Operation::Delete];
    Plugin::new("conformance", greeting)
        .crd(Crd::of::<Fine>().version(Version::new(refine, coarsen).deprecated("use v2")))
        .reads::<ConfigMap>()
        .webhook(inject.operations(&[Operation::Create]).selector("conformance").ignore_failures().reinvoke())
        .webhook(Webhook::validating("judge", judge).operations(&every).namespace_selector("!unjudged"))
}

fn inject(pod: &mut Pod, admission: &Admission, pass: &Pass) -> Result<Verdict> {
    let Some(settings) = pass.get::<ConfigMap>("sidecar")? else { return Ok(Verdict::deny("no sidecar")) };
    let image = settings.data.unwrap_or_default().remove("image").unwrap_or_default();
    let containers = &mut pod.spec.containers;
    containers.iter_mut().for_each(|container| container.image.clone_from(&image));
    if containers.iter().all(|container| container.name != "sidecar") {
        containers.insert(0, Container { name: "sidecar".into(), image });
    }
    Ok(Verdict::admit().warning(format!("injected for {}", admission.user())))
}

fn judge(gauge: &Custom<Fine>, admission: &Admission, _: &Pass) -> Result<Verdict> {
    let before = admission.old::<Custom<Fine>>()?.map_or(0, |old| old.spec.millimetres);
    Ok(match gauge.spec.note.as_deref() {
        Some("boom") => panic!("boom in judge"),
        Some("keep") if admission.operation() == Operation::Delete => Verdict::deny("it is kept"),
        _ if gauge.spec.millimetres < before => Verdict::deny(format!("it may not shrink from {before}")),
        _ if admission.is_dry_run() => Verdict::admit().warning("only a dry run"),
        _ => Verdict::admit(),
    })
}

fn refine(Custom { mut metadata, spec, .. }: Custom<Coarse>) -> Result<Custom<Fine>> {
    let rest: i64 = metadata.annotations.remove("rest").map_or(Ok(0), |rest| rest.parse())?;
    Ok(Custom::new(metadata, Fine { millimetres: spec.metres * 1000 + rest, note: spec.note }, ()))
}

fn coarsen(Custom { mut metadata, spec, .. }: Custom<Fine>) -> Result<Custom<Coarse>> {
    if spec.millimetres % 1000 != 0 {
        metadata.annotations.insert("rest".into(), (spec.millimetres % 1000).to_string());
    }
    Ok(Custom::new(metadata, Coarse { metres: spec.millimetres / 1000, note: spec.note }, ()))
}
