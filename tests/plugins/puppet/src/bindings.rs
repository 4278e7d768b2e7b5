//! The contract's bindings, and the type that implements its exports.

wit_bindgen::generate!({path: "../../../wit", world: "plugin-with-actions"});

pub struct Puppet;

export!(Puppet);
