//! Requests, as the API server counts them.

use std::collections::BTreeMap;

use super::server::Server;
use crate::support::{block_on, metrics::samples};

/// The resources of the operator's job.
const OBJECTS: &[&str] = &["webapps", "deployments", "services"];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Series {
    resource: String,
    subresource: String,
    verb: String,
    is_dry_run: bool,
    code: String,
}

impl Series {
    fn is_read(&self) -> bool {
        ["GET", "LIST", "WATCH"].contains(&self.verb.as_str())
    }
}

/// Refused requests count too. A watch counts only once it has ended.
pub struct Requests(BTreeMap<Series, f64>);

impl Requests {
    /// Since the server started.
    pub fn so_far(server: &Server) -> Self {
        let mut counts = BTreeMap::new();
        for (labels, count) in samples(&block_on(server.get("/metrics")), "apiserver_request_total") {
            let label = |name: &str| {
                let value = |pair| str::strip_prefix(pair, name)?.strip_prefix('=');
                labels.split(',').find_map(value).unwrap_or_default().trim_matches('"').to_owned()
            };
            let series = Series {
                resource: label("resource"),
                subresource: label("subresource"),
                verb: label("verb"),
                is_dry_run: !label("dry_run").is_empty(),
                code: label("code"),
            };
            *counts.entry(series).or_default() += count;
        }
        assert!(!counts.is_empty(), "the API server has no apiserver_request_total");
        Self(counts)
    }

    pub fn since(&self, earlier: &Self) -> Self {
        let more = |(series, count): (&Series, &f64)| {
            (series.clone(), count - earlier.0.get(series).unwrap_or(&0.0))
        };
        Self(self.0.iter().map(more).filter(|(_, count)| *count > 0.0).collect())
    }

    /// To parents and children.
    pub fn writes(&self) -> f64 {
        self.writes_to(OBJECTS)
    }

    pub fn writes_to(&self, resources: &[&str]) -> f64 {
        self.count(resources, |series| !series.is_read() && !series.is_dry_run)
    }

    pub fn dry_runs(&self) -> f64 {
        self.count(OBJECTS, |series| series.is_dry_run)
    }

    /// Gets and lists.
    pub fn reads(&self) -> f64 {
        self.count(OBJECTS, |series| series.is_read() && series.verb != "WATCH")
    }

    pub fn children_created(&self) -> f64 {
        self.count(&["deployments", "services"], |series| series.code == "201" && !series.is_dry_run)
    }

    /// Each count under a name such as `APPLY webapps/status 200`.
    pub fn itemised(&self) -> BTreeMap<String, u64> {
        let item = |(series, count): (&Series, &f64)| {
            let Series { resource, subresource, verb, is_dry_run, code } = series;
            let target = format!("{resource}/{subresource}");
            let dry_run = if *is_dry_run { " dry run" } else { "" };
            (format!("{verb} {} {code}{dry_run}", target.trim_matches('/')), *count as u64)
        };
        self.0.iter().map(item).collect()
    }

    fn count(&self, resources: &[&str], test: impl Fn(&Series) -> bool) -> f64 {
        let counted =
            self.0.iter().filter(|(series, _)| resources.contains(&&*series.resource) && test(series));
        counted.fold(0.0, |total, (_, count)| total + count)
    }
}
