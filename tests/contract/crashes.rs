//! The cluster is the only store: a host that is killed at any moment reaches the same end.

use std::collections::BTreeMap;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

const PARENTS: usize = 200;
const CHANGES: usize = 100;

/// `HOMEOSTAT_CRASH_SEEDS=20` gives the long run.
fn seeds() -> u64 {
    std::env::var("HOMEOSTAT_CRASH_SEEDS").map_or(2, |count| count.parse().unwrap())
}

/// Creates, changes and deletes parents as the seed says. With `kills`, the host dies at moments that it says too.
fn end_state(seed: u64, kills: bool) -> BTreeMap<String, Value> {
    let mut stage = Stage::with(&[CONFIG_MAP], |world, manifest| {
        let far = world.add_namespace("far").namespace;
        manifest["controllers"][0]["owns"][0]["namespaces"] = json!([far]);
        json!({"grant": {"namespaces": [world.namespace, far], "rules": [{"kind": "ConfigMap", "verbs": ["own"], "namespaces": [far]}]}})
    });
    let far = stage.within(&format!("{}-far", stage.namespace));
    let (rng, deaths) = (&mut ChaCha8Rng::seed_from_u64(seed), &mut ChaCha8Rng::seed_from_u64(!seed));
    let mut alive = [true; PARENTS];
    for step in 0..PARENTS + CHANGES {
        let parent = if step < PARENTS { step } else { rng.random_range(0..PARENTS) };
        let name = format!("p{parent}");
        let data = json!({"v": rng.random_range(0..3).to_string()});
        let child = match rng.random_range(0..4) {
            0 => config_map(&format!("{name}-a"), data),
            1 => config_map(&format!("{name}-b"), data),
            2 => with_options(config_map(&format!("{name}-a"), data), json!({"update": "recreate"})),
            _ => merged(config_map(&name, data), json!({"metadata": {"namespace": far.namespace}})),
        };
        let deletes = step >= PARENTS && rng.random_bool(0.4);
        if alive[parent] && deletes {
            stage.delete(SHOW, &name);
            alive[parent] = false;
        } else if alive[parent] {
            stage.play(&name, json!({"children": [child], "status": {"states": "${states}"}}));
        }
        if kills && deaths.random_bool(0.02) {
            // It dies just after the server has taken one of its next writes, or at once if none comes.
            let writes = Match::writes().when(|write| write.resource != "leases");
            let landed = stage.host.proxy.inject_times(1, writes, Fault::HoldReply);
            eventually("a write or a rest", || {
                landed.hits() > 0 || stage.host.metric("homeostat_queue_busy", &[]) == 0.0
            });
            stage.host.kill();
            landed.lift();
            stage.host.start();
        }
    }

    let count = alive.iter().filter(|alive| **alive).count();
    let ours = |api: &Api| api.select(CONFIG_MAP, "homeostat.dev/parent-uid");
    eventually("every parent to have its one child", || {
        let parents = stage.list(SHOW);
        let is_done = |parent: &&Value| {
            condition(parent, RECONCILED)["status"] == "True"
                && parent["status"]["observedGeneration"] == parent["metadata"]["generation"]
        };
        let found =
            (parents.len(), parents.iter().filter(is_done).count(), ours(&stage).len() + ours(&far).len());
        (found == (count, count, count))
            .then_some(())
            .ok_or(format!("seed {seed}: {found:?} parents, done and children, of {count}"))
    });
    stage.host.settle();

    let parents = stage.list(SHOW);
    let name = |object: &Value| object["metadata"]["name"].as_str().unwrap().to_owned();
    let names: BTreeMap<String, String> = parents.iter().map(|parent| (uid(parent), name(parent))).collect();
    let of_parent = |parent: &Value| {
        (
            format!("Show {}", name(parent)),
            json!([
                parent["metadata"]["finalizers"],
                parent["status"]["states"],
                condition(parent, RECONCILED)["status"]
            ]),
        )
    };
    let of_child = |child: Value| {
        let metadata = &child["metadata"];
        let parent = &names[metadata["labels"]["homeostat.dev/parent-uid"].as_str().unwrap()];
        (
            name(&child),
            json!([
                child["data"],
                parent,
                metadata["ownerReferences"][0]["name"],
                metadata["annotations"]["homeostat.dev/applied"]
            ]),
        )
    };
    parents.iter().map(of_parent).chain(ours(&stage).into_iter().chain(ours(&far)).map(of_child)).collect()
}

#[test]
fn a_host_killed_at_random_moments_ends_as_an_undisturbed_one_does() {
    for seed in 0..seeds() {
        let (calm, killed) = (end_state(seed, false), end_state(seed, true));
        let differing = calm.keys().chain(killed.keys()).find(|name| calm.get(*name) != killed.get(*name));
        assert_eq!(differing.map(|name| (name, calm.get(name), killed.get(name))), None, "seed {seed}");
    }
}
