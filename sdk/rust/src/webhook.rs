//! Admission webhooks: they judge or edit an object before the API server stores it.

use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::failure::{Failure, Result};
use crate::host::Host;
use crate::json::{Fields, decode, encode, items, text};
use crate::kind::{Kind, ObjectRef, Resource};
use crate::pass::{Pass, Phase};
use crate::patch;

/// Judges or edits the objects of one kind as they are written.
///
/// Its function may read through the [`Pass`], whose parent is the object under review. It has no children and
/// sends no probes. A [`Failure`] is no verdict: the request fails, unless [`Self::ignore_failures`] is set.
///
/// ```
/// # use homeostat_sdk::prelude::*;
/// # use k8s_openapi::api::core::v1::Pod;
/// fn label(pod: &mut Pod, admission: &Admission, _: &Pass) -> Result<Verdict> {
///     pod.metadata.annotations.get_or_insert_default().insert("made-by".into(), admission.user().into());
///     Ok(Verdict::admit())
/// }
/// let webhook = Webhook::mutating("made-by", label).operations(&[Operation::Create]);
/// ```
#[must_use]
pub struct Webhook {
    /// As the manifest has it.
    pub(crate) entry: Fields,
    review: Review,
}

type Review = Box<dyn Fn(Value, Rc<dyn Host>) -> Result<Reviewed>>;

/// What a webhook made of a request.
pub(crate) struct Reviewed {
    pub verdict: Verdict,
    pub patch: Vec<Value>,
}

impl Webhook {
    /// A webhook that admits or denies. For a deletion it is given the object that is being deleted.
    pub fn validating<T: Resource + DeserializeOwned>(
        name: &str,
        validate: impl Fn(&T, &Admission, &Pass) -> Result<Verdict> + 'static,
    ) -> Self {
        Self::validating_kind(name, &Kind::of::<T>(), validate)
    }

    /// The same, where `T` is any type that fits the kind, such as `Value`.
    pub fn validating_kind<T: DeserializeOwned>(
        name: &str,
        kind: &Kind,
        validate: impl Fn(&T, &Admission, &Pass) -> Result<Verdict> + 'static,
    ) -> Self {
        Self::of(name, "validating", kind, move |admission, pass| {
            let verdict = validate(&read(admission.object(), "object")?, admission, pass)?;
            Ok(Reviewed { verdict, patch: Vec::new() })
        })
    }

    /// A webhook that may edit the object too. Only what it changes is patched, so a field that `T` does not
    /// know stays as it is. It may see its own edit again, and must then change nothing.
    pub fn mutating<T: Resource + DeserializeOwned + Serialize>(
        name: &str,
        mutate: impl Fn(&mut T, &Admission, &Pass) -> Result<Verdict> + 'static,
    ) -> Self {
        Self::mutating_kind(name, &Kind::of::<T>(), mutate)
    }

    /// The same, where `T` is any type that fits the kind, such as `Value`.
    pub fn mutating_kind<T: DeserializeOwned + Serialize>(
        name: &str,
        kind: &Kind,
        mutate: impl Fn(&mut T, &Admission, &Pass) -> Result<Verdict> + 'static,
    ) -> Self {
        Self::of(name, "mutating", kind, move |admission, pass| {
            let original = admission.object();
            let mut typed: T = read(original, "object")?;
            let before = encode(&typed);
            let verdict = mutate(&mut typed, admission, pass)?;
            if verdict.denial.is_some() || admission.operation() == Operation::Delete {
                return Ok(Reviewed { verdict, patch: Vec::new() });
            }
            let object = patch::rebase(original, &before, &encode(&typed));
            Ok(Reviewed { verdict, patch: patch::between(original, &object) })
        })
    }

    fn of(
        name: &str,
        type_: &str,
        kind: &Kind,
        review: impl Fn(&Admission, &Pass) -> Result<Reviewed> + 'static,
    ) -> Self {
        let (entry, kind) = (kind.fields().with("name", name).with("type", type_), kind.clone());
        let review = move |request: Value, host| {
            let namespace = request["namespace"].as_str().filter(|namespace| !namespace.is_empty());
            let parent = ObjectRef::new(kind.clone(), namespace, text(&request["name"]));
            review(&Admission(request), &Pass::new(host, parent, Phase::Active))
        };
        Self { entry, review: Box::new(review) }
    }

    /// What it is called for, in place of creations and updates.
    pub fn operations(self, operations: &[Operation]) -> Self {
        self.with("operations", operations.iter().map(|operation| operation.name()).collect())
    }

    /// Adds a subresource, such as `status`, whose writes it is called for.
    pub fn subresource(mut self, subresource: &str) -> Self {
        self.entry.push("subresources", subresource);
        self
    }

    /// Only objects with these labels, in `kubectl -l` syntax.
    pub fn selector(self, labels: &str) -> Self {
        self.with("selector", labels.into())
    }

    /// Only objects in namespaces with these labels.
    pub fn namespace_selector(self, labels: &str) -> Self {
        self.with("namespaceSelector", labels.into())
    }

    /// Lets a request through when the webhook fails or cannot be reached. A denial still counts.
    pub fn ignore_failures(self) -> Self {
        self.with("failurePolicy", "Ignore".into())
    }

    /// Calls a mutating webhook once more if a later one changes the object.
    pub fn reinvoke(self) -> Self {
        self.with("reinvoke", true.into())
    }

    fn with(mut self, key: &str, value: Value) -> Self {
        self.entry.set(key, value);
        self
    }

    pub(crate) fn review(&self, request: Value, host: Rc<dyn Host>) -> Result<Reviewed> {
        (self.review)(request, host)
    }
}

fn read<T: DeserializeOwned>(object: &Value, what: &str) -> Result<T> {
    decode(object.clone())
        .map_err(|cause| Failure::new("Undecodable", format!("the {what} cannot be decoded: {cause}")))
}

/// What a request does to its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Operation {
    Create,
    Update,
    Delete,
}

impl Operation {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Create => "CREATE",
            Self::Update => "UPDATE",
            Self::Delete => "DELETE",
        }
    }
}

/// The request that a [`Webhook`] is called for.
#[derive(Clone, Debug)]
pub struct Admission(Value);

impl Admission {
    /// What it does.
    pub fn operation(&self) -> Operation {
        match text(&self.0["operation"]) {
            "UPDATE" => Operation::Update,
            "DELETE" => Operation::Delete,
            _ => Operation::Create,
        }
    }

    /// The object as it is stored now. None for a creation.
    pub fn old<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        let old = &self.0["oldObject"];
        (!old.is_null()).then(|| read(old, "old object")).transpose()
    }

    /// Who sent it.
    pub fn user(&self) -> &str {
        text(&self.0["userInfo"]["username"])
    }

    /// The user's groups.
    pub fn groups(&self) -> impl Iterator<Item = &str> {
        items(&self.0["userInfo"]["groups"]).iter().map(text)
    }

    /// True where nothing will be stored.
    pub fn is_dry_run(&self) -> bool {
        self.0["dryRun"] == true
    }

    /// The whole `request` of the AdmissionReview.
    pub fn request(&self) -> &Value {
        &self.0
    }

    fn object(&self) -> &Value {
        &self.0[if self.operation() == Operation::Delete { "oldObject" } else { "object" }]
    }
}

/// What a [`Webhook`] answers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Verdict {
    pub(crate) denial: Option<String>,
    pub(crate) warnings: Vec<String>,
}

impl Verdict {
    /// Lets the request through, with any edit.
    pub fn admit() -> Self {
        Self { denial: None, warnings: Vec::new() }
    }

    /// Refuses the request. The user sees the reason.
    pub fn deny(reason: impl Into<String>) -> Self {
        Self { denial: Some(reason.into()), warnings: Vec::new() }
    }

    /// Adds a line that kubectl shows, whatever the verdict.
    pub fn warning(mut self, warning: impl Into<String>) -> Self {
        self.warnings.push(warning.into());
        self
    }
}
