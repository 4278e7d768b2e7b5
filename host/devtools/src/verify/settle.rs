//! Waits for the operator and the cluster to come to rest.
//!
//! Rest is proved, and never assumed from a pause: Kubernetes has nothing left to do, the host's caches hold just
//! what the server lists, and one more pass over every parent writes nothing. So load cannot change a result.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use homeostat_cluster::Failing;
use homeostat_core::model::contract::{State as ChildState, reason};
use homeostat_core::model::kind::Kind;
use homeostat_core::model::redact::Redactor;

use super::data::DataChildren;
use super::env::{POLL_INTERVAL, TestEnv};
use super::host::{TestHost, describe};
use super::listing::Listing;
use super::problem::{Parent, Problem};
use super::snapshot::Snapshot;
use super::state::{EndState, Ignore, relative};

/// A parent that asks to run again this soon may still be at work.
pub const SHORT_TIMER: Duration = Duration::from_secs(5);
/// How long to wait for such timers while they change nothing and their parent is not ready.
const IDLE_TIMERS: Duration = Duration::from_secs(15);
/// How many timers of ready parents are waited for, one after another, while each brings a change.
const PAUSES: usize = 8;
/// How often a pass may write although nothing that it reads has changed.
const NEEDLESS_ROUNDS: usize = 20;

#[derive(Clone)]
pub enum SettleResult {
    Rest(Rest),
    /// It writes for ever. The text is the evidence.
    HotLoop(String),
    /// Nothing can be concluded, for this reason.
    Undecided(String),
    /// Nothing can be concluded, since `--timeout` has run out.
    TimedOut(String),
}

#[derive(Clone, Default)]
pub struct Rest {
    pub state: EndState,
    /// Empty where the project has no server.
    pub outside: Listing,
    pub parents: usize,
    pub data: DataChildren,
    /// The worst comes first.
    pub problems: Vec<Problem>,
    /// The soonest that any parent asked to run again.
    pub timer: Option<Duration>,
    /// The same among the parents that are not ready.
    working_timer: Option<Duration>,
    /// And among those that are, as in the pause between two steps of a rollout.
    pause_timer: Option<Duration>,
}

impl SettleResult {
    /// Some if it came to rest and no parent has a problem.
    pub fn converged(&self) -> Option<&Rest> {
        match self {
            Self::Rest(rest) if rest.problems.is_empty() => Some(rest),
            _ => None,
        }
    }
}

enum Proof {
    Holds(Snapshot),
    /// The last pass wrote.
    Wrote,
    Pending(String),
}

/// One scenario's host and namespace, while they come to rest.
pub struct Settler<'a> {
    pub env: &'a TestEnv,
    pub default_ns: &'a str,
    pub host: &'a mut TestHost,
    pub ignored: &'a [Ignore],
    pub redactor: &'a mut Redactor,
}

/// Whether the cluster is to blame for a failure, and not the plugin. A conflict counts too: the pass lost a race.
fn is_transient(failing: &Failing) -> bool {
    !failing.in_plugin && (reason::is_transient(&failing.reason) || failing.reason == reason::CONFLICT)
}

impl Settler<'_> {
    /// If the host is stopped, this starts it once everything else has settled.
    pub async fn settle(&mut self, timeout: Duration) -> Result<SettleResult> {
        let (started, mut changed) = (Instant::now(), Instant::now());
        let (mut stamp, mut unfinished, mut needless_rounds) = (None, None, 0);
        let (mut pauses, mut paused_at) = (0, None);
        loop {
            self.host.fire_fault().await?;
            if self.host.stays_down {
                return Ok(SettleResult::Undecided("the host is down".into()));
            }
            let cached = self.env.cached(self.env.scope(self.default_ns));
            if stamp.replace(cached.stamp()) != stamp {
                (changed, unfinished) = (Instant::now(), cached.unfinished());
                if let Some(sign) = self.host.hot_loop() {
                    return self.hot_loop(sign).await;
                }
            }
            let proof = match &unfinished {
                Some(work) => Proof::Pending(work.clone()),
                None if self.host.is_busy() || !self.host.has_seen(&cached) => {
                    Proof::Pending("the host is busy".into())
                }
                None => self.prove().await?,
            };
            let (obstacle, pause) = match proof {
                Proof::Pending(obstacle) => (obstacle, POLL_INTERVAL),
                Proof::Wrote if needless_rounds < NEEDLESS_ROUNDS => {
                    needless_rounds += 1;
                    continue;
                }
                Proof::Wrote => {
                    let last = self.host.writes().last().map(describe).unwrap_or_default();
                    return self.hot_loop(format!("every pass writes: {last}")).await;
                }
                Proof::Holds(snapshot) => {
                    if let Some(sign) = self.host.hot_loop() {
                        return self.hot_loop(sign).await;
                    }
                    let rest = self.rest(&snapshot);
                    let is_fresh_pause = pauses < PAUSES && paused_at != Some(snapshot.stamp());
                    match (rest.working_timer, rest.pause_timer) {
                        (Some(timer), _)
                            if timer <= SHORT_TIMER && changed.elapsed() < IDLE_TIMERS.min(timeout / 2) =>
                        {
                            // What a timer brings about is not needless.
                            needless_rounds = 0;
                            ("a parent's timer keeps running".into(), timer.max(10 * POLL_INTERVAL))
                        }
                        (_, Some(timer)) if timer <= SHORT_TIMER && is_fresh_pause => {
                            (pauses, paused_at, needless_rounds) = (pauses + 1, Some(snapshot.stamp()), 0);
                            ("a parent's timer is running".into(), timer + POLL_INTERVAL)
                        }
                        _ => return Ok(SettleResult::Rest(rest)),
                    }
                }
            };
            if changed.elapsed() > timeout || started.elapsed() > timeout * 5 {
                return Ok(SettleResult::TimedOut(format!(
                    "after {} s, {obstacle}",
                    started.elapsed().as_secs()
                )));
            }
            tokio::time::sleep(pause).await;
        }
    }

    async fn prove(&mut self) -> Result<Proof> {
        let (before, is_pending) = (self.host.writes().len(), |what: &str| Ok(Proof::Pending(what.into())));
        let snapshot = self.env.list(self.env.scope(self.default_ns)).await?;
        if let Some(work) = snapshot.unfinished() {
            return is_pending(&work);
        } else if !self.host.has_seen(&snapshot) || self.host.is_busy() || self.host.writes().len() != before
        {
            return is_pending("the host is busy");
        } else if !self.host.is_running() {
            self.host.start().await?;
            return is_pending("the host is starting");
        }
        let attempts = self.host.attempts().len();
        self.host.wake_all();
        let woken = Instant::now();
        // A write that is under way may yet be refused.
        let has_written = || self.host.writes().iter().skip(before).any(|write| write.status.is_some());
        while self.host.is_busy() && !has_written() && !self.host.is_down() {
            if woken.elapsed() > self.env.timeout {
                return is_pending("a pass does not end");
            }
            tokio::time::sleep(POLL_INTERVAL / 4).await;
        }
        let is_unanswered = self.is_unanswered();
        let lost_race = self.host.attempts().iter().skip(attempts).any(|write| write.status == Some(409));
        if self.host.fire_fault().await? || lost_race {
            return is_pending("a write keeps meeting a conflict");
        } else if self.host.writes().len() != before {
            return Ok(Proof::Wrote);
        }
        match self.host.failing().into_iter().find(|failing| is_transient(failing) && !is_unanswered) {
            Some(failing) => is_pending(&failing.message),
            None => Ok(Proof::Holds(snapshot)),
        }
    }

    fn is_unanswered(&self) -> bool {
        let passes = self.host.instruments.passes.lock().clone();
        passes.iter().any(|(id, pass)| pass.unsent.is_some() && self.host.version.parent(id).is_some())
    }

    /// A plugin whose probes all fail may well keep trying things.
    async fn hot_loop(&mut self, sign: String) -> Result<SettleResult> {
        let snapshot = self.env.list(self.env.scope(self.default_ns)).await?;
        if self.is_unanswered() {
            return Ok(SettleResult::Rest(self.rest(&snapshot)));
        }
        self.watch_for_secrets(&snapshot);
        Ok(SettleResult::HotLoop(self.redactor.apply(&sign)))
    }

    fn watch_for_secrets(&mut self, snapshot: &Snapshot) {
        snapshot.all().for_each(|(kind, object)| self.redactor.watch_for(kind, object));
    }

    fn rest(&mut self, snapshot: &Snapshot) -> Rest {
        self.watch_for_secrets(snapshot);
        let (version, failing) = (&self.host.version, self.host.failing());
        let (manifest, passes) = (&version.program().manifest, self.host.instruments.passes.lock().clone());
        let (mut rest, mut desired) = (Rest::default(), BTreeMap::new());
        for id in version.parents() {
            let Some((controller, object)) = manifest.controller(&id.controller).zip(version.parent(&id))
            else {
                continue;
            };
            let mut pass = passes.get(&id).cloned().unwrap_or_default();
            for (change, options) in &mut pass.children {
                if let Some(owns) =
                    controller.owns.iter().find(|owns| owns.kind() == Kind::of(&change.target))
                {
                    *options = options.clone().or(&owns.options);
                }
                if change.state != ChildState::Surplus {
                    desired.insert(change.target.clone(), options.clone());
                }
            }
            let parent = Parent {
                target: relative(
                    controller.parent.kind().object(id.namespace.as_deref(), &id.name),
                    self.default_ns,
                ),
                object: &object.value(),
                pass: &pass,
                failing: failing.iter().find(|failing| failing.parent == id),
                lacks_answers: self.host.instruments.confinement.is_none()
                    && !(manifest.probes.is_empty() && manifest.calls.is_empty()),
            };
            let soonest = if parent.is_done() { &mut rest.pause_timer } else { &mut rest.working_timer };
            *soonest = (*soonest).into_iter().chain(pass.timer.filter(|_| !parent.lacks_answers)).min();
            rest.parents += 1;
            rest.problems.extend(parent.problem());
            rest.timer = rest.timer.into_iter().chain(pass.timer).min();
        }
        rest.problems.sort_by_key(|problem| problem.kind);
        rest.data = DataChildren::of(snapshot, self.default_ns);
        Rest { state: EndState::of(snapshot, self.default_ns, &desired, self.ignored), ..rest }
    }
}
