//! The plugin that talks to the outside world.

use std::collections::BTreeMap;
use std::io::{self, BufRead, Write};

use homeostat_sdk::{
    Act, ActionContext, Credentials, Endpoint, GeneratedSecret, HttpClient, Kind, Metric, Stream, Tls, http,
    prelude::*,
};
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Config {
    tcp_port: u16,
}

#[derive(Deserialize)]
struct Errand {
    data: Data,
}

#[derive(Deserialize)]
struct Data {
    case: String,
    #[serde(default)]
    url: String,
}

pub fn plugin(version: &str, Config { tcp_port }: Config) -> Plugin {
    let desire = move |errand: &Errand, pass: &Pass| desire(errand, pass, tcp_port);
    let errands = Controller::for_kind("errand", &Kind::of::<ConfigMap>(), desire);
    let post = Endpoint::http("127.0.0.1").method("POST").secret("token");
    Plugin::new("conformance", version)
        .controller(errands.reconcile(reconcile).selector("errand").owns::<Secret>())
        .probes(Endpoint::http("127.0.0.1").method("GET"))
        .probes(Endpoint::tcp("127.0.0.1").port(tcp_port).secret("ca").tls(Tls::new().ca("ca")))
        .calls(post.credentials(Credentials::bearer("token")))
        .action::<Order>()
        .metric(Metric::gauge("errands", "Errands by case.").label("case", &["get", "post", "talk", "order"]))
}

fn desire(Errand { data }: &Errand, pass: &Pass, port: u16) -> Result<Vec<Child>> {
    let name = &pass.parent().name;
    let report = match &*data.case {
        "get" => fetch(pass, "GET", &data.url, ""),
        "post" => fetch(pass, "POST", &data.url, "one"),
        "talk" => talk(pass, port),
        "order" => {
            let mut secret = GeneratedSecret::load(pass, name)?;
            let report = pass.result::<Order>()?.map(|ordered| BTreeMap::from([("report", ordered.key)]));
            return Ok(if secret.fill(report) { vec![secret.into_child()] } else { Vec::new() });
        }
        other => return Err(Failure::invalid(format!("there is no case {other}"))),
    };
    let report = report.unwrap_or_else(|failure| format!("error: {}", failure.message));
    Ok(vec![Child::of::<Secret>(name, json!({"stringData": {"report": report}}))])
}

fn reconcile(Errand { data }: &Errand, diff: &Diff, _: &Pass) -> Result<Plan> {
    let mut plan = diff.converge().metric("errands", &[("case", &data.case)], 1.0);
    if data.case == "order" && diff.is_empty() {
        plan.push(Step::act(Order { url: data.url.clone() }));
    }
    Ok(plan)
}

fn fetch(pass: &Pass, method: &str, url: &str, body: &str) -> Result<String> {
    let request = http::Request::builder().method(method).uri(url).header("x-trial", "1").body(body)?;
    let response = HttpClient::new(pass).send(request)?;
    let answer = response.headers().get("x-answer").map_or(Ok(""), |value| value.to_str())?;
    Ok(format!("{} {answer} {}", response.status().as_u16(), response.body().text()))
}

fn talk(pass: &Pass, port: u16) -> Result<String> {
    let mut stream = Stream::connect(pass, "127.0.0.1", port)?;
    let plain = ask(&mut stream, "STARTTLS")?;
    let secure = ask(&mut stream.start_tls(Tls::new().server_name("db.test"))?, "ping")?;
    Ok(format!("{plain} {secure}"))
}

fn ask(stream: &mut Stream, question: &str) -> io::Result<String> {
    writeln!(stream, "{question}")?;
    stream.lines().next().unwrap_or(Err(io::ErrorKind::UnexpectedEof.into()))
}

#[derive(Serialize, Deserialize)]
struct Order {
    url: String,
}

#[derive(Serialize, Deserialize)]
struct Ordered {
    key: String,
}

impl Act for Order {
    const NAME: &str = "order";
    type Output = Ordered;

    fn run(self, context: &ActionContext, pass: &Pass) -> Result<Ordered> {
        let request = http::Request::post(self.url).header("idempotency-key", context.key()).body("one")?;
        let response = HttpClient::new(pass).send(request)?;
        if response.status() != 200 {
            return Err(Failure::new("Refused", format!("the service answered {}", response.status())));
        }
        Ok(Ordered { key: response.body().text().into_owned() })
    }
}
