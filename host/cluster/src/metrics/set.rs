//! The series of one scrape.

use std::collections::BTreeMap;
use std::fmt;

use prometheus_client::collector::Collector;
pub use prometheus_client::encoding::prometheus_text::CONTENT_TYPE;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric, prometheus_text};
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Metric, Registry};

pub type Labels<'a> = &'a [(&'a str, &'a str)];

#[derive(Debug, Default)]
pub struct MetricSet(BTreeMap<String, Family>);

#[derive(Debug)]
struct Family {
    help: String,
    series: Vec<Series>,
}

#[derive(Debug)]
struct Series {
    labels: Vec<(String, String)>,
    value: Box<dyn Metric>,
}

impl MetricSet {
    /// `name` ends in `_total`.
    pub fn counter(&mut self, name: &str, help: &str, labels: Labels, value: f64) {
        self.add(name.strip_suffix("_total").unwrap_or(name), help, labels, ConstCounter::new(value));
    }

    pub fn gauge(&mut self, name: &str, help: &str, labels: Labels, value: f64) {
        self.add(name, help, labels, ConstGauge::new(value));
    }

    pub fn histogram(&mut self, name: &str, help: &str, labels: Labels, value: &Histogram) {
        self.add(name, help, labels, value.clone());
    }

    fn add(&mut self, name: &str, help: &str, labels: Labels, value: impl Metric) {
        let given = labels.iter().filter(|(_, value)| !value.is_empty());
        let labels = given.map(|(key, value)| ((*key).to_owned(), (*value).to_owned())).collect();
        let family =
            self.0.entry(name.into()).or_insert_with(|| Family { help: help.into(), series: Vec::new() });
        // Two plugins may spell one name, and a family of mixed types would spoil the whole scrape.
        if family
            .series
            .first()
            .is_none_or(|first| first.value.metric_type().as_str() == value.metric_type().as_str())
        {
            family.series.push(Series { labels, value: Box::new(value) });
        }
    }

    /// In Prometheus's text format.
    pub fn text(self) -> Result<String, fmt::Error> {
        let (mut registry, mut text) = (Registry::default(), String::new());
        registry.register_collector(Box::new(self));
        prometheus_text::encode(&mut text, &registry).map(|()| text)
    }
}

/// Its buckets run from a pass that has nothing to do to one that waits for a timeout.
pub fn seconds() -> Histogram {
    Histogram::new([
        0.0005, 0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 300.0,
    ])
}

impl Collector for MetricSet {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        for (name, Family { help, series }) in &self.0 {
            let Some(first) = series.first() else { continue };
            let mut family = encoder.encode_descriptor(name, help, None, first.value.metric_type())?;
            for Series { labels, value } in series {
                EncodeMetric::encode(&**value, family.encode_family(labels)?)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_family_is_written_once_and_an_empty_label_not_at_all() {
        let mut set = MetricSet::default();
        set.counter("a_total", "Help.", &[("plugin", "x")], 1.0);
        set.gauge("b", "More.", &[("plugin", "")], 0.5);
        set.counter("a_total", "Help.", &[("plugin", "y")], 2.0);
        let text = set.text().unwrap().replace(".0\n", "\n");
        let counter = "# HELP a_total Help.\n# TYPE a_total counter\na_total{plugin=\"x\"} 1\na_total{plugin=\"y\"} 2\n";
        assert_eq!(text, format!("{counter}# HELP b More.\n# TYPE b gauge\nb 0.5\n"));
    }
}
