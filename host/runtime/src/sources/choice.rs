//! Chooses among the sources that offer one plugin.

use std::time::Duration;

use tokio::time::Instant;

use super::config_maps;
use super::offer::Offer;
use crate::delivery::PluginFiles;

/// Editors, `cp` and `kubectl replace --force` all take a file away before they bring its successor.
pub const GRACE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Choice {
    /// The source that has the name. It is remembered across restarts.
    source: Option<String>,
    offer: Option<Offer>,
    lacking_since: Option<Instant>,
}

impl Choice {
    pub fn new(source: Option<String>) -> Self {
        Self { source, ..Self::default() }
    }

    pub fn offer(&self) -> Option<&Offer> {
        self.offer.as_ref()
    }

    /// When missing files will count as removed.
    pub fn deadline(&self) -> Option<Instant> {
        self.lacking_since.map(|since| since + GRACE)
    }

    /// Returns whether the offer that counts has changed.
    pub fn update(&mut self, offers: &[Offer], now: Instant) -> bool {
        let same_source = offers.iter().find(|offer| Some(&offer.source) == self.source.as_ref());
        let lacking =
            self.offer.as_ref().is_some_and(|old| same_source.is_none_or(|new| lost_settings(old, new)));
        if lacking && now < *self.lacking_since.get_or_insert(now) + GRACE {
            return false;
        }
        self.lacking_since = None;
        // A ConfigMap gives way to a newer one, as kustomize makes for each change.
        let is_config_map = self.source.as_deref().is_some_and(config_maps::is_source);
        let newest = offers.iter().find(|offer| is_config_map && config_maps::is_source(&offer.source));
        let chosen = newest.or(same_source).or(offers.first());
        self.source = chosen.map(|offer| offer.source.clone());
        let changed = chosen != self.offer.as_ref();
        // Also when it is equal, so that the old copy of the bytes is freed.
        self.offer = chosen.cloned();
        changed
    }
}

/// A version whose settings have gone is refused, so their removal waits for the grace period too.
fn lost_settings(old: &Offer, new: &Offer) -> bool {
    let has_settings = |offer: &Offer| offer.files.as_ref().map(PluginFiles::has_settings).ok();
    old.push == new.push && has_settings(old) != Some(false) && has_settings(new) == Some(false)
}

#[cfg(test)]
mod tests {
    use bytes::Bytes;

    use super::*;
    use crate::delivery::PluginFiles;

    fn offer(source: &str, settings: Option<&'static str>) -> Offer {
        let files =
            PluginFiles { code: Some("code".into()), settings: settings.map(Bytes::from), signature: None };
        Offer { source: source.into(), files: Ok(files), push: None }
    }

    #[test]
    fn the_source_that_was_there_first_keeps_the_name_until_it_has_gone_for_good() {
        let (now, mut choice) = (Instant::now(), Choice::default());
        let both = [offer("better", None), offer("first", None)];
        assert!(choice.update(&both[1..], now));
        assert!(!choice.update(&both, now));
        assert!(!choice.update(&both[..1], now));
        assert!(choice.update(&both[..1], now + GRACE));
        assert_eq!(choice.offer(), Some(&both[0]));
    }

    #[test]
    fn a_newer_config_map_takes_over_at_once_and_gives_way_only_when_it_has_gone_for_good() {
        let (now, mut choice) = (Instant::now(), Choice::new(Some("configmap/old".into())));
        let [directory, new, old] = ["directory", "configmap/new", "configmap/old"].map(|it| offer(it, None));
        let without_new = [directory.clone(), old.clone()];
        choice.update(&without_new, now);
        assert!(choice.update(&[directory, new.clone(), old.clone()], now));
        assert!(!choice.update(&without_new, now));
        assert_eq!(choice.offer(), Some(&new));
        assert!(choice.update(&without_new, now + GRACE));
        assert_eq!(choice.offer(), Some(&old));
    }

    #[test]
    fn a_restart_does_not_change_which_source_has_the_name() {
        let mut choice = Choice::new(Some("second".into()));
        choice.update(&[offer("first", None), offer("second", None)], Instant::now());
        assert_eq!(choice.offer().unwrap().source, "second");
    }

    #[test]
    fn a_file_that_is_briefly_absent_or_empty_changes_nothing() {
        let whole = [offer("a", Some("paused: true"))];
        for lacking in [vec![], vec![offer("a", None)], vec![offer("a", Some(""))]] {
            let (now, mut choice) = (Instant::now(), Choice::default());
            choice.update(&whole, now);
            assert!(!choice.update(&lacking, now));
            assert!(!choice.update(&whole, now + GRACE / 2));
            assert!(!choice.update(&lacking, now + GRACE));
            assert!(choice.update(&lacking, now + GRACE * 2));
            assert_eq!(choice.offer(), lacking.first());
        }
    }

    #[test]
    fn a_push_without_settings_counts_at_once() {
        let (now, mut choice) = (Instant::now(), Choice::default());
        choice.update(&[offer("a", Some("paused: true"))], now);
        assert!(choice.update(&[Offer { push: Some("1".into()), ..offer("a", None) }], now));
    }
}
