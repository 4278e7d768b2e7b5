//! A host with trusted keys, and files that the real cosign has signed. `tests/slow/signatures.rs` has the rest.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::*;
use crate::support::cosign::Signer;

const SIGNATURE: &str = "demo.wasm.sigstore.json";

#[test]
fn a_push_that_is_unsigned_altered_or_wrongly_signed_is_refused_and_the_old_version_serves() {
    let (stage, trusted, stranger) = (Stage::new(), Signer::new(), Signer::new());
    let mut host = stage.stopped_host([]);
    host.args.push(trusted.flag());
    host.start();
    let code = stage.demo("1").code;
    let bundle = trusted.sign_blob(&code);
    stage.file("signed.json", &bundle);
    stage.push(&stage.demo("1"), &["--signature", "signed.json"]).expect(0, "Live");
    stage.add_parents(&["a"], "1");
    let delivered = stage.system.get(CONFIG_MAP, "demo.plugin");
    assert!(trusted.verifies_blob(&code, text(&delivered["data"][SIGNATURE])));

    stage.push(&stage.demo("2"), &[]).says(1, &["Refused", "it is not signed, and", SIGNATURE]);
    stage.file(SIGNATURE, stranger.sign_blob(&code));
    stage.push(&stage.demo("2"), &[]).says(1, &["Refused", "not signed by a trusted key"]);
    let altered = stage.demo("2").rebuilt("altered").code;
    let files =
        json!({"data": {SIGNATURE: bundle}, "binaryData": {"demo.wasm": BASE64_STANDARD.encode(altered)}});
    stage.system.patch(CONFIG_MAP, "demo.plugin", files);
    stage.wait_for_state("Refused", "its signature is for other code");
    stage.assert_served_by("a", "1");

    // Only its copy, with the signature beside it, has version 1 now.
    host.restart();
    stage.assert_served_by("a", "1");
    stage.file(SIGNATURE, &bundle);
    stage.push(&stage.demo("2"), &[]).expect(0, "Live");
    stage.assert_served_by("a", "2");
}

#[test]
fn a_host_does_not_start_with_a_key_that_it_cannot_read() {
    let folder = Scratch::new().unwrap();
    std::fs::write(folder.path().join("empty.pub"), "").unwrap();
    for (key, says) in [
        ("absent.pub", "cannot read absent.pub"),
        ("empty.pub", "no public key"),
        ("env://EMPTY", "no public key"),
        ("env://HOMEOSTAT_UNSET", "not found"),
    ] {
        let mut run = homeostat();
        run.current_dir(folder.path()).env("EMPTY", "").args(["run", "--trusted-key", key]);
        Ran::of(&mut run).says(1, &[key, says]);
    }
}
