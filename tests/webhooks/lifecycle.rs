//! Registrations and certificates, as versions, hosts and years go by.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use homeostat_lab::Port;

use super::*;

const CERTIFICATES: &str = "homeostat-webhook-tls";
const EXPIRY: &str = "homeostat_webhook_certificate_expiry_timestamp_seconds";

/// Its one webhook marks objects with its version. It is called `name`, and is for the label `hook=edit`.
fn version(version: &str, name: &str) -> Plugin {
    let mut webhook = webhook("edit", "mutating");
    webhook["name"] = name.into();
    puppet(
        json!({"name": "demo", "version": version, "webhooks": [webhook]}),
        json!({name: marking(version)}),
    )
}

fn decoded(text: &Value) -> String {
    String::from_utf8(BASE64.decode(text.as_str().unwrap()).unwrap()).unwrap()
}

/// What the API server has been told to trust.
fn authorities(world: &World) -> String {
    let configuration = world.wait_until_present(MUTATING, &configuration(world, "demo"));
    decoded(&configuration["webhooks"][0]["clientConfig"]["caBundle"])
}

/// Makes the stored certificates look as if they expired in an hour.
fn age(world: &World) {
    let system = world.within(&world.host_namespace);
    let mut stored: Value =
        decoded(&system.get(SECRET, CERTIFICATES)["data"]["certificates.json"]).parse().unwrap();
    stored["expiresAt"] = (jiff::Timestamp::now().as_second() + 3600).into();
    system.patch(SECRET, CERTIFICATES, json!({"stringData": {"certificates.json": stored.to_string()}}));
}

/// Sends a body straight to one replica on a new connection, as a client that trusts only `authorities`.
fn post(host: &Host, authorities: &str, path: &str, body: String) -> reqwest::Result<(u16, String)> {
    let roots = reqwest::Certificate::from_pem_bundle(authorities.as_bytes()).unwrap();
    let url = format!("https://{}{path}", listener(host));
    block_on(async {
        let client = reqwest::Client::builder().no_proxy().tls_certs_only(roots).timeout(PATIENCE).build()?;
        let response = client.post(url).body(body).send().await?;
        Ok((response.status().as_u16(), response.text().await?))
    })
}

/// The patch with which one replica answers for a ConfigMap in this namespace.
fn patch_from(host: &Host, authorities: &str, namespace: &str) -> Option<String> {
    let request = json!({
        "uid": "1", "operation": "CREATE", "namespace": namespace, "object": {"data": {}},
        "kind": {"version": "v1", "kind": "ConfigMap"}, "resource": {"version": "v1", "resource": "configmaps"},
    });
    let (code, reply) =
        post(host, authorities, "/mutate/demo/edit", json!({"request": request}).to_string()).unwrap();
    assert_eq!(code, 200, "{reply}");
    reply.parse::<Value>().unwrap()["response"].get("patch").map(decoded)
}

/// It serves version 1, with what `homeostat rbac` prints for a plugin that has a webhook of each type.
fn host_with_least_rights(world: &World) -> Host {
    let webhooks = [webhook("a", "mutating"), webhook("b", "validating")];
    let both = puppet(json!({"name": "demo", "version": "1", "webhooks": webhooks}), json!({}));
    let mut host = world.stopped_host_as(&world.service_account("homeostat"), [both]);
    let mut rbac = homeostat();
    rbac.current_dir(host.plugins_dir()).args(["rbac", "demo.wasm", "--settings=demo.yaml", "--with-host"]);
    let roles = rbac.args(["--namespace", &world.host_namespace]).output().unwrap();
    assert!(roles.status.success(), "{roles:?}");
    world.apply_yaml(&String::from_utf8(roles.stdout).unwrap());
    host.install(&version("1", "edit"));
    host.args = vec!["--webhook-url=https://127.0.0.1:0".into(), "--await-roles".into()];
    host.start();
    host
}

#[test]
fn no_request_fails_or_goes_unchecked_during_a_reload_or_a_rotation() {
    let world = World::shared();
    let host = host(&world, [version("1", "edit")]);
    wait_for_mark(&world, "edit", "1");
    let (done, sent) = (AtomicBool::new(false), AtomicUsize::new(0));
    thread::scope(|scope| {
        let _done = SetOnDrop(&done);
        let client = scope.spawn(|| {
            while !done.load(SeqCst) {
                assert!(mark(&world, "edit").unwrap().is_string());
                sent.fetch_add(1, SeqCst);
            }
        });
        let go_on = || {
            let enough = sent.load(SeqCst) + 10;
            eventually("more requests", || client.is_finished() || sent.load(SeqCst) > enough);
        };
        for (number, name) in [("2", "edit"), ("3", "renamed"), ("4", "edit")] {
            host.install(&version(number, name));
            wait_for_mark(&world, "edit", number);
            go_on();
        }

        // While the registration lags, the new certificate must be good under the old authority.
        let first = authorities(&world);
        let registering =
            host.proxy.inject(Match::writes().resource("mutatingwebhookconfigurations"), Fault::Hold);
        age(&world);
        eventually("the new authority to be on its way", || registering.hits() > 0);
        assert!(patch_from(&host, &first, &world.namespace).is_some());
        go_on();
        registering.lift();
        let second = until("a second authority", || authorities(&world), |now| *now != first);
        let newest = second.strip_suffix(&first).expect("the old authority is still trusted");
        assert!(patch_from(&host, newest, &world.namespace).is_some());
        assert!(host.metric(EXPIRY, &[]) > jiff::Timestamp::now().as_second() as f64 + 300.0 * 86_400.0);
        go_on();

        world.within(&world.host_namespace).delete(SECRET, CERTIFICATES);
        until("a third authority", || authorities(&world), |now| *now != second && now.ends_with(&second));
        go_on();
    });
}

#[test]
fn a_new_certificate_satisfies_an_api_server_that_knows_only_the_old_authority() {
    let (world, port) = (World::shared(), Port::reserve().unwrap());
    let mut host = world.stopped_host([version("1", "edit")]);
    host.args = vec![format!("--webhook-url=https://{}", port.address())];
    host.start();
    wait_for_mark(&world, "edit", "1");
    wait_for_state(&world, "demo", "Live", "");

    // A restart ends the API server's connections, so that it has to look at the certificate again.
    host.stop();
    let first = authorities(&world);
    age(&world);
    let registering =
        host.proxy.inject(Match::writes().resource("mutatingwebhookconfigurations"), Fault::Fail(403));
    host.start();
    wait_for_state(&world, "demo", "Live", "Its webhooks are not registered as they should be");
    wait_for_mark(&world, "edit", "1");
    assert_eq!(authorities(&world), first);

    registering.lift();
    until("the new authority", || authorities(&world), |now| *now != first);
    host.stop();
    host.proxy.forget_requests();
    host.start();
    wait_for_mark(&world, "edit", "1");
    let looks = Match::any().verb(Verb::Get).resource("mutatingwebhookconfigurations");
    eventually("a look at the registration", || !host.proxy.requests(&looks).is_empty());
    host.assert_no_writes();
    assert!(host.writes_to("secrets").is_empty());
}

#[test]
fn the_registration_follows_the_live_version_through_a_pause_a_canary_and_its_removal() {
    let world = World::shared();
    let (mut host, name) = (host_with_least_rights(&world), configuration(&world, "demo"));
    wait_for_mark(&world, "edit", "1");

    host.install(&version("1", "edit").with(json!({"paused": true})));
    wait_for_state(&world, "demo", "Paused", "");
    assert_eq!(mark(&world, "edit"), Ok("1".into()));

    let manifest = json!({"name": "demo", "version": "2", "webhooks": [webhook("edit", "validating")]});
    let strict = puppet(manifest, json!({"edit": {"deny": "never"}}));
    host.install(&strict.clone().with(json!({"rollout": {"canary": {"percent": 100}}})));
    wait_for_state(&world, "demo", "Canary", "");
    assert!(mark(&world, "edit") == Ok("1".into()) && world.get(VALIDATING, &name).is_null());

    host.install(&strict);
    wait_for_refusal(&world, "edit", "never");
    world.wait_until_gone(MUTATING, &name);
    world.patch(
        VALIDATING,
        &name,
        json!([{"op": "replace", "path": "/webhooks/0/failurePolicy", "value": "Ignore"}]),
    );
    world.wait_for(VALIDATING, &name, |it| it["webhooks"][0]["failurePolicy"] == "Fail");

    host.stop();
    host.remove("demo");
    host.start();
    world.wait_until_gone(VALIDATING, &name);
    wait_for_mark(&world, "edit", Value::Null);
}

#[test]
fn the_terms_that_aks_adds_to_a_selector_stay_and_anyone_elses_go() {
    let world = World::shared();
    let (host, name) = (host(&world, [version("1", "edit")]), configuration(&world, "demo"));
    wait_for_mark(&world, "edit", "1");
    wait_for_state(&world, "demo", "Live", "");
    let terms = |it: &Value| items(&it["webhooks"][0]["namespaceSelector"]["matchExpressions"]).len();
    let own = terms(&world.get(MUTATING, &name));
    let add = |manager: &str, key: &str, value: &str| {
        let term = json!({"key": key, "operator": "NotIn", "values": [value]});
        let patch =
            json!([{"op": "add", "path": "/webhooks/0/namespaceSelector/matchExpressions/-", "value": term}]);
        let path = format!("{}?fieldManager={manager}", world.path(MUTATING, &name).unwrap());
        block_on(world.client.patch(&path, Patch::Json, &patch)).unwrap()
    };
    add("admissionsenforcer", "control-plane", "true");
    let enforced = add("admissionsenforcer", "kubernetes.azure.com/managedby", "aks");

    // The registration is compared before the status is written.
    host.install(&version("2", "edit"));
    wait_for_state(&world, "demo", "Live", "Version 2");
    assert_eq!(world.get(MUTATING, &name), enforced);

    add(MANAGER, "exempt", "true");
    host.install(&version("3", "edit"));
    world.wait_for(MUTATING, &name, |it| terms(it) == own);
}

#[test]
fn every_replica_answers_with_the_shared_certificate_and_within_bounds() {
    let world = World::shared();
    let first = host(&world, [version("1", "edit")]);
    wait_for_mark(&world, "edit", "1");
    wait_for_state(&world, "demo", "Live", "");
    let mut second = world.stopped_host([version("1", "edit")]);
    let url = format!("--webhook-url=https://{}", listener(&first));
    second.args = vec![url, "--webhook-listen=127.0.0.1:0".into()];
    second.start();
    let trusted = authorities(&world);
    assert!(patch_from(&second, &trusted, &world.namespace).unwrap().contains(r#""value":"1""#));

    age(&world);
    let renewed = until("a new authority", || authorities(&world), |now| *now != trusted);
    let newest = renewed.strip_suffix(&trusted).unwrap();
    for replica in [&first, &second] {
        replica.install(&version("2", "edit"));
        eventually("the new certificate", || post(replica, newest, "/", String::new()));
    }
    assert_eq!(newest.matches("BEGIN CERTIFICATE").count(), 1, "both replicas renewed it");
    eventually("the new version", || {
        patch_from(&second, newest, &world.namespace).unwrap().contains(r#""value":"2""#)
    });

    assert_eq!(patch_from(&second, newest, "kube-system"), None);
    assert_eq!(post(&second, newest, "/other", String::new()).unwrap().0, 404);
    assert_eq!(post(&second, newest, "/mutate/demo/edit", "{}".into()).unwrap().0, 400);
    // The host answers without reading the body, so the sender may see only the connection close.
    let _ = post(&second, newest, "/mutate/demo/edit", " ".repeat(9 << 20));
    eventually("the refusal", || {
        second.metric("controller_runtime_webhook_requests_total", &[("code", "413")]) == 1.0
    });
}

#[test]
fn a_standby_that_lacks_the_live_version_admits_nothing_that_only_that_one_would_judge() {
    let world = World::shared();
    let first = host(&world, [version("1", "earlier")]);
    wait_for_mark(&world, "edit", "1");
    let mut second = world.stopped_host([version("1", "earlier")]);
    second.args =
        vec![format!("--webhook-url=https://{}", listener(&first)), "--webhook-listen=127.0.0.1:0".into()];
    second.start();
    second.settle();

    let copies = second.proxy.inject(Match::any().resource("configmaps").verb(Verb::List), Fault::Hold);
    first.install(&version("2", "edit"));
    eventually("the standby to fetch the new version", || copies.hits() > 0);
    let trusted = authorities(&world);
    thread::scope(|scope| {
        let patch = scope.spawn(|| patch_from(&second, &trusted, &world.namespace));
        eventually("the request to arrive", || {
            patch.is_finished() || second.metric("controller_runtime_webhook_requests_in_flight", &[]) > 0.0
        });
        copies.lift();
        assert_says(&patch.join().unwrap().unwrap_or_default(), &[r#""value":"2""#]);
    });
}
