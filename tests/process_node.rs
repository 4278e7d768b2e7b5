//! The process node itself, on which the tests of stateful plugins rely.

use std::{
    fs,
    io::{Read, Write},
    net::{IpAddr, TcpStream},
};

use crate::support::*;

const REDIS: &str = "redis:7.2.11";

/// Redis's reply, or nothing.
fn ask(address: IpAddr, command: &str) -> String {
    let mut reply = String::new();
    if let Ok(mut stream) = TcpStream::connect((address, 6379)) {
        _ = stream.write_all(format!("{command}\r\nQUIT\r\n").as_bytes());
        _ = stream.read_to_string(&mut reply);
    }
    reply
}

fn container(pod: &Value) -> &Value {
    &pod["status"]["containerStatuses"][0]
}

#[test]
fn pods_run_their_real_programs_and_report_what_becomes_of_them() {
    program_of(REDIS, "redis-server");
    let node = ProcessNode::start();
    servers_have_addresses_and_disks_of_their_own(&node);
    a_job_gets_its_environment_and_its_volumes(&node);
    what_cannot_run_says_why(&node);

    let address = node.address(POD, "b");
    assert!(ask(address, "PING").contains("PONG"));
    drop(node);
    assert!(TcpStream::connect((address, 6379)).is_err());
}

fn servers_have_addresses_and_disks_of_their_own(node: &ProcessNode) {
    for name in ["a", "b"] {
        node.apply_yaml(&format!(
            "
apiVersion: v1
kind: Pod
metadata: {{name: {name}, labels: {{name: {name}}}}}
spec:
  volumes: [{{name: data, emptyDir: {{}}}}]
  containers:
    - name: redis
      image: {REDIS}
      args: [--bind, 0.0.0.0, 127.0.0.1, --protected-mode, 'no', --dir, /data]
      ports: [{{name: redis, containerPort: 6379}}]
      volumeMounts: [{{name: data, mountPath: /data}}]
      readinessProbe: {{exec: {{command: [redis-cli, -h, localhost, ping]}}}}"
        ));
    }
    let spec = json!({"selector": {"name": "a"}, "ports": [{"port": 6379, "targetPort": "redis"}]});
    node.apply(object(SERVICE, "front", json!({"spec": spec})));
    let (a, front) = (node.address(POD, "a"), node.address(SERVICE, "front"));
    eventually("the Service to lead to a", || ask(front, "SET key kept\r\nSAVE").starts_with("+OK\r\n+OK"));
    assert!(ask(a, "GET key").contains("kept"));
    assert_eq!(node.kubectl(&["exec", "a", "--", "redis-cli", "-h", "localhost", "get", "key"]), "kept\n");
    node.patch(SERVICE, "front", json!({"spec": {"selector": {"name": "b"}}}));
    eventually("the Service to lead to b", || ask(front, "GET key").starts_with("$-1"));

    let is_back = |count: u32| {
        move |pod: &Value| container(pod)["restartCount"] == count && container(pod)["ready"] == true
    };
    node.hold("a");
    node.wait_for_condition(POD, "a", "Ready", "False");
    node.release("a");
    assert_eq!(container(&node.wait_for(POD, "a", is_back(1)))["lastState"]["terminated"]["exitCode"], 137);
    eventually("the saved key", || ask(a, "GET key").contains("kept"));
    node.lose_disk("a");
    node.wait_for(POD, "a", is_back(2));
    eventually("the key to be lost", || ask(a, "GET key").starts_with("$-1"));

    node.delete(POD, "a");
    node.wait_until_gone(POD, "a");
    assert!(node.log("a").contains("Received SIGTERM"), "{}", node.log("a"));
}

fn a_job_gets_its_environment_and_its_volumes(node: &ProcessNode) {
    node.apply_yaml(
        r#"
{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: /scratch}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {colour: blue}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: results}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: job}
spec:
  template:
    metadata: {labels: {team: red}}
    spec:
      restartPolicy: OnFailure
      volumes:
        - {name: work, emptyDir: {}}
        - {name: settings, configMap: {name: settings}}
        - {name: results, persistentVolumeClaim: {claimName: results}}
      initContainers:
        - name: fails-once
          image: busybox
          command: [sh, -c, 'echo try >> /scratch/tries; test $(wc -l < /scratch/tries) = 2']
          volumeMounts: [{name: work, mountPath: /scratch}]
      containers:
        - name: main
          image: busybox
          command: [sh, -c, 'echo "$1" $(cat /scratch/tries /scratch/settings/colour) > /results/out', sh]
          args: ['$(BOTH) $$(BOTH) $(UNKNOWN) /scratchpad /other/scratch']
          env:
            - {name: TEAM, valueFrom: {fieldRef: {fieldPath: "metadata.labels['team']"}}}
            - {name: PASSWORD, valueFrom: {secretKeyRef: {name: login, key: password}}}
            - {name: BOTH, value: '$(TEAM):$(PASSWORD)'}
          volumeMounts:
            - {name: work, mountPath: /scratch}
            - {name: settings, mountPath: /scratch/settings}
            - {name: results, mountPath: /results}
"#,
    );
    node.wait_for_condition(JOB, "job", "Complete", "True");
    let written = fs::read_to_string(node.claim_folder("results").join("out")).unwrap();
    assert_eq!(written, "red:/scratch $(BOTH) $(UNKNOWN) /scratchpad /other/scratch try try blue\n");
    node.wait_for(("v1", "PersistentVolumeClaim"), "results", |claim| claim["status"]["phase"] == "Bound");
}

fn what_cannot_run_says_why(node: &ProcessNode) {
    let pod = |name: &str, image: &str, command: &[&str]| {
        let containers = json!([{"name": "main", "image": image, "command": command}]);
        node.apply(object(POD, name, json!({"spec": {"restartPolicy": "Never", "containers": containers}})));
    };
    pod("unknown", "nginx", &[]);
    pod("exposed", REDIS, &[]);
    pod("evicted", "busybox", &["sleep", "1000"]);
    node.wait_for(POD, "unknown", |pod| container(pod)["state"]["waiting"]["reason"] == "ErrImagePull");
    let exposed = node.wait_for(POD, "exposed", |pod| pod["status"]["phase"] == "Failed");
    assert!(
        container(&exposed)["state"]["terminated"]["message"].as_str().unwrap().contains("beyond loopback")
    );
    node.wait_for_condition(POD, "evicted", "Ready", "True");
    node.evict("evicted");
    node.wait_for(POD, "evicted", |pod| {
        pod["status"]["phase"] == "Failed" && pod["status"]["reason"] == "Evicted"
    });
}
