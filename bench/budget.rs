//! The real memory of a host with a limit of 1 GiB, while three plugins hoard and three others compile.

use std::{
    fs,
    os::unix::fs::MetadataExt,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant},
};

use crate::{
    memory::{peak_mib, resident_mib},
    support::*,
    timings::{Timings, at_most},
};

const LIMIT_MIB: f64 = 1024.0;
const HOARDERS: [(&str, &str); 3] = [("one", "One"), ("two", "Two"), ("three", "Three")];

pub fn run(small: bool) -> bool {
    let (world, scratch) = (World::private(Options::default()), Scratch::new().unwrap());
    let names = &["red", "green", "blue"][..if small { 1 } else { 3 }];
    let python: Vec<_> = names.iter().map(|name| in_python(&scratch, name)).collect();
    let puppet = |name, kind, script: Value| {
        Plugin::puppet(world.manifest(name, kind, &[CONFIG_MAP])).with(json!({"config": {"script": script}}))
    };
    let hoard = json!({"desire": [{"allocateMib": 250}, {"sleepMs": 1000}], "againInMs": 1});
    let child = object(CONFIG_MAP, "echo", json!({"data": {"round": "${text:parent.spec.round}"}}));
    let healthy = puppet("healthy", "Healthy", json!({"children": [child]}));
    let mut host = world.stopped_host(HOARDERS.map(|(name, kind)| puppet(name, kind, hoard.clone())));
    host.args.extend(["--memory-limit=1Gi".into(), format!("--cache-dir={}", scratch.path().display())]);
    host.install(&healthy);
    host.start();
    host.settle();
    let (pid, done) = (host.pid(), AtomicBool::new(false));
    let idle = resident_mib(pid);

    let (reactions, (peak, compiler_peak)) = thread::scope(|scope| {
        let (sampling, ending) = (scope.spawn(|| sample(pid, &done)), SetOnDrop(&done));
        for ((_, kind), number) in HOARDERS.iter().flat_map(|it| (0..16).map(move |number| (it, number))) {
            world.apply(object(world.kind(kind), &format!("p{number}"), json!({})));
        }
        python.iter().for_each(|(plugin, _)| host.install(plugin));
        let mut reactions = Vec::new();
        eventually_within(PATIENCE * 10, "the Python plugins to run", || {
            let (round, began) = (reactions.len().to_string(), Instant::now());
            world.apply(object(world.kind("Healthy"), "a", json!({"spec": {"round": round}})));
            world.wait_for(CONFIG_MAP, "echo", |echo| echo["data"]["round"] == round);
            reactions.push(began.elapsed());
            python.iter().all(|(plugin, parent)| {
                world.try_apply(parent.clone()).is_ok()
                    && host.metric("homeostat_writes_total", &[("plugin", &plugin.name)]) > 0.0
            })
        });
        drop(ending);
        (Timings(reactions), sampling.join().unwrap())
    });
    HOARDERS.iter().for_each(|(name, _)| host.remove(name));
    let claimed = |by| host.metric("homeostat_memory_claimed_bytes", &[("by", by)]) / f64::from(1 << 20);
    eventually("the hoarders to stop", || claimed("large") + claimed("small") == 0.0);

    println!("  the healthy plugin's reaction, as polled: {reactions}");
    println!(
        "  the host: {idle:.0} MiB before, {:.0} MiB at most, {:.0} MiB after",
        peak_mib(pid),
        resident_mib(pid)
    );
    println!("  kept by code and caches, as the budget counts: {:.0} MiB", claimed("kept"));
    println!("  one compiler, without the program's pages: {compiler_peak:.0} MiB at most");
    println!("  the host, its memory images and its compilers together: {peak:.0} MiB at most");
    at_most("that, over the limit", peak / LIMIT_MIB, 1.0)
}

/// What `homeostat new` makes, and its example.
fn in_python(scratch: &Scratch, name: &str) -> (Plugin, Value) {
    let project = scratch.path().join(name);
    succeed(homeostat().arg("new").arg(&project).args(["--lang", "python"]));
    let code = build_project(&project, &project.join("plugin.wasm")).or_fail("build the plugin");
    let mut example = yaml(&fs::read_to_string(project.join("examples/hello.yaml")).unwrap());
    example["metadata"]["name"] = name.into();
    // With the same code they would share one compilation.
    (Plugin { name: name.into(), code, settings: json!({}) }.rebuilt(name), example)
}

/// The peaks of all together, and of one compiler.
fn sample(host: u32, done: &AtomicBool) -> (f64, f64) {
    let entries =
        |folder: &str| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let (mut peak, mut compiler_peak) = (0.0_f64, 0.0_f64);
    while !done.load(Ordering::SeqCst) {
        let mut total = resident_mib(host);
        for status in entries("/proc").filter_map(|process| fs::read_to_string(process.join("status")).ok()) {
            let field = |name| {
                status
                    .lines()
                    .find_map(|it| it.strip_prefix(name)?.split_whitespace().next()?.parse::<f64>().ok())
            };
            if field("PPid:") == Some(host.into()) {
                let compiler = field("RssAnon:").unwrap_or(0.0) / 1024.0;
                (total, compiler_peak) = (total + compiler, compiler_peak.max(compiler));
            }
        }
        // A container is charged for all of an image, of which only the pages in use are resident.
        let images = entries(&format!("/proc/{host}/fd"))
            .filter(|file| fs::read_link(file).is_ok_and(|to| to.to_string_lossy().starts_with("/memfd:")));
        total +=
            images.filter_map(|file| Some(fs::metadata(file).ok()?.blocks() as f64 / 2048.0)).sum::<f64>();
        peak = peak.max(total);
        thread::sleep(Duration::from_millis(20));
    }
    (peak, compiler_peak)
}
