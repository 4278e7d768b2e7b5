//! Trusted keys with a registry, a folder and the host's own copies, against the real cosign.

use std::fs;

use crate::support::cosign::Signer;
use crate::support::demo::*;
use crate::support::registry::Registry;
use crate::support::*;

const SIGNATURE: &str = "demo.wasm.sigstore.json";
const COPIES: &str = "homeostat.dev/kept-for=demo";

fn trust(host: &mut Host, signers: &[&Signer]) {
    host.args = signers.iter().map(|signer| signer.flag()).collect();
}

fn push_to(stage: &Stage, registry: &Registry, plugin: &Plugin, flags: &[&str]) -> Ran {
    stage.file("demo.wasm", &plugin.code);
    stage.file("demo.yaml", plugin.settings.to_string());
    let mut push = stage.command(&["push", "demo.wasm", "--settings=demo.yaml", "--pull-secret=login"]);
    push.arg(format!("--oci={}/team/demo:latest", registry.address())).args(flags);
    Ran::of(push.env("SSL_CERT_FILE", registry.authority()))
}

/// The reference, with its digest.
fn published(ran: &Ran) -> String {
    ran.err.lines().find_map(|line| line.strip_prefix("Published ")).expect("nothing was published").into()
}

/// A host that reaches the registry, which `push` is logged in to as well.
fn host_of(stage: &Stage, registry: &Registry, signer: &Signer) -> Host {
    let mut host = stage.stopped_host([]);
    trust(&mut host, &[signer]);
    host.env.push(("SSL_CERT_FILE".into(), registry.authority().display().to_string()));
    host.start();
    stage.file("config.json", registry.docker_config());
    let login = json!({"stringData": {".dockerconfigjson": registry.docker_config()}});
    stage.system.apply(object(SECRET, "login", login));
    host
}

#[test]
fn from_a_registry_with_tls_and_tokens_only_what_a_trusted_key_has_signed_runs() {
    let (stage, mut registry, trusted, stranger) =
        (Stage::new(), Registry::secure(), Signer::new(), Signer::new());
    let mut host = host_of(&stage, &registry, &trusted);
    let first = published(&push_to(&stage, &registry, &stage.demo("1"), &[]).expect(1, "it is not signed;"));
    trusted.sign(&registry, &first, &[]);
    assert!(trusted.verifies(&registry, &first) && !stranger.verifies(&registry, &first));
    stage.add_parents(&["a"], "1");

    // The tag moves to other code, which gets a statement from the right key and a signature from a wrong one.
    let plugin = stage.demo("2").rebuilt("second");
    let second = published(&push_to(&stage, &registry, &plugin, &["--publish-only", "--no-rbac"]));
    trusted.attest(&registry, &second);
    push_to(&stage, &registry, &plugin, &[]).says(1, &["Refused", "it is not signed;"]);
    stranger.sign(&registry, &second, &[]);
    stage.wait_for_state("Refused", "not signed by a trusted key");
    stage.assert_served_by("a", "1");

    // The registry changes the code under a good signature, which is in the form of cosign 2.
    let layer = registry.file(&homeostat_core::model::sha256::Sha256::of(&plugin.code).to_string());
    fs::write(&layer, stage.demo("2").rebuilt("forged").code).unwrap();
    trusted.sign(&registry, &second, &["--new-bundle-format=false"]);
    stage.wait_for_state("Waiting", "another digest");
    stage.assert_served_by("a", "1");
    fs::write(layer, plugin.code).unwrap();
    stage.wait_for_version("a", "2");

    registry.stop();
    host.restart();
    stage.assert_served_by("a", "2");
    let digest = stage.system.get(PLUGIN, "demo")["status"]["shortDigest"].take();
    stage.run(&["rollback", "demo", text(&digest)]).says(0, &[]);
    stage.assert_served_by("a", "1");
}

#[test]
fn a_backup_brings_a_registrys_signature_to_a_host_that_has_no_registry() {
    let (stage, mut registry, signer) = (Stage::new(), Registry::secure(), Signer::new());
    let _host = host_of(&stage, &registry, &signer);
    let reference =
        published(&push_to(&stage, &registry, &stage.demo("1"), &["--publish-only", "--no-rbac"]));
    signer.sign(&registry, &reference, &[]);
    push_to(&stage, &registry, &stage.demo("1"), &[]).expect(0, "Live");
    stage.add_parents(&["a"], "1");
    stage.run(&["backup", "backup.json"]).expect(0, "Saved plugin demo");

    registry.stop();
    stage.system.delete(CONFIG_MAP, "demo.plugin");
    stage.wait_for_state("Removed", "");
    stage.system.delete(PLUGIN, "demo");
    eventually("its copies to go", || stage.labelled(COPIES).is_empty());
    stage.run(&["restore", "backup.json"]).says(0, &[]);
    stage.assert_served_by("a", "1");
}

#[test]
fn in_a_folder_a_version_runs_once_its_signature_is_there_and_no_altered_copy_does() {
    let (stage, signer) = (Stage::new(), Signer::new());
    let mut host = stage.stopped_host([stage.demo("1")]);
    trust(&mut host, &[&signer]);
    host.start();
    stage.wait_for_state("Refused", "it is not signed");
    host.write_file(SIGNATURE, b"{}");
    stage.wait_for_state("Refused", "its signature is damaged");
    host.write_file(SIGNATURE, signer.sign_blob(&stage.demo("1").code).as_bytes());
    stage.add_parents(&["a"], "1");

    let altered = stage.demo("1").rebuilt("altered");
    host.write_file("demo.wasm", &altered.code);
    stage.wait_for_state("Refused", "its signature is for other code");
    stage.assert_served_by("a", "1");
    stage
        .push(&altered, &["--signature", host.plugins_dir().join(SIGNATURE).to_str().unwrap()])
        .says(1, &["cannot push", "other code"]);

    let kept = stage.labelled(COPIES).into_iter().find(|name| name.ends_with(".signature")).unwrap();
    stage.system.delete(CONFIG_MAP, &kept);
    stage.system.wait_until_present(CONFIG_MAP, &kept);

    // A host with no keys stores the altered code as the live version, and the signature with it.
    trust(&mut host, &[]);
    host.restart();
    stage.wait_for_state("Live", "");
    trust(&mut host, &[&signer]);
    host.restart();
    let status = stage.wait_for_state("Refused", "does not run, as its copy in ConfigMap");
    assert!(status["digest"].is_null() && host.passes("demo") == 0, "{status:#}");
}

#[test]
fn keys_can_be_added_mistyped_and_replaced_with_no_version_lost_and_no_unsigned_one_brought_back() {
    let ((stage, mut host), old, new) = (Stage::serving(&["a"]), Signer::new(), Signer::new());
    host.install(&stage.demo("2"));
    stage.wait_for_version("a", "2");
    let rollout = stage.wait_for_state("Live", "")["rollout"].take();
    let code = stage.demo("2").code;

    trust(&mut host, &[&old]);
    host.restart();
    stage.wait_for_state("Refused", "does not run");
    stage.run(&["rollback", "demo", "--force"]).expect(1, "the live version is not trusted");
    assert_eq!(host.passes("demo"), 0);
    host.write_file(SIGNATURE, old.sign_blob(&code).as_bytes());
    stage.assert_served_by("a", "2");
    stage.run(&["rollback", "demo", "--force"]).says(1, &["its copy in ConfigMap", "it is not signed"]);

    trust(&mut host, &[&new]);
    host.restart();
    stage.wait_for_state("Refused", "not signed by a trusted key");
    assert_eq!(host.passes("demo"), 0);

    trust(&mut host, &[&old, &new]);
    host.restart();
    stage.assert_served_by("a", "2");
    let bundle = new.sign_blob(&code);
    host.write_file(SIGNATURE, bundle.as_bytes());
    eventually("the copy to take the new signature", || {
        stage.system.select(CONFIG_MAP, COPIES).iter().any(|copy| copy["data"][SIGNATURE] == bundle)
    });
    host.stop();
    fs::remove_file(host.plugins_dir().join(SIGNATURE)).unwrap();
    trust(&mut host, &[&new]);
    host.start();
    stage.assert_served_by("a", "2");
    assert_eq!(stage.wait_for_state("Refused", "serves")["rollout"], rollout);
}

#[test]
fn a_standby_prepares_no_copy_that_its_keys_have_not_signed() {
    let ((stage, mut leader), signer) = (Stage::serving(&["a"]), Signer::new());
    let mut standby = stage.stopped_host([stage.demo("1")]);
    standby.args = vec![signer.flag(), "--pod-name=standby".into()];
    standby.start();
    assert_says(&standby.wait_for_log("cannot prepare to take it over"), &["it is not signed"]);

    standby.write_file(SIGNATURE, signer.sign_blob(&stage.demo("1").code).as_bytes());
    leader.stop();
    stage.assert_served_by("a", "1");
}
