//! How much memory a process has.

use std::process::Command;

use crate::support::OrFail;

pub fn resident_mib(pid: u32) -> f64 {
    let output = Command::new("ps").args(["-o", "rss=", "-p", &pid.to_string()]).output().or_fail("run ps");
    String::from_utf8_lossy(&output.stdout).trim().parse::<f64>().or_fail("read the host's size") / 1024.0
}
