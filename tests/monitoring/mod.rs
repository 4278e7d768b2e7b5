//! Metrics, the alerts and the dashboard that use them, and the JSON log.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use crate::support::prometheus::{Prometheus, program};
use crate::support::*;

fn shipped(file: &str) -> PathBuf {
    repository("deploy/chart/monitoring").join(file)
}

/// Every string under this key, at any depth.
fn strings(value: &Value, key: &str) -> Vec<String> {
    let inner = value
        .as_array()
        .into_iter()
        .flatten()
        .chain(value.as_object().into_iter().flat_map(|it| it.values()));
    value[key].as_str().map(String::from).into_iter().chain(inner.flat_map(|it| strings(it, key))).collect()
}

/// What is left of a query without its matchers, ranges, lists of labels, functions, operators and numbers.
fn metric_names(query: &str) -> Vec<String> {
    let mut text = query.to_owned();
    for (open, close) in [("{", '}'), ("[", ']'), (" by (", ')'), (" on (", ')')] {
        while let Some(start) = text.find(open) {
            text.replace_range(start..=start + text[start..].find(close).unwrap(), " ");
        }
    }
    let words =
        text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.ends_with('('));
    let words = words.map(|word| word.trim_end_matches(|c: char| !c.is_alphanumeric()));
    let is_operator = |word: &str| ["sum", "max", "min", "count", "and", "or", "unless"].contains(&word);
    words
        .filter(|word| word.starts_with(char::is_alphabetic) && !is_operator(word))
        .map(String::from)
        .collect()
}

/// A host whose plugin `toys` has one parent that is well, and one for which it traps.
fn busy_host(world: &World) -> Host {
    let mut host = world.stopped_host([Plugin::puppet(world.manifest("toys", "Toy", &[CONFIG_MAP]))]);
    host.args.push("--log-format=json".into());
    host.start();
    // A parent that fails in the shadow run would hold the version.
    eventually("the plugin to serve", || host.metric("homeostat_plugin_state", &[("state", "Live")]) == 1.0);
    let (kind, condition) = (world.kind("Toy"), reconciled("toys", "main"));
    world.apply(object(
        kind,
        "good",
        json!({"spec": {"children": [object(CONFIG_MAP, "child", json!({}))]}}),
    ));
    world.apply(object(kind, "bad", json!({"spec": {"desire": [{"panic": "two\nlines"}]}})));
    world.wait_for_condition(kind, "good", &condition, "True");
    world.wait_for_condition(kind, "bad", &condition, "False");
    host
}

/// A Prometheus that scrapes the host, and evaluates the shipped alerts.
fn scraping(host: &Host) -> Prometheus {
    let folder = Scratch::new().unwrap();
    let job = json!({"job_name": "homeostat", "static_configs": [{"targets": [host.address().unwrap()]}]});
    let global = json!({"scrape_interval": "2s", "evaluation_interval": "2s"});
    let config = json!({"global": global, "rule_files": [shipped("alerts.yaml")], "scrape_configs": [job]});
    fs::write(folder.path().join("prometheus.yml"), config.to_string()).unwrap();
    Prometheus::start(folder, &["--config.file=prometheus.yml", "--storage.tsdb.path=data"])
}

#[test]
fn promtool_accepts_the_alerts_and_each_fires_when_it_should() {
    succeed(program("promtool").args(["check", "rules"]).arg(shipped("alerts.yaml")));
    succeed(program("promtool").args(["test", "rules"]).arg(shipped("alerts.test.yaml")));
    let named = |file: &str, key: &str| -> BTreeSet<String> {
        strings(&yaml(&fs::read_to_string(shipped(file)).unwrap()), key).into_iter().collect()
    };
    assert_eq!(named("alerts.yaml", "alert"), named("alerts.test.yaml", "alertname"));
}

#[test]
fn a_real_prometheus_scrapes_the_host_and_every_query_names_metrics_that_exist() {
    let (world, scratch) = (World::shared(), Scratch::new().unwrap());
    let host = busy_host(&world);
    let scraped = scratch.path().join("metrics");
    fs::write(&scraped, host.http("/metrics").1).unwrap();
    Ran::fed(program("promtool").args(["check", "metrics"]), &fs::read(&scraped).unwrap()).says(0, &[]);

    let mut prometheus = scraping(&host);
    let dashboard: Value = serde_json::from_slice(&fs::read(shipped("dashboard.json")).unwrap()).unwrap();
    let panels = strings(&dashboard, "expr");
    assert!(panels.len() > 20);
    for panel in &panels {
        let query =
            panel.replace("$job", "homeostat").replace("$plugin", "toys").replace("$__rate_interval", "5m");
        // No failure need fall between two scrapes.
        let query = query.trim_end_matches(" > 0");
        eventually(&format!("data for {query}"), || {
            let found = prometheus.ask("query", &[("query", query)])?;
            found["result"].get(0).map(drop).ok_or(found.to_string())
        });
    }

    let rules = eventually("the rules to be evaluated", || {
        let rules = prometheus.ask("rules", &[])?;
        strings(&rules, "health")
            .iter()
            .all(|health| health == "ok")
            .then_some(rules.clone())
            .ok_or(rules.to_string())
    });
    let (alerts, mut variables) = (strings(&rules, "query"), strings(&dashboard["templating"], "query"));
    assert!(alerts.len() > 5);
    variables.retain(|query| query.starts_with("label_values("));
    let variables = variables.iter().map(|query| query.rsplit_once(',').unwrap().0.to_owned());
    let known = prometheus.ask("label/__name__/values", &[]).unwrap();
    for query in panels.into_iter().chain(alerts).chain(variables) {
        let names = metric_names(&query);
        let exists = |name: &String| known.as_array().unwrap().contains(&json!(name));
        assert!(!names.is_empty() && names.iter().all(exists), "{names:?} in {query}");
    }
    until(
        "the alert about the parent that fails",
        || strings(&prometheus.ask("alerts", &[]).unwrap_or_default(), "alertname"),
        |alerts| alerts.iter().any(|alert| alert == "HomeostatParentsFailing"),
    );

    let manual = fs::read_to_string(repository("docs/monitoring.md")).unwrap();
    let text = fs::read_to_string(scraped).unwrap();
    for name in text.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.split(' ').next()) {
        assert!(manual.contains(&format!("`{name}`")), "docs/monitoring.md lacks {name}");
    }
}

#[test]
fn the_metrics_count_what_happened_and_go_with_their_plugin_and_the_log_is_json() {
    let world = World::shared();
    let host = busy_host(&world);
    let ours = |name: &str, label: (&str, &str)| host.metric(name, &[("plugin", "toys"), label]);
    let main = ("controller", "main");
    eventually("both outcomes to be counted", || {
        ["success", "error"]
            .iter()
            .all(|result| ours("controller_runtime_reconcile_total", ("result", result)) > 0.0)
    });
    assert!(ours("controller_runtime_reconcile_panics_total", main) > 0.0);
    assert!(ours("homeostat_pass_failures_total", ("reason", "Trapped")) > 0.0);
    world.delete(world.kind("Toy"), "bad");
    eventually("the parent to be forgotten", || host.metric("homeostat_parents", &[]) == 1.0);
    host.settle();
    assert_eq!(ours("controller_runtime_reconcile_time_seconds_count", main), host.passes("toys") as f64);
    assert_eq!(ours("workqueue_adds_total", main), ours("workqueue_queue_duration_seconds_count", main));
    assert!(ours("workqueue_adds_total", main) >= host.passes("toys") as f64);
    assert!(host.metric("homeostat_plugin_cpu_seconds_total", &[]) > 0.0);
    assert!(host.metric("homeostat_plugin_memory_peak_bytes", &[]) >= 65536.0);
    let patches = Match::any()
        .when(|it| matches!(it.verb, Verb::Apply | Verb::Patch) && it.name != "plugins.homeostat.dev");
    eventually("each patch to be counted for the plugin", || {
        ours("rest_client_requests_total", ("method", "PATCH")) == host.proxy.requests(&patches).len() as f64
    });

    host.remove("toys");
    let (system, record) = (world.within(&world.host_namespace), PLUGIN);
    system.wait_for(record, "toys", |it| it["status"]["message"].to_string().contains("To forget it"));
    system.delete(record, "toys");
    until("its series to go", || host.http("/metrics").1, |text| !text.contains("toys"));
    system.wait_until_gone(LEASE, "homeostat.plugin.toys");

    let log = host.log();
    let whole_lines = log.split_inclusive('\n').filter(|line| line.ends_with('\n'));
    let lines: Vec<Value> = whole_lines.map(|line| serde_json::from_str(line).or_fail(line)).collect();
    let is_the_failure = |line: &&Value| line["message"].as_str().unwrap().starts_with("Trapped");
    let failure = lines.iter().find(is_the_failure).unwrap_or_else(|| panic!("{log}"));
    assert!(failure["level"] == "WARN" && failure["timestamp"].is_string(), "{failure}");
    assert!(failure["plugin"] == "toys" && failure["parent"].to_string().contains("/bad"), "{failure}");
}
