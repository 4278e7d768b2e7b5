//! What must hold in every language. The slow tests have those that build further projects in each.

mod c_sdk;
mod conformance;
mod go_sdk;
mod new;
mod outside;
mod python_sdk;
mod recorded;
mod types;
mod typescript_sdk;
mod webhooks;
