//! The file that `backup` writes and `restore` reads.

use anyhow::{Context, Result, anyhow, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use homeostat_core::model::contract::ObjectRef;
use homeostat_core::model::sha256::Sha256;
use homeostat_core::model::{json_text, portable, text};
use homeostat_devtools::files::documents;
use homeostat_runtime::delivery::signature::Signature;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

const FORMAT: &str = "homeostat.dev/backup/v1";
/// It is held in memory.
pub const MAX_BYTES: u64 = 2 << 30;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Backup {
    format: String,
    pub taken_at: String,
    pub plugins: Vec<Plugin>,
    /// Namespaces, custom resources and children.
    pub objects: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
pub struct Plugin {
    pub name: String,
    pub version: String,
    /// Of the code and the settings together, as the Plugin object has it.
    pub digest: Sha256,
    /// The text of `NAME.yaml`.
    pub settings: String,
    /// The component, compressed with zstd and in base64.
    code: String,
    /// The text of `NAME.wasm.sigstore.json`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    signature: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    #[serde(deserialize_with = "at_any_depth")]
    pub object: Value,
    /// The parent, for an object that is a child.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<Parent>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Parent {
    #[serde(flatten)]
    pub target: ObjectRef,
    pub uid: String,
}

fn at_any_depth<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
    portable::parse(<&RawValue>::deserialize(deserializer)?.get()).map_err(serde::de::Error::custom)
}

impl Plugin {
    pub fn new(
        name: String,
        version: String,
        digest: Sha256,
        settings: String,
        code: &[u8],
        signature: Option<&Signature>,
    ) -> Self {
        let signature = signature.map(|it| it.text().into());
        Self { name, version, digest, settings, code: BASE64_STANDARD.encode(code), signature }
    }

    pub fn signature(&self) -> Result<Option<Signature>> {
        Ok(self.signature.as_ref().map(|text| Signature::parse(text.as_bytes())).transpose()?)
    }

    pub fn code(&self) -> Result<Bytes> {
        Ok(BASE64_STANDARD.decode(&self.code).context("its code is not base64")?.into())
    }
}

impl Backup {
    pub fn new(plugins: Vec<Plugin>, objects: Vec<Entry>) -> Self {
        Self { format: FORMAT.into(), taken_at: format!("{:.0}", jiff::Timestamp::now()), plugins, objects }
    }

    /// The file, or why `restore` would refuse it.
    pub fn text(&self) -> Result<String> {
        for Entry { object, .. } in &self.objects {
            documents::target_of(object)
                .with_context(|| format!("cannot save {} {}", object["kind"], object["metadata"]["name"]))?;
        }
        let text = json_text::indented(&serde_json::to_string(self)?);
        ensure!(
            text.len() as u64 <= MAX_BYTES,
            "the backup would be larger than the {} GiB that `restore` reads; name fewer plugins at a time",
            MAX_BYTES >> 30
        );
        Ok(text)
    }

    /// No error quotes the file, which holds Secrets.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format: String,
        }
        let unreadable = |error: serde_json::Error| match error.is_eof() {
            true => anyhow!("it is cut short"),
            false => anyhow!("it is not a backup, or is damaged at line {}", error.line()),
        };
        let json =
            text::decode(bytes).map_err(|_| anyhow!("it is not a backup; unpack or decrypt it first"))?;
        let Versioned { format } = serde_json::from_str(&json).map_err(unreadable)?;
        ensure!(
            format == FORMAT,
            "its format is {:?}, and this program reads {FORMAT}",
            text::cut(&format, 100)
        );
        serde_json::from_str(&json).map_err(unreadable)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STORED: &str = r#"{"format": "homeostat.dev/backup/v1", "takenAt": "2026-01-01T00:00:00Z",
        "plugins": [{"name": "a", "version": "1", "settings": "{}", "code": "Y29kZQ==",
            "digest": "sha256:0000000000000000000000000000000000000000000000000000000000000000"}],
        "objects": [{"object": {"data": "hunter2"},
            "parent": {"apiVersion": "a.io/v1", "kind": "A", "namespace": "ns", "name": "p", "uid": "u"}}]}"#;

    #[test]
    fn the_first_format_is_read_for_ever() {
        let backup = Backup::parse(STORED.as_bytes()).unwrap();
        assert_eq!(backup.plugins[0].code().unwrap(), "code");
        assert_eq!(backup.objects[0].parent.as_ref().unwrap().target.to_string(), "A ns/p");
    }

    #[test]
    fn a_plugins_signature_is_read_for_ever() {
        let signed = STORED.replace(r#""code":"#, r#""signature": "a bundle", "code":"#);
        assert_eq!(
            Backup::parse(signed.as_bytes()).unwrap().plugins[0].signature.as_deref(),
            Some("a bundle")
        );
    }

    #[test]
    fn a_file_that_is_not_whole_or_is_of_a_later_format_is_refused_without_being_quoted() {
        for (text, expected) in [
            (STORED[..STORED.len() - 9].to_owned(), "cut short"),
            (STORED.replace("backup/v1", "backup/v2"), "this program reads"),
            (STORED.replace(r#"{"object": {"data": "hunter2"},"#, r#""hunter2", {"#), "damaged"),
        ] {
            let error = Backup::parse(text.as_bytes()).err().unwrap().to_string();
            assert!(error.contains(expected) && !error.contains("hunter2"), "{error}");
        }
    }
}
