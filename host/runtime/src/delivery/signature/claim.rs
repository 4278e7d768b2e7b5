//! What `cosign sign` signs: a statement that names a manifest by its digest.

use base64::prelude::{BASE64_STANDARD, Engine};
use homeostat_core::model::json::{items, text};
use homeostat_core::model::sha256::Sha256;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::keys::TrustedKeys;

const IN_TOTO: &str = "application/vnd.in-toto+json";
/// An attestation has another, and may well say that the code is unsafe.
const PREDICATE_TYPE: &str = "https://sigstore.dev/cosign/sign/v1";
const SIMPLE_SIGNING_TYPE: &str = "cosign container image signature";

/// A statement and its signature, both in base64.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Claim {
    /// Of a DSSE envelope. Without it, the payload is in the older form, "simple signing".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    payload_type: Option<String>,
    payload: String,
    signature: String,
}

impl Claim {
    /// As cosign 3 stores it.
    pub fn in_bundle(bundle: &[u8]) -> Option<Self> {
        let envelope = &serde_json::from_slice::<Value>(bundle).ok()?["dsseEnvelope"];
        Some(Self {
            payload_type: Some(envelope["payloadType"].as_str()?.into()),
            payload: envelope["payload"].as_str()?.into(),
            signature: envelope["signatures"][0]["sig"].as_str()?.into(),
        })
    }

    /// As cosign 2 stores it.
    pub fn simple(payload: &[u8], signature: &str) -> Self {
        Self { payload_type: None, payload: BASE64_STANDARD.encode(payload), signature: signature.into() }
    }

    fn payload(&self) -> Vec<u8> {
        BASE64_STANDARD.decode(&self.payload).unwrap_or_default()
    }

    pub(super) fn is_about(&self, manifest: Sha256) -> bool {
        let statement: Value = serde_json::from_slice(&self.payload()).unwrap_or_default();
        match self.payload_type.as_deref() {
            Some(IN_TOTO) => {
                statement["predicateType"] == PREDICATE_TYPE
                    && items(&statement["subject"]).iter().any(|it| it["digest"]["sha256"] == manifest.hex())
            }
            Some(_) => false,
            None => {
                let critical = &statement["critical"];
                critical["type"] == SIMPLE_SIGNING_TYPE
                    && text(&critical["image"]["docker-manifest-digest"]) == manifest.to_string()
            }
        }
    }

    pub(super) fn is_signed_by(&self, keys: &TrustedKeys) -> bool {
        let payload = self.payload();
        // DSSE signs the type too.
        let prefix =
            self.payload_type.as_ref().map(|it| format!("DSSEv1 {} {it} {} ", it.len(), payload.len()));
        let message = [prefix.unwrap_or_default().as_bytes(), &payload].concat();
        keys.have_signed(&message, &BASE64_STANDARD.decode(&self.signature).unwrap_or_default())
    }
}
