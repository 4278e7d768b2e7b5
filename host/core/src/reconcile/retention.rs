//! Which children hold data. While its parent lives, the host deletes no such child unless it is `disposable`.

use serde_json::Value;

use crate::diff::desired::Desired;
use crate::diff::entries::Entry;
use crate::model::contract::{HostError, ObjectRef, State, reason};
use crate::model::json::items;
use crate::model::kind::Kind;
use crate::model::marks::{self, Mark, Owner, PARENT_UID, Retention};
use crate::model::object::Object;
use crate::model::options::Update;
use crate::model::shell::quote;
use crate::plugin::manifest::Controller;

/// Ends the type of the condition by which a parent says that it has children that hold data.
pub const CONDITION_SUFFIX: &str = ".homeostat.dev/HoldsData";
const SHOWN: usize = 3;

/// The option as `desire` gave it. For a surplus child that is in its mark, or else in the manifest's `owns`.
pub(super) fn disposable(entry: &Entry, controller: &Controller) -> Option<bool> {
    if let Some(desired) = &entry.desired {
        return desired.options.disposable;
    } else if entry.is_left_over {
        return Some(false);
    }
    let kind = Kind::of(&entry.change.target);
    let owns = controller.owns.iter().find(|owns| owns.kind().is_same(&kind));
    Retention::of(entry.child()?).disposable.or(owns?.options.disposable)
}

/// True for a child, or one that is yet to be created, that must not be pruned or recreated.
pub(crate) fn is_protected(entry: &Entry, controller: &Controller) -> bool {
    disposable(entry, controller).map_or_else(|| holds_data(entry), |disposable| !disposable)
}

/// True for what would be protected as the child of another parent or controller of this plugin. A step may reach such an
/// object through `changes`. One that is kept or orphaned may have no parent any more.
pub(super) fn is_siblings_data(owner: &Owner, target: &ObjectRef, object: &Object) -> bool {
    Mark::on(object).filter(|mark| mark.plugin == owner.plugin).is_some_and(|Mark { retention, .. }| {
        !(retention.keep || retention.orphaned)
            && retention.disposable.map_or_else(|| is_data(&Kind::of(target), object), |it| !it)
    })
}

/// True for a surplus child that an earlier pass has retained. The plugin's diff leaves it out.
pub(super) fn is_retained(entry: &Entry, controller: &Controller) -> bool {
    entry.desired.is_none()
        && entry.child().is_some_and(|child| entry.is_left_over || Retention::of(child).retained)
        && is_protected(entry, controller)
}

/// What becomes of a child once plans have done all that the diff calls for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loss {
    Deleted,
    Recreated,
    /// It holds data, so it is left behind, or left as it is.
    Retained,
}

pub(super) fn loss(entry: &Entry, controller: &Controller) -> Option<Loss> {
    let is_due = entry.is_to_be_recreated() || entry.change.state == State::Surplus;
    match &entry.desired {
        _ if !is_due || is_retained(entry, controller) => None,
        _ if is_protected(entry, controller) => Some(Loss::Retained),
        Some(_) => Some(Loss::Recreated),
        None if entry.is_kept() && disposable(entry, controller) != Some(true) => None,
        None => Some(Loss::Deleted),
    }
}

/// By its kind and content, whatever `disposable` says.
pub fn is_data(kind: &Kind, child: &Object) -> bool {
    has_data(kind, Some(child), None)
}

fn holds_data(entry: &Entry) -> bool {
    has_data(&Kind::of(&entry.change.target), entry.child().map(|child| &**child), entry.desired.as_ref())
}

fn has_data(kind: &Kind, child: Option<&Object>, desired: Option<&Desired>) -> bool {
    match (kind.group(), kind.kind.as_str()) {
        ("", "PersistentVolumeClaim" | "PersistentVolume" | "Namespace")
        | ("snapshot.storage.k8s.io", "VolumeSnapshot")
        | ("apiextensions.k8s.io", "CustomResourceDefinition") => true,
        // What is generated once cannot be made again. A copy can, and revoking it must work.
        ("", "Secret") => {
            desired.is_some_and(|desired| desired.update() == Update::CreateOnly)
                || child.is_some_and(marks::was_ever_applied_once)
        }
        ("apps", "StatefulSet") => child
            .map(Object::value)
            .or_else(|| Some(desired?.body()))
            .is_some_and(|set| deletes_its_claims(&set)),
        _ => child.is_some_and(is_parent_of_data),
    }
}

fn deletes_its_claims(set: &Value) -> bool {
    set["spec"]["persistentVolumeClaimRetentionPolicy"]["whenDeleted"] == "Delete"
        && !items(&set["spec"]["volumeClaimTemplates"]).is_empty()
}

/// Its children are another controller's, which this pass may not be allowed to see. So this trusts its condition.
fn is_parent_of_data(object: &Object) -> bool {
    let says_so = |it: &Value| it["type"].as_str().is_some_and(|name| name.ends_with(CONDITION_SUFFIX));
    object.json().contains(CONDITION_SUFFIX)
        && items(&object.value()["status"]["conditions"]).iter().any(says_so)
}

/// As in `kubectl delete -n shop persistentvolumeclaim/data`.
fn delete_command(target: &ObjectRef) -> String {
    let kind = Kind::of(target);
    let resource = format!("{}.{}", kind.kind.to_lowercase(), kind.group());
    let namespace =
        target.namespace.as_deref().map(|name| format!("-n {} ", quote(name))).unwrap_or_default();
    format!(
        "kubectl delete {namespace}{}",
        quote(&format!("{}/{}", resource.trim_end_matches('.'), target.name))
    )
}

/// Why a step does not delete or recreate a child that `desire` still names.
pub(super) fn refusal(target: &ObjectRef) -> HostError {
    let command = delete_command(target);
    HostError::new(
        reason::RETAINED,
        format!("{target} holds data, so the host does not replace it. To lose the data, run `{command}`"),
    )
}

pub(super) fn notice(target: &ObjectRef) -> String {
    format!(
        "{target} is no longer wanted, and is retained because it may hold data. To delete it, run `{}`",
        delete_command(target)
    )
}

/// What a parent has to say about its children's data.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub enum Holdings {
    #[default]
    Nothing,
    /// It is itself a child, whose own parent must know.
    Data,
    /// The text names the retained children, each with the command that deletes it.
    Retained(String),
}

impl Holdings {
    pub(super) fn of(parent: &Object, entries: &[Entry], controller: &Controller) -> Self {
        let retained: Vec<_> = entries.iter().filter(|entry| is_retained(entry, controller)).collect();
        // One that is kept does not go with this parent. `disposable` lets only its own plugin delete it.
        let goes_with_it =
            |entry: &Entry| !entry.is_kept() && (holds_data(entry) || is_protected(entry, controller));
        if !retained.is_empty() {
            let mut notices: Vec<_> =
                retained.iter().take(SHOWN).map(|entry| notice(&entry.change.target)).collect();
            notices
                .extend((retained.len() > SHOWN).then(|| format!("So are {} more", retained.len() - SHOWN)));
            Self::Retained(notices.join(". "))
        } else if parent.label(PARENT_UID).is_some() && entries.iter().any(goes_with_it) {
            Self::Data
        } else {
            Self::Nothing
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_command_names_the_group_and_keeps_a_name_one_word() {
        let command = |version, kind, namespace, name| {
            delete_command(&Kind::new(version, kind).object(namespace, name))
        };
        assert_eq!(command("v1", "Secret", Some("shop"), "a"), "kubectl delete -n shop secret/a");
        assert_eq!(
            command("rbac.authorization.k8s.io/v1", "ClusterRole", None, "a; b"),
            "kubectl delete 'clusterrole.rbac.authorization.k8s.io/a; b'"
        );
    }
}
