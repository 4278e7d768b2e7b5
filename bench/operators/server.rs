//! A fresh control plane, and a client that parses only what it is asked to: it shares the cores with the contender.

use std::path::PathBuf;

use futures::{StreamExt, stream};
use homeostat_lab::{ControlPlane, Options, Program};
use http::{Method, Request, header::CONTENT_TYPE};
use kube::config::Kubeconfig;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::webapp::Parent;
use crate::support::{NAMESPACE, OrFail, block_on, object};

const CREATES_IN_FLIGHT: usize = 32;

#[derive(Clone, Copy)]
pub enum Write {
    Create,
    Merge,
    Apply,
}

/// What is read of an object, or of a list, when time counts.
#[derive(Deserialize)]
pub struct Header {
    pub metadata: Metadata,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub name: String,
    pub uid: String,
    pub resource_version: String,
}

pub struct Server {
    pub client: kube::Client,
    plane: ControlPlane,
}

impl Server {
    /// etcd and the API server alone.
    pub fn start(options: Options) -> Self {
        block_on(async {
            let plane = ControlPlane::start(options).await.or_fail("start the control plane");
            let config = Kubeconfig::read_from(plane.kubeconfig()).and_then(kube::Config::try_from);
            let client = kube::Client::try_from(config.or_fail("read the kubeconfig"));
            Self { client: client.or_fail("make a client"), plane }
        })
    }

    pub fn kubeconfig(&self) -> PathBuf {
        self.plane.kubeconfig()
    }

    pub fn pid(&self, program: Program) -> u32 {
        self.plane.process_id(program).expect("a program of the control plane")
    }

    pub async fn get(&self, path: &str) -> String {
        let request = Request::get(path).body(Vec::new()).unwrap();
        self.client.request_text(request).await.or_fail(&format!("get {path}"))
    }

    pub async fn write(&self, write: Write, path: &str, body: &Value) -> String {
        let (method, format, query) = match write {
            Write::Create => (Method::POST, "json", ""),
            Write::Merge => (Method::PATCH, "merge-patch+json", ""),
            Write::Apply => (Method::PATCH, "apply-patch+yaml", "?force=true&fieldManager=floor"),
        };
        let request = Request::builder().method(method).uri(format!("{path}{query}"));
        let request = request.header(CONTENT_TYPE, format!("application/{format}"));
        let request = request.body(serde_json::to_vec(body).unwrap()).unwrap();
        self.client.request_text(request).await.or_fail(&format!("write {path}"))
    }

    /// Creates the parents and their namespaces, and fills in the UID of each.
    pub async fn create(&self, parents: &mut [Parent]) {
        for neighbours in parents.chunk_by(|one, next| one.namespace == next.namespace) {
            let namespace = object(NAMESPACE, &neighbours[0].namespace, json!({}));
            self.write(Write::Create, "/api/v1/namespaces", &namespace).await;
        }
        let create = |parent| async move {
            let parent: &mut Parent = parent;
            let [collection, ..] = parent.collections();
            let Header { metadata } = parse(&self.write(Write::Create, &collection, &parent.object()).await);
            parent.uid = metadata.uid;
        };
        stream::iter(parents).for_each_concurrent(CREATES_IN_FLIGHT, create).await;
    }
}

#[track_caller]
pub fn parse<T: DeserializeOwned>(answer: &str) -> T {
    serde_json::from_str(answer).or_fail("read the server's answer")
}
