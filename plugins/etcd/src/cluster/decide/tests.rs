use std::collections::BTreeSet;

use homeostat_sdk::Storage;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use super::model::{Machine, Model};
use super::situation::TIME_TO_START;
use super::*;
use crate::backup_api::Snapshot;
use crate::clock;
use crate::cluster::goal::Source;
use crate::cluster::moves::Call;
use crate::cluster::setup::Setup;
use crate::version::Version;

const VERSIONS: [Version; 5] =
    [Version::v3(4, 16), Version::v3(4, 17), Version::v3(5, 33), Version::v3(6, 11), Version::v3(7, 0)];

fn goal(size: usize) -> Goal {
    let (name, version, setup) = ("e".into(), VERSIONS[0], setup(true));
    Goal { name, nonce: "n".into(), size, version, setup, replace_after: 20, restore: None, recovery: None }
}

fn setup(persistent: bool) -> Setup {
    let storage = Storage { size: Quantity("1Gi".into()), storage_class_name: None };
    Setup { storage: persistent.then_some(storage), ..Setup::default() }
}

fn source() -> Source {
    let snapshot = Snapshot {
        name: "s".into(),
        number: 0,
        taken_at: clock::at(0),
        version: VERSIONS[0],
        cluster_uid: "n".into(),
    };
    Source { snapshots: vec![snapshot], lack: String::new() }
}

fn in_short(next: &Move) -> String {
    match next {
        Move::Found(None) => "found".into(),
        Move::Found(Some(_)) => "restore".into(),
        Move::Dismiss { number, why } => format!("dismiss {number}: {why}"),
        Move::Ask { call: Call::AddLearner(_), .. } => "add".into(),
        Move::Ask { call: Call::Promote(id), .. } => format!("promote {id}"),
        Move::Ask { call: Call::HandOver(id), .. } => format!("hand over {id}"),
        Move::Ask { call: Call::Remove(id), .. } => format!("remove {id}"),
        Move::Wait { reason, .. } => (*reason).into(),
        Move::Open | Move::Reserve | Move::Rest => format!("{next:?}").to_lowercase(),
    }
}

/// Runs with nothing going wrong, until the cluster rests or the time is up. Returns the moves and how it ended.
fn run(model: &mut Model, seconds: u32) -> (Vec<String>, Decision) {
    let mut moves = Vec::new();
    for second in 1.. {
        (0..model.mail.len()).for_each(|at| model.deliver(at));
        model.mail.clear();
        model.tick();
        let before = model.roster.clone();
        let decision = model.pass(|| true);
        if decision.next == Move::Rest && decision.roster == before || second == seconds {
            return (moves, decision);
        }
        if !matches!(decision.next, Move::Wait { .. } | Move::Rest | Move::Reserve) {
            moves.push(in_short(&decision.next));
        }
    }
    unreachable!()
}

fn at_rest(goal: Goal) -> Model {
    let mut model = Model::new(goal);
    assert_eq!(run(&mut model, 500).1.next, Move::Rest);
    model
}

#[test]
fn a_cluster_grows_through_learners_and_shrinks_around_its_leader() {
    let mut model = Model::new(goal(3));
    assert_eq!(run(&mut model, 500).0, ["found", "open", "add", "promote 1", "add", "promote 2"]);
    model.goal.size = 1;
    assert_eq!(
        run(&mut model, 500).0,
        ["dismiss 1: the cluster shrinks", "remove 1", "dismiss 2: the cluster shrinks", "remove 2"]
    );
}

#[test]
fn even_a_single_member_is_upgraded_without_a_stop() {
    let mut model = at_rest(goal(1));
    model.goal.version = VERSIONS[2];
    assert_eq!(
        run(&mut model, 500).0,
        ["add", "promote 1", "dismiss 0: it is outdated", "hand over 1", "remove 0"]
    );
}

#[test]
fn a_refused_version_does_not_keep_a_lost_member_from_being_replaced() {
    let mut model = at_rest(Goal { setup: setup(false), ..goal(3) });
    model.goal.version = VERSIONS[3];
    model.harm(0, Machine::lose_pod);
    let (moves, end) = run(&mut model, 500);
    assert_eq!(moves, ["dismiss 0: its data is gone", "remove 0", "add", "promote 3"]);
    assert!(end.refusal.unwrap().contains("go to 3.5 first"));
    assert!(end.roster.members.iter().all(|member| member.version == VERSIONS[0]));
}

#[test]
fn a_version_that_never_starts_costs_no_voter_and_can_be_taken_back() {
    let mut model = at_rest(goal(3));
    model.goal.version = VERSIONS[1];
    run(&mut model, 2);
    model.harm(3, |machine| machine.broken = true);
    assert_eq!(run(&mut model, 100).0, ["add"]);
    model.goal.version = VERSIONS[0];
    assert_eq!(run(&mut model, 100).0, ["dismiss 3: the spec has changed", "remove 3"]);
}

#[test]
fn a_member_that_is_down_holds_up_changes_until_it_counts_as_dead() {
    let mut model = at_rest(goal(3));
    model.harm(1, |machine| machine.broken = true);
    model.goal.size = 2;
    let (moves, end) = run(&mut model, 20);
    assert_eq!((moves.len(), &*in_short(&end.next)), (0, "MemberDown"));
    assert_eq!(run(&mut model, 100).0, ["dismiss 1: it has been down for too long", "remove 1"]);
}

#[test]
fn a_host_that_is_cut_off_neither_replaces_nor_recovers() {
    let mut model = at_rest(Goal { recovery: Some((source(), 10)), ..goal(3) });
    for (number, reason) in [(2, "MemberDown"), (0, "NoLeader"), (1, "NoQuorum")] {
        model.harm(number, |machine| machine.hidden = true);
        let (moves, end) = run(&mut model, 200);
        assert_eq!((moves.len(), &*in_short(&end.next)), (0, reason));
    }
}

#[test]
fn a_lost_quorum_is_recovered_from_only_where_the_spec_allows() {
    let mut model = at_rest(goal(1));
    model.harm(0, |machine| machine.data = None);
    let (moves, end) = run(&mut model, 2000);
    assert_eq!((moves.len(), &*in_short(&end.next)), (0, "NoQuorum"));
    model.goal.recovery = Some((source(), 10));
    assert_eq!(run(&mut model, 500).0[..4], ["restore", "open", "add", "promote 2"]);
}

fn upset(model: &mut Model, rng: &mut ChaCha8Rng) {
    let numbers: Vec<u32> = model.machines.keys().copied().collect();
    let number = numbers.choose(rng).copied().unwrap_or_default();
    match rng.random_range(0..23) {
        0..3 => model.goal.size = rng.random_range(1..=5),
        3..5 => model.goal.version = *VERSIONS.choose(rng).unwrap(),
        5 => model.goal.setup = setup(rng.random()),
        6..8 => model.harm(number, |machine| machine.broken = true),
        8 => model.harm(number, |machine| machine.hidden = true),
        9 => model.harm(number, Machine::lose_pod),
        10 => model.harm(number, |machine| machine.data = None),
        11 => model.harm(number, |machine| (machine.claim, machine.pod, machine.data) = (false, None, None)),
        // The host is away for a while.
        12 => model.now += rng.random_range(1..2 * TIME_TO_START),
        13 => model.set_status_back(0),
        14..16 => model.set_status_back(rng.random_range(0..model.statuses.len())),
        _ => mend(model),
    }
}

fn mend(model: &mut Model) {
    model.machines.values_mut().for_each(|machine| (machine.broken, machine.hidden) = (false, false));
}

/// Faults and edits come at random. Writes are lost, and calls arrive late, twice or never. Then all is calm.
fn weather_a_storm(seed: u64, made: &mut BTreeSet<String>) {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let mut model = Model::new(Goal {
        setup: setup(rng.random()),
        restore: rng.random_bool(0.2).then(source),
        recovery: rng.random_bool(0.7).then(|| (source(), 10)),
        ..goal(rng.random_range(1..=5))
    });
    let (unrest, promptness) = (rng.random_range(0.02..0.3), rng.random_range(0.05..0.9));
    for _ in 0..300 {
        if rng.random_bool(unrest) {
            upset(&mut model, rng);
        }
        model.tick();
        let next = model.pass(|| rng.random_bool(0.85)).next;
        made.insert(in_short(&next).replace(|c: char| c.is_ascii_digit(), ""));
        for at in (0..model.mail.len()).rev() {
            if rng.random_bool(promptness) {
                model.deliver(at);
            }
            if rng.random_bool(promptness / 2.0) {
                model.mail.remove(at);
            }
        }
    }

    mend(&mut model);
    let (_, end) = run(&mut model, 400);
    let Some((voters, learners)) = model.membership() else {
        assert_eq!((model.goal.recovery.is_none(), &*in_short(&end.next)), (true, "NoQuorum"));
        return;
    };
    assert_eq!((&end.next, voters.len(), learners), (&Move::Rest, model.goal.size, 0));
    assert!(end.refusal.is_some() || end.roster.members.iter().all(|member| model.goal.fits(member)));
    assert!(model.machines.keys().eq(&voters), "something is left over");
}

/// `HOMEOSTAT_ETCD_MODEL_SEEDS=20000` gives the long run.
#[test]
fn no_storm_makes_a_move_cost_the_quorum_or_data_and_each_ends_at_the_goal() {
    let seeds = std::env::var("HOMEOSTAT_ETCD_MODEL_SEEDS").map_or(300, |count| count.parse().unwrap());
    let mut made = BTreeSet::new();
    for seed in 0..seeds {
        let storm = std::panic::AssertUnwindSafe(|| weather_a_storm(seed, &mut made));
        assert!(std::panic::catch_unwind(storm).is_ok(), "seed {seed}");
    }
    for expected in ["restore", "hand over", "remove", "data is gone", "too long", "in time", "NoLeader"] {
        assert!(made.iter().any(|one| one.contains(expected)), "no storm led to {expected:?}: {made:?}");
    }
}
