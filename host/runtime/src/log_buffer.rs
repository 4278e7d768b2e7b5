//! The last lines of the log that are about each plugin, for `homeostat logs`.

use std::collections::{HashMap, VecDeque};
use std::fmt::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use homeostat_core::model::text::cut;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};
use tracing::field::{Field, Visit};
use tracing::{Event, Subscriber};
use tracing_subscriber::layer::{Context, Layer};

/// For each plugin.
const MAX_BYTES: usize = 1 << 20;
const MAX_MESSAGE: usize = 8 << 10;

/// A layer of the log. It keeps the events that have the field `plugin`.
#[derive(Clone, Default)]
pub struct LogBuffer(Arc<Mutex<HashMap<String, watch::Sender<Lines>>>>);

/// Its members are named as in the JSON log.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Line {
    /// Of one width, so that times compare as their texts do.
    pub timestamp: String,
    pub level: String,
    pub message: String,
    pub plugin: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Page {
    pub lines: Vec<Line>,
    /// The number of the line that the next page starts from.
    pub next: u64,
    /// How many lines, about any parent, had already gone from the buffer.
    pub missed: u64,
    /// The host's time, written as a line's.
    pub now: String,
}

#[derive(Default)]
struct Lines {
    kept: VecDeque<Line>,
    /// The number of the oldest.
    first: u64,
    bytes: usize,
}

fn now() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}

impl Line {
    fn bytes(&self) -> usize {
        let texts =
            [&self.timestamp, &self.level, &self.message, &self.plugin].into_iter().chain(&self.parent);
        size_of::<Self>() + texts.map(String::len).sum::<usize>()
    }

    /// `name` is `NAMESPACE/NAME` or `NAME`. The log puts a kind or a controller beside that.
    fn is_about(&self, name: &str) -> bool {
        self.parent.as_ref().is_some_and(|parent| parent.split(' ').any(|word| word == name))
    }
}

impl Lines {
    fn push(&mut self, line: Line) {
        self.bytes += line.bytes();
        self.kept.push_back(line);
        while self.bytes > MAX_BYTES
            && let Some(oldest) = self.kept.pop_front()
        {
            (self.bytes, self.first) = (self.bytes - oldest.bytes(), self.first + 1);
        }
    }

    fn page(&self, from: Option<u64>, parent: Option<&str>) -> Page {
        let next = self.first + self.kept.len() as u64;
        // A higher number is from before the plugin was removed and added again.
        let from = from.filter(|from| *from <= next).unwrap_or(self.first);
        let unread = self.kept.range(from.saturating_sub(self.first) as usize..);
        let lines = unread.filter(|line| parent.is_none_or(|name| line.is_about(name))).cloned().collect();
        Page { lines, next, missed: self.first.saturating_sub(from), now: now() }
    }
}

impl LogBuffer {
    pub(crate) fn add(&self, plugin: &str) {
        self.0.lock().entry(plugin.into()).or_default();
    }

    pub(crate) fn remove(&self, plugin: &str) {
        self.0.lock().remove(plugin);
    }

    /// The lines from the number `from` on, or all that are kept. Where there are none it waits for one, but no longer
    /// than `wait`. None for a plugin that this host does not have.
    pub(crate) async fn read(
        &self,
        plugin: &str,
        parent: Option<&str>,
        mut from: Option<u64>,
        wait: Duration,
    ) -> Option<Page> {
        let mut lines = self.0.lock().get(plugin)?.subscribe();
        let deadline = Instant::now() + wait;
        loop {
            let page = lines.borrow_and_update().page(from, parent);
            let is_due = !page.lines.is_empty() || page.missed > 0 || Instant::now() >= deadline;
            if is_due || !matches!(timeout_at(deadline, lines.changed()).await, Ok(Ok(()))) {
                return Some(page);
            }
            from = Some(page.next);
        }
    }
}

#[derive(Default)]
struct Fields {
    plugin: String,
    parent: Option<String>,
    message: String,
    others: String,
}

impl Visit for Fields {
    fn record_str(&mut self, field: &Field, value: &str) {
        self.record_debug(field, &format_args!("{value}"));
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        match field.name() {
            "plugin" => self.plugin = format!("{value:?}"),
            "parent" => self.parent = Some(format!("{value:?}")),
            "message" => self.message = format!("{value:?}"),
            name => _ = write!(self.others, " {name}={value:?}"),
        }
    }
}

impl<S: Subscriber> Layer<S> for LogBuffer {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        if event.metadata().fields().field("plugin").is_none() {
            return;
        }
        let mut fields = Fields::default();
        event.record(&mut fields);
        let Fields { plugin, parent, message, others } = fields;
        let Some(lines) = self.0.lock().get(&plugin).cloned() else { return };
        let (level, message) = (event.metadata().level().to_string(), cut(&(message + &others), MAX_MESSAGE));
        lines.send_modify(|lines| lines.push(Line { timestamp: now(), level, message, plugin, parent }));
    }
}

#[cfg(test)]
mod tests {
    use tracing_subscriber::prelude::*;

    use super::*;

    fn messages(page: &Page) -> Vec<&str> {
        page.lines.iter().map(|line| line.message.as_str()).collect()
    }

    #[tokio::test(start_paused = true)]
    async fn a_reader_waits_for_a_line_of_its_own_plugin_and_parent() {
        let (buffer, wait) = (LogBuffer::default(), Duration::from_secs(5));
        let _log = tracing::subscriber::set_default(tracing_subscriber::registry().with(buffer.clone()));
        ["a", "b"].into_iter().for_each(|plugin| buffer.add(plugin));
        let writing = async {
            for (plugin, parent) in
                [("b", "Toy x/y"), ("a", "Toy x/yz"), ("unknown", "Toy x/y"), ("a", "Toy x/y")]
            {
                tokio::time::sleep(wait / 10).await;
                tracing::info!(plugin, %parent, count = 2, "of {plugin}");
            }
        };
        let (page, ()) = tokio::join!(buffer.read("a", Some("x/y"), Some(0), wait), writing);
        let page = page.unwrap();
        assert_eq!((messages(&page), page.next), (vec!["of a count=2"], 2));
        assert!(buffer.read("a", None, Some(2), wait).await.unwrap().lines.is_empty());
        assert!(buffer.read("unknown", None, None, wait).await.is_none());
    }

    #[test]
    fn the_oldest_lines_go_and_a_slow_reader_is_told_how_many() {
        let mut lines = Lines::default();
        (0..3000)
            .for_each(|number| lines.push(Line { message: format!("{number:1000}"), ..Line::default() }));
        let page = lines.page(Some(10), None);
        assert!(lines.bytes <= MAX_BYTES && page.missed > 0);
        assert_eq!((10 + page.missed + page.lines.len() as u64, page.next), (3000, 3000));
        assert_eq!(messages(&page).last().unwrap().trim(), "2999");
        assert_eq!(lines.page(None, None).missed, 0);
    }
}
