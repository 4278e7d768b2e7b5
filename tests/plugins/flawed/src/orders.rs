//! An operator for the shop in `orders/`, with the one bug that its config chooses, or with none.
//!
//! An Order is placed at the shop, resized and cancelled. Its receipt goes in a Secret.

use homeostat_sdk::prelude::*;
use homeostat_sdk::{Act, ActionContext, Credentials, Endpoint, GeneratedSecret, Request};
use k8s_openapi::api::core::v1::Secret;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Bug {
    IgnoresItsKey,
    NeverCancels,
    CancelsById,
    NotesBeforeItCalls,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Means {
    #[default]
    Action,
    LabelledCall,
    Call,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shop {
    port: u16,
    #[serde(default)]
    by: Means,
    bug: Option<Bug>,
}

impl Shop {
    fn request(self, method: &str, path: &str) -> Request {
        Request::http(method, format!("http://127.0.0.1:{}/{path}", self.port))
    }

    fn place(self, name: &str, size: u8, key: &str) -> Request {
        let request = self.request("POST", &format!("orders/{name}/{size}"));
        if self.bug == Some(Bug::IgnoresItsKey) { request } else { request.header("idempotency-key", key) }
    }
}

#[derive(Deserialize, schemars::JsonSchema)]
struct OrderSpec {
    size: u8,
}

#[derive(Default, Serialize, Deserialize, schemars::JsonSchema)]
struct OrderStatus {
    placed: bool,
}

impl Spec for OrderSpec {
    const API_VERSION: &str = "flawed.test.example/v1";
    const KIND: &str = "Order";
    type Status = OrderStatus;
}

type Order = Custom<OrderSpec>;

#[derive(Serialize, Deserialize)]
struct Place {
    shop: Shop,
    name: String,
    size: u8,
    /// The receipt has been lost, and so the old order is of no use.
    replaces: bool,
}

impl Act for Place {
    const NAME: &str = "place";
    type Output = Value;

    fn run(self, context: &ActionContext, pass: &Pass) -> Result<Value> {
        let Self { shop, name, size, replaces } = self;
        if replaces {
            pass.probe(shop.request("DELETE", &format!("orders/{name}")))?;
        }
        let receipt = pass.probe(shop.place(&name, size, context.key()))?.json()?;
        pass.probe(shop.request("PUT", &format!("payments/{name}")))?;
        Ok(receipt)
    }
}

/// Any request that is safe to repeat.
#[derive(Serialize, Deserialize)]
struct Amend {
    shop: Shop,
    method: String,
    path: String,
}

impl Act for Amend {
    const NAME: &str = "amend";
    type Output = ();

    fn run(self, _: &ActionContext, pass: &Pass) -> Result<()> {
        pass.probe(self.shop.request(&self.method, &self.path))?;
        Ok(())
    }
}

pub fn plugin(shop: Shop) -> Plugin {
    let controller = Controller::new("order", move |order, pass| desire(order, pass, shop))
        .reconcile(move |order, diff, pass| reconcile(order, diff, pass, shop))
        .owns::<Secret>()
        .finalize();
    let endpoint = || Endpoint::http("127.0.0.1").secret("shop").credentials(Credentials::bearer("shop"));
    let plugin = Plugin::new("flawed", env!("CARGO_PKG_VERSION"))
        .crd(Crd::of::<OrderSpec>())
        .controller(controller)
        .probes(endpoint().method("GET"))
        .calls(endpoint());
    if shop.by == Means::Action { plugin.action::<Place>().action::<Amend>() } else { plugin }
}

fn desire(order: &Order, pass: &Pass, shop: Shop) -> Result<Vec<Child>> {
    let receipt: Option<Value> = match shop.by {
        Means::Action => pass.result::<Place>()?,
        Means::LabelledCall => {
            let placed = pass.last_outcomes().into_iter().find(|outcome| outcome.error.is_none());
            placed.and_then(|outcome| outcome.reply).map(|reply| reply.json()).transpose()?
        }
        Means::Call => Some(json!({"id": "unknown"})),
    };
    let mut secret = GeneratedSecret::load(pass, &order.metadata.name)?;
    Ok(if secret.fill(receipt) { vec![secret.into_child()] } else { Vec::new() })
}

fn reconcile(order: &Order, diff: &Diff, pass: &Pass, shop: Shop) -> Result<Plan> {
    let (name, size) = (&order.metadata.name, order.spec.size);
    let amend = |label: &str, method: &str, path: String| match shop.by {
        Means::Action => Step::act(Amend { shop, method: method.into(), path }).label(label).repeat(),
        _ => Step::call(shop.request(method, &path)),
    };
    if pass.phase() != Phase::Active {
        let wanted = match shop.bug {
            Some(Bug::NeverCancels) => "nothing".into(),
            Some(Bug::CancelsById) => {
                String::from_utf8(GeneratedSecret::load(pass, name)?.value("id", || "unknown"))?
            }
            _ => name.clone(),
        };
        return Ok(Plan::new().step(amend("cancel", "DELETE", format!("orders/{wanted}"))).finished(true));
    }

    let parent: Value = pass.get_as(pass.parent())?.unwrap_or_default();
    let call = || Step::call(shop.place(name, size, parent["metadata"]["uid"].as_str().unwrap_or_default()));
    let (was_placed, is_missing) = (
        parent["status"]["placed"] == true,
        diff.iter().any(|change| matches!(change.state, State::Missing)),
    );
    let plan = match shop.by {
        Means::Action if diff.is_empty() => {
            Plan::new().step(Step::act(Place { shop, name: name.clone(), size, replaces: was_placed }))
        }
        Means::LabelledCall if diff.is_empty() => Plan::new().step(call().label("place")),
        Means::Call if is_missing && shop.bug == Some(Bug::NotesBeforeItCalls) => {
            diff.converge().step(call())
        }
        Means::Call if is_missing => {
            let mut plan = Plan::new();
            let called = plan.push(call());
            plan.step(Step::apply(&pass.target::<Secret>(name)).after(called))
        }
        _ => {
            let sizes: Vec<String> = pass.probe(shop.request("GET", &format!("orders/{name}")))?.json()?;
            match sizes.iter().all(|ordered| *ordered == size.to_string()) {
                true => diff.converge(),
                false => diff.converge().step(amend("resize", "PUT", format!("orders/{name}/{size}"))),
            }
        }
    };
    Ok(plan.status(OrderStatus { placed: was_placed || !diff.is_empty() }))
}
