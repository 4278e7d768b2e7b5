//! The entries of `probes` and `calls`: what a manifest asks, and a grant allows, outside the Kubernetes API.

mod credentials;
mod destination;
mod entry;
mod pattern;
mod permit;
mod protocol;
mod request_options;
mod route;
mod secret_name;
mod target;
#[cfg(test)]
mod tests;

pub use self::credentials::{Aws, Credentials, OAuth2, Presentation};
pub use self::destination::{Destination, ServiceName, is_link_local};
pub use self::entry::Endpoint;
pub use self::permit::{Permit, Purpose, check, is_expected};
pub use self::protocol::Protocol;
pub use self::request_options::{RequestOptions, Tls, Until};
pub use self::route::Route;
pub use self::secret_name::SecretName;
pub use self::target::Target;
