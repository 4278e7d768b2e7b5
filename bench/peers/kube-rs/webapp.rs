//! The WebApp resource, and the children and the status that one should have.

use std::collections::BTreeMap;

use k8s_openapi::{
    api::{
        apps::v1::{Deployment, DeploymentSpec},
        core::v1::{
            Container, ContainerPort, EnvVar, PodSpec, PodTemplateSpec, ResourceRequirements, Service,
            ServicePort, ServiceSpec,
        },
    },
    apimachinery::pkg::{
        api::resource::Quantity,
        apis::meta::v1::{Condition, LabelSelector, ObjectMeta, OwnerReference, Time},
        util::intstr::IntOrString,
    },
    jiff::Timestamp,
};
use kube::{CustomResource, Resource, ResourceExt};
use serde::{Deserialize, Serialize};

/// The CRD is that of `plugins/webapp`, and supplies the defaults.
#[derive(CustomResource, Clone, Debug, Serialize, Deserialize)]
#[kube(group = "examples.homeostat.dev", version = "v1", kind = "WebApp", namespaced)]
#[kube(status = "WebAppStatus", schema = "disabled")]
pub struct WebAppSpec {
    image: String,
    replicas: i32,
    port: i32,
    #[serde(default)]
    env: BTreeMap<String, String>,
    resources: Option<ResourceRequirements>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WebAppStatus {
    observed_generation: Option<i64>,
    ready_replicas: i32,
    conditions: Vec<Condition>,
}

impl WebApp {
    pub fn deployment(&self) -> Deployment {
        let env = self.spec.env.iter().map(|(name, value)| EnvVar {
            name: name.clone(),
            value: (!value.is_empty()).then(|| value.clone()),
            value_from: None,
        });
        let container = Container {
            name: "web".into(),
            image: Some(self.spec.image.clone()),
            ports: Some(vec![ContainerPort {
                name: Some("http".into()),
                container_port: self.spec.port,
                protocol: Some("TCP".into()),
                ..Default::default()
            }]),
            env: (!self.spec.env.is_empty()).then(|| env.collect()),
            resources: Some(self.spec.resources.clone().unwrap_or_default()),
            ..Default::default()
        };
        let spec = DeploymentSpec {
            replicas: Some(self.spec.replicas),
            selector: LabelSelector { match_labels: self.child_labels(), match_expressions: None },
            template: PodTemplateSpec {
                metadata: Some(ObjectMeta { labels: self.child_labels(), ..Default::default() }),
                spec: Some(PodSpec { containers: vec![container], ..Default::default() }),
            },
            ..Default::default()
        };
        Deployment { metadata: self.child_metadata(), spec: Some(spec), status: None }
    }

    pub fn service(&self) -> Service {
        let port = ServicePort {
            name: Some("http".into()),
            port: self.spec.port,
            target_port: Some(IntOrString::Int(self.spec.port)),
            protocol: Some("TCP".into()),
            ..Default::default()
        };
        let spec =
            ServiceSpec { selector: self.child_labels(), ports: Some(vec![port]), ..Default::default() };
        Service { metadata: self.child_metadata(), spec: Some(spec), status: None }
    }

    pub fn next_status(&self, deployment: &Deployment) -> WebAppStatus {
        let seen = deployment.status.clone().unwrap_or_default();
        let counts = [seen.replicas, seen.updated_replicas, seen.available_replicas];
        let ready = if seen.observed_generation >= deployment.metadata.generation
            && counts.iter().all(|count| count.unwrap_or(0) == self.spec.replicas)
        {
            self.condition("Ready", "True", "Ready", "All children are ready")
        } else {
            self.condition(
                "Ready",
                "False",
                "Progressing",
                "The Deployment has not rolled out its latest spec",
            )
        };
        WebAppStatus {
            observed_generation: self.metadata.generation,
            ready_replicas: seen.ready_replicas.unwrap_or(0),
            conditions: vec![
                ready,
                self.condition("Reconciled", "True", "Reconciled", "the last pass succeeded"),
            ],
        }
    }

    fn condition(&self, type_: &str, status: &str, reason: &str, message: &str) -> Condition {
        let mut before = self.status.iter().flat_map(|status| &status.conditions);
        let same = before.find(|old| old.type_ == type_ && old.status == status);
        Condition {
            type_: type_.into(),
            status: status.into(),
            reason: reason.into(),
            message: message.into(),
            observed_generation: self.metadata.generation,
            last_transition_time: same
                .map_or_else(|| Time(Timestamp::now()), |old| old.last_transition_time.clone()),
        }
    }

    fn child_labels(&self) -> Option<BTreeMap<String, String>> {
        Some(BTreeMap::from([
            ("app.kubernetes.io/name".into(), "webapp".into()),
            ("app.kubernetes.io/instance".into(), self.name_any()),
        ]))
    }

    fn child_metadata(&self) -> ObjectMeta {
        ObjectMeta {
            name: self.metadata.name.clone(),
            namespace: self.namespace(),
            labels: self.child_labels(),
            owner_references: self
                .controller_owner_ref(&())
                .map(|owner| vec![OwnerReference { block_owner_deletion: Some(true), ..owner }]),
            ..Default::default()
        }
    }
}

/// Compares what the operator sets. The selector cannot change, and it binds the Pods' labels.
pub fn same_deployment(wanted: &Deployment, live: &Deployment) -> bool {
    let [wanted, live] = [wanted, live].map(|deployment| {
        let spec = deployment.spec.as_ref()?;
        let web = spec.template.spec.as_ref()?.containers.iter().find(|container| container.name == "web")?;
        let resources = web.resources.as_ref()?;
        let amounts = [&resources.requests, &resources.limits]
            .map(|list| Vec::from_iter(list.iter().flatten().map(|(name, it)| (name, thousandths(it)))));
        Some((spec.replicas, &web.image, &web.ports, &web.env, amounts))
    });
    wanted == live
}

/// The API server respells quantities, such as `0.5` as `500m`, so they are compared by value.
fn thousandths(Quantity(text): &Quantity) -> Result<u128, &str> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let power = |units: [&str; 7]| units.iter().position(|unit| *unit == &text[number.len()..]);
    let unit = (power(["m", "", "k", "M", "G", "T", "P"]).map(|power| 1000_f64.powi(power as i32)))
        .or_else(|| Some(1000.0 * 1024_f64.powi(power(["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"])? as i32)));
    let value = number.parse::<f64>().ok().zip(unit);
    value.map(|(number, unit)| (number * unit).round() as u128).ok_or(text)
}

pub fn same_service(wanted: &Service, live: &Service) -> bool {
    let [wanted, live] =
        [wanted, live].map(|service| service.spec.as_ref().map(|spec| (&spec.selector, &spec.ports)));
    wanted == live
}
