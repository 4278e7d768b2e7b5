//! What a plugin's operator remembers of its passes: a few lines on the last ones, and the failed ones whole.

mod bounded_log;

use std::collections::HashMap;
use std::sync::Arc;

use homeostat_core::model::contract::ObjectRef;
use homeostat_core::recording::{Capture, CaptureError};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

use crate::controller::version::ParentId;
use bounded_log::BoundedLog;

const SUMMARY_BYTES: usize = 4 << 20;
const SUMMARIES_EACH: usize = 32;
const FAILURE_BYTES: usize = 8 << 20;
/// A kept pass keeps its version's code in memory.
const FAILED_VERSIONS: usize = 2;

/// One pass in a few lines, with no Secret's value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PassRecord {
    pub at_ms: u64,
    pub took_us: u64,
    /// How many passes in a row went just like this. The times and the log are those of the last.
    pub times: u32,
    /// The plugin's last lines, each after its level.
    pub log: Vec<String>,
    #[serde(flatten)]
    pub summary: PassSummary,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PassSummary {
    /// Of the plugin.
    pub version: String,
    pub woke: Vec<String>,
    pub read: Vec<String>,
    /// The children that were not in sync. None where the pass made no diff.
    pub unsettled: Option<Vec<Unsettled>>,
    /// How many more of those there were.
    pub more_unsettled: usize,
    pub did: Vec<String>,
    /// Its steps left every child in sync.
    pub is_at_rest: bool,
    pub problem: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unsettled {
    pub target: ObjectRef,
    /// `missing`, `drifted`, `outdated`, `surplus`, `terminating`, `foreign` or `blocked`.
    pub state: String,
    pub why: Option<String>,
    pub drift: Vec<Field>,
}

/// The values are JSON text, which may be cut short.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub path: String,
    pub desired: Option<String>,
    pub actual: Option<String>,
    pub manager: Option<String>,
}

/// All that the operator can say about one parent.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ParentHistory {
    /// The last leader left it at rest, and it has needed no pass since.
    pub is_inherited: bool,
    /// The newest first.
    pub passes: Vec<PassRecord>,
    /// 0 where a pass is due or running. None where only a change will start one.
    pub next_in_ms: Option<u64>,
    /// When the failed pass ran that can be had as a recording.
    pub failure_at_ms: Option<u64>,
}

impl PassSummary {
    fn bytes(&self) -> usize {
        let text = |text: &String| size_of::<String>() + text.len();
        let of_field = |it: &Field| {
            size_of::<Field>()
                + it.path.len()
                + [&it.desired, &it.actual, &it.manager].into_iter().flatten().map(text).sum::<usize>()
        };
        let of_child = |it: &Unsettled| {
            let ObjectRef { api_version, kind, namespace, name } = &it.target;
            let texts = [api_version, kind, name, &it.state].into_iter().chain(namespace).chain(&it.why);
            size_of::<Unsettled>() + texts.map(text).chain(it.drift.iter().map(of_field)).sum::<usize>()
        };
        let lines = [&self.woke, &self.read, &self.did].into_iter().flatten();
        let lines = lines.chain(&self.problem).chain([&self.version]).map(text);
        lines.chain(self.unsettled.iter().flatten().map(of_child)).sum()
    }
}

/// A whole pass, or why there is none.
pub type Captured = Result<Arc<Capture>, CaptureError>;
pub(crate) type CaptureRequest = oneshot::Sender<Captured>;

pub(crate) struct Failed {
    /// The hash of the parent's UID, so that a parent which is recreated under the same name starts afresh.
    pub uid: u64,
    pub version: u64,
    pub at_ms: u64,
    pub capture: Captured,
}

pub(crate) struct History {
    /// With the hash of the parent's UID.
    summaries: Mutex<BoundedLog<Arc<ParentId>, (u64, PassRecord)>>,
    failures: Mutex<BoundedLog<Arc<ParentId>, Failed>>,
    /// Those whose failures are kept, the latest last.
    failed_versions: Mutex<Vec<u64>>,
    capture_requests: Mutex<HashMap<Arc<ParentId>, Vec<CaptureRequest>>>,
}

impl Default for History {
    fn default() -> Self {
        Self {
            summaries: BoundedLog::new(SUMMARY_BYTES, SUMMARIES_EACH).into(),
            failures: BoundedLog::new(FAILURE_BYTES, 1).into(),
            failed_versions: Mutex::default(),
            capture_requests: Mutex::default(),
        }
    }
}

impl History {
    pub fn add(&self, id: &Arc<ParentId>, uid: u64, mut record: PassRecord) {
        let log_bytes: usize = record.log.iter().map(|line| size_of::<String>() + line.len()).sum();
        let (bytes, mut summaries) = (record.summary.bytes() + log_bytes, self.summaries.lock());
        let alike = summaries.take_newest_if(id, |(of, last)| *of == uid && last.summary == record.summary);
        record.times = alike.map_or(1, |(_, last)| last.times.saturating_add(1));
        summaries.put(id, (uid, record), bytes);
    }

    pub fn summaries(&self, id: &Arc<ParentId>, uid: u64) -> Vec<PassRecord> {
        self.summaries.lock().of(id).filter(|(of, _)| *of == uid).map(|(_, record)| record.clone()).collect()
    }

    pub fn keep(&self, id: &Arc<ParentId>, failed: Failed) {
        let bytes = failed.capture.as_ref().map_or(0, |capture| capture.bytes());
        let (mut versions, mut failures) = (self.failed_versions.lock(), self.failures.lock());
        if !versions.contains(&failed.version) {
            versions.push(failed.version);
            if versions.len() > FAILED_VERSIONS {
                let oldest = versions.remove(0);
                failures.retain(|failed| failed.version != oldest);
            }
        }
        failures.put(id, failed, bytes);
    }

    /// The parent's last failed pass, and when it ran.
    pub fn failure(&self, id: &Arc<ParentId>, uid: u64) -> Option<(u64, Captured)> {
        self.failures.lock().of(id).find(|it| it.uid == uid).map(|it| (it.at_ms, it.capture.clone()))
    }

    /// Asks for the next pass that begins.
    pub fn request(&self, id: &Arc<ParentId>) -> oneshot::Receiver<Captured> {
        let ((asker, answer), mut capture_requests) = (oneshot::channel(), self.capture_requests.lock());
        capture_requests.retain(|_, waiting| {
            waiting.retain(|asker| !asker.is_closed());
            !waiting.is_empty()
        });
        capture_requests.entry(id.clone()).or_default().push(asker);
        answer
    }

    pub fn is_requested(&self, id: &ParentId) -> bool {
        self.capture_requests.lock().contains_key(id)
    }

    pub fn take_capture_requests(&self, id: &Arc<ParentId>) -> Vec<CaptureRequest> {
        let mut capture_requests = self.capture_requests.lock();
        if capture_requests.is_empty() { Vec::new() } else { capture_requests.remove(id).unwrap_or_default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(name: &str) -> Arc<ParentId> {
        Arc::new(ParentId { controller: "main".into(), namespace: None, name: name.into() })
    }

    #[test]
    fn passes_that_repeat_do_not_push_out_the_one_that_did_something() {
        let (history, id) = (History::default(), id("a"));
        let pass = |did: &str| PassRecord {
            summary: PassSummary { did: vec![did.into()], ..PassSummary::default() },
            ..PassRecord::default()
        };
        history.add(&id, 1, pass("update"));
        (0..100).for_each(|_| history.add(&id, 1, pass("nothing")));
        assert_eq!(history.summaries(&id, 1).iter().map(|it| it.times).collect::<Vec<_>>(), [100, 1]);
        assert_eq!(history.summaries(&id, 2), [], "a parent that was recreated");
    }

    #[test]
    fn a_third_failing_version_frees_the_first() {
        let history = History::default();
        for (version, name) in (1..).zip(["a", "b", "c"]) {
            history
                .keep(&id(name), Failed { uid: 1, version, at_ms: 0, capture: Err(CaptureError::TooLarge) });
        }
        assert_eq!(["a", "b", "c"].map(|name| history.failure(&id(name), 1).is_some()), [false, true, true]);
    }
}
