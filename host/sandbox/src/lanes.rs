//! Decides which thread runs a guest, so that a heavy plugin does not delay a light one.
//!
//! A guest yields at every tick, so one poll of it is a short slice of work. A light guest is polled in place.
//! A heavy one is polled in the slow lane, on threads of low priority, and so is a flood of light ones.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustix::time::{ClockId, clock_gettime};
use tokio::sync::{Notify, Semaphore, oneshot};
use wasmtime::Engine;

use crate::Bill;
use crate::meter::{Breach, Meter};
use crate::ticker::Ticker;

/// How far a plugin may run ahead of its allowance: enough for a light pass over a few thousand parents.
const BURST: Duration = Duration::from_millis(250);

type Job = Box<dyn FnOnce() + Send>;

/// Its threads end when it is dropped.
pub struct Lanes {
    ticker: Ticker,
    slow: mpsc::Sender<Job>,
    /// Threads in the slow lane, and slices of one plugin at once: a core is left for everything else.
    width: usize,
}

impl Lanes {
    pub fn start() -> io::Result<Self> {
        let width = std::thread::available_parallelism().map_or(1, |cores| (cores.get() - 1).max(1));
        let (slow, jobs) = mpsc::channel::<Job>();
        let jobs = Arc::new(Mutex::new(jobs));
        for _ in 0..width {
            let jobs = jobs.clone();
            std::thread::Builder::new().name("slow-lane".into()).spawn(move || {
                lower_priority();
                for job in std::iter::from_fn(|| jobs.lock().recv().ok()) {
                    // Whoever waits for the job learns of a panic when its answer never comes.
                    _ = catch_unwind(AssertUnwindSafe(job));
                }
            })?;
        }
        Ok(Self { ticker: Ticker::start()?, slow, width })
    }
}

/// Only on Linux does a thread have a niceness of its own. Elsewhere the lane still keeps a core free.
fn lower_priority() {
    #[cfg(target_os = "linux")]
    if let Err(error) = rustix::process::nice(10) {
        tracing::warn!("heavy plugins will run at the same priority as light ones: {error}");
    }
}

/// One plugin's use of the lanes.
pub struct Share {
    lanes: Arc<Lanes>,
    /// With no more slices waiting than there are threads, plugins take turns however many passes each has.
    turns: Semaphore,
    /// Whether its latest instance was heavy. If so the next starts in the slow lane.
    heavy: AtomicBool,
    allowance: Mutex<Allowance>,
    bill: Option<Bill>,
}

impl Share {
    pub fn new(lanes: Arc<Lanes>, bill: Option<Bill>) -> Self {
        let allowance = Mutex::new(Allowance::new(lanes.width, Instant::now()));
        Self { turns: Semaphore::new(lanes.width), heavy: AtomicBool::new(false), allowance, bill, lanes }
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
            lanes: self.lanes.clone(),
            engine: engine.clone(),
            meter: meter.clone(),
        };
        loop {
            let turn = self.turns.acquire().await?;
            if meter.is_heavy() {
                self.heavy.store(true, Ordering::Relaxed);
            }
            let polled;
            if self.heavy.load(Ordering::Relaxed) || self.allowance.lock().is_spent(Instant::now()) {
                (running, polled) = self.in_slow_lane(move || running.slice()).await?;
            } else {
                let before = meter.usage().time;
                (running, polled) = running.slice();
                self.allowance.lock().used += meter.usage().time - before;
            }
            drop(turn);
            match polled {
                Poll::Ready(ended) => return ended,
                Poll::Pending if meter.has_overslept() => return Err(Breach::Time.into()),
                Poll::Pending => wakeup.0.notified().await,
            }
        }
    }

    async fn in_slow_lane<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> wasmtime::Result<T> {
        let (runtime, (answer, answered)) = (tokio::runtime::Handle::current(), oneshot::channel());
        let span = tracing::Span::current();
        _ = self.lanes.slow.send(Box::new(move || {
            // The timers and connections that the guest's reads make belong to the caller's runtime.
            let _entered = (runtime.enter(), span.enter());
            _ = answer.send(work());
        }));
        answered.await.map_err(|_| wasmtime::format_err!("the host failed while it ran the plugin"))
    }

    /// Giving back a heavy instance's memory takes milliseconds, so that happens in the slow lane too.
    pub fn retire(&self, meter: &Meter, instance: Option<impl Send + 'static>) {
        self.bill.iter().for_each(|bill| bill(meter.usage()));
        let heavy = meter.is_heavy();
        self.heavy.store(heavy, Ordering::Relaxed);
        if heavy && instance.is_some() {
            _ = self.lanes.slow.send(Box::new(move || drop(instance)));
        }
    }
}

/// The processor time that one plugin may use at normal priority: a quarter of its turns.
struct Allowance {
    width: u32,
    /// Drains as time passes.
    used: Duration,
    drained_at: Instant,
}

impl Allowance {
    fn new(width: usize, now: Instant) -> Self {
        Self { width: width as u32, used: Duration::ZERO, drained_at: now }
    }

    fn is_spent(&mut self, now: Instant) -> bool {
        self.used = self.used.saturating_sub((now - self.drained_at) * self.width / 4);
        self.drained_at = now;
        self.used > BURST
    }
}

struct Running<T> {
    call: Pin<Box<dyn Future<Output = T> + Send>>,
    waker: Waker,
    lanes: Arc<Lanes>,
    engine: Engine,
    meter: Arc<Meter>,
}

impl<T> Running<T> {
    /// The guest is charged processor time, so a busy or throttled machine does not make it fail.
    fn slice(mut self) -> (Self, Poll<T>) {
        let (ticking, began) = (self.lanes.ticker.tick_for(&self.engine), thread_time());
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
        let mut allowance = Allowance::new(1, start);
        let mut slices_in_place = |from: u32, to: u32| {
            let mut runs = |ms: &u32| {
                let is_spent = allowance.is_spent(start + Duration::from_secs(3600) + slice * *ms);
                allowance.used += if is_spent { Duration::ZERO } else { slice };
                !is_spent
            };
            (from..to).filter(&mut runs).count()
        };
        assert_eq!(slices_in_place(0, 300), 300);
        assert!(slices_in_place(300, 1000) < 250);
        assert_eq!(slices_in_place(1000, 2000), 250);
    }

    #[tokio::test]
    async fn a_guest_moves_to_the_slow_lane_when_it_turns_heavy_and_its_plugin_returns_after_a_light_one() {
        let (share, engine) =
            (Share::new(Arc::new(Lanes::start().unwrap()), None), crate::engine::plain().unwrap());
        let is_slow = || std::thread::current().name() == Some("slow-lane");
        let mut lanes = Vec::new();
        for turns_heavy in [false, true, false, false] {
            let meter = Arc::new(Meter::new(&Default::default()));
            let own_meter = meter.clone();
            let guest = async move {
                let at_first = is_slow();
                own_meter.add_running(LIGHT_TIME * 2 * turns_heavy.into());
                tokio::task::yield_now().await;
                Ok([at_first, is_slow()])
            };
            lanes.push(share.run(&engine, &meter, guest).await.unwrap());
            share.retire(&meter, None::<()>);
        }
        assert_eq!(lanes, [[false, false], [false, true], [true, true], [false, false]]);
    }
}
