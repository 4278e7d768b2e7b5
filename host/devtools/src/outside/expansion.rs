//! Reads a project's settings and examples, with the server's port in place of `${PORT}`.
//!
//! The port goes into the text before that is parsed, since `[${PORT}]` is not YAML.

use std::path::Path;

use anyhow::{Result, bail};
use homeostat_core::plugin::settings::{self, Settings};
use serde_json::Value;

use super::definition::{OUTSIDE, Outside};
use crate::files::documents;
use crate::files::read::read;

pub const PLACEHOLDER: &str = "${PORT}";

#[derive(Clone, Copy, PartialEq)]
pub enum Expansion {
    /// The project has no server, so `${PORT}` is text like any other.
    Off,
    Port(u16),
    /// It has one, which is not started.
    NotStarted,
}

impl Expansion {
    pub fn of(outside: Option<&Outside>) -> Self {
        outside.map_or(Self::Off, |outside| Self::Port(outside.port()))
    }

    pub fn settings(self, file: &Path) -> Result<Settings> {
        let text = settings::decode(&read(file, settings::MAX_BYTES as u64)?)?;
        Ok(Settings::parse(self.expand(&text)?.as_bytes())?)
    }

    pub fn objects(self, file: &Path) -> Result<Vec<Value>> {
        let mut objects = documents::parse(&self.expand(&documents::read_text(file)?)?)?;
        if let Self::Port(port) = self {
            objects.iter_mut().for_each(|object| quote_in_data(object, port));
        }
        Ok(objects)
    }

    fn expand(self, text: &str) -> Result<String> {
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once(PLACEHOLDER) {
            expanded += before;
            rest = after;
            match self {
                Self::Off => expanded += PLACEHOLDER,
                _ if before.ends_with('$') => expanded += &PLACEHOLDER[1..],
                Self::NotStarted => {
                    bail!(
                        "it holds {PLACEHOLDER}, but the server of {OUTSIDE} is not started for a cluster of your own"
                    )
                }
                Self::Port(port) => {
                    if is_quoted_value(&expanded, rest) {
                        expanded.pop();
                        rest = &rest[1..];
                    }
                    expanded += &port.to_string();
                }
            }
        }
        Ok(expanded + rest)
    }
}

/// Whether what lies between the two is all of a value in quotes.
fn is_quoted_value(before: &str, after: &str) -> bool {
    ['"', '\''].into_iter().any(|quote| {
        before.strip_suffix(quote).zip(after.strip_prefix(quote)).is_some_and(|(before, after)| {
            before.trim_end().ends_with([':', '-', '[', ','])
                && after.trim_start_matches(' ').chars().next().is_none_or(|next| "\r\n,]}#".contains(next))
        })
    })
}

/// The values of a ConfigMap or a Secret can only be text.
fn quote_in_data(object: &mut Value, port: u16) {
    let field = match object["kind"].as_str() {
        Some("ConfigMap") => "data",
        Some("Secret") => "stringData",
        _ => return,
    };
    let values =
        object.get_mut(field).and_then(Value::as_object_mut).into_iter().flat_map(|it| it.values_mut());
    values
        .filter(|value| value.as_u64() == Some(port.into()))
        .for_each(|value| *value = port.to_string().into());
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read_as(expansion: Expansion, yaml: &str) -> Result<Value> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(file.path(), yaml).unwrap();
        Ok(expansion.objects(file.path())?.remove(0))
    }

    #[test]
    fn the_port_is_a_number_where_it_is_a_whole_value_unless_only_text_fits() {
        let yaml = r#"
            kind: Secret
            whole: [${PORT}, "${PORT}", '${PORT}']
            part: ["http://a:${PORT}/", 'echo "${PORT}"', "$${PORT}"]
            stringData: {port: ${PORT}, other: 1}
        "#;
        let expected = json!({
            "kind": "Secret", "whole": [80, 80, 80], "part": ["http://a:80/", "echo \"80\"", "${PORT}"],
            "stringData": {"port": "80", "other": 1},
        });
        assert_eq!(read_as(Expansion::Port(80), yaml).unwrap(), expected);
    }

    #[test]
    fn without_a_server_it_stays_text_or_is_refused() {
        let yaml = "run: echo ${PORT} $${PORT}";
        assert_eq!(read_as(Expansion::Off, yaml).unwrap()["run"], "echo ${PORT} $${PORT}");
        assert!(read_as(Expansion::NotStarted, yaml).unwrap_err().to_string().contains("is not started"));
    }
}
