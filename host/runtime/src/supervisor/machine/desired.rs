//! What the sources and the Plugin object ask for.

use homeostat_core::plugin::grant::Grant;
use homeostat_core::plugin::settings::Policy;
use tokio::time::Instant;

use crate::plugin_object::Status;
use crate::sources::choice::Choice;
use crate::supervisor::inbox::Inbox;

pub struct Desired {
    pub inbox: Inbox,
    pub choice: Choice,
    /// From the latest settings that could be read, as are `grant` and `paused`.
    pub policy: Policy,
    pub grant: Option<Grant>,
    pub paused: bool,
}

impl Desired {
    pub fn new(status: &Status) -> Self {
        let (inbox, choice) = (Inbox::default(), Choice::new(status.source.clone()));
        Self { inbox, choice, policy: Policy::default(), grant: None, paused: status.paused }
    }

    /// Chooses among the offers, and notes the choice in `status`. Returns whether the offer has changed.
    pub fn choose(&mut self, plugin: &str, status: &mut Status, now: Instant) -> bool {
        let has_changed = self.choice.update(&self.inbox.offers, now);
        let offer = self.choice.offer();
        let new_files = offer.filter(|_| has_changed).and_then(|offer| offer.files.as_ref().ok());
        if let Some((files, Ok(settings))) = new_files.map(|files| (files, files.parse_settings(plugin))) {
            (self.policy, self.grant) = (settings.rollout, Some(settings.grant));
            self.paused = settings.paused || (self.paused && !files.has_settings());
        }
        status.removals.take_if(|_| has_changed);
        status.source = offer.map(|offer| offer.source.clone());
        status.push = offer.and_then(|offer| offer.push.clone());
        let others = self.inbox.offers.iter().filter(|offer| Some(&offer.source) != status.source.as_ref());
        status.ignored_sources = others.map(|offer| offer.source.clone()).collect();
        has_changed
    }
}
