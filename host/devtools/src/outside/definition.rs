//! A project's `outside.yaml`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};
use homeostat_core::model::{strict, text};
use homeostat_lab::Port;
use serde::Deserialize;

use crate::files::Format;
use crate::files::read::read_input;

pub const OUTSIDE: &str = "outside.yaml";
const MAX_BYTES: u64 = 1 << 20;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Definition {
    #[serde(rename = "apiVersion")]
    _format: Option<Format>,
    start: Vec<String>,
    list: Vec<String>,
    /// How the lines start that are meant to outlive their parent.
    #[serde(default)]
    kept: Vec<String>,
}

impl Definition {
    fn parse(yaml: &str) -> Result<Self> {
        let options = serde_saphyr::options! { with_snippet: false };
        let parsed: Self = serde_saphyr::from_str_with_options(yaml, options).map_err(|error| {
            let cause = strict::with_suggestion(error.render_with_formatter(&serde_saphyr::UserMessageFormatter));
            anyhow!("{cause}. It needs `start` and `list`, each a program and its arguments, such as [python3, mock.py]")
        })?;
        for (key, words) in [("start", &parsed.start), ("list", &parsed.list)] {
            ensure!(words.first().is_some_and(|program| !program.is_empty()), "`{key}` names no program");
        }
        Ok(parsed)
    }
}

pub struct Outside {
    dir: PathBuf,
    definition: Definition,
    /// The same for every start of the server, since the settings and the examples hold it.
    port: Port,
}

impl Outside {
    /// None where the project has no such file.
    pub fn of(project: &Path) -> Result<Option<Self>> {
        let file = project.join(OUTSIDE);
        if !file.exists() {
            return Ok(None);
        }
        let read = || Definition::parse(&text::decode(&read_input(&file, MAX_BYTES)?)?);
        let definition = read().with_context(|| file.display().to_string())?;
        Ok(Some(Self { dir: std::path::absolute(project)?, definition, port: Port::reserve()? }))
    }

    pub fn port(&self) -> u16 {
        self.port.address().port()
    }

    pub fn keeps(&self, line: &str) -> bool {
        self.definition.kept.iter().any(|start| line.starts_with(start))
    }

    pub(super) fn start_command(&self, scratch: &Path) -> Command {
        self.command(&self.definition.start, scratch)
    }

    pub(super) fn list_command(&self, scratch: &Path) -> Command {
        self.command(&self.definition.list, scratch)
    }

    fn command(&self, words: &[String], scratch: &Path) -> Command {
        // Whether a relative path is looked up before or after the change of folder depends on the system.
        let program = if words[0].contains('/') { self.dir.join(&words[0]) } else { words[0].clone().into() };
        let mut command = Command::new(program);
        command.args(&words[1..]).current_dir(&self.dir);
        command.env("PORT", self.port().to_string()).env("SCRATCH", scratch);
        command
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_text_whatever_it_looks_like() {
        let parsed = Definition::parse("start: [sleep, 010, no]\nlist: [true]").unwrap();
        assert_eq!((parsed.start.join(" "), parsed.list.join(" ")), ("sleep 010 no".into(), "true".into()));
    }

    #[test]
    fn the_stored_sample_opens_whole() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/frozen/1.1/outside.yaml");
        let Definition { start, list, kept, .. } =
            Definition::parse(&std::fs::read_to_string(path).unwrap()).unwrap();
        assert_eq!(
            [start.join(" "), list.join(" "), kept.join(" ")],
            ["python3 mock.py", "python3 mock.py list", "database "]
        );
    }

    #[test]
    fn a_faulty_file_is_refused_with_the_cause() {
        for (yaml, cause) in [
            ("", "It needs `start` and `list`"),
            ("start: python3 mock.py\nlist: [a]", "each a program and its arguments"),
            ("start: [a]", "list"),
            ("apiVersion: homeostat.dev/v2", "homeostat.dev/v1"),
            ("start: []\nlist: [a]", "`start` names no program"),
            ("start: [a]\nlist: [a]\nkeep: [a]", "did you mean `kept`?"),
        ] {
            let error = Definition::parse(yaml).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
