//! What the chart makes for CloudEvents.

use super::*;

#[test]
fn events_are_off_until_the_values_open_their_port_and_name_a_sink() {
    let stage = Stage::installed();
    let container =
        || stage.system.get(DEPLOYMENT, "homeostat")["spec"]["template"]["spec"]["containers"][0].take();
    assert!(!container().to_string().contains("events"));
    assert!(stage.system.try_get(SERVICE, "homeostat-events").is_err());

    let with = |events: Value| json!({"guard": {"enabled": false}, "webhooks": {"enabled": false}, "events": events});
    for (events, says) in [
        (json!({"receiver": {"enabled": true, "port": 8080}}), "events.receiver.port"),
        (json!({"receiver": {"secret": ""}}), "secret"),
        (json!({"sink": {"secret": "sink"}}), "events.sink.url"),
        (json!({"sink": {"url": "https://me:word@sink.invalid"}}), "url"),
    ] {
        assert_says(&expect(&mut stage.releasing("upgrade", with(events)), 1).err, &[says]);
    }

    let url = "https://sink.invalid/in?a=b";
    stage.release(
        "upgrade",
        with(json!({"receiver": {"enabled": true}, "sink": {"url": url, "secret": "sink"}})),
    );
    let (container, service) = (container(), stage.system.get(SERVICE, "homeostat-events"));
    let named =
        |list: &str, name: &Value| items(&container[list]).iter().find(|it| it["name"] == *name).unwrap();
    assert_eq!(named("env", &json!("POD_IP"))["valueFrom"]["fieldRef"]["fieldPath"], "status.podIP");
    let port = &named("ports", &service["spec"]["ports"][0]["targetPort"])["containerPort"];

    // As the kubelet expands it.
    let args: Vec<String> =
        items(&container["args"]).iter().map(|it| text(it).replace("$(POD_IP)", "fd00::7")).collect();
    let line = ["homeostat"].into_iter().chain(args.iter().map(String::as_str));
    homeostat::cli::command().try_get_matches_from(line).or_fail("parse the arguments");
    for argument in [
        &format!("--events-listen=:{port}"),
        "--events-secret=homeostat-event-tokens",
        "--pod-ip=fd00::7",
        &format!("--events-sink={url}"),
        "--events-sink-secret=sink",
    ] {
        assert!(args.iter().any(|it| it == argument), "{argument} is not in {args:?}");
    }
}
