//! What a process has used, as Linux tells it in `/proc`.

use std::fs;

use crate::support::OrFail;

/// The unit of `/proc/PID/stat`.
pub const TICK_SECONDS: f64 = 0.01;

pub fn resident_mib(pid: u32) -> f64 {
    size_mib(pid, "status", "VmRSS:")
}

pub fn peak_mib(pid: u32) -> f64 {
    size_mib(pid, "status", "VmHWM:")
}

/// Resident memory, of which a page that several processes share counts for each in part.
pub fn proportional_mib(pid: u32) -> f64 {
    size_mib(pid, "smaps_rollup", "Pss:")
}

/// User and system time, with that of the children that it has waited for.
pub fn cpu_seconds(pid: u32) -> f64 {
    let stat = read(pid, "stat");
    // The program's name comes before, and may hold spaces.
    let (_, fields) = stat.rsplit_once(')').expect("a name in brackets");
    let times = fields.split_whitespace().skip(11).take(4);
    times.map(|ticks| ticks.parse::<f64>().or_fail("read a process's time")).sum::<f64>() * TICK_SECONDS
}

fn size_mib(pid: u32, file: &str, field: &str) -> f64 {
    let text = read(pid, file);
    let size = text.lines().find_map(|line| line.strip_prefix(field)?.strip_suffix("kB"));
    let size = size.unwrap_or_else(|| panic!("process {pid} has no {field} and so has ended"));
    size.trim().parse::<f64>().or_fail("read a process's size") / 1024.0
}

fn read(pid: u32, file: &str) -> String {
    let path = format!("/proc/{pid}/{file}");
    fs::read_to_string(&path).or_fail(&format!("read {path}"))
}
