//! What is refused, what is cached, and the compiler's child process.

use std::fs;
use std::path::Path;
use std::time::Duration;

use bytes::Bytes;
use homeostat_core::plugin::limits::Limits;
use homeostat_sandbox::{Compiler, Error, Options, Sandbox, with_stdin};

use crate::guest::{FakeObserver, binary, limits, load, pass, text, try_load};

async fn refusal(bytes: impl Into<Bytes>) -> Error {
    try_load(bytes.into(), &Limits::default()).await.err().expect("it should be refused")
}

#[tokio::test]
async fn what_is_not_a_component_is_refused_for_what_it_is() {
    let engine = wasmtime::Engine::default();
    assert_eq!(refusal(binary("(module)")).await, Error::CoreModule);
    assert_eq!(
        refusal(engine.precompile_component(&binary("(component)")).unwrap()).await,
        Error::Precompiled
    );
    assert_eq!(refusal("\nAGFzbQ0AAQA=").await, Error::Base64);
    assert_eq!(refusal("<html>\n").await, Error::NotWasm { start: "<html>\\n".into() });
    assert!(matches!(refusal(binary(&text("", "i32.add"))).await, Error::Invalid(_)));
}

#[tokio::test]
async fn a_component_that_is_cut_short_anywhere_before_its_export_is_refused() {
    let whole = binary(&text("", ""));
    let export = whole.windows(10).rposition(|window| window == b"reconciler").unwrap();
    assert_eq!(refusal("").await, Error::Truncated { length: 0 });
    assert_eq!(refusal(whole.slice(..export)).await, Error::Truncated { length: export });
    for length in (1..whole.len() / 2).step_by(37) {
        // A cut between two sections leaves a valid component that lacks its exports.
        let error = refusal(whole.slice(..length)).await;
        assert!(matches!(error, Error::Truncated { .. } | Error::OtherContract(_)), "{length}: {error}");
    }
}

#[tokio::test]
async fn a_component_for_another_contract_is_refused_with_what_differs() {
    for (from, to, part) in [
        ("reconciler@1.0.0", "reconciler@2.0.0", "it exports"),
        ("log@1.0.0", "log@2.0.0", "log@2.0.0"),
        ("\"random-bytes\"", "\"dice\"", "dice"),
        ("\"outdated\"", "\"stale\"", "`reconcile` differs"),
        ("\"desire\"", "\"wish\"", "no function `desire`"),
    ] {
        let error = refusal(binary(&text("", "").replace(from, to))).await;
        assert!(matches!(&error, Error::OtherContract(how) if how.contains(part)), "{error}");
    }
}

#[tokio::test]
async fn a_later_minor_version_of_the_contract_is_refused_and_any_patch_of_it_or_of_wasi_runs() {
    for interface in ["reconciler", "log"] {
        let later = text("", "").replace(&format!("{interface}@1.0.0"), &format!("{interface}@1.1.0"));
        assert_eq!(refusal(binary(&later)).await, Error::LaterContract { version: "1.1.0".into() });
    }
    let patched = text("", "call $read").replace("@1.0.0", "@1.0.7").replace("@0.2.0", "@0.2.999");
    let plugin = try_load(binary(&patched), &Limits::default()).await.unwrap();
    pass(plugin, FakeObserver::new(), Limits::default()).await.unwrap();
}

#[tokio::test]
async fn the_promised_features_of_webassembly_run_and_others_are_refused() {
    let items = "
        (memory $second 1)
        (global i32 (i32.add (i32.const 1) (i32.const 2)))
        (type $pair (func (result i32 i32)))
        (func $two (type $pair) (i32.extend8_s (i32.const 1)) (i32.trunc_sat_f32_s (f32.const 2)))
        (elem declare func $two)
        (func $tail (type $pair) (return_call_ref $pair (ref.func $two)))";
    let desire = "
        (call $assert (i32.eq (i32.add (call $tail)) (i32.const 3)))
        (memory.fill $second (i32.const 0) (i32.const 1) (i32.const 16))
        (drop (i8x16.relaxed_swizzle (v128.load $second (i32.const 0)) (v128.const i64x2 0 0)))";
    pass(load(items, desire, &Limits::default()).await, FakeObserver::new(), Limits::default())
        .await
        .unwrap();

    for items in ["(memory 1 1 shared)", "(tag)", "(memory i64 1)", "(type (struct))", "(table 1 externref)"]
    {
        let error = refusal(binary(&text(items, ""))).await;
        assert!(matches!(error, Error::Invalid(_)), "{items}: {error}");
    }
}

#[tokio::test]
async fn an_import_that_the_host_does_not_give_is_named() {
    let import = r#"(import "wasi:http/outgoing-handler@0.2.0" (instance (export "handle" (func))))"#;
    let error = refusal(binary(&text("", "").replace(";;IMPORTS", import))).await;
    assert_eq!(error, Error::UnknownImport("wasi:http/outgoing-handler@0.2.0".into()));
}

#[tokio::test]
async fn a_component_that_is_too_large_in_any_way_is_refused_with_the_limit() {
    let data = format!("(data \"{}\")", "x".repeat(1 << 20));
    for (items, part) in [
        (data.as_str(), "limits.componentMib"),
        ("(table 101 funcref)", "limits.tableElements"),
        (&"(memory 0)".repeat(8), "9 memories"),
    ] {
        let limits = limits(r#"{"componentMib": 1, "tableElements": 100}"#);
        let error = try_load(binary(&text(items, "")), &limits).await.err().unwrap();
        assert!(matches!(&error, Error::TooLarge(how) if how.contains(part)), "{error}");
    }
}

#[tokio::test]
async fn a_component_that_fits_no_slot_of_a_pool_is_at_fault_and_not_the_host() {
    let instances = format!("(core module $empty) {}", "(core instance (instantiate $empty))".repeat(30));
    let nested = format!("(component $many {instances}) {}", "(instance (instantiate $many))".repeat(34));
    let error = refusal(binary(&text("", "").replace(";;IMPORTS", &nested))).await;
    assert!(matches!(&error, Error::TooLarge(how) if how.contains("core module instances")), "{error}");
}

#[tokio::test]
async fn a_plugin_runs_where_its_pool_cannot_be_reserved() {
    // These slots would take four petabytes of address space.
    let limits = limits(r#"{"workers": 1000000}"#);
    pass(load("", "", &limits).await, FakeObserver::new(), limits).await.unwrap();
}

fn shell(script: &str, argument: &Path) -> Compiler {
    Compiler::Child { program: "sh".into(), args: vec!["-c".into(), script.into(), argument.into()] }
}

#[tokio::test]
async fn cached_code_needs_no_compiler_and_a_damaged_entry_is_replaced() {
    let dir = tempfile::tempdir().unwrap();
    let load_with = async |compiler| {
        let sandbox =
            Sandbox::new(Options { cache_dir: Some(dir.path().into()), compiler, ..Options::default() })?;
        sandbox.load(binary(&text("", "")), &Limits::default()).await
    };
    let broken = shell("echo out of order >&2; exit 3", dir.path());
    load_with(Compiler::InProcess).await.unwrap();
    pass(load_with(broken.clone()).await.unwrap(), FakeObserver::new(), Limits::default()).await.unwrap();

    let entry = fs::read_dir(dir.path().join("compiled-v1")).unwrap().next().unwrap().unwrap().path();
    let mut bytes = fs::read(&entry).unwrap();
    bytes[5000] ^= 1;
    fs::write(&entry, bytes).unwrap();
    let error = load_with(broken.clone()).await.err().unwrap();
    assert!(matches!(&error, Error::Host(how) if how.contains("out of order")), "{error}");
    load_with(Compiler::InProcess).await.unwrap();
    load_with(broken).await.unwrap();
}

#[tokio::test]
async fn a_component_that_differs_only_in_its_standard_input_is_not_compiled_again() {
    let dir = tempfile::tempdir().unwrap();
    for (input, compiler) in [("one", Compiler::InProcess), ("two", shell("exit 3", dir.path()))] {
        let sandbox =
            Sandbox::new(Options { cache_dir: Some(dir.path().into()), compiler, ..Options::default() })
                .unwrap();
        let component = with_stdin(binary(&text("", "")).into(), input.as_bytes());
        let plugin = sandbox.load(component.into(), &Limits::default()).await.unwrap();
        pass(plugin, FakeObserver::new(), Limits::default()).await.unwrap();
    }
}

#[tokio::test]
async fn a_cache_directory_that_cannot_be_made_stops_nothing() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let sandbox =
        Sandbox::new(Options { cache_dir: Some(file.path().join("below")), ..Options::default() }).unwrap();
    sandbox.load(binary(&text("", "")), &Limits::default()).await.unwrap();
}

#[tokio::test]
async fn a_command_waits_for_a_compiler_that_takes_too_long() {
    let compiler = shell(r#"sleep 2; echo ran to its end >&2; exit 1"#, "unused".as_ref());
    let sandbox =
        Sandbox::new(Options { compiler, no_compile_deadline: true, ..Options::default() }).unwrap();
    let loaded = sandbox.load(binary(&text("", "")), &limits(r#"{"compileSeconds": 1}"#)).await;
    let error = loaded.err().unwrap().to_string();
    assert!(error.contains("ran to its end"), "{error}");
}

#[tokio::test]
async fn a_compiler_that_takes_too_long_is_killed() {
    let note = tempfile::NamedTempFile::new().unwrap();
    let compiler = shell(r#"echo $$ > "$0"; exec sleep 600"#, note.path());
    let sandbox = Sandbox::new(Options { compiler, ..Options::default() }).unwrap();
    // On a busy machine it may be killed before it has written its id.
    let noted = || fs::read_to_string(note.path()).unwrap().trim().parse::<i32>();
    for _ in (0..10).take_while(|_| noted().is_err()) {
        let error =
            sandbox.load(binary(&text("", "")), &limits(r#"{"compileSeconds": 2}"#)).await.err().unwrap();
        assert!(error.to_string().contains("limits.compileSeconds"), "{error}");
    }

    let pid = noted().unwrap();
    let gone = async {
        while rustix::process::test_kill_process(rustix::process::Pid::from_raw(pid).unwrap()).is_ok() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(30), gone).await.expect("the compiler should have been killed");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_compiler_that_outgrows_its_estimate_gets_all_the_room_once_and_is_then_killed() {
    let note = tempfile::NamedTempFile::new().unwrap();
    let compiler = shell(r#"echo started >> "$0"; a=a; while :; do a=$a$a; done"#, note.path());
    let memory = homeostat_core::budget::MemoryBudget::new(128 << 20);
    let sandbox = Sandbox::new(Options { compiler, memory, ..Options::default() }).unwrap();
    let error = sandbox.load(binary(&text("", "")), &Limits::default()).await.err().unwrap();
    assert!(matches!(error, Error::NoMemoryToCompile(_)), "{error}");
    assert_eq!(fs::read_to_string(note.path()).unwrap().lines().count(), 2);
}
