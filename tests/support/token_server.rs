//! What hosted registries have beside them: a server that gives a signed token for a password.

use std::time::{SystemTime, UNIX_EPOCH};

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};

use super::server::{Pki, Server, reply, serve_http};
use super::{Value, json, text};

/// The issuer of the tokens, and their audience.
pub const SERVICE: &str = "test";

/// It speaks TLS, and signs its tokens with the key of its certificate.
pub fn start(pki: &Pki, user: &str, password: &str) -> Server {
    let login = format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}")));
    let files = pki.secret_data();
    pki.server(false, move |stream| {
        serve_http(stream, |heard| match heard.header("authorization") == login {
            true => reply(200, &json!({"token": token(&files, &heard.path)}).to_string()),
            false => reply(401, ""),
        });
    })
}

/// For just the scopes that were asked for, so that a client which asks for too little is refused.
fn token(files: &Value, path: &str) -> String {
    let query = url::form_urlencoded::parse(path.split_once('?').unwrap_or_default().1.as_bytes());
    let access = Vec::from_iter(query.filter(|(key, _)| key == "scope").map(|(_, scope)| {
        let [kind, name, actions] = Vec::from_iter(scope.split(':'))[..] else { panic!("the scope {scope}") };
        json!({"type": kind, "name": name, "actions": Vec::from_iter(actions.split(','))})
    }));
    let der = |file: &str| pem::parse(text(&files[file])).unwrap().into_contents();
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
    let header = json!({"typ": "JWT", "alg": "ES256", "x5c": [BASE64_STANDARD.encode(der("tls.crt"))]});
    let claims = json!({"iss": SERVICE, "aud": SERVICE, "sub": "user", "nbf": now, "exp": now + 600, "access": access});
    let signed = [header, claims].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    let random = SystemRandom::new();
    let key = EcdsaKeyPair::from_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, &der("tls.key"), &random).unwrap();
    format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(key.sign(&random, signed.as_bytes()).unwrap()))
}
