//! The bearer tokens that may wake each plugin's parents.

use std::collections::BTreeMap;

use homeostat_cluster::WatchedSecret;
use homeostat_core::model::sha256::Sha256;
use parking_lot::Mutex;
use subtle::ConstantTimeEq;

use super::refusal::Refusal;

const MIN_BYTES: usize = 16;

/// The digests of the tokens, by plugin. None while the Secret cannot be read.
#[derive(Default)]
pub struct Tokens(Mutex<Option<BTreeMap<String, Vec<Sha256>>>>);

/// One that a sender has shown.
#[derive(Debug, PartialEq)]
pub struct Token(Sha256);

impl Token {
    /// What a replica sends to another in its place. The address of one that has died may be a stranger's by now, and
    /// this is good for no other process.
    pub fn for_replica(&self, identity: &str) -> String {
        Sha256::of(format!("{identity} {}", self.0).as_bytes()).hex()
    }
}

/// Each line is a token, so that the old and the new one can both be valid during a rotation.
fn digests(key: &str, value: &[u8]) -> Vec<Sha256> {
    let lines = value.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    let (tokens, short): (Vec<&[u8]>, Vec<&[u8]>) = lines.partition(|line| line.len() >= MIN_BYTES);
    if !short.is_empty() {
        tracing::warn!(
            plugin = key,
            "a token for its events is ignored, as it has fewer than {MIN_BYTES} characters"
        );
    }
    tokens.into_iter().map(Sha256::of).collect()
}

impl Tokens {
    /// Never returns.
    pub async fn follow(&self, mut secret: WatchedSecret) {
        loop {
            secret.changed().await;
            let data = secret.data();
            if matches!(data, Ok(None)) {
                tracing::warn!("every event is refused until the Secret {} exists", secret.name);
            }
            let by_plugin = |data: Option<BTreeMap<String, Vec<u8>>>| {
                data.iter().flatten().map(|(key, value)| (key.clone(), digests(key, value))).collect()
            };
            *self.0.lock() = data.ok().map(by_plugin);
        }
    }

    /// `authorization` is the header, and `identity` this replica's.
    pub fn check(&self, plugin: &str, authorization: &[u8], identity: &str) -> Result<Token, Refusal> {
        let (scheme, shown) = authorization.split_at_checked("Bearer ".len()).ok_or(Refusal::Unauthorized)?;
        // Digests have one length, so the time of a comparison tells nothing of a token's either.
        let shown = Sha256::of(shown.trim_ascii());
        let is_shown = |token: &Token| {
            let forwarded = Sha256::of(token.for_replica(identity).as_bytes());
            bool::from(shown.0[..].ct_eq(&token.0.0) | shown.0[..].ct_eq(&forwarded.0))
        };
        let all = self.0.lock();
        let all =
            all.as_ref().ok_or_else(|| Refusal::Unavailable("the host cannot read its tokens".into()))?;
        let found = all.get(plugin).into_iter().flatten().copied().map(Token).find(is_shown);
        found.filter(|_| scheme.eq_ignore_ascii_case(b"Bearer ")).ok_or(Refusal::Unauthorized)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_long_line_is_a_token_and_what_is_forwarded_opens_one_replica_only() {
        let value = b"0123456789abcdef\r\n\nshort\n fedcba9876543210 \n";
        let tokens = Tokens(Some([("toys".to_owned(), digests("toys", value))].into()).into());
        let check = |plugin, header: &str, replica| tokens.check(plugin, header.as_bytes(), replica);
        let forwarded =
            format!("Bearer {}", check("toys", "Bearer 0123456789abcdef", "a").unwrap().for_replica("b"));
        assert!(
            check("toys", "bearer  fedcba9876543210", "a").is_ok() && check("toys", &forwarded, "b").is_ok()
        );
        for header in
            ["", "Bearer ", "Bearer short", "Bearer 0123456789abcde", "Digest 0123456789abcdef", &forwarded]
        {
            assert_eq!(check("toys", header, "a"), Err(Refusal::Unauthorized), "{header}");
        }
        assert_eq!(check("other", "Bearer 0123456789abcdef", "a"), Err(Refusal::Unauthorized));
    }
}
