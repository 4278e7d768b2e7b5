//! The names of claims, which hold a member's data or a snapshot.

use homeostat_sdk::prelude::*;

/// Random, in a form that suits a name.
pub fn nonce(pass: &Pass) -> String {
    pass.random_bytes(16).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The nonce keeps it clear of the claims that an earlier namesake left behind.
pub fn claim_name(parent: &str, number: u32, nonce: &str) -> String {
    format!("{parent}-{number}-{nonce:.8}")
}
