//! `homeostat record`: fetches one pass from a running host as a file, and the code that ran it.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Error, bail};
use homeostat_cluster::Cluster;
use homeostat_core::model::sha256::Sha256;
use homeostat_core::model::text::printable;
use homeostat_core::recording::{Identity, Recording, ending};
use homeostat_devtools::cli::output::Output;
use homeostat_devtools::files::atomic_file;
use homeostat_runtime::plugin_object::copies::RevisionCopies;
use homeostat_runtime::server::history_protocol::{HistoryQuery, PassChoice};
use serde_json::json;

use crate::flags::timeout::TimeoutFlag;
use crate::installed::history;
use crate::installed::history::parent::Parent;
use crate::installed::history::subject::{Located, Subject};
use crate::replay::files::{code_path, safe_name};
use crate::replay::text::{is_exact, remark};

/// Save one pass of a running host as a file, for `homeostat replay` or a test
///
/// Unless told otherwise it wakes the parent and records that pass, which is a live one and may write.
/// The plugin's code is saved beside the file.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// Fetch the parent's last failed pass, and start none
    #[arg(long)]
    failed: bool,
    /// Wait for the next pass that starts by itself
    #[arg(long, conflicts_with = "failed")]
    next: bool,
    /// Keep the values of Secrets and the random bytes. The host must run with --record-secrets
    #[arg(long)]
    with_secrets: bool,
    /// Where to save it [default: NAME-TIME.json]
    #[arg(long, value_name = "FILE.json")]
    file: Option<PathBuf>,
    #[command(flatten)]
    wait: TimeoutFlag,
    #[command(flatten)]
    output: Output,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Located { cluster, parents, .. } = args.subject.locate().await?;
    let [parent] = parents.as_slice() else {
        let names: Vec<String> =
            parents.iter().map(|it| format!("{}/{}", it.plugin, it.controller)).collect();
        bail!("several controllers have it as their parent; choose with --controller: {}", names.join(", "));
    };
    let pass = match (args.failed, args.next) {
        (true, _) => PassChoice::LastFailed,
        (_, true) => PassChoice::Next,
        _ => PassChoice::Now,
    };
    let fetch = async {
        parent.history.as_ref().map_err(|why| Error::msg(why.to_string()))?;
        let query = HistoryQuery::Recording { pass, secrets: args.with_secrets };
        let text = history::client::ask(&cluster, parent, query, args.wait.timeout).await?;
        let text =
            text.context("the controller does not select it, or its namespace is outside the grant")?;
        let recording = Recording::parse(&String::from_utf8_lossy(&text))?;
        anyhow::Ok((text, recording))
    };
    let (text, recording) = fetch.await.with_context(|| format!("cannot record {}", parent.target))?;
    let file = args
        .file
        .unwrap_or_else(|| format!("{}-{}.json", safe_name(&parent.target.name), recording.now_ms).into());
    atomic_file::write_private(&file, &text)?;
    let code = save_code(&cluster, parent, &recording.plugin, &file).await;

    let (ending, remark) = (ending(&recording.result), remark(&recording));
    if let Err(error) = &code {
        eprintln!(
            "warning: its code was not saved, so `replay` will need --plugin: {}",
            printable(&format!("{error:#}"))
        );
    }
    let code = code.ok().map(|code| code.display().to_string());
    let report = json!({
        "plugin": parent.plugin, "file": file.display().to_string(), "code": code, "ending": ending,
        "exact": is_exact(&recording), "remark": remark,
    });
    let code = code.map(|code| format!(", and its code as {code}")).unwrap_or_default();
    let lines = [
        format!("Saved the pass of {} as {}{code}.", history::format_time(recording.now_ms), file.display()),
        format!("It {}", ending.lines().next().unwrap_or_default()),
    ];
    let secrets = args.with_secrets.then(|| "The file holds the values of Secrets.".to_owned());
    let text: String =
        lines.into_iter().chain(remark).chain(secrets).map(|it| printable(&it) + "\n").collect();
    args.output.report(true, report, &text)
}

async fn save_code(
    cluster: &Cluster,
    parent: &Parent,
    plugin: &Identity,
    file: &Path,
) -> anyhow::Result<PathBuf> {
    let (code, path) =
        plugin.code.zip(code_path(file, plugin)).context("the host does not know its digest")?;
    if std::fs::read(&path).is_ok_and(|there| Sha256::of(&there) == code) {
        return Ok(path);
    }
    let mut kept = RevisionCopies::open(cluster, &parent.plugin).await?;
    for digest in parent.status.rollout.to_keep() {
        if let Some(revision) = kept.read(digest).await.ok().filter(|revision| revision.code == code) {
            return atomic_file::write_private(&path, &revision.component).map(|()| path);
        }
    }
    bail!("the cluster has no copy of version {} any more; its component's digest is {code}", plugin.version)
}
