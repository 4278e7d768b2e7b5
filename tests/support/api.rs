//! A blocking JSON client and the real kubectl, both at home in one namespace.

use std::{
    fmt::Display,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
    sync::LazyLock,
};

use homeostat_lab::{Access, ApiError, Client, Patch, Program, Programs};
use serde_json::{Value, json};

use super::{block_on, eventually};

/// An `apiVersion` and a `kind`.
pub type Kind = (&'static str, &'static str);

pub const BUNDLE: Kind = ("examples.homeostat.dev/v1", "Bundle");
pub const CLAIM: Kind = ("v1", "PersistentVolumeClaim");
pub const CLUSTER_ROLE: Kind = ("rbac.authorization.k8s.io/v1", "ClusterRole");
pub const CONFIG_MAP: Kind = ("v1", "ConfigMap");
pub const CRD: Kind = ("apiextensions.k8s.io/v1", "CustomResourceDefinition");
pub const DEPLOYMENT: Kind = ("apps/v1", "Deployment");
pub const JOB: Kind = ("batch/v1", "Job");
pub const LEASE: Kind = ("coordination.k8s.io/v1", "Lease");
pub const NAMESPACE: Kind = ("v1", "Namespace");
pub const PLUGIN: Kind = ("homeostat.dev/v1", "Plugin");
pub const POD: Kind = ("v1", "Pod");
pub const ROLE: Kind = ("rbac.authorization.k8s.io/v1", "Role");
pub const ROLE_BINDING: Kind = ("rbac.authorization.k8s.io/v1", "RoleBinding");
pub const SECRET: Kind = ("v1", "Secret");
pub const SERVICE: Kind = ("v1", "Service");
pub const SERVICE_ACCOUNT: Kind = ("v1", "ServiceAccount");
pub const STATEFUL_SET: Kind = ("apps/v1", "StatefulSet");
pub const WEBAPP: Kind = ("examples.homeostat.dev/v1", "WebApp");

/// The field manager of what tests apply.
pub const MANAGER: &str = "test";

/// An object with these top-level `fields`, such as `json!({"data": {"a": "1"}})`.
pub fn object((api_version, kind): Kind, name: &str, mut fields: Value) -> Value {
    fields["apiVersion"] = api_version.into();
    fields["kind"] = kind.into();
    fields["metadata"]["name"] = name.into();
    fields
}

pub fn config_map(name: &str, value: &str) -> Value {
    object(CONFIG_MAP, name, json!({"data": {"value": value}}))
}

/// One of a Secret's values, as text. Empty where there is none.
pub fn secret_value(secret: &Value, key: &str) -> String {
    use base64::Engine;
    let encoded = secret["data"][key].as_str().unwrap_or_default();
    String::from_utf8(base64::prelude::BASE64_STANDARD.decode(encoded).unwrap()).unwrap()
}

/// A RoleBinding of the Role or ClusterRole `role`, for some user.
pub fn binding(name: &str, kind: &str, role: &str) -> Value {
    let group = "rbac.authorization.k8s.io";
    let subjects = json!([{"apiGroup": group, "kind": "User", "name": "reader"}]);
    let role = json!({"apiGroup": group, "kind": kind, "name": role});
    object(ROLE_BINDING, name, json!({"roleRef": role, "subjects": subjects}))
}

pub fn claim(name: &str, size: &str) -> Value {
    let spec = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}});
    object(CLAIM, name, json!({"spec": spec}))
}

pub fn webapp(name: &str, spec: Value) -> Value {
    object(WEBAPP, name, json!({"spec": spec}))
}

#[track_caller]
pub fn yaml(text: &str) -> Value {
    serde_saphyr::from_str(text).or_fail("read the YAML")
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

/// Empty where the list is absent.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The object's condition of that type, or null.
pub fn condition<'a>(object: &'a Value, kind: &str) -> &'a Value {
    let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
    conditions.find(|condition| condition["type"] == kind).unwrap_or(&Value::Null)
}

/// The UID of an object that exists and is not terminating.
#[track_caller]
pub fn living(api: &Api, kind: Kind, name: &str) -> String {
    let found = api.get(kind, name);
    assert!(found["metadata"]["deletionTimestamp"].is_null(), "{name} is being deleted");
    text(&found["metadata"]["uid"]).to_owned()
}

/// The type of the condition that the host keeps on a parent.
pub fn reconciled(plugin: &str, controller: &str) -> String {
    format!("{controller}.{plugin}.homeostat.dev/Reconciled")
}

/// Like `expect`, but shows the error as its user would see it.
pub trait OrFail<T> {
    fn or_fail(self, action: &str) -> T;
}

impl<T, E: Display> OrFail<T> for Result<T, E> {
    #[track_caller]
    fn or_fail(self, action: &str) -> T {
        match self {
            Ok(value) => value,
            Err(error) => panic!("cannot {action}: {error:#}"),
        }
    }
}

/// A method fails the test where the server refuses, unless its name starts with `try_`.
#[derive(Clone)]
pub struct Api {
    pub client: Client,
    pub namespace: String,
    pub kubeconfig: PathBuf,
}

impl Api {
    #[track_caller]
    pub fn new(kubeconfig: &Path, namespace: &str) -> Self {
        let client = block_on(async { Client::from_kubeconfig(kubeconfig) }).or_fail("make a client");
        Self { client, namespace: namespace.to_owned(), kubeconfig: kubeconfig.to_owned() }
    }

    /// The same client, at home in another namespace.
    pub fn within(&self, namespace: &str) -> Self {
        Self { namespace: namespace.to_owned(), ..self.clone() }
    }

    /// A forced server-side apply. It waits for the kind to be served.
    #[track_caller]
    pub fn apply(&self, object: Value) -> Value {
        self.apply_as(MANAGER, object)
    }

    #[track_caller]
    pub fn apply_as(&self, manager: &str, object: Value) -> Value {
        let outcome = eventually("the kind and the namespace to exist", || {
            match block_on(self.client.apply(&object, &self.namespace, manager)) {
                Err(error) if error.is_not_found() => Err(error),
                outcome => Ok(outcome),
            }
        });
        outcome.or_fail("apply")
    }

    /// Applies each document.
    #[track_caller]
    pub fn apply_yaml(&self, text: &str) {
        for object in serde_saphyr::from_multiple::<Value>(text).or_fail("read the YAML") {
            self.apply(object);
        }
    }

    pub fn try_apply(&self, object: Value) -> Result<Value, ApiError> {
        block_on(self.client.apply(&object, &self.namespace, MANAGER))
    }

    /// Null where the object or its kind does not exist.
    #[track_caller]
    pub fn get(&self, kind: Kind, name: &str) -> Value {
        match self.try_get(kind, name) {
            Err(error) if error.is_not_found() => Value::Null,
            outcome => outcome.or_fail("get"),
        }
    }

    pub fn try_get(&self, kind: Kind, name: &str) -> Result<Value, ApiError> {
        block_on(self.client.get(&self.path(kind, name)?))
    }

    #[track_caller]
    pub fn list(&self, kind: Kind) -> Vec<Value> {
        self.select(kind, "")
    }

    #[track_caller]
    pub fn select(&self, (api_version, kind): Kind, labels: &str) -> Vec<Value> {
        block_on(self.client.list(api_version, kind, Some(&self.namespace), labels)).or_fail("list")
    }

    /// Sorted.
    #[track_caller]
    pub fn names(&self, kind: Kind) -> Vec<String> {
        self.list(kind).iter().map(|item| text(&item["metadata"]["name"]).to_owned()).collect()
    }

    /// A merge patch, or a JSON Patch if `body` is an array. `name` may end in a subresource: `web/status`.
    #[track_caller]
    pub fn patch(&self, kind: Kind, name: &str, body: Value) -> Value {
        let format = if body.is_array() { Patch::Json } else { Patch::Merge };
        self.try_patch(kind, name, format, body).or_fail("patch")
    }

    pub fn try_patch(&self, kind: Kind, name: &str, format: Patch, body: Value) -> Result<Value, ApiError> {
        block_on(self.client.patch(
            &format!("{}?fieldManager={MANAGER}", self.path(kind, name)?),
            format,
            &body,
        ))
    }

    /// Deletes in the background, as kubectl does, and does not wait.
    #[track_caller]
    pub fn delete(&self, kind: Kind, name: &str) {
        self.try_delete(kind, name, json!({"propagationPolicy": "Background"})).or_fail("delete");
    }

    pub fn try_delete(&self, kind: Kind, name: &str, options: Value) -> Result<Value, ApiError> {
        block_on(self.client.delete(&self.path(kind, name)?, &options))
    }

    /// The Events about one object, in their `v1` form: `reason`, `message`, `type`, `count`.
    #[track_caller]
    pub fn events(&self, (_, kind): Kind, name: &str) -> Vec<Value> {
        let mut events = self.list(("v1", "Event"));
        events.retain(|event| {
            event["involvedObject"]["kind"] == kind && event["involvedObject"]["name"] == name
        });
        events
    }

    /// Waits until the object exists and `test` accepts it.
    #[track_caller]
    pub fn wait_for(&self, kind: Kind, name: &str, test: impl Fn(&Value) -> bool) -> Value {
        eventually(&format!("{} {name}", kind.1), || match self.try_get(kind, name) {
            Ok(object) if test(&object) => Ok(object),
            Ok(mut object) => {
                object["metadata"].as_object_mut().unwrap().remove("managedFields");
                Err(format!("{object:#}"))
            }
            Err(error) => Err(error.message),
        })
    }

    #[track_caller]
    pub fn wait_until_present(&self, kind: Kind, name: &str) -> Value {
        self.wait_for(kind, name, |_| true)
    }

    #[track_caller]
    pub fn wait_until_gone(&self, kind: Kind, name: &str) {
        eventually(&format!("{} {name} to go", kind.1), || match self.get(kind, name) {
            Value::Null => Ok(()),
            object => Err(object),
        });
    }

    /// In the host's namespace, waits until a plugin is in this state and its message holds `says`. Returns its status.
    #[track_caller]
    pub fn wait_for_plugin(&self, plugin: &str, state: &str, says: &str) -> Value {
        let fits =
            |status: &Value| status["state"] == state && status["message"].as_str().unwrap().contains(says);
        self.wait_for(PLUGIN, plugin, |plugin| fits(&plugin["status"]))["status"].take()
    }

    /// Waits until the condition has this status, for the current generation, and returns the condition.
    #[track_caller]
    pub fn wait_for_condition(&self, kind: Kind, name: &str, condition_type: &str, status: &str) -> Value {
        let object = self.wait_for(kind, name, |object| {
            let condition = condition(object, condition_type);
            let observed = &condition["observedGeneration"];
            condition["status"] == status
                && (observed.is_null() || *observed == object["metadata"]["generation"])
        });
        condition(&object, condition_type).clone()
    }

    /// Waits for an Event about the object whose reason or message holds `text`.
    #[track_caller]
    pub fn wait_for_event(&self, kind: Kind, name: &str, text: &str) -> Value {
        eventually(&format!("an Event about {name} that says {text:?}"), || {
            let events = self.events(kind, name);
            let says = |event: &&Value| {
                ["reason", "message"].iter().any(|key| event[key].as_str().is_some_and(|s| s.contains(text)))
            };
            events.iter().find(says).cloned().ok_or(Value::Array(events.clone()))
        })
    }

    /// What the real kubectl prints.
    #[track_caller]
    pub fn kubectl(&self, arguments: &[&str]) -> String {
        self.kubectl_with_input(arguments, "")
    }

    #[track_caller]
    pub fn kubectl_with_input(&self, arguments: &[&str], input: &str) -> String {
        let output = self.try_kubectl(arguments, input);
        assert!(
            output.status.success(),
            "kubectl {arguments:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    pub fn try_kubectl(&self, arguments: &[&str], input: &str) -> Output {
        static KUBECTL: LazyLock<PathBuf> =
            LazyLock::new(|| block_on(Programs::from_env().find(Program::Kubectl)).or_fail("find kubectl"));
        let mut child = Command::new(&*KUBECTL)
            .env("KUBECONFIG", &self.kubeconfig)
            .env("KUBECACHEDIR", self.kubeconfig.with_file_name("kubectl-cache"))
            .args(["--namespace", &self.namespace])
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .or_fail("run kubectl");
        // A kubectl that exits without reading says why in its output.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        child.wait_with_output().unwrap()
    }

    /// The object's URL path, for a request made with `client` itself.
    pub fn path(&self, (api_version, kind): Kind, name: &str) -> Result<String, ApiError> {
        let (name, subresource) = name.split_at(name.find('/').unwrap_or(name.len()));
        Ok(block_on(self.client.path(api_version, kind, &self.namespace, name))? + subresource)
    }
}

/// A proxy that acts as `access`'s user.
#[track_caller]
pub fn proxy_to(access: &Access) -> homeostat_lab::Proxy {
    block_on(homeostat_lab::Proxy::start(access)).or_fail("start a proxy")
}
