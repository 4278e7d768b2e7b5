//! Tells the sink of each state that a plugin's rollout comes to, once that is stored.

use homeostat_core::model::object::Object;

use crate::plugin_object::{Announced, State, Status};
use crate::sink::Sink;

pub struct Announcer {
    sink: Option<Sink>,
    last: Option<Announced>,
}

impl Announcer {
    /// `status` is as the last leader left it.
    pub fn new(sink: Option<Sink>, status: &Status) -> Self {
        Self { last: status.announced.filter(|_| sink.is_some()), sink }
    }

    /// The status to write. It carries what is announced, so that no later leader repeats that. `Checking` is left out,
    /// since every restart passes through it.
    pub fn mark(&self, status: &Status) -> Status {
        let Status { state, digest, offered, .. } = *status;
        let is_announced = self.sink.is_some() && state != State::Checking;
        let announced = if is_announced { Some(Announced { state, digest, offered }) } else { self.last };
        Status { announced, ..status.clone() }
    }

    /// `plugin` is the Plugin object, just after the marked `status` was written to it.
    pub fn written(&mut self, plugin: &Object, status: &Status) {
        let before = std::mem::replace(&mut self.last, status.announced);
        if let Some(sink) = self.sink.as_ref().filter(|_| before != self.last) {
            sink.publish_state(plugin, status, before.map(|it| it.state));
        }
    }
}
