//! Keeps a ConfigMap with a greeting for each MyOperator.

use homeostat_sdk::prelude::*;
use k8s_openapi::api::core::v1::ConfigMap;

homeostat_sdk::export!(plugin);

/// A greeting. The CRD comes from this type, and its descriptions from these comments.
#[derive(serde::Deserialize, schemars::JsonSchema)]
struct MyOperatorSpec {
    /// Whom to greet.
    #[schemars(length(min = 1))]
    who: String,
}

impl Spec for MyOperatorSpec {
    const API_VERSION: &str = "my-operator.example.com/v1";
    const KIND: &str = "MyOperator";
    type Status = ();
}

type Parent = Custom<MyOperatorSpec>;

fn plugin() -> Plugin {
    let controller = Controller::new("main", desire).reconcile(reconcile);
    Plugin::new("my-operator", env!("CARGO_PKG_VERSION"))
        .crd(Crd::of::<MyOperatorSpec>().column(Column::condition("Ready")))
        .controller(controller.owns::<ConfigMap>())
}

/// The children that a parent should have. The host creates, repairs and removes them.
fn desire(parent: &Parent, _: &Pass) -> Result<Vec<Child>> {
    let greeting = format!("Hello, {}", parent.spec.who);
    let fields = json!({"data": {"greeting": greeting}});
    Ok(vec![Child::of::<ConfigMap>(&parent.metadata.name, fields)])
}

/// What to do about the difference between that and the cluster.
fn reconcile(_: &Parent, diff: &Diff, _: &Pass) -> Result<Plan> {
    Ok(diff.converge().condition(diff.ready()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use homeostat_sdk::testing::Harness;

    #[test]
    fn it_greets_and_becomes_ready() {
        let parent = json!({"metadata": {"name": "hello"}, "spec": {"who": "world"}});
        let mut harness = Harness::new(plugin, parent);
        harness.settle().unwrap();

        let child = harness.object::<ConfigMap>("hello");
        assert_eq!(child["data"]["greeting"], "Hello, world");
        assert_eq!(harness.condition("Ready")["status"], "True");
    }
}
