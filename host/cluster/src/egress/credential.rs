//! What the host adds to a request to say who sends it, and keeps out of the answer.

use std::sync::Arc;

use homeostat_core::model::contract::{HostError, Reply};
use homeostat_core::plugin::endpoint::Permit;

use super::context::invalid;
use super::sigv4::Keys;
use super::tokens::Issued;

/// Masking a shorter value would spoil ordinary replies, and so give it away.
const SHORTEST_MASKED: usize = 8;
const MASK: &str = "***";

pub struct Credential {
    pub proof: Proof,
    /// Where it comes from a login, which can be made again.
    pub issued: Option<Arc<Issued>>,
    pub masks: Masks,
}

pub enum Proof {
    /// `place` is the name of a header, or for TCP the text to replace.
    Value {
        place: String,
        value: String,
    },
    Signature(Keys),
}

/// Each form in which a reply might repeat something secret, the longest first.
pub struct Masks(Vec<String>);

impl Credential {
    /// For TCP: `bytes` with the value in place of each of its placeholders.
    pub fn fill_in(&self, permit: &Permit<'_>, bytes: &[u8]) -> Result<Vec<u8>, HostError> {
        /// Otherwise a short placeholder and a long value would multiply what the host holds.
        const MAX_PLACEHOLDERS: usize = 16;
        let Proof::Value { place, value } = &self.proof else {
            return Err(invalid(permit, "TCP cannot be signed"));
        };
        let places: usize = bytes.utf8_chunks().map(|chunk| chunk.valid().matches(place).count()).sum();
        if !(1..=MAX_PLACEHOLDERS).contains(&places) {
            let cause = format!("`send` must hold {place:?} 1 to {MAX_PLACEHOLDERS} times, not {places}");
            return Err(invalid(permit, cause));
        }
        Ok(replace(bytes, place, value))
    }

    pub fn mask(&self, answer: Result<Reply, HostError>) -> Result<Reply, HostError> {
        self.masks.apply(answer)
    }
}

impl Masks {
    pub fn of(secrets: &[&str]) -> Self {
        let long = secrets.iter().filter(|secret| secret.len() >= SHORTEST_MASKED);
        // As it is, in a URL, and in JSON that escapes slashes.
        let spellings = |secret: &&str| {
            [
                secret.to_string(),
                form_urlencoded::byte_serialize(secret.as_bytes()).collect(),
                secret.replace('/', r"\/"),
            ]
        };
        let mut forms: Vec<String> = long.flat_map(spellings).collect();
        forms.sort_by_key(|form| std::cmp::Reverse(form.len()));
        forms.dedup();
        Self(forms)
    }

    /// Guards against a server that quotes what it was sent, in an error page or a redirect.
    pub fn apply(&self, mut answer: Result<Reply, HostError>) -> Result<Reply, HostError> {
        match &mut answer {
            Ok(reply) => {
                self.0.iter().for_each(|form| reply.body = replace(&reply.body, form, MASK));
                reply.headers.iter_mut().for_each(|header| header.value = self.text(&header.value));
            }
            Err(error) => error.message = self.text(&error.message),
        }
        answer
    }

    pub fn text(&self, text: &str) -> String {
        self.0.iter().fold(text.into(), |text: String, form| text.replace(form, MASK))
    }
}

/// Replaces text among bytes that need not be text.
fn replace(bytes: &[u8], from: &str, to: &str) -> Vec<u8> {
    let mut replaced = Vec::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        replaced.extend_from_slice(chunk.valid().replace(from, to).as_bytes());
        replaced.extend_from_slice(chunk.invalid());
    }
    replaced
}
