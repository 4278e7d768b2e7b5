//! What a plugin's leader leaves in the Lease, so that the next can go on without listing or running what is unchanged.
//!
//! Without it a successor is only slower. It is stored, so its format has a version, in the annotation's key.

use std::collections::{BTreeMap, HashSet};

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde::{Deserialize, Serialize};

/// With a thousand caches too, it stays within the 256 KiB that an object's annotations may have.
const MAX_PARENTS: usize = 16_000;

/// Stands for all that a parent's pass would be given. Equal ones mean an equal outcome, since passes are pure.
pub(crate) type Fingerprint = [u8; 8];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Handover {
    /// By a cache's key, the resource version that its watch must have reached to hold all of the leader's writes.
    pub(crate) positions: BTreeMap<String, u64>,
    /// The fingerprints of the parents that were at rest, one after the other, in base64.
    at_rest: String,
}

impl Handover {
    pub(crate) fn new(positions: BTreeMap<String, u64>, at_rest: &[Fingerprint]) -> Self {
        Self { positions, at_rest: BASE64.encode(at_rest[..at_rest.len().min(MAX_PARENTS)].concat()) }
    }

    pub(crate) fn at_rest(&self) -> HashSet<Fingerprint> {
        BASE64.decode(&self.at_rest).unwrap_or_default().as_chunks().0.iter().copied().collect()
    }
}

/// What a term starts from.
#[derive(Default)]
pub(crate) struct Inheritance {
    /// The keys of the caches that are known to hold all that earlier leaders wrote.
    pub current_caches: HashSet<String>,
    pub at_rest: HashSet<Fingerprint>,
}
