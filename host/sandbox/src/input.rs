//! A component as the compiler and the cache see it.

use bytes::Bytes;
use sha2::{Digest, Sha256};

use crate::error::Error;
use crate::snapshot::Snapshot;

pub type Key = [u8; 32];

pub struct Input {
    pub component: Bytes,
    /// Of the compiler's output, which versions share where only their snapshots differ.
    pub key: Key,
    /// Of the code that runs.
    pub digest: Key,
    snapshot: Option<Snapshot>,
}

impl Input {
    pub fn new(component: Bytes) -> Self {
        match Snapshot::find(&component) {
            Some(found) => Self { component, key: found.key, digest: found.digest(), snapshot: Some(found) },
            None => Self::whole(component),
        }
    }

    pub fn whole(component: Bytes) -> Self {
        let key = Sha256::digest(&component).into();
        Self { component, key, digest: key, snapshot: None }
    }

    pub fn is_whole(&self) -> bool {
        self.snapshot.is_none()
    }

    pub fn to_compile(&self) -> Bytes {
        self.snapshot.as_ref().map_or_else(|| self.component.clone(), |snapshot| snapshot.blank().into())
    }

    /// Turns the compiler's output into the code that runs.
    pub fn complete(&self, code: &mut [u8]) -> Result<(), Error> {
        let filled = self.snapshot.as_ref().map_or(Some(()), |snapshot| snapshot.fill(code));
        filled.ok_or_else(|| Error::Host("the compiled code has no place for the component's data".into()))
    }
}
