//! What an offered grant takes away. A version keeps its own grant, so that counts only once it is replaced.

use crate::plugin::endpoint::Endpoint;
use crate::plugin::grant::{ANY, Grant, Rule, Verb, takes_in};
use crate::plugin::role_grant::RoleGrant;

/// The keys under which `new` may allow less than `old`.
pub fn narrowed_keys(old: &Grant, new: &Grant) -> Vec<&'static str> {
    let keeps_rule =
        |old: &Rule| old.verbs.iter().all(|verb| new.rules.iter().any(|new| covers(new, old, *verb)));
    let keeps_endpoints =
        |old: &[Endpoint], new: &[Endpoint]| old.iter().all(|old| new.iter().any(|new| new.covers(old)));
    let (taken, to_take) = (&old.take_over, &new.take_over);
    let keeps_take_over = is_subset(&taken.crds, &to_take.crds)
        && is_subset(&taken.field_managers, &to_take.field_managers)
        && is_subset(&taken.finalizers, &to_take.finalizers);
    let [old_roles, new_roles] = [old, new].map(|grant| grant.roles.as_ref().unwrap_or(RoleGrant::NONE));
    let starts_to_check = old.role_limits().is_none() && new.role_limits().is_some();
    let keys = [
        ("namespaces", reaches(&new.namespaces, &old.namespaces)),
        ("rules", old.rules.iter().all(keeps_rule)),
        ("serviceAccount", new.service_account.is_none() || new.service_account == old.service_account),
        ("roles", !starts_to_check && new_roles.covers(old_roles)),
        ("takeOver", keeps_take_over),
        ("probes", keeps_endpoints(&old.probes, &new.probes)),
        ("calls", keeps_endpoints(&old.calls, &new.calls)),
    ];
    keys.into_iter().filter(|(_, is_kept)| !is_kept).map(|(key, _)| key).collect()
}

fn is_subset(part: &[String], whole: &[String]) -> bool {
    part.iter().all(|item| whole.contains(item))
}

fn reaches(new: &[String], old: &[String]) -> bool {
    old.iter().all(|name| takes_in(new, name))
}

fn covers(new: &Rule, old: &Rule, verb: Verb) -> bool {
    // For these verbs the namespaces are the only ones, and for the others they are further ones.
    let places = |rule: &Rule| match verb {
        Verb::Parent | Verb::Validate | Verb::Mutate if rule.namespaces.is_empty() => vec![ANY.to_owned()],
        _ => rule.namespaces.clone(),
    };
    new.verbs.contains(&verb)
        && (new.group == ANY || new.group == old.group)
        && (new.kind == ANY || new.kind == old.kind)
        && reaches(&places(new), &places(old))
        && (new.names.is_empty() || (!old.names.is_empty() && is_subset(&old.names, &new.names)))
        && is_subset(&old.subresources, &new.subresources)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plugin::settings::Settings;

    fn narrowed(old: &str, new: &str) -> Vec<&'static str> {
        let grant = |text: &str| Settings::parse(format!("grant: {{{text}}}").as_bytes()).unwrap().grant;
        narrowed_keys(&grant(old), &grant(new))
    }

    #[test]
    fn roles_are_narrowed_by_checking_them_and_by_dropping_one() {
        let (any, view) = ("roles: {unchecked: true}", "roles: {bind: [{kind: ClusterRole, name: view}]}");
        let [account, both] = ["serviceAccount: a/b", "serviceAccount: a/b, roles: {}"];
        for (wide, narrow) in
            [(any, view), (any, ""), (view, "roles: {}"), (view, ""), (account, both), (account, "")]
        {
            assert_eq!(narrowed(wide, narrow), ["roles"], "{wide} to {narrow}");
        }
        assert!(narrowed("", view).is_empty() && narrowed("", any).is_empty());
    }

    #[test]
    fn a_key_is_named_where_it_allows_less_and_not_where_it_allows_as_much_or_more() {
        let pods = |rest: &str| format!("rules: [{{kind: Pod, verbs: {rest}}}]");
        for (wide, narrow, key) in [
            ("", "namespaces: [a]", "namespaces"),
            ("namespaces: ['*', kube-system]", "", "namespaces"),
            ("roles: {}", "roles: {}, serviceAccount: a/b", "serviceAccount"),
            ("takeOver: {finalizers: [a.example/b]}", "", "takeOver"),
            ("rules: [{kind: '*', verbs: [read]}]", &pods("[read]"), "rules"),
            (&pods("[read, delete]"), &pods("[read]"), "rules"),
            (&pods("[read]"), &pods("[read], names: [a]"), "rules"),
            (&pods("[read], namespaces: [a]"), &pods("[read]"), "rules"),
            (&pods("[mutate]"), &pods("[mutate], namespaces: [a]"), "rules"),
            (&pods("[patch], subresources: [status]"), &pods("[patch]"), "rules"),
        ] {
            assert_eq!(narrowed(wide, narrow), [key], "{wide} to {narrow}");
            assert!(
                narrowed(narrow, wide).is_empty() && narrowed(wide, wide).is_empty(),
                "{narrow} to {wide}"
            );
        }
    }
}
