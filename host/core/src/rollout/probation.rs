//! Whether a version that has begun to serve is to blame for the parents that fail under it, and what follows.

use std::collections::HashSet;

use super::hold::{Cases, Findings, Objection};
use super::preview::Preview;
use crate::model::contract::reason;
use crate::plugin::settings::Policy;

/// How a failed pass may be the version's fault.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blame {
    /// The plugin failed, or its plan was refused.
    Plugin,
    /// An action crashed. No shadow run can show that, and each retry may lose another reply.
    Action,
    /// A child or the status was found invalid.
    InvalidStep,
    /// A write was refused for another lasting reason.
    RefusedStep,
}

impl Blame {
    /// None for any other failed step, which is the fault of the cluster or of the outside world.
    pub fn of(is_in_plugin: bool, reason: &str) -> Option<Self> {
        match reason {
            _ if is_in_plugin => Some(Self::Plugin),
            reason::ACTION_CRASHED => Some(Self::Action),
            reason::INVALID => Some(Self::InvalidStep),
            reason::FORBIDDEN | reason::FOREIGN | reason::FIELD_CONFLICT => Some(Self::RefusedStep),
            _ => None,
        }
    }

    /// Whether the version before would do better on this parent, given the shadow runs of both.
    pub fn is_regression(self, before: &Preview, suspect: &Preview) -> bool {
        // The writes that the suspect still has to make are those that fail. A shadow run cannot tell whether the older
        // version's write to the same object would be refused too.
        let has_own_write = suspect.writes.iter().any(|target| !before.writes.contains(target));
        before.failure.is_none()
            && match self {
                Self::Plugin => suspect.failure.as_ref().is_some_and(|failure| !failure.is_transient()),
                Self::Action => true,
                _ if before.obstacle.is_some() => false,
                Self::InvalidStep if suspect.writes.is_empty() => true,
                _ => has_own_write || suspect.has_lasting_failure(),
            }
    }
}

/// A parent that fails under a version, and would not under the one before.
pub struct Regression {
    pub namespace: Option<String>,
    /// It was created after the version went live.
    pub is_new: bool,
    pub text: String,
}

impl Regression {
    /// Those that count. New parents do only if they are in several namespaces, so that one tenant cannot roll back
    /// everyone's plugin.
    pub fn cases(all: &[Self]) -> Cases {
        let tenants: HashSet<_> = all.iter().filter(|it| it.is_new).map(|it| &it.namespace).collect();
        let mut cases = Cases::default();
        all.iter().filter(|it| !it.is_new || tenants.len() > 1).for_each(|it| cases.add(&it.text));
        cases
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Judgement {
    Blameless,
    RollBack(Objection),
    /// It is to blame, but the version before would do harm too.
    Stays {
        fault: Objection,
        harm: Objection,
    },
}

impl Judgement {
    /// `way_back` runs the version before in shadow over all parents, if needed. Beside a canary that version
    /// still serves, so the way back is known to be safe.
    pub async fn reach<E>(
        regressions: Cases,
        is_canary: bool,
        policy: &Policy,
        way_back: impl Future<Output = Result<Findings, E>>,
    ) -> Result<Self, E> {
        if regressions.count <= policy.max_failures {
            return Ok(Self::Blameless);
        }
        let harm = if is_canary { None } else { harm(&way_back.await?, &regressions, policy) };
        let fault = Objection::Fails(regressions);
        Ok(match harm {
            Some(harm) => Self::Stays { fault, harm },
            None => Self::RollBack(fault),
        })
    }
}

/// The rules that stop an automatic rollback. Not those for one kind, or a version that adds a kind could never leave.
fn harm(way_back: &Findings, regressions: &Cases, policy: &Policy) -> Option<Objection> {
    (way_back.failures() > regressions.count)
        .then_some(Objection::FailsMore)
        .or_else(|| way_back.objection_to_all_removals(policy))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rollout::hold::tests::findings;
    use crate::rollout::preview::tests::{failing, hindered, objects, removing};
    use crate::testing::at_once;

    /// Without `way_back`, asking for it is an error.
    fn judge(count: usize, is_canary: bool, way_back: Option<Vec<Preview>>) -> Judgement {
        let (mut regressions, policy) = (Cases::default(), Policy { max_failures: 1, ..Policy::default() });
        (0..count).for_each(|_| regressions.add("a"));
        let way_back = async { way_back.map(findings).ok_or("not expected") };
        at_once(Judgement::reach(regressions, is_canary, &policy, way_back)).unwrap()
    }

    #[test]
    fn of_failed_steps_only_a_refused_write_may_be_the_versions_fault() {
        assert_eq!(Blame::of(false, reason::INVALID), Some(Blame::InvalidStep));
        assert_eq!(Blame::of(false, reason::FORBIDDEN), Some(Blame::RefusedStep));
        assert_eq!([reason::TIMEOUT, reason::UNEXPECTED_REPLY].map(|it| Blame::of(false, it)), [None; 2]);
        assert_eq!(Blame::of(true, reason::FORBIDDEN), Some(Blame::Plugin));
    }

    #[test]
    fn a_failure_is_a_regression_if_it_lasts_and_the_version_before_has_none() {
        let check = |before: Preview, again| Blame::Plugin.is_regression(&before, &again);
        assert!(check(Preview::default(), failing("Broken")));
        assert!(!check(failing("Broken"), failing("Broken")));
        assert!(!check(Preview::default(), failing(reason::TIMEOUT)));
        assert!(!check(Preview::default(), Preview::default()));
    }

    #[test]
    fn a_refused_write_is_a_regression_if_the_version_before_would_leave_that_object_alone() {
        let writing = |name| Preview { writes: objects("Pod", [name]), ..Preview::default() };
        for blame in [Blame::InvalidStep, Blame::RefusedStep] {
            assert!(blame.is_regression(&writing(1), &writing(2)));
            assert!(!blame.is_regression(&writing(2), &writing(2)));
            assert!(blame.is_regression(&writing(1), &hindered()));
            assert!(!blame.is_regression(&hindered(), &hindered()));
        }
    }

    #[test]
    fn new_parents_count_only_in_more_than_one_namespace() {
        let count = |all: &[(&str, bool)]| {
            let one = |&(namespace, is_new): &(&str, bool)| Regression {
                namespace: Some(namespace.into()),
                is_new,
                text: "a".into(),
            };
            Regression::cases(&Vec::from_iter(all.iter().map(one))).count
        };
        assert_eq!(count(&[("a", true), ("a", true), ("b", false)]), 1);
        assert_eq!(count(&[("a", true), ("b", true)]), 2);
    }

    #[test]
    fn a_version_within_its_allowed_failures_is_blameless() {
        assert_eq!(judge(1, false, None), Judgement::Blameless);
    }

    #[test]
    fn a_canary_is_rolled_back_with_no_check_of_the_way_back() {
        assert!(matches!(judge(2, true, None), Judgement::RollBack(_)));
    }

    #[test]
    fn a_live_version_stays_if_the_one_before_would_fail_more_or_remove_too_much() {
        assert!(matches!(judge(2, false, Some(vec![failing("Old"); 2])), Judgement::RollBack(_)));
        let worse = judge(2, false, Some(vec![failing("Old"); 3]));
        assert!(matches!(worse, Judgement::Stays { harm: Objection::FailsMore, .. }));
        let destructive = judge(2, false, Some(vec![removing([0], 1)]));
        assert!(matches!(destructive, Judgement::Stays { harm: Objection::RemovesAll { .. }, .. }));
    }
}
