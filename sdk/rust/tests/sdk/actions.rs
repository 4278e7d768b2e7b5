//! Actions, their results, and the rest of what a manifest and a plan say of the outside world.

use std::cell::RefCell;
use std::rc::Rc;

use homeostat_sdk::{
    Act, ActionContext, Aws, Credentials, Endpoint, Exchange, GeneratedSecret, HttpClient, Metric, OAuth2,
    Reply, Retry, Tls, http,
};
use k8s_openapi::ByteString;

use super::*;

#[derive(Serialize, Deserialize)]
struct Order {
    size: u8,
}

impl Act for Order {
    const NAME: &str = "order";
    type Output = Value;

    fn run(self, context: &ActionContext, pass: &Pass) -> Result<Value> {
        let parent = context.parent::<Thing>()?.metadata.name;
        let body = json!({"size": self.size, "for": parent, "isActive": pass.phase() == Phase::Active});
        let request = http::Request::post("http://shop.example/").header("key", context.key()).body(body)?;
        let response = HttpClient::new(pass).send(request)?;
        if response.status() != 200 {
            return Err(Failure::new("Refused", response.body().text()).retry(Retry::OnChange));
        }
        Ok(response.body().json()?)
    }
}

/// The key and the body of each order.
type Orders = Rc<RefCell<Vec<(String, String)>>>;

/// The shop gives these replies in turn, and then the last again.
fn shop(controller: Controller<Thing>, replies: &'static [(u32, &str)]) -> (Harness, Orders) {
    let plugin = || plugin_of(controller).action::<Order>().calls(Endpoint::http("shop.example"));
    let (mut harness, orders) = (Harness::new(plugin, thing(json!({}))), Orders::default());
    let taken = orders.clone();
    harness.answer(move |request| {
        let Exchange::Http { headers, body, .. } = &request.exchange else { panic!("{request:?}") };
        let (code, reply) = replies[taken.borrow().len().min(replies.len() - 1)];
        taken.borrow_mut().push((headers[0].1.clone(), String::from_utf8(body.clone()).unwrap()));
        Ok(Reply::new(code, reply))
    });
    (harness, orders)
}

/// Orders a key whenever its Secret is missing.
fn keeper() -> Controller<Thing> {
    let desire = |_: &Thing, pass: &Pass| {
        let mut secret = GeneratedSecret::load(pass, "key")?;
        Ok(if secret.fill(pass.result::<Order>()?) { vec![secret.into_child()] } else { Vec::new() })
    };
    Controller::new("main", desire).reconcile(|_, diff, _| {
        Ok(if diff.is_empty() { Plan::new().step(Step::act(Order { size: 3 })) } else { diff.converge() })
    })
}

fn stored(text: &str) -> Value {
    json!(ByteString(text.into()))
}

#[test]
fn a_result_goes_into_a_secret_once_and_a_later_order_has_a_new_key() {
    let (mut harness, orders) = shop(keeper(), &[(200, r#"{"key": "one"}"#), (200, r#"{"key": "two"}"#)]);
    for key in ["one", "two"] {
        harness.settle().unwrap();
        assert_eq!(harness.object::<Secret>("key")["data"], json!({"key": stored(key)}));
        harness.remove::<Secret>("key");
    }
    let [first, second] = &orders.take()[..] else { panic!("there should be two orders") };
    assert_eq!(first.1.parse::<Value>().unwrap(), json!({"size": 3, "for": "it", "isActive": true}));
    assert_ne!(first.0, second.0);
}

#[test]
fn an_actions_failure_reaches_the_test_and_its_retry_has_the_same_key() {
    let (mut harness, orders) = shop(keeper(), &[(503, "closed"), (200, r#"{"key": "one"}"#)]);
    assert_eq!(harness.pass().unwrap_err(), Failure::new("Refused", "closed").retry(Retry::OnChange));
    harness.settle().unwrap();
    let [first, second] = &orders.take()[..] else { panic!("there should be two orders") };
    assert_eq!(first, second);
}

#[test]
fn an_action_runs_once_unless_it_repeats() {
    let options: [fn(Step) -> Step; 3] = [|step| step, Step::repeat, |step| step.repeat().label("mend")];
    for (adjust, expected) in options.into_iter().zip([1, 5, 5]) {
        let reconcile =
            move |_: &Thing, _: &Diff, _: &Pass| Ok(Plan::new().step(adjust(Step::act(Order { size: 1 }))));
        let (mut harness, orders) =
            shop(Controller::new("main", listed).reconcile(reconcile), &[(200, "null")]);
        for _ in 0..5 {
            harness.pass().unwrap();
        }
        assert_eq!(orders.take().len(), expected);
    }
}

/// Orders in its first pass, and writes what `look` gives to the status in each.
fn looking(look: fn(&Pass) -> Value, replies: &'static [(u32, &str)]) -> [Value; 3] {
    let controller = Controller::new("main", listed).reconcile(move |thing, _, pass| {
        let plan = Plan::new().status(json!({"count": 1, "seen": look(pass)}));
        Ok(if thing.status.count == 0 { plan.step(Step::act(Order { size: 1 }).label("mine")) } else { plan })
    });
    let (mut harness, _) = shop(controller, replies);
    [(); 3].map(|()| harness.pass().map(|_| harness.parent()["status"]["seen"].clone()).unwrap())
}

#[test]
fn a_null_result_is_told_from_none() {
    let seen =
        looking(|pass| format!("{:?}", pass.result_as::<()>("mine").unwrap()).into(), &[(200, "null")]);
    assert_eq!(seen, ["None", "Some(())", "None"]);
}

#[test]
fn a_result_that_cannot_be_decoded_stays_and_is_kept_out_of_the_message() {
    let look = |pass: &Pass| json!(pass.result_as::<u8>("mine").err().map(|error| error.message));
    let message = json!("the result of mine cannot be decoded: it is not of the expected form");
    assert_eq!(looking(look, &[(200, r#""hunter2""#)]), [Value::Null, message.clone(), message]);
}

#[test]
fn filling_a_secret_keeps_its_other_keys_and_replaces_those_that_are_given() {
    let desire = |thing: &Thing, pass: &Pass| {
        let mut secret = GeneratedSecret::load(pass, "key")?;
        secret.fill(thing.spec.children.first());
        Ok(if secret.fill(None::<Value>) { vec![secret.into_child()] } else { Vec::new() })
    };
    let mut harness = harness(Controller::new("main", desire), json!({}));
    let mut fill = |values: Value| {
        harness.parent_mut()["spec"]["children"] = values;
        harness.settle().map(|_| harness.object::<Secret>("key")["data"].clone()).unwrap()
    };
    assert_eq!(fill(json!([{}])), Value::Null);
    let first = json!({"a": stored("é\""), "port": stored("5432")});
    assert_eq!(fill(json!([{"a": "é\"", "port": 5432, "absent": null}])), first);
    assert_eq!(fill(json!([])), first);
    assert_eq!(fill(json!([{"a": "new"}])), json!({"a": stored("new"), "port": stored("5432")}));
}

#[test]
fn the_host_takes_each_form_of_login() {
    let url = "https://login.example/token";
    let oauth2 = OAuth2::new(url).scope("a").parameter("audience", "b").in_body().ca("client");
    let aws = Aws::new().region("r").service("s").role_arn("arn").sts_url(url);
    let account = || Credentials::service_account("apps/robot", "api");
    let as_account = |login| json!({"serviceAccount": "apps/robot", "audience": "api", "as": login});
    let spelt = json!({"tokenUrl": url, "scopes": ["a"], "parameters": {"audience": "b"}, "inBody": true, "ca": "client"});
    for (credentials, expected) in [
        (Credentials::secret("client").oauth2(oauth2), json!({"secret": "client", "as": {"oauth2": spelt}})),
        (Credentials::secret("client").aws(Aws::new()), json!({"secret": "client", "as": {"aws": {}}})),
        (account(), as_account(json!("bearer"))),
        (
            account().oauth2(OAuth2::new(url).client_id("c")),
            as_account(json!({"oauth2": {"tokenUrl": url, "clientId": "c"}})),
        ),
        (
            account().aws(aws),
            as_account(json!({"aws": {"region": "r", "service": "s", "roleArn": "arn", "stsUrl": url}})),
        ),
    ] {
        let endpoint = Endpoint::https("api.example").operation("Get*").secret("client");
        let endpoint = endpoint.tls(Tls::new().ca_data("PEM")).credentials(credentials);
        let plugin = plugin_of(Controller::new("main", listed)).probes(endpoint);
        let entry = plugin.manifest()["probes"][0].take();
        assert_eq!(entry["credentials"], expected);
        assert_eq!([&entry["operations"][0], &entry["tls"]["caData"]], ["Get*", "PEM"]);
        Harness::new(|| plugin, thing(json!({}))).pass().unwrap();
    }
}

#[test]
fn a_plans_metrics_are_checked_against_the_manifest() {
    let pass = |state: &'static str| {
        let controller = Controller::new("main", listed).reconcile(move |_, _, _| {
            Ok(Plan::new().metric("things", &[("state", state)], 0.5).metric("passes_total", &[], 1.0))
        });
        let things = Metric::gauge("things", "Things.").label("state", &["ready"]);
        let plugin =
            || plugin_of(controller).metric(things).metric(Metric::counter("passes_total", "Passes."));
        Harness::new(plugin, thing(json!({}))).pass()
    };
    assert_eq!(
        pass("ready").unwrap().metrics()[0],
        json!({"name": "things", "labels": {"state": "ready"}, "value": 0.5})
    );
    assert_eq!(pass("other").unwrap_err().reason, "InvalidPlan");
}
