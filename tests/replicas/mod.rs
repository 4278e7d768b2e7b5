//! Several hosts in one namespace.

mod handover;
mod inheritance;
mod liveness;
mod restored_etcd;
mod status;
mod three_hosts;

use crate::support::*;

/// Longer than any test waits, so that a test which ends has not waited for a lease to expire.
const NEVER_EXPIRES: &[&str] = &["--lease-duration=10m", "--lease-retry-period=1s"];

/// The plugin `ants` gives each Ant a ConfigMap with its note. All that it writes has a name that starts so.
fn plugin(world: &World, kind: &'static str) -> Plugin {
    let child = object(CONFIG_MAP, "${name}", json!({"data": {"note": "n${parent.spec.note}"}}));
    Plugin::puppet(world.manifest(&name_of(kind), kind, &[CONFIG_MAP]))
        .with(json!({"config": {"script": {"children": [child]}}}))
}

fn name_of(kind: &str) -> String {
    format!("{}s", kind.to_lowercase())
}

/// Hosts with different Pod names cannot see each other end, as on different machines.
fn replica(world: &World, pod: &str, flags: &[&str], plugins: impl IntoIterator<Item = Plugin>) -> Host {
    let mut host = world.stopped_host(plugins);
    host.args.extend(["--pod-name", pod].iter().chain(flags).map(|flag| flag.to_string()));
    host
}

fn system(world: &World) -> Api {
    world.within(&world.host_namespace)
}

/// The Pod that the plugin's Lease names. Empty where there is none.
fn holder(world: &World, plugin: &str) -> String {
    let lease = system(world).get(LEASE, &format!("homeostat.plugin.{plugin}"));
    lease["spec"]["holderIdentity"].as_str().unwrap_or_default().split('_').next().unwrap().to_owned()
}

/// Waits until the Plugin object says that this Pod serves it, and returns the status.
#[track_caller]
fn wait_until_run_by(world: &World, plugin: &str, pod: &str) -> Value {
    let is_run = |it: &Value| it["status"]["host"]["pod"] == pod && it["status"]["state"] == "Live";
    system(world).wait_for(PLUGIN, plugin, is_run)["status"].take()
}

#[track_caller]
fn converge(world: &World, kind: &'static str, name: &str) {
    world.apply(object(world.kind(kind), name, json!({"spec": {"note": "1"}})));
    world.wait_for_condition(world.kind(kind), name, &reconciled(&name_of(kind), "main"), "True");
}
