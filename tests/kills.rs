//! One-time keys from the outside world are neither lost nor doubled, whatever becomes of the host: with boto3
//! against moto, and with three HTTP clients against a service that wants an OAuth2 login.
//!
//! `.ci/full` runs this, as does `cargo test --test kills`. It is apart from the slow tests, which keep every core busy:
//! each of its restarts and passes needs much of one.

pub mod support;

use std::sync::atomic::{AtomicUsize, Ordering};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::key_service::{API_KEY, KeyService};
use crate::support::outside::OutsideServer;
use crate::support::*;

const BUCKET: Kind = ("storage.example.com/v1", "Bucket");
const KILLS: usize = 200;
/// Of each kind. One more takes the place of the oldest.
const ALIVE: usize = 3;

/// The host's write after `skipped` others, but for Leases and its own status.
fn nth_write(skipped: usize) -> Match {
    let seen = AtomicUsize::new(0);
    let counts = |write: &Request| ["secrets", "buckets", "apikeys"].contains(&write.resource.as_str());
    Match::writes().when(counts).when(move |_| seen.fetch_add(1, Ordering::SeqCst) == skipped)
}

#[test]
fn keys_are_neither_lost_nor_doubled_through_kills_stops_refused_writes_and_reloads() {
    let world = World::shared();
    let (aws, service) = (OutsideServer::start("tests/plugins/bucket", &world), KeyService::start(&world));
    let plugins = [aws.plugin("bucket"), service.plugin()];
    let mut host = world.host(plugins.clone());
    let (rng, mut kills, mut starts) = (&mut ChaCha8Rng::seed_from_u64(20), 0, 1);
    let are_ready = |kind| {
        world.list(kind).iter().all(|it| {
            condition(it, "Ready")["status"] == "True" && it["metadata"]["deletionTimestamp"].is_null()
        })
    };
    let check = |round: usize| {
        eventually("every parent to be ready or gone", || are_ready(BUCKET) && are_ready(API_KEY));
        let key = |name: String| (secret_value(&world.get(SECRET, &format!("{name}-key")), "key"), name);
        let held = Vec::from_iter(world.names(API_KEY).into_iter().map(key).map(|(key, name)| (name, key)));
        assert_eq!(service.state().all(), held, "in round {round}");
        let of_bucket = |name: String| {
            let (id, name) = (
                secret_value(&world.get(SECRET, &name), "AWS_ACCESS_KEY_ID"),
                format!("{}.{name}", world.namespace),
            );
            [format!("bucket {name}"), format!("key {name} {id}"), format!("user {name}")]
        };
        let mut expected = Vec::from_iter(world.names(BUCKET).into_iter().flat_map(of_bucket));
        expected.sort();
        assert_eq!(aws.list(&["--ids"]), expected, "in round {round}");
    };

    for round in 0.. {
        let name = |round: usize| format!("p{round:04}");
        // Three rounds in each twenty have another mishap than a kill.
        let (mishap, write) = (round % 20, nth_write(rng.random_range(0..14)));
        let rule = match mishap {
            0 => host.proxy.inject_times(
                rng.random_range(2..7),
                Match::writes().resource("secrets"),
                Fault::Fail(403),
            ),
            1 | 2 => host.proxy.inject(write, Fault::Delay(std::time::Duration::from_millis(300))),
            _ => host
                .proxy
                .inject(write, if rng.random_bool(0.5) { Fault::NeverAnswer } else { Fault::HoldReply }),
        };
        let client = ["requests", "httpx", "urllib"][round % 3];
        for (kind, spec) in [(BUCKET, json!({})), (API_KEY, json!({"client": client}))] {
            world.apply(object(kind, &name(round), json!({"spec": spec})));
            round.checked_sub(ALIVE).into_iter().for_each(|old| world.delete(kind, &name(old)));
        }
        eventually("the mishap's moment", || rule.hits() > 0);
        match mishap {
            0 => {}
            1 => host.restart(),
            2 => plugins
                .iter()
                .for_each(|it| host.install(&it.clone().with(json!({"config": {"round": round}})))),
            _ => {
                host.kill();
                rule.lift();
                host.start();
                kills += 1;
            }
        }
        starts += usize::from(!matches!(mishap, 0 | 2));
        // In between, a kill may also come while the host is making up for the last one.
        if round % ALIVE == ALIVE - 1 || kills == KILLS {
            check(round);
        }
        if kills == KILLS {
            break;
        }
    }
    let logins = service.state().tokens.len();
    assert!(logins <= starts, "{logins} logins by {starts} processes");

    for kind in [BUCKET, API_KEY] {
        world.names(kind).iter().for_each(|name| world.delete(kind, name));
    }
    check(usize::MAX);
    until("the results to go", || world.within(&world.host_namespace).names(SECRET), Vec::is_empty);
}
