//! A plugin's own metrics. The manifest lists every value of every label, so the number of series is known at load.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::hash::hash;
use crate::model::invalid::{Invalid, invalid};
use crate::model::names::{self, has};
use crate::model::options::Sample;
use crate::model::text::cut;

const MAX_SERIES: usize = 1000;
/// The host keeps the gauges of each parent's last plan.
const MAX_SAMPLES: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Metric {
    /// Lower-case letters, digits and underscores. A counter's ends in `_total`.
    pub name: String,
    pub r#type: MetricType,
    pub help: String,
    /// Each label with all the values that it may have.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum MetricType {
    /// The sum over the last plan of each parent.
    Gauge,
    /// The sum over all plans whose steps have succeeded.
    Counter,
}

/// A plan's value for one series.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measurement {
    /// As [`Metric::series_id`] gives it.
    pub series: u64,
    pub r#type: MetricType,
    pub value: f64,
}

fn is_name(text: &str) -> bool {
    text.len() <= 100
        && text.starts_with(|c: char| c.is_ascii_lowercase())
        && text.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_')
}

impl Metric {
    /// The labels of each series, sorted by key.
    pub fn series(&self) -> Vec<Vec<(&str, &str)>> {
        self.labels.iter().fold(vec![Vec::new()], |series, (key, values)| {
            let longer = series.iter().flat_map(|labels| {
                values.iter().map(move |value| [&labels[..], &[(key.as_str(), value.as_str())]].concat())
            });
            longer.collect()
        })
    }

    /// The same in each version of the plugin that has the series.
    pub fn series_id(&self, labels: &[(&str, &str)]) -> u64 {
        hash((&self.name, self.r#type, labels))
    }

    fn validate(&self) -> Result<(), Invalid> {
        let is_value = |value: &String| !value.is_empty() && names::is_label_value(value);
        let are_values = |values: &Vec<String>| {
            (1..=MAX_SERIES).contains(&values.len())
                && values
                    .iter()
                    .enumerate()
                    .all(|(at, value)| is_value(value) && !values[..at].contains(value))
        };
        if !is_name(&self.name) || self.name.ends_with("_total") != (self.r#type == MetricType::Counter) {
            Err(invalid!(
                "a name has lower-case letters, digits and underscores, and ends in _total just for a counter"
            ))
        } else if self.help.len() > 500 || self.help.contains(|c: char| c.is_control() || c == '\\') {
            Err(invalid!("`help` is one line of at most 500 bytes, with no backslash"))
        } else if let Some(key) = self.labels.keys().find(|key| !is_name(key) || *key == "plugin") {
            Err(invalid!("{:?} cannot name a label", cut(key, 100)))
        } else if let Some((key, _)) = self.labels.iter().find(|(_, values)| !are_values(values)) {
            Err(invalid!("the label {key} must list its values, each once and fit for a Kubernetes label"))
        } else {
            Ok(())
        }
    }

    fn measure(&self, sample: &Sample) -> Result<Measurement, Invalid> {
        let is_listed =
            |(key, value): (&String, &String)| self.labels.get(key).is_some_and(|it| has(it, value));
        if sample.labels.len() != self.labels.len() || !sample.labels.iter().all(is_listed) {
            return Err(invalid!(
                "it needs exactly the labels that the manifest lists for it, each with a listed value"
            ));
        } else if self.r#type == MetricType::Counter && sample.value < 0.0 {
            return Err(invalid!("a counter cannot go down"));
        }
        let labels = Vec::from_iter(sample.labels.iter().map(|(key, value)| (key.as_str(), value.as_str())));
        Ok(Measurement { series: self.series_id(&labels), r#type: self.r#type, value: sample.value })
    }
}

fn about(name: &str) -> impl Fn(Invalid) -> Invalid {
    move |error| error.at(format_args!("the metric {:?}", cut(name, 100)))
}

pub(super) fn validate(metrics: &[Metric]) -> Result<(), Invalid> {
    metrics.iter().try_for_each(|metric| metric.validate().map_err(about(&metric.name)))?;
    let count = |metric: &Metric| metric.labels.values().map(Vec::len).fold(1, usize::saturating_mul);
    match metrics.iter().map(count).fold(0, usize::saturating_add) {
        ..=MAX_SERIES => Ok(()),
        series => Err(invalid!("its metrics make {series} series, and the most is {MAX_SERIES}")),
    }
}

/// Checks a plan's values against the manifest.
pub(crate) fn measure(metrics: &[Metric], samples: &[Sample]) -> Result<Vec<Measurement>, Invalid> {
    if samples.len() > MAX_SAMPLES {
        return Err(invalid!(
            "the plan gives {} values of metrics, and the most is {MAX_SAMPLES}",
            samples.len()
        ));
    }
    let measure = |sample: &Sample| {
        let metric = metrics.iter().find(|metric| metric.name == sample.name);
        let metric = metric.ok_or_else(|| invalid!("the manifest does not list it"));
        metric.and_then(|metric| metric.measure(sample)).map_err(about(&sample.name))
    };
    samples.iter().map(measure).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn metric(name: &str, labels: Value) -> Metric {
        let r#type = if name.ends_with("s_total") { "counter" } else { "gauge" };
        serde_json::from_value(json!({"name": name, "type": r#type, "help": "", "labels": labels})).unwrap()
    }

    #[test]
    fn a_manifest_is_refused_for_what_could_break_a_scrape_or_grow_without_bound() {
        let many = Vec::from_iter((0..40).map(|it| it.to_string()));
        for (metric, says) in [
            (metric("a b", json!({})), "a name has"),
            (metric("gauge_total", json!({})), "just for a counter"),
            (metric("a", json!({"plugin": ["x"]})), "cannot name a label"),
            (metric("a", json!({"k": ["x\"} 1"]})), "must list its values"),
            (metric("a", json!({"k": ["x", "x"]})), "each once"),
            (metric("a", json!({"k": []})), "must list its values"),
            (metric("a", json!({"k": many, "l": many})), "1600 series"),
        ] {
            let error = validate(&[metric]).unwrap_err().to_string();
            assert!(error.contains(says), "{error}");
        }
    }

    #[test]
    fn a_value_counts_for_its_own_series_and_any_other_is_refused() {
        let metrics = [metric("runs_total", json!({"a": ["1", "2"], "b": ["x"]}))];
        let measure = |sample| measure(&metrics, &[serde_json::from_value(sample).unwrap()]);
        let good =
            measure(json!({"name": "runs_total", "labels": {"b": "x", "a": "2"}, "value": 1})).unwrap();
        assert_eq!(good[0].series, metrics[0].series_id(&metrics[0].series()[1]));
        for (name, labels, value) in [
            ("other", json!({}), 1),
            ("runs_total", json!({"a": "3", "b": "x"}), 1),
            ("runs_total", json!({"a": "1"}), 1),
            ("runs_total", json!({"a": "1", "b": "x"}), -1),
        ] {
            assert!(measure(json!({"name": name, "labels": labels, "value": value})).is_err(), "{labels}");
        }
    }
}
