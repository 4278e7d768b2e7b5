//! `NAME.wasm.sigstore.json`: all that is needed to check a component's signature, with no registry.

use base64::prelude::{BASE64_STANDARD, Engine};
use homeostat_core::model::json::text;
use homeostat_core::model::sha256::Sha256;
use serde_json::{Value, json};

use super::claim::Claim;
use super::error::SignatureError;
use super::keys::TrustedKeys;
use crate::delivery::wasm_manifest;

/// What follows the name of the code's file.
pub const ENDING: &str = ".sigstore.json";
/// It must fit beside the code in a ConfigMap that is otherwise full.
pub const MAX_BYTES: usize = 32 * 1024;
const FORMAT: &str = "homeostat.dev/signature/v1";
/// A host needs only one claim, but different hosts may trust different keys.
const MAX_CLAIMS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    text: String,
    signed: Signed,
}

#[derive(Clone, Debug, PartialEq)]
enum Signed {
    /// By `cosign sign-blob`. The file is its bundle.
    Component { digest: Sha256, signature: Vec<u8> },
    /// By `cosign sign`. The file is in our own format, since the manifest is the link to the component.
    Artifact { manifest: Vec<u8>, claims: Vec<Claim> },
}

impl Signed {
    fn of_component(bundle: &Value) -> Option<Self> {
        let (signed, decode) =
            (&bundle["messageSignature"], |it: &Value| BASE64_STANDARD.decode(it.as_str()?).ok());
        let digest = Sha256(decode(&signed["messageDigest"]["digest"])?.try_into().ok()?);
        Some(Self::Component { digest, signature: decode(&signed["signature"])? })
    }

    fn of_artifact(file: &Value) -> Option<Self> {
        let claims = serde_json::from_value(file["signatures"].clone()).ok()?;
        Some(Self::Artifact { manifest: BASE64_STANDARD.decode(file["manifest"].as_str()?).ok()?, claims })
    }
}

impl Signature {
    pub fn parse(file: &[u8]) -> Result<Self, SignatureError> {
        if file.len() > MAX_BYTES {
            return Err(SignatureError::TooLarge(MAX_BYTES));
        }
        let json: Value = serde_json::from_slice(file).map_err(|_| SignatureError::Unreadable)?;
        let signed = match text(&json["format"]) {
            "" => Signed::of_component(&json),
            FORMAT => Signed::of_artifact(&json),
            other => return Err(SignatureError::Format(other.chars().take(100).collect())),
        };
        Ok(Self {
            text: String::from_utf8_lossy(file).into(),
            signed: signed.ok_or(SignatureError::Unreadable)?,
        })
    }

    /// Of the claims that a registry has, those that are about this manifest and, if there are keys, by one of them.
    pub fn of_manifest(
        manifest: &[u8],
        mut claims: Vec<Claim>,
        keys: &TrustedKeys,
    ) -> Result<Self, SignatureError> {
        keep_valid(&mut claims, manifest, keys)?;
        claims.truncate(MAX_CLAIMS);
        let file =
            json!({"format": FORMAT, "manifest": BASE64_STANDARD.encode(manifest), "signatures": claims});
        Self::parse(file.to_string().as_bytes())
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether it is for this component, which is not compressed, and if there are keys, by one of them.
    pub fn check(&self, component: &[u8], keys: &TrustedKeys) -> Result<(), SignatureError> {
        let signed = match &self.signed {
            Signed::Component { digest, .. } => *digest,
            Signed::Artifact { manifest, .. } => {
                wasm_manifest::layer(manifest, usize::MAX).map_err(|_| SignatureError::Unreadable)?.0
            }
        };
        let found = Sha256::of(component);
        if signed != found {
            return Err(SignatureError::OtherCode { signed, found });
        }
        match &self.signed {
            Signed::Component { signature, .. }
                if keys.is_empty() || keys.have_signed(component, signature) =>
            {
                Ok(())
            }
            Signed::Component { .. } => Err(SignatureError::UntrustedKey),
            Signed::Artifact { manifest, claims } => keep_valid(&mut claims.clone(), manifest, keys),
        }
    }
}

/// An error if none is left.
fn keep_valid(claims: &mut Vec<Claim>, manifest: &[u8], keys: &TrustedKeys) -> Result<(), SignatureError> {
    let digest = Sha256::of(manifest);
    claims.retain(|claim| claim.is_about(digest));
    if claims.is_empty() {
        return Err(SignatureError::Unsigned);
    }
    claims.retain(|claim| keys.is_empty() || claim.is_signed_by(keys));
    if claims.is_empty() { Err(SignatureError::UntrustedKey) } else { Ok(()) }
}
