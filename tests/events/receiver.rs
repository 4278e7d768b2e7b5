//! Events that come in.

use std::sync::Arc;

use parking_lot::Mutex;

use super::*;
use crate::support::server::{Server, reply};

const FLAGS: [&str; 2] = ["--events-listen=127.0.0.1:0", "--events-secret=tokens"];
const TOKEN: &str = "the-token-of-the-toys";
const OTHER_TOKEN: &str = "the-token-of-the-ants";

#[derive(Debug)]
struct Answer {
    code: u16,
    headers: http::HeaderMap,
    body: String,
}

impl Answer {
    /// None where the event was not taken.
    fn woken(&self) -> Option<usize> {
        assert_eq!(self.code == 202, self.body.is_empty(), "{self:?}");
        self.headers.get("homeostat-woken")?.to_str().ok()?.parse().ok()
    }
}

fn post(host: &Host, path: &str, headers: &[(&str, &str)], body: String) -> Answer {
    let line = host.wait_for_log("taking events at ");
    let url = format!("http://{}/v1/events/{path}", line.rsplit(' ').next().unwrap());
    block_on(async {
        let client =
            reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(PATIENCE).build().unwrap();
        let request =
            headers.iter().fold(client.post(url), |request, (name, value)| request.header(*name, *value));
        let reply = request.body(body).send().await.unwrap();
        Answer {
            code: reply.status().as_u16(),
            headers: reply.headers().clone(),
            body: reply.text().await.unwrap(),
        }
    })
}

/// In the binary mode.
fn send(host: &Host, path: &str, token: &str, subject: &str) -> Answer {
    let headers = [
        ("authorization", &*format!("Bearer {token}")),
        ("ce-specversion", "1.0"),
        ("ce-id", "e1"),
        ("ce-source", "/shelf"),
        ("ce-type", "example.moved"),
        ("ce-subject", subject),
    ];
    post(host, path, &headers, "unseen data".into())
}

/// A service with one value, which each Toy copies to its status and does not poll.
struct Shelf {
    value: Arc<Mutex<&'static str>>,
    server: Server,
}

impl Shelf {
    fn new() -> Self {
        let value = Arc::new(Mutex::new("first"));
        let shared = value.clone();
        Self { value, server: Server::http(move |_| reply(200, *shared.lock())) }
    }

    fn plugin(&self, world: &World) -> Plugin {
        let (mut manifest, probes) =
            (world.manifest("toys", "Toy", &[]), json!([self.server.endpoint("http")]));
        manifest["probes"] = probes.clone();
        let read = json!({"probe": {"http": {"method": "GET", "url": self.server.url("/")}}, "must": true});
        let script = json!({"reads": {"shelf": read}, "status": {"seen": "${reads.shelf.body}"}, "againInMs": 86_400_000});
        Plugin::puppet(manifest).with(json!({"grant": {"probes": probes}, "config": {"script": script}}))
    }

    fn set(&self, value: &'static str) {
        *self.value.lock() = value;
    }
}

#[track_caller]
fn wait_until_seen(world: &World, toy: &str, value: &str) {
    world.wait_for(world.kind("Toy"), toy, |it| it["status"]["seen"] == value);
}

/// Returns its subject.
#[track_caller]
fn add_toy(world: &World, name: &str) -> String {
    system(world).wait_for_plugin("toys", "Live", "");
    world.apply(object(world.kind("Toy"), name, json!({})));
    wait_until_seen(world, name, "first");
    format!("{}/{name}", world.namespace)
}

fn count(host: &Host, outcome: &str) -> f64 {
    host.metric("homeostat_events_received_total", &[("plugin", "toys"), ("outcome", outcome)])
}

#[test]
fn an_event_in_either_mode_wakes_the_parents_that_it_names_and_no_other() {
    let (world, shelf) = (World::shared(), Shelf::new());
    set_secret(&world, "tokens", json!({"toys": TOKEN}));
    let mut host = host_with(&world, [shelf.plugin(&world)], &FLAGS);
    host.start();
    let [a, b, c] = ["a", "b", "c"].map(|name| add_toy(&world, name));
    host.settle();

    shelf.set("second");
    assert_eq!(send(&host, "toys", TOKEN, &a).woken(), Some(1));
    wait_until_seen(&world, "a", "second");
    host.settle();
    assert_eq!(world.get(world.kind("Toy"), "b")["status"]["seen"], "first");
    let mut explain = homeostat();
    explain.args(["explain", &format!("toys.{}/a", world.group), "-n", &world.namespace]);
    explain.env("KUBECONFIG", &world.kubeconfig).env("HOMEOSTAT_NAMESPACE", &world.host_namespace);
    Ran::of(&mut explain).says(0, &["woke    an event of type example.moved from /shelf"]);

    shelf.set("third");
    let event = json!({
        "specversion": "1.0", "id": "e2", "source": "/shelf", "type": "example.moved",
        "subject": format!("{a},{b},{}/gone", world.namespace), "data": {"seen": "unseen data"},
    });
    let headers =
        [("authorization", &*format!("Bearer {TOKEN}")), ("content-type", "application/cloudevents+json")];
    assert_eq!(post(&host, "toys", &headers, event.to_string()).woken(), Some(2));
    assert_eq!(send(&host, &format!("toys?parent={c}"), TOKEN, "/any/thing").woken(), Some(1));
    ["a", "b", "c"].into_iter().for_each(|toy| wait_until_seen(&world, toy, "third"));

    assert_eq!(send(&host, "toys", TOKEN, "elsewhere/a").woken(), Some(0));
    assert_eq!((count(&host, "woke"), count(&host, "unmatched")), (3.0, 1.0));
    assert!(!host.log().contains(TOKEN) && !host.log().contains("unseen data"));
}

#[test]
fn only_a_plugins_own_current_tokens_count_and_a_flood_slows_that_plugin_alone() {
    let (world, shelf) = (World::shared(), Shelf::new());
    let mut host =
        host_with(&world, [shelf.plugin(&world), Plugin::puppet(world.manifest("ants", "Ant", &[]))], &FLAGS);
    host.start();
    let a = add_toy(&world, "a");
    system(&world).wait_for_plugin("ants", "Live", "");
    let answers =
        |token: &str, code: u16| until("the answer", || send(&host, "toys", token, &a), |it| it.code == code);
    answers(TOKEN, 401);
    host.wait_for_log("until the Secret tokens exists");

    set_secret(
        &world,
        "tokens",
        json!({"toys": format!("{TOKEN}\nshort\n"), "ants": OTHER_TOKEN, "bees": TOKEN}),
    );
    answers(TOKEN, 202);
    host.settle();
    let passes = host.passes("toys");
    let bearer = format!("Bearer {TOKEN}");
    for (answer, code, says) in [
        (send(&host, "toys", OTHER_TOKEN, &a), 401, "this plugin's token"),
        (send(&host, "toys", "short", &a), 401, "this plugin's token"),
        (send(&host, "wasps", TOKEN, &a), 401, "this plugin's token"),
        (post(&host, "toys", &[], String::new()), 401, "Bearer"),
        (send(&host, "bees", TOKEN, &a), 404, "no such plugin"),
        (send(&host, "toys", TOKEN, "Toy/x/a"), 400, "NAMESPACE/NAME"),
        (post(&host, "toys", &[("authorization", &bearer)], "{}".into()), 400, "ce-specversion"),
        (post(&host, "toys", &[("authorization", &bearer)], "x".repeat((256 << 10) + 1)), 413, "256 KiB"),
    ] {
        assert!(answer.code == code && answer.body.contains(says), "{answer:?}");
    }
    host.settle();
    assert_eq!(host.passes("toys"), passes);

    let next = "the-next-token-of-the-toys";
    set_secret(&world, "tokens", json!({"toys": format!("{TOKEN}\n{next}"), "ants": OTHER_TOKEN}));
    answers(next, 202);
    assert_eq!(send(&host, "toys", TOKEN, &a).code, 202);
    set_secret(&world, "tokens", json!({"toys": next, "ants": OTHER_TOKEN}));
    answers(TOKEN, 401);

    host.assert_at_rest();
    let crowd: Vec<String> = (1..100).map(|number| format!("x/{number}")).chain([a.clone()]).collect();
    let refused = until("the limit", || send(&host, "toys", next, &crowd.join(",")), |it| it.code == 429);
    assert!(refused.headers.contains_key("retry-after") && count(&host, "throttled") == 1.0);
    assert_eq!(send(&host, "ants", OTHER_TOKEN, &crowd.join(",")).code, 202);
    host.assert_no_writes();
}

#[test]
fn a_standby_passes_an_event_on_to_the_holder_and_takes_it_itself_after_a_handover() {
    let (world, shelf) = (World::shared(), Shelf::new());
    set_secret(&world, "tokens", json!({"toys": TOKEN}));
    let [mut holder, mut standby] = ["--pod-name=a", "--pod-name=b"].map(|name| {
        let flags = [name, "--lease-duration=10m", "--lease-retry-period=1s"];
        host_with(&world, [shelf.plugin(&world)], &[&FLAGS[..], &flags].concat())
    });
    holder.start();
    let a = add_toy(&world, "a");
    standby.start();
    holder.settle();

    shelf.set("second");
    assert_eq!(eventually("the event to be taken", || send(&standby, "toys", TOKEN, &a).woken()), 1);
    wait_until_seen(&world, "a", "second");
    assert_eq!((count(&standby, "forwarded"), count(&holder, "woke")), (1.0, 1.0));
    assert_eq!(send(&standby, "toys", OTHER_TOKEN, &a).code, 401);

    holder.signal(Signal::STOP);
    let answer = send(&standby, "toys", TOKEN, &a);
    assert!(answer.code == 503 && answer.body.contains("cannot be reached"), "{answer:?}");
    let plugin = world.within(&world.host_namespace).get(PLUGIN, "toys");
    assert!(!answer.body.contains(text(&plugin["status"]["host"]["identity"])), "it opens the history port");
    holder.signal(Signal::CONT);
    holder.stop();
    until("the standby to take over", || send(&standby, "toys", TOKEN, &a), |it| it.woken() == Some(1));
    standby.settle();
    shelf.set("third");
    assert_eq!(send(&standby, "toys", TOKEN, &a).woken(), Some(1));
    wait_until_seen(&world, "a", "third");
}
