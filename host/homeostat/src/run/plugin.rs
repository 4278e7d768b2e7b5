//! One plugin's loop on the replica that holds its lease: it feeds what happens to the rollout, and makes what serves follow it.

use std::sync::Arc;
use std::time::Duration;

use homeostat_cluster::webhooks::{self, Registrar};
use homeostat_cluster::{Version, crds};
use homeostat_core::object::Object;
use homeostat_core::settings::Policy;
use homeostat_core::sha256::Sha256;
use homeostat_core::text;
use tokio::sync::watch;
use tokio::time::Instant;

use super::Host;
use super::census::Census;
use super::hooks::Hooks;
use super::intake::Intake;
use super::ledger::Ledger;
use super::report::Facts;
use super::serving::{Lineup, Serving};
use super::watchdog::Watchdog;
use crate::delivery::Setback;
use crate::plugin_object::{Action, Answer, Request, State, Status, finalizers};
use crate::rollout::Loaded;
use crate::rollout::machine::{Need, Standing};
use crate::rollout::probation::{self, Inquiry};
use crate::rollout::trial::{Trial, Verdict};
use crate::sources::Offer;
use crate::sources::choice::Choice;

const TICK: Duration = Duration::from_millis(500);
/// A busy plugin's counts would otherwise be written on every tick.
const COUNT_INTERVAL: Duration = Duration::from_secs(2);
/// After a restart the last good version waits this long for the verdict on the offered one, which may fix it.
const HEAD_START: Duration = Duration::from_secs(10);

/// All that the world says about one name.
#[derive(Clone)]
pub struct Inbox {
    pub offers: Vec<Offer>,
    pub record: Option<Arc<Object>>,
}

impl Inbox {
    pub fn is_empty(&self) -> bool {
        self.offers.is_empty() && self.record.is_none()
    }

    /// Returns whether `new` differs.
    pub fn replace(&mut self, new: Self) -> bool {
        let version = |inbox: &Self| inbox.record.as_ref().map(|record| record.version());
        let old = std::mem::replace(self, new);
        version(&old) != version(self) || old.offers != self.offers
    }
}

pub struct Plugin {
    host: Host,
    name: String,
    inbox: watch::Receiver<Inbox>,
    status: Status,
    choice: Choice,
    /// From the latest settings that could be read, as is `wants_pause`.
    policy: Policy,
    wants_pause: bool,
    /// When the versions that served last were loaded from their copies.
    restored: Option<Instant>,
    /// It served on another replica until now, so there is no head start to give.
    is_handed_over: bool,
    intake: Intake,
    serving: Serving,
    hooks: Hooks,
    registrar: Registrar,
    watchdog: Watchdog,
    census: Census,
    ledger: Ledger,
    /// Since when passes have run without a break.
    watched_since: i64,
    counted: Option<Instant>,
    logged: String,
}

fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

impl Plugin {
    pub fn new(host: Host, name: String, inbox: watch::Receiver<Inbox>, is_handed_over: bool) -> Self {
        let record = inbox.borrow().record.clone();
        let read = |record: &Object| {
            Status::of(record).inspect_err(|error| tracing::warn!("{error}; it starts afresh")).ok()
        };
        let written = record.as_deref().and_then(read);
        let status = Status { host: Some((*host.replica).clone()), ..written.clone().unwrap_or_default() };
        Self {
            choice: Choice::new(status.source.clone()),
            policy: Policy::default(),
            wants_pause: status.paused,
            restored: None,
            is_handed_over,
            intake: Intake::default(),
            serving: Serving::default(),
            hooks: Hooks::default(),
            registrar: Registrar::default(),
            watchdog: Watchdog::default(),
            census: Census::default(),
            ledger: Ledger::new(host.cluster.clone(), name.clone(), record.as_deref(), written),
            watched_since: now(),
            counted: None,
            logged: String::new(),
            host,
            name,
            inbox,
            status,
        }
    }

    /// Returns when its term is to end, or when the plugin has been removed and its Plugin object deleted.
    pub async fn run(mut self) {
        let stopping = self.host.stopping.clone();
        stopping.run_until_cancelled(self.turn_until_forgotten()).await;
        self.serving.stop().await;
    }

    async fn turn_until_forgotten(&mut self) {
        loop {
            let inbox = self.inbox.borrow_and_update().clone();
            let is_deleted = self.ledger.observe(inbox.record.as_ref());
            self.read_offers(&inbox.offers);
            match self.choice.offer().cloned() {
                None if is_deleted => return self.forget().await,
                None => self.retire().await,
                Some(offer) => self.advance(&offer, inbox.record.as_deref()).await,
            }
            self.commit(inbox.record.as_deref()).await;
            tokio::select! {
                Ok(()) = self.inbox.changed() => {}
                verdict = self.intake.progress() => verdict.into_iter().for_each(|verdict| self.judge(verdict)),
                Some((digest, why)) = self.watchdog.finding() => drop(self.roll_back(digest, why)),
                () = self.census.finish(&mut self.status.controllers) => {}
                () = tokio::time::sleep(TICK) => {}
            }
        }
    }

    fn read_offers(&mut self, offers: &[Offer]) {
        if self.choice.update(offers, Instant::now()) {
            self.intake = Intake::default();
            let pair = self.choice.offer().and_then(|offer| offer.pair.as_ref().ok());
            if let Some(Ok(settings)) = pair.map(|pair| pair.parse_settings(&self.name)) {
                (self.policy, self.wants_pause) = (settings.rollout, settings.paused);
            }
        }
        self.status.source = self.choice.offer().map(|offer| offer.source.clone());
        self.status.push = self.choice.offer().and_then(|offer| offer.push.clone());
        let others = offers.iter().filter(|offer| Some(&offer.source) != self.status.source.as_ref());
        self.status.ignored_sources = others.map(|offer| offer.source.clone()).collect();
    }

    /// Moves the offered version, and the one on probation, one step on.
    async fn advance(&mut self, offer: &Offer, record: Option<&Object>) {
        if self.restored.is_none() && self.intake.may_start() {
            match self.restore().await {
                Ok(()) => self.intake.reconsider(),
                Err(setback) => self.intake.suffer(setback),
            }
        }
        if self.restored.is_none() {
            return;
        }
        self.answer(record).await;
        self.watch_probation().await;
        let Some(revision) = self.intake.revision.clone() else {
            if self.intake.may_start() {
                self.intake.fetch(&self.host, &self.name, offer);
            }
            return;
        };
        self.serving.loaded.values_mut().for_each(|loaded| loaded.share_bytes_with(&revision));
        match self.status.rollout.offer(revision.digest, &self.policy, offer.push.as_deref(), now()) {
            Need::Nothing => self.intake.reconsider(),
            need if self.intake.may_start() => {
                let (cluster, remembered) = (self.host.cluster.clone(), self.status.owned.clone());
                let live = self.status.rollout.live.as_ref();
                let rival =
                    live.and_then(|live| self.serving.for_shadow(&cluster, live.label.digest, &remembered));
                let (sandbox, name) = (self.host.sandbox.clone(), self.name.clone());
                let webhooks = self.host.webhooks.clone();
                self.intake.try_out(
                    &self.host,
                    Trial { cluster, sandbox, webhooks, name, revision, need, rival, remembered },
                );
            }
            _ => {}
        }
    }

    /// Loads a version from its copy in the cluster, unless it is in memory. One that cannot be is given up.
    async fn recall(&mut self, digest: Sha256) -> Result<(), Setback> {
        if self.serving.loaded.contains_key(&digest) {
            return Ok(());
        }
        let loaded = async {
            let revision = self.ledger.kept().await?.read(digest).await?;
            Loaded::new(&self.host.sandbox, &self.name, revision.into()).await
        };
        match loaded.await {
            Ok(loaded) => drop(self.serving.loaded.insert(digest, loaded)),
            Err(waiting @ Setback::Waiting(_)) => return Err(waiting),
            Err(lost) => {
                let why = text::printable(lost.message());
                tracing::warn!(plugin = %self.name, "version {} is lost: {why}", digest.short());
                self.status.rollout.lose(digest);
            }
        }
        Ok(())
    }

    /// The version before the live one is compiled only when a rollback needs it.
    async fn recall_previous(&mut self) -> Result<(), Setback> {
        let Some(previous) = &self.status.rollout.previous else { return Ok(()) };
        self.recall(previous.label.digest).await
    }

    /// Loads what served last.
    async fn restore(&mut self) -> Result<(), Setback> {
        for digest in self.status.rollout.to_keep() {
            if self.status.rollout.standing(digest) != Standing::Unknown {
                self.recall(digest).await?;
            }
        }
        let live = self.status.rollout.live.as_ref().and_then(|live| self.serving.program(live.label.digest));
        if let Some(live) = live {
            // Its passes report a kind that is not served, so this need not stop it.
            if let Err(obstacle) = crds::install_missing(&self.host.cluster, live).await {
                tracing::warn!(plugin = %self.name, "{}", Setback::from(obstacle).message());
            }
        }
        self.restored = Some(Instant::now());
        Ok(())
    }

    async fn answer(&mut self, record: Option<&Object>) {
        let is_new =
            |request: &Request| self.status.answer.as_ref().is_none_or(|answer| answer.id != request.id);
        let Some(request) = record.and_then(Request::of).filter(is_new) else { return };
        let outcome = match request.action {
            Action::Recount => {
                self.census = Census::default();
                Ok(())
            }
            _ if self.status.source.is_none() => Err("no source offers the plugin".into()),
            Action::Approve { digest } => {
                self.intake.reconsider();
                self.status.rollout.approve(digest, now())
            }
            Action::Rollback { digest } => match self.recall_previous().await {
                Ok(()) => self.roll_back(digest, "someone asked for that".into()),
                Err(setback) => {
                    Err(format!("the version before cannot be loaded yet: {}", setback.message()))
                }
            },
        };
        self.status.answer = Some(Answer { id: request.id, refusal: outcome.err() });
    }

    fn roll_back(&mut self, digest: Sha256, why: String) -> Result<(), String> {
        // A trial under way measures its version against the one that is leaving.
        self.intake.reconsider();
        self.status.rollout.roll_back(digest, why)
    }

    fn judge(&mut self, Verdict { loaded, version, objection }: Verdict) {
        match objection {
            Some(reason) => {
                self.status.rollout.hold(loaded.label(), reason, &self.policy, self.status.push.as_deref())
            }
            None => {
                self.status.rollout.admit(loaded.label(), &self.policy, now());
                self.serving.add(loaded, version);
            }
        }
    }

    /// The version on probation, if it is running, and the digest of the one that would replace it.
    fn probationer(&self) -> Option<(Sha256, Arc<Version>, Sha256)> {
        let (new, old) =
            self.status.rollout.on_probation(&self.policy, now()).filter(|_| !self.status.paused)?;
        Some((new.digest, self.serving.running(new.digest)?.clone(), old.digest))
    }

    async fn watch_probation(&mut self) {
        let Some((digest, suspect, predecessor)) = self.probationer() else {
            (self.watchdog, self.watched_since) = (Watchdog::default(), now());
            return;
        };
        let mut failing =
            self.serving.operator.as_ref().map(|operator| operator.failing()).unwrap_or_default();
        failing.retain(|failing| failing.version == suspect.id() && probation::may_be_its_fault(failing));
        if !failing.is_empty() && self.recall(predecessor).await.is_err() {
            return;
        }
        self.watchdog.watch(digest, failing, |failing| {
            let predecessor = self.serving.for_shadow(&self.host.cluster, predecessor, &self.status.owned)?;
            let is_canary = self.status.rollout.canary.is_some();
            Some(Inquiry { suspect, predecessor, is_canary, failing, policy: self.policy.clone() })
        });
        if !self.watchdog.has_doubts() && !self.intake.is_busy() {
            self.status.rollout.ripen(&self.policy, self.watched_since, now());
        }
    }

    /// No source offers the plugin. Its objects, and all that is remembered of it, stay.
    async fn retire(&mut self) {
        self.serving.stop().await;
        (self.restored, self.is_handed_over, self.watchdog) = (None, false, Watchdog::default());
        finalizers::update(&mut self.status.controllers, &[]);
        let record = self.inbox.borrow().record.clone();
        self.answer(record.as_deref()).await;
    }

    /// Unlike passes, webhooks are served from the moment that the live version is loaded.
    async fn keep_webhooks(&mut self) {
        let (live, offer) = (self.status.rollout.live.as_ref(), self.choice.offer());
        let standing = match live.and_then(|live| self.serving.loaded.get(&live.label.digest)) {
            _ if offer.is_none() => webhooks::Standing::Removed,
            Some(loaded) => webhooks::Standing::Live(loaded.program.clone()),
            None => webhooks::Standing::Loading,
        };
        self.hooks.serve(&self.host, &self.name, standing, offer);
        self.registrar
            .keep(&self.host.webhooks, &self.host.cluster, &self.name, &mut self.status.webhooks)
            .await;
    }

    async fn forget(&mut self) {
        self.keep_webhooks().await;
        if let Err(error) = async { self.ledger.kept().await?.retain(&[]).await }.await {
            tracing::warn!(plugin = %self.name, "cannot delete the copies of its versions: {error}");
        }
    }

    /// None while nothing should serve.
    fn lineup(&self) -> Option<Lineup> {
        let Status { rollout, paused, .. } = &self.status;
        let may_serve = self.restored.is_some_and(|at| {
            self.is_handed_over
                || self.serving.operator.is_some()
                || !self.intake.is_busy()
                || at.elapsed() > HEAD_START
        });
        let canary = rollout.canary.as_ref().and_then(|canary| {
            // Beside a version that is refused, the settings may say nothing of a canary.
            let own =
                || self.serving.loaded.get(&canary.label.digest)?.revision.settings.rollout.canary.clone();
            Some((canary.label.digest, self.policy.canary.clone().or_else(own)?))
        });
        rollout.live.as_ref().filter(|_| may_serve).map(|live| Lineup {
            live: live.label.digest,
            canary,
            paused: *paused,
        })
    }

    /// Stores a new version before it serves, so that no crash can forget what it has done.
    async fn commit(&mut self, record: Option<&Object>) {
        // A fix that comes with the end of a pause must not let the old version run meanwhile.
        self.status.paused = self.wants_pause || (self.status.paused && self.intake.is_busy());
        self.status.offered = self.intake.revision.as_ref().map(|revision| revision.digest);
        self.status.observed_generation = record.and_then(Object::generation).or(Some(1));
        self.status.owned = self.serving.owned(&self.status.owned);
        if !self.serving.has_newcomer() {
            self.serve();
        }
        let to_keep = self.status.rollout.to_keep();
        self.ledger.keep(&to_keep, &self.serving.loaded).await;
        self.keep_webhooks().await;
        self.report();
        self.ledger.write(&self.status).await;
        self.serve();
        self.serving.loaded.retain(|digest, _| to_keep.contains(digest));
        self.host.board.update(&self.name, |notice| {
            notice.is_busy = self.intake.is_busy();
            notice.is_loading &= notice.is_busy && self.serving.operator.is_none();
            (notice.state, notice.operator) = (self.status.state, self.serving.operator.clone());
        });
        self.ledger.tidy().await;
    }

    fn serve(&mut self) {
        if self
            .lineup()
            .is_some_and(|lineup| self.serving.serve(&self.host.cluster, lineup, &self.status.owned))
        {
            self.host.board.update(&self.name, |notice| notice.reloads += 1);
        }
    }

    fn report(&mut self) {
        if let Some(Lineup { live, canary, .. }) = self.lineup() {
            let digests = [live].into_iter().chain(canary.map(|(digest, _)| digest));
            let programs: Vec<_> = digests.filter_map(|digest| self.serving.program(digest)).collect();
            finalizers::update(&mut self.status.controllers, &programs);
        }
        self.census.keep_current(&self.host.cluster, &self.name, &self.status.controllers);
        if self.status.source.is_none() || self.counted.is_none_or(|at| at.elapsed() > COUNT_INTERVAL) {
            let stats = self.serving.operator.as_ref().map(|operator| operator.stats()).unwrap_or_default();
            (self.status.parents, self.status.failing, self.counted) =
                (stats.parents, stats.failing, Some(Instant::now()));
        }
        let problems =
            self.serving.problems().into_iter().map(|problem| format!("Some passes wait: {problem}"));
        let doubt = self.watchdog.note.as_ref().map(|note| format!("Since it began to serve, {note}"));
        let unkept =
            self.ledger.unkept().map(|why| format!("Its copies in the cluster are not up to date: {why}"));
        let unregistered = self
            .registrar
            .problem
            .as_ref()
            .map(|why| format!("Its webhooks are not registered as they should be: {why}"));
        let facts = Facts {
            name: &self.name,
            namespace: self.host.cluster.namespace(),
            setback: self.intake.setback.as_ref(),
            is_busy: self.intake.is_busy(),
            bound: self.census.bound.as_ref(),
            remarks: problems.chain(doubt).chain(unkept).chain(unregistered).collect(),
        };
        facts.describe(&mut self.status);

        let Status { state, message, .. } = &self.status;
        if *state != State::Checking && *message != self.logged {
            self.logged.clone_from(message);
            // Indented, no line of a plugin's text can pass for one of the log's own.
            let message = message.replace('\n', "\n    ");
            match state.is_accepted() {
                true => tracing::info!(plugin = %self.name, %state, "{message}"),
                false => tracing::warn!(plugin = %self.name, %state, "{message}"),
            }
        }
    }
}
