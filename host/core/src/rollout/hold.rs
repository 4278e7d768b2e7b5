//! Adds up a shadow run over all parents, and says whether the policy allows what it has found.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::preview::Preview;
use crate::model::contract::{Failure, ObjectRef, reason};
use crate::model::kind::Kind;
use crate::model::text;
use crate::plugin::manifest::Manifest;
use crate::plugin::settings::Policy;

const EXAMPLES: usize = 3;

/// How often something happened. It is displayed as the first few cases.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cases {
    pub count: usize,
    examples: Vec<String>,
}

impl Cases {
    pub fn add(&mut self, example: &str) {
        self.count += 1;
        if self.examples.len() < EXAMPLES {
            self.examples.push(text::cut(example, 300));
        }
    }
}

impl fmt::Display for Cases {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.examples.join("; "), if self.count > EXAMPLES { "; and more" } else { "" })
    }
}

/// Why a version should not serve.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Objection {
    #[error("it fails where the version before it does not: {0}")]
    Fails(Cases),
    #[error("it fails on more parents")]
    FailsMore,
    #[error("it would drop or replace children that hold data: {0}")]
    LeavesData(Cases),
    #[error("it would delete or recreate all of the plugin's children ({children}): {removals}")]
    RemovesAll { children: usize, removals: Cases },
    #[error("it would delete every {kind} ({}), and make no other: {removals}", removals.count)]
    RemovesKind { kind: String, removals: Cases },
    #[error(
        "it would delete or recreate {} objects, more than both {most} and {percent}% of the {children} {of}: {removals}",
        removals.count
    )]
    RemovesTooMany { most: usize, percent: usize, children: usize, of: String, removals: Cases },
}

/// What a shadow run comes to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Assessment {
    pub objection: Option<Objection>,
    /// Sentences that say what would go, if anything would.
    pub removals: Option<String>,
}

/// A pass failed for a transient reason, which says nothing about the version.
#[derive(Debug, thiserror::Error)]
#[error("its shadow run of {parent} met {failure}")]
pub struct Inconclusive {
    parent: String,
    failure: Box<Failure>,
}

/// Of one kind, or of all.
#[derive(Default)]
struct Tally {
    children: usize,
    children_removed: usize,
    /// With objects that are no children.
    removals: Cases,
    retained: Cases,
}

impl Tally {
    fn removes_all(&self) -> bool {
        self.children > 0 && self.children_removed == self.children
    }

    fn removes_too_many(&self, of: String, policy: &Policy) -> Option<Objection> {
        let (most, percent) = (policy.max_deletes, usize::from(policy.max_delete_percent.0));
        let (children, removals) = (self.children, self.removals.clone());
        (removals.count > most && removals.count * 100 > children * percent)
            .then_some(Objection::RemovesTooMany { most, percent, children, of, removals })
    }
}

#[derive(Default)]
pub struct Findings {
    /// The reasons of the failures that do not count.
    excused: &'static [&'static str],
    failures: Cases,
    all: Tally,
    by_kind: BTreeMap<Kind, Tally>,
    /// The kinds of which some parent would get a new child for one that it loses.
    replaced: Vec<Kind>,
}

impl Findings {
    /// For a run before the version's new CRDs are installed, where it may miss their kinds and fields.
    pub fn before_crds() -> Self {
        Self { excused: &[reason::NOT_SERVED, reason::INVALID], ..Self::default() }
    }

    /// For any other run of this version.
    pub fn of(manifest: &Manifest) -> Self {
        Self { excused: if manifest.owns_crds() { &[reason::NOT_SERVED] } else { &[] }, ..Self::default() }
    }

    fn count(&mut self, target: &ObjectRef, add: impl Fn(&mut Tally)) {
        add(&mut self.all);
        add(self.by_kind.entry(Kind::of(target)).or_default());
    }

    pub fn add(&mut self, parent: &impl fmt::Display, preview: Preview) -> Result<(), Inconclusive> {
        preview.children.iter().for_each(|child| self.count(child, |tally| tally.children += 1));
        let succeeded: BTreeSet<Kind> = preview.successors.iter().map(Kind::of).collect();
        for removed in &preview.removes {
            let (kind, is_child) = (Kind::of(removed), preview.children.contains(removed));
            self.count(removed, |tally| {
                tally.removals.add(&removed.to_string());
                tally.children_removed += usize::from(is_child);
            });
            if !self.replaced.contains(&kind) && succeeded.contains(&kind) {
                self.replaced.push(kind);
            }
        }
        preview.retains.iter().for_each(|it| self.count(it, |tally| tally.retained.add(&it.to_string())));
        match preview.failure.or(preview.obstacle).filter(|it| !self.excused.contains(&&*it.reason)) {
            // A hold would outlast the wait for a CRD.
            Some(failure) if failure.is_transient() || failure.reason == reason::NOT_SERVED => {
                return Err(Inconclusive { parent: parent.to_string(), failure: failure.into() });
            }
            Some(failure) => self.failures.add(&format!("{parent}: {failure}")),
            None => {}
        }
        Ok(())
    }

    pub fn failures(&self) -> usize {
        self.failures.count
    }

    /// The rules of the hold. The first one that objects gives the reason.
    pub fn of_new_version(&self, policy: &Policy) -> Assessment {
        let Assessment { objection, removals } = self.of_rollback(policy);
        let leaves_data = (self.all.retained.count > 0 && !policy.allow_delete_all)
            .then(|| Objection::LeavesData(self.all.retained.clone()));
        Assessment { objection: objection.or(leaves_data), removals }
    }

    /// A rollback may leave data behind, which is retained.
    pub fn of_rollback(&self, policy: &Policy) -> Assessment {
        let fails =
            (self.failures.count > policy.max_failures).then(|| Objection::Fails(self.failures.clone()));
        Assessment {
            objection: fails.or_else(|| self.objection_to_removals(policy)),
            removals: self.removals(),
        }
    }

    fn objection_to_removals(&self, policy: &Policy) -> Option<Objection> {
        let of_kind = |(kind, tally): (&Kind, &Tally)| {
            (tally.removes_all() && !self.replaced.contains(kind))
                .then(|| Objection::RemovesKind { kind: kind.kind.clone(), removals: tally.removals.clone() })
                .or_else(|| tally.removes_too_many(format!("children of the kind {}", kind.kind), policy))
        };
        let by_kind = || self.by_kind.iter().find_map(of_kind).filter(|_| !policy.allow_delete_all);
        self.objection_to_all_removals(policy).or_else(by_kind)
    }

    /// Over all kinds together.
    pub(super) fn objection_to_all_removals(&self, policy: &Policy) -> Option<Objection> {
        (self.all.removes_all())
            .then(|| Objection::RemovesAll {
                children: self.all.children,
                removals: self.all.removals.clone(),
            })
            .or_else(|| self.all.removes_too_many("children".into(), policy))
            .filter(|_| !policy.allow_delete_all)
    }

    fn removals(&self) -> Option<String> {
        let sentence = |what: &str, cases: fn(&Tally) -> &Cases| {
            let kinds = self.by_kind.iter().filter(|(_, tally)| cases(tally).count > 0);
            let counts =
                Vec::from_iter(kinds.map(|(kind, tally)| format!("{} {}", cases(tally).count, kind.kind)));
            (!counts.is_empty()).then(|| format!("{what}: {} ({}).", counts.join(", "), cases(&self.all)))
        };
        let deleted = sentence("To be deleted or recreated", |tally| &tally.removals);
        let retained = sentence("To be retained, since they hold data", |tally| &tally.retained);
        deleted.into_iter().chain(retained).reduce(|first, second| format!("{first} {second}"))
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::rollout::preview::tests::{failing, hindered, objects, removing};

    pub fn findings(previews: impl IntoIterator<Item = Preview>) -> Findings {
        let mut findings = Findings::default();
        previews.into_iter().for_each(|preview| findings.add(&"a", preview).unwrap());
        findings
    }

    fn is_held(removed: usize, children: usize, policy: &Policy) -> bool {
        findings([removing(0..removed, children)]).of_new_version(policy).objection.is_some()
    }

    #[test]
    fn the_default_holds_all_of_the_children_or_more_than_both_ten_and_a_tenth() {
        let cases =
            [(0, 0, false), (1, 1, true), (10, 11, false), (11, 109, true), (11, 110, false), (11, 0, true)];
        for (removed, children, held) in cases {
            assert_eq!(is_held(removed, children, &Policy::default()), held, "{removed} of {children}");
            assert!(!is_held(removed, children, &Policy { allow_delete_all: true, ..Policy::default() }));
        }
        let generous = Policy { max_deletes: 1000, ..Policy::default() };
        assert!(is_held(500, 500, &generous) && !is_held(499, 500, &generous));
    }

    #[test]
    fn the_last_children_of_a_kind_may_go_only_for_a_successor() {
        let objection = |successors| {
            let children = &objects("Pod", 0..50) | &objects("Service", [0]);
            let preview =
                Preview { children, removes: objects("Service", [0]), successors, ..Preview::default() };
            findings([preview]).of_new_version(&Policy::default()).objection
        };
        assert!(matches!(objection(objects("Pod", [51])), Some(Objection::RemovesKind { .. })));
        assert_eq!(objection(objects("Service", [1])), None);
    }

    #[test]
    fn many_children_of_another_kind_do_not_hide_a_large_share_of_one() {
        let mut preview = removing(0..11, 20);
        preview.children.extend(objects("Service", 0..500));
        let Assessment { objection, removals } = findings([preview]).of_new_version(&Policy::default());
        assert!(objection.unwrap().to_string().contains("10% of the 20 children of the kind Pod"));
        assert_eq!(removals.unwrap(), "To be deleted or recreated: 11 Pod (Pod 0; Pod 1; Pod 10; and more).");
    }

    #[test]
    fn data_that_is_left_behind_holds_a_new_version_and_no_rollback() {
        let found = findings([Preview { retains: objects("Claim", [0]), ..Preview::default() }]);
        assert!(matches!(found.of_new_version(&Policy::default()).objection, Some(Objection::LeavesData(_))));
        assert_eq!(found.of_rollback(&Policy::default()).objection, None);
    }

    #[test]
    fn a_child_that_has_become_foreign_counts_as_a_failure() {
        assert_eq!(findings([hindered()]).failures(), 1);
    }

    #[test]
    fn more_failures_than_the_policy_allows_hold_a_version_and_the_first_few_are_named() {
        let found = findings(vec![failing("Broken"); 4]);
        assert_eq!(found.of_new_version(&Policy { max_failures: 4, ..Policy::default() }).objection, None);
        let reason = found
            .of_new_version(&Policy { max_failures: 3, ..Policy::default() })
            .objection
            .unwrap()
            .to_string();
        assert!(reason.ends_with(": a: Broken: no; a: Broken: no; a: Broken: no; and more"), "{reason}");
    }

    #[test]
    fn a_transient_failure_leaves_the_run_inconclusive() {
        assert!(Findings::default().add(&"a", failing(reason::TIMEOUT)).is_err());
    }

    #[test]
    fn a_missing_kind_is_excused_before_the_crds_are_installed_and_waited_for_afterwards() {
        let mut before = Findings::before_crds();
        before.add(&"a", failing(reason::NOT_SERVED)).unwrap();
        assert_eq!(before.failures(), 0);
        assert!(Findings::default().add(&"a", failing(reason::NOT_SERVED)).is_err());
    }
}
