use std::sync::Arc;

use async_trait::async_trait;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::admission::{Admission, Answer, Outcome, Review};
use super::conversion;
use super::observer::Reader;
use crate::model::contract::{Failure, HostError, Json, Level, ObjectRef, Verdict};
use crate::model::json::items;
use crate::model::kind::{Kind, Resource};
use crate::model::object::Object;
use crate::model::selector::Selector;
use crate::model::view::Found;
use crate::plugin::code::{Exports, Instance, Observe, Plugin};
use crate::plugin::limits::Limits;
use crate::plugin::manifest::Manifest;
use crate::plugin::permissions::Permissions;
use crate::plugin::program::{Program, Terms};
use crate::plugin::registration::{self, Callee, Reach};
use crate::testing::at_once;

const BOTH: Exports = Exports { admission: true, conversion: true, actions: false };

/// Its `config` holds its manifest, its verdict, and a merge patch that is its conversion.
struct Scripted(Exports);

fn script(config: &str) -> Value {
    serde_json::from_str(config).unwrap()
}

#[async_trait]
impl Plugin for Scripted {
    async fn describe(&self, config: &str, _: &Limits) -> Result<Json, Failure> {
        Ok(script(config)["manifest"].to_string())
    }

    async fn instantiate(&self, _: Arc<dyn Observe>, _: &Limits) -> Result<Box<dyn Instance>, Failure> {
        unreachable!("no pass runs")
    }

    fn exports(&self) -> Exports {
        self.0
    }

    async fn admit(
        &self,
        observer: Arc<dyn Observe>,
        _: &Limits,
        _: &str,
        request: &str,
    ) -> Result<Verdict, Failure> {
        let (request, script) = (script(request), script(&observer.config()));
        let denial =
            script["denial"].as_str().map(|text| text.replace("NAME", request["name"].as_str().unwrap()));
        let (patch, warnings) = (script.get("patch").map(Value::to_string), denial.iter().cloned().collect());
        Ok(Verdict { denial, patch, warnings, options: None })
    }

    async fn convert(
        &self,
        config: &str,
        _: &Limits,
        objects: &[&str],
        _: &str,
    ) -> Result<Vec<Result<Json, Failure>>, Failure> {
        let convert = |object: &&str| {
            let mut object = script(object);
            if let Some(message) = object["fails"].as_str() {
                return Err(Failure::new("Scripted", message));
            }
            json_patch::merge(
                &mut object,
                &serde_json::from_str(script(config)["convert"].as_str().unwrap()).unwrap(),
            );
            Ok(object.to_string())
        };
        Ok(objects.iter().map(convert).collect())
    }
}

struct Blind;

#[async_trait]
impl Reader for Blind {
    async fn filled(&self, _: &Kind) -> Result<Resource, HostError> {
        unreachable!("nothing is read")
    }

    fn get(&self, _: &ObjectRef) -> Found {
        unreachable!("nothing is read")
    }

    fn find(&self, _: &Kind, _: Option<&str>, _: &Selector) -> Result<Vec<Arc<Object>>, HostError> {
        unreachable!("nothing is read")
    }

    fn log(&self, _: Level, _: &str, _: &str) {}
}

fn crd() -> Value {
    let version = |name: &str| json!({"name": name, "served": true, "storage": name == "v2", "schema": {"openAPIV3Schema": {}}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "as.a.io"},
        "spec": {
            "group": "a.io", "scope": "Namespaced", "names": {"kind": "A", "plural": "as"},
            "versions": [version("v1"), version("v2")], "conversion": {"strategy": "Webhook"},
        },
    })
}

fn manifest(webhook: Value) -> Value {
    let mut entry = json!({"name": "w", "type": "mutating", "apiVersion": "v1", "kind": "Secret"});
    json_patch::merge(&mut entry, &webhook);
    json!({"name": "p", "version": "1", "crds": [crd()], "webhooks": [entry]})
}

fn load(exports: Exports, mut config: Value, grant: Value) -> Result<Arc<Program>, String> {
    config["manifest"] = manifest(config.get("webhook").cloned().unwrap_or(json!({})));
    let terms = Terms { config, grant: serde_json::from_value(grant).unwrap(), ..Terms::default() };
    at_once(Program::load(None, Arc::new(Scripted(exports)), terms))
        .map(Arc::new)
        .map_err(|error| error.to_string())
}

fn review(namespace: &str) -> Review {
    let metadata = json!({"name": "a", "namespace": namespace, "labels": {"homeostat.dev/parent-uid": "u"}});
    let request = json!({
        "uid": "1", "operation": "CREATE", "name": "a", "namespace": namespace,
        "kind": {"version": "v1", "kind": "Secret"}, "resource": {"version": "v1", "resource": "secrets"},
        "object": {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": {"k": "aHVudGVyMg=="}},
    });
    Review::parse(json!({"request": request}).to_string().as_bytes()).unwrap()
}

fn answer(config: Value) -> Answer {
    answer_to(&review("x"), config)
}

fn answer_to(review: &Review, config: Value) -> Answer {
    let program = &load(BOTH, config, json!({})).unwrap();
    let permissions = &Arc::new(Permissions::new(&program.manifest, &program.terms.grant, "host"));
    let (webhook, reader) = (&program.manifest.webhooks[0], Arc::new(Blind));
    at_once(Admission { program, permissions, webhook, reader, now_ms: 0, seed: [0; 32] }.answer(review))
}

fn callee() -> Callee {
    Callee { reach: Reach::Service("s".into()), namespace: "host".into(), authorities: "pem".into() }
}

#[test]
fn each_mistake_in_a_webhook_is_named() {
    for (webhook, expected) in [
        (json!({"name": "A b"}), "lower-case"),
        (json!({"type": "mutate"}), "did you mean `mutating`?"),
        (json!({"operations": []}), "operations needs"),
        (json!({"type": "validating", "reinvoke": true}), "only a mutating"),
        (json!({"namespaceSelector": "a>1"}), "no `<` or `>`"),
        (json!({"subresources": ["exec"]}), "\"exec\""),
        (json!({"kind": "*"}), "not a kind"),
    ] {
        let message = Manifest::parse(&manifest(webhook).to_string()).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_manifest_needs_the_export_for_what_it_declares() {
    let refusal = |exports| load(exports, json!({}), json!({})).err().unwrap();
    assert!(refusal(Exports { admission: false, ..BOTH }).contains("webhook w, but it does not export"));
    assert!(refusal(Exports { conversion: false, ..BOTH }).contains("plugin/conversion@1.0.0"));
}

#[test]
fn a_webhook_needs_a_written_grant_of_its_own_verb_even_for_the_plugins_kind() {
    let check = |verb: &str| {
        let grant = json!({"rules": [{"group": "a.io", "kind": "A", "verbs": [verb]}]});
        let program = load(BOTH, json!({"webhook": {"apiVersion": "a.io/v2", "kind": "A"}}), grant).unwrap();
        Permissions::new(&program.manifest, &program.terms.grant, "host")
            .check_manifest(&program.manifest, |_| true)
    };
    assert!(
        check("validate")
            .unwrap_err()
            .to_string()
            .contains(r#"{"group":"a.io","kind":"A","verbs":["mutate"]}"#)
    );
    assert_eq!(check("mutate"), Ok(()));
}

#[test]
fn an_object_that_is_deleted_with_its_collection_is_judged_under_its_own_name() {
    let deletion = |name: &str| {
        let request = json!({
            "uid": "1", "operation": "DELETE", "namespace": "x", "oldObject": {"metadata": {"name": name}},
            "kind": {"version": "v1", "kind": "Secret"}, "resource": {"version": "v1", "resource": "secrets"},
        });
        Review::parse(json!({"request": request}).to_string().as_bytes()).unwrap()
    };
    let config = json!({"webhook": {"operations": ["DELETE"]}, "denial": "NAME stays"});
    let grant = json!({"rules": [{"kind": "Secret", "verbs": ["mutate"], "names": ["ca"]}]});
    let program = load(BOTH, config.clone(), grant).unwrap();
    let is_seen = |name| deletion(name).is_for(&program.manifest.webhooks[0], &program, "host");
    assert!(is_seen("ca") && !is_seen("other"));
    assert_eq!(answer_to(&deletion("ca"), config).outcome, Outcome::Denied("ca stays".into()));
}

#[test]
fn a_patch_must_apply_and_leave_identity_and_marks_alone() {
    let add = |path: &str| json!([{"op": "add", "path": path, "value": "b"}]);
    assert_eq!(answer(json!({"patch": add("/type")})).outcome, Outcome::Patched(add("/type").to_string()));
    assert_eq!(answer(json!({"patch": []})), Answer::allowed());
    let doubling = (0..40).map(|at| json!({"op": "copy", "from": "/data", "path": format!("/data/{at}")}));
    for (config, expected) in [
        (json!({"patch": add("/metadata/namespace")}), "no plugin may"),
        (json!({"patch": add("/kind")}), "no plugin may"),
        (json!({"patch": [{"op": "remove", "path": "/metadata/labels"}]}), "no plugin may"),
        (json!({"patch": add("/no/such")}), "does not apply"),
        (json!({"patch": {"type": "b"}}), "not a list"),
        (json!({"patch": doubling.collect::<Value>()}), "too large"),
        (json!({"patch": add("/type"), "webhook": {"type": "validating"}}), "may not answer with a patch"),
    ] {
        let outcome = answer(config).outcome;
        assert!(matches!(&outcome, Outcome::Failed(why, _) if why.contains(expected)), "{outcome:?}");
    }
}

#[test]
fn a_secret_under_review_is_hidden_in_what_is_said_of_it() {
    let (outcome, warnings) =
        (Outcome::Denied("(hidden)\nis weak".into()), vec![r"(hidden)\nis weak".into()]);
    assert_eq!(answer(json!({"denial": "hunter2\nis weak"})), Answer { outcome, warnings });
}

#[test]
fn a_failed_conversion_hides_a_secret_that_is_inline_in_its_object() {
    let inline = json!({"kind": "Secret", "stringData": {"k": "hunter2"}});
    let object = json!({"kind": "A", "metadata": {"name": "a"}, "spec": inline, "fails": "hunter2 is weak"});
    let program = load(BOTH, json!({"convert": "{}"}), json!({})).unwrap();
    let failure = at_once(conversion::convert(&program, &[&object.to_string()], "a.io/v2")).unwrap_err();
    assert_eq!(failure.message, "A a to a.io/v2: (hidden) is weak");
}

#[test]
fn a_conversion_keeps_the_metadata_and_what_the_host_wrote() {
    let metadata = json!({"name": "a", "uid": "u", "annotations": {"homeostat.dev/owner": "o"}});
    let object = |version: &str, at: usize| json!({"apiVersion": version, "kind": "A", "metadata": metadata, "spec": at, "status": {"observedGeneration": 2}});
    let objects: Vec<Value> = (0..100).map(|at| object(["a.io/v1", "a.io/v2"][at % 3 / 2], at)).collect();
    let body =
        json!({"request": {"uid": "1", "desiredAPIVersion": "a.io/v2", "objects": objects}}).to_string();
    let review = conversion::Review::parse(body.as_bytes()).unwrap();
    let convert = |patch: Value| {
        let program = load(BOTH, json!({"convert": patch.to_string()}), json!({})).unwrap();
        assert!(review.is_known_to(&program));
        script(&review.reply(&at_once(review.convert(&program))))["response"].take()
    };
    let careless =
        convert(json!({"apiVersion": "a.io/v2", "metadata": {"uid": null, "name": "b"}, "status": null}));
    assert_eq!(careless["convertedObjects"], (0..100).map(|at| object("a.io/v2", at)).collect::<Value>());
    for (patch, expected) in [
        (json!({}), "A a to a.io/v2: its answer is not an object of the same kind"),
        (json!({"apiVersion": "a.io/v2", "metadata": {"annotations": null}}), "the host's marks"),
    ] {
        assert!(convert(patch)["result"]["message"].as_str().unwrap().contains(expected));
    }
}

#[test]
fn a_crd_gives_up_its_conversion_only_where_nothing_is_lost_and_gets_it_back() {
    let mut attached = crd();
    registration::attach(&mut attached, "p", &callee());
    let service = json!({"namespace": "host", "name": "s", "path": "/convert/p", "port": 443});
    assert_eq!(attached["spec"]["conversion"]["webhook"]["clientConfig"]["service"], service);
    assert!(!registration::is_converted_by(&attached, "another"));

    let mut crd = attached.clone();
    registration::detach(&mut crd).unwrap();
    let served: Vec<_> = items(&crd["spec"]["versions"]).iter().map(|it| it["served"] == true).collect();
    assert!(served == [false, true] && registration::is_converted_by(&crd, "another"));
    registration::attach(&mut crd, "p", &callee());
    assert_eq!(crd, attached);

    crd["status"]["storedVersions"] = json!(["v1", "v2"]);
    assert!(registration::detach(&mut crd).unwrap_err().to_string().contains("would lose fields"));
}

const PLACES: [&str; 6] = ["*", "a", "b", "host", "kube-system", "unnamed"];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_registration_and_the_host_agree_on_namespaces_and_never_take_in_their_own(
        confinement in prop::sample::subsequence(&PLACES[..5], 0..=5),
        rules in prop::collection::vec(prop::sample::subsequence(&PLACES[..5], 0..=5), 1..3),
    ) {
        let written: Value = rules.iter().map(|it| json!({"kind": "Secret", "verbs": ["mutate"], "namespaces": it})).collect();
        let program = load(BOTH, json!({}), json!({"namespaces": confinement, "rules": written})).unwrap();
        let webhook = &program.manifest.webhooks[0];
        let registered = registration::configuration(&program, &callee(), &[(webhook, "secrets".into())]);
        for place in &PLACES[1..] {
            let holds = |list: &Vec<&str>| list.contains(place) || list.contains(&"*");
            let is_granted = holds(&confinement) && rules.iter().any(|rule| rule.is_empty() || holds(rule));
            let expected = is_granted && !["host", "kube-system"].contains(place);
            let is_selected = registered.as_ref().is_some_and(|body| {
                let tests = items(&body["webhooks"][0]["namespaceSelector"]["matchExpressions"]);
                tests.iter().all(|test| items(&test["values"]).contains(&json!(place)) == (test["operator"] == "In"))
            });
            prop_assert_eq!((is_selected, review(place).is_for(webhook, &program, "host")), (expected, expected));
        }
    }
}
