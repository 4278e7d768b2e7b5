//! The HTTP client and the stream, with a test in place of the server.

use std::cell::RefCell;
use std::io::{BufRead, ErrorKind, Read, Write};
use std::rc::Rc;
use std::time::Duration;

use homeostat_sdk::http::{self, HeaderValue};
use homeostat_sdk::{
    Credentials, Endpoint, Exchange, HostError, HttpClient, Reply, Request, Stream, StreamOp, Tls,
};

use super::*;

const REDIRECTS: &[u32] = &[301, 302, 303, 307, 308];

/// Runs `talk` in a pass. Gives its result, and the requests that the host let through to `server`.
fn run(
    talk: impl Fn(&Pass) -> Result<()> + 'static,
    mut server: impl FnMut(&Request) -> Result<Reply, HostError> + 'static,
) -> (Result<()>, Vec<Request>) {
    let controller = Controller::new("main", move |_: &Thing, pass| talk(pass).map(|()| Vec::new()));
    let endpoints = [
        Endpoint::http("*.example"),
        Endpoint::https("*.example"),
        Endpoint::tcp("*.example").to("10.0.0.1"),
    ];
    let plugin =
        endpoints.into_iter().fold(plugin_of(controller), |plugin, it| plugin.probes(it.secret("mine")));
    let (mut harness, sent) = (Harness::new(|| plugin, thing(json!({}))), Rc::new(RefCell::new(Vec::new())));
    let log = sent.clone();
    harness.answer(move |request| {
        log.borrow_mut().push(request.clone());
        server(request)
    });
    (harness.pass().map(drop), sent.take())
}

fn redirecting_once(code: u32, location: &'static str) -> impl FnMut(&Request) -> Result<Reply, HostError> {
    let mut first = Some(Reply::new(code, "").with_header("location", location));
    move |_| Ok(first.take().unwrap_or_else(|| Reply::new(200, "there")))
}

fn get(url: &'static str) -> impl Fn(&Pass) -> Result<()> {
    move |pass| Ok(HttpClient::new(pass).get(url).map(drop)?)
}

fn expected(method: &str, url: &str) -> Request {
    Request::http(method, url).expect(REDIRECTS)
}

#[test]
fn a_request_loses_the_hosts_headers_and_a_response_has_its_real_length() {
    let talk = |pass: &Pass| {
        let request =
            http::Request::put("http://a.example/x?y=1").header("Host", "b").header("content_length", 9);
        let client = HttpClient::new(pass).timeout(Duration::from_secs(2));
        let response = client.send(request.header("x-a", "é".as_bytes()).body(json!([1]))?)?;
        assert_eq!((response.status().as_u16(), response.body().as_ref()), (404, &[0, 0xff][..]));
        assert_eq!(response.headers()["content-length"], "2");
        assert_eq!(Vec::from_iter(response.headers().get_all("x-b")), ["1", "2"]);
        let head = client.send(http::Request::head("http://a.example/").body(())?)?;
        assert_eq!(head.headers()["content-length"], "70");
        Ok(())
    };
    let reply = Reply::new(404, [0, 0xff]).with_header("content-length", "70");
    let (result, sent) =
        run(talk, move |_| Ok(reply.clone().with_header("x-b", "1").with_header("x-b", "2")));
    result.unwrap();
    let request = expected("PUT", "http://a.example/x?y=1").header("x-a", "é").json([1]);
    assert_eq!(sent[0], request.timeout(Duration::from_secs(2)));
}

#[test]
fn a_location_is_read_against_the_url_that_gave_it() {
    for (location, url) in [
        ("http://b.example/x", "http://b.example/x"),
        ("//b.example/x", "https://b.example/x"),
        ("/x?to=http://c#part", "https://a.example:8/x?to=http://c"),
        ("x y/z:1", "https://a.example:8/one/x%20y/z:1"),
        ("../x", "https://a.example:8/one/../x"),
        ("?page=2", "https://a.example:8/one/two?page=2"),
        ("#part", "https://a.example:8/one/two?q=/"),
    ] {
        let (result, sent) = run(get("https://a.example:8/one/two?q=/"), redirecting_once(302, location));
        result.unwrap();
        assert_eq!(sent[1], expected("GET", url));
    }
}

#[test]
fn a_redirect_keeps_or_drops_the_method_and_the_body_by_its_code() {
    for (method, code, is_kept) in [
        ("POST", 301, false),
        ("POST", 307, true),
        ("POST", 308, true),
        ("PUT", 302, true),
        ("PUT", 303, false),
    ] {
        let talk = move |pass: &Pass| {
            let request = http::Request::builder().method(method).uri("http://a.example/").body(json!(1))?;
            assert_eq!(HttpClient::new(pass).send(request)?.body().text(), "there");
            Ok(())
        };
        let (result, sent) = run(talk, redirecting_once(code, "/x"));
        result.unwrap();
        let url = "http://a.example/x";
        assert_eq!(sent[1], if is_kept { expected(method, url).json(1) } else { expected("GET", url) });
    }
}

#[test]
fn only_the_same_origin_gets_what_proves_who_asks() {
    let talk = |pass: &Pass| {
        let mut key = HeaderValue::from_static("k");
        key.set_sensitive(true);
        let request = http::Request::get("https://a.example/").header("accept", "*/*");
        let request = request.header("authorization", "a").header("cookie", "c").header("x-key", key);
        let client =
            HttpClient::new(pass).tls(Tls::new().identity("mine")).credentials(Credentials::basic("mine"));
        Ok(client.send(request.body(())?).map(drop)?)
    };
    for other in ["https://b.example/", "https://a.example:444/", "http://a.example:443/"] {
        assert_eq!(
            run(talk, redirecting_once(307, other)).1[1],
            expected("GET", other).header("accept", "*/*")
        );
    }
    let (_, mut sent) = run(talk, redirecting_once(307, "https://A.example:443/"));
    let Exchange::Http { url, .. } = &mut sent[0].exchange else { panic!("it should be HTTP") };
    *url = "https://A.example:443/".into();
    assert_eq!(sent[0], sent[1]);
}

#[test]
fn redirects_end_at_the_grant_at_ten_or_at_once_if_they_are_turned_off() {
    let (result, sent) = run(get("http://a.example/"), redirecting_once(302, "http://other.test/"));
    let failure = result.unwrap_err();
    assert_eq!((&*failure.reason, sent.len()), ("Denied", 1));
    assert!(failure.message.starts_with("after a redirect, GET http://other.test/"), "{failure}");

    let circle = |_: &Request| Ok(Reply::new(302, "").with_header("location", "/"));
    let (result, sent) = run(get("http://a.example/"), circle);
    assert_eq!((result.unwrap_err().reason, sent.len()), ("Unavailable".into(), 11));

    let stay = |pass: &Pass| {
        assert_eq!(HttpClient::new(pass).follow_redirects(false).get("http://a.example/")?.status(), 302);
        Ok(())
    };
    run(stay, circle).0.unwrap();
}

/// Says each of these in turn when it is listened to, and then closes.
fn saying(replies: Vec<Result<&'static str, HostError>>) -> impl FnMut(&Request) -> Result<Reply, HostError> {
    let mut replies = replies.into_iter();
    move |request| match request.exchange {
        Exchange::Stream { op: StreamOp::Receive, .. } => {
            replies.next().unwrap_or(Ok("")).map(|it| Reply::new(0, it))
        }
        _ => Ok(Reply::new(0, "")),
    }
}

fn turns(sent: &[Request]) -> Vec<(u32, StreamOp)> {
    let turn = |request: &Request| match &request.exchange {
        Exchange::Stream { id, op, .. } => (*id, op.clone()),
        other => panic!("{other:?}"),
    };
    sent.iter().map(turn).collect()
}

#[test]
fn a_stream_buffers_its_reads_outlasts_a_timeout_and_closes_when_dropped() {
    let talk = |pass: &Pass| {
        let mut stream = Stream::connect(pass, "db.example", 1)?;
        drop(Stream::connect(pass, "db.example", 1)?);
        writeln!(stream, "get {}", pass.parent().name)?;
        stream.write_all(&[0xff])?;
        assert_eq!(stream.read(&mut [])?, 0);
        assert_eq!(stream.read(&mut [0]).unwrap_err().kind(), ErrorKind::TimedOut);
        stream.read_exact(&mut [0])?;
        assert_eq!(stream.lines().collect::<Result<Vec<_>, _>>()?, ["one", "two"]);
        Ok(())
    };
    let (result, sent) =
        run(talk, saying(vec![Err(HostError::new("Timeout", "late")), Ok("+one\ntw"), Ok("o\n")]));
    result.unwrap();
    use StreamOp::{Close, Connect, Receive, Send};
    let opening =
        [(1, Connect), (2, Connect), (2, Close), (1, Send("get it\n".into())), (1, Send(vec![0xff]))];
    assert_eq!(turns(&sent), [opening.to_vec(), vec![(1, Receive); 4], vec![(1, Close)]].concat());
}

#[test]
fn tls_names_the_server_only_for_an_address() {
    let tls = || Tls::new().ca("mine");
    for (host, expected) in [("10.0.0.1", tls().server_name("db.example")), ("db.example", tls())] {
        let talk = move |pass: &Pass| {
            let stream = Stream::connect_timeout(pass, host, 1, Duration::from_secs(2))?;
            Ok(stream.start_tls(tls().server_name("db.example")).map(drop)?)
        };
        let (result, sent) = run(talk, saying(Vec::new()));
        result.unwrap();
        let mut request = Request::tcp(host, 1).timeout(Duration::from_secs(2)).tls(expected);
        request.exchange = Exchange::Stream { id: 1, host: host.into(), port: 1, op: StreamOp::StartTls };
        assert_eq!(sent[1], request);
    }
}

#[test]
fn tls_does_not_start_over_unread_bytes() {
    let talk = |pass: &Pass| {
        let mut stream = Stream::connect(pass, "db.example", 1)?;
        stream.read_exact(&mut [0])?;
        Ok(stream.start_tls(Tls::new()).map(drop)?)
    };
    let (result, sent) = run(talk, saying(vec![Ok("S and more")]));
    assert!(result.unwrap_err().message.contains("unread"));
    assert_eq!(turns(&sent), [(1, StreamOp::Connect), (1, StreamOp::Receive), (1, StreamOp::Close)]);
}

#[test]
fn a_refused_connection_is_an_io_error_that_keeps_the_hosts_reason() {
    let talk = |pass: &Pass| {
        let error = Stream::connect(pass, "10.0.0.2", 1).map(drop).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::PermissionDenied);
        Err(error.into())
    };
    let (result, sent) = run(talk, saying(Vec::new()));
    let failure = result.unwrap_err();
    assert_eq!((&*failure.reason, sent.len()), ("Denied", 0));
    assert!(failure.message.contains("10.0.0.2") && failure.message.contains("probes"), "{failure}");
}
