//! Builds a Go plugin, or an engine, with the standard toolchain.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use homeostat_lab::Programs;

use super::built::Built;
use super::tool::{Tool, utf8};

const GO: Tool = Tool {
    program: "go",
    install_hint: if cfg!(target_os = "macos") {
        "Install Go 1.26 or later with `brew install go`"
    } else {
        "Install Go 1.26 or later from https://go.dev/dl, or with `sudo snap install go --classic`"
    },
};

/// The minor version that the SDK and the engines need.
const OLDEST_GO: u32 = 26;
/// On conda-forge. It needs no C compiler.
const GO_PACKAGE: &str = "go-nocgo";

/// What the user has set for their own Go, and their own modules, is not for an engine.
const ISOLATED: [(&str, &str); 4] =
    [("GOROOT", ""), ("GOTOOLCHAIN", "local"), ("GOWORK", "off"), ("GOFLAGS", "-mod=readonly")];

const TARGET: [(&str, &str); 3] = [("GOOS", "wasip1"), ("GOARCH", "wasm"), ("CGO_ENABLED", "0")];

/// `-w` drops DWARF and keeps the function names that backtraces show; a panic's lines come from Go's own tables.
/// The other flags make the same source give the same bytes, in any folder and at any commit.
const BUILD: [&str; 5] =
    ["build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-ldflags=-w -buildid="];

/// Prints the source files of the project, and of the modules that `replace` or a workspace puts beside it.
const LIST: [&str; 5] = [
    "list",
    "-e",
    "-deps",
    "-buildvcs=false",
    "-f={{if and .Module (or .Module.Main .Module.Replace)}}{{range .GoFiles}}{{$.Dir}}/{{.}}\n{{end}}{{end}}",
];

pub(super) async fn build(dir: &Path) -> Result<Built> {
    let go_mod = fs::read_to_string(dir.join("go.mod")).context("cannot read its go.mod")?;
    let name = name_in(&go_mod).context("its go.mod has no line such as `module my-operator`")?;
    let (module, sources) =
        tokio::try_join!(compile(&GO, &TARGET, dir), GO.output_with(&TARGET, &LIST, dir))?;
    let sources = sources.lines().filter(|line| !line.is_empty()).map(PathBuf::from).collect();
    Ok(Built { name: name.to_owned(), component: super::wrap::component(&module)?, sources })
}

/// With the Go on `PATH` if that is new enough, and else with one from conda-forge.
pub(super) async fn compile_engine(dir: &Path) -> Result<Vec<u8>> {
    let env = [&TARGET[..], &ISOLATED].concat();
    let version = GO.output_with(&ISOLATED, &["version"], dir).await.unwrap_or_default();
    if minor_version(&version) >= Some(OLDEST_GO) {
        return compile(&GO, &env, dir).await;
    }
    let folder = Programs::from_env().package(GO_PACKAGE, &format!("1.{OLDEST_GO}")).await;
    let folder = folder.with_context(|| format!("cannot fetch Go. {}", GO.install_hint))?;
    compile(&Tool { program: utf8(&folder.join("go"))?, ..GO }, &env, dir).await
}

async fn compile(go: &Tool<'_>, env: &[(&str, &str)], dir: &Path) -> Result<Vec<u8>> {
    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let path = scratch.path().join("module.wasm");
    go.output_with(env, &[&BUILD[..], &["-o", utf8(&path)?]].concat(), dir).await?;
    fs::read(&path).context("go made no module")
}

/// In what `go version` prints.
fn minor_version(text: &str) -> Option<u32> {
    text.split_once("go1.")?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// The last part of the module's path that is not a major version, as `go build` names a program.
fn name_in(go_mod: &str) -> Option<&str> {
    let mut lines = go_mod.lines().map(str::split_whitespace);
    let path = lines.find_map(|mut words| words.next().filter(|word| *word == "module").and(words.next()))?;
    let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let mut parts = path.trim_matches('"').rsplit('/');
    parts.clone().find(|part| !is_version(part)).or(parts.next())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_minor_version_is_read_from_a_release_or_from_a_build_of_gos_own_source() {
        assert_eq!(minor_version("go version go1.9.7 linux/amd64"), Some(9));
        assert_eq!(minor_version("go version devel go1.27-0a1b2c darwin/arm64"), Some(27));
        assert_eq!(minor_version(""), None);
    }

    #[test]
    fn a_project_is_named_after_the_end_of_its_module_path() {
        assert_eq!(name_in("module web\n\ngo 1.26\n"), Some("web"));
        assert_eq!(name_in("// module old\nmodule \"example.com/ops/vault/v2\" // why\n"), Some("vault"));
        assert_eq!(name_in("module v2"), Some("v2"));
        assert_eq!(name_in("go 1.26\n"), None);
    }
}
