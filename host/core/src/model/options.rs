//! The keys that the contract's `options` may hold.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::path::Path;

/// For the places where the contract has no options yet: every key is refused.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct NoOptions {}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ChildOptions {
    /// What happens once the child exists.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub update: Option<Update>,
    /// Paths that are set at creation and never changed or removed afterwards.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Vec<String>>")]
    pub ignore: Option<Vec<Path>>,
    /// The child outlives its parent, and is released where it would be pruned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keep: Option<bool>,
    /// Whether the child may be pruned or recreated. By default it may, unless it holds data.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disposable: Option<bool>,
    /// Take an object of this name that has no controller.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adopt: Option<bool>,
    /// Take fields back from other managers. True by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub force: Option<bool>,
}

impl ChildOptions {
    /// These options, with `defaults` for the keys that they leave out.
    pub fn or(self, defaults: &Self) -> Self {
        Self {
            update: self.update.or(defaults.update),
            ignore: self.ignore.or_else(|| defaults.ignore.clone()),
            keep: self.keep.or(defaults.keep),
            disposable: self.disposable.or(defaults.disposable),
            adopt: self.adopt.or(defaults.adopt),
            force: self.force.or(defaults.force),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Update {
    /// Kept in step by server-side apply.
    #[default]
    Apply,
    /// In sync for as long as it exists.
    CreateOnly,
    /// Deleted and made again when outdated.
    Recreate,
    /// Drift is reported, and left until a plan applies the child.
    Hold,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PlanOptions {
    /// The labels of the results that the plan puts to use.
    pub acknowledge: Vec<String>,
    pub metrics: Vec<Sample>,
}

/// A value for one series of a metric in the manifest.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sample {
    pub name: String,
    #[serde(default)]
    pub labels: BTreeMap<String, String>,
    pub value: f64,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct StepOptions {
    /// The step's outcome is given to the next pass under this label.
    pub label: Option<String>,
    /// The write fails if its target has changed at all since the pass saw it.
    pub if_unchanged: bool,
    /// The deletion runs only if its target has something that another step of the plan needs.
    pub if_in_the_way: bool,
    /// The action runs even if it has a result for this input.
    pub repeat: bool,
    pub propagation: Propagation,
    pub grace_period_seconds: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Propagation {
    #[default]
    #[serde(alias = "background")]
    Background,
    #[serde(alias = "foreground")]
    Foreground,
    #[serde(alias = "orphan")]
    Orphan,
}
