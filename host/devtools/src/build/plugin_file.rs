//! `plugin.yaml`, which makes a folder the project of an engine.

use std::path::{Component, Path};

use anyhow::{Result, anyhow, ensure};
use homeostat_core::model::{strict, text};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::files::Format;

pub const PLUGIN_FILE: &str = "plugin.yaml";

#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct PluginFile {
    api_version: Format,
    pub engine: Engine,
    pub name: String,
    version: String,
    /// A folder or a file in the project, with single slashes and no dots for folders.
    pub source: String,
    /// The engine checks these.
    #[serde(default)]
    options: Option<Map<String, Value>>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Helm,
    Kro,
}

impl Engine {
    /// Also its folder in engines/.
    pub fn name(self) -> &'static str {
        match self {
            Self::Helm => "helm",
            Self::Kro => "kro",
        }
    }
}

impl PluginFile {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
        let file: Self =
            serde_saphyr::from_str_with_options(&text::decode(bytes)?, options).map_err(|error| {
                let message = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
                anyhow!(strict::with_suggestion(message))
            })?;
        let parts = Path::new(&file.source).components().filter(|part| *part != Component::CurDir);
        let names = parts.map(|part| match part {
            Component::Normal(name) => name.to_str(),
            _ => None,
        });
        let source = names.collect::<Option<Vec<_>>>().unwrap_or_default().join("/");
        ensure!(!source.is_empty(), "its source {:?} is not a folder or a file in the project", file.source);
        Ok(Self { source, ..file })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const TEXT: &str =
        "apiVersion: homeostat.dev/v1\nengine: helm\nname: web\nversion: 1.10\nsource: ./a//b/\n";

    #[test]
    fn a_version_stays_text_and_a_source_gets_one_spelling() {
        let file = json!(PluginFile::parse(TEXT.as_bytes()).unwrap());
        assert_eq!([&file["engine"], &file["version"], &file["source"]], ["helm", "1.10", "a/b"]);
    }

    #[test]
    fn the_stored_sample_opens_whole() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/frozen/1.1/plugin.yaml");
        let text = std::fs::read_to_string(path).unwrap();
        let file = json!(PluginFile::parse(text.as_bytes()).unwrap());
        assert_eq!(file, serde_saphyr::from_str::<Value>(&text).unwrap());
    }

    #[test]
    fn each_mistake_is_named() {
        for (from, to, expected) in [
            ("helm", "hlem", "did you mean `helm`"),
            ("name:", "nane:", "line 3"),
            ("/v1", "/v2", "homeostat.dev/v1"),
            ("./a", "a/../..", "not a folder or a file in the project"),
            ("./a", "/a", "not a folder or a file in the project"),
            ("./a//b/", ".", "not a folder or a file in the project"),
        ] {
            let error = PluginFile::parse(TEXT.replace(from, to).as_bytes()).unwrap_err().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
