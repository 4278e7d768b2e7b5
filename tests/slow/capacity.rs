//! The languages with large components, under the chart's memory limit.

use homeostat_core::budget::{MIB, MemoryBudget};
use homeostat_sandbox::{Compiler, Options, Sandbox};

use crate::support::{block_on, component, limits};

#[test]
fn go_python_and_typescript_compile_at_once_and_run_within_a_gibibyte() {
    let compiler =
        Compiler::Child { program: env!("CARGO_BIN_EXE_homeostat").into(), args: vec!["compile".into()] };
    let sandbox =
        Sandbox::new(Options { compiler, memory: MemoryBudget::new(1024 * MIB), ..Options::default() })
            .unwrap();
    let (components, limits) = (
        ["go", "python", "typescript"].map(|it| component(&format!("tests/plugins/conformance/{it}"))),
        limits(),
    );
    let loading = components.map(|component| sandbox.load(component.into(), &limits));
    for plugin in block_on(futures::future::try_join_all(loading)).unwrap() {
        assert!(block_on(plugin.describe("{}", &limits)).unwrap().contains("conformance"));
    }
}
