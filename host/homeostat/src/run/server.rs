//! `/healthz`, `/readyz` and `/metrics`.

use axum::Router;
use axum::extract::State;
use axum::routing::get;
use homeostat_cluster::Stats;
use http::StatusCode;
use http::header::CONTENT_TYPE;
use tokio::net::TcpListener;

use super::Host;
use super::board::Notice;
use super::job::Job;

pub fn start(listener: TcpListener, host: Host) -> Job<std::io::Result<()>> {
    let metrics =
        async |State(host)| ([(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], metrics(&host));
    let routes = Router::new()
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(ready))
        .route("/metrics", get(metrics))
        .with_state(host);
    Job::start(axum::serve(listener, routes).into_future())
}

async fn ready(State(host): State<Host>) -> (StatusCode, String) {
    match host.stopping.is_cancelled().then(|| "it is stopping".into()).or_else(|| host.board.why_not_ready())
    {
        Some(why) => (StatusCode::SERVICE_UNAVAILABLE, format!("not ready: {why}\n")),
        None => (StatusCode::OK, "ok\n".into()),
    }
}

type Reading = fn(&Notice, &Stats) -> u64;

const OF_EACH_PLUGIN: [(&str, &str, Reading); 9] = [
    ("parents", "Parents that the plugin is responsible for.", |_, stats| stats.parents as u64),
    ("parents_failing", "Parents whose last pass failed.", |_, stats| stats.failing as u64),
    ("queue_busy", "Parents whose pass is due or running.", |_, stats| stats.busy as u64),
    ("passes_total", "Passes that have run.", |_, stats| stats.passes),
    ("pass_failures_total", "Passes that have failed.", |_, stats| stats.failures),
    ("writes_total", "Writes that passes have sent to the API server.", |_, stats| stats.writes),
    ("dry_runs_total", "Dry runs that passes have sent to the API server.", |_, stats| stats.dry_runs),
    ("reloads_total", "Times that what serves the plugin has changed.", |notice, _| notice.reloads),
    ("rollout_busy", "1 while a version is being fetched or tried.", |notice, _| notice.is_busy.into()),
];

/// Prometheus's text format. A plugin's name is a DNS label, so it needs no escaping.
fn metrics(host: &Host) -> String {
    let mut text = String::new();
    let mut family = |name: &str, help: &str, series: Vec<(String, u64)>| {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        text += &format!("# HELP homeostat_{name} {help}\n# TYPE homeostat_{name} {kind}\n");
        text.extend(series.iter().map(|(labels, value)| format!("homeostat_{name}{labels} {value}\n")));
    };
    let with_stats = |(name, notice): (String, Notice)| {
        let stats = notice.operator.as_ref().map(|operator| operator.stats()).unwrap_or_default();
        (name, notice, stats)
    };
    let plugins: Vec<_> = host.board.plugins().into_iter().map(with_stats).collect();
    for (name, help, read) in OF_EACH_PLUGIN {
        let series = plugins
            .iter()
            .map(|(plugin, notice, stats)| (format!("{{plugin=\"{plugin}\"}}"), read(notice, stats)));
        family(name, help, series.collect());
    }
    let states = plugins
        .iter()
        .map(|(plugin, notice, _)| (format!("{{plugin=\"{plugin}\",state=\"{}\"}}", notice.state), 1));
    family("plugin_state", "1, for the state that the plugin is in.", states.collect());
    let caches = host.cluster.caches();
    for (name, help, value) in [
        ("watches", "Watches that are open or being opened.", caches.watches),
        ("caches_unsynced", "Caches that have not listed their objects yet.", caches.unsynced),
        ("cache_objects", "Objects in the caches.", caches.objects),
        ("cache_bytes", "Bytes of JSON in the caches.", caches.bytes),
    ] {
        family(name, help, vec![(String::new(), value as u64)]);
    }
    text
}
