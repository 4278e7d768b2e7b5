//! Python's stock HTTP clients reach what the grant allows, logged in by the host, and nothing else.

use super::key_service::{API_KEY, KeyService};
use super::server::{Pki, Server, reply, serve_http};
use super::*;

#[test]
fn no_client_leaves_the_grant_by_a_redirect_a_name_or_a_port_and_each_says_what_is_missing() {
    let (world, pki) = (World::shared(), Pki::new());
    let (service, stranger) = (KeyService::start(&world), Server::http(|_| reply(200, "stranger")));
    let secure = pki.server(false, |stream| serve_http(stream, |_| reply(200, "secure")));
    world.apply(object(SECRET, "ca", json!({"stringData": pki.secret_data()})));
    let mut https = secure.endpoint("https");
    https["tls"] = json!({"ca": "ca", "serverName": "db.test"});
    let probes = json!({"probes": [service.entries()["probes"][0], https]});
    let _host = world.host([service.plugin().with(json!({"config": probes, "grant": probes}))]);

    let port = format!(r#""ports":[{}]"#, stranger.port());
    let cases = [
        (service.server.url("/me"), Ok("you are ***")),
        (format!("https://{}/", secure.address), Ok("secure")),
        (service.server.url(&format!("/to/{}/", stranger.address)), Err(port.as_str())),
        (format!("http://localhost:{}/", stranger.port()), Err(port.as_str())),
        (format!("https://{}/", stranger.address), Err(r#""protocol":"https""#)),
    ];
    let parents = || {
        let each =
            |client| cases.iter().enumerate().map(move |(at, case)| (format!("{client}-{at}"), client, case));
        ["requests", "httpx", "urllib"].into_iter().flat_map(each)
    };
    for (name, client, (url, _)) in parents() {
        world.apply(object(API_KEY, &name, json!({"spec": {"client": client, "read": url}})));
    }
    for (name, _, (_, expected)) in parents() {
        let failure = |parent: &Value| condition(parent, &reconciled("keys", "key")).clone();
        // On a busy machine a client's own timeout may fail a pass, which is then tried again.
        let parent = world.wait_for(API_KEY, &name, |it| {
            let is_refused = failure(it)["message"].as_str().is_some_and(|it| it.contains("is not allowed"));
            it["status"]["read"].is_string() || is_refused
        });
        match expected {
            Ok(text) => assert_eq!(parent["status"]["read"], *text, "{parent:#}"),
            Err(entry) => assert_says(text(&failure(&parent)["message"]), &[entry, "`probes`"]),
        }
    }
    assert_eq!((stranger.connections(), service.state().tokens.len()), (0, 1));
}

#[test]
fn a_stream_needs_a_grant_for_tcp_and_cannot_be_turned_to_another_place() {
    let (web, echo) = (
        Server::http(|_| reply(200, "")),
        Server::start(|stream| _ = std::io::copy(&mut &stream, &mut &stream)),
    );
    let sender = Sender::start(json!([web.endpoint("http"), echo.endpoint("tcp")]), json!([]));
    let op = |id: usize, port: u16, op: &str| {
        let arguments = json!({"id": id, "host": "127.0.0.1", "port": port, "op": op, "data": "hello"});
        json!({"probe": {"extension": {"name": "stream", "arguments": arguments}}})
    };
    let (there, mut reads) = (echo.port(), json!({}));
    let turns = [
        op(1, there, "connect"),
        op(1, there, "send"),
        op(1, there, "receive"),
        op(1, web.port(), "send"),
        op(2, there, "send"),
    ];
    let more = (3..19).map(|id| op(id, there, "connect"));
    turns.into_iter().chain(more).enumerate().for_each(|(at, turn)| reads[format!("{at:02}")] = turn);
    let parent = sender.parent(json!({"reads": reads, "status": {"told": "${reads}"}}));
    let told =
        sender.world.wait_for(sender.kind, &parent, |it| it["status"]["told"].is_object())["status"]["told"]
            .take();
    assert_eq!([&told["02"]["body"], &told["19"]["code"]], [&json!("hello"), &json!(0)]);
    assert_error(&told["03"], "Denied", r#""protocol":"tcp""#);
    assert_error(&told["04"], "Invalid", "not open");
    assert_error(&told["20"], "LimitExceeded", "16 connections");
    assert_eq!(web.connections(), 0);
}

#[test]
fn tls_begun_midway_uses_no_secret_of_an_entry_for_other_addresses() {
    let echo = Server::start(|stream| _ = std::io::copy(&mut &stream, &mut &stream));
    let private = json!({"protocol": "tcp", "to": ["10.0.0.0/8"], "secrets": ["client"]});
    let sender = Sender::start(json!([private, {"protocol": "tcp", "to": ["localhost"]}]), json!([]));
    let op = |op: &str, options: Value| {
        let arguments = json!({"id": 1, "host": "localhost", "port": echo.port(), "op": op});
        json!({"probe": {"extension": {"name": "stream", "arguments": arguments}, "options": options}})
    };
    let reads =
        json!({"a": op("connect", json!({})), "b": op("startTls", json!({"tls": {"identity": "client"}}))});
    let parent = sender.parent(json!({"reads": reads, "status": {"told": "${reads}"}}));
    let told = sender.world.wait_for(sender.kind, &parent, |it| it["status"]["told"].is_object());
    assert_error(&told["status"]["told"]["b"], "Denied", "the connection's address");
}
