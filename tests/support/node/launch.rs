//! Turns a container's spec into a command: its volumes, its environment and its words.

use std::{
    collections::BTreeMap,
    env, fs,
    net::Ipv4Addr,
    path::{Path, PathBuf},
    process::Command,
};

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use super::{CLAIM, NAME, Node, image::Image, items, pod::Pod, text};
use crate::support::{Api, CONFIG_MAP, Kind, SECRET, object};

/// What one run of a container has around it. Its probes and exec have the same.
#[derive(Clone)]
pub struct Launch {
    pub image: Image,
    pub address: Ipv4Addr,
    pub termination_message: PathBuf,
    directory: PathBuf,
    env: BTreeMap<String, String>,
    /// Text in a container's words, and what takes its place. The longest come first.
    rewrites: Vec<(String, String)>,
}

impl Launch {
    /// An error says what the container waits for.
    pub fn prepare(node: &Node, pod: &Pod, container: &Value, image: Image) -> Result<Self, String> {
        let (api, object) = (node.api.within(&pod.namespace), pod.object());
        let directory = pod.folder.join("containers").join(text(&container["name"]));
        empty(&directory);
        let termination_message = directory.join("termination-log");
        let mut rewrites = vec![
            ("0.0.0.0".to_owned(), pod.address.to_string()),
            ("[::]".to_owned(), pod.address.to_string()),
            ("127.0.0.1".to_owned(), pod.localhost.to_string()),
            ("localhost".to_owned(), pod.localhost.to_string()),
            (
                text(&container["terminationMessagePath"]).to_owned(),
                termination_message.display().to_string(),
            ),
        ];
        for mount in items(&container["volumeMounts"]) {
            let volume =
                items(&object["spec"]["volumes"]).iter().find(|volume| volume["name"] == mount["name"]);
            let mut path = provide(node, pod, volume.unwrap_or(&Value::Null))?;
            if let Some(part) = mount["subPath"].as_str() {
                path.push(part);
                // It fails where the part is a file of the volume.
                _ = fs::create_dir_all(&path);
            }
            rewrites.push((
                text(&mount["mountPath"]).trim_end_matches('/').to_owned(),
                path.display().to_string(),
            ));
        }
        rewrites.retain(|(from, _)| !from.is_empty());
        rewrites.sort_by_key(|(from, _)| std::cmp::Reverse(from.len()));

        let env = BTreeMap::from([
            ("HOSTNAME".to_owned(), pod.name.clone()),
            ("HOSTS_FILE".to_owned(), node.hosts_file().display().to_string()),
        ]);
        let mut launch = Self { image, address: pod.address, termination_message, directory, env, rewrites };
        for source in items(&container["envFrom"]) {
            let data = match source.get("secretRef") {
                Some(secret) => data_of(&api, SECRET, &secret["name"], secret)?,
                None => data_of(&api, CONFIG_MAP, &source["configMapRef"]["name"], &source["configMapRef"])?,
            };
            launch.env.extend(
                data.into_iter().map(|(key, value)| (text(&source["prefix"]).to_owned() + &key, value)),
            );
        }
        for variable in items(&container["env"]) {
            let value = match variable.get("valueFrom") {
                Some(source) => referenced(&api, pod, source)?,
                None => Some(launch.word(text(&variable["value"]))),
            };
            launch.env.extend(value.map(|value| (text(&variable["name"]).to_owned(), value)));
        }
        if let Some(directory) = container["workingDir"].as_str().map(|path| launch.rewrite(path))
            && Path::new(&directory).starts_with(node.folder.path())
        {
            launch.directory = directory.into();
        }
        Ok(launch)
    }

    pub fn main_command(&self, container: &Value) -> Result<Command, String> {
        let words = |key: &str| items(&container[key]).iter().map(|word| self.word(text(word))).collect();
        let line = self.image.command_line(words("command"), words("args"));
        let has = |word: &str| line.iter().any(|other| other.contains(word));
        if has("redis-server") && (!has("--bind") || line.iter().any(|word| word == "*")) {
            return Err("redis-server would listen beyond loopback: give it `--bind 0.0.0.0`".to_owned());
        }
        self.command(&line)
    }

    /// The words must be rewritten already.
    pub fn command(&self, line: &[String]) -> Result<Command, String> {
        let (program, arguments) = line.split_first().ok_or("there is no command")?;
        let mut command = Command::new(self.image.find(program)?);
        command.args(arguments).current_dir(&self.directory).env_clear().envs(&self.env);
        command.env("PATH", env::join_paths(self.image.search_path()).unwrap());
        if cfg!(target_arch = "aarch64") {
            // etcd 3.4 does not start on Arm without it.
            command.env("ETCD_UNSUPPORTED_ARCH", "arm64");
        }
        Ok(command)
    }

    /// Rewrites a word of the spec, and expands its `$(VAR)` as the kubelet does.
    pub fn word(&self, word: &str) -> String {
        let (word, mut expanded) = (self.rewrite(word), String::new());
        let mut rest = word.as_str();
        while let Some((before, after)) = rest.split_once('$') {
            expanded += before;
            let reference = after.strip_prefix('(').and_then(|inner| inner.split_once(')'));
            let known = reference.and_then(|(name, after)| Some((self.env.get(name)?.as_str(), after)));
            let (value, after) = known.unwrap_or(("$", after.strip_prefix('$').unwrap_or(after)));
            expanded += value;
            rest = after;
        }
        expanded + rest
    }

    /// Replaces each mount path and address that is not part of a longer name.
    pub fn rewrite(&self, word: &str) -> String {
        let in_name = |c: char| c.is_alphanumeric() || "._-".contains(c);
        let (mut rewritten, mut rest) = (String::new(), word);
        while let Some(next) = rest.chars().next() {
            let starts = !word[..word.len() - rest.len()].ends_with(|c| in_name(c) || c == ')' || c == '}');
            let found = self.rewrites.iter().filter(|_| starts).find_map(|(from, to)| {
                Some((to.as_str(), rest.strip_prefix(from).filter(|after| !after.starts_with(in_name))?))
            });
            let (piece, after) = found.unwrap_or_else(|| rest.split_at(next.len_utf8()));
            rewritten += piece;
            rest = after;
        }
        rewritten
    }
}

/// None for an optional key that is absent.
fn referenced(api: &Api, pod: &Pod, source: &Value) -> Result<Option<String>, String> {
    for (field, kind) in [("secretKeyRef", SECRET), ("configMapKeyRef", CONFIG_MAP)] {
        if let Some(reference) = source.get(field) {
            return match data_of(api, kind, &reference["name"], reference)?.remove(text(&reference["key"])) {
                None if reference["optional"] != true => Err(format!("no such key: {reference}")),
                value => Ok(value),
            };
        }
    }
    let (object, path) = (pod.object(), text(&source["fieldRef"]["fieldPath"]));
    let (fields, key) =
        path.split_once("['").map_or((path, None), |(map, key)| (map, key.strip_suffix("']")));
    Ok(Some(match path {
        "" => return Err(format!("the process node cannot give {source}")),
        "status.podIP" | "status.podIPs" => pod.address.to_string(),
        "status.hostIP" => Ipv4Addr::LOCALHOST.to_string(),
        "spec.nodeName" => NAME.to_owned(),
        _ => text(fields.split('.').chain(key).fold(&*object, |value, field| &value[field])).to_owned(),
    }))
}

fn data_of(
    api: &Api,
    kind: Kind,
    name: &Value,
    reference: &Value,
) -> Result<BTreeMap<String, String>, String> {
    let object = match api.try_get(kind, text(name)) {
        Err(error) if error.is_not_found() && reference["optional"] == true => Value::Null,
        answer => answer.map_err(|error| error.message)?,
    };
    let read = |value: &Value| match kind {
        SECRET => String::from_utf8_lossy(&STANDARD.decode(text(value)).unwrap()).into_owned(),
        _ => text(value).to_owned(),
    };
    Ok(object["data"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, value)| (key.clone(), read(value)))
        .collect())
}

/// The folder of a volume. That of a Secret or a ConfigMap is filled anew; one of another type is empty.
fn provide(node: &Node, pod: &Pod, volume: &Value) -> Result<PathBuf, String> {
    let api = node.api.within(&pod.namespace);
    let mut folder = pod.folder.join("volumes").join(text(&volume["name"]));
    if let Some(name) = volume["persistentVolumeClaim"]["claimName"].as_str() {
        let claim = api.try_get(CLAIM, name).map_err(|error| error.message)?;
        folder = node.claim_folder(&claim);
        if claim["spec"]["volumeName"].is_null() {
            api.try_apply(volume_for(&claim, &folder)).map_err(|error| error.message)?;
        }
    }
    fs::create_dir_all(&folder).map_err(|error| error.to_string())?;
    for (field, kind, name) in [("secret", SECRET, "secretName"), ("configMap", CONFIG_MAP, "name")] {
        let Some(source) = volume.get(field) else { continue };
        for (key, value) in data_of(&api, kind, &source[name], source)? {
            let chosen = items(&source["items"]).iter().find(|item| item["key"] == *key);
            if chosen.is_some() || source["items"].is_null() {
                let file = folder.join(chosen.map_or(&*key, |item| text(&item["path"])));
                let written =
                    fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(&file, value));
                written.map_err(|error| error.to_string())?;
            }
        }
    }
    Ok(folder)
}

/// The controller manager binds the claim to it.
fn volume_for(claim: &Value, folder: &Path) -> Value {
    let (metadata, wanted) = (&claim["metadata"], &claim["spec"]);
    let spec = json!({
        "claimRef": {"namespace": metadata["namespace"], "name": metadata["name"], "uid": metadata["uid"]},
        "capacity": wanted["resources"]["requests"],
        "accessModes": wanted["accessModes"],
        "storageClassName": text(&wanted["storageClassName"]),
        "hostPath": {"path": folder},
    });
    object(("v1", "PersistentVolume"), &format!("pvc-{}", text(&metadata["uid"])), json!({"spec": spec}))
}

pub fn empty_disks(node: &Node, pod: &Pod) {
    for volume in items(&pod.object()["spec"]["volumes"]) {
        if volume.get("emptyDir").or(volume.get("persistentVolumeClaim")).is_some() {
            empty(&provide(node, pod, volume).unwrap());
        }
    }
}

fn empty(folder: &Path) {
    _ = fs::remove_dir_all(folder);
    fs::create_dir_all(folder).unwrap();
}
