//! The conformance plugin of ../../README.md, in Rust.

mod outside;
mod report;
mod webhooks;

use std::{
    collections::BTreeMap,
    hash::{BuildHasher, RandomState},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use homeostat_sdk::{prelude::*, *};
use k8s_openapi::api::core::v1::{ConfigMap, Pod, Secret};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

export!(plugin);

#[derive(Deserialize)]
struct Config {
    #[serde(default = "hello")]
    greeting: String,
    #[serde(default)]
    webhooks: bool,
    outside: Option<outside::Config>,
}

fn hello() -> String {
    "hello".into()
}

type Trial = Custom<TrialSpec>;

#[derive(Deserialize, JsonSchema)]
struct TrialSpec {
    case: String,
    big: Option<i64>,
    payload: Option<BTreeMap<String, Value>>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
struct TrialStatus {
    report: Option<Value>,
}

impl Spec for TrialSpec {
    const API_VERSION: &str = "conformance.homeostat.dev/v1";
    const KIND: &str = "Trial";
    type Status = TrialStatus;
}

fn plugin(config: Config) -> Result<Plugin> {
    if config.greeting.is_empty() {
        return Err(Failure::invalid("the greeting is empty"));
    }
    if config.webhooks {
        return Ok(webhooks::plugin(&config.greeting));
    }
    if let Some(outside) = config.outside {
        return Ok(outside::plugin(&config.greeting, outside));
    }
    let held = Owns::of::<ConfigMap>().options(ChildOptions::new().update(Update::Hold));
    let plain = Controller::for_kind("plain", &Kind::of::<Secret>(), desire_plain);
    Ok(Plugin::new("conformance", &config.greeting)
        .crd(Crd::of::<TrialSpec>())
        .controller(Controller::new("trial", desire).reconcile(reconcile).owns::<ConfigMap>().finalize())
        .controller(plain.selector("conformance=plain").owns_with(held))
        .reads_with(Reads::of::<Secret>().namespace("other").name("token"))
        .changes(Changes::of::<Pod>().patch().delete().evict().subresource("status"))
        .probes(Endpoint::http("own/services").port(80).method("POST").path("/ask").secret("token"))
        .probes(Endpoint::tcp("own/pods"))
        .probes(Endpoint::exec("own/pods").command(&["cat", "-"]))
        .calls(Endpoint::https("api.example.com")))
}

fn desire_plain(_: &Value, pass: &Pass) -> Result<Vec<Child>> {
    Ok(vec![Child::of::<ConfigMap>(&pass.parent().name, json!({"data": {"a": "b"}}))])
}

fn read_token(pass: &Pass) -> Result<Option<Value>, HostError> {
    pass.get_as(&ObjectRef::new(Kind::of::<Secret>(), Some("other"), "token"))
}

fn read_map(pass: &Pass, name: &str) -> Result<Option<Value>, HostError> {
    pass.get_as(&pass.target::<ConfigMap>(name))
}

fn desire(trial: &Trial, pass: &Pass) -> Result<Vec<Child>> {
    let map = Child::of::<ConfigMap>;
    let tuned = ChildOptions::new().update(Update::Recreate).ignore(".data.seed").disposable(true);
    match &*trial.spec.case {
        "children" => Ok(vec![
            map("plain", json!({"data": {"text": "héllo \"wörld\" ☃ 😀\n"}})),
            map("tuned", json!({})).options(tuned.keep(true).adopt(true).force(false)),
            map("once", json!({})).options(ChildOptions::new().update(Update::CreateOnly)).wave(2),
        ]),
        "integers" => Ok(vec![map("big", json!({"payload": trial.spec.payload}))]),
        "fail-backoff" => Err(Failure::new("Flaky", "try again")),
        "fail-on-change" => Err(Failure::invalid("mend the spec")),
        "fail-host" => Ok(read_token(pass).map(|_| Vec::new())?),
        "panic-desire" => panic!("boom in desire"),
        _ => Ok(Vec::new()),
    }
}

fn reconcile(Trial { spec, .. }: &Trial, diff: &Diff, pass: &Pass) -> Result<Plan> {
    let status = |report| TrialStatus { report: Some(report) };
    let report = match &*spec.case {
        "diff" => report::diff(diff, pass),
        "observe" => observe(pass)?,
        "probe" => probe(pass),
        "integers" => json!({"big": spec.big, "payload": spec.payload, "found": read_map(pass, "present")?}),
        "chance" => chance()?,
        "actions" => return Ok(actions(pass)),
        "fail-after" => {
            let busy = Failure::new("Busy", "try later").retry(Retry::After(Duration::from_millis(2500)));
            return Err(busy.status(status(json!({"busy": true}))));
        }
        "panic-reconcile" => panic!("boom in reconcile"),
        _ => return Ok(Plan::new()),
    };
    Ok(Plan::new().status(status(report)))
}

fn millis(time: SystemTime) -> Result<u64> {
    Ok(time.duration_since(UNIX_EPOCH)?.as_millis().try_into()?)
}

fn observe(pass: &Pass) -> Result<Value> {
    pass.log(Level::Debug, "debug line");
    pass.log(Level::Info, "info line");
    pass.log(Level::Warn, "warn line");
    pass.log(Level::Error, "error line");
    let listed = pass.find::<ConfigMap>("app=a")?.into_iter().map(|map| map.metadata.name);
    Ok(json!({
        "greeting": pass.config::<Config>()?.greeting,
        "found": read_map(pass, "present")?,
        "absent": read_map(pass, "absent")?,
        "refused": read_token(pass).err().as_ref().map(report::error),
        "listed": listed.collect::<Vec<_>>(),
        "everywhere": report::names(pass.find_as(&Query::new(Kind::of::<Secret>()))?),
        "children": report::names(pass.children_as(&Kind::of::<ConfigMap>())?),
        "outcomes": pass.last_outcomes().iter().map(report::outcome).collect::<Value>(),
        "nowMs": millis(pass.now())?,
        "random": report::hex(&pass.random_bytes(8)),
    }))
}

fn probe(pass: &Pass) -> Value {
    let http = Request::http("POST", "http://web.ns.svc/ask").header("x-trial", "1").body([0, 0xff]);
    let tcp = Request::tcp("10.0.0.1", 6379).body("PING");
    let requests = [
        http.timeout(Duration::from_millis(1500))
            .expect(&[200, 404])
            .credentials(Credentials::bearer("token")),
        tcp.until(Until::Text("\r\n".into())).tls(Tls::new().ca("token")),
        Request::exec(&pass.target::<Pod>("p"), Some("main"), &["cat", "-"]).body([0, 0xff]),
        Request::extension("future", json!({"a": 1})),
    ];
    let ask = |request| pass.probe(request).as_ref().map_or_else(report::error, report::reply);
    json!({"replies": requests.map(ask)})
}

fn actions(pass: &Pass) -> Plan {
    let (map, pod) = (|name| pass.target::<ConfigMap>(name), pass.target::<Pod>("p"));
    let labels = json!({"metadata": {"labels": {"a": "b"}}});
    let mut plan = Plan::new();
    let first = plan.push(Step::apply(&map("a")).label("first"));
    let second = plan.push(Step::adopt(&map("b")).after(first));
    plan.step(Step::release(&map("c")).after(first).after(second))
        .step(Step::delete(&map("d")).if_unchanged().propagation(Propagation::Foreground))
        .step(Step::evict(&pod).grace_period_seconds(5))
        .step(Step::patch(&pod, PatchFormat::Apply, labels.clone()))
        .step(Step::patch_subresource(
            &pod,
            "status",
            PatchFormat::Merge,
            json!({"status": {"message": null}}),
        ))
        .step(Step::patch(&pod, PatchFormat::Strategic, labels))
        .step(Step::patch(
            &pod,
            PatchFormat::JsonPatch,
            json!([{"op": "remove", "path": "/metadata/labels/a"}]),
        ))
        .step(Step::call(Request::http("PUT", "https://api.example.com/v1").body("on")).label("call"))
        .step(Step::event("Tried", "normal"))
        .step(Step::warning("Tried", "warning"))
        .step(Step::extension("future", json!({"a": 1})))
        .condition(Condition::new("Tried", true, "Done", "all steps"))
        .again_in(Duration::from_secs(90))
        .finished(true)
}

fn chance() -> Result<Value> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| Failure::new("NoRandomness", error.to_string()))?;
    (bytes[6], bytes[8]) = (bytes[6] & 0x0f | 0x40, bytes[8] & 0x3f | 0x80);
    Ok(json!({
        "random": RandomState::new().hash_one(0).to_string(),
        "secure": report::hex(&bytes[16..]),
        "uuid": ([0..4, 4..6, 6..8, 8..10, 10..16].map(|part| report::hex(&bytes[part])).join("-")),
        "clockMs": millis(SystemTime::now())?,
    }))
}
