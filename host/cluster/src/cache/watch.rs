//! Keeps one cache in step with the server: find the kind, list it, then watch it for as long as possible.

use std::sync::Arc;
use std::time::Duration;

use homeostat_core::budget::{Kept, MemoryBudget};
use homeostat_core::model::contract::{HostError, reason};
use homeostat_core::model::kind::{Kind, Resource};
use homeostat_core::model::object::Object;
use http::StatusCode;
use http_body_util::BodyExt;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::cache::contents::Contents;
use crate::cache::store::Store;
use crate::client::api::Api;
use crate::client::response;
use crate::client::response::EXPIRED;
use crate::client::transport::AttemptError;

const MAX_BACKOFF: Duration = Duration::from_secs(5);
/// How long after its agreed end a silent watch is considered dead.
const GRACE: Duration = Duration::from_secs(5);
/// The smallest `Retry-After`. The server sends it for a new CRD while its own cache fills, which takes far less
/// than a second, so it is ignored in favour of the watcher's own backoff.
const SHORTEST_RETRY_AFTER: Duration = Duration::from_secs(1);
/// The kind has no `watch` verb, as in some aggregated APIs.
const UNWATCHABLE: &str = "Unwatchable";
/// The cache has outgrown the host's memory.
const TOO_LARGE: &str = "TooLarge";
/// How many times `watch_timeout` passes before such a cache is listed again.
const TOO_LARGE_PAUSE: u32 = 5;
/// Memory is counted in steps, so that few events touch the budget.
const MEMORY_STEP: usize = 4 << 10;
const OVERDRAWN_POLL: Duration = Duration::from_millis(100);

enum State {
    Listing,
    Watching {
        resource: Resource,
        from: String,
    },
    /// Wait, and list again.
    Polling,
}

pub struct Watcher {
    pub api: Api,
    pub store: Arc<Store>,
    /// The longest that one request for a watch lasts.
    pub watch_timeout: Duration,
    pub budget: MemoryBudget,
    pub memory: Mutex<Kept>,
    /// The host cannot do without it, so its memory is counted and never refused.
    pub is_hosts_own: bool,
}

impl Watcher {
    pub async fn run(self) {
        let (mut state, mut failures) = (State::Listing, 0);
        loop {
            let (was_watching, mut opened) = (matches!(state, State::Watching { .. }), None);
            let result = self.step(&mut state, &mut opened).await;
            if let Err(error) = &result {
                self.report(error, failures);
                if error.is(TOO_LARGE) {
                    self.empty();
                    sleep(self.watch_timeout * TOO_LARGE_PAUSE).await;
                }
            }
            let has_lasted = opened.is_some_and(|at: Instant| at.elapsed() >= Duration::from_secs(1));
            if has_lasted || matches!(state, State::Polling) {
                failures = 0;
            } else if result.is_err() || (was_watching && matches!(state, State::Watching { .. })) {
                // A watch that ends at once, even cleanly, must not be opened again in a tight loop.
                let pause = Duration::from_millis(50 << failures.min(10)).min(MAX_BACKOFF);
                sleep(pause.mul_f64(rand::random_range(0.5..1.0))).await;
                failures += 1;
            }
        }
    }

    /// `opened` becomes the time at which the server accepted a watch.
    async fn step(&self, state: &mut State, opened: &mut Option<Instant>) -> Result<(), HostError> {
        match state {
            State::Polling => {
                let _ = timeout(self.watch_timeout / 2, self.store.outdated()).await;
                *state = State::Listing;
            }
            State::Listing => *state = self.list().await?,
            State::Watching { resource, from } => {
                let watched = tokio::select! {
                    biased;
                    () = self.store.outdated() => None,
                    watched = self.watch(resource, from, opened) => Some(watched),
                };
                let Some(watched) = watched else {
                    *state = State::Listing;
                    return Ok(());
                };
                match &watched {
                    // A server that has been away may come back with a restored etcd. It then accepts a watch from a
                    // version that it has not reached, or has reached by other writes, and says nothing.
                    Err(error) if error.is(reason::UNAVAILABLE) && opened.is_none() => {
                        *state = State::Listing
                    }
                    // A list may be allowed where a watch is not, so only a watch can show that the error has ended.
                    Err(error) if error.is_transient() || error.is(reason::FORBIDDEN) => {}
                    Err(error) if error.is(UNWATCHABLE) => *state = State::Polling,
                    Err(_) => *state = State::Listing,
                    Ok(()) => {}
                }
                watched?;
            }
        }
        Ok(())
    }

    /// Counts what the cache holds, and waits while instances have yet to make way for that.
    async fn count_memory(&self) -> Result<(), HostError> {
        let bytes = self.store.held_bytes().next_multiple_of(MEMORY_STEP);
        let has_grown = bytes > self.memory.lock().bytes();
        if self.is_hosts_own {
            self.memory.lock().resize(bytes);
            return Ok(());
        }
        self.memory.lock().try_resize(bytes).map_err(|why| HostError::new(TOO_LARGE, why.to_string()))?;
        while has_grown && self.budget.is_overdrawn() {
            sleep(OVERDRAWN_POLL).await;
        }
        Ok(())
    }

    fn empty(&self) {
        self.store.update(|contents| {
            *contents = Contents::default();
            None
        });
        self.memory.lock().resize(0);
    }

    /// While the server is only unreachable, the cache stays readable.
    fn report(&self, error: &HostError, failures: u32) {
        let kind = &self.store.kind;
        let problem = match &*error.reason {
            EXPIRED | reason::NOT_FOUND if failures < 3 => {
                return tracing::debug!("the watch of {kind} starts anew: {error}");
            }
            UNWATCHABLE => return tracing::debug!("{kind} cannot be watched, and will be listed again"),
            reason::NOT_SERVED => error.clone(),
            TOO_LARGE => {
                HostError::new(reason::UNAVAILABLE, format!("the cache of {kind} {}", error.message))
            }
            reason::FORBIDDEN => HostError::new(
                reason::FORBIDDEN,
                format!("the host needs permission to list and watch {kind}: {error}"),
            ),
            _ if self.store.is_readable() && failures == 3 => {
                return tracing::warn!("cannot watch {kind}, and will keep trying: {error}");
            }
            _ if self.store.is_readable() => return tracing::debug!("the watch of {kind} broke: {error}"),
            _ => HostError::new(reason::NOT_SYNCED, format!("{kind} cannot be listed: {error}")),
        };
        if self.store.set_health(Err(problem.clone())) {
            tracing::warn!("{problem}");
        }
    }

    async fn list(&self) -> Result<State, HostError> {
        let (store, began) = (&self.store, std::time::Instant::now());
        let resource = self.api.discover(&store.kind).await?;
        if !store.is_settled() {
            // The same resource version may now stand for other content.
            self.empty();
        }
        store.update(|contents| {
            contents.begin_list();
            None
        });
        let take = |object| store.update(|contents| contents.listed(Arc::new(object)));
        let from = self.api.list_pages(&resource, &store.filter, take, || self.count_memory()).await?;
        store.update(|contents| contents.end_list(from.parse().unwrap_or(0)));
        store.set_listed(began, resource.clone());
        Ok(State::Watching { resource, from })
    }

    /// Reads one watch request to its end, and advances `from`.
    async fn watch(
        &self,
        resource: &Resource,
        from: &mut String,
        opened: &mut Option<Instant>,
    ) -> Result<(), HostError> {
        let duration = self.watch_timeout.mul_f64(rand::random_range(0.75..1.0));
        let mut body = match self.api.watch(resource, &self.store.filter, from, duration).await {
            Ok(body) => body,
            Err(AttemptError { error, code: Some(StatusCode::METHOD_NOT_ALLOWED), .. }) => {
                return Err(HostError::new(UNWATCHABLE, error.message));
            }
            Err(AttemptError { error, retry_after, .. }) => {
                if let Some(pause) = retry_after.filter(|pause| *pause > SHORTEST_RETRY_AFTER) {
                    sleep(pause.min(self.watch_timeout)).await;
                }
                return Err(error);
            }
        };
        *opened = Some(Instant::now());
        if !self.store.is_readable() {
            return Err(HostError::new(EXPIRED, "watching is allowed again, but changes were missed"));
        }
        let deadline = Instant::now() + duration + GRACE.min(self.api.transport.timeout);
        let silent = |_| HostError::new(reason::TIMEOUT, "the connection went silent");
        let mut line = Vec::new();
        while let Some(frame) = timeout_at(deadline, body.frame()).await.map_err(silent)? {
            let Ok(data) = frame.map_err(|error| response::unreachable(&error))?.into_data() else {
                continue;
            };
            let mut start = 0;
            for end in memchr::memchr_iter(b'\n', &data) {
                line.extend_from_slice(&data[std::mem::replace(&mut start, end + 1)..end]);
                *from = self.apply(&std::mem::take(&mut line))?;
            }
            line.extend_from_slice(&data[start..]);
            self.count_memory().await?;
        }
        Ok(())
    }

    /// Applies one event, and returns its resource version.
    fn apply(&self, line: &[u8]) -> Result<String, HostError> {
        // Reading on from the same place would meet the same event again.
        let (r#type, object) =
            event(line, &self.store.kind).map_err(|error| HostError::new(EXPIRED, error.message))?;
        let object = Arc::new(object);
        match r#type {
            "ADDED" | "MODIFIED" => self.store.update(|contents| contents.watched(object.clone())),
            "DELETED" => self.store.update(|contents| contents.watched_delete(&object)),
            _ => self.store.update(|contents| {
                contents.bookmark = object.version();
                None
            }),
        }
        Ok(object.resource_version().into())
    }
}

/// An event's type and its object, or the error that it reports.
fn event<'a>(line: &'a [u8], kind: &Kind) -> Result<(&'a str, Object), HostError> {
    #[derive(Deserialize)]
    struct Event<'a> {
        r#type: &'a str,
        #[serde(borrow)]
        object: &'a RawValue,
    }
    if let Some((r#type, object)) = split_event(line).filter(|(r#type, _)| *r#type != "ERROR")
        && let Ok(object) = response::object(object, kind)
    {
        return Ok((r#type, object));
    }
    match response::decode::<Event>(line)? {
        Event { r#type: "ERROR", object } => Err(response::from_status(0, object.get().as_bytes())),
        Event { r#type, object } => Ok((r#type, response::object(object.get(), kind)?)),
    }
}

/// A fast path for an event in kube-apiserver's own layout, which saves a scan of the whole object.
fn split_event(line: &[u8]) -> Option<(&str, &str)> {
    let (r#type, rest) = str::from_utf8(line).ok()?.strip_prefix(r#"{"type":""#)?.split_once('"')?;
    Some((r#type, rest.strip_prefix(r#","object":"#)?.strip_suffix('}')?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_reads_the_same_however_it_is_spelt() {
        let (kind, pod) = (Kind::new("v1", "Pod"), r#"{"kind":"Pod","metadata":{"name":"a"}}"#);
        for line in [
            format!(r#"{{"type":"ADDED","object":{pod}}}"#),
            format!(r#"{{"type":"ADDED","object":{pod},"later":{{}}}}"#),
            format!(r#"{{"object": {pod}, "type": "ADDED"}}"#),
        ] {
            let (r#type, object) = event(line.as_bytes(), &kind).unwrap();
            assert_eq!((r#type, &*object.json()), ("ADDED", pod), "{line}");
        }
        let error = br#"{"type":"ERROR","object":{"kind":"Status","metadata":{},"code":410}}"#;
        assert!(event(error, &kind).unwrap_err().is(EXPIRED));
    }
}
