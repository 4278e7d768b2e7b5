//! The one place that decides whether a write for a plugin may start: only while its lease is certainly ours.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use homeostat_core::model::contract::{HostError, reason};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::Instant;
use tokio_util::task::TaskTracker;
use tokio_util::task::task_tracker::TaskTrackerToken;

/// On two clocks, since the monotonic one stands still while the machine is suspended.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Deadline(Instant, SystemTime);

impl Deadline {
    pub fn after(time: Duration) -> Self {
        Self(Instant::now() + time, SystemTime::now() + time)
    }

    fn is_ahead(&self) -> bool {
        Instant::now() < self.0 && SystemTime::now() < self.1
    }
}

/// Holds writes back once its deadline has passed, until a renewal extends it. Once shut, it never opens again.
#[derive(Clone)]
pub struct Fence {
    /// None once it is shut.
    deadline: Arc<watch::Sender<Option<Deadline>>>,
    writes: TaskTracker,
    /// The steps that have begun, and whose results are not stored yet.
    results: TaskTracker,
    unsure_at: Arc<Mutex<Option<std::time::Instant>>>,
}

fn not_sent() -> HostError {
    HostError::new(reason::TIMEOUT, "it was not sent, as this replica is not sure that it holds the lease")
}

impl Fence {
    pub(crate) fn until(deadline: Deadline) -> Self {
        Self {
            deadline: Arc::new(watch::Sender::new(Some(deadline))),
            writes: TaskTracker::new(),
            results: TaskTracker::new(),
            unsure_at: Arc::default(),
        }
    }

    pub(crate) fn extend(&self, deadline: Deadline) {
        self.deadline.send_modify(|old| *old = old.and(Some(deadline)));
    }

    pub(crate) fn shut(&self) {
        self.deadline.send_replace(None);
        self.writes.close();
    }

    pub fn is_open(&self) -> bool {
        self.deadline.borrow().is_some_and(|deadline| deadline.is_ahead())
    }

    pub(crate) fn is_shut(&self) -> bool {
        self.deadline.borrow().is_none()
    }

    /// It is shut, and every write that it let through has ended.
    pub(crate) fn is_drained(&self) -> bool {
        self.is_shut() && self.writes.is_empty()
    }

    pub(crate) async fn drained(&self) {
        self.writes.wait().await;
    }

    pub async fn until_shut(&self) {
        let _ = self.deadline.subscribe().wait_for(Option::is_none).await;
    }

    /// A handover waits until this is dropped.
    pub(crate) fn expect_result(&self) -> Result<TaskTrackerToken, HostError> {
        let token = self.results.token();
        let refusal = || HostError::new(reason::SLOWED, "it was left to the lease's next holder");
        if self.results.is_closed() { Err(refusal()) } else { Ok(token) }
    }

    /// From now on no step that has a result starts. The future waits for the storing of those that have.
    pub fn expect_no_more_results(&self) -> impl Future<Output = ()> {
        self.results.close();
        self.results.wait()
    }

    /// A write has ended with no reply that the caches could take, and may have landed.
    pub(crate) fn note_unsure_write(&self) {
        *self.unsure_at.lock() = Some(std::time::Instant::now());
    }

    /// When that last happened.
    pub(crate) fn unsure_at(&self) -> Option<std::time::Instant> {
        *self.unsure_at.lock()
    }

    /// Call this immediately before sending.
    pub(crate) fn check(&self) -> Result<(), HostError> {
        if self.is_open() { Ok(()) } else { Err(not_sent()) }
    }

    /// Waits for a late renewal, so that the delay does not fail a parent's pass.
    pub(crate) async fn wait(&self, timeout: Duration) -> Result<(), HostError> {
        let mut deadline = self.deadline.subscribe();
        let decided = deadline.wait_for(|deadline| deadline.is_none_or(|deadline| deadline.is_ahead()));
        let _ = tokio::time::timeout(timeout, decided).await;
        self.check()
    }

    /// Runs `write` to its end even if the caller is cancelled, so that the lease outlasts it.
    pub(crate) async fn admit<T: Send + 'static>(
        &self,
        timeout: Duration,
        write: impl Future<Output = T> + Send + 'static,
    ) -> Result<T, HostError> {
        self.wait(timeout).await?;
        let fence = self.clone();
        let task = self.writes.spawn(async move {
            fence.check()?;
            Ok(write.await)
        });
        task.await.unwrap_or_else(|_| Err(HostError { maybe_applied: true, ..not_sent() }))
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use tokio::time::sleep;

    use super::*;

    const MINUTE: Duration = Duration::from_secs(60);

    #[tokio::test(start_paused = true)]
    async fn a_write_past_the_deadline_starts_only_if_a_renewal_comes() {
        let fence = Fence::until(Deadline::after(MINUTE));
        assert_eq!(fence.admit(MINUTE, async { 1 }).await, Ok(1));
        sleep(MINUTE).await;
        let refused = fence.admit(MINUTE, async { 2 }).await.unwrap_err();
        assert!(!refused.maybe_applied);

        let renewal = async {
            sleep(MINUTE / 2).await;
            fence.extend(Deadline::after(MINUTE));
            Instant::now()
        };
        let (written, renewed) = tokio::join!(fence.admit(MINUTE, async { Instant::now() }), renewal);
        assert_eq!(written, Ok(renewed));
    }

    #[test]
    fn time_spent_suspended_counts() {
        assert!(!Fence::until(Deadline(Instant::now() + MINUTE, SystemTime::now() - MINUTE)).is_open());
    }

    #[tokio::test(start_paused = true)]
    async fn a_shut_fence_stays_shut_and_waits_for_a_write_whose_caller_has_left() {
        let (fence, start) = (Fence::until(Deadline::after(MINUTE)), Instant::now());
        assert!(fence.admit(MINUTE, sleep(MINUTE / 2)).now_or_never().is_none());
        sleep(MINUTE / 4).await;
        fence.shut();
        fence.extend(Deadline::after(MINUTE));
        assert!(fence.admit(MINUTE, async {}).await.is_err() && !fence.is_drained());
        fence.drained().await;
        assert_eq!((start.elapsed(), fence.is_drained()), (MINUTE / 2, true));
    }
}
