//! The sandbox as commands set it up. Its compiler is the hidden `homeostat compile`.

use std::path::PathBuf;

use anyhow::Context;
use homeostat_sandbox::{Compiler, Options, Sandbox};

#[derive(clap::Args)]
pub struct Compilation {
    /// Where compiled code is cached [default: homeostat/compiled in the user's cache folder]
    #[arg(long, value_name = "DIR", env = "HOMEOSTAT_CACHE_DIR")]
    pub cache_dir: Option<PathBuf>,
}

impl Compilation {
    pub fn sandbox(&self) -> anyhow::Result<Sandbox> {
        let options = Options { no_compile_deadline: true, ..self.options()? };
        Sandbox::new(options).context("cannot start the sandbox")
    }

    pub fn options(&self) -> anyhow::Result<Options> {
        // The link leads to this very program, even after an upgrade has replaced the file.
        let program = match PathBuf::from("/proc/self/exe") {
            link if link.exists() => link,
            _ => std::env::current_exe().context("cannot find the homeostat program")?,
        };
        let cache_dir =
            self.cache_dir.clone().or_else(|| Some(dirs::cache_dir()?.join("homeostat/compiled")));
        let compiler = Compiler::Child { program, args: vec!["compile".into()] };
        Ok(Options { cache_dir, compiler, ..Options::default() })
    }
}
