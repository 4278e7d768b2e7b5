//! With the chart's defaults, plugins that want more memory than the Pod has do not get the host killed.

use crate::cluster::Cluster;
use crate::installation::Installation;
use crate::parts::{self, PYTHON_PLUGINS};
use crate::step;
use crate::support::*;

const HOARDERS: [&str; 3] = ["ann", "bob", "cyd"];
const GROUP: &str = "memory.test.example";

/// Emulation makes the processor some twenty times slower. No limit on memory is changed.
fn with_time(plugin: Plugin) -> Plugin {
    plugin.with(json!({"limits": {"timeMs": 120_000, "compileSeconds": 1800}}))
}

fn kind(plugin: &str) -> Kind {
    (format!("{plugin}.{GROUP}/v1").leak(), "Thing")
}

/// A plugin that does what each parent's spec says.
fn puppet(name: &str) -> Plugin {
    let manifest = puppet_manifest(name, &format!("{name}.{GROUP}"), "Thing", &[CONFIG_MAP]);
    with_time(
        Plugin { name: name.into(), ..parts::plugin("puppet") }
            .with(json!({"config": {"manifest": manifest}})),
    )
}

pub fn run(cluster: &Cluster) {
    let host = Installation::new(cluster, "memory");
    step("helm install", || host.release("install", json!({})));
    let pods = host.system.names(POD);
    assert_says(&host.system.kubectl(&["logs", &pods[0]]), &[r#""memory_mib":1024"#]);
    step("push the neighbour and three hoarders", || {
        ["neighbour"].iter().chain(&HOARDERS).for_each(|name| host.push(&puppet(name)));
    });

    // Each pass stays within its own limit, and together they want eleven times the Pod's.
    let hoard = json!({"spec": {"desire": [{"allocateMib": 240}, {"sleepMs": 3000}], "againInMs": 1000}});
    for (plugin, number) in HOARDERS.iter().flat_map(|plugin| (0..16).map(move |number| (plugin, number))) {
        host.apply(object(kind(plugin), &format!("hoard-{number}"), hoard.clone()));
    }
    step("three Python plugins compile, while the neighbour converges", || {
        for name in PYTHON_PLUGINS {
            // With the same code they would share one compilation.
            host.about(&with_time(parts::plugin(name).rebuilt(name)), &["push", "--no-wait"]);
        }
        let (mut edits, mut slowest) = (0, std::time::Duration::ZERO);
        eventually_within(4 * PATIENCE, "the Python plugins to be live", || {
            edits += 1;
            let (value, started) = (edits.to_string(), std::time::Instant::now());
            host.apply(object(
                kind("neighbour"),
                "one",
                json!({"spec": {"children": [config_map("one", &value)]}}),
            ));
            host.wait_for(CONFIG_MAP, "one", |child| child["data"]["value"] == value);
            slowest = slowest.max(started.elapsed());
            host.assert_no_replica_has_restarted();
            PYTHON_PLUGINS.iter().all(|name| host.system.get(PLUGIN, name)["status"]["state"] == "Live")
        });
        println!("          the slowest of the neighbour's {edits} edits took {slowest:.1?}");
    });
    for plugin in HOARDERS {
        let has_run = |parent: &Value| condition(parent, &reconciled(plugin, "main")).is_object();
        eventually("a pass of each hoarder", || host.list(kind(plugin)).iter().any(has_run));
    }
    assert_eq!(host.system.names(POD), pods);
    step("helm uninstall", || host.remove());
}
