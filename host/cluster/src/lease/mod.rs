//! Leases decide which replica runs each plugin. `machine` and `share` decide, and `keeper` does the I/O.

mod identity;
mod keeper;
mod machine;
mod record;
mod share;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::{Notify, watch};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{Cluster, Fence};
pub use identity::{Identity, name_in};
use keeper::Keeper;
pub use record::{LABEL, Record, Usage, is_of_replica, of_plugin, plugin_in, resource};
pub use share::Fitness;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timings {
    /// How long the others wait after the last renewal that they saw.
    pub duration: Duration,
    /// How long after sending its last good renewal the holder may start a write.
    pub renew_deadline: Duration,
    /// The time between renewals.
    pub retry_period: Duration,
}

impl Default for Timings {
    fn default() -> Self {
        let [duration, renew_deadline, retry_period] = [15, 10, 2].map(Duration::from_secs);
        Self { duration, renew_deadline, retry_period }
    }
}

impl Timings {
    pub fn check(&self) -> Result<(), String> {
        let Self { duration, renew_deadline, retry_period } = *self;
        if retry_period < Duration::from_millis(50) || duration > Duration::from_secs(24 * 3600) {
            Err("a lease's retry period must be at least 50ms, and its duration at most a day".into())
        } else if renew_deadline >= duration {
            Err(format!(
                "the lease's renew deadline ({renew_deadline:?}) must be shorter than its duration ({duration:?}), \
                 or two replicas could write at once"
            ))
        } else if retry_period * 2 > renew_deadline {
            Err(format!(
                "the lease's retry period ({retry_period:?}) must be at most half its renew deadline \
                 ({renew_deadline:?}), or one late renewal would hold up all writes"
            ))
        } else {
            Ok(())
        }
    }
}

/// One unbroken time as a plugin's holder.
#[derive(Clone)]
pub struct Term {
    /// It is shut when the lease is lost. Once the holder has shut it, the lease is released.
    pub fence: Fence,
    /// Cancelled when another replica should have the plugin.
    pub recalled: CancellationToken,
    /// When it was taken over from an earlier holder, whose last writes older caches may not have seen.
    pub succeeded: Option<Instant>,
}

#[derive(Clone, Default)]
pub enum Role {
    /// Not for long: the Leases are being read, or this one is being taken.
    #[default]
    Undecided,
    Standby,
    Holder(Term),
}

/// What the host and the keeper tell each other.
#[derive(Default)]
struct Desk {
    entries: Mutex<Entries>,
    news: Notify,
}

#[derive(Default)]
struct Entries {
    plugins: BTreeMap<String, Entry>,
    stage: Stage,
    /// The other replicas that are alive.
    peers: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    /// Not every plugin has been claimed yet.
    #[default]
    Starting,
    Running,
    Leaving,
}

struct Entry {
    fitness: Fitness,
    usage: Option<Usage>,
    role: watch::Sender<Role>,
}

impl Desk {
    fn update(&self, change: impl FnOnce(&mut Entries)) {
        change(&mut self.entries.lock());
        self.news.notify_one();
    }
}

/// This replica's part in sharing the plugins. Dropping it shuts every fence, and leaves the Leases to expire.
pub struct Elector {
    desk: Arc<Desk>,
    ended: CancellationToken,
    _stop: DropGuard,
}

impl Elector {
    /// The keeper has a thread and connections of its own, so that no pass, list or compilation delays a renewal.
    pub fn start(cluster: &Cluster, identity: Identity, timings: Timings) -> Result<Self, String> {
        let failed =
            |error: std::io::Error| format!("cannot start the thread that keeps the leases: {error}");
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
        let (desk, stop, ended) =
            (Arc::<Desk>::default(), CancellationToken::new(), CancellationToken::new());
        let elector = Self { desk: desk.clone(), ended: ended.clone(), _stop: stop.clone().drop_guard() };
        let cluster = {
            let _entered = runtime.enter();
            cluster.apart((timings.renew_deadline / 2).max(Duration::from_secs(2)))
        };
        let cluster = match cluster {
            Ok(cluster) => cluster,
            Err(error) => {
                runtime.shutdown_background();
                return Err(error);
            }
        };
        let keep = move || {
            let _ended = ended.drop_guard();
            let keeper = async { Keeper::new(cluster, identity, timings, desk).run().await };
            runtime.block_on(stop.run_until_cancelled(keeper));
            runtime.shutdown_background();
        };
        std::thread::Builder::new().name("leases".into()).spawn(keep).map_err(failed)?;
        Ok(elector)
    }

    /// Stands for a plugin, for as long as the claim lives.
    pub fn claim(&self, plugin: &str, fitness: Fitness) -> Claim {
        let (role, roles) = watch::channel(Role::default());
        self.desk
            .update(|desk| drop(desk.plugins.insert(plugin.into(), Entry { fitness, usage: None, role })));
        Claim { desk: self.desk.clone(), plugin: plugin.into(), roles }
    }

    /// Every plugin that was there at the start has been claimed.
    pub fn begin(&self) {
        self.desk.update(|desk| desk.stage = Stage::Running);
    }

    /// Takes no more leases, and releases each as its claim is dropped.
    pub fn leave(&self) {
        self.desk.update(|desk| desk.stage = Stage::Leaving);
    }

    /// After [`Self::leave`], waits until nothing is held. At any other time it returns only for a bug.
    pub async fn ended(&self) {
        self.ended.cancelled().await;
    }
}

/// Dropping it while the host goes on means that the plugin is gone, and deletes its Lease if that is ours.
pub struct Claim {
    desk: Arc<Desk>,
    plugin: String,
    roles: watch::Receiver<Role>,
}

impl Claim {
    /// A term whose fence is shut is over, though the keeper may not have said so yet.
    pub fn role(&self) -> Role {
        match &*self.roles.borrow() {
            Role::Holder(term) if term.fence.is_shut() => Role::Standby,
            role => role.clone(),
        }
    }

    /// Waits for a role that `wanted` accepts.
    pub async fn until<T>(&self, wanted: impl Fn(Role) -> Option<T>) -> T {
        let mut roles = self.roles.clone();
        loop {
            roles.mark_unchanged();
            if let Some(found) = wanted(self.role()) {
                return found;
            } else if roles.changed().await.is_err() {
                std::future::pending::<()>().await;
            }
        }
    }

    pub fn set_fitness(&self, fitness: Fitness) {
        let mut entries = self.desk.entries.lock();
        if let Some(entry) = entries.plugins.get_mut(&self.plugin).filter(|entry| entry.fitness != fitness) {
            entry.fitness = fitness;
            self.desk.news.notify_one();
        }
    }

    /// It goes out with the next renewal.
    pub fn set_usage(&self, usage: Option<Usage>) {
        if let Some(entry) = self.desk.entries.lock().plugins.get_mut(&self.plugin) {
            entry.usage = usage;
        }
    }

    pub fn has_peers(&self) -> bool {
        self.desk.entries.lock().peers > 0
    }

    /// Ends the term. The lease is released once the last write has been answered.
    pub async fn resign(&self, term: &Term) {
        term.fence.shut();
        term.fence.drained().await;
        self.set_usage(None);
        self.desk.news.notify_one();
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.desk.update(|desk| drop(desk.plugins.remove(&self.plugin)));
    }
}
