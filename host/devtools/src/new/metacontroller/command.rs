//! What a container's command line says of a Python script.

use homeostat_core::model::json::{items, text};
use serde_json::Value;

#[derive(Debug, PartialEq)]
pub(super) struct PythonCommand<'a> {
    pub script: &'a str,
    pub args: Vec<&'a str>,
    /// What a `pip install` before it names: requirements, and files of them.
    pub installs: Vec<&'a str>,
}

impl<'a> PythonCommand<'a> {
    /// None where it names no script.
    pub fn of(container: &'a Value) -> Option<Self> {
        let words: Vec<&str> =
            items(&container["command"]).iter().chain(items(&container["args"])).map(text).collect();
        let is_shell = matches!(words.first()?.rsplit('/').next(), Some("sh" | "ash" | "bash" | "dash"));
        let commands: Vec<Vec<&str>> =
            if is_shell { words[1..].iter().copied().flat_map(split).collect() } else { vec![words] };
        let (mut installs, mut found) = (Vec::new(), None);
        for command in commands {
            let after_pip =
                command.windows(2).position(|pair| pair[0].contains("pip") && pair[1] == "install");
            if let Some(at) = after_pip {
                let is_named =
                    |word: &&str| word.ends_with(".txt") || !(word.starts_with('-') || word.contains('/'));
                installs.extend(command[at + 2..].iter().copied().filter(is_named));
            } else if let Some(at) = command.iter().position(|word| word.ends_with(".py")) {
                found = Some((command[at], command[at + 1..].to_vec()));
            }
        }
        found.map(|(script, args)| Self { script, args, installs })
    }
}

/// The words of each command of a shell's line, up to any redirection.
fn split(line: &str) -> Vec<Vec<&str>> {
    let mut commands = Vec::new();
    for command in line.split([';', '&', '\n']) {
        let words =
            command.split_whitespace().take_while(|word| !word.starts_with('>') && !word.starts_with("2>"));
        commands
            .push(words.map(|word| word.trim_matches(['"', '\''])).filter(|word| *word != "\\").collect());
    }
    commands
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_script_its_arguments_and_its_packages_are_found_with_or_without_a_shell() {
        let plain = json!({"command": ["python3", "-u"], "args": ["/hooks/sync.py", "two words"]});
        let expected = PythonCommand { script: "/hooks/sync.py", args: vec!["two words"], installs: vec![] };
        assert_eq!(PythonCommand::of(&plain), Some(expected));

        let line = "pip install -q 'jinja2>=3' -r /hooks/more.txt >/dev/null && exec python sync.py 80 2>&1";
        let shell = json!({"command": ["/bin/sh", "-c", line]});
        let installs = vec!["jinja2>=3", "/hooks/more.txt"];
        assert_eq!(
            PythonCommand::of(&shell),
            Some(PythonCommand { script: "sync.py", args: vec!["80"], installs })
        );

        assert_eq!(PythonCommand::of(&json!({"command": ["gunicorn", "app:app"]})), None);
    }
}
