//! The SDK as an author uses it, in the native harness.

mod actions;
mod cases;
mod clients;
mod harness;
mod passes;
mod plans;
mod process;
mod readiness;
mod recordings;
mod schedules;
#[path = "../../template/src/lib.rs"]
mod template;
mod webhooks;

use homeostat_sdk::prelude::*;
use homeostat_sdk::testing::Harness;
use k8s_openapi::api::core::v1::{ConfigMap, Pod, Secret};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
struct ThingSpec {
    #[serde(default)]
    children: Vec<Value>,
    #[serde(default)]
    sizes: Vec<u8>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
struct ThingStatus {
    count: u32,
    conditions: Vec<Condition>,
}

impl Spec for ThingSpec {
    const API_VERSION: &str = "example.com/v1";
    const KIND: &str = "Thing";
    type Status = ThingStatus;
}

type Thing = Custom<ThingSpec>;

fn listed(thing: &Thing, _: &Pass) -> Result<Vec<Child>> {
    Ok(thing.spec.children.iter().map(Child::new).collect())
}

fn plugin_of(controller: Controller<Thing>) -> Plugin {
    let controller = controller.owns::<ConfigMap>().owns::<Pod>().owns::<Secret>();
    Plugin::new("things", "1").crd(Crd::of::<ThingSpec>()).controller(controller)
}

fn thing(spec: Value) -> Value {
    json!({"metadata": {"name": "it", "namespace": "home"}, "spec": spec})
}

fn harness(controller: Controller<Thing>, spec: Value) -> Harness {
    Harness::new(|| plugin_of(controller), thing(spec))
}

fn pod(name: &str, image: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": {"image": image}})
}

/// The next pass's steps, as `+name` for an apply and `-name` for a deletion.
fn steps(harness: &mut Harness) -> String {
    let word = |step: &Step| match &step.action {
        homeostat_sdk::Action::Apply(target) => format!("+{}", target.name),
        homeostat_sdk::Action::Delete(target) => format!("-{}", target.name),
        other => panic!("{other:?}"),
    };
    harness.pass().unwrap().steps().iter().map(word).collect::<Vec<_>>().join(" ")
}
