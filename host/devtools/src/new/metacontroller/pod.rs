//! The Pod behind a webhook's Service, and the files and variables that its containers get.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use homeostat_core::model::json::{items, text};
use serde_json::Value;

use super::sources::{may_be_in, name_of, namespace_of};
use super::webhook::{Token, Webhook};

const WORKLOADS: [&str; 5] = ["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Pod"];

/// Text by its name or path.
pub(super) type Texts = BTreeMap<String, String>;

pub(super) struct Pod<'a> {
    pub workload: &'a Value,
    objects: &'a [Value],
}

fn template(workload: &Value) -> &Value {
    if workload["kind"] == "Pod" { workload } else { &workload["spec"]["template"] }
}

impl<'a> Pod<'a> {
    pub fn behind(webhook: &Webhook, objects: &'a [Value]) -> Result<Self> {
        let name = webhook.service.as_str();
        let service = named(objects, "Service", &webhook.namespace, name).with_context(|| {
            format!("the Service {name} is not among the files, so there is no telling which code it runs")
        })?;
        let selector = service["spec"]["selector"].as_object().filter(|selector| !selector.is_empty());
        let is_selected = |workload: &&Value| {
            let labels = &template(workload)["metadata"]["labels"];
            WORKLOADS.contains(&text(&workload["kind"]))
                && may_be_in(workload, namespace_of(service))
                && selector.is_some_and(|selector| selector.iter().all(|(key, value)| labels[key] == *value))
        };
        let workload = objects.iter().find(is_selected);
        let workload =
            workload.with_context(|| format!("the Service {name} selects no workload among the files"))?;
        Ok(Self { workload, objects })
    }

    pub fn containers(&self) -> &'a [Value] {
        items(&template(self.workload)["spec"]["containers"])
    }

    /// The files that it mounts from ConfigMaps. One that is made by hand has the scripts in the folder `beside`.
    pub fn files(&self, container: &Value, beside: &Path) -> Result<Texts> {
        let mut files = Texts::new();
        for (mount, volume) in self.mounts(container) {
            let source = &volume["configMap"];
            let Some(name) = source["name"].as_str() else { continue };
            let data = match self.config_map(name)? {
                Some(data) => data,
                None => scripts_in(beside)?,
            };
            ensure!(
                !data.is_empty() || source["optional"] == true,
                "the ConfigMap {name} is not among the files"
            );
            for (key, contents) in data {
                files.extend(path_of(mount, source, &key).map(|path| (path, contents)));
            }
        }
        Ok(files)
    }

    /// The files that hold one of the controllers' tokens. It refuses the volumes that a plugin cannot do without.
    pub fn token_files(&self, container: &Value, tokens: &[Token], is_tls: bool) -> Result<Texts> {
        let mut files = Texts::new();
        for (mount, volume) in self.mounts(container) {
            let (at, secret) = (text(&mount["mountPath"]), text(&volume["secret"]["secretName"]));
            let held: Vec<&Token> = tokens.iter().filter(|token| token.secret == secret).collect();
            for token in &held {
                files.extend(
                    path_of(mount, &volume["secret"], &token.key).map(|path| (path, token.stand_in())),
                );
            }
            if !held.is_empty() || volume["configMap"].is_object() || volume["emptyDir"].is_object() {
                continue;
            }
            ensure!(
                !secret.is_empty(),
                "it mounts a volume at {at}, and a plugin has only its project's files"
            );
            ensure!(
                is_tls,
                "it mounts the Secret {secret}, and a plugin holds none. Have `customize` ask for it"
            );
            eprintln!(
                "note: the Secret {secret:?} is taken to be for TLS, so the script will find nothing at {at:?}"
            );
        }
        Ok(files)
    }

    /// A variable that has no value here is left out, unless `code` names it.
    pub fn environment(&self, container: &Value, tokens: &[Token], code: &str) -> Result<Texts> {
        let mut variables = Texts::new();
        for source in items(&container["envFrom"]) {
            let Some(data) = self.config_map(text(&source["configMapRef"]["name"]))? else {
                bail!("its envFrom names a Secret, or a ConfigMap that is not among the files");
            };
            let prefix = text(&source["prefix"]);
            variables.extend(data.into_iter().map(|(key, value)| (format!("{prefix}{key}"), value)));
        }
        for variable in items(&container["env"]) {
            let (name, from) = (text(&variable["name"]), &variable["valueFrom"]);
            let (in_map, in_secret) = (&from["configMapKeyRef"], &from["secretKeyRef"]);
            let token = tokens.iter().find(|it| in_secret["name"] == it.secret && in_secret["key"] == it.key);
            let value = if from.is_null() {
                Some(text(&variable["value"]).to_owned()).filter(|value| !value.contains("$("))
            } else {
                let data = self.config_map(text(&in_map["name"]))?;
                data.and_then(|mut data| data.remove(text(&in_map["key"])))
                    .or_else(|| token.map(Token::stand_in))
            };
            ensure!(
                value.is_some() || !code.contains(name),
                "its variable {name} has no fixed value among the files. Give it one, or if it is secret, have \
                 `customize` ask for its Secret"
            );
            variables.extend(value.map(|value| (name.to_owned(), value)));
        }
        Ok(variables)
    }

    fn mounts<'b>(&'b self, container: &'b Value) -> Vec<(&'b Value, &'b Value)> {
        let volumes = items(&template(self.workload)["spec"]["volumes"]);
        let mounts = items(&container["volumeMounts"]).iter();
        mounts
            .filter_map(|mount| Some((mount, volumes.iter().find(|it| it["name"] == mount["name"])?)))
            .collect()
    }

    fn config_map(&self, name: &str) -> Result<Option<Texts>> {
        let Some(found) = named(self.objects, "ConfigMap", namespace_of(self.workload), name) else {
            return Ok(None);
        };
        ensure!(
            found["binaryData"].is_null(),
            "the ConfigMap {name} has binaryData, and only text is copied"
        );
        let data = found["data"].as_object().into_iter().flatten();
        Ok(Some(data.map(|(key, value)| (key.clone(), text(value).to_owned())).collect()))
    }
}

fn named<'a>(objects: &'a [Value], kind: &str, namespace: &str, name: &str) -> Option<&'a Value> {
    objects
        .iter()
        .find(|object| object["kind"] == kind && name_of(object) == name && may_be_in(object, namespace))
}

/// Where a key of a ConfigMap or a Secret is in the container. None where the mount leaves it out.
fn path_of(mount: &Value, source: &Value, key: &str) -> Option<String> {
    let path = match items(&source["items"]) {
        [] => key,
        chosen => text(&chosen.iter().find(|item| item["key"] == key)?["path"]),
    };
    let below = Path::new(path).strip_prefix(text(&mount["subPath"])).ok()?.to_str()?;
    let at = text(&mount["mountPath"]).trim_end_matches('/');
    Some(if below.is_empty() { at.to_owned() } else { format!("{at}/{below}") })
}

/// As `kubectl create configmap --from-file` would have them.
fn scripts_in(folder: &Path) -> Result<Texts> {
    let mut scripts = Texts::new();
    for entry in fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if [".py", ".js", ".jsonnet"].into_iter().any(|ending| name.ends_with(ending)) {
            let code = fs::read_to_string(entry.path()).with_context(|| format!("cannot read {name}"))?;
            scripts.insert(name, code);
        }
    }
    Ok(scripts)
}
