//! Who sends a probe or a call, and the limits that it is under.

use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use homeostat_core::model::contract::{HostError, reason};
use homeostat_core::model::kind::Kind;
use homeostat_core::model::object::Object;
use homeostat_core::model::sha256::Sha256;
use homeostat_core::plugin::endpoint::{Permit, Purpose, Route};
use homeostat_core::plugin::permissions::home;
use homeostat_core::plugin::program::Program;
use tokio::sync::Semaphore;

use super::connection::Streams;
use super::shared::Shared;
use crate::client::address::{Address, built_in};
use crate::client::api::Api;
use crate::client::fence::Fence;
use crate::metrics::OutsideMetrics;

pub const SIMULATED: &str = "this cluster's Pods are simulated and nothing runs in them, so it was not sent. Try it on a real cluster";

/// On whose behalf a request is sent.
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    pub api: &'a Api,
    /// The plugin's part of the host's connections.
    pub connections: &'a Arc<Semaphore>,
    pub program: &'a Program,
    pub parent: &'a Object,
    pub parent_kind: &'a Kind,
    pub children: &'a [(Kind, Arc<Object>)],
    /// Chooses among the manifest's entries, which the grant is known to cover.
    pub purpose: Purpose,
    /// The instance's open connections.
    pub streams: &'a Streams,
    pub metrics: &'a OutsideMetrics,
}

impl<'a> Caller<'a> {
    /// A probe is not fenced, since the plugin would take the refusal for an outage.
    pub(super) fn fence(&self) -> Option<&'a Fence> {
        self.api.transport.fence.as_ref().filter(|_| self.purpose != Purpose::Probe)
    }
}

/// What every step of one probe or call needs.
pub struct RequestContext<'a> {
    pub shared: &'a Shared,
    pub caller: Caller<'a>,
    /// Where the request is for a token, the digest of that login.
    pub login: Option<Sha256>,
    /// Set once the destination may have received it.
    pub maybe_sent: AtomicBool,
}

impl RequestContext<'_> {
    pub fn mark_sent(&self) -> Result<(), HostError> {
        self.caller.fence().map_or(Ok(()), Fence::check)?;
        self.maybe_sent.store(true, Ordering::Relaxed);
        Ok(())
    }

    pub fn wait_ms(&self) -> u64 {
        self.caller.program.terms.limits.wait_ms.get().into()
    }

    pub fn plugin(&self) -> &str {
        &self.caller.program.manifest.name
    }

    pub fn route(&self, permit: &Permit<'_>) -> Option<&Route> {
        let (host, _) = permit.target.host_and_port()?;
        self.caller.program.terms.grant.routes.iter().find(|route| route.fits(host))
    }

    /// Refuses a reply as soon as it has grown too large.
    pub fn check_size(&self, permit: &Permit<'_>, bytes: usize) -> Result<(), HostError> {
        let kib = self.caller.program.terms.limits.reply_kib.get();
        if bytes <= kib as usize * 1024 {
            return Ok(());
        }
        let target = &permit.target;
        let message =
            format!("the reply to {target} has more than {kib} KiB: ask for less, or raise limits.replyKib");
        Err(HostError::new(reason::LIMIT_EXCEEDED, message))
    }

    /// The parent's namespace. A Namespace is its own.
    pub fn home(&self) -> Option<&str> {
        home(self.caller.parent_kind, self.caller.parent)
    }

    /// `given` or else the parent's, where the plugin may go there.
    pub fn namespace<'a>(
        &'a self,
        permit: &Permit<'_>,
        given: Option<&'a str>,
    ) -> Result<&'a str, HostError> {
        let confinement = self.caller.program.terms.grant.confinement();
        match given.filter(|given| !given.is_empty()).or_else(|| self.home()) {
            None => Err(invalid(permit, "the parent has no namespace, so the request must give one")),
            Some(namespace) if namespace == self.shared.host_namespace => {
                Err(permit.target.denied(&format!("{namespace} is the host's namespace")))
            }
            Some(namespace)
                if confinement.is_some_and(|listed| !listed.iter().any(|one| one == namespace)) =>
            {
                Err(permit.target.denied(&format!("grant.namespaces leaves out {namespace}")))
            }
            Some(namespace) => Ok(namespace),
        }
    }

    pub async fn get(&self, kind: Kind, namespace: &str, name: &str) -> Result<Option<Object>, HostError> {
        self.caller.api.get(&Address::new(&built_in(kind), Some(namespace), name)).await
    }
}

pub fn invalid(permit: &Permit<'_>, cause: impl Display) -> HostError {
    HostError::new(reason::INVALID, format!("{}: {cause}", permit.target))
}

pub fn unavailable(permit: &Permit<'_>, cause: impl Display) -> HostError {
    HostError::new(reason::UNAVAILABLE, format!("{} failed: {cause}", permit.target))
}
