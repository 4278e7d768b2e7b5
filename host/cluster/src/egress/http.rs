//! HTTP with its credentials and redirects. Each redirect is checked like a new request.

use homeostat_core::model::contract::{Exchange, HostError, Reply, Request};
use homeostat_core::plugin::endpoint::{Permit, Target};

use super::context::{RequestContext, unavailable};
use super::exchange::send_once;
use super::{login, pace};

const MAX_REDIRECTS: usize = 5;

pub async fn send(
    context: &RequestContext<'_>,
    permit: &Permit<'_>,
    request: &Request,
) -> Result<Reply, HostError> {
    let reply = send_with_credentials(context, permit, request).await?;
    let Some(next) = redirect(permit, request, &reply) else { return Ok(reply) };
    let followed = Box::pin(follow(context, next)).await;
    followed.map_err(|error| HostError { message: format!("after a redirect, {}", error.message), ..error })
}

async fn follow(context: &RequestContext<'_>, mut request: Request) -> Result<Reply, HostError> {
    let endpoints = context.caller.program.manifest.endpoints(context.caller.purpose);
    let mut redirects = 1;
    loop {
        let permit = Permit::new(&request, &endpoints)?;
        pace::wait(context, &permit).await?;
        let reply = send_with_credentials(context, &permit, &request).await?;
        request = match redirect(&permit, &request, &reply) {
            None => return Ok(reply),
            Some(_) if redirects == MAX_REDIRECTS => {
                return Err(unavailable(&permit, "it redirects too often"));
            }
            Some(next) => next,
        };
        redirects += 1;
    }
}

/// What to send next. A request that changes something is not sent again.
fn redirect(permit: &Permit<'_>, request: &Request, reply: &Reply) -> Option<Request> {
    let (Target::Http { method: "GET" | "HEAD", url, .. }, Exchange::Http { method, headers, .. }) =
        (&permit.target, &request.exchange)
    else {
        return None;
    };
    let is_expected = permit.options.expect.as_ref().is_some_and(|codes| codes.contains(&reply.code));
    if is_expected || !matches!(reply.code, 301..=303 | 307 | 308) {
        return None;
    }
    let next = url.join(&reply.headers.iter().find(|header| header.name == "location")?.value).ok()?;
    let (headers, options) = match next.origin() == url.origin() {
        true => (headers.clone(), request.options.clone()),
        // These were meant for the first server.
        false => (Vec::new(), None),
    };
    let exchange = Exchange::Http { method: method.clone(), url: next.into(), headers, body: Vec::new() };
    Some(Request { exchange, options })
}

async fn send_with_credentials(
    context: &RequestContext<'_>,
    permit: &Permit<'_>,
    request: &Request,
) -> Result<Reply, HostError> {
    let mut may_log_in_again = true;
    loop {
        let Some(credential) = login::credential(context, permit).await? else {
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
