//! Each SDK's ordinary clients and actions, under a real host, as tests/plugins/conformance/README.md specifies them.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};

use homeostat_core::plugin::manifest::Manifest;

use crate::support::server::{Pki, Server, redirect, reply};
use crate::support::*;

#[test]
fn go() {
    clients_and_actions_work("go");
}

#[test]
fn python() {
    clients_and_actions_work("python");
}

#[test]
fn rust() {
    clients_and_actions_work("rust");
}

#[test]
fn typescript() {
    clients_and_actions_work("typescript");
}

fn line(stream: impl Read) -> String {
    let mut line = String::new();
    _ = BufReader::with_capacity(1, stream).read_line(&mut line);
    line
}

/// Agrees to `STARTTLS`, and then says whether it has heard `ping`.
fn talker(pki: &Pki) -> Server {
    let secure = pki.acceptor(false);
    Server::start(move |mut plain| {
        if line(&plain) == "STARTTLS\n" && plain.write_all(b"go ahead\n").is_ok() {
            let mut stream = secure(plain);
            let answer = if line(&mut stream) == "ping\n" { "pong\n" } else { "what?\n" };
            _ = stream.write_all(answer.as_bytes()).and_then(|()| stream.flush());
        }
    })
}

fn clients_and_actions_work(language: &str) {
    let (folder, pki) = (format!("tests/plugins/conformance/{language}"), Pki::new());
    let (talker, stranger) = (talker(&pki), Server::start_at("127.0.0.2", drop));
    let away = stranger.url("/");
    let web = Server::http(move |heard| match (heard.method.as_str(), heard.path.as_str()) {
        ("GET", "/moved") => redirect("/here?a=1"),
        ("GET", "/away") => redirect(&away),
        ("GET", path) => {
            let (head, body) = (
                "HTTP/1.1 418 X\r\nx-answer: tea\r\ntransfer-encoding: chunked",
                format!("{path}é{}", heard.header("x-trial")),
            );
            Some(format!("{head}\r\n\r\n{:x}\r\n{body}\r\n0\r\n\r\n", body.len()))
        }
        (_, "/keys") if (heard.header("authorization"), &*heard.body) == ("Bearer open-sesame", "one") => {
            reply(200, &format!("key-{}", heard.header("idempotency-key")))
        }
        _ => reply(500, ""),
    });

    let specification = fs::read_to_string(repository("tests/plugins/conformance/README.md")).unwrap();
    let expected = specification.split("## The outside world").nth(1).unwrap().split("```").nth(1).unwrap();
    let expected = expected.trim_start_matches("yaml").replace("GREETING", "hello");
    let expected = yaml(&expected.replace("PORT", &talker.port().to_string()));
    let config = json!({"outside": {"tcpPort": talker.port()}});
    let described = block_on(load(&folder).describe(&config.to_string(), &limits())).or_fail("describe");
    assert_eq!(Manifest::parse(&described).unwrap(), Manifest::parse(&expected.to_string()).unwrap());

    let world = World::shared();
    world.apply(object(SECRET, "ca", json!({"stringData": pki.secret_data()})));
    world.apply(object(SECRET, "token", json!({"stringData": {"token": "open-sesame"}})));
    let rules = json!([{"kind": "ConfigMap", "verbs": ["parent"]}]);
    let grant = json!({"rules": rules, "probes": expected["probes"], "calls": expected["calls"]});
    let settings = json!({"config": config, "grant": grant, "limits": {"timeMs": 60_000}});
    let host = world.host([Plugin::built("conformance", &folder).with(settings)]);
    let errand = |name: &str, case: &str, path: &str| {
        let data = json!({"case": case, "url": web.url(path)});
        world.apply(object(CONFIG_MAP, name, json!({"metadata": {"labels": {"errand": ""}}, "data": data})));
    };
    let report = |name: &str| secret_value(&world.wait_until_present(SECRET, name), "report");
    for (name, case, path) in [
        ("moved", "get", "/moved"),
        ("away", "get", "/away"),
        ("post", "post", "/keys"),
        ("talk", "talk", ""),
        ("order", "order", "/keys"),
        ("refused", "order", "/none"),
    ] {
        errand(name, case, path);
    }

    assert_eq!(report("moved"), "418 tea /here?a=1é1");
    assert_says(&report("away"), &["error: ", r#""to":["127.0.0.2"]"#, "`probes`"]);
    assert_eq!(stranger.connections(), 0);
    assert_says(&report("post"), &["error: ", "send it from an action"]);
    assert_eq!(report("talk"), "go ahead pong");
    world.wait_for_event(CONFIG_MAP, "refused", "the action order failed with Refused");
    world.delete(CONFIG_MAP, "refused");

    let key = report("order");
    assert_eq!(key.len(), "key-".len() + 36, "{key}");
    let stored = || world.within(&world.host_namespace).select(SECRET, "homeostat.dev/results-of");
    until("the result to be acknowledged", stored, |all| all.len() == 1 && all[0]["data"]["body"].is_null());
    host.assert_at_rest();
    assert_eq!(report("order"), key);
    assert_eq!(host.metric("homeostat_actions_total", &[("result", "success")]), 1.0);
    let errands = |case| host.metric("plugin_conformance_errands", &[("case", case)]);
    assert_eq!(["get", "post", "talk", "order"].map(errands), [2.0, 1.0, 1.0, 1.0]);
}
