//! One HTTP request, from its path to its reply, within bounds of size and time.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use homeostat_core::model::contract::{Failure, reason};
use homeostat_core::model::invalid::Invalid;
use homeostat_core::plugin::reachability;
use homeostat_core::plugin::webhook::Route;
use homeostat_core::webhook::admission::{Answer, Outcome};
use homeostat_core::webhook::{admission, conversion};
use http::header::{CONNECTION, CONTENT_TYPE};
use http::{HeaderValue, Method, Request, Response, StatusCode};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Incoming};
use tokio::time::{Instant, timeout_at};

use super::backend::Backend;
use super::metrics::Metrics;
use super::registry::{Entry, LoadState, WebhookRegistry};

/// An object and its old self, of 3 MiB each, with room to spare.
const ADMISSION_MIB: usize = 8;
/// A whole list comes in one request.
const CONVERSION_MIB: usize = 128;
const REACHABILITY_MIB: usize = 1;
/// Under the 30 seconds that the API server waits at most.
const MAX_WAIT: Duration = Duration::from_secs(25);

pub struct Handler {
    pub registry: WebhookRegistry,
    pub metrics: Metrics,
}

/// Why there is no review in reply. The API server then applies the failure policy.
#[derive(Debug, thiserror::Error)]
enum Rejection {
    #[error("no webhook has this path")]
    NotFound,
    #[error("a webhook takes POST")]
    NotPost,
    #[error("the request is larger than {mib} MiB")]
    TooLarge { mib: usize },
    #[error("{0}")]
    Malformed(Invalid),
    #[error("homeostat ran out of time waiting for {0}")]
    Timeout(&'static str),
}

impl Rejection {
    fn status(&self) -> StatusCode {
        match self {
            Self::NotFound => StatusCode::NOT_FOUND,
            Self::NotPost => StatusCode::METHOD_NOT_ALLOWED,
            Self::TooLarge { .. } => StatusCode::PAYLOAD_TOO_LARGE,
            Self::Malformed(_) => StatusCode::BAD_REQUEST,
            Self::Timeout(_) => StatusCode::SERVICE_UNAVAILABLE,
        }
    }
}

/// `what` names the work in the rejection, if the deadline comes first.
async fn within<T>(
    deadline: Instant,
    what: &'static str,
    work: impl Future<Output = T>,
) -> Result<T, Rejection> {
    timeout_at(deadline, work).await.map_err(|_| Rejection::Timeout(what))
}

async fn read(body: Incoming, mib: usize, deadline: Instant) -> Result<Bytes, Rejection> {
    if body.size_hint().lower() > (mib as u64) << 20 {
        return Err(Rejection::TooLarge { mib });
    }
    match within(deadline, "the request's body", Limited::new(body, mib << 20).collect()).await? {
        Ok(body) => Ok(body.to_bytes()),
        Err(error) if error.is::<LengthLimitError>() => Err(Rejection::TooLarge { mib }),
        Err(_) => Err(Rejection::Malformed(Invalid::new("the request's body broke off"))),
    }
}

/// It needs no plugin, so a replica that has loaded none answers too.
async fn confirm_reachable(body: Incoming) -> Result<String, Rejection> {
    let body = read(body, REACHABILITY_MIB, Instant::now() + MAX_WAIT).await?;
    let review = admission::Review::parse(&body).map_err(Rejection::Malformed)?;
    let answer = Answer { outcome: Outcome::Denied(reachability::DENIAL.into()), warnings: Vec::new() };
    let mut reply = review.reply(&answer);
    // In audit logs and metrics, a 403 would look like a right that the host lacks.
    reply["response"]["status"]["code"] = StatusCode::BAD_REQUEST.as_u16().into();
    reply["response"]["status"]["reason"] = "BadRequest".into();
    Ok(reply.to_string())
}

impl Handler {
    pub async fn respond(&self, request: Request<Incoming>) -> Response<Full<Bytes>> {
        let route = Route::parse(request.uri().path());
        let is_check = request.uri().path() == reachability::PATH;
        let label = if is_check { reachability::PATH.into() } else { self.label(route.as_ref()) };
        let mut flight = self.metrics.begin(label);
        let outcome = match &route {
            None if is_check => confirm_reachable(request.into_body()).await,
            None => Err(Rejection::NotFound),
            Some(_) if request.method() != Method::POST => Err(Rejection::NotPost),
            Some(Route::Convert { plugin }) => self.convert(plugin, request.into_body()).await,
            Some(route) => self.admit(route, request.into_body()).await,
        };
        let (code, body) = outcome.map_or_else(
            |rejection| (rejection.status(), rejection.to_string()),
            |review| (StatusCode::OK, review),
        );
        flight.code = Some(code);
        let mut response = Response::new(Full::from(body));
        *response.status_mut() = code;
        let format = if code.is_success() { "application/json" } else { "text/plain; charset=utf-8" };
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(format));
        if !code.is_success() {
            // The next try may then reach another replica.
            response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        }
        response
    }

    /// Anyone may ask for any path, so only those that are served get series of their own.
    fn label(&self, route: Option<&Route>) -> String {
        let is_served = |route: &&Route| {
            self.registry.entry(route.plugin()).is_some_and(|entry| {
                matches!(route, Route::Convert { .. })
                    || admission_backends(&entry).any(|it| it.webhook(route).is_some())
            })
        };
        route.filter(is_served).map_or_else(|| "unknown".into(), Route::to_string)
    }

    async fn admit(&self, route: &Route, body: Incoming) -> Result<String, Rejection> {
        let (plugin, arrived) = (route.plugin(), Instant::now());
        let loaded = self
            .registry
            .wait_for(plugin, |entry| (entry.load_state != LoadState::Loading).then(|| entry.clone()));
        let entry = within(arrived + MAX_WAIT, "the plugin to load", loaded).await?;
        let deadline = arrived + entry.live.as_ref().map_or(MAX_WAIT, |live| live.timeout());
        // The body is read only by a worker, so a request that waits takes next to no memory.
        let _worker = match &entry.live {
            Some(live) => {
                Some(within(deadline, "one of limits.admissionWorkers", live.workers.acquire()).await?)
            }
            None => None,
        };
        let review = admission::Review::parse(&read(body, ADMISSION_MIB, deadline).await?)
            .map_err(Rejection::Malformed)?;
        let namespace = self.registry.cluster.namespace();
        let with_webhook = |backend: &Arc<Backend>| {
            let webhook = backend.webhook(route)?;
            review.is_for(webhook, &backend.program, namespace).then(|| (backend.clone(), webhook.clone()))
        };
        // The request may be for a webhook that only the version on its way has.
        let pick = |entry: &Entry| {
            let found = admission_backends(entry).find_map(with_webhook);
            (found.is_some() || !entry.is_behind).then_some(found)
        };
        let found = match pick(&entry) {
            Some(found) => found,
            None => {
                within(deadline, "the live version to load", self.registry.wait_for(plugin, pick)).await?
            }
        };
        let Some((backend, webhook)) = found else {
            // The registration belongs to an earlier version.
            return Ok(review.reply(&Answer::allowed()).to_string());
        };
        let answer = backend.admit(&webhook, &review, deadline).await;
        self.metrics.admitted(plugin, &webhook.name, &answer.outcome);
        Ok(review.reply(&answer).to_string())
    }

    async fn convert(&self, plugin: &str, body: Incoming) -> Result<String, Rejection> {
        let deadline = Instant::now() + MAX_WAIT;
        let known = self.registry.wait_for(plugin, |entry| Some(entry.converting.clone()));
        let workers = within(deadline, "the plugin to load", known).await?;
        let _worker = within(deadline, "other conversions", workers.acquire()).await?;
        let review = conversion::Review::parse(&read(body, CONVERSION_MIB, deadline).await?)
            .map_err(Rejection::Malformed)?;
        let pick = |entry: &Entry| match entry.converters().find(|program| review.is_known_to(program)) {
            Some(program) => Some(Ok(program.clone())),
            None if entry.load_state == LoadState::Removed => {
                Some(Err(Failure::new(reason::NOT_SERVED, format!("plugin {plugin} has been removed"))))
            }
            None => {
                self.registry.ask_for_converter(entry);
                None
            }
        };
        let converter = self.registry.wait_for(plugin, pick);
        let converted =
            match within(deadline, "a version of the plugin that converts this", converter).await? {
                Ok(program) => (within(deadline, "the plugin's `convert`", review.convert(&program)).await?)
                    .map_err(|failure| Failure {
                        message: format!("plugin {plugin} cannot convert {}", failure.message),
                        ..failure
                    }),
                Err(why) => Err(why),
            };
        Ok(review.reply(&converted))
    }
}

fn admission_backends(entry: &Entry) -> impl Iterator<Item = &Arc<Backend>> {
    entry.live.iter().chain(&entry.former)
}
