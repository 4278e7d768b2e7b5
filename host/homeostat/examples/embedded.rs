//! The host inside another program: `cargo run --example embedded -- KUBECONFIG webapp.wasm`.

use std::path::Path;

use anyhow::{Result, bail};

/// Runs the WebApp operator until `shutdown` is ready. A product would get `component` from `include_bytes!`.
pub async fn operate(
    kubeconfig: &Path,
    component: Vec<u8>,
    shutdown: impl Future<Output = ()>,
) -> Result<()> {
    let host = homeostat::HostBuilder::new().kubeconfig(kubeconfig).namespace("my-product");
    Ok(host.plugin("webapp", component, "limits: {workers: 2}").run(shutdown).await?)
}

#[tokio::main]
async fn main() -> Result<()> {
    tracing_subscriber::fmt().with_env_filter("homeostat=info").init();
    let [_, kubeconfig, component] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("give a kubeconfig and webapp.wasm");
    };
    let ctrl_c = async { drop(tokio::signal::ctrl_c().await) };
    operate(kubeconfig.as_ref(), std::fs::read(component)?, ctrl_c).await
}
