//! A component as an OCI artifact, in the layout of the CNCF's Wasm working group.

mod artifact;
mod auth_files;
mod credentials;
mod layer;
mod pull;
mod push;
mod reference;
mod repository;
mod signatures;
mod tag;

pub use artifact::Artifact;
pub use layer::pull_layer;
pub use pull::pull;
pub use push::push;
pub use reference::Reference;
pub use repository::Scope;
pub use signatures::pull_signature;
pub use tag::pin;
