//! Reads and desires the generated types.

use homeostat_sdk::prelude::*;
use k8s_openapi::api::core::v1::ConfigMap;

use super::crds::*;

pub fn plugin() -> Plugin {
    let controller = Controller::new("main", desire).owns::<Option2>().owns::<Record>().owns::<Widget>();
    let controller = controller.owns::<WidgetClass>();
    Plugin::new("types", "1").controller(controller).reads::<Widget>().reads::<WidgetClass>()
}

fn desire(_: &ConfigMap, pass: &Pass) -> Result<Vec<Child>> {
    let source = pass.get::<Widget>("source")?.unwrap();
    let phase = [("phase".to_owned(), source.status.unwrap().phase.into())];
    let driver = pass.find::<WidgetClass>("")?.pop().unwrap().driver;
    let zeros = WidgetSpec {
        title: Some(String::new()),
        enabled: Some(false),
        replicas: Some(0),
        pod_ips: Some(Vec::new()),
        self_signed: Some(Default::default()),
        rules: Some(vec![WidgetSpecRules::default()]),
        ..Default::default()
    };
    Ok(vec![
        Child::new(Option2::named("made")),
        Child::new(Record { spec: Some(phase.into()), ..Record::named("made") }),
        Child::new(Widget { spec: source.spec, ..Widget::named("copy") }),
        Child::new(Widget { spec: Some(zeros), ..Widget::named("zeros") }),
        Child::new(WidgetClass { driver, is_default: Some(false), ..WidgetClass::named("made") }),
    ])
}
