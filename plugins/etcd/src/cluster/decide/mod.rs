//! From the goal, the roster and what is seen, to one safe move. Nothing here reads or writes anything.

mod founding;
mod membership;
#[cfg(test)]
mod model;
#[cfg(test)]
mod tests;

use super::goal::Goal;
use super::moves::Move;
use super::roster::{Member, Roster, Stage};
use super::seen::Seen;
use crate::clock::seconds_between;

/// How many seconds a new member has to get its volume, its image and its data, before another is tried.
const TIME_TO_START: i64 = 15 * 60;

#[derive(Clone, Debug)]
pub struct Decision {
    /// To be stored, with the move in it.
    pub roster: Roster,
    pub next: Move,
    /// Why the version that the spec asks for is not used.
    pub refusal: Option<String>,
}

pub fn decide(mut goal: Goal, mut roster: Roster, seen: &Seen) -> Decision {
    roster.note(seen);
    let refusal = goal.hold_version(&roster);
    let next = Situation { goal: &goal, roster: &roster, seen }.next();
    next.enter(&mut roster, &goal, &seen.now);
    Decision { roster, next, refusal }
}

#[derive(Clone, Copy)]
struct Situation<'a> {
    goal: &'a Goal,
    roster: &'a Roster,
    seen: &'a Seen,
}

impl Situation<'_> {
    fn next(self) -> Move {
        match (self.roster.at(Stage::Founding).next(), &self.seen.quorum) {
            (Some(founder), _) => self.tend_founder(founder),
            (None, _) if !self.roster.formed => self.found(),
            (None, None) if self.seen.ailing => Move::wait(
                "Unhealthy",
                "There is a leader, but no member is healthy. If that lasts, see etcdctl alarm list",
            ),
            (None, None) => self.recover(),
            (None, Some(quorum)) => membership::next(self, quorum),
        }
    }

    /// For how many seconds it has been healthy, or has not.
    fn unchanged_for(self, member: &Member) -> i64 {
        seconds_between(&member.since, &self.seen.now)
    }

    fn quorum_unchanged_for(self) -> i64 {
        self.roster.quorum_since.as_ref().map_or(0, |since| seconds_between(since, &self.seen.now))
    }

    fn never_started(self, member: &Member) -> bool {
        !member.healthy && self.unchanged_for(member) >= TIME_TO_START
    }

    fn wait_for(self, member: &Member, reason: &'static str, what: &str) -> Move {
        match self.seen.of(member).pod.as_ref().and_then(|pod| pod.trouble.as_ref()) {
            Some(trouble) => Move::wait(reason, format!("{} {what}: {trouble}", member.name)),
            None => Move::wait(reason, format!("{} {what}", member.name)),
        }
    }
}
