//! Edits of ordinary days, which an apply alone gets wrong.

use super::writes::job;
use super::*;

const AUTOSCALER: Kind = ("autoscaling/v2", "HorizontalPodAutoscaler");

#[test]
fn a_default_that_a_custom_resource_may_no_longer_have_goes_with_the_change() {
    let stage = Stage::with(&[], |world, manifest| {
        let mut crd = world.crd("Store");
        let fields = json!({"mode": {"type": "string"}, "size": {"type": "integer"}});
        let rule = json!({"rule": "self.mode == 'disk' || !has(self.size)", "fieldPath": ".size"});
        crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"] =
            json!({"type": "object", "properties": fields, "x-kubernetes-validations": [rule]});
        manifest["crds"].as_array_mut().unwrap().push(crd);
        manifest["controllers"][0]["owns"] = json!([entry(world.kind("Store"))]);
        json!({})
    });
    let (kind, mode) = (stage.kind("Store"), |mode| json!({"spec": {"mode": mode}}));
    stage.converge("a", json!([object(kind, "s", mode("disk"))]));
    // As a mutating webhook would leave it: with no owner.
    let mut managers = stage.get(kind, "s")["metadata"]["managedFields"].take();
    stage.patch(kind, "s", json!({"spec": {"size": 1}}));
    stage.patch(kind, "s", json!({"metadata": {"managedFields": managers.take()}}));
    stage.converge("a", json!([object(kind, "s", mode("memory"))]));
    assert_eq!(stage.get(kind, "s")["spec"], json!({"mode": "memory"}));
}

#[test]
fn an_empty_value_stays_as_another_controller_fills_it_in() {
    let rule = json!({"group": "rbac.authorization.k8s.io", "kind": "ClusterRole", "verbs": ["own"]});
    let grant = json!({"rules": [rule], "roles": {"unchecked": true}});
    let policy = ("networking.k8s.io/v1", "NetworkPolicy");
    let mut stage = Stage::with(&[CLUSTER_ROLE, CONFIG_MAP, policy], |_, _| json!({"grant": grant}));
    let (whole, label) = (stage.namespace.clone(), json!({"part-of": stage.namespace}));
    let rules = json!([{"apiGroups": [""], "resources": ["configmaps"], "verbs": ["get"]}]);
    let children = |note: &str| {
        let aggregated =
            json!({"aggregationRule": {"clusterRoleSelectors": [{"matchLabels": label}]}, "rules": []});
        json!([
            merged(
                object(CLUSTER_ROLE, &whole, aggregated),
                json!({"metadata": {"annotations": {"note": note}}})
            ),
            object(
                CLUSTER_ROLE,
                &format!("{whole}-part"),
                json!({"metadata": {"labels": label}, "rules": rules})
            ),
            config_map("c", json!({"ca": "", "edited": "", "note": note})),
            object(policy, "deny", json!({"spec": {"podSelector": {}, "ingress": []}})),
        ])
    };
    stage.converge("a", children("1"));
    stage.wait_for(CLUSTER_ROLE, &whole, |role| role["rules"] == rules);
    stage.apply_as("injector", config_map("c", json!({"ca": "pem"})));
    stage.apply_as("injector", object(policy, "deny", json!({"spec": {"ingress": [{}]}})));
    stage.kubectl(&["patch", "configmap", "c", "-p", r#"{"data": {"edited": "x"}}"#]);
    stage.wait_for(policy, "deny", |it| items(&it["spec"]["ingress"]).is_empty());
    stage.converge("a", children("2"));
    stage.rests();
    assert_eq!(stage.get(CONFIG_MAP, "c")["data"], json!({"ca": "pem", "edited": "", "note": "2"}));
    assert_eq!(stage.get(CLUSTER_ROLE, &whole)["rules"], rules);
}

#[test]
fn a_job_with_a_time_to_live_runs_once_for_each_body() {
    let mut stage = Stage::new(&[JOB]);
    let children = |image| {
        json!([merged(job("j", image), json!({"spec": {"ttlSecondsAfterFinished": 0, "suspend": false}}))])
    };
    for image in ["run:1", "run:2"] {
        stage.converge("a", children(image));
        let done = stage.wait_for(JOB, "j", |job| {
            job["spec"]["template"]["spec"]["containers"][0]["image"] == image
                && condition(job, "Complete").is_object()
        });
        stage.rests();
        assert_eq!(uid(&stage.get(JOB, "j")), uid(&done));
    }
}

#[test]
fn replicas_that_are_handed_to_an_autoscaler_stay_and_others_return_to_the_default() {
    let mut stage = Stage::new(&[DEPLOYMENT, AUTOSCALER]);
    let names = ["child", "outside", "none"];
    let workloads = |replicas: Value, image: &str| {
        names.map(|name| {
            merged(
                deployment(name, json!({"image": image})),
                json!({"spec": {"replicas": replicas, "paused": true}}),
            )
        })
    };
    // Its range leaves the count alone, so it never comes to own that.
    let autoscaler = |name: &str| {
        let target = entry_with(DEPLOYMENT, json!({"name": name}));
        object(
            AUTOSCALER,
            name,
            json!({"spec": {"scaleTargetRef": target, "minReplicas": 1, "maxReplicas": 8}}),
        )
    };
    stage.converge("a", workloads(4.into(), "web:1").into());
    stage.apply(autoscaler("outside"));
    for image in ["web:1", "web:2"] {
        stage.converge("a", workloads(Value::Null, image).into_iter().chain([autoscaler("child")]).collect());
        stage.rests();
        assert_eq!(names.map(|name| stage.get(DEPLOYMENT, name)["spec"]["replicas"].take()), [4, 4, 1]);
    }
}

#[test]
fn a_service_that_is_no_longer_to_be_headless_is_recreated_or_the_parent_says_why_not() {
    let stage = Stage::new(&[SERVICE]);
    let service = |address: Value| {
        object(SERVICE, "s", json!({"spec": {"ports": [{"port": 80}], "clusterIP": address}}))
    };
    stage.converge("a", json!([service("None".into())]));
    stage.play("a", json!({"children": [service(Value::Null)]}));
    stage.fails("a", "Invalid", &["a headless Service cannot get an address"]);
    stage.converge("a", json!([with_options(service(Value::Null), json!({"update": "recreate"}))]));
    assert_ne!(stage.get(SERVICE, "s")["spec"]["clusterIP"], "None");
}

#[test]
fn all_that_a_rollout_undo_brings_back_is_taken_out_again() {
    for (kind, image) in [(DEPLOYMENT, "web:2"), (STATEFUL_SET, "web:1")] {
        let stage = Stage::new(&[kind]);
        let children = |container| json!([merged(deployment("web", container), json!({"kind": kind.1}))]);
        let (name, template) =
            (format!("{}/web", kind.1), || stage.get(kind, "web")["spec"]["template"].take());
        for container in [json!({"env": [{"name": "OLD_FLAG", "value": "on"}]}), json!({"image": image})] {
            stage.converge("a", children(container));
            stage.kubectl(&["rollout", "status", &name]);
        }
        let wanted = template();
        assert!(stage.kubectl(&["rollout", "undo", &name]).contains("rolled back"));
        until("the template", template, |template| *template == wanted);
        stage.host.assert_at_rest();
    }
}

#[test]
fn the_plugins_conditions_come_before_the_hosts_although_its_first_pass_failed() {
    let stage = Stage::new(&[]);
    let types = || {
        Vec::from_iter(
            items(&stage.get(SHOW, "a")["status"]["conditions"]).iter().map(|it| it["type"].clone()),
        )
    };
    stage.play("a", json!({"desire": [{"fail": {}}]}));
    stage.fails("a", "Scripted", &[]);
    assert_eq!(types(), ["Ready", RECONCILED]);
    stage.play("a", json!({"status": {"conditions": [{"type": "Available", "status": "True"}]}}));
    stage.succeeds("a");
    assert_eq!(types(), ["Available", RECONCILED]);
}
