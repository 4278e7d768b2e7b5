//! Turns a component into native code, in this process or in a child.
//!
//! The child reads whether to skip optimization, its number of threads, the component's length and its bytes from
//! stdin, and writes the code to stdout.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{ExitCode, Stdio};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use homeostat_core::budget::Claim;
use homeostat_core::model::text::cut;
use rustix::process::{Resource, Rlimit};
use tokio::io::AsyncWriteExt;
use wasmtime::Engine;

use crate::blocking::blocking;
use crate::error::Error;

/// The child's exit code for a component that is not valid.
const INVALID: u8 = 65;
const CHILD_MEMORY_BYTES: u64 = 4 << 30;
/// Passes go first, but someone is waiting for a compilation too.
const CHILD_NICENESS: i32 = 5;
const MEMORY_POLL: Duration = Duration::from_millis(10);

#[derive(Clone, Debug, Default)]
pub enum Compiler {
    /// A compilation past its time limit is refused but runs on, and its memory may stay with the process.
    #[default]
    InProcess,
    /// A program that calls [`compile_as_child`]. It is killed at the time limit, or if it outgrows its memory.
    Child { program: PathBuf, args: Vec<OsString> },
}

pub struct Job {
    pub component: Bytes,
    pub threads: usize,
    /// What a child may hold.
    pub memory_bytes: usize,
    /// For a compilation that runs on after it has been given up.
    pub claim: Arc<Claim>,
}

impl Compiler {
    /// None where it outgrew its memory.
    pub(crate) async fn compile(&self, engine: &Engine, job: Job) -> Result<Option<Vec<u8>>, Error> {
        match self {
            Self::InProcess => {
                let engine = engine.clone();
                blocking(move || {
                    let _claim = job.claim;
                    precompile(&engine, &job.component, job.threads).map(Some)
                })
                .await?
            }
            Self::Child { program, args } => {
                in_child(program, args, crate::engine::is_unoptimized(engine), &job).await
            }
        }
    }
}

fn precompile(engine: &Engine, component: &[u8], threads: usize) -> Result<Vec<u8>, Error> {
    let threads = rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(Error::host)?;
    let compiled = threads.install(|| engine.precompile_component(component));
    compiled.map_err(|error| Error::Invalid(cut(&format!("{error:#}"), 1000)))
}

/// Ready once the process holds more than this. Only Linux tells, and no limit of its own counts resident memory.
async fn outgrows(process: Option<u32>, bytes: usize) {
    let resident = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", process?)).ok()?;
        let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:"))?;
        line.split_whitespace().next()?.parse::<usize>().ok().map(|kib| kib << 10)
    };
    while resident().is_none_or(|resident| resident <= bytes) {
        tokio::time::sleep(MEMORY_POLL).await;
    }
}

async fn in_child(
    program: &Path,
    args: &[OsString],
    unoptimized: bool,
    job: &Job,
) -> Result<Option<Vec<u8>>, Error> {
    let failed = |cause: String| Error::Host(format!("the compiler {} {cause}", program.display()));
    let mut child = tokio::process::Command::new(program)
        .args(args)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .map_err(|error| failed(format!("did not start: {error}")))?;
    // Held open to the end, because the child takes its closing to mean that the host has died.
    let mut stdin = child.stdin.take().ok_or_else(|| failed("has no stdin".into()))?;
    let sending = async {
        stdin.write_u8(unoptimized.into()).await?;
        stdin.write_u64_le(job.threads as u64).await?;
        stdin.write_u64_le(job.component.len() as u64).await?;
        stdin.write_all(&job.component).await
    };
    let outgrown = outgrows(child.id(), job.memory_bytes);
    // If sending fails, the child's stderr says why.
    let output = tokio::select! {
        (_, output) = async { tokio::join!(sending, child.wait_with_output()) } => output,
        () = outgrown => return Ok(None),
    };
    let output = output.map_err(|error| failed(format!("was lost: {error}")))?;
    let stderr = cut(String::from_utf8_lossy(&output.stderr).trim(), 1100);
    match output.status.code() {
        Some(0) => Ok(Some(output.stdout)),
        Some(code) if code == i32::from(INVALID) => Err(Error::Invalid(stderr)),
        _ => Err(failed(format!("ended with {}: {stderr}", output.status))),
    }
}

/// The whole of the program that [`Compiler::Child`] names.
pub fn compile_as_child() -> ExitCode {
    // Where the system refuses either of these, compiling is still worth doing.
    _ = rustix::process::nice(CHILD_NICENESS);
    let memory = Some(CHILD_MEMORY_BYTES);
    _ = rustix::process::setrlimit(Resource::Data, Rlimit { current: memory, maximum: memory });
    serve().unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::FAILURE
    })
}

fn serve() -> io::Result<ExitCode> {
    let (mut unoptimized, mut threads, mut length, mut bytes) = ([0], [0; 8], [0; 8], Vec::new());
    io::stdin().read_exact(&mut unoptimized)?;
    io::stdin().read_exact(&mut threads)?;
    io::stdin().read_exact(&mut length)?;
    io::stdin().take(u64::from_le_bytes(length)).read_to_end(&mut bytes)?;
    std::thread::spawn(|| {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        std::process::exit(1);
    });
    let engine = if unoptimized == [0] { crate::engine::optimizing() } else { crate::engine::unoptimized() };
    match precompile(&engine.map_err(io::Error::other)?, &bytes, u64::from_le_bytes(threads) as usize) {
        Ok(code) => {
            io::stdout().write_all(&code).and_then(|()| io::stdout().flush()).map(|()| ExitCode::SUCCESS)
        }
        Err(Error::Invalid(why)) => {
            eprintln!("{why}");
            Ok(ExitCode::from(INVALID))
        }
        Err(error) => Err(io::Error::other(error)),
    }
}
