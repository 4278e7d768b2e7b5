use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use homeostat_cluster::ParentId;
use homeostat_core::model::kind::Kind;
use homeostat_core::model::object::Object;
use homeostat_core::model::sha256::Sha256;
use homeostat_core::rollout::{Assessment, Cases, Judgement, Label, Need, Objection};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;
use tokio::time::Instant;

use super::finalizer_count::RECOUNT_AFTER;
use super::probation::REINVESTIGATE_AFTER;
use super::protocol::{Action, Event, Job, Lineup, Observation, Summary};
use super::report::Subject;
use super::step::{COUNT_INTERVAL, HEAD_START, Machine, Phase, REPAIR_INTERVAL};
use crate::delivery::{PluginFiles, RevisionError};
use crate::plugin_object::Action::{Approve, Rollback};
use crate::plugin_object::finalizers::Controller;
use crate::plugin_object::{self, Request, State, Status};
use crate::sources::Offer;
use crate::sources::choice::GRACE;
use crate::supervisor::inbox::Inbox;

const CANARY: &str = "rollout: {canary: {percent: 10, seconds: 60}}";

fn v(number: u8) -> Sha256 {
    Sha256([number; 32])
}

fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

fn summary(digest: Sha256) -> Summary {
    let controller =
        Controller { name: "a".into(), parent: Kind::new("v1", "A"), namespaces: vec![], retired: false };
    let label = Label { digest, version: digest.0[0].to_string() };
    Summary {
        label,
        grant: Default::default(),
        canary: None,
        controllers: vec![controller],
        territories: Vec::new(),
        has_webhooks: false,
        has_settings: true,
    }
}

fn subject() -> Subject {
    Subject { name: "a".into(), namespace: "host".into(), omits_directory: false, only_namespaces: None }
}

fn fault() -> Objection {
    Objection::Fails(Cases::default())
}

/// Stands in for `PluginLoop` and the cluster, and checks the machine's invariants at every step.
struct Rig {
    machine: Machine,
    seen: Observation,
    inbox: Inbox,
    /// The action that started each job that still runs.
    jobs: Vec<(Job, Action)>,
    in_memory: BTreeSet<Sha256>,
    copies: BTreeSet<Sha256>,
    /// The copies that no trusted key has signed.
    untrusted: BTreeSet<Sha256>,
    are_copies_readable: bool,
    is_machine_busy: bool,
    written: Status,
    serving: Option<Lineup>,
    requests: usize,
    repairs: usize,
}

impl Rig {
    fn new() -> Self {
        let seen = Observation {
            now: Instant::now(),
            wall_clock: jiff::Timestamp::UNIX_EPOCH,
            stats: Default::default(),
            failing: BTreeMap::new(),
            owned: Vec::new(),
            retained: None,
            cache_problems: BTreeSet::new(),
        };
        let mut rig = Self {
            machine: Machine::new(subject(), Status::default(), false),
            seen,
            inbox: Inbox::default(),
            jobs: Vec::new(),
            in_memory: BTreeSet::new(),
            copies: BTreeSet::new(),
            untrusted: BTreeSet::new(),
            are_copies_readable: true,
            is_machine_busy: false,
            written: Status::default(),
            serving: None,
            requests: 0,
            repairs: 0,
        };
        rig.set_spec(json!({}));
        rig
    }

    /// Each of these versions has passed its trial.
    fn after(versions: &[u8], settings: &str) -> Self {
        let mut rig = Self::new();
        for &number in versions {
            rig.offer(number, settings);
            rig.finish_loading(None);
        }
        rig
    }

    fn send(&mut self, event: Event) {
        let mut next = Some(event);
        for _ in 0..10 {
            let Some(event) = next.take() else { return self.check() };
            let actions = self.machine.step(event, &self.seen);
            self.jobs.retain(|(job, _)| self.machine.awaits(*job));
            for action in actions {
                assert!(next.is_none(), "{action:?} follows an action that has a result");
                next = self.carry_out(action);
            }
        }
        panic!("the machine does not come to rest");
    }

    fn carry_out(&mut self, action: Action) -> Option<Event> {
        let status = self.machine.status().clone();
        match action {
            Action::Recall(digest, purpose) => {
                let result = match (self.are_copies_readable, self.copies.contains(&digest)) {
                    (false, _) => Err(RevisionError::Waiting("the API server is away".into())),
                    (true, false) => Err(RevisionError::Invalid("it is missing".into())),
                    (true, true) if self.untrusted.contains(&digest) => Err(RevisionError::UntrustedCopy {
                        why: "it is not signed".into(),
                        has_settings: true,
                    }),
                    (true, true) if self.is_machine_busy => Err(RevisionError::TimedOut("slow".into())),
                    (true, true) => Ok(summary(digest)),
                };
                self.in_memory.extend(result.is_ok().then_some(digest));
                return Some(Event::Recalled(digest, purpose, result));
            }
            Action::InstallCrds => return Some(Event::CrdsInstalled),
            Action::Store => {
                self.copies
                    .extend(status.rollout.to_keep().into_iter().filter(|it| self.in_memory.contains(it)));
                return Some(Event::Stored { webhooks: status.webhooks, problems: Vec::new() });
            }
            Action::Fetch(_) | Action::Try(_) | Action::Resume => self.start(Job::Load, action),
            Action::Investigate { suspect, predecessor, .. } => {
                assert!(self.in_memory.contains(&suspect) && self.in_memory.contains(&predecessor));
                self.start(Job::Investigate, action);
            }
            Action::TryWayBack { leaving, before, .. } => {
                assert!(self.in_memory.contains(&leaving) && self.in_memory.contains(&before));
                self.start(Job::WayBack, action);
            }
            Action::Count(_) => self.start(Job::Count, action),
            Action::Serve(lineup) => {
                for digest in [lineup.live].into_iter().chain(lineup.canary.iter().map(|it| it.0)) {
                    assert!(self.in_memory.contains(&digest), "a version serves that is not loaded");
                    let is_stored =
                        self.copies.contains(&digest) && self.written.rollout.to_keep().contains(&digest);
                    assert!(is_stored || self.inbox.is_empty(), "a version serves before it is stored");
                }
                self.serving = Some(lineup);
            }
            Action::WriteStatus => self.written = status,
            Action::Publish { .. } => self.in_memory.retain(|it| status.rollout.to_keep().contains(it)),
            Action::Stop | Action::Forget => (self.serving, self.in_memory) = (None, BTreeSet::new()),
            Action::Repair => self.repairs += 1,
            Action::Log { .. } => {}
        }
        None
    }

    /// What holds whenever the machine waits.
    fn check(&self) {
        let (status, phase) = (self.machine.status(), &self.machine.phase);
        if matches!(phase, Phase::Forgotten) {
            return;
        }
        for job in [Job::Load, Job::Investigate, Job::WayBack, Job::Count] {
            assert_eq!(self.machine.awaits(job), self.job(job).is_some(), "{job:?}");
        }
        let should_serve = status.digest.filter(|_| matches!(phase, Phase::Serving { .. }));
        assert_eq!(self.live(), should_serve);
        assert!(self.serving.as_ref().is_none_or(|lineup| lineup.paused == status.paused));
        if matches!(status.state, State::Checking | State::Waiting) {
            assert!(
                self.job(Job::Load).is_some() || self.next_deadline().is_some(),
                "it would wait for ever"
            );
        }
        let request = self.inbox.object.as_deref().and_then(Request::of).map(|(id, _)| id);
        if request.is_some() && self.job(Job::WayBack).is_none() && !matches!(phase, Phase::Restoring { .. })
        {
            assert_eq!(status.answer.as_ref().map(|answer| answer.id.clone()), request);
        }
    }

    fn start(&mut self, job: Job, action: Action) {
        self.take(job);
        self.jobs.push((job, action));
    }

    fn job(&self, job: Job) -> Option<&Action> {
        self.jobs.iter().find(|it| it.0 == job).map(|it| &it.1)
    }

    fn take(&mut self, job: Job) -> Option<Action> {
        self.jobs.extract_if(.., |it| it.0 == job).next().map(|it| it.1)
    }

    fn live(&self) -> Option<Sha256> {
        self.serving.as_ref().map(|lineup| lineup.live)
    }

    fn next_deadline(&self) -> Option<Instant> {
        self.machine.deadlines().filter(|at| *at > self.seen.now).min()
    }

    /// The machine is woken at its own deadlines alone.
    fn wait(&mut self, time: Duration) {
        let end = self.seen.now + time;
        while self.seen.now < end {
            let deadline = self.next_deadline().filter(|at| *at <= end);
            let now = deadline.unwrap_or(end);
            self.seen.wall_clock += now - self.seen.now;
            self.seen.now = now;
            deadline.into_iter().for_each(|_| self.send(Event::Wake));
        }
    }

    fn deliver(&mut self) {
        self.send(Event::Inbox(self.inbox.clone()));
    }

    fn set_offer(&mut self, number: u8, settings: &str) {
        let files = PluginFiles {
            code: Some(vec![number].into()),
            settings: Some(format!("{settings}\n").into()),
            signature: None,
        };
        self.inbox.offers = vec![Offer { source: "directory".into(), files: Ok(files), push: None }];
    }

    fn offer(&mut self, number: u8, settings: &str) {
        self.set_offer(number, settings);
        self.deliver();
    }

    fn withdraw(&mut self) {
        self.inbox.offers.clear();
        self.deliver();
    }

    fn set_spec(&mut self, spec: serde_json::Value) {
        let object = json!({"metadata": {"name": "a", "uid": "1"}, "spec": spec}).to_string();
        self.inbox.object = Some(Arc::new(Object::parse(&object, &plugin_object::resource().kind).unwrap()));
    }

    /// Returns the refusal.
    fn request(&mut self, action: plugin_object::Action) -> Option<String> {
        self.requests += 1;
        self.set_spec(json!({"request": Request { id: self.requests.to_string(), action }}));
        self.deliver();
        if matches!(self.job(Job::WayBack), Some(Action::TryWayBack { policy: None, .. })) {
            self.finish_way_back(None);
        }
        self.written.answer.clone()?.refusal
    }

    /// Ends the fetch or the trial that runs.
    fn finish_load(&mut self, result: Result<Option<Objection>, RevisionError>) {
        match self.take(Job::Load) {
            Some(Action::Fetch(offer)) => {
                let fetched = result.map(|_| v(offer.files.unwrap().code.unwrap()[0]));
                self.untrusted.retain(|it| fetched != Ok(*it));
                self.send(Event::Fetched(fetched));
            }
            Some(trial @ (Action::Try(_) | Action::Resume)) => {
                let digest = self.machine.status().offered.expect("only what was fetched is tried");
                let result =
                    result.map(|objection| objection.filter(|_| trial != Action::Try(Need::Loading)));
                self.in_memory.extend(matches!(result, Ok(None)).then_some(digest));
                self.send(Event::Tried(
                    result.map(|objection| (summary(digest), Assessment { objection, removals: None })),
                ));
            }
            _ => {}
        }
    }

    /// Takes an offer as far as the installation of its CRDs.
    fn vet(&mut self, number: u8, converts: bool) {
        self.offer(number, "");
        self.finish_load(Ok(None));
        self.take(Job::Load);
        self.in_memory.insert(v(number));
        self.send(Event::Vetted { converts });
        assert_eq!(self.job(Job::Load), Some(&Action::Resume));
    }

    fn finish_loading(&mut self, objection: Option<Objection>) {
        (0..2).for_each(|_| self.finish_load(Ok(objection.clone())));
    }

    fn fail(&mut self, number: u8, parents: &[&str]) {
        let parent =
            |name: &&str| ParentId { controller: "a".into(), namespace: None, name: name.to_string() };
        self.seen.failing = [(v(number), parents.iter().map(parent).collect())].into();
        self.send(Event::Wake);
    }

    fn judge(&mut self, judgement: Judgement) {
        if self.take(Job::Investigate).is_some() {
            self.send(Event::Investigated(Ok(judgement)));
        }
    }

    fn finish_way_back(&mut self, objection: Option<Objection>) {
        if self.take(Job::WayBack).is_some() {
            self.send(Event::WayBackTried(Ok(Assessment { objection, removals: Some("It goes.".into()) })));
        }
    }

    fn count(&mut self, parents: usize) {
        if let Some(Action::Count(controllers)) = self.take(Job::Count) {
            self.send(Event::Counted(Ok(vec![parents; controllers.len()])));
        }
    }

    /// Restarts with keys that have not signed these versions.
    fn distrust(&mut self, versions: &[u8]) {
        self.untrusted = versions.iter().map(|number| v(*number)).collect();
        self.restart(true);
    }

    /// Only what the cluster stores is left.
    fn restart(&mut self, is_handover: bool) {
        self.machine = Machine::new(subject(), self.written.clone(), is_handover);
        (self.jobs, self.in_memory, self.serving) = (Vec::new(), BTreeSet::new(), None);
        self.deliver();
    }
}

#[test]
fn a_first_version_is_fetched_tried_and_stored_and_then_serves() {
    let mut rig = Rig::new();
    rig.offer(1, "");
    rig.finish_load(Ok(None));
    assert_eq!((rig.job(Job::Load), rig.written.state), (Some(&Action::Try(Need::Trial)), State::Checking));
    rig.finish_load(Ok(None));
    assert_eq!((rig.live(), rig.written.state), (Some(v(1)), State::Live));
}

#[test]
fn at_rest_it_starts_nothing_and_its_status_stays_as_it_is() {
    let mut rig = Rig::after(&[1, 2], "");
    let before = rig.written.clone();
    rig.wait(seconds(1000));
    assert_eq!((rig.jobs.len(), rig.written), (0, before));
}

#[test]
fn the_counts_of_parents_are_written_only_at_intervals() {
    let mut rig = Rig::after(&[1], "");
    rig.seen.stats.parents = 7;
    rig.send(Event::Wake);
    assert_eq!(rig.written.parents, 0);
    rig.wait(COUNT_INTERVAL);
    assert_eq!(rig.written.parents, 7);
}

#[test]
fn a_held_version_leaves_the_old_one_serving_until_it_is_approved() {
    let mut rig = Rig::after(&[1], "");
    rig.offer(2, "");
    rig.finish_loading(Some(fault()));
    assert_eq!((rig.live(), rig.written.state), (Some(v(1)), State::Held));
    assert_eq!(rig.request(Approve { digest: v(2) }), None);
    assert_eq!(rig.job(Job::Load), Some(&Action::Try(Need::Loading)));
}

#[test]
fn a_version_that_converts_is_kept_from_before_its_crds_until_others_are_installed() {
    let mut rig = Rig::after(&[1], "");
    rig.vet(2, true);
    assert!(rig.copies.contains(&v(2)) && rig.written.rollout.converters == [v(2)]);
    rig.finish_load(Err(RevisionError::Undecided("a cache is empty".into())));
    rig.vet(3, true);
    rig.offer(4, "");
    rig.finish_loading(Some(fault()));
    assert_eq!(rig.written.rollout.to_keep(), [v(1), v(2), v(3)]);

    rig.vet(5, true);
    rig.finish_load(Ok(Some(fault())));
    assert_eq!(rig.written.rollout.to_keep(), [v(1), v(5)]);
    rig.vet(6, false);
    rig.finish_load(Ok(Some(fault())));
    assert_eq!(rig.written.rollout.to_keep(), [v(1)]);
}

#[test]
fn a_failed_load_is_tried_again_after_a_backoff_unless_the_files_are_invalid() {
    for (error, state, is_retried) in [
        (RevisionError::Waiting("no".into()), State::Waiting, true),
        (RevisionError::Conflict("no".into()), State::Refused, true),
        (RevisionError::Invalid("no".into()), State::Refused, false),
    ] {
        let mut rig = Rig::new();
        rig.offer(1, "");
        rig.finish_load(Err(error));
        assert_eq!(rig.job(Job::Load), None);
        rig.wait(seconds(1));
        assert_eq!((rig.job(Job::Load).is_some(), rig.written.state), (is_retried, state));
    }
}

#[test]
fn a_load_that_times_out_is_tried_again_ever_more_rarely() {
    let mut rig = Rig::new();
    rig.offer(1, "");
    rig.finish_load(Ok(None));
    for wait in [5, 20, 80, 320, 1280, 3600, 3600] {
        rig.finish_load(Err(RevisionError::TimedOut("slow".into())));
        rig.wait(seconds(wait - 1));
        assert_eq!((rig.job(Job::Load), rig.written.state), (None, State::Waiting));
        rig.wait(seconds(1));
    }
    rig.finish_load(Ok(None));
    assert_eq!(rig.live(), Some(v(1)));
}

#[test]
fn a_restart_on_a_busy_machine_keeps_the_versions_unless_the_live_one_never_loads() {
    for (busy_for, kept) in [(100, vec![v(2), v(1)]), (200, vec![])] {
        let mut rig = Rig::after(&[1, 2], "");
        rig.is_machine_busy = true;
        rig.restart(true);
        rig.wait(seconds(busy_for));
        rig.is_machine_busy = false;
        rig.wait(seconds(10));
        assert_eq!((rig.live(), rig.written.rollout.to_keep()), (kept.first().copied(), kept));
    }
}

#[test]
fn after_a_restart_the_last_good_version_waits_for_the_offered_one_but_not_for_long() {
    let mut rig = Rig::after(&[1], "");
    rig.set_offer(2, "");
    rig.restart(false);
    rig.wait(HEAD_START - seconds(1));
    assert_eq!(rig.live(), None);
    rig.wait(seconds(1));
    assert_eq!(rig.live(), Some(v(1)));
}

#[test]
fn the_head_start_ends_with_the_offered_versions_first_outcome_and_a_handover_has_none() {
    let mut rig = Rig::after(&[1], "");
    rig.restart(false);
    rig.finish_load(Err(RevisionError::Waiting("no".into())));
    assert_eq!(rig.live(), Some(v(1)));
    rig.restart(true);
    assert_eq!(rig.live(), Some(v(1)));
}

#[test]
fn a_restart_waits_for_a_copy_that_cannot_be_read_and_gives_up_one_that_is_lost() {
    let mut rig = Rig::after(&[1, 2], "");
    rig.are_copies_readable = false;
    rig.restart(true);
    assert_eq!((rig.written.state, rig.written.digest, rig.jobs.len()), (State::Waiting, Some(v(2)), 0));
    rig.are_copies_readable = true;
    rig.copies.remove(&v(2));
    rig.wait(seconds(1));
    assert_eq!((rig.live(), rig.written.rollout.to_keep()), (None, vec![]));
}

#[test]
fn an_untrusted_live_version_stops_and_nothing_is_lost_until_it_is_signed_or_the_keys_change() {
    let mut rig = Rig::after(&[1, 2], "");
    let rollout = rig.written.rollout.clone();
    for is_signed_later in [false, true] {
        rig.distrust(&[1, 2]);
        rig.finish_load(Err(RevisionError::Conflict("it is not signed".into())));
        assert_eq!((rig.live(), rig.written.state, rig.written.digest), (None, State::Refused, None));
        assert!(rig.written.message.contains("does not run, as it is not signed"));
        assert!(rig.request(Rollback { digest: v(2), force: true }).unwrap().contains("not trusted"));
        if is_signed_later {
            rig.wait(seconds(1));
        } else {
            rig.distrust(&[]);
        }
        rig.finish_load(Ok(None));
        assert_eq!(
            (rig.live(), rig.written.state, &rig.written.rollout),
            (Some(v(2)), State::Live, &rollout)
        );
    }
    assert!(rig.request(Rollback { digest: v(2), force: true }).unwrap().contains("not signed"));
    assert_eq!(rig.written.rollout, rollout);
}

#[test]
fn a_signed_version_replaces_an_untrusted_one_as_a_first_version_unless_its_settings_have_gone() {
    let mut rig = Rig::after(&[1, 2], "");
    rig.set_offer(3, "");
    rig.inbox.offers[0].files.as_mut().unwrap().settings = None;
    rig.distrust(&[1, 2]);
    assert_eq!((rig.written.state, rig.jobs.len()), (State::Refused, 0));
    rig.offer(3, "");
    rig.finish_loading(None);
    assert_eq!((rig.live(), rig.written.rollout.to_keep()), (Some(v(3)), vec![v(3)]));
}

#[test]
fn an_untrusted_canary_is_dropped_and_a_signed_one_serves_alone_only_if_it_is_approved() {
    let mut rig = Rig::after(&[1, 2], CANARY);
    rig.distrust(&[2]);
    assert_eq!(rig.serving, Some(Lineup { live: v(1), canary: None, paused: false }));
    rig.finish_loading(None);

    rig.distrust(&[1]);
    rig.finish_load(Ok(None));
    rig.wait(seconds(1000));
    assert_eq!((rig.live(), rig.written.state), (None, State::Refused));
    assert_eq!((rig.request(Approve { digest: v(2) }), rig.live()), (None, Some(v(2))));
}

#[test]
fn probation_brings_back_no_untrusted_version() {
    let mut rig = Rig::after(&[1, 2], "");
    rig.distrust(&[1]);
    rig.fail(2, &["a"]);
    assert_eq!((rig.live(), rig.job(Job::Investigate)), (Some(v(2)), None));
}

#[test]
fn a_pause_counts_at_once_and_its_end_waits_for_the_fix_that_comes_with_it() {
    let mut rig = Rig::after(&[1], "");
    rig.offer(1, "paused: true");
    assert!(rig.written.paused);
    rig.offer(2, "");
    rig.finish_load(Ok(None));
    assert!(rig.written.paused);
    rig.finish_load(Ok(None));
    assert_eq!(rig.serving, Some(Lineup { live: v(2), canary: None, paused: false }));
}

#[test]
fn a_version_that_is_to_blame_is_rolled_back_even_after_a_restart() {
    let mut rig = Rig::after(&[1, 2], "");
    rig.restart(false);
    rig.finish_load(Ok(None));
    rig.fail(2, &["a"]);
    rig.judge(Judgement::RollBack(fault()));
    assert_eq!((rig.live(), rig.written.state), (Some(v(1)), State::RolledBack));
}

#[test]
fn a_judgement_that_comes_after_the_parents_have_recovered_changes_nothing() {
    let mut rig = Rig::after(&[1, 2], "");
    rig.fail(2, &["a"]);
    rig.seen.failing.clear();
    rig.judge(Judgement::RollBack(fault()));
    assert_eq!(rig.live(), Some(v(2)));
}

#[test]
fn parents_are_investigated_again_only_when_another_fails_or_after_a_while() {
    let mut rig = Rig::after(&[1, 2], "");
    rig.fail(2, &["a"]);
    rig.judge(Judgement::Blameless);
    assert_eq!(rig.job(Job::Investigate), None);
    rig.fail(2, &["a", "b"]);
    assert!(rig.job(Job::Investigate).is_some());
    rig.judge(Judgement::Stays { fault: fault(), harm: Objection::FailsMore });
    assert!(rig.written.message.contains("is not brought back"));
    rig.wait(REINVESTIGATE_AFTER);
    assert!(rig.job(Job::Investigate).is_some());
    rig.fail(2, &[]);
    assert!(rig.jobs.is_empty() && !rig.written.message.contains("is not brought back"));
}

#[test]
fn a_judgement_that_comes_after_the_probation_changes_nothing() {
    let mut rig = Rig::after(&[1, 2], "rollout: {probationSeconds: 1}");
    rig.fail(2, &["a"]);
    rig.wait(seconds(1));
    assert!(rig.job(Job::Investigate).is_some());
    rig.judge(Judgement::RollBack(fault()));
    assert_eq!(rig.live(), Some(v(2)));
}

#[test]
fn a_canary_is_promoted_on_time_but_not_while_it_is_investigated() {
    let [mut sound, mut doubted] = [(); 2].map(|()| Rig::after(&[1, 2], CANARY));
    sound.wait(seconds(60));
    assert_eq!(sound.written.state, State::Canary);
    sound.wait(seconds(1));
    assert_eq!(sound.live(), Some(v(2)));
    doubted.fail(2, &["a"]);
    doubted.wait(seconds(100));
    assert_eq!(doubted.live(), Some(v(1)));
    doubted.fail(2, &[]);
    assert_eq!(doubted.live(), Some(v(2)));
}

#[test]
fn a_rollback_by_hand_is_refused_until_the_version_before_can_be_loaded() {
    let mut rig = Rig::after(&[1, 2], "");
    rig.restart(true);
    rig.are_copies_readable = false;
    assert!(rig.request(Rollback { digest: v(2), force: true }).unwrap().contains("cannot be loaded yet"));
    rig.are_copies_readable = true;
    assert_eq!((rig.request(Rollback { digest: v(2), force: true }), rig.live()), (None, Some(v(1))));
}

#[test]
fn a_rollback_by_hand_waits_for_its_shadow_run_and_is_refused_if_that_finds_harm() {
    for (objection, live) in [(Some(fault()), 2), (None, 1)] {
        let mut rig = Rig::after(&[1, 2], "");
        rig.request(Rollback { digest: v(2), force: false });
        assert_eq!((rig.live(), &rig.written.answer), (Some(v(2)), &None));
        rig.finish_way_back(objection);
        assert_eq!((rig.live(), rig.written.removals.as_deref()), (Some(v(live)), Some("It goes.")));
        assert_eq!(rig.written.answer.unwrap().refusal.is_some_and(|why| why.contains("--force")), live == 2);
    }
}

#[test]
fn settings_that_have_gone_end_no_pause_and_start_no_version_also_after_a_restart() {
    let mut rig = Rig::after(&[1], "paused: true");
    rig.inbox.offers[0].files.as_mut().unwrap().settings = None;
    rig.deliver();
    rig.wait(GRACE);
    for _ in 0..2 {
        assert_eq!((rig.written.state, rig.jobs.len()), (State::Refused, 0));
        assert_eq!(rig.serving, Some(Lineup { live: v(1), canary: None, paused: true }));
        rig.restart(false);
    }
    rig.offer(2, "{}");
    rig.finish_loading(None);
    assert_eq!(rig.serving, Some(Lineup { live: v(2), canary: None, paused: false }));
}

#[test]
fn a_plugin_stops_once_its_source_has_gone_for_good_and_is_forgotten_with_its_object() {
    let mut rig = Rig::after(&[1], "");
    rig.withdraw();
    assert_eq!(rig.live(), Some(v(1)));
    rig.wait(GRACE);
    assert_eq!((rig.live(), rig.written.state), (None, State::Removed));
    assert_eq!(rig.request(Rollback { digest: v(1), force: true }).unwrap(), "no source offers the plugin");
    rig.inbox.object = None;
    rig.deliver();
    assert!(matches!(rig.machine.phase, Phase::Forgotten));
}

#[test]
fn its_own_objects_are_repaired_at_intervals_but_not_once_its_source_has_gone() {
    let mut rig = Rig::after(&[1], "");
    rig.wait(REPAIR_INTERVAL * 3 - seconds(1));
    assert_eq!(rig.repairs, 2);
    rig.withdraw();
    rig.wait(GRACE * 10);
    assert_eq!(rig.repairs, 2);
}

#[test]
fn a_retired_controller_is_remembered_until_no_parent_has_its_finalizer() {
    let mut rig = Rig::after(&[1], "");
    rig.withdraw();
    rig.wait(GRACE);
    rig.count(3);
    assert!(rig.written.message.contains("(3 now)") && rig.jobs.is_empty());
    rig.wait(RECOUNT_AFTER);
    rig.count(0);
    assert_eq!((rig.written.controllers.len(), rig.next_deadline()), (0, None));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(16), failure_persistence: None, ..Config::default() })]

    /// The invariants are in `Rig::carry_out` and `Rig::check`.
    #[test]
    fn whatever_happens_only_stored_versions_serve_and_an_approved_offer_serves_in_the_end(
        events in proptest::collection::vec((0..17u8, 1..4u8, 0..4usize), 0..80),
    ) {
        let mut rig = Rig::after(&[1], "");
        for (event, number, variant) in events {
            let error = [RevisionError::Waiting, RevisionError::Invalid, RevisionError::Conflict, RevisionError::Undecided][variant];
            match event {
                0 | 1 => rig.offer(number, ["", "", CANARY, "paused: true"][variant]),
                2 | 3 => rig.finish_loading(None),
                4 => rig.finish_load(Ok(Some(fault()))),
                5 => rig.finish_load(Err(error("no".into()))),
                6 => rig.fail(number, &["a", "b", "c"][..variant]),
                7 => rig.judge(Judgement::RollBack(fault())),
                8 => rig.judge([Judgement::Blameless, Judgement::Stays { fault: fault(), harm: fault() }][variant % 2].clone()),
                9 => drop(rig.request([Approve { digest: v(number) }, Rollback { digest: v(number), force: variant == 1 }][variant % 2])),
                10 => rig.withdraw(),
                11 => rig.restart(variant == 0),
                12 => rig.are_copies_readable = variant != 0,
                13 => rig.count(variant),
                14 => rig.finish_way_back((variant == 0).then(fault)),
                _ => rig.wait(seconds([1, 5, 15, 70][variant])),
            }
        }
        rig.are_copies_readable = true;
        rig.offer(9, &format!("rollout: {{approve: '{}'}}", v(9)));
        rig.finish_loading(None);
        prop_assert_eq!((rig.live(), rig.written.state), (Some(v(9)), State::Live));
    }
}
