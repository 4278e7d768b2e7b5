//! HTTP/1.1. Each redirect is checked like a new request.

use std::error::Error;
use std::sync::atomic::Ordering;

use bytes::Bytes;
use homeostat_core::model::contract::{Exchange, Header, HostError, Reply, Request};
use homeostat_core::plugin::endpoint::{Permit, Presentation, Purpose, Target};
use http::header::{ACCEPT_ENCODING, HOST, HeaderName, HeaderValue, USER_AGENT};
use http_body_util::{BodyExt, Full};
use hyper_util::rt::TokioIo;
use k8s_openapi::jiff::Timestamp;
use tokio_util::task::AbortOnDropHandle;
use url::{Position, Url};

use super::context::{RequestContext, invalid, unavailable};
use super::credential::{Credential, Proof};
use super::pool::{HttpConnection, Origin};
use super::{dial, sigv4, tls};

const MAX_REDIRECTS: usize = 5;
const MAX_HEADER_BYTES: usize = 64 << 10;

pub async fn send(context: &RequestContext<'_>, request: &Request) -> Result<Reply, HostError> {
    let endpoints = context.caller.program.manifest.endpoints(context.caller.purpose);
    let (mut request, mut redirects) = (request.clone(), 0);
    loop {
        let hop = async {
            let permit = Permit::new(&request, &endpoints)?;
            if redirects > 0 {
                context.egress.pace.wait(context, &permit).await?;
            }
            let reply = send_with_credentials(context, &permit, &request).await?;
            match redirect(&permit, &reply) {
                Some(_) if redirects == MAX_REDIRECTS => Err(unavailable(&permit, "it redirects too often")),
                next => Ok((reply, next)),
            }
        };
        let (reply, next) = hop.await.map_err(|error| match redirects {
            0 => error,
            _ => HostError { message: format!("after a redirect, {}", error.message), ..error },
        })?;
        let (Some((next, same_origin)), Exchange::Http { url, headers, body, .. }) =
            (next, &mut request.exchange)
        else {
            return Ok(reply);
        };
        *url = next.into();
        body.clear();
        if !same_origin {
            // These were meant for the first server.
            request.options = None;
            headers.clear();
        }
        redirects += 1;
    }
}

/// Where to go next, and whether that is the same server. A request that changes something is not sent again.
fn redirect(permit: &Permit<'_>, reply: &Reply) -> Option<(Url, bool)> {
    let Target::Http { method: "GET" | "HEAD", url, .. } = &permit.target else { return None };
    let is_expected = permit.options.expect.as_ref().is_some_and(|codes| codes.contains(&reply.code));
    if is_expected || !matches!(reply.code, 301..=303 | 307 | 308) {
        return None;
    }
    let next = url.join(&reply.headers.iter().find(|header| header.name == "location")?.value).ok()?;
    let same_origin = next.origin() == url.origin();
    Some((next, same_origin))
}

async fn send_with_credentials(
    context: &RequestContext<'_>,
    permit: &Permit<'_>,
    request: &Request,
) -> Result<Reply, HostError> {
    let mut may_log_in_again = true;
    loop {
        let Some(credential) = Credential::fetch(context, permit).await? else {
            return send_once(context, permit, request, None).await;
        };
        let reply = credential.mask(send_once(context, permit, request, Some(&credential)).await)?;
        // The server has revoked the token, or lost it, and has done nothing with this request.
        let is_revoked = reply.code == 401 && credential.issued.is_some_and(|issued| issued.revoke());
        if !(is_revoked && std::mem::take(&mut may_log_in_again)) {
            return Ok(reply);
        }
    }
}

/// Follows no redirect.
pub async fn send_once(
    context: &RequestContext<'_>,
    permit: &Permit<'_>,
    request: &Request,
    credential: Option<&Credential>,
) -> Result<Reply, HostError> {
    let (Target::Http { method, url, host, .. }, Exchange::Http { headers, body, .. }) =
        (&permit.target, &request.exchange)
    else {
        return Err(invalid(permit, "it is not HTTP"));
    };
    let mut message = message(method, url, headers, body).map_err(|error| invalid(permit, error))?;
    credential.map_or(Ok(()), |credential| present(permit, credential, &mut message))?;
    let message = message.map(Full::new);

    let peers = dial::peers(context, permit).await?;
    let client = tls::Client::new(context, permit).await?;
    let tls = client.as_ref().map(|client| client.fingerprint);
    let origin = Origin { plugin: context.plugin().into(), host: host.to_string(), tls };
    let pool = &context.egress.pool;
    // An idle connection may be closing just now. Only a request that changes nothing can simply be sent again then.
    let only_reads = context.caller.purpose == Purpose::Probe || matches!(*method, "GET" | "HEAD");
    let mut answered = None;
    if let Some(mut idle) = only_reads.then(|| pool.take(&origin, &peers)).flatten() {
        let was_sent = context.maybe_sent.load(Ordering::Relaxed);
        context.mark_sent()?;
        let sending = async {
            idle.sender.ready().await?;
            idle.sender.send_request(message.clone()).await
        };
        match sending.await {
            Ok(response) => answered = Some((idle, response)),
            Err(_) => context.maybe_sent.store(was_sent, Ordering::Relaxed),
        }
    }
    let (connection, response) = match answered {
        Some(answered) => answered,
        None => {
            let (stream, peer) = dial::open(context, permit, &peers, client).await?;
            let (mut sender, driver) = hyper::client::conn::http1::Builder::new()
                .max_buf_size(MAX_HEADER_BYTES)
                .handshake(TokioIo::new(stream))
                .await
                .map_err(|error| failed(permit, error))?;
            // An error on the connection reaches the request or its body.
            let _driver = AbortOnDropHandle::new(tokio::spawn(driver));
            context.mark_sent()?;
            let response = sender.send_request(message).await.map_err(|error| failed(permit, error))?;
            (HttpConnection { sender, peer, _driver }, response)
        }
    };

    let (head, mut frames) = response.into_parts();
    let mut body = Vec::new();
    while let Some(frame) = frames.frame().await {
        if let Some(data) = frame.map_err(|error| failed(permit, error))?.data_ref() {
            context.check_size(permit, body.len() + data.len())?;
            body.extend_from_slice(data);
        }
    }
    pool.keep(origin, connection);
    let headers = head.headers.iter().map(|(name, value)| Header {
        name: name.to_string(),
        value: String::from_utf8_lossy(value.as_bytes()).into_owned(),
    });
    let reply =
        Reply { code: head.status.as_u16().into(), headers: headers.collect(), body, ..Reply::default() };
    context.egress.pace.note(context, permit, &reply);
    Ok(reply)
}

fn failed(permit: &Permit<'_>, error: hyper::Error) -> HostError {
    match error.source() {
        Some(source) => unavailable(permit, format_args!("{error}: {source}")),
        None => unavailable(permit, error),
    }
}

fn message(
    method: &str,
    url: &Url,
    headers: &[Header],
    body: &[u8],
) -> Result<http::Request<Bytes>, http::Error> {
    let builder = http::Request::builder()
        .method(method)
        .uri(&url[Position::BeforePath..Position::AfterQuery])
        .header(HOST, &url[Position::BeforeHost..Position::AfterPort]);
    let builder = headers.iter().fold(builder, |builder, header| builder.header(&header.name, &header.value));
    let mut message = builder.body(Bytes::copy_from_slice(body))?;
    let headers = message.headers_mut();
    if !headers.contains_key(USER_AGENT) {
        headers.try_insert(USER_AGENT, HeaderValue::from_static("homeostat"))?;
    }
    // Some servers, S3 among them, want to be told that there is no body.
    if body.is_empty() && matches!(method, "POST" | "PUT" | "PATCH") {
        headers.try_insert(http::header::CONTENT_LENGTH, HeaderValue::from_static("0"))?;
    }
    Ok(message)
}

fn present(
    permit: &Permit<'_>,
    credential: &Credential,
    message: &mut http::Request<Bytes>,
) -> Result<(), HostError> {
    let mut set = |name: &str, value: &str| {
        let mut value = HeaderValue::try_from(value)?;
        value.set_sensitive(true);
        message.headers_mut().try_insert(HeaderName::try_from(name)?, value)?;
        Ok::<_, http::Error>(())
    };
    // In a compressed reply, a quoted token could not be masked.
    set(ACCEPT_ENCODING.as_str(), "identity").map_err(|error| invalid(permit, error))?;
    match (&credential.proof, permit.options.credentials.as_ref().map(|it| &it.presentation)) {
        (Proof::Value { place, value }, _) => set(place, value).map_err(|error| invalid(permit, error)),
        (Proof::Signature(keys), Some(Presentation::Aws(aws))) => {
            sigv4::sign(message, keys, aws, Timestamp::now()).map_err(|error| invalid(permit, error))
        }
        (Proof::Signature(_), _) => Err(invalid(permit, "its credentials are not for AWS")),
    }
}
