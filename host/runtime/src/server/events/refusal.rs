//! Why an event is not taken, and how its sender is told.

use http::header::{ALLOW, CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use http::{Response, StatusCode};

pub const MAX_BODY: usize = 256 << 10;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("events go to /v1/events/PLUGIN")]
    Path,
    #[error("send the event with POST")]
    Method,
    #[error("the body is larger than {} KiB", MAX_BODY >> 10)]
    TooLarge,
    #[error("give this plugin's token, as `Authorization: Bearer TOKEN`")]
    Unauthorized,
    #[error("this host has no such plugin")]
    NoSuchPlugin,
    #[error("send one event, in binary mode or as application/cloudevents+json")]
    Format,
    #[error("{0}")]
    Invalid(String),
    #[error("this plugin gets too many events; send it again later")]
    Throttled,
    #[error("{0}; send the event again later")]
    Unavailable(String),
}

impl Refusal {
    /// As the metric names it.
    pub fn outcome(&self) -> &'static str {
        match self {
            Self::Unauthorized => "unauthorized",
            Self::Throttled => "throttled",
            Self::Unavailable(_) => "unavailable",
            _ => "invalid",
        }
    }

    pub fn response(&self) -> http::Result<Response<String>> {
        let head = Response::builder().header(CONTENT_TYPE, "text/plain; charset=utf-8");
        let head = match self {
            Self::Path | Self::NoSuchPlugin => head.status(StatusCode::NOT_FOUND),
            Self::Method => head.status(StatusCode::METHOD_NOT_ALLOWED).header(ALLOW, "POST"),
            Self::TooLarge => head.status(StatusCode::PAYLOAD_TOO_LARGE),
            Self::Unauthorized => head.status(StatusCode::UNAUTHORIZED).header(WWW_AUTHENTICATE, "Bearer"),
            Self::Format => head.status(StatusCode::UNSUPPORTED_MEDIA_TYPE),
            Self::Invalid(_) => head.status(StatusCode::BAD_REQUEST),
            Self::Throttled => head.status(StatusCode::TOO_MANY_REQUESTS).header(RETRY_AFTER, "5"),
            Self::Unavailable(_) => head.status(StatusCode::SERVICE_UNAVAILABLE).header(RETRY_AFTER, "2"),
        };
        head.body(format!("{self}\n"))
    }
}
