//! The checks that concern one plugin.

use std::collections::BTreeSet;

use crate::installed::roles::RoleWriteError;
use homeostat_cluster::{Cluster, access_review, crds};
use homeostat_core::model::contract::reason;
use homeostat_core::model::kind::RBAC_GROUP;
use homeostat_core::plugin::program::Program;
use homeostat_core::plugin::rbac;
use homeostat_core::plugin::rbac::Rights;
use homeostat_core::plugin::rbac::site::Site;
use homeostat_runtime::resources::Resources;
use homeostat_runtime::roles::Installation;

use super::delegation;
use super::host::missing_namespaces;
use super::report::{Check, Report};
use crate::installed::roles::Roles;
use crate::loaded::LoadedPlugin;

pub async fn check(
    cluster: &Cluster,
    Installation { site, manages_roles, .. }: &Installation,
    is_installed: bool,
    LoadedPlugin { program, revision, .. }: &LoadedPlugin,
    report: &mut Report,
) -> anyhow::Result<()> {
    let (manifest, settings, name) = (&program.manifest, &revision.settings, &program.manifest.name);
    check_crds(cluster, site, program, report).await;
    for kind in manifest.kinds().filter(|kind| manifest.crd_of(kind).is_none()).collect::<BTreeSet<_>>() {
        if cluster.resource(&kind).await.is_err_and(|error| error.is(reason::NOT_SERVED)) {
            report.fail(
                Check::Kinds,
                format!("The API server does not serve {kind}."),
                "Install the CRD that defines it.",
            );
        }
    }
    let mut delivers = Rights::default();
    delivers.add(
        Some(&site.namespace),
        ("", "configmaps"),
        &[],
        &["get", "list", "create", "update", "delete"],
    );
    delivers.add(Some(&site.namespace), ("homeostat.dev", "plugins"), &[], &["get"]);
    let fix =
        "Have an administrator give you these rights. With them, you choose the code that the host runs.";
    report.rights(
        Check::YourRights,
        ("You", "deliver plugins"),
        access_review::denied(cluster.api(), None, &delivers).await,
        fix,
    );

    let resources = Resources::find(cluster, manifest).await?;
    let needed = match homeostat_runtime::roles::granted(site, manifest, settings, &resources) {
        Ok(needed) => needed,
        Err(why) => {
            let fix =
                "Do as that says, and give the settings with --settings. Its roles are checked after that.";
            report.fail(Check::Grant, format!("The host would refuse plugin {name}: {why}"), fix);
            return Ok(());
        }
    };
    report.pass(Check::Grant, format!("Plugin {name} asks for no more than its grant."));
    delegation::check(cluster, manifest, &settings.grant, report).await;
    let account_needs = site.rights_for(manifest, settings, |kind| resources.of(kind))?.account;
    if let Some((account, rights)) = settings.grant.account().zip(account_needs) {
        delegation::check_account(cluster, account, &rights, report).await;
    }
    if manifest.needs_webhooks() && !site.serves_webhooks {
        report.fail(
            Check::Installation,
            format!("Plugin {name} has webhooks, and this host serves none."),
            "Set webhooks.enabled in the chart's values.",
        );
    }
    let places: BTreeSet<&String> = needed.iter().filter_map(|right| right.namespace.as_ref()).collect();
    let missing = missing_namespaces(cluster, places).await;
    for name in &missing {
        let fix = format!("Run `kubectl create namespace {name}`, or take it out of the grant.");
        report.fail(Check::Namespaces, format!("The namespace {name} does not exist."), fix);
    }
    if is_installed && !manages_roles {
        let (denied, fix) = (
            access_review::denied(cluster.api(), Some(site.account()), &needed).await,
            "Apply what `homeostat rbac` prints for it.",
        );
        report.rights(Check::HostRights, ("The host", "do all that the plugin needs"), denied, fix);
    } else if is_installed && missing.is_empty() {
        check_roles(cluster, site, &Roles::new(cluster, site.clone(), manifest, settings, needed), report)
            .await;
    }
    Ok(())
}

async fn check_crds(cluster: &Cluster, site: &Site, program: &Program, report: &mut Report) {
    if program.manifest.crds.is_empty() {
        return;
    }
    let is_confined = site.only_namespaces.is_some();
    let install =
        "Have an administrator run `homeostat inspect FILE.wasm --crds | kubectl apply --server-side -f -`.";
    // The review is made of dry runs, which take the same rights as writes.
    let may_review = access_review::denied(cluster.api(), None, &rbac::for_crds(&program.manifest))
        .await
        .is_ok_and(|denied| denied.is_empty());
    if !may_review {
        for kind in program
            .manifest
            .kinds()
            .filter(|kind| program.manifest.crd_of(kind).is_some())
            .collect::<BTreeSet<_>>()
        {
            if is_confined && cluster.resource(&kind).await.is_err() {
                report.fail(Check::Crds, format!("The API server does not serve {kind}."), install);
            }
        }
        return report.unchecked(
            Check::Crds,
            "you may not read and try its CRDs, which may conflict or be out of date.",
        );
    }
    match crds::review(cluster, program).await {
        Ok(changes) if changes.is_empty() => {
            report.pass(Check::Crds, "Its CRDs are installed and up to date.")
        }
        Ok(_) if is_confined => report.fail(
            Check::Crds,
            "Its CRDs are missing or out of date, and this host installs none.",
            install,
        ),
        Ok(_) => report.pass(Check::Crds, "The host may install its CRDs."),
        Err(why) if why.is_transient() => report.fail(Check::Crds, why.to_string(), "Wait, and try again."),
        Err(why) => report.fail(Check::Crds, why.to_string(), "Do as that says, or change the plugin's CRD."),
    }
}

async fn check_roles(cluster: &Cluster, site: &Site, roles: &Roles<'_>, report: &mut Report) {
    match roles.widen(true).await {
        // Roles that are there give nothing if they are not bound, or not aggregated.
        Ok(added) if added.is_empty() => {
            let denied = access_review::denied(cluster.api(), Some(site.account()), &roles.needed).await;
            let fix = "Push it, which repairs its bindings. If that does not help, install the chart again.";
            report.rights(Check::HostRights, ("The host", "do all that the plugin needs"), denied, fix);
        }
        Ok(added) => {
            report
                .pass(Check::HostRights, format!("A push would let the host:\n{}", added.lines().join("\n")));
            let mut binds = Rights::default();
            for namespace in added.iter().filter_map(|right| right.namespace.as_deref()) {
                binds.add(Some(namespace), (RBAC_GROUP, "rolebindings"), &[], &["list", "create", "patch"]);
            }
            let fix =
                "Have an administrator push, or apply what `homeostat rbac` prints, and push with --no-rbac.";
            report.rights(
                Check::YourRights,
                ("You", "give it those rights"),
                access_review::denied(cluster.api(), None, &binds).await,
                fix,
            );
        }
        Err(error) => match error.downcast_ref::<RoleWriteError>() {
            Some(error) => report.fail(Check::YourRights, error.problem(), format!("{}.", error.fix())),
            None => {
                report.fail(Check::YourRights, format!("{error:#}"), "Have an administrator run preflight.")
            }
        },
    }
}
