//! The marks that say whose child an object is. They are stored on users' objects, so they are versioned.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::model::contract::ObjectRef;
use crate::model::fields::Managed;
use crate::model::json::{digest, items};
use crate::model::kind::Kind;
use crate::model::names::has;
use crate::model::object::Object;

/// The label by which children are watched and found.
pub const PARENT_UID: &str = "homeostat.dev/parent-uid";
/// The annotation that holds a [`Mark`].
pub const OWNER: &str = "homeostat.dev/owner";
/// The annotation that holds the hash of what `desire` last had applied.
pub const APPLIED: &str = "homeostat.dev/applied";
/// Stands for that hash on a child that is only ever created, and so cannot be made again as it is.
pub(crate) const APPLIED_ONCE: &str = "1:once";
pub const PAUSED: &str = "homeostat.dev/paused";
/// On a child of a kind for which nothing writes a status.
pub(crate) const NO_STATUS: &str = "homeostat.dev/no-status";
pub const FINALIZER_DOMAIN: &str = "homeostat.dev/";
const MANAGER_PREFIX: &str = "homeostat/";
pub const RELEASED_MANAGER: &str = "homeostat-released";
const VERSION: u64 = 1;

pub(crate) fn manager(plugin: &str, controller: &str) -> String {
    format!("{MANAGER_PREFIX}{plugin}/{controller}")
}

/// Whether a field manager is that of some plugin's controller.
pub fn is_plugins_manager(manager: &str) -> bool {
    manager.starts_with(MANAGER_PREFIX)
}

/// True for an item of `metadata.finalizers` that is the host's.
pub(crate) fn is_hosts_finalizer(name: &Value) -> bool {
    name.as_str().is_some_and(|name| name.starts_with(FINALIZER_DOMAIN))
}

/// Whether the child was last written as one that is only ever created; none where it does not say.
pub(crate) fn is_applied_once(child: &Object) -> Option<bool> {
    child.annotation(APPLIED).map(|applied| applied == APPLIED_ONCE)
}

/// Whether the child is or ever was `create-only`. Marks that release 1.0 wrote do not say, but the patch that ended it
/// still owns the annotation, until the next apply.
pub(crate) fn was_ever_applied_once(child: &Object) -> bool {
    let has_noted_hash = |entry: &Value| {
        entry["manager"].as_str().is_some_and(is_plugins_manager)
            && entry["operation"] == "Update"
            && entry["fieldsV1"]["f:metadata"]["f:annotations"].get(format!("f:{APPLIED}")).is_some()
    };
    is_applied_once(child) == Some(true)
        || Retention::of(child).generated
        || items(&child.value()["metadata"]["managedFields"]).iter().any(has_noted_hash)
}

pub fn finalizer_prefix(plugin: &str) -> String {
    format!("{FINALIZER_DOMAIN}{plugin}.")
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    v: u64,
    pub plugin: String,
    pub controller: String,
    /// The parent's kind, namespace and name, as people read them.
    parent: String,
    pub uid: String,
    /// Ties the mark to the object that bears it, since other controllers copy annotations.
    seal: String,
    #[serde(flatten)]
    pub retention: Retention,
}

/// What decides whether a child may go. It is in the mark, since `desire` no longer names a surplus child.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Retention {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keep: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disposable: Option<bool>,
    /// A Secret that was `create-only` once and is no longer.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub generated: bool,
    /// It would have been pruned, but holds data.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub retained: bool,
    /// Its parent has gone and left it. Anyone may adopt it, and a later parent of that name takes it back.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub orphaned: bool,
}

impl Retention {
    pub fn of(object: &Object) -> Self {
        Mark::on(object).map(|mark| mark.retention).unwrap_or_default()
    }
}

impl Mark {
    /// The object's mark, whether it was made for this object or copied.
    pub fn on(object: &Object) -> Option<Self> {
        serde_json::from_str(object.annotation(OWNER)?).ok()
    }

    /// The same, for an object in API form.
    pub fn in_body(body: &Value) -> Option<Self> {
        serde_json::from_str(body["metadata"]["annotations"][OWNER].as_str()?).ok()
    }

    pub fn parent_kind(&self) -> &str {
        self.parent.split(' ').next().unwrap_or_default()
    }

    /// The namespace and the name of the parent.
    pub fn parent(&self) -> (Option<&str>, &str) {
        let place = self.parent.split_once(' ').map_or("", |(_, place)| place);
        place.split_once('/').map_or((None, place), |(namespace, name)| (Some(namespace), name))
    }
}

/// The `parent` in the object's mark. The caches call this for every child, so it parses no more.
pub fn marked_parent(object: &Object) -> Option<&str> {
    object.annotation(OWNER)?.split_once(r#""parent":""#)?.1.split('"').next()
}

/// The format of the object's mark, where that is later than this host's. All else in such a mark may differ.
fn later_format(object: &Object) -> Option<u64> {
    let mark: Value = serde_json::from_str(object.annotation(OWNER)?).ok()?;
    mark["v"].as_u64().filter(|format| *format > VERSION)
}

fn seal(child: &ObjectRef) -> String {
    hex::encode(&digest(&json!([Kind::of(child).group(), child.kind, child.namespace, child.name]))[..6])
}

/// How an object stands to one parent.
#[derive(Debug, PartialEq)]
pub enum Ownership {
    Ours {
        keep: bool,
    },
    /// Made by the operator that this plugin takes over from.
    Inherited,
    /// Marked for another parent of the same controller, with no owner reference. That parent may be gone.
    Marked(Mark),
    /// A child of this controller's whose parent is gone.
    Orphan,
    /// Another parent of the same controller no longer wants it. The text says which.
    Retained(String),
    /// It has no controller, or only our parent. The text says who made it.
    Unclaimed(String),
    /// The text says whose it is.
    Theirs(String),
}

/// One controller's claim on behalf of one parent.
#[derive(Clone)]
pub struct Owner {
    pub plugin: String,
    pub controller: String,
    pub kind: Kind,
    pub parent: Arc<Object>,
}

impl Owner {
    pub fn parent_ref(&self) -> ObjectRef {
        self.kind.object(self.parent.namespace(), self.parent.name())
    }

    /// The field manager of the children and of the parent's status.
    pub fn manager(&self) -> String {
        manager(&self.plugin, &self.controller)
    }

    pub fn finalizer(&self) -> String {
        format!("{}{}", finalizer_prefix(&self.plugin), self.controller)
    }

    /// False where Kubernetes allows no owner reference from the child to the parent.
    pub(crate) fn can_be_referenced_by(&self, child: &ObjectRef) -> bool {
        self.parent.namespace().is_none_or(|namespace| child.namespace.as_deref() == Some(namespace))
    }

    pub fn is_controller_of(&self, object: &Object) -> bool {
        object.controller().is_some_and(|controller| &*controller.uid == self.parent.uid())
    }

    /// True where a child that is not kept lacks its owner reference, as after an orphaning deletion.
    pub fn has_disowned(&self, target: &ObjectRef, child: &Object) -> bool {
        self.can_be_referenced_by(target) && !self.is_controller_of(child)
    }

    /// True where a pass has already let go of such a child, which is then in no diff.
    pub(crate) fn has_let_go_of_disowned(&self, target: &ObjectRef, object: &Object) -> bool {
        self.can_be_referenced_by(target)
            && Mark::on(object).is_some_and(|mark| {
                mark.uid == self.parent.uid() && mark.retention.orphaned && !mark.retention.keep
            })
    }

    /// True for a former child that this controller has left behind in this parent's deletion.
    pub(crate) fn has_let_go_of(&self, target: &ObjectRef, object: &Object) -> bool {
        Mark::on(object).is_some_and(|mark| {
            mark.retention.orphaned
                && mark.uid == self.parent.uid()
                && mark.plugin == self.plugin
                && mark.controller == self.controller
                && mark.seal == seal(target)
        })
    }

    /// True where an object may be this parent's child, by its label or by the name in its mark.
    pub(crate) fn may_own(&self, object: &Object) -> bool {
        object.label(PARENT_UID).is_some_and(|uid| {
            uid == self.parent.uid() || marked_parent(object) == Some(&self.parent_ref().to_string())
        })
    }

    pub fn ownership(&self, target: &ObjectRef, object: &Object, old_managers: &[String]) -> Ownership {
        let mark = Mark::on(object).filter(|mark| mark.v == VERSION);
        if mark.is_none()
            && let Some(format) = later_format(object)
        {
            return Ownership::Theirs(format!(
                "its marks are in format {format}, which needs a later homeostat"
            ));
        }
        let is_copy = mark.as_ref().is_some_and(|mark| mark.seal != seal(target));
        let controller = object.controller().filter(|_| !self.is_controller_of(object));
        if let Some(mark) = mark.filter(|_| !is_copy) {
            let is_sibling = mark.plugin == self.plugin && mark.controller == self.controller;
            // One that still refers to the earlier parent is about to be collected.
            let is_ours = match mark.uid == self.parent.uid() {
                true => !mark.retention.orphaned,
                false => !self.parent.is_deleting() && mark.parent == self.parent_ref().to_string(),
            };
            if is_sibling && is_ours && controller.is_none() {
                return Ownership::Ours { keep: mark.retention.keep };
            } else if mark.retention.orphaned && !is_sibling && object.controller().is_none() {
                return Ownership::Unclaimed(format!("it was left by {}", mark.parent));
            } else if is_sibling
                && mark.retention.retained
                && controller.is_none_or(|controller| *controller.uid == *mark.uid)
            {
                return Ownership::Retained(self.whose(&mark));
            } else if is_sibling && object.controller().is_none() {
                return Ownership::Marked(mark);
            } else if !is_sibling || mark.uid != self.parent.uid() {
                return Ownership::Theirs(self.whose(&mark));
            }
        }
        if let Some(controller) = controller {
            return Ownership::Theirs(format!("it belongs to {} {}", controller.kind, controller.name));
        }
        let managed = Managed::take(&mut object.value());
        let managers: Vec<&str> = managed.managers().collect();
        let is_for_us = self.is_controller_of(object)
            || object.label(PARENT_UID).is_none_or(|uid| uid == self.parent.uid());
        if !is_copy && is_for_us && managers.contains(&self.manager().as_str()) {
            // With the mark gone, only a missing owner reference could say `keep`. In doubt, nothing is deleted.
            return Ownership::Ours { keep: !self.is_controller_of(object) };
        }
        let is_controller =
            |manager: &str| manager.starts_with(MANAGER_PREFIX) && manager.matches('/').count() == 2;
        match managers.iter().find(|manager| !is_copy && is_controller(manager)) {
            Some(manager) => {
                Ownership::Theirs(format!("it belongs to another parent or controller, of {manager}"))
            }
            None if managers.iter().any(|manager| has(old_managers, manager)) => Ownership::Inherited,
            None => Ownership::Unclaimed(format!(
                "it was made by {}",
                managers.first().unwrap_or(&"someone else")
            )),
        }
    }

    pub fn whose(&self, mark: &Mark) -> String {
        let is_recreated = mark.parent == self.parent_ref().to_string() && mark.uid != self.parent.uid();
        let earlier = if is_recreated { "an earlier " } else { "" };
        format!(
            "it belongs to {earlier}{} (plugin {}, controller {})",
            mark.parent, mark.plugin, mark.controller
        )
    }

    pub(crate) fn mark(&self, child: &ObjectRef, retention: Retention) -> String {
        let mark = Mark {
            v: VERSION,
            plugin: self.plugin.clone(),
            controller: self.controller.clone(),
            parent: self.parent_ref().to_string(),
            uid: self.parent.uid().into(),
            seal: seal(child),
            retention,
        };
        serde_json::to_string(&mark).unwrap_or_default()
    }

    fn reference(&self, child: &ObjectRef, keep: bool) -> Option<Value> {
        (!keep && self.can_be_referenced_by(child)).then(|| {
            json!({
                "apiVersion": self.kind.api_version, "kind": self.kind.kind,
                "name": self.parent.name(), "uid": self.parent.uid(),
                "controller": true, "blockOwnerDeletion": true,
            })
        })
    }

    pub(crate) fn is_fully_marked(&self, child: &ObjectRef, object: &Object, retention: Retention) -> bool {
        object.label(PARENT_UID) == Some(self.parent.uid())
            && object.annotation(OWNER) == Some(&self.mark(child, retention))
            && self.is_controller_of(object) == (!retention.keep && self.can_be_referenced_by(child))
            && !self.has_outdated_reference(object)
    }

    /// Once that version of the parent's kind is retired, the garbage collector can no longer follow the reference.
    pub(crate) fn has_outdated_reference(&self, child: &Object) -> bool {
        self.is_controller_of(child) && child.controller().is_some_and(|it| !it.is_in(&self.kind.api_version))
    }

    /// The marks as part of an object's body, with `others` for its further owner references.
    pub fn marks(
        &self,
        child: &ObjectRef,
        retention: Retention,
        hash: Option<&str>,
        mut others: Vec<Value>,
    ) -> Value {
        others.extend(self.reference(child, retention.keep));
        let mut marks = json!({"metadata": {
            "labels": {PARENT_UID: self.parent.uid()},
            "annotations": {OWNER: self.mark(child, retention)},
            "ownerReferences": (!others.is_empty()).then_some(others),
        }});
        if let Some(hash) = hash {
            marks["metadata"]["annotations"][APPLIED] = hash.into();
        }
        marks
    }

    /// The owner references that point neither at our parent nor at the one that the mark names.
    pub(crate) fn other_owners(&self, object: &Value) -> Vec<Value> {
        let (owners, mark) = (items(&object["metadata"]["ownerReferences"]).iter(), Mark::in_body(object));
        let is_parent =
            |uid: &Value| uid == self.parent.uid() || mark.as_ref().is_some_and(|it| *uid == it.uid);
        owners.filter(|owner| !is_parent(&owner["uid"])).cloned().collect()
    }

    /// A merge patch for a child that outlives its parent. Its marks stay, so that a later parent finds it.
    pub fn orphan(&self, target: &ObjectRef, child: &Object, keep: bool) -> Value {
        let others = self.other_owners(&child.value());
        let mark = self.mark(target, Retention { keep, orphaned: true, ..Retention::of(child) });
        json!({"metadata": {
            "resourceVersion": child.resource_version(),
            "annotations": {OWNER: mark},
            "ownerReferences": (!others.is_empty()).then_some(others),
        }})
    }

    /// A merge patch that leaves no sign that the object was ours, and none of its fields without a manager.
    pub fn release(&self, object: &Object) -> Value {
        let mut value = object.value();
        let others = self.other_owners(&value);
        let mut patch = json!({"metadata": {
            "resourceVersion": object.resource_version(),
            "labels": {PARENT_UID: null},
            "annotations": {OWNER: null, APPLIED: null},
            "ownerReferences": (!others.is_empty()).then_some(others),
        }});
        if let Some(entries) = Managed::take(&mut value).rename(&self.manager(), RELEASED_MANAGER) {
            patch["metadata"]["managedFields"] = entries;
        }
        patch
    }
}

/// Removes the marks, and all else in an object that is the server's or the host's to write.
pub fn strip(object: &mut Value) {
    const NOT_DESIRED: [&str; 10] = [
        "uid",
        "resourceVersion",
        "generation",
        "creationTimestamp",
        "deletionTimestamp",
        "deletionGracePeriodSeconds",
        "selfLink",
        "generateName",
        "managedFields",
        "ownerReferences",
    ];
    let Some(object) = object.as_object_mut() else { return };
    object.remove("status");
    let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) else { return };
    metadata.retain(|key, value| {
        match (key.as_str(), &mut *value) {
            ("labels" | "annotations", Value::Object(map)) => {
                map.retain(|key, _| ![PARENT_UID, OWNER, APPLIED].contains(&key.as_str()));
                return !map.is_empty();
            }
            ("finalizers", Value::Array(list)) => {
                list.retain(|name| !is_hosts_finalizer(name));
                return !list.is_empty();
            }
            _ => {}
        }
        !NOT_DESIRED.contains(&key.as_str())
    });
}

/// All of an object that says who owns it, which no plugin's patch may change.
pub fn protected(object: &Value) -> Value {
    let metadata = &object["metadata"];
    json!([
        metadata["labels"][PARENT_UID],
        metadata["annotations"][OWNER],
        metadata["annotations"][APPLIED],
        items(&metadata["ownerReferences"]),
        items(&metadata["finalizers"]).iter().filter(|name| is_hosts_finalizer(name)).collect::<Vec<_>>(),
    ])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn object(kind: &Kind, body: Value) -> Object {
        Object::parse(&body.to_string(), kind).unwrap()
    }

    #[test]
    fn a_mark_of_the_first_format_is_written_and_read_for_ever() {
        const STORED: &str = r#"{"v":1,"plugin":"p","controller":"c","parent":"App ns/web","uid":"u1","seal":"e8b7d673d168","keep":true}"#;
        let (app, map) = (Kind::new("a.io/v1", "App"), Kind::new("v1", "ConfigMap"));
        let parent = object(&app, json!({"metadata": {"namespace": "ns", "name": "web", "uid": "u1"}}));
        let owner = Owner { plugin: "p".into(), controller: "c".into(), kind: app, parent: Arc::new(parent) };
        let (target, child) = (
            map.object(Some("ns"), "x"),
            object(&map, json!({"metadata": {"annotations": {OWNER: STORED}}})),
        );

        assert_eq!(owner.mark(&target, Retention { keep: true, ..Retention::default() }), STORED);
        assert_eq!(owner.ownership(&target, &child, &[]), Ownership::Ours { keep: true });
        assert_eq!(Mark::on(&child).unwrap().parent(), (Some("ns"), "web"));
        assert!(matches!(
            owner.ownership(&map.object(Some("ns"), "copy"), &child, &[]),
            Ownership::Unclaimed(_)
        ));
    }

    #[test]
    fn what_protects_a_child_keeps_its_names_for_ever() {
        let stored =
            json!({"keep": true, "disposable": false, "generated": true, "retained": true, "orphaned": true});
        assert_eq!(json!(Retention::deserialize(&stored).unwrap()), stored);
    }

    #[test]
    fn a_child_with_a_mark_of_a_later_format_is_left_alone_whatever_its_shape() {
        let (app, map) = (Kind::new("a.io/v1", "App"), Kind::new("v1", "ConfigMap"));
        let parent = object(&app, json!({"metadata": {"namespace": "ns", "name": "web", "uid": "u1"}}));
        let owner = Owner { plugin: "p".into(), controller: "c".into(), kind: app, parent: Arc::new(parent) };
        let target = map.object(Some("ns"), "x");
        for mark in
            [owner.mark(&target, Retention::default()).replace(r#""v":1"#, r#""v":2"#), r#"{"v":2}"#.into()]
        {
            let metadata =
                json!({"annotations": {OWNER: mark}, "managedFields": [{"manager": owner.manager()}]});
            let ownership = owner.ownership(&target, &object(&map, json!({"metadata": metadata})), &[]);
            assert!(
                matches!(&ownership, Ownership::Theirs(why) if why.contains("format 2")),
                "{ownership:?}"
            );
        }
    }
}
