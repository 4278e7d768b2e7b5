//! An object as one controller's parent, with what the host says of it.

use super::error::HistoryError;
use homeostat_cluster::history::ParentHistory;
use homeostat_core::model::contract::ObjectRef;
use homeostat_core::model::kind::Kind;
use homeostat_core::model::marks::Owner;
use homeostat_core::model::object::Object;
use homeostat_runtime::plugin_object::Status;
use std::sync::Arc;

/// An object as one controller's parent.
pub struct Parent {
    pub plugin: String,
    pub status: Status,
    pub controller: String,
    pub target: ObjectRef,
    pub object: Arc<Object>,
    /// What the host says, or why it cannot be asked. None where it does not count this as a parent.
    pub history: Result<Option<ParentHistory>, HistoryError>,
}

impl Parent {
    pub fn owner(&self) -> Owner {
        let (plugin, controller) = (self.plugin.clone(), self.controller.clone());
        Owner { plugin, controller, kind: Kind::of(&self.target), parent: self.object.clone() }
    }

    /// False for an object that is merely of the controller's kind.
    pub(super) fn is_certain(&self) -> bool {
        let owner = self.owner();
        self.history.as_ref().map_or_else(
            |_| {
                self.object.has_finalizer(&owner.finalizer())
                    || self
                        .object
                        .json()
                        .contains(&format!("{}.{}.homeostat.dev/", self.controller, self.plugin))
            },
            Option::is_some,
        )
    }
}
