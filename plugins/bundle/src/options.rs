//! An object's child options, which are in its annotations.

use homeostat_sdk::prelude::*;
use homeostat_sdk::{ChildOptions, Update};

const OPTIONS: &str = "adopt, disposable, force, ignore, keep, no-status, update and wave";
/// The host reads or writes these, so an object that was copied from a cluster may have them.
const OF_THE_HOST: [&str; 6] = ["applied", "no-status", "owner", "paused", "plugin", "simulate"];

pub fn of(object: &Value) -> Result<ChildOptions, String> {
    let mut options = ChildOptions::new();
    for (key, value) in object["metadata"]["annotations"].as_object().into_iter().flatten() {
        let Some(name) = key.strip_prefix("homeostat.dev/") else { continue };
        let refusal = |choices: &str| format!("the annotation {key} is {value}; write {choices}");
        let text = value.as_str().unwrap_or_default();
        let flag = || text.parse().map_err(|_| refusal(r#""true" or "false", in quotes"#));
        options = match (name, text) {
            ("update", "apply") => options.update(Update::Apply),
            ("update", "create-only") => options.update(Update::CreateOnly),
            ("update", "recreate") => options.update(Update::Recreate),
            ("update", "hold") => options.update(Update::Hold),
            ("update", _) => return Err(refusal("apply, create-only, recreate or hold")),
            ("keep", _) => options.keep(flag()?),
            ("adopt", _) => options.adopt(flag()?),
            ("disposable", _) => options.disposable(flag()?),
            ("force", _) => options.force(flag()?),
            ("ignore", _) => {
                let paths = paths(text)
                    .ok_or_else(|| refusal("paths such as .spec.replicas, with commas between them"))?;
                paths.iter().fold(options, |options, path| options.ignore(path))
            }
            _ if name == "wave" || OF_THE_HOST.contains(&name) => options,
            _ => {
                return Err(format!(
                    "the annotation {key} is unknown; under homeostat.dev/ there are {OPTIONS}"
                ));
            }
        };
    }
    Ok(options)
}

/// A JSON list, or paths with commas or white space between them. Those may also be within a path's brackets.
fn paths(text: &str) -> Option<Vec<String>> {
    let (mut is_in_brackets, mut is_quoted, mut is_escaped) = (false, false, false);
    let separates = |c: char| {
        match c {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '"' => is_quoted = !is_quoted,
            '[' | ']' if !is_quoted => is_in_brackets = c == '[',
            _ => {}
        }
        !is_in_brackets && (c == ',' || c.is_whitespace())
    };
    let listed = || text.split(separates).filter(|path| !path.is_empty()).map(String::from).collect();
    let paths: Vec<String> = serde_json::from_str(text).unwrap_or_else(|_| listed());
    (!paths.is_empty()).then_some(paths)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_read_however_they_are_listed() {
        let both = [".spec.replicas", r#".spec.ports[port=80,protocol="T] ,\"P"].name"#];
        for text in [both.join(","), both.join(", "), both.join("\r\n") + "\n", json!(both).to_string()] {
            assert_eq!(paths(&text).unwrap(), both, "{text}");
        }
        assert_eq!(paths(" , "), None);
    }
}
