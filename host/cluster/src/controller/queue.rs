//! One plugin's queue: one entry for each parent, three priorities, timers, and never two passes on one parent.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::Hash;
use std::sync::Arc;
use std::time::{Duration, Instant};

use homeostat_core::model::hash::hash;
use homeostat_core::model::object::Object;

/// One turn in this many goes to the lowest priority that is waiting, so that nothing starves.
const LOWEST_TURN: u64 = 8;
/// Versions kept of each changed object. A pass writes fewer, so a full list includes someone else's change.
const VERSIONS: usize = 16;
/// How many of the objects that woke a parent can be named afterwards.
const NAMED: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// Someone changed the parent itself.
    Spec,
    /// A child, or something that the last pass read, changed, or an event says so of the outside world.
    Dependency,
    /// Timers, retries, reloads, and a look at our own writes.
    Routine,
}

/// Why a parent is due.
#[derive(Clone, Debug, Default)]
pub struct Triggers {
    /// By the hash of its UID, the first versions in which each object was seen to change, and how urgent that is.
    objects: HashMap<u64, (Vec<u64>, Priority)>,
    /// A timer, a reload, or a cache that came or went.
    other: bool,
    /// The last CloudEvent that named the parent, in words.
    pub event: Option<Box<str>>,
    /// The first few of `objects`, and of those that the parent's own writes changed.
    named: Vec<Arc<Object>>,
}

/// The hash of an object's UID, and its resource version or [`GONE`].
pub type Stamp = (u64, u64);
pub const GONE: u64 = u64::MAX;

impl Triggers {
    /// True where anything but these objects woke the parent.
    pub fn beyond(&self, uids: &HashSet<u64>) -> bool {
        self.other || self.event.is_some() || self.objects.keys().any(|uid| !uids.contains(uid))
    }

    pub fn count(&self) -> usize {
        self.objects.len()
    }

    /// Some of the objects that changed, each with whether it is gone.
    pub fn named(&self) -> impl Iterator<Item = (&Arc<Object>, bool)> {
        let is_gone = |object: &Object| Some(self.objects.get(&hash(object.uid()))?.0.contains(&GONE));
        self.named.iter().filter_map(move |object| Some((object, is_gone(object)?)))
    }

    fn priority(&self) -> Option<Priority> {
        self.objects
            .values()
            .map(|(_, priority)| *priority)
            .chain(self.event.is_some().then_some(Priority::Dependency))
            .chain(self.other.then_some(Priority::Routine))
            .min()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum State {
    #[default]
    Idle,
    /// A dependency has changed, and more are expected to.
    Gathering,
    Waiting(Priority),
    Running,
}

#[derive(Default)]
struct Entry {
    state: State,
    triggers: Triggers,
    timer: Option<Instant>,
    /// When it began to wait, or to run.
    since: Option<Instant>,
    waited: Duration,
    /// Until then, what its dependencies report is gathered for one pass.
    gathers_until: Option<Instant>,
}

/// What is to follow a pass.
#[derive(Debug, Default)]
pub struct Next {
    /// The pass's own writes, which do not count as changes that it has yet to see.
    pub written: Vec<Stamp>,
    pub at_once: bool,
    pub timer: Option<Instant>,
    /// No dependency starts a pass before this.
    pub gather_until: Option<Instant>,
}

pub struct Queue<Id> {
    /// Only the parents that are waiting, running or have a timer.
    entries: HashMap<Id, Entry>,
    /// By priority. A parent whose priority has risen stays in its old list too, and is skipped there.
    ready: [VecDeque<Id>; 3],
    timers: BTreeSet<(Instant, Id)>,
    gathering: BTreeSet<(Instant, Id)>,
    turns: u64,
}

impl<Id> Default for Queue<Id> {
    fn default() -> Self {
        let (timers, gathering) = Default::default();
        Self { entries: HashMap::new(), ready: Default::default(), timers, gathering, turns: 0 }
    }
}

impl<Id: Clone + Hash + Ord> Queue<Id> {
    /// `cause` is the object that changed, where there is one.
    pub fn wake(&mut self, id: &Id, priority: Priority, cause: Option<Stamp>) {
        let triggers = &mut self.entries.entry(id.clone()).or_default().triggers;
        match cause {
            Some((uid, version)) => {
                let (versions, urgency) = triggers.objects.entry(uid).or_insert((Vec::new(), priority));
                *urgency = priority.min(*urgency);
                if !versions.contains(&version) && versions.len() < VERSIONS {
                    versions.push(version);
                }
            }
            None => triggers.other = true,
        }
        self.enqueue(id, priority);
    }

    pub fn wake_for_event(&mut self, id: &Id, event: &str) {
        self.entries.entry(id.clone()).or_default().triggers.event = Some(event.into());
        self.enqueue(id, Priority::Dependency);
    }

    /// Says which object the last [`Self::wake`] was for.
    pub fn name_cause(&mut self, id: &Id, object: &Arc<Object>) {
        let Some(Entry { triggers: Triggers { named, .. }, .. }) = self.entries.get_mut(id) else { return };
        if named.len() < NAMED && named.iter().all(|known| known.uid() != object.uid()) {
            named.push(object.clone());
        }
    }

    /// Whether a parent is waiting or running, and when its timer is due.
    pub fn schedule_of(&self, id: &Id) -> (bool, Option<Instant>) {
        self.entries.get(id).map_or((false, None), |entry| (entry.state != State::Idle, entry.timer))
    }

    fn enqueue(&mut self, id: &Id, priority: Priority) {
        let Some(entry) = self.entries.get_mut(id) else { return };
        entry.since.get_or_insert_with(Instant::now);
        let is_unqueued = matches!(entry.state, State::Idle | State::Gathering);
        if is_unqueued && priority == Priority::Dependency && entry.gathers_until.is_some() {
            entry.state = State::Gathering;
        } else if is_unqueued || matches!(entry.state, State::Waiting(lower) if lower > priority) {
            entry.state = State::Waiting(priority);
            self.ready[priority as usize].push_back(id.clone());
        }
    }

    /// Starts the next pass, which [`Self::finish`] must end.
    pub fn start(&mut self, now: Instant) -> Option<(Id, Triggers)> {
        while let Some((_, id)) = self.timers.first().filter(|(due, _)| *due <= now).cloned() {
            self.timers.pop_first();
            self.wake(&id, Priority::Routine, None);
        }
        while self.gathering.first().is_some_and(|(until, _)| *until <= now)
            && let Some((_, id)) = self.gathering.pop_first()
            && let Some(entry) = self.entries.get_mut(&id)
        {
            entry.gathers_until = None;
            match entry.state {
                State::Gathering => self.enqueue(&id, Priority::Dependency),
                State::Idle if entry.timer.is_none() => self.forget(&id),
                _ => {}
            }
        }
        let mut order = [Priority::Spec, Priority::Dependency, Priority::Routine];
        if self.turns % LOWEST_TURN == LOWEST_TURN - 1 {
            order.reverse();
        }
        for priority in order {
            while let Some(id) = self.ready[priority as usize].pop_front() {
                let Some(entry) =
                    self.entries.get_mut(&id).filter(|entry| entry.state == State::Waiting(priority))
                else {
                    continue;
                };
                entry.state = State::Running;
                entry.waited = now.saturating_duration_since(entry.since.replace(now).unwrap_or(now));
                entry.timer.take().map(|due| self.timers.remove(&(due, id.clone())));
                entry.gathers_until.take().map(|until| self.gathering.remove(&(until, id.clone())));
                self.turns += 1;
                return Some((id, std::mem::take(&mut entry.triggers)));
            }
        }
        None
    }

    /// What has woken a parent since its pass began.
    pub fn triggers(&self, id: &Id) -> Option<&Triggers> {
        self.entries.get(id).map(|entry| &entry.triggers)
    }

    pub fn finish(&mut self, id: &Id, next: Next) {
        let Some(entry) = self.entries.get_mut(id) else { return };
        for (uid, version) in next.written {
            entry
                .triggers
                .objects
                .entry(uid)
                .and_modify(|(versions, _)| versions.retain(|seen| *seen != version));
        }
        entry.triggers.objects.retain(|_, (versions, _)| !versions.is_empty());
        if entry.triggers.objects.is_empty() {
            let (other, event) = (entry.triggers.other, entry.triggers.event.take());
            entry.triggers = Triggers { other, event, ..Triggers::default() };
        }
        (entry.state, entry.timer, entry.since) = (State::Idle, next.timer, None);
        self.timers.extend(next.timer.map(|due| (due, id.clone())));
        entry.gathers_until = next.gather_until;
        self.gathering.extend(next.gather_until.map(|until| (until, id.clone())));
        match entry.triggers.priority().or(next.at_once.then_some(Priority::Routine)) {
            Some(priority) => self.enqueue(id, priority),
            None if next.timer.is_none() && next.gather_until.is_none() => self.forget(id),
            None => {}
        }
    }

    fn forget(&mut self, id: &Id) {
        self.entries.remove(id);
        // A start or a reload queues every parent at once.
        if self.entries.capacity() > 8 * self.entries.len().max(64) {
            self.entries.shrink_to_fit();
        }
    }

    pub fn next_timer(&self) -> Option<Instant> {
        self.timers.first().into_iter().chain(self.gathering.first()).map(|(due, _)| *due).min()
    }

    /// How long a running parent had waited.
    pub fn waited(&self, id: &Id) -> Duration {
        self.entries.get(id).map_or(Duration::ZERO, |entry| entry.waited)
    }

    /// The parents that are waiting, and those that are running with the time that they started.
    pub fn occupants(&self) -> impl Iterator<Item = (&Id, Option<Instant>)> {
        let busy = self.entries.iter().filter(|(_, entry)| entry.state != State::Idle);
        busy.map(|(id, entry)| (id, entry.since.filter(|_| entry.state == State::Running)))
    }

    /// The parents that are waiting or running.
    pub fn busy(&self) -> usize {
        self.occupants().count()
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn drain(queue: &mut Queue<u32>, now: Instant) -> Vec<u32> {
        let started: Vec<u32> = std::iter::from_fn(|| queue.start(now)).map(|(id, _)| id).collect();
        started.iter().for_each(|id| queue.finish(id, Next::default()));
        started
    }

    #[test]
    fn a_changed_spec_goes_ahead_of_retries_and_runs_once() {
        let mut queue = Queue::default();
        (1..=3).for_each(|id| queue.wake(&id, Priority::Routine, None));
        queue.wake(&2, Priority::Dependency, Some((1, 1)));
        queue.wake(&3, Priority::Spec, Some((2, 1)));
        queue.wake(&3, Priority::Spec, Some((2, 2)));
        assert_eq!(drain(&mut queue, Instant::now()), [3, 2, 1]);
        assert!(queue.entries.is_empty());
    }

    #[test]
    fn a_stream_of_changed_specs_does_not_starve_a_retry() {
        let mut queue = Queue::default();
        queue.wake(&0, Priority::Routine, None);
        (1..100).for_each(|id| queue.wake(&id, Priority::Spec, None));
        assert_eq!(drain(&mut queue, Instant::now()).iter().position(|id| *id == 0), Some(7));
    }

    #[test]
    fn a_change_during_a_pass_waits_for_its_end_unless_it_is_the_passs_own() {
        let (mut queue, now) = (Queue::default(), Instant::now());
        for (written, expected) in
            [(vec![(9, 4)], vec![1]), (vec![(9, 5)], vec![1]), (vec![(9, 4), (9, 5)], vec![])]
        {
            queue.wake(&1, Priority::Spec, None);
            queue.start(now).unwrap();
            (4..=5).for_each(|version| queue.wake(&1, Priority::Dependency, Some((9, version))));
            assert!(queue.start(now).is_none());
            queue.finish(&1, Next { written, ..Next::default() });
            assert_eq!(drain(&mut queue, now), expected);
        }
    }

    #[test]
    fn events_during_a_pass_bring_one_more() {
        let (mut queue, now) = (Queue::default(), Instant::now());
        queue.wake(&1, Priority::Spec, None);
        queue.start(now).unwrap();
        ["first", "second"].into_iter().for_each(|event| queue.wake_for_event(&1, event));
        queue.finish(&1, Next::default());
        assert_eq!(queue.start(now).unwrap().1.event.as_deref(), Some("second"));
        queue.finish(&1, Next::default());
        assert!(queue.entries.is_empty());
    }

    #[test]
    fn a_timer_fires_once_and_an_earlier_pass_replaces_it() {
        let (mut queue, now) = (Queue::default(), Instant::now());
        let later = now + Duration::from_secs(5);
        for id in [1, 2] {
            queue.wake(&id, Priority::Spec, None);
            queue.start(now).unwrap();
            queue.finish(&id, Next { timer: Some(later), ..Next::default() });
        }
        queue.wake(&2, Priority::Spec, None);
        assert_eq!(drain(&mut queue, now), [2]);
        assert_eq!(drain(&mut queue, later), [1]);
        assert_eq!(queue.next_timer(), None);
    }

    #[test]
    fn dependencies_wait_while_a_parent_gathers_them_and_a_change_of_the_parent_does_not() {
        let (now, mut queue) = (Instant::now(), Queue::default());
        let until = now + Duration::from_secs(1);
        for id in 1..=3 {
            queue.wake(&id, Priority::Spec, None);
            queue.start(now).unwrap();
            queue.finish(&id, Next { gather_until: Some(until), ..Next::default() });
        }
        (0..5).for_each(|child| queue.wake(&1, Priority::Dependency, Some((child, 1))));
        queue.wake(&2, Priority::Dependency, Some((0, 1)));
        queue.wake(&2, Priority::Spec, Some((1, 1)));
        let mut start = |at| queue.start(at).map(|(id, triggers)| (id, triggers.count()));
        assert_eq!(
            [start(now), start(now), start(until), start(until)],
            [Some((2, 2)), None, Some((1, 5)), None]
        );
        assert_eq!((queue.entries.len(), queue.next_timer()), (2, None));
    }
}
