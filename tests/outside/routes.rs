//! The administrator's proxy and rate, and a server's `Retry-After`.

use std::io::{BufRead, BufReader, Write, copy};
use std::net::{Shutdown, TcpStream};
use std::thread;

use super::server::{Server, reply};
use super::*;

/// Takes `CONNECT web.invalid:80` from `me:hush`, and leads it to `web`.
fn proxy(web: &Server) -> Server {
    let web = web.address;
    Server::start(move |client| {
        let head = BufReader::with_capacity(1, &client)
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty());
        let head = Vec::from_iter(head).join("\n");
        if !(head.starts_with("CONNECT web.invalid:80 ") && head.contains("Basic bWU6aHVzaA==")) {
            return drop((&client).write_all(b"HTTP/1.1 407 X\r\ncontent-length: 0\r\n\r\n"));
        }
        let server = TcpStream::connect(web).unwrap();
        _ = (&client).write_all(b"HTTP/1.1 200 X\r\n\r\n");
        thread::scope(|scope| {
            scope.spawn(|| copy(&mut &client, &mut &server));
            _ = copy(&mut &server, &mut &client).and_then(|_| client.shutdown(Shutdown::Both));
        });
    })
}

#[test]
fn a_route_leads_through_its_proxy_and_a_rate_or_a_retry_after_holds_requests_back() {
    let web = Server::http(|heard| reply(200, heard.header("host")));
    let (proxy, rated) = (proxy(&web), Server::start_at("127.0.0.2", drop));
    let busy =
        Server::http(|_| Some("HTTP/1.1 429 X\r\nretry-after: 600\r\ncontent-length: 0\r\n\r\n".into()));
    let routes = json!([
        {"to": ["web.invalid"], "proxy": proxy.url(""), "proxySecret": "proxy"},
        {"to": ["127.0.0.2"], "requestsPerSecond": 0.001},
    ]);
    let probes =
        json!([{"protocol": "http", "to": ["web.invalid"]}, busy.endpoint("http"), rated.endpoint("http")]);
    let sender =
        Sender::start_in(World::shared(), &[], probes, json!([]), json!({"grant": {"routes": routes}}));
    let set_password = |password: &str| {
        let secret = object(SECRET, "proxy", json!({"stringData": {"username": "me", "password": password}}));
        sender.world.within(&sender.world.host_namespace).apply(secret)
    };
    set_password("wrong");
    assert_error(&sender.probe(get("http://web.invalid/")), "Unavailable", "answered CONNECT with 407");
    set_password("hush");
    assert_eq!(sender.probe(get("http://web.invalid/"))["body"], "web.invalid");

    for (server, says) in [(&busy, "has asked for a pause"), (&rated, "rate in grant.routes")] {
        sender.probe(get(&server.url("/")));
        assert_error(&sender.probe(get(&server.url("/"))), "TooManyRequests", says);
        assert_eq!(server.connections(), 1);
    }
}
