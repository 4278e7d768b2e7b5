//! Access reviews: asks the API server what a user may do. They store nothing.

use futures::{StreamExt, TryStreamExt, stream};
use homeostat_core::model::contract::HostError;
use homeostat_core::model::kind::Kind;
use homeostat_core::plugin::rbac::{Right, Rights};
use serde_json::json;

use crate::client::address::built_in;
use crate::client::api::Api;

const AT_ONCE: usize = 8;

pub(crate) fn user_name((namespace, name): (&str, &str)) -> String {
    format!("system:serviceaccount:{namespace}:{name}")
}

/// The rights that a service account lacks. With no account, those that the caller lacks.
pub async fn denied(api: &Api, account: Option<(&str, &str)>, rights: &Rights) -> Result<Rights, HostError> {
    let reviews: Vec<_> = rights.iter().map(|right| allows(api, account, right)).collect();
    let answers: Vec<bool> = stream::iter(reviews).buffered(AT_ONCE).try_collect().await?;
    Ok(rights.iter().zip(answers).filter(|(_, allowed)| !allowed).map(|(right, _)| right.clone()).collect())
}

pub(crate) async fn allows(
    api: &Api,
    account: Option<(&str, &str)>,
    right: &Right,
) -> Result<bool, HostError> {
    let (resource, subresource) = right.resource.split_once('/').unwrap_or((&right.resource, ""));
    let mut spec = json!({"resourceAttributes": {
        "namespace": right.namespace, "group": right.group, "resource": resource, "subresource": subresource,
        "name": right.name, "verb": right.verb,
    }});
    if let Some(account) = account {
        spec["user"] = user_name(account).into();
        let its_namespace = format!("system:serviceaccounts:{}", account.0);
        spec["groups"] = json!(["system:authenticated", "system:serviceaccounts", its_namespace]);
    }
    // Asking about another user within one namespace takes no cluster-wide right.
    let (kind, namespace) = match (account, right.namespace.as_deref()) {
        (None, _) => ("SelfSubjectAccessReview", None),
        (Some(_), None) => ("SubjectAccessReview", None),
        (Some(_), namespace) => ("LocalSubjectAccessReview", namespace),
    };
    let reviews = built_in(Kind::new("authorization.k8s.io/v1", kind));
    let review = json!({"apiVersion": reviews.kind.api_version, "kind": kind, "spec": spec});
    Ok(api.create(&reviews, namespace, &review).await?.value()["status"]["allowed"] == true)
}
