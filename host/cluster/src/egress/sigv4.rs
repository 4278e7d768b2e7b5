//! AWS Signature Version 4.

use bytes::Bytes;
use homeostat_core::model::invalid::Invalid;
use homeostat_core::model::sha256::Sha256;
use homeostat_core::plugin::endpoint::Aws;
use http::header::{AUTHORIZATION, HeaderName, HeaderValue};
use http::{HeaderMap, Request};
use k8s_openapi::jiff::Timestamp;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use ring::hmac;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// The services that sign as S3 does. S3 Tables is not one.
const S3: [&str; 4] = ["s3", "s3-outposts", "s3-object-lambda", "s3express"];
const PAYLOAD: &str = "x-amz-content-sha256";
const SESSION: &str = "x-amz-security-token";

#[derive(Clone)]
pub struct Keys {
    pub id: String,
    pub secret: String,
    pub session: Option<String>,
}

impl Keys {
    pub fn secrets(&self) -> [&str; 2] {
        [self.secret.as_str(), self.session.as_deref().unwrap_or_default()]
    }
}

/// Replaces any signature that the plugin's client has made with dummy keys.
pub fn sign(request: &mut Request<Bytes>, keys: &Keys, aws: &Aws, now: Timestamp) -> Result<(), Invalid> {
    let (region, service) = scope(request.headers(), aws).ok_or_else(|| {
        Invalid::new(
            "the request has no AWS signature to take the region and the service from; give them in `as.aws`",
        )
    })?;
    let (time, is_s3) = (now.strftime("%Y%m%dT%H%M%SZ").to_string(), S3.contains(&service.as_str()));
    let given = request.headers().get(PAYLOAD).and_then(|value| value.to_str().ok());
    let payload = given.map_or_else(|| Sha256::of(request.body()).hex(), str::to_owned);
    request.headers_mut().remove(SESSION);
    let added =
        [("x-amz-date", Some(&time)), (SESSION, keys.session.as_ref()), (PAYLOAD, is_s3.then_some(&payload))];
    for (name, value) in added {
        value.map_or(Ok(()), |value| set(request, HeaderName::from_static(name), value))?;
    }

    let (lines, names) = canonical_headers(request.headers());
    let path = canonical_path(request.uri().path(), is_s3);
    let query = canonical_query(request.uri().query().unwrap_or_default());
    let canonical = format!("{}\n{path}\n{query}\n{lines}\n{names}\n{payload}", request.method());
    let parts = [&time[..8], &region, &service, "aws4_request"];
    let scope = parts.join("/");
    let text = format!("AWS4-HMAC-SHA256\n{time}\n{scope}\n{}", Sha256::of(canonical.as_bytes()).hex());
    let signature = parts
        .into_iter()
        .chain([text.as_str()])
        .fold(format!("AWS4{}", keys.secret).into_bytes(), |key, part| {
            hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), part.as_bytes()).as_ref().to_vec()
        });
    let signature = hex::encode(signature);
    let value = format!(
        "AWS4-HMAC-SHA256 Credential={}/{scope}, SignedHeaders={names}, Signature={signature}",
        keys.id
    );
    set(request, AUTHORIZATION, &value)
}

fn set(request: &mut Request<Bytes>, name: HeaderName, value: &str) -> Result<(), Invalid> {
    let unfit = || Invalid::new("the AWS keys, the region or the service do not fit in a header");
    let value = HeaderValue::try_from(value).map_err(|_| unfit())?;
    request.headers_mut().try_insert(name, value).map(drop).map_err(|_| unfit())
}

/// The region and the service.
fn scope(headers: &HeaderMap, aws: &Aws) -> Option<(String, String)> {
    let own = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once("Credential="));
    let part = |position| Some(own?.1.split('/').nth(position)?.to_owned());
    aws.region.clone().or_else(|| part(2)).zip(aws.service.clone().or_else(|| part(3)))
}

fn encode(text: &str) -> String {
    percent_encode(&Vec::from_iter(percent_decode_str(text)), RESERVED).to_string()
}

/// S3 encodes a path once and as it is. The other services drop empty segments, and encode again what is sent.
fn canonical_path(path: &str, is_s3: bool) -> String {
    if is_s3 {
        return Vec::from_iter(path.split('/').map(encode)).join("/");
    }
    let segments = path.split('/').filter(|segment| !segment.is_empty());
    let encoded: String =
        segments.map(|it| format!("/{}", percent_encode(it.as_bytes(), RESERVED))).collect();
    if path.ends_with('/') { encoded + "/" } else { encoded }
}

fn canonical_query(query: &str) -> String {
    let pairs = query
        .split('&')
        .filter(|pair| !pair.is_empty())
        .map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    let mut pairs =
        Vec::from_iter(pairs.map(|(key, value)| [key, value].map(|it| encode(&it.replace('+', " ")))));
    pairs.sort();
    Vec::from_iter(pairs.iter().map(|pair| pair.join("="))).join("&")
}

/// The lines, and the list of their names. Headers that a proxy may change are left out.
fn canonical_headers(headers: &HeaderMap) -> (String, String) {
    let is_signed = |name: &&str| {
        name.starts_with("x-amz") && *name != "x-amzn-trace-id"
            || ["host", "content-type", "content-md5"].contains(name)
    };
    let mut names = Vec::from_iter(headers.keys().map(HeaderName::as_str).filter(is_signed));
    names.sort();
    let trimmed = |value: &HeaderValue| {
        Vec::from_iter(String::from_utf8_lossy(value.as_bytes()).split_whitespace()).join(" ")
    };
    let line = |name: &&str| {
        format!("{name}:{}\n", Vec::from_iter(headers.get_all(*name).iter().map(trimmed)).join(","))
    };
    (names.iter().map(line).collect(), names.join(";"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// As a client sends it. The keys and the time are those of AWS's published test suite.
    fn signed(uri: &str, service: &str) -> HeaderMap {
        let keys = Keys {
            id: "AKIDEXAMPLE".into(),
            secret: "wJalrXUtnFEMI/K7MDENG+bPxRfiCYEXAMPLEKEY".into(),
            session: None,
        };
        let placeholder = format!(
            "AWS4-HMAC-SHA256 Credential=none/20000101/us-east-1/{service}/aws4_request, Signature=0"
        );
        let request = Request::get(uri).header("host", "example.amazonaws.com").header(SESSION, "mine");
        let request = request.header(AUTHORIZATION, placeholder).header("x-amzn-trace-id", "Root=1");
        let (mut request, aws) =
            (request.body(Bytes::new()).unwrap(), serde_json::from_value(json!({})).unwrap());
        sign(&mut request, &keys, &aws, "2015-08-30T12:36:00Z".parse().unwrap()).unwrap();
        request.into_parts().0.headers
    }

    /// The expected signatures are from that suite too.
    #[test]
    fn signatures_are_those_that_aws_gives() {
        for (uri, expected) in [
            ("/", "5fa00fa31553b73ebf1942676e86291e8372ff2a2260956d9b8aae1d763fbf31"),
            (
                "/?Param2=value2&Param1=value1",
                "b97d918cfa904a5beff61c982a1b6f458b799221646efd99d3219ec94cdf2500",
            ),
        ] {
            let start = "AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE/20150830/us-east-1/service/aws4_request";
            assert_eq!(
                signed(uri, "service")[AUTHORIZATION],
                format!("{start}, SignedHeaders=host;x-amz-date, Signature={expected}")
            );
        }
    }

    /// The expected signatures are botocore's.
    #[test]
    fn s3_tables_is_signed_like_other_services_and_not_like_s3() {
        for (service, has_payload, expected) in [
            ("s3tables", false, "69d74f350957902f07cd377d3335b1410e3af05fcef5d5c62e841e4420586234"),
            ("s3", true, "18a1bee898053d4a9a21b3088d2b1fd1db2eb7e41418b24cb2ee45cb2f28dc7d"),
        ] {
            let headers = signed("/buckets/arn%3Aaws%3As3tables%3A%3A1%3Abucket%2Fa", service);
            assert_eq!(headers[AUTHORIZATION].to_str().unwrap().rsplit('=').next(), Some(expected));
            assert_eq!(headers.contains_key(PAYLOAD), has_payload);
        }
    }

    #[test]
    fn s3_encodes_a_path_once_and_the_others_twice() {
        assert_eq!(canonical_path("/a//b%20c$/", true), "/a//b%20c%24/");
        assert_eq!(canonical_path("/a//b%20c$/", false), "/a/b%2520c%24/");
        assert_eq!(canonical_query("b=%7e&acl&a=x+y/"), "a=x%20y%2F&acl=&b=~");
    }
}
