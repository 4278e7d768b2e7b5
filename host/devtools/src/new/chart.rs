//! Gets a Helm chart's files from a folder, an archive or a registry, and checks that its dependencies are among them.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use flate2::read::GzDecoder;
use homeostat_core::model::shell;
use homeostat_runtime::delivery::oci;
use serde::Deserialize;

use crate::build::{Files, MAX_CHART_BYTES, read_chart};

const METADATA: &str = "Chart.yaml";
/// Where a chart of `apiVersion: v1` lists its dependencies.
const REQUIREMENTS: &str = "requirements.yaml";
/// Today's, and that of Helm's first releases with registries.
const LAYER_TYPES: [&str; 2] =
    ["application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"];

pub(super) struct Chart {
    pub version: Option<String>,
    pub files: Files,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    name: Option<String>,
    version: Option<String>,
    dependencies: Option<Vec<Dependency>>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
}

impl Chart {
    pub fn is_in(folder: &Path) -> bool {
        folder.join(METADATA).is_file()
    }

    pub fn read(folder: &Path) -> Result<Self> {
        let remedy = format!("Run `helm dependency update {}`", shell::quote(&folder.to_string_lossy()));
        Self::of(read_chart(folder)?, &remedy)
    }

    pub fn unpack(archive: &[u8]) -> Result<Self> {
        Self::of(files_in(archive)?, "Package it with `helm package --dependency-update`")
    }

    pub async fn pull(reference: &str, plain_http: bool) -> Result<Self> {
        // A tag cannot hold the + of a version, so Helm writes _ for it.
        let parsed: oci::Reference = reference.replace('+', "_").parse()?;
        ensure!(
            parsed.digest.is_some() || reference.rsplit('/').next().is_some_and(|last| last.contains(':')),
            "it names no version. Write it as {reference}:VERSION"
        );
        Self::unpack(&oci::pull_layer(&parsed, &LAYER_TYPES, plain_http, MAX_CHART_BYTES as usize).await?)
    }

    fn of(files: Files, remedy: &str) -> Result<Self> {
        ensure!(files.contains_key(METADATA), "it has no {METADATA}, or its .helmignore leaves that out");
        let (own, present) = (metadata(&files, METADATA)?, subcharts(&files)?);
        let wanted = [own.dependencies, metadata(&files, REQUIREMENTS)?.dependencies];
        let wanted = wanted.into_iter().flatten().flatten().map(|dependency| dependency.name);
        let missing = Vec::from_iter(wanted.filter(|name| !present.contains(name)));
        ensure!(
            missing.is_empty(),
            "it depends on {}, which its charts/ lacks. {remedy}",
            missing.join(", ")
        );
        Ok(Self { version: own.version, files })
    }
}

/// Empty where there is no such file.
fn metadata(files: &Files, path: &str) -> Result<Metadata> {
    let text = String::from_utf8_lossy(files.get(path).map_or(&[][..], Vec::as_slice));
    let duplicate_keys = serde_saphyr::DuplicateKeyPolicy::LastWins;
    let options = serde_saphyr::options! { duplicate_keys: duplicate_keys, with_snippet: false };
    let documents: Vec<Metadata> =
        serde_saphyr::from_multiple_with_options(&text, options).with_context(|| path.to_owned())?;
    Ok(documents.into_iter().next().unwrap_or_default())
}

/// The names of the charts in charts/, which need not be those of their folders or archives.
fn subcharts(files: &Files) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for (path, contents) in files {
        let found = match Vec::from_iter(path.split('/'))[..] {
            ["charts", name, ..] if name.starts_with(['_', '.']) => continue,
            ["charts", _, METADATA] => metadata(files, path)?,
            ["charts", name] if name.ends_with(".tgz") => files_in(contents)
                .and_then(|files| metadata(&files, METADATA))
                .with_context(|| path.clone())?,
            _ => continue,
        };
        names.extend(found.name);
    }
    Ok(names)
}

/// By their paths below the archive's top folder. None of them leads out of it.
fn files_in(archive: &[u8]) -> Result<Files> {
    const DAMAGED: &str = "it is not a whole .tgz archive";
    let mut archive = tar::Archive::new(GzDecoder::new(archive).take(2 * MAX_CHART_BYTES));
    let (mut files, mut size) = (Files::new(), 0u64);
    for entry in archive.entries().context(DAMAGED)? {
        let mut entry = entry.context(DAMAGED)?;
        let kind = entry.header().entry_type();
        if kind.is_dir() || kind.is_pax_global_extensions() {
            continue;
        }
        let name = String::from_utf8_lossy(&entry.path_bytes()).replace('\\', "/");
        let parts = Vec::from_iter(name.split('/').skip(1).filter(|part| !["", "."].contains(part)));
        if parts.is_empty() || parts.contains(&"..") {
            bail!("it holds {name:?}, which is outside the chart's folder");
        }
        ensure!(kind.is_file(), "it holds {name:?}, which is neither a file nor a folder");
        size = size.saturating_add(entry.size());
        ensure!(size <= MAX_CHART_BYTES, "it is larger than the limit of {} MiB", MAX_CHART_BYTES >> 20);
        let mut contents = Vec::new();
        entry.read_to_end(&mut contents).context(DAMAGED)?;
        // Git would obey the hooks and the settings in it.
        if !parts.iter().any(|part| part.eq_ignore_ascii_case(".git")) {
            files.insert(parts.join("/"), contents);
        }
    }
    // The checksum comes last.
    std::io::copy(&mut archive.into_inner(), &mut std::io::sink()).context(DAMAGED)?;
    Ok(files)
}

#[cfg(test)]
mod tests {
    use flate2::Compression;
    use flate2::write::GzEncoder;
    use tar::EntryType;

    use super::*;

    fn archive(kind: EntryType, files: &[(&str, &[u8])]) -> Vec<u8> {
        let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
        for (path, contents) in files {
            let mut header = tar::Header::new_old();
            // `set_path` would refuse the paths that are to be tried.
            header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
            header.set_entry_type(kind);
            header.set_size(contents.len() as u64);
            header.set_cksum();
            archive.append(&header, *contents).unwrap();
        }
        archive.into_inner().unwrap().finish().unwrap()
    }

    fn refusal(archive: &[u8]) -> String {
        format!("{:#}", Chart::unpack(archive).err().unwrap())
    }

    #[test]
    fn dependencies_are_found_by_their_own_names_and_the_missing_ones_are_named() {
        let packed = archive(EntryType::Regular, &[("db/Chart.yaml", b"name: db")]);
        let files: [(&str, &[u8]); 5] = [
            ("web/Chart.yaml", b"version: 1.10\ndependencies: [{name: db, alias: main}, {name: cache}]"),
            ("web/requirements.yaml", b"dependencies: [{name: queue}]"),
            ("web/charts/db-1.0.0.tgz", &packed),
            ("web/charts/other/Chart.yaml", b"name: cache"),
            ("web/charts/queue/Chart.yaml", b"name: queue"),
        ];
        let chart = Chart::unpack(&archive(EntryType::Regular, &files)).unwrap();
        assert_eq!((chart.version.as_deref(), chart.files.len()), (Some("1.10"), 5));
        assert!(
            refusal(&archive(EntryType::Regular, &files[..3])).starts_with("it depends on cache, queue,")
        );
    }

    #[test]
    fn an_archive_that_is_no_whole_chart_in_one_folder_is_refused() {
        let whole = archive(EntryType::Regular, &[("web/Chart.yaml", b"name: web")]);
        for (archive, expected) in [
            (whole[..whole.len() - 4].to_vec(), "not a whole .tgz"),
            (archive(EntryType::Regular, &[("web/../../a", b"")]), "outside the chart's folder"),
            (archive(EntryType::Regular, &[("Chart.yaml", b"")]), "outside the chart's folder"),
            (archive(EntryType::Symlink, &[("web/link", b"")]), "neither a file nor a folder"),
            (archive(EntryType::Regular, &[("web/values.yaml", b"")]), "has no Chart.yaml"),
        ] {
            assert!(refusal(&archive).contains(expected), "{}", refusal(&archive));
        }
    }
}
