//! `--trusted-key`.

use std::path::Path;

use anyhow::Context;
use homeostat_devtools::files::read::read_input;
use homeostat_runtime::delivery::signature::TrustedKeys;

const MAX_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
#[group(skip)]
pub struct KeyFlags {
    /// Accept only plugins that one of these cosign public keys has signed: a PEM file, or env://VARIABLE. May be repeated
    #[arg(long, value_name = "KEY")]
    trusted_key: Vec<String>,
}

impl KeyFlags {
    /// Empty without the flag.
    pub fn read(&self) -> anyhow::Result<TrustedKeys> {
        self.trusted_key.iter().map(|key| read(key).with_context(|| format!("--trusted-key {key}"))).collect()
    }
}

fn read(key: &str) -> anyhow::Result<TrustedKeys> {
    let pem = match key.strip_prefix("env://") {
        Some(variable) => std::env::var(variable)?.into(),
        None => read_input(Path::new(key), MAX_BYTES)?,
    };
    Ok(TrustedKeys::parse(&pem)?)
}
