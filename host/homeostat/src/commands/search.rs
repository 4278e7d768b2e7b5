//! `homeostat search`.

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use homeostat_core::model::text::printable;
use homeostat_devtools::catalog::{Catalog, Entry, Wanted};
use homeostat_devtools::cli::output;
use homeostat_devtools::cli::output::Output;
use serde_json::{Value, json};

use crate::flags::catalog::CatalogFlags;

/// List the plugins of a catalogue. Builds and runs nothing
#[derive(clap::Args)]
pub struct Args {
    /// Only those with this in their name or description, in any case
    word: Option<String>,
    /// Print this of the plugin that the word names, as NAME or NAME@VERSION
    #[arg(long, value_enum, value_name = "WHAT", requires = "word", conflicts_with = "output")]
    print: Option<Part>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    source: CatalogFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Part {
    /// Objects for kubectl
    Example,
    /// The settings that the catalogue suggests, with the grant
    Settings,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let catalog = args.source.open(&args.source.access()?).await?;
    let word = args.word.unwrap_or_default();
    if let Some(part) = args.print {
        let Ok(Wanted::Listed { name, version }) = word.parse() else {
            bail!("{word:?} is no plugin's name")
        };
        return print(&catalog.find(&name, version.as_deref())?, part).map(|()| ExitCode::SUCCESS);
    }
    let has_word = |text: &str| text.to_lowercase().contains(&word.to_lowercase());
    let plugins = catalog.entries.chunk_by(|one, other| one.name == other.name);
    let found =
        Vec::from_iter(plugins.filter(|it| has_word(&it[0].name) || has_word(&it[0].listing.description)));
    let report = json!({"plugins": Vec::from_iter(found.iter().map(|versions| report(versions)))});
    args.output.report(true, report, &text(&catalog, &found))
}

fn print(Entry { name, listing, .. }: &Entry, part: Part) -> Result<()> {
    let text = match part {
        Part::Example => listing.example.clone(),
        Part::Settings => {
            serde_saphyr::to_string(&listing.settings).context("cannot write its settings as YAML")?
        }
    };
    ensure!(!text.is_empty(), "plugin {name} has no example");
    // A file or a pipe gets it as it was written.
    match std::io::stdout().is_terminal() {
        true => output::print(&Vec::from_iter(text.lines().map(printable)).join("\n")),
        false => output::print(&text),
    }
}

fn report(versions: &[Entry]) -> Value {
    let published = versions.iter().filter(|entry| entry.version.is_some());
    let published = published
        .map(|it| json!({"version": it.version, "digest": it.digest, "location": it.location.to_string()}));
    let mut report = json!(versions[0].listing);
    (report["name"], report["versions"]) = (json!(versions[0].name), published.collect());
    report
}

fn text(catalog: &Catalog, found: &[&[Entry]]) -> String {
    let mut lines = Vec::new();
    for versions in found {
        let Entry { name, listing, .. } = &versions[0];
        let numbers = Vec::from_iter(versions.iter().filter_map(|entry| entry.version.as_deref())).join(", ");
        lines.push(format!("{name} {numbers}").trim_end().to_owned());
        lines.extend((!listing.description.is_empty()).then(|| format!("    {}", listing.description)));
        lines.extend(listing.needs_settings.then(|| "    It needs settings of your own.".into()));
    }
    if lines.is_empty() {
        lines.push(format!("No plugin in {} matches.", catalog.title));
    }
    Vec::from_iter(lines.iter().map(|line| printable(line))).join("\n")
}
