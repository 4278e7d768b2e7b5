//! The README's commands, in its order.

use super::*;

/// Without what differs from one machine or run to the next: times and digests.
fn gist(line: &str) -> String {
    let varies = |word: &&str| word.starts_with('(') || word.ends_with("s") && word.contains('.');
    line.split_whitespace().take_while(|word| !varies(word)).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_first_command_prints_the_transcript() {
    let readme = page("README.md");
    let line = commands(&readme)[0].replace("cargo run --release --", "homeostat");
    let mut dev = Running::start(&mut shell(&line, &repository("")));
    let transcript = blocks(&readme, "text").concat();
    dev.says(transcript.lines().last().unwrap().trim());
    for line in transcript.lines() {
        eventually(line, || dev.output().contains(&gist(line)));
    }
}

#[test]
fn the_other_commands_take_a_new_operator_from_nothing_to_live() {
    let (world, workdir) = (World::private(Options::default()), Scratch::new().unwrap());
    let commands = commands(&page("README.md"));
    assert_eq!(commands[1..3], ["cargo test", INSTALL]);
    let (mut hosts, mut last) = (Vec::new(), String::new());
    for line in &commands[3..] {
        let shell = |line: &str| {
            let mut shell = shell(line, workdir.path());
            shell.env("KUBECONFIG", &world.kubeconfig);
            shell
        };
        if let Some(line) = line.strip_suffix('&') {
            // The default port may be in use.
            hosts.push(Running::start(&mut shell(&format!("{line} --listen 127.0.0.1:0"))));
        } else if line.starts_with("homeostat dev") {
            share_dependencies(&workdir.path().join("greeter"));
            Running::start(&mut shell(line)).says("Ready Greeter default/hello");
        } else {
            last = succeed(&mut shell(line));
        }
    }
    assert!(last.lines().any(|line| line.starts_with("greeter") && line.contains("Live")), "{last}");
}

#[test]
fn the_operator_on_the_first_screen_makes_its_config_map() {
    const TEST: &str = r#"
from homeostat.testing import Harness
harness = Harness(plugin, {"metadata": {"name": "hi"}, "spec": {}})
harness.settle()
print(harness.object(CONFIG_MAP, "hi")["data"]["text"])
"#;
    let program = blocks(&page("README.md"), "python").concat() + TEST;
    let mut python = Command::new("python3");
    python.args(["-B", "-c", &program]).env("PYTHONPATH", repository("sdk/python"));
    assert_eq!(succeed(&mut python), "Hello, world\n");
}
