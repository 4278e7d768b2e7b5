//! Gets a request's credential: a Secret's value, or a token from the API server, an OAuth2 server or AWS's STS.

use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use homeostat_core::model::contract::{Exchange, Header, HostError, Reply, Request, reason};
use homeostat_core::model::json::text;
use homeostat_core::model::sha256::Sha256;
use homeostat_core::model::text::{cut, printable};
use homeostat_core::plugin::endpoint::{
    Aws, Credentials, Endpoint, OAuth2, Permit, Presentation, Purpose, SecretName,
};
use homeostat_core::plugin::grant::Grant;
use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use super::context::{Caller, RequestContext, invalid};
use super::credential::{Credential, Masks, Proof};
use super::secrets::Secret;
use super::sigv4::Keys;
use super::tokens::{Issued, Token};
use super::{exchange, pace};

/// What is asked for, and assumed where a server does not say.
const LIFETIME: Duration = Duration::from_secs(3600);

/// What the host shows in order to be given a token.
enum Identity {
    Client { id: String, secret: String },
    AccountToken(String),
}

type Granted = Result<(Token, Duration), HostError>;

/// What the request's `credentials` stand for.
pub async fn credential(
    context: &RequestContext<'_>,
    permit: &Permit<'_>,
) -> Result<Option<Credential>, HostError> {
    let Some(credentials) = &permit.options.credentials else { return Ok(None) };
    let secret = match &credentials.secret {
        Some(name) => Some(Secret::fetch(context, permit, name).await?),
        None => None,
    };
    let value = |place: &str, scheme: &str, value: &str| Proof::Value {
        place: place.into(),
        value: format!("{scheme}{value}"),
    };
    let plain =
        |proof, secrets: &[&str]| Ok(Some(Credential { proof, issued: None, masks: Masks::of(secrets) }));
    match (&credentials.presentation, &secret) {
        (Presentation::Oauth2(_), _) | (_, None) => {
            let issued = Box::pin(token(context, permit, credentials, secret.as_ref())).await?;
            let (proof, masks) = match &issued.token {
                Token::Bearer(token) => {
                    (value("authorization", "Bearer ", token), Masks::of(&[token.as_str()]))
                }
                Token::Aws(keys) => (Proof::Signature(keys.clone()), Masks::of(&keys.secrets())),
            };
            Ok(Some(Credential { proof, issued: Some(issued), masks }))
        }
        (Presentation::Aws(_), Some(secret)) => {
            let keys = Keys {
                id: secret.line("AWS_ACCESS_KEY_ID")?,
                secret: secret.line("AWS_SECRET_ACCESS_KEY")?,
                session: secret
                    .has("AWS_SESSION_TOKEN")
                    .then(|| secret.line("AWS_SESSION_TOKEN"))
                    .transpose()?,
            };
            plain(Proof::Signature(keys.clone()), &keys.secrets())
        }
        (Presentation::Bearer, Some(secret)) => {
            let token = secret.line(credentials.key())?;
            plain(value("authorization", "Bearer ", &token), &[token.as_str()])
        }
        (Presentation::Basic, Some(secret)) => {
            let (encoded, password) = (secret.basic(credentials.key())?, secret.line(credentials.key())?);
            plain(value("authorization", "Basic ", &encoded), &[encoded.as_str(), password.as_str()])
        }
        (Presentation::Header(place) | Presentation::Replace(place), Some(secret)) => {
            let token = secret.line(credentials.key())?;
            plain(value(place, "", &token), &[token.as_str()])
        }
    }
}

/// `secret` is none just where the credentials name a service account.
async fn token(
    context: &RequestContext<'_>,
    permit: &Permit<'_>,
    credentials: &Credentials,
    secret: Option<&Secret<'_>>,
) -> Result<Arc<Issued>, HostError> {
    let client = secret
        .map(|it| Ok::<_, HostError>((it.line("client_id")?, it.line("client_secret")?)))
        .transpose()?;
    // Before the cache, where another plugin may have left the account's token.
    if let Some((namespace, _)) = credentials.account() {
        context.namespace(permit, Some(namespace))?;
    }
    let key = cache_key(credentials, client.as_ref(), &context.caller.program.terms.grant);
    // A login is like a read: it can be repeated, and does not make the request that needs it maybe applied.
    let caller = Caller { purpose: Purpose::Probe, ..context.caller };
    let context =
        RequestContext { shared: context.shared, caller, login: Some(key), maybe_sent: false.into() };
    let login = async {
        let granted = log_in(&context, permit, credentials, client).await;
        caller.metrics.logged_in(granted.is_ok());
        granted
    };
    context.shared.tokens.get(key, login).await
}

/// `client` is the ID and the secret.
fn cache_key(credentials: &Credentials, client: Option<&(String, String)>, grant: &Grant) -> Sha256 {
    // Only who may ask for an account's token shares one.
    let asker = credentials.account().and(grant.account());
    let key = json!([credentials.presentation, credentials.account(), credentials.audience, client, asker]);
    Sha256::of(key.to_string().as_bytes())
}

async fn log_in(
    context: &RequestContext<'_>,
    permit: &Permit<'_>,
    credentials: &Credentials,
    client: Option<(String, String)>,
) -> Granted {
    let (identity, lifetime) = match client {
        Some((id, secret)) => (Identity::Client { id, secret }, LIFETIME),
        None => account_token(context, permit, credentials).await?,
    };
    match (&credentials.presentation, identity) {
        (Presentation::Oauth2(server), identity) => oauth2(context, server, &identity).await,
        (Presentation::Aws(aws), Identity::AccountToken(token)) => assume_role(context, aws, &token).await,
        (_, Identity::AccountToken(token)) => Ok((Token::Bearer(token), lifetime)),
        (_, Identity::Client { .. }) => Err(invalid(permit, "its credentials cannot be used to log in")),
    }
}

fn time_until(timestamp: &str) -> Duration {
    let left = timestamp.parse().map(|end| Timestamp::now().duration_until(end));
    left.ok().and_then(|left| left.try_into().ok()).unwrap_or(LIFETIME)
}

async fn account_token(
    context: &RequestContext<'_>,
    permit: &Permit<'_>,
    credentials: &Credentials,
) -> Result<(Identity, Duration), HostError> {
    let (namespace, name) =
        credentials.account().ok_or_else(|| invalid(permit, "it names no service account"))?;
    let spec = json!({"audiences": [credentials.audience], "expirationSeconds": LIFETIME.as_secs()});
    let status = context.caller.api.request_token(namespace, name, spec).await;
    let status = status
        .map_err(|error| error.about(format_args!("get a token for the account {namespace}/{name}")))?;
    Ok((
        Identity::AccountToken(text(&status["token"]).into()),
        time_until(text(&status["expirationTimestamp"])),
    ))
}

async fn oauth2(context: &RequestContext<'_>, server: &OAuth2, identity: &Identity) -> Granted {
    let (mut basic, scope) = (None, server.scopes.join(" "));
    let (mut form, secret) = match (identity, &server.client_id) {
        (Identity::Client { id, secret }, _) => {
            let mut form = vec![("grant_type", "client_credentials")];
            if server.in_body {
                form.extend([("client_id", id.as_str()), ("client_secret", secret.as_str())]);
            } else {
                // RFC 6749, 2.3.1: both are encoded as in a form first.
                let [id, secret] =
                    [id, secret].map(|it| String::from_iter(form_urlencoded::byte_serialize(it.as_bytes())));
                basic = Some(BASE64.encode(format!("{id}:{secret}")));
            }
            (form, secret)
        }
        (Identity::AccountToken(token), Some(id)) => (
            vec![
                ("grant_type", "client_credentials"),
                ("client_id", id.as_str()),
                ("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"),
                ("client_assertion", token.as_str()),
            ],
            token,
        ),
        (Identity::AccountToken(token), None) => (
            vec![
                ("grant_type", "urn:ietf:params:oauth:grant-type:token-exchange"),
                ("requested_token_type", "urn:ietf:params:oauth:token-type:access_token"),
                ("subject_token_type", "urn:ietf:params:oauth:token-type:jwt"),
                ("subject_token", token.as_str()),
            ],
            token,
        ),
    };
    form.extend((!scope.is_empty()).then_some(("scope", scope.as_str())));
    form.extend(server.parameters.iter().map(|(key, value)| (key.as_str(), value.as_str())));
    let reply = post(context, &server.token_url, &form, basic.as_deref(), server.ca.as_ref()).await?;

    let answer: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
    let token = text(&answer["access_token"]);
    if reply.code != 200 || token.is_empty() {
        let masks = Masks::of(&[secret.as_str(), basic.as_deref().unwrap_or_default()]);
        let said = masks.text(&format!("{} {}", text(&answer["error"]), text(&answer["error_description"])));
        return Err(refused(&server.token_url, &reply, &said));
    }
    // Some servers give the number as a string.
    let seconds = answer["expires_in"].as_u64().or_else(|| text(&answer["expires_in"]).parse().ok());
    Ok((Token::Bearer(token.into()), seconds.map_or(LIFETIME, Duration::from_secs)))
}

async fn assume_role(context: &RequestContext<'_>, aws: &Aws, token: &str) -> Granted {
    let form = [
        ("Action", "AssumeRoleWithWebIdentity"),
        ("Version", "2011-06-15"),
        ("RoleArn", aws.role_arn.as_deref().unwrap_or_default()),
        ("RoleSessionName", "homeostat"),
        ("WebIdentityToken", token),
    ];
    let reply = post(context, aws.sts_url(), &form, None, None).await?;
    let xml = String::from_utf8_lossy(&reply.body);
    // None of these values holds a character that XML escapes.
    let element =
        |name: &str| Some(xml.split_once(&format!("<{name}>"))?.1.split_once('<')?.0.trim().to_owned());
    match (element("AccessKeyId"), element("SecretAccessKey"), element("SessionToken")) {
        (Some(id), Some(secret), session @ Some(_)) if reply.code == 200 => Ok((
            Token::Aws(Keys { id, secret, session }),
            time_until(&element("Expiration").unwrap_or_default()),
        )),
        _ => {
            let said = ["Code", "Message"].map(|name| element(name).unwrap_or_default()).join(" ");
            Err(refused(aws.sts_url(), &reply, &Masks::of(&[token]).text(&said)))
        }
    }
}

fn refused(url: &str, reply: &Reply, said: &str) -> HostError {
    let reason =
        if reply.code == 429 || reply.code >= 500 { reason::UNAVAILABLE } else { reason::LOGIN_FAILED };
    let message =
        format!("{url} answered the login with {} and no token. {}", reply.code, printable(&cut(said, 300)));
    HostError::new(reason, message.trim_end())
}

/// The grant has named this very URL, so the request is its own entry. A name still may not lead to the host's own Pod.
async fn post(
    context: &RequestContext<'_>,
    url: &str,
    form: &[(&str, &str)],
    basic: Option<&str>,
    ca: Option<&SecretName>,
) -> Result<Reply, HostError> {
    let header = |name: &str, value: &str| Header { name: name.into(), value: value.into() };
    let mut headers = vec![header("content-type", "application/x-www-form-urlencoded")];
    headers.extend(basic.map(|basic| header("authorization", &format!("Basic {basic}"))));
    // Without this, some OAuth2 servers answer with a form. With it, STS would answer with JSON of its own.
    headers.extend(
        form.iter().any(|(key, _)| *key == "grant_type").then(|| header("accept", "application/json")),
    );
    let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish().into_bytes();
    let request = Request {
        exchange: Exchange::Http { method: "POST".into(), url: url.into(), headers, body },
        options: ca.map(|ca| json!({"tls": {"ca": ca}}).to_string()),
    };
    let entry = Vec::from_iter(Endpoint::allowing(&request));
    let sending = async {
        let permit = Permit::new(&request, &entry)?;
        pace::wait(context, &permit).await?;
        exchange::send_once(context, &permit, &request, None).await
    };
    sending.await.map_err(|error| error.about("log in"))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn key(credentials: Value, client: Option<(&str, &str)>, grant: Value) -> Sha256 {
        let client = client.map(|(id, secret)| (id.into(), secret.into()));
        let (credentials, grant) = (serde_json::from_value(credentials), serde_json::from_value(grant));
        cache_key(&credentials.unwrap(), client.as_ref(), &grant.unwrap())
    }

    #[test]
    fn a_token_is_shared_only_by_those_whose_own_login_would_give_it() {
        let of_client = |name: &str, client, url: &str, scope: &str| {
            key(
                json!({"secret": name, "as": {"oauth2": {"tokenUrl": url, "scopes": [scope]}}}),
                Some(client),
                json!({}),
            )
        };
        let of_account = |account: &str, audience: &str, presentation: Value, grant| {
            key(json!({"serviceAccount": account, "audience": audience, "as": presentation}), None, grant)
        };
        let role = |arn: &str| json!({"aws": {"roleArn": arn}});
        let keys = [
            of_client("a", ("id", "secret"), "https://a.test", "read"),
            of_client("a", ("id", "guess"), "https://a.test", "read"),
            of_client("a", ("other", "secret"), "https://a.test", "read"),
            of_client("a", ("id", "secret"), "https://b.test", "read"),
            of_client("a", ("id", "secret"), "https://a.test", "write"),
            of_account("shop/a", "sts", role("reader"), json!({})),
            of_account("bank/a", "sts", role("reader"), json!({})),
            of_account("shop/a", "vault", role("reader"), json!({})),
            of_account("shop/a", "sts", role("writer"), json!({})),
            of_account("shop/a", "sts", json!("bearer"), json!({})),
            of_account("shop/a", "sts", role("reader"), json!({"serviceAccount": "shop/plugin"})),
        ];
        assert_eq!(HashSet::from(keys).len(), keys.len());
        assert_eq!(of_client("copy", ("id", "secret"), "https://a.test", "read"), keys[0]);
    }
}
