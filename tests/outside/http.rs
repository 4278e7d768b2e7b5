//! HTTP: what is sent, redirects, and replies that are slow or large.

use std::io::Write;

use super::server::{Server, redirect, reply, serve_http};
use super::*;

#[test]
fn a_probe_carries_its_method_headers_and_body_and_any_code_is_an_answer() {
    let server = Server::http(|heard| {
        reply(
            418,
            &[&heard.method, &heard.path, heard.header("host"), heard.header("x-a"), &heard.body].join("|"),
        )
    });
    let mut endpoint = server.endpoint("http");
    endpoint["to"] = json!(["localhost"]);
    let sender = Sender::start(json!([endpoint]), json!([]));
    let host = format!("localhost:{}", server.port());
    let url = format!("http://{host}/a b?c=d#e");
    let told =
        sender.probe(json!({"http": {"method": "POST", "url": url, "headers": {"X-A": "1"}, "body": "né"}}));
    assert_eq!((&told["code"], &told["body"]), (&json!(418), &json!(format!("POST|/a%20b?c=d|{host}|1|né"))));
}

#[test]
fn a_redirect_is_followed_only_within_the_grant_and_takes_no_credentials_elsewhere() {
    let stranger = Server::http(|_| reply(200, "stranger"));
    let friend = Server::http(|heard| {
        reply(200, &format!("friend:{}{}", heard.header("authorization"), heard.header("x-a")))
    });
    let (to_stranger, to_friend) = (stranger.url("/"), friend.url("/"));
    let server = Server::http(move |heard| match heard.path.as_str() {
        "/open/stranger" => redirect(&to_stranger),
        "/open/friend" => redirect(&to_friend),
        "/open/admin" => redirect("../admin"),
        "/open/circle" => redirect("circle"),
        "/open/moved" => redirect("here"),
        path => reply(200, &format!("{path} {}", heard.header("authorization") == "Bearer a-long-token")),
    });
    let mut endpoint = server.endpoint("http");
    endpoint["paths"] = json!(["/open/*"]);
    let sender = Sender::start(json!([endpoint, friend.endpoint("http")]), json!([]));
    sender.secret("token", json!({"token": "a-long-token"}));
    let probe = |method: &str, path: &str| {
        let http = json!({"method": method, "url": server.url(path), "headers": {"x-a": "1"}});
        sender.probe(json!({"http": http, "options": {"credentials": {"secret": "token"}}}))
    };

    assert_eq!(probe("GET", "/open/moved")["body"], "/open/here true");
    assert_eq!(probe("GET", "/open/friend")["body"], "friend:");
    assert_error(&probe("GET", "/open/stranger"), "Denied", "after a redirect");
    assert_error(&probe("GET", "/open/admin"), "Denied", "this path");
    assert_error(&probe("GET", "/open/circle"), "Unavailable", "redirects too often");
    assert_eq!(probe("POST", "/open/moved")["code"], 307);
    let unfollowed = with_options(get(&server.url("/open/stranger")), json!({"expect": [307]}));
    assert_eq!(sender.probe(unfollowed)["code"], 307);
    assert_eq!(stranger.connections(), 0);
}

#[test]
fn a_reply_that_is_too_large_too_late_or_cut_short_is_an_error_that_says_so() {
    let server = Server::start(|stream| {
        serve_http(&stream, |heard| match heard.path.as_str() {
            "/full" => reply(200, &"x".repeat(1024)),
            "/cut" => Some("HTTP/1.1 200 X\r\ncontent-length: 9\r\n\r\nhalf".into()),
            "/endless" => {
                _ = (&stream).write_all(b"HTTP/1.1 200 X\r\n\r\n");
                while (&stream).write_all(&[b'x'; 100]).is_ok() {}
                None
            }
            _ => None,
        });
    });
    let closed = homeostat_lab::Port::reserve().unwrap();
    let endpoint =
        json!({"protocol": "http", "to": ["127.0.0.1"], "ports": [server.port(), closed.address().port()]});
    let limits = json!({"limits": {"replyKib": 1}});
    let sender = Sender::start_in(World::shared(), &[], json!([endpoint]), json!([]), limits);

    assert_eq!(sender.probe(get(&server.url("/full")))["code"], 200);
    assert_error(&sender.probe(get(&server.url("/endless"))), "LimitExceeded", "limits.replyKib");
    assert_error(&sender.probe(get(&server.url("/cut"))), "Unavailable", "/cut failed");

    // On a busy machine the time may be up before anything is sent.
    let silent = || sender.probe(with_options(get(&server.url("/silent")), json!({"timeoutMs": 1000})));
    let late = until("a request that was sent", silent, |told| told["error"]["maybeApplied"] == true);
    assert_error(&late, "Timeout", "1000 ms");
    let refused = sender.probe(get(&format!("http://{}/", closed.address())));
    assert_error(&refused, "Unavailable", "refused");
    assert_eq!(refused["error"]["maybeApplied"], false);
}

#[test]
fn a_call_succeeds_by_its_expected_codes_and_its_outcome_reaches_the_next_pass() {
    let server = Server::http(|_| reply(404, "no such thing"));
    let sender = Sender::start(json!([]), json!([server.endpoint("http")]));
    let script = |options: Value, child: &str| {
        let call = json!({"http": {"method": "DELETE", "url": server.url("/")}, "options": options});
        json!({
            "children": [object(CONFIG_MAP, child, json!({}))],
            "steps": [{"call": call, "options": {"label": "it"}}, {"apply": {"kind": "ConfigMap", "name": child}, "after": [0]}],
            "when": [{"if": {"outcomes.0.reply.code": 404}, "status": {"heard": "${outcomes.0.reply.body}"}}],
        })
    };
    let (strict, lenient) = (
        sender.parent(script(json!({}), "strict")),
        sender.parent(script(json!({"expect": [404]}), "lenient")),
    );
    assert_error(&sender.wait_for_failure(&strict), "UnexpectedReply", "404");
    for parent in [strict, lenient] {
        sender.world.wait_for(sender.kind, &parent, |parent| parent["status"]["heard"] == "no such thing");
    }
    sender.world.wait_until_present(CONFIG_MAP, "lenient");
    assert_eq!(sender.world.get(CONFIG_MAP, "strict"), Value::Null);
}

#[test]
fn endpoints_that_never_answer_hold_up_no_other_parent() {
    let (silent, quick) = (Server::http(|_| None), Server::http(|_| reply(200, "quick")));
    let endpoints = json!([silent.endpoint("http"), quick.endpoint("http")]);
    let limits = json!({"limits": {"waitMs": 600_000}});
    let sender = Sender::start_in(World::shared(), &[], endpoints.clone(), endpoints, limits);
    let request = with_options(get(&silent.url("/")), json!({"timeoutMs": 600_000}));
    for _ in 0..30 {
        sender.parent(json!({"reads": {"a": {"probe": request}}}));
        sender.parent(json!({"steps": [{"call": request}]}));
    }
    eventually("more parents to be waiting than there are workers", || silent.connections() == 60);
    assert_eq!(sender.probe(get(&quick.url("/")))["body"], "quick");
    assert_eq!(silent.connections(), 60);
}

#[test]
fn reads_share_a_connection_and_a_change_gets_its_own() {
    let server = Server::start(|stream| {
        let is_open = std::cell::Cell::new(true);
        while is_open.replace(false) {
            serve_http(&stream, |heard| {
                is_open.set(heard.path != "/last");
                reply(200, "here")
            });
        }
    });
    let sender = Sender::start(json!([server.endpoint("http")]), json!([server.endpoint("http")]));
    let parent = sender.parent(json!({}));
    for _ in 0..3 {
        assert_eq!(sender.probe_from(&parent, get(&server.url("/")))["body"], "here");
    }
    assert_eq!(server.connections(), 1);

    let call = json!({"call": {"http": {"method": "POST", "url": server.url("/last")}}});
    sender.parent(
        json!({"when": [{"if": {"parent.status.sent": null}, "steps": [call]}], "status": {"sent": true}}),
    );
    eventually("the call's own connection", || server.connections() == 2);
    // The server closes each of these without saying so.
    for _ in 0..3 {
        assert_eq!(sender.probe_from(&parent, get(&server.url("/last")))["body"], "here");
    }
}
