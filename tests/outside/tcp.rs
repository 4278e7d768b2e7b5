//! TCP: where a reply ends.

use std::io::{BufRead, BufReader, Write};

use super::server::Server;
use super::*;

#[test]
fn a_tcp_reply_ends_where_until_says_or_else_when_the_server_closes() {
    let server = Server::start(|stream| {
        for line in BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| line != "quit") {
            _ = (&stream)
                .write_all(format!("+{}\r\n", line.repeat(if line == "big" { 1000 } else { 1 })).as_bytes());
        }
    });
    let limits = json!({"limits": {"replyKib": 1}});
    let sender = Sender::start_in(World::shared(), &[], json!([server.endpoint("tcp")]), json!([]), limits);
    let probe = |send: &str, options: Value| {
        sender.probe(
            json!({"tcp": {"host": "127.0.0.1", "port": server.port(), "send": send}, "options": options}),
        )
    };

    assert_eq!(probe("a\nb\nquit\n", json!({}))["body"], "+a\r\n+b\r\n");
    assert_eq!(probe("a\nb\n", json!({"until": {"text": "\r\n"}}))["body"], "+a\r\n");
    assert_eq!(probe("abc\n", json!({"until": {"bytes": 3}}))["body"], "+ab");
    assert_eq!(probe("", json!({"until": {"bytes": 0}}))["code"], 0);
    assert_eq!(probe("a\n", json!({"until": {"idleMs": 100}}))["body"], "+a\r\n");
    assert_error(
        &probe("a\nquit\n", json!({"until": {"text": "END"}})),
        "Unavailable",
        "closed after 4 bytes",
    );
    assert_error(&probe("a\n", json!({"timeoutMs": 200})), "Timeout", "200 ms");
    assert_error(&probe("big\n", json!({})), "LimitExceeded", "limits.replyKib");
}
