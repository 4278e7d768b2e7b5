//! Sends one request. It has a deadline, and a few jittered retries where it is safe to repeat.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use homeostat_core::model::contract::{HostError, reason};
use http::{Method, Request, Response, StatusCode, header};
use kube::client::Body;
use tokio::sync::Semaphore;

use super::connection::Connection;
use super::fence::Fence;
use super::request::ApiRequest;
use super::response;
use crate::metrics::RequestMetrics;

const ATTEMPTS: u32 = 4;

/// Why one attempt failed.
pub(crate) struct AttemptError {
    pub error: HostError,
    /// None unless the server answered with an error status.
    pub code: Option<StatusCode>,
    pub retry_after: Option<Duration>,
}

impl From<HostError> for AttemptError {
    fn from(error: HostError) -> Self {
        Self { error, code: None, retry_after: None }
    }
}

#[derive(Clone)]
pub struct Transport {
    pub connection: Arc<Connection>,
    pub timeout: Duration,
    /// The service account that writes impersonate.
    pub account: Option<String>,
    /// Bounds one plugin's requests, so that it cannot crowd out the others.
    pub permits: Option<Arc<Semaphore>>,
    /// Every request but a GET must pass it.
    pub fence: Option<Fence>,
    pub metrics: Arc<RequestMetrics>,
}

impl Transport {
    pub fn new(connection: Connection, timeout: Duration) -> Self {
        Self {
            connection: Arc::new(connection),
            timeout,
            account: None,
            permits: None,
            fence: None,
            metrics: Arc::default(),
        }
    }

    /// Also for the requests that are upgraded to a WebSocket.
    pub async fn client(&self) -> Result<kube::Client, HostError> {
        self.connection.client().await.map_err(|error| HostError::new(reason::UNAVAILABLE, error.to_string()))
    }

    pub(super) async fn send(&self, request: ApiRequest) -> Result<Bytes, HostError> {
        let (mut attempts, mut maybe_applied) = (0, false);
        loop {
            let AttemptError { error, retry_after, .. } = match self.attempt(&request).await {
                Ok(bytes) => return Ok(bytes),
                Err(failed) => failed,
            };
            attempts += 1;
            maybe_applied |= error.maybe_applied;
            // A timeout has used up the caller's time. After a 429 nothing was done, so any request is safe.
            let may_retry = error.is_transient()
                && !error.is(reason::TIMEOUT)
                && (request.idempotent || error.is(reason::TOO_MANY_REQUESTS));
            let pause = retry_after.unwrap_or(Duration::from_millis(50 << attempts));
            if !may_retry || attempts == ATTEMPTS || pause > self.timeout {
                return Err(HostError {
                    maybe_applied: maybe_applied && request.method != Method::GET,
                    ..error
                });
            }
            tokio::time::sleep(pause.mul_f64(rand::random_range(1.0..1.5))).await;
        }
    }

    pub(super) async fn attempt(&self, request: &ApiRequest) -> Result<Bytes, AttemptError> {
        let _permit = match &self.permits {
            Some(permits) => permits.acquire().await.ok(),
            None => None,
        };
        let Some(fence) = self.fence.as_ref().filter(|_| request.method != Method::GET) else {
            return self.exchange(request).await;
        };
        let (transport, request) = (self.clone(), request.clone());
        let reply = fence.admit(self.timeout, async move { transport.exchange(&request).await }).await?;
        if reply.as_ref().is_err_and(|failed| failed.error.maybe_applied) {
            fence.note_unsure_write();
        }
        reply
    }

    async fn exchange(&self, request: &ApiRequest) -> Result<Bytes, AttemptError> {
        self.with_timeout(async {
            let body = self.open(request).await?.collect_bytes().await;
            body.map_err(|error| AttemptError::from(response::unreachable(&error)))
        })
        .await
    }

    pub(super) async fn with_timeout<T>(
        &self,
        work: impl Future<Output = Result<T, AttemptError>>,
    ) -> Result<T, AttemptError> {
        tokio::time::timeout(self.timeout, work).await.unwrap_or_else(|_| {
            let message = format!("the API server did not answer within {:?}", self.timeout);
            Err(HostError { maybe_applied: true, ..HostError::new(reason::TIMEOUT, message) }.into())
        })
    }

    /// Returns as soon as the server has begun to answer.
    pub(super) async fn open(&self, request: &ApiRequest) -> Result<Body, AttemptError> {
        let mut builder = Request::builder()
            .method(&request.method)
            .uri(&request.uri)
            .header(header::ACCEPT, request.accept)
            .header(header::CONTENT_TYPE, request.content_type)
            .header(header::USER_AGENT, concat!("homeostat/", env!("CARGO_PKG_VERSION")));
        if let Some(account) = self.account.as_ref().filter(|_| request.as_account) {
            builder = builder.header("Impersonate-User", account);
        }
        let outgoing = builder.body(Body::from(request.body.clone()));
        let outgoing = outgoing.map_err(|error| HostError::new(reason::INVALID, error.to_string()))?;
        let client = self.client().await?;
        // Renewing the login may have outlasted the lease.
        self.fence.iter().filter(|_| request.method != Method::GET).try_for_each(|fence| fence.check())?;
        let in_flight = self.metrics.begin(&request.method);
        let response = client.send(outgoing).await.map_err(|error| response::unreachable(&error))?;
        let code = response.status();
        in_flight.answered(code);
        if code.is_success() {
            return Ok(response.into_body());
        } else if code == StatusCode::UNAUTHORIZED {
            self.connection.was_rejected();
        }
        let retry_after = retry_after(&response);
        let body = response.into_body().collect_bytes().await.unwrap_or_default();
        Err(AttemptError {
            error: response::from_status(code.as_u16(), &body),
            code: Some(code),
            retry_after,
        })
    }
}

fn retry_after(response: &Response<Body>) -> Option<Duration> {
    response.headers().get(header::RETRY_AFTER)?.to_str().ok()?.parse().ok().map(Duration::from_secs)
}
