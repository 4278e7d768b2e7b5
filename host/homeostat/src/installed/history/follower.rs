//! Reads a plugin's log from whichever replica runs it.

use std::collections::HashMap;
use std::time::Duration;

use homeostat_cluster::Cluster;
use homeostat_runtime::log_buffer::{Line, Page};
use homeostat_runtime::plugin_object::Replica;
use homeostat_runtime::server::history_protocol::{LOGS_PATH, LogRequest};

use super::client;
use super::error::HistoryError;
use crate::installed::plugin_status;

/// Well beyond the time for which a host waits for a line.
const TIMEOUT: Duration = Duration::from_secs(15);

pub struct Follower {
    cluster: Cluster,
    plugin: String,
    parent: Option<String>,
    /// The one that answered last.
    replica: Option<Replica>,
    /// By identity, the number of each replica's next line.
    positions: HashMap<String, u64>,
    /// The time of the first answer. A later replica's older lines are from a term that is long over.
    began: Option<String>,
}

pub enum Entry {
    Line(Line),
    /// For the reader, and no part of the log.
    Note(String),
}

impl Follower {
    pub fn new(cluster: Cluster, plugin: String, parent: Option<String>) -> Self {
        Self { cluster, plugin, parent, replica: None, positions: HashMap::new(), began: None }
    }

    /// At first, all that is kept. After that what is new, for which it waits some seconds.
    pub async fn read(&mut self) -> anyhow::Result<Vec<Entry>> {
        let status = plugin_status::status(&self.cluster, &self.plugin).await?;
        let holder = status.host.ok_or_else(|| HistoryError::NoHost(self.plugin.clone()))?;
        match self.replica.replace(holder.clone()) {
            Some(former) if former.identity != holder.identity => {
                // One that has ended took its last lines with it.
                let mut entries = self.fetch(&former, false).await.unwrap_or_default();
                let name = holder.pod.as_ref().unwrap_or(&holder.identity);
                entries.push(Entry::Note(format!("Plugin {} now runs on {name}.", self.plugin)));
                Ok(entries)
            }
            former => Ok(self.fetch(&holder, former.is_some()).await?),
        }
    }

    async fn fetch(&mut self, replica: &Replica, waits: bool) -> Result<Vec<Entry>, HistoryError> {
        let from = self.positions.get(&replica.identity).copied();
        let (host, plugin, parent) = (replica.identity.clone(), self.plugin.clone(), self.parent.clone());
        let request = LogRequest { host, plugin, parent, from, waits };
        let reply = client::post(&self.cluster, replica, LOGS_PATH, &request, TIMEOUT).await?;
        let Page { mut lines, next, missed, now } =
            serde_json::from_slice(&reply.unwrap_or_default()).map_err(HistoryError::Unreadable)?;
        match &self.began {
            Some(began) => lines.retain(|line| from.is_some() || line.timestamp >= *began),
            None => self.began = Some(now),
        }
        self.positions.insert(replica.identity.clone(), next);
        let gap =
            (missed > 0).then(|| format!("{missed} lines left the host's buffer before they were read."));
        Ok(gap.map(Entry::Note).into_iter().chain(lines.into_iter().map(Entry::Line)).collect())
    }
}
