//! The objects of one cluster. Broker N has the Pod and the claim NAME-N, and the first brokers are the controllers.

use homeostat_sdk::{PodUser, prelude::*};
use k8s_openapi::api::core::v1::{Pod, Service};
use k8s_openapi::api::policy::v1::PodDisruptionBudget;

use super::api::KafkaCluster;
use crate::admin::PORT;

/// The official image's `appuser`.
pub const USER: u32 = 1000;
/// The claims say what their data was formatted for, since a parent that takes them back has a new UID and spec.
const CLUSTER_ID: &str = "kafka.examples.homeostat.dev/cluster-id";
const CONTROLLERS: &str = "kafka.examples.homeostat.dev/controllers";
const CONTROLLER_PORT: u16 = 9093;
const DATA: &str = "/var/lib/kafka/data";

pub struct Children<'a> {
    cluster: &'a KafkaCluster,
    name: &'a str,
    pub cluster_id: String,
}

impl<'a> Children<'a> {
    pub fn new<'b>(cluster: &'a KafkaCluster, claims: impl Iterator<Item = &'b Value>) -> Result<Self> {
        let name = &cluster.metadata.name;
        // A Service's name has at most 63 characters, and one of ours ends in `-brokers`.
        if name.len() > 55 || name.contains('.') || !name.starts_with(|c: char| c.is_ascii_lowercase()) {
            return Err(Failure::invalid(
                "its Services cannot be named after it. Make it again with a name that starts with a letter, \
                 has no dot and has at most 55 characters",
            ));
        }
        // Kafka wants 16 bytes in base64, which 21 hexadecimal digits and an A happen to be.
        let mut cluster_id = format!("{:0<21.21}A", cluster.metadata.uid.replace('-', ""));
        for annotations in claims.map(|claim| &claim["metadata"]["annotations"]) {
            // New controllers with empty disks could outvote the old, and so erase every topic.
            if let Some(count) = annotations[CONTROLLERS].as_str()
                && count != cluster.spec.controllers.to_string()
            {
                return Err(Failure::invalid(format!(
                    "its claims are those of a cluster with spec.controllers: {count}. Delete it with \
                     --cascade=orphan, which keeps them, and make it again with that number"
                )));
            }
            cluster_id = annotations[CLUSTER_ID].as_str().map_or(cluster_id, str::to_owned);
        }
        Ok(Self { cluster, name, cluster_id })
    }

    fn labels(&self) -> Value {
        json!({"app.kubernetes.io/name": "kafka", "app.kubernetes.io/instance": self.name})
    }

    /// One where clients start, and one that gives each broker a name.
    pub fn services(&self) -> [Child; 2] {
        let service = |name: &str, mut spec: Value| {
            spec["selector"] = self.labels();
            spec["ports"] = json!([{"name": "kafka", "port": PORT, "targetPort": PORT}]);
            Child::of::<Service>(name, json!({"metadata": {"labels": self.labels()}, "spec": spec}))
        };
        // The controllers must find each other before any is ready.
        let headless = json!({"clusterIP": "None", "publishNotReadyAddresses": true});
        [service(self.name, json!({})), service(&format!("{}-brokers", self.name), headless)]
    }

    /// A drain takes one Pod at a time.
    pub fn budget(&self, brokers: usize) -> Child {
        let spec = json!({"minAvailable": brokers - 1, "selector": {"matchLabels": self.labels()}});
        Child::of::<PodDisruptionBudget>(
            self.name,
            json!({"metadata": {"labels": self.labels()}, "spec": spec}),
        )
    }

    pub fn claim(&self, id: i32) -> Child {
        let spec = &self.cluster.spec;
        let annotations = json!({CLUSTER_ID: self.cluster_id, CONTROLLERS: spec.controllers.to_string()});
        let metadata = json!({"labels": self.labels(), "annotations": annotations});
        spec.storage.clone().unwrap_or_default().claim(&format!("{}-{id}", self.name), metadata)
    }

    /// Nothing in it depends on `spec.brokers`, so growing restarts no broker.
    pub fn pod(&self, id: i32, repository: &str, user: PodUser) -> Child {
        let (name, spec) = (format!("{}-{id}", self.name), &self.cluster.spec);
        let container = json!({
            "name": "kafka",
            "image": format!("{repository}:{}", spec.version),
            "env": self.environment(id),
            "ports": [{"name": "kafka", "containerPort": PORT}],
            // A broker listens only once the controllers have let it in.
            "readinessProbe": {"tcpSocket": {"port": PORT}, "periodSeconds": 5, "timeoutSeconds": 3},
            "resources": spec.resources,
            "terminationMessagePolicy": "FallbackToLogsOnError",
            "securityContext": {
                "allowPrivilegeEscalation": false,
                "readOnlyRootFilesystem": true,
                "capabilities": {"drop": ["ALL"]},
            },
            "volumeMounts": [
                {"name": "data", "mountPath": DATA},
                // The image writes server.properties here, which only its own user could otherwise do.
                {"name": "config", "mountPath": "/opt/kafka/config"},
                {"name": "tmp", "mountPath": "/tmp"},
            ],
        });
        let apart = |weight: u32, topology: &str| {
            let term = json!({"topologyKey": topology, "labelSelector": {"matchLabels": self.labels()}});
            json!({"weight": weight, "podAffinityTerm": term})
        };
        let spread = [apart(100, "kubernetes.io/hostname"), apart(50, "topology.kubernetes.io/zone")];
        let mut pod = json!({
            "hostname": name,
            "subdomain": format!("{}-brokers", self.name),
            "containers": [container],
            "volumes": [
                {"name": "data", "persistentVolumeClaim": {"claimName": name}},
                {"name": "config", "emptyDir": {}},
                {"name": "tmp", "emptyDir": {}},
            ],
            "affinity": {"podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": spread}},
            // Time to hand over its partitions and to flush.
            "terminationGracePeriodSeconds": 120,
            "automountServiceAccountToken": false,
            // A Service named kafka would set KAFKA_PORT, which the image would take for a setting.
            "enableServiceLinks": false,
            "securityContext": user.security_context(),
        });
        pod["securityContext"]["fsGroupChangePolicy"] = "OnRootMismatch".into();
        Child::of::<Pod>(&name, json!({"metadata": {"labels": self.labels()}, "spec": pod}))
    }

    /// The image turns KAFKA_NODE_ID into the setting node.id, and so on, and formats an empty volume.
    fn environment(&self, id: i32) -> Vec<Value> {
        let (name, spec) = (self.name, &self.cluster.spec);
        let namespace = self.cluster.metadata.namespace.as_deref().unwrap_or_default();
        let host = |id: i32| format!("{name}-{id}.{name}-brokers.{namespace}.svc");
        let is_controller = id < spec.controllers;
        let listeners = |host: &str| match is_controller {
            true => format!("PLAINTEXT://{host}:{PORT},CONTROLLER://{host}:{CONTROLLER_PORT}"),
            false => format!("PLAINTEXT://{host}:{PORT}"),
        };
        let voters = (0..spec.controllers).map(|id| format!("{id}@{}:{CONTROLLER_PORT}", host(id)));
        let (replicas, in_sync) = if spec.controllers == 1 { ("1", "1") } else { ("3", "2") };
        let has_limit = spec.resources.as_ref().is_some_and(|it| !it["limits"]["memory"].is_null());
        let variables = [
            ("CLUSTER_ID", &*self.cluster_id),
            ("KAFKA_NODE_ID", &id.to_string()),
            ("KAFKA_PROCESS_ROLES", if is_controller { "broker,controller" } else { "broker" }),
            ("KAFKA_CONTROLLER_QUORUM_VOTERS", &Vec::from_iter(voters).join(",")),
            ("KAFKA_CONTROLLER_LISTENER_NAMES", "CONTROLLER"),
            ("KAFKA_LISTENERS", &listeners("0.0.0.0")),
            ("KAFKA_ADVERTISED_LISTENERS", &listeners(&host(id))),
            // At the volume's root, Kafka would stumble over lost+found.
            ("KAFKA_LOG_DIRS", &format!("{DATA}/log")),
            ("KAFKA_AUTO_CREATE_TOPICS_ENABLE", "false"),
            ("KAFKA_DEFAULT_REPLICATION_FACTOR", replicas),
            ("KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR", replicas),
            ("KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR", replicas),
            ("KAFKA_SHARE_COORDINATOR_STATE_TOPIC_REPLICATION_FACTOR", replicas),
            ("KAFKA_MIN_INSYNC_REPLICAS", in_sync),
            ("KAFKA_TRANSACTION_STATE_LOG_MIN_ISR", in_sync),
            ("KAFKA_SHARE_COORDINATOR_STATE_TOPIC_MIN_ISR", in_sync),
            ("KAFKA_HEAP_OPTS", if has_limit { "-XX:MaxRAMPercentage=50" } else { "-Xmx1G" }),
            // A new Pod has a new address, and Java would hold on to the old one for 30 s.
            ("KAFKA_OPTS", "-Dsun.net.inetaddr.ttl=2 -Dsun.net.inetaddr.negative.ttl=2"),
            // Only to the console. The image's own setup also writes files that it never deletes.
            ("KAFKA_LOG4J_OPTS", "-Dlog4j2.level=INFO"),
            ("LOG_DIR", "/tmp"),
        ];
        variables.iter().map(|(name, value)| json!({"name": name, "value": value})).collect()
    }
}
