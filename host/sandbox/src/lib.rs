//! Runs homeostat plugins as WebAssembly components, within limits.
