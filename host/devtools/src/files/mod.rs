//! The user's files.

pub mod atomic_file;
pub mod documents;
pub mod read;

/// The `apiVersion` of a project's own files.
#[derive(Debug, serde::Deserialize, serde::Serialize)]
pub(crate) enum Format {
    #[serde(rename = "homeostat.dev/v1")]
    V1,
}
