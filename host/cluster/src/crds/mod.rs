//! Installs CRDs: who may replace one, what a replacement may not lose, and when it is served.

mod error;
mod migration;
mod schema;
mod stamp;

use std::time::Duration;

use homeostat_core::model::contract::{HostError, reason};
use homeostat_core::model::json;
use homeostat_core::model::json::{items, text};
use homeostat_core::model::kind::{Kind, Resource};
use homeostat_core::model::marks::APPLIED;
use homeostat_core::model::object::Object;
use homeostat_core::plugin::program::Program;
use homeostat_core::plugin::registration;
use homeostat_core::plugin::registration::Callee;
use serde_json::Value;

use self::error::Cause;
pub use self::error::CrdError;
use self::migration::Migration;
use crate::client::address::Address;
use crate::client::write::{HOST_MANAGER, Write};
use crate::cluster::Cluster;

/// The plugin that installed a CRD. By name alone, so that hosts in several namespaces can share one.
pub const INSTALLER: &str = "homeostat.dev/plugin";
/// Stands for the host. No plugin can have this name.
const HOST: &str = "homeostat.dev";
const ESTABLISH_TIMEOUT: Duration = Duration::from_secs(30);

/// A CRD that is missing or out of date, or not served yet.
pub struct Change {
    body: Value,
    installer: String,
    may_take_over: bool,
}

pub fn resource() -> Resource {
    let kind = Kind::new("apiextensions.k8s.io/v1", "CustomResourceDefinition");
    Resource { kind, plural: "customresourcedefinitions".into(), namespaced: false, has_status: true }
}

fn changes(program: &Program) -> impl Iterator<Item = Change> {
    program.manifest.crds.iter().map(|crd| {
        let may_take_over = program.terms.grant.take_over.crds.iter().any(|name| name == crd.name());
        Change::new(crd.to_install(), &program.manifest.name, may_take_over)
    })
}

/// The program's CRDs, with the annotations that tell a host which plugin installed them.
pub fn marked(program: &Program) -> Vec<Value> {
    changes(program).map(|change| change.body).collect()
}

/// The CRDs that a plugin has installed, in any of its versions.
pub async fn installed_by(cluster: &Cluster, plugin: &str) -> Result<Vec<Object>, HostError> {
    let mut all = cluster.api().list(&resource(), None, None).await?;
    all.retain(|crd| crd.annotation(INSTALLER) == Some(plugin));
    Ok(all)
}

/// The changes that the program needs, or an error if any is not allowed. It writes nothing.
pub async fn review(cluster: &Cluster, program: &Program) -> Result<Vec<Change>, CrdError> {
    let mut needed = Vec::new();
    for change in changes(program) {
        if change.is_left_to_an_administrator(cluster).await? {
            continue;
        }
        change.check_is_served_by_no_other(cluster).await?;
        let current = change.write_if_needed(cluster, true).await?;
        if !current.is_some_and(|current| is_established(&current.value())) {
            needed.push(change);
        }
    }
    Ok(needed)
}

/// Makes the changes, checking each again, and waits until they are served. It then waits for the caches to list
/// those kinds again, but succeeds even if that times out.
pub async fn install(cluster: &Cluster, changes: Vec<Change>) -> Result<(), CrdError> {
    for change in &changes {
        change.write_if_needed(cluster, false).await?;
    }
    for change in &changes {
        let served = tokio::time::timeout(ESTABLISH_TIMEOUT, change.until_served(cluster)).await;
        served.map_err(|_| change.error(Cause::NotServedYet))??;
    }
    // What is cached lacks the new defaults. A list that fails is tried again, and the caches tell of it.
    let kinds = changes.iter().flat_map(|it| served(&it.body).map(|version| kind_of(&it.body, version)));
    let lists = Vec::from_iter(kinds.map(|kind| async move { cluster.list_again(&kind).await }));
    let _ = tokio::time::timeout(ESTABLISH_TIMEOUT, futures::future::join_all(lists)).await;
    Ok(())
}

/// For a version that has served before. It replaces no CRD, since a later version may have updated it.
pub async fn install_missing(cluster: &Cluster, program: &Program) -> Result<(), CrdError> {
    let mut missing = Vec::new();
    for mut change in changes(program) {
        if !change.is_left_to_an_administrator(cluster).await? && change.current(cluster).await?.is_none() {
            // It gets its conversion when the plugin's webhooks are registered.
            registration::detach(&mut change.body)
                .map_err(|why| change.error(Cause::NeedsConversion(why)))?;
            missing.push(change);
        }
    }
    install(cluster, missing).await
}

/// Installs one of the host's own CRDs. A host with no rights to CRDs makes do with one that is served.
pub async fn install_own(cluster: &Cluster, body: Value) -> Result<(), CrdError> {
    let change = Change::new(body, HOST, true);
    if change.is_left_to_an_administrator(cluster).await? {
        return Ok(());
    }
    match change.write_if_needed(cluster, false).await {
        Ok(_) => {}
        Err(error) if !error.is_transient() && change.is_discovered(cluster).await => return Ok(()),
        Err(error) => return Err(error),
    }
    install(cluster, vec![change]).await
}

fn condition<'a>(crd: &'a Value, kind: &str) -> &'a Value {
    items(&crd["status"]["conditions"])
        .iter()
        .find(|condition| condition["type"] == kind)
        .unwrap_or(&Value::Null)
}

fn is_established(crd: &Value) -> bool {
    ["NamesAccepted", "Established"].iter().all(|kind| condition(crd, kind)["status"] == "True")
}

fn served(crd: &Value) -> impl Iterator<Item = &Value> {
    items(&crd["spec"]["versions"]).iter().filter(|version| version["served"] == true)
}

/// The served version that is the least likely to need conversion.
fn nearest_to_storage(crd: &Value) -> Option<&Value> {
    served(crd).find(|version| version["storage"] == true).or_else(|| served(crd).next())
}

fn kind_of(crd: &Value, version: &Value) -> Kind {
    Kind::new(
        &format!("{}/{}", text(&crd["spec"]["group"]), text(&version["name"])),
        text(&crd["spec"]["names"]["kind"]),
    )
}

fn resource_in(crd: &Value, version: &Value) -> Resource {
    let (kind, plural) = (kind_of(crd, version), text(&crd["spec"]["names"]["plural"]).into());
    Resource { kind, plural, namespaced: crd["spec"]["scope"] == "Namespaced", has_status: false }
}

impl Change {
    fn new(mut body: Value, installer: &str, may_take_over: bool) -> Self {
        let digest = format!("{:032x}", u128::from_be_bytes(json::digest(&body)));
        body["metadata"]["annotations"][INSTALLER] = installer.into();
        body["metadata"]["annotations"][APPLIED] = digest.into();
        Self { body, installer: installer.into(), may_take_over }
    }

    /// Fills in the endpoint, where the plugin converts between the CRD's versions.
    pub(crate) fn convert_at(&mut self, callee: &Callee) {
        if self.is_converted() {
            registration::attach(&mut self.body, &self.installer, callee);
        }
    }

    pub(crate) fn is_converted(&self) -> bool {
        self.body["spec"]["conversion"]["strategy"] == "Webhook"
    }

    pub fn name(&self) -> &str {
        text(&self.body["metadata"]["name"])
    }

    fn address(&self) -> Address {
        Address::new(&resource(), None, self.name())
    }

    fn error(&self, cause: impl Into<Cause>) -> CrdError {
        CrdError::new(self.name(), cause.into())
    }

    async fn current(&self, cluster: &Cluster) -> Result<Option<Object>, CrdError> {
        cluster.api().get(&self.address()).await.map_err(|error| self.error(error))
    }

    /// Returns the CRD if it needed no write.
    async fn write_if_needed(&self, cluster: &Cluster, dry_run: bool) -> Result<Option<Object>, CrdError> {
        for _ in 0..10 {
            let mut body = self.body.clone();
            if dry_run {
                // Whoever reviews a CRD need not know where its host listens.
                registration::detach(&mut body).map_err(|why| self.error(Cause::NeedsConversion(why)))?;
            }
            let mut migration = None;
            // An apply with a version that no object has creates, and never replaces.
            body["metadata"]["resourceVersion"] = match self.current(cluster).await? {
                None => "1".into(),
                Some(current) => {
                    self.check_owner(&current)?;
                    let is_same =
                        |key: &&str| current.annotation(key) == body["metadata"]["annotations"][key].as_str();
                    if [INSTALLER, APPLIED].iter().all(is_same) {
                        return Ok(Some(current));
                    }
                    let installed = current.value();
                    self.prevent_losses(cluster, &installed, &mut body).await?;
                    stamp::add(&mut body);
                    migration = self.migration(&installed)?;
                    match &migration {
                        None => current.resource_version().into(),
                        // The server would refuse the change until then.
                        Some(_) if dry_run => return Ok(None),
                        Some(migration) => {
                            match migration.run(cluster.api(), &current, &self.address()).await {
                                Err(error) if error.is(reason::CONFLICT) => continue,
                                version => version.map_err(|error| self.error(error))?.into(),
                            }
                        }
                    }
                }
            };
            let write = Write { dry_run, ..Write::apply(&body, HOST_MANAGER) };
            match cluster.api().patch(&self.address(), &write).await {
                Ok(_) => {
                    // Until this moment, anyone could write in a dropped version.
                    if let Some(migration) = migration {
                        migration.rewrite_objects(cluster.api()).await.map_err(|error| self.error(error))?;
                    }
                    return Ok(None);
                }
                Err(error) if error.is(reason::CONFLICT) => {}
                Err(error) => return Err(self.error(error)),
            }
        }
        Err(self.error(Cause::KeepsChanging))
    }

    /// Even an identical CRD cannot be shared, since a plugin may touch all objects of its own kinds.
    fn check_owner(&self, current: &Object) -> Result<(), CrdError> {
        match current.annotation(INSTALLER) {
            _ if current.is_deleting() => Err(self.error(Cause::Terminating)),
            installer if self.may_take_over || installer == Some(&self.installer) => Ok(()),
            Some(other) => Err(self.error(Cause::OtherPlugin(other.into()))),
            None => Err(self.error(Cause::NoPlugin)),
        }
    }

    /// An aggregated API takes precedence over a CRD, so its objects would be taken for the plugin's own.
    async fn check_is_served_by_no_other(&self, cluster: &Cluster) -> Result<(), CrdError> {
        let mut discovered = Vec::new();
        for version in items(&self.body["spec"]["versions"]) {
            match cluster.resource(&kind_of(&self.body, version)).await {
                Ok(resource) => discovered.push(resource),
                Err(error) if error.is(reason::NOT_SERVED) => {}
                Err(error) => return Err(self.error(error)),
            }
        }
        let current = self.current(cluster).await?.map(|crd| crd.value()).unwrap_or_default();
        let is_its = |kind: &Kind| served(&current).any(|version| version["name"] == kind.version());
        match discovered.into_iter().find(|resource| !is_its(&resource.kind)) {
            Some(Resource { kind, plural, .. }) if self.body["spec"]["names"]["plural"] != plural => {
                Err(self.error(Cause::KindTaken { kind, plural }))
            }
            Some(Resource { kind, .. }) => Err(self.error(Cause::ServedByOther(kind))),
            None => Ok(()),
        }
    }

    /// None unless this change drops a version.
    fn migration(&self, current: &Value) -> Result<Option<Migration>, CrdError> {
        let is_dropped =
            |name: &Value| items(&self.body["spec"]["versions"]).iter().all(|it| it["name"] != *name);
        let versions = items(&current["spec"]["versions"]).iter().filter(|it| is_dropped(&it["name"]));
        let dropped: Vec<String> = versions.map(|version| kind_of(current, version).api_version).collect();
        let storage =
            served(current).find(|version| version["storage"] == true && !is_dropped(&version["name"]));
        match (storage, items(&current["status"]["storedVersions"]).iter().find(|name| is_dropped(name))) {
            (None, Some(stored)) => Err(self.error(Cause::DropsStoredVersion(text(stored).into()))),
            _ if dropped.is_empty() => Ok(None),
            (storage, _) => Ok(storage.map(|it| Migration { objects: resource_in(current, it), dropped })),
        }
    }

    /// Fails if an object would lose a part of its spec, and adds to `body` what keeps each one's status whole.
    async fn prevent_losses(
        &self,
        cluster: &Cluster,
        current: &Value,
        body: &mut Value,
    ) -> Result<(), CrdError> {
        let Some(read_as) = nearest_to_storage(current).filter(|_| is_established(current)) else {
            return Ok(());
        };
        // Objects pass through the schema of the version that they are stored in, and of the one they will be,
        // unless they are converted on the way.
        let matters = |version: &&mut Value| {
            version["name"] == read_as["name"] || (version["storage"] == true && !self.is_converted())
        };
        let old = &read_as["schema"]["openAPIV3Schema"];
        let versions = body["spec"]["versions"].as_array_mut().into_iter().flatten();
        let schemas = versions.filter(matters).map(|version| &mut version["schema"]["openAPIV3Schema"]);
        let mut schemas: Vec<&mut Value> = schemas.filter(|new| **new != *old).collect();
        if schemas.is_empty() {
            return Ok(());
        }
        let resource = resource_in(current, read_as);
        for object in cluster.api().list(&resource, None, None).await.map_err(|error| self.error(error))? {
            let value = object.value();
            schemas.iter_mut().for_each(|schema| schema::keep_status(schema, old, &value));
            if let Some(loss) = schemas.iter().find_map(|schema| schema::loss(schema, &value)) {
                let object = resource.kind.object(object.namespace(), object.name());
                return Err(self.error(Cause::LosesField { loss, object }));
            }
        }
        Ok(())
    }

    /// A host that is confined to namespaces cannot even read CRDs, so it only sees whether they are served.
    async fn is_left_to_an_administrator(&self, cluster: &Cluster) -> Result<bool, CrdError> {
        let is_confined = cluster.options().only_namespaces.is_some();
        if is_confined && !self.is_discovered(cluster).await {
            return Err(self.error(Cause::AwaitsAdministrator { is_hosts_own: self.installer == HOST }));
        }
        Ok(is_confined)
    }

    async fn is_discovered(&self, cluster: &Cluster) -> bool {
        for version in served(&self.body) {
            if cluster.resource(&kind_of(&self.body, version)).await.is_err() {
                return false;
            }
        }
        true
    }

    /// One handler serves all of a CRD's versions, so one is asked.
    async fn is_in_force(&self, cluster: &Cluster, crd: &Value) -> Result<bool, CrdError> {
        let Some(version) = nearest_to_storage(crd) else { return Ok(true) };
        match stamp::is_in_force(cluster, &resource_in(crd, version), version).await {
            // The old handler may lack the version.
            Err(error) if error.is(reason::NOT_FOUND) => Ok(false),
            answer => answer.map_err(|error| self.error(error)),
        }
    }

    async fn until_served(&self, cluster: &Cluster) -> Result<(), CrdError> {
        loop {
            let crd = self.current(cluster).await?.map(|crd| crd.value()).unwrap_or_default();
            let names = condition(&crd, "NamesAccepted");
            if names["status"] == "False" {
                return Err(self.error(Cause::NamesNotAccepted(text(&names["message"]).into())));
            }
            if is_established(&crd)
                && self.is_discovered(cluster).await
                && self.is_in_force(cluster, &crd).await?
            {
                return Ok(());
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }
}
