//! The throwaway control plane, as scenarios use it: to apply examples, to read objects, and to clean up.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result, bail, ensure};
use futures::future::try_join_all;
use homeostat_cluster::webhooks::Webhooks;
use homeostat_cluster::{Address, Api, Cluster, EgressPolicy, Informer, Write, result_store};
use homeostat_core::model::contract::{HostError, ObjectRef, reason};
use homeostat_core::model::json::{items, text};
use homeostat_core::model::kind::{Kind, Resource};
use homeostat_core::model::object::Object;
use homeostat_core::plugin::permissions::Permissions;
use homeostat_core::plugin::program::Program;
use homeostat_core::plugin::settings::Settings;
use homeostat_core::plugin::{access, grant};
use homeostat_lab::{Access, ControlPlane, Options};
use homeostat_runtime::builtin;
use serde_json::{Value, json};

use super::install::install;
use super::scenario::{Example, MANAGER};
use super::snapshot;
use super::snapshot::{Snapshot, built_in, is_crd};
use crate::accounts::{self, Accounts};

pub const POLL_INTERVAL: Duration = Duration::from_millis(10);

pub struct TestEnv {
    cluster: Cluster,
    /// Of each kind that is served, in every version in use.
    resources: BTreeMap<Kind, Resource>,
    /// Of the kinds that a snapshot holds.
    informers: BTreeMap<Kind, Informer>,
    /// The UIDs of what was there before any scenario.
    fixtures: HashSet<String>,
    /// A scenario reaches beyond its namespace, and so needs the cluster to itself.
    pub is_exclusive: bool,
    /// One for each scenario that may run at once.
    pub namespaces: Vec<String>,
    /// The host may store results. Those of all parents share its namespace, so scenarios take turns.
    pub has_results: bool,
    /// How long to wait while nothing changes.
    pub timeout: Duration,
    /// The plugin has admission webhooks. They read from the same caches as the informers.
    admits: bool,
    plugin: String,
    accounts: Accounts,
    _webhooks: Option<Webhooks>,
    plane: ControlPlane,
}

pub async fn connect(kubeconfig: std::path::PathBuf, egress: EgressPolicy) -> Result<Cluster> {
    let options = homeostat_cluster::Options {
        kubeconfig: Some(kubeconfig),
        egress,
        // Rest is proved, and not waited for.
        prune_delay: Duration::ZERO,
        ..Default::default()
    };
    Ok(Cluster::connect(options).await?)
}

const ENDPOINT_CONTROLLERS: [&str; 3] = ["endpoint", "endpointslice", "endpointslicemirroring"];

/// Most of a run's time is the API server's, which here has one user and need not be fair.
pub fn options() -> Options {
    let api_server_flags = vec!["--enable-priority-and-fairness=false".into()];
    Options { api_server_flags, spends_memory: true, users: vec![accounts::host_user()], ..Options::full() }
}

impl TestEnv {
    /// `plane` has no controllers yet. The CRDs among the examples are installed for good.
    pub async fn open(
        plane: ControlPlane,
        program: &Arc<Program>,
        examples: &[Example],
        has_server: bool,
        jobs: usize,
        timeout: Duration,
    ) -> Result<Self> {
        let named = || program.manifest.kinds().chain(examples.iter().map(Example::kind));
        let cluster = connect(plane.kubeconfig(), EgressPolicy::Deny).await?;
        let mut env = Self {
            accounts: Accounts::new(&plane, cluster.clone())?,
            cluster,
            resources: BTreeMap::new(),
            informers: BTreeMap::new(),
            fixtures: HashSet::new(),
            is_exclusive: true,
            namespaces: vec!["default".into()],
            has_results: has_server || !program.manifest.actions.is_empty(),
            timeout,
            admits: !program.manifest.webhooks.is_empty(),
            plugin: program.manifest.name.clone(),
            _webhooks: None,
            plane,
        };
        env.install_crds(examples).await?;
        env._webhooks = Some(install(&env.cluster, env.plane.client(), program).await?);
        // They write twice for each change to a Pod, which only a plugin that reads those kinds could notice.
        let reads_endpoints = named().any(|kind| ["Endpoints", "EndpointSlice"].contains(&&*kind.kind));
        let idle_controllers = if reads_endpoints { Vec::new() } else { ENDPOINT_CONTROLLERS.to_vec() };
        env.plane.start_controllers(&Options { idle_controllers, ..options() }).await?;

        let watched = snapshot::kinds(
            named().filter(|kind| !is_crd(kind) || program.manifest.kinds().any(|it| it == *kind)),
        );
        for kind in named().chain(watched.iter().cloned()).collect::<BTreeSet<_>>() {
            match env.cluster.resource(&kind).await {
                Err(error) if error.is(reason::NOT_SERVED) => {}
                found => drop(env.resources.insert(kind, found?)),
            }
        }
        if let Some(example) = examples.iter().find(|example| !env.resources.contains_key(&example.kind())) {
            bail!("{}: {} is not served. Put its CRD in the examples too", example.origin, example.kind());
        }
        let permissions = Permissions::new(&program.manifest, &program.terms.grant, env.cluster.namespace());
        permissions
            .check_manifest(&program.manifest, |kind| env.is_namespaced(kind))
            .context("the host would refuse the plugin")?;
        for kind in watched.into_iter().filter(|kind| env.resources.contains_key(kind)) {
            env.informers.insert(kind.clone(), env.cluster.informer(kind, None, None));
        }
        env.make_namespaces(program, examples, jobs).await?;
        let mut settings = Settings::default();
        settings.grant = program.terms.grant.clone();
        env.accounts.install_host().await?;
        env.accounts.provide(&program.manifest, &settings).await?;
        env.fixtures = env.list(None).await?.all().map(|(_, object)| object.uid().into()).collect();
        Ok(env)
    }

    async fn install_crds(&self, examples: &[Example]) -> Result<()> {
        for crd in examples.iter().filter(|example| is_crd(&example.kind())) {
            let applied = self.plane.client().apply(&crd.object, "", MANAGER).await;
            applied.with_context(|| crd.origin.clone())?;
            let spec = &crd.object["spec"];
            for version in items(&spec["versions"]).iter().filter(|version| version["served"] == true) {
                let api_version = format!("{}/{}", text(&spec["group"]), text(&version["name"]));
                let kind = Kind::new(&api_version, text(&spec["names"]["kind"]));
                self.until(&format!("{kind} to be served"), async || {
                    Ok(self.cluster.resource(&kind).await.is_ok())
                })
                .await?;
            }
        }
        Ok(())
    }

    async fn make_namespaces(&mut self, program: &Program, examples: &[Example], jobs: usize) -> Result<()> {
        let (asks, objects) =
            (access::asks(&program.manifest), examples.iter().filter(|it| !is_crd(&it.kind())));
        let mut named: BTreeSet<&str> = (asks.iter().flat_map(|ask| &ask.namespaces))
            .chain(program.terms.grant.confinement().into_iter().flatten())
            .chain(objects.clone().filter_map(|example| example.target.namespace.as_ref()))
            .map(String::as_str)
            .collect();
        let mut written =
            (asks.iter().filter(|ask| ask.verb != grant::Verb::Read).map(|ask| ask.kind.clone()))
                .chain(objects.clone().map(Example::kind));
        self.is_exclusive = !named.is_empty() || written.any(|kind| !self.is_namespaced(&kind));
        if !self.is_exclusive && !self.has_results {
            self.namespaces.extend((2..=jobs).map(|number| format!("verify-{number}")));
        }
        named.remove(grant::ANY);
        named.insert(self.cluster.namespace());
        for namespace in objects.filter(|example| built_in(&example.kind()) == "Namespace") {
            named.remove(namespace.target.name.as_str());
        }
        let all: Vec<&str> = named.into_iter().chain(self.namespaces.iter().map(String::as_str)).collect();
        for name in &all {
            let namespace = builtin::namespace(name);
            let made = self.plane.client().apply(&namespace, "", "homeostat-lab").await;
            made.with_context(|| format!("cannot make the namespace {name}"))?;
        }
        for name in all {
            let account = format!("/api/v1/namespaces/{name}/serviceaccounts/default");
            let exists = async || Ok(self.plane.client().get(&account).await.is_ok());
            self.until(&format!("the namespace {name}"), exists).await?;
        }
        Ok(())
    }

    pub async fn until(&self, what: &str, mut holds: impl AsyncFnMut() -> Result<bool>) -> Result<()> {
        let started = Instant::now();
        while !holds().await? {
            ensure!(
                started.elapsed() < self.timeout,
                "waited {:?} for {what}. Raise --timeout",
                self.timeout
            );
            tokio::time::sleep(POLL_INTERVAL).await;
        }
        Ok(())
    }

    /// The chart's account, with its rights for the plugin.
    pub fn host_access(&self) -> &Access {
        &self.accounts.host
    }

    pub fn api(&self) -> &Api {
        self.cluster.api()
    }

    fn is_namespaced(&self, kind: &Kind) -> bool {
        self.resources.get(kind).is_none_or(|resource| resource.namespaced)
    }

    /// An object that names no namespace goes in `default_ns`.
    pub fn address(&self, target: &ObjectRef, default_ns: &str) -> Address {
        let kind = Kind::of(target);
        let resource = self.resources.get(&kind).cloned().unwrap_or_else(|| builtin::by_convention(&kind));
        Address::new(&resource, Some(target.namespace.as_deref().unwrap_or(default_ns)), &target.name)
    }

    /// An error is the server's refusal of the object, or says why it did not answer.
    pub async fn apply(&self, example: &Example, default_ns: &str, dry_run: bool) -> Result<(), HostError> {
        let (address, started) = (self.address(&example.target, default_ns), Instant::now());
        // A Pod is refused until the controller manager has made its namespace's ServiceAccount.
        let is_transient = |error: &HostError| {
            error.maybe_applied
                || (!dry_run && error.message.contains("serviceaccount \"default\" not found"))
        };
        loop {
            match self
                .api()
                .patch(&address, &Write { dry_run, ..Write::apply(&example.object, MANAGER) })
                .await
            {
                Err(error) if is_transient(&error) && started.elapsed() < self.timeout => {}
                Ok(applied) if self.admits && !dry_run => {
                    // The next example must meet a webhook that knows of this one.
                    let is_it = |seen: &Arc<Object>| {
                        seen.uid() == applied.uid() && seen.version() >= applied.version()
                    };
                    let is_seen = async || Ok(self.cached(None).all().any(|(_, seen)| is_it(seen)));
                    let seen = self.until("the webhooks to see it", is_seen).await;
                    return seen.map_err(|error| HostError::new(reason::TIMEOUT, error.to_string()));
                }
                applied => return applied.map(drop),
            }
            tokio::time::sleep(10 * POLL_INTERVAL).await;
        }
    }

    pub async fn delete(&self, target: &ObjectRef, default_ns: &str, options: &Value) -> Result<()> {
        match self.api().delete(&self.address(target, default_ns), options).await {
            Err(error) if error.is(reason::NOT_FOUND) || error.is(reason::CONFLICT) => Ok(()),
            deleted => deleted.with_context(|| format!("cannot delete {target}")),
        }
    }

    /// What a scenario in `default_ns` can see.
    pub fn scope<'a>(&self, default_ns: &'a str) -> Option<&'a str> {
        (!self.is_exclusive).then_some(default_ns)
    }

    /// From watches: it costs nothing, and may be behind.
    pub fn cached(&self, scope: Option<&str>) -> Snapshot {
        let within = |informer: &Informer| {
            let mut objects = informer.objects().unwrap_or_default();
            objects.retain(|object| scope.zip(object.namespace()).is_none_or(|(scope, own)| scope == own));
            objects
        };
        Snapshot(self.informers.iter().map(|(kind, informer)| (kind.clone(), within(informer))).collect())
    }

    /// From the server.
    pub async fn list(&self, scope: Option<&str>) -> Result<Snapshot> {
        let lists = self.informers.keys().map(async |kind| {
            let listed = self.api().list(&self.resources[kind], scope, None).await;
            let listed = listed.with_context(|| format!("cannot list {kind}"))?;
            Ok::<_, Error>((kind.clone(), listed.into_iter().map(Arc::new).collect::<Vec<_>>()))
        });
        Ok(Snapshot(try_join_all(lists).await?.into_iter().collect()))
    }

    /// Removes all that the last scenario in `default_ns` left, finalizers or not. No host may be running there.
    pub async fn clean_up(&self, default_ns: &str) -> Result<()> {
        if self.has_results {
            let (secrets, home) = (result_store::resource(), Some(self.cluster.namespace()));
            for result in self.api().list(&secrets, home, Some(&result_store::selector(&self.plugin))).await?
            {
                self.remove(&secrets.kind, &result).await?;
            }
        }
        let is_clean = async || {
            let snapshot = self.list(self.scope(default_ns)).await?;
            let mut leftovers: Vec<_> =
                snapshot.all().filter(|(kind, it)| self.is_leftover(kind, it)).collect();
            if leftovers.iter().any(|(kind, _)| built_in(kind) != "Namespace") {
                leftovers.retain(|(kind, _)| built_in(kind) != "Namespace");
            }
            // Owners go first, or they would recreate what was deleted.
            leftovers.sort_by_key(|(kind, object)| (object.controller().is_some(), built_in(kind) == "Pod"));
            for (kind, object) in &leftovers {
                self.remove(kind, object).await?;
            }
            Ok(leftovers.is_empty())
        };
        self.until("the objects of the last scenario to go", is_clean).await
    }

    fn is_leftover(&self, kind: &Kind, object: &Object) -> bool {
        let is_automatic = matches!(
            (built_in(kind), object.name()),
            ("ServiceAccount", "default") | ("ConfigMap", "kube-root-ca.crt")
        );
        let may_be_the_systems = object.namespace().is_none_or(|namespace| namespace.starts_with("kube-"));
        !is_automatic
            && !self.fixtures.contains(object.uid())
            && (!may_be_the_systems
                || (self.is_exclusive && object.json().contains(r#""manager":"homeostat"#)))
    }

    /// What fails here is tried again while the object is there.
    async fn remove(&self, kind: &Kind, object: &Object) -> Result<()> {
        let target = kind.object(object.namespace(), object.name());
        self.delete(&target, "", &json!({"gracePeriodSeconds": 0, "propagationPolicy": "Background"}))
            .await?;
        if !object.finalizers().is_empty() {
            let free = json!({"metadata": {"finalizers": null}});
            let _ = self.api().patch(&self.address(&target, ""), &Write::merge(&free, MANAGER)).await;
        }
        if built_in(kind) == "Namespace" && object.is_deleting() {
            // The namespace controller would take 5 s and more to find that nothing of note is left.
            let mut emptied = object.value();
            emptied["spec"] = json!({"finalizers": []});
            let _ = self
                .plane
                .client()
                .put(&format!("/api/v1/namespaces/{}/finalize", object.name()), &emptied)
                .await;
        }
        Ok(())
    }
}
