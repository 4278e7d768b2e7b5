//! The requests that the host makes of the API server, and what it reads from their replies.

use std::sync::Arc;
use std::time::Duration;

use homeostat_core::model::contract::{HostError, reason};
use homeostat_core::model::kind::{Filter, Kind, Resource};
use homeostat_core::model::object::Object;
use http::Method;
use kube::client::Body;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use super::address::{Address, built_in, collection, group_version, list_request};
use super::connection::Connection;
use super::discovery::{self, AGGREGATED, Discovery};
use super::request::ApiRequest;
use super::response::{decode, object, text};
use super::transport::{AttemptError, Transport};
use super::write::Write;

/// A list is read in pages of about this size, so that reading it takes little more memory than holding it.
const PAGE_BYTES: usize = 4 << 20;
const FIRST_PAGE: usize = 50;
const METADATA_LIST: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";
const TABLE: &str = "application/json;as=Table;g=meta.k8s.io;v=v1";
const METADATA: &str = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1";

#[derive(Clone)]
pub struct Api {
    pub(crate) transport: Transport,
    /// Its lists and watches leave out all of an object but the metadata.
    is_metadata_only: bool,
}

impl Api {
    pub(crate) fn new(connection: Connection, timeout: Duration) -> Self {
        Self { transport: Transport::new(connection, timeout), is_metadata_only: false }
    }

    pub(crate) fn limited_to(&self, requests: usize) -> Self {
        let permits = Some(Arc::new(Semaphore::new(requests)));
        Self { transport: Transport { permits, ..self.transport.clone() }, ..*self }
    }

    pub(crate) fn writing_as(&self, account: Option<String>) -> Self {
        Self { transport: Transport { account, ..self.transport.clone() }, ..*self }
    }

    pub(crate) fn metadata_only(&self) -> Self {
        Self { is_metadata_only: true, ..self.clone() }
    }

    fn accepting(&self, metadata: &'static str, request: ApiRequest) -> ApiRequest {
        if self.is_metadata_only { ApiRequest { accept: metadata, ..request } } else { request }
    }

    /// As in `v1.34.3`.
    pub async fn server_version(&self) -> Result<String, HostError> {
        let version: Value =
            decode(&self.transport.send(ApiRequest::new(Method::GET, "/version".into())).await?)?;
        Ok(version["gitVersion"].as_str().unwrap_or_default().into())
    }

    pub async fn discover(&self, kind: &Kind) -> Result<Resource, HostError> {
        match self.transport.send(ApiRequest::new(Method::GET, group_version(kind))).await {
            Err(error) if error.is(reason::NOT_FOUND) => discovery::find(kind, None),
            document => discovery::find(kind, Some(&document?)),
        }
    }

    /// Every kind that the server has.
    pub async fn discover_all(&self) -> Result<Discovery, HostError> {
        let mut all = Discovery::default();
        for path in ["/api", "/apis"] {
            all.add_aggregated(
                &self
                    .transport
                    .send(ApiRequest { accept: AGGREGATED, ..ApiRequest::new(Method::GET, path.into()) })
                    .await?,
            )?;
        }
        Ok(all)
    }

    pub async fn get(&self, address: &Address) -> Result<Option<Object>, HostError> {
        self.get_as(address, false).await
    }

    /// Reads as the plugin's service account, where it has one.
    pub(crate) async fn get_as_account(&self, address: &Address) -> Result<Option<Object>, HostError> {
        self.get_as(address, true).await
    }

    async fn get_as(&self, address: &Address, as_account: bool) -> Result<Option<Object>, HostError> {
        let request = ApiRequest { as_account, ..ApiRequest::new(Method::GET, address.path.clone()) };
        match self.object(request, &address.kind).await {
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
        self.list_pages(resource, &filter, |object| objects.push(object), || async { Ok(()) }).await?;
        Ok(objects)
    }

    /// A list of at most one object, as the table that kubectl prints.
    pub(crate) async fn first_table_row(
        &self,
        resource: &Resource,
        namespace: &str,
    ) -> Result<Value, HostError> {
        let request =
            ApiRequest::new(Method::GET, collection(resource, Some(namespace))).with("limit", Some("1"));
        decode(&self.transport.send(ApiRequest { accept: TABLE, ..request }).await?)
    }

    /// Lists by a field selector in one request, so it suits only a few objects.
    pub(crate) async fn list_by_field(
        &self,
        resource: &Resource,
        namespace: &str,
        fields: &str,
    ) -> Result<Vec<Object>, HostError> {
        #[derive(Deserialize)]
        struct List {
            items: Vec<Box<RawValue>>,
        }
        let request = ApiRequest::new(Method::GET, collection(resource, Some(namespace)))
            .with("fieldSelector", Some(fields));
        let list: List = decode(&self.transport.send(request).await?)?;
        list.items.iter().map(|raw| object(raw.get(), &resource.kind)).collect()
    }

    /// Lists page by page, and returns the resource version to watch from.
    pub(crate) async fn list_pages<F: Future<Output = Result<(), HostError>>>(
        &self,
        resource: &Resource,
        filter: &Filter,
        mut take: impl FnMut(Object),
        after_page: impl Fn() -> F,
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
            let request = self
                .accepting(METADATA_LIST, list_request(filter, resource))
                .with("limit", Some(&limit.to_string()))
                .with("continue", token.as_deref());
            let bytes = self.transport.send(request).await?;
            let Page { metadata, items } = decode(&bytes)?;
            let items = items.unwrap_or_default();
            items.iter().try_for_each(|raw| object(raw.get(), &resource.kind).map(&mut take))?;
            after_page().await?;
            limit = (PAGE_BYTES * items.len().max(1) / bytes.len()).clamp(10, 1000);
            token = metadata.r#continue.filter(|token| !token.is_empty());
            if token.is_none() {
                return Ok(metadata.resource_version);
            }
        }
    }

    /// Opens a watch that the server ends after `duration`.
    pub(crate) async fn watch(
        &self,
        resource: &Resource,
        filter: &Filter,
        from: &str,
        duration: Duration,
    ) -> Result<Body, AttemptError> {
        let request = self
            .accepting(METADATA, list_request(filter, resource))
            .with("watch", Some("true"))
            .with("allowWatchBookmarks", Some("true"));
        let request = request
            .with("resourceVersion", Some(from))
            .with("timeoutSeconds", Some(&duration.as_secs().max(1).to_string()));
        self.transport.with_timeout(self.transport.open(&request)).await
    }

    pub async fn create(
        &self,
        resource: &Resource,
        namespace: Option<&str>,
        body: &Value,
    ) -> Result<Object, HostError> {
        self.object(ApiRequest::json(Method::POST, collection(resource, namespace), body), &resource.kind)
            .await
    }

    pub(crate) async fn dry_run_create(
        &self,
        resource: &Resource,
        namespace: Option<&str>,
        body: &Value,
    ) -> Result<(), HostError> {
        let request = ApiRequest::json(Method::POST, collection(resource, namespace), body);
        self.transport
            .send(request.with("dryRun", Some("All")).with("fieldValidation", Some("Strict")))
            .await
            .map(drop)
    }

    pub async fn replace(&self, address: &Address, body: &Value) -> Result<Object, HostError> {
        self.object(ApiRequest::json(Method::PUT, address.path.clone(), body), &address.kind).await
    }

    pub async fn patch(&self, address: &Address, write: &Write<'_>) -> Result<Object, HostError> {
        self.object(write.request(address), &address.kind).await
    }

    pub async fn delete(&self, address: &Address, options: &Value) -> Result<(), HostError> {
        self.start_deleting(address, options).await.map(drop)
    }

    /// Returns the object if it is still terminating, as when it has finalizers.
    pub(crate) async fn start_deleting(
        &self,
        address: &Address,
        options: &Value,
    ) -> Result<Option<Object>, HostError> {
        let reply = self
            .object(ApiRequest::json(Method::DELETE, address.path.clone(), options), &address.kind)
            .await?;
        Ok(Some(reply).filter(Object::is_deleting))
    }

    /// Sent once: here 429 is the disruption budget's answer, and not a request to slow down.
    pub(crate) async fn evict(&self, address: &Address, eviction: &Value) -> Result<(), HostError> {
        let request = ApiRequest::json(Method::POST, address.path_of(Some("eviction")), eviction);
        self.transport.attempt(&request).await.map(drop).map_err(|failed| failed.error)
    }

    /// Asks for a service account's token, and gives the TokenRequest's status. It changes nothing, so it is not fenced.
    pub(crate) async fn request_token(
        &self,
        namespace: &str,
        name: &str,
        spec: Value,
    ) -> Result<Value, HostError> {
        let account = Address::new(&built_in(Kind::new("v1", "ServiceAccount")), Some(namespace), name);
        let body = json!({"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "spec": spec});
        let request = ApiRequest::json(Method::POST, account.path_of(Some("token")), &body);
        let reply = Transport { fence: None, ..self.transport.clone() }.send(request).await?;
        Ok(decode::<Value>(&reply)?["status"].take())
    }

    async fn object(&self, request: ApiRequest, kind: &Kind) -> Result<Object, HostError> {
        object(text(&self.transport.send(request).await?)?, kind)
    }
}
