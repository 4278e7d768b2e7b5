//! A real Prometheus and promtool.

use std::fs;
use std::path::Path;
use std::process::Command;

use homeostat_lab::Process;

use crate::support::*;

pub fn program(name: &str) -> Command {
    Command::new(programs::prometheus(name))
}

pub struct Prometheus {
    process: Process,
    folder: Scratch,
}

impl Prometheus {
    pub fn scraping(host: &Host, rules: &Path) -> Self {
        let folder = Scratch::new().unwrap();
        let job =
            json!({"job_name": "homeostat", "static_configs": [{"targets": [host.address().unwrap()]}]});
        let global = json!({"scrape_interval": "2s", "evaluation_interval": "2s"});
        let config = json!({"global": global, "rule_files": [rules], "scrape_configs": [job]});
        fs::write(folder.path().join("prometheus.yml"), config.to_string()).unwrap();
        let mut command = program("prometheus");
        command.current_dir(folder.path());
        command.args([
            "--config.file=prometheus.yml",
            "--storage.tsdb.path=data",
            "--web.listen-address=127.0.0.1:0",
        ]);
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
