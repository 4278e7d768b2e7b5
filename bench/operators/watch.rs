//! Waiting for a change to a collection, at the cost of one watch.

use std::{pin::Pin, time::Instant};

use futures::{AsyncBufRead, AsyncBufReadExt};
use http::Request;
use serde::Deserialize;

use super::server::{Header, Server, parse};
use crate::support::OrFail;

pub const DEPLOYMENTS: &str = "/apis/apps/v1/deployments";
pub const LEASES: &str = "/apis/coordination.k8s.io/v1/namespaces/homeostat-system/leases";

#[derive(Deserialize)]
struct Event {
    r#type: String,
    object: Header,
}

pub struct Watch<'a> {
    server: &'a Server,
    collection: String,
    resource_version: String,
    events: Pin<Box<dyn AsyncBufRead>>,
}

impl<'a> Watch<'a> {
    pub async fn of_parents(server: &'a Server, group: &str) -> Self {
        Self::open(server, &format!("/apis/{group}/v1/webapps")).await
    }

    /// Sees the changes from now on.
    pub async fn open(server: &'a Server, collection: &str) -> Self {
        let list: Header = parse(&server.get(&format!("{collection}?limit=1")).await);
        Self::resume(server, collection, &list.metadata.resource_version).await
    }

    async fn resume(server: &'a Server, collection: &str, version: &str) -> Self {
        let request = Request::get(format!("{collection}?watch=true&resourceVersion={version}"));
        let events = server.client.request_stream(request.body(Vec::new()).unwrap()).await;
        let events = Box::pin(events.or_fail(&format!("watch {collection}")));
        Self { server, collection: collection.to_owned(), resource_version: version.to_owned(), events }
    }

    /// The name of the next object to be written whose JSON holds `text`.
    pub async fn next_with(&mut self, text: &str) -> String {
        self.next_where(|event| event.contains(text)).await
    }

    /// The name of the next object to be written whose event, as JSON, passes `test`.
    pub async fn next_where(&mut self, test: impl Fn(&str) -> bool) -> String {
        loop {
            let mut line = String::new();
            // The server ends a watch whose reader falls behind.
            if self.events.read_line(&mut line).await.is_err() || !line.ends_with('\n') {
                *self = Self::resume(self.server, &self.collection, &self.resource_version).await;
                continue;
            }
            let Event { r#type, object } = parse(&line);
            // A replica deletes its own Lease when it stops. Nothing else may go.
            let is_expected = r#type != "ERROR" && (r#type != "DELETED" || self.collection == LEASES);
            assert!(is_expected, "the watch of {} gave {line}", self.collection);
            self.resource_version = object.metadata.resource_version;
            if r#type != "DELETED" && test(&line) {
                return object.metadata.name;
            }
        }
    }

    /// When the object `name` was next written with `text` in its JSON.
    pub async fn sees(&mut self, name: &str, text: &str) -> Instant {
        while self.next_with(text).await != name {}
        Instant::now()
    }
}
