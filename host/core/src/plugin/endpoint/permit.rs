//! Checks one request against a list of endpoints, as far as that is possible without dialling.

use std::net::IpAddr;

use url::{Url, form_urlencoded};

use super::credentials::Credentials;
use super::destination::Destination;
use super::entry::Endpoint;
use super::pattern;
use super::protocol::Protocol;
use super::request_options::RequestOptions;
use super::target::Target;
use crate::model::contract::{Exchange, HostError, Reply, Request};
use crate::model::invalid::invalid;
use crate::model::stream::{StreamOp, StreamRequest};
use crate::model::strict;

/// Who sends a request, which decides the entries that may allow it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    Probe,
    Call,
    Action,
}

/// Refuses a request that is malformed, or that none of `asked` could allow.
pub fn check(request: &Request, asked: &[Endpoint]) -> Result<(), HostError> {
    Permit::new(request, asked).map(drop)
}

/// A request that is allowed if its address turns out to be.
#[derive(Debug)]
pub struct Permit<'a> {
    pub target: Target<'a>,
    /// With the entry's defaults. `tls` is set just where TLS is to begin.
    pub options: RequestOptions,
    pub stream: Option<StreamRequest>,
    /// From the endpoints that allow all the rest of the request.
    destinations: Vec<&'a Destination>,
}

impl<'a> Permit<'a> {
    pub fn new(request: &'a Request, asked: &'a [Endpoint]) -> Result<Self, HostError> {
        let (target, stream) = Target::of(&request.exchange)?;
        let mut options = strict::options::<RequestOptions>(request.options.as_deref())
            .and_then(|options| target.suits(&options).map(|()| options))
            .map_err(|error| error.at(&target))?;
        let starts_tls = match &stream {
            Some(stream) => stream.op == StreamOp::StartTls,
            None => target.protocol() == Protocol::Https || options.tls.is_some(),
        };
        if stream.is_some()
            && (options.credentials.is_some()
                || options.until.is_some()
                || options.tls.is_some() && !starts_tls)
        {
            let error = invalid!("a stream takes no `credentials` or `until`, and `tls` only with startTls");
            return Err(error.at(&target).into());
        }

        let allowing = allowing(request, &target, &options, asked)?;
        let first = allowing[0];
        options.credentials = options.credentials.or_else(|| first.credentials.clone());
        if options.credentials.as_ref().is_some_and(Credentials::is_for_aws) && has_dots(&request.exchange) {
            let error =
                invalid!("its path has a `.` or `..` segment, so it would reach a different S3 object");
            return Err(error.at(&target).into());
        }
        let defaults = first.tls.clone().unwrap_or_default();
        options.tls = starts_tls.then(|| options.tls.take().unwrap_or_default().or(&defaults));
        // An entry's credentials are for its own destinations, and a name may turn out to be at another's.
        let lends =
            |endpoint: &&Endpoint| (&endpoint.credentials, &endpoint.tls) == (&first.credentials, &first.tls);
        let has_defaults = first.credentials.is_some() || first.tls.is_some();
        let entries = allowing.into_iter().filter(|endpoint| !has_defaults || lends(endpoint));
        let destinations =
            entries.flat_map(|endpoint| &endpoint.to).filter(|to| target.might_be_at(to)).collect();
        Ok(Self { target, options, stream, destinations })
    }

    pub fn includes(&self, destination: &Destination) -> bool {
        self.destinations.contains(&destination)
    }

    /// False where only the parent's own Pods and Services are allowed, so that nothing need be resolved.
    pub fn goes_beyond_own(&self) -> bool {
        self.destinations.iter().any(|to| !matches!(to, Destination::OwnPods | Destination::OwnServices))
    }

    /// True where the target is allowed for its name, and not for what that resolves to.
    pub fn allows_name(&self) -> bool {
        self.target.host_and_port().is_some_and(|(host, _)| self.destinations.iter().any(|to| to.names(host)))
    }

    /// Whether the target may be dialled at `address`, leaving aside the parent's own Pods and Services.
    pub fn admits(&self, address: IpAddr) -> bool {
        let admits = |(host, _)| self.destinations.iter().any(|to| to.admits(host, address));
        self.target.host_and_port().is_some_and(admits)
    }
}

/// The entries that allow a request, of which there is at least one. Those that spell its host come first.
fn allowing<'a>(
    request: &Request,
    target: &Target,
    options: &RequestOptions,
    asked: &'a [Endpoint],
) -> Result<Vec<&'a Endpoint>, HostError> {
    let mut left: Vec<&Endpoint> = asked.iter().collect();
    let mut narrow = |what: &str, allows: &dyn Fn(&Endpoint) -> bool| {
        left.retain(|endpoint| allows(endpoint));
        match left.is_empty() {
            true => Err(target.denied(&format!("the manifest does not ask for {what}"))),
            false => Ok(()),
        }
    };
    narrow("this protocol", &|endpoint| endpoint.protocol == target.protocol())?;
    narrow("this destination", &|endpoint| endpoint.to.iter().any(|to| target.might_be_at(to)))?;
    if let Some((_, port)) = target.host_and_port() {
        narrow("this port there", &|endpoint| any(&endpoint.ports, |one| *one == port))?;
    }
    if let Target::Http { method, url, .. } = target {
        narrow("this method there", &|endpoint| any(&endpoint.methods, |one| one == method))?;
        let (path, plain) = (url.path(), !might_climb(url.path()));
        narrow("this path there", &|endpoint| {
            any(&endpoint.paths, |one| plain && pattern::matches(one, path))
        })?;
        narrow("this operation there", &|endpoint| match &endpoint.operations {
            Some(listed) => {
                let named = operations(url, &request.exchange);
                !named.is_empty()
                    && named.iter().all(|name| listed.iter().any(|one| pattern::matches(one, name)))
            }
            None => !(endpoint.refuses_operations() && url.query_pairs().any(|(key, _)| is_action(&key))),
        })?;
    }
    if let Target::Exec { command, .. } = target {
        let allows =
            |endpoint: &Endpoint| any(&endpoint.commands, |one| pattern::matches_command(one, command));
        narrow("this command there", &allows)?;
    }
    for secret in options.secrets().map(ToString::to_string) {
        narrow(&format!("the Secret {secret} there"), &|endpoint| endpoint.allows_secret(&secret))?;
    }
    if let Some(credentials) = &options.credentials {
        narrow("this login there", &|endpoint| credentials.is_within(endpoint.credentials.as_ref()))?;
    }
    if let Some((host, _)) = target.host_and_port() {
        left.sort_by_key(|endpoint| !endpoint.to.iter().any(|to| to.spells(host)));
    }
    Ok(left)
}

/// Each AWS operation that a request names, wherever a service might look. None where its path, method or query may name
/// another, or its body cannot be read.
fn operations(url: &Url, exchange: &Exchange) -> Vec<String> {
    let Exchange::Http { method, headers, body, .. } = exchange else { return Vec::new() };
    let named =
        |name: &'static str| headers.iter().filter(move |header| header.name.eq_ignore_ascii_case(name));
    // S3 ignores what names an operation, and goes by a POST's query or its form.
    let is_upload =
        named("content-type").any(|header| header.value.to_ascii_lowercase().contains("multipart"));
    let is_plain = method == "GET" || method == "POST" && url.query().is_none() && !is_upload;
    if url.path() != "/" || !is_plain || named("content-encoding").count() > 0 {
        return Vec::new();
    }
    let parameters = url.query_pairs().chain(form_urlencoded::parse(body));
    let actions = parameters.filter(|(key, _)| is_action(key)).map(|(_, value)| value.into_owned());
    let targets =
        named("x-amz-target").filter_map(|header| header.value.rsplit('.').next().map(str::to_owned));
    actions.chain(targets).collect()
}

fn is_action(key: &str) -> bool {
    ["action", "operation"].iter().any(|it| key.eq_ignore_ascii_case(it))
}

/// In the path as it was given, since parsing resolves them.
fn has_dots(exchange: &Exchange) -> bool {
    let Exchange::Http { url, .. } = exchange else { return false };
    let path = url.split(['?', '#']).next().unwrap_or_default().to_ascii_lowercase().replace("%2e", ".");
    path.split(['/', '\\']).any(|segment| matches!(segment, "." | ".."))
}

fn any<T>(listed: &Option<Vec<T>>, allows: impl Fn(&T) -> bool) -> bool {
    listed.as_ref().is_none_or(|items| items.iter().any(allows))
}

/// Parsing has removed plain `..` segments. Some servers find more after decoding, or before a `;`.
fn might_climb(path: &str) -> bool {
    let mut path = path.to_ascii_lowercase();
    for (escape, sign) in [("%25", "%"), ("%2e", "."), ("%2f", "/"), ("%5c", "/"), ("%3b", ";")] {
        path = path.replace(escape, sign);
    }
    path.split(['/', ';']).any(|segment| segment == "..")
}

/// Whether a call has succeeded: by its `expect` option, or else by the custom of its protocol.
pub fn is_expected(request: &Request, reply: &Reply) -> bool {
    let options = strict::options::<RequestOptions>(request.options.as_deref()).unwrap_or_default();
    match (options.expect, &request.exchange) {
        (Some(codes), _) => codes.contains(&reply.code),
        (None, Exchange::Http { .. }) => (200..300).contains(&reply.code),
        (None, _) => reply.code == 0,
    }
}
