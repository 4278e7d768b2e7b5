//! What the host adds to a request to say who sends it, and keeps out of the answer.

use std::sync::Arc;

use homeostat_core::model::contract::{HostError, Reply};
use homeostat_core::plugin::endpoint::{Permit, Presentation};

use super::context::{RequestContext, invalid};
use super::login;
use super::secrets::Secret;
use super::sigv4::Keys;
use super::tokens::{Issued, Token};

/// Masking a shorter value would spoil ordinary replies, and so give it away.
const SHORTEST_MASKED: usize = 8;
const MASK: &str = "***";

pub struct Credential {
    pub proof: Proof,
    /// Where it comes from a login, which can be made again.
    pub issued: Option<Arc<Issued>>,
    masks: Masks,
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
    pub async fn fetch(context: &RequestContext<'_>, permit: &Permit<'_>) -> Result<Option<Self>, HostError> {
        let Some(credentials) = &permit.options.credentials else { return Ok(None) };
        let secret = match &credentials.secret {
            Some(name) => Some(Secret::fetch(context, permit, name).await?),
            None => None,
        };
        let value = |place: &str, scheme: &str, value: &str| Proof::Value {
            place: place.into(),
            value: format!("{scheme}{value}"),
        };
        let plain =
            |proof, secrets: &[&str]| Ok(Some(Self { proof, issued: None, masks: Masks::of(secrets) }));
        match (&credentials.presentation, &secret) {
            (Presentation::Oauth2(_), _) | (_, None) => {
                let issued = Box::pin(login::token(context, permit, credentials, secret.as_ref())).await?;
                let (proof, masks) = match &issued.token {
                    Token::Bearer(token) => {
                        (value("authorization", "Bearer ", token), Masks::of(&[token.as_str()]))
                    }
                    Token::Aws(keys) => (Proof::Signature(keys.clone()), Masks::of(&keys.secrets())),
                };
                Ok(Some(Self { proof, issued: Some(issued), masks }))
            }
            (Presentation::Aws(_), Some(secret)) => {
                let keys = Keys {
                    id: secret.line("AWS_ACCESS_KEY_ID")?,
                    secret: secret.line("AWS_SECRET_ACCESS_KEY")?,
                    session: secret
                        .has("AWS_SESSION_TOKEN")
                        .then(|| secret.line("AWS_SESSION_TOKEN"))
                        .transpose()?,
                };
                plain(Proof::Signature(keys.clone()), &keys.secrets())
            }
            (Presentation::Bearer, Some(secret)) => {
                let token = secret.line(credentials.key())?;
                plain(value("authorization", "Bearer ", &token), &[token.as_str()])
            }
            (Presentation::Basic, Some(secret)) => {
                let (encoded, password) = (secret.basic(credentials.key())?, secret.line(credentials.key())?);
                plain(value("authorization", "Basic ", &encoded), &[encoded.as_str(), password.as_str()])
            }
            (Presentation::Header(place) | Presentation::Replace(place), Some(secret)) => {
                let token = secret.line(credentials.key())?;
                plain(value(place, "", &token), &[token.as_str()])
            }
        }
    }

    /// For TCP: `bytes` with the value in place of each of its placeholders.
    pub fn fill_in(&self, permit: &Permit<'_>, bytes: &[u8]) -> Result<Vec<u8>, HostError> {
        /// Otherwise a short placeholder and a long value would multiply what the host holds.
        const MAX_PLACEHOLDERS: usize = 16;
        let Proof::Value { place, value } = &self.proof else {
            return Err(invalid(permit, "TCP cannot be signed"));
        };
        let places: usize = bytes.utf8_chunks().map(|chunk| chunk.valid().matches(place).count()).sum();
        if !(1..=MAX_PLACEHOLDERS).contains(&places) {
            let cause =
                format!("`send` holds {place:?} {places} times, and must 1 to {MAX_PLACEHOLDERS} times");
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
