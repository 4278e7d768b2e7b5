//! A plugin before and after its fix. The test builds each as a component, and runs each natively too.

use homeostat_sdk::prelude::*;
use k8s_openapi::api::core::v1::ConfigMap;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct GreetingSpec {
    who: String,
}

impl Spec for GreetingSpec {
    const API_VERSION: &str = "rust.recorded.test.example/v1";
    const KIND: &str = "Greeting";
    type Status = ();
}

pub fn broken() -> Plugin {
    greeter(|text| text.expect("the words have a text"))
}

pub fn fixed() -> Plugin {
    greeter(|text| text.unwrap_or("Hello".into()))
}

fn greeter(choose: fn(Option<String>) -> String) -> Plugin {
    let desire = move |greeting: &Custom<GreetingSpec>, pass: &Pass| {
        let text = pass.get::<ConfigMap>("words")?.and_then(|words| words.data?.remove("text"));
        let text = format!("{}, {}", choose(text), greeting.spec.who);
        let map = |name, text| Child::of::<ConfigMap>(name, json!({"data": {"text": text}}));
        Ok(vec![map("greeting", &*text), map("farewell", "Bye")])
    };
    let controller = Controller::new("main", desire).owns::<ConfigMap>();
    Plugin::new("greeter", "1").crd(Crd::of::<GreetingSpec>()).controller(controller).reads::<ConfigMap>()
}
