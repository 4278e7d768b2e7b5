//! The metrics that a plugin declares.

use crate::json::Fields;

/// A metric of the plugin's own, served as `plugin_PLUGIN_NAME`. [`Plan::metric`](crate::Plan::metric) gives its values.
#[derive(Clone, Debug)]
#[must_use]
pub struct Metric(pub(crate) Fields);

impl Metric {
    /// The sum over the last plan of each parent.
    pub fn gauge(name: &str, help: &str) -> Self {
        Self::of("gauge", name, help)
    }

    /// A plan's value is added once its steps have succeeded. The name ends in `_total`.
    pub fn counter(name: &str, help: &str) -> Self {
        Self::of("counter", name, help)
    }

    fn of(type_: &str, name: &str, help: &str) -> Self {
        Self(Fields::default().with("name", name).with("type", type_).with("help", help))
    }

    /// Adds a label, with every value that it may have.
    pub fn label(mut self, name: &str, values: &[&str]) -> Self {
        self.0.set_member("labels", name, values);
        self
    }
}
