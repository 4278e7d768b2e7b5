//! Advances the epoch of each engine that is running a guest. An idle host has no ticks.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};
use wasmtime::Engine;

const TICK: Duration = Duration::from_millis(2);

/// Its thread ends when it is dropped.
pub struct Ticker(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// One entry for each guest that is running now.
    running: Vec<Engine>,
    /// Keeps the thread ticking between short passes, which is cheaper than waking it for each.
    used_since_tick: bool,
    stopped: bool,
}

impl Ticker {
    pub fn start() -> io::Result<Self> {
        let shared = Arc::new(Shared::default());
        let ticker = Self(shared.clone());
        std::thread::Builder::new().name("epochs".into()).spawn(move || {
            let mut state = shared.state.lock();
            while !state.stopped {
                if std::mem::take(&mut state.used_since_tick) || !state.running.is_empty() {
                    MutexGuard::unlocked(&mut state, || std::thread::sleep(TICK));
                    state.tick();
                } else {
                    shared.changed.wait(&mut state);
                }
            }
        })?;
        Ok(ticker)
    }

    pub fn tick_for<'a>(&'a self, engine: &'a Engine) -> Ticking<'a> {
        let mut state = self.0.state.lock();
        state.running.push(engine.clone());
        state.used_since_tick = true;
        self.0.changed.notify_one();
        Ticking { shared: &self.0, engine }
    }
}

impl State {
    fn tick(&self) {
        for (position, engine) in self.running.iter().enumerate() {
            if !self.running[..position].iter().any(|earlier| Engine::same(earlier, engine)) {
                engine.increment_epoch();
            }
        }
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        self.0.state.lock().stopped = true;
        self.0.changed.notify_one();
    }
}

pub struct Ticking<'a> {
    shared: &'a Shared,
    engine: &'a Engine,
}

impl Drop for Ticking<'_> {
    fn drop(&mut self) {
        let running = &mut self.shared.state.lock().running;
        if let Some(position) = running.iter().position(|engine| Engine::same(engine, self.engine)) {
            running.swap_remove(position);
        }
    }
}
