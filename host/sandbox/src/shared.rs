//! Values that loads of the same code share, for as long as one of them holds the value.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::input::Key;

pub struct Shared<T>(Mutex<HashMap<Key, Weak<T>>>);

impl<T> Shared<T> {
    pub fn new() -> Arc<Self> {
        Arc::new(Self(Mutex::default()))
    }

    pub fn get(&self, key: &Key) -> Option<Arc<T>> {
        self.0.lock().get(key)?.upgrade()
    }

    pub fn get_or_insert(&self, key: Key, value: T) -> Arc<T> {
        let mut values = self.0.lock();
        values.retain(|_, value| value.strong_count() > 0);
        let value = values.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| Arc::new(value));
        values.insert(key, Arc::downgrade(&value));
        value
    }
}
