//! What it takes to write roles and bindings: Kubernetes lets a writer hand out only the rights that it has, and the
//! roles that it may `bind`.

use crate::model::kind::{Kind, RBAC_GROUP};
use crate::plugin::access;
use crate::plugin::grant::{Grant, Verb};
use crate::plugin::manifest::Manifest;
use crate::plugin::rbac::rights::Rights;
use crate::plugin::role_grant::{RoleKind, is_binding};

/// What a plugin's grant lacks for the roles and bindings that it writes.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum MissingRoles {
    #[error(
        "it writes RBAC objects, and its grant does not say which rights those may hand out, so the host allows none"
    )]
    Unstated,
    #[error("it writes bindings, and has no role that it may bind")]
    NothingToBind,
}

impl MissingRoles {
    pub const FIX: &str = "Name the roles that it binds in grant.roles.bind, and what its own roles allow in grant.roles.rules.";
}

fn written_kinds(manifest: &Manifest) -> Vec<Kind> {
    let writes = access::asks(manifest).into_iter().filter(|ask| matches!(ask.verb, Verb::Own | Verb::Patch));
    writes.map(|ask| ask.kind).filter(Kind::is_rbac).collect()
}

pub fn missing_roles(manifest: &Manifest, grant: &Grant) -> Option<MissingRoles> {
    let kinds = written_kinds(manifest);
    let limits = grant.role_limits().filter(|_| !kinds.is_empty())?;
    if grant.roles.is_none() {
        return Some(MissingRoles::Unstated);
    }
    (limits.bind.is_empty() && kinds.iter().all(is_binding)).then_some(MissingRoles::NothingToBind)
}

/// The rights that `grant.roles` gives the plugin's writer. They reach only where its objects of these kinds can be.
pub(super) fn rights(manifest: &Manifest, grant: &Grant, places: &[Option<&str>]) -> Rights {
    let mut rights = Rights::default();
    let Some(roles) = &grant.roles else { return rights };
    for kind in written_kinds(manifest) {
        let is_namespaced = !kind.kind.starts_with("Cluster");
        let can_name = |role: RoleKind| is_binding(&kind) && (is_namespaced || role == RoleKind::ClusterRole);
        for place in if is_namespaced { places } else { &[None] } {
            for role in roles.bind.iter().filter(|role| can_name(role.kind)) {
                rights.add(
                    *place,
                    (RBAC_GROUP, role.kind.plural()),
                    std::slice::from_ref(&role.name),
                    &["bind"],
                );
            }
            // A binding of one of its own roles needs these too, and is never wider than that role.
            for rule in roles.rules.iter().filter(|_| !is_binding(&kind)) {
                let verbs: Vec<&str> = rule.verbs.iter().map(String::as_str).collect();
                for group in &rule.api_groups {
                    for resource in &rule.resources {
                        rights.add(*place, (group, resource), &rule.resource_names, &verbs);
                    }
                }
            }
        }
    }
    rights
}
