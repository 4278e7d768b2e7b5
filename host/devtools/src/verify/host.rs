//! The host that a scenario runs: the real operator, behind a proxy that counts its writes and injects faults.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use anyhow::Result;
use homeostat_cluster::{EgressPolicy, Failing, Operator, Version};
use homeostat_core::model::contract::reason;
use homeostat_core::plugin::code::Plugin;
use homeostat_core::plugin::program::Program;
use homeostat_lab::Proxy;
use homeostat_lab::proxy::{Fault, Match, Request, Rule};

use super::confinement::Confinement;
use super::env::{POLL_INTERVAL, TestEnv};
use super::instrument::{InstrumentedPlugin, Instruments};
use super::scenario::{FaultKind, WriteFault};
use super::side_effects::{RESULT_PREFIX, SideEffects};
use super::snapshot::Snapshot;
use super::step_order::CRASH_ACTION;
use super::uids::without_uids;
use super::{env, scenario};

/// Far more than any child needs on its way to one state.
const WRITES_OF_A_CHILD: usize = 50;

pub struct TestHost {
    /// None while it is stopped.
    operator: Option<Operator>,
    pub version: Arc<Version>,
    pub instruments: Arc<Instruments>,
    armed: Option<ArmedFault>,
    /// The fault has been injected.
    pub has_faulted: bool,
    /// It has crashed, and must not start before the scenario has gone on.
    pub stays_down: bool,
    /// See [`TestEnv::has_results`].
    has_results: bool,
    timeout: Duration,
    proxy: Proxy,
}

struct ArmedFault {
    kind: FaultKind,
    trigger: Rule,
    rules: Vec<Rule>,
}

/// Events are no part of an end state.
fn counted() -> Match {
    Match::writes().when(|request| request.resource != "events")
}

pub fn describe(write: &Request) -> String {
    let verb = format!("{:?}", write.verb).to_lowercase();
    let name = match write.name.starts_with(RESULT_PREFIX) {
        true => format!("{RESULT_PREFIX}HASH"),
        false => without_uids(&write.name),
    };
    format!("{verb} {}/{name}/{}", write.resource, write.subresource).trim_end_matches('/').into()
}

/// The addresses of this cluster lead nowhere, so only the project's server can be reached.
async fn connect(proxy: &Proxy, program: Arc<Program>, instruments: &Instruments) -> Result<Arc<Version>> {
    let egress =
        if instruments.confinement.is_some() { EgressPolicy::ExternalOnly } else { EgressPolicy::Deny };
    Ok(Version::new(&env::connect(proxy.kubeconfig(), egress).await?, program, &[]))
}

impl TestHost {
    /// `code` is that of `plain`. `port` is that of the project's server.
    pub async fn new(
        env: &TestEnv,
        default_ns: &str,
        code: Arc<dyn Plugin>,
        plain: &Program,
        port: Option<u16>,
    ) -> Result<Self> {
        let confinement = port.map(|port| Confinement::new(&plain.manifest, port));
        let instruments = Arc::new(Instruments { confinement, ..Instruments::default() });
        let (proxy, watching) = (Proxy::start(env.host_access()).await?, instruments.clone());
        // A child may be a CRD, and the API server must not be told to connect to anywhere.
        let converts = |request: &Request| request.json()["spec"]["conversion"]["strategy"] == "Webhook";
        proxy.inject(Match::writes().resource("customresourcedefinitions").when(converts), Fault::Fail(422));
        proxy.inject(counted().when(move |write| watching.effects.lock().refuses(write)), Fault::Fail(403));

        let mut terms = plain.terms.clone();
        terms.grant.routes.clear();
        if let Some(default_ns) = env.scope(default_ns) {
            terms.grant.namespaces = vec![default_ns.into()];
        }
        let code = Arc::new(InstrumentedPlugin { code, instruments: instruments.clone() });
        let mut program = Program::load(None, code, terms).await?;
        if let Some(confinement) = &instruments.confinement {
            let manifest = &mut program.manifest;
            manifest.probes = confinement.narrow(&manifest.probes);
            manifest.calls = confinement.narrow(&manifest.calls);
            manifest.actions.push(CRASH_ACTION.into());
        }
        Ok(Self {
            operator: None,
            version: connect(&proxy, Arc::new(program), &instruments).await?,
            instruments,
            armed: None,
            has_faulted: false,
            stays_down: false,
            has_results: env.has_results,
            timeout: env.timeout,
            proxy,
        })
    }

    /// Starts a host with no memory. The old caches are reused only where they can hold no token, connection or
    /// result, since a new host would then list the same.
    pub async fn start(&mut self) -> Result<()> {
        if self.has_results {
            self.version = connect(&self.proxy, self.version.program().clone(), &self.instruments).await?;
        }
        self.instruments.passes.lock().clear();
        self.operator = Some(Operator::start(self.version.clone(), None));
        Ok(())
    }

    pub async fn stop(&mut self) {
        let Some(operator) = self.operator.take() else { return };
        if !self.has_results {
            return operator.stop().await;
        }
        // A host that is told to stop finishes its actions and stores their results, which a crash does not.
        drop(operator);
        let killed = Instant::now();
        while self.attempts().iter().any(|write| write.status.is_none()) && killed.elapsed() < self.timeout {
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    /// It has come to the point of its crash, and its passes stand still.
    pub fn is_down(&self) -> bool {
        self.instruments.effects.lock().is_down
    }

    pub fn is_running(&self) -> bool {
        self.operator.is_some()
    }

    pub fn is_busy(&self) -> bool {
        self.operator.as_ref().is_some_and(|operator| operator.stats().busy > 0)
    }

    /// Gives every parent a pass, whatever its timer or its backoff.
    pub fn wake_all(&self) {
        self.operator.iter().for_each(|operator| operator.serve(self.version.clone(), None));
    }

    pub fn has_seen(&self, snapshot: &Snapshot) -> bool {
        snapshot.0.iter().all(|(kind, objects)| self.version.has_seen(kind, objects))
    }

    pub fn failing(&self) -> Vec<Failing> {
        self.operator.as_ref().map(Operator::failing).unwrap_or_default()
    }

    pub fn set_clock_ahead(&self, by: Duration) {
        self.instruments.clock_ahead_ms.store(by.as_millis() as u64, Ordering::Relaxed);
    }

    /// Forgets the writes and the side effects so far, and arms the fault, if any.
    pub fn begin(&mut self, fault: Option<&scenario::Fault>) {
        self.armed.take().iter().flat_map(|armed| &armed.rules).for_each(Rule::lift);
        self.proxy.forget_requests();
        (self.has_faulted, self.stays_down) = (false, false);
        let crash = if let Some(scenario::Fault::Crash(crash)) = fault { Some(crash.clone()) } else { None };
        *self.instruments.effects.lock() = SideEffects::armed_with(crash);
        let Some(scenario::Fault::Write(WriteFault { kind, write, after })) = fault.cloned() else { return };
        let (chosen, lands) = (counted().when(move |it| describe(it) == write), Fault::Delay(Duration::ZERO));
        let is_fatal = kind != FaultKind::LostReply;
        let earlier = self.proxy.inject_times(after, chosen.clone(), lands);
        let trigger = self.proxy.inject_times(1, chosen, if is_fatal { lands } else { Fault::DropReply });
        // A host that is about to crash gets no further write through.
        let pulled = trigger.clone();
        let later =
            self.proxy.inject(counted().when(move |_| is_fatal && pulled.hits() > 0), Fault::Fail(403));
        self.armed = Some(ArmedFault { kind, rules: vec![earlier, trigger.clone(), later], trigger });
    }

    /// Carries out the crash once its point has come. Returns whether the fault has fired just now.
    pub async fn fire_fault(&mut self) -> Result<bool> {
        let restarts = if self.is_down() {
            self.stop().await;
            let mut effects = self.instruments.effects.lock();
            effects.is_down = false;
            self.stays_down = effects.armed.take().is_some_and(|crash| crash.deletes_parents);
            !self.stays_down
        } else if let Some(armed) = self.armed.take_if(|armed| armed.trigger.hits() > 0) {
            if armed.kind != FaultKind::LostReply {
                self.stop().await;
            }
            armed.rules.iter().for_each(Rule::lift);
            armed.kind == FaultKind::Crash
        } else {
            return Ok(false);
        };
        self.has_faulted = true;
        if restarts {
            self.start().await?;
        }
        Ok(true)
    }

    /// Since [`Self::begin`], whatever became of them.
    pub fn attempts(&self) -> Vec<Request> {
        self.proxy.requests(&counted())
    }

    /// Those that have, or may have, changed something.
    pub fn writes(&self) -> Vec<Request> {
        self.proxy.requests(&counted().when(|request| request.status.is_none_or(|status| status < 300)))
    }

    /// Evidence of a hot loop, if there is any.
    pub fn hot_loop(&self) -> Option<String> {
        let slowed = self.failing().into_iter().find(|failing| failing.reason == reason::SLOWED);
        slowed.map(|failing| failing.message).or_else(|| {
            let mut counts: HashMap<(&str, &str, &str), usize> = HashMap::new();
            let writes = self.writes();
            let endless = writes.iter().filter(|write| write.subresource.is_empty()).find(|write| {
                let count = counts.entry((&write.resource, &write.namespace, &write.name)).or_default();
                *count += 1;
                *count > WRITES_OF_A_CHILD
            });
            endless.map(|write| format!("the host has had to {} {WRITES_OF_A_CHILD} times", describe(write)))
        })
    }
}
