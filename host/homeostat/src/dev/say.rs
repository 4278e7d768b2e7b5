//! How `dev` talks: a verb in the margin, as cargo has it, and then plain text.

use std::{fmt::Display, io::Write};

use console::style;

const MARGIN: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Tone {
    Good,
    Plain,
    Warning,
    Bad,
}

/// Later lines of `text` are indented like the first.
pub(super) fn say(tone: Tone, verb: &str, text: impl Display) {
    let verb = style(format!("{verb:>MARGIN$}")).bold();
    let verb = match tone {
        Tone::Good => verb.green(),
        Tone::Plain => verb.cyan(),
        Tone::Warning => verb.yellow(),
        Tone::Bad => verb.red(),
    };
    // Text from a plugin or a cluster must not steer the terminal.
    let text = text.to_string().trim_end().replace(|c: char| c.is_control() && c != '\n', " ");
    print(format!("{verb} {}", text.replace('\n', &format!("\n{:MARGIN$} ", ""))));
}

pub(super) fn error(error: &anyhow::Error) {
    say(Tone::Bad, "Error", format!("{error:#}"));
}

/// A line to copy into a shell, set apart.
pub(super) fn command(line: &str) {
    print(format!("\n{}\n", style(line).bold()));
}

/// One word, for a POSIX shell.
pub(crate) fn quote(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "/._-:+@".contains(c);
    if word.chars().all(is_plain) { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// A reader that has gone away is no reason to panic.
fn print(line: String) {
    let _ = writeln!(std::io::stdout(), "{line}");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_a_quoted_word_back_unchanged() {
        for word in ["/tmp/a", "/my plugins/it's $HOME `x` \"y\" \\ é;*"] {
            let script = format!("printf %s {}", quote(word));
            let output = std::process::Command::new("sh").args(["-c", &script]).output().unwrap();
            assert_eq!(String::from_utf8(output.stdout).unwrap(), word);
        }
    }
}
