//! HTTP with its credentials and redirects. Each redirect is checked like a new request.

use homeostat_core::model::contract::{Exchange, HostError, Reply, Request};
use homeostat_core::plugin::endpoint::{Permit, Target};
use url::Url;

use super::context::{RequestContext, unavailable};
use super::exchange::send_once;
use super::{login, pace};

const MAX_REDIRECTS: usize = 5;

pub async fn send(context: &RequestContext<'_>, request: &Request) -> Result<Reply, HostError> {
    let endpoints = context.caller.program.manifest.endpoints(context.caller.purpose);
    let (mut request, mut redirects) = (request.clone(), 0);
    loop {
        let hop = async {
            let permit = Permit::new(&request, &endpoints)?;
            if redirects > 0 {
                pace::wait(context, &permit).await?;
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
