//! Asks the host that runs a plugin about one parent, or for its log.

use super::error::HistoryError;
use super::parent::Parent;
use bytes::Bytes;
use homeostat_cluster::{Cluster, port_forward};
use homeostat_core::model::text::{cut, printable};
use homeostat_runtime::plugin_object::Replica;
use homeostat_runtime::server::history_protocol::{HistoryQuery, HistoryRequest, MARK, PATH};
use http::{Request, StatusCode, header};
use serde::Serialize;
use std::time::Duration;

/// None where the host does not count the object among the controller's parents.
pub async fn ask(
    cluster: &Cluster,
    parent: &Parent,
    query: HistoryQuery,
    timeout: Duration,
) -> Result<Option<Bytes>, HistoryError> {
    let plugin = &parent.plugin;
    let host = parent.status.host.as_ref().ok_or_else(|| HistoryError::NoHost(plugin.clone()))?;
    let body = HistoryRequest {
        host: host.identity.clone(),
        plugin: plugin.clone(),
        controller: parent.controller.clone(),
        namespace: parent.target.namespace.clone(),
        name: parent.target.name.clone(),
        query,
    };
    match (post(cluster, host, PATH, &body, timeout).await, query) {
        (Err(HistoryError::Silent { .. }), HistoryQuery::Recording { .. }) => {
            Err(HistoryError::NoRecording(timeout))
        }
        (reply, _) => reply,
    }
}

/// One request to a replica's history port. None where it has not found what was asked for.
pub async fn post(
    cluster: &Cluster,
    host: &Replica,
    path: &'static str,
    body: &impl Serialize,
    timeout: Duration,
) -> Result<Option<Bytes>, HistoryError> {
    let port = host.history_port.ok_or_else(|| HistoryError::NoHistoryPort(host.identity.clone()))?;
    let place = match &host.pod {
        Some(pod) => format!("port {port} of Pod {}/{pod}", cluster.namespace()),
        None => format!("127.0.0.1:{port} (it is in no Pod, so only its own machine can ask it)"),
    };
    let request = Request::post(path)
        .header(header::HOST, format!("127.0.0.1:{port}"))
        .header(header::CONTENT_TYPE, "application/json")
        .body(serde_json::json!(body).to_string().into())
        .expect("the path and the headers are valid");
    let unreachable = |why: &str| HistoryError::Unreachable {
        host: host.identity.clone(),
        place: place.clone(),
        why: why.into(),
    };
    let reply = tokio::time::timeout(
        timeout,
        port_forward::send(cluster.api(), cluster.namespace(), host.pod.as_deref(), port, request),
    )
    .await;
    let reply = reply.map_err(|_| HistoryError::Silent {
        host: host.identity.clone(),
        place: place.clone(),
        timeout,
    })?;
    let reply = reply.map_err(|why| unreachable(&why.to_string()))?;
    match reply.status() {
        _ if !reply.headers().contains_key(MARK) => Err(unreachable("another program answers there")),
        StatusCode::MISDIRECTED_REQUEST => Err(unreachable("another host answers there")),
        StatusCode::OK => Ok(Some(reply.into_body())),
        StatusCode::NOT_FOUND => Ok(None),
        _ => Err(HistoryError::Refused(printable(&cut(String::from_utf8_lossy(reply.body()).trim(), 1000)))),
    }
}
