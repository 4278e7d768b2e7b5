//! Requests to the API server. Each has a deadline, and a few jittered retries where it is safe to repeat.

use std::fmt::Write as _;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use homeostat_core::contract::{HostError, PatchFormat, reason};
use homeostat_core::kind::{Kind, Resource};
use homeostat_core::object::Object;
use homeostat_core::view::ApiPatch;
use http::{Method, Request, Response, header};
use kube::client::Body;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::sync::Semaphore;

use crate::fence::Fence;
use crate::metrics::Traffic;
use crate::refusal;

const ATTEMPTS: u32 = 4;
/// A list is read in pages of about this size, so that reading it takes little more memory than holding it.
const PAGE_BYTES: usize = 4 << 20;
const FIRST_PAGE: usize = 50;
const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

#[derive(Clone)]
pub struct Api {
    client: kube::Client,
    timeout: Duration,
    /// Whom writes are made as.
    account: Option<String>,
    /// Bounds one plugin's requests, so that it cannot crowd out the others.
    slots: Option<Arc<Semaphore>>,
    /// Every request but a GET must pass it.
    pub(crate) fence: Option<Fence>,
    pub(crate) traffic: Arc<Traffic>,
}

/// Where one object is served.
#[derive(Clone, Debug)]
pub struct Address {
    kind: Kind,
    path: String,
}

impl Address {
    pub fn new(resource: &Resource, namespace: Option<&str>, name: &str) -> Self {
        let path = format!("{}/{}", collection(resource, namespace), utf8_percent_encode(name, SEGMENT));
        Self { kind: resource.kind.clone(), path }
    }
}

fn group_path(kind: &Kind) -> String {
    format!("/{}/{}", if kind.group().is_empty() { "api" } else { "apis" }, kind.api_version)
}

fn collection(resource: &Resource, namespace: Option<&str>) -> String {
    match namespace.filter(|_| resource.namespaced).map(|namespace| utf8_percent_encode(namespace, SEGMENT)) {
        Some(namespace) => {
            format!("{}/namespaces/{namespace}/{}", group_path(&resource.kind), resource.plural)
        }
        None => format!("{}/{}", group_path(&resource.kind), resource.plural),
    }
}

/// A patch of any format.
pub struct Write<'a> {
    pub format: PatchFormat,
    pub body: &'a Value,
    pub manager: &'a str,
    pub subresource: Option<&'a str>,
    pub force: bool,
    pub dry_run: bool,
}

impl<'a> Write<'a> {
    pub fn apply(body: &'a Value, manager: &'a str) -> Self {
        Self { format: PatchFormat::Apply, body, manager, subresource: None, force: true, dry_run: false }
    }

    pub fn merge(body: &'a Value, manager: &'a str) -> Self {
        Self { format: PatchFormat::Merge, force: false, ..Self::apply(body, manager) }
    }
}

impl<'a> From<&'a ApiPatch> for Write<'a> {
    fn from(patch: &'a ApiPatch) -> Self {
        let ApiPatch { format, body, manager, subresource, force } = patch;
        Self {
            format: *format,
            body,
            manager,
            subresource: subresource.as_deref(),
            force: *force,
            dry_run: false,
        }
    }
}

/// Some of the objects of one kind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Filter {
    pub namespace: Option<String>,
    pub name: Option<String>,
    pub labels: Option<String>,
}

impl Filter {
    fn call(&self, resource: &Resource) -> Call {
        let escape = |name: &String| name.replace('\\', r"\\").replace(',', r"\,").replace('=', r"\=");
        let fields = self.name.as_ref().map(|name| format!("metadata.name={}", escape(name)));
        let call = Call::new(Method::GET, collection(resource, self.namespace.as_deref()));
        call.with("labelSelector", self.labels.as_deref()).with("fieldSelector", fields.as_deref())
    }
}

#[derive(Clone)]
struct Call {
    method: Method,
    uri: String,
    content_type: &'static str,
    body: Bytes,
    /// Sending it twice does no more than sending it once.
    repeatable: bool,
}

impl Call {
    fn new(method: Method, uri: String) -> Self {
        Self { method, uri, content_type: "application/json", body: Bytes::new(), repeatable: true }
    }

    fn json(method: Method, uri: String, body: &Value) -> Self {
        Self { body: body.to_string().into(), ..Self::new(method, uri) }
    }

    fn with(mut self, key: &str, value: Option<&str>) -> Self {
        if let Some(value) = value {
            let separator = if self.uri.contains('?') { '&' } else { '?' };
            self.uri.extend([separator].into_iter().chain(key.chars()).chain(['=']));
            self.uri.extend(form_urlencoded::byte_serialize(value.as_bytes()));
        }
        self
    }
}

/// The server reads an apply as YAML, which folds or refuses some characters that JSON leaves bare.
fn as_yaml(body: &Value) -> String {
    let json = body.to_string();
    if json.is_ascii() && !json.contains('\u{7f}') {
        return json;
    }
    let mut text = String::with_capacity(json.len());
    for c in json.chars() {
        match c {
            '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
                let _ = write!(text, "\\u{:04x}", c as u32);
            }
            _ => text.push(c),
        }
    }
    text
}

/// Serde's own message would quote the reply, which may hold a Secret.
pub(crate) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, HostError> {
    serde_json::from_str(text(bytes)?).map_err(|error| unreadable(error.column()))
}

fn text(bytes: &[u8]) -> Result<&str, HostError> {
    str::from_utf8(bytes).map_err(|error| unreadable(error.valid_up_to()))
}

fn unreadable(at: usize) -> HostError {
    let message = format!("the API server's reply is unreadable at byte {at}");
    HostError { maybe_applied: true, ..HostError::new(reason::UNAVAILABLE, message) }
}

pub(crate) fn object(json: &str, kind: &Kind) -> Result<Object, HostError> {
    Object::parse(json, kind)
        .map_err(|message| HostError { maybe_applied: true, ..HostError::new(reason::UNAVAILABLE, message) })
}

impl Api {
    pub(crate) fn new(client: kube::Client, timeout: Duration) -> Self {
        Self { client, timeout, account: None, slots: None, fence: None, traffic: Arc::default() }
    }

    pub(crate) fn limited_to(&self, requests: usize) -> Self {
        Self { slots: Some(Arc::new(Semaphore::new(requests))), ..self.clone() }
    }

    pub(crate) fn writing_as(&self, account: Option<String>) -> Self {
        Self { account, ..self.clone() }
    }

    pub fn client(&self) -> &kube::Client {
        &self.client
    }

    pub(crate) fn account(&self) -> Option<&str> {
        self.account.as_deref()
    }

    pub(crate) fn timeout(&self) -> Duration {
        self.timeout
    }

    /// Asks about this kind's group and version alone, so that a broken aggregated API elsewhere does not matter.
    pub async fn discover(&self, kind: &Kind) -> Result<Resource, HostError> {
        #[derive(Deserialize)]
        struct Served {
            name: String,
            kind: String,
            namespaced: bool,
        }
        #[derive(Default, Deserialize)]
        struct List {
            #[serde(default)]
            resources: Vec<Served>,
        }
        let list: List = match self.send(Call::new(Method::GET, group_path(kind))).await {
            Err(error) if error.is(reason::NOT_FOUND) => List::default(),
            reply => decode(&reply?)?,
        };
        let Some(served) =
            list.resources.iter().find(|served| served.kind == kind.kind && !served.name.contains('/'))
        else {
            return Err(HostError::new(
                reason::NOT_SERVED,
                format!("the API server does not serve {kind}; is its CRD installed?"),
            ));
        };
        let has_status = list.resources.iter().any(|other| other.name == format!("{}/status", served.name));
        Ok(Resource {
            kind: kind.clone(),
            plural: served.name.clone(),
            namespaced: served.namespaced,
            has_status,
        })
    }

    pub async fn get(&self, address: &Address) -> Result<Option<Object>, HostError> {
        match self.object(Call::new(Method::GET, address.path.clone()), &address.kind).await {
            Err(error) if error.is(reason::NOT_FOUND) => Ok(None),
            found => found.map(Some),
        }
    }

    pub async fn list(
        &self,
        resource: &Resource,
        namespace: Option<&str>,
        labels: Option<&str>,
    ) -> Result<Vec<Object>, HostError> {
        let filter =
            Filter { namespace: namespace.map(Into::into), name: None, labels: labels.map(Into::into) };
        let mut objects = Vec::new();
        self.pages(resource, &filter, |object| objects.push(object)).await?;
        Ok(objects)
    }

    /// The few objects that match a field selector, in one request.
    pub(crate) async fn having(
        &self,
        resource: &Resource,
        namespace: &str,
        fields: &str,
    ) -> Result<Vec<Object>, HostError> {
        #[derive(Deserialize)]
        struct List {
            items: Vec<Box<RawValue>>,
        }
        let call =
            Call::new(Method::GET, collection(resource, Some(namespace))).with("fieldSelector", Some(fields));
        let list: List = decode(&self.send(call).await?)?;
        list.items.iter().map(|raw| object(raw.get(), &resource.kind)).collect()
    }

    /// Lists page by page, and returns the resource version to watch from.
    pub(crate) async fn pages(
        &self,
        resource: &Resource,
        filter: &Filter,
        mut take: impl FnMut(Object),
    ) -> Result<String, HostError> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Meta {
            #[serde(default)]
            resource_version: String,
            r#continue: Option<String>,
        }
        #[derive(Deserialize)]
        struct Page<'a> {
            metadata: Meta,
            #[serde(borrow)]
            items: Option<Vec<&'a RawValue>>,
        }
        let (mut limit, mut token) = (FIRST_PAGE, None);
        loop {
            let call = filter
                .call(resource)
                .with("limit", Some(&limit.to_string()))
                .with("continue", token.as_deref());
            let bytes = self.send(call).await?;
            let Page { metadata, items } = decode(&bytes)?;
            let items = items.unwrap_or_default();
            items.iter().try_for_each(|raw| object(raw.get(), &resource.kind).map(&mut take))?;
            limit = (PAGE_BYTES * items.len().max(1) / bytes.len()).clamp(10, 1000);
            token = metadata.r#continue.filter(|token| !token.is_empty());
            if token.is_none() {
                return Ok(metadata.resource_version);
            }
        }
    }

    /// Opens a watch that the server ends after `lasting`.
    pub(crate) async fn watch(
        &self,
        resource: &Resource,
        filter: &Filter,
        from: &str,
        lasting: Duration,
    ) -> Result<Body, HostError> {
        let call =
            filter.call(resource).with("watch", Some("true")).with("allowWatchBookmarks", Some("true"));
        let call = call
            .with("resourceVersion", Some(from))
            .with("timeoutSeconds", Some(&lasting.as_secs().max(1).to_string()));
        let opened = async { self.open(&call).await.map_err(|(error, _)| error) };
        tokio::time::timeout(self.timeout, opened).await.unwrap_or_else(|_| Err(self.timed_out()))
    }

    pub async fn create(
        &self,
        resource: &Resource,
        namespace: Option<&str>,
        body: &Value,
    ) -> Result<Object, HostError> {
        self.object(Call::json(Method::POST, collection(resource, namespace), body), &resource.kind).await
    }

    pub(crate) async fn try_create(
        &self,
        resource: &Resource,
        namespace: Option<&str>,
        body: &Value,
    ) -> Result<(), HostError> {
        let call = Call::json(Method::POST, collection(resource, namespace), body);
        self.send(call.with("dryRun", Some("All")).with("fieldValidation", Some("Strict"))).await.map(drop)
    }

    pub async fn replace(&self, address: &Address, body: &Value) -> Result<Object, HostError> {
        self.object(Call::json(Method::PUT, address.path.clone(), body), &address.kind).await
    }

    pub async fn patch(&self, address: &Address, write: &Write<'_>) -> Result<Object, HostError> {
        let (content_type, body) = match write.format {
            PatchFormat::Apply => ("application/apply-patch+yaml", as_yaml(write.body)),
            PatchFormat::Merge => ("application/merge-patch+json", write.body.to_string()),
            PatchFormat::Strategic => ("application/strategic-merge-patch+json", write.body.to_string()),
            PatchFormat::JsonPatch => ("application/json-patch+json", write.body.to_string()),
        };
        let uri = match write.subresource {
            Some(name) => format!("{}/{}", address.path, utf8_percent_encode(name, SEGMENT)),
            None => address.path.clone(),
        };
        let repeatable = write.format != PatchFormat::JsonPatch;
        let call = Call { method: Method::PATCH, uri, content_type, body: body.into(), repeatable }
            .with("fieldManager", Some(write.manager))
            .with("fieldValidation", Some("Strict"))
            .with("force", (write.force && write.format == PatchFormat::Apply).then_some("true"))
            .with("dryRun", write.dry_run.then_some("All"));
        self.object(call, &address.kind).await
    }

    pub async fn delete(&self, address: &Address, options: &Value) -> Result<(), HostError> {
        self.start_deleting(address, options).await.map(drop)
    }

    /// Returns the object where something keeps it from going at once.
    pub(crate) async fn start_deleting(
        &self,
        address: &Address,
        options: &Value,
    ) -> Result<Option<Object>, HostError> {
        let reply =
            self.object(Call::json(Method::DELETE, address.path.clone(), options), &address.kind).await?;
        Ok(Some(reply).filter(Object::is_deleting))
    }

    /// Sent once: here 429 is the disruption budget's answer, and not a request to slow down.
    pub(crate) async fn evict(&self, address: &Address, eviction: &Value) -> Result<(), HostError> {
        let call = Call::json(Method::POST, format!("{}/eviction", address.path), eviction);
        self.attempt(&call).await.map(drop).map_err(|(error, _)| error)
    }

    async fn object(&self, call: Call, kind: &Kind) -> Result<Object, HostError> {
        object(text(&self.send(call).await?)?, kind)
    }

    async fn send(&self, call: Call) -> Result<Bytes, HostError> {
        let (mut attempts, mut maybe_applied) = (0, false);
        loop {
            let (error, retry_after) = match self.attempt(&call).await {
                Ok(bytes) => return Ok(bytes),
                Err(failed) => failed,
            };
            attempts += 1;
            maybe_applied |= error.maybe_applied;
            let may_pass =
                error.is(reason::TOO_MANY_REQUESTS) || (error.is(reason::UNAVAILABLE) && call.repeatable);
            let pause = retry_after.unwrap_or(Duration::from_millis(50 << attempts));
            if !may_pass || attempts == ATTEMPTS || pause > self.timeout {
                return Err(HostError {
                    maybe_applied: maybe_applied && call.method != Method::GET,
                    ..error
                });
            }
            tokio::time::sleep(pause.mul_f64(rand::random_range(1.0..1.5))).await;
        }
    }

    /// An error comes with the server's `Retry-After`.
    async fn attempt(&self, call: &Call) -> Result<Bytes, (HostError, Option<Duration>)> {
        let _slot = match &self.slots {
            Some(slots) => slots.acquire().await.ok(),
            None => None,
        };
        let Some(fence) = self.fence.as_ref().filter(|_| call.method != Method::GET) else {
            return self.exchange(call).await;
        };
        let (api, call) = (self.clone(), call.clone());
        fence
            .admit(self.timeout, async move { api.exchange(&call).await })
            .await
            .map_err(|error| (error, None))?
    }

    async fn exchange(&self, call: &Call) -> Result<Bytes, (HostError, Option<Duration>)> {
        let exchange = async {
            self.open(call).await?.collect_bytes().await.map_err(|error| (refusal::unreachable(&error), None))
        };
        tokio::time::timeout(self.timeout, exchange).await.unwrap_or_else(|_| Err((self.timed_out(), None)))
    }

    async fn open(&self, call: &Call) -> Result<Body, (HostError, Option<Duration>)> {
        let mut request = Request::builder()
            .method(&call.method)
            .uri(&call.uri)
            .header(header::ACCEPT, "application/json")
            .header(header::CONTENT_TYPE, call.content_type)
            .header(header::USER_AGENT, concat!("homeostat/", env!("CARGO_PKG_VERSION")));
        if let Some(account) = self.account.as_ref().filter(|_| call.method != Method::GET) {
            request = request.header("Impersonate-User", account);
        }
        let request = request.body(Body::from(call.body.clone()));
        let request = request.map_err(|error| (HostError::new(reason::INVALID, error.to_string()), None))?;
        let tally = self.traffic.begin(&call.method);
        let response =
            self.client.send(request).await.map_err(|error| (refusal::unreachable(&error), None))?;
        tally.answered(response.status());
        if response.status().is_success() {
            return Ok(response.into_body());
        }
        let (code, retry_after) = (response.status().as_u16(), retry_after(&response));
        let body = response.into_body().collect_bytes().await.unwrap_or_default();
        Err((refusal::from_status(code, &body), retry_after))
    }

    fn timed_out(&self) -> HostError {
        let message = format!("the API server did not answer within {:?}", self.timeout);
        HostError { maybe_applied: true, ..HostError::new(reason::TIMEOUT, message) }
    }
}

fn retry_after(response: &Response<Body>) -> Option<Duration> {
    response.headers().get(header::RETRY_AFTER)?.to_str().ok()?.parse().ok().map(Duration::from_secs)
}
