//! An index of subscriptions. Finding those that a change wakes costs the same however many there are.

use std::collections::BTreeMap;
use std::sync::Arc;

use homeostat_core::model::hash::hash;
use homeostat_core::model::object::Object;
use homeostat_core::model::selector::Selector;

/// A change to one object.
#[derive(Clone)]
pub struct Change {
    pub before: Option<Arc<Object>>,
    pub after: Option<Arc<Object>>,
    /// A watch brought it, so no version lies between the two. A list or a read may skip some.
    pub is_next: bool,
}

pub trait Listener: Send + Sync {
    /// None means that the cache as a whole has become readable, or stopped being so.
    fn changed(&self, change: Option<&Change>);
}

#[derive(Hash)]
pub enum Interest<'a> {
    Object { namespace: Option<&'a str>, name: &'a str },
    Query { namespace: Option<&'a str>, selector: &'a Selector },
}

#[derive(Hash)]
enum Bucket<'a> {
    Object(Option<&'a str>, &'a str),
    Query(Option<&'a str>, Option<(&'a str, &'a str)>),
}

/// A bucket's hash and a serial number.
pub type SubscriptionKey = (u64, u64);

struct Entry {
    selector: Option<Arc<Selector>>,
    listener: Arc<dyn Listener>,
}

#[derive(Default)]
pub struct Interests {
    entries: BTreeMap<SubscriptionKey, Entry>,
    serial: u64,
}

impl Interests {
    fn bucket(&self, bucket: &Bucket) -> impl Iterator<Item = &Entry> + use<'_> {
        let bucket = hash(bucket);
        self.entries.range((bucket, 0)..=(bucket, u64::MAX)).map(|(_, entry)| entry)
    }

    pub fn add(&mut self, interest: &Interest, listener: &Arc<dyn Listener>) -> Vec<SubscriptionKey> {
        let (buckets, selector) = match *interest {
            Interest::Object { namespace, name } => (vec![Bucket::Object(namespace, name)], None),
            Interest::Query { namespace, selector } => {
                // File a selector such as `app=db,instance=a` under its least popular label.
                let choices = selector.required().filter(|(_, values)| values.len() <= 16).map(
                    |(key, values)| -> Vec<_> {
                        values.iter().map(|value| Bucket::Query(namespace, Some((key, value)))).collect()
                    },
                );
                let subscribers = |buckets: &Vec<Bucket>| {
                    buckets.iter().flat_map(|bucket| self.bucket(bucket)).take(16).count()
                };
                let kept = || Some(Arc::new(selector.clone()));
                match choices.min_by_key(subscribers) {
                    // The buckets express the whole selector, as they do for a parent's children.
                    Some(buckets) if selector.is_on_one_label() => (buckets, None),
                    Some(buckets) => (buckets, kept()),
                    None => (vec![Bucket::Query(namespace, None)], kept()),
                }
            }
        };
        let add = |bucket: Bucket| {
            self.serial += 1;
            let key = (hash(bucket), self.serial);
            self.entries.insert(key, Entry { selector: selector.clone(), listener: listener.clone() });
            key
        };
        buckets.into_iter().map(add).collect()
    }

    pub fn remove(&mut self, key: &SubscriptionKey) {
        self.entries.remove(key);
    }

    pub fn all(&self) -> Vec<Arc<dyn Listener>> {
        distinct(self.entries.values())
    }

    /// Those who could see the object before the change, or can after it.
    pub fn concerned(&self, change: &Change) -> Vec<Arc<dyn Listener>> {
        distinct(change.before.iter().chain(&change.after).flat_map(|object| {
            self.candidates(object).filter(|entry| {
                entry.selector.as_ref().is_none_or(|selector| selector.matches(object.labels()))
            })
        }))
    }

    fn candidates<'a>(&'a self, object: &'a Object) -> impl Iterator<Item = &'a Entry> {
        let namespaces = object.namespace().map(Some).into_iter().chain([None]);
        let labels = || object.labels().iter().map(Some).chain([None]);
        let queries =
            namespaces.flat_map(move |namespace| labels().map(move |label| Bucket::Query(namespace, label)));
        queries
            .chain([Bucket::Object(object.namespace(), object.name())])
            .flat_map(|bucket| self.bucket(&bucket))
    }
}

fn distinct<'a>(entries: impl Iterator<Item = &'a Entry>) -> Vec<Arc<dyn Listener>> {
    let mut listeners: Vec<_> = entries.map(|entry| entry.listener.clone()).collect();
    listeners.sort_by_key(|listener| Arc::as_ptr(listener).cast::<()>());
    listeners.dedup_by(|a, b| Arc::ptr_eq(a, b));
    listeners
}

#[cfg(test)]
mod tests {
    use homeostat_core::model::kind::Kind;
    use serde_json::json;

    use super::*;

    struct Nobody(#[expect(dead_code, reason = "gives each one an address of its own")] u8);

    impl Listener for Nobody {
        fn changed(&self, _: Option<&Change>) {}
    }

    fn pod(instance: &str) -> Arc<Object> {
        let body = json!({"metadata": {"namespace": "ns", "name": "p", "labels": {"app": "db", "instance": instance}}});
        Arc::new(Object::parse(&body.to_string(), &Kind::new("v1", "Pod")).unwrap())
    }

    #[test]
    fn a_change_looks_at_a_handful_of_ten_thousand_listeners() {
        let mut interests = Interests::default();
        for parent in 0..10_000 {
            let selector = format!("app=db,instance=i{parent}").parse().unwrap();
            let listener: Arc<dyn Listener> = Arc::new(Nobody(0));
            interests.add(&Interest::Query { namespace: Some("ns"), selector: &selector }, &listener);
            interests
                .add(&Interest::Object { namespace: Some("ns"), name: &format!("p{parent}") }, &listener);
        }
        assert!(interests.candidates(&pod("i7")).count() <= 2);
        assert_eq!(
            interests
                .concerned(&Change { before: Some(pod("i7")), after: Some(pod("i8")), is_next: true })
                .len(),
            2
        );
        assert_eq!(
            interests.concerned(&Change { before: None, after: Some(pod("other")), is_next: true }).len(),
            0
        );
    }
}
