//! The TypeScript SDK's native tests, and what they cannot show: `fetch` with the engine's own classes.

use std::process::Command;

use homeostat_core::model::contract::Exchange;

use crate::support::fixed_pass::FixedPass;
use crate::support::*;

#[test]
fn the_native_tests_pass() {
    succeed(Command::new(repository("sdk/typescript/check")).arg("test"));
}

#[test]
fn fetch_works_in_the_engine() {
    let parse = |json: &Option<String>| serde_json::from_str::<Value>(json.as_ref().unwrap()).unwrap();
    let parent =
        json!({"apiVersion": "conformance.homeostat.dev/v1", "kind": "Trial", "spec": {"case": "web"}});
    let plugin = load("tests/plugins/conformance/typescript");
    let played = FixedPass::new("trial", parent).play(&*plugin).unwrap();

    let url = "http://web.ns.svc/ask?a=1";
    let probes = played.fixed.probes.lock();
    let sent = probes.iter().map(|request| {
        let Exchange::Http { method, url: to, headers, body } = &request.exchange else {
            panic!("{request:?}")
        };
        let options = parse(&request.options);
        assert_eq!((&**to, &options["expect"]), (url, &json!([301, 302, 303, 307, 308])));
        let headers: Vec<_> = headers.iter().map(|header| [&header.name, &header.value]).collect();
        json!([method, headers, body, options["timeoutMs"]])
    });
    let form = ["content-type", "application/x-www-form-urlencoded;charset=UTF-8"];
    let expected = [
        json!(["POST", [], [0, 255], 1500]),
        json!(["POST", [["x-trial", "1"]], [0, 255], null]),
        json!(["PUT", [form], b"a=%C3%A9", null]),
        json!(["PUT", [], "\u{feff}ab".as_bytes(), 2000]),
    ];
    assert_eq!(sent.collect::<Vec<_>>(), expected);

    let report = json!({
        "redirect": "manual",
        "head": [404, false, url, false, true],
        "headers": {"content-length": "3", "x-answer": "Ã©"},
        "bytes": [255, 0, 1],
        "text": "\u{fffd}\0\u{1}",
        "json": {"a": 1},
        "aborted": ["AbortError", "AbortError"],
    });
    assert_eq!(parse(&played.plan.status)["report"], report);
}
