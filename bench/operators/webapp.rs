//! A parent, and the three objects that every contender must write for it.

use serde_json::{Value, json};

pub const REPLICAS: u32 = 2;
const PORT: u16 = 8080;
const IMAGE: &str = "registry.example/shop/web:1.0.0";
const PARENTS_PER_NAMESPACE: usize = 500;

#[derive(Clone)]
pub struct Parent {
    /// The name of its operator, which labels its children.
    pub operator: String,
    pub group: String,
    pub namespace: String,
    pub name: String,
    /// This and the version are empty until it is created.
    pub uid: String,
    pub resource_version: String,
}

impl Parent {
    pub fn new(number: usize, operator: &str, group: &str) -> Self {
        Self {
            operator: operator.to_owned(),
            group: group.to_owned(),
            namespace: format!("team-{:02}", number / PARENTS_PER_NAMESPACE),
            name: format!("shop-{number:06}"),
            uid: String::new(),
            resource_version: String::new(),
        }
    }

    /// The paths of the collections that hold it, its Deployment and its Service.
    pub fn collections(&self) -> [String; 3] {
        let Self { group, namespace, .. } = self;
        [
            format!("/apis/{group}/v1/namespaces/{namespace}/webapps"),
            format!("/apis/apps/v1/namespaces/{namespace}/deployments"),
            format!("/api/v1/namespaces/{namespace}/services"),
        ]
    }

    /// The paths of the three objects.
    pub fn paths(&self) -> [String; 3] {
        self.collections().map(|collection| format!("{collection}/{}", self.name))
    }

    /// The WebApp, with nothing but its name.
    pub fn bare(&self) -> Value {
        json!({"apiVersion": format!("{}/v1", self.group), "kind": "WebApp", "metadata": {"name": self.name}})
    }

    pub fn object(&self) -> Value {
        let mut object = self.bare();
        object["spec"] = json!({
            "image": IMAGE, "replicas": REPLICAS, "port": PORT, "resources": resources(),
            "env": {"APP_NAME": self.name, "LOG_LEVEL": "info"},
        });
        object
    }

    pub fn deployment(&self) -> Value {
        let container = json!({
            "name": "web",
            "image": IMAGE,
            "ports": [{"name": "http", "containerPort": PORT}],
            "env": [{"name": "APP_NAME", "value": self.name}, {"name": "LOG_LEVEL", "value": "info"}],
            "resources": resources(),
        });
        let spec = json!({
            "replicas": REPLICAS,
            "selector": {"matchLabels": self.labels()},
            "template": {"metadata": {"labels": self.labels()}, "spec": {"containers": [container]}},
        });
        self.child("apps/v1", "Deployment", spec)
    }

    pub fn service(&self) -> Value {
        let ports = json!([{"name": "http", "port": PORT, "targetPort": PORT}]);
        self.child("v1", "Service", json!({"selector": self.labels(), "ports": ports}))
    }

    /// With no controller manager, the Deployment never becomes ready.
    pub fn status(&self) -> Value {
        let condition = |kind: &str, status: &str, reason: &str, message: &str| {
            json!({
                "type": kind, "status": status, "reason": reason, "message": message,
                "observedGeneration": 1, "lastTransitionTime": "2026-01-01T00:00:00Z",
            })
        };
        let waiting = format!("Deployment {}/{}: it has not rolled out", self.namespace, self.name);
        let conditions = [
            condition("Ready", "False", "Progressing", &waiting),
            condition("Reconciled", "True", "Reconciled", "the last pass succeeded"),
        ];
        json!({"readyReplicas": 0, "observedGeneration": 1, "conditions": conditions})
    }

    fn labels(&self) -> Value {
        json!({"app.kubernetes.io/name": self.operator, "app.kubernetes.io/instance": self.name})
    }

    fn child(&self, api_version: &str, kind: &str, spec: Value) -> Value {
        let owner = json!({
            "apiVersion": format!("{}/v1", self.group), "kind": "WebApp", "name": self.name, "uid": self.uid,
            "controller": true, "blockOwnerDeletion": true,
        });
        let metadata = json!({"name": self.name, "labels": self.labels(), "ownerReferences": [owner]});
        json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec})
    }
}

fn resources() -> Value {
    json!({"requests": {"cpu": "100m", "memory": "64Mi"}, "limits": {"memory": "128Mi"}})
}
