//! The exchange `stream`: one operation on a TCP connection that stays open between requests.

use serde::Deserialize;

use crate::model::contract::Exchange;
use crate::model::invalid::Invalid;
use crate::model::{bytes, strict};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StreamRequest {
    /// The plugin's choice. With the host and the port, it tells the instance's connections apart.
    pub id: u32,
    pub host: String,
    pub port: u16,
    pub op: StreamOp,
    #[serde(default, deserialize_with = "bytes::deserialize")]
    pub data: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum StreamOp {
    Connect,
    StartTls,
    Send,
    Receive,
    Close,
}

impl StreamRequest {
    /// None for any other exchange.
    pub fn of(exchange: &Exchange) -> Result<Option<Self>, Invalid> {
        match exchange {
            Exchange::Extension(extension) if extension.name == "stream" => {
                strict::from_json(&extension.arguments).map(Some).map_err(|error| error.at("stream"))
            }
            _ => Ok(None),
        }
    }
}
