//! Finds the kind of a resource, which Metacontroller names by its plural, with no cluster to ask.

use anyhow::{Context, Result};
use homeostat_core::model::json::text;
use homeostat_core::model::kind::{Kind, Resource};
use homeostat_runtime::builtin;
use serde_json::Value;

use super::tokens::{Token, tokens};
use crate::embedded::Sdk;

/// Where each SDK lists the built-in kinds that it knows.
pub(super) const PYTHON_KINDS: (Sdk, &str) = (Sdk("python"), "homeostat/kinds.py");
pub(super) const TYPESCRIPT_KINDS: (Sdk, &str) = (Sdk("typescript"), "src/kinds.ts");

/// Looks in the CRDs, the built-in kinds, and then the hooks' code, which must spell out a kind to use it.
pub(super) fn resolve(api_version: &str, plural: &str, crds: &[&Value], code: &str) -> Result<Resource> {
    let defined = crds.iter().find(|crd| defines(crd, api_version, plural)).map(|crd| Resource {
        kind: Kind::new(api_version, text(&crd["spec"]["names"]["kind"])),
        plural: plural.to_owned(),
        namespaced: crd["spec"]["scope"] != "Cluster",
        has_status: false,
    });
    // That SDK's list is the longer.
    let built_in = || in_sdk(PYTHON_KINDS, api_version, plural);
    let found = defined.or_else(built_in).or_else(|| in_code(api_version, plural, code));
    found.with_context(|| {
        format!("the kind of {plural:?} in {api_version:?} is not known. Add its CRD to the files")
    })
}

pub(super) fn defines(crd: &Value, api_version: &str, plural: &str) -> bool {
    crd["spec"]["group"] == Kind::new(api_version, "").group() && crd["spec"]["names"]["plural"] == plural
}

pub(super) fn in_sdk((sdk, file): (Sdk, &str), api_version: &str, plural: &str) -> Option<Resource> {
    let (_, list) = sdk.files().find(|(path, _)| *path == file)?;
    in_code(api_version, plural, str::from_utf8(list).ok()?).filter(|it| builtin::is_built_in(&it.kind))
}

/// As `"Pod"` in a child, or as `"Pod.v1"` in a request.
fn in_code(api_version: &str, plural: &str, code: &str) -> Option<Resource> {
    tokens(code).into_iter().find_map(|token| {
        let Token::Text(literal) = token else { return None };
        let name = literal.split('.').next().filter(|name| name.starts_with(char::is_uppercase))?;
        Some(builtin::by_convention(&Kind::new(api_version, name))).filter(|it| it.plural == plural)
    })
}
