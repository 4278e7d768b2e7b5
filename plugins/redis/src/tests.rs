use homeostat_sdk::{Exchange, testing::Harness};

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
    let survey = Survey { recorded: Some("a".into()), members: vec![], taken: vec![] };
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
        (r#"{"image":"redis:7.2","resources":null,"v":1}"#, true),
        (r#"{"v": 1, "image": "redis:7.2", "resources": null}"#, true),
        (r#"{"image":"redis:7.4","resources":null,"v":1}"#, false),
        ("", false),
    ] {
        let pod = json!({"metadata": {"annotations": {"cache.example.com/template": text}}});
        assert_eq!(template.made(&pod), is_current, "{text}");
    }
}
