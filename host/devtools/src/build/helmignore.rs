//! Reads a chart's `.helmignore` as Helm 4 does.

use anyhow::{Context, Result, ensure};
use glob::{MatchOptions, Pattern};

pub const HELMIGNORE: &str = ".helmignore";

/// Helm adds this rule to every chart's.
const HIDDEN_TEMPLATES: &str = "templates/.?*";

const OPTIONS: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: false,
};

pub(super) struct Rules(Vec<Rule>);

struct Rule {
    pattern: Pattern,
    /// Otherwise it is for a name at any depth.
    is_for_path: bool,
    is_for_folders: bool,
    /// Unlike in git, such a rule ignores all that it does not match.
    is_negated: bool,
}

impl Rules {
    pub fn parse(text: &str) -> Result<Self> {
        let lines = text.lines().chain([HIDDEN_TEMPLATES]).map(str::trim).zip(1..);
        let lines = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
        let rules = lines.map(|(line, number)| Rule::parse(line).with_context(|| format!("line {number}")));
        Ok(Self(rules.collect::<Result<_>>()?))
    }

    /// `path` starts in the chart's folder.
    pub fn ignore(&self, path: &str, is_folder: bool) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        self.0.iter().any(|rule| {
            let fits = rule.pattern.matches_with(if rule.is_for_path { path } else { name }, OPTIONS);
            (fits && (is_folder || !rule.is_for_folders)) != rule.is_negated
        })
    }
}

impl Rule {
    fn parse(line: &str) -> Result<Self> {
        ensure!(!line.contains("**"), "Helm does not take ** in a pattern");
        let rest = line.strip_prefix('!').unwrap_or(line);
        let rest = rest.strip_suffix('/').unwrap_or(rest);
        Ok(Self {
            pattern: Pattern::new(&from_go(rest.strip_prefix('/').unwrap_or(rest)))?,
            is_for_path: rest.contains('/'),
            is_for_folders: line.ends_with('/'),
            is_negated: line.starts_with('!'),
        })
    }
}

/// Go's patterns escape with a backslash, and negate a class with `^`.
fn from_go(pattern: &str) -> String {
    let (mut converted, mut characters) = (String::new(), pattern.chars().peekable());
    while let Some(character) = characters.next() {
        match character {
            '\\' => converted += &Pattern::escape(&String::from_iter(characters.next())),
            '[' if characters.next_if_eq(&'^').is_some() => converted += "[!",
            _ => converted.push(character),
        }
    }
    converted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_is_for_a_name_a_path_or_a_folder() {
        for (rule, path, is_folder, is_ignored) in [
            ("*.key", "files/a.key", false, true),
            ("*.key", ".key", false, true),
            ("/*.key", "files/a.key", false, false),
            ("/*.key", "a.key", false, true),
            ("files/*", "files/a", false, true),
            ("files/*", "charts/files/a", false, false),
            ("ci/", "charts/db/ci", true, true),
            ("ci/", "ci", false, false),
            ("a[^0-9]", "ab", false, true),
            ("a[^0-9]", "a1", false, false),
            (r"\#*", "#draft#", false, true),
            (r"a\*", "ab", false, false),
            ("# a", "# a", false, false),
            ("!*.yaml", "a.txt", false, true),
            ("!*.yaml", "a.yaml", false, false),
            ("", "templates/.a.yaml.swp", false, true),
        ] {
            assert_eq!(Rules::parse(rule).unwrap().ignore(path, is_folder), is_ignored, "{rule} {path}");
        }
    }

    #[test]
    fn a_pattern_that_helm_refuses_is_refused_with_its_line() {
        for text in ["# ours\n**/a", "\r\n[a"] {
            assert_eq!(Rules::parse(text).err().unwrap().to_string(), "line 2");
        }
    }
}
