//! A few items for each parent, within a number of bytes for all. The oldest go first.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::hash::Hash;

/// The bytes that an item's entries in the maps take.
const ITEM_OVERHEAD: usize = 128;

pub struct BoundedLog<Id, T> {
    /// By serial number, with their sizes.
    items: BTreeMap<u64, (Id, usize, Box<T>)>,
    serials: HashMap<Id, VecDeque<u64>>,
    serial: u64,
    bytes: usize,
    max_bytes: usize,
    max_per_id: usize,
}

impl<Id: Clone + Eq + Hash, T> BoundedLog<Id, T> {
    pub fn new(max_bytes: usize, max_per_id: usize) -> Self {
        Self { items: BTreeMap::new(), serials: HashMap::new(), serial: 0, bytes: 0, max_bytes, max_per_id }
    }

    /// `bytes` is what the item holds elsewhere. The newest item stays even if it is too large alone.
    pub fn put(&mut self, id: &Id, item: T, bytes: usize) {
        let bytes = bytes + size_of::<T>() + ITEM_OVERHEAD;
        let full = self.serials.get(id).filter(|serials| serials.len() >= self.max_per_id);
        if let Some(&oldest) = full.and_then(VecDeque::front) {
            self.remove(oldest);
        }
        while self.bytes + bytes > self.max_bytes
            && let Some((&oldest, _)) = self.items.first_key_value()
        {
            self.remove(oldest);
        }
        (self.serial, self.bytes) = (self.serial + 1, self.bytes + bytes);
        self.serials.entry(id.clone()).or_default().push_back(self.serial);
        self.items.insert(self.serial, (id.clone(), bytes, Box::new(item)));
    }

    fn remove(&mut self, serial: u64) -> Option<T> {
        let (id, bytes, item) = self.items.remove(&serial)?;
        self.bytes -= bytes;
        let serials = self.serials.get_mut(&id)?;
        serials.retain(|other| *other != serial);
        if serials.is_empty() {
            self.serials.remove(&id);
        }
        Some(*item)
    }

    /// The newest first.
    pub fn of(&self, id: &Id) -> impl Iterator<Item = &T> + use<'_, Id, T> {
        let serials = self.serials.get(id).into_iter().flatten().rev();
        serials.filter_map(|serial| Some(&*self.items.get(serial)?.2))
    }

    pub fn take_newest_if(&mut self, id: &Id, test: impl Fn(&T) -> bool) -> Option<T> {
        let serial = *self.serials.get(id)?.back()?;
        test(&self.items.get(&serial)?.2).then(|| self.remove(serial))?
    }

    pub fn retain(&mut self, keep: impl Fn(&T) -> bool) {
        let unwanted = self.items.iter().filter(|(_, (_, _, item))| !keep(item));
        let serials: Vec<u64> = unwanted.map(|(serial, _)| *serial).collect();
        serials.into_iter().for_each(|serial| drop(self.remove(serial)));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), ..ProptestConfig::default() })]

        #[test]
        fn it_stays_within_its_bounds_and_keeps_each_parents_newest(
            puts in prop::collection::vec((0..6_u8, 0..900_usize), 1..80),
        ) {
            let mut log = BoundedLog::new(4000, 3);
            for (position, (id, bytes)) in puts.iter().enumerate() {
                log.put(id, position, *bytes);
                prop_assert_eq!(log.of(id).next(), Some(&position));
                prop_assert!(log.bytes <= 4000);
                prop_assert_eq!(log.bytes, log.items.values().map(|(_, bytes, _)| bytes).sum::<usize>());
            }
            for id in 0..6 {
                let kept: Vec<usize> = log.of(&id).copied().collect();
                let all = (0..puts.len()).rev().filter(|position| puts[*position].0 == id);
                prop_assert!(kept.len() <= 3 && kept == all.take(kept.len()).collect::<Vec<_>>());
            }
            log.retain(|_| false);
            prop_assert!(log.bytes == 0 && log.serials.is_empty());
        }
    }
}
