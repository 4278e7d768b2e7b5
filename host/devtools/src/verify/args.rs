//! The flags of `homeostat verify`.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::RangedU64ValueParser;
use homeostat_core::model::shell::quote;
use rand::SeedableRng;
use rand::rngs::StdRng;

use super::check::Check;
use super::state::Ignore;
use crate::build::EXAMPLES;
use crate::cli::compilation::Compilation;
use crate::cli::duration;
use crate::cli::output::Output;

const VARIATIONS: usize = 8;
const SCENARIOS: usize = 40;

/// Check an operator on a throwaway control plane. Exits with 1 on a finding
///
/// Builds the plugin and runs it on the objects in examples/, and on seeded variations of them, through changes,
/// crashes and lost replies. It uses no cluster of yours, and sends requests only to the server that outside.yaml starts.
#[derive(clap::Args)]
pub struct Args {
    /// The plugin project's folder
    #[arg(default_value = ".")]
    pub(super) dir: PathBuf,
    /// Run only these checks [default: all]
    #[arg(long, value_name = "CHECK,...", value_delimiter = ',')]
    pub(super) check: Vec<Check>,
    /// Leave these checks out
    #[arg(long, value_name = "CHECK,...", value_delimiter = ',')]
    pub(super) skip: Vec<Check>,
    /// Chooses the variations and the edits
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub(super) seed: u64,
    /// How many variations of the examples to try
    #[arg(long, value_name = "N", default_value_t = VARIATIONS, value_parser = count(0, 10_000))]
    pub(super) variations: usize,
    /// The most scenarios for each of repair, crash, lost-reply, missed and outside
    #[arg(long, value_name = "N", default_value_t = SCENARIOS, value_parser = count(1, 100_000))]
    pub(super) scenarios: usize,
    /// What may depend on history, such as Job, .status.runs or Secret.data. May be repeated
    #[arg(long, value_name = "KIND.PATH")]
    pub(super) ignore: Vec<Ignore>,
    /// Exit with 1 on a warning too, and where something could not be checked
    #[arg(long)]
    pub(super) strict: bool,
    /// Check this component, and build nothing
    #[arg(long, value_name = "FILE.wasm")]
    pub(super) plugin: Option<PathBuf>,
    /// The plugin's settings [default: settings.yaml in the project, if it is there]
    #[arg(long, value_name = "FILE.yaml")]
    pub(super) settings: Option<PathBuf>,
    /// How many scenarios to play at once
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = count(1, 32))]
    pub(super) jobs: usize,
    /// How long to wait for Kubernetes while nothing changes
    #[arg(long, value_name = "TIME", default_value = "2m", value_parser = duration::parse)]
    pub(super) timeout: Duration,
    #[command(flatten)]
    pub(super) output: Output,
    #[command(flatten)]
    pub(super) compilation: Compilation,
}

fn count(least: u64, most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least..=most)
}

impl Args {
    pub(super) fn wants(&self, check: Check) -> bool {
        (self.check.is_empty() || self.check.contains(&check)) && !self.skip.contains(&check)
    }

    pub(super) fn wanted(&self) -> Vec<Check> {
        Check::ALL.into_iter().filter(|check| self.wants(*check)).collect()
    }

    /// The project's server may have to install something first.
    pub(super) fn server_timeout(&self) -> Duration {
        self.timeout * 5
    }

    pub(super) fn examples(&self) -> PathBuf {
        self.dir.join(EXAMPLES)
    }

    /// The command that plays the same scenarios of these checks again.
    pub(super) fn repeat(&self, checks: &[Check]) -> String {
        let path = |path: &PathBuf| path.to_string_lossy().into_owned();
        let checks: Vec<String> = checks.iter().map(Check::to_string).collect();
        let flags = [
            ("check", Some(checks.join(","))),
            ("seed", Some(self.seed.to_string())),
            ("variations", (self.variations != VARIATIONS).then(|| self.variations.to_string())),
            ("scenarios", (self.scenarios != SCENARIOS).then(|| self.scenarios.to_string())),
            ("plugin", self.plugin.as_ref().map(path)),
            ("settings", self.settings.as_ref().map(path)),
        ];
        let ignored = self.ignore.iter().map(|ignore| ("ignore", Some(ignore.to_string())));
        let flags = flags
            .into_iter()
            .chain(ignored)
            .filter_map(|(flag, value)| Some(format!(" --{flag} {}", quote(&value?))));
        format!("homeostat verify {}{}", quote(&path(&self.dir)), flags.collect::<String>())
    }

    /// Each check draws from a stream of its own, so that it plays the same when it is run alone.
    pub(super) fn rng(&self, check: Check) -> StdRng {
        StdRng::seed_from_u64(self.seed ^ ((check as u64) << 56))
    }
}
