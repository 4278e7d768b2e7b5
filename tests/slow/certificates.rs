//! plugins/certificates against pebble, which validates challenges at an nginx that is run as the plugin's Deployment says.

use std::{env, ffi::OsString, fs, process::Command};

use homeostat_lab::Port;

use crate::support::outside::OutsideServer;
use crate::support::planted::Planted;
use crate::support::verify::{self, Report};
use crate::support::*;

const PROJECT: &str = "plugins/certificates";
const ISSUER: Kind = ("certificates.homeostat.dev/v1", "Issuer");
const CERTIFICATE: Kind = ("certificates.homeostat.dev/v1", "Certificate");

fn path_with_pebble() -> OsString {
    let pebble = programs::packaged("pebble", "pebble");
    let folders = env::split_paths(path_with_toolchains()).chain(pebble.parent().map(Into::into));
    env::join_paths(folders).unwrap()
}

/// The Pod's command on its own configuration, with its folders and its port moved.
fn run_responder(deployment: &Value, port: &Port, scratch: &Scratch) -> Running {
    let (pod, folder) = (&deployment["spec"]["template"], scratch.path().to_str().unwrap());
    let config = text(&pod["metadata"]["annotations"]["nginx.conf"]);
    let config = config.replace("listen 8080", &format!("listen {}", port.address()));
    fs::write(scratch.path().join("nginx.conf"), config).unwrap();
    let words = &items(&pod["spec"]["containers"][0]["command"])[1..];
    let arguments = words.iter().map(|word| text(word).replace("/tmp", folder).replace("/config", folder));
    let nginx = Running::start(Command::new(programs::packaged("nginx", "nginx")).args(arguments));
    eventually("nginx to listen", || std::net::TcpStream::connect(port.address()));
    nginx
}

/// The write that stores the result of this action.
fn result_of(label: &'static str) -> Match {
    Match::writes().resource("secrets").when(move |write| {
        let record: Value = serde_json::from_str(&secret_value(&write.json(), "record")).unwrap_or_default();
        record["label"] == label && !record["reply"].is_null()
    })
}

/// The part of the PEM text that has the private number. The rest is the same in all keys, or public.
fn private_part(secret: &Value) -> Planted {
    Planted(secret_value(secret, "tls.key")[76..119].to_owned())
}

fn openssl(arguments: &str, input: &str) -> String {
    Ran::fed(Command::new("openssl").args(arguments.split(' ')), input.as_bytes()).expect(0, "").out
}

#[test]
fn a_certificate_is_issued_and_renewed_through_kills_with_no_order_placed_twice() {
    let (world, scratch) = (World::shared(), Scratch::new().unwrap());
    let (http, dns) = (Port::reserve().unwrap(), Port::reserve().unwrap());
    let number = |port: &Port| port.address().port().to_string().into();
    let variables = vec![
        ("PATH", path_with_pebble()),
        ("HTTP_PORT", number(&http)),
        ("DNS_PORT", number(&dns)),
        ("LIFETIME", "45".into()),
    ];
    let pebble = OutsideServer::start_with(PROJECT, &world, variables);
    let plugin = pebble.plugin("certificates");
    let acme = json!({"server": plugin.settings["config"]["servers"][0]["url"], "agreeToTerms": true});
    let mut host = world.host([plugin]);
    world.apply(object(ISSUER, "pebble", json!({"spec": {"acme": acme}})));
    world.wait_for_condition(ISSUER, "pebble", "Ready", "True");
    let _nginx = run_responder(&world.get(DEPLOYMENT, "pebble-responder"), &http, &scratch);

    let (mut keys, mut outputs) =
        (vec![private_part(&world.get(SECRET, "pebble-account"))], vec![host.log()]);
    host.kill();
    let spec = json!({"issuer": "pebble", "dnsNames": ["shop.example.test", "www.example.test"]});
    world.apply(object(CERTIFICATE, "shop", json!({"spec": spec})));

    // Each kill comes when pebble has acted, and the cluster does not know. A renewal may need no challenge.
    for actions in [&["order", "accept", "finalize"][..], &["order", "finalize"]] {
        for &action in actions {
            let rule = host.proxy.inject(result_of(action), Fault::NeverAnswer);
            host.start();
            eventually(&format!("the result of {action}"), || rule.hits() > 0);
            outputs.push(host.log());
            host.kill();
            rule.lift();
        }
        let next_key = world.get(SECRET, "shop-next-key");
        keys.push(private_part(&next_key));

        // While the certificate cannot be stored, each pass handles every key.
        let refusal = host.proxy.inject(Match::writes().name("shop-tls"), Fault::Fail(403));
        host.start();
        eventually("the write of the certificate", || refusal.hits() > 0);
        for command in ["explain", "record --file pass.json"] {
            let mut run = homeostat();
            run.args(command.split(' ')).arg("certificates.certificates.homeostat.dev/shop");
            run.args(["-n", &world.namespace, "--host-namespace", &world.host_namespace]);
            outputs.push(succeed(run.arg("--kubeconfig").arg(&world.kubeconfig).current_dir(scratch.path())));
        }
        let recording = fs::read_to_string(scratch.path().join("pass.json")).unwrap();
        assert_says(&recording, &["shop-next-key", "pebble-account"]);
        outputs.extend([recording, host.log()]);
        host.kill();
        refusal.lift();

        // With no key after this one, no renewal can begin while the test looks.
        let pause = host.proxy.inject(Match::any().verb(Verb::Apply).name("shop-next-key"), Fault::Fail(403));
        let earlier = world.get(CERTIFICATE, "shop")["status"]["notAfter"].take();
        host.start();
        let secret =
            world.wait_for(SECRET, "shop-tls", |it| it["data"]["tls.key"] == next_key["data"]["tls.key"]);
        let (chain, key) = (secret_value(&secret, "tls.crt"), secret_value(&secret, "tls.key"));
        let names = "DNS:shop.example.test, DNS:www.example.test";
        let public_key = openssl("pkey -pubout", &key);
        assert_says(
            &openssl("x509 -noout -text -pubkey", &chain),
            &["Pebble Intermediate", names, &public_key],
        );
        world.wait_for(CERTIFICATE, "shop", |it| it["status"]["notAfter"].as_str() > earlier.as_str());
        outputs.push(host.log());
        host.kill();
        pause.lift();
    }

    assert_eq!(pebble.list(&[]), ["account", "certificate", "certificate", "order", "order"]);
    let log = succeed(pebble.program("sh").args(["-c", r#"cat "$SCRATCH/pebble.log""#]));
    assert_says(&log, &["validate w/ HTTP: http://shop.example.test:", "set VALID"]);
    let objects = [ISSUER, CERTIFICATE, ("v1", "Event")].into_iter().flat_map(|kind| world.list(kind));
    outputs.extend(objects.map(|object| object.to_string()));
    keys.iter().for_each(|key| key.assert_absent(&outputs));
}

#[test]
fn it_passes_verify() {
    let scratch = Scratch::new().unwrap();
    let mut command = verify::command(PROJECT, json!({"limits": {"timeMs": 60_000}}), &scratch);
    let report = Report::from(command.env("PATH", path_with_pebble()), "--variations 1 --scenarios 3");
    assert_eq!(report.0["ok"], true);
    for check in ["converge", "rest", "repair", "cleanup", "crash", "lost-reply", "outside"] {
        assert!(report.that("passed").contains(&check), "{check}");
    }
}

#[test]
fn its_native_tests_pass() {
    let mut test = Command::new("go");
    test.args(["test", "-trimpath", "-count=1"]).env("PATH", path_with_pebble());
    assert_says(&succeed(test.current_dir(repository(PROJECT))), &["ok"]);
}
