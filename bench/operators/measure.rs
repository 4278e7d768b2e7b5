//! What is measured, and the counts that must hold in every run.

use serde::{Deserialize, Serialize};

use super::contender::Contender;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Measure {
    Converge,
    Cpu,
    CpuBeyondStart,
    ApiServerCpu,
    EtcdCpu,
    HarnessCpu,
    WritesPerParent,
    DryRuns,
    Reads,
    LeaseWrites,
    EventWrites,
    OwnWrites,
    PeakMemory,
    SettledMemory,
    ProportionalMemory,
    WritesAtRest,
    Change,
    Repair,
    Restart,
    RestartCpu,
    RestartPeakMemory,
    WritesOnRestart,
    DryRunsOnRestart,
    StandbyMemory,
    TakeOver,
    TakeOverCpu,
    TakeOverAfterCrash,
    TakeOverAfterCrashCpu,
    WritesOnTakeOver,
    DryRunsOnTakeOver,
    WritesOnReload,
    NewLogic,
    EventsCpu,
    EventsPasses,
    PushToLive,
    NewChunks,
}

impl Measure {
    pub fn title(self) -> &'static str {
        match self {
            Self::Converge => "time to converge, s",
            Self::Cpu => "CPU to converge, s",
            Self::CpuBeyondStart => "CPU to converge, less the host's start, s",
            Self::ApiServerCpu => "API server CPU, s",
            Self::EtcdCpu => "etcd CPU, s",
            Self::HarnessCpu => "the benchmark's own CPU, s",
            Self::WritesPerParent => "writes per new parent",
            Self::DryRuns => "dry runs",
            Self::Reads => "gets and unstreamed lists of parents and children",
            Self::LeaseWrites => "writes to Leases, with the API server's own",
            Self::EventWrites => "writes to Events, with the API server's own",
            Self::OwnWrites => "writes to Plugins, ConfigMaps and CRDs",
            Self::PeakMemory => "peak memory, MiB",
            Self::SettledMemory => "settled memory (RSS), MiB",
            Self::ProportionalMemory => "settled memory (PSS), MiB",
            Self::WritesAtRest => "writes at rest",
            Self::Change => "spec change to child written, median, ms",
            Self::Repair => "drift to repair, median, ms",
            Self::Restart => "restart to caught up, s",
            Self::RestartCpu => "CPU on restart, s",
            Self::RestartPeakMemory => "peak memory on restart, MiB",
            Self::WritesOnRestart => "writes on restart, beyond the changed parent's",
            Self::DryRunsOnRestart => "dry runs on restart",
            Self::StandbyMemory => "memory of a standby, MiB",
            Self::TakeOver => "a standby's lease to caught up, s",
            Self::TakeOverCpu => "CPU on take-over, s",
            Self::TakeOverAfterCrash => "the same after a crash, s",
            Self::TakeOverAfterCrashCpu => "CPU on take-over after a crash, s",
            Self::WritesOnTakeOver => "writes on take-over, beyond the changed parent's",
            Self::DryRunsOnTakeOver => "dry runs on take-over",
            Self::WritesOnReload => "writes on reloading the same logic",
            Self::NewLogic => "new logic live, s",
            Self::EventsCpu => "CPU for one event on each child, s",
            Self::EventsPasses => "passes for one event on each child",
            Self::PushToLive => "`push` of a new version to live, s",
            Self::NewChunks => "what a new version adds to Git, MiB",
        }
    }

    /// A peer that writes what has not changed would be no fair rival.
    pub fn required_of(self, contender: Contender) -> Option<f64> {
        match self {
            Self::WritesAtRest | Self::WritesOnRestart => Some(0.0),
            _ if contender.peer().is_some() => None,
            Self::WritesPerParent => Some(3.0),
            Self::DryRunsOnRestart | Self::DryRunsOnTakeOver => Some(0.0),
            Self::WritesOnTakeOver | Self::WritesOnReload => Some(0.0),
            _ => None,
        }
    }
}
