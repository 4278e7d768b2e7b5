//! What a host holds over time, and whether that is flat.

use std::fs;

use crate::memory::resident_mib;
use crate::support::*;
use crate::timings::at_most;

const MEMORY_GROWTH: f64 = 1.05;
/// Of tasks, threads or descriptors, for pools that come and go. A leak of one at each reload makes about forty.
const MARGIN: f64 = 5.0;

struct Sample {
    resident_mib: f64,
    tasks: f64,
    threads: f64,
    descriptors: f64,
}

#[derive(Default)]
pub struct Samples(Vec<Sample>);

impl Samples {
    pub fn take(&mut self, host: &mut Host) {
        let pid = host.pid();
        let count =
            |folder: &str| fs::read_dir(format!("/proc/{pid}/{folder}")).or_fail("read /proc").count() as f64;
        let tasks = host.metric("homeostat_tasks", &[]);
        assert!(tasks > 0.0, "the host reports no tasks");
        self.0.push(Sample {
            resident_mib: resident_mib(pid),
            tasks,
            threads: count("task"),
            descriptors: count("fd"),
        });
    }

    /// The medians of each fifth of the samples, of which there must be five.
    fn fifths(&self) -> [Sample; 5] {
        std::array::from_fn(|fifth| {
            let part = &self.0[self.0.len() * fifth / 5..self.0.len() * (fifth + 1) / 5];
            let median = |figure: fn(&Sample) -> f64| {
                let mut figures: Vec<f64> = part.iter().map(figure).collect();
                figures.sort_by(f64::total_cmp);
                figures[figures.len() / 2]
            };
            Sample {
                resident_mib: median(|sample| sample.resident_mib),
                tasks: median(|sample| sample.tasks),
                threads: median(|sample| sample.threads),
                descriptors: median(|sample| sample.descriptors),
            }
        })
    }

    pub fn print(&self) {
        println!("| fifth of the run | resident memory | tasks | threads | file descriptors |");
        println!("|---|--:|--:|--:|--:|");
        for (fifth, Sample { resident_mib, tasks, threads, descriptors }) in (1..).zip(self.fifths()) {
            println!("| {fifth} | {resident_mib:.1} MiB | {tasks} | {threads} | {descriptors} |");
        }
    }

    /// The first fifth is left out: in it the history of passes fills up to its bound.
    pub fn are_flat(&self) -> bool {
        let [_, second, .., last] = self.fifths();
        at_most("memory, last fifth over second", last.resident_mib / second.resident_mib, MEMORY_GROWTH)
            & at_most("tasks, last fifth less second", last.tasks - second.tasks, MARGIN)
            & at_most("threads, last fifth less second", last.threads - second.threads, MARGIN)
            & at_most("descriptors, last fifth less second", last.descriptors - second.descriptors, MARGIN)
    }
}
