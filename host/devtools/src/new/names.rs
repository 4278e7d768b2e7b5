//! A new plugin's name, and the forms of it that a template holds.

use anyhow::{Result, ensure};
use homeostat_core::model::names::is_label;

/// Leaves room in the names that are made from it, such as the finalizer's, which holds it twice.
const LONGEST_NAME: usize = 30;

pub(super) struct Names {
    pub plugin: String,
    pub kind: String,
}

impl Names {
    pub fn of(name: &str) -> Result<Self> {
        let starts_well = name.starts_with(|first: char| first.is_ascii_lowercase());
        ensure!(
            is_label(name) && starts_well && !name.contains("--") && name.len() <= LONGEST_NAME,
            "{name:?} cannot be a plugin's name. Give --name up to {LONGEST_NAME} lower-case letters, digits and \
             single hyphens, starting with a letter"
        );
        let kind = name.split('-').map(|word| word[..1].to_uppercase() + &word[1..]).collect();
        Ok(Self { plugin: name.to_owned(), kind })
    }

    /// In one sweep, since a name may itself hold a placeholder.
    pub fn fill(&self, mut text: &str) -> String {
        let forms = [
            ("my-operator", self.plugin.clone()),
            ("my_operator", self.plugin.replace('-', "_")),
            ("myoperator", self.kind.to_lowercase()),
            ("MyOperator", self.kind.clone()),
        ];
        let mut filled = String::new();
        while let Some((at, (placeholder, name))) =
            forms.iter().filter_map(|form| Some((text.find(form.0)?, form))).min()
        {
            filled.extend([&text[..at], name]);
            text = &text[at + placeholder.len()..];
        }
        filled + text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_the_placeholder_becomes_that_form_of_the_name_once() {
        let filled =
            Names::of("myoperator-2").unwrap().fill("my-operator my_operator myoperator MyOperatorSpec.");
        assert_eq!(filled, "myoperator-2 myoperator_2 myoperator2 Myoperator2Spec.");
    }

    #[test]
    fn a_name_that_makes_no_kind_is_refused() {
        for name in ["", "Web", "2fast", "a--b", "a-", "a_b", "a b", "é", &"a".repeat(31)] {
            assert!(Names::of(name).is_err(), "{name}");
        }
    }
}
