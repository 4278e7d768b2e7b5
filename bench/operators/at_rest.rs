//! What is measured once all parents are at rest: single changes, and homeostat's reloads.

use std::{
    sync::LazyLock,
    time::{Duration, Instant, SystemTime},
};

use futures::join;
use serde_json::json;

use super::{
    measure::Measure,
    requests::Requests,
    results::Run,
    running::Running,
    server::{Server, Write},
    watch::{DEPLOYMENTS, Watch},
    webapp::Parent,
};
use crate::{
    reload,
    support::{Plugin, block_on},
    timings::Timings,
};

/// The `webapp` plugin, and one whose Pods have a `workingDir`. To be forced before anything is timed.
pub static VERSIONS: LazyLock<[Plugin; 2]> = LazyLock::new(reload::versions);

const SAMPLES: usize = 48;
/// Between samples, so that none meets the echoes of the one before.
const PAUSE: Duration = Duration::from_millis(10);
pub const NEW_IMAGE: &str = "registry.example/shop/web:2.0.0";
pub const NEW_STATUS: &str = r#""observedGeneration":2"#;

/// Takes at least two parents.
pub fn single_changes(running: &mut Running, parents: &[Parent], run: &mut Run) {
    let samples = SAMPLES.min(parents.len() / 2);
    let (changed, drifted) = parents[parents.len() - 2 * samples..].split_at(samples);
    let [changes, repairs] = running.wait_for("single changes", latencies(running.server, changed, drifted));
    run.set(Measure::Change, changes.percentile(50));
    run.set(Measure::Repair, repairs.percentile(50));
    running.wait_until_quiet();
}

pub fn reloads(running: &mut Running, run: &mut Run) {
    reload_the_same_logic(running, run);
    load_new_logic(running, run);
}

/// From sending a change to seeing the Deployment as it should be: of a spec, and of the Deployment itself.
async fn latencies(server: &Server, changed: &[Parent], drifted: &[Parent]) -> [Timings; 2] {
    let mut deployments = Watch::open(server, DEPLOYMENTS).await;
    let mut statuses = Watch::of_parents(server, &changed[0].group).await;
    let (mut changes, mut repairs) = (Timings::default(), Timings::default());
    for (changed, drifted) in changed.iter().zip(drifted) {
        let began = Instant::now();
        let ((), written) = join!(change(server, changed), deployments.sees(&changed.name, NEW_IMAGE));
        changes.0.push(written - began);
        statuses.sees(&changed.name, NEW_STATUS).await;
        tokio::time::sleep(PAUSE).await;

        let replicas = drifted.replicas();
        let (drift, repaired) =
            (json!({"spec": {"replicas": replicas + 1}}), format!(r#""replicas":{replicas},"#));
        let ([_, path, _], began) = (drifted.paths(), Instant::now());
        let (_, written) =
            join!(server.write(Write::Merge, &path, &drift), deployments.sees(&drifted.name, &repaired));
        repairs.0.push(written - began);
        tokio::time::sleep(PAUSE).await;
    }
    [changes, repairs]
}

pub async fn change(server: &Server, parent: &Parent) {
    let [path, ..] = parent.paths();
    server.write(Write::Merge, &path, &json!({"spec": {"image": NEW_IMAGE}})).await;
}

fn reload_the_same_logic(running: &mut Running, run: &mut Run) {
    let (same, before) = (unseen(&VERSIONS[0]), Requests::so_far(running.server));
    let reloads = running.wait_until_idle(None);
    running.deliver(&same.name, &same.code);
    running.wait_until_idle(Some(reloads));
    running.wait_until_quiet();
    run.set(Measure::WritesOnReload, Requests::so_far(running.server).since(&before).writes());
}

/// Until the first child is written. That takes in compiling, and the shadow run over all parents.
fn load_new_logic(running: &mut Running, run: &mut Run) {
    let (new, mut deployments) = (unseen(&VERSIONS[1]), block_on(Watch::open(running.server, DEPLOYMENTS)));
    let began = Instant::now();
    running.deliver(&new.name, &new.code);
    running.wait_for("the new logic", deployments.next_with(r#""workingDir""#));
    run.set(Measure::NewLogic, began.elapsed().as_secs_f64());
}

/// In bytes that no cache of compiled code has.
fn unseen(plugin: &Plugin) -> Plugin {
    plugin.clone().rebuilt(&SystemTime::UNIX_EPOCH.elapsed().unwrap().as_nanos().to_string())
}
