//! Keys and credentials, which reach the server and never the plugin.

use std::io::{BufRead, BufReader, Write};

use super::server::{Pki, Server, redirect, reply, serve_http};
use super::*;

const TOKEN: &str = "correct-horse-battery";

#[test]
fn credentials_reach_the_server_in_each_form_and_are_masked_where_it_repeats_them() {
    let basic = "Basic bWU6Y29ycmVjdC1ob3JzZS1iYXR0ZXJ5";
    let web = Server::http(move |heard| {
        let shown = format!("{}{}", heard.header("authorization"), heard.header("x-key"));
        match heard.path.as_str() {
            "/away" => redirect(&format!("https://{}/{TOKEN}", heard.header("host"))),
            _ if [TOKEN, &format!("Bearer {TOKEN}"), basic].contains(&shown.as_str()) => reply(200, &shown),
            _ => reply(401, ""),
        }
    });
    let lines = Server::start(|stream| {
        let line = BufReader::new(&stream).lines().map_while(Result::ok).next().unwrap_or_default();
        _ = write!(&stream, "{line} is {}", line == format!("AUTH {TOKEN}"));
    });
    let sender = Sender::start(json!([web.endpoint("http"), lines.endpoint("tcp")]), json!([]));
    sender.secret("login", json!({"token": format!("{TOKEN}\n"), "username": "me", "password": TOKEN, "two": format!("{TOKEN}\nb")}));
    let probe = |path: &str, credentials: Value| {
        sender.probe(with_options(get(&web.url(path)), json!({"credentials": credentials})))
    };

    assert_eq!(probe("/", json!({"secret": "login"}))["body"], "Bearer ***");
    assert_eq!(probe("/", json!({"secret": "login", "as": "basic"}))["body"], "Basic ***");
    assert_eq!(
        probe("/", json!({"secret": "login", "as": {"header": "X-Key"}, "key": "password"}))["body"],
        "***"
    );
    let tcp = json!({"tcp": {"host": "127.0.0.1", "port": lines.port(), "send": "AUTH <pw>\n"}});
    let replacing = |text: &str| {
        with_options(tcp.clone(), json!({"credentials": {"secret": "login", "as": {"replace": text}}}))
    };
    assert_eq!(sender.probe(replacing("<pw>"))["body"], "AUTH *** is true");

    assert_error(&sender.probe(replacing("<password>")), "Invalid", "times, not 0");
    assert_error(&probe("/away", json!({"secret": "login"})), "Denied", "/*** is not allowed");
    assert_error(&probe("/", json!({"secret": "login", "key": "two"})), "Invalid", "not one line");
    assert_error(&probe("/", json!({"secret": "login", "key": "none"})), "Invalid", "missing");
    assert_error(&probe("/", json!({"secret": "absent"})), "NotFound", "/absent, which does not exist");
    let all = format!("{:?}{}", sender.world.list(sender.kind), sender.host.log());
    assert!(!all.contains(TOKEN), "{all}");
}

#[test]
fn tls_takes_its_authority_and_its_identity_from_secrets_and_checks_the_servers_name() {
    let pki = Pki::new();
    let server = pki.server(true, |stream| serve_http(stream, |_| reply(200, "trusted")));
    let sender = Sender::start(json!([server.endpoint("https"), server.endpoint("tcp")]), json!([]));
    sender.secret("ours", pki.secret_data());
    sender.secret("theirs", Pki::new().secret_data());
    let mut spoilt = pki.secret_data();
    spoilt["tls.key"] = format!("-----BEGIN {TOKEN}\n").into();
    sender.secret("spoilt", spoilt);
    let probe = |tls: Value| {
        sender.probe(with_options(get(&format!("https://{}/", server.address)), json!({"tls": tls})))
    };

    let tls = json!({"ca": "ours", "identity": "ours", "serverName": "db.test"});
    assert_eq!(probe(tls.clone())["body"], "trusted");
    let tcp = json!({"host": "127.0.0.1", "port": server.port(), "send": "GET / HTTP/1.1\r\n\r\n"});
    assert_eq!(
        sender.probe(json!({"tcp": tcp, "options": {"tls": tls}}))["body"],
        reply(200, "trusted").unwrap()
    );

    assert_error(&probe(json!({"ca": "ours", "identity": "ours"})), "Unavailable", "not valid for name");
    assert_error(
        &probe(json!({"ca": "theirs", "identity": "ours", "serverName": "db.test"})),
        "Unavailable",
        "certificate",
    );
    assert_error(&probe(json!({"ca": "ours", "serverName": "db.test"})), "Unavailable", "failed");
    let told = probe(json!({"ca": "ours", "identity": "spoilt"}));
    assert_error(&told, "Invalid", "\"tls.key\" of the Secret spoilt");
    assert!(!told.to_string().contains(TOKEN), "{told}");
}

#[test]
fn without_an_authority_in_its_options_a_request_trusts_the_hosts_own() {
    let (ours, theirs, scratch) = (Pki::new(), Pki::new(), Scratch::new().unwrap());
    let [trusted, unknown] =
        [&ours, &theirs].map(|pki| pki.server(false, |stream| serve_http(stream, |_| reply(200, ""))));
    let mut sender = Sender::start(json!([trusted.endpoint("https"), unknown.endpoint("https")]), json!([]));
    let file = scratch.path().join("ca.crt");
    std::fs::write(&file, ours.secret_data()["ca.crt"].as_str().unwrap()).unwrap();
    sender.host.env.push(("SSL_CERT_FILE".into(), file.display().to_string()));
    sender.host.restart();
    let probe = |server: &Server| {
        sender.probe(with_options(
            get(&format!("https://{}/", server.address)),
            json!({"tls": {"serverName": "db.test"}}),
        ))
    };
    assert_eq!(probe(&trusted)["code"], 200);
    assert_error(&probe(&unknown), "Unavailable", "certificate");
}
