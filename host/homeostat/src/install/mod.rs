//! What `install` works out before it asks: the settings that a version gets, and how it differs from the live one.

pub mod settings;
pub mod summary;
