//! cosign's signatures, and the keys that they are checked against.

mod claim;
mod error;
mod file;
mod keys;
#[cfg(test)]
mod tests;

pub use claim::Claim;
pub use error::SignatureError;
pub use file::{ENDING, MAX_BYTES, Signature};
pub use keys::{KeyError, TrustedKeys};
