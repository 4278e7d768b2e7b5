//! What a version would do to one parent, and how much of that counts against it.

use std::collections::BTreeSet;

use crate::diff::entries::Entry;
use crate::model::contract::{Failure, ObjectRef, State};
use crate::model::marks::Retention;
use crate::reconcile::pass::{Decision, Pass};
use crate::reconcile::retention::{self, Loss};
use crate::reconcile::task::{Effect, Task, Work};

/// The result of a pass that wrote nothing. It goes by the diff, since one plan may hold only the first of many steps.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Preview {
    /// The plugin failed, or its plan was refused. All else is then empty.
    pub failure: Option<Failure>,
    /// A desired child is foreign or blocked.
    pub obstacle: Option<Failure>,
    /// Those that exist now, apart from any that are terminating or that are or would be retained.
    pub children: BTreeSet<ObjectRef>,
    /// What would be deleted, evicted or recreated.
    pub removes: BTreeSet<ObjectRef>,
    /// The children that would be deleted or recreated if they held no data.
    pub retains: BTreeSet<ObjectRef>,
    /// The children that would be created or recreated.
    pub successors: BTreeSet<ObjectRef>,
    /// The desired children that hold data.
    pub data: BTreeSet<ObjectRef>,
    /// What the plan would create or change without waiting for another step.
    pub writes: BTreeSet<ObjectRef>,
}

impl Preview {
    pub fn of(pass: &Pass, decision: &Decision) -> Self {
        let Decision { tasks, losses, entries, obstacles, .. } = decision;
        let lost = |test: fn(Loss) -> bool| losses.iter().filter(move |it| test(it.1)).map(|it| it.0.clone());
        let refused = tasks.iter().filter_map(|task| match &task.work {
            Work::Refuse(target) => Some(target.clone()),
            _ => None,
        });
        let retains = BTreeSet::from_iter(lost(|loss| loss == Loss::Retained).chain(refused));
        let targets = |test: &dyn Fn(&Entry) -> bool| {
            BTreeSet::from_iter(
                entries.iter().filter(|entry| test(entry)).map(|entry| entry.change.target.clone()),
            )
        };
        let deleted = tasks.iter().filter_map(Task::write).filter(|write| write.effect.deletes());
        let unhindered = tasks.iter().filter(|task| task.after.is_empty()).filter_map(Task::write);
        let changes = unhindered.filter(|write| write.effect.is_apply() || write.effect == Effect::Patch);
        Self {
            failure: None,
            obstacle: obstacles.first().cloned().map(Failure::from),
            children: targets(&|entry| {
                entry.child().is_some_and(|child| !child.is_deleting() && !Retention::of(child).retained)
                    && (entry.desired.is_some() || !retains.contains(&entry.change.target))
            }),
            removes: BTreeSet::from_iter(
                lost(|loss| loss != Loss::Retained).chain(deleted.map(|it| it.target.clone())),
            ),
            successors: targets(&|entry| entry.change.state == State::Missing || entry.is_to_be_recreated()),
            data: targets(&|entry| {
                entry.desired.is_some()
                    && entry.child().is_some()
                    && retention::is_protected(entry, pass.controller())
            }),
            writes: BTreeSet::from_iter(changes.map(|write| write.target.clone())),
            retains,
        }
    }

    pub fn is_harmless(&self) -> bool {
        self.failure.is_none()
            && self.obstacle.is_none()
            && self.removes.is_empty()
            && self.retains.is_empty()
    }

    /// A first version has nothing to be compared with, so only its removals of existing children count.
    pub fn of_first_version(mut self) -> Self {
        self.removes.retain(|removed| self.children.contains(removed));
        Self { failure: None, obstacle: None, ..self }
    }

    /// What follows for the parent if its controller goes: no pass looks after its children again.
    pub fn without_controller(self) -> Self {
        Self { retains: self.data, ..Self::default() }
    }

    /// Keeps the harm that a second run of the same version shows too, since the parent may have changed meanwhile.
    pub fn confirmed_by(mut self, again: Self) -> Self {
        if self.failure.is_some() {
            return again;
        } else if again.failure.is_none() {
            self.removes.retain(|removed| again.removes.contains(removed));
            self.retains.retain(|retained| again.retains.contains(retained));
        }
        Self { failure: again.failure, obstacle: self.obstacle.and(again.obstacle), ..self }
    }

    /// Leaves out the harm that the `old` version would do as well.
    pub fn beyond(mut self, old: &Self) -> Self {
        // A child that goes either way is no survivor, or one such child would hide the loss of all the others.
        let shared: BTreeSet<_> =
            self.removes.extract_if(.., |removed| old.removes.contains(removed)).collect();
        self.children.retain(|child| !shared.contains(child));
        self.retains.retain(|retained| !old.retains.contains(retained));
        self.successors.retain(|successor| !old.successors.contains(successor));
        self.failure.take_if(|_| old.failure.as_ref().is_some_and(|failure| !failure.is_transient()));
        self.obstacle.take_if(|_| old.has_lasting_failure());
        self
    }

    pub(super) fn has_lasting_failure(&self) -> bool {
        self.failure.iter().chain(&self.obstacle).any(|failure| !failure.is_transient())
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::model::contract::reason;
    use crate::model::kind::Kind;

    pub fn objects(kind: &str, names: impl IntoIterator<Item = usize>) -> BTreeSet<ObjectRef> {
        names.into_iter().map(|name| Kind::new("v1", kind).object(None, &name.to_string())).collect()
    }

    /// Of the Pods from 0 up to `children`.
    pub fn removing(names: impl IntoIterator<Item = usize>, children: usize) -> Preview {
        Preview {
            children: objects("Pod", 0..children),
            removes: objects("Pod", names),
            ..Preview::default()
        }
    }

    pub fn failing(reason: &str) -> Preview {
        Preview { failure: Some(Failure::new(reason, "no")), ..Preview::default() }
    }

    pub fn hindered() -> Preview {
        Preview { obstacle: Some(Failure::new(reason::FOREIGN, "no")), ..Preview::default() }
    }

    #[test]
    fn a_first_version_answers_only_for_children_that_exist() {
        assert!(
            failing("Broken").of_first_version().is_harmless() && hindered().of_first_version().is_harmless()
        );
        assert_eq!(removing(0..3, 1).of_first_version(), removing([0], 1));
    }

    #[test]
    fn harm_counts_only_if_a_second_run_shows_it_too() {
        assert_eq!(removing([1, 2], 5).confirmed_by(removing([2, 3], 5)), removing([2], 5));
        assert_eq!(failing("Broken").confirmed_by(removing([], 5)), removing([], 5));
        assert_eq!(failing("Broken").confirmed_by(failing("Other")), failing("Other"));
        assert!(hindered().confirmed_by(Preview::default()).is_harmless());
    }

    #[test]
    fn a_child_that_both_versions_remove_is_neither_a_loss_nor_a_survivor() {
        assert_eq!(removing(0..3, 3).beyond(&removing([2], 3)), removing(0..2, 2));
    }

    #[test]
    fn a_failure_is_excused_by_one_of_the_old_version_unless_that_is_transient_or_only_an_obstacle() {
        assert!(failing("Broken").beyond(&failing("Other")).is_harmless());
        assert!(hindered().beyond(&hindered()).is_harmless());
        for old in [failing(reason::TIMEOUT), hindered()] {
            assert_eq!(failing("Broken").beyond(&old), failing("Broken"));
        }
    }
}
