//! Links a component to the host's functions, and explains a mismatch.

use homeostat_core::model::text::cut;
use homeostat_core::plugin::code::Exports;
use wasmtime::component::types::ComponentItem;
use wasmtime::component::{Component, ComponentExportIndex, HasSelf, InstancePre, Lift, Linker};

use crate::bindings::{
    ACT, ADMIT, AdmitResult, CONVERT, OptionalResult, Plugin, PluginPre, reconciler as wit,
};
use crate::error::Error;
use crate::imports::HostState;

const PACKAGE: &str = "homeostat:plugin/";
const RECONCILER: &str = "homeostat:plugin/reconciler@1.0.0";
/// Of the version in `wit/`.
const MINOR: u64 = 0;

pub fn link(component: &Component) -> Result<PluginPre<HostState>, Error> {
    let (engine, kind) = (component.engine(), component.component_type());
    let mut names =
        kind.imports(engine).map(|(name, _)| name).chain(kind.exports(engine).map(|(name, _)| name));
    if let Some(version) = names.find_map(later_version) {
        return Err(Error::LaterContract { version: cut(version, 50) });
    }
    if component.get_export_index(None, RECONCILER).is_none() {
        let exports: Vec<_> = kind.exports(engine).map(|(name, _)| name).collect();
        let exports = if exports.is_empty() { "nothing".into() } else { cut(&exports.join(", "), 300) };
        return Err(Error::OtherContract(format!("it exports {exports}")));
    }
    let mut linker = Linker::new(engine);
    crate::wasi::add_to_linker(&mut linker).map_err(Error::host)?;
    Plugin::add_to_linker::<_, HasSelf<HostState>>(&mut linker, |state| state).map_err(Error::host)?;
    let linked = linker.instantiate_pre(component).map_err(|error| about_import(component, &error))?;
    check_exports(&linked).and_then(|()| PluginPre::new(linked)).map_err(|error| other_contract(&error))
}

/// Wasmtime would link any 1.x to any other, and pass over an export that the plugin counts on having called.
fn later_version(name: &str) -> Option<&str> {
    let (_, version) = name.strip_prefix(PACKAGE)?.split_once('@')?;
    let (minor, _) = version.strip_prefix("1.")?.split_once('.')?;
    (minor.parse::<u64>().ok()? > MINOR).then_some(version)
}

fn other_contract(error: &wasmtime::Error) -> Error {
    Error::OtherContract(cut(&format!("{error:#}"), 500))
}

/// Wasmtime names the import only in the text of its error.
fn about_import(component: &Component, error: &wasmtime::Error) -> Error {
    let (text, kind) = (error.to_string(), component.component_type());
    let mut imports = kind.imports(component.engine()).map(|(name, _)| name);
    match imports.find(|name| text.contains(&format!("`{name}`"))) {
        Some(name) if !name.starts_with(PACKAGE) => Error::UnknownImport(cut(name, 200)),
        _ => other_contract(error),
    }
}

/// The generated bindings would check these types only once the plugin's code had started.
fn check_exports(linked: &InstancePre<HostState>) -> wasmtime::Result<()> {
    let (component, types) = (linked.component(), linked.instance_type());
    let reconciler = component.get_export_index(None, RECONCILER);
    let function = |name: &str| match component.get_export(reconciler.as_ref(), name) {
        Some((ComponentItem::ComponentFunc(function), _)) => Ok(function),
        _ => Err(wasmtime::format_err!("it has no function `{name}`")),
    };
    function("describe")?
        .typecheck::<(), (Result<String, String>,)>(&types)
        .map_err(|error| error.context("`describe` differs"))?;
    function("desire")?
        .typecheck::<(&wit::Context,), (Result<Vec<wit::Child>, wit::Failure>,)>(&types)
        .map_err(|error| error.context("`desire` differs"))?;
    function("reconcile")?
        .typecheck::<(&wit::Context, &[wit::Change]), (Result<wit::Plan, wit::Failure>,)>(&types)
        .map_err(|error| error.context("`reconcile` differs"))
}

/// An export of another type than the contract's counts as missing.
pub fn optional_exports(linked: &InstancePre<HostState>) -> Exports {
    Exports {
        admission: has::<AdmitResult>(linked, ADMIT),
        conversion: has::<String>(linked, CONVERT),
        actions: has::<String>(linked, ACT),
    }
}

fn has<T: Lift + 'static>(linked: &InstancePre<HostState>, (interface, name): (&str, &str)) -> bool {
    let component = linked.component();
    let find = |interface: ComponentExportIndex| component.get_export(Some(&interface), name);
    match component.get_export_index(None, interface).and_then(find) {
        Some((ComponentItem::ComponentFunc(function), _)) => {
            function.typecheck::<(&str, &str), OptionalResult<T>>(&linked.instance_type()).is_ok()
        }
        _ => false,
    }
}
