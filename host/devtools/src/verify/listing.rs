//! What exists outside, as the project's `list` prints it, and how two such lists differ.

use std::collections::{BTreeMap, BTreeSet};

use super::uids::without_uids;

/// How often each line is there.
#[derive(Clone, Default, PartialEq)]
pub struct Listing(BTreeMap<String, usize>);

pub struct LineDifference {
    pub line: String,
    actual: usize,
    expected: usize,
}

impl Listing {
    pub fn parse(text: &str) -> Self {
        let mut counts = BTreeMap::new();
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            *counts.entry(without_uids(line)).or_default() += 1;
        }
        Self(counts)
    }

    pub fn differences(&self, expected: &Self) -> Vec<LineDifference> {
        let lines: BTreeSet<&String> = self.0.keys().chain(expected.0.keys()).collect();
        let counted = lines.into_iter().map(|line| {
            let [actual, expected] = [self, expected].map(|it| it.0.get(line).copied().unwrap_or(0));
            LineDifference { line: line.clone(), actual, expected }
        });
        counted.filter(|it| it.actual != it.expected).collect()
    }
}

impl LineDifference {
    pub fn is_surplus(&self) -> bool {
        self.actual > self.expected
    }

    /// `other` says where the expected list is from, as in "a fresh start".
    pub fn describe(&self, other: &str) -> String {
        let times = |count: usize| match count {
            1 => "once".into(),
            2 => "twice".into(),
            count => format!("{count} times"),
        };
        match (&self.line, self.actual, self.expected) {
            (line, 0, _) => format!("`{line}` is missing; {other} lists it"),
            (line, _, 0) => format!("`{line}` is listed; {other} does not list it"),
            (line, actual, expected) => {
                format!("`{line}` is listed {}; {other} lists it {}", times(actual), times(expected))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_differ_by_how_often_they_hold_a_line_and_not_by_order_or_uids() {
        let uid = |digit: &str| "00000000-0000-0000-0000-000000000000".replace('0', digit);
        let actual = Listing::parse(&format!("b\r\n\na\nb\né {0} {0}\nnew", uid("a")));
        let expected = Listing::parse(&format!("é {0} {0}\na\nb\nold\n", uid("1")));
        let told: Vec<String> = actual.differences(&expected).iter().map(|it| it.describe("B")).collect();
        let doubled = "`b` is listed twice; B lists it once";
        assert_eq!(told, [doubled, "`new` is listed; B does not list it", "`old` is missing; B lists it"]);
    }
}
