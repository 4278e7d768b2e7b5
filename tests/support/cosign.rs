//! The real cosign, with keys alone.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use homeostat_lab::Programs;

use super::registry::Registry;
use super::{OrFail, Ran, Scratch, block_on};

/// Without these, cosign asks Sigstore's public services.
const SIGN_OFFLINE: [&str; 4] =
    ["--key=cosign.key", "--use-signing-config=false", "--tlog-upload=false", "--yes"];
const VERIFY_OFFLINE: [&str; 2] = ["--key=cosign.pub", "--insecure-ignore-tlog"];

/// Someone with a key pair.
pub struct Signer(Scratch);

impl Signer {
    #[allow(clippy::new_without_default, reason = "each has a different key")]
    pub fn new() -> Self {
        let signer = Self(Scratch::new().unwrap());
        Ran::of(signer.cosign().arg("generate-key-pair")).expect(0, "cosign.pub");
        signer
    }

    fn cosign(&self) -> Command {
        static FOLDER: LazyLock<PathBuf> =
            LazyLock::new(|| block_on(Programs::from_env().package("cosign", "3.0.4")).or_fail("get cosign"));
        let mut command = Command::new(FOLDER.join("cosign"));
        command.current_dir(self.0.path()).env_clear().env("HOME", self.0.path()).env("COSIGN_PASSWORD", "");
        // Go sends all but loopback to a proxy, and none can listen on this port.
        command.env("HTTPS_PROXY", "http://127.0.0.1:0").env("HTTP_PROXY", "http://127.0.0.1:0");
        command
    }

    fn logged_in(&self, registry: &Registry) -> Command {
        fs::write(self.0.path().join("config.json"), registry.docker_config()).unwrap();
        let mut command = self.cosign();
        command.env("DOCKER_CONFIG", self.0.path()).env("SSL_CERT_FILE", registry.authority());
        command
    }

    pub fn public_key(&self) -> PathBuf {
        self.0.path().join("cosign.pub")
    }

    /// For `homeostat run`.
    pub fn flag(&self) -> String {
        format!("--trusted-key={}", self.public_key().display())
    }

    /// Returns the bundle.
    #[track_caller]
    pub fn sign_blob(&self, code: &[u8]) -> String {
        Ran::fed(self.cosign().args(["sign-blob", "--bundle=bundle", "-"]).args(SIGN_OFFLINE), code)
            .says(0, &[]);
        fs::read_to_string(self.0.path().join("bundle")).unwrap()
    }

    pub fn verifies_blob(&self, code: &[u8], bundle: &str) -> bool {
        fs::write(self.0.path().join("bundle"), bundle).unwrap();
        fs::write(self.0.path().join("blob"), code).unwrap();
        Ran::of(self.cosign().args(["verify-blob", "--bundle=bundle", "blob"]).args(VERIFY_OFFLINE)).code == 0
    }

    #[track_caller]
    pub fn sign(&self, registry: &Registry, reference: &str, flags: &[&str]) {
        Ran::of(self.logged_in(registry).args(["sign", reference]).args(SIGN_OFFLINE).args(flags))
            .says(0, &[]);
    }

    /// Signs a statement about it, which is not a signature of it.
    #[track_caller]
    pub fn attest(&self, registry: &Registry, reference: &str) {
        fs::write(self.0.path().join("finding"), r#"{"isSafe": false}"#).unwrap();
        let arguments = ["attest", "--predicate=finding", "--type=https://example.test/scan", reference];
        Ran::of(self.logged_in(registry).args(arguments).args(SIGN_OFFLINE)).says(0, &[]);
    }

    pub fn verifies(&self, registry: &Registry, reference: &str) -> bool {
        Ran::of(self.logged_in(registry).args(["verify", reference]).args(VERIFY_OFFLINE)).code == 0
    }
}
