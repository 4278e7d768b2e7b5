//! What a catalogue takes from a project's README.

use homeostat_core::model::text::cut;
use homeostat_core::plugin::settings::Settings;

const MAX_DESCRIPTION: usize = 1000;
const FENCE: &str = "```";

/// The first paragraph, on one line and without Markdown's marks for code and links.
pub fn description(readme: &str) -> String {
    let is_prose =
        |line: &&str| !line.is_empty() && !line.starts_with(['#', '<', '!', '|']) && !is_badge(line);
    let lines = readme.split(FENCE).step_by(2).flat_map(|prose| prose.lines().chain([""])).map(str::trim);
    let paragraph = Vec::from_iter(lines.skip_while(|line| !is_prose(line)).take_while(is_prose)).join(" ");
    cut(&without_links(&paragraph).replace('`', ""), MAX_DESCRIPTION)
}

fn is_badge(line: &str) -> bool {
    line.starts_with("[![")
}

fn without_links(mut rest: &str) -> String {
    let mut text = String::new();
    while let Some((before, after)) = rest.split_once("](")
        && let Some(((start, words), (_, end))) = before.rsplit_once('[').zip(after.split_once(')'))
    {
        text.extend([start, words]);
        rest = end;
    }
    text + rest
}

/// The first block of YAML that is a settings file.
pub fn settings(readme: &str) -> Option<Settings> {
    let blocks = readme.split(FENCE).skip(1).step_by(2).filter_map(|block| block.strip_prefix("yaml\n"));
    blocks.filter_map(|block| Settings::parse(block.as_bytes()).ok()).find(Settings::shape_passes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_description_is_the_first_prose_in_plain_text() {
        let readme = "# a\n[![ci](b.svg)](c)\n\n```sh\nrun\n```\n\nA `Queue` [holds](x.md) [1]\njobs (all).\n\nMore.\n";
        assert_eq!(description(readme), "A Queue holds [1] jobs (all).");
        assert_eq!(description("# a\n"), "");
    }

    #[test]
    fn a_resource_is_not_taken_for_settings() {
        let readme = "```yaml\nkind: Queue\n```\n```yaml\n# none\n```\n```yaml\nconfig: {host: a}\n```\n";
        assert_eq!(settings(readme).unwrap().config["host"], "a");
    }
}
