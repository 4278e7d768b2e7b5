//! What one pass of `webapp` costs without I/O: the host's executor and sandbox, over objects held in memory.

mod cluster;
mod fixture;
mod stopwatch;

use crate::support::*;
use crate::timings::Timings;
use fixture::{CASES, Fixture};
use stopwatch::PARTS;

const PASSES: usize = 2000;

pub fn run(small: bool) -> bool {
    let plugin = Plugin::webapp();
    let (new, written) = objects(&plugin);
    let rounds = block_on(async {
        let (fixture, mut rounds) = (Fixture::new(&plugin.code, &new, written).await, Vec::new());
        for _ in 0..if small { 3 } else { PASSES } {
            rounds.push(fixture.each_case().await);
        }
        rounds
    });
    println!("| median, in µs | whole pass | {} |", PARTS.join(" | "));
    println!("|---|--:|{}", "--:|".repeat(PARTS.len()));
    for (at, case) in CASES.iter().enumerate() {
        let median = |times| format!("{:.1}", Timings(times).percentile(50) * 1000.0);
        let whole = median(rounds.iter().map(|cases| cases[at].iter().sum()).collect());
        let part = |part: usize| median(rounds.iter().map(|cases| cases[at][part]).collect());
        println!("| {case} | {whole} | {} |", Vec::from_iter((0..PARTS.len()).map(part)).join(" | "));
    }
    true
}

/// As a real API server sends them: the example WebApp when new, and its replies to the three writes of the first pass.
fn objects(plugin: &Plugin) -> (String, [String; 3]) {
    let world = World::private(Options::default());
    let _host = world.host([plugin.clone()]);
    let example = std::fs::read_to_string(repository("plugins/webapp/examples/hello.yaml")).unwrap();
    let new = world.apply(yaml(&example)).to_string();
    world.wait_for_condition(WEBAPP, "hello", "Ready", "False");
    let text = |kind| world.kubectl(&["get", "--raw", &world.path(kind, "hello").unwrap()]);
    (new, [WEBAPP, DEPLOYMENT, SERVICE].map(text))
}
