//! Reads the files of a chart's folder. What its `.helmignore` names may be secret, so it is never read.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use homeostat_core::model::text;

use super::helmignore::{HELMIGNORE, Rules};
use crate::files::read::read;

/// Helm's own limit on a chart's files together.
pub const MAX_CHART_BYTES: u64 = 100 << 20;

/// By their paths in the folder.
pub type Files = BTreeMap<String, Vec<u8>>;

/// Links are followed, as Helm follows them.
pub fn read_chart(folder: &Path) -> Result<Files> {
    let unreadable = |path: &Path| format!("cannot read {}", path.display());
    let root = folder.canonicalize().with_context(|| unreadable(folder))?;
    let rules = rules_of(folder)?;
    let (mut files, mut room, mut pending) = (Files::new(), MAX_CHART_BYTES, vec![String::new()]);
    while let Some(prefix) = pending.pop() {
        let parent = folder.join(&prefix);
        for entry in fs::read_dir(&parent).with_context(|| unreadable(&parent))? {
            let entry = entry.with_context(|| unreadable(&parent))?;
            let (path, name) = (entry.path(), entry.file_name());
            let name = name.to_str().with_context(|| format!("the name {} is not UTF-8", path.display()))?;
            let within = format!("{prefix}{name}");
            if name == ".git" || rules.ignore(&within, path.is_dir()) {
                continue;
            }
            let metadata = fs::metadata(&path).with_context(|| unreadable(&path))?;
            if path.is_symlink()
                && let Ok(target) = path.canonicalize()
                && !target.starts_with(&root)
            {
                let link = format!("{} links to {}", path.display(), target.display());
                eprintln!("warning: {}, which goes into the plugin too", text::printable(&link));
            }
            if metadata.is_dir() {
                pending.push(within + "/");
                continue;
            }
            ensure!(metadata.is_file(), "{} is neither a file nor a folder", path.display());
            let contents = read(&path, room)?;
            room = room.checked_sub(contents.len() as u64).with_context(|| {
                format!("{} is larger than the limit of {} MiB", folder.display(), MAX_CHART_BYTES >> 20)
            })?;
            files.insert(within, contents.into());
        }
    }
    Ok(files)
}

fn rules_of(folder: &Path) -> Result<Rules> {
    let file = folder.join(HELMIGNORE);
    let bytes = if file.exists() { read(&file, MAX_CHART_BYTES)? } else { Default::default() };
    let in_file = || file.display().to_string();
    Rules::parse(&text::decode(&bytes).with_context(in_file)?).with_context(in_file)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;
    use crate::embedded::write;

    #[test]
    fn what_is_ignored_stays_out_and_links_are_followed_until_they_circle() {
        let root = tempfile::tempdir().unwrap();
        let at = |path: &str| root.path().join(path);
        for file in ["Chart.yaml", "prod.key", "private/a.yaml", ".git/config", "../shared/Chart.yaml"] {
            write(&at("web").join(file), b"").unwrap();
        }
        write(&at("web/.helmignore"), "\u{feff}*.key\r\nprivate/\r\n".as_bytes()).unwrap();
        symlink(at("shared"), at("web/linked")).unwrap();
        let found = Vec::from_iter(read_chart(&at("web")).unwrap().into_keys());
        assert_eq!(found, [".helmignore", "Chart.yaml", "linked/Chart.yaml"]);

        symlink(at("shared"), at("shared/circle")).unwrap();
        assert!(read_chart(&at("web")).unwrap_err().to_string().contains("circle/circle"));
    }

    #[test]
    fn rules_in_utf_16_count_and_rules_that_cannot_be_read_stop_the_build() {
        let chart = tempfile::tempdir().unwrap();
        let read_with = |rules: Vec<u8>| {
            write(&chart.path().join(HELMIGNORE), &rules).unwrap();
            read_chart(chart.path()).map(|files| Vec::from_iter(files.into_keys()))
        };
        write(&chart.path().join("prod.key"), b"").unwrap();
        let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(read_with(wide("\u{feff}*.key\r\n")).unwrap(), [HELMIGNORE]);
        let error = format!("{:#}", read_with(wide("*.key\r\n")).unwrap_err());
        assert!(error.ends_with(".helmignore: it is not UTF-8 text; save it as UTF-8"), "{error}");
    }
}
