//! How much one plugin may use. The defaults stand well above real use.

use crate::model::invalid::{Invalid, invalid};
use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Limits {
    /// Milliseconds that the plugin's code may run or sleep in one pass.
    pub time_ms: NonZeroU32,
    /// Milliseconds that one pass may spend waiting for probes and reads.
    pub wait_ms: NonZeroU32,
    /// MiB in all the memories of one instance.
    pub memory_mib: NonZeroU32,
    /// Elements in all the tables of one instance.
    pub table_elements: NonZeroU32,
    /// KiB of call stack.
    pub stack_kib: NonZeroU32,
    /// MiB that the plugin may hand to the host in one call.
    pub returned_mib: NonZeroU32,
    /// Children of one parent.
    pub children: NonZeroU32,
    /// Steps in one plan.
    pub steps: NonZeroU32,
    /// Reads and probes in one pass.
    pub reads: NonZeroU32,
    /// KiB of log from one pass.
    pub log_kib: NonZeroU32,
    /// KiB in the reply to one probe or call.
    pub reply_kib: NonZeroU32,
    /// MiB in the component, after decompression.
    pub component_mib: NonZeroU32,
    /// Seconds to compile the component.
    pub compile_seconds: NonZeroU32,
    /// Passes at once.
    pub workers: NonZeroU32,
    /// Milliseconds from an admission request's arrival to its answer. At most 29,000.
    pub admission_ms: NonZeroU32,
    /// Admission requests at once.
    pub admission_workers: NonZeroU32,
}

impl Limits {
    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        match self.admission_ms.get() {
            ..=29_000 => Ok(()),
            _ => {
                Err(invalid!("limits.admissionMs is at most 29000, since the API server waits 30 s at most"))
            }
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        let of = |value| NonZeroU32::new(value).unwrap_or(NonZeroU32::MIN);
        Self {
            time_ms: of(5_000),
            wait_ms: of(60_000),
            memory_mib: of(256),
            table_elements: of(100_000),
            stack_kib: of(1024),
            returned_mib: of(32),
            children: of(5_000),
            steps: of(10_000),
            reads: of(10_000),
            log_kib: of(64),
            reply_kib: of(1024),
            component_mib: of(100),
            compile_seconds: of(180),
            workers: of(16),
            admission_ms: of(9_000),
            admission_workers: of(16),
        }
    }
}
