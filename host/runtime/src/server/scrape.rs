//! Gathers the metrics for one scrape.

use std::fs;

use homeostat_cluster::metrics::MetricSet;
use homeostat_cluster::{Fence, Operator, lease};
use tokio::runtime::Handle;

use crate::context::HostContext;
use crate::context::status_registry::PluginStatus;

pub fn scrape(host: &HostContext) -> MetricSet {
    let mut set = MetricSet::default();
    for (plugin, status) in host.statuses.plugins() {
        of_plugin(&mut set, &plugin, &status);
        host.sink.iter().for_each(|sink| sink.report(&mut set, &plugin));
    }
    let caches = host.cluster.caches();
    let memory = host.cluster.options().memory.totals();
    for (by, bytes) in [("kept", memory.kept), ("small", memory.small), ("large", memory.large)] {
        let help = "Of the memory budget, what code and caches keep, and what small and large claims hold.";
        set.gauge("homeostat_memory_claimed_bytes", help, &[("by", by)], bytes as f64);
    }
    for (name, help, value) in [
        ("homeostat_memory_limit_bytes", "The memory budget.", memory.limit),
        ("homeostat_memory_waiting", "Instances and compilers that wait for memory.", memory.waiting),
        ("homeostat_watches", "Watches that are open or being opened.", caches.watches),
        ("homeostat_caches_unsynced", "Caches that have not listed their objects yet.", caches.unsynced),
        ("homeostat_cache_objects", "Objects in the caches.", caches.objects),
        ("homeostat_cache_bytes", "Bytes of JSON in the caches.", caches.bytes),
    ] {
        set.gauge(name, help, &[], value as f64);
    }
    let version = [("version", env!("CARGO_PKG_VERSION"))];
    set.gauge("homeostat_build_info", "1, with the version of the host.", &version, 1.0);
    let tasks = Handle::current().metrics().num_alive_tasks();
    set.gauge("homeostat_tasks", "Asynchronous tasks that have not ended.", &[], tasks as f64);
    host.cluster.report(&mut set, "");
    host.webhooks.report(&mut set);
    of_process(&mut set);
    set
}

fn of_plugin(set: &mut MetricSet, plugin: &str, status: &PluginStatus) {
    let ours = [("plugin", plugin)];
    set.gauge(
        "leader_election_master_status",
        "1 while this replica holds the plugin's lease and may write.",
        &[ours[0], ("name", &lease::of_plugin(plugin))],
        u8::from(status.fence.as_ref().is_some_and(Fence::is_open)).into(),
    );
    let help = "1 while a version is being fetched, compiled or tried.";
    set.gauge("homeostat_rollout_busy", help, &ours, u8::from(status.is_busy).into());
    let help = "Times that what serves the plugin has changed.";
    set.counter("homeostat_reloads_total", help, &ours, status.reloads as f64);
    if status.fence.is_some() {
        let labels = [ours[0], ("state", &status.state.to_string())];
        set.gauge("homeostat_plugin_state", "1, for the state that the plugin is in.", &labels, 1.0);
    }
    status.events.report(set, plugin);
    status.meter.iter().for_each(|meter| meter.report(set, plugin));
    status.operator.iter().for_each(|operator| of_operator(set, plugin, operator));
}

fn of_operator(set: &mut MetricSet, plugin: &str, operator: &Operator) {
    let (ours, stats, caches) = ([("plugin", plugin)], operator.stats(), operator.caches());
    for (name, help, value) in [
        ("homeostat_parents", "Parents that the plugin is responsible for.", stats.parents),
        ("homeostat_parents_failing", "Parents whose last pass failed.", stats.failing),
        ("homeostat_queue_busy", "Parents whose pass is due or running.", stats.busy),
        ("homeostat_plugin_cache_objects", "Objects in the caches that the plugin uses.", caches.objects),
        ("homeostat_plugin_cache_bytes", "Bytes of JSON in the caches that the plugin uses.", caches.bytes),
    ] {
        set.gauge(name, help, &ours, value as f64);
    }
    for (name, help, value) in [
        ("homeostat_passes_total", "Passes that have run.", stats.passes),
        ("homeostat_writes_total", "Writes of passes that have changed an object.", stats.writes),
        ("homeostat_dry_runs_total", "Dry runs that passes have sent to the API server.", stats.dry_runs),
    ] {
        set.counter(name, help, &ours, value as f64);
    }
    operator.report(set, plugin);
}

/// The first number on the line of a file under /proc that starts with `label`.
fn number(file: &str, label: &str) -> Option<f64> {
    let text = fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

/// As Prometheus's own clients name them. There are none without Linux's /proc.
fn of_process(set: &mut MetricSet) {
    const TICKS_A_SECOND: f64 = 100.0;
    let stat = fs::read_to_string("/proc/self/stat").unwrap_or_default();
    // By its number in proc(5). The second field is the program's name, which may hold spaces.
    let seconds = |field: usize| {
        let ticks: f64 = stat.rsplit_once(") ")?.1.split(' ').nth(field - 3)?.parse().ok()?;
        Some(ticks / TICKS_A_SECOND)
    };
    if let Some((user, system)) = seconds(14).zip(seconds(15)) {
        set.counter("process_cpu_seconds_total", "Processor time of the whole process.", &[], user + system);
    }
    let bytes = |label: &str| number("/proc/self/status", label).map(|kibibytes| kibibytes * 1024.0);
    let started = number("/proc/stat", "btime").zip(seconds(22)).map(|(boot, since)| boot + since);
    let open = fs::read_dir("/proc/self/fd").ok().map(|files| files.count() as f64);
    for (name, help, value) in [
        ("process_resident_memory_bytes", "Resident memory.", bytes("VmRSS:")),
        (
            "process_virtual_memory_bytes",
            "Address space, most of it reserved for instances.",
            bytes("VmSize:"),
        ),
        ("process_start_time_seconds", "When the process started, in seconds since 1970.", started),
        ("process_open_fds", "Open file descriptors.", open),
        (
            "process_max_fds",
            "The limit on open file descriptors.",
            number("/proc/self/limits", "Max open files"),
        ),
    ] {
        value.into_iter().for_each(|value| set.gauge(name, help, &[], value));
    }
}
