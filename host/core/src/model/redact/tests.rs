use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;
use crate::model::text::printable;

const TOKEN: &str = "kV9x2LmQ7pRt4WzB8nYc";

fn secret(value: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {"k": value}})
}

fn knowing(value: &str) -> Redactor {
    let mut redactor = Redactor::default();
    redactor.learn(&secret(value));
    redactor
}

fn see(redactor: &mut Redactor, kind: &Kind, object: Value) {
    redactor.watch_for(kind, &Arc::new(Object::parse(&object.to_string(), kind).unwrap()));
}

fn quoted(text: &str) -> String {
    json!(text).to_string()
}

/// The ways in which programs print a text.
const SPELLINGS: [fn(&str) -> String; 14] = [
    str::to_owned,
    quoted,
    |text| quoted(&quoted(&quoted(text))),
    |text| format!("{text:?}"),
    |text| printable(&text.replace('\\', "\\\\")),
    |text| text.as_bytes().escape_ascii().to_string(),
    |text| text.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect(),
    |text| text.bytes().map(|byte| format!("\\{byte:03o}")).collect(),
    |text| format!("{:?}", text.as_bytes()),
    |text| hex::encode_upper(text),
    |text| url::form_urlencoded::byte_serialize(text.as_bytes()).collect(),
    |text| BASE64.encode(text),
    |text| URL_SAFE_NO_PAD.encode(format!("a{text}")),
    |text| BASE64.encode(quoted(&format!("a{text}"))),
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_piece_in_any_spelling_is_hidden_and_stays_so(
        (before, piece, after) in ("[a-z]{0,9}", r#"[A-Z2-9 "'\\/%+é🦀\n\t\x1b]{12,40}"#, "[a-z]{0,9}"),
    ) {
        let mut redactor = knowing(&format!("{before}{piece}{after}"));
        for spelling in SPELLINGS {
            let shown = redactor.apply(&format!("<< {} >>", spelling(&piece)));
            // What was put around it is left, in base64 too.
            let left = shown.replacen(HIDDEN, "", 1).replace(['"', '\\', '=', '[', ']'], "");
            prop_assert!(shown.starts_with("<< ") && left.len() <= "<< abcdef >>".len(), "{shown}");
            prop_assert_eq!(redactor.apply(&shown), shown);
        }
    }
}

#[test]
fn pythons_repr_and_its_cut_of_a_bad_number_are_seen_through() {
    let mut redactor = knowing("it's\u{a0}a é\u{85} \"long\"\\ one\n2345678901");
    let said = r#"invalid literal for int() with base 10: 'it\'s\xa0a é\x85 "long"\\ one\n23"#;
    assert_eq!(redactor.apply(said), "invalid literal for int() with base 10: '(hidden)");
    assert_eq!(redactor.apply(r#"'it\'s\xa0a \xe9\x85 "long"'"#), "'(hidden)'");
}

#[test]
fn a_short_value_or_line_is_hidden_whole_and_a_shorter_one_only_in_base64() {
    let mut redactor = knowing("hunter2\n  line two\n");
    redactor.learn(&secret("a"));
    assert_eq!(redactor.apply("a hunter, hunter2, line two, YQ=="), "a hunter, (hidden), (hidden), (hidden)");
    assert_eq!(redactor.apply(&BASE64.encode("root:hunter2")), "cm9vdD(hidden)");
}

#[test]
fn a_value_that_looks_like_the_replacement_is_replaced_once() {
    let mut redactor = knowing(&"(hid\nden)\n".repeat(40));
    assert_eq!(redactor.apply("a (hid b"), "a (hidden) b");
    assert_eq!(redactor.apply("a (hidden) b"), "a (hidden) b");
}

#[test]
fn a_secret_counts_inline_in_kubectls_annotation_and_in_a_patch() {
    let (mut redactor, earlier) = (Redactor::default(), json!({"spec": {"objects": [secret("earlier")]}}));
    let metadata = json!({"name": "b", "annotations": {secret::LAST_APPLIED: earlier.to_string()}});
    let objects = json!([secret("inline"), {"kind": "Secret", "data": {"pin": 98765, "bad": "not base64!"}}]);
    see(
        &mut redactor,
        &Kind::new("a.io/v1", "Bundle"),
        json!({"metadata": metadata, "spec": {"objects": objects}}),
    );
    redactor.watch_for_secret_patch(&json!([{"op": "add", "path": "/stringData/k", "value": "patched"}]));
    for value in ["earlier", "inline", "98765", "not base64!", "patched"] {
        assert_eq!(redactor.apply(value), HIDDEN);
    }
}

#[test]
fn an_objects_name_is_not_made_secret_by_an_address_in_a_secret() {
    let mut redactor = knowing("redis://:pass@shop-sessions.shop.svc");
    see(&mut redactor, &Kind::new("v1", "Service"), json!({"metadata": {"name": "shop-sessions"}}));
    assert_eq!(redactor.apply("Pod shop-sessions-0 waits"), "Pod shop-sessions-0 waits");
    assert_eq!(redactor.apply("to pass@shop-sessions"), "to (hidden)");
}

#[test]
fn what_a_child_holds_in_the_place_of_a_secret_is_secret() {
    let field = |actual: Option<String>, desired: Option<String>| {
        let [actual, desired] = [actual, desired].map(|value| value.as_deref().map(quoted));
        Drift { path: String::new(), desired, actual, manager: None }
    };
    let drift = vec![
        field(Some("db://me:rotated@db".into()), Some(format!("db://me:{TOKEN}@db"))),
        field(Some("renamed".into()), None),
        field(None, Some(TOKEN.into())),
        field(Some("small".into()), Some("large".into())),
    ];
    let target = Kind::new("v1", "ConfigMap").object(None, "c");
    let mut redactor = knowing(TOKEN);
    redactor.watch_for_drift(&[Change {
        target,
        state: State::Drifted(drift),
        outdated: true,
        options: None,
    }]);
    assert_eq!(redactor.apply("db://me:rotated@db renamed small"), "db://me:(hidden)@db (hidden) small");
}

#[test]
fn of_a_status_only_messages_and_reasons_are_changed() {
    let mut redactor = knowing(TOKEN);
    redactor.learn(&secret("Admin"));
    let status = |said: &str, reason: &str| {
        let conditions = json!([{"reason": reason, "message": said}, {"reason": "AdminCreated"}]);
        json!({"conditions": conditions, "sync": {"lastError": said}, "token": TOKEN})
    };
    let given = status(TOKEN, &format!("Bad{TOKEN}"));
    assert_eq!(json!(redactor.apply_to_status(given.as_object().unwrap())), status(HIDDEN, "Hidden"));
}

#[test]
fn what_a_result_repeats_of_the_config_is_not_secret() {
    let (server, mut redactor) = ("https://acme.example.com/directory", Redactor::default());
    let link = format!("https://acme.example.com/order/{TOKEN}");
    let result = Reply { body: json!({"link": link}).to_string().into(), ..Reply::default() };
    redactor.watch_for_result(&result, &json!({"servers": [server]}));
    assert_eq!(redactor.apply(server), server);
    assert_eq!(redactor.apply(&link), "https://acme.example.com/(hidden)");
}
