//! `act`, from the scripts in `config`.

use crate::bindings::Puppet;
use crate::bindings::exports::homeostat::plugin::actions;
use crate::bindings::homeostat::plugin::types::Failure;
use crate::json::parse;
use crate::scope::Scope;
use crate::script::run_from_config;

impl actions::Guest for Puppet {
    fn act(name: String, context: String) -> Result<String, Failure> {
        let (context, mut scope) = (parse(&context), Scope::default());
        for member in ["controller", "parent", "phase", "input", "key"] {
            scope.set(member, context[member].clone());
        }
        Ok(run_from_config(&format!("/actions/{name}"), &context["parent"], &mut scope)?["result"]
            .to_string())
    }
}
