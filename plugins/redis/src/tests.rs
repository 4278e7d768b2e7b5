use homeostat_sdk::{Exchange, Reply, testing::Harness};

use super::*;
use crate::server::Server;

/// The lines that matter of what Redis 7.2 says just after it has started.
const FRESH: &str = "+OK\r\n*1\r\n$7\r\ndefault\r\n$900\r\n# Server\r\nredis_version:7.2.11\r\nrun_id:ab12\r\n\
    loading:0\r\nasync_loading:0\r\nrole:slave\r\nmaster_host:127.0.0.1\r\nmaster_link_status:down\r\n\
    master_link_down_since_seconds:-1\r\nmaster_failover_state:no-failover\r\nmaster_replid:01a9\r\n\
    master_replid2:0000\r\nmaster_repl_offset:0\r\n# Keyspace\r\n\r\n+OK\r\n";

fn cluster(name: &str, version: &str) -> Harness {
    Harness::new(plugin, json!({"metadata": {"name": name}, "spec": {"replicas": 2, "version": version}}))
}

#[test]
fn a_new_cluster_gets_its_pods_and_one_password_and_its_service_leads_nowhere_yet() {
    let mut harness = cluster("cache", "7.2");
    harness.pass().unwrap();
    let password = harness.object::<Secret>("cache-auth")["data"]["password"].clone();
    harness.settle().unwrap();
    assert!(password.is_string() && harness.object::<Secret>("cache-auth")["data"]["password"] == password);
    assert_eq!(
        harness.object::<Pod>("cache-1")["spec"]["containers"][0]["image"],
        "docker.io/library/redis:7.2"
    );
    assert!(harness.object::<Pod>("cache-2").is_null());
    assert_eq!(harness.object::<Service>("cache")["spec"]["selector"][children::POD_LABEL], "");
    assert_eq!(harness.parent()["status"]["phase"], "Creating");
}

#[test]
fn a_name_that_no_service_can_have_is_refused() {
    for name in ["a.b", "1a", &"a".repeat(MAX_NAME + 1)] {
        assert_eq!(cluster(name, "7.2").pass().unwrap_err().reason, "Invalid", "{name}");
    }
}

#[test]
fn a_downgrade_is_refused_and_a_lost_pod_is_made_at_the_running_version() {
    let mut harness = cluster("cache", "7.2");
    harness.parent_mut()["status"] = json!({"version": "7.4.7"});
    harness.settle().unwrap();
    assert_eq!(harness.condition("Ready")["reason"], "DowngradeRefused");
    assert_eq!(
        harness.object::<Pod>("cache-0")["spec"]["containers"][0]["image"],
        "docker.io/library/redis:7.4.7"
    );
    for (wanted, is_refused) in
        [("7.4.0", false), ("7", false), ("7.10-alpine", false), ("8", false), ("6.2.6", true)]
    {
        assert_eq!(is_downgrade("7.4.7", wanted), is_refused, "{wanted}");
    }
}

#[test]
fn a_server_that_refuses_or_loads_or_talks_nonsense_counts_as_silent() {
    let fresh = Server::parse(FRESH).unwrap();
    assert!(!fresh.is_primary() && !fresh.was_linked && !fresh.takes_orders && !fresh.has_keys);
    for (reply, why) in [
        ("-WRONGPASS invalid\r\n-NOAUTH\r\n".to_owned(), "WRONGPASS"),
        (FRESH.replace("\nloading:0", "\nloading:1"), "loading"),
        (FRESH.replace("ab12", "ab12 +@all"), "run_id"),
        (FRESH[..100].to_owned(), "does not report"),
    ] {
        assert!(Server::parse(&reply).unwrap_err().contains(why), "{reply}");
    }
}

#[test]
fn an_order_logs_in_as_a_user_that_only_the_probed_process_has() {
    let enrolled_earlier = Server::parse(&FRESH.replace("default", "operator-cd34")).unwrap();
    assert!(!enrolled_earlier.takes_orders);
    let server = Server::parse(&FRESH.replace("default", "operator-ab12")).unwrap();
    assert!(server.takes_orders);
    let Exchange::Tcp { send, .. } = server.call(&Order::Promote, "10.0.0.1", "s").exchange else { panic!() };
    assert!(send.starts_with(b"AUTH operator-ab12 "));
}

#[test]
fn a_pod_is_settled_30_seconds_after_its_readiness_changed_or_its_deletion_was_asked_for() {
    let ready = json!({"lastTransitionTime": "1970-01-01T00:01:00Z"});
    let staying = json!({"creationTimestamp": "1970-01-01T00:00:00Z"});
    let leaving = json!({"deletionTimestamp": "1970-01-01T00:03:00Z", "deletionGracePeriodSeconds": 60});
    for (metadata, ready, last) in
        [(&staying, &Value::Null, 30), (&staying, &ready, 90), (&leaving, &ready, 150)]
    {
        let at = |second: u64| {
            survey::is_settled(metadata, ready, std::time::UNIX_EPOCH + Duration::from_secs(second))
        };
        assert_eq!((at(0), at(last), at(last + 1)), (false, false, true), "{metadata} {ready}");
    }
}

#[test]
fn giving_up_on_a_replica_is_a_warning_that_names_it() {
    let survey = Survey { recorded: Some("a".into()), ..Survey::default() };
    let decision = Decision { given_up: Some("cache-2".into()), ..Decision::default() };
    let event = format!("{:?}", event_of("b", &Order::Promote, &survey, &decision));
    assert!(event.contains("DataMayBeLost") && event.contains("cache-2"), "{event}");
}

#[test]
fn a_link_that_has_been_down_since_1970_was_never_up() {
    for (seconds, was_linked) in [("-1", false), ("1700000000", false), ("0", true), ("86400", true)] {
        let reply = FRESH.replace("since_seconds:-1", &format!("since_seconds:{seconds}"));
        assert_eq!(Server::parse(&reply).unwrap().was_linked, was_linked, "{seconds}");
    }
}

#[test]
fn a_pod_is_outdated_by_what_its_template_says_and_not_by_how_it_was_printed() {
    let template = Template { image: "redis:7.2".into(), resources: None };
    for (text, is_current) in [
        (r#"{"image":"redis:7.2","resources":null,"v":2}"#, true),
        (r#"{"v": 2, "image": "redis:7.2", "resources": null}"#, true),
        (r#"{"image":"redis:7.4","resources":null,"v":2}"#, false),
        ("", false),
    ] {
        let pod = json!({"metadata": {"annotations": {"cache.example.com/template": text}}});
        assert_eq!(template.made(&pod), is_current, "{text}");
    }
}

fn address(number: usize) -> String {
    format!("10.0.0.{number}")
}

fn start(harness: &mut Harness, number: usize) {
    let container = json!({"name": "redis", "state": {"running": {}}});
    harness.object_mut::<Pod>(&format!("cache-{number}"))["status"] = json!({
        "phase": "Running", "podIP": address(number), "containerStatuses": [container],
        "conditions": [{"type": "Ready", "status": "True"}],
    });
}

/// Has the servers of `cache-0` and `cache-1` give these replies to every request.
fn answer(harness: &mut Harness, replies: [String; 2]) {
    harness.answer(move |request| {
        let is_first = matches!(&request.exchange, Exchange::Tcp { host, .. } if *host == address(0));
        Ok(Reply::new(0, replies[usize::from(!is_first)].clone()))
    });
}

/// A server that takes orders, and has only what was on its disk.
fn loaded() -> String {
    FRESH.replace("default", "operator-ab12").replace("# Keyspace", "db0:keys=1")
}

/// `cache-1` is the primary, and `cache-0` is linked to it.
fn running() -> Harness {
    let mut harness = cluster("cache", "7.2");
    harness.settle().unwrap();
    let replica = loaded().replace("127.0.0.1", &address(1)).replace("status:down", "status:up");
    let replica = replica.replace("$900", "*2\r\n$10\r\nmasteruser\r\n$13\r\noperator-ab12\r\n$900");
    answer(&mut harness, [replica, loaded().replace("role:slave", "role:master")]);
    (0..2).for_each(|number| start(&mut harness, number));
    harness.settle().unwrap();
    assert_eq!(harness.condition("Ready")["message"], "cache-1 is the primary");
    harness
}

/// Stands in for a parent that is made again, and for the host, which hands it the children.
fn make_again(harness: &mut Harness, status: Value) {
    let old = harness.parent()["metadata"]["uid"].as_str().unwrap().to_owned();
    let children: Vec<Value> = harness.objects().cloned().collect();
    let parent = harness.parent_mut();
    (parent["metadata"]["uid"], parent["status"]) = ("another".into(), status);
    for child in children {
        harness.insert(child.to_string().replace(&old, "another").parse::<Value>().unwrap());
    }
}

fn uids(harness: &Harness, kinds: &[&str]) -> Vec<Value> {
    let chosen = harness.objects().filter(|object| kinds.iter().any(|kind| object["kind"] == *kind));
    chosen.map(|object| object["metadata"]["uid"].clone()).collect()
}

const LASTING: [&str; 2] = ["PersistentVolumeClaim", "Secret"];

#[test]
fn each_server_has_a_claim_unless_it_is_ephemeral_and_then_no_drain_takes_the_last() {
    for (ephemeral, volume, least) in [(false, "persistentVolumeClaim", 0), (true, "emptyDir", 1)] {
        let spec = json!({"replicas": 1, "version": "7.2", "ephemeral": ephemeral});
        let mut harness = Harness::new(plugin, json!({"metadata": {"name": "cache"}, "spec": spec}));
        harness.settle().unwrap();
        assert!(harness.object::<Pod>("cache-0")["spec"]["volumes"][0][volume].is_object());
        assert_eq!(harness.object::<PersistentVolumeClaim>("cache-0").is_null(), ephemeral);
        assert_eq!(harness.object::<PodDisruptionBudget>("cache")["spec"]["minAvailable"], least);
    }
}

#[test]
fn openshift_assigns_no_user_in_its_default_namespace() {
    for (namespace, user) in [("shop", Value::Null), ("default", children::USER.into())] {
        let metadata = |name: &str| json!({"name": name, "namespace": namespace});
        let spec = json!({"replicas": 1, "version": "7.2"});
        let mut harness = Harness::new(plugin, json!({"metadata": metadata("cache"), "spec": spec}));
        harness.insert(json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata("openshift-service-ca.crt")}));
        harness.settle().unwrap();
        assert_eq!(harness.object::<Pod>("cache-0")["spec"]["securityContext"]["runAsUser"], user);
    }
}

#[test]
fn writes_are_refused_at_three_quarters_of_the_memory_limit() {
    for (limit, bytes) in [
        (json!("1Gi"), 3 << 28),
        (json!("0.5Ki"), 384),
        (json!("4M"), 3_000_000),
        (json!("4k"), 3000),
        (json!("4e3"), 3000),
        (json!(400), 300),
        (Value::Null, 0),
    ] {
        let resources = json!({"limits": {"memory": limit}});
        let template = Template { image: String::new(), resources: Some(&resources) };
        let pod = children::pod("a", "a-0", &template, PodUser::Assigned, true);
        let args = pod.body()["spec"]["containers"][0]["args"].to_string();
        assert!(args.contains(&format!(r#""--maxmemory","{bytes}""#)), "{limit}: {args}");
    }
}

#[test]
fn either_secret_comes_back_with_the_same_password() {
    let mut harness = running();
    let data = harness.object::<Secret>("cache-auth")["data"].clone();
    for name in ["cache-auth", "cache-auth-copy", "cache-auth"] {
        harness.remove::<Secret>(name);
        harness.settle().unwrap();
        assert_eq!(harness.object::<Secret>(name)["data"], data);
    }
}

#[test]
fn a_parent_that_is_made_again_leaves_running_servers_as_they_are() {
    for status in
        [json!({}), json!({"primary": "cache-0"}), json!({"primary": "cache-7", "version": "6.2.0"})]
    {
        let mut harness = running();
        let all = ["PersistentVolumeClaim", "Secret", "Pod"];
        let before = uids(&harness, &all);
        harness.remove::<Service>("cache");
        make_again(&mut harness, status);
        harness.settle().unwrap();
        assert_eq!(harness.condition("Ready")["message"], "cache-1 is the primary");
        assert_eq!(uids(&harness, &all), before);
    }
}

#[test]
fn from_claims_and_secrets_alone_the_last_primary_is_waited_for_and_promoted() {
    for status in [json!({}), json!({"primary": "cache-0", "version": "7.2.11"})] {
        let mut harness = running();
        let before = uids(&harness, &LASTING);
        ["cache-0", "cache-1"].iter().for_each(|pod| harness.remove::<Pod>(pod));
        harness.remove::<Service>("cache");
        make_again(&mut harness, status);
        answer(&mut harness, [loaded(), loaded()]);
        harness.settle().unwrap();

        start(&mut harness, 0);
        assert_eq!(harness.settle().unwrap().steps(), []);
        start(&mut harness, 1);
        let plan = format!("{:?}", harness.pass().unwrap());
        assert!(plan.contains(&address(1)) && !plan.contains("DataMayBeLost"), "{plan}");
        assert_eq!(harness.parent()["status"]["primary"], "cache-1");
        assert_eq!(uids(&harness, &LASTING), before);
    }
}

#[test]
fn claims_say_what_they_hold_in_the_first_format() {
    let harness = running();
    for (claim, role) in [("cache-0", "replica"), ("cache-1", "primary")] {
        let annotations = &harness.object::<PersistentVolumeClaim>(claim)["metadata"]["annotations"];
        let said = |key: &str| annotations[format!("cache.example.com/{key}")].as_str().unwrap();
        assert_eq!([said("term"), said("role")], ["1", role]);
        assert_eq!(
            said("storage.v1").parse::<Value>().unwrap(),
            json!({"size": "8Gi", "storageClassName": null})
        );
    }
}

#[test]
fn a_status_that_names_a_claim_which_is_gone_does_not_hold_up_the_others() {
    let mut harness = running();
    ["cache-0", "cache-1"].iter().for_each(|pod| harness.remove::<Pod>(pod));
    harness.remove::<PersistentVolumeClaim>("cache-1");
    answer(&mut harness, [loaded(), FRESH.replace("default", "operator-ab12")]);
    harness.settle().unwrap();
    (0..2).for_each(|number| start(&mut harness, number));
    assert!(format!("{:?}", harness.pass().unwrap()).contains("DataMayBeLost"));
    assert_eq!(harness.parent()["status"]["primary"], "cache-0");
}

#[test]
fn a_pod_that_has_ended_or_cannot_start_is_made_again_on_its_claim() {
    let waiting = json!({"name": "redis", "state": {"waiting": {"reason": "CrashLoopBackOff"}}});
    for status in [json!({"phase": "Failed"}), json!({"phase": "Running", "containerStatuses": [waiting]})] {
        let mut harness = running();
        let claim = harness.object::<PersistentVolumeClaim>("cache-0")["metadata"]["uid"].clone();
        harness.object_mut::<Pod>("cache-0")["status"] = status;
        harness.object_mut::<Pod>("cache-0")["metadata"]["creationTimestamp"] = "2020-01-01T00:00:00Z".into();
        harness.parent_mut()["spec"]["resources"] = json!({"limits": {"memory": "1Gi"}});
        harness.settle().unwrap();
        let spec = &harness.object::<Pod>("cache-0")["spec"];
        assert_eq!(spec["containers"][0]["resources"]["limits"]["memory"], "1Gi");
        assert_eq!(harness.object::<PersistentVolumeClaim>("cache-0")["metadata"]["uid"], claim);
    }
}
