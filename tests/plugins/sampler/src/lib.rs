//! A plugin for tests, which takes every part of the Rust SDK across the real contract.

use std::collections::BTreeMap;
use std::time::{Duration, UNIX_EPOCH};

use homeostat_sdk::prelude::*;
use homeostat_sdk::{
    Changes, ChildOptions, Credentials, Endpoint, GeneratedSecret, Kind, Level, Owns, PatchFormat,
    Propagation, Reads, Request, Retry, Tls, Until, Update,
};
use k8s_openapi::api::core::v1::{ConfigMap, Pod, Secret, ServiceAccount};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use schemars::JsonSchema;
use serde::Deserialize;

homeostat_sdk::export!(plugin);

#[derive(Deserialize)]
struct Config {
    greeting: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "show", rename_all = "camelCase")]
enum SampleSpec {
    Reads,
    Panic,
    Failure,
    Number {
        /// The schema is looser than the type, so that the server lets a bad value through.
        #[schemars(with = "Vec<i64>")]
        bytes: Vec<u8>,
    },
    Rolling {
        image: String,
        #[serde(default)]
        annotations: BTreeMap<String, String>,
    },
    States,
    Actions,
    Requests {
        port: u16,
    },
}

impl Spec for SampleSpec {
    const API_VERSION: &str = "sampler.test.example/v1";
    const KIND: &str = "Sample";
    type Status = BTreeMap<String, Value>;
}

type Sample = Custom<SampleSpec>;

fn plugin(config: Config) -> Result<Plugin> {
    let samples = Controller::new("sample", move |sample, pass| desire(sample, pass, &config.greeting))
        .reconcile(reconcile)
        .owns::<ConfigMap>()
        .owns::<Secret>()
        .owns_with(Owns::of::<Pod>().options(ChildOptions::new().update(Update::Recreate)));
    let accounts = Controller::new("account", badge)
        .reconcile(|_, diff, pass| {
            Ok(diff.converge().step(Step::event("Seen", format!("{:?}", pass.phase()))))
        })
        .selector("badge=yes")
        .owns::<ConfigMap>()
        .finalize();
    let to_test = |endpoint: fn(&str) -> Endpoint| endpoint("127.0.0.1").secret("login");
    Ok(Plugin::new("sampler", "1.0.0")
        .crd(Crd::of::<SampleSpec>())
        .controller(samples)
        .controller(accounts)
        .reads_with(Reads::of::<ServiceAccount>().name("default"))
        .changes(Changes::of::<ConfigMap>().patch().delete())
        .changes(Changes::of::<Pod>().patch().evict().subresource("status"))
        .probes(to_test(Endpoint::http).method("GET").path("/*"))
        .probes(to_test(Endpoint::https))
        .probes(to_test(Endpoint::tcp))
        .probes(Endpoint::exec("own/pods").command(&["echo", "..."]))
        .calls(to_test(Endpoint::http).method("PUT")))
}

fn badge(account: &ServiceAccount, _: &Pass) -> Result<Vec<Child>> {
    Ok(vec![Child::new(ConfigMap {
        metadata: ObjectMeta { name: Some("badge".into()), ..Default::default() },
        data: account.metadata.name.clone().map(|name| [("for".to_owned(), name)].into()),
        ..Default::default()
    })])
}

fn desire(sample: &Sample, pass: &Pass, greeting: &str) -> Result<Vec<Child>> {
    let map = |name: &str| Child::of::<ConfigMap>(name, json!({"data": {"value": "desired"}}));
    Ok(match &sample.spec {
        SampleSpec::Reads => {
            let mut secret = GeneratedSecret::load(pass, "generated")?;
            let password = secret.value("password", || pass.random_text(24));
            let data = json!({
                "greeting": greeting,
                "source": pass.get::<ConfigMap>("source")?.and_then(|map| map.data?.remove("value")),
                "found": pass.find::<ConfigMap>("found=yes")?.len().to_string(),
                "secrets": pass.children_as::<Value>(&Kind::of::<Secret>())?.len().to_string(),
                "length": password.len().to_string(),
            });
            let now = pass.now().duration_since(UNIX_EPOCH)?.as_secs().to_string();
            let born = Child::of::<ConfigMap>("born", json!({"data": {"at": now}}));
            pass.log(Level::Warn, format_args!("{} has read", pass.parent()));
            let report = Child::of::<ConfigMap>("report", json!({"data": data}));
            vec![secret.into_child(), report, born.options(ChildOptions::new().ignore(".data.at"))]
        }
        SampleSpec::Panic => panic!("as asked, on line {}", line!()),
        SampleSpec::Failure => {
            let failure = Failure::new("Asked", "as asked").status(json!({"failed": true}));
            return Err(failure.retry(Retry::After(Duration::from_millis(100))));
        }
        SampleSpec::Number { bytes } => vec![map(&format!("bytes-{}", bytes.len()))],
        SampleSpec::Rolling { image, annotations } => {
            let spec = json!({"containers": [{"name": "main", "image": image}]});
            let pod = json!({"metadata": {"annotations": annotations}, "spec": spec});
            ["a", "b", "c"].map(|name| Child::of::<Pod>(name, pod.clone())).into()
        }
        SampleSpec::States => {
            let held = ChildOptions::new().update(Update::Hold).keep(true).force(true).adopt(false);
            vec![map("held").options(held), map("taken")]
        }
        SampleSpec::Actions => vec![map("taken")],
        SampleSpec::Requests { .. } => Vec::new(),
    })
}

fn reconcile(sample: &Sample, diff: &Diff, pass: &Pass) -> Result<Plan> {
    match sample.spec {
        SampleSpec::Rolling { .. } => {
            Ok(diff.roll(|change| change.target.is::<Pod>()).condition(diff.ready()))
        }
        SampleSpec::States => {
            let state =
                |change: &homeostat_sdk::Change| (change.target.name.clone(), format!("{:?}", change.state));
            Ok(diff.converge().status(diff.iter().map(state).collect::<Value>()))
        }
        SampleSpec::Actions => Ok(once(sample, pass, || actions(pass))),
        SampleSpec::Requests { port } => Ok(once(sample, pass, || requests(port, pass))),
        _ => Ok(diff.converge().condition(diff.ready())),
    }
}

/// Follows the plan for one pass, and from then on reports its outcomes.
fn once(sample: &Sample, pass: &Pass, plan: impl Fn() -> Plan) -> Plan {
    let outcomes = pass.last_outcomes();
    if !outcomes.is_empty() {
        let each = outcomes.into_iter().map(|outcome| {
            let reply = outcome.reply.map(|reply| format!("{} {}", reply.code, reply.text()));
            (outcome.label, outcome.error.map(|error| error.message).or(reply).unwrap_or("done".into()))
        });
        Plan::new()
            .status(json!({"outcomes": each.collect::<Value>(), "probes": sample.status.get("probes")}))
    } else if sample.status.contains_key("outcomes") {
        Plan::new()
    } else {
        plan().again_in(Duration::from_millis(50))
    }
}

fn actions(pass: &Pass) -> Plan {
    let map = |name| pass.target::<ConfigMap>(name);
    let set = |key: &str| Child::of::<ConfigMap>("patched", json!({"data": {key: "1"}})).body().clone();
    let mut plan = Plan::new();
    let patches = [
        (PatchFormat::Apply, set("apply")),
        (PatchFormat::Merge, set("merge")),
        (PatchFormat::Strategic, set("strategic")),
        (PatchFormat::JsonPatch, json!([{"op": "add", "path": "/data/json", "value": "1"}])),
    ];
    let patched = patches.map(|(format, body)| plan.push(Step::patch(&map("patched"), format, body)));
    let message = json!({"status": {"message": "patched"}});
    plan.step(patched.into_iter().fold(Step::warning("Patched", "four ways"), Step::after).label("patches"))
        .step(Step::adopt(&map("taken")).label("adopt"))
        .step(Step::release(&map("held")).label("release"))
        .step(
            Step::delete(&map("doomed")).if_unchanged().propagation(Propagation::Foreground).label("delete"),
        )
        .step(Step::evict(&pass.target::<Pod>("evicted")).grace_period_seconds(0).label("evict"))
        .step(
            Step::patch_subresource(&pass.target::<Pod>("noted"), "status", PatchFormat::Merge, message)
                .label("status"),
        )
}

fn requests(port: u16, pass: &Pass) -> Plan {
    let url = format!("http://127.0.0.1:{port}/a");
    let get = || Request::http("GET", &url).timeout(Duration::from_secs(30));
    let line = |text: &str| Request::tcp("127.0.0.1", port).body(format!("{text}\r\n\r\n"));
    let tls = Tls::new().ca("login").identity("login").server_name("example.test");
    let probes = [
        ("bearer", get().header("x-note", "hello").credentials(Credentials::bearer("login"))),
        ("basic", get().credentials(Credentials::basic("login"))),
        ("header", get().credentials(Credentials::header("login", "x-key").key("password"))),
        (
            "text",
            line("AUTH ?").credentials(Credentials::replacing("login", "?")).until(Until::Text("OK".into())),
        ),
        ("bytes", line("a").until(Until::Bytes(4))),
        ("idle", line("a").until(Until::Idle(Duration::from_millis(50)))),
        ("tls", Request::http("GET", url.replace("http", "https")).tls(tls)),
        ("exec", Request::exec(&pass.target::<Pod>("absent"), Some("main"), &["echo", "a"]).body("input")),
        ("extension", Request::extension("unheard-of", json!({}))),
    ];
    let answers = probes.into_iter().map(|(name, request)| match pass.probe(request) {
        Ok(reply) => {
            (name, format!("{} {} {}", reply.code, reply.header("X-Server").unwrap_or("-"), reply.text()))
        }
        Err(error) => (name, error.message),
    });
    let call = Request::http("PUT", &url).json(json!({"a": 1})).expect(&[200]);
    Plan::new().status(json!({"probes": answers.collect::<Value>()})).step(Step::call(call).label("call"))
}
