//! Credentials and logins, which the host uses and the plugin never sees.

use serde_json::Value;

use crate::json::Fields;

/// How a request proves who sends it. A Secret is `NAME` beside the parent, or `NAMESPACE/NAME`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Credentials(pub(crate) Fields);

impl Credentials {
    /// The Secret's `token`, as a bearer token.
    pub fn bearer(secret: &str) -> Self {
        Self::shown_as(secret, "bearer".into())
    }

    /// The Secret's `username` and `password`, as basic authentication.
    pub fn basic(secret: &str) -> Self {
        Self::shown_as(secret, "basic".into())
    }

    /// The Secret's `token`, as the value of this header.
    pub fn header(secret: &str, header: &str) -> Self {
        Self::shown_as(secret, Fields::default().with("header", header).into())
    }

    /// The Secret's `password`, in place of this text in what a TCP request sends.
    pub fn replacing(secret: &str, text: &str) -> Self {
        Self::shown_as(secret, Fields::default().with("replace", text).into())
    }

    fn shown_as(secret: &str, presentation: Value) -> Self {
        Self(Self::secret(secret).0.with("as", presentation))
    }

    /// A Secret, for [`Self::oauth2`] or [`Self::aws`].
    pub fn secret(secret: &str) -> Self {
        Self(Fields::default().with("secret", secret))
    }

    /// A token of the ServiceAccount `NAMESPACE/NAME`: as a bearer token, or for [`Self::oauth2`] or [`Self::aws`].
    pub fn service_account(account: &str, audience: &str) -> Self {
        Self(
            Fields::default().with("serviceAccount", account).with("audience", audience).with("as", "bearer"),
        )
    }

    /// The host logs in with the Secret's `client_id` and `client_secret`, or with the account's token.
    pub fn oauth2(self, login: OAuth2) -> Self {
        Self(self.0.with("as", Fields::default().with("oauth2", login.0)))
    }

    /// The host signs with the Secret's `AWS_ACCESS_KEY_ID` and `AWS_SECRET_ACCESS_KEY`, or as the account's role.
    pub fn aws(self, login: Aws) -> Self {
        Self(self.0.with("as", Fields::default().with("aws", login.0)))
    }

    /// Takes the token or the password from another key of the Secret.
    pub fn key(self, key: &str) -> Self {
        Self(self.0.with("key", key))
    }
}

/// An OAuth2 login, for [`Credentials::oauth2`].
#[derive(Clone, Debug)]
#[must_use]
pub struct OAuth2(Fields);

impl OAuth2 {
    /// Gets its tokens at this URL.
    pub fn new(token_url: &str) -> Self {
        Self(Fields::default().with("tokenUrl", token_url))
    }

    /// Adds a scope.
    pub fn scope(mut self, scope: &str) -> Self {
        self.0.push("scopes", scope);
        self
    }

    /// Adds a parameter to the token request, such as `audience` or `resource`.
    pub fn parameter(mut self, name: &str, value: &str) -> Self {
        self.0.set_member("parameters", name, value);
        self
    }

    /// Trusts this Secret's `ca.crt` for the token's server, in place of the system's authorities.
    pub fn ca(self, secret: &str) -> Self {
        Self(self.0.with("ca", secret))
    }

    /// With a Secret: sends the client's ID and secret as parameters, and not by basic authentication.
    pub fn in_body(self) -> Self {
        Self(self.0.with("inBody", true))
    }

    /// With a ServiceAccount: its token is this client's assertion. Without, the token is exchanged (RFC 8693).
    pub fn client_id(self, client_id: &str) -> Self {
        Self(self.0.with("clientId", client_id))
    }
}

/// AWS Signature Version 4, for [`Credentials::aws`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Aws(Fields);

impl Aws {
    /// Takes the region and the service from a signature that the request has already, unless they are given.
    pub fn new() -> Self {
        Self::default()
    }

    /// Such as `eu-north-1`.
    pub fn region(self, region: &str) -> Self {
        Self(self.0.with("region", region))
    }

    /// Such as `s3`.
    pub fn service(self, service: &str) -> Self {
        Self(self.0.with("service", service))
    }

    /// With a ServiceAccount: the role that its token assumes.
    pub fn role_arn(self, role_arn: &str) -> Self {
        Self(self.0.with("roleArn", role_arn))
    }

    /// With a ServiceAccount: where the role is assumed, in place of `https://sts.amazonaws.com/`.
    pub fn sts_url(self, url: &str) -> Self {
        Self(self.0.with("stsUrl", url))
    }
}
