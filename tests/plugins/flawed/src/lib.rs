//! An operator with the one bug that its config chooses, or with none.
//!
//! A Greeter has a ConfigMap with its text, copies of that, and a password. It lists itself in the ConfigMap
//! `directory`, which it does not own.

mod orders;

use std::time::{Duration, SystemTime};

use homeostat_sdk::prelude::*;
use homeostat_sdk::{Change, Changes, ChildOptions, Endpoint, GeneratedSecret, PatchFormat, Request, Update};
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use k8s_openapi::api::rbac::v1::ClusterRole;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Bug {
    PanicsWhenLoud,
    Timestamp,
    NewPassword,
    LeavesEdits,
    GreetsAsAtFirst,
    NeverPrunes,
    NeverLoud,
    StaysListed,
    NeverLetsGo,
    TrustsItsStatus,
    TrustsAnError,
    CountsGenerations,
    NeedsItsDirectory,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Config {
    bug: Option<Bug>,
    /// Adds children that rightly depend on history or on chance.
    odd_children: bool,
    /// Adds a cluster-scoped child.
    cluster_role: bool,
    /// Waits a second, and stays Ready, before it carries out a change.
    pauses: bool,
    /// A loopback port that it probes, and calls when that fails.
    port: Option<u16>,
    /// Makes it another operator, for the world outside the cluster.
    shop: Option<orders::Shop>,
}

#[derive(Deserialize, schemars::JsonSchema)]
struct GreeterSpec {
    greeting: String,
    #[serde(default)]
    #[schemars(range(max = 3))]
    copies: u8,
    #[serde(default)]
    loud: bool,
}

#[derive(Default, Serialize, Deserialize, schemars::JsonSchema)]
struct GreeterStatus {
    listed: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    due: Option<u64>,
}

impl Spec for GreeterSpec {
    const API_VERSION: &str = "flawed.test.example/v1";
    const KIND: &str = "Greeter";
    type Status = GreeterStatus;
}

type Greeter = Custom<GreeterSpec>;

homeostat_sdk::export!(plugin);

fn plugin(config: Config) -> Result<Plugin> {
    if let Some(shop) = config.shop {
        return Ok(orders::plugin(shop));
    }
    let mut controller = Controller::new("greeter", move |greeter, pass| desire(greeter, pass, config))
        .reconcile(move |greeter, diff, pass| reconcile(greeter, diff, pass, config))
        .owns::<ConfigMap>()
        .owns::<Secret>()
        .finalize();
    if config.cluster_role {
        controller = controller.owns::<ClusterRole>();
    }
    let plugin = Plugin::new("flawed", env!("CARGO_PKG_VERSION"))
        .crd(Crd::of::<GreeterSpec>())
        .controller(controller)
        .changes(Changes::of::<ConfigMap>().name("directory").patch());
    let service = |method| Endpoint::http("127.0.0.1").method(method);
    Ok(if config.port.is_some() { plugin.probes(service("GET")).calls(service("PUT")) } else { plugin })
}

fn read(pass: &Pass, name: &str) -> Result<Value> {
    Ok(pass.get_as(&pass.target::<ConfigMap>(name))?.unwrap_or_default())
}

fn parent(pass: &Pass) -> Result<Value> {
    Ok(pass.get_as(pass.parent())?.unwrap_or_default())
}

fn desire(greeter: &Greeter, pass: &Pass, config: Config) -> Result<Vec<Child>> {
    let (name, spec, has) = (&greeter.metadata.name, &greeter.spec, |bug| config.bug == Some(bug));
    assert!(!(has(Bug::PanicsWhenLoud) && spec.loud), "too loud");
    if has(Bug::NeedsItsDirectory) && read(pass, "directory")?.is_null() {
        return Ok(Vec::new());
    }
    let mark = if spec.loud && !has(Bug::NeverLoud) { "!" } else { "." };
    let mut data = json!({"greeting": spec.greeting, "mark": mark, "copies": spec.copies.to_string()});

    let (live, parent) = (read(pass, name)?["data"].take(), parent(pass)?);
    let is_next_generation = parent["metadata"]["generation"].as_i64()
        == parent["status"]["observedGeneration"].as_i64().map(|seen| seen + 1);
    if has(Bug::Timestamp) {
        let seconds = pass.now().duration_since(SystemTime::UNIX_EPOCH)?.as_secs();
        data["minute"] = (seconds / 60).to_string().into();
    } else if has(Bug::GreetsAsAtFirst) && !live.is_null() {
        data["greeting"] = live["greeting"].clone();
    } else if has(Bug::CountsGenerations) && !live.is_null() && !is_next_generation {
        data = live;
    }
    let map = |name: &str, data: &Value| Child::of::<ConfigMap>(name, json!({"data": data}));
    let mut children = vec![map(name, &data)];
    children.extend((0..spec.copies).map(|copy| map(&format!("{name}-{copy}"), &json!({"of": name}))));

    let login = format!("{name}-login");
    let mut secret = GeneratedSecret::load(pass, &login)?;
    let password = secret.value("password", || pass.random_text(24));
    children.push(match has(Bug::NewPassword) {
        true => Child::of::<Secret>(&login, json!({"stringData": {"password": pass.random_text(24)}})),
        false => secret.into_child(),
    });

    if config.odd_children {
        let hash =
            password.iter().fold(0_u32, |hash, byte| hash.wrapping_mul(31).wrapping_add((*byte).into()));
        let with = |suffix: &str, options| map(&format!("{name}-{suffix}"), &data).options(options);
        children.extend([
            with("first", ChildOptions::new().update(Update::CreateOnly)),
            with("held", ChildOptions::new().update(Update::Hold)),
            with("partly", ChildOptions::new().ignore(".data.greeting")),
            with(&format!("kept-{}", spec.copies), ChildOptions::new().keep(true)),
            with(&format!("random-{hash:x}"), ChildOptions::new()),
        ]);
    }
    let labels = json!({"metadata": {"labels": {"copies": spec.copies.to_string()}}});
    children
        .extend(config.cluster_role.then(|| Child::of::<ClusterRole>(&format!("greeter-{name}"), labels)));
    Ok(children)
}

fn reconcile(greeter: &Greeter, diff: &Diff, pass: &Pass, config: Config) -> Result<Plan> {
    let (name, has) = (&greeter.metadata.name, |bug| config.bug == Some(bug));
    let (directory, target) = (read(pass, "directory")?, pass.target::<ConfigMap>("directory"));
    let entry = directory["data"][name].as_str().unwrap_or_default();
    if pass.phase() != Phase::Active {
        let unlist = Step::patch(&target, PatchFormat::Merge, json!({"data": {name: null}}));
        let plan = Plan::new().finished(!has(Bug::NeverLetsGo));
        return Ok(if entry.is_empty() || has(Bug::StaysListed) { plan } else { plan.step(unlist) });
    }

    let (listed, ready) = (!directory.is_null(), Condition::new("Ready", true, "Ready", ""));
    if config.pauses && diff.iter().any(|change| change.outdated) {
        let now = pass.now().duration_since(SystemTime::UNIX_EPOCH)?.as_millis() as u64;
        let due = parent(pass)?["status"]["due"].as_u64().unwrap_or(now + 1000);
        if now < due {
            let plan = Plan::new().status(GreeterStatus { listed, due: Some(due) }).condition(ready);
            return Ok(plan.again_in(Duration::from_millis(due - now)));
        }
    }

    let is_overlooked = |change: &&Change| match change.state {
        State::Drifted(_) => has(Bug::LeavesEdits) && !change.outdated,
        State::Surplus => has(Bug::NeverPrunes),
        _ => false,
    };
    let steps = diff.iter().filter(|change| !is_overlooked(change)).filter_map(Change::step);
    let mut plan = steps.fold(Plan::new(), Plan::step);

    // Each time that it is listed, its entry grows.
    let has_failed = pass.last_outcomes().iter().any(|outcome| outcome.error.is_some());
    let must_list = match config.bug {
        Some(Bug::TrustsItsStatus) => parent(pass)?["status"]["listed"] != true,
        Some(Bug::TrustsAnError) => entry.is_empty() || has_failed,
        _ => entry.is_empty(),
    };
    if must_list && !directory.is_null() {
        let add = json!([{"op": "add", "path": format!("/data/{name}"), "value": format!("{entry}x")}]);
        plan.push(Step::patch(&target, PatchFormat::JsonPatch, add).label("list"));
    }
    if let Some(url) = config.port.map(|port| format!("http://127.0.0.1:{port}/"))
        && pass.probe(Request::http("GET", &url)).is_err()
    {
        plan.push(Step::call(Request::http("PUT", url)));
    }
    Ok(plan.status(GreeterStatus { listed, due: None }).condition(ready))
}
