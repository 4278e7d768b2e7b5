//! Serves the operators' history and the plugins' logs. It listens on loopback alone, so that from elsewhere only a port-forward reaches it.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use axum::Router;
use axum::extract::State;
use axum::response::IntoResponse;
use axum::routing::post;
use bytes::Bytes;
use homeostat_cluster::ParentId;
use http::{HeaderMap, StatusCode, header};
use serde::de::DeserializeOwned;
use tokio::net::TcpListener;
use tokio_util::sync::DropGuard;

use super::listener;
use crate::context::HostContext;
use crate::context::status_registry::StatusRegistry;
use crate::log_buffer::LogBuffer;
use crate::server::history_protocol::{
    HistoryQuery, HistoryRequest, LOGS_PATH, LogRequest, MARK, PATH, PassChoice,
};

/// Short, since only between two requests does `logs` look whether another replica has taken over.
const LOG_WAIT: Duration = Duration::from_secs(3);

#[derive(Clone, Copy)]
pub struct HistoryConfig {
    /// With 0 it takes any free one.
    pub port: u16,
    /// Whether a recording may hold the values of Secrets.
    pub record_secrets: bool,
}

pub struct Listener {
    socket: TcpListener,
    pub port: u16,
    record_secrets: bool,
}

struct HistoryService {
    statuses: StatusRegistry,
    logs: Option<LogBuffer>,
    identity: String,
    namespace: String,
    record_secrets: bool,
}

impl HistoryConfig {
    pub async fn bind(self) -> anyhow::Result<Listener> {
        let port = self.port;
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
        let socket = socket.with_context(|| {
            format!("cannot listen on 127.0.0.1:{port}; choose another with --history-port")
        })?;
        let address = socket.local_addr()?;
        tracing::info!("serving history on {address}");
        Ok(Listener { socket, port: address.port(), record_secrets: self.record_secrets })
    }
}

impl Listener {
    pub(crate) fn start(self, host: &HostContext) -> DropGuard {
        let service = HistoryService {
            statuses: host.statuses.clone(),
            logs: host.logs.clone(),
            identity: host.replica.identity.clone(),
            namespace: host.cluster.namespace().into(),
            record_secrets: self.record_secrets,
        };
        let routes = Router::new()
            .route(PATH, post(serve))
            .route(LOGS_PATH, post(serve_logs))
            .with_state(Arc::new(service));
        listener::serve(self.socket, routes)
    }
}

#[derive(Debug, thiserror::Error)]
enum HistoryError {
    #[error("this port is for `homeostat explain`, `record` and `logs`")]
    FromBrowser,
    #[error("the host cannot read the request: {0}")]
    Malformed(serde_json::Error),
    #[error("this is another host")]
    OtherHost,
    #[error("host {host} is not running plugin {plugin}")]
    NotRunning { host: String, plugin: String },
    #[error("the host is embedded in a program, which has its log")]
    NoLogs,
    #[error("there is no such parent")]
    NoSuchParent,
    #[error("the host gives out no Secrets unless it is started with --record-secrets")]
    SecretsWithheld,
    /// There is no such pass, or it cannot be written out.
    #[error(transparent)]
    Unavailable(Box<dyn std::error::Error + Send + Sync>),
}

impl HistoryError {
    fn unavailable(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Unavailable(error.into())
    }

    fn status(&self) -> StatusCode {
        match self {
            Self::FromBrowser | Self::SecretsWithheld => StatusCode::FORBIDDEN,
            Self::Malformed(_) => StatusCode::BAD_REQUEST,
            Self::OtherHost => StatusCode::MISDIRECTED_REQUEST,
            Self::NotRunning { .. } => StatusCode::SERVICE_UNAVAILABLE,
            Self::NoSuchParent => StatusCode::NOT_FOUND,
            Self::NoLogs | Self::Unavailable(_) => StatusCode::CONFLICT,
        }
    }
}

async fn serve(
    State(service): State<Arc<HistoryService>>,
    headers: HeaderMap,
    body: Bytes,
) -> impl IntoResponse {
    reply(service.answer(&headers, &body).await)
}

async fn serve_logs(
    State(service): State<Arc<HistoryService>>,
    headers: HeaderMap,
    body: Bytes,
) -> impl IntoResponse {
    reply(service.log_page(&headers, &body).await)
}

fn reply(answer: Result<String, HistoryError>) -> impl IntoResponse {
    match answer {
        Ok(text) => (StatusCode::OK, [(MARK, "1")], text),
        Err(error) => (error.status(), [(MARK, "1")], error.to_string()),
    }
}

/// A web page can reach loopback too, even under a name of its own that it has pointed there.
fn is_from_a_browser(headers: &HeaderMap) -> bool {
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let name = host.rsplit_once(':').map_or(host, |(name, _)| name);
    !matches!(name, "127.0.0.1" | "localhost") || headers.contains_key(header::ORIGIN)
}

fn parse<T: DeserializeOwned>(headers: &HeaderMap, body: &[u8]) -> Result<T, HistoryError> {
    if is_from_a_browser(headers) {
        return Err(HistoryError::FromBrowser);
    }
    serde_json::from_slice(body).map_err(HistoryError::Malformed)
}

impl HistoryService {
    async fn log_page(&self, headers: &HeaderMap, body: &[u8]) -> Result<String, HistoryError> {
        let LogRequest { host, plugin, parent, from, waits } = parse(headers, body)?;
        if host != self.identity {
            return Err(HistoryError::OtherHost);
        }
        let logs = self.logs.as_ref().ok_or(HistoryError::NoLogs)?;
        let page =
            logs.read(&plugin, parent.as_deref(), from, if waits { LOG_WAIT } else { Duration::ZERO }).await;
        let page = page.ok_or(HistoryError::NotRunning { host, plugin })?;
        serde_json::to_string(&page).map_err(HistoryError::unavailable)
    }

    async fn answer(&self, headers: &HeaderMap, body: &[u8]) -> Result<String, HistoryError> {
        let HistoryRequest { host, plugin, controller, namespace, name, query } = parse(headers, body)?;
        if host != self.identity {
            return Err(HistoryError::OtherHost);
        }
        let Some(operator) = self.statuses.get(&plugin).and_then(|status| status.operator) else {
            return Err(HistoryError::NotRunning { host, plugin });
        };
        let id = ParentId { controller, namespace, name };
        let HistoryQuery::Recording { pass, secrets } = query else {
            let account = operator.account(&id).ok_or(HistoryError::NoSuchParent)?;
            return serde_json::to_string(&account).map_err(HistoryError::unavailable);
        };
        if secrets && !self.record_secrets {
            return Err(HistoryError::SecretsWithheld);
        }
        let capture = match pass {
            PassChoice::LastFailed => operator.failure(&id).ok_or(HistoryError::NoSuchParent)?,
            PassChoice::Now | PassChoice::Next => {
                let coming =
                    operator.capture(&id, pass == PassChoice::Now).ok_or(HistoryError::NoSuchParent)?;
                // An operator runs for as long as anyone holds it.
                drop(operator);
                coming.await
            }
        };
        let capture = capture.map_err(HistoryError::unavailable)?;
        tracing::info!(plugin, parent = %id, secrets, "a recording was asked for");
        let recording = match secrets {
            true => capture.with_secrets(&self.namespace),
            false => capture.without_secrets(&self.namespace).await.map_err(HistoryError::unavailable)?,
        };
        recording.text().map_err(HistoryError::unavailable)
    }
}
