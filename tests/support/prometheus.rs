//! A real Prometheus and promtool.

use std::ffi::OsStr;
use std::fs;
use std::process::Command;

use homeostat_lab::Process;

use super::{OrFail, PATIENCE, Scratch, Value, block_on, programs};

pub fn program(name: &str) -> Command {
    Command::new(programs::prometheus(name))
}

pub struct Prometheus {
    process: Process,
    folder: Scratch,
}

impl Prometheus {
    /// Runs it in `folder`, and has it listen on loopback.
    pub fn start(folder: Scratch, args: &[impl AsRef<OsStr>]) -> Self {
        let mut command = program("prometheus");
        command.current_dir(folder.path()).args(args).arg("--web.listen-address=127.0.0.1:0");
        Self { process: Process::start(&mut command, &folder.path().join("log")).unwrap(), folder }
    }

    /// The `data` of an answer from its HTTP API.
    pub fn ask(&mut self, path: &str, query: &[(&str, &str)]) -> Result<Value, String> {
        self.process.check().or_fail("run Prometheus");
        let log = fs::read_to_string(self.folder.path().join("log")).unwrap();
        let line = log.lines().find(|line| line.contains("\"Listening on\"")).ok_or(log.as_str())?;
        let address = line.rsplit_once("address=").ok_or(line)?.1.split(' ').next().unwrap();
        let url = reqwest::Url::parse_with_params(&format!("http://{address}/api/v1/{path}"), query).unwrap();
        let exchange = async {
            let client =
                reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(PATIENCE).build()?;
            client.get(url).send().await?.text().await
        };
        let text = block_on(exchange).map_err(|error: reqwest::Error| error.to_string())?;
        let mut answer: Value = serde_json::from_str(&text).map_err(|_| text.clone())?;
        if answer["status"] == "success" { Ok(answer["data"].take()) } else { Err(text) }
    }
}
