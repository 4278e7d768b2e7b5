//! Whether Kubernetes will take a plugin's writes: the rights that it hands out, and those of its service account.

use homeostat_cluster::{Address, Cluster, access_review};
use homeostat_core::model::kind::{Kind, RBAC_GROUP};
use homeostat_core::plugin::grant::Grant;
use homeostat_core::plugin::manifest::Manifest;
use homeostat_core::plugin::rbac::{MissingRoles, Rights, missing_roles};
use homeostat_core::plugin::role_grant::RoleKind;
use homeostat_runtime::builtin;

use super::report::{Check, Report};

pub async fn check(cluster: &Cluster, manifest: &Manifest, grant: &Grant, report: &mut Report) {
    if let Some(missing) = missing_roles(manifest, grant) {
        report.fail(Check::Roles, format!("Plugin {}: {missing}.", manifest.name), MissingRoles::FIX);
    }
    if grant.role_limits().is_none() && grant.account().is_none() {
        let message =
            "With grant.roles.unchecked, it can hand out every right that the host has for other plugins.";
        report.warn(Check::Roles, message, "Give it a grant.serviceAccount, or list what it hands out.");
    }
    let cluster_roles = builtin::by_convention(&Kind::new(&format!("{RBAC_GROUP}/v1"), "ClusterRole"));
    for role in grant.roles.iter().flat_map(|it| &it.bind).filter(|role| role.kind == RoleKind::ClusterRole) {
        if let Ok(None) = cluster.api().get(&Address::new(&cluster_roles, None, &role.name)).await {
            let message = format!("{role} does not exist, so a binding of it gives nothing.");
            report.warn(Check::Roles, message, "Make it, or correct grant.roles.bind.");
        }
    }
}

/// `push` leaves the account's roles to the administrator, who may hold back what the plugin never uses.
pub async fn check_account(cluster: &Cluster, account: (&str, &str), needed: &Rights, report: &mut Report) {
    let who = format!("The service account {}/{}", account.0, account.1);
    match access_review::denied(cluster.api(), Some(account), needed).await {
        Ok(denied) if denied.is_empty() => {
            report.pass(Check::Roles, format!("{who} may do all that the plugin needs."))
        }
        Ok(denied) => report.warn(
            Check::Roles,
            format!("{who} may not:\n{}", denied.lines().join("\n")),
            "Apply what `homeostat rbac` prints for the plugin.",
        ),
        Err(error) => report.unchecked(Check::Roles, error),
    }
}
