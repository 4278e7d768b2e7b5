//! Plain TCP: send some bytes, and read until the reply's end.

use std::io::ErrorKind;
use std::time::Duration;

use homeostat_core::model::contract::{HostError, Reply};
use homeostat_core::plugin::endpoint::{Permit, Until};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::context::{RequestContext, unavailable};
use super::{dial, login};

pub async fn send(
    context: &RequestContext<'_>,
    permit: &Permit<'_>,
    bytes: &[u8],
) -> Result<Reply, HostError> {
    match login::credential(context, permit).await? {
        Some(credential) => {
            credential.mask(exchange(context, permit, &credential.fill_in(permit, bytes)?).await)
        }
        None => exchange(context, permit, bytes).await,
    }
}

async fn exchange(
    context: &RequestContext<'_>,
    permit: &Permit<'_>,
    bytes: &[u8],
) -> Result<Reply, HostError> {
    let (mut stream, _) = dial::connect(context, permit).await?;
    context.mark_sent()?;
    stream.write_all(bytes).await.map_err(|error| unavailable(permit, error))?;
    stream.flush().await.map_err(|error| unavailable(permit, error))?;

    let until = permit.options.until.as_ref();
    let (mut body, mut searched) = (Vec::new(), 0);
    loop {
        let end = until.and_then(|until| end(until, &body, searched));
        context.check_size(permit, end.unwrap_or(body.len()))?;
        if let Some(end) = end {
            body.truncate(end);
            break;
        }
        searched = body.len();
        let silence = match until {
            Some(Until::IdleMs(ms)) if !body.is_empty() => Duration::from_millis(ms.get().into()),
            _ => Duration::MAX,
        };
        body.reserve(16 << 10);
        match tokio::time::timeout(silence, stream.read_buf(&mut body)).await {
            Ok(Ok(1..)) => {}
            // Many servers close a TLS connection without saying so first.
            Ok(Err(error)) if error.kind() != ErrorKind::UnexpectedEof => {
                return Err(unavailable(permit, error));
            }
            Ok(_) if matches!(until, Some(Until::Text(_) | Until::Bytes(_))) => {
                let cause =
                    format!("the connection closed after {searched} bytes, before what `until` waits for");
                return Err(unavailable(permit, cause));
            }
            Ok(_) | Err(_) => break,
        }
    }
    Ok(Reply { body, ..Reply::default() })
}

/// Where the reply ends, given that it does not within the first `searched` bytes.
fn end(until: &Until, body: &[u8], searched: usize) -> Option<usize> {
    match until {
        Until::Text(text) => {
            let from = searched.saturating_sub(text.len());
            memchr::memmem::find(&body[from..], text.as_bytes()).map(|at| from + at + text.len())
        }
        Until::Bytes(count) => Some(*count as usize).filter(|count| *count <= body.len()),
        Until::IdleMs(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_closing_text_is_found_however_the_reads_divide_it() {
        let (until, body) = (Until::Text("\r\n.\r\n".into()), b"one\r\n.\r\ntwo\r\n.\r\n");
        for first_read in 0..body.len() {
            let found = end(&until, &body[..first_read], 0).or_else(|| end(&until, body, first_read));
            assert_eq!(found, Some(8), "{first_read}");
        }
    }
}
