//! A registry's credentials, from a pull secret or from the user's Docker configuration.

use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Context, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use homeostat_cluster::{Address, Cluster};
use oci_client::secrets::RegistryAuth;
use serde_json::Value;
use tokio::io::AsyncWriteExt;

use crate::builtin;

/// What `docker login` files Docker Hub under.
const DOCKER_HUB: &str = "https://index.docker.io/v1/";

/// No error quotes the Secret's data.
pub async fn of_secret(cluster: &Cluster, name: &str, registry: &str) -> Result<RegistryAuth, String> {
    let address = Address::new(&builtin::secrets(), Some(cluster.namespace()), name);
    let secret = cluster.api().get(&address).await.map_err(|error| error.message)?;
    let secret =
        secret.ok_or_else(|| format!("the pull secret {}/{name} does not exist", cluster.namespace()))?;
    let config =
        BASE64_STANDARD.decode(secret.value()["data"][".dockerconfigjson"].as_str().unwrap_or_default());
    let config = config.ok().and_then(|config| serde_json::from_slice(&config).ok());
    config.and_then(|config| stored(&config, registry)).ok_or_else(|| {
        format!("the pull secret {name} has no login for {registry}; make it with `kubectl create secret docker-registry`")
    })
}

/// What `docker login` left for the registry, if anything.
pub async fn of_user(registry: &str) -> anyhow::Result<RegistryAuth> {
    let folder = std::env::var_os("DOCKER_CONFIG")
        .map(PathBuf::from)
        .or_else(|| Some(dirs::home_dir()?.join(".docker")));
    let Some(path) = folder.map(|folder| folder.join("config.json")).filter(|path| path.exists()) else {
        return Ok(RegistryAuth::Anonymous);
    };
    let text = std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let config: Value =
        serde_json::from_slice(&text).with_context(|| format!("{} is not JSON", path.display()))?;
    let found = match entry(&config["credHelpers"], registry).unwrap_or(&config["credsStore"]).as_str() {
        Some(helper) if !helper.is_empty() => ask(&format!("docker-credential-{helper}"), registry).await?,
        _ => None,
    };
    Ok(found.or_else(|| stored(&config, registry)).unwrap_or(RegistryAuth::Anonymous))
}

async fn ask(program: &str, registry: &str) -> anyhow::Result<Option<RegistryAuth>> {
    let mut command = tokio::process::Command::new(program);
    command.arg("get").stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
    let mut child =
        command.spawn().with_context(|| format!("cannot run {program}, which Docker's config.json names"))?;
    if let Some(mut input) = child.stdin.take() {
        input
            .write_all(if host(registry) == host(DOCKER_HUB) { DOCKER_HUB } else { registry }.as_bytes())
            .await?;
    }
    let output = child.wait_with_output().await?;
    // A helper that has nothing for the registry fails.
    if !output.status.success() {
        return Ok(None);
    }
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    match (answer["Username"].as_str(), answer["Secret"].as_str()) {
        (Some(user), Some(password)) => Ok(Some(RegistryAuth::Basic(user.into(), password.into()))),
        _ => bail!("{program} gave no user name and password for {registry}"),
    }
}

fn host(key: &str) -> &str {
    match key.split_once("://").map_or(key, |(_, rest)| rest).split('/').next().unwrap_or_default() {
        "index.docker.io" | "registry-1.docker.io" => "docker.io",
        host => host,
    }
}

fn entry<'a>(map: &'a Value, registry: &str) -> Option<&'a Value> {
    map.as_object()?.iter().find(|(key, _)| host(key) == host(registry)).map(|(_, entry)| entry)
}

fn stored(config: &Value, registry: &str) -> Option<RegistryAuth> {
    let entry = entry(&config["auths"], registry)?;
    if let (Some(user), Some(password)) = (entry["username"].as_str(), entry["password"].as_str()) {
        return Some(RegistryAuth::Basic(user.into(), password.into()));
    }
    let joined = String::from_utf8(BASE64_STANDARD.decode(entry["auth"].as_str()?).ok()?).ok()?;
    joined.split_once(':').map(|(user, password)| RegistryAuth::Basic(user.into(), password.into()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_login_is_given_only_to_its_own_registry() {
        let config = json!({"auths": {
            "https://index.docker.io/v1/": {"auth": BASE64_STANDARD.encode("hub:a:b")},
            "example.com:5000": {"username": "me", "password": "c"},
        }});
        let basic = |user: &str, password: &str| Some(RegistryAuth::Basic(user.into(), password.into()));
        assert_eq!(stored(&config, "docker.io"), basic("hub", "a:b"));
        assert_eq!(stored(&config, "example.com:5000"), basic("me", "c"));
        assert_eq!(stored(&config, "example.com"), None);
        assert_eq!(stored(&config, "other.example.com:5000"), None);
    }
}
