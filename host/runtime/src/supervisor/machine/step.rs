//! One plugin's phases, and the step function that moves between them.
//!
//! Every event ends in the same order of decisions: the offer, a request, probation, the offered version's trial.
//! Then `Store` comes out, and `Stored` leads to the report. So a version is stored before it serves.

use std::collections::BTreeMap;
use std::ops::ControlFlow::{self, Break, Continue};
use std::time::Duration;

use homeostat_core::model::sha256::Sha256;
use homeostat_core::rollout::{Assessment, Judgement, Need, Objection, RolloutError};
use tokio::time::Instant;

use super::desired::Desired;
use super::finalizer_count::FinalizerCount;
use super::loader::{Loader, Progress, Stage};
use super::probation::Probation;
use super::protocol::{Action, Event, Job, Lineup, Observation, Purpose, Summary};
use super::report::{self, Facts, Subject};
use crate::delivery::RevisionError;
use crate::plugin_object::{self, Answer, Request, State, Status, UnknownAction, finalizers};
use crate::rollout::shadow::ShadowError;
use crate::sources::Offer;

/// After a restart the last good version waits this long for the trial of the offered one, which may be a fix for it.
pub const HEAD_START: Duration = Duration::from_secs(10);
/// How often the counts of parents are taken. A busy plugin's status would otherwise be written all the time.
pub const COUNT_INTERVAL: Duration = Duration::from_secs(2);
/// How often the host looks for what has gone of a plugin's own objects. As a rule, the caches tell.
pub const REPAIR_INTERVAL: Duration = Duration::from_secs(5);
/// How often a version that has served is loaded again after a timeout. Until it is given up, no fix can be tried.
const RESTORE_RETRIES: u32 = 3;

pub enum Phase {
    /// The versions that served last are being loaded from their copies. After a handover they have served on
    /// another replica until now, so they give no head start.
    Restoring { is_handover: bool },
    /// No trusted key has signed the live version's copy, so nothing serves. All that is stored stays, in case the keys
    /// are at fault, until the source has that version with a trusted signature, or a signed one to replace it.
    Untrusted { why: String, has_settings: bool },
    /// The versions that served last are loaded, and wait for the offered version's first outcome.
    HeadStart { until: Instant },
    /// The live version serves, if there is one.
    Serving { probation: Option<Probation> },
    /// No source offers the plugin. Its objects, and all that is stored about it, stay.
    Removed,
    /// Its Plugin object has gone too. No phase follows.
    Forgotten,
}

/// Why a request in the Plugin object is not carried out.
#[derive(Debug, thiserror::Error)]
enum RequestError {
    #[error(transparent)]
    Unknown(#[from] UnknownAction),
    #[error("no source offers the plugin")]
    Removed,
    #[error(
        "the live version is not trusted, so no other can be compared with it; deliver a signed version instead"
    )]
    LiveIsUntrusted,
    #[error("the version before cannot be loaded yet: {0}")]
    NotLoaded(RevisionError),
    #[error("the version before is not brought back, as {0}. If that is meant, add --force")]
    Harmful(Objection),
    #[error("the version before could not be checked, as {0}. To roll back all the same, add --force")]
    Untried(ShadowError),
    #[error(transparent)]
    Rollout(#[from] RolloutError),
}

/// The shadow run for a rollback that someone has asked for.
struct WayBack {
    /// The request's id, and the version that it would bring back.
    of: (String, Sha256),
    result: Option<Result<Assessment, ShadowError>>,
}

pub struct Machine {
    subject: Subject,
    pub(super) phase: Phase,
    status: Status,
    desired: Desired,
    loader: Loader,
    /// Those that are in memory.
    versions: BTreeMap<Sha256, Summary>,
    /// A version has been admitted and is not stored yet.
    has_newcomer: bool,
    way_back: Option<WayBack>,
    finalizers: FinalizerCount,
    next_count: Option<Instant>,
    next_repair: Option<Instant>,
    logged: String,
}

impl Machine {
    /// `status` is as the last leader left it. The first event must be `Inbox`.
    pub fn new(subject: Subject, status: Status, is_handover: bool) -> Self {
        Self {
            subject,
            phase: Phase::Restoring { is_handover },
            desired: Desired::new(&status),
            status,
            loader: Loader::default(),
            versions: BTreeMap::new(),
            has_newcomer: false,
            way_back: None,
            finalizers: FinalizerCount::default(),
            next_count: None,
            next_repair: None,
            logged: String::new(),
        }
    }

    pub fn step(&mut self, event: Event, seen: &Observation) -> Vec<Action> {
        match event {
            Event::Wake => {}
            Event::Inbox(inbox) => self.desired.inbox = inbox,
            Event::Recalled(digest, purpose, result) => self.recalled(digest, purpose, result, seen.now),
            Event::CrdsInstalled => self.restored(seen.now),
            Event::Fetched(Ok(digest)) => {
                self.loader = Loader { stage: Stage::Fetched(digest), ..Loader::default() }
            }
            Event::Fetched(Err(error)) | Event::Tried(Err(error)) => self.loader.fail(error, seen.now),
            Event::Vetted { converts } => self.vetted(converts),
            Event::Tried(Ok((version, assessment))) => self.tried(version, assessment, seen),
            Event::WayBackTried(result) => {
                self.way_back = self.way_back.take().map(|it| WayBack { result: Some(result), ..it })
            }
            Event::Investigated(judgement) => self.investigated(judgement, seen),
            Event::Counted(counts) => self.finalizers.finish(counts, &mut self.status.controllers),
            Event::Stored { webhooks, problems } => {
                self.status.webhooks = webhooks;
                return self.report(problems, seen);
            }
        }
        let mut actions = Vec::new();
        match self.decide(seen, &mut actions) {
            Break(prerequisite) => actions.push(prerequisite),
            Continue(()) => self.commit(seen, &mut actions),
        }
        actions
    }

    /// The times at which a `Wake` may change something. Some may be past.
    pub fn deadlines(&self) -> impl Iterator<Item = Instant> {
        let of_phase = match &self.phase {
            Phase::HeadStart { until } => [Some(*until), None],
            Phase::Serving { probation: Some(probation) } => [probation.deadline(), probation.promotion],
            _ => [None, None],
        };
        let count = self.next_count.filter(|_| self.lineup().is_some());
        let others =
            [self.desired.choice.deadline(), self.loader.backoff.deadline(), self.finalizers.deadline];
        of_phase.into_iter().chain(others).chain([count, self.next_repair]).flatten()
    }

    /// A job that is no longer awaited must be dropped, and its result with it.
    pub fn awaits(&self, job: Job) -> bool {
        match job {
            Job::Load => self.loader.has_job(),
            Job::Investigate => self.probation().is_some_and(Probation::has_job),
            Job::WayBack => self.way_back.as_ref().is_some_and(|it| it.result.is_none()),
            Job::Count => self.finalizers.has_job,
        }
    }

    pub fn status(&self) -> &Status {
        &self.status
    }

    pub fn offer(&self) -> Option<&Offer> {
        self.desired.choice.offer()
    }

    /// The version on probation.
    pub fn suspect(&self) -> Option<Sha256> {
        self.probation().map(|probation| probation.suspect)
    }

    fn live(&self) -> Option<Sha256> {
        self.status.rollout.live.as_ref().map(|live| live.label.digest)
    }

    fn probation(&self) -> Option<&Probation> {
        if let Phase::Serving { probation } = &self.phase { probation.as_ref() } else { None }
    }

    fn recalled(
        &mut self,
        digest: Sha256,
        purpose: Purpose,
        result: Result<Summary, RevisionError>,
        now: Instant,
    ) {
        match (result, purpose) {
            (Ok(version), _) => drop(self.versions.insert(digest, version)),
            (Err(RevisionError::UntrustedCopy { why, has_settings }), Purpose::Restore)
                if self.live() == Some(digest) =>
            {
                (self.phase, self.loader) = (Phase::Untrusted { why, has_settings }, Loader::default());
            }
            (Err(error @ RevisionError::UntrustedCopy { .. }), Purpose::Rollback) => {
                self.refuse_rollback(error)
            }
            (Err(error), _) if !error.is_transient() => self.status.rollout.lose(digest),
            (Err(RevisionError::TimedOut(_)), Purpose::Restore)
                if self.loader.timeouts >= RESTORE_RETRIES =>
            {
                self.status.rollout.lose(digest)
            }
            (Err(error), Purpose::Restore) => self.loader.fail(error, now),
            (Err(error), Purpose::Rollback) => self.refuse_rollback(error),
            (Err(_), Purpose::Probation) => {
                if let Phase::Serving { probation: Some(probation) } = &mut self.phase {
                    probation.postpone(now);
                }
            }
        }
    }

    fn refuse_rollback(&mut self, error: RevisionError) {
        let refusal = Some(RequestError::NotLoaded(error).to_string());
        self.status.answer = self.request().map(|(id, _)| Answer { id, refusal });
    }

    fn restored(&mut self, now: Instant) {
        self.loader.reset();
        self.phase = match self.phase {
            Phase::Restoring { is_handover: true } => Phase::Serving { probation: None },
            _ => Phase::HeadStart { until: now + HEAD_START },
        };
    }

    fn vetted(&mut self, converts: bool) {
        let Some(digest) = self.loader.digest() else { return };
        self.loader.stage = Stage::Trying(digest, Progress::Vetted);
        let converters = &mut self.status.rollout.converters;
        if converts {
            converters.retain(|it| *it != digest);
            converters.push(digest);
        }
    }

    fn tried(&mut self, version: Summary, assessment: Assessment, seen: &Observation) {
        if let Some(installer) = self.loader.at(Progress::Resumed) {
            self.status.rollout.converters.retain(|it| *it == installer);
        }
        self.loader.reset();
        self.status.removals = assessment.removals;
        let (Status { rollout, push, .. }, policy) = (&mut self.status, &self.desired.policy);
        match assessment.objection {
            Some(objection) => rollout.hold(version.label, objection.to_string(), policy, push.as_deref()),
            None => {
                rollout.admit(version.label.clone(), policy, seen.seconds());
                self.versions.insert(version.label.digest, version);
                self.has_newcomer = true;
            }
        }
    }

    fn investigated(&mut self, judgement: Result<Judgement, ShadowError>, seen: &Observation) {
        // Its probation may have run out meanwhile.
        self.follow_probation(seen);
        let Phase::Serving { probation: Some(probation) } = &mut self.phase else { return };
        if seen.failing.get(&probation.suspect).is_none_or(|failing| failing.is_empty()) {
            return probation.clear();
        }
        probation.finish(match &judgement {
            Ok(Judgement::Blameless | Judgement::RollBack(_)) => None,
            Ok(Judgement::Stays { fault, harm }) => Some(format!(
                "{fault}. The version before it is not brought back without `homeostat rollback --force`, as {harm}"
            )),
            Err(error) => Some(format!("it fails, and no rollback could be tried: {error}")),
        });
        if let Ok(Judgement::RollBack(fault)) = judgement {
            let suspect = probation.suspect;
            // A version is on probation only while there is one to return to.
            let _ = self.roll_back(suspect, fault.to_string());
        }
    }

    /// Breaks off with an action whose result it needs, and is run again from the top with that.
    fn decide(&mut self, seen: &Observation, actions: &mut Vec<Action>) -> ControlFlow<Action> {
        if self.desired.choose(&self.subject.name, &mut self.status, seen.now) {
            self.loader = Loader::default();
        }
        match (&self.phase, self.offer().cloned()) {
            (_, None) if self.desired.inbox.object.is_none() => {
                self.phase = Phase::Forgotten;
                Break(Action::Forget)
            }
            (Phase::Forgotten, _) => Break(Action::Forget),
            (Phase::Removed, None) => self.answer(seen, actions),
            (_, None) => {
                self.phase = Phase::Removed;
                self.versions.clear();
                finalizers::update(&mut self.status.controllers, []);
                actions.push(Action::Stop);
                self.answer(seen, actions)
            }
            (Phase::Removed, Some(_)) => {
                self.phase = Phase::Restoring { is_handover: false };
                self.restore(seen.now)
            }
            (Phase::Restoring { .. }, Some(_)) => self.restore(seen.now),
            (Phase::Untrusted { .. }, Some(offer)) => {
                self.answer(seen, actions)?;
                if self.regain_trust(&offer, seen) {
                    self.phase = Phase::Restoring { is_handover: false };
                    return self.restore(seen.now);
                }
                actions.extend(self.load(offer, seen));
                Continue(())
            }
            (Phase::HeadStart { .. } | Phase::Serving { .. }, Some(offer)) => {
                self.answer(seen, actions)?;
                actions.extend(self.watch_probation(seen)?);
                actions.extend(self.load(offer, seen));
                if matches!(self.phase, Phase::HeadStart { until } if seen.now >= until || !self.loader.is_busy())
                {
                    self.phase = Phase::Serving { probation: None };
                }
                Continue(())
            }
        }
    }

    /// Whether the fetched version, which is signed, ends `Untrusted`. Either it is the live version, whose copy
    /// now has that signature, or the live version is dropped for it.
    fn regain_trust(&mut self, offer: &Offer, seen: &Observation) -> bool {
        let Some((offered, live)) = self.loader.digest().zip(self.live()) else { return false };
        match self.status.rollout.offer(offered, &self.desired.policy, offer.push.as_deref(), seen.seconds())
        {
            Need::Nothing => self.live() == Some(offered),
            Need::Trial | Need::Loading => {
                self.status.rollout.lose(live);
                true
            }
        }
    }

    fn require(&self, digest: Sha256, purpose: Purpose) -> ControlFlow<Action> {
        if self.versions.contains_key(&digest) {
            Continue(())
        } else {
            Break(Action::Recall(digest, purpose))
        }
    }

    /// The version before the live one is left out: it is compiled only when a rollback needs it.
    fn restore(&self, now: Instant) -> ControlFlow<Action> {
        if !self.loader.may_start(now) {
            return Continue(());
        }
        let rollout = &self.status.rollout;
        for admitted in rollout.live.iter().chain(&rollout.canary) {
            self.require(admitted.label.digest, Purpose::Restore)?;
        }
        Break(Action::InstallCrds)
    }

    fn request(&self) -> Option<(String, Result<plugin_object::Action, UnknownAction>)> {
        let request = Request::of(self.desired.inbox.object.as_ref()?)?;
        self.status.answer.as_ref().is_none_or(|answer| answer.id != request.0).then_some(request)
    }

    fn answer(&mut self, seen: &Observation, actions: &mut Vec<Action>) -> ControlFlow<Action> {
        use plugin_object::Action::{Approve, Recount, Rollback};
        let way_back = self.way_back.take();
        let Some((id, request)) = self.request() else { return Continue(()) };
        let result: Result<(), RequestError> = match request {
            Err(unknown) => Err(unknown.into()),
            Ok(Recount) => {
                self.finalizers = FinalizerCount::default();
                Ok(())
            }
            Ok(_) if matches!(self.phase, Phase::Removed) => Err(RequestError::Removed),
            Ok(Rollback { .. }) if matches!(self.phase, Phase::Untrusted { .. }) => {
                Err(RequestError::LiveIsUntrusted)
            }
            Ok(Approve { digest }) => {
                let is_undecided = self.status.offered == Some(digest)
                    && matches!(self.loader.error, Some(RevisionError::Undecided(_)));
                self.loader.reset();
                self.status.rollout.approve(digest, is_undecided, seen.seconds()).map_err(Into::into)
            }
            Ok(Rollback { digest: leaving, force }) => {
                let before = self.status.rollout.before(leaving);
                before.map_or(Continue(()), |before| self.require(before, Purpose::Rollback))?;
                let result = match before.map(|before| (id.clone(), before)) {
                    None => Ok(Assessment::default()),
                    Some(of) => match way_back.filter(|it| it.of == of) {
                        Some(WayBack { result: Some(result), .. }) => result,
                        under_way => {
                            let (before, policy) = (of.1, (!force).then(|| self.desired.policy.clone()));
                            actions.extend(under_way.is_none().then_some(Action::TryWayBack {
                                leaving,
                                before,
                                policy,
                            }));
                            self.way_back = Some(WayBack { of, result: None });
                            return Continue(());
                        }
                    },
                };
                result.map_err(RequestError::Untried).and_then(|it| self.roll_back_by_hand(leaving, it))
            }
        };
        self.status.answer = Some(Answer { id, refusal: result.err().map(|error| error.to_string()) });
        Continue(())
    }

    fn roll_back_by_hand(&mut self, digest: Sha256, way_back: Assessment) -> Result<(), RequestError> {
        self.status.removals = way_back.removals;
        way_back.objection.map_or(Ok(()), |harm| Err(RequestError::Harmful(harm)))?;
        Ok(self.roll_back(digest, "someone asked for that".into())?)
    }

    /// Every rollback, by hand or not, goes through here.
    fn roll_back(&mut self, digest: Sha256, reason: String) -> Result<(), RolloutError> {
        // A trial under way compares its version with the one that is leaving.
        self.loader.reset();
        self.status.rollout.roll_back(digest, reason)
    }

    /// Starts or ends a probation as the rollout says. Returns the version that would replace the one on probation.
    fn follow_probation(&mut self, seen: &Observation) -> Option<Sha256> {
        let Phase::Serving { probation } = &mut self.phase else { return None };
        let (Status { rollout, paused, .. }, policy) = (&self.status, &self.desired.policy);
        let watched = rollout.on_probation(policy, seen.seconds()).filter(|_| !paused);
        probation.take_if(|it| watched.is_none_or(|(suspect, _)| suspect.digest != it.suspect));
        let (suspect, predecessor) = watched?;
        let probation = probation.get_or_insert_with(|| Probation::new(suspect.digest, seen.seconds()));
        probation.promotion =
            rollout.promotion_time(policy, probation.since).and_then(|at| seen.instant_of(at));
        Some(predecessor.digest)
    }

    fn watch_probation(&mut self, seen: &Observation) -> ControlFlow<Action, Option<Action>> {
        let Some(predecessor) = self.follow_probation(seen) else { return Continue(None) };
        let recall = self.require(predecessor, Purpose::Probation);
        let Phase::Serving { probation: Some(probation) } = &mut self.phase else { return Continue(None) };
        let (rollout, policy, suspect) = (&mut self.status.rollout, &self.desired.policy, probation.suspect);
        match seen.failing.get(&suspect).filter(|failing| !failing.is_empty()) {
            None => probation.clear(),
            Some(failing) if probation.should_investigate(failing, seen.now) => {
                recall?;
                probation.begin(failing.clone(), seen.now);
                let (is_canary, policy) = (rollout.canary.is_some(), policy.clone());
                return Continue(Some(Action::Investigate { suspect, predecessor, is_canary, policy }));
            }
            Some(_) => {}
        }
        if !probation.has_doubts() && !self.loader.is_busy() {
            rollout.promote_if_due(policy, probation.since, seen.seconds());
        }
        Continue(None)
    }

    /// Moves the offered version one stage on.
    fn load(&mut self, offer: Offer, seen: &Observation) -> Option<Action> {
        let (stage, action) = match self.loader.digest() {
            None if self.has_lost_settings(&offer) => {
                let name = &self.subject.name;
                let why = format!(
                    "{name}.yaml is missing or empty, and the plugin has run with settings. Put them back, or write {{}} \
                     there to run it with the defaults"
                );
                self.loader.error = Some(RevisionError::Invalid(why));
                return None;
            }
            None => (Stage::Fetching, Action::Fetch(offer)),
            Some(digest) => {
                match self.status.rollout.offer(
                    digest,
                    &self.desired.policy,
                    offer.push.as_deref(),
                    seen.seconds(),
                ) {
                    Need::Nothing => {
                        self.loader.reset();
                        return None;
                    }
                    need => (Stage::Trying(digest, Progress::Vetting), Action::Try(need)),
                }
            }
        };
        self.loader.may_start(seen.now).then(|| {
            self.loader.stage = stage;
            action
        })
    }

    /// The defaults would unpause it, and let it into every namespace.
    fn has_lost_settings(&self, offer: &Offer) -> bool {
        let had_settings = match self.phase {
            Phase::Untrusted { has_settings, .. } => has_settings,
            _ => self.live().and_then(|live| self.versions.get(&live)).is_some_and(|live| live.has_settings),
        };
        offer.files.as_ref().is_ok_and(|files| !files.has_settings())
            && !self.loader.has_job()
            && (self.desired.paused || had_settings)
    }

    /// None while nothing should serve.
    fn lineup(&self) -> Option<Lineup> {
        let (Phase::Serving { .. }, Status { rollout, paused, .. }) = (&self.phase, &self.status) else {
            return None;
        };
        let canary = rollout.canary.as_ref().and_then(|canary| {
            // The latest settings may be a refused version's, and have no canary. Then the canary's own apply.
            let own = || self.versions.get(&canary.label.digest)?.canary.clone();
            Some((canary.label.digest, self.desired.policy.canary.clone().or_else(own)?))
        });
        Some(Lineup { live: rollout.live.as_ref()?.label.digest, canary, paused: *paused })
    }

    fn commit(&mut self, seen: &Observation, actions: &mut Vec<Action>) {
        let status = &mut self.status;
        // A fix that comes with the end of a pause must not let the old version run meanwhile.
        status.paused = self.desired.paused || (status.paused && self.loader.is_busy());
        status.offered = self.loader.digest();
        status.observed_generation =
            self.desired.inbox.object.as_ref().and_then(|it| it.generation()).or(Some(1));
        status.owned.clone_from(&seen.owned);
        self.follow_probation(seen);
        // A pause or a rollback waits for no write. A new version does, so that no crash can forget what it has done.
        actions.extend(self.lineup().filter(|_| !self.has_newcomer).map(Action::Serve));
        actions.extend(self.is_repair_due(seen.now).then_some(Action::Repair));
        actions.push(Action::Store);
    }

    /// Not while its source is missing: whoever removes a plugin goes on to delete the rest at once.
    fn is_repair_due(&mut self, now: Instant) -> bool {
        let is_kept = self.lineup().is_some() && self.desired.choice.deadline().is_none();
        let is_due = is_kept && self.next_repair.is_some_and(|at| now >= at);
        self.next_repair =
            is_kept.then(|| self.next_repair.filter(|_| !is_due).unwrap_or(now + REPAIR_INTERVAL));
        is_due
    }

    fn report(&mut self, problems: Vec<String>, seen: &Observation) -> Vec<Action> {
        let lineup = self.lineup();
        if let Some(Lineup { live, canary, .. }) = &lineup {
            let digests = [live].into_iter().chain(canary.iter().map(|(digest, _)| digest));
            let serving = digests.filter_map(|digest| self.versions.get(digest));
            self.status.serves = serving.clone().flat_map(|version| version.territories.clone()).collect();
            finalizers::update(
                &mut self.status.controllers,
                serving.flat_map(|version| &version.controllers),
            );
        }
        let mut actions =
            Vec::from_iter(self.finalizers.begin(&self.status.controllers, seen.now).map(Action::Count));
        if matches!(self.phase, Phase::Removed) || self.next_count.is_none_or(|at| seen.now >= at) {
            (self.status.parents, self.status.failing) = (seen.stats.parents, seen.stats.failing);
            self.next_count = Some(seen.now + COUNT_INTERVAL);
        }
        let remarks = self.remarks(problems, seen);
        let (is_busy, bound) = (self.loader.is_busy(), self.finalizers.parents.as_ref());
        let (subject, error) = (&self.subject, self.loader.error.as_ref());
        let untrusted =
            if let Phase::Untrusted { why, .. } = &self.phase { Some(why.as_str()) } else { None };
        Facts { subject, error, untrusted, is_busy, bound, remarks }
            .describe(&mut self.status, seen.wall_clock);

        self.status.offered_for = self.undecided_namespaces();

        let Status { state, message, rollout, .. } = &self.status;
        if *state != State::Checking && *message != self.logged {
            self.logged.clone_from(message);
            let has_left = *state == State::Removed && matches!(bound, None | Some(Ok(0)));
            actions.push(Action::Log { is_warning: !state.is_accepted() && !has_left });
        }
        // Whoever deletes both the source and the Plugin object means them to stay away.
        actions.extend((!self.desired.inbox.is_empty()).then_some(Action::WriteStatus));
        actions.extend(lineup.map(Action::Serve).into_iter().chain([Action::Publish { is_busy }]));
        if let Some(digest) = self.loader.at(Progress::Vetted) {
            self.loader.stage = Stage::Trying(digest, Progress::Resumed);
            actions.push(Action::Resume);
        }
        let kept = rollout.to_keep();
        self.versions.retain(|digest, _| kept.contains(digest));
        self.has_newcomer = false;
        actions
    }

    fn undecided_namespaces(&self) -> Vec<String> {
        let is_undecided = matches!(self.status.state, State::Checking | State::Waiting);
        let Some(mut grant) = self.desired.grant.clone().filter(|_| is_undecided) else { return Vec::new() };
        self.subject.only_namespaces.iter().for_each(|only| drop(grant.confine_to(only)));
        grant.namespaces
    }

    /// The sentences that end the status message.
    fn remarks(&self, problems: Vec<String>, seen: &Observation) -> Vec<String> {
        let note = self.probation().and_then(|probation| probation.note.as_ref());
        let mut remarks = self.wider_grants();
        remarks.extend(report::cache_problems(seen));
        // A version that is about to serve may use what the one before it retained.
        remarks.extend(report::retained_children(seen).filter(|_| !self.has_newcomer));
        remarks.extend(note.map(|note| format!("Since it began to serve, {note}")));
        remarks.extend(problems);
        remarks
    }

    fn wider_grants(&self) -> Vec<String> {
        let Some(offered) = self.desired.grant.as_ref().filter(|_| !self.loader.is_busy()) else {
            return Vec::new();
        };
        let Status { rollout, paused, .. } = &self.status;
        let serving = rollout.live.iter().chain(&rollout.canary);
        let serving = serving.filter_map(|it| self.versions.get(&it.label.digest));
        serving.filter_map(|version| report::wider_grant(version, offered, *paused)).collect()
    }
}
