//! Makes identifiers from the names in a CRD, which may be any text.

use std::collections::BTreeSet;

/// The identifiers that are taken in one scope.
#[derive(Clone, Default)]
pub struct Scope(BTreeSet<String>);

impl Scope {
    pub fn reserving(names: &[&str]) -> Self {
        Self(names.iter().map(|name| (*name).to_owned()).collect())
    }

    /// `wanted` if it is free, and else that with `separator` and a number.
    pub fn claim(&mut self, wanted: &str, separator: &str) -> String {
        let (mut name, mut number) = (wanted.to_owned(), 1);
        while !self.0.insert(name.clone()) {
            number += 1;
            name = format!("{wanted}{separator}{number}");
        }
        name
    }

    /// A field's name in snake_case. One of the `keywords`, which spaces divide, gets a last underscore.
    pub fn claim_snake(&mut self, key: &str, keywords: &str) -> String {
        let name = self.claim(&snake_case(key), "_");
        if keywords.split_whitespace().any(|keyword| keyword == name) { name + "_" } else { name }
    }
}

/// The runs of ASCII letters and digits. The first starts with a letter.
fn parts(text: &str) -> Vec<&str> {
    let mut parts: Vec<&str> =
        text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty()).collect();
    if !parts.first().is_some_and(|first| first.starts_with(char::is_alphabetic)) {
        parts.insert(0, "field");
    }
    parts
}

pub fn pascal_case(text: &str) -> String {
    parts(text).iter().map(|part| part[..1].to_uppercase() + &part[1..]).collect()
}

fn snake_case(text: &str) -> String {
    let joined = parts(text).join("_");
    let mut name = String::new();
    for (at, letter) in joined.char_indices() {
        let (before, after) = (&joined[..at], &joined[at + 1..]);
        // The last capital of `TLSConfig` starts a word, and that of `podIPs` does not.
        let has_own_word = after.strip_prefix('s').unwrap_or(after).starts_with(char::is_lowercase);
        let starts_word = match before.chars().next_back() {
            None | Some('_') => false,
            Some(previous) => letter.is_uppercase() && (!previous.is_uppercase() || has_own_word),
        };
        if starts_word {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_key_becomes_an_identifier() {
        for (key, snake, pascal) in [
            ("dnsNames", "dns_names", "DnsNames"),
            ("podIPs", "pod_ips", "PodIPs"),
            ("clientTLSConfig", "client_tls_config", "ClientTLSConfig"),
            ("s3Bucket", "s3_bucket", "S3Bucket"),
            ("example.com/x--Y", "example_com_x_y", "ExampleComXY"),
            ("__init__", "init", "Init"),
            ("2fa", "field_2fa", "Field2fa"),
            ("größe", "gr_e", "GrE"),
            ("*", "field", "Field"),
        ] {
            assert_eq!((&*snake_case(key), &*pascal_case(key)), (snake, pascal));
        }
    }

    #[test]
    fn no_name_is_given_twice() {
        let mut scope = Scope::reserving(&["kind"]);
        let names = ["a-b", "aB", "a_b_2", "kind", "if", "If"].map(|key| scope.claim_snake(key, "else if"));
        assert_eq!(names, ["a_b", "a_b_2", "a_b_2_2", "kind_2", "if_", "if_2"]);
    }
}
