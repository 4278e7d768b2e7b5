use base64::prelude::{BASE64_STANDARD, Engine};
use homeostat_core::model::sha256::Sha256;
use serde_json::{Value, json};

use super::SignatureError::{Format, OtherCode, TooLarge, Unreadable, Unsigned, UntrustedKey};
use super::*;

const CODE: &[u8] = b"\0asm\x0d\0\x01\0";
const OTHER_CODE: &[u8] = b"\0asm\x0d\0\x01\0\0";
/// Of `CODE`, by cosign 3.0.4 with the key `signer.pub`. The artifact has a signature in each of cosign's forms.
const BUNDLE: &str = "component.sigstore.json";
const ARTIFACT: &str = "artifact.sigstore.json";

fn sample(name: &str) -> String {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/frozen/1.1/signatures");
    std::fs::read_to_string(format!("{folder}/{name}")).unwrap()
}

fn keys(files: &[&str]) -> TrustedKeys {
    files.iter().map(|file| TrustedKeys::parse(sample(file).as_bytes()).unwrap()).collect()
}

fn json_of(name: &str) -> Value {
    serde_json::from_str(&sample(name)).unwrap()
}

fn check(file: &Value, code: &[u8]) -> Result<(), SignatureError> {
    Signature::parse(file.to_string().as_bytes())?.check(code, &keys(&["signer.pub"]))
}

/// Replaces a digest in a member that is in base64.
fn swap(member: &mut Value, from: Sha256, to: Sha256) -> Sha256 {
    let text = String::from_utf8(BASE64_STANDARD.decode(member.as_str().unwrap()).unwrap()).unwrap();
    assert!(text.contains(&from.hex()));
    let text = text.replace(&from.hex(), &to.hex());
    *member = BASE64_STANDARD.encode(&text).into();
    Sha256::of(text.as_bytes())
}

#[test]
fn what_cosign_signed_is_good_for_that_code_and_that_key_alone() {
    for file in [BUNDLE, ARTIFACT] {
        let signature = Signature::parse(sample(file).as_bytes()).unwrap();
        signature.check(CODE, &keys(&["signer.pub"])).unwrap();
        signature.check(CODE, &keys(&["stranger.pub", "signer.pub"])).unwrap();
        assert!(matches!(signature.check(CODE, &keys(&["stranger.pub"])), Err(UntrustedKey)));
        assert!(matches!(signature.check(OTHER_CODE, &keys(&["signer.pub"])), Err(OtherCode { .. })));
        assert!(matches!(signature.check(OTHER_CODE, &keys(&[])), Err(OtherCode { .. })));
    }
}

#[test]
fn a_bundle_that_is_edited_to_name_other_code_is_not_good_for_it() {
    let mut bundle = json_of(BUNDLE);
    bundle["messageSignature"]["messageDigest"]["digest"] =
        BASE64_STANDARD.encode(Sha256::of(OTHER_CODE).0).into();
    assert!(matches!(check(&bundle, OTHER_CODE), Err(UntrustedKey)));
}

#[test]
fn in_each_form_the_chain_from_the_key_to_the_code_breaks_where_it_is_edited() {
    for form in 0..2 {
        let mut file = json_of(ARTIFACT);
        file["signatures"] = json!([file["signatures"][form]]);
        check(&file, CODE).unwrap();
        let signed = Sha256::of(&BASE64_STANDARD.decode(file["manifest"].as_str().unwrap()).unwrap());
        let edited = swap(&mut file["manifest"], Sha256::of(CODE), Sha256::of(OTHER_CODE));
        assert!(matches!(check(&file, OTHER_CODE), Err(Unsigned)));
        swap(&mut file["signatures"][0]["payload"], signed, edited);
        assert!(matches!(check(&file, OTHER_CODE), Err(UntrustedKey)));
    }
}

#[test]
fn an_attestation_by_a_trusted_key_is_no_signature() {
    let (mut file, claim) =
        (json_of(ARTIFACT), Claim::in_bundle(sample("attestation.json").as_bytes()).unwrap());
    assert!(claim.is_signed_by(&keys(&["signer.pub"])));
    file["signatures"] = json!([claim]);
    assert!(matches!(check(&file, CODE), Err(Unsigned)));
}

#[test]
fn a_file_that_is_no_signature_says_why() {
    for text in ["", "{}", "[]", r#"{"base64Signature": "AA=="}"#, &sample(BUNDLE)[..100]] {
        assert!(matches!(Signature::parse(text.as_bytes()), Err(Unreadable)), "{text}");
    }
    assert!(matches!(
        Signature::parse(sample(ARTIFACT).replace("signature/v1", "signature/v2").as_bytes()),
        Err(Format(_))
    ));
    assert!(matches!(Signature::parse(&[b' '; MAX_BYTES + 1]), Err(TooLarge(_))));
}

#[test]
fn no_mistake_in_a_file_of_keys_leaves_a_key_out() {
    let (one, other) = (sample("signer.pub"), sample("stranger.pub"));
    assert_eq!(
        TrustedKeys::parse(format!("# ours\n{one}\n{other}").replace('\n', "\r\n").as_bytes()).unwrap().len(),
        2
    );
    let block = |tag: &str| pem::encode(&pem::Pem::new(tag, [1; 44]));
    for (text, expected) in [
        (String::new(), "no public key"),
        ("cosign.pub".into(), "no public key"),
        (format!("{one}{}", &other[..100]), "cut short"),
        (format!("{}\n{other}", &one[..100]), "cut short"),
        (block("ENCRYPTED SIGSTORE PRIVATE KEY"), "private key"),
        (one.clone() + &block("PUBLIC KEY"), "key 2 in it is not an ECDSA P-256"),
    ] {
        let error = TrustedKeys::parse(text.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}
