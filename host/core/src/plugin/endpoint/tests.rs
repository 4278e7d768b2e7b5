//! Decisions only: nothing here resolves a name or opens a connection.

use std::net::IpAddr;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::model::contract::{Exchange, Header, Request, reason};
use crate::model::kind::Kind;

fn endpoint(value: Value) -> Endpoint {
    let endpoint: Endpoint = serde_json::from_value(value).unwrap();
    endpoint.validate().unwrap();
    endpoint
}

fn tcp_to(to: &str) -> Endpoint {
    endpoint(json!({"protocol": "tcp", "to": [to]}))
}

fn http(method: &str, url: &str) -> Request {
    let exchange = Exchange::Http { method: method.into(), url: url.into(), headers: vec![], body: vec![] };
    Request { exchange, options: None }
}

fn admits(to: &str, host: &str, address: IpAddr) -> bool {
    let request =
        Request { exchange: Exchange::Tcp { host: host.into(), port: 80, send: vec![] }, options: None };
    Permit::new(&request, &[tcp_to(to)]).is_ok_and(|permit| permit.admits(address))
}

#[test]
fn no_wildcard_name_or_wide_range_admits_a_link_local_or_loopback_address() {
    let link_local =
        ["169.254.169.254", "::ffff:169.254.169.254", "64:ff9b::a9fe:a9fe", "fe80::1", "fd00:ec2::254"];
    let clouds = ["100.100.100.200", "168.63.129.16", "fd00:ec2::23", "fd20:ce::254", "fd00:c1::a9fe:a9fe"];
    for address in link_local.into_iter().chain(clouds).chain(["127.0.0.1", "::1", "0.0.0.0", "::"]) {
        for to in [
            "*",
            "*.example.com",
            "a.example.com",
            "0.0.0.0/0",
            "::/0",
            "169.0.0.0/8",
            "0.0.0.0/1",
            "own/pods",
        ] {
            for host in [address, "a.example.com"] {
                assert!(!admits(to, host, address.parse().unwrap()), "{to} admits {host} at {address}");
            }
            assert!(!tcp_to(to).covers(&tcp_to(address)), "{to} covers {address}");
        }
        assert!(admits(address, address, address.parse().unwrap()), "{address} cannot be granted");
    }
}

#[test]
fn an_address_in_disguise_is_judged_as_the_address() {
    let asked = [endpoint(json!({"protocol": "http", "to": ["*"]}))];
    for host in ["2852039166", "0xa9.0xfe.0xa9.0xfe", "0251.0376.43518", "[::ffff:a9fe:a9fe]"] {
        assert!(
            check(&http("GET", &format!("http://{host}/")), &asked).unwrap_err().is(reason::DENIED),
            "{host}"
        );
    }
}

#[test]
fn a_name_is_admitted_by_its_own_entry_or_by_the_range_that_it_resolves_into() {
    let address = "10.1.2.3".parse().unwrap();
    for (to, host, expected) in [
        ("*", "db.internal", true),
        ("db.internal", "DB.internal.", true),
        ("*.internal", "a.db.internal", true),
        ("*.internal", "internal", false),
        ("*.db.internal", "mydb.internal", false),
        ("db.internal", "10.1.2.3", false),
        ("10.0.0.0/8", "db.internal", true),
        ("10.2.0.0/16", "db.internal", false),
        ("localhost", "localhost", false),
    ] {
        assert_eq!(admits(to, host, address), expected, "{to} and {host}");
    }
}

#[test]
fn a_denial_says_which_part_of_the_request_is_outside_and_omits_the_query() {
    let asked = [endpoint(json!({
        "protocol": "https", "to": ["api.test"], "ports": [443], "methods": ["GET"], "paths": ["/v1/*"], "secrets": ["*"],
    }))];
    check(&http("GET", "https://api.test/v1/a%2Fb?key=hush"), &asked).unwrap();
    let with_secret = Some(json!({"credentials": {"secret": "other/token"}}).to_string());
    for (request, part) in [
        (http("GET", "http://api.test/v1/a"), "this protocol"),
        (http("GET", "https://api.test.evil.test/v1/a"), "this destination"),
        (http("GET", "https://api.test:8443/v1/a"), "this port"),
        (http("PUT", "https://api.test/v1/a?key=hush"), "this method"),
        (http("GET", "https://api.test/v1/../admin"), "this path"),
        (http("GET", "https://api.test/v1/%2e%2E%2fadmin"), "this path"),
        (http("GET", "https://api.test/v1/..;/admin"), "this path"),
        (Request { options: with_secret, ..http("GET", "https://api.test/v1/a") }, "the Secret other/token"),
    ] {
        let error = check(&request, &asked).unwrap_err();
        assert!(error.is(reason::DENIED) && error.message.contains(part), "{error}");
        assert!(!error.message.contains("hush"), "{error}");
    }
}

#[test]
fn a_malformed_request_is_invalid_even_where_everything_is_allowed() {
    let asked = [endpoint(json!({"protocol": "http", "to": ["*"], "secrets": ["*"]}))];
    let with =
        |options: Value| Request { options: Some(options.to_string()), ..http("GET", "http://a.test/") };
    let with_header = |name: &str, value: &str| {
        let headers = vec![Header { name: name.into(), value: value.into() }];
        let exchange =
            Exchange::Http { method: "GET".into(), url: "http://a.test/".into(), headers, body: vec![] };
        Request { exchange, options: None }
    };
    for (request, part) in [
        (http("CONNECT", "http://a.test/"), "CONNECT"),
        (http("GET", "file:///a"), "http://"),
        (http("GET", "http://me:pw@a.test/"), "`credentials`"),
        (with_header("Host", "b.test"), "may not set the header Host"),
        (with_header("X_HTTP_Method_Override", "DELETE"), "may not set"),
        (with_header("A", "b\r\nHost: c"), "control character"),
        (with(json!({"timeout": 1})), "`timeoutMs`"),
        (with(json!({"tls": {}})), "`tls` is for"),
        (with(json!({"until": {"bytes": 1}})), "`until` is for"),
        (with(json!({"credentials": {"secret": "a", "as": {"replace": "X"}}})), "`credentials.as`"),
        (with(json!({"credentials": {"secret": "*"}})), "does not name a Secret"),
    ] {
        let error = check(&request, &asked).unwrap_err();
        assert!(error.is(reason::INVALID) && error.message.contains(part), "{error}");
    }
}

#[test]
fn a_command_matches_word_by_word() {
    let commands = json!([["cli", "get", "key-*"], ["ctl", "status", "..."]]);
    let asked = [endpoint(json!({"protocol": "exec", "to": ["pods/db-*"], "commands": commands}))];
    for (pod, line, expected) in [
        ("db-0", "cli get key-1", true),
        ("db-0", "cli get key-1 --force", false),
        ("db-0", "cli get", false),
        ("db-0", "ctl status", true),
        ("db-0", "ctl status -o json", true),
        ("db-0", "ctl", false),
        ("web-0", "ctl status", false),
    ] {
        let (pod, command) =
            (Kind::new("v1", "Pod").object(None, pod), line.split(' ').map(Into::into).collect());
        let request = Request {
            exchange: Exchange::Exec { pod, container: None, command, stdin: vec![] },
            options: None,
        };
        assert_eq!(check(&request, &asked).is_ok(), expected, "{line}");
    }
}

#[test]
fn an_entry_that_would_not_mean_what_it_says_is_refused() {
    for (entry, part) in [
        (json!({"protocol": "tcp", "to": []}), "`to` is empty"),
        (json!({"protocol": "tcp", "to": ["https://a.test"]}), "no scheme or port"),
        (json!({"protocol": "tcp", "to": ["10.0.0.256"]}), "not a destination"),
        (json!({"protocol": "tcp", "to": ["*"], "paths": ["/"]}), "`paths` does not apply"),
        (json!({"protocol": "http", "to": ["*"], "methods": []}), "`methods` is empty"),
        (json!({"protocol": "http", "to": ["*"], "methods": ["get"]}), "capitals"),
        (json!({"protocol": "http", "to": ["*"], "secrets": ["*/token"]}), "does not name a Secret"),
        (json!({"protocol": "exec", "to": ["*"]}), "own/pods"),
        (json!({"protocol": "exec", "to": ["own/pods"], "commands": [["...", "a"]]}), "only come last"),
    ] {
        let error = strict_entry(&entry).unwrap_err().to_string();
        assert!(error.contains(part), "{error}");
    }
}

fn strict_entry(entry: &Value) -> Result<(), crate::model::invalid::Invalid> {
    crate::model::strict::from_json::<Endpoint>(&entry.to_string())?.validate()
}

#[test]
fn an_entry_reads_as_plain_words_and_is_written_as_it_was_given() {
    let given = json!({
        "protocol": "https", "to": ["*.a.test", "10.0.0.1", "own/pods"], "ports": [443], "methods": ["GET"], "secrets": ["key"],
    });
    assert_eq!(serde_json::to_value(endpoint(given.clone())).unwrap(), given);
    assert_eq!(
        endpoint(given).to_string(),
        "send any GET request over HTTPS to any host under a.test or 10.0.0.1 or its parent's own Pods, \
         on port 443, using the Secrets key"
    );
    let one =
        json!({"protocol": "http", "to": ["127.0.0.1"], "methods": ["POST"], "paths": ["/oauth/token"]});
    assert_eq!(endpoint(one).to_string(), "send `POST /oauth/token` to http://127.0.0.1, on any port");
}

#[test]
fn a_list_that_is_left_out_is_covered_only_by_another_left_out() {
    let narrow = endpoint(json!({"protocol": "tcp", "to": ["*"], "ports": [1]}));
    assert!(tcp_to("*").covers(&narrow) && !narrow.covers(&tcp_to("*")));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: proptest::test_runner::RngSeed::Fixed(5), ..Default::default() })]

    #[test]
    fn a_pattern_that_covers_another_matches_all_that_it_does(wide in "[ab*]{0,4}", narrow in "[ab*]{0,4}", fill in "[ab]{0,2}") {
        let text = narrow.replace('*', &fill);
        prop_assert!(pattern::matches(&narrow, &text));
        prop_assert!(!pattern::matches(&wide, &narrow) || pattern::matches(&wide, &text));
    }

    #[test]
    fn a_command_that_covers_another_matches_all_that_it_does(
        wide in "([a*] ){0,2}(a|\\*|\\.\\.\\.)", narrow in "([a*] ){0,2}(a|\\*|\\.\\.\\.)", line in "([ab] ){0,3}[ab]",
    ) {
        let [wide, narrow, line] = [wide, narrow, line].map(|text| text.split(' ').map(String::from).collect::<Vec<_>>());
        let escapes = pattern::matches_command(&narrow, &line) && !pattern::matches_command(&wide, &line);
        prop_assert!(!(pattern::covers_command(&wide, &narrow) && escapes));
    }

    #[test]
    fn a_range_that_covers_another_admits_all_that_it_does(
        address in prop::sample::select(vec!["169.254.169.254", "127.0.0.1", "10.0.0.1", "0.0.0.0", "100.100.100.200"]),
        wide in 0..=32, narrow in 0..=32,
    ) {
        let (wide, narrow, ip) = (format!("{address}/{wide}"), format!("{address}/{narrow}"), address.parse().unwrap());
        let escapes = admits(&narrow, address, ip) && !admits(&wide, address, ip);
        prop_assert!(!(tcp_to(&wide).covers(&tcp_to(&narrow)) && escapes));
    }
}

#[test]
fn an_aws_operation_counts_wherever_a_service_might_look_for_it() {
    let asked =
        [endpoint(json!({"protocol": "https", "to": ["aws.test"], "operations": ["Get*", "ListUsers"]}))];
    let is_allowed = |method: &str, path: &str, header: (&str, &str), body: &str| {
        let headers = vec![Header { name: header.0.into(), value: header.1.into() }];
        let (method, url) = (method.into(), format!("https://aws.test{path}"));
        check(
            &Request { exchange: Exchange::Http { method, url, headers, body: body.into() }, options: None },
            &asked,
        )
        .is_ok()
    };
    let (none, get) = (("a", ""), ("X-Amz-Target", "DynamoDB_20120810.GetItem"));
    assert!(is_allowed("POST", "/", get, "{}") && is_allowed("GET", "/?Action=ListUsers", none, ""));
    assert!(is_allowed("POST", "/", none, "Version=1&Action=GetUser"));
    for (method, path, header, body) in [
        ("POST", "/", none, "{}"),
        ("POST", "/", ("x-amz-target", "Get.DeleteItem"), "{}"),
        ("POST", "/", get, "%41ction=DeleteUser"),
        ("POST", "/?action=DeleteUser", none, "Action=GetUser"),
        ("POST", "/?Action=GetUser", ("Content-Encoding", "gzip"), "?"),
        ("POST", "/bucket?delete&Action=GetUser", none, ""),
        ("POST", "/?delete", get, "<Delete/>"),
        ("POST", "/", ("Content-Type", "multipart/form-data; boundary=a"), "&Action=GetUser&"),
        ("DELETE", "/?Action=GetUser", none, ""),
    ] {
        assert!(!is_allowed(method, path, header, body), "{method} {path} {header:?} {body}");
    }
}

#[test]
fn a_grant_covers_a_login_only_by_naming_it() {
    let with = |credentials: Value| {
        endpoint(json!({"protocol": "https", "to": ["*"], "secrets": ["*"], "credentials": credentials}))
    };
    let oauth2 =
        |secret: &str, url: &str| with(json!({"secret": secret, "as": {"oauth2": {"tokenUrl": url}}}));
    let account = |audience: &str| with(json!({"serviceAccount": "a/b", "audience": audience}));
    assert!(with(Value::Null).covers(&with(json!({"secret": "a", "as": "basic"}))));
    assert!(oauth2("a", "https://one.test").covers(&oauth2("b", "https://one.test")));
    assert!(!oauth2("a", "https://one.test").covers(&oauth2("a", "https://two.test")));
    assert!(!with(Value::Null).covers(&account("x")) && !account("y").covers(&account("x")));
}

#[test]
fn an_entrys_credentials_go_to_no_address_that_only_another_entry_allows() {
    let private =
        json!({"protocol": "http", "to": ["10.0.0.0/8"], "secrets": ["a"], "credentials": {"secret": "a"}});
    let asked = [endpoint(private), endpoint(json!({"protocol": "http", "to": ["11.0.0.0/8", "open.test"]}))];
    let (named, other) = (http("GET", "http://open.test/"), http("GET", "http://other.test/"));
    assert!(Permit::new(&named, &asked).unwrap().options.credentials.is_none());
    let permit = Permit::new(&other, &asked).unwrap();
    assert!(permit.options.credentials.is_some() && permit.admits([10, 0, 0, 1].into()));
    assert!(!permit.admits([11, 0, 0, 1].into()));
}

fn signed(more: Value) -> Endpoint {
    let login = json!({"secret": "aws", "as": {"aws": {}}});
    let mut entry =
        json!({"protocol": "https", "to": ["aws.test"], "secrets": ["aws"], "credentials": login});
    json_patch::merge(&mut entry, &more);
    endpoint(entry)
}

#[test]
fn a_logins_secret_is_sent_in_no_other_form() {
    let plain = json!({"secret": "aws", "key": "AWS_SECRET_ACCESS_KEY", "as": {"header": "X-Key"}});
    let options = Some(json!({"credentials": plain}).to_string());
    let (granted, request) = (signed(json!({})), Request { options, ..http("GET", "https://aws.test/") });
    let unsigned = signed(json!({"credentials": null}));
    assert!(check(&request, std::slice::from_ref(&unsigned)).is_ok());
    assert!(!granted.covers(&unsigned) && !granted.covers(&signed(json!({"credentials": {"as": "basic"}}))));
    assert!(granted.covers(&signed(json!({"credentials": null, "secrets": null}))));
    assert_eq!(check(&request, &[granted]).unwrap_err().reason, reason::DENIED);
}

#[test]
fn a_manifest_cannot_list_operations_that_its_grant_of_gets_would_refuse() {
    let asked = signed(json!({"methods": ["GET"], "operations": ["Get*"]}));
    assert!(!signed(json!({"methods": ["GET"]})).covers(&asked));
    for granted in
        [json!({}), json!({"methods": ["GET", "POST"]}), json!({"methods": ["GET"], "operations": ["*"]})]
    {
        assert!(signed(granted).covers(&asked));
    }
}

#[test]
fn a_signed_get_names_no_operation_unless_posts_may_and_no_key_is_resolved_to_another() {
    let is_allowed = |methods: Value, path: &str| {
        check(&http("GET", &format!("https://aws.test{path}")), &[signed(json!({"methods": methods}))])
            .is_ok()
    };
    assert!(!is_allowed(json!(["GET"]), "/?Action=DeleteUser"));
    assert!(is_allowed(json!(["GET", "POST"]), "/?Action=DeleteUser"));
    assert!(is_allowed(json!(["GET"]), "/bucket/a..b/.c?prefix=../"));
    for path in ["/bucket/a/../b", "/bucket/.", "/bucket/%2E%2e/b?acl"] {
        assert!(!is_allowed(json!(["GET"]), path), "{path}");
    }
}
