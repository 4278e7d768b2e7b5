//! Keeps a record in an HTTP service for each Record, and removes it with the Record.
//!
//! Each pass asks the service what it has, and makes at most one call, which is safe to send twice.

use std::time::Duration;

use homeostat_sdk::prelude::*;
use homeostat_sdk::{Credentials, Endpoint, Request};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct RecordSpec {
    value: String,
}

impl Spec for RecordSpec {
    const API_VERSION: &str = "records.test.example/v1";
    const KIND: &str = "Record";
    type Status = ();
}

#[derive(serde::Deserialize)]
struct Config {
    port: u16,
}

homeostat_sdk::export!(plugin);

fn plugin() -> Plugin {
    let service = || Endpoint::http("127.0.0.1").path("/records/*").secret("records-token");
    Plugin::new("records", env!("CARGO_PKG_VERSION"))
        .crd(Crd::of::<RecordSpec>())
        .controller(Controller::new("record", |_, _| Ok(Vec::new())).reconcile(reconcile).finalize())
        .probes(service().method("GET"))
        .calls(service().method("PUT").method("DELETE"))
}

fn reconcile(record: &Custom<RecordSpec>, _: &Diff, pass: &Pass) -> Result<Plan> {
    let url = format!("http://127.0.0.1:{}/records/{}", pass.config::<Config>()?.port, record.metadata.name);
    // The time includes reading the Secret from an API server that may be busy.
    let request = |method| {
        Request::http(method, &url)
            .credentials(Credentials::bearer("records-token"))
            .timeout(Duration::from_secs(8))
    };
    let reply = pass.probe(request("GET"))?;
    let stored = match reply.code {
        200 => Some(reply.text()),
        404 => None,
        code => return Err(Failure::new("ServiceFailed", format!("the service answered {code}"))),
    };
    let wanted = (pass.phase() == Phase::Active).then_some(record.spec.value.as_str());
    let call = match wanted {
        _ if stored.as_deref() == wanted => None,
        Some(value) => Some(request("PUT").body(value)),
        None => Some(request("DELETE").expect(&[204, 404])),
    };
    Ok(match call {
        Some(call) => {
            Plan::new().step(Step::call(call)).condition(Condition::new("Ready", false, "Updating", ""))
        }
        None => Plan::new().finished(true).condition(Condition::new("Ready", true, "InStep", "")),
    })
}
