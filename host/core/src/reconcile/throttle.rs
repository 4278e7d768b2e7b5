//! Slows down writes that keep repeating: a fight with another controller, or a plugin that never rests.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::task::{Effect, Task, Work};
use crate::model::contract::{Drift, HostError, reason};
use crate::model::hash::hash;
use crate::model::json::{self, Digest};

/// The same repair within this time is another round of a fight.
const FIGHT_WINDOW: Duration = Duration::from_secs(10);
/// A different write within this time, with nothing else changed, is another turn of a loop.
const LOOP_WINDOW: Duration = Duration::from_secs(3);
const FREE_ROUNDS: u32 = 5;
const FREE_TURNS: u32 = 10;
const FREE_CALLS: u32 = 2;
const LONGEST_DELAY: Duration = Duration::from_secs(300);

pub struct Attempt<'a> {
    /// What is written to, in words.
    pub subject: String,
    pub asked: Digest,
    pub drift: &'a [Drift],
    pub nature: Nature,
    /// Something other than the subject and our own writes started the pass.
    pub triggered: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Nature {
    /// Asking for the same again means that someone undid it.
    Contestable,
    Uncontested,
    Call,
}

#[derive(Default)]
pub struct WriteThrottle {
    /// By the subject's hash. A parent at rest keeps those of its last writes, so they are small.
    streaks: HashMap<u64, Box<Streak>>,
    premise: (Digest, u64),
    pass: u64,
    /// The timer of a failure's backoff has started this pass, which is no news.
    is_retry: bool,
}

struct Streak {
    asked: Digest,
    paths: Box<[u64]>,
    is_fight: bool,
    is_call: bool,
    repeats: u32,
    written: Instant,
    wanted: (u64, Instant),
    not_before: Option<Instant>,
    complaint: Option<String>,
}

impl Streak {
    fn new(attempt: &Attempt, pass: u64, now: Instant) -> Self {
        let paths = attempt.drift.iter().map(|drift| hash(&drift.path)).collect();
        let asked = attempt.asked;
        Self {
            asked,
            paths,
            is_fight: false,
            is_call: attempt.nature == Nature::Call,
            repeats: 0,
            written: now,
            wanted: (pass, now),
            not_before: None,
            complaint: None,
        }
    }
}

impl WriteThrottle {
    /// Starts a pass. A change to the parent's content or to the plugin's version ends every streak.
    pub fn begin(&mut self, parent: Digest, version: u64, is_retry: bool) {
        (self.pass, self.is_retry) = (self.pass + 1, is_retry);
        if std::mem::replace(&mut self.premise, (parent, version)) != (parent, version) {
            self.streaks.clear();
        }
    }

    /// The plugin itself changed the parent, which ends no streak.
    pub fn changed_parent(&mut self, parent: Digest) {
        self.premise.0 = parent;
    }

    /// A write failed, so backoff paces it instead.
    pub fn forget(&mut self, subject: &str) {
        self.streaks.remove(&hash(subject));
    }

    /// Makes the writes and calls that keep repeating fail. `triggered` is as in [`Attempt`].
    pub fn hold_back(&mut self, tasks: &mut [Task], triggered: bool, now: Instant) {
        let does = |task: &Task, effects: &[Effect]| {
            task.write().is_some_and(|write| effects.contains(&write.effect))
        };
        let has = |effects| tasks.iter().any(|task| does(task, effects));
        // A child with a new name in each pass is never the same subject twice.
        let renaming = (has(&[Effect::Create]) && has(&[Effect::Delete, Effect::Release, Effect::Retain]))
            .then(|| {
                let name =
                    Drift { path: ".metadata.name".into(), desired: None, actual: None, manager: None };
                let (subject, asked) = ("a child".into(), Default::default());
                self.admit(
                    &Attempt { subject, asked, drift: &[name], nature: Nature::Uncontested, triggered },
                    now,
                )
            });
        for task in tasks {
            if let Some(Err(slowed)) = &renaming
                && does(task, &[Effect::Create, Effect::Delete, Effect::Release, Effect::Retain])
            {
                task.work = Work::Fail(slowed.clone());
            }
            let attempt = match &task.work {
                Work::Write(write) => Attempt {
                    subject: write.target.to_string(),
                    asked: write.asked,
                    drift: &write.drift,
                    nature: Nature::Contestable,
                    triggered,
                },
                Work::Call(request, _) => Attempt {
                    subject: request.to_string(),
                    asked: json::digest_of(&hash(request).to_be_bytes()),
                    drift: &[],
                    nature: Nature::Call,
                    triggered: triggered && !self.is_retry,
                },
                Work::Act(act) if task.wait.is_none() => Attempt {
                    subject: act.to_string(),
                    asked: json::digest_of(&act.asked().0),
                    drift: &[],
                    nature: Nature::Call,
                    triggered: triggered && !self.is_retry,
                },
                _ => continue,
            };
            if let Err(slowed) = self.admit(&attempt, now) {
                task.work = Work::Fail(slowed);
            }
        }
    }

    pub fn admit(&mut self, attempt: &Attempt, now: Instant) -> Result<(), HostError> {
        let fresh = Streak::new(attempt, self.pass, now);
        let Some(streak) = self.streaks.get_mut(&hash(&attempt.subject)) else {
            self.streaks.insert(hash(&attempt.subject), fresh.into());
            return Ok(());
        };
        if streak.wanted.0 == self.pass && streak.not_before.is_none() {
            return Ok(());
        }
        let is_repair = attempt.nature == Nature::Contestable && streak.asked == attempt.asked;
        let recurring = attempt.drift.iter().find(|drift| streak.paths.contains(&hash(&drift.path)));
        let (is_waiting, never_rested) = (streak.not_before.is_some(), streak.wanted.0 + 1 >= self.pass);
        let since = now - streak.written;
        let continues = if is_repair {
            (recurring.is_some() || streak.paths == fresh.paths) && (is_waiting || since < FIGHT_WINDOW)
        } else if streak.is_call && is_waiting {
            // A pass that sees its outcome may come between any two that want it.
            true
        } else {
            !streak.is_fight
                && ((is_waiting && never_rested)
                    || (since < LOOP_WINDOW && (never_rested || !attempt.triggered)))
        };
        if !continues {
            **streak = fresh;
            return Ok(());
        }
        (streak.wanted, streak.is_fight) = (fresh.wanted, is_repair);
        if !is_waiting {
            streak.repeats += u32::from(is_repair || !attempt.triggered);
            let free = match attempt.nature {
                Nature::Call if streak.asked == attempt.asked => FREE_CALLS,
                _ if is_repair => FREE_ROUNDS,
                _ => FREE_TURNS,
            };
            if let Some(beyond) = streak.repeats.checked_sub(free + 1) {
                streak.not_before = Some(now + Duration::from_secs(1 << beyond.min(20)).min(LONGEST_DELAY));
                streak.complaint.get_or_insert_with(|| {
                    complaint(attempt, recurring.or(attempt.drift.first()), is_repair)
                });
            }
        }
        if streak.not_before.is_some_and(|time| now < time) {
            return Err(HostError::new(reason::SLOWED, streak.complaint.clone().unwrap_or_default()));
        }
        (streak.asked, streak.paths, streak.written, streak.not_before) =
            (fresh.asked, fresh.paths, now, None);
        Ok(())
    }

    /// What is being slowed, and when to look again. It lasts a while past the last write, so that it does not flap.
    pub fn complaint(&self, now: Instant) -> Option<(&str, Instant)> {
        let live = self.streaks.values().filter_map(|streak| {
            let waits = streak.not_before.filter(|_| streak.wanted.0 == self.pass);
            let until = waits.or(Some(streak.wanted.1 + FIGHT_WINDOW).filter(|until| now < *until))?;
            Some((streak.complaint.as_deref()?, until))
        });
        live.reduce(|(first, soonest), (other, until)| (first.min(other), soonest.min(until)))
    }

    /// Ends a pass, and drops the streaks that nothing can continue.
    pub fn end(&mut self, now: Instant) {
        self.streaks.retain(|_, streak| {
            let last =
                streak.not_before.filter(|_| streak.is_call).unwrap_or(streak.wanted.1).max(streak.wanted.1);
            streak.wanted.0 == self.pass || now < last + FIGHT_WINDOW
        });
    }
}

fn complaint(attempt: &Attempt, drift: Option<&Drift>, is_fight: bool) -> String {
    let subject = &attempt.subject;
    let what = match drift {
        _ if attempt.nature == Nature::Call => format!("the plugin repeats {subject} in every pass"),
        Some(Drift { path, manager, .. }) if is_fight => {
            format!("{} keeps changing {path} of {subject}", manager.as_deref().unwrap_or("something else"))
        }
        Some(Drift { path, .. }) => format!("the plugin gives a new {path} for {subject} in every pass"),
        None if is_fight => format!("something else keeps undoing the writes to {subject}"),
        None => format!("the plugin writes to {subject} in every pass"),
    };
    format!("{what}, so this is slowed down")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs a pass every 100 ms for ten minutes, and counts the writes let through.
    fn writes(mut wish: impl FnMut(u32) -> Option<(u32, bool)>) -> (usize, Option<String>) {
        let drift =
            [Drift { path: ".spec.x".into(), desired: None, actual: None, manager: Some("rival".into()) }];
        let (mut throttle, mut now, mut count) = (WriteThrottle::default(), Instant::now(), 0);
        for pass in 0..6000 {
            now += Duration::from_millis(100);
            throttle.begin(Digest::default(), 0, false);
            if let Some((body, triggered)) = wish(pass) {
                let asked = crate::model::json::digest_of(&body.to_be_bytes());
                let attempt = Attempt {
                    subject: "it".into(),
                    asked,
                    drift: &drift,
                    nature: Nature::Contestable,
                    triggered,
                };
                count += usize::from(throttle.admit(&attempt, now).is_ok());
            }
            throttle.end(now);
        }
        (count, throttle.complaint(now).map(|(message, _)| message.to_owned()))
    }

    #[test]
    fn a_fight_is_slowed_and_names_the_rival() {
        let (count, complaint) = writes(|_| Some((0, true)));
        assert!((10..20).contains(&count), "{count}");
        assert!(complaint.unwrap().starts_with("rival keeps changing .spec.x of it"));
    }

    #[test]
    fn a_desire_that_never_repeats_is_slowed() {
        let (count, complaint) = writes(|pass| Some((pass, false)));
        assert!((15..25).contains(&count), "{count}");
        assert!(complaint.unwrap().contains("a new .spec.x"));
    }

    #[test]
    fn writes_that_follow_real_changes_are_never_slowed() {
        assert_eq!(writes(|pass| Some((pass, true))), (6000, None));
        assert_eq!(writes(|pass| (pass % 200 == 0).then_some((0, false))), (30, None));
    }

    #[test]
    fn the_complaint_ends_with_the_fight() {
        assert_eq!(writes(|pass| (pass < 100).then_some((0, false))).1, None);
    }
}
