//! The operator of `plugins/webapp`, written with kube-rs.
//!
//! It calls `applier`, the loop inside `Controller`, because only with unstable features does `Controller` take
//! streams: one watch for each kind then both fills a store and triggers passes.

mod webapp;

use std::{env, fmt::Debug, sync::Arc, time::Duration};

use futures::{Stream, StreamExt, TryStreamExt, future::ready, stream_select};
use k8s_openapi::{
    NamespaceResourceScope,
    api::{apps::v1::Deployment, core::v1::Service},
};
use kube::{
    Api, Client, Resource, ResourceExt,
    api::{Patch, PatchParams},
    runtime::{
        Config, WatchStreamExt, applier,
        controller::{Action, trigger_owners, trigger_self},
        predicates,
        reflector::{self, ObjectRef, Store, store::Writer},
        watcher::{self, Event},
    },
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::json;
use tokio::sync::watch;
use webapp::WebApp;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

struct Context {
    client: Client,
    apps: Store<WebApp>,
    /// Signals each change to `apps`.
    apps_changed: watch::Sender<()>,
    deployments: Store<Deployment>,
    services: Store<Service>,
}

// The work is waiting for the API server, so more threads would only add the cost of waking each other.
#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let workers = env::var("WORKERS").map_or(Ok(16), |text| text.parse())?;
    let client = Client::try_default().await?;
    let (apps, app_writer) = reflector::store();
    let (deployments, deployment_writer) = reflector::store();
    let (services, service_writer) = reflector::store();
    let apps_changed = watch::Sender::new(());

    let parents = events(&client, watcher::Config::default())
        .reflect(app_writer)
        .inspect(|_| apps_changed.send_replace(()))
        .applied_objects()
        .predicate_filter(predicates::generation, Default::default());
    let triggers = stream_select!(
        trigger_self(parents, ()).boxed(),
        trigger_owners(changed_children(&client, deployment_writer), (), ()).boxed(),
        trigger_owners(changed_children(&client, service_writer), (), ()).boxed(),
    );
    let context = Context {
        client: client.clone(),
        apps: apps.clone(),
        apps_changed: apps_changed.clone(),
        deployments,
        services,
    };
    applier(
        |app, context| Box::pin(reconcile(app, context)),
        |_, _, _| Action::requeue(Duration::from_secs(1)),
        Arc::new(context),
        apps,
        triggers,
        Config::default().concurrency(workers),
    )
    .filter_map(|outcome| ready(outcome.err()))
    .for_each(async |error| eprintln!("{error}"))
    .await;
    Ok(())
}

trait Kind:
    Resource<DynamicType = (), Scope = NamespaceResourceScope>
    + Clone
    + Debug
    + Serialize
    + DeserializeOwned
    + Send
    + Sync
    + 'static
{
}
impl Kind for WebApp {}
impl Kind for Deployment {}
impl Kind for Service {}

/// The first list is streamed from the API server's cache, as client-go's is.
fn events<K: Kind>(
    client: &Client,
    config: watcher::Config,
) -> impl Stream<Item = watcher::Result<Event<K>>> {
    watcher::watcher(Api::<K>::all(client.clone()), config.streaming_lists())
        .default_backoff()
        .modify(|object| object.meta_mut().managed_fields = None)
}

/// Fills the store, and yields the children that it had before. One that is new to it was made by a pass, or is
/// listed at the start, when every parent gets a pass anyway.
fn changed_children<K: Kind>(
    client: &Client,
    mut writer: Writer<K>,
) -> impl Stream<Item = watcher::Result<K>> {
    let store = writer.as_reader();
    events(client, watcher::Config::default().labels("app.kubernetes.io/name=webapp"))
        .try_filter(move |event| {
            let is_new = matches!(event, Event::Apply(child) | Event::InitApply(child)
                if store.get(&ObjectRef::from_obj(child)).is_none());
            writer.apply_watcher_event(event);
            ready(!is_new)
        })
        .touched_objects()
}

async fn reconcile(app: Arc<WebApp>, context: Arc<Context>) -> kube::Result<Action> {
    if app.metadata.deletion_timestamp.is_some() {
        return Ok(Action::await_change());
    }
    let client = &context.client;
    let deployment = own(client, &context.deployments, app.deployment(), webapp::same_deployment).await?;
    own(client, &context.services, app.service(), webapp::same_service).await?;

    let status = app.next_status(&deployment);
    if app.status.as_ref() != Some(&status) {
        let api = Api::<WebApp>::namespaced(client.clone(), &app.namespace().unwrap_or_default());
        let body = json!({"apiVersion": WebApp::api_version(&()), "kind": "WebApp", "status": status});
        let written = api.patch_status(&app.name_any(), &forced(), &Patch::Apply(body)).await?;
        // The event of a changed child starts another pass, which would repeat this write on a stale store.
        if app.status.is_some() && written.resource_version() != app.resource_version() {
            let key = ObjectRef::from_obj(&*app);
            let is_replaced = |_: &()| context.apps.get(&key).is_none_or(|now| !Arc::ptr_eq(&now, &app));
            context.apps_changed.subscribe().wait_for(is_replaced).await.expect("the context has a sender");
        }
    }
    Ok(Action::await_change())
}

/// Applies the child unless the cached one already matches, and returns it as it is now.
async fn own<K: Kind>(
    client: &Client,
    store: &Store<K>,
    wanted: K,
    same_spec: fn(&K, &K) -> bool,
) -> kube::Result<Arc<K>> {
    store.wait_until_ready().await.expect("watches never end");
    let matches = |live: &Arc<K>| {
        wanted.labels().iter().all(|(name, value)| live.labels().get(name) == Some(value))
            && wanted.owner_references().iter().all(|owner| live.owner_references().contains(owner))
            && same_spec(&wanted, live)
    };
    if let Some(live) = store.get(&ObjectRef::from_obj(&wanted)).filter(matches) {
        return Ok(live);
    }
    let api = Api::<K>::namespaced(client.clone(), &wanted.namespace().unwrap_or_default());
    api.patch(&wanted.name_any(), &forced(), &Patch::Apply(&wanted)).await.map(Arc::new)
}

fn forced() -> PatchParams {
    PatchParams::apply("webapp").force()
}
