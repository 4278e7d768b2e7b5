//! Decides which thread runs a guest, so that a heavy plugin does not delay a light one.
//!
//! A guest yields at every tick, so one poll of it is a short slice of work. A light guest is polled in place.
//! A heavy one is polled in the slow lane, and so is a flood of light ones while another plugin has work too.
//!
//! The lane has a low priority only while another plugin has work. Otherwise that would just hand its time to the
//! machine's other programs.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};
use std::time::{Duration, Instant};

use homeostat_core::plugin::code::Usage;
use parking_lot::Mutex;
use rustix::time::{ClockId, clock_gettime};
use tokio::sync::{Notify, Semaphore, oneshot};
use wasmtime::Engine;

use crate::meter::{LimitExceeded, Meter};
use crate::ticker::Ticker;

/// How far a plugin may run ahead of its quota: enough for a light pass over a few thousand parents.
const BURST: Duration = Duration::from_millis(250);

/// For this long after a plugin has run, it is taken to have more to do.
const RECENT: Duration = Duration::from_secs(5);

/// Called with what an instance has used, when it ends.
pub type UsageCallback = Arc<dyn Fn(Usage) + Send + Sync>;

type Job = Box<dyn FnOnce() + Send>;

/// Its threads end when it is dropped.
pub struct Scheduler {
    ticker: Ticker,
    /// The slow lane for a plugin that is alone. A thread cannot raise its priority again, so these are separate ones.
    normal_priority: mpsc::Sender<Job>,
    low_priority: mpsc::Sender<Job>,
    /// Threads of each priority, and slices of one plugin at once: a core is left for everything else.
    threads: usize,
    recent: Mutex<RecentUsers>,
}

impl Scheduler {
    pub fn start() -> io::Result<Self> {
        let threads = std::thread::available_parallelism().map_or(1, |cores| (cores.get() - 1).max(1));
        Ok(Self {
            ticker: Ticker::start()?,
            normal_priority: start_threads(threads, || ())?,
            low_priority: start_threads(threads, lower_priority)?,
            threads,
            recent: Mutex::default(),
        })
    }

    fn slow_lane(&self, is_alone: bool) -> &mpsc::Sender<Job> {
        if is_alone { &self.normal_priority } else { &self.low_priority }
    }
}

fn start_threads(count: usize, set_up: fn()) -> io::Result<mpsc::Sender<Job>> {
    let (sender, jobs) = mpsc::channel::<Job>();
    let jobs = Arc::new(Mutex::new(jobs));
    for _ in 0..count {
        let jobs = jobs.clone();
        std::thread::Builder::new().name("slow-lane".into()).spawn(move || {
            set_up();
            for job in std::iter::from_fn(|| jobs.lock().recv().ok()) {
                // A panic drops the job's channel, which tells the caller.
                _ = catch_unwind(AssertUnwindSafe(job));
            }
        })?;
    }
    Ok(sender)
}

/// Only on Linux does a thread have a niceness of its own. Elsewhere the lane still keeps a core free.
fn lower_priority() {
    #[cfg(target_os = "linux")]
    if let Err(error) = rustix::process::nice(10) {
        tracing::warn!("heavy plugins will run at the same priority as light ones: {error}");
    }
}

/// One plugin's handle on the scheduler.
pub struct SchedulerHandle {
    scheduler: Arc<Scheduler>,
    /// A plugin queues at most one slice per thread, so plugins take turns however many passes each has.
    permits: Semaphore,
    /// Whether its latest instance was heavy. If so the next starts in the slow lane.
    heavy: AtomicBool,
    quota: Mutex<CpuQuota>,
    on_usage: Option<UsageCallback>,
}

impl SchedulerHandle {
    pub fn new(scheduler: Arc<Scheduler>, on_usage: Option<UsageCallback>) -> Self {
        let quota = Mutex::new(CpuQuota::new(scheduler.threads, Instant::now()));
        Self {
            permits: Semaphore::new(scheduler.threads),
            heavy: AtomicBool::new(false),
            quota,
            on_usage,
            scheduler,
        }
    }

    pub async fn run<T: Send + 'static>(
        &self,
        engine: &Engine,
        meter: &Arc<Meter>,
        call: impl Future<Output = wasmtime::Result<T>> + Send + 'static,
    ) -> wasmtime::Result<T> {
        let wakeup = Arc::new(Wakeup::default());
        let mut running = Running {
            call: Box::pin(call),
            waker: wakeup.clone().into(),
            scheduler: self.scheduler.clone(),
            engine: engine.clone(),
            meter: meter.clone(),
        };
        loop {
            let permit = self.permits.acquire().await?;
            if meter.is_heavy() {
                self.heavy.store(true, Ordering::Relaxed);
            }
            let polled;
            let now = Instant::now();
            let is_alone = self.is_alone(now);
            if self.heavy.load(Ordering::Relaxed) || (self.quota.lock().is_spent(now) && !is_alone) {
                (running, polled) =
                    run_on(self.scheduler.slow_lane(is_alone), move || running.slice()).await?;
            } else {
                let before = meter.usage().time;
                (running, polled) = running.slice();
                self.quota.lock().charge(meter.usage().time - before);
            }
            drop(permit);
            match polled {
                Poll::Ready(ended) => return ended,
                Poll::Pending if meter.has_overslept() => return Err(LimitExceeded::Time.into()),
                Poll::Pending => wakeup.0.notified().await,
            }
        }
    }

    fn is_alone(&self, now: Instant) -> bool {
        self.scheduler.recent.lock().is_alone(std::ptr::from_ref(self).addr(), now)
    }

    /// Giving back a heavy instance's memory takes milliseconds, so that happens in the slow lane too.
    pub fn retire(&self, meter: &Meter, instance: Option<impl Send + 'static>) {
        self.on_usage.iter().for_each(|report| report(meter.usage()));
        let heavy = meter.is_heavy();
        self.heavy.store(heavy, Ordering::Relaxed);
        if heavy && instance.is_some() {
            _ = self
                .scheduler
                .slow_lane(self.is_alone(Instant::now()))
                .send(Box::new(move || drop(instance)));
        }
    }
}

async fn run_on<T: Send + 'static>(
    threads: &mpsc::Sender<Job>,
    work: impl FnOnce() -> T + Send + 'static,
) -> wasmtime::Result<T> {
    let (runtime, (answer, answered)) = (tokio::runtime::Handle::current(), oneshot::channel());
    let span = tracing::Span::current();
    _ = threads.send(Box::new(move || {
        // The timers and connections that the guest's reads make belong to the caller's runtime.
        let _entered = (runtime.enter(), span.enter());
        _ = answer.send(work());
    }));
    answered.await.map_err(|_| wasmtime::format_err!("the host failed while it ran the plugin"))
}

/// The last two handles that ran a guest, the latest first, and when each did.
#[derive(Default)]
struct RecentUsers([Option<(usize, Instant)>; 2]);

impl RecentUsers {
    /// Notes that this one runs now.
    fn is_alone(&mut self, user: usize, now: Instant) -> bool {
        let other = self.0.into_iter().flatten().find(|(earlier, _)| *earlier != user);
        self.0 = [Some((user, now)), other];
        other.is_none_or(|(_, at)| now.saturating_duration_since(at) > RECENT)
    }
}

/// The processor time that one plugin may use at normal priority: a quarter of each of its threads.
struct CpuQuota {
    threads: u32,
    /// Drains as time passes.
    used: Duration,
    drained_at: Instant,
}

impl CpuQuota {
    fn new(threads: usize, now: Instant) -> Self {
        Self { threads: threads as u32, used: Duration::ZERO, drained_at: now }
    }

    /// What it has used while it was alone is soon forgotten.
    fn charge(&mut self, time: Duration) {
        self.used = (self.used + time).min(BURST * 2);
    }

    fn is_spent(&mut self, now: Instant) -> bool {
        self.used = self.used.saturating_sub((now - self.drained_at) * self.threads / 4);
        self.drained_at = now;
        self.used > BURST
    }
}

struct Running<T> {
    call: Pin<Box<dyn Future<Output = T> + Send>>,
    waker: Waker,
    scheduler: Arc<Scheduler>,
    engine: Engine,
    meter: Arc<Meter>,
}

impl<T> Running<T> {
    /// The guest is charged processor time, so a busy or throttled machine does not make it fail.
    fn slice(mut self) -> (Self, Poll<T>) {
        let (ticking, began) = (self.scheduler.ticker.tick_for(&self.engine), thread_time());
        let polled = self.call.as_mut().poll(&mut Context::from_waker(&self.waker));
        self.meter.add_running(thread_time().saturating_sub(began));
        drop(ticking);
        (self, polled)
    }
}

fn thread_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

/// Keeps a wake that comes while the guest is still away in the slow lane.
#[derive(Default)]
struct Wakeup(Notify);

impl Wake for Wakeup {
    fn wake(self: Arc<Self>) {
        self.0.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::meter::LIGHT_TIME;

    #[test]
    fn a_plugin_that_never_rests_gets_its_burst_and_then_a_quarter_of_the_time_however_long_it_was_idle() {
        let (start, slice) = (Instant::now(), Duration::from_millis(1));
        let mut quota = CpuQuota::new(1, start);
        let mut slices_in_place = |from: u32, to: u32| {
            let mut runs = |ms: &u32| {
                let is_spent = quota.is_spent(start + Duration::from_secs(3600) + slice * *ms);
                quota.charge(if is_spent { Duration::ZERO } else { slice });
                !is_spent
            };
            (from..to).filter(&mut runs).count()
        };
        assert_eq!(slices_in_place(0, 300), 300);
        assert!(slices_in_place(300, 1000) < 250);
        assert_eq!(slices_in_place(1000, 2000), 250);
    }

    #[test]
    fn a_plugin_is_alone_until_another_runs_and_again_once_that_has_rested() {
        let (start, mut recent) = (Instant::now(), RecentUsers::default());
        let runs = [(1, 0), (1, 1), (2, 2), (1, 3), (1, 7), (1, 8), (2, 8)];
        let alone = runs.map(|(user, second)| recent.is_alone(user, start + Duration::from_secs(second)));
        assert_eq!(alone, [true, true, false, false, false, true, false]);
    }

    #[tokio::test]
    async fn a_guest_moves_to_the_slow_lane_when_it_turns_heavy_and_its_plugin_returns_after_a_light_one() {
        let (scheduler, engine) = (
            SchedulerHandle::new(Arc::new(Scheduler::start().unwrap()), None),
            crate::engine::optimizing().unwrap(),
        );
        let is_slow = || std::thread::current().name() == Some("slow-lane");
        let mut seen = Vec::new();
        for turns_heavy in [false, true, false, false] {
            let meter = Arc::new(Meter::new(&Default::default()));
            let own_meter = meter.clone();
            let guest = async move {
                let at_first = is_slow();
                own_meter.add_running(LIGHT_TIME * 2 * turns_heavy.into());
                tokio::task::yield_now().await;
                Ok([at_first, is_slow()])
            };
            seen.push(scheduler.run(&engine, &meter, guest).await.unwrap());
            scheduler.retire(&meter, None::<()>);
        }
        assert_eq!(seen, [[false, false], [false, true], [true, true], [false, false]]);
    }

    #[cfg(target_os = "linux")]
    #[tokio::test]
    async fn a_heavy_plugin_has_a_low_priority_only_while_another_has_work() {
        let (scheduler, engine) =
            (Arc::new(Scheduler::start().unwrap()), crate::engine::optimizing().unwrap());
        let plugins = [(); 2].map(|()| SchedulerHandle::new(scheduler.clone(), None));
        let niceness = || rustix::process::getpriority_process(None).unwrap();
        let meter = Arc::new(Meter::new(&Default::default()));
        meter.add_running(LIGHT_TIME * 2);
        let niceness_of = async |plugin: usize| {
            plugins[plugin].run(&engine, &meter, async move { Ok(niceness()) }).await.unwrap()
        };

        assert_eq!(niceness_of(0).await, niceness());
        assert_eq!(niceness_of(1).await, (niceness() + 10).min(19));
    }
}
