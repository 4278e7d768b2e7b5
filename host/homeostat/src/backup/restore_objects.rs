//! Creates a backup's objects, owners first. Each resource is paused until its children are back, so that a
//! host which runs meanwhile makes no new password. It can be run again after any interruption.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Context, Result, bail, ensure};
use futures::{StreamExt, stream};
use homeostat_cluster::{Address, Cluster, Write};
use homeostat_core::model::contract::{HostError, ObjectRef, reason};
use homeostat_core::model::json::{items, text};
use homeostat_core::model::kind::{Kind, Resource};
use homeostat_core::model::marks::{Mark, PAUSED};
use homeostat_core::model::object::Object;
use homeostat_core::model::path::Path;
use homeostat_core::model::portable;
use homeostat_core::model::redact::Redactor;
use homeostat_core::model::text::cut;
use homeostat_devtools::cli::output::Failed;
use homeostat_devtools::files::documents;
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::{Value, json};

use crate::backup::format::{Entry, Parent};

/// The field manager of an object until its original managers are restored.
const MANAGER: &str = "homeostat-restore";
/// The value of a pause that `restore` has made. It ends only those.
const RESTORING: &str = "restoring";
const AT_ONCE: usize = 8;
/// What the API server allows an object's annotations together.
const ANNOTATION_BYTES: usize = 256 << 10;
/// With its `managedFields`, an object above this size may be too large for etcd.
const LARGE_BYTES: usize = 256 << 10;

struct Item {
    target: ObjectRef,
    object: Value,
    parent: Option<Parent>,
    /// It is of a plugin's own kind, and so may be a parent.
    is_resource: bool,
}

#[derive(Default, Serialize)]
pub struct Report {
    pub restored: Vec<ObjectRef>,
    present: Vec<ObjectRef>,
    pub failed: Vec<Failed>,
}

#[derive(Default)]
pub struct Restoration {
    waiting: Vec<Item>,
    resources: Mutex<HashMap<Kind, Resource>>,
    /// The new UID for each old one.
    uids: HashMap<String, String>,
    /// With their old UIDs, and the field of their metadata that holds the pause.
    paused: Vec<(ObjectRef, String, &'static str)>,
    /// The old UIDs of the parents that lack a child as it was saved.
    incomplete: HashSet<String>,
    report: Report,
    redactor: Redactor,
}

impl Item {
    fn uid(&self) -> &str {
        text(&self.object["metadata"]["uid"])
    }

    /// Its parent, then its other owners.
    fn owners(&self) -> Vec<Parent> {
        let referenced = items(&self.object["metadata"]["ownerReferences"]).iter().map(|owner| {
            let kind = Kind::new(text(&owner["apiVersion"]), text(&owner["kind"]));
            let target = kind.object(self.target.namespace.as_deref(), text(&owner["name"]));
            Parent { target, uid: text(&owner["uid"]).into() }
        });
        self.parent.iter().cloned().chain(referenced).filter(|owner| !owner.uid.is_empty()).collect()
    }

    /// Fails unless the object that was there already holds what was saved.
    fn check_against(&self, present: &Object) -> Result<()> {
        ensure!(!present.is_deleting(), "it is being deleted; restore again once it has gone");
        let fields = portable::differences(&self.object, present)?;
        ensure!(
            fields.is_empty(),
            "it exists, and differs from the backup in {}. To have the backup's, pause its parent if it has one, delete it and restore again",
            cut(&fields.join(", "), 200)
        );
        Ok(())
    }
}

/// Leaves a pause of the user's as it is.
fn pause(body: &mut Value) {
    let annotations = &body["metadata"]["annotations"];
    let entries = annotations.as_object().into_iter().flatten();
    let used: usize = entries.map(|(key, value)| key.len() + text(value).len()).sum();
    let is_full = used + PAUSED.len() + RESTORING.len() > ANNOTATION_BYTES;
    let field = if is_full { "labels" } else { "annotations" };
    if body["metadata"][field][PAUSED].as_str().is_none_or(|it| it == "false") {
        json_patch::merge(body, &json!({"metadata": {field: {PAUSED: RESTORING}}}));
    }
}

impl Restoration {
    pub fn new(entries: Vec<Entry>, is_own: impl Fn(&Kind) -> bool) -> Result<Self> {
        let mut redactor = Redactor::default();
        entries.iter().for_each(|entry| redactor.learn(&entry.object));
        let item = |(position, Entry { object, parent })| {
            let target =
                documents::target_of(&object).with_context(|| format!("object {}", position + 1usize))?;
            anyhow::Ok(Item { is_resource: is_own(&Kind::of(&target)), target, object, parent })
        };
        Ok(Self {
            waiting: entries.into_iter().enumerate().map(item).collect::<Result<_>>()?,
            redactor,
            ..Self::default()
        })
    }

    /// What a cluster that has none of the objects would get.
    pub fn preview(self) -> Report {
        Report { restored: self.waiting.into_iter().map(|item| item.target).collect(), ..Report::default() }
    }

    pub async fn create(&mut self, cluster: &Cluster) {
        while !self.waiting.is_empty() {
            let ready = self.take_ready();
            let puts: Vec<_> = ready.iter().map(|item| self.put(cluster, item)).collect();
            let outcomes: Vec<_> = stream::iter(puts).buffered(AT_ONCE).collect().await;
            for (item, outcome) in ready.into_iter().zip(outcomes) {
                self.note(item, outcome);
            }
        }
    }

    /// The items whose namespaces and owners have had their turn.
    fn take_ready(&mut self) -> Vec<Item> {
        let uids: HashSet<String> = self.waiting.iter().map(|item| item.uid().to_owned()).collect();
        let is_namespace = |item: &Item| item.target.kind == "Namespace" && item.target.api_version == "v1";
        let namespaces = self.waiting.iter().filter(|item| is_namespace(item));
        let namespaces: HashSet<String> = namespaces.map(|item| item.target.name.clone()).collect();
        let is_ready = |item: &mut Item| {
            item.target.namespace.as_ref().is_none_or(|name| !namespaces.contains(name))
                && item.owners().iter().all(|owner| !uids.contains(&owner.uid))
        };
        let ready: Vec<Item> = self.waiting.extract_if(.., is_ready).collect();
        // Objects that wait for each other, as a namespace does for a parent in it, start with the namespace.
        let first = || self.waiting.iter().position(is_namespace).unwrap_or_default();
        if ready.is_empty() { vec![self.waiting.remove(first())] } else { ready }
    }

    fn note(&mut self, item: Item, outcome: Result<(Object, bool)>) {
        let outcome = outcome.and_then(|(object, is_new)| {
            self.uids.extend([(item.uid().to_owned(), object.uid().to_owned())]);
            for (field, pause) in
                [("annotations", object.annotation(PAUSED)), ("labels", object.label(PAUSED))]
            {
                if pause == Some(RESTORING) {
                    self.paused.push((item.target.clone(), item.uid().into(), field));
                }
            }
            if is_new { &mut self.report.restored } else { &mut self.report.present }
                .push(item.target.clone());
            if is_new { Ok(()) } else { item.check_against(&object) }
        });
        if let Err(error) = outcome {
            self.incomplete.extend(item.parent.map(|parent| parent.uid));
            self.report
                .failed
                .push(Failed { target: item.target, message: self.redactor.apply(&format!("{error:#}")) });
        }
    }

    async fn address(&self, cluster: &Cluster, target: &ObjectRef) -> Result<Address, HostError> {
        let kind = Kind::of(target);
        let known = self.resources.lock().get(&kind).cloned();
        let resource = match known {
            Some(resource) => resource,
            None => cluster.resource(&kind).await?,
        };
        let address = Address::new(&resource, target.namespace.as_deref(), &target.name);
        self.resources.lock().insert(kind, resource);
        Ok(address)
    }

    /// The new UID of an owner, which need not have come from the backup.
    async fn find(&self, cluster: &Cluster, owner: &Parent) -> Result<Option<String>> {
        if let Some(uid) = self.uids.get(&owner.uid) {
            return Ok(Some(uid.clone()));
        }
        let address = match self.address(cluster, &owner.target).await {
            Err(error) if error.is(reason::NOT_SERVED) => return Ok(None),
            address => address?,
        };
        Ok(cluster.api().get(&address).await?.map(|found| found.uid().into()))
    }

    /// The object with its owners' new UIDs. A reference to one that is not here would have it collected.
    async fn with_new_owners(&self, cluster: &Cluster, item: &Item) -> Result<Value> {
        let (mut object, mut uids) = (item.object.clone(), HashMap::new());
        // A child that is kept may well have outlived its parent.
        let needs_parent = Mark::in_body(&object).is_some_and(|mark| !mark.retention.keep);
        let needed = item.parent.as_ref().filter(|_| needs_parent).map(|it| &it.uid);
        for owner in item.owners() {
            match self.find(cluster, &owner).await? {
                Some(uid) => drop(uids.insert(owner.uid, uid)),
                None if needed == Some(&owner.uid) => {
                    bail!("its parent, {}, is not here; create that paused, and restore again", owner.target)
                }
                None => {}
            }
        }
        if let Some(owners) = object["metadata"].get_mut("ownerReferences").and_then(Value::as_array_mut) {
            owners.retain(|owner| uids.contains_key(text(&owner["uid"])));
        }
        Path::of(&["metadata", "uid"]).remove(&mut object);
        portable::mend(&mut object, &uids)?;
        Ok(object)
    }

    /// Returns the object, and whether `restore` made it, now or in a run that was cut short.
    async fn put(&self, cluster: &Cluster, item: &Item) -> Result<(Object, bool)> {
        let (api, address) = (cluster.api(), self.address(cluster, &item.target).await?);
        let current = match api.get(&address).await {
            // Someone who may not see a namespace may still work in it.
            Err(error) if error.is(reason::FORBIDDEN) && item.target.kind == "Namespace" => {
                let assumed = Object::parse(&item.object.to_string(), &Kind::of(&item.target));
                return Ok((assumed?, false));
            }
            found => found?,
        };
        let is_half_done = |object: &Object| {
            items(&object.value()["metadata"]["managedFields"])
                .iter()
                .any(|entry| entry["manager"] == MANAGER)
        };
        if let Some(current) = current.as_ref().filter(|current| !is_half_done(current)) {
            return Ok((current.clone(), false));
        }
        let mut body = self.with_new_owners(cluster, item).await?;
        let (managers, mut status) = (body["metadata"]["managedFields"].clone(), body["status"].clone());
        json_patch::merge(
            &mut body,
            &json!({"status": null, "metadata": {"managedFields": null, "resourceVersion": "1"}}),
        );
        if item.is_resource {
            pause(&mut body);
        }
        let object = match current {
            Some(current) => current,
            None => match api.patch(&address, &Write::apply(&body, MANAGER)).await {
                // Unlike an apply, a create does without `managedFields` where they make an object too large.
                Err(error) if error.is(reason::UNAVAILABLE) && body.to_string().len() > LARGE_BYTES => {
                    Path::of(&["metadata", "resourceVersion"]).remove(&mut body);
                    let resource = cluster.resource(&Kind::of(&item.target)).await?;
                    api.create(&resource, item.target.namespace.as_deref(), &body).await?
                }
                applied => applied?,
            },
        };
        if status.is_object() && object.annotation(PAUSED).or(object.label(PAUSED)).is_some() {
            // No pass has seen this object yet, whatever was true of the old one.
            let conditions = status.get_mut("conditions").and_then(Value::as_array_mut);
            conditions
                .into_iter()
                .flatten()
                .for_each(|it| json_patch::merge(it, &json!({"observedGeneration": 0})));
            status["observedGeneration"] = 0.into();
            let body = json!({"status": status});
            api.patch(&address, &Write { subresource: Some("status"), ..Write::merge(&body, MANAGER) })
                .await?;
        }
        // A list of one empty entry is how the server is told to forget all managers.
        let managers = if items(&managers).is_empty() { json!([{}]) } else { managers };
        let body = json!({"metadata": {"managedFields": managers}});
        Ok((api.patch(&address, &Write::merge(&body, MANAGER)).await?, true))
    }

    /// Ends the pauses of the parents whose children are all back.
    pub async fn resume(mut self, cluster: &Cluster) -> Report {
        let resume = async |(target, uid, field): &(ObjectRef, String, &str)| {
            if self.incomplete.contains(uid) {
                bail!(
                    "it stays paused, since a child of it is missing or differs. Fix that and restore again, or take \
                     {PAUSED} out of its {field}"
                );
            }
            let body = json!({"metadata": {*field: {PAUSED: null}}});
            let address = self.address(cluster, target).await?;
            cluster.api().patch(&address, &Write::merge(&body, MANAGER)).await.context("it stays paused")?;
            Ok(())
        };
        let resumes: Vec<_> = self.paused.iter().map(resume).collect();
        let outcomes: Vec<Result<()>> = stream::iter(resumes).buffered(AT_ONCE).collect().await;
        for ((target, ..), outcome) in self.paused.into_iter().zip(outcomes) {
            self.report
                .failed
                .extend(outcome.err().map(|error| Failed { target, message: format!("{error:#}") }));
        }
        self.report
    }
}

impl Report {
    pub fn text(&self) -> String {
        let counted = |targets: &[ObjectRef], line: fn(usize, &str) -> String| {
            let mut counts = BTreeMap::<&str, usize>::new();
            targets.iter().for_each(|target| *counts.entry(&target.kind).or_default() += 1);
            counts.into_iter().map(|(kind, count)| line(count, kind)).collect::<String>()
        };
        let failed = self.failed.iter().map(|it| it.line() + "\n");
        counted(&self.restored, |count, kind| format!("Restored {count} of {kind}\n"))
            + &counted(&self.present, |count, kind| format!("Left {count} of {kind}, there already\n"))
            + &failed.collect::<String>()
    }
}
