//! What a manifest asks to touch. All but the harmless part also needs the administrator's grant.

use crate::child::ChildOptions;
use crate::credentials::Credentials;
use crate::json::Fields;
use crate::kind::{Kind, Resource};
use crate::request::Tls;

/// The kind of some of a controller's children.
#[derive(Clone, Debug)]
#[must_use]
pub struct Owns(pub(crate) Fields);

/// A kind that `get` and `find` may see.
#[derive(Clone, Debug)]
#[must_use]
pub struct Reads(pub(crate) Fields);

/// A kind that plans may change without owning it. It can be read too.
#[derive(Clone, Debug)]
#[must_use]
pub struct Changes(pub(crate) Fields);

macro_rules! about_a_kind {
    ($($entry:ty),*) => {$(
        impl $entry {
            /// Objects of this kind in the parent's namespace.
            pub fn new(kind: &Kind) -> Self {
                Self(kind.fields())
            }

            /// The same, for a kind that has a type.
            pub fn of<K: Resource>() -> Self {
                Self::new(&Kind::of::<K>())
            }

            /// Adds a namespace beside the parent's. `*` is any that the grant allows.
            pub fn namespace(mut self, namespace: &str) -> Self {
                self.0.push("namespaces", namespace);
                self
            }

            /// Narrows it to objects of this name, and of any other that is added so. It is no pattern.
            pub fn name(mut self, name: &str) -> Self {
                self.0.push("names", name);
                self
            }
        }
    )*};
}
about_a_kind!(Owns, Reads, Changes);

impl Owns {
    /// Defaults for each child of this kind.
    pub fn options(self, options: ChildOptions) -> Self {
        Self(self.0.with("options", options.0))
    }

    /// Lets plans patch this subresource of the children, such as `scale`.
    pub fn subresource(mut self, subresource: &str) -> Self {
        self.0.push("subresources", subresource);
        self
    }
}

impl Changes {
    /// Lets plans patch them.
    pub fn patch(self) -> Self {
        self.add("verbs", "patch")
    }

    /// Lets plans delete them.
    pub fn delete(self) -> Self {
        self.add("verbs", "delete")
    }

    /// Lets plans evict them.
    pub fn evict(self) -> Self {
        self.add("verbs", "evict")
    }

    /// Extends [`Self::patch`] to this subresource, such as `scale` or `status`.
    pub fn subresource(self, subresource: &str) -> Self {
        self.add("subresources", subresource)
    }

    fn add(mut self, list: &str, item: &str) -> Self {
        self.0.push(list, item);
        self
    }
}

/// Where probes or calls may go. With no port, method, path, operation or command named, any is allowed.
///
/// A destination is `own/pods`, `own/services`, a host name, `*.example.com`, an address, a network or `*`.
/// For exec it is `own/pods` or `pods/NAME`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Endpoint(pub(crate) Fields);

impl Endpoint {
    /// HTTP without TLS.
    pub fn http(destination: &str) -> Self {
        Self::over("http", destination)
    }

    /// HTTP with TLS.
    pub fn https(destination: &str) -> Self {
        Self::over("https", destination)
    }

    /// Any bytes over TCP.
    pub fn tcp(destination: &str) -> Self {
        Self::over("tcp", destination)
    }

    /// Commands in a container.
    pub fn exec(destination: &str) -> Self {
        Self::over("exec", destination)
    }

    fn over(protocol: &str, destination: &str) -> Self {
        Self(Fields::default().with("protocol", protocol)).to(destination)
    }

    /// Adds a destination.
    pub fn to(self, destination: &str) -> Self {
        self.add("to", destination.into())
    }

    /// Adds a port.
    pub fn port(self, port: u16) -> Self {
        self.add("ports", port.into())
    }

    /// Adds an HTTP method, in capitals.
    pub fn method(self, method: &str) -> Self {
        self.add("methods", method.into())
    }

    /// Adds a URL path. `*` stands for any text.
    pub fn path(self, path: &str) -> Self {
        self.add("paths", path.into())
    }

    /// Adds an AWS operation, such as `Get*`. `*` stands for any text.
    pub fn operation(self, operation: &str) -> Self {
        self.add("operations", operation.into())
    }

    /// Adds a program with its arguments. `*` stands for any text in one, and a last `...` for any more.
    pub fn command(self, command: &[&str]) -> Self {
        self.add("commands", command.into())
    }

    /// Adds a Secret that requests may name: `NAME` beside the parent, or `NAMESPACE/NAME`.
    /// `*` stands for any text in the name.
    pub fn secret(self, secret: &str) -> Self {
        self.add("secrets", secret.into())
    }

    /// Defaults for the TLS of each request. They do not turn TLS on. List their Secrets with [`Self::secret`].
    pub fn tls(self, tls: Tls) -> Self {
        Self(self.0.with("tls", tls.0))
    }

    /// For each request that gives none. A login must be named here. List its Secret with [`Self::secret`].
    pub fn credentials(self, credentials: Credentials) -> Self {
        Self(self.0.with("credentials", credentials.0))
    }

    fn add(mut self, list: &str, item: serde_json::Value) -> Self {
        self.0.push(list, item);
        self
    }
}
