//! The objects in one cache, fed by a watch and by the replies to our own writes, whichever is newer.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use homeostat_core::model::hash::hash;
use homeostat_core::model::marks::marked_parent;
use homeostat_core::model::object::{Object, Packer};
use homeostat_core::model::selector::Selector;

use crate::cache::interest::Change;

/// The namespace, a zero byte and the name, which sorts as the pair does.
type Key = Arc<str>;

fn key(namespace: Option<&str>, name: &str) -> Key {
    format!("{}\0{name}", namespace.unwrap_or_default()).into()
}

fn key_of(object: &Object) -> Key {
    key(object.namespace(), object.name())
}

/// Some aggregated APIs give their objects no resource version.
fn is_same(held: &Object, other: &Object) -> bool {
    (held.uid(), held.resource_version()) == (other.uid(), other.resource_version())
        && (!held.resource_version().is_empty() || held.json() == other.json())
}

#[derive(Default)]
pub struct Contents {
    objects: BTreeMap<Key, Arc<Object>>,
    /// For each label that has been asked for, the hash of each object's value with the object's key.
    indexes: HashMap<String, BTreeSet<(u64, Key)>>,
    /// The same for the parent that each one's mark names, once that has been asked for.
    marks: Option<BTreeSet<(u64, Key)>>,
    /// Objects that are known to be gone from this cache, and that the watch may still deliver.
    tombstones: HashMap<Key, Tombstone>,
    /// The resource version of the list, or of the watch's last change.
    position: u64,
    /// The watch has no change to deliver up to this one.
    pub bookmark: u64,
    /// The highest resource version that a reply has shown, outside the watch.
    learned: u64,
    listing: Option<Listing>,
    packer: Packer,
    /// Of the objects' JSON.
    bytes: usize,
    held_bytes: usize,
}

struct Tombstone {
    uid: Box<str>,
    /// Events for any other object of this name are stale up to this resource version.
    held: u64,
    /// Events for the object itself are stale up to this one.
    last: u64,
}

#[derive(Default)]
struct Listing {
    listed: HashSet<Key>,
    written: HashSet<Key>,
}

impl Contents {
    pub fn get(&self, namespace: Option<&str>, name: &str) -> Option<&Arc<Object>> {
        self.objects.get(&key(namespace, name))
    }

    pub fn all(&self) -> impl ExactSizeIterator<Item = &Arc<Object>> {
        self.objects.values()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn held_bytes(&self) -> usize {
        self.held_bytes
    }

    pub fn has_reached(&self, position: u64) -> bool {
        self.listing.is_none() && self.position.max(self.bookmark) >= position
    }

    /// How far another watch must have come to hold all that is known here. None where a deletion's version is unknown.
    pub fn known_position(&self) -> Option<u64> {
        (self.position > 0 && self.tombstones.is_empty()).then(|| self.position.max(self.learned))
    }

    /// Sorted by namespace, then name.
    pub fn find(&mut self, namespace: Option<&str>, selector: &Selector) -> Vec<Arc<Object>> {
        const MAX_INDEXES: usize = 32;
        for (label, _) in selector.required() {
            if !self.indexes.contains_key(label) && self.indexes.len() < MAX_INDEXES {
                let values = self
                    .objects
                    .iter()
                    .filter_map(|(key, object)| Some((hash(object.label(label)?), key.clone())));
                self.indexes.insert(label.into(), values.collect());
            }
        }
        let start: Key = namespace.map_or_else(|| "".into(), |namespace| key(Some(namespace), ""));
        let indexed = selector.required().filter_map(|(label, values)| {
            let (index, start) = (self.indexes.get(label)?, &start);
            Some(values.iter().map(|value| hash(value.as_str())).flat_map(move |value| {
                let entries = index.range((value, start.clone())..);
                entries
                    .take_while(move |(found, key)| *found == value && key.starts_with(&**start))
                    .map(|(_, key)| key)
            }))
        });
        let keys: BTreeSet<&Key> = match indexed.min_by_key(|keys| keys.clone().take(256).count()) {
            Some(keys) => keys.collect(),
            None => self
                .objects
                .range(start.clone()..)
                .map(|(key, _)| key)
                .take_while(|key| key.starts_with(&*start))
                .collect(),
        };
        keys.into_iter()
            .filter_map(|key| self.objects.get(key))
            .filter(|object| selector.matches(object.labels()))
            .cloned()
            .collect()
    }

    /// The objects whose marks name this parent, as in `App shop/web`, whatever its UID.
    pub fn marked_for(&mut self, parent: &str) -> Vec<Arc<Object>> {
        let entry = |(key, object): (&Key, &Arc<Object>)| Some((hash(marked_parent(object)?), key.clone()));
        let (index, wanted) =
            (self.marks.get_or_insert_with(|| self.objects.iter().filter_map(entry).collect()), hash(parent));
        let keys = index.range((wanted, Key::from(""))..).take_while(|(found, _)| *found == wanted);
        keys.filter_map(|(_, key)| self.objects.get(key)).cloned().collect()
    }

    fn set(&mut self, key: Key, after: Option<Arc<Object>>) -> Option<Change> {
        let after = after.map(|object| object.packed(&mut self.packer).map_or(object, Arc::new));
        let key = self.objects.get_key_value(&key).map_or(key, |(held, _)| held.clone());
        let before = match &after {
            Some(after) => self.objects.insert(key.clone(), after.clone()),
            None => Some(self.objects.remove(&key)?),
        };
        let size = |object: &Option<Arc<Object>>| object.as_ref().map_or(0, |object| object.size());
        self.bytes = self.bytes + size(&after) - size(&before);
        let held = |object: &Option<Arc<Object>>| object.as_ref().map_or(0, |object| object.held_bytes());
        self.held_bytes = self.held_bytes + held(&after) - held(&before);
        for (label, index) in &mut self.indexes {
            let entry =
                |object: &Option<Arc<Object>>| Some((hash(object.as_ref()?.label(label)?), key.clone()));
            entry(&before).map(|entry| index.remove(&entry));
            index.extend(entry(&after));
        }
        if let Some(index) = &mut self.marks {
            let entry =
                |object: &Option<Arc<Object>>| Some((hash(marked_parent(object.as_ref()?)?), key.clone()));
            entry(&before).map(|entry| index.remove(&entry));
            index.extend(entry(&after));
        }
        Some(Change { before, after, is_next: false })
    }

    fn put_if_newer(&mut self, object: Arc<Object>) -> Option<Change> {
        let key = key_of(&object);
        let is_removed = self.tombstones.get(&key).is_some_and(|tombstone| {
            object.version() <= if &*tombstone.uid == object.uid() { tombstone.last } else { tombstone.held }
        });
        let is_old = |held: &Arc<Object>| is_same(held, &object) || held.version() > object.version();
        if is_removed || self.objects.get(&key).is_some_and(is_old) {
            return None;
        }
        self.set(key, Some(object))
    }

    pub fn watched(&mut self, object: Arc<Object>) -> Option<Change> {
        self.position = object.version();
        self.put_if_newer(object).map(|change| Change { is_next: true, ..change })
    }

    pub fn watched_delete(&mut self, object: &Object) -> Option<Change> {
        self.position = object.version();
        let key = key_of(object);
        if self
            .tombstones
            .get(&key)
            .is_some_and(|tombstone| &*tombstone.uid == object.uid() && tombstone.held <= object.version())
        {
            self.tombstones.remove(&key);
        }
        self.objects.get(&key).filter(|held| held.version() <= object.version())?;
        self.set(key, None)
    }

    /// The server showed this object outside the watch. `belongs` says whether it has the cache's labels.
    pub fn learn(&mut self, object: &Arc<Object>, belongs: bool) -> Option<Change> {
        // A version that is no number counts as 0. It could be older than what is held, so it is left to the watch.
        if object.version() <= self.position {
            return None;
        } else if !belongs {
            self.objects.get(&key_of(object)).filter(|held| held.version() < object.version())?;
            return self.remove(object.namespace(), object.name(), object.uid(), object.version());
        }
        self.learned = self.learned.max(object.version());
        if let Some(listing) = &mut self.listing {
            listing.written.insert(key_of(object));
        }
        self.put_if_newer(object.clone())
    }

    /// The server said that this object is gone.
    pub fn learn_gone(&mut self, namespace: Option<&str>, name: &str, uid: &str) -> Option<Change> {
        self.remove(namespace, name, uid, u64::MAX)
    }

    fn remove(&mut self, namespace: Option<&str>, name: &str, uid: &str, last: u64) -> Option<Change> {
        let held = self.get(namespace, name).filter(|held| held.uid() == uid)?.version();
        self.tombstones.insert(key(namespace, name), Tombstone { uid: uid.into(), held, last });
        self.set(key(namespace, name), None)
    }

    /// A list replaces the contents in place. It wins even where its resource versions are lower, as after a
    /// restore of etcd. Only what we write while the list is read wins over it.
    pub fn begin_list(&mut self) {
        (self.position, self.bookmark, self.learned) = (0, 0, 0);
        self.tombstones.clear();
        self.listing = Some(Listing::default());
    }

    pub fn listed(&mut self, object: Arc<Object>) -> Option<Change> {
        let key = key_of(&object);
        let listing = self.listing.as_mut()?;
        listing.listed.insert(key.clone());
        if listing.written.contains(&key) || self.tombstones.contains_key(&key) {
            return self.put_if_newer(object);
        }
        // The server reads an object through its CRD, so new defaults or a new conversion change it at the same version.
        let reads_the_same = |held: &Object| held.json() == object.json() || held.value() == object.value();
        if self.objects.get(&key).is_some_and(|held| is_same(held, &object) && reads_the_same(held)) {
            None
        } else {
            self.set(key, Some(object))
        }
    }

    /// Gives the deletions that the list implies.
    pub fn end_list(&mut self, version: u64) -> Vec<Change> {
        self.position = version;
        let Listing { listed, written } = self.listing.take().unwrap_or_default();
        let stays = |key: &Key, object: &Object| {
            listed.contains(key) || (written.contains(key) && object.version() > version)
        };
        let gone: Vec<Key> = self
            .objects
            .iter()
            .filter(|(key, object)| !stays(key, object))
            .map(|(key, _)| key.clone())
            .collect();
        gone.into_iter().filter_map(|key| self.set(key, None)).collect()
    }
}

#[cfg(test)]
mod tests {
    use homeostat_core::model::kind::Kind;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn object(namespace: &str, name: &str, uid: u64, version: u64, tier: &str) -> Arc<Object> {
        let (uid, version) = (uid.to_string(), version.to_string());
        let metadata = json!({"namespace": namespace, "name": name, "uid": uid, "resourceVersion": version, "labels": {"tier": tier}});
        Arc::new(Object::parse(&json!({"metadata": metadata}).to_string(), &Kind::new("v1", "Pod")).unwrap())
    }

    #[test]
    fn a_search_is_sorted_and_keeps_to_its_namespace_as_labels_change() {
        let mut contents = Contents::default();
        for (version, (namespace, name)) in (1..).zip([("a-b", "x"), ("a", "z"), ("a", "y")]) {
            contents.watched(object(namespace, name, version, version, "web"));
        }
        let find = |contents: &mut Contents, namespace, selector: &str| {
            contents
                .find(namespace, &selector.parse().unwrap())
                .iter()
                .map(|found| found.name())
                .collect::<String>()
        };
        assert_eq!(find(&mut contents, None, "tier=web"), "yzx");
        contents.watched(object("a", "y", 3, 4, "db"));
        assert_eq!(find(&mut contents, Some("a"), "tier=web"), "z");
        assert_eq!(find(&mut contents, Some("a"), "tier in (web,db)"), "yz");
        assert_eq!(find(&mut contents, Some("a"), "tier!=web"), "y");
    }

    #[test]
    fn a_list_after_a_restore_is_believed() {
        let mut contents = Contents::default();
        contents.watched(object("a", "old", 1, 90, "new"));
        contents.watched(object("a", "young", 2, 91, "new"));
        contents.begin_list();
        contents.listed(object("a", "old", 1, 5, "restored"));
        assert_eq!(contents.end_list(6).len(), 1);
        assert_eq!(contents.all().map(|held| held.version()).collect::<Vec<_>>(), [5]);
    }

    fn sample(version: &str, load: u32) -> Arc<Object> {
        let body = json!({"metadata": {"name": "a", "resourceVersion": version}, "load": load});
        Arc::new(Object::parse(&body.to_string(), &Kind::new("metrics.example/v1", "Sample")).unwrap())
    }

    #[test]
    fn an_object_without_a_version_changes_when_its_content_does() {
        let mut contents = Contents::default();
        let changed = [1, 1, 2].map(|load| {
            contents.begin_list();
            contents.listed(sample("", load)).is_some()
        });
        assert_eq!(changed, [true, false, true]);
    }

    #[test]
    fn a_late_reply_whose_version_is_no_number_does_not_undo_the_watch() {
        let mut contents = Contents::default();
        contents.watched(sample("first", 1));
        contents.watched(sample("second", 2));
        contents.learn(&sample("first", 1), true);
        assert_eq!(contents.get(None, "a").map(|held| held.resource_version()), Some("second"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..ProptestConfig::default() })]

        /// One name is written and deleted, by us and by others, while the watch lags and is sometimes lost.
        #[test]
        fn the_cache_is_never_behind_our_writes_and_ends_equal_to_the_server(moves in prop::collection::vec(0..7_u8, 0..40)) {
            let (mut contents, mut events) = (Contents::default(), std::collections::VecDeque::new());
            let (mut stored, mut ours): (Option<Arc<Object>>, u64) = (None, 0);
            let deliver = |contents: &mut Contents, (object, gone): (Arc<Object>, bool)| {
                if gone { contents.watched_delete(&object) } else { contents.watched(object) }
            };
            for (version, step) in (1..).zip(moves) {
                let uid = stored.as_ref().map_or(version, |stored| stored.uid().parse().unwrap());
                let next = object("a", "x", uid, version, "web");
                let is_seen = contents.get(Some("a"), "x").is_some_and(|held| held.uid() == next.uid());
                match step {
                    0 | 1 => {
                        events.push_back((next.clone(), false));
                        if step == 0 {
                            contents.learn(&next, true);
                            ours = version;
                        }
                        stored = Some(next);
                    }
                    2 | 3 if stored.take().is_some() => {
                        if step == 2 && is_seen {
                            contents.learn_gone(Some("a"), "x", next.uid());
                            ours = version;
                        }
                        events.push_back((next, true));
                    }
                    6 => {
                        events.clear();
                        contents.begin_list();
                        stored.clone().map(|stored| contents.listed(stored));
                        contents.end_list(version);
                    }
                    _ => drop(events.pop_front().map(|event| deliver(&mut contents, event))),
                }
                prop_assert!(contents.all().all(|held| held.version() >= ours));
            }
            events.into_iter().for_each(|event| drop(deliver(&mut contents, event)));
            prop_assert_eq!(contents.all().next().map(|held| held.version()), stored.map(|stored| stored.version()));
            prop_assert!(contents.tombstones.is_empty());
            prop_assert_eq!(contents.bytes(), contents.all().map(|held| held.json().len()).sum::<usize>());
        }
    }
}
