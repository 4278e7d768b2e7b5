//! A directory, and a ConfigMap that is mounted as one.

use std::fs;
use std::io::Write;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::*;

/// How long the host bears with a file that is absent, or open for writing.
const GRACE: Duration = Duration::from_secs(5);

/// As the kubelet does it: a new folder, a swap of the `..data` link, and the old folder deleted.
fn project(volume: &Path, plugin: &Plugin, folder: &str) {
    let old = fs::read_link(volume.join("..data"));
    fs::create_dir(volume.join(folder)).unwrap();
    fs::write(volume.join(folder).join("demo.wasm"), &plugin.code).unwrap();
    fs::write(volume.join(folder).join("demo.yaml"), plugin.settings.to_string()).unwrap();
    symlink(folder, volume.join("..data_tmp")).unwrap();
    fs::rename(volume.join("..data_tmp"), volume.join("..data")).unwrap();
    match old {
        Ok(old) => fs::remove_dir_all(volume.join(old)).unwrap(),
        Err(_) => {
            for file in ["demo.wasm", "demo.yaml"] {
                symlink(Path::new("..data").join(file), volume.join(file)).unwrap();
            }
        }
    }
}

/// Returns once the host has read the directory as it is now.
fn wait_until_read(host: &Host) {
    let marker = format!("marker{}", fs::read_dir(host.plugins_dir()).unwrap().count());
    host.write_file(&format!("{marker}.wasm"), b"no code");
    eventually("the host to see the marker", || host.http("/metrics").1.contains(&format!("\"{marker}\"")));
}

/// Checks how many reloads come of a lapse, which returns the version that is to serve after it.
/// One that outlasts the host's grace shows nothing, and is repeated.
#[track_caller]
fn assert_reloads(stage: &Stage, host: &Host, expected: u64, mut lapse: impl FnMut() -> String) {
    let caused = eventually("a lapse that ends within the host's grace", || {
        host.settle();
        let (before, started) = (reloads(host), Instant::now());
        let version = lapse();
        wait_until_read(host);
        let was_brief = started.elapsed() < GRACE;
        stage.wait_for_version("a", &version);
        stage.assert_served_by("a", &version);
        host.settle();
        was_brief.then(|| reloads(host) - before)
    });
    assert_eq!(caused, expected);
}

#[test]
fn a_swap_of_a_mounted_config_map_is_one_reload_though_both_files_change() {
    let stage = Stage::new();
    let mut host = stage.stopped_host([]);
    project(&host.plugins_dir(), &stage.demo("1"), "..first");
    host.start();
    stage.add_parents(&["a"], "1");
    let before = reloads(&host);

    project(&host.plugins_dir(), &stage.demo("2").rebuilt("2"), "..second");
    stage.wait_for_version("a", "2");
    wait_until_read(&host);
    host.assert_at_rest();
    assert_eq!(reloads(&host), before + 1);
}

#[test]
fn a_file_that_is_half_written_absent_or_saved_again_never_stops_the_old_version() {
    let (stage, host) = Stage::serving(&["a"]);
    let (before, code) = (reloads(&host), stage.demo("1").code);
    let [wasm, yaml, aside] = ["demo.wasm", "demo.yaml", "aside"].map(|name| host.plugins_dir().join(name));

    fs::write(&wasm, &code[..code.len() / 2]).unwrap();
    stage.wait_for_state("Refused", "truncated");
    stage.assert_served_by("a", "1");
    host.write_file("demo.wasm", &code);
    stage.wait_for_state("Live", "");

    fs::write(&wasm, &code).unwrap();
    wait_until_read(&host);
    host.settle();
    assert_eq!((reloads(&host), stage.wait_for_state("Live", "")["version"].as_str()), (before, Some("1")));

    for file in [&wasm, &yaml] {
        assert_reloads(&stage, &host, 0, || {
            fs::rename(file, &aside).unwrap();
            wait_until_read(&host);
            fs::rename(&aside, file).unwrap();
            "1".to_owned()
        });
    }
}

#[test]
#[cfg(target_os = "linux")]
fn settings_are_not_read_while_their_writer_has_them_open() {
    let (stage, host) = Stage::serving(&["a"]);
    let mut versions = 2_u32..;
    assert_reloads(&stage, &host, 1, || {
        let version = versions.next().unwrap().to_string();
        let settings = stage.demo(&version).settings;
        let mut file = fs::File::create(host.plugins_dir().join("demo.yaml")).unwrap();
        // Valid by itself, and without the grant.
        writeln!(file, "config: {}", settings["config"]).unwrap();
        host.settle();
        writeln!(file, "grant: {}", settings["grant"]).unwrap();
        version
    });
}

#[test]
fn a_change_that_raises_no_event_is_found_by_the_poll() {
    let stage = Stage::new();
    let mut host = stage.stopped_host([]);
    // A watch of the directory hears nothing of a link's target.
    let target = stage.file("elsewhere", stage.demo("1").settings.to_string());
    symlink(&target, host.plugins_dir().join("demo.yml")).unwrap();
    host.write_file("demo.wasm", &stage.demo("1").code);
    host.start();
    stage.add_parents(&["a"], "1");
    fs::write(target, stage.demo("2").settings.to_string()).unwrap();
    stage.wait_for_version("a", "2");
}

#[test]
fn bytes_that_are_no_plugin_are_refused_by_name_and_the_last_good_version_outlives_the_pod() {
    let (stage, mut host) = Stage::serving(&["a"]);
    let code = stage.demo("1").code;
    let compressed = zstd::encode_all(&code[..], 1).unwrap();
    for (bytes, says) in [
        (code[..code.len() - 9].to_vec(), "component is truncated"),
        (b"\0asm\x01\0\0\0".to_vec(), "core module"),
        (b"\x7fELF\x02\x01\x01\xc8\0\0\0\0\0\0\0\0".to_vec(), ".cwasm"),
        (BASE64_STANDARD.encode(&code).into(), "base64"),
        (compressed[..100].to_vec(), "zstd data is truncated"),
        (b"\0asm\x0d\0\x01\0".to_vec(), "another contract"),
    ] {
        host.write_file("demo.wasm", &bytes);
        assert_eq!(stage.wait_for_state("Refused", says)["version"], "1");
        stage.assert_served_by("a", "1");
    }
    stage.replace_pod(&mut host);
    stage.assert_served_by("a", "1");
    let describe = || stage.system.kubectl(&["describe", "plugin", "demo"]);
    until("the refusal", describe, |text| text.contains("another contract"));
}

#[test]
fn settings_from_windows_work_and_a_misspelt_key_is_refused_with_its_line() {
    let (stage, host) = Stage::serving(&["a"]);
    let Value::Object(settings) = stage.demo("2").settings else { panic!() };
    let text =
        format!("\u{feff}# ours\r\nconfig: {}\r\ngrant: {}\r\n", settings["config"], settings["grant"]);
    host.write_file("demo.yaml", format!("{text}rolout: {{}}\r\n").as_bytes());
    let refusal = stage.wait_for_state("Refused", "did you mean `rollout`?");
    assert!(refusal["message"].as_str().unwrap().contains("line 4"), "{refusal}");
    stage.assert_served_by("a", "1");
    host.write_file("demo.yaml", text.as_bytes());
    stage.wait_for_version("a", "2");
}

#[test]
fn a_file_must_bear_the_name_in_its_manifest() {
    let stage = Stage::new();
    let host =
        stage.host(["other", "Not_A_Name"].map(|name| Plugin { name: name.into(), ..stage.demo("1") }));
    stage.system.wait_for_plugin("other", "Refused", "call the file demo.wasm");
    host.wait_for_log("\"Not_A_Name\" cannot name a plugin");
}
