//! Follows a plugin's parents, their children and their Events, and says what happens to them.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use futures::future::join_all;
use homeostat_cluster::{Cluster, Feed};
use homeostat_core::{kind::Kind, marks::PARENT_UID, object::Object, program::Program};

use super::{
    describe::{self, Health, text},
    say::{Tone, say},
};

/// In one look. A thousand lines at once would only push the compiler's messages off the screen.
const MOST_LINES: usize = 40;
const SYNC_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Parent,
    Child,
    Event,
}

/// A role, a kind, a namespace and a label selector.
type Scope = (Role, Kind, Option<String>, Option<String>);

type Line = (Tone, &'static str, String);

pub(super) struct Board {
    cluster: Cluster,
    /// In the order of their roles, so that a parent is known before its children.
    feeds: BTreeMap<Scope, Followed>,
    /// Deleted ones too, since their children go after them.
    parents: HashSet<String>,
}

struct Followed {
    feed: Feed,
    /// By UID. None before the first sync.
    seen: Option<HashMap<String, Seen>>,
}

struct Seen {
    object: Arc<Object>,
    health: Health,
}

impl Board {
    pub fn new(cluster: Cluster) -> Self {
        Self { cluster, feeds: BTreeMap::new(), parents: HashSet::new() }
    }

    /// Follows the kinds of this version, and no longer those that only an earlier one had.
    pub async fn follow(&mut self, program: &Program) {
        let mut kinds = vec![(Role::Event, Kind::new("v1", "Event"), None)];
        for controller in &program.manifest.controllers {
            let parent = &controller.parent;
            kinds.push((Role::Parent, parent.kind(), parent.selector.as_ref().map(ToString::to_string)));
            kinds.extend(
                controller.owns.iter().map(|owns| (Role::Child, owns.kind(), Some(PARENT_UID.into()))),
            );
        }
        let namespaces = match program.terms.grant.confinement() {
            Some(namespaces) => namespaces.iter().cloned().map(Some).collect(),
            None => vec![None],
        };
        let mut scopes = Vec::new();
        for (role, kind, labels) in &kinds {
            scopes
                .extend(namespaces.iter().map(|place| (*role, kind.clone(), place.clone(), labels.clone())));
        }
        self.feeds.retain(|scope, _| scopes.contains(scope));
        for scope in scopes {
            self.feeds.entry(scope).or_insert_with_key(|(_, kind, namespace, labels)| Followed {
                feed: self.cluster.feed(kind.clone(), namespace.as_deref(), labels.as_deref()),
                seen: None,
            });
        }
        // The first look passes over old Events, so it must come before there are new ones.
        let new = self.feeds.values_mut().filter(|followed| followed.seen.is_none());
        let _ =
            tokio::time::timeout(SYNC_PATIENCE, join_all(new.map(|followed| followed.feed.changed()))).await;
        self.look();
    }

    /// Says what has happened since the last look.
    pub fn look(&mut self) {
        let mut lines = Vec::new();
        for ((role, kind, ..), followed) in &mut self.feeds {
            let Ok(mut objects) = followed.feed.objects() else { continue };
            match role {
                Role::Parent => self.parents.extend(objects.iter().map(|parent| parent.uid().to_owned())),
                Role::Child => objects
                    .retain(|child| child.label(PARENT_UID).is_some_and(|uid| self.parents.contains(uid))),
                Role::Event => {}
            }
            let is_first = followed.seen.is_none();
            let mut before = followed.seen.take().unwrap_or_default();
            let now = followed.seen.insert(HashMap::new());
            for object in objects {
                let seen = match before.remove(object.uid()) {
                    Some(seen) if seen.object.resource_version() == object.resource_version() => seen,
                    _ if *role == Role::Event => {
                        lines.extend((!is_first).then(|| event(&object, &self.parents)).flatten());
                        Seen { object, health: Health::Unknown }
                    }
                    earlier => compare(*role, kind, earlier, object, &mut lines),
                };
                now.insert(seen.object.uid().to_owned(), seen);
            }
            let gone = before.into_values().filter(|_| *role != Role::Event);
            lines.extend(gone.map(|seen| (Tone::Plain, "Gone", title(kind, &seen.object))));
        }
        let more = lines.len().saturating_sub(MOST_LINES);
        lines.into_iter().take(MOST_LINES).for_each(|(tone, verb, text)| say(tone, verb, text));
        if more > 0 {
            say(Tone::Plain, "", format!("and {more} more"));
        }
    }
}

fn title(kind: &Kind, object: &Object) -> String {
    let place = object.namespace().map(|namespace| format!("{namespace}/")).unwrap_or_default();
    format!("{} {place}{}", kind.kind, object.name())
}

fn compare(
    role: Role,
    kind: &Kind,
    earlier: Option<Seen>,
    object: Arc<Object>,
    lines: &mut Vec<Line>,
) -> Seen {
    let (title, value) = (title(kind, &object), object.value());
    let mut was = Health::Unknown;
    match earlier {
        None => {
            lines.push((Tone::Plain, if role == Role::Parent { "Parent" } else { "Child" }, title.clone()))
        }
        Some(earlier) => {
            let changes = describe::changes(&earlier.object.value(), &value, kind.is_secret());
            if !changes.is_empty() {
                lines.push((Tone::Plain, "Changed", format!("{title}\n  {}", changes.join("\n  "))));
            }
            was = earlier.health;
        }
    }
    let health = describe::health(&value);
    let with = |words: &str| if words.is_empty() { title.clone() } else { format!("{title}: {words}") };
    match &health {
        _ if health == was => {}
        Health::Waiting(why) => lines.push((Tone::Warning, "Waiting", with(why))),
        Health::Ready(how) => lines.push((Tone::Good, "Ready", with(how))),
        Health::Failing(why) => lines.push((Tone::Bad, "Failing", with(why))),
        Health::Unknown if matches!(was, Health::Failing(_)) => lines.push((Tone::Good, "Recovered", title)),
        Health::Unknown | Health::Stale => {}
    }
    Seen { object, health }
}

/// None for an Event about something else than a parent.
fn event(event: &Object, parents: &HashSet<String>) -> Option<Line> {
    let event = event.value();
    let about = &event["involvedObject"];
    let [kind, name, reason, message] =
        [&about["kind"], &about["name"], &event["reason"], &event["message"]].map(text);
    let tone = if event["type"] == "Warning" { Tone::Warning } else { Tone::Plain };
    parents
        .contains(text(&about["uid"]))
        .then(|| (tone, "Event", format!("{kind} {name}: {reason}: {message}")))
}
