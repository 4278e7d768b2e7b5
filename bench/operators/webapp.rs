//! A parent, and the three objects that every contender must write for it.

use serde_json::{Value, json};

const IMAGE: &str = "registry.example/shop/web:1.0.0";
const PARENTS_PER_NAMESPACE: usize = 500;

/// The ways in which people write a WebApp. The server stores the children of all but the first otherwise than
/// a plain operator sends them.
#[derive(Clone, Copy, PartialEq)]
pub enum Body {
    Full,
    /// So its container has `env: []` and no `resources`.
    ImageOnly,
    /// An empty variable, and `resources: {}`.
    EmptyValues,
    /// Quantities that the server spells in another way.
    Respelled,
}

impl Body {
    /// Parents take them in turn.
    pub const ALL: [Self; 4] = [Self::Full, Self::ImageOnly, Self::EmptyValues, Self::Respelled];
}

#[derive(Clone)]
pub struct Parent {
    /// The name of its operator, which labels its children.
    pub operator: String,
    pub group: String,
    pub namespace: String,
    pub name: String,
    pub body: Body,
    /// Empty until it is created.
    pub uid: String,
}

impl Parent {
    pub fn new(number: usize, operator: &str, group: &str) -> Self {
        Self {
            operator: operator.to_owned(),
            group: group.to_owned(),
            namespace: format!("team-{:02}", number / PARENTS_PER_NAMESPACE),
            name: format!("shop-{number:06}"),
            body: Body::ALL[number % Body::ALL.len()],
            uid: String::new(),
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
        object["spec"] = self.spec();
        object
    }

    pub fn replicas(&self) -> u64 {
        self.spec()["replicas"].as_u64().unwrap_or(1)
    }

    pub fn deployment(&self) -> Value {
        let spec = self.spec();
        let mut container =
            json!({"name": "web", "image": IMAGE, "ports": [{"name": "http", "containerPort": self.port()}]});
        if let Some(env) = spec["env"].as_object() {
            container["env"] =
                env.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
        }
        if let Some(resources) = spec.get("resources") {
            container["resources"] = resources.clone();
        }
        let spec = json!({
            "replicas": self.replicas(),
            "selector": {"matchLabels": self.labels()},
            "template": {"metadata": {"labels": self.labels()}, "spec": {"containers": [container]}},
        });
        self.child("apps/v1", "Deployment", spec)
    }

    pub fn service(&self) -> Value {
        let ports = json!([{"name": "http", "port": self.port(), "targetPort": self.port()}]);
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

    fn spec(&self) -> Value {
        match self.body {
            Body::Full => json!({
                "image": IMAGE, "replicas": 2, "port": 8080,
                "env": {"APP_NAME": self.name, "LOG_LEVEL": "info"},
                "resources": {"requests": {"cpu": "100m", "memory": "64Mi"}, "limits": {"memory": "128Mi"}},
            }),
            Body::ImageOnly => json!({"image": IMAGE}),
            Body::EmptyValues => json!({
                "image": IMAGE, "port": 3000, "env": {"APP_NAME": self.name, "HTTP_PROXY": ""}, "resources": {},
            }),
            Body::Respelled => json!({
                "image": IMAGE, "replicas": 3, "env": {"APP_NAME": self.name},
                "resources": {"requests": {"cpu": "0.5", "memory": "1024Mi"}, "limits": {"cpu": "1000m", "memory": "1.5Gi"}},
            }),
        }
    }

    fn port(&self) -> u64 {
        self.spec()["port"].as_u64().unwrap_or(80)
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
