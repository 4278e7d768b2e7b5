//! The properties that `verify` checks.

use std::fmt;

use clap::ValueEnum;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Check {
    Converge,
    Rest,
    Repair,
    Change,
    Fields,
    Cleanup,
    Crash,
    LostReply,
    Missed,
    Inputs,
    Outside,
}

impl Check {
    /// In the order in which they are reported.
    pub const ALL: [Self; 11] = [
        Self::Converge,
        Self::Rest,
        Self::Repair,
        Self::Change,
        Self::Fields,
        Self::Cleanup,
        Self::Crash,
        Self::LostReply,
        Self::Missed,
        Self::Inputs,
        Self::Outside,
    ];

    pub fn claim(self) -> &'static str {
        match self {
            Self::Converge => "the examples and their variations converge",
            Self::Rest => "at rest it writes nothing, also after a restart",
            Self::Repair => "a deleted or edited child is repaired",
            Self::Change => "a change ends as a fresh start does",
            Self::Fields => "each field that was varied has an effect",
            Self::Cleanup => "deletion leaves nothing behind",
            Self::Crash => "a crash after any write changes nothing",
            Self::LostReply => "a lost reply to any write changes nothing",
            Self::Missed => "states that the host never sees change nothing",
            Self::Inputs => "an input that goes missing costs no data",
            Self::Outside => "a crash around any action or call doubles and leaks nothing",
        }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}
