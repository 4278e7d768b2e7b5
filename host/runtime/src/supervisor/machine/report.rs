//! Sums a plugin's status up as a state and a few sentences.

use homeostat_core::model::contract::HostError;
use homeostat_core::model::text;
use homeostat_core::plugin::grant::Grant;
use homeostat_core::rollout::{VersionState, narrowed_keys};

use super::protocol::{Observation, Summary};
use crate::delivery::RevisionError;
use crate::plugin_object::{Condition, State, Status};
use crate::sources::{DIRECTORY, config_maps};

const MAX_SENTENCE: usize = 4000;

/// How messages name the plugin and its source.
pub struct Subject {
    pub name: String,
    pub namespace: String,
    pub omits_directory: bool,
    /// Those that the host is confined to.
    pub only_namespaces: Option<Vec<String>>,
}

/// What the report needs beside the status itself.
pub struct Facts<'a> {
    pub subject: &'a Subject,
    pub error: Option<&'a RevisionError>,
    /// Why the live version does not run.
    pub untrusted: Option<&'a str>,
    pub is_busy: bool,
    /// Parents that the finalizers of retired controllers hold, once they are counted.
    pub bound: Option<&'a Result<usize, HostError>>,
    pub remarks: Vec<String>,
}

impl Facts<'_> {
    fn command(&self, verb: &str, argument: &str) -> String {
        format!("`homeostat {verb} {}{argument} --namespace {}`", self.subject.name, self.subject.namespace)
    }

    fn headline(&self, status: &Status) -> (State, String) {
        let version = match status.source.as_deref().unwrap_or_default() {
            DIRECTORY if self.subject.omits_directory => "The version".into(),
            DIRECTORY => "The version in the plugin directory".into(),
            config_map => format!("The version in {config_map}"),
        };
        let state = status.offered.map_or(VersionState::Unknown, |digest| status.rollout.state_of(digest));
        let digest = status.offered.map(|digest| format!(" {digest}")).unwrap_or_default();
        let approve = self.command("approve", &digest);
        match (self.error, state) {
            _ if status.source.is_none() => {
                (State::Removed, "No source offers it, so it has stopped. That deletes nothing".into())
            }
            (
                Some(
                    RevisionError::Invalid(why)
                    | RevisionError::Conflict(why)
                    | RevisionError::UntrustedCopy { why, .. },
                ),
                _,
            ) => (State::Refused, format!("{version} is refused: {why}")),
            (
                Some(
                    RevisionError::Incomplete(why)
                    | RevisionError::Waiting(why)
                    | RevisionError::Undecided(why),
                ),
                _,
            ) => (State::Waiting, format!("{version} has to wait: {why}")),
            (Some(RevisionError::TimedOut(why)), _) => (
                State::Waiting,
                format!("{version} is tried again later, in case the machine was busy: {why}"),
            ),
            (None, state) => match state {
                VersionState::Live if status.paused => (State::Paused, String::new()),
                VersionState::Live => (State::Live, String::new()),
                VersionState::Canary if self.untrusted.is_some() => (
                    State::Refused,
                    format!(
                        "{version} is a canary, which cannot serve alone. To give it all parents, run {approve}"
                    ),
                ),
                VersionState::Canary => {
                    (State::Canary, format!("To give the canary all parents now, run {approve}"))
                }
                VersionState::Held(held) if !self.is_busy => {
                    let (label, reason) = (&held.label, ended(&held.reason));
                    (
                        State::Held,
                        format!(
                            "Version {label} is held, as {reason}If that is meant, run {approve}. If not, deliver another version"
                        ),
                    )
                }
                VersionState::RolledBack(out) if !self.is_busy => {
                    let (label, reason) = (&out.label, ended(&out.reason));
                    (
                        State::RolledBack,
                        format!(
                            "Version {label} was rolled back, as {reason}To bring it back, run {approve}"
                        ),
                    )
                }
                _ => (State::Checking, format!("{version} is being checked")),
            },
        }
    }

    fn finalizers(&self, status: &Status) -> Option<String> {
        let release = self.command("release", "");
        match self.bound? {
            Ok(0) if status.state == State::Removed => Some(format!(
                "To forget it, run `kubectl delete plugin {} --namespace {}`",
                self.subject.name, self.subject.namespace
            )),
            Ok(0) => None,
            Ok(count) => Some(format!(
                "Parents that carry the finalizer of a controller that has gone cannot be deleted ({count} now). \
                 Bring the controller back, or run {release}"
            )),
            Err(error) => {
                Some(format!("Parents may still carry its finalizer, which {release} takes off: {error}"))
            }
        }
    }

    /// Sets the state, the message, the condition and the version that serves.
    pub fn describe(&self, status: &mut Status, now: jiff::Timestamp) {
        let (state, headline) = self.headline(status);
        let live = status.rollout.live.as_ref().filter(|_| state != State::Removed).map(|live| &live.label);
        let stopped =
            live.zip(self.untrusted).map(|(live, why)| format!("Version {live} does not run, as {why}"));
        let live = live.filter(|_| stopped.is_none());
        status.state = state;
        status.version = live.map(|live| live.version.clone());
        status.digest = live.map(|live| live.digest);
        status.short_digest = live.map(|live| live.digest.short());

        let serves = live.map(|live| match (&status.rollout.canary, status.paused) {
            (_, true) => format!("Version {live} is paused by its settings"),
            (Some(canary), _) => format!("Version {live} serves, with {} as a canary", canary.label),
            (None, _) => format!("Version {live} serves"),
        });
        let is_config_map = status.source.as_deref().is_some_and(config_maps::is_source);
        let (older, others): (Vec<&str>, Vec<&str>) = (status.ignored_sources.iter().map(String::as_str))
            .partition(|other| is_config_map && config_maps::is_source(other));
        let older = (!older.is_empty())
            .then(|| format!("Older ConfigMaps offer it too, and can be deleted: {}", older.join(", ")));
        let ignored = others.into_iter().map(|other| {
            format!(
                "{other} offers this plugin too, and is ignored while the source that was there first does"
            )
        });
        let sentences = [Some(headline), serves.or(stopped), self.finalizers(status)].into_iter().flatten();
        let sentences = sentences
            .chain(ignored)
            .chain(older)
            .chain(self.remarks.iter().cloned())
            .filter(|it| !it.is_empty());
        status.message =
            sentences.take(20).map(|sentence| finish(&sentence)).collect::<String>().trim_end().into();

        let ready = if state.is_accepted() { "True" } else { "False" };
        let unchanged = status.conditions.iter().find(|old| old.r#type == "Ready" && old.status == ready);
        let since = unchanged.map(|old| old.last_transition_time.clone());
        let last_transition_time = since.unwrap_or_else(|| format!("{now:.0}"));
        status.conditions = vec![Condition {
            r#type: "Ready".into(),
            status: ready.into(),
            reason: state,
            last_transition_time,
        }];
    }
}

/// Whoever narrows a grant must learn that the serving `version` still has the old one.
pub fn wider_grant(version: &Summary, offered: &Grant, is_paused: bool) -> Option<String> {
    let Summary { label, grant, has_webhooks, .. } = version;
    let keys = narrowed_keys(grant, offered).join(", ");
    if keys.is_empty() || (is_paused && !*has_webhooks) {
        return None;
    }
    Some(format!(
        "Version {label} keeps its own grant, which allows more than the offered one (in {keys}). To stop \
         its passes, set `paused: true`; to stop its webhooks too, remove the plugin"
    ))
}

/// A sentence for each cache that cannot be filled.
pub fn cache_problems(seen: &Observation) -> impl Iterator<Item = String> {
    seen.cache_problems.iter().map(|problem| format!("Some passes wait: {problem}"))
}

pub fn retained_children(seen: &Observation) -> Option<String> {
    seen.retained.as_ref().map(|(parents, first)| match parents {
        1 => first.clone(),
        _ => format!(
            "{parents} parents retain children, and each one's HoldsData condition names its own. {first}"
        ),
    })
}

/// What follows a backtrace starts a line of its own.
fn ended(reason: &str) -> String {
    format!("{reason}{}", if reason.contains('\n') { "\n" } else { ". " })
}

/// Lines stay, since a refusal may hold YAML to paste. Nothing else in a plugin's text can steer a terminal.
fn finish(sentence: &str) -> String {
    let lines: Vec<String> = text::cut(sentence, MAX_SENTENCE).lines().map(text::printable).collect();
    match lines.as_slice() {
        [line] if line.ends_with(['.', '?']) => format!("{line} "),
        [line] => format!("{line}. "),
        _ => lines.join("\n") + "\n",
    }
}
