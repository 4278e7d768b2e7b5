//! A patch, and the request that carries it.

use std::fmt::Write as _;

use homeostat_core::model::contract::PatchFormat;
use homeostat_core::model::view::ApiPatch;
use http::Method;
use serde_json::Value;

use super::address::Address;
use super::request::ApiRequest;

/// The field manager of what the host writes for itself, as against for a controller.
pub const HOST_MANAGER: &str = "homeostat";

/// A patch of any format.
pub struct Write<'a> {
    pub format: PatchFormat,
    pub body: &'a Value,
    pub manager: &'a str,
    pub subresource: Option<&'a str>,
    pub force: bool,
    pub dry_run: bool,
}

impl<'a> Write<'a> {
    pub fn apply(body: &'a Value, manager: &'a str) -> Self {
        Self { format: PatchFormat::Apply, body, manager, subresource: None, force: true, dry_run: false }
    }

    pub fn merge(body: &'a Value, manager: &'a str) -> Self {
        Self { format: PatchFormat::Merge, force: false, ..Self::apply(body, manager) }
    }

    pub(super) fn request(&self, address: &Address) -> ApiRequest {
        let (content_type, body) = match self.format {
            PatchFormat::Apply => ("application/apply-patch+yaml", as_yaml(self.body)),
            PatchFormat::Merge => ("application/merge-patch+json", self.body.to_string()),
            PatchFormat::Strategic => ("application/strategic-merge-patch+json", self.body.to_string()),
            PatchFormat::JsonPatch => ("application/json-patch+json", self.body.to_string()),
        };
        let idempotent = self.format != PatchFormat::JsonPatch;
        // An apply refuses unknown fields at any level of validation. A higher one only makes the server parse the YAML
        // a second time, for duplicate keys, which a `Value` cannot have.
        let validation = if self.format == PatchFormat::Apply { "Ignore" } else { "Strict" };
        let request = ApiRequest::new(Method::PATCH, address.path_of(self.subresource));
        ApiRequest { content_type, body: body.into(), idempotent, ..request }
            .with("fieldManager", Some(self.manager))
            .with("fieldValidation", Some(validation))
            .with("force", (self.force && self.format == PatchFormat::Apply).then_some("true"))
            .with("dryRun", self.dry_run.then_some("All"))
    }
}

impl<'a> From<&'a ApiPatch> for Write<'a> {
    fn from(patch: &'a ApiPatch) -> Self {
        let ApiPatch { format, body, manager, subresource, force } = patch;
        Self {
            format: *format,
            body,
            manager,
            subresource: subresource.as_deref(),
            force: *force,
            dry_run: false,
        }
    }
}

/// The server reads an apply as YAML, which folds or refuses some characters that JSON leaves bare.
fn as_yaml(body: &Value) -> String {
    let json = body.to_string();
    if json.is_ascii() && !json.contains('\u{7f}') {
        return json;
    }
    let mut text = String::with_capacity(json.len());
    for c in json.chars() {
        match c {
            '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
                let _ = write!(text, "\\u{:04x}", c as u32);
            }
            _ => text.push(c),
        }
    }
    text
}
