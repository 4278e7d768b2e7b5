//! Holds the roles and bindings that a plan writes to `grant.roles`.

use std::collections::HashMap;

use serde_json::Value;

use crate::diff::entries::Entry;
use crate::model::contract::{HostError, ObjectRef, reason};
use crate::model::kind::Kind;
use crate::plugin::role_grant::{RoleError, RoleGrant, RoleKind};

#[derive(Clone, Copy)]
pub(crate) struct Delegation<'a> {
    /// From `Grant::role_limits`. Without it, only Kubernetes judges.
    pub grant: Option<&'a RoleGrant>,
    pub entries: &'a HashMap<&'a ObjectRef, &'a Entry>,
}

impl Delegation<'_> {
    /// For a binding of a role that is desired and is no child yet, returns that role. The binding must wait for it,
    /// since someone else's role may turn out to have its name.
    pub fn check(
        &self,
        target: &ObjectRef,
        body: impl FnOnce() -> Value,
    ) -> Result<Option<ObjectRef>, HostError> {
        let Some(grant) = self.grant else { return Ok(None) };
        let kind = Kind::of(target);
        if !kind.is_rbac() {
            return Ok(None);
        }
        let Err(error) = grant.check(&kind, &body()) else { return Ok(None) };
        if let RoleError::NotBindable(role) = &error {
            let (role_kind, namespace) = match role.kind {
                RoleKind::Role => ("Role", target.namespace.as_deref()),
                RoleKind::ClusterRole => ("ClusterRole", None),
            };
            let role = Kind::new(&target.api_version, role_kind).object(namespace, &role.name);
            if let Some(entry) = self.entries.get(&role).filter(|entry| entry.desired.is_some()) {
                return Ok(entry.child().is_none().then_some(role));
            }
        }
        Err(HostError::new(reason::DENIED, format!("the plugin may not write {target}: {error}")))
    }
}

/// Why a binding is not written yet.
pub(crate) fn awaits(binding: &ObjectRef, role: &ObjectRef) -> HostError {
    HostError::new(reason::NOT_FOUND, format!("{binding} waits until {role} is a child"))
}
