//! Versions that differ only in their data share a compilation, and code is mapped from a file of its own.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use homeostat_core::plugin::code::Plugin;
use homeostat_core::plugin::limits::Limits;
use homeostat_sandbox::{Compiler, Error, Options, Sandbox};

use crate::guest::{FakeObserver, binary, limits, pass, text};

const PAGE: usize = 64 << 10;
const MEMORY: &str = r#"(memory (export "memory") 1)"#;
/// The data of every version lies within these pages, and fills most of them.
const START: usize = PAGE;
const END: usize = 19 * PAGE;

/// A guest that logs each 8 bytes at these addresses. `items` go in the module that has the memory.
fn guest(items: &str, addresses: &[usize]) -> Bytes {
    let log = |at| format!("(call $log (i32.const 1) (i32.const {at}) (i32.const 8))");
    let bulk = format!(r#"(data (i32.const {}) "{}")"#, START + 100, "x".repeat(END - START - 200));
    let memory = format!(r#"(memory (export "memory") 20) {bulk} {items}"#);
    binary(&text("", &addresses.iter().map(log).collect::<String>()).replace(MEMORY, &memory))
}

fn data(address: usize, text: &str) -> String {
    format!(r#"(data (i32.const {address}) "{text}")"#)
}

fn sandbox(dir: &Path, can_compile: bool) -> Sandbox {
    let failing =
        Compiler::Child { program: "sh".into(), args: vec!["-c".into(), "echo unwanted >&2; exit 3".into()] };
    let compiler = if can_compile { Compiler::InProcess } else { failing };
    Sandbox::new(Options { cache_dir: Some(dir.into()), compiler, ..Options::default() }).unwrap()
}

async fn load(dir: &Path, can_compile: bool, component: Bytes) -> Result<Arc<dyn Plugin>, Error> {
    sandbox(dir, can_compile).load(component, &Limits::default()).await
}

async fn logged(plugin: &Arc<dyn Plugin>, limits: Limits) -> Vec<String> {
    let observer = FakeObserver::new();
    pass(plugin.clone(), observer.clone(), limits).await.unwrap();
    observer.log.lock().iter().map(|(_, line)| line.replace('\0', ".")).collect()
}

#[tokio::test]
async fn a_version_with_other_data_needs_no_compiler_and_starts_from_exactly_its_own() {
    let (dir, addresses) = (tempfile::tempdir().unwrap(), [START, START + 96, 5 * PAGE, END - 8]);
    let first = [data(START, "first"), data(5 * PAGE, "secret"), data(END - 3, "end")].concat();
    // Later segments overwrite earlier ones.
    let second = [data(START + 98, "abcd"), data(START + 99, r"\00\00"), data(START + 4, "")].concat();
    let first = load(dir.path(), true, guest(&first, &addresses)).await.unwrap();
    let second = load(dir.path(), false, guest(&second, &addresses)).await.unwrap();
    for limits in [Limits::default(), limits(r#"{"workers": 3}"#)] {
        assert_eq!(logged(&first, limits).await, ["first...", "....xxxx", "secretxx", ".....end"]);
        assert_eq!(logged(&second, limits).await, ["........", "..a..dxx", "xxxxxxxx", "........"]);
    }
}

#[tokio::test]
async fn any_other_difference_is_compiled() {
    let dir = tempfile::tempdir().unwrap();
    load(dir.path(), true, guest("", &[START])).await.unwrap();
    for other in [
        guest("", &[START + 1]),
        guest("(global (mut i32) (i32.const 1))", &[START]),
        guest(&data(END, "a"), &[START]),
        guest(&data(START - 1, "a"), &[START]),
        guest(r#"(data "passive")"#, &[START]),
    ] {
        let error = load(dir.path(), false, other).await.err().unwrap();
        assert!(error.to_string().contains("unwanted"), "{error}");
    }
}

#[tokio::test]
async fn data_that_one_segment_cannot_stand_for_behaves_as_it_is_written() {
    let dir = tempfile::tempdir().unwrap();
    let copy = |segment, length| {
        format!(
            "(func $copy (memory.init {segment} (i32.const {START}) (i32.const 0) (i32.const {length}))) (start $copy)"
        )
    };
    for items in [
        format!(r#"(data "wanted") {}"#, copy(1, 6)),
        format!("{} {}", data(START, "wanted"), copy(1, 0)),
        format!(r#"(data (offset (i32.add (i32.const {START}) (i32.const 0))) "wanted")"#),
        format!(
            r#"{} (memory $other 2) (data (memory $other) (i32.const {START}) "other")"#,
            data(START, "wanted")
        ),
    ] {
        let plugin = load(dir.path(), true, guest(&items, &[START])).await.unwrap();
        assert_eq!(logged(&plugin, Limits::default()).await, ["wanted.."], "{items}");
    }

    let beyond = load(dir.path(), true, guest(&data(20 * PAGE, "a"), &[])).await.unwrap();
    let failure = pass(beyond, FakeObserver::new(), Limits::default()).await.unwrap_err();
    assert!(failure.message.contains("out of bounds"), "{failure:?}");
    let invalid = load(dir.path(), true, guest("(func i32.add)", &[])).await.err().unwrap();
    assert!(matches!(invalid, Error::Invalid(_)), "{invalid}");
}

#[tokio::test]
async fn data_for_an_imported_memory_leaves_what_lies_between_its_segments() {
    let items = format!(
        r#"(memory $own 20) (data (memory $memory) (i32.const {}) "{}")"#,
        START + 4,
        "x".repeat(17 * PAGE)
    );
    let desire = format!("(call $log (i32.const 1) (i32.const {START}) (i32.const 8))");
    let memory = format!(r#"(memory (export "memory") 20) {}"#, data(START, "kept"));
    let component = binary(&text(&items, &desire).replace(MEMORY, &memory));
    let plugin = load(tempfile::tempdir().unwrap().path(), true, component).await.unwrap();
    assert_eq!(logged(&plugin, Limits::default()).await, ["keptxxxx"]);
}

#[tokio::test]
async fn loaded_code_runs_on_whatever_becomes_of_the_cache() {
    let dir = tempfile::tempdir().unwrap();
    let component = guest(&data(START, "wanted"), &[START]);
    load(dir.path(), true, component.clone()).await.unwrap();
    let plugin = load(dir.path(), false, component).await.unwrap();
    let entries: Vec<_> = fs::read_dir(dir.path().join("compiled-v1")).unwrap().collect();
    let [Ok(entry)] = &entries[..] else { panic!("{entries:?}") };
    fs::write(entry.path(), "").unwrap();
    dir.close().unwrap();
    for limits in [Limits::default(), limits(r#"{"workers": 3}"#)] {
        assert_eq!(logged(&plugin, limits).await, ["wanted.."]);
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn plugins_with_the_same_code_map_one_file_which_goes_with_the_last_of_them() {
    let (dir, limits) = (tempfile::tempdir().unwrap(), Limits::default());
    let files = || {
        let maps = fs::read_to_string("/proc/self/maps").unwrap();
        let ours = maps.lines().filter(|line| line.contains(dir.path().to_str().unwrap()));
        let inodes = ours.map(|line| line.split_whitespace().nth(4).unwrap().to_owned());
        inodes.collect::<std::collections::HashSet<_>>().len()
    };
    let sandbox = sandbox(dir.path(), true);
    let load = |text| sandbox.load(guest(&data(START, text), &[START]), &limits);
    let (one, same, other) = tokio::try_join!(load("one"), load("one"), load("other")).unwrap();
    assert_eq!(files(), 2);
    drop((one, other));
    assert_eq!(files(), 1);
    drop(same);
    assert_eq!(files(), 0);
}
