//! Watches the sources and the Plugin objects, and keeps one loop running for each name in them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use homeostat_cluster::Informer;
use homeostat_cluster::lease::{Identity, LeaderElectionConfig, LeaderElector};
use homeostat_core::model::contract::{HostError, reason};
use homeostat_core::model::object::Object;
use homeostat_core::plugin::manifest::check_plugin_name;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::inbox::Inbox;
use super::leader_loop::LeaderLoop;
use super::{own_objects, standby};
use crate::context::HostContext;
use crate::plugin_object::copies;
use crate::sources::{Offers, config_maps};
use crate::{builtin, plugin_object, sources};

const RETRY: Duration = Duration::from_secs(1);
/// How long a host that stops tries to release its Leases.
const RELEASE_TIME: Duration = Duration::from_secs(10);

/// The sources other than the labelled ConfigMaps, in order of precedence.
pub struct Sources {
    pub built_in: Offers,
    pub directory: Option<watch::Receiver<Offers>>,
}

struct Supervisor {
    host: HostContext,
    /// Dropped before the loops are, whose end it would otherwise take for the removal of their plugins.
    elector: LeaderElector,
    /// Stops the loops, once the elector knows why they stop.
    stop_loops: CancellationToken,
    sources: Sources,
    config_maps: Informer,
    /// What the labelled ConfigMaps offer, since they were listed.
    labelled: Option<Offers>,
    plugins: Informer,
    copies: Informer,
    inboxes: BTreeMap<String, watch::Sender<Inbox>>,
    loops: JoinSet<String>,
    misnamed: BTreeSet<String>,
}

/// Returns when the host is stopping and every plugin has drained.
pub async fn run(
    host: HostContext,
    sources: Sources,
    identity: Identity,
    config: LeaderElectionConfig,
) -> anyhow::Result<()> {
    if host.stopping.run_until_cancelled(install(&host)).await.is_none() {
        return Ok(());
    }
    let keeping = host.stopping.clone().run_until_cancelled_owned(own_objects::keep(host.cluster.clone()));
    let _keeping = AbortOnDropHandle::new(tokio::spawn(keeping));
    let namespace = Some(host.cluster.namespace());
    let mut supervisor = Supervisor {
        elector: LeaderElector::start(&host.cluster, identity, config, host.liveness.clone())?,
        stop_loops: CancellationToken::new(),
        sources,
        config_maps: host.cluster.informer(
            builtin::config_maps().kind,
            namespace,
            Some(config_maps::SELECTOR),
        ),
        labelled: None,
        plugins: host.cluster.informer(plugin_object::resource().kind, namespace, None),
        copies: host.cluster.metadata_informer(
            &builtin::config_maps().kind,
            host.cluster.namespace(),
            copies::LABEL,
        ),
        inboxes: BTreeMap::new(),
        loops: JoinSet::new(),
        misnamed: BTreeSet::new(),
        host,
    };
    supervisor.supervise().await.context("the host has a bug; start it again, and please report this")
}

fn say_why_not_started(host: &HostContext, why: String) {
    if host.statuses.set_starting(Some(why.clone())) {
        tracing::warn!("cannot start yet: {why}");
    }
}

/// Waits for the API server if it is away.
async fn install(host: &HostContext) {
    while let Err(error) = own_objects::install(&host.cluster).await {
        say_why_not_started(host, error.to_string());
        tokio::time::sleep(RETRY).await;
    }
}

impl Supervisor {
    async fn supervise(&mut self) -> anyhow::Result<()> {
        let mut has_started = false;
        loop {
            match self.dispatch() {
                Ok(()) => {
                    has_started = true;
                    self.elector.begin();
                    self.host.statuses.set_starting(None);
                }
                // Without the Plugin objects the host would forget a rollback, so it does not start without them.
                Err(error) if !has_started && !error.is(reason::NOT_SYNCED) => {
                    say_why_not_started(&self.host, error.message)
                }
                Err(_) => {}
            }
            let directory_changed = async { self.sources.directory.as_mut()?.changed().await.ok() };
            tokio::select! {
                biased;
                () = self.host.stopping.cancelled() => break,
                () = self.elector.ended() => bail!("the thread that keeps its leases has stopped"),
                Some(ended) = self.loops.join_next() => {
                    let name = ended?;
                    self.inboxes.remove(&name);
                    self.host.statuses.remove(&name);
                    self.host.logs.iter().for_each(|logs| logs.remove(&name));
                    self.host.sink.iter().for_each(|sink| sink.forget(&name));
                }
                () = self.config_maps.changed() => self.labelled = None,
                Some(()) = directory_changed => {}
                () = self.plugins.changed() => {}
                () = self.copies.changed() => {}
                () = tokio::time::sleep(RETRY), if !has_started => {}
            }
        }
        self.elector.leave();
        self.stop_loops.cancel();
        while let Some(ended) = self.loops.join_next().await {
            ended?;
        }
        if tokio::time::timeout(RELEASE_TIME, self.elector.ended()).await.is_err() {
            tracing::warn!("its Leases could not be released, and are left to expire");
        }
        Ok(())
    }

    fn dispatch(&mut self) -> Result<(), HostError> {
        // Read each time, since a cache that has been invalidated says so only once it has been listed again.
        let listed = self.config_maps.objects()?;
        let labelled = self.labelled.get_or_insert_with(|| config_maps::offers(&listed)).clone();
        let by_name = |object: Arc<Object>| (object.name().to_owned(), object);
        let mut objects: BTreeMap<_, _> = self.plugins.objects()?.into_iter().map(by_name).collect();
        let mut kept = BTreeMap::<String, BTreeSet<String>>::new();
        for copy in self.copies.objects()? {
            kept.entry(copy.label(copies::LABEL).unwrap_or_default().into())
                .or_default()
                .insert(copy.name().into());
        }
        let mut offers = self.sources.built_in.clone();
        self.sources
            .directory
            .iter()
            .for_each(|directory| sources::merge(&mut offers, directory.borrow().clone()));
        sources::merge(&mut offers, labelled);

        let names: BTreeSet<String> =
            offers.keys().chain(objects.keys()).chain(self.inboxes.keys()).cloned().collect();
        for name in names {
            let inbox = Inbox {
                offers: offers.remove(&name).unwrap_or_default(),
                object: objects.remove(&name),
                copies: kept.remove(&name).unwrap_or_default(),
            };
            match (check_plugin_name(&name), self.inboxes.get(&name)) {
                (Ok(()), Some(sender)) => drop(sender.send_if_modified(|old| old.replace(inbox))),
                (Ok(()), None) => self.start(name, inbox),
                (Err(why), _) if self.misnamed.insert(name) => tracing::warn!("a plugin is refused: {why}"),
                (Err(_), _) => {}
            }
        }
        Ok(())
    }

    fn start(&mut self, name: String, inbox: Inbox) {
        self.host.logs.iter().for_each(|logs| logs.add(&name));
        let candidate = self.elector.campaign(&name, standby::first_readiness(&inbox));
        let (sender, receiver) = watch::channel(inbox);
        self.host.statuses.add(&name);
        self.inboxes.insert(name.clone(), sender);
        let host = HostContext { stopping: self.stop_loops.clone(), ..self.host.clone() };
        let leader_loop = LeaderLoop::new(host, name.clone(), receiver, candidate);
        self.loops.spawn(async move {
            leader_loop.run().await;
            name
        });
    }
}
