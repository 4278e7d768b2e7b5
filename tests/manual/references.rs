//! What the pages point to exists: files, headings, commands and flags.

use std::path::PathBuf;

use super::*;

fn pages() -> Vec<PathBuf> {
    let within = |folder: &str| fs::read_dir(repository(folder)).unwrap().map(|entry| entry.unwrap().path());
    let plugins = within("plugins").map(|plugin| plugin.join("README.md"));
    let all = within("").chain(within("docs")).chain(plugins);
    all.filter(|path| path.is_file() && path.extension().is_some_and(|it| it == "md")).collect()
}

fn prose(page: &Path) -> String {
    fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

/// As GitHub makes them from the headings.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
    };
    prose(page).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_link_leads_somewhere_and_the_readme_leads_to_every_page() {
    let (readme, mut dead) = (page("README.md"), Vec::new());
    for page in pages() {
        let text: String = prose(&page).split('`').step_by(2).collect();
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            if !target.exists() || !(anchor.is_empty() || anchors(&target).iter().any(|it| it == anchor)) {
                dead.push(format!("{}: {link}", page.display()));
            }
        }
        if let Ok(name) = page.strip_prefix(repository("docs")) {
            assert!(readme.contains(&format!("(docs/{})", name.display())), "the README lacks {name:?}");
        }
    }
    assert!(dead.is_empty(), "{dead:#?}");
}

#[test]
fn the_binary_takes_every_command_line_that_a_page_shows() {
    let (mut seen, mut refused) = (0, Vec::new());
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let sessions = blocks(&text, "console").concat();
        let prompted = sessions.lines().filter_map(|line| line.strip_prefix("$ ")).map(String::from);
        for line in commands(&text).into_iter().chain(prompted).filter(|it| it.starts_with("homeostat ")) {
            let words = line.split_whitespace().take_while(|word| !word.starts_with(['|', '>', '<', '&']));
            let parsed =
                homeostat::cli::command().try_get_matches_from(words.map(|it| it.trim_matches('\'')));
            refused
                .extend(parsed.err().filter(clap::Error::use_stderr).map(|error| format!("{line}: {error}")));
            seen += 1;
        }
    }
    assert!(seen > 30 && refused.is_empty(), "{seen}: {refused:#?}");
}
