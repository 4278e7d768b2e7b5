//! Logins by the host. That with AWS keys is checked by moto, in `kills`.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

use super::key_service::KeyService;
use super::server::{Server, reply};
use super::*;

#[test]
fn all_parents_share_one_token_until_it_is_revoked_and_only_the_granted_login_is_made() {
    let world = World::shared();
    let (service, elsewhere) = (KeyService::start(&world), Server::http(|_| reply(200, "")));
    let sender = Sender::start_in(world, &[], service.entries()["probes"].take(), json!([]), json!({}));
    let me = || get(&service.server.url("/me"));
    for _ in 0..10 {
        sender.parent(json!({"reads": {"a": {"probe": me()}}}));
    }
    assert_eq!(sender.probe(me())["body"], "you are ***");
    sender.host.settle();
    assert_eq!(service.state().tokens.len(), 1);

    service.state().revoked = 1;
    until("a new token", || sender.probe(me()), |told| told["code"] == 200);
    assert_eq!((service.state().tokens.len(), sender.host.metric("homeostat_logins_total", &[])), (2, 2.0));

    sender.secret("other", json!({"client_id": "shop", "client_secret": "not the right one"}));
    let login = |secret: &str, url: String| {
        with_options(
            me(),
            json!({"credentials": {"secret": secret, "as": {"oauth2": {"tokenUrl": url, "scopes": ["keys"]}}}}),
        )
    };
    assert_error(
        &sender.probe(login("other", service.server.url("/token"))),
        "LoginFailed",
        "invalid_client",
    );
    assert_error(&sender.probe(login("client", elsewhere.url("/token"))), "Denied", "this login");
    assert_eq!(elsewhere.connections(), 0);
}

/// `ACCOUNT for AUDIENCE`, from the claims of a token that the API server has made.
fn claims(token: &str) -> String {
    let claims =
        BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1).unwrap_or_default()).unwrap_or_default();
    let claims: Value = serde_json::from_slice(&claims).unwrap_or_default();
    format!("{} for {}", claims["kubernetes.io"]["serviceaccount"]["name"], claims["aud"])
}

#[test]
fn an_accounts_token_is_sent_or_exchanged_and_the_account_is_never_the_hosts() {
    let server = Server::http(|heard| {
        let form: BTreeMap<String, String> =
            url::form_urlencoded::parse(heard.body.as_bytes()).into_owned().collect();
        let is_ours =
            |key: &str| form.get(key).is_some_and(|token| claims(token) == r#""robot" for ["cloud"]"#);
        match heard.path.as_str() {
            "/token" if is_ours("client_assertion") && form["client_id"] == "app" => {
                reply(200, r#"{"access_token": "entra"}"#)
            }
            "/token" if is_ours("subject_token") => {
                reply(200, r#"{"access_token": "google", "expires_in": "60"}"#)
            }
            "/sts" if is_ours("WebIdentityToken") && form["RoleArn"] == "arn:r" => reply(
                200,
                "<r><AccessKeyId>ASIA1</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken></r>",
            ),
            "/bearer" => reply(200, &claims(heard.header("authorization"))),
            _ => reply(
                200,
                &format!("{} {}", heard.header("x-amz-security-token"), heard.header("authorization")),
            ),
        }
    });
    let world = World::shared();
    world.apply(object(SERVICE_ACCOUNT, "robot", json!({})));
    let cases = [
        ("/bearer", json!("bearer"), r#""robot" for ["cloud"]"#),
        ("/entra", json!({"oauth2": {"tokenUrl": server.url("/token"), "clientId": "app"}}), "Bearer entra"),
        ("/google", json!({"oauth2": {"tokenUrl": server.url("/token")}}), "Bearer google"),
        (
            "/aws",
            json!({"aws": {"roleArn": "arn:r", "stsUrl": server.url("/sts"), "region": "r", "service": "s"}}),
            "t AWS4-HMAC-SHA256 Credential=ASIA1/",
        ),
    ];
    let entries = |namespace: &str| {
        let entry = |(path, form, _): &(&str, Value, &str)| {
            let credentials =
                json!({"serviceAccount": format!("{namespace}/robot"), "audience": "cloud", "as": form});
            json!({"protocol": "http", "to": ["127.0.0.1"], "paths": [path], "credentials": credentials})
        };
        Value::from_iter(cases.iter().map(entry))
    };
    let (own, hosts) = (entries(&world.namespace), entries(&world.host_namespace));
    let sender = Sender::start_in(world, &[], own.clone(), json!([]), json!({}));
    for (path, _, expected) in &cases {
        let told = sender.probe(get(&server.url(path)));
        assert!(told["body"].as_str().is_some_and(|body| body.contains(expected)), "{path}: {told}");
    }

    // That a token is at hand gives no other plugin the right to it.
    let other = sender.world.add_namespace("other");
    let mut manifest = sender.world.manifest("confined", "Confined", &[]);
    manifest["probes"] = own.clone();
    let grant = json!({"probes": own, "namespaces": [other.namespace]});
    sender.host.install(&Plugin::puppet(manifest).with(json!({"grant": grant})));
    let system = sender.world.within(&sender.world.host_namespace);
    system.wait_for_plugin("confined", "Refused", "to grant.namespaces");

    let mut manifest = sender.world.manifest("greedy", "Greed", &[]);
    manifest["probes"] = hosts.clone();
    sender.host.install(&Plugin::puppet(manifest).with(json!({"grant": {"probes": hosts}})));
    system.wait_for_plugin("greedy", "Refused", "never granted");
}
