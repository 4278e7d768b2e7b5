//! Conversations: the TCP connections that one instance holds open between its requests.

use std::io::ErrorKind;

use homeostat_core::model::contract::{HostError, Reply, reason};
use homeostat_core::model::stream::{StreamOp, StreamRequest};
use homeostat_core::plugin::endpoint::Permit;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::connection::{FileSlot, Open};
use super::context::{RequestContext, invalid, unavailable};
use super::{dial, tls};

const MAX_OPEN: usize = 16;
const CHUNK_BYTES: usize = 64 << 10;

/// A send or a handshake that fails or is cut short closes the connection, since nobody knows how far it came.
pub async fn serve(
    context: &RequestContext<'_>,
    permit: &Permit<'_>,
    request: &StreamRequest,
    slot: Option<FileSlot>,
) -> Result<Reply, HostError> {
    let (mut open, key) =
        (context.caller.streams.0.lock().await, (request.id, request.host.clone(), request.port));
    let (closed, failed) =
        (|| invalid(permit, "the connection is not open"), |error| unavailable(permit, error));
    let mut body = Vec::new();
    match request.op {
        StreamOp::Connect if open.contains_key(&key) => {
            return Err(invalid(permit, "the connection is open already"));
        }
        StreamOp::Connect if open.len() == MAX_OPEN => {
            let message = format!("{}: {MAX_OPEN} connections are open already; close some", permit.target);
            return Err(HostError::new(reason::LIMIT_EXCEEDED, message));
        }
        StreamOp::Connect => {
            let (connection, peer) = dial::connect(context, permit).await?;
            open.insert(key, Open { connection, peer, _slot: slot });
        }
        StreamOp::StartTls => {
            let Open { connection, peer, _slot } = open.remove(&key).ok_or_else(closed)?;
            dial::check(context, permit, &peer).await?;
            let client = tls::Client::new(context, permit).await?.ok_or_else(closed)?;
            let (connection, certificate) = client.handshake(permit, connection).await?;
            body = certificate;
            open.insert(key, Open { connection, peer, _slot });
        }
        StreamOp::Send => {
            let mut stream = open.remove(&key).ok_or_else(closed)?;
            context.mark_sent()?;
            stream.connection.write_all(&request.data).await.map_err(failed)?;
            stream.connection.flush().await.map_err(failed)?;
            open.insert(key, stream);
        }
        StreamOp::Receive => {
            let stream = open.get_mut(&key).ok_or_else(closed)?;
            body.reserve_exact(CHUNK_BYTES);
            match stream.connection.read_buf(&mut body).await {
                // Many servers close a TLS connection without saying so first.
                Err(error) if error.kind() != ErrorKind::UnexpectedEof => return Err(failed(error)),
                _ => body.shrink_to_fit(),
            }
        }
        StreamOp::Close => drop(open.remove(&key)),
    }
    Ok(Reply { body, ..Reply::default() })
}
