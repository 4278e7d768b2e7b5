//! Asks what a tag names at the moment, for a command on the user's machine.

use homeostat_core::model::sha256::Sha256;
use http::StatusCode;

use super::credentials;
use super::reference::Reference;
use super::repository::{RegistryError, Repository, Scope};

/// The reference with a digest in place of its tag, or None if there is no such tag. A repository that has yet to
/// be made may be hidden from all who do not ask for [`Scope::Push`].
pub async fn pin(reference: &Reference, scope: Scope, plain_http: bool) -> anyhow::Result<Option<Reference>> {
    let (Some(tag), None) = (&reference.tag, &reference.digest) else {
        return Ok(Some(Reference { tag: None, ..reference.clone() }));
    };
    let auth = credentials::of_user(reference).await?;
    match async { Repository::log_in(reference, auth, scope, plain_http).await?.tagged(tag).await }.await {
        Ok(manifest) => {
            Ok(Some(Reference { tag: None, digest: Some(Sha256::of(&manifest).into()), ..reference.clone() }))
        }
        Err(RegistryError::Status { status: StatusCode::NOT_FOUND, .. }) => Ok(None),
        Err(error) => Err(error.with_login_hint(&reference.registry)),
    }
}
