//! The metrics that a plugin publishes through its plans.

use std::collections::{HashMap, HashSet};

use homeostat_core::plugin::manifest::Manifest;
use homeostat_core::plugin::metric::{Measurement, MetricType};
use parking_lot::Mutex;

use super::set::MetricSet;

/// The counters, by series. Each parent holds its own part of the gauges.
#[derive(Default)]
pub struct OwnMetrics(Mutex<HashMap<u64, f64>>);

impl OwnMetrics {
    /// Counts what a plan gave, and returns its gauges.
    pub fn count(&self, mut measurements: Vec<Measurement>) -> Box<[Measurement]> {
        for counted in measurements.extract_if(.., |it| it.r#type == MetricType::Counter) {
            *self.0.lock().entry(counted.series).or_default() += counted.value;
        }
        measurements.into()
    }

    /// Every series of these versions of the plugin, also those that no plan has given yet.
    pub fn report<'a>(
        &self,
        set: &mut MetricSet,
        manifests: impl Iterator<Item = &'a Manifest>,
        gauges: impl Iterator<Item = &'a Measurement>,
    ) {
        let (mut values, mut reported) = (self.0.lock().clone(), HashSet::new());
        gauges.for_each(|gauge| *values.entry(gauge.series).or_default() += gauge.value);
        for (plugin, metric) in
            manifests.flat_map(|it| it.metrics.iter().map(|metric| (it.name.as_str(), metric)))
        {
            let name = format!("plugin_{}_{}", plugin.replace('-', "_"), metric.name);
            for labels in
                metric.series().into_iter().filter(|labels| reported.insert(metric.series_id(labels)))
            {
                let value = values.get(&metric.series_id(&labels)).copied().unwrap_or_default();
                let labels = [&[("plugin", plugin)][..], &labels].concat();
                match metric.r#type {
                    MetricType::Gauge => set.gauge(&name, &metric.help, &labels, value),
                    MetricType::Counter => set.counter(&name, &metric.help, &labels, value),
                }
            }
        }
    }
}
