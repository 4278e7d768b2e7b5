//! Holds requests back: to the rate of their route, and until the time that a server has asked for.

use std::time::{Duration, SystemTime};

use homeostat_core::model::contract::{HostError, Reply, reason};
use homeostat_core::model::hash::hash;
use homeostat_core::plugin::endpoint::{Permit, Route};
use tokio::time::Instant;

use super::context::RequestContext;
use super::shared::Turns;

const LONGEST_PAUSE: Duration = Duration::from_secs(3600);

/// A server counts by account, so one tenant's refusal holds up no other.
fn client(context: &RequestContext<'_>, permit: &Permit<'_>) -> u64 {
    let credentials = permit.options.credentials.as_ref();
    let is_parents = credentials.and_then(|it| it.secret.as_ref()).is_some_and(|it| it.namespace.is_none());
    hash((
        context.plugin(),
        permit.target.host_and_port(),
        credentials,
        context.login,
        context.home().filter(|_| is_parents),
    ))
}

/// The header has seconds or a date.
pub fn parse_retry_after(value: &str) -> Option<Duration> {
    let until_date = || httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).ok();
    value.parse().ok().map(Duration::from_secs).or_else(until_date)
}

fn retry_after(reply: &Reply) -> Option<Duration> {
    let header = reply.headers.iter().find(|header| header.name == "retry-after")?;
    parse_retry_after(&header.value).filter(|_| matches!(reply.code, 429 | 503))
}

pub async fn wait(context: &RequestContext<'_>, permit: &Permit<'_>) -> Result<(), HostError> {
    let latest = Instant::now() + Duration::from_millis(context.wait_ms() / 2);
    let refuse = |why: String| {
        Err(HostError::new(reason::TOO_MANY_REQUESTS, format!("{} was not sent: {why}", permit.target)))
    };
    let pause = context.shared.turns.lock().get(&client(context, permit)).copied();
    if let Some(until) = pause {
        if until > latest {
            let seconds = (until - Instant::now()).as_secs();
            return refuse(format!("the server has asked for a pause, of which {seconds} s are left"));
        }
        tokio::time::sleep_until(until).await;
    }
    if let Some((route, interval)) = context.route(permit).and_then(|it| Some((it, Route::interval(it)?))) {
        let to = Vec::from_iter(route.to.iter().map(ToString::to_string));
        match reserve(&context.shared.turns, hash((context.plugin(), to)), interval, latest) {
            Some(turn) => tokio::time::sleep_until(turn).await,
            None => return refuse("too many others wait for the rate in grant.routes".into()),
        }
    }
    Ok(())
}

/// The next free turn, unless that is after `latest`.
fn reserve(turns: &Turns, key: u64, interval: Duration, latest: Instant) -> Option<Instant> {
    let (mut times, now) = (turns.lock(), Instant::now());
    let turn = times.get(&key).map_or(now, |next| now.max(*next));
    (turn <= latest.max(now)).then(|| times.insert(key, turn + interval))?;
    Some(turn)
}

pub fn note(context: &RequestContext<'_>, permit: &Permit<'_>, reply: &Reply) {
    if let Some(pause) = retry_after(reply) {
        let (mut times, now) = (context.shared.turns.lock(), Instant::now());
        times.retain(|_, until| *until > now);
        times.insert(client(context, permit), now + pause.min(LONGEST_PAUSE));
    }
}

#[cfg(test)]
mod tests {
    use homeostat_core::model::contract::Header;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn turns_are_an_interval_apart_and_one_that_is_too_late_takes_none() {
        let (turns, second, start) = (Turns::default(), Duration::from_secs(1), Instant::now());
        let turn = |key, patience: u32| {
            reserve(&turns, key, second, start + second * patience).map(|at| (at - start).as_secs())
        };
        assert_eq!(
            [turn(1, 2), turn(1, 2), turn(1, 2), turn(1, 2), turn(2, 2)],
            [Some(0), Some(1), Some(2), None, Some(0)]
        );
        assert_eq!(turn(1, 9), Some(3));
    }

    #[test]
    fn retry_after_is_seconds_or_a_date_and_counts_only_with_429_or_503() {
        let pause = |code, value: &str| {
            let headers = vec![Header { name: "retry-after".into(), value: value.into() }];
            retry_after(&Reply { code, headers, ..Reply::default() })
                .map(|pause| pause.as_secs().div_ceil(60))
        };
        let later = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(600));
        assert_eq!([pause(429, "120"), pause(503, &later)], [Some(2), Some(10)]);
        assert_eq!(
            [pause(202, "120"), pause(429, "soon"), pause(429, "Sun, 06 Nov 1994 08:49:37 GMT")],
            [None; 3]
        );
    }
}
