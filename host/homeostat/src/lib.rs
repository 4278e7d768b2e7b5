//! Runs Kubernetes operators that are WebAssembly components.
