//! The declarations of the Rust and C SDKs. The other three have such a list in their own tests.

use super::*;

fn one_line(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    text.replace("( ", "(").replace(", )", ")").trim_end_matches([',', ';', '{', ' ']).to_owned()
}

/// The public items of a file as rustfmt lays it out, each member behind the item that it is in.
fn rust_declarations(source: &str) -> Vec<String> {
    let source = source.split("#[cfg(test)]").next().unwrap();
    let (mut found, mut item, mut open) = (Vec::new(), String::new(), String::new());
    for line in source.lines().filter(|line| !line.trim_start().starts_with(['/', '#'])) {
        let depth = line.len() - line.trim_start().len();
        let has_no_private_members = item.starts_with("pub enum") || item.starts_with("pub trait");
        let starts = line.trim_start().starts_with(char::is_alphabetic)
            && (depth == 0 || (depth == 4 && (line.starts_with("    pub ") || has_no_private_members)));
        if !starts && open.is_empty() {
            continue;
        }
        open.extend([line, "\n"]);
        if open.matches('(').count() > open.matches(')').count() || !line.ends_with([',', ';', '{', '}']) {
            continue;
        }
        let declaration = std::mem::take(&mut open);
        if declaration.starts_with(' ') {
            found.push(format!("{item}: {}", one_line(&declaration)));
        } else {
            item = one_line(&declaration);
            if let Some((module, names)) = item.strip_prefix("pub use ").and_then(|it| it.split_once('{')) {
                let names = names.trim_end_matches('}').split(", ");
                found.extend(names.map(|name| format!("pub use {module}{name}")));
            } else if item.starts_with("pub ") {
                found.push(item.clone());
            }
        }
    }
    found
}

#[test]
fn the_declarations_of_the_rust_sdk_stay() {
    let folders = ["sdk/rust/src", "sdk/rust/src/testing"].map(|it| fs::read_dir(repository(it)).unwrap());
    let files = folders.into_iter().flatten().map(|entry| entry.unwrap().path());
    // `export!` alone uses component.rs.
    let files = files.filter(|file| file.is_file() && !file.ends_with("component.rs"));
    let all = Vec::from_iter(files.flat_map(|file| rust_declarations(&fs::read_to_string(file).unwrap())));
    let words = |text: &str| Vec::from_iter(text.split(|c: char| !c.is_alphanumeric()).map(String::from));
    let public = all.iter().filter(|it| it.starts_with("pub struct") || it.starts_with("pub enum"));
    let public = Vec::from_iter(public.map(|it| words(it).swap_remove(2)));
    let is_of_public_type = |it: &&String| {
        it.starts_with("pub ")
            || (it.starts_with("impl")
                && words(it.split(": pub").next().unwrap()).iter().any(|word| public.contains(word)))
    };
    let today = all.iter().filter(is_of_public_type).map(|it| match it.split_once('(') {
        Some((tuple, _private)) if tuple.starts_with("pub struct") && !tuple.contains(':') => {
            tuple.to_owned()
        }
        _ => it.replace("(mut ", "("),
    });
    is_kept("rust-sdk", today).or_fail("keep the Rust SDK");
}

#[test]
fn the_declarations_of_the_c_sdk_stay() {
    let header = fs::read_to_string(repository("sdk/c/homeostat.h")).unwrap();
    let code = header.lines().map(|line| line.split("//").next().unwrap().trim_end());
    let (mut today, mut members, mut open) = (Vec::new(), Vec::new(), String::new());
    for line in code.filter(|line| !line.is_empty()) {
        if let Some(definition) = line.strip_prefix("#define ") {
            today.push(definition.split(['(', ' ']).next().unwrap().to_owned());
        } else if let Some((cases, name)) =
            line.strip_prefix("typedef enum { ").and_then(|it| it.split_once(" } "))
        {
            today.extend(cases.split(", ").map(|case| format!("{}: {case}", one_line(name))));
        } else if let Some(name) = line.strip_prefix("} ") {
            today.extend(members.drain(..).map(|member| format!("{}: {member}", one_line(name))));
        } else if line.starts_with(' ') && open.is_empty() {
            members.push(one_line(line));
        } else if !line.starts_with('#') && !line.ends_with(['{', '}']) {
            open.extend([line, " "]);
            today.extend(line.ends_with(';').then(|| one_line(&std::mem::take(&mut open))));
        }
    }
    is_kept("c-sdk", today).or_fail("keep the C SDK");
}
