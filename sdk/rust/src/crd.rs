//! CustomResourceDefinitions.

use serde_json::Value;

use crate::custom::Spec;
use crate::failure::{Failure, Result};
use crate::json::{Fields, text};
use crate::schema;
use crate::version::Version;

/// The CustomResourceDefinition of a [`Spec`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Crd {
    api_version: &'static str,
    namespaced: bool,
    names: Fields,
    pub(crate) version: Fields,
    columns: Vec<Column>,
    others: Vec<Version>,
    /// Every pass makes the plugin anew, and only `describe` needs the schema.
    schema: fn() -> Value,
}

impl Crd {
    /// Derives the schema from the spec and its status. Doc comments become descriptions, serde's defaults
    /// become the server's, and `#[schemars(..)]` adds validation.
    pub fn of<S: Spec>() -> Self {
        Self {
            api_version: S::API_VERSION,
            namespaced: S::NAMESPACED,
            names: Fields::default().with("kind", S::KIND).with("plural", plural(S::KIND)),
            version: Fields::default().with("served", true),
            columns: Vec::new(),
            others: Vec::new(),
            schema: schema::of_resource::<S>,
        }
    }

    /// The name in URLs, where the usual English endings get it wrong.
    pub fn plural(mut self, plural: &str) -> Self {
        self.names.set("plural", plural);
        self
    }

    /// Adds a short name for kubectl.
    pub fn short_name(mut self, name: &str) -> Self {
        self.names.push("shortNames", name);
        self
    }

    /// Adds the kind to a category, such as `all`.
    pub fn category(mut self, category: &str) -> Self {
        self.names.push("categories", category);
        self
    }

    /// Adds a column to `kubectl get`. `Age` stays, as the last.
    pub fn column(mut self, column: Column) -> Self {
        self.columns.push(column);
        self
    }

    /// Serves the `scale` subresource from these paths, such as `.spec.replicas` and `.status.replicas`.
    /// An autoscaler also needs the path of a string that holds the Pods' label selector.
    pub fn scale(mut self, spec_replicas: &str, status_replicas: &str, selector: Option<&str>) -> Self {
        let mut scale = Fields::default()
            .with("specReplicasPath", spec_replicas)
            .with("statusReplicasPath", status_replicas);
        if let Some(selector) = selector {
            scale.set("labelSelectorPath", selector);
        }
        self.version.set("subresources", Fields::default().with("scale", scale));
        self
    }

    /// Serves another version too, which the host converts with this plugin. Objects are stored in this one.
    ///
    /// It panics if the version converts to some other than this.
    #[track_caller]
    pub fn version(mut self, version: Version) -> Self {
        let (own, other) = (self.api_version, version.stored_as);
        assert!(own == other, "a version converts to {other}, and the CRD is stored as {own}");
        self.others.push(version);
        self
    }

    /// Whether the object is of this CRD, in any version.
    pub(crate) fn defines(&self, object: &Value) -> bool {
        object["kind"] == *self.names.get("kind")
            && split(text(&object["apiVersion"])).0 == split(self.api_version).0
    }

    pub(crate) fn convert(&self, mut object: Value, wanted: &str) -> Result<Value> {
        let other = |api_version: &str| {
            self.others.iter().find(|other| other.crd.api_version == api_version).ok_or_else(|| {
                let kind = text(self.names.get("kind"));
                Failure::new("NoConversion", format!("the plugin has no version {api_version} of {kind}"))
            })
        };
        if object["apiVersion"] != wanted && object["apiVersion"] != self.api_version {
            object = (other(text(&object["apiVersion"]))?.to_stored)(&object)?;
        }
        if object["apiVersion"] == wanted { Ok(object) } else { (other(wanted)?.from_stored)(&object) }
    }

    fn version_entry(&self, is_stored: bool) -> Fields {
        let mut version =
            self.version.clone().with("name", split(self.api_version).1).with("storage", is_stored);
        version.set("schema", Fields::default().with("openAPIV3Schema", (self.schema)()));
        let lacks_age = !self.columns.is_empty() && self.columns.iter().all(|column| column.name != "Age");
        let age = lacks_age.then(|| Column::date("Age", ".metadata.creationTimestamp"));
        for column in self.columns.iter().chain(&age) {
            version.push("additionalPrinterColumns", column.fields());
        }
        version
    }

    /// The CRD in API form, before the host adds its part of the status.
    pub fn to_json(&self) -> Value {
        let (group, _) = split(self.api_version);
        let mut spec = Fields::default().with("group", group).with("names", self.names.clone());
        spec.set("scope", if self.namespaced { "Namespaced" } else { "Cluster" });
        spec.push("versions", self.version_entry(true));
        for other in &self.others {
            spec.push("versions", other.crd.version_entry(false));
            spec.set("conversion", Fields::default().with("strategy", "Webhook"));
        }
        let name = format!("{}.{group}", text(self.names.get("plural")));
        Fields::default()
            .with("apiVersion", "apiextensions.k8s.io/v1")
            .with("kind", "CustomResourceDefinition")
            .with("metadata", Fields::default().with("name", name))
            .with("spec", spec)
            .into()
    }
}

/// The group and the version.
fn split(api_version: &str) -> (&str, &str) {
    api_version.rsplit_once('/').unwrap_or(("", api_version))
}

/// A CRD's name comes from this, so its result must never change.
fn plural(kind: &str) -> String {
    let name = kind.to_ascii_lowercase();
    match name.as_bytes() {
        [.., b's' | b'x' | b'z'] | [.., b'c' | b's', b'h'] => name + "es",
        [.., before, b'y'] if !b"aeiou".contains(before) => format!("{}ies", &name[..name.len() - 1]),
        _ => name + "s",
    }
}

/// A column of `kubectl get`, from a path such as `.spec.image`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Column {
    type_: &'static str,
    name: String,
    path: String,
    wide: bool,
}

impl Column {
    /// Text.
    pub fn string(name: &str, path: &str) -> Self {
        Self::of("string", name, path)
    }

    /// A whole number.
    pub fn integer(name: &str, path: &str) -> Self {
        Self::of("integer", name, path)
    }

    /// Any number.
    pub fn number(name: &str, path: &str) -> Self {
        Self::of("number", name, path)
    }

    /// True or false.
    pub fn boolean(name: &str, path: &str) -> Self {
        Self::of("boolean", name, path)
    }

    /// A time, shown as how long ago it was.
    pub fn date(name: &str, path: &str) -> Self {
        Self::of("date", name, path)
    }

    /// The status of the condition of this type.
    pub fn condition(type_: &str) -> Self {
        Self::string(type_, &format!(r#".status.conditions[?(@.type=="{type_}")].status"#))
    }

    fn of(type_: &'static str, name: &str, path: &str) -> Self {
        Self { type_, name: name.to_owned(), path: path.to_owned(), wide: false }
    }

    /// Shows the column only with `-o wide`.
    pub fn wide(self) -> Self {
        Self { wide: true, ..self }
    }

    fn fields(&self) -> Fields {
        let fields = Fields::default()
            .with("type", self.type_)
            .with("name", &*self.name)
            .with("jsonPath", &*self.path);
        if self.wide { fields.with("priority", 1) } else { fields }
    }
}
