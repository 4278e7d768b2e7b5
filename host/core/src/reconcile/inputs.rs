//! Puts off pruning when its likely cause is that something which the pass reads has just gone, and may be back soon.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::pass::Decision;
use super::task::{Task, Wait, Work};
use crate::model::contract::Event;
use crate::model::json::Digest;
use crate::model::marks::PARENT_UID;
use crate::plugin::observer::Read;

/// Until when pruning waits, and what has gone.
type LostInput = (Instant, Arc<str>);

#[derive(Default)]
pub(super) struct Inputs {
    /// How many objects each read of the last pass found, sorted. None before the first pass.
    counts: Option<Box<[(u64, usize)]>>,
    /// The parent's content and the plugin's version. When they change, they are the cause of what follows.
    premise: (Digest, u64),
    latest: Option<LostInput>,
    /// By UID, the surplus children, each with the input that had just gone when it became surplus.
    surplus: HashMap<Box<str>, Option<LostInput>>,
}

fn describe(read: &Read) -> Arc<str> {
    match &read.target {
        Some(target) => format!("{target}, which the plugin reads, has gone").into(),
        None => format!("a {} that the plugin reads has gone", read.kind.kind).into(),
    }
}

impl Inputs {
    pub fn begin(&mut self, parent: Digest, version: u64) {
        if std::mem::replace(&mut self.premise, (parent, version)) != (parent, version) {
            self.latest = None;
        }
    }

    /// Returns the lost input that explains any child which has just become surplus.
    fn compare(&mut self, reads: &[Read], parent_uid: &str, until: Instant) -> Option<LostInput> {
        let count =
            |read: &Read| read.objects.iter().filter(|it| it.label(PARENT_UID) != Some(parent_uid)).count();
        let mut counts: Box<[_]> = reads.iter().map(|read| (read.question, count(read))).collect();
        counts.sort_unstable();
        let Some(before) = self.counts.replace(counts) else {
            // A host that has just started cannot tell for how long an object has been absent.
            return reads.iter().find(|read| read.absent().is_some()).map(|read| (until, describe(read)));
        };
        let has_lost = |read: &&Read| {
            before.binary_search_by_key(&read.question, |it| it.0).is_ok_and(|at| before[at].1 > count(read))
        };
        if let Some(read) = reads.iter().find(has_lost) {
            self.latest = Some((until, describe(read)));
        }
        self.latest.clone()
    }

    pub fn put_off_pruning(
        &mut self,
        decision: &mut Decision,
        parent_uid: &str,
        now: Instant,
        delay: Duration,
    ) {
        let loss = self.compare(&decision.reads, parent_uid, now + delay);
        let surplus = decision.entries.iter().filter(|entry| entry.desired.is_none());
        let known = |uid: &str| self.surplus.get(uid).cloned().unwrap_or_else(|| loss.clone());
        self.surplus =
            surplus.filter_map(|entry| entry.child()).map(|it| (it.uid().into(), known(it.uid()))).collect();

        let mut soonest = None;
        for task in decision.tasks.iter_mut().filter(|task| task.wait.is_some()) {
            let loss = task.write().and_then(|write| self.surplus.get(write.uid.as_deref()?)?.clone());
            if let Some((until, gone)) = loss.filter(|(until, _)| now < *until) {
                task.wait = Some(Wait::Input(gone.clone()));
                soonest = soonest.into_iter().chain([(until, gone)]).min();
            }
        }
        if let Some((until, gone)) = soonest {
            decision.again = decision.again.into_iter().chain([until - now]).min();
            let message = format!("Pruning {}", Wait::Input(gone));
            let event = Event { warning: true, reason: "InputGone".into(), message };
            decision.tasks.push(Task::new(Work::Emit(event), Vec::new()));
        }
    }
}
