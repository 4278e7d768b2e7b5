//! The body of an HTTP request or response.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::failure::HostError;
use crate::json::{decode_text, print};
use crate::pass::undecodable;

/// A whole body, for [`HttpClient`](crate::HttpClient). It is made from `()`, text, bytes or a `Value`.
///
/// A request whose body is a `Value` has the content type `application/json`, unless it gives another.
#[derive(Clone, Debug, Default)]
pub struct Body {
    bytes: Vec<u8>,
    pub(crate) is_json: bool,
}

impl Body {
    /// The body, with `U+FFFD` for what is not UTF-8.
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }

    /// The body, decoded. An error names the field and not its value, which may be a key.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, HostError> {
        decode_text(&self.text(), true).map_err(|cause| undecodable(&"the body", &cause))
    }
}

impl AsRef<[u8]> for Body {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl From<Body> for Vec<u8> {
    fn from(body: Body) -> Self {
        body.bytes
    }
}

impl From<()> for Body {
    fn from((): ()) -> Self {
        Self::default()
    }
}

impl From<Value> for Body {
    fn from(value: Value) -> Self {
        Self { bytes: print(&value).into(), is_json: true }
    }
}

macro_rules! from_bytes {
    ($($source:ty),*) => {$(
        impl From<$source> for Body {
            fn from(bytes: $source) -> Self {
                Self { bytes: bytes.into(), is_json: false }
            }
        }
    )*};
}
from_bytes!(&str, String, &[u8], Vec<u8>);
