//! The public keys that an administrator trusts.

use std::sync::Arc;

use ring::signature::{ECDSA_P256_SHA256_ASN1, UnparsedPublicKey};

/// DER has one spelling, so every SubjectPublicKeyInfo of a P-256 key is this and then the point.
const P256_PREFIX: &[u8] =
    b"\x30\x59\x30\x13\x06\x07\x2a\x86\x48\xce\x3d\x02\x01\x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07\x03\x42\x00";

type Point = [u8; 65];

/// None of these quotes the text, which may be a private key.
#[derive(Debug, thiserror::Error)]
pub enum KeyError {
    #[error("it holds no public key in PEM, as cosign.pub does")]
    NoKey,
    #[error("its PEM is cut short or damaged")]
    Damaged,
    #[error("it holds a private key; give the public one, cosign.pub")]
    Private,
    #[error("key {0} in it is not an ECDSA P-256 public key, which `cosign generate-key-pair` makes")]
    Unsupported(usize),
}

/// With none, which is the default, code needs no signature.
#[derive(Clone, Debug, Default)]
pub struct TrustedKeys(Arc<[Point]>);

impl TrustedKeys {
    /// One or more. A text with none is an error, so that no mistake turns the check off.
    pub fn parse(pem: &[u8]) -> Result<Self, KeyError> {
        let blocks = pem::parse_many(pem).map_err(|_| KeyError::Damaged)?;
        // The parser passes over a block that has no end.
        if blocks.len() != String::from_utf8_lossy(pem).matches("-----BEGIN").count() {
            return Err(KeyError::Damaged);
        } else if blocks.is_empty() {
            return Err(KeyError::NoKey);
        }
        let point = |(at, block): (usize, &pem::Pem)| match block.tag() {
            tag if tag.contains("PRIVATE") => Err(KeyError::Private),
            _ => (block.contents().strip_prefix(P256_PREFIX))
                .and_then(|point| Point::try_from(point).ok())
                .ok_or(KeyError::Unsupported(at + 1)),
        };
        blocks.iter().enumerate().map(point).collect::<Result<_, _>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn have_signed(&self, message: &[u8], signature: &[u8]) -> bool {
        (self.0.iter()).any(|key| {
            UnparsedPublicKey::new(&ECDSA_P256_SHA256_ASN1, key).verify(message, signature).is_ok()
        })
    }
}

impl FromIterator<Self> for TrustedKeys {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        Self(sets.into_iter().flat_map(|keys| keys.0.to_vec()).collect())
    }
}
