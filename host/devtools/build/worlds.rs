//! For each world, makes a component around a stand-in module, and keeps what comes before and after that module.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use wasi_preview1_component_adapter_provider::{
    WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME as PREVIEW_1, WASI_SNAPSHOT_PREVIEW1_REACTOR_ADAPTER as ADAPTER,
};
use wasm_encoder::{
    CodeSection, EntityType, ExportKind, ExportSection, FuncType, Function, FunctionSection, ImportSection,
    MemorySection, MemoryType, Module, TypeSection, ValType,
};
use wasmparser::{Chunk, Parser, Payload, Validator, types};
use wit_component::{ComponentEncoder, StringEncoding};
use wit_parser::abi::{AbiVariant, WasmType};
use wit_parser::{Resolve, WorldId, WorldItem, WorldKey};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The module or interface that a function belongs to, its name and its type.
type Signature = (String, String, FuncType);

const WIT: &str = "wit/plugin.wit";

pub fn write() -> Result<()> {
    println!("cargo::rerun-if-changed={WIT}");
    let mut resolve = Resolve::default();
    let package = resolve.push_file(WIT)?;
    for name in ["plugin", "plugin-with-webhooks", "plugin-with-actions"] {
        write_parts(&resolve, resolve.select_world(&[package], Some(name))?)?;
    }
    Ok(())
}

fn write_parts(resolve: &Resolve, id: WorldId) -> Result<()> {
    let world = &resolve.worlds[id];

    let mut imports = functions(resolve, &world.imports, AbiVariant::GuestImport);
    // The encoder gives the second import of a function another name, which `src/lib.rs` gives too.
    let preview_1 = adapter_functions()?;
    imports.extend(preview_1.iter().chain(&preview_1).cloned());
    let mut exports = vec![
        ("_initialize".to_owned(), FuncType::new([], [])),
        ("cabi_realloc".to_owned(), FuncType::new([ValType::I32; 4], [ValType::I32])),
    ];
    for (interface, name, type_) in functions(resolve, &world.exports, AbiVariant::GuestExport) {
        exports.push((format!("{interface}#{name}"), type_));
    }

    let mut module = stand_in(&imports, &exports);
    wit_component::embed_component_metadata(&mut module, resolve, id, StringEncoding::UTF8)?;
    let component =
        ComponentEncoder::default().validate(true).module(&module)?.adapter(PREVIEW_1, ADAPTER)?.encode()?;

    let (before, after) = around_first_module(&component)?;
    let names: Vec<_> = exports.into_iter().map(|(name, _)| name).collect();
    let out = Path::new(&env::var("OUT_DIR")?).join(&world.name);
    fs::create_dir_all(&out)?;
    fs::write(out.join("before"), before)?;
    fs::write(out.join("after"), after)?;
    fs::write(out.join("exports"), names.join("\n"))?;
    Ok(())
}

fn functions<'a>(
    resolve: &Resolve,
    items: impl IntoIterator<Item = (&'a WorldKey, &'a WorldItem)>,
    side: AbiVariant,
) -> Vec<Signature> {
    let mut found = Vec::new();
    for (key, item) in items {
        let WorldItem::Interface { id, .. } = item else { continue };
        for (name, function) in &resolve.interfaces[*id].functions {
            let flat = resolve.wasm_signature(side, function);
            let type_ = FuncType::new(flat.params.iter().map(core_type), flat.results.iter().map(core_type));
            found.push((resolve.name_world_key(key), name.clone(), type_));
        }
    }
    found
}

fn core_type(flat: &WasmType) -> ValType {
    match flat {
        WasmType::I32 | WasmType::Pointer | WasmType::Length => ValType::I32,
        WasmType::I64 | WasmType::PointerOrI64 => ValType::I64,
        WasmType::F32 => ValType::F32,
        WasmType::F64 => ValType::F64,
    }
}

/// All of preview 1, and the adapter's own switches.
fn adapter_functions() -> Result<Vec<Signature>> {
    let types = Validator::new().validate_all(ADAPTER)?;
    let mut found = Vec::new();
    for (name, entity) in types.as_ref().core_exports().into_iter().flatten() {
        if let (types::EntityType::Func(id), false) = (entity, name.starts_with("cabi_")) {
            let type_ = types[id].unwrap_func().clone().try_into()?;
            found.push((PREVIEW_1.to_owned(), name.to_owned(), type_));
        }
    }
    Ok(found)
}

/// A module that imports all that a plugin may, and exports all that it must.
fn stand_in(imported: &[Signature], exported: &[(String, FuncType)]) -> Vec<u8> {
    let (mut types, mut imports, mut exports) =
        (TypeSection::new(), ImportSection::new(), ExportSection::new());
    let (mut functions, mut code, mut memories) =
        (FunctionSection::new(), CodeSection::new(), MemorySection::new());
    // Each function has a type of its own, so the two are numbered alike.
    for (module, name, type_) in imported {
        imports.import(module, name, EntityType::Function(types.len()));
        types.ty().func_type(type_);
    }
    let mut body = Function::new([]);
    body.instructions().unreachable().end();
    for (name, type_) in exported {
        exports.export(name, ExportKind::Func, types.len());
        functions.function(types.len());
        types.ty().func_type(type_);
        code.function(&body);
    }
    memories.memory(MemoryType {
        minimum: 0,
        maximum: None,
        memory64: false,
        shared: false,
        page_size_log2: None,
    });
    exports.export("memory", ExportKind::Memory, 0);

    let mut module = Module::new();
    module.section(&types).section(&imports).section(&functions).section(&memories);
    module.section(&exports).section(&code);
    module.finish()
}

/// The encoder puts the main module before the adapter and its own shims.
fn around_first_module(component: &[u8]) -> Result<(&[u8], &[u8])> {
    let (mut parser, mut at) = (Parser::new(0), 0);
    while let Chunk::Parsed { consumed, payload } = parser.parse(&component[at..], true)? {
        match payload {
            Payload::ModuleSection { unchecked_range, .. } => {
                return Ok((&component[..at], &component[unchecked_range.end as usize..]));
            }
            Payload::End(_) => break,
            _ => at += consumed,
        }
    }
    Err("the component holds no module".into())
}
