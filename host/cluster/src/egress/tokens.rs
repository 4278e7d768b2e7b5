//! The tokens that logins have given. All who ask at once wait for one login.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use homeostat_core::model::contract::{HostError, reason};
use homeostat_core::model::sha256::Sha256;
use parking_lot::Mutex;
use tokio::time::Instant;

use super::sigv4::Keys;

const AFTER_FAILURE: Duration = Duration::from_secs(2);
/// A younger token that is refused would be refused again, as when its scope is wrong.
const YOUNG: Duration = Duration::from_secs(5);
const LONGEST_MARGIN: Duration = Duration::from_secs(60);
const LONGEST_LIFE: Duration = Duration::from_secs(30 * 24 * 3600);

pub enum Token {
    Bearer(String),
    Aws(Keys),
}

pub struct Issued {
    pub token: Token,
    at: Instant,
    is_revoked: AtomicBool,
}

struct Entry {
    answer: Result<Arc<Issued>, HostError>,
    until: Instant,
}

/// By a digest of the login and of all that it sends.
#[derive(Default)]
pub struct Tokens(Mutex<HashMap<Sha256, Arc<tokio::sync::Mutex<Option<Entry>>>>>);

impl Issued {
    /// False where a new one would be no better.
    pub fn revoke(&self) -> bool {
        let is_old = self.at.elapsed() > YOUNG;
        self.is_revoked.fetch_or(is_old, Ordering::Relaxed);
        is_old
    }
}

impl Entry {
    fn holds(&self) -> bool {
        Instant::now() < self.until
            && !self.answer.as_ref().is_ok_and(|it| it.is_revoked.load(Ordering::Relaxed))
    }
}

impl Tokens {
    /// `login` gives a token with its lifetime, and is run only where there is none.
    pub async fn get(
        &self,
        key: Sha256,
        login: impl Future<Output = Result<(Token, Duration), HostError>>,
    ) -> Result<Arc<Issued>, HostError> {
        let shared = self.0.lock().entry(key).or_default().clone();
        let mut held = shared.lock().await;
        if let Some(entry) = held.as_ref().filter(|entry| entry.holds()) {
            return entry.answer.clone();
        }
        self.0.lock().retain(|_, other| {
            Arc::strong_count(other) > 1
                || other.try_lock().is_ok_and(|it| it.as_ref().is_some_and(Entry::holds))
        });
        let at = Instant::now();
        let entry = match login.await {
            Ok((token, life)) => Entry {
                answer: Ok(Arc::new(Issued { token, at, is_revoked: false.into() })),
                until: at + life.min(LONGEST_LIFE) - (life / 10).min(LONGEST_MARGIN),
            },
            // The others come from the asker's own rights or rates, and say nothing to another plugin.
            Err(error) if !error.is(reason::LOGIN_FAILED) && !error.is(reason::UNAVAILABLE) => {
                return Err(error);
            }
            Err(error) => Entry { answer: Err(error), until: Instant::now() + AFTER_FAILURE },
        };
        held.insert(entry).answer.clone()
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use tokio::time::sleep;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn there_is_one_login_for_each_lifetime_revocation_or_pause_after_a_failure() {
        let (tokens, logins, second) = (Tokens::default(), Cell::new(0), Duration::from_secs(1));
        let get = async |key: &str| {
            let login = async {
                logins.set(logins.get() + 1);
                sleep(second).await;
                let refusal = HostError::new("LoginFailed", "");
                if key == "bad" { Err(refusal) } else { Ok((Token::Bearer(key.into()), second * 100)) }
            };
            tokens.get(Sha256::of(key.as_bytes()), login).await
        };
        let (first, _, _) = tokio::join!(get("a"), get("a"), get("a"));
        assert!(!first.unwrap().revoke());
        sleep(second * 88).await;
        get("a").await.ok();
        assert_eq!(logins.get(), 1);

        sleep(second * 2).await;
        let renewed = get("a").await.unwrap();
        sleep(second * 9).await;
        assert!(renewed.revoke());
        get("a").await.ok();
        assert_eq!(logins.get(), 3);

        assert!(get("bad").await.is_err() && get("bad").await.is_err());
        sleep(second * 3).await;
        assert!(get("bad").await.is_err() && get("a").await.is_ok());
        assert_eq!(logins.get(), 5);
    }
}
