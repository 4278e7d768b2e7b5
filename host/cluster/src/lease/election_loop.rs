//! Watches the Leases, and sends the requests that their machines ask for.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use homeostat_core::model::contract::{HostError, reason};
use homeostat_core::model::object::Object;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::assignment::{LeaseState, Readiness, Replica, assign};
use super::candidate::{CandidateState, Candidates, Role, Shared, Stage, Term};
use super::config::LeaderElectionConfig;
use super::identity::{Identity, name_in};
use super::liveness::{Liveness, Refusals};
use super::machine::{Intent, Lease};
use super::record;
use super::record::{Annotation, LeaseRecord, Operation};
use crate::cache::informer::Informer;
use crate::client::address::Address;
use crate::client::fence::{Deadline, Fence};
use crate::cluster::Cluster;
use crate::handover::Handover;

/// After this many failed writes in a row, the replica stands by, or gives up releasing the Lease.
const MAX_FAILURES: u32 = 3;
/// The pause between steps, for each Lease. Every step visits every Lease and every renewal triggers a step, so
/// without batching the cost would be quadratic.
const BATCH_PER_LEASE: Duration = Duration::from_micros(500);

pub struct ElectionLoop {
    cluster: Cluster,
    /// The handle of the rest of the host, which has other caches.
    host: Cluster,
    config: LeaderElectionConfig,
    shared: Arc<Shared>,
    informer: Informer,
    refused_lists: Refusals,
    /// By the name of the Lease.
    leases: BTreeMap<String, TrackedLease>,
    requests: FuturesUnordered<BoxFuture<'static, Reply>>,
    /// Last, so that every fence is shut before anyone can see that this replica has ended.
    identity: Identity,
}

struct TrackedLease {
    lease: Lease,
    term: Option<Term>,
    in_flight: bool,
    has_warned: bool,
    refusals: Refusals,
}

impl Drop for TrackedLease {
    fn drop(&mut self) {
        self.term.iter().for_each(|term| term.fence.shut());
    }
}

struct Reply {
    name: String,
    done: Operation,
    sent: Instant,
    deadline: Deadline,
    had_holder: bool,
    /// What an acquisition found in the Lease.
    found: Option<Handover>,
    outcome: Result<(), HostError>,
}

fn is_lost_race(error: &HostError) -> bool {
    error.is(reason::CONFLICT) || error.is(reason::NOT_FOUND)
}

impl ElectionLoop {
    pub fn new(
        cluster: Cluster,
        host: Cluster,
        identity: Identity,
        config: LeaderElectionConfig,
        shared: Arc<Shared>,
    ) -> Self {
        // Not by label, since a Lease that has lost its label still holds its name.
        let informer = cluster.informer(record::resource().kind, Some(cluster.namespace()), None);
        Self {
            cluster,
            host,
            config,
            shared,
            informer,
            refused_lists: Refusals::default(),
            leases: BTreeMap::new(),
            requests: FuturesUnordered::new(),
            identity,
        }
    }

    /// Returns when the replica has left.
    pub async fn run(mut self, liveness: Liveness) {
        let (shared, tick) = (self.shared.clone(), self.config.retry_period / 8);
        while self.step(&shared, Instant::now()) {
            let now = Instant::now();
            liveness.report(self.why_stuck(now), now);
            tokio::select! {
                Some(reply) = self.requests.next() => self.handle_reply(reply),
                () = self.informer.changed() => {}
                () = shared.changed.notified() => {}
                () = tokio::time::sleep(tick) => {}
            }
            self.batch_replies((BATCH_PER_LEASE * self.leases.len() as u32).min(tick)).await;
        }
    }

    fn why_stuck(&self, now: Instant) -> Option<String> {
        let patience = self.config.duration * 2;
        let unwritten = |(name, tracked): (&String, &TrackedLease)| {
            Some(format!("it cannot write the Lease {name}: {}", tracked.refusals.lasting(patience, now)?))
        };
        let unlisted = self.refused_lists.lasting(patience, now).map(ToString::to_string);
        unlisted.or_else(|| self.leases.iter().find_map(unwritten))
    }

    /// Renewals go out together, so their replies can share one step.
    async fn batch_replies(&mut self, time: Duration) {
        let mut enough = std::pin::pin!(tokio::time::sleep(time));
        loop {
            tokio::select! {
                Some(reply) = self.requests.next() => self.handle_reply(reply),
                () = &mut enough => return,
            }
        }
    }

    /// Returns whether there is more to do.
    fn step(&mut self, shared: &Shared, now: Instant) -> bool {
        let candidates = &mut *shared.candidates.lock();
        let listed = self.informer.objects();
        self.refused_lists.note(listed.as_ref().err(), now);
        let objects = match listed {
            _ if candidates.stage == Stage::Starting => return true,
            Ok(objects) => objects,
            // The watcher has logged the error. Meanwhile the fences close at their deadlines.
            Err(_) => {
                for (plugin, entry) in candidates.plugins.iter().filter(|_| self.informer.is_settled()) {
                    let term =
                        self.leases.get(&record::of_plugin(plugin)).and_then(|tracked| tracked.term.clone());
                    publish_role(entry, term.map_or(Role::Standby, Role::Leader));
                }
                return candidates.stage == Stage::Running || !candidates.plugins.is_empty();
            }
        };
        if candidates.stage == Stage::Running && self.has_lost_writes(&objects) {
            tracing::warn!(
                "this replica's Lease is missing or older than before, as after a restore of etcd; listing everything again"
            );
            self.host.invalidate_caches();
            self.cluster.invalidate_caches();
        }
        self.observe(&objects, candidates, now);
        for (name, intent, annotation) in self.intents(candidates, now) {
            self.reconcile(&name, intent, &annotation, candidates, now);
        }
        candidates.stage == Stage::Running
            || !candidates.plugins.is_empty()
            || self.leases.values().any(|tracked| {
                let is_ours =
                    tracked.lease.record().and_then(|it| it.holder.as_ref()) == Some(&self.identity.text);
                tracked.in_flight || (is_ours && tracked.lease.failures() < MAX_FAILURES)
            })
    }

    /// Nobody else writes this replica's own Lease, and it is renewed all the time. So a restore of etcd takes it back
    /// or away, which shows however far the server's resource versions have risen again since.
    fn has_lost_writes(&self, objects: &[Arc<Object>]) -> bool {
        let own = record::of_replica(&self.identity.text);
        let Some(last) = self.leases.get(&own).and_then(|tracked| tracked.lease.record()) else {
            return false;
        };
        objects.iter().find(|object| object.name() == own).is_none_or(|object| {
            object.resource_version() != last.version && LeaseRecord::of(object).precedes(last)
        })
    }

    fn observe(&mut self, objects: &[Arc<Object>], candidates: &Candidates, now: Instant) {
        let me = &self.identity.text;
        let mut known: BTreeMap<String, Option<&Object>> = BTreeMap::from([(record::of_replica(me), None)]);
        known.extend(candidates.plugins.keys().map(|plugin| (record::of_plugin(plugin), None)));
        let is_ours = |name: &str| record::is_of_replica(name) || record::plugin_in(name).is_some();
        known
            .extend(objects.iter().filter(|it| is_ours(it.name())).map(|it| (it.name().into(), Some(&**it))));

        self.leases.retain(|name, tracked| tracked.in_flight || known.contains_key(name));
        for (name, object) in known {
            let tracked = self.leases.entry(name).or_insert_with(|| TrackedLease {
                lease: Lease::new(me, self.config, now),
                term: None,
                in_flight: false,
                has_warned: false,
                refusals: Refusals::default(),
            });
            let unchanged = tracked
                .lease
                .record()
                .filter(|old| object.is_some_and(|it| it.resource_version() == old.version));
            tracked.lease.observe(unchanged.cloned().or_else(|| object.map(LeaseRecord::of)), now);
            if tracked.lease.holder(now).is_some_and(|holder| self.identity.has_ended(holder)) {
                tracked.lease.expire(now);
            }
        }
    }

    fn intents(&self, candidates: &mut Candidates, now: Instant) -> Vec<(String, Intent, Annotation)> {
        let (me, is_leaving) = (self.identity.text.as_str(), candidates.stage == Stage::Leaving);
        let readiness = candidates.plugins.iter().map(|(plugin, entry)| (plugin.clone(), entry.readiness));
        let unready: BTreeMap<String, Readiness> =
            readiness.filter(|(_, it)| *it != Readiness::Ready).collect();
        let peers =
            self.leases.iter().filter(|(name, _)| record::is_of_replica(name)).filter_map(|(_, tracked)| {
                let identity = tracked.lease.holder(now).filter(|holder| *holder != me)?;
                Some(Replica {
                    identity,
                    unready: &tracked.lease.record()?.annotation.unready,
                    is_healthy: tracked.lease.is_healthy(now),
                })
            });
        let mut replicas: Vec<Replica> = peers.collect();
        candidates.peers = replicas.len();
        replicas.push(Replica { identity: me, unready: &unready, is_healthy: true });
        let states = self.leases.iter().filter_map(|(name, TrackedLease { lease, .. })| {
            let plugin = record::plugin_in(name).filter(|plugin| candidates.plugins.contains_key(*plugin))?;
            Some(LeaseState { plugin, holder: lease.holder(now), last_holder: lease.last_holder() })
        });
        let assigned = assign(&replicas, &states.collect::<Vec<_>>());

        let own = record::of_replica(me);
        let intent = |name: &str, tracked: &TrackedLease| {
            let Some(plugin) = record::plugin_in(name) else {
                return if name == own && !is_leaving {
                    Intent::Hold(Duration::ZERO)
                } else {
                    Intent::Delete
                };
            };
            let (entry, is_assigned) = (candidates.plugins.get(plugin), assigned.get(plugin) == Some(&me));
            let may_hand_over =
                tracked.lease.held_for(now).is_some_and(|time| time >= self.config.renew_deadline);
            let is_offered =
                || replicas.iter().any(|replica| replica.readiness(plugin) != Readiness::NoSource);
            match (&tracked.term, entry) {
                (Some(term), _) if !term.fence.is_drained() => {
                    if entry.is_none() {
                        term.fence.shut();
                    } else if may_hand_over && !is_assigned {
                        term.step_down.cancel();
                    }
                    Intent::Keep
                }
                (Some(_), None) if !is_leaving => Intent::Delete,
                (Some(_), _) | (None, None) => Intent::Release,
                _ if is_leaving => Intent::Release,
                (None, Some(_)) if is_assigned => Intent::Hold(Duration::ZERO),
                (None, Some(entry)) if entry.readiness == Readiness::NoSource && is_offered() => {
                    Intent::Release
                }
                // The assigned replica may have died since it last renewed.
                (None, Some(_)) => Intent::Hold(self.config.retry_period / 2),
            }
        };
        let annotation = |name: &str| Annotation {
            usage: record::plugin_in(name).and_then(|plugin| candidates.plugins.get(plugin)?.usage.clone()),
            unready: if name == own { unready.clone() } else { BTreeMap::new() },
        };
        self.leases
            .iter()
            .map(|(name, tracked)| (name.clone(), intent(name, tracked), annotation(name)))
            .collect()
    }

    fn reconcile(
        &mut self,
        name: &str,
        intent: Intent,
        annotation: &Annotation,
        candidates: &Candidates,
        now: Instant,
    ) {
        let Some(tracked) = self.leases.get_mut(name) else { return };
        let plugin = record::plugin_in(name);
        if let Some(term) = tracked.term.take_if(|_| tracked.lease.held_for(now).is_none()) {
            match tracked.lease.holder(now) {
                _ if term.fence.is_shut() => {}
                Some(successor) => {
                    let successor = name_in(successor);
                    tracing::warn!(plugin, "this replica has lost the lease, which {successor} holds now")
                }
                // As by `homeostat uninstall`.
                None if tracked.lease.record().is_none() => {
                    tracing::info!(plugin, "the lease has been deleted")
                }
                None => tracing::warn!(plugin, "this replica has lost the lease, which nobody holds now"),
            }
            term.fence.shut();
        }
        let is_anothers = tracked.lease.holder(now).is_some_and(|holder| holder != self.identity.text);
        if is_anothers || matches!(intent, Intent::Release | Intent::Delete) {
            tracked.refusals = Refusals::default();
        }
        if let Some(next) = tracked.lease.next(intent, now).filter(|_| !tracked.in_flight) {
            tracked.in_flight = true;
            let (lease, duration) = (&tracked.lease, self.config.duration);
            let mut body =
                record::body(name, lease.record(), next, &self.identity.text, duration, annotation);
            let left = tracked.term.as_ref().and_then(|term| term.left.get());
            if let Some(handover) = left.filter(|_| next == Operation::Release) {
                record::add_handover(&mut body, handover);
            }
            let found = lease.record().and_then(LeaseRecord::handover);
            let had_holder = lease.record().is_some() || lease.last_holder().is_some();
            let deadline = Deadline::after(self.config.renew_deadline);
            let (cluster, name) = (self.cluster.clone(), name.to_owned());
            let request = async move {
                let outcome = send(&cluster, &name, next, &body).await;
                Reply { name, done: next, sent: now, deadline, had_holder, found, outcome }
            };
            self.requests.push(request.boxed());
        }
        if let Some(entry) = plugin.and_then(|plugin| candidates.plugins.get(plugin)) {
            let is_acquiring = tracked.lease.holder(now).is_none() && intent == Intent::Hold(Duration::ZERO);
            match &tracked.term {
                Some(term) => publish_role(entry, Role::Leader(term.clone())),
                None if is_acquiring && tracked.lease.failures() < MAX_FAILURES => {}
                None => publish_role(entry, Role::Standby),
            }
        }
    }

    fn handle_reply(&mut self, Reply { name, done, sent, deadline, had_holder, found, outcome }: Reply) {
        let Some(tracked) = self.leases.get_mut(&name) else { return };
        tracked.in_flight = false;
        tracked.refusals.note(outcome.as_ref().err(), Instant::now());
        if let Err(error) = outcome {
            tracked.lease.failed(is_lost_race(&error), Instant::now());
            if !is_lost_race(&error) && !std::mem::replace(&mut tracked.has_warned, true) {
                let advice = match error.is(reason::FORBIDDEN) {
                    true => {
                        "; the host needs get, list, watch, create, update and delete on leases in its namespace"
                    }
                    false => "",
                };
                tracing::warn!("cannot write the Lease {name}, and will keep trying: {error}{advice}");
            }
            return;
        }
        tracked.lease.succeeded(done, sent);
        tracked.has_warned = false;
        match (done, &tracked.term) {
            (Operation::Acquire, _) if record::plugin_in(&name).is_some() => {
                let (fence, took_over_at) = (Fence::until(deadline), had_holder.then(Instant::now));
                let (found, left) = (Arc::new(found.unwrap_or_default()), Arc::default());
                tracked.term =
                    Some(Term { fence, step_down: CancellationToken::new(), took_over_at, found, left });
            }
            (Operation::Renew, Some(term)) => term.fence.extend(deadline),
            _ => {}
        }
    }
}

fn publish_role(entry: &CandidateState, role: Role) {
    entry.role.send_if_modified(|old| {
        let is_same = match (&*old, &role) {
            (Role::Leader(old), Role::Leader(new)) => old.fence.is_shut() == new.fence.is_shut(),
            (old, new) => matches!((old, new), (Role::Standby, Role::Standby)),
        };
        *old = role;
        !is_same
    });
}

/// Whatever the server shows goes into the cache, so that renewals do not depend on the watch.
async fn send(cluster: &Cluster, name: &str, next: Operation, body: &Value) -> Result<(), HostError> {
    let (api, resource, namespace) = (cluster.api(), record::resource(), Some(cluster.namespace()));
    let (address, target) = (Address::new(&resource, namespace, name), resource.kind.object(namespace, name));
    let (version, uid) = (&body["metadata"]["resourceVersion"], &body["metadata"]["uid"]);
    let learn = |lease: Object| drop(cluster.learn(&resource.kind, lease));
    let outcome = match next {
        Operation::Delete => {
            let deleted = api.delete(&address, &json!({"preconditions": {"resourceVersion": version}})).await;
            deleted.map(|()| cluster.learn_gone(&target, uid.as_str().unwrap_or_default()))
        }
        _ if version.is_null() => api.create(&resource, namespace, body).await.map(learn),
        _ => api.replace(&address, body).await.map(learn),
    };
    if outcome.as_ref().is_err_and(is_lost_race) {
        cluster.refresh(api, &resource, &target).await?;
    }
    outcome
}
