//! The examples at the end of each command's help.

use clap::builder::{StyledStr, Styles};

/// What for, and the line to type. It goes to the help of the command that it runs.
const EXAMPLES: &[(&str, &str)] = &[
    ("Start a plugin in Rust", "homeostat new greeter"),
    ("Start one in Python", "homeostat new operators/certs --lang python"),
    ("Make one from a Helm chart", "homeostat new web --from oci://registry.example.com/charts/web:1.2.0"),
    ("Make one from a kro graph", "homeostat new shop --from shop-graph.yaml"),
    (
        "Get types for a kind that another project defines",
        "homeostat types cert-manager.yaml --kind Certificate > crds.py",
    ),
    (
        "Take the CRD from a cluster",
        "kubectl get crd certificates.cert-manager.io -o yaml | homeostat types - --lang go > crds.go",
    ),
    ("Work on it, with no cluster of your own", "homeostat dev greeter"),
    (
        "Work on a cluster where Pods really run",
        "homeostat dev greeter --kubeconfig kind.yaml --context kind-dev",
    ),
    ("Get a cluster and a host to try the other commands on", "homeostat dev --bare"),
    ("Make the one file that is the whole operator", "homeostat build greeter -o greeter.wasm"),
    ("Run every check", "homeostat verify greeter"),
    (
        "Repeat some checks with other variations",
        "homeostat verify greeter --check crash,lost-reply --seed 7",
    ),
    (
        "In CI, excusing a field that depends on history",
        "homeostat verify greeter --ignore .status.runs -o json",
    ),
    ("Serve the plugins in a folder, and those that are pushed", "homeostat run --plugins ./plugins"),
    (
        "Work in two namespaces, with no cluster-wide rights",
        "homeostat run -n shop-operators --only-namespaces shop,shop-test",
    ),
    ("Publish the host's image", "homeostat image registry.example.com/homeostat --push"),
    ("Write it to a file, for kind or podman", "homeostat image localhost/homeostat --archive homeostat.tar"),
    ("Publish a catalogue of your projects", "homeostat publish plugins --oci registry.example.com/catalog"),
    ("Add one of them to a catalogue in a folder", "homeostat publish plugins --only redis --folder catalog"),
    ("List the plugins that come with homeostat", "homeostat search"),
    ("Look in another catalogue", "homeostat search database --catalog registry.example.com/catalog"),
    ("Get an example to edit and apply", "homeostat search redis --print example > cache.yaml"),
    ("Install or upgrade a plugin that comes with homeostat", "homeostat install redis"),
    (
        "Take one version from another catalogue, if this key has signed it",
        "homeostat install redis@1.1.0 --catalog registry.example.com/catalog --trusted-key cosign.pub",
    ),
    ("Get it as objects to commit", "homeostat install redis --dry-run > redis.plugin.yaml"),
    ("See all plugins", "homeostat status"),
    (
        "Ask another cluster about one of them, from a script",
        "homeostat status webapp --context prod -o json",
    ),
    ("See what a plugin asks for before you trust it", "homeostat inspect webapp.wasm"),
    ("See the same for one in a registry", "homeostat inspect registry.example.com/plugins/webapp:1.0.0"),
    ("Check that its grant is enough", "homeostat inspect redis.wasm --settings redis.yaml"),
    ("Get its CRDs, for an administrator to install", "homeostat inspect webapp.wasm --crds > crds.yaml"),
    ("Find out why a parent is not ready", "homeostat explain webapp/hello -n shop"),
    ("Start from a child, and look further back", "homeostat explain deploy/hello --passes 20"),
    ("Follow one plugin", "homeostat logs webapp"),
    (
        "See the last lines about one parent",
        "homeostat logs webapp --parent shop/hello --tail 20 --no-follow",
    ),
    ("Save the pass that failed", "homeostat record webapp/hello --failed --file no-env.json"),
    ("Catch the next pass that starts by itself", "homeostat record webapp/hello --next --timeout 10m"),
    ("See the pass again, as it ran", "homeostat replay no-env.json"),
    ("See what a fix would have done", "homeostat replay no-env.json --plugin fixed.wasm"),
    (
        "Get the roles that `push` would make",
        "homeostat rbac webapp.wasm --settings webapp.yaml > roles.yaml",
    ),
    ("Get them as values for the chart", "homeostat rbac webapp.wasm -o helm"),
    ("Before you install or upgrade the host", "homeostat preflight"),
    ("Before you push", "homeostat preflight webapp.wasm --settings webapp.yaml"),
    ("See what a new version would change in the cluster", "homeostat plan webapp.wasm"),
    ("See what an upgrade from the catalogue would change", "homeostat plan redis"),
    ("See what an edit of a parent would change", "homeostat plan webapp.wasm -f hello.yaml -n shop"),
    (
        "See what it makes of its examples, with no cluster",
        "homeostat plan webapp.wasm -f examples --offline",
    ),
    ("Install or upgrade a plugin", "homeostat push webapp.wasm --settings webapp.yaml"),
    ("Get the same as objects to commit", "homeostat push webapp.wasm --dry-run > webapp.plugin.yaml"),
    (
        "Keep the code in a registry",
        "homeostat push webapp.wasm --oci registry.example.com/plugins/webapp:1.0.0",
    ),
    (
        "Let a held version serve; `homeostat status` shows its digest",
        "homeostat approve webapp f58bf52b0038",
    ),
    ("Undo the last push", "homeostat rollback webapp"),
    ("List the parents that a removed plugin still holds", "homeostat release webapp --dry-run"),
    (
        "Free them when its Plugin object has gone too",
        "homeostat release webapp --parent examples.homeostat.dev/v1/WebApp",
    ),
    ("Save every plugin that serves", "homeostat backup operators.json"),
    ("Save one, encrypted", "homeostat backup - redis | age -r \"$KEY\" > redis.json.age"),
    ("Check the file", "homeostat restore operators.json --dry-run"),
    ("Bring it into another cluster", "homeostat restore operators.json --context standby"),
    ("See what would go", "homeostat uninstall webapp --dry-run"),
    (
        "Remove the operator, and leave what it made running",
        "homeostat uninstall webapp --keep-children --yes",
    ),
    ("In ~/.bashrc", "source <(homeostat completions bash)"),
    ("In ~/.zshrc, after compinit", "source <(homeostat completions zsh)"),
    ("Once, for fish", "homeostat completions fish > ~/.config/fish/completions/homeostat.fish"),
];

const FIRST_STEPS: [(&str, &str); 4] = [
    ("Start a plugin", "homeostat new greeter"),
    ("Run it on a local control plane, reloading on every save", "homeostat dev greeter"),
    ("Make the one file that is the whole operator", "homeostat build greeter -o greeter.wasm"),
    ("Hand it to the host in your cluster", "homeostat push greeter.wasm"),
];

pub fn overview() -> StyledStr {
    let mut text = section(FIRST_STEPS.iter());
    text.push_str("\nExit codes: 0 fine, 1 a finding or a failure, 2 wrong usage.");
    text
}

pub fn of(command: &str) -> StyledStr {
    section(EXAMPLES.iter().filter(|(_, line)| words(line).nth(1) == Some(command)))
}

fn section<'a>(examples: impl Iterator<Item = &'a (&'a str, &'a str)>) -> StyledStr {
    let heading = *Styles::default().get_header();
    let entries: Vec<String> = examples.map(|(purpose, line)| format!("  # {purpose}\n  {line}\n")).collect();
    format!("{heading}Examples:{heading:#}\n{}", entries.join("\n")).into()
}

/// What a shell would hand to the program, with its name first.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let mut parts = line.split(['|', '>', '(', ')']).map(str::trim);
    parts.find(|part| part.starts_with("homeostat ")).unwrap_or_default().split(' ')
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use super::*;
    use crate::cli::Cli;

    #[test]
    fn the_help_of_every_command_shows_examples_of_it() {
        let mut cli = Cli::command();
        for command in cli.get_subcommands_mut().filter(|command| !command.is_hide_set()) {
            let help = command.render_long_help().to_string();
            let (_, examples) = help.split_once("Examples:").unwrap_or_default();
            assert!(examples.contains(&format!("homeostat {}", command.get_name())), "{help}");
        }
    }

    #[test]
    fn every_example_parses() {
        for (_, line) in EXAMPLES.iter().chain(&FIRST_STEPS) {
            if let Err(error) = Cli::try_parse_from(words(line)) {
                panic!("{line}\n{error}");
            }
        }
    }
}
