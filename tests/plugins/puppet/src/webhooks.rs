//! `admit` and `convert`, from the scripts in `config`.

use crate::bindings::Puppet;
use crate::bindings::exports::homeostat::plugin::admission::{self, Verdict};
use crate::bindings::exports::homeostat::plugin::conversion;
use crate::bindings::homeostat::plugin::types::Failure;
use crate::json::{items, optional_json, parse, text};
use crate::scope::Scope;
use crate::script::run_from_config;

impl admission::Guest for Puppet {
    fn admit(webhook: String, request: String) -> Result<Verdict, Failure> {
        let (request, mut scope) = (parse(&request), Scope::default());
        scope.set("request", request.clone());
        let script = run_from_config(&format!("/admit/{webhook}"), &request["object"], &mut scope)?;
        let [denial, patch, options] = ["deny", "patch", "options"].map(|key| optional_json(&script[key]));
        Ok(Verdict {
            denial,
            patch,
            warnings: items(&script["warnings"]).iter().map(text).collect(),
            options,
        })
    }
}

impl conversion::Guest for Puppet {
    fn convert(body: String, api_version: String) -> Result<String, Failure> {
        let (mut object, version) = (parse(&body), api_version.rsplit('/').next().unwrap_or_default());
        let script = run_from_config(&format!("/convert/{version}"), &object, &mut Scope::default())?;
        object["apiVersion"] = api_version.as_str().into();
        object["spec"] = script["spec"].clone();
        Ok(object.to_string())
    }
}
