//! Reads Prometheus's text format.

/// The labels and the value of each series of one metric, in Prometheus's text format.
pub fn samples<'a>(metrics: &'a str, name: &'a str) -> impl Iterator<Item = (&'a str, f64)> {
    metrics.lines().filter_map(move |line| {
        let rest = line.strip_prefix(name).filter(|rest| rest.starts_with(['{', ' ']))?;
        let (labels, value) = rest.rsplit_once(' ')?;
        Some((labels.trim_matches(['{', '}']), value.parse().ok()?))
    })
}

/// The sum of a metric's series that have all of these labels; 0 where there is none.
pub fn sum(metrics: &str, name: &str, labels: &[(&str, &str)]) -> f64 {
    samples(metrics, name)
        .filter(|(found, _)| labels.iter().all(|(key, value)| found.contains(&format!("{key}=\"{value}\""))))
        .fold(0.0, |total, (_, value)| total + value)
}

/// How many caches, parents and rollouts a host has yet to finish with.
#[track_caller]
pub fn unfinished(metrics: &str) -> f64 {
    assert!(metrics.contains("homeostat_caches_unsynced"), "a metric is missing:\n{metrics}");
    let names = ["homeostat_caches_unsynced", "homeostat_queue_busy", "homeostat_rollout_busy"];
    names.iter().map(|name| sum(metrics, name, &[])).sum()
}
