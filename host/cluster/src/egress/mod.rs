//! A plugin's requests to what lies outside the Kubernetes API: probes, calls, and those of its actions.
//!
//! Core checks a request against the manifest. What is decided here needs the cluster or the network: which
//! address is dialled, and whose it is.

mod connection;
mod context;
mod credential;
mod dial;
mod exchange;
mod exec;
mod http;
mod login;
mod own;
mod pace;
mod pool;
mod secrets;
mod shared;
mod sigv4;
mod streams;
mod system_roots;
mod tcp;
mod tls;
mod tokens;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use homeostat_core::model::contract::{Exchange, HostError, Reply, Request, reason};
use homeostat_core::model::stream::StreamOp;
use homeostat_core::plugin::endpoint::Permit;
use tokio::sync::Semaphore;

use self::connection::FileSlot;
pub use self::connection::Streams;
pub use self::context::Caller;
use self::context::{RequestContext, SIMULATED, unavailable};
pub use self::pace::parse_retry_after;
use self::pool::Pool;
pub use self::shared::EgressPolicy;
use self::shared::Shared;
use crate::open_files::OpenFiles;

pub struct Egress {
    shared: Shared,
    open_files: OpenFiles,
    connections: Arc<Semaphore>,
}

impl Egress {
    pub fn new(host_namespace: &str, policy: EgressPolicy, open_files: OpenFiles) -> Self {
        let shared = Shared {
            host_namespace: host_namespace.into(),
            policy,
            roots: Default::default(),
            pool: Pool::new(open_files.idle_egress()),
            turns: Default::default(),
            tokens: Default::default(),
        };
        Self { shared, open_files, connections: Arc::new(Semaphore::new(open_files.egress())) }
    }

    /// Any answer is `Ok`, whatever its code.
    pub async fn send(&self, caller: Caller<'_>, request: &Request) -> Result<Reply, HostError> {
        let endpoints = caller.program.manifest.endpoints(caller.purpose);
        let (permit, began) = (Permit::new(request, &endpoints)?, Instant::now());
        let context =
            RequestContext { shared: &self.shared, caller, login: None, maybe_sent: AtomicBool::new(false) };
        let answer = self.send_permitted(&context, request, &permit).await;
        caller.metrics.sent(caller.purpose, permit.target.protocol(), &answer, began.elapsed());
        answer
            .map_err(|error| HostError { maybe_applied: context.maybe_sent.load(Ordering::Relaxed), ..error })
    }

    async fn send_permitted(
        &self,
        context: &RequestContext<'_>,
        request: &Request,
        permit: &Permit<'_>,
    ) -> Result<Reply, HostError> {
        if self.shared.policy == EgressPolicy::Deny {
            return Err(unavailable(permit, "this host sends no probes or calls"));
        }
        if self.shared.policy == EgressPolicy::ExternalOnly
            && matches!(request.exchange, Exchange::Exec { .. })
        {
            return Err(unavailable(permit, SIMULATED));
        }
        let mut slot = None;
        if permit.stream.as_ref().is_none_or(|stream| stream.op == StreamOp::Connect) {
            pace::wait(context, permit).await?;
            slot = Some(self.file_slot(context.caller, permit).await?);
        }
        if let Some(fence) = context.caller.fence() {
            fence.wait(context.caller.api.transport.timeout).await?;
        }
        let exchange = async {
            match (&permit.stream, &request.exchange) {
                (Some(stream), _) => streams::serve(context, permit, stream, slot.take()).await,
                (None, Exchange::Http { .. }) => http::send(context, permit, request).await,
                (None, Exchange::Tcp { send, .. }) => tcp::send(context, permit, send).await,
                (None, Exchange::Exec { pod, container, command, stdin }) => {
                    let exec = exec::Exec { pod, container: container.as_deref(), command, stdin };
                    exec::run(context, permit, exec).await
                }
                (None, Exchange::Extension(_)) => {
                    Err(permit.target.denied("this host knows no such exchange"))
                }
            }
        };
        let timeout = permit.options.timeout().min(Duration::from_millis(context.wait_ms()));
        // Boxed, since the future of every pass would otherwise have room for a login and a TLS handshake.
        tokio::time::timeout(timeout, Box::pin(exchange)).await.unwrap_or_else(|_| {
            let message = format!(
                "{} was not answered within {} ms, the lesser of its timeoutMs and limits.waitMs",
                permit.target,
                timeout.as_millis()
            );
            Err(HostError::new(reason::TIMEOUT, message))
        })
    }

    async fn file_slot(&self, caller: Caller<'_>, permit: &Permit<'_>) -> Result<FileSlot, HostError> {
        let both = async {
            let of_plugin = caller.connections.clone().acquire_owned().await.ok()?;
            Some([of_plugin, self.connections.clone().acquire_owned().await.ok()?])
        };
        let slot = tokio::time::timeout(caller.api.transport.timeout, both).await;
        slot.ok().flatten().ok_or_else(|| unavailable(permit, self.open_files.egress_is_busy()))
    }
}
