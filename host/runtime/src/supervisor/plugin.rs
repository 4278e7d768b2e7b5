//! One plugin's loop on the replica that holds its lease. It feeds the machine events, and carries out its actions.

use std::sync::Arc;
use std::time::Duration;

use homeostat_cluster::webhooks::{Registered, Registrar, WebhookState};
use homeostat_cluster::{Handover, Version, crds};
use homeostat_core::model::contract::HostError;
use homeostat_core::model::sha256::Sha256;
use homeostat_core::model::text;
use homeostat_core::rollout::{Assessment, Judgement, Need};
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use super::announcer::Announcer;
use super::backoff::sleep_until_first;
use super::inbox::Inbox;
use super::job::JobSlot;
use super::machine::protocol::{Action, Event, Job, Lineup, Observation, Purpose, Summary};
use super::machine::{Machine, Subject};
use super::revision_store::RevisionStore;
use super::status_writer::StatusWriter;
use super::versions::{LoadedVersions, summary};
use super::webhook_binding::WebhookBinding;
use crate::context::HostContext;
use crate::context::status_registry::PluginStatus;
use crate::delivery::{Revision, RevisionError};
use crate::plugin_object::{Status, other_hosts};
use crate::rollout::Loaded;
use crate::rollout::probation::Investigation;
use crate::rollout::shadow::{self, ShadowError};
use crate::rollout::trial::{Trial, TrialResult, Vetted, Vetting};

/// A bad version fails on many parents at once, and one investigation should see them all.
const GATHER_FAILURES: Duration = Duration::from_millis(250);

pub struct PluginLoop {
    host: HostContext,
    name: String,
    inbox: watch::Receiver<Inbox>,
    machine: Machine,
    /// The offered version, once it is fetched.
    offered: Option<Arc<Revision>>,
    /// Its trial, between `Vetted` and `Resume`.
    vetted: Option<Box<Vetted>>,
    versions: LoadedVersions,
    store: RevisionStore,
    writer: StatusWriter,
    announcer: Announcer,
    webhooks: WebhookBinding,
    registrar: Registrar,
    /// The last one that was logged.
    crd_problem: Option<String>,
    jobs: Jobs,
}

#[derive(Default)]
struct Jobs {
    load: JobSlot<Load>,
    investigate: JobSlot<Result<Judgement, ShadowError>>,
    way_back: JobSlot<Result<Assessment, ShadowError>>,
    count: JobSlot<Result<Vec<usize>, HostError>>,
}

enum Load {
    Fetched(Result<Arc<Revision>, RevisionError>),
    Vetted(Box<Vetted>),
    Tried(Result<TrialResult, RevisionError>),
}

impl PluginLoop {
    pub fn new(host: HostContext, name: String, inbox: watch::Receiver<Inbox>, is_handover: bool) -> Self {
        let object = inbox.borrow().object.clone();
        let written = object.as_deref().and_then(|object| {
            Status::of(object).inspect_err(|error| tracing::warn!("{error}; it starts afresh")).ok()
        });
        let status = Status { host: Some((*host.replica).clone()), ..written.clone().unwrap_or_default() };
        let (namespace, omits_directory) = (host.cluster.namespace().into(), host.omits_directory);
        let only_namespaces = host.cluster.options().only_namespaces.clone();
        let subject = Subject { name: name.clone(), namespace, omits_directory, only_namespaces };
        Self {
            announcer: Announcer::new(host.sink.clone(), &status),
            machine: Machine::new(subject, status, is_handover),
            offered: None,
            vetted: None,
            versions: LoadedVersions::default(),
            store: RevisionStore::new(host.cluster.clone(), name.clone()),
            writer: StatusWriter::new(object.as_deref(), written),
            webhooks: WebhookBinding::default(),
            registrar: Registrar::default(),
            crd_problem: None,
            jobs: Jobs::default(),
            host,
            name,
            inbox,
        }
    }

    /// Returns when its term is to end, or when the plugin has been removed and its Plugin object deleted.
    pub async fn run(mut self) -> Option<Handover> {
        let stopping = self.host.stopping.clone();
        stopping.run_until_cancelled(self.run_until_forgotten()).await;
        let operator = self.versions.operator.clone();
        self.versions.stop().await;
        operator.map(|operator| operator.handover())
    }

    async fn run_until_forgotten(&mut self) {
        let mut event = self.read_inbox();
        loop {
            let (began, webhooks_changed) = (Instant::now(), self.host.webhooks.changed());
            let mut next = Some(event);
            while let Some(event) = next.take() {
                for action in self.step(event) {
                    let is_last = action == Action::Forget;
                    next = self.carry_out(action).await;
                    if is_last {
                        return;
                    }
                }
            }
            event = self.next_event(began, webhooks_changed).await;
        }
    }

    fn step(&mut self, event: Event) -> Vec<Action> {
        let seen = Observation {
            now: Instant::now(),
            wall_clock: jiff::Timestamp::now(),
            stats: self.versions.operator.as_ref().map(|operator| operator.stats()).unwrap_or_default(),
            failing: (self.machine.suspect().into_iter())
                .map(|it| (it, self.versions.failing(it).into_iter().map(|failing| failing.parent).collect()))
                .collect(),
            owned: self.versions.owned(&self.machine.status().owned),
            retained: self.versions.operator.as_ref().and_then(|operator| operator.retained()),
            cache_problems: self.versions.problems(),
        };
        let actions = self.machine.step(event, &seen);
        self.jobs.load.keep_if(self.machine.awaits(Job::Load));
        self.vetted.take_if(|_| !self.machine.awaits(Job::Load));
        self.jobs.investigate.keep_if(self.machine.awaits(Job::Investigate));
        self.jobs.way_back.keep_if(self.machine.awaits(Job::WayBack));
        self.jobs.count.keep_if(self.machine.awaits(Job::Count));
        actions
    }

    /// The deadlines up to `handled` have had their step.
    async fn next_event(&mut self, handled: Instant, webhooks_changed: impl Future<Output = ()>) -> Event {
        let others = [
            self.store.deadline(),
            self.writer.deadline(),
            self.webhooks.deadline(),
            self.registrar.deadline(),
        ];
        let deadline =
            sleep_until_first(self.machine.deadlines().chain(others.into_iter().flatten()), handled);
        let watched = self.versions.operator.clone().filter(|_| self.machine.suspect().is_some());
        let failures_changed = async move {
            watched?.failures_changed().await;
            sleep(GATHER_FAILURES).await;
            Some(())
        };
        tokio::select! {
            biased;
            Ok(()) = self.inbox.changed() => self.read_inbox(),
            load = self.jobs.load.done() => self.loaded(load),
            judgement = self.jobs.investigate.done() => Event::Investigated(judgement),
            assessment = self.jobs.way_back.done() => Event::WayBackTried(assessment),
            counts = self.jobs.count.done() => Event::Counted(counts),
            Some(()) = failures_changed => Event::Wake,
            () = webhooks_changed => Event::Wake,
            () = deadline => Event::Wake,
        }
    }

    fn read_inbox(&mut self) -> Event {
        let inbox = self.inbox.borrow_and_update().clone();
        self.writer.observe(inbox.object.as_deref());
        Event::Inbox(inbox)
    }

    /// Keeps what the machine knows only by its digest.
    fn loaded(&mut self, load: Load) -> Event {
        match load {
            Load::Fetched(fetched) => {
                fetched.iter().for_each(|revision| self.store.update_signature(revision));
                Event::Fetched(fetched.map(|revision| self.offered.insert(revision).digest))
            }
            Load::Vetted(vetted) => {
                let converts = vetted.loaded.program.manifest.converted_crds().next().is_some();
                self.store.add(vetted.loaded.clone());
                self.vetted = Some(vetted);
                Event::Vetted { converts }
            }
            Load::Tried(tried) => Event::Tried(tried.map(|TrialResult { loaded, version, assessment }| {
                if assessment.objection.is_none() {
                    self.versions.add_newcomer(&loaded, version);
                }
                let summary = summary(&loaded);
                self.store.add(loaded);
                (summary, assessment)
            })),
        }
    }

    async fn carry_out(&mut self, action: Action) -> Option<Event> {
        let (cluster, name, status) = (self.host.cluster.clone(), self.name.clone(), self.machine.status());
        match action {
            Action::Recall(digest, purpose) => {
                return Some(Event::Recalled(digest, purpose, self.recall(digest, purpose).await));
            }
            Action::InstallCrds => {
                self.install_crds().await;
                return Some(Event::CrdsInstalled);
            }
            Action::Store => {
                self.store.keep(&status.rollout.to_keep()).await;
                let webhooks = self.register_webhooks().await;
                let copies = (self.store.problem())
                    .map(|why| format!("Its copies in the cluster are not up to date: {why}"));
                let registration = (self.registrar.problem.as_ref())
                    .map(|why| format!("Its webhooks are not registered as they should be: {why}"));
                return Some(Event::Stored {
                    webhooks,
                    problems: copies.into_iter().chain(registration).collect(),
                });
            }
            Action::Fetch(offer) => {
                self.offered = None;
                let keys = self.host.trusted_keys.clone();
                self.jobs.load.start(async move {
                    Load::Fetched(offer.fetch(&name, &cluster, &keys).await.map(Arc::new))
                });
            }
            Action::Try(need) => self.start_trial(need),
            Action::Resume => {
                let vetted = self.vetted.take().expect("the machine resumes only what has been vetted");
                let rest = vetted.resume(self.wait_only_briefly());
                self.jobs.load.start(async move { Load::Tried(rest.await) });
            }
            Action::Investigate { suspect, predecessor, is_canary, policy } => {
                let failing = self.versions.failing(suspect);
                let went_live = self.versions.went_live(status).filter(|_| !is_canary);
                let [suspect, predecessor] = [suspect, predecessor].map(|it| self.for_shadow(it));
                let investigation =
                    Investigation { cluster, suspect, predecessor, went_live, failing, policy };
                self.jobs.investigate.start(investigation.run());
            }
            Action::TryWayBack { leaving, before, policy } => {
                let [leaving, before] = [leaving, before].map(|it| self.for_shadow(it));
                self.jobs.way_back.start(async move {
                    let Some(policy) = policy else {
                        other_hosts::check_as_host(&cluster, before.program()).await?;
                        return Ok(Assessment::default());
                    };
                    let findings = shadow::way_back(&cluster, &leaving, &before, policy.max_failures).await?;
                    Ok(findings.of_rollback(&policy))
                });
            }
            Action::Count(controllers) => self.jobs.count.start(async move {
                // A host that is confined to namespaces asks for nothing cluster-wide.
                let theirs = match cluster.options().only_namespaces {
                    Some(_) => Vec::new(),
                    None => other_hosts::controllers(&other_hosts::statuses(&cluster, &name).await?),
                };
                let mut counts = Vec::new();
                for controller in controllers {
                    counts.push(controller.bound(&cluster, &name, &theirs).await?.len());
                }
                Ok(counts)
            }),
            Action::Serve(lineup) => self.serve(lineup),
            Action::Repair => {
                let Inbox { object, copies, .. } = self.inbox.borrow().clone();
                self.writer.verify(object.as_deref());
                self.store.repair(&copies).await;
                if self.versions.may_lack_crds() {
                    self.install_crds().await;
                }
            }
            Action::Log { is_warning } => {
                // Indented, no line of a plugin's text can pass for one of the log's own.
                let (state, message) = (status.state, status.message.replace('\n', "\n    "));
                match is_warning {
                    true => tracing::warn!(plugin = %name, %state, "{message}"),
                    false => tracing::info!(plugin = %name, %state, "{message}"),
                }
            }
            Action::WriteStatus => {
                let status = self.announcer.mark(status);
                if let Some(object) = self.writer.write(&cluster, &name, &status).await {
                    self.announcer.written(&object, &status);
                }
            }
            Action::Publish { is_busy } => self.publish(is_busy).await,
            Action::Stop => {
                self.offered = None;
                self.store.close();
                self.versions.stop().await;
            }
            Action::Forget => self.forget().await,
        }
        None
    }

    /// Its passes report a kind that is not served, so a failure need not stop it.
    async fn install_crds(&mut self) {
        let mut problem = None;
        // A canary comes first, since its CRDs had replaced the live version's.
        for program in self.versions.canary_and_live(self.machine.status()) {
            let installed = crds::install_missing(&self.host.cluster, &program).await;
            problem = problem.or(installed.err().map(|error| error.to_string()));
        }
        if let Some(new) = problem.as_ref().filter(|_| problem != self.crd_problem) {
            tracing::warn!(plugin = %self.name, "{new}");
        }
        self.crd_problem = problem;
    }

    fn for_shadow(&self, digest: Sha256) -> Arc<Version> {
        let version = self.versions.for_shadow(&self.host.cluster, digest, &self.machine.status().owned);
        version.expect("the machine has had it loaded")
    }

    async fn recall(&mut self, digest: Sha256, purpose: Purpose) -> Result<Summary, RevisionError> {
        let loaded = async {
            let revision = self.store.read(digest, &self.host.trusted_keys).await?;
            let loaded = Loaded::new(&self.host.sandbox, &self.name, revision.into()).await?;
            // Another host may have taken its parents since it last served here.
            if purpose == Purpose::Restore {
                other_hosts::check_as_host(&self.host.cluster, &loaded.program).await?;
            }
            Ok(loaded)
        };
        let loaded = loaded.await.inspect_err(|error: &RevisionError| {
            if !error.is_transient() {
                let why = text::printable(&error.to_string());
                let fate = if matches!(error, RevisionError::UntrustedCopy { .. }) {
                    "cannot run"
                } else {
                    "is lost"
                };
                tracing::warn!(plugin = %self.name, "version {} {fate}: {why}", digest.short());
            }
        })?;
        self.versions.add(&loaded);
        Ok(summary(&loaded))
    }

    fn start_trial(&mut self, need: Need) {
        let HostContext { cluster, sandbox, webhooks, .. } = self.host.clone();
        let (Status { rollout, owned, .. }, name) = (self.machine.status(), self.name.clone());
        let live =
            rollout.live.as_ref().and_then(|it| self.versions.for_shadow(&cluster, it.label.digest, owned));
        let revision = self.offered.clone().expect("the machine tries only what has been fetched");
        let trial =
            Trial { cluster, sandbox, webhooks, name, revision, need, live, remembered: owned.clone() };
        let vetting = trial.vet(self.wait_only_briefly());
        self.jobs.load.start(async move {
            match vetting.await {
                Ok(Vetting::Passed(vetted)) => Load::Vetted(vetted),
                Ok(Vetting::Held(result)) => Load::Tried(Ok(result)),
                Err(error) => Load::Tried(Err(error)),
            }
        });
    }

    /// Has the host's readiness give this plugin only a little longer.
    fn wait_only_briefly(&self) -> impl Fn() + use<> {
        let (statuses, name) = (self.host.statuses.clone(), self.name.clone());
        move || statuses.update(&name, PluginStatus::wait_only_briefly)
    }

    /// Unlike passes, webhooks are served from the moment that the live version is loaded.
    async fn register_webhooks(&mut self) -> Registered {
        let (status, offer) = (self.machine.status(), self.machine.offer());
        let state = match self.versions.live(status) {
            _ if offer.is_none() => WebhookState::Removed,
            Some(program) => WebhookState::Live(program.clone()),
            None => WebhookState::Loading,
        };
        self.webhooks.serve(&self.host, &self.name, state, offer, status.rollout.spare_converters());
        let mut registered = status.webhooks.clone();
        self.registrar.keep(&self.host.webhooks, &self.host.cluster, &self.name, &mut registered).await;
        registered
    }

    fn serve(&mut self, lineup: Lineup) {
        if self.versions.serve(&self.host, lineup, &self.machine.status().owned) {
            self.host.statuses.update(&self.name, |shown| shown.reloads += 1);
        }
    }

    async fn publish(&mut self, is_busy: bool) {
        let (status, operator) = (self.machine.status(), self.versions.operator.clone());
        self.versions.retain(&status.rollout.to_keep());
        self.host.statuses.update(&self.name, |shown| {
            shown.is_loading &= is_busy && operator.is_none();
            (shown.is_busy, shown.state, shown.operator) = (is_busy, status.state, operator);
        });
        // Only the stored status says which copies a restart would need.
        if let Some(written) = self.writer.written() {
            self.store.prune(&written.rollout.to_keep()).await;
        }
    }

    async fn forget(&mut self) {
        self.register_webhooks().await;
        if let Some(why) = &self.registrar.problem {
            tracing::warn!(plugin = %self.name, "cannot unregister its webhooks: {why}");
        }
        if let Err(error) = self.store.delete_all().await {
            tracing::warn!(plugin = %self.name, "cannot delete the copies of its versions: {error}");
        }
    }
}
