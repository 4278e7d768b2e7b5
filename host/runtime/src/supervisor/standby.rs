//! A plugin that another replica runs. Its code is compiled ahead into the cache on disk, its caches are kept
//! filled, and only its webhooks are served.

use std::collections::BTreeMap;
use std::sync::Arc;

use homeostat_cluster::WarmCaches;
use homeostat_cluster::lease::{Candidate, Readiness};
use homeostat_cluster::webhooks::WebhookState;
use homeostat_core::model::sha256::Sha256;
use homeostat_core::model::text;
use homeostat_core::plugin::program::Program;
use tokio::sync::watch;
use tokio::time::Instant;

use super::backoff::{Backoff, sleep_until_first};
use super::inbox::Inbox;
use super::job::JobSlot;
use super::webhook_binding::WebhookBinding;
use crate::context::HostContext;
use crate::delivery::RevisionError;
use crate::plugin_object::{State, Status};
use crate::rollout::Loaded;

pub struct Standby {
    host: HostContext,
    name: String,
    inbox: watch::Receiver<Inbox>,
    /// The versions that have been compiled. Only those with webhooks stay in memory.
    prepared: BTreeMap<Sha256, Option<Arc<Program>>>,
    caches: BTreeMap<Sha256, WarmCaches>,
    webhooks: WebhookBinding,
    /// The version that is being prepared, or that could not be.
    next: Option<Sha256>,
    job: JobSlot<Result<Loaded, RevisionError>>,
    backoff: Backoff,
}

fn status(inbox: &Inbox) -> Status {
    inbox.object.as_deref().and_then(|object| Status::of(object).ok()).unwrap_or_default()
}

/// The live version, and then a canary.
fn serving(inbox: &Inbox) -> Vec<Sha256> {
    let status = status(inbox);
    let canary = status.rollout.canary.map(|canary| canary.label.digest);
    status.digest.into_iter().flat_map(|live| [Some(live), canary]).flatten().collect()
}

/// For a replica that has compiled nothing yet.
pub fn first_readiness(inbox: &Inbox) -> Readiness {
    readiness(inbox, serving(inbox).is_empty())
}

fn readiness(inbox: &Inbox, is_prepared: bool) -> Readiness {
    match is_prepared {
        _ if inbox.offers.is_empty() => Readiness::NoSource,
        true => Readiness::Ready,
        false => Readiness::Cold,
    }
}

impl Standby {
    pub fn new(host: HostContext, name: String, inbox: watch::Receiver<Inbox>) -> Self {
        Self {
            host,
            name,
            inbox,
            prepared: BTreeMap::new(),
            caches: BTreeMap::new(),
            webhooks: WebhookBinding::default(),
            next: None,
            job: JobSlot::default(),
            backoff: Backoff::default(),
        }
    }

    /// Returns when no source offers the plugin and it has no Plugin object.
    pub async fn run(&mut self, candidate: &Candidate) {
        loop {
            let (began, webhooks_changed) = (Instant::now(), self.host.webhooks.changed());
            let inbox = self.inbox.borrow_and_update().clone();
            self.serve_webhooks(&inbox);
            if inbox.is_empty() {
                return;
            }
            let wanted = serving(&inbox);
            self.prepare(&wanted);
            // The old version's caches stay until the new one shares them, so that nothing is listed again.
            let is_removed = status(&inbox).state == State::Removed;
            self.caches.retain(|digest, _| !is_removed && (self.next.is_some() || wanted.contains(digest)));
            candidate.set_readiness(readiness(&inbox, self.next.is_none()));
            let holder = status(&inbox).host;
            self.host.statuses.update(&self.name, |shown| {
                shown.holder = holder;
                shown.is_busy = self.job.is_running() && !self.backoff.has_failed();
                shown.is_loading &= shown.is_busy;
            });
            let deadlines = [self.backoff.deadline(), self.webhooks.deadline()];
            tokio::select! {
                Ok(()) = self.inbox.changed() => {}
                outcome = self.job.done() => self.record(outcome),
                () = webhooks_changed => {}
                () = sleep_until_first(deadlines.into_iter().flatten(), began) => {}
            }
        }
    }

    pub fn into_caches(self) -> Vec<WarmCaches> {
        self.caches.into_values().collect()
    }

    fn serve_webhooks(&mut self, inbox: &Inbox) {
        let status = status(inbox);
        let state = match status.digest.and_then(|live| self.prepared.get(&live)) {
            _ if inbox.is_empty() || status.state == State::Removed => WebhookState::Removed,
            Some(Some(program)) => WebhookState::Live(program.clone()),
            Some(None) => WebhookState::WithoutWebhooks,
            None => WebhookState::Loading,
        };
        let chosen = inbox.offers.iter().find(|offer| Some(&offer.source) == status.source.as_ref());
        let offer = chosen.or(inbox.offers.first());
        self.webhooks.serve(&self.host, &self.name, state, offer, status.rollout.spare_converters());
    }

    fn prepare(&mut self, wanted: &[Sha256]) {
        self.prepared.retain(|digest, _| wanted.contains(digest));
        let next = wanted.iter().copied().find(|digest| !self.prepared.contains_key(digest));
        if std::mem::replace(&mut self.next, next) != next {
            (self.job, self.backoff) = (JobSlot::default(), Backoff::default());
        }
        let is_due = !self.job.is_running() && self.backoff.is_over(Instant::now());
        if let Some(digest) = next.filter(|_| is_due) {
            let (HostContext { cluster, sandbox, trusted_keys, .. }, name) =
                (self.host.clone(), self.name.clone());
            self.job.start(async move {
                Loaded::from_copy(&cluster, &sandbox, &name, digest, &trusted_keys).await
            });
        }
    }

    fn record(&mut self, outcome: Result<Loaded, RevisionError>) {
        match outcome {
            Ok(Loaded { revision, program }) => {
                let remembered = status(&self.inbox.borrow()).owned;
                self.caches
                    .insert(revision.digest, WarmCaches::new(&self.host.cluster, &program, &remembered));
                self.prepared.insert(revision.digest, program.manifest.needs_webhooks().then_some(program));
            }
            Err(error) => {
                if !self.backoff.has_failed() {
                    let why = text::printable(&error.to_string());
                    tracing::warn!(plugin = %self.name, "cannot prepare to take it over, and will keep trying: {why}");
                }
                self.backoff.fail(&error, Instant::now());
            }
        }
    }
}
