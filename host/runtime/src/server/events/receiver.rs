//! Answers one event: checks its token, and wakes its parents here or on the replica that holds the plugin's lease.

use std::time::Duration;

use homeostat_cluster::lease::name_in;
use homeostat_cluster::{Fence, Operator};
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderValue, Method, Request, Response, StatusCode};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::Incoming;
use reqwest::redirect::Policy;

use super::cloud_event::{CloudEvent, STRUCTURED};
use super::refusal::{MAX_BODY, Refusal};
use super::tokens::{Token, Tokens};
use crate::context::HostContext;
use crate::context::status_registry::{PluginStatus, StatusRegistry};
use crate::plugin_object::Replica;

const PATH: &str = "/v1/events/";
/// How many parents were woken. It is a header since brokers take a reply's body for a further event.
const WOKEN: &str = "homeostat-woken";
/// On an event that comes from another replica, and so is not passed on again.
const FORWARDED: &str = "homeostat-forwarded";
const FORWARD_TIME: Duration = Duration::from_secs(5);

pub struct Receiver {
    pub tokens: Tokens,
    statuses: StatusRegistry,
    identity: String,
    replicas: reqwest::Client,
}

/// With the number of parents that were woken.
#[derive(Clone, Copy)]
enum Taken {
    Here(usize),
    Forwarded(usize),
}

impl Taken {
    /// As the metric names it.
    fn outcome(self) -> &'static str {
        match self {
            Self::Here(0) => "unmatched",
            Self::Here(_) => "woke",
            Self::Forwarded(_) => "forwarded",
        }
    }
}

fn not_running() -> Refusal {
    Refusal::Unavailable("no replica runs the plugin just now".into())
}

impl Receiver {
    pub fn new(host: &HostContext) -> reqwest::Result<Self> {
        let replicas = reqwest::Client::builder().no_proxy().tls_certs_only([]).redirect(Policy::none());
        Ok(Self {
            tokens: Tokens::default(),
            statuses: host.statuses.clone(),
            identity: host.replica.identity.clone(),
            replicas: replicas.timeout(FORWARD_TIME).build()?,
        })
    }

    pub async fn respond(&self, request: Request<Incoming>) -> Response<String> {
        let plugin = request.uri().path().strip_prefix(PATH).map(str::to_owned);
        let taken = self.take(plugin.as_deref(), request).await;
        let outcome = taken.as_ref().map_or_else(Refusal::outcome, |taken| taken.outcome());
        plugin.inspect(|plugin| self.statuses.update(plugin, |status| status.events.count(outcome)));
        let response = match taken {
            Ok(Taken::Here(woken) | Taken::Forwarded(woken)) => {
                Response::builder().status(StatusCode::ACCEPTED).header(WOKEN, woken).body(String::new())
            }
            Err(refusal) => refusal.response(),
        };
        response.expect("the headers are valid")
    }

    async fn take(&self, plugin: Option<&str>, request: Request<Incoming>) -> Result<Taken, Refusal> {
        let (head, body) = request.into_parts();
        // Read even for a refusal, which a sender that is still writing might otherwise never see.
        let body = Limited::new(body, MAX_BODY).collect().await.map_err(|error| {
            match error.is::<LengthLimitError>() {
                true => Refusal::TooLarge,
                false => Refusal::Invalid(format!("the body cannot be read: {error}")),
            }
        })?;
        let plugin = plugin.ok_or(Refusal::Path)?;
        if head.method != Method::POST {
            return Err(Refusal::Method);
        }
        let authorization = head.headers.get(AUTHORIZATION).map(HeaderValue::as_bytes).unwrap_or_default();
        let token = self.tokens.check(plugin, authorization, &self.identity)?;
        let event = CloudEvent::parse(&head.headers, head.uri.query().unwrap_or_default(), &body.to_bytes())?;

        let unknown = || self.statuses.why_not_ready().map_or(Refusal::NoSuchPlugin, Refusal::Unavailable);
        let PluginStatus { events, operator, fence, holder, .. } =
            self.statuses.get(plugin).ok_or_else(unknown)?;
        if !events.admit(event.parents.len()) {
            return Err(Refusal::Throttled);
        }
        // Without the lease it could not know that no other replica has taken over.
        if let Some(operator) = operator.filter(|_| fence.as_ref().is_some_and(Fence::is_open)) {
            return Ok(Taken::Here(wake(&operator, plugin, &event)));
        }
        let may_forward = fence.is_none() && !head.headers.contains_key(FORWARDED);
        let holder =
            holder.filter(|it| may_forward && it.identity != self.identity).ok_or_else(not_running)?;
        let _turn = events.forwards.try_acquire().map_err(|_| Refusal::Throttled)?;
        self.forward(&holder, plugin, &token, &event).await.map(Taken::Forwarded)
    }

    async fn forward(
        &self,
        holder: &Replica,
        plugin: &str,
        token: &Token,
        event: &CloudEvent,
    ) -> Result<usize, Refusal> {
        let unavailable = |why: &str| {
            Refusal::Unavailable(format!("replica {} runs the plugin, and {why}", name_in(&holder.identity)))
        };
        let address = holder
            .events_address
            .ok_or_else(|| unavailable("was started without --events-listen or without --pod-ip"))?;
        let request = self.replicas.post(format!("http://{address}{PATH}{plugin}"));
        let request = request.bearer_auth(token.for_replica(&holder.identity)).header(FORWARDED, "1");
        let reply = request.header(CONTENT_TYPE, STRUCTURED).body(event.json()).send().await;
        let reply = reply.map_err(|_| unavailable(&format!("cannot be reached at {address}")))?;
        let woken = reply.headers().get(WOKEN).and_then(|count| count.to_str().ok()?.parse().ok());
        woken.ok_or_else(|| match reply.status() {
            StatusCode::TOO_MANY_REQUESTS => Refusal::Throttled,
            status => unavailable(&format!("answered {status}")),
        })
    }
}

fn wake(operator: &Operator, plugin: &str, event: &CloudEvent) -> usize {
    let (cause, id, mut count) = (event.to_string(), &event.id, 0);
    for named in &event.parents {
        let woken = operator.wake_for_event(named.namespace.as_deref(), &named.name, &cause);
        woken.iter().for_each(|parent| tracing::info!(plugin, %parent, "woken by {cause}, with the id {id}"));
        if woken.is_empty() {
            tracing::info!(plugin, "{cause} names {:?}, which is not one of its parents", named.to_string());
        }
        count += woken.len();
    }
    count
}
