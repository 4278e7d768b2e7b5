//! The limit on a component's size.

use homeostat_core::budget::MIB;
use homeostat_core::plugin::settings::Settings;

pub fn component_limit(settings: &Settings) -> usize {
    (settings.limits.component_mib.get() as usize).saturating_mul(MIB)
}

#[derive(Debug, thiserror::Error)]
#[error("it is larger than {} MiB; raise limits.componentMib if that is meant", limit / MIB)]
pub struct TooLarge {
    pub limit: usize,
}
