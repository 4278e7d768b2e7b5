//! The shadow run: what one version would do to the existing parents that another would not.

use std::sync::Arc;
use std::time::Duration;

use futures::{Stream, StreamExt, stream};
use homeostat_cluster::{ParentId, Preview, Version};
use homeostat_core::contract::{Failure, ObjectRef, reason};
use homeostat_core::settings::Policy;
use homeostat_core::text;
use tokio_util::task::AbortOnDropHandle;

const EXAMPLES: usize = 3;
const SYNC_TIME: Duration = Duration::from_secs(60);

/// How often something happened, with the first few cases.
#[derive(Default)]
pub struct Tally {
    pub count: usize,
    examples: Vec<String>,
}

impl Tally {
    pub fn add(&mut self, example: String) {
        self.count += 1;
        if self.examples.len() < EXAMPLES {
            self.examples.push(text::cut(&example, 300));
        }
    }

    pub fn examples(&self) -> String {
        self.examples.join("; ") + if self.count > EXAMPLES { "; and more" } else { "" }
    }
}

#[derive(Default)]
pub struct Findings {
    pub failures: Tally,
    removals: Tally,
    children: usize,
    children_removed: usize,
}

impl Findings {
    pub fn too_many_removals(&self, policy: &Policy) -> Option<String> {
        let (count, children, examples) = (self.removals.count, self.children, self.removals.examples());
        if children > 0 && self.children_removed == children && !policy.allow_delete_all {
            return Some(format!(
                "it would delete or recreate all of the plugin's children ({children}): {examples}"
            ));
        }
        let (most, percent) = (policy.max_deletes, usize::from(policy.max_delete_percent.0));
        (count > most && count * 100 > children * percent && !policy.allow_delete_all).then(|| {
            format!(
                "it would delete or recreate {count} objects, more than both {most} and {percent}% of the \
                 {children} children: {examples}"
            )
        })
    }

    pub fn objection(&self, policy: &Policy) -> Option<String> {
        if self.failures.count > policy.max_failures {
            return Some(format!(
                "it fails where the version before it does not: {}",
                self.failures.examples()
            ));
        }
        self.too_many_removals(policy)
    }
}

/// True where the cluster is to blame, and the same pass may succeed in a moment.
pub fn is_passing(failure: &Failure) -> bool {
    [reason::NOT_SYNCED, reason::UNAVAILABLE, reason::TIMEOUT, reason::TOO_MANY_REQUESTS]
        .contains(&&*failure.reason)
}

pub async fn synced(version: &Version) -> Result<(), String> {
    let synced = tokio::time::timeout(SYNC_TIME, version.settled()).await;
    synced.map_err(|_| "the objects that it watches are still being listed".into())
}

/// Runs `look` for each parent, on as many threads as the version has workers.
pub fn for_each<P, F>(
    version: &Version,
    parents: Vec<P>,
    mut look: impl FnMut(P) -> F,
) -> impl Stream<Item = Result<F::Output, String>>
where
    F: Future<Output: Send> + Send + 'static,
{
    let start = move |parent| AbortOnDropHandle::new(tokio::spawn(look(parent)));
    let workers = version.program().terms.limits.workers.get() as usize;
    stream::iter(parents)
        .map(start)
        .buffer_unordered(workers)
        .map(|done| done.map_err(|error| error.to_string()))
}

/// Without an `old` version, no failure counts, and a parent that has no children is not looked at.
/// It stops at the first failure past `max_failures`. An error means that the cluster let no verdict be reached.
pub async fn compare(
    new: &Arc<Version>,
    old: Option<&Arc<Version>>,
    max_failures: usize,
    excused: &[&str],
) -> Result<Findings, String> {
    let look = |parent: ParentId| {
        let (new, old) = (new.clone(), old.cloned());
        async move { (difference(&new, old.as_ref(), &parent).await, parent) }
    };
    let mut parents = new.parents();
    parents.retain(|parent| old.is_some() || new.has_children(parent));
    let mut looks = std::pin::pin!(for_each(new, parents, look));
    let mut findings = Findings::default();
    while let Some(look) = looks.next().await {
        let (Some(preview), parent) = look? else { continue };
        findings.children += preview.children;
        findings.children_removed += preview.removes.len().min(preview.children);
        preview.removes.iter().for_each(|removed| findings.removals.add(removed.to_string()));
        match preview.failure.filter(|failure| !excused.contains(&&*failure.reason)) {
            Some(failure) if is_passing(&failure) => {
                return Err(format!("its shadow run of {parent} met {failure}"));
            }
            Some(failure) => findings.failures.add(format!("{parent}: {failure}")),
            None => {}
        }
        if findings.failures.count > max_failures {
            break;
        }
    }
    Ok(findings)
}

/// The preview of `new`, less the failure and the removals that `old` shares.
async fn difference(new: &Arc<Version>, old: Option<&Arc<Version>>, parent: &ParentId) -> Option<Preview> {
    let mut preview = new.screen(parent).await?;
    if preview.failure.is_none() && preview.removes.is_empty() {
        return Some(preview);
    }
    let Some(old) = old else {
        preview.failure = None;
        preview.removes.truncate(preview.children);
        return Some(preview);
    };
    let before = old.shadow(parent).await;
    // The parent may have changed in between, so only what both looks show counts.
    let again = new.shadow(parent).await?;
    let is_shared =
        |removed: &ObjectRef| before.as_ref().is_some_and(|before| before.removes.contains(removed));
    if preview.failure.is_some() {
        (preview.removes, preview.children) = (again.removes, again.children);
    } else if again.failure.is_none() {
        preview.removes.retain(|removed| again.removes.contains(removed));
    }
    // What goes either way is no survivor, or one such child would hide the loss of all the others.
    let shared = preview.removes.extract_if(.., |removed| is_shared(removed)).count();
    preview.children = preview.children.saturating_sub(shared);
    let fails_too =
        before.as_ref().is_some_and(|before| before.failure.as_ref().is_some_and(|it| !is_passing(it)));
    preview.failure = again.failure.filter(|_| !fails_too);
    Some(preview)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_held(removed: usize, children: usize, policy: &Policy) -> bool {
        let removals = Tally { count: removed, examples: Vec::new() };
        let findings =
            Findings { removals, children, children_removed: removed.min(children), ..Default::default() };
        findings.objection(policy).is_some()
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
}
