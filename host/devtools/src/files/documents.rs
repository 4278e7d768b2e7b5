//! Reads Kubernetes objects from files as people keep them: YAML or JSON, alone, in lists or in folders.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use homeostat_core::model::contract::ObjectRef;
use homeostat_core::model::kind::Kind;
use homeostat_core::model::{names, text};
use serde_json::Value;

use crate::files::read::read_input;

const MAX_BYTES: u64 = 256 << 20;
/// Stops a folder that is linked into itself.
const MAX_DEPTH: usize = 16;

pub struct Document {
    /// The file that it came from.
    pub origin: String,
    /// It has the namespace that the file gives, if any.
    pub target: ObjectRef,
    pub object: Value,
}

/// The objects in a file, in a folder and those below it, or, for `-`, on standard input.
pub fn read_all(path: &Path) -> Result<Vec<Document>> {
    let mut documents = Vec::new();
    for file in if path.is_dir() { files_in(path, MAX_DEPTH)? } else { vec![path.to_owned()] } {
        let origin =
            if file == Path::new("-") { "standard input".into() } else { file.display().to_string() };
        for (position, object) in read(&file).with_context(|| origin.clone())?.into_iter().enumerate() {
            let target = target_of(&object).with_context(|| format!("{origin}: object {}", position + 1))?;
            documents.push(Document { origin: origin.clone(), target, object });
        }
    }
    Ok(documents)
}

/// The YAML and JSON files in a folder and `depth` levels below it, in the order of their names.
pub fn files_in(folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).and_then(|entries| entries.collect::<Result<Vec<_>, _>>());
    let mut entries = entries.with_context(|| format!("cannot read {}", folder.display()))?;
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut files = Vec::new();
    for entry in entries {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        match name.rsplit_once('.') {
            _ if name.starts_with('.') => {}
            _ if entry.path().is_dir() && depth > 0 => files.extend(files_in(&entry.path(), depth - 1)?),
            Some((stem, "yaml" | "yml" | "json")) if stem != "kustomization" => files.push(entry.path()),
            _ => {}
        }
    }
    Ok(files)
}

pub fn read(file: &Path) -> Result<Vec<Value>> {
    parse(&read_text(file)?)
}

pub(crate) fn read_text(file: &Path) -> Result<String> {
    Ok(text::decode(&read_input(file, MAX_BYTES)?)?)
}

pub fn parse(text: &str) -> Result<Vec<Value>> {
    // Several JSON values in a row, as jq prints them, are not YAML.
    let json: Result<Vec<Value>, _> = serde_json::Deserializer::from_str(text).into_iter().collect();
    let mut objects = Vec::new();
    for document in json.or_else(|_| from_yaml(text))? {
        unpack(document, &mut objects)?;
    }
    Ok(objects)
}

/// By kubectl's rules. An error quotes no line, which might be a Secret's.
fn from_yaml(text: &str) -> Result<Vec<Value>> {
    let most = text.len().max(1 << 20) * 4;
    let budget = serde_saphyr::budget! {
        max_documents: most, max_nodes: most, max_events: most, max_total_scalar_bytes: most * 4,
        max_depth: 128, enforce_alias_anchor_ratio: false,
    };
    let options = serde_saphyr::options! { legacy_octal_numbers: true, with_snippet: false, budget: budget };
    serde_saphyr::from_multiple_with_options(text, options).map_err(|error| {
        let line = error.location().and_then(|at| text.lines().nth((at.line() as usize).saturating_sub(1)));
        let hint = match line.unwrap_or_default() {
            line if line.contains("{{") => "; that line looks like a template, so render the file first",
            line if line.contains('\u{a0}') => "; that line has a no-break space",
            _ => "",
        };
        anyhow!("{}{hint}", text::cut(&error.render_with_formatter(&serde_saphyr::UserMessageFormatter), 500))
    })
}

fn unpack(mut document: Value, objects: &mut Vec<Value>) -> Result<()> {
    let listed = document["kind"].as_str().and_then(|kind| kind.strip_suffix("List")).map(str::to_owned);
    match (&mut document, listed) {
        (Value::Null, _) => {}
        (Value::Array(list), _) => list.drain(..).try_for_each(|item| unpack(item, objects))?,
        (Value::Object(fields), Some(kind)) if fields.contains_key("items") => {
            let mut items = fields.remove("items").unwrap_or_default();
            // The items of a list straight from the API say nothing of their kind.
            let untyped = items.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut);
            for item in untyped.filter(|_| !kind.is_empty()) {
                item.entry("kind").or_insert_with(|| kind.as_str().into());
                item.entry("apiVersion").or_insert_with(|| fields.get("apiVersion").cloned().into());
            }
            unpack(items, objects)?;
        }
        (Value::Object(_), _) => objects.push(document),
        _ => bail!("a document is not a Kubernetes object. Each needs an apiVersion, a kind and a name"),
    }
    Ok(())
}

pub fn target_of(object: &Value) -> Result<ObjectRef> {
    let field = |pointer: &str| match object.pointer(pointer).unwrap_or(&Value::Null) {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text.as_str()).filter(|text| !text.is_empty())),
        _ => Err(anyhow!("{} must be a string; put it in quotes", pointer[1..].replace('/', "."))),
    };
    let needed = |pointer: &str| {
        field(pointer)?.with_context(|| format!("it has no {}", pointer[1..].replace('/', ".")))
    };
    let kind = Kind::new(needed("/apiVersion")?, needed("/kind")?);
    let (namespace, name) = (field("/metadata/namespace")?, needed("/metadata/name")?);
    ensure!(
        names::is_kind(&kind),
        "{:?} is not a kind and an API version",
        text::cut(&kind.to_string(), 200)
    );
    ensure!(names::is_object_name(name), "{:?} cannot name a {}", text::cut(name, 100), kind.kind);
    ensure!(namespace.is_none_or(names::is_label), "its metadata.namespace cannot name a namespace");
    for map in ["labels", "annotations"] {
        let mut entries = object["metadata"][map].as_object().into_iter().flatten();
        if let Some((key, _)) = entries.find(|(_, value)| !value.is_string() && !value.is_null()) {
            bail!("metadata.{map}[{key:?}] must be a string; put it in quotes");
        }
    }
    Ok(kind.object(namespace, name))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_way_to_keep_two_objects_gives_the_same_two() {
        let both =
            [json!({"apiVersion": "v1", "kind": "A", "mode": 420}), json!({"apiVersion": "v1", "kind": "A"})];
        for text in [
            "# first\n---\napiVersion: v1\nkind: A\nmode: 0644\n---\n---\n{apiVersion: v1, kind: A}\n...\n",
            "kind: List\nitems:\n- <<: &a {apiVersion: v1, kind: A}\n  mode: 420\n- *a\n",
            r#"{"apiVersion": "v1", "kind": "AList", "items": [{"mode": 420}, {}]}"#,
            &format!("{}\n{:#}", both[0], both[1]),
            &json!(both).to_string(),
        ] {
            assert_eq!(parse(text).unwrap(), both, "{text}");
        }
        assert_eq!(parse(&"kind: A\n---\n".repeat(5000)).unwrap().len(), 5000);
    }

    #[test]
    fn a_file_that_cannot_be_read_says_why_and_quotes_no_value() {
        for (text, expected) in [
            ("just text", "not a Kubernetes object"),
            ("data: {a: hunter2}\ndata: {}", "duplicate"),
            ("a: b\n{{- if hunter2 }}\nc: d", "template"),
            ("apiVersion: v1\nkind: A\nmetadata: {name: 12}", "metadata.name must be a string"),
            ("apiVersion: v1\nmetadata: {name: a}", "it has no kind"),
        ] {
            let error = parse(text).and_then(|objects| target_of(&objects[0])).unwrap_err().to_string();
            assert!(error.contains(expected) && !error.contains("hunter2"), "{error}");
        }
    }
}
