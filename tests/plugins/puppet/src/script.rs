//! Puts a script together from its layers, and runs its reads.

use serde_json::{Value, json};

use crate::acts;
use crate::bindings::homeostat::plugin::observe;
use crate::bindings::homeostat::plugin::types::Failure;
use crate::json::{items, parse, text};
use crate::scope::Scope;

pub fn read_all(script: &Value, scope: &mut Scope) -> Result<(), Failure> {
    scope.set("reads", json!({}));
    for (name, read) in script["reads"].as_object().into_iter().flatten() {
        let answer = acts::read(&scope.fill(read), scope)?;
        scope.set_read(name, answer);
    }
    Ok(())
}

/// Runs the reads and the acts of the script at this JSON Pointer into `config`.
pub fn run_from_config(pointer: &str, object: &Value, scope: &mut Scope) -> Result<Value, Failure> {
    let config = parse(&observe::config());
    let script = config.pointer(pointer).cloned().unwrap_or_else(|| json!({}));
    scope.set("config", config);
    scope.set("name", object["metadata"]["name"].clone());
    scope.set("namespace", object["metadata"]["namespace"].clone());
    scope.set("object", object.clone());
    read_all(&script, scope)?;
    let script = with_cases(script, scope);
    acts::run(&script["acts"], scope)?;
    Ok(scope.fill(&script))
}

pub fn script(scope: &Scope) -> Value {
    let (config, parent) = (scope.look_up("config"), scope.look_up("parent"));
    let annotation = parent["metadata"]["annotations"]["puppet/script"].as_str().map(parse);
    let mut script = json!({});
    for layer in [&config["script"], &parent["spec"], &annotation.unwrap_or_default(), &config["override"]] {
        overlay(&mut script, layer.clone());
    }
    let layer = script["controllers"][text(&scope.look_up("controller"))].take();
    overlay(&mut script, layer);
    let layer = script[text(&scope.look_up("phase"))].take();
    overlay(&mut script, layer);
    script
}

pub fn with_cases(mut script: Value, scope: &Scope) -> Value {
    for case in items(&script["when"].take()) {
        let mut tests = case["if"].as_object().into_iter().flatten();
        if tests.all(|(path, expected)| scope.look_up(path) == scope.fill(expected)) {
            overlay(&mut script, case.clone());
        }
    }
    script
}

fn overlay(script: &mut Value, layer: Value) {
    if let (Value::Object(script), Value::Object(layer)) = (script, layer) {
        script.extend(layer);
    }
}
