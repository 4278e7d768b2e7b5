//! The how-to pages show the code that the tests run. `tests/slow/how_tos.rs` runs their commands.

use super::*;

#[test]
fn the_page_on_outside_services_has_the_whole_bucket_plugin() {
    let sorted = |text: &str| {
        let mut lines = Vec::from_iter(text.lines().filter(|line| !line.is_empty()).map(String::from));
        lines.sort();
        lines
    };
    let source = page("tests/plugins/bucket/plugin.py");
    let (_docstring, code) = source.split_once('\n').unwrap();
    assert_eq!(sorted(&blocks(&page("docs/outside-service.md"), "python").concat()), sorted(code));
}
