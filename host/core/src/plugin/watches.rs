//! The watches that a plugin needs.

use std::collections::BTreeSet;

use super::grant::Verb;
use super::permissions::Permissions;
use super::program::Program;
use crate::model::kind::{Filter, Kind};
use crate::model::marks::PARENT_UID;

/// All that must be watched for a plugin, where `former` are kinds that it no longer owns.
pub fn watched(
    program: &Program,
    permissions: &Permissions,
    former: &[&Kind],
    host_namespace: &str,
) -> Vec<(Kind, Filter)> {
    let asks = permissions.asks();
    // An old operator's children have no label of ours, so only a watch of their whole kind finds them.
    let inherits = !program.terms.grant.take_over.field_managers.is_empty();
    let reads = || {
        asks.iter()
            .filter(|ask| ask.lets_read() || ask.verb == Verb::Parent || (inherits && ask.verb == Verb::Own))
    };
    let is_whole = |kind: &Kind| reads().any(|ask| ask.kind == *kind && ask.names.is_empty());
    let mut wanted = BTreeSet::new();
    for ask in reads() {
        match is_whole(&ask.kind) {
            true => wanted.extend([(&ask.kind, None, None)]),
            false => wanted.extend(ask.names.iter().map(|name| (&ask.kind, Some(name), None))),
        }
    }
    let owned = asks.iter().filter(|ask| ask.verb == Verb::Own).map(|ask| &ask.kind);
    wanted.extend(owned.chain(former.iter().copied()).map(|kind| (kind, None, Some(PARENT_UID))));

    let namespaces: BTreeSet<Option<&String>> = match program.terms.grant.confinement() {
        Some(list) => list.iter().filter(|namespace| *namespace != host_namespace).map(Some).collect(),
        None => [None].into(),
    };
    let filters = wanted.into_iter().flat_map(|(kind, name, labels)| {
        let filter = move |namespace: &Option<&String>| Filter {
            namespace: namespace.cloned(),
            name: name.cloned(),
            labels: labels.map(Into::into),
        };
        namespaces.iter().map(move |namespace| (kind.clone(), filter(namespace)))
    });
    filters.collect()
}
